//! Checks that a fragment is one query, fills in its parameter, and finds the names that it uses.

use std::collections::BTreeMap;
use std::ops::Range;

use galley_model::{Diagnostic, Language, Price};

use crate::filter::Filter;
use crate::sql::{self, Token, TokenKind, flat_tokens};
use crate::stored::prices::WantedPrices;
use crate::table::{Column, ColumnType, StagedTable, Table};
use crate::{Arguments, Query, Result};

pub struct Statement {
    /// The SQL to run, with `:language` filled in and without comments or a final semicolon.
    pub sql: String,
    /// Every word and quoted name, in lower case, and where the source first has it.
    pub words: BTreeMap<String, Range<usize>>,
}

impl Statement {
    pub fn parse(file: &str, source: &str, language: &Language) -> Result<Self> {
        let (mut sql, mut words, mut ended, mut depth) = (String::new(), BTreeMap::new(), false, 0);
        let mut previous_end = 0;
        for Token { span, .. } in flat_tokens(&with_ascii_spaces(source)) {
            let token = &source[span.clone()];
            if std::mem::replace(&mut previous_end, span.end) < span.start {
                sql.push(' ');
            }
            let refuse = |message: &str, remedy: &str| {
                Err(Diagnostic::error("invalid-fragment", message, remedy).at_span(
                    file,
                    source,
                    span.clone(),
                ))
            };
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
                    // For an unknown name in double quotes, SQLite's message would suggest a string.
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

    /// Works out which prices can affect the result. The analysis of queries does that, once the table has the name of
    /// a source before it.
    pub fn wanted_prices(&self) -> WantedPrices {
        let (tokens, mut qualified, mut is_read) = (flat_tokens(&self.sql), self.sql.clone(), false);
        let is = |at: usize, words: &[&str]| tokens.get(at).is_some_and(|token| token.is_any(words));
        for at in (1..tokens.len()).rev().filter(|at| tokens[*at].spells("prices")) {
            let is_own_table =
                is(at + 1, &["("]) || (is(at + 1, &["AS"]) && is(at + 2, &["(", "NOT", "MATERIALIZED"]));
            if is_own_table {
                return WantedPrices::of(&Filter::EVERY_ROW);
            }
            if !is(at - 1, &["AS"]) && !is(at + 1, &["."]) {
                is_read = true;
                qualified.insert_str(tokens[at].span.start, if is(at - 1, &["."]) { "" } else { " main." });
            }
        }
        if !is_read {
            return WantedPrices::NONE;
        }
        let columns = Price::COLUMNS.iter().map(|name| Column::new(name, ColumnType::Text)).collect();
        let table = Table { address: String::new(), columns, whole: Vec::new(), inputs: Vec::new() };
        let staged =
            [StagedTable { source: "main".into(), name: "prices".into(), table, read: Default::default() }];
        let tokens = sql::tokens(&Query { file: "", sql: &qualified }).unwrap_or_default();
        let needs = sql::analyse(&qualified, &tokens, &staged, &Arguments::new()).needs;
        WantedPrices::of(needs.first().map_or(&Filter::EVERY_ROW, |need| &need.filter))
    }
}

/// Replaces no-break spaces and their like outside quotes, which SQLite would take for letters. Offsets stay the same.
fn with_ascii_spaces(source: &str) -> String {
    let mut spaced = source.to_owned();
    for token in flat_tokens(source)
        .iter()
        .filter(|it| !matches!(it.kind, TokenKind::Text(_) | TokenKind::QuotedName(_)))
    {
        for (offset, space) in source[token.span.clone()].match_indices(char::is_whitespace) {
            let start = token.span.start + offset;
            spaced.replace_range(start..start + space.len(), &" ".repeat(space.len()));
        }
    }
    spaced
}
