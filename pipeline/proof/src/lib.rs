//! Galley's typesetter: catalog XML to pages to PDF.
