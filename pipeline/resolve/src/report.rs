//! Collects the problems that the steps find, from all threads.

use galley_frame::Destination;
use galley_frame::font::MissingGlyphs;
use galley_model::{Diagnostic, Diagnostics, Place, Text};

use crate::symbol_key::UsedSymbols;

/// What went wrong in one piece of work, and what has still to be checked.
#[derive(Debug, Default)]
pub struct Report {
    pub problems: Diagnostics,
    pub missing: MissingGlyphs,
    /// The cross references and links, which can be checked only once all pages are laid out.
    pub references: Vec<Reference>,
    pub symbols: UsedSymbols,
    /// Whether a barcode has been resolved whose size has still to be checked.
    pub has_barcodes: bool,
    /// The id of the item that is being shaped, to name with a missing glyph.
    pub item: Option<Text>,
}

#[derive(Debug)]
pub struct Reference {
    pub to: Destination,
    /// Its line in the XML file.
    pub line: u32,
}

/// The result of a piece of work, with its report.
pub struct Reported<T> {
    pub value: T,
    pub report: Report,
}

impl Report {
    /// Takes over the report of a piece of work, and hands on its result.
    pub fn absorb<T>(&mut self, work: Reported<T>) -> T {
        self.problems.extend(work.report.problems);
        self.missing.append(work.report.missing);
        self.references.extend(work.report.references);
        self.symbols.append(work.report.symbols);
        work.value
    }

    /// Reports each reference so far that leads nowhere. They all have to come from `file`.
    pub fn check_references(&mut self, file: &str, exists: &dyn Fn(&Destination) -> bool) {
        let broken = self.references.drain(..).filter(|reference| !exists(&reference.to)).map(|reference| {
            let remedy =
                "give `target` the id of an element with both `id` and `item`, which the page style does not hide";
            Diagnostic::error("proof-target-missing", "this reference leads to no listing that prints", remedy)
                .at(Place::row(file, reference.line))
        });
        self.problems.extend(broken);
    }

    /// Fails with the problems so far if one of them is an error.
    pub fn stop_on_error(&mut self) -> Result<(), Diagnostics> {
        if self.problems.has_errors() { Err(std::mem::take(&mut self.problems)) } else { Ok(()) }
    }

    pub fn into_diagnostics(mut self) -> Diagnostics {
        self.problems.extend(self.missing.warnings());
        self.problems
    }
}
