//! The record of one run, as its run.json holds it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use chrono::{DateTime, Utc};
use galley_model::{
    BaseName, Country, Currency, Date, Diagnostic, Diagnostics, EditionName, Language, Place,
    PublicationName, Settings, Sku,
};
use galley_project::Checksum;
use galley_project::disk::{is_inside, write_json};
use galley_project::folders::{OUT, RUN_RECORD, RunId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CustomerChoice, RunCustomer, display_name};
use crate::preflight::Preflight;

/// The newest `format` of a record that this program reads.
pub(super) const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub format: u32,
    pub id: RunId,
    pub status: Status,
    pub started_by: Starter,
    pub started: DateTime<Utc>,
    pub finished: Option<DateTime<Utc>>,
    pub seconds: f64,
    pub approval: Option<Approval>,
    /// The approvals that have been withdrawn, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
    /// The program's version.
    pub galley: String,
    /// The day on which the run's prices are valid.
    pub date: Date,
    pub request: Request,
    /// The text of galley.toml, without what may hold a password.
    pub(super) settings: String,
    /// The fingerprints of the inputs, or None if the build ended before it had read them.
    pub inputs: Option<Inputs>,
    pub stages: BTreeMap<Step, f64>,
    /// The editions that the run built. There are none unless it succeeded.
    pub editions: Vec<RunEdition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub customers: Vec<RunCustomer>,
    /// In a run of all customers, the last such run that lacked a customer of the one before. It began a round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_removal: Option<RunId>,
    /// The checksum of each output, by its path within the run's folder.
    pub outputs: BTreeMap<String, Checksum>,
    /// The checksum of each file of the approved pages, by its path within the run's folder. There are none in a run
    /// without proofs, or in one that was approved before Galley kept the pages.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stored_pages: BTreeMap<String, Checksum>,
    /// What the build's preflight found. It is None if the build failed, or ran before Galley recorded this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preflight: Option<Preflight>,
    /// The warnings of the run's proofs that stop the press. A build without PDFs keeps earlier proofs that are still
    /// right, and does not repeat their warnings, so these need not be among `diagnostics`.
    #[serde(default, skip_serializing_if = "<[Diagnostic]>::is_empty")]
    pub unprintable: Diagnostics,
    pub errors: usize,
    pub warnings: usize,
    /// The diagnostics, cut to the first hundred of each code.
    pub diagnostics: Diagnostics,
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "RunStatus")]
pub enum Status {
    Running,
    Succeeded,
    Failed,
    /// The process ended without recording a result.
    Killed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Starter {
    Command { user: String },
    Schedule { name: String },
    Workbench { user: String },
}

/// The options that the build was started with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub publication: Option<PublicationName>,
    pub editions: Vec<EditionName>,
    pub pdf: bool,
    pub force: bool,
    pub strict: bool,
    pub queue: bool,
    #[serde(default, skip_serializing_if = "CustomerChoice::is_none")]
    pub customers: CustomerChoice,
}

/// The fingerprints of a run's input. They tell only whether two runs had the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// The fingerprint of every table but `prices`.
    pub content: String,
    pub prices: BTreeMap<Currency, String>,
    /// The fingerprint of the program, the settings, the transforms, the fragments and the DTDs.
    pub instructions: String,
    /// The checksum of inputs.json, which lists the styles, fonts and images. It is None unless the run succeeded.
    pub files: Option<Checksum>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub by: String,
    pub at: DateTime<Utc>,
}

/// An approval that was taken back.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Withdrawal {
    pub by: String,
    pub at: DateTime<Utc>,
    pub approval: Approval,
}

/// An edition that a run built. Its files are named by their paths within the run's folder.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunEdition {
    pub publication: PublicationName,
    pub name: EditionName,
    pub base: BaseName,
    pub language: Language,
    pub country: Option<Country>,
    pub currency: Option<Currency>,
    /// The run that began the edition's round: the first of the consecutive runs that gave it these same files.
    pub round: RunId,
    pub pages: Option<u32>,
    pub catalog: String,
    pub prices: String,
    pub tabs: String,
    pub front: String,
    pub page_lookup: Option<String>,
    pub indexes: Vec<String>,
    pub proof: Option<String>,
    /// The price files of the other editions that share its pages. They were measured to lay the pages out.
    pub shared_prices: Vec<String>,
    #[serde(default)]
    pub prices_end: PricesEnd,
}

/// When the first of an edition's prices ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum PricesEnd {
    /// The run was built before Galley recorded this.
    #[default]
    Unknown,
    Never,
    /// This SKU's price is valid up to and including this day.
    After {
        day: Date,
        sku: Sku,
    },
}

impl Run {
    pub fn edition(&self, publication: &PublicationName, name: &EditionName) -> Option<&RunEdition> {
        self.editions.iter().find(|edition| edition.publication == *publication && edition.name == *name)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// The outputs and the stored pages, each with its checksum.
    pub fn own_files(&self) -> impl Iterator<Item = (&String, &Checksum)> {
        self.outputs.iter().chain(&self.stored_pages)
    }

    pub fn settings(&self) -> Result<Settings, Diagnostics> {
        Settings::parse(&self.settings)
    }

    /// Whether every edition and every customer's catalog came out as it did the time before.
    pub fn is_repeat(&self) -> bool {
        !self.editions.is_empty()
            && self.last_removal != Some(self.id)
            && self.all_editions().all(|edition| edition.round != self.id)
    }

    /// Whether it was approved, and is no longer.
    pub fn is_withdrawn(&self) -> bool {
        self.approval.is_none() && !self.withdrawals.is_empty()
    }

    pub fn has_files(&self) -> bool {
        self.status == Status::Succeeded && self.path(OUT).exists()
    }

    pub fn require_files(&self) -> Result<(), Diagnostic> {
        let other = "name a run that succeeded; `galley runs` lists them";
        let (cause, remedy) = match self.status {
            _ if self.has_files() => return Ok(()),
            Status::Running => ("it has not finished", "wait for it"),
            Status::Failed => ("it failed", other),
            Status::Killed => ("it was killed", other),
            Status::Succeeded => {
                ("they have been pruned", "name a later run; `history.keep_rounds` keeps more")
            }
        };
        let message = format!("run {} has no files: {cause}", self.id);
        Err(Diagnostic::error("run-without-files", message, remedy).at(self.record_place()))
    }

    pub(super) fn read(id: RunId, folder: &Path) -> Result<Option<Self>, Diagnostic> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let bytes = match fs::read(folder.join(RUN_RECORD)) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            bytes => bytes.map_err(|error| Diagnostic::io("read", display_name(id, RUN_RECORD), &error))?,
        };
        let problem = match serde_json::from_slice::<Self>(&bytes) {
            Ok(run)
                if run.format <= FORMAT && run.id == id && run.own_files().all(|(it, _)| is_inside(it)) =>
            {
                return Ok(Some(Self { folder: folder.to_owned(), ..run }));
            }
            _ if serde_json::from_slice(&bytes).is_ok_and(|it: Versioned| it.format > FORMAT) => {
                let message = format!("a newer Galley recorded run {id}; this one reads format {FORMAT}");
                Diagnostic::error("unsupported-format", message, "install the newer Galley")
            }
            Ok(run) if run.id != id => damaged(id, format_args!("it is that of run {}", run.id)),
            Ok(_) => damaged(id, "it names files outside the run"),
            Err(error) => damaged(id, error),
        };
        Err(problem.at(Place::file(display_name(id, RUN_RECORD))))
    }

    pub(super) fn save(&self) -> Result<(), Diagnostic> {
        self.write(RUN_RECORD).map_err(|error| self.unwritable(RUN_RECORD, &error))
    }

    /// Writes the record under this name in the run's folder.
    pub(super) fn write(&self, name: &str) -> io::Result<()> {
        write_json(&self.path(name), self)
    }

    pub(super) fn unwritable(&self, file: &str, error: &io::Error) -> Diagnostic {
        Diagnostic::io("write", display_name(self.id, file), error)
    }
}

fn damaged(id: RunId, cause: impl fmt::Display) -> Diagnostic {
    let remedy = "restore the run's folder from a backup, or remove it";
    Diagnostic::error("run-damaged", format!("the record of run {id} cannot be used: {cause}"), remedy)
}

impl RunEdition {
    /// The files that the edition's reader sees. The tab file and other editions' prices matter only if they move
    /// something in these.
    pub(super) fn own_files(&self) -> impl Iterator<Item = &String> {
        let xml = [&self.catalog, &self.prices, &self.front].into_iter();
        xml.chain(&self.page_lookup).chain(&self.indexes).chain(&self.proof)
    }
}

impl Starter {
    /// A run that the system's user starts on the command line.
    pub fn command() -> Self {
        Self::Command { user: system_user() }
    }
}

pub(super) fn system_user() -> String {
    let mut names = ["USER", "LOGNAME", "USERNAME"].into_iter().filter_map(|name| env::var(name).ok());
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "unknown".to_owned())
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Killed => "killed",
        })
    }
}

impl fmt::Display for Starter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Command { user } => write!(f, "{user}"),
            Self::Schedule { name } => write!(f, "schedule {name}"),
            Self::Workbench { user } => write!(f, "{user} (workbench)"),
        }
    }
}

/// A part of a build that is timed. `Extract` is the stages 2 to 7, which take each listing in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Load,
    Read,
    Sync,
    Extract,
    Assemble,
    Prices,
    Validate,
    Proof,
    /// All the stages of the customers' catalogs.
    Customers,
    /// The taking of checksums for the history.
    Record,
}

pub fn to_milliseconds(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
