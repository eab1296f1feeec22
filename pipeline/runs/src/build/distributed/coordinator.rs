//! The build's side of the queue: adds jobs, waits for all their responses, and stages their files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use galley_model::file::{self, remove_folder, rename};
use galley_model::settings::Edition;
use galley_model::{Diagnostic, Diagnostics, lock};
use galley_project::disk::{link_or_copy, portable_name};
use galley_queue::{Job, Queue};
use galley_review::history::RunId;
use galley_store::{SharedSnapshot, Transaction};
use tempfile::TempDir;

use super::wait::{QueuedJob, collect_responses};
use super::{Environment, REQUEST, Request, Task, differs, queue_folder, unwritable};
use crate::build::artifacts::{Extracted, Proofs, share_pages};
use crate::build::cache::Keys;
use crate::build::context::{Build, Snapshot};
use crate::build::customers::{Order, Outcome};
use crate::build::documents;
use crate::build::proof::ProofStage;
use crate::build::staging::Staging;
use crate::outputs::Output;

/// The customers are divided into about this many batches, so that several workers have something to do.
const BATCHES: usize = 8;
/// The most customers in a batch. Each batch reads the content and lays its pages out anew.
const MOST_IN_A_BATCH: usize = 64;

pub struct Coordinator {
    queue: Queue,
    run_id: RunId,
    snapshot: SharedSnapshot,
    environment: Environment,
    jobs: AtomicUsize,
    /// The pages that workers made along with their catalogs. They wait here until stage 10 asks for them.
    typeset: Mutex<Vec<Typeset>>,
    folder: TempDir,
}

/// A worker's results of stage 10, and where their files are.
struct Typeset {
    proofs: Proofs,
    keys: Keys,
    made: Staging,
}

impl Coordinator {
    /// Shares the snapshot with the workers. Its transaction has to stay open for as long as they work.
    pub fn new(build: &Build, id: RunId, queue: Queue, snapshot: &Snapshot) -> Result<Self, Diagnostic> {
        let all = queue_folder(&build.project.folder);
        // What a killed build left. A worker may still be writing there, and will clear up after itself.
        let _ = remove_folder(&all);
        let folder = fs::create_dir_all(&all).and_then(|()| TempDir::with_prefix_in(format!("{id}-"), &all));
        let folder = folder.map_err(unwritable)?;
        let (snapshot, environment) = (snapshot.store.share()?, Environment::of(build, snapshot));
        Ok(Self {
            queue,
            run_id: id,
            snapshot,
            environment,
            jobs: AtomicUsize::new(0),
            typeset: Mutex::default(),
            folder,
        })
    }

    /// Has workers make the catalogs and front matter that `extracted` lacks.
    pub fn extract(
        &self,
        build: &Build,
        store: &Transaction,
        extracted: &mut Extracted,
    ) -> Result<(), Diagnostics> {
        let mut cached_pdfs = build.cache.pdfs.keys();
        cached_pdfs.retain(|file, key| {
            !build.options.force && build.cache.pdfs.get(file, *key, &build.staging).is_some()
        });
        let missing = documents::missing(extracted);
        let jobs = missing.chunk_by(|a, b| share_pages(a, b)).map(|group| {
            let editions: Vec<_> =
                extracted.selected.wanted().filter(|it| share_pages(it, group[0])).collect();
            self.enqueue(build, extracted, &editions, Task::Build { cached_pdfs: cached_pdfs.clone() })
        });
        for (response, made) in collect_responses(&self.queue, build, store, jobs.collect::<Result<_, _>>()?)?
        {
            for (file, document) in response.documents {
                if extracted.documents.contains_key(&file) {
                    continue;
                }
                // A document with errors may not have been written, and stops the build in any case.
                if !document.notes.problems.has_errors() {
                    move_to_staging(build, &made, &file)?;
                }
                let files = std::slice::from_ref(&file);
                build.cache.documents.put(&file, extracted.key, &document, files, &build.staging);
                extracted.documents.insert(file.clone(), document);
                extracted.made.insert(file);
            }
            build.report(response.problems);
            let typeset = Typeset { proofs: response.proofs, keys: response.pdf_keys, made };
            lock(&self.typeset).push(typeset);
        }
        Ok(())
    }

    /// Stages the pages and PDFs of the groups that are out of date. A group gets a job only if its pages did not
    /// come with its catalog.
    pub fn typeset(
        &self,
        build: &Build,
        store: &Transaction,
        stage: &mut ProofStage,
    ) -> Result<(), Diagnostics> {
        let ready: Vec<_> =
            stage.groups.iter().map(|group| self.already_typeset(&group.stale_keys())).collect();
        let lacking = stage.groups.iter().zip(&ready).filter(|(_, ready)| ready.is_none());
        let jobs = lacking.map(|(group, _)| {
            self.enqueue(build, stage.extracted, &group.stale, typeset_task(stage.extracted, &group.stale))
        });
        let responses = collect_responses(&self.queue, build, store, jobs.collect::<Result<_, _>>()?)?;
        let mut responses = responses.into_iter().map(|(response, made)| {
            build.report(response.problems);
            Typeset { proofs: response.proofs, keys: response.pdf_keys, made }
        });
        let all = ready.into_iter().filter_map(|ready| ready.or_else(|| responses.next()));
        for (group, Typeset { proofs, keys, made }) in all.enumerate() {
            proofs.files().try_for_each(|file| move_to_staging(build, &made, file))?;
            stage.add_from_worker(group, proofs, &keys);
        }
        Ok(())
    }

    /// Has workers make the files of these customers, and gives an outcome for each, in order.
    pub fn make_customers(
        &self,
        build: &Build,
        store: &Transaction,
        extracted: &Extracted,
        orders: &[Order],
    ) -> Result<Vec<Outcome>, Diagnostics> {
        let batches = Vec::from_iter(orders.chunks(orders.len().div_ceil(BATCHES).clamp(2, MOST_IN_A_BATCH)));
        let editions = Vec::from_iter(extracted.selected.wanted());
        let jobs = batches.iter().map(|orders| {
            let batch = orders.iter().map(|order| (order.customer.id.clone(), order.last.clone())).collect();
            self.enqueue(build, extracted, &editions, Task::Customers { key: extracted.key, batch })
        });
        let responses = collect_responses(&self.queue, build, store, jobs.collect::<Result<_, _>>()?)?;
        let (mut outcomes, mut sources) = (Vec::new(), BTreeSet::new());
        for ((mut response, files), orders) in responses.into_iter().zip(batches) {
            response.problems.or(())?;
            for order in orders {
                let outcome =
                    response.customers.remove(&order.customer.id).ok_or_else(|| differs("store"))?;
                if let Some(made) = &outcome.made {
                    if made.inputs != order.inputs {
                        let what = format!("logo of the customer `{}`", order.customer.id);
                        return Err(differs(&what).at(order.customer.origin.clone()).into());
                    }
                    outcome.written.iter().try_for_each(|file| move_to_staging(build, &files, file))?;
                    // These go to .galley/, which may be on another file system.
                    for file in made.sources().into_iter().filter(|file| sources.insert((*file).clone())) {
                        link_or_copy(&files.path(file), &build.staging.unlink(file)?)
                            .map_err(|error| Diagnostic::io("write", file, &error))?;
                    }
                }
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    fn already_typeset(&self, needed: &Keys) -> Option<Typeset> {
        let mut all = lock(&self.typeset);
        let at = all.iter().position(|it| needed.iter().all(|(file, key)| it.keys.get(file) == Some(key)))?;
        Some(all.swap_remove(at))
    }

    fn enqueue(
        &self,
        build: &Build,
        extracted: &Extracted,
        editions: &[&Edition],
        task: Task,
    ) -> Result<QueuedJob, Diagnostic> {
        let folder = self.folder.path().join(self.jobs.fetch_add(1, Ordering::Relaxed).to_string());
        let (publication, job_files) = (extracted.selected.name.clone(), Staging::within(&folder));
        let pages = format!("{publication} {} {}", editions[0].base, editions[0].language);
        let (work, inputs) = match &task {
            Task::Build { .. } => (format!("build {pages}"), &[][..]),
            Task::Typeset { inputs, .. } => (format!("typeset {pages}"), &inputs[..]),
            Task::Customers { batch, .. } => {
                let first = batch.keys().next().map_or("", |id| id.as_str());
                (format!("customers of {publication}, {} from {first}", batch.len()), &[][..])
            }
        };
        let label = format!("run {}, {work}", self.run_id);
        inputs
            .iter()
            .try_for_each(|file| link_or_copy(&build.staging.path(file), &job_files.path(file)))
            .map_err(unwritable)?;
        let editions = editions.iter().map(|edition| edition.name.clone()).collect();
        let request = Request {
            environment: self.environment.clone(),
            key: build.key,
            date: build.options.date,
            pdf: build.options.pdf,
            publication,
            editions,
            task,
        };
        file::write(&folder.join(REQUEST), |out| Ok(serde_json::to_writer(out, &request)?))
            .map_err(unwritable)?;

        let name = portable_name(folder.strip_prefix(queue_folder(&build.project.folder)).unwrap_or(&folder));
        let id =
            self.queue.add(Job { folder: name, label: label.clone(), snapshot: self.snapshot.clone() })?;
        Ok(QueuedJob { id, label, folder })
    }
}

impl Drop for Coordinator {
    fn drop(&mut self) {
        let _ = self.folder.path().parent().map(remove_folder);
    }
}

/// The task for these editions of one base and language, with the files that it reads.
fn typeset_task(extracted: &Extracted, editions: &[&Edition]) -> Task {
    let (folder, base, language) = (extracted.folder(editions[0]), &editions[0].base, &editions[0].language);
    let files = editions.iter().map(|edition| folder.front(edition)).chain([folder.catalog(language)]);
    let documents: BTreeMap<_, _> =
        files.filter_map(|file| Some((file.clone(), extracted.documents.get(&file)?.clone()))).collect();
    let priced = extracted.prices.get(base);
    let sharing = extracted.editions().filter(|it| share_pages(it, editions[0]));
    let price_files = sharing.filter_map(|edition| priced?.editions.get(&edition.name)?.file.clone());
    let inputs = documents.keys().cloned().chain(price_files).chain([folder.tabs()]).collect();
    Task::Typeset {
        documents,
        prices: priced.map(|it| (base.clone(), it.clone())).into_iter().collect(),
        inputs,
    }
}

fn move_to_staging(build: &Build, made: &Staging, file: &Output) -> Result<(), Diagnostic> {
    rename(&made.path(file), &build.staging.unlink(file)?)
        .map_err(|error| Diagnostic::io("write", file, &error))
}
