//! Reads the printed page numbers of a finished proof.

use std::io;
use std::path::Path;
use std::sync::Arc;

use galley_frame::Folio;
use galley_model::Diagnostic;

use crate::file::ProofReader;

/// The number that each page of a proof prints, such as `iv` or `17`.
pub fn page_numbers(pdf: Arc<Vec<u8>>) -> Result<Vec<String>, Diagnostic> {
    let pages = ProofReader::from_bytes(&pdf).and_then(|proof| proof.pages());
    let pages = pages
        .map_err(|_| Diagnostic::error("proof-picture", "the PDF file cannot be read", "build it again"))?;
    Ok(pages.iter().map(|(folio, _)| folio.to_string()).collect())
}

/// The same numbers, from a file of which it reads only the list of pages.
pub fn folios(proof: &Path) -> io::Result<Vec<Folio>> {
    Ok(ProofReader::open(proof)?.pages()?.into_iter().map(|(folio, _)| folio).collect())
}
