//! Removes the runs and files that `[history]` does not keep.
//!
//! It goes from the newest run back. A run keeps its files if one of its editions is in one of that edition's newest
//! `keep_rounds` rounds, and its record if it is among the newest `keep_runs`. The last run of each such round, and any
//! approved run, stays whatever its age. So a schedule's identical runs never push out the last different result.
//! A customer's catalog counts as an edition.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use chrono::{DateTime, Utc};
use galley_model::Diagnostic;
use galley_model::file::{DRAFT_SUFFIX, remove_folder, rename};
use galley_model::settings::HistorySettings;
use galley_project::Checksum;
use galley_project::disk::{files_in, unless_absent};
use galley_project::folders::{OUT, RUN_RECORD};

use super::approve::PROJECT;
use super::pages::PAGES;
use super::{History, Run, RunId, Status, display_name, inputs, lock};

/// The name that a folder gets before it is deleted, so that no run is ever seen with half of its files.
const TRASH: &str = ".pruned";
/// A run that repeats the last starts no round, so only one in this many has to read the other records.
const REPEATS_BETWEEN_PRUNINGS: usize = 24;

/// Prunes the history after `newest` has ended.
pub fn after(history: &History, newest: &Run, keep: HistorySettings) -> Result<(), Diagnostic> {
    let (ids, most_runs) = (history.ids()?, keep.keep_runs.get() as usize);
    let is_due =
        most_runs <= REPEATS_BETWEEN_PRUNINGS || newest.id.number() % REPEATS_BETWEEN_PRUNINGS as i64 == 0;
    if newest.is_repeat() && !is_due {
        return Ok(());
    }
    let mut rounds = Rounds { most: keep.keep_rounds.get() as usize, seen: BTreeMap::new() };
    for (age, id) in ids.into_iter().enumerate() {
        let is_old = age >= most_runs;
        if !is_old && !history.folder(id).join(OUT).exists() {
            continue;
        }
        // A record that cannot be read may be that of an approved run.
        let Ok(Some(run)) = history.read(id) else { continue };
        let failed = |error| Diagnostic::io("remove", display_name(id, ""), &error);
        match rounds.retention(&run) {
            _ if id == newest.id || run.approval.is_some() => {}
            Retention::LastOfKeptRound => {}
            _ if is_old => remove_run(history, id).map_err(failed)?,
            Retention::InKeptRound => {}
            Retention::Outdated => drop(remove_files_unless_needed(history, id).map_err(failed)?),
        }
    }
    Ok(())
}

/// The newest rounds of each edition, gathered from the newest run back.
struct Rounds {
    most: usize,
    seen: BTreeMap<String, BTreeSet<RunId>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Retention {
    Outdated,
    InKeptRound,
    LastOfKeptRound,
}

impl Rounds {
    fn retention(&mut self, run: &Run) -> Retention {
        let editions = run.editions.iter().map(|edition| (edition.name.to_string(), edition));
        let customers = run.customers.iter().map(|it| (format!("customers/{}", it.id), &it.edition));
        let has_files = run.has_files();
        let retentions = editions.chain(customers).filter(|_| has_files).map(|(name, edition)| {
            let seen = self.seen.entry(format!("{}/{name}", edition.publication)).or_default();
            if seen.contains(&edition.round) {
                Retention::InKeptRound
            } else if seen.len() < self.most && seen.insert(edition.round) {
                Retention::LastOfKeptRound
            } else {
                Retention::Outdated
            }
        });
        retentions.max().unwrap_or(Retention::Outdated)
    }
}

/// Removes a run's files under its lock, and returns whether it did. They stay if somebody is approving the run or has
/// just done so, or has worked in its folder.
fn remove_files_unless_needed(history: &History, id: RunId) -> io::Result<bool> {
    let Some(_lock) = lock::try_acquire(&history.folder(id))? else { return Ok(false) };
    let run = history.find(id).ok().filter(|run| run.approval.is_none() && !holds_others_work(run));
    run.map_or(Ok(false), |run| remove_files(&run).map(|()| true))
}

/// Removes a run with its record. Windows cannot rename a folder while the lock in it is open, so that is done after
/// the lock is released. Nobody can approve the run in between, since its files are gone by then.
fn remove_run(history: &History, id: RunId) -> io::Result<()> {
    if !remove_files_unless_needed(history, id)? {
        return Ok(());
    }
    let trash = history.root().join(TRASH);
    rename(&history.folder(id), &trash).and_then(|()| remove_folder(&trash))
}

/// Whether somebody has put a file into the run's folder, or changed one there.
fn holds_others_work(run: &Run) -> bool {
    let is_others = |name: &String| match run.outputs.get(name) {
        Some(checksum) => {
            let modified = run.path(name).metadata().and_then(|file| file.modified()).ok();
            modified.map(DateTime::<Utc>::from) > run.finished
                && Checksum::of_file(&run.path(name)).is_ok_and(|found| found != *checksum)
        }
        // Hidden files, such as the lock, are nobody's work.
        None => {
            let is_hidden = name.split('/').any(|part| part.starts_with('.'));
            let is_own = [RUN_RECORD, inputs::FILE].contains(&name.as_str())
                || [PROJECT, PAGES].iter().any(|folder| Path::new(name).starts_with(folder))
                || name.ends_with(DRAFT_SUFFIX);
            !is_hidden && !is_own
        }
    };
    // The files of any other run are not in its record.
    run.status == Status::Succeeded && files_in(&run.folder).is_ok_and(|names| names.iter().any(is_others))
}

/// Removes all of a run but its record.
pub fn remove_files(run: &Run) -> io::Result<()> {
    let trash = run.folder.with_file_name(TRASH);
    remove_folder(&trash)?;
    unless_absent(rename(&run.path(OUT), &trash))?;
    unless_absent(fs::remove_file(run.path(inputs::FILE)))?;
    run.remove_frozen_files().and_then(|()| remove_folder(&trash))
}
