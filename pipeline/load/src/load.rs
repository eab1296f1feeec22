//! The load itself: finds the inputs that have changed, writes their rows, and merges them.

use std::collections::BTreeSet;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Settings};
use galley_store::{Transaction, Writer, WriterKind};
use rayon::prelude::*;

use crate::feed::{FeedDigests, FeedReport, Feeds};
use crate::folder::tables_of;
use crate::import::IMPORTERS;
use crate::input::Input;
use crate::problems::MissingData;
use crate::progress::Progress;
use crate::shrink_guard::ShrinkGuard;
use crate::state::{InputState, MergeState};
use crate::table::Table;
use crate::{Result, edit, folder, merge, sheet};

#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions {
    /// Lets a load remove over a fifth of a table.
    pub allow_shrink: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// Whether the load changed anything in the store.
    pub changed: bool,
    /// How many files data/ has.
    pub files: usize,
    /// A report for each feed that was run, and for each that is gone.
    pub feeds: Vec<FeedReport>,
    pub warnings: Diagnostics,
}

/// Brings the store in line with data/ and the feeds. The caller must commit even if the content has not changed, and
/// must drop the transaction after an error. `progress` gets the work done so far and the total.
pub fn load(
    project: &Path,
    feeds: &Feeds,
    settings: &Settings,
    transaction: &Transaction,
    options: LoadOptions,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Loaded, Diagnostics> {
    let plan = Plan::make(project, feeds, settings, transaction)?;
    for (name, entry) in &plan.touched {
        transaction.set_report(name, &entry.report())?;
    }
    if let Some(loaded) = plan.unchanged() {
        return with_flags(loaded, transaction);
    }
    if plan.lacks_edits && !options.allow_shrink {
        return Err(edits_missing(transaction).into());
    }
    let Plan { files, mut reports, changed, outdated, last_merge, mut problems, mut missing, .. } = plan;
    // Each byte is counted three times: in both passes over its file, and in the merge.
    let bytes: u64 = changed.iter().map(|(file, _)| file.size()).sum();
    let progress = Progress::new(progress, 3 * bytes + 1);

    let guard =
        ShrinkGuard::before(transaction, if options.allow_shrink { &[] } else { &outdated }, settings)?;
    let agreements = galley_pricing::Agreements::before_load(transaction)?;
    let is_replaced = |name: &str| {
        changed.iter().any(|(input, _)| input.name() == name) || outdated.iter().any(|it| it.name == name)
    };
    let replaced = reports.iter_mut().filter(|report| is_replaced(&report.feed));
    let digests = replaced.map(|report| Ok((FeedDigests::of(&report.feed, transaction)?, report)));
    let digests = digests.collect::<Result<Vec<_>>>()?;
    outdated.iter().try_for_each(|writer| transaction.remove_writer(&writer.name))?;
    let outcomes: Vec<_> = (changed.into_par_iter())
        .map(|(file, entry)| file.write(entry, settings, transaction, &progress))
        .collect::<Result<_>>()?;
    for (found, left_open) in outcomes {
        problems.extend(found);
        missing.extend(left_open);
    }
    for (before, report) in digests {
        before.count_changes(&FeedDigests::of(&report.feed, transaction)?, report);
    }
    problems.extend(guard.after(transaction, settings, &problems)?);
    problems.extend(merge::all(transaction, settings, &last_merge, &missing, &|parts| {
        progress.advance(bytes / parts);
    })?);
    if !options.allow_shrink && !problems.has_errors() {
        problems.extend(agreements.losses(transaction)?);
    }
    progress.finish();

    problems.sort_and_dedup();
    if problems.has_errors() {
        Err(problems)
    } else {
        with_flags(Loaded { changed: true, files, feeds: reports, warnings: problems }, transaction)
    }
}

/// Adds the warnings about flagged edits. They are not stored with the other warnings, since people clear flags between
/// loads.
fn with_flags(mut loaded: Loaded, transaction: &Transaction) -> Result<Loaded, Diagnostics> {
    loaded.warnings.extend(edit::flag_warnings(transaction)?);
    loaded.warnings.sort_and_dedup();
    Ok(loaded)
}

fn edits_missing(transaction: &Transaction) -> Diagnostic {
    let remedy = "restore them from a backup; if they are meant to go, run `galley load --allow-shrink`";
    Diagnostic::error("edits-missing", "people's edits that an earlier load saw are gone", remedy)
        .at(transaction.edits_place())
}

/// Returns what `load` would return, if it would have nothing to do. It only reads the store.
pub fn is_current(
    project: &Path,
    feeds: &Feeds,
    settings: &Settings,
    transaction: &Transaction,
) -> Result<Option<Loaded>, Diagnostics> {
    let plan = Plan::make(project, feeds, settings, transaction)?;
    plan.unchanged()
        .filter(|_| plan.touched.is_empty())
        .map(|loaded| with_flags(loaded, transaction))
        .transpose()
}

/// How data/ differs from what the store has.
struct Plan<'a> {
    files: usize,
    reports: Vec<FeedReport>,
    /// The files to read.
    changed: Vec<(Input<'a>, InputState)>,
    /// The files whose stamp has changed but whose bytes have not. Until the new stamp is stored, each run has to read
    /// them.
    touched: Vec<(String, InputState)>,
    /// The writers of the files that have changed or are gone.
    outdated: Vec<Writer>,
    last_merge: MergeState,
    is_merged: bool,
    lacks_edits: bool,
    /// The problems of the folder, and the stored warnings of the unchanged files.
    problems: Diagnostics,
    missing: BTreeSet<MissingData>,
}

impl<'a> Plan<'a> {
    fn make(
        project: &Path,
        feeds: &'a Feeds,
        settings: &Settings,
        transaction: &Transaction,
    ) -> Result<Self> {
        sheet::encoding(settings)?;
        let mut problems = feeds.warnings.clone();
        let listing = folder::list(project, &mut problems)?;
        let count = listing.tables.len() + listing.imports.iter().map(Vec::len).sum::<usize>();
        let imports = IMPORTERS.iter().zip(listing.imports);
        let catalogs = Vec::from_iter(
            imports.flat_map(|(importer, files)| (importer.open)(files, settings, &mut problems)),
        );
        let files = listing
            .tables
            .into_iter()
            .map(Box::new)
            .map(Input::Table)
            .chain(catalogs.into_iter().map(Input::Catalog))
            .chain(feeds.results().map(|(feed, rows)| Input::Feed(feed, rows)));
        let mut outdated = transaction.writers()?;
        let last_merge = MergeState::read(transaction)?;
        let edits = transaction.edits()?;
        let lacks_edits = edits.latest() < last_merge.changes;
        let is_merged = last_merge.key == MergeState::key(&outdated, settings, &edits) && !lacks_edits;
        let reports = feeds.reports(&outdated);
        outdated.retain(|writer| writer.kind != WriterKind::Person);
        for kept in outdated.extract_if(.., |writer| feeds.keeps(writer)) {
            problems.extend(InputState::of(&kept).warnings);
        }

        let (mut changed, mut touched) = (Vec::new(), Vec::new());
        for file in files {
            let known = outdated.iter().position(|writer| writer.name == file.name());
            let previous = known.map(|known| InputState::of(&outdated[known])).unwrap_or_default();
            let Some(entry) = problems.keep(file.state(&previous)) else { continue };
            let is_same = |known: &usize| {
                entry.content == previous.content && outdated[*known].digest == entry.digest(settings)
            };
            match known.filter(is_same) {
                Some(known) => {
                    outdated.remove(known);
                    problems.extend(previous.warnings.clone());
                    if entry.stamp.is_some() && entry.stamp != previous.stamp {
                        touched.push((file.name().to_owned(), InputState { stamp: entry.stamp, ..previous }));
                    }
                }
                None => changed.push((file, entry)),
            }
        }
        let refused = problems.iter().filter(|problem| problem.is_error());
        let tables = refused.map(|problem| tables_of(problem.place.file.as_deref().unwrap_or_default()));
        // A file that is named after no table may well be the one that has the items.
        let missing = tables.flat_map(|tables| if tables.is_empty() { Table::ALL.to_vec() } else { tables });
        let missing = missing.map(MissingData::Rows).collect();
        Ok(Self {
            files: count,
            reports,
            changed,
            touched,
            outdated,
            last_merge,
            is_merged,
            lacks_edits,
            problems,
            missing,
        })
    }

    fn unchanged(&self) -> Option<Loaded> {
        let is_same = self.is_merged && self.changed.is_empty() && self.outdated.is_empty();
        (is_same && !self.problems.has_errors()).then(|| {
            let mut warnings = self.problems.clone();
            warnings.extend(self.last_merge.warnings.clone());
            warnings.sort_and_dedup();
            Loaded { changed: false, files: self.files, feeds: self.reports.clone(), warnings }
        })
    }
}
