//! Reads XML into a document: decode the bytes, read the DTD, then the content, expanding entities.

mod content;
mod decode;
mod doctype;
mod entities;

use galley_model::limits::{FILE_BYTES, SOURCE_BYTES};
use galley_model::{Diagnostic, Place};

use crate::{Document, Resolver};

/// What a document is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Input,
    /// Lines are kept; comments and processing instructions are not, so the text around them joins.
    Stylesheet,
}

impl Document {
    /// Parses `bytes`, the content of `uri`. The resolver supplies its DTD and external entities.
    pub fn parse(bytes: &[u8], uri: &str, resolver: &dyn Resolver) -> Result<Self, Diagnostic> {
        parse(bytes, uri, resolver, Purpose::Input)
    }
}

pub fn parse(
    bytes: &[u8],
    uri: &str,
    resolver: &dyn Resolver,
    purpose: Purpose,
) -> Result<Document, Diagnostic> {
    let limit = if purpose == Purpose::Input { FILE_BYTES } else { SOURCE_BYTES };
    if bytes.len() as u64 > limit {
        return Err(past_limit(format!("the file is larger than {} MB", limit >> 20)).at(Place::file(uri)));
    }
    content::read(&decode::decode(bytes, uri)?, uri, resolver, purpose)
}

fn malformed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("xml-ill-formed", message, "correct the XML at this place")
}

fn past_limit(message: String) -> Diagnostic {
    Diagnostic::error("xml-limit", message, "split or simplify the document")
}

/// Places a problem at `offset` in the file `uri`, unless a file that it refers to is at fault.
fn locate(problem: Diagnostic, uri: &str, text: &str, offset: usize) -> Diagnostic {
    if problem.place.file.is_some() { problem } else { problem.at_span(uri, text, offset..offset + 1) }
}
