//! Makes PDF files of typeset pages: proofs, excerpts with change bars, press files and page images.
//!
//! [`make_proofs`] runs a whole job. The typesetter hands over each finished page, which `paint` turns into a
//! compressed content stream at once. An edition's file shows those shared streams with one more over each, which
//! holds its prices, page numbers and margins. So a book is painted once for all its editions, and is never in
//! memory as a tree of PDF objects.
//!
//! `proof`, [`changes`] and [`press`] each put together one kind of file. They share `file`, which writes and
//! reads the structure of a PDF file, and `embed`, where printpdf makes the objects of fonts and images.
//!
//! Approval keeps the frames of a run's pages in the format of [`stored`], and the press works from those alone.

pub mod changes;
mod embed;
mod file;
mod icc;
mod job;
mod page_map;
pub mod paint;
mod paper;
pub mod press;
mod preview;
mod profile;
mod proof;
mod raster;
pub mod stored;
mod thumbnail;

pub use job::{EditionFiles, Job, PdfPictures, ProofSummary};
pub use preview::{Preview, Previewer};
pub use proof::{CustomerJob, CustomerPages, CustomerPrinter, FilesRead, folios, make_proofs, page_numbers};
pub use raster::{PageImage, page_image};
pub use thumbnail::thumbnail;
