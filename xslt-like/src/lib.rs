//! Galley's XPath 1.0 and XSLT 1.0 engine.
//!
//! `read` builds a `tree` from galley-xml's events. `compile` turns a stylesheet's trees into a `program`, with its
//! expressions parsed by `xpath`. `run` executes the program over an input tree, and hands the result to `write` as a
//! stream of events. `resolve` is the only way to other files.

mod compile;
mod format;
mod limits;
mod name;
mod program;
mod read;
mod resolve;
mod run;
mod stylesheet;
mod tree;
mod write;
mod xpath;

pub use name::same;
pub use resolve::{Files, NoFiles, Resolver};
pub use stylesheet::{Report, Stylesheet};
pub use tree::{Document, DocumentBuilder, Node, NodeKind};
pub use xpath::{XPath, XPathError};
