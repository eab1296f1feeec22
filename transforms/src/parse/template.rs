//! Templates: text, placeholders, optional parts and markup.

use galley_model::limits::EXPRESSION_DEPTH;
use galley_model::{Diagnostic, Tag};

use super::{Literal, Parser, over_limit, printable};
use crate::source::Span;
use crate::syntax::{Piece, Template};

const SPECIAL: [char; 6] = ['[', ']', '{', '}', '<', '\\'];
const TAGS: [Tag; 9] = [
    Tag::Italic,
    Tag::Bold,
    Tag::Subscript,
    Tag::Superscript,
    Tag::Note,
    Tag::Header1,
    Tag::Header2,
    Tag::Header3,
    Tag::HeaderParentheses,
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Opener {
    Bracket,
    Tag(Tag),
}

impl Opener {
    fn open_and_close(self) -> (String, String) {
        match self {
            Self::Bracket => ("[".to_owned(), "]".to_owned()),
            Self::Tag(tag) => (format!("<{}>", tag.name()), format!("</{}>", tag.name())),
        }
    }

    fn is_header(self) -> bool {
        matches!(self, Self::Tag(tag) if Tag::HEADERS.contains(&tag))
    }
}

struct Open {
    opener: Opener,
    span: Span,
    before: Vec<Piece>,
}

struct Reader<'p, 'a, 'r> {
    parser: &'p mut Parser<'a, 'r>,
    literal: &'p Literal<'p>,
    pieces: Vec<Piece>,
    open: Vec<Open>,
    /// The openers that were reported as unclosed. If their closers come late, that is the same mistake.
    abandoned: Vec<Opener>,
}

impl Parser<'_, '_> {
    pub(super) fn template(&mut self, literal: &Literal) -> Template {
        let mut reader =
            Reader { parser: self, literal, pieces: Vec::new(), open: Vec::new(), abandoned: Vec::new() };
        let mut rest = literal.text;
        while !rest.is_empty() {
            rest = &rest[reader.read_piece(rest)..];
            if let Some(deepest) = reader.open.get(EXPRESSION_DEPTH) {
                let message = format!("brackets and tags are nested more than {EXPRESSION_DEPTH} deep");
                reader.parser.report.add(deepest.span.clone(), over_limit(message));
                return Template::default();
            }
        }
        reader.abandon_from(0);
        Template(reader.pieces)
    }
}

impl Reader<'_, '_, '_> {
    /// Reads what `rest` starts with, and returns its length.
    fn read_piece(&mut self, rest: &str) -> usize {
        match rest.as_bytes()[0] {
            b'\\' => return self.read_escape(rest),
            b'{' => return self.read_placeholder(rest),
            b'<' => return self.read_tag(rest),
            b'[' => self.begin(Opener::Bracket, &rest[..1]),
            b']' => self.end(Opener::Bracket, &rest[..1]),
            b'}' => self.mistake(&rest[..1], "this `}` closes nothing", r"write `\}` for the character"),
            _ => {
                let length = rest.find(SPECIAL).unwrap_or(rest.len());
                self.pieces.push(Piece::Text(printable(&rest[..length])));
                return length;
            }
        }
        1
    }

    fn read_escape(&mut self, rest: &str) -> usize {
        if rest[1..].starts_with(SPECIAL) {
            self.pieces.push(Piece::Text(rest[1..2].into()));
            return 2;
        }
        let typed = &rest[..rest.ceil_char_boundary(2)];
        let remedy = r"only `[ ] { } < \` take a backslash; write `\\` for the backslash itself";
        self.mistake(typed, format!("`{typed}` is not an escape"), remedy);
        typed.len()
    }

    fn read_placeholder(&mut self, rest: &str) -> usize {
        let end = rest[1..].find(SPECIAL).map_or(rest.len(), |at| at + 1);
        if rest[end..].starts_with('}') {
            let placeholder = self.parser.placeholder(self.literal, &rest[1..end]);
            self.pieces.push(Piece::Placeholder(placeholder));
            return end + 1;
        }
        if let Some(inner) = rest.strip_prefix("{{").filter(|inner| !inner.starts_with('{')) {
            let length = inner.find(SPECIAL).unwrap_or(inner.len());
            if inner[length..].starts_with("}}") {
                let remedy = format!("write `{{{}}}`", inner[..length].trim());
                self.mistake(&rest[..length + 4], "a placeholder has single braces", remedy);
                return length + 4;
            }
        }
        self.mistake(&rest[..1], "this `{` is never closed", r"add `}`, or write `\{` for the character");
        end
    }

    fn read_tag(&mut self, rest: &str) -> usize {
        let end = rest[1..].find(['<', '>', '{', '[', ']']).map_or(rest.len(), |at| at + 1);
        let inside = &rest[1..end];
        let name = inside.strip_prefix('/').unwrap_or(inside);
        if !rest[end..].starts_with('>') || !name.starts_with(char::is_alphabetic) {
            self.mistake(&rest[..1], "this `<` starts no tag", r"write `\<` for the character");
            return 1;
        }
        let typed = &rest[..=end];
        match TAGS.into_iter().find(|tag| tag.name() == name) {
            Some(tag) if inside.starts_with('/') => self.end(Opener::Tag(tag), typed),
            Some(tag) => self.begin(Opener::Tag(tag), typed),
            None => {
                let names = TAGS.map(Tag::name);
                let all = format!(r"use one of `{}`, or write `\<` for the character", names.join("`, `"));
                // Every short name is within one typing mistake of `i` or `b`.
                let near =
                    names.into_iter().filter(|known| known.len() > 1 || known.eq_ignore_ascii_case(name));
                let remedy = self.parser.report.suggest(name, near, &all);
                self.mistake(typed, format!("there is no tag `{typed}`"), remedy);
            }
        }
        typed.len()
    }

    fn begin(&mut self, opener: Opener, typed: &str) {
        if opener.is_header() && self.open.iter().any(|open| open.opener.is_header()) {
            self.mistake(typed, "one header tag cannot hold another", "put them side by side");
        }
        if self.open.iter().any(|open| open.opener == Opener::Tag(Tag::Note)) {
            if opener == Opener::Tag(Tag::Note) {
                self.mistake(typed, "one note cannot hold another", "put them side by side");
            } else if opener.is_header() {
                self.mistake(typed, "a note cannot hold a header tag", "put the note inside the header tag");
            }
        }
        let before = std::mem::take(&mut self.pieces);
        self.open.push(Open { opener, span: self.literal.span_of(typed), before });
    }

    fn end(&mut self, opener: Opener, typed: &str) {
        if let Some(level) = self.open.iter().rposition(|open| open.opener == opener) {
            self.abandon_from(level + 1);
            self.close_innermost(self.literal.span_of(typed).end);
        } else if self.abandoned.pop_if(|abandoned| *abandoned == opener).is_none() {
            let remedy = match opener {
                Opener::Bracket => r"add `[` before it, or write `\]` for the character".to_owned(),
                Opener::Tag(tag) => format!("add `<{}>` before it, or remove it", tag.name()),
            };
            self.mistake(typed, format!("this `{typed}` closes nothing"), remedy);
        }
    }

    fn close_innermost(&mut self, end: usize) {
        let Some(open) = self.open.pop() else { return };
        let inner = Template(std::mem::replace(&mut self.pieces, open.before));
        if open.opener == Opener::Bracket && !inner.has_placeholders() {
            let message = "brackets without a placeholder do nothing, and do not print";
            self.parser.unused(open.span.start..end, message, r"write `\[` and `\]` to print them");
        }
        self.pieces.push(match open.opener {
            Opener::Bracket => Piece::Optional(inner),
            Opener::Tag(tag) => Piece::Tagged(tag, inner),
        });
    }

    /// Reports all that is open from `level` inwards, and keeps its content for the checks to come.
    fn abandon_from(&mut self, level: usize) {
        for open in self.open.split_off(level) {
            let (opening, closing) = open.opener.open_and_close();
            let remedy = match level {
                0 => format!("add `{closing}`"),
                _ => format!("add `{closing}` before what is around it ends"),
            };
            self.parser.report.add(open.span, syntax(format!("this `{opening}` is never closed"), remedy));
            self.pieces.extend(open.before);
            self.abandoned.push(open.opener);
        }
    }

    fn mistake(&mut self, typed: &str, message: impl Into<String>, remedy: impl Into<String>) {
        self.parser.report.add(self.literal.span_of(typed), syntax(message, remedy));
    }
}

fn syntax(message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
    Diagnostic::error("template-syntax", message, remedy)
}
