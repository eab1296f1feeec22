//! Galley's XPath 1.0 and XSLT 1.0 engine.

mod limits;
mod name;
mod read;
mod resolve;
mod tree;
mod xpath;

pub use resolve::{Files, Resolver};
pub use tree::{Document, DocumentBuilder, Node, NodeKind};
pub use xpath::{XPath, XPathError};
