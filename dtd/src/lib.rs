//! Galley's DTDs, a streaming validator and the CALS grid rules.
//!
//! `parse` turns a DTD into a [`Dtd`], and `check` reads a document against it one event at a time.

mod automaton;
mod check;
mod decode;
mod entities;
mod grid;
mod parse;
mod schema;
mod syntax;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, limits};

pub use decode::stream as decode;
pub use grid::{Cell, Entry, Grid, GridFault};
pub use schema::Dtd;

/// The file name and text of the DTD of each file that Galley writes.
pub const BUILT_IN: &[(&str, &str)] = &[
    ("catalog.dtd", include_str!("../schemas/catalog.dtd")),
    ("index.dtd", include_str!("../schemas/index.dtd")),
    ("pages.dtd", include_str!("../schemas/pages.dtd")),
    ("prices.dtd", include_str!("../schemas/prices.dtd")),
    ("tabs.dtd", include_str!("../schemas/tabs.dtd")),
];

/// Problems reported for one file. One fault in a stylesheet can repeat in every listing.
const MOST_REPORTS: usize = 100;
/// Attributes of one element, which are searched in turn.
const MOST_ATTRIBUTES: usize = 1000;

/// Gives the bytes of a DTD or an external entity, by a path relative to the document.
type Load<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

/// What to do with a document that has no DTD.
#[derive(Clone, Copy, PartialEq)]
enum Undeclared {
    TryBuiltIn,
    Accept,
}

/// Checks a document for well-formedness, against its DTD, and against the CALS grid rules.
///
/// `dtds` is asked for each system id, joined to that of the file that names it, and never for a URL.
pub fn validate(
    input: impl BufRead,
    shown_as: &str,
    dtds: &dyn Fn(&str) -> io::Result<Vec<u8>>,
) -> Diagnostics {
    validate_with(input, shown_as, dtds, Undeclared::TryBuiltIn)
}

/// As `validate`, but only against the DTD that the document names. A project's stylesheet may write a
/// vocabulary of its own with the same root as Galley's.
pub fn validate_as_declared(input: impl BufRead, shown_as: &str, dtds: Load) -> Diagnostics {
    validate_with(input, shown_as, dtds, Undeclared::Accept)
}

fn validate_with(input: impl BufRead, shown_as: &str, dtds: Load, undeclared: Undeclared) -> Diagnostics {
    match decode::stream(input) {
        Ok(text) => check::document(text, shown_as, dtds, undeclared),
        Err(error) => Diagnostic::io("read", shown_as, &error).into(),
    }
}

/// Validates a file, with the DTDs beside it or else the built-in ones of the same name.
pub fn validate_file(path: &Path, shown_as: &str) -> Diagnostics {
    let folder = path.parent().unwrap_or(Path::new(""));
    let dtds = |id: &str| match read_source(&folder.join(id)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => built_in(id),
        result => result,
    };
    match File::open(path) {
        Ok(file) => validate(BufReader::new(file), shown_as, &dtds),
        Err(error) => Diagnostic::io("read", shown_as, &error).into(),
    }
}

/// The built-in DTD with the file name that a system id ends in.
pub fn built_in(system_id: &str) -> io::Result<Vec<u8>> {
    let name = system_id.rsplit('/').next();
    let found = BUILT_IN.iter().find(|(file, _)| Some(*file) == name);
    found
        .map(|(_, text)| text.as_bytes().to_vec())
        .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
}

/// Reads enough of a DTD to tell that it is past the limit. A pipe or a device might never end.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn past_limit(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("xml-limit", what.to_string(), "keep within the limits in docs/validation.md")
}

fn ill_formed(message: impl Into<String>, remedy: &str) -> Diagnostic {
    Diagnostic::error("xml-ill-formed", message, remedy)
}
