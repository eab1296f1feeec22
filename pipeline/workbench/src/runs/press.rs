//! The press settings, and making and downloading the printer's files.

use std::fs;

use chrono::{DateTime, Local, SubsecRound, Utc};
use galley_editing::press::{PressState, PrintersTerms, set_profile, set_terms};
use galley_model::{
    BaseName, Diagnostic, Diagnostics, EditionName, Fingerprint, Language, Place, PublicationName,
};
use galley_press::{FOLDER, PressFile, PressOptions, Ticket, TicketEdition};
use galley_project::disk::write_json;
use galley_project::{Checksum, Progress, Project, Selection};
use galley_review::history::{History, Run, RunId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::child_process::Order;
use super::job::{self, LatestJob, Product};
use super::{BYTES, PDF, Which, ZIP, archive, find_run};
use crate::web::{Answer, Call, Failure, File, Json, Nothing, Upload};

/// The file among the press files that says who made them, and what they were warned of.
const RECORD: &str = ".workbench.json";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPressSettings {
    /// The `version` of the settings that these were made from.
    version: String,
    settings: PrintersTerms,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProfileName {
    /// The uploaded file's name. Only its letters and digits are kept.
    #[serde(default)]
    name: String,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PressRequest {
    /// The publication to press. By default, all are pressed.
    publication: Option<PublicationName>,
    /// The editions to press, each with those that share its pages. By default, all are pressed.
    editions: Vec<EditionName>,
    /// Go on even if some of the prices have ended.
    allow_expired: bool,
}

#[derive(Serialize, Deserialize)]
pub struct PressOrder {
    run: RunId,
    user: String,
    request: PressRequest,
}

#[derive(Serialize, Deserialize)]
struct Record {
    by: String,
    at: DateTime<Utc>,
    /// The `version` of the press settings that were used.
    settings: String,
    /// The fingerprint of each ticket that was written. The command may have replaced some of them since.
    tickets: Vec<Fingerprint>,
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct PressDelivery {
    /// A book for each base and language that has been pressed.
    books: Vec<PressedBook>,
    /// The warnings of the job that made them.
    diagnostics: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct PressedBook {
    publication: PublicationName,
    base: BaseName,
    language: Language,
    condition: String,
    /// The pages of each file, with the blank ones that fill the last signature.
    pages: usize,
    signature: usize,
    /// Who made the files, and when. Both are null unless the workbench's latest job on this run did.
    by: Option<String>,
    at: Option<DateTime<Utc>>,
    /// Whether the press settings have changed since that job.
    is_outdated: bool,
    files: Vec<PrintersFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct PrintersFile {
    /// The name to download it by.
    name: String,
    /// One of `press`, `common`, `black`, `color` and `ticket`.
    kind: &'static str,
    edition: Option<EditionName>,
    #[serde(flatten)]
    checksum: Checksum,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichFile {
    run: RunId,
    /// The `name` of one of the printer's files.
    name: String,
}

pub fn settings(call: &Call, _: Nothing) -> Answer<Json<PressState>> {
    Ok(Json(PressState::of(&call.project()?.settings)))
}

pub fn save_settings(call: &Call, _: Nothing, new: NewPressSettings) -> Answer<Json<PressState>> {
    // This reports faults of galley.toml without quoting its lines.
    call.project()?;
    let refuse = |problems: Diagnostics| match problems.iter().any(|it| it.code == "press-settings-conflict")
    {
        true => Failure::conflict(problems),
        false => problems.into(),
    };
    set_terms(&call.folder, &call.user.name, &new.version, new.settings).map(Json).map_err(refuse)
}

pub fn upload_profile(call: &Call, which: ProfileName, Upload(bytes): Upload) -> Answer<Json<PressState>> {
    call.project()?;
    Ok(Json(set_profile(&call.folder, &call.user.name, &which.name, &bytes)?))
}

pub fn start(call: &Call, which: Which, request: PressRequest) -> Answer<Json<LatestJob>> {
    let run = approved(call, which.run)?.id;
    if call.project()?.settings.press.profile.is_none() {
        let remedy = "ask the printer for the ICC profile of the press and paper, and upload it";
        return Err(Diagnostic::error("press-profile", "there is no output profile", remedy).into());
    }
    let order = PressOrder { run, user: call.user.name.clone(), request };
    job::start(call, Product::Press { run }, &Order::Press(order))
}

pub fn delivery(call: &Call, which: Which) -> Answer<Json<PressDelivery>> {
    let run = approved(call, which.run)?;
    let bytes = fs::read(run.path(FOLDER).join(RECORD)).unwrap_or_default();
    let (record, tickets) = (serde_json::from_slice::<Record>(&bytes).ok(), Ticket::all_in(&run));
    let record_of = |ticket| record.as_ref().filter(|record| record.tickets.contains(&fingerprint(ticket)));
    let settings = call.project().ok().map(|project| PressState::of(&project.settings).version);
    let mut delivery = PressDelivery { books: Vec::new(), diagnostics: Diagnostics::default() };
    for ticket in &tickets {
        let record = record_of(ticket);
        if let Some(record) = record {
            delivery.diagnostics = record.diagnostics.clone();
        }
        delivery.books.push(PressedBook {
            publication: ticket.publication.clone(),
            base: ticket.base.clone(),
            language: ticket.language.clone(),
            condition: ticket.condition.clone(),
            pages: ticket.pages,
            signature: ticket.signature,
            by: record.map(|record| record.by.clone()),
            at: record.map(|record| record.at),
            is_outdated: record.zip(settings.as_ref()).is_some_and(|(record, now)| record.settings != *now),
            files: files_of(&run, ticket)?,
        });
    }
    Ok(Json(delivery))
}

pub fn file(call: &Call, WhichFile { run, name }: WhichFile) -> Answer<File> {
    let run = approved(call, run)?;
    let file =
        all_files(&run)?.into_iter().find(|file| file.name == name).ok_or_else(|| not_pressed(&run))?;
    let path = run.path(FOLDER).join(&name);
    file.verify(&run, Checksum::of_file(&path).ok().as_ref())?;
    let kind = if name.ends_with(".pdf") { PDF } else { BYTES };
    Ok(File::open(kind, &path)?.named(name.rsplit('/').next().unwrap_or_default()))
}

pub fn all(call: &Call, which: Which) -> Answer<File> {
    let run = approved(call, which.run)?;
    let files = Some(all_files(&run)?).filter(|files| !files.is_empty()).ok_or_else(|| not_pressed(&run))?;
    let failed = |error| Diagnostic::io("pack", format_args!("{}/{FOLDER}", run.id.folder()), &error);
    let packed = tempfile::NamedTempFile::new().map_err(failed)?;
    let names = Vec::from_iter(files.iter().map(|file| file.name.clone()));
    let found = archive::pack(&run.path(FOLDER), &names, packed.as_file()).map_err(failed)?;
    files.iter().zip(&found).try_for_each(|(file, found)| file.verify(&run, Some(found)))?;
    Ok(File::open(ZIP, packed.path())?.named(&format!("press.run-{}.zip", run.id)))
}

/// Finds a run that is approved. Files that were made under an approval that has been withdrawn are not offered.
fn approved(call: &Call, id: RunId) -> Answer<Run> {
    let run = find_run(call, id)?;
    match run.approval {
        Some(_) => Ok(run),
        None => {
            let message = format!("run {id} is not approved");
            Err(Diagnostic::error("not-approved", message, "proofread it, and approve it").into())
        }
    }
}

fn not_pressed(run: &Run) -> Failure {
    let message = format!("run {} has no such file for the printer", run.id);
    Failure::not_found(Diagnostic::error("not-in-run", message, "make the printer's files first"))
}

fn fingerprint(ticket: &Ticket) -> Fingerprint {
    Fingerprint::of(&Vec::from_iter(ticket.files().map(|file| &file.checksum.sha256)))
}

fn all_files(run: &Run) -> Result<Vec<PrintersFile>, Diagnostic> {
    let files =
        Ticket::all_in(run).iter().map(|ticket| files_of(run, ticket)).collect::<Result<Vec<_>, _>>()?;
    Ok(files.into_iter().flatten().collect())
}

/// Lists a ticket's files, and then the ticket itself.
fn files_of(run: &Run, ticket: &Ticket) -> Result<Vec<PrintersFile>, Diagnostic> {
    let listed = |kind, edition: Option<&EditionName>, file: &PressFile| PrintersFile {
        name: format!("{}/{}", ticket.folder(), file.file),
        kind,
        edition: edition.cloned(),
        checksum: file.checksum.clone(),
    };
    let mut files =
        Vec::from_iter(ticket.editions.iter().map(|it| listed("press", Some(&it.name), &it.press)));
    files.push(listed("common", None, &ticket.common));
    for TicketEdition { name, black, color, .. } in &ticket.editions {
        files.push(listed("black", Some(name), black));
        files.extend(color.as_ref().map(|color| listed("color", Some(name), color)));
    }
    let checksum = Checksum::of_file(&run.path(FOLDER).join(ticket.folder()).join(ticket.name()));
    let checksum = checksum.map_err(|error| Diagnostic::io("read", ticket.name(), &error))?;
    files.push(listed("ticket", None, &PressFile { file: ticket.name(), checksum }));
    Ok(files)
}

impl PrintersFile {
    /// Refuses a file that is not the one that its ticket describes.
    fn verify(&self, run: &Run, found: Option<&Checksum>) -> Result<(), Diagnostic> {
        if found == Some(&self.checksum) {
            return Ok(());
        }
        let remedy = "move it away, and make the printer's files again";
        let place = Place::file(format!("{}/{FOLDER}/{}", run.id.folder(), self.name));
        Err(Diagnostic::error("run-altered", "this file is not the one that its ticket describes", remedy)
            .at(place))
    }
}

impl PressOrder {
    /// Makes the files, in the child process. It uses the project's press settings, which are those on the screen.
    pub fn carry_out(self, project: &Project, progress: Progress) -> Result<(), Diagnostics> {
        let PressRequest { publication, editions, allow_expired } = self.request;
        let options = PressOptions {
            run: Some(self.run),
            selection: Selection { publication, editions },
            current_settings: true,
            output: None,
            today: (!allow_expired).then(|| Local::now().date_naive()),
        };
        let mut warnings = Diagnostics::default();
        let report = galley_press::press(&project.folder, &options, progress, &mut warnings)?;
        let record = Record {
            by: self.user,
            at: Utc::now().trunc_subsecs(0),
            settings: PressState::of(&project.settings).version,
            tickets: report.tickets.iter().map(fingerprint).collect(),
            diagnostics: warnings.abridged(),
        };
        let path = History::of(&project.folder).find(self.run)?.path(FOLDER).join(RECORD);
        Ok(write_json(&path, &record).map_err(|error| Diagnostic::io("write", &report.folder, &error))?)
    }
}
