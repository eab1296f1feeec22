//! What `make_proofs` is asked for, and what it reports.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use galley_frame::images::{ImageStore, Resolutions};
use galley_model::settings::PageSettings;
use galley_model::{Diagnostics, Language};
use galley_picture::Format;
use galley_typeset::{Design, IndexRequest, Input};
use serde::{Deserialize, Serialize};

/// One catalog file, to be laid out once and printed for each edition.
#[derive(Clone, Debug)]
pub struct Job {
    /// The folder that holds styles/, images/ and fonts/. None of them need exist.
    pub project: PathBuf,
    pub page: PageSettings,
    pub catalog: PathBuf,
    pub tabs: Option<PathBuf>,
    /// Every edition that shares these pages.
    pub editions: Vec<EditionFiles>,
    /// These indexes are made besides those that the catalog declares. Of two with one name, the catalog's wins.
    pub indexes: Vec<IndexRequest>,
    /// Where to write the page lookup.
    pub pages: Option<PathBuf>,
    /// The folder for `index.NAME.LANGUAGE.xml`.
    pub side_files: Option<PathBuf>,
    /// The language of a catalog whose root has no `xml:lang`.
    pub language: Language,
    /// A folder for this catalog alone, in which its layout is cached.
    pub cache: Option<PathBuf>,
    /// A folder that all the catalogs of the project share, in which their reduced pictures are cached.
    pub pictures: Option<PathBuf>,
    /// Whether to lay the pages out and read every picture even when what is cached would do.
    pub force: bool,
    /// The printed numbers of the only pages to write. The front matter is left out then.
    pub part: Option<RangeInclusive<u32>>,
}

impl Job {
    pub(crate) fn input(&self) -> Input<'_> {
        Input {
            project: &self.project,
            page: &self.page,
            catalog: &self.catalog,
            tabs: self.tabs.as_deref(),
            prices: self.editions.iter().map(|edition| edition.prices.as_deref()).collect(),
            indexes: &self.indexes,
            language: &self.language,
        }
    }
}

/// The files that belong to one edition.
#[derive(Clone, Debug, Default)]
pub struct EditionFiles {
    pub prices: Option<PathBuf>,
    pub front: Option<PathBuf>,
    /// The designers' pages that stand in its front and back matter.
    pub designs: Vec<Design>,
    /// Where to write the proof. An edition without a proof still has room made for its prices.
    pub pdf: Option<PathBuf>,
}

/// What a job has read and written.
#[derive(Clone, Debug, Default)]
pub struct ProofSummary {
    /// The number of pages in the body and the indexes, which all the editions share.
    pub pages: u32,
    /// The index files written.
    pub side_files: Vec<PathBuf>,
    /// Every file read or looked for that the job does not name: images, fonts and styles.
    pub inputs: Vec<PathBuf>,
    /// The font files that text was measured or set in.
    pub fonts: Vec<PathBuf>,
    /// Each image's pixels per inch where it prints largest.
    pub resolutions: Resolutions,
    pub pdf_pictures: PdfPictures,
    /// Whether the pages were laid out, as opposed to taken from the cache.
    pub laid_out: bool,
    pub warnings: Diagnostics,
}

/// The PDF files of images/ that print, as pictures or as inserts. Each has its name from the project's folder, and the
/// positions of the pages that print, from 0. A proof shows any PDF, but the press does not take every one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PdfPictures(pub BTreeMap<String, BTreeSet<u32>>);

impl PdfPictures {
    pub(crate) fn of(images: &ImageStore) -> Self {
        let mut all = Self::default();
        for image in images.all() {
            let name = image.origin.source.name();
            if image.header.format == Format::Pdf && name.starts_with("images/") {
                all.0.entry(name.to_owned()).or_default().insert(image.origin.page.unwrap_or(0));
            }
        }
        all
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, pages)| self.0.entry(name.clone()).or_default().extend(pages));
    }
}
