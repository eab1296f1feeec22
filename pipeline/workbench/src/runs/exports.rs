//! Making and downloading exports.
//!
//! They are kept in a folder of the workbench's own, so that none replaces the one in out/ that a web server or another
//! system reads. The folder has the latest export of each kind and edition, with a record beside it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use askama::Template;
use chrono::{DateTime, Local, SubsecRound, Utc};
use galley_export::{ExportFormat, ExportOptions};
use galley_model::file::{remove_folder, rename};
use galley_model::{Date, Diagnostic, Diagnostics, EditionName, PublicationName};
use galley_project::disk::{files_in, unless_absent, write_json};
use galley_project::{Loading, Progress, Project, Selection, select};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::child_process::Order;
use super::job::{self, LatestJob, Product};
use super::{BYTES, archive};
use crate::web::{Answer, Call, Failure, File, Json, Nothing, Page, Role};

/// The name of the folder cannot be that of a publication, whose caches are beside it.
const FOLDER: &str = ".galley/.exports";
/// The folder in which an export is made, before it takes the place of the last.
const UNFINISHED: &str = ".galley/.export";
/// What is added to the name of an export's file to make that of its record.
const RECORD: &str = ".made.json";
/// The ending of an export that is a folder, and so is packed.
const PACKED: &str = "zip";

struct Kind {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    ending: &'static str,
    /// The format of an edition's export. It is `None` for the export of the whole store.
    format: Option<fn(&ExportRequest) -> ExportFormat>,
    /// The members of a request that only this kind reads.
    options: &'static [&'static str],
    /// The least role that may download it. An edition's export has only what prints, which every viewer may see.
    role: Role,
}

/// The exports that the workbench offers. A new one needs only a row here.
const KINDS: &[Kind] = &[
    Kind {
        name: "prices",
        title: "Price list",
        description: "A workbook with a row for each SKU and its price.",
        ending: "xlsx",
        format: Some(|_| ExportFormat::Prices),
        options: &[],
        role: Role::Viewer,
    },
    Kind {
        name: "prices-csv",
        title: "Price list as CSV",
        description: "The same rows, for a program to read.",
        ending: "csv",
        format: Some(|_| ExportFormat::Prices),
        options: &[],
        role: Role::Viewer,
    },
    Kind {
        name: "web",
        title: "Web catalog",
        description: "A site with search that needs no server program, and the listings as JSON Lines.",
        ending: PACKED,
        format: Some(|_| ExportFormat::Web),
        options: &[],
        role: Role::Viewer,
    },
    Kind {
        name: "bmecat",
        title: "BMEcat 2005",
        description: "The groups, products and prices, for a customer's purchasing system.",
        ending: "xml",
        format: Some(|it| ExportFormat::Bmecat { supplier: it.supplier.clone(), includes_tax: it.gross }),
        options: &["supplier", "gross"],
        role: Role::Viewer,
    },
    Kind {
        name: "data",
        title: "All data",
        description: "The whole store with people's edits, as files that Galley loads. It has the private columns too.",
        ending: PACKED,
        format: None,
        options: &[],
        role: Role::Editor,
    },
];

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "NewExport")]
pub struct ExportRequest {
    /// The `name` of one of the kinds.
    kind: String,
    /// By default, the first publication and its first edition are exported.
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// The day on which prices have to be valid; by default the server's today.
    date: Option<Date>,
    /// For BMEcat, the supplier that the file names; by default the publication.
    supplier: Option<String>,
    /// For BMEcat, whether the prices include tax.
    #[serde(default)]
    gross: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ExportOrder {
    request: ExportRequest,
    /// The record that the export will have, but for its size and warnings.
    record: MadeExport,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MadeExport {
    /// The name to download it by.
    file: String,
    kind: String,
    /// The publication, the edition and the day of the prices are null in an export of the whole store.
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    date: Option<Date>,
    by: String,
    at: DateTime<Utc>,
    bytes: u64,
    /// Its warnings and notes.
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct ExportKind {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    /// Whether it holds one edition, and not the whole store.
    is_of_edition: bool,
    /// The members of a request that only this kind reads.
    options: Vec<&'static str>,
}

/// What the user may download.
#[derive(Serialize, JsonSchema)]
pub struct ExportList {
    kinds: Vec<ExportKind>,
    /// The latest export of each kind and edition.
    made: Vec<MadeExport>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichExport {
    /// The `file` of an export that has been made.
    name: String,
}

#[derive(Template)]
#[template(path = "runs/exports.html")]
struct ExportsPage {
    can_edit: bool,
}

pub fn page(call: &Call, _: Nothing) -> Answer<Page> {
    Ok(Page::new("Exports", &ExportsPage { can_edit: call.can(Role::Editor) })?.script("runs/exports.js"))
}

pub fn list(call: &Call, _: Nothing) -> Answer<Json<ExportList>> {
    let describe = |&Kind { name, title, description, format, options, .. }: &Kind| ExportKind {
        name,
        title,
        description,
        is_of_edition: format.is_some(),
        options: options.to_vec(),
    };
    let kinds = Vec::from_iter(KINDS.iter().filter(|kind| call.can(kind.role)).map(describe));
    let mut made = records(&call.folder)?;
    made.retain(|made| kinds.iter().any(|kind| kind.name == made.kind));
    Ok(Json(ExportList { kinds, made }))
}

pub fn start(call: &Call, _: Nothing, request: ExportRequest) -> Answer<Json<LatestJob>> {
    let Kind { name, ending, format, .. } = kind(&request.kind)?;
    let (publication, edition) = format.map(|_| edition_of(call, &request)).transpose()?.unzip();
    let file = match publication.as_ref().zip(edition.as_ref()) {
        Some((publication, edition)) => format!("{name}.{publication}.{edition}.{ending}"),
        None => format!("{name}.{ending}"),
    };
    let record = MadeExport {
        file: file.clone(),
        kind: request.kind.clone(),
        publication,
        edition,
        date: format.map(|_| request.date.unwrap_or_else(|| Local::now().date_naive())),
        by: call.user.name.clone(),
        at: Utc::now().trunc_subsecs(0),
        bytes: 0,
        diagnostics: Diagnostics::default(),
    };
    job::start(call, Product::Export { file }, &Order::Export(ExportOrder { request, record }))
}

pub fn file(call: &Call, WhichExport { name }: WhichExport) -> Answer<File> {
    let made = records(&call.folder)?.into_iter().find(|made| made.file == name).ok_or_else(|| {
        Failure::not_found(Diagnostic::error("unknown-export", "no export has that name", "make it first"))
    })?;
    call.require(kind(&made.kind)?.role, "download this export")?;
    Ok(File::open(BYTES, &call.folder.join(FOLDER).join(&name))?.named(&name))
}

fn kind(name: &str) -> Result<&'static Kind, Diagnostic> {
    KINDS.iter().find(|kind| kind.name == name).ok_or_else(|| {
        let remedy =
            format!("name one of: {}", Vec::from_iter(KINDS.iter().map(|kind| kind.name)).join(", "));
        Diagnostic::error("unknown-export", "there is no such kind of export", remedy)
    })
}

/// Finds the edition that a request means. Only names that the settings have go into the name of a file.
fn edition_of(call: &Call, request: &ExportRequest) -> Answer<(PublicationName, EditionName)> {
    let selection = Selection {
        publication: request.publication.clone(),
        editions: Vec::from_iter(request.edition.clone()),
    };
    let project = call.project()?;
    let selected = selection.resolve(&project.settings, &call.store()?.read()?)?;
    let first = selected.iter().find_map(|it| Some((it.name.clone(), it.wanted().next()?.name.clone())));
    Ok(first.ok_or_else(|| select::unknown("unknown-edition", "edition", "", &[]))?)
}

/// Reads the records of the exports that are there. An export whose record cannot be read has to be made again.
fn records(project: &Path) -> Result<Vec<MadeExport>, Diagnostic> {
    let folder = project.join(FOLDER);
    let read = |name: &String| {
        let file = name.strip_suffix(RECORD)?.to_owned();
        Some(MadeExport { file, ..serde_json::from_slice(&fs::read(folder.join(name)).ok()?).ok()? })
    };
    let names = files_in(&folder).map_err(|error| Diagnostic::io("read", FOLDER, &error))?;
    Ok(names.iter().filter_map(read).collect())
}

impl ExportOrder {
    /// Makes the export, in the child process. It runs no feed, since only an admin may.
    pub fn carry_out(self, project: &Project, progress: Progress) -> Result<(), Diagnostics> {
        let (Self { request, mut record }, loading) = (self, Loading::new(false, true));
        let (kind, failed) = (kind(&request.kind)?, |error| Diagnostic::io("write", FOLDER, &error));
        let unfinished = project.folder.join(UNFINISHED);
        remove_folder(&unfinished).and_then(|()| fs::create_dir_all(&unfinished)).map_err(failed)?;
        let target = Path::new(UNFINISHED).join(if kind.ending == PACKED { kind.name } else { &record.file });
        let mut warnings = Diagnostics::default();
        match kind.format.zip(record.date) {
            Some((format, date)) => {
                let editions = Vec::from_iter(record.edition.clone());
                let selection = Selection { publication: record.publication.clone(), editions };
                let options = ExportOptions {
                    selection,
                    date,
                    loading,
                    file: Some(target.clone()),
                    format: format(&request),
                };
                galley_export::export(project, &options, progress, &mut warnings)?;
            }
            None => drop(galley_export::export_data(project, &target, loading, progress, &mut warnings)?),
        }
        record.diagnostics = warnings.abridged();
        progress("pack", 1.0);
        Ok(record.keep(&project.folder, project.folder.join(target)).map_err(failed)?)
    }
}

impl MadeExport {
    /// Puts the file or folder at `made` in the place of the last such export. The record goes first and comes last, so
    /// it never describes another file.
    fn keep(mut self, project: &Path, mut made: PathBuf) -> io::Result<()> {
        let (folder, unfinished) = (project.join(FOLDER), project.join(UNFINISHED));
        if made.is_dir() {
            let packed = unfinished.join(&self.file);
            archive::pack(&made, &files_in(&made)?, &fs::File::create(&packed)?)?;
            made = packed;
        }
        self.bytes = made.metadata()?.len();
        let record = folder.join(format!("{}{RECORD}", self.file));
        fs::create_dir_all(&folder)?;
        unless_absent(fs::remove_file(&record))?;
        rename(&made, &folder.join(&self.file))?;
        write_json(&record, &self)?;
        remove_folder(&unfinished)
    }
}
