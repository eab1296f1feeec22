//! The worker's side: one attempt at one job.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use galley_model::file::{self, remove_folder};
use galley_model::{CustomerId, Diagnostic, Diagnostics, Fingerprint, Place};
use galley_project::disk::{is_inside, link_or_copy};
use galley_project::{Project, Selection};
use galley_queue::Job;
use galley_review::history::{CustomerChoice, Starter};
use galley_store::Transaction;
use rayon::prelude::*;

use super::{
    Environment, FileState, MAX_CRASHES, REQUEST, RESPONSE, Request, Response, Task, attempts, differs,
    failed, queue_folder, unwritable,
};
use crate::build::artifacts::Extracted;
use crate::build::cache::{InputPaths, Keys};
use crate::build::context::{Build, Input, ProofMode, Setup, Snapshot};
use crate::build::customers::{self, Made, Order, Outcome};
use crate::build::proof::ProofStage;
use crate::build::staging::Staging;
use crate::build::{BuildOptions, documents, extract, prices};
use crate::report::Clock;

/// Does a job, and returns false if its build has ended. The project's faults go into the response. An error is this
/// worker's own trouble, and the job is tried again.
pub fn attempt(project: &Project, job: &Job) -> Result<bool, Diagnostics> {
    let Some(store) = project.store()?.read_shared(&job.snapshot)? else { return Ok(false) };
    let job_folder = Some(&job.folder).filter(|name| is_inside(name)).ok_or_else(folder_not_shared)?;
    let job_folder = queue_folder(&project.folder).join(job_folder);
    let request = fs::read(job_folder.join(REQUEST)).map_err(|_| folder_not_shared())?;
    let (place, response) = match begin_attempt(&job_folder).map_err(unwritable)? {
        Some(attempt) => {
            let request = serde_json::from_slice(&request).map_err(|_| differs("version of Galley").into());
            let response =
                request.and_then(|request| work(&project.reopen()?, store, request, &job_folder, &attempt));
            (attempt, response)
        }
        None => {
            (job_folder.clone(), Err(failed(&job.label, &format!("{MAX_CRASHES} workers died on it")).into()))
        }
    };
    if !job_folder.join(REQUEST).exists() {
        // The build has cleared up, and this attempt has made its folders again.
        let _ = job_folder.parent().map(remove_folder);
        return Ok(false);
    }
    let response = match response {
        Err(problems) if problems.iter().any(|it| it.code.starts_with("store-")) => return Err(problems),
        response => response.unwrap_or_else(|problems| Response { problems, ..Response::default() }),
    };
    file::write(&place.join(RESPONSE), |out| Ok(serde_json::to_writer(out, &response)?))
        .map_err(unwritable)?;
    Ok(true)
}

fn begin_attempt(job_folder: &Path) -> io::Result<Option<PathBuf>> {
    let created = attempts(job_folder).map(|attempt| fs::create_dir(&attempt).map(|()| attempt));
    created
        .into_iter()
        .find(|it| !it.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists))
        .transpose()
}

fn work(
    project: &Project,
    store: Transaction,
    request: Request,
    job_folder: &Path,
    attempt: &Path,
) -> Result<Response, Diagnostics> {
    let options = BuildOptions {
        selection: Selection { publication: Some(request.publication), editions: request.editions },
        date: request.date,
        pdf: request.pdf,
        force: true,
        strict: false,
        loading: Default::default(),
        allow_lost_prices: false,
        queue: false,
        customers: CustomerChoice::All,
        started_by: Starter::command(),
    };
    let (proofs, staging, clock) = (ProofMode::of(&options), Staging::within(attempt), &Clock::default());
    let setup = Setup { project, options: &options, proofs, staging, clock, progress: &|_, _| {} };
    let (mut build, snapshot) = Build::start(setup, Ok((store, Default::default())))?;
    Environment::of(&build, &snapshot).require_same(&request.environment)?;
    build.key = request.key;
    let selected = options.selection.resolve(&project.settings, &snapshot.store)?;
    let mut extracted =
        Extracted::empty(selected.first().ok_or_else(|| differs("galley.toml"))?, Fingerprint::default());

    let cached_pdfs = match request.task {
        Task::Build { cached_pdfs } => extract(&build, &snapshot, &mut extracted).map(|()| cached_pdfs)?,
        Task::Typeset { documents, prices, inputs } => {
            let link =
                |file| link_or_copy(&Staging::within(job_folder).path(file), &build.staging.path(file));
            inputs.iter().try_for_each(link).map_err(unwritable)?;
            (extracted.documents, extracted.prices) = (documents, prices);
            Keys::new()
        }
        Task::Customers { key, batch } => {
            extracted.key = key;
            let customers = make_customers(&build, &snapshot, &extracted, batch)?;
            return Ok(Response { customers, problems: build.take_problems(), ..files_read(&build) });
        }
    };
    drop(snapshot);
    let mut problems = build.take_problems();
    let is_sound =
        !problems.has_errors() && extracted.documents.values().all(|it| !it.notes.problems.has_errors());
    let proofs = is_sound.then(|| {
        let mut stage = ProofStage::new(&build, &extracted, Some(&cached_pdfs));
        stage.typeset();
        stage.finish()
    });
    problems.extend(build.take_problems());

    Ok(Response {
        problems,
        documents: extracted.documents,
        proofs: proofs.unwrap_or_default(),
        pdf_keys: build.cache.pdfs.keys(),
        ..files_read(&build)
    })
}

/// The part of a response that says which files the work has read, and how long it took.
fn files_read(build: &Build) -> Response {
    let sources = build.cache.input_paths();
    let names = files_to_compare(&sources).into_par_iter();
    let checksums = names.map(|name| (name.to_owned(), FileState::of(build, name))).collect();
    Response { checksums, sources, stages: build.clock.times(), ..Response::default() }
}

fn make_customers(
    build: &Build,
    snapshot: &Snapshot,
    extracted: &Extracted,
    mut batch: BTreeMap<CustomerId, Option<Made>>,
) -> Result<BTreeMap<CustomerId, Outcome>, Diagnostics> {
    let mut rows = snapshot.store.customers()?;
    rows.retain(|customer| batch.contains_key(&customer.id));
    let mut orders = Order::all(build, snapshot, extracted, &rows)?;
    orders.iter_mut().for_each(|order| order.last = batch.remove(&order.customer.id).flatten());
    let outcomes = customers::make(build, snapshot, extracted, &orders)?;
    build.cache.note_style_inputs(build.instructions.style.inputs());
    Ok(orders.into_iter().map(|order| order.customer.id).zip(outcomes).collect())
}

/// Runs the stages 2 to 9.
fn extract(build: &Build, snapshot: &Snapshot, extracted: &mut Extracted) -> Result<(), Diagnostics> {
    let plan = extract::plan(build, extracted.selected, snapshot)?;
    let input = Input::new(build, &plan, snapshot, extracted.stale_bases())?;
    documents::with_writer(build, extracted, |extracted, write| {
        documents::extract(build, &input, extracted, write);
        prices::write(build, &input, extracted);
        Ok(())
    })?;
    build.cache.note_style_inputs(build.instructions.style.inputs());
    Ok(())
}

/// Lists the project's own input files, and the fonts that were used. Machines may differ in their other fonts.
fn files_to_compare(InputPaths { style, proof, fonts }: &InputPaths) -> Vec<&str> {
    let own = style.iter().chain(proof).map(String::as_str).filter(|name| Path::new(name).is_relative());
    own.chain(fonts.iter().filter_map(|font| font.to_str())).collect()
}

fn folder_not_shared() -> Diagnostic {
    let remedy = "make out/ the same shared folder on every machine";
    Diagnostic::error("worker-differs", "the worker does not see the build's output folder", remedy)
        .at(Place::file("out"))
}
