//! What a build knows of the files that its stages have made. The cache stores these values, and workers send them.

use std::collections::{BTreeMap, BTreeSet};

use galley_extract::{PriceCounts, StageLog};
use galley_model::settings::Edition;
use galley_model::{BaseName, Diagnostics, EditionName, Fingerprint, Text};
use galley_pdf::PdfPictures;
use galley_project::select::SelectedPublication;
use galley_project::sync::PendingOutline;
use galley_review::preflight::Cases;
use serde::{Deserialize, Serialize};

use crate::outputs::{BaseFolder, Output};

/// A catalog, or an edition's front matter.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Document {
    pub fingerprint: Fingerprint,
    pub notes: StageLog,
    pub untranslated: Cases,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PricedBase {
    pub tabs: Fingerprint,
    pub editions: BTreeMap<EditionName, PricedEdition>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PricedEdition {
    /// The price file. An edition that is priced only for the tab file has none.
    pub file: Option<Output>,
    pub fingerprint: Fingerprint,
    pub counts: PriceCounts,
    pub unpriced: Cases,
    pub warnings: Diagnostics,
}

/// The pages that editions share.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub pages: u32,
    /// The page lookup and the indexes.
    pub files: Vec<Output>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pdf {
    pub warnings: Diagnostics,
    /// The images under the least resolution, each with its resolution.
    pub coarse_images: BTreeMap<Text, u32>,
    pub pdf_pictures: PdfPictures,
}

/// The results of stage 10 that are up to date, by the names of their page lookups and PDFs.
#[derive(Default, Serialize, Deserialize)]
pub struct Proofs {
    pub layouts: BTreeMap<Output, Layout>,
    pub pdfs: BTreeMap<Output, Pdf>,
}

impl Proofs {
    /// The PDFs of the editions that the build was asked for.
    pub fn wanted<'a>(&'a self, extracted: &Extracted) -> Vec<&'a Pdf> {
        extracted.selected.wanted().filter_map(|it| self.pdfs.get(&extracted.folder(it).proof(it))).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &Output> {
        self.layouts.values().flat_map(|layout| &layout.files).chain(self.pdfs.keys())
    }
}

/// The files of a publication that are up to date, in the bases that the build touches.
pub struct Extracted<'a> {
    pub selected: &'a SelectedPublication<'a>,
    /// The fingerprint of all that catalogs and front matter depend on.
    pub key: Fingerprint,
    pub documents: BTreeMap<Output, Document>,
    /// The catalogs and front matter that this build made.
    pub made: BTreeSet<Output>,
    pub prices: BTreeMap<BaseName, PricedBase>,
    pub outline: Option<PendingOutline>,
}

impl<'a> Extracted<'a> {
    pub fn empty(selected: &'a SelectedPublication<'a>, key: Fingerprint) -> Self {
        let (documents, made, prices, outline) = Default::default();
        Self { selected, key, documents, made, prices, outline }
    }

    pub fn bases(&self) -> BTreeSet<&'a BaseName> {
        self.selected.wanted().map(|edition| &edition.base).collect()
    }

    /// The editions of the bases that the build touches, wanted or not.
    pub fn editions(&self) -> impl Iterator<Item = &'a Edition> + use<'a> {
        let bases = self.bases();
        self.selected.editions.iter().filter(move |edition| bases.contains(&edition.base))
    }

    pub fn folder(&self, edition: &'a Edition) -> BaseFolder<'a> {
        BaseFolder(self.selected.name, &edition.base)
    }

    /// The files of the edition's catalog and front matter.
    pub fn document_files(&self, edition: &'a Edition) -> [Output; 2] {
        [self.folder(edition).catalog(&edition.language), self.folder(edition).front(edition)]
    }

    pub fn catalog(&self, edition: &'a Edition) -> Option<&Document> {
        self.documents.get(&self.folder(edition).catalog(&edition.language))
    }

    pub fn front(&self, edition: &'a Edition) -> Option<&Document> {
        self.documents.get(&self.folder(edition).front(edition))
    }

    pub fn priced(&self, edition: &Edition) -> Option<&PricedEdition> {
        self.prices.get(&edition.base)?.editions.get(&edition.name)
    }

    pub fn stale_bases(&self) -> BTreeSet<&'a BaseName> {
        let is_current =
            |it| self.catalog(it).is_some() && self.front(it).is_some() && self.prices.contains_key(&it.base);
        self.selected.wanted().filter(|edition| !is_current(edition)).map(|edition| &edition.base).collect()
    }
}

/// Whether two editions have the same catalog file, and so the same pages.
pub fn share_pages(a: &Edition, b: &Edition) -> bool {
    (&a.base, &a.language) == (&b.base, &b.language)
}
