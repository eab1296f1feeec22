//! `galley runs`, `galley approve` and `galley withdraw`.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use chrono::{DateTime, Local, Utc};
use clap::Args;
use galley_model::{Diagnostic, Diagnostics, Severity};
use galley_project::{Progress, Project};
use galley_review::comments::Comments;
use galley_review::history::{History, Run, RunId, Status, Withdrawal};
use serde::Serialize;

use crate::describe::{Describe, counted};
use crate::print::printable;

/// How many diagnostics of one code are shown.
const MOST_OF_A_KIND: usize = 10;

#[derive(Args)]
pub struct RunsArguments {
    /// Show this run in full
    run: Option<RunId>,
    /// Check the run's files against their checksums
    #[arg(long, requires = "run")]
    verify: bool,
    /// List the newest N runs
    #[arg(long, value_name = "N", default_value = "20", conflicts_with = "run")]
    last: NonZeroUsize,
    /// List only the approved runs
    #[arg(long, conflicts_with = "run")]
    approved: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Runs {
    Listed { runs: Vec<RecordedRun> },
    Shown { run: Box<RecordedRun>, verified: bool },
}

#[derive(Serialize)]
pub struct RecordedRun {
    #[serde(flatten)]
    run: Run,
    has_files: bool,
}

#[derive(Serialize)]
pub struct Approved {
    run: RecordedRun,
}

#[derive(Serialize)]
pub struct Withdrawn {
    run: RecordedRun,
}

pub fn runs(
    project: &Project,
    arguments: RunsArguments,
    warnings: &mut Diagnostics,
) -> Result<Runs, Diagnostics> {
    let history = History::of(&project.folder);
    let Some(id) = arguments.run else {
        let runs = history
            .runs()?
            .filter_map(|run| warnings.keep(run.map_err(|it| it.with_severity(Severity::Warning))));
        let runs = runs.filter(|run| !arguments.approved || run.approval.is_some());
        return Ok(Runs::Listed { runs: runs.take(arguments.last.get()).map(RecordedRun::from).collect() });
    };
    let run = history.find(id)?;
    if arguments.verify {
        run.verify()?;
    }
    Ok(Runs::Shown { run: Box::new(run.into()), verified: arguments.verify })
}

pub fn approve(
    project: &Project,
    id: RunId,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Approved, Diagnostics> {
    let run = History::of(&project.folder).approve(id, None, progress)?;
    // Whoever builds without PDFs has no press in mind.
    if run.request.pdf {
        let obstacles = galley_press::obstacles(&project.folder, &run, None);
        warnings.extend(obstacles.into_iter().flatten().map(galley_press::as_warning));
    }
    warnings.extend(open_comments(project, &run));
    Ok(Approved { run: run.into() })
}

/// Warns of the comments that nobody has resolved. An approval needs no store, so it goes without if there is none.
fn open_comments(project: &Project, run: &Run) -> Option<Diagnostic> {
    let count = Comments::read(&project.unchanged_store().ok()?).ok()?.open_on(run).count();
    let message = format!("the proofs have {}", counted(count, "open comment"));
    let remedy = format!("read them in the workbench; `galley withdraw {}` takes the approval back", run.id);
    (count > 0).then(|| Diagnostic::warning("open-comments", message, remedy))
}

pub fn withdraw(project: &Project, id: RunId) -> Result<Withdrawn, Diagnostics> {
    Ok(Withdrawn { run: History::of(&project.folder).withdraw(id, None)?.into() })
}

impl From<Run> for RecordedRun {
    fn from(run: Run) -> Self {
        Self { has_files: run.has_files(), run }
    }
}

impl Describe for Runs {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Listed { runs } if runs.is_empty() => writeln!(out, "There are no such runs yet."),
            Self::Listed { runs } => list(runs, out),
            Self::Shown { run, verified } => {
                show(run, out)?;
                if *verified { writeln!(out, "Its files are as it left them.") } else { Ok(()) }
            }
        }
    }
}

impl Describe for Approved {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Run { id, editions, date, .. } = &self.run.run;
        let editions = counted(editions.len(), "edition");
        writeln!(out, "Run {id} is approved: {editions} for {date}, frozen in runs/{id}.")
    }
}

impl Describe for Withdrawn {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "The approval of run {} is withdrawn.", self.run.run.id)
    }
}

fn list(runs: &[RecordedRun], out: &mut dyn Write) -> io::Result<()> {
    let row = |kept: &RecordedRun| {
        let run = &kept.run;
        let took = run.finished.map(|_| format!("{:.1} s", run.seconds)).unwrap_or_default();
        let by = printable(&run.started_by.to_string());
        [run.id.to_string(), run.status.to_string(), moment(run.started), took, by, remarks(kept).join("; ")]
    };
    let head = ["Run", "Status", "Started", "Took", "By", ""].map(String::from);
    let rows: Vec<_> = [head].into_iter().chain(runs.iter().map(row)).collect();
    let [a, b, c, d, e] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|[id, status, started, took, by, remarks]| {
        let line = format!("{id:>a$}  {status:b$}  {started:c$}  {took:>d$}  {by:e$}  {remarks}");
        writeln!(out, "{}", line.trim_end())
    })
}

fn remarks(RecordedRun { run, has_files }: &RecordedRun) -> Vec<String> {
    let same = run
        .all_editions()
        .map(|edition| edition.round)
        .chain(run.last_removal)
        .max()
        .filter(|_| run.is_repeat());
    let remarks = [
        match &run.editions[..] {
            [] => None,
            [only] => Some(only.name.to_string()),
            all => Some(counted(all.len(), "edition")),
        },
        (!run.customers.is_empty()).then(|| counted(run.customers.len(), "customer")),
        (run.errors > 0).then(|| counted(run.errors, "error")),
        (run.warnings > 0).then(|| counted(run.warnings, "warning")),
        same.map(|id| format!("no change since run {id}")),
        (run.status == Status::Succeeded && !has_files).then(|| "pruned".to_owned()),
        run.approval.as_ref().map(|_| "approved".to_owned()),
        run.is_withdrawn().then(|| "approval withdrawn".to_owned()),
    ];
    remarks.into_iter().flatten().collect()
}

fn show(kept: &RecordedRun, out: &mut dyn Write) -> io::Result<()> {
    let run = &kept.run;
    let mut lines = vec![format!(
        "Run {}: {}",
        run.id,
        [vec![run.status.to_string()], remarks(kept)].concat().join("; ")
    )];
    lines.push(format!("Started {} by {}, with Galley {}", moment(run.started), run.started_by, run.galley));
    for Withdrawal { by, at, approval } in &run.withdrawals {
        let (approved, withdrawn) = (moment(approval.at), moment(*at));
        lines.push(format!("Approved {approved} by {}; withdrawn {withdrawn} by {by}", approval.by));
    }
    lines.extend(run.approval.iter().map(|it| format!("Approved {} by {}", moment(it.at), it.by)));
    if run.finished.is_some() {
        let stages = run.stages.iter().map(|(step, seconds)| format!("{step:?} {seconds:.1}").to_lowercase());
        lines.push(format!("Took {:.1} s: {}", run.seconds, stages.collect::<Vec<_>>().join(", ")));
    }
    lines.push(format!("Prices of {}", run.date));
    let editions = run.editions.iter().map(|edition| (edition.name.to_string(), edition));
    for (name, edition) in
        editions.chain(run.customers.iter().map(|it| (format!("customers/{}", it.id), &it.edition)))
    {
        let pages = edition.pages.map(|pages| format!(", {}", counted(pages, "page"))).unwrap_or_default();
        let change =
            if edition.round == run.id { "new".into() } else { format!("as in run {}", edition.round) };
        lines.push(format!("{}/{name}: {change}{pages}", edition.publication));
    }
    // The checksums are printed in the format of sha256sum, so that it can check them.
    let files = run.own_files().filter(|(name, _)| !name.ends_with(".dtd"));
    lines.extend(files.map(|(name, checksum)| format!("{}  runs/{}/{name}", checksum.sha256, run.id)));
    for kind in run.diagnostics.chunk_by(|a, b| a.code == b.code) {
        lines.extend(kind.iter().take(MOST_OF_A_KIND).map(ToString::to_string));
        lines.extend((kind.len() > MOST_OF_A_KIND).then(|| format!("… and more of [{}]", kind[0].code)));
    }
    writeln!(out, "{}", printable(&lines.join("\n")))
}

fn moment(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S").to_string()
}
