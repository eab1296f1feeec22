//! Reads the files that describe a catalog for print: the catalog itself, its front matter, its price and tab
//! files, and its page lookup.
//!
//! Every file is read as a stream of [`Event`]s. [`Chunks`] gathers the events of a catalog into small trees of
//! [`Element`]s, so that no reader holds the whole book. [`PriceFile`], [`PageEntry`] and [`Placements`] give the
//! typed contents of the files. A stylesheet may have changed the catalog's vocabulary, so [`Role`] and the
//! methods of `Element` recognise a listing by its attributes, not by its name.

mod chunks;
mod element;
mod events;
mod number;
mod pages;
mod placements;
mod prices;
mod role;
#[cfg(test)]
mod tests;

use std::path::Path;

use galley_model::{Diagnostic, Place};

pub use chunks::Chunks;
pub use element::{Element, Node, SMALL_DIGITS};
pub use events::{Event, Events};
pub use number::ElementNumber;
pub use pages::{PageEntry, pages_of};
pub use placements::{Placement, Placements};
pub use prices::{
    ComparedPrice, Price, PriceFile, PriceHeader, PriceLine, PriceStatus, PrintedComparison, PrintedLine,
};
pub use role::Role;

/// Writes a path as diagnostics show it: relative to the project if it is inside, and with `/` on every system.
pub fn display_path(path: &Path, project: &Path) -> String {
    path.strip_prefix(project).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// The error for a file whose root element is `found` and should be `expected`.
pub fn wrong_root(found: &Element, expected: &str, file: &str) -> Diagnostic {
    let message = format!("its root element is `{}`, not `{expected}`", found.name);
    Diagnostic::error(
        "proof-wrong-file",
        message,
        "check that the files are not given in each other's places",
    )
    .at(Place::row(file, found.line))
}
