//! What a build did: out/report.json, and the result of `build` and `check`.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use galley_extract::{Counts, PriceCounts};
use galley_model::{
    BaseName, Currency, CustomerId, Date, Diagnostics, EditionName, Language, PublicationName, lock,
};
use galley_pdf::PdfPictures;
use galley_project::LoadReport;
use galley_review::history::{RunId, Step, to_milliseconds};
use galley_review::preflight::Preflight;
use serde::Serialize;

/// The form of every command's JSON. A command that failed has no result.
#[derive(Serialize)]
pub struct Outcome<'a, T> {
    pub ok: bool,
    #[serde(flatten)]
    pub result: Option<&'a T>,
    pub diagnostics: &'a Diagnostics,
}

#[derive(Serialize)]
pub struct Report {
    pub galley: &'static str,
    /// The number of the run. A check has none, since it is not recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
    pub date: Date,
    pub load: LoadReport,
    pub publications: Vec<PublicationReport>,
    pub preflight: Preflight,
    #[serde(skip)]
    pub(crate) pdf_pictures: PdfPictures,
    /// The seconds that each step took. Steps run side by side, so these may add up to more than `seconds`.
    pub stages: BTreeMap<Step, f64>,
    pub seconds: f64,
}

#[derive(Serialize)]
pub struct PublicationReport {
    pub name: PublicationName,
    pub outline: OutlineCounts,
    pub catalogs: Vec<CatalogReport>,
    pub editions: Vec<EditionReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub customers: Vec<CustomerReport>,
}

/// A customer's files. It counts their products and prices, and names none.
#[derive(Serialize)]
pub struct CustomerReport {
    pub id: CustomerId,
    pub edition: EditionName,
    /// All pages of the PDF.
    pub pages: Option<u32>,
    pub products: usize,
    /// How many SKUs have a price from one of the customer's own lists.
    pub own_prices: usize,
    /// Whether an earlier build's files were still right.
    pub cached: bool,
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct OutlineCounts {
    pub added: usize,
    pub moved: usize,
    pub removed: usize,
}

#[derive(Serialize)]
pub struct CatalogReport {
    pub file: String,
    pub base: BaseName,
    pub language: Language,
    /// Whether an earlier build's file was still right.
    pub cached: bool,
    pub counts: Counts,
    pub pages: Option<u32>,
}

#[derive(Serialize)]
pub struct EditionReport {
    pub name: EditionName,
    pub base: BaseName,
    pub language: Language,
    pub currency: Option<Currency>,
    pub prices: PriceCounts,
    pub files: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Clock(Mutex<BTreeMap<Step, f64>>);

impl Clock {
    pub fn time<T>(&self, step: Step, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.add(step, started.elapsed().as_secs_f64());
        result
    }

    pub fn add(&self, step: Step, seconds: f64) {
        *lock(&self.0).entry(step).or_default() += seconds;
    }

    pub fn times(&self) -> BTreeMap<Step, f64> {
        let times = lock(&self.0);
        times.iter().map(|(step, seconds)| (*step, to_milliseconds(*seconds))).collect()
    }
}
