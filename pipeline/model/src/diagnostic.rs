//! Problems as data: collected during a run, and reported together at its end.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ItemId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// A note says what Galley has decided by itself. Nothing is wrong, so `--strict` lets it pass.
    Note,
}

/// Where a problem is: a file and row, an item and field, or both.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The file's path, relative to the project folder and with forward slashes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of a text file or the row of a sheet, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<ItemId>,
    /// A field, a fact type or a column header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

impl Place {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..Self::default() }
    }

    pub fn row(file: impl Into<String>, line: u32) -> Self {
        Self { line: Some(line), ..Self::file(file) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers: String = [self.line, self.column].iter().flatten().map(|n| format!(":{n}")).collect();
        let pieces = [
            self.file.as_ref().map(|file| format!("{file}{numbers}")),
            self.item.as_ref().map(|item| format!("item {item}")),
            self.field.as_ref().map(|field| format!("`{field}`")),
        ];
        f.write_str(&pieces.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// A piece of source text with the characters at fault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub text: String,
    /// The number of characters in `text` before the fault.
    pub start: usize,
    /// The number of characters at fault, which is at least one.
    pub length: usize,
}

impl Excerpt {
    /// How many characters are kept on each side of the fault, so that a one-line file does not fill the screen.
    const CONTEXT: usize = 80;

    /// Quotes the line of `source` on which the byte range `span` starts.
    pub fn new(source: &str, span: Range<usize>) -> Self {
        let (before, rest) = source.split_at(source.floor_char_boundary(span.start));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let before: Vec<char> = before.chars().rev().take(Self::CONTEXT).collect();
        let rest: String =
            rest.chars().take_while(|c| !matches!(c, '\r' | '\n')).take(Self::CONTEXT).collect();
        let length = rest[..rest.floor_char_boundary(span.len())].chars().count().max(1);
        Self { text: before.iter().rev().collect::<String>() + &rest, start: before.len(), length }
    }
}

// One problem, with its place and remedy. The `Details` are boxed to keep the `Result` of hot functions small.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Diagnostic", description = "One problem, with its place and remedy.")]
pub struct Details {
    pub severity: Severity,
    /// The kind of problem, as a stable kebab-case name that docs/reference/diagnostics.md lists.
    pub code: Cow<'static, str>,
    pub place: Place,
    pub message: String,
    pub remedy: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self(Box::new(Details {
            severity: Severity::Error,
            code: code.into(),
            place: Place::default(),
            message: message.into(),
            remedy: remedy.into(),
            excerpt: None,
        }))
    }

    pub fn warning(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::error(code, message, remedy).with_severity(Severity::Warning)
    }

    pub fn note(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::error(code, message, remedy).with_severity(Severity::Note)
    }

    /// A failure to `verb` (read, write, remove…) a file.
    pub fn io(verb: &str, file: impl fmt::Display, error: &std::io::Error) -> Self {
        let remedy = match error.kind() {
            std::io::ErrorKind::NotFound => "check the path and its spelling",
            std::io::ErrorKind::StorageFull => "free some disk space and run again",
            _ if crate::file::is_in_use(error) => {
                "close it in any viewer or editor that has it open, or else check its permissions"
            }
            _ => "check the path, its permissions, and that no other program holds the file",
        };
        Self::error("file-access", format!("cannot {verb} it: {error}"), remedy)
            .at(Place::file(file.to_string()))
    }

    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.place = place;
        self
    }

    /// Places the diagnostic on the byte range `span` of `source`, which is the text of `file`, and quotes that line.
    #[must_use]
    pub fn at_span(mut self, file: &str, source: &str, span: Range<usize>) -> Self {
        let before = &source[..source.floor_char_boundary(span.start)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        self.place.file = Some(file.to_owned());
        self.place.line = u32::try_from(before.matches('\n').count() + 1).ok();
        self.place.column = u32::try_from(column).ok();
        self.excerpt = Some(Excerpt::new(source, span));
        self
    }

    #[must_use]
    pub fn for_item(mut self, item: &ItemId) -> Self {
        self.place.item = Some(item.clone());
        self
    }

    #[must_use]
    pub fn in_field(mut self, field: impl fmt::Display) -> Self {
        self.place.field = Some(field.to_string());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn is_warning(&self) -> bool {
        self.severity == Severity::Warning
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        write!(f, "{severity}[{}]: {}", self.code, self.message)?;
        if self.place != Place::default() {
            write!(f, "\n  --> {}", self.place)?;
        }
        if let Some(Excerpt { text, start, length }) = &self.excerpt {
            write!(
                f,
                "\n   | {}\n   | {}{}",
                text.replace('\t', " "),
                " ".repeat(*start),
                "^".repeat(*length)
            )?;
        }
        write!(f, "\n  remedy: {}", self.remedy)
    }
}

impl std::error::Error for Diagnostic {}

/// The problems of a run. A function returns it as its error when it could not go on, and takes it by
/// reference to report what does not stop it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(description = "", inline)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.iter().any(Diagnostic::is_error)
    }

    /// Returns the value of `result`. If it is an error, adds its problems to this list and returns `None`.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|problems| self.extend(problems.into())).ok()
    }

    /// Returns `value` if the list has no error, and otherwise the list. On success any warnings are lost, so this is
    /// for passes that report only errors.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }

    /// Sorts by severity, code and place, and removes duplicates, so that the order does not depend on threads.
    pub fn sort_and_dedup(&mut self) {
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// Sorts them, and replaces those past the first 50 of each code by a count. One fault in a stylesheet can repeat
    /// in every listing.
    pub fn abridged(mut self) -> Self {
        const MAX_OF_ONE_CODE: usize = 50;
        self.sort_and_dedup();
        let kinds = self.chunk_by(|a, b| a.code == b.code).flat_map(|kind| {
            let mut shown: Vec<_> = kind.iter().take(MAX_OF_ONE_CODE).cloned().collect();
            if let Some(last) = shown.last_mut().filter(|_| kind.len() > MAX_OF_ONE_CODE) {
                last.message += &format!(" (and {} more like this)", kind.len() - MAX_OF_ONE_CODE);
            }
            shown
        });
        kinds.collect()
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Diagnostics {}

/// Formats a value for a message: in backticks, on one line, and cut short if it is long.
pub fn quoted(value: impl fmt::Display) -> String {
    const SHOWN: usize = 80;
    let text = value.to_string();
    let start: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{start}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Returns the candidate that `typed` is most likely a misspelling of, if any is close enough.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= 4 * allowed)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_gives_line_column_and_excerpt_in_characters() {
        let diagnostic =
            Diagnostic::error("file-access", "bad", "mend it").at_span("a.toml", "x\r\né = ñu\r\n", 8..11);
        let expected =
            "error[file-access]: bad\n  --> a.toml:2:5\n   | é = ñu\n   |     ^^\n  remedy: mend it";
        assert_eq!(diagnostic.to_string(), expected);
    }

    #[test]
    fn only_a_near_name_is_suggested() {
        assert_eq!(closest("strage", ["hazard", "storage"]), Some("storage"));
        assert_eq!(closest("colour", ["hazard", "storage"]), None);
    }
}
