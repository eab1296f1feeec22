//! Sends a query's rows to tables of several databases, all or nothing, by their two-phase commit.
//!
//! Nothing is prepared until the `log` names every participant, and nothing is committed until it holds that
//! decision. So whenever a process dies, the log says how to end what is left: without a decision, by rolling back.

mod change;
mod database;
mod definition;
mod log;
mod participant;
mod publish;

use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Settings};
use galley_query::Session;
use serde::Serialize;

use crate::Result;
pub(crate) use change::{Change, Missing};
pub use change::{Decision, Example, Identity, Prepare, Prepared, Settle, Settled, Tally, TransactionId};
pub use database::{ColumnValue, is_too_old};
use definition::Definition;
use log::{Entry, Log};
use participant::{Participant, Route};

#[derive(Serialize)]
pub struct WriteBack {
    /// The earlier write-back that had been left in doubt, and was ended first.
    pub resolved: Option<Resolved>,
    pub dry_run: bool,
    pub targets: Vec<Written>,
}

#[derive(Serialize)]
pub struct Resolved {
    pub name: String,
    pub decision: Decision,
}

#[derive(Serialize)]
pub struct Written {
    pub table: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// The changes that one database is to make, in one transaction.
struct ParticipantChanges {
    participant: Participant,
    changes: Vec<Change>,
}

/// Ends what was left in doubt, and then runs `writeback/NAME.toml` if a name is given.
pub fn write_back(
    mut session: Session,
    name: Option<&str>,
    dry_run: bool,
    warnings: &mut Diagnostics,
) -> Result<WriteBack, Diagnostics> {
    let provider = session.provider();
    let (project, settings) = (provider.project(), provider.settings());
    let log = Log::lock_project(project)?;
    if let Some(entry) = Log::read(project)?.filter(|_| dry_run) {
        return Err(entry.in_doubt().into());
    }
    let mut done = WriteBack { resolved: resolve(&log, project, settings)?, dry_run, targets: Vec::new() };
    let Some(name) = name else { return Ok(done) };
    warnings.extend(done.resolved.iter().map(Resolved::notice));
    let changes = Definition::read(project, name)?.changes(&mut session, warnings)?;
    drop(session);
    let shares = group_by_participant(changes, project, settings)?;
    let entry = Entry::new(name, shares.iter().map(|share| &share.participant))?;
    done.targets = if dry_run {
        prepare(shares, &entry, true)?
    } else {
        commit(shares, entry, &log, project, settings)?
    };
    Ok(done)
}

/// Returns a warning if a write-back was cut off and nothing has ended it.
pub fn unresolved(project: &Path) -> Option<Diagnostic> {
    let entry = Log::read(project).transpose().filter(|_| !Log::is_locked(project))?;
    Some(
        entry
            .map_or_else(|problem| problem, |entry| entry.in_doubt())
            .with_severity(galley_model::Severity::Warning),
    )
}

/// Groups the changes by database. Each is contacted here, so that a wrong address never gets into the log.
fn group_by_participant(
    changes: Vec<(String, Change)>,
    project: &Path,
    settings: &Settings,
) -> Result<Vec<ParticipantChanges>> {
    let mut shares = Vec::<ParticipantChanges>::new();
    for (source, change) in changes {
        let route = Route::find(project, settings, &source, &change.table)?;
        match shares.iter_mut().find(|share| share.participant.route == route) {
            Some(share) => share.changes.push(change),
            None => shares.push(ParticipantChanges {
                participant: Participant::reach(project, settings, route)?,
                changes: vec![change],
            }),
        }
    }
    Ok(shares)
}

fn commit(
    shares: Vec<ParticipantChanges>,
    entry: Entry,
    log: &Log,
    project: &Path,
    settings: &Settings,
) -> Result<Vec<Written>, Diagnostics> {
    log.write(&entry)?;
    let prepared = prepare(shares, &entry, false);
    let decided = prepared
        .and_then(|written| log.write(&Entry { decision: Decision::Commit, ..entry }).map(|()| written));
    // These are the same steps as after a crash, so only what is on the disk counts.
    match (decided, resolve(log, project, settings)) {
        (Ok(written), Ok(_)) => Ok(written),
        (Ok(_), Err(problems)) => Err(problems),
        (Err(mut problem), Ok(_)) => {
            problem.remedy += "; no target was changed";
            Err(problem.into())
        }
        (Err(problem), Err(problems)) => Err(std::iter::once(problem).chain(problems).collect()),
    }
}

fn prepare(shares: Vec<ParticipantChanges>, entry: &Entry, dry_run: bool) -> Result<Vec<Written>> {
    let mut written = Vec::new();
    for (ParticipantChanges { participant, changes }, branch) in shares.into_iter().zip(&entry.branches) {
        let tables =
            Vec::from_iter(changes.iter().map(|it| format!("{}.{}", participant.route.source, it.table)));
        let request = Prepare { transaction: branch.transaction.clone(), dry_run, changes };
        let Prepared { tallies } = participant.prepare(&request)?;
        written.extend(tables.into_iter().zip(tallies).map(|(table, tally)| Written { table, tally }));
    }
    Ok(written)
}

/// Carries out the log's decision wherever it can. Settled branches are removed from the log, so they need not be
/// reached again.
fn resolve(log: &Log, project: &Path, settings: &Settings) -> Result<Option<Resolved>, Diagnostics> {
    let Some(mut entry) = Log::read(project)? else { return Ok(None) };
    let (decision, mut problems) = (entry.decision, Diagnostics::default());
    entry
        .branches
        .retain(|branch| problems.keep(participant::settle(project, settings, branch, decision)).is_none());
    if entry.branches.is_empty() {
        log.clear()?;
        return Ok(Some(Resolved { name: entry.name, decision }));
    }
    problems.keep(log.write(&entry));
    problems.push(entry.in_doubt());
    Err(problems)
}

impl Resolved {
    /// This warning is shown even if the write-back that follows fails.
    fn notice(&self) -> Diagnostic {
        let message = format!(
            "the write-back `{}` had been cut off, and is now {} everywhere",
            self.name,
            self.decision.done()
        );
        Diagnostic::warning("writeback-resolved", message, "nothing more is needed")
    }
}
