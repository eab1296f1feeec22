//! A build whose catalogs and proofs are made by workers.
//!
//! The build loads, hands out a job for each base and language that is out of date, and publishes. It writes the
//! price and tab files itself, as they span languages. A worker makes its own to lay out pages with, and the keys
//! of its PDFs prove that they were the same. Customers' catalogs follow in jobs of their own, each for a batch of customers.
//!
//! Each job has a folder in out/.queue, with its `Request` and the files that it is given. Each attempt at it works in
//! a numbered folder within, and writes its `Response` last. So a worker that was thought dead, and wakes, spoils
//! nothing, and only the build ever writes to what is published.

mod attempt;
mod coordinator;
mod wait;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use galley_model::{
    BaseName, CustomerId, Date, Diagnostic, Diagnostics, EditionName, Fingerprint, PublicationName,
};
use galley_project::Checksum;
use galley_project::folders::OUT;
use galley_review::history::Step;
use serde::{Deserialize, Serialize};

use super::artifacts::{Document, PricedBase, Proofs};
use super::cache::{InputPaths, Keys};
use super::context::{Build, Snapshot};
use super::customers::{Made, Outcome};
use crate::outputs::Output;

pub use attempt::attempt;
pub(super) use coordinator::Coordinator;

const REQUEST: &str = "order.json";
const RESPONSE: &str = "answer.json";
/// How many workers may die on one job. A job that kills each worker that tries it, for lack of memory say, must not go
/// round for ever.
const MAX_CRASHES: usize = 4;

#[derive(Serialize, Deserialize)]
struct Request {
    #[serde(rename = "basis")]
    environment: Environment,
    /// The build's key, so that the keys of the worker's results are those that the build would give them.
    key: Fingerprint,
    date: Date,
    pdf: bool,
    publication: PublicationName,
    /// The editions, which are all of one base and language unless the task is for customers.
    editions: Vec<EditionName>,
    task: Task,
}

/// What the build and a worker have to agree on before they can come to the same bytes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Environment {
    version: String,
    instructions: Fingerprint,
    data: Fingerprint,
}

#[derive(Serialize, Deserialize)]
enum Task {
    /// Stages 2 to 10. If the catalog comes out as it was, the PDFs that the build has cached need not be made again.
    Build {
        #[serde(rename = "kept")]
        cached_pdfs: Keys,
    },
    /// Stage 10 alone, where the catalog is up to date.
    Typeset {
        documents: BTreeMap<Output, Document>,
        prices: BTreeMap<BaseName, PricedBase>,
        #[serde(rename = "given")]
        inputs: Vec<Output>,
    },
    /// The catalogs of these customers, each with what the build has of them already. `key` is that of the content.
    Customers { key: Fingerprint, batch: BTreeMap<CustomerId, Option<Made>> },
}

#[derive(Default, Serialize, Deserialize)]
struct Response {
    problems: Diagnostics,
    documents: BTreeMap<Output, Document>,
    proofs: Proofs,
    pdf_keys: Keys,
    customers: BTreeMap<CustomerId, Outcome>,
    sources: InputPaths,
    /// The state on the worker's machine of each file that can change a page.
    checksums: BTreeMap<String, FileState>,
    stages: BTreeMap<Step, f64>,
}

/// What a file holds on one machine.
#[derive(PartialEq, Serialize, Deserialize)]
enum FileState {
    /// The file does not exist, or is a folder.
    Absent,
    Bytes(Checksum),
    /// The file was edited after the work began, so there is no saying what was read.
    Changing,
}

impl FileState {
    fn of(build: &Build, name: &str) -> Self {
        let checksum = build.cache.checksum_of_input(&build.project.folder.join(name), build.project.opened);
        checksum.map_or(Self::Absent, |checksum| checksum.map_or(Self::Changing, Self::Bytes))
    }
}

impl Environment {
    fn of(build: &Build, snapshot: &Snapshot) -> Self {
        let (version, data) = (env!("CARGO_PKG_VERSION").to_owned(), Fingerprint::of(&snapshot.fingerprints));
        Self { version, instructions: build.instructions_key, data }
    }

    fn require_same(&self, other: &Self) -> Result<(), Diagnostic> {
        match () {
            () if self.version != other.version => Err(differs("version of Galley")),
            () if self.instructions != other.instructions => {
                Err(differs("galley.toml, transforms.toml, fragment or DTD"))
            }
            () if self.data != other.data => Err(differs("store")),
            () => Ok(()),
        }
    }
}

fn differs(what: &str) -> Diagnostic {
    let remedy =
        "give every machine the same Galley, project folder and fonts, and edit none while a build runs";
    Diagnostic::error("worker-differs", format!("a worker has another {what} than the build"), remedy)
}

fn failed(label: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(
        "job-failed",
        format!("the job `{label}` failed: {cause}"),
        "see the workers' logs, and build again",
    )
}

fn queue_folder(project: &Path) -> PathBuf {
    project.join(OUT).join(".queue")
}

fn unwritable(error: io::Error) -> Diagnostic {
    Diagnostic::io("write", "out/.queue", &error)
}

fn attempts(job: &Path) -> impl Iterator<Item = PathBuf> {
    (1..=MAX_CRASHES).map(|number| job.join(number.to_string()))
}
