//! Splits a fragment into tokens, to find its end, its parameters and the names that it uses.

use std::collections::BTreeMap;
use std::ops::Range;

use galley_model::{Diagnostic, Language};

use crate::Result;

pub(crate) struct Statement {
    /// With `:language` filled in, and without comments or a final semicolon.
    pub sql: String,
    /// Every word and quoted name, in lower case, and where the source first has it.
    pub words: BTreeMap<String, Range<usize>>,
}

impl Statement {
    pub fn scan(file: &str, source: &str, language: &Language) -> Result<Self> {
        let (mut sql, mut words, mut ended, mut depth) = (String::new(), BTreeMap::new(), false, 0);
        let mut start = 0;
        while start < source.len() {
            let token = first_token(&source[start..]);
            let span = start..start + token.len();
            start = span.end;
            let refuse = |message: &str, remedy: &str| {
                Err(Diagnostic::error("invalid-fragment", message, remedy).at_span(
                    file,
                    source,
                    span.clone(),
                ))
            };
            if token.trim().is_empty() || token.starts_with("--") || token.starts_with("/*") {
                sql.push(' ');
                continue;
            }
            let word = token.trim_matches(['"', '`', '[', ']']).to_lowercase();
            depth += i32::from(token == "(") - i32::from(token == ")");
            match token {
                ";" => ended = true,
                _ if ended => return refuse("there is a second statement", "keep one SELECT in each file"),
                _ if words.is_empty() && !matches!(word.as_str(), "select" | "with") => {
                    return refuse("a fragment only reads", "start it with SELECT or WITH");
                }
                _ if depth < 0 => return refuse("this closes no parenthesis", "remove it"),
                // A language code has only letters, digits and hyphens.
                _ if word == ":language" => sql.push_str(&format!("'{language}'")),
                _ if token.starts_with([':', '?', '$', '@']) => {
                    return refuse(
                        "the only parameter is `:language`",
                        "write a value, or use CAST for a type",
                    );
                }
                _ => {
                    // SQLite takes an unknown name in double quotes for a string, but not one in backticks.
                    let is_name = token.starts_with('"') && !token.contains('`');
                    sql.push_str(&if is_name { token.replace('"', "`") } else { token.to_owned() });
                    words.entry(word).or_insert(span);
                }
            }
        }
        if words.is_empty() {
            let problem = Diagnostic::error(
                "invalid-fragment",
                "it has no statement",
                "write a SELECT, or remove the file",
            );
            return Err(problem.at_span(file, source, 0..0));
        }
        Ok(Self { sql, words })
    }
}

fn first_token(text: &str) -> &str {
    let through =
        |skip: usize, end: &str| text[skip..].find(end).map_or(text.len(), |at| skip + at + end.len());
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let word_from = |skip: usize| text[skip..].find(|c| !in_word(c)).map_or(text.len(), |at| skip + at);
    let length = match text.chars().next() {
        Some('-') if text.starts_with("--") => through(2, "\n"),
        Some('/') if text.starts_with("/*") => through(2, "*/"),
        Some('\'' | '"' | '`') => through(1, &text[..1]),
        Some('[') => through(1, "]"),
        Some(':') => word_from(1),
        Some(c) if in_word(c) => word_from(0),
        other => other.map_or(0, char::len_utf8),
    };
    &text[..length]
}
