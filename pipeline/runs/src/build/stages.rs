//! The stages 0 to 10, in their order.

use galley_model::Diagnostics;
use galley_pdf::PdfPictures;
use galley_project::{load, lost_edits, sync};
use galley_queue::Queue;
use galley_review::history::{Recording, Step};
use galley_review::preflight::{Preflight, flagged_edits};
use galley_store::Store;

use super::artifacts::Extracted;
use super::context::{Build, Input, Setup, Snapshot};
use super::distributed::Coordinator;
use super::proof::ProofStage;
use super::run_files::{self, RunFiles};
use super::{customers, documents, extract, outdated, preflight, prices, summary};
use crate::report::Report;

/// The recording and the queue of a real build. A dry run has neither.
pub struct Recorded<'a> {
    pub recording: &'a mut Recording,
    /// The queue, if workers are to make the catalogs and proofs.
    pub queue: Option<Queue>,
}

/// What the stages leave to be published, stored and recorded.
pub struct Staged<'a> {
    pub build: Build<'a>,
    pub report: Report,
    pub outlines: Vec<sync::PendingOutline>,
    pub files: RunFiles,
}

/// Runs the stages into the staging folder of `setup`.
pub fn run<'a>(
    setup: Setup<'a>,
    store: &Store,
    recorded: Option<Recorded>,
    warnings: &mut Diagnostics,
) -> Result<Staged<'a>, Diagnostics> {
    let Setup { project, options, clock, progress, .. } = setup;
    let id = recorded.as_ref().map(|it| it.recording.id());

    // Stage 0, load: puts the data files and feeds into the store. All later stages read one snapshot of it.
    let load = if recorded.is_some() { load::committed } else { load::uncommitted };
    let loaded = clock.time(Step::Load, || load(project, store, options.loading, progress, warnings));
    let (build, mut snapshot) = Build::start(setup, loaded)?;
    let coordinator = recorded.map_or(Ok(None), |it| it.start(&build, &snapshot))?;
    let selected = options.selection.resolve(&project.settings, &snapshot.store)?;
    let all_customers = customers::read(&build, &snapshot, &selected)?;
    build.report(flagged_edits::on_required_facts(&project.settings, &snapshot.store, warnings)?);

    let stages_1_to_9 = |selected| -> Result<Extracted, Diagnostics> {
        let (mut extracted, update) = extract::from_cache(&build, selected, &snapshot)?;
        if let Some(update) = update {
            let plan = extract::plan(&build, selected, &snapshot)?;
            build.report(plan.warnings.iter().cloned());
            // Stage 1, sync: finds how the outline has changed. No stage needs that, so it runs beside the next.
            let stage_1 = || update.sync(&build, &plan, &snapshot.store);
            let stages_2_to_9 = || {
                let input = Input::new(&build, &plan, &snapshot, extracted.stale_bases())?;
                // Stage 8, assemble: writes and validates each file on a thread of its own, as soon as it is extracted.
                documents::with_writer(&build, &mut extracted, |extracted, stage_8| {
                    // Stages 2 to 7 take each listing in turn: fragments, transforms, suppress, dedupe, tables, retag.
                    match &coordinator {
                        None => documents::extract(&build, &input, extracted, stage_8),
                        Some(workers) => workers.extract(&build, &snapshot.store, extracted)?,
                    }
                    // Stage 9, prices: writes the price files and the tab file.
                    prices::write(&build, &input, extracted);
                    Ok(())
                })
            };
            let (made, outline) = rayon::join(stages_2_to_9, stage_1);
            extracted.outline = made.and(outline)?;
            update.finish(&build, &plan, &extracted);
        }
        extract::report_problems(&build, &extracted);
        prices::check_losses(&build, &extracted);
        Ok(extracted)
    };
    // A publication that fails does not hide the problems of the next.
    let mut extracted = Vec::from_iter(selected.iter().filter_map(|it| build.keep(stages_1_to_9(it))));
    if options.customers.is_none() {
        snapshot.forget_content();
    }
    // Workers know by the open transaction that their build is still running.
    let snapshot = Some(snapshot).filter(|_| coordinator.is_some() || all_customers.is_some());
    build.cache.note_style_inputs(build.instructions.style.inputs());
    build.stop_on_errors(warnings)?;

    let (mut publications, mut outlines, mut files) = (Vec::new(), Vec::new(), RunFiles::default());
    let (mut preflight, mut pdf_pictures) = (Preflight::default(), PdfPictures::default());
    for extracted in &mut extracted {
        // Stage 10, proof: makes the pages, indexes and PDFs. It reads only the files that the others wrote.
        let mut stage_10 = ProofStage::new(&build, extracted, None);
        match coordinator.as_ref().zip(snapshot.as_ref()) {
            None => stage_10.typeset(),
            Some((workers, snapshot)) => workers.typeset(&build, &snapshot.store, &mut stage_10)?,
        }
        let proofs = stage_10.finish();

        outdated::remove_files(&build, extracted, &proofs)?;
        preflight::publication(&build, extracted, &proofs, &mut preflight);
        proofs.wanted(extracted).iter().for_each(|pdf| pdf_pictures.merge(&pdf.pdf_pictures));
        publications.push(summary::publication(extracted, &proofs));
        id.into_iter().for_each(|id| files.add(&build, id, extracted, &proofs));
        outlines.extend(extracted.outline.take());
    }
    build.stop_on_errors(warnings)?;
    preflight.add_warnings(warnings, options.pdf);

    // The customers' catalogs go through the stages 2 to 10 again, each with its own range and prices.
    if let Some((all, snapshot)) = all_customers.zip(snapshot.as_ref()) {
        for (extracted, report) in extracted.iter().zip(&mut publications) {
            let built = customers::update(&build, snapshot, extracted, &all, coordinator.as_ref(), warnings)?;
            report.customers = built.iter().map(summary::customer).collect();
            built.iter().for_each(|built| files.add_customer(&build, extracted, built));
        }
        build.stop_on_errors(warnings)?;
    }
    let report = summary::report(&build, id, publications, preflight, pdf_pictures);
    Ok(Staged { build, report, outlines, files })
}

impl Recorded<'_> {
    /// Records what the build starts from, and opens its snapshot to the workers, if it has any.
    fn start(self, build: &Build, snapshot: &Snapshot) -> Result<Option<Coordinator>, Diagnostics> {
        lost_edits::note(&build.project.folder, &snapshot.store)?;
        self.recording.note_inputs(run_files::inputs(build, &snapshot.fingerprints));
        let id = self.recording.id();
        Ok(self.queue.map(|queue| Coordinator::new(build, id, queue, snapshot)).transpose()?)
    }
}
