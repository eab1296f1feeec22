//! The steps of an upload: begin, send the parts, preview, and confirm or discard.

use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use galley_editing::file_history::{FileHistory, FileStep};
use galley_intake::history::{self, UploadRecord};
use galley_intake::{
    Announced, Confirmation, FileEffect, FileOutcome, PART_BYTES, Upload, UploadPlaces, UploadPreview,
    Uploader, Uploads,
};
use galley_model::{Diagnostic, Diagnostics};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LoadTurn;
use crate::web::{self, Answer, Call, Failure, Json, Nothing, Role, in_background, lock};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUpload {
    #[serde(default)]
    files: Vec<Announced>,
    /// Files of the project to remove, by the paths that `/api/data` lists.
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct BegunUpload {
    id: String,
    /// The names of the files to send. The preview says why any other is left out.
    wanted: Vec<String>,
    /// The most bytes that a part may have.
    part_bytes: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichUpload {
    id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichPart {
    id: String,
    /// The name under which the file was announced.
    name: String,
    /// How many of the file's bytes come before this part.
    #[serde(default)]
    offset: u64,
}

pub fn begin(call: &Call, _: Nothing, NewUpload { files, remove }: NewUpload) -> Answer<Json<BegunUpload>> {
    begun(call.state::<Uploads>().begin(&call.folder, &call.user.name, files, remove))
}

pub fn take_back(call: &Call, WhichUpload { id }: WhichUpload, _: Nothing) -> Answer<Json<BegunUpload>> {
    begun(history::take_back(&call.state::<Uploads>(), &call.folder, &call.user.name, &id))
}

fn begun(upload: Result<Arc<Mutex<Upload>>, Diagnostics>) -> Answer<Json<BegunUpload>> {
    let upload = upload.map_err(refusal)?;
    let upload = lock(&upload);
    Ok(Json(BegunUpload { id: upload.id.clone(), wanted: upload.wanted(), part_bytes: PART_BYTES }))
}

pub fn part(call: &Call, part: WhichPart, web::Upload(bytes): web::Upload) -> Answer<Json<Nothing>> {
    let upload = find(call, &part.id)?;
    lock(&upload).receive(&part.name, part.offset, &bytes)?;
    Ok(Json(Nothing {}))
}

pub fn preview(
    call: &Call,
    WhichUpload { id }: WhichUpload,
    places: UploadPlaces,
) -> Answer<Json<UploadPreview>> {
    let upload = find(call, &id)?;
    in_turn(call, |uploader| galley_intake::preview(uploader, &lock(&upload), &places)).map(Json)
}

pub fn confirm(
    call: &Call,
    WhichUpload { id }: WhichUpload,
    confirmation: Confirmation,
) -> Answer<Json<UploadRecord>> {
    let upload = find(call, &id)?;
    let confirm = |uploader: &Uploader| {
        let mut upload = lock(&upload);
        let is_repeat = upload.is_confirmed();
        let record = galley_intake::confirm(uploader, &mut upload, &confirmation)?;
        if !is_repeat {
            *lock(&call.load_errors) = Diagnostics::default();
            // The upload has happened and has a record of its own, so a failure here must not look like its failure.
            let _ = note_in_changes(call, &record);
        }
        Ok(record)
    };
    in_turn(call, confirm).map(Json)
}

pub fn discard(call: &Call, WhichUpload { id }: WhichUpload, _: Nothing) -> Answer<Json<Nothing>> {
    call.state::<Uploads>().discard(&call.folder, &call.user.name, &id);
    Ok(Json(Nothing {}))
}

pub fn find(call: &Call, id: &str) -> Answer<Arc<Mutex<Upload>>> {
    call.state::<Uploads>().find(&call.folder, &call.user.name, id).map_err(Failure::not_found)
}

/// Runs work that loads, once no other of this server does.
fn in_turn<T: Send>(call: &Call, work: impl FnOnce(&Uploader) -> Result<T, Diagnostics> + Send) -> Answer<T> {
    let turn = call.state::<LoadTurn>();
    let _turn = lock(&turn.0);
    let (project, store) = (call.project()?, call.store()?);
    let uploader = Uploader {
        project: &project,
        store: &store,
        name: &call.user.name,
        may_reach_sources: call.can(Role::Admin),
    };
    in_background(|| work(&uploader)).map_err(refusal)
}

pub fn refusal(problems: Diagnostics) -> Failure {
    match problems.first().map(|problem| &*problem.code) {
        Some("upload-conflict" | "already-started") => Failure::conflict(problems),
        Some("unknown-upload") => Failure::not_found(problems),
        Some("not-allowed") => Failure::new(StatusCode::FORBIDDEN, problems),
        Some("input-too-large") => Failure::new(StatusCode::PAYLOAD_TOO_LARGE, problems),
        _ => problems.into(),
    }
}

/// Adds the upload to the history that the Changes screen shows.
fn note_in_changes(call: &Call, record: &UploadRecord) -> Result<(), Diagnostic> {
    let verb = if record.takes_back.is_some() { "put back" } else { "uploaded" };
    let step = |FileOutcome { path, effect }: &FileOutcome| {
        let before = (*effect != FileEffect::New).then_some("the earlier file");
        FileStep::described(path, before, (*effect != FileEffect::Removed).then_some(verb))
    };
    let mut steps = Vec::from_iter(record.files.iter().map(step));
    let pictures = format!("pictures {verb}: {}", record.pictures);
    steps.extend((record.pictures > 0).then(|| FileStep::described("images/", None, Some(&pictures))));
    if steps.is_empty() {
        return Ok(());
    }
    FileHistory::lock(&call.folder)?.record(&call.user.name, steps).map(drop)
}
