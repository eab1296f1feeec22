//! Galley's command line: it reads the arguments, calls one function, and prints what that gives.

mod arguments;
mod backup;
mod describe;
mod diff;
mod export;
mod export_data;
mod find;
mod images;
mod init;
mod node;
mod preflight;
mod press;
mod print;
mod progress;
mod query;
mod runs;
mod serve;
mod theme;
mod translations;
mod unattended;
mod user;
mod wrap;
mod writeback;
mod xml;

use std::env;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use galley_model::{Diagnostic, Diagnostics, Severity};
use galley_project::{Loading, Progress, Project};
use galley_runs::{BuildOptions, ProofOptions};

use arguments::{Arguments, Command, Scope, selection};
use print::Printer;

/// The stages make millions of small strings on all threads, which is where the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Arguments { folder, json, command } = Arguments::parse();
    let printer = Printer { json };
    match enter(folder) {
        Ok(folder) => {
            finish_publishing(&folder);
            run(command, &folder, printer)
        }
        Err(problem) => printer.refuse(problem),
    }
}

fn run(command: Command, folder: &Path, printer: Printer) -> ExitCode {
    let database = || env::var("GALLEY_DATABASE_URL").ok().filter(|url| !url.is_empty());
    let project = || Project::open(folder, database());
    match command {
        Command::Init { dir, example, export } => printer.run(|_, warnings| match export.from.clone() {
            Some(path) => init::from_export(&dir, &path, export, !printer.json, warnings),
            None => init::init(&dir, &example),
        }),
        Command::Load { allow_shrink, offline } => printer.run(|progress, warnings| {
            let project = project()?.accepting_losses(allow_shrink);
            galley_project::load::load(&project, Loading::new(allow_shrink, offline), progress, warnings)
        }),
        Command::Theme { name } => printer.run(|_, _| theme::copy(&project()?.folder, name)),
        Command::Images(images::Images::Fetch(fetch)) => printer
            .run(|progress, warnings| galley_fetch::fetch(&project()?, &fetch.options(), progress, warnings)),
        Command::Sync => {
            printer.run(|progress, warnings| galley_project::sync::sync(&project()?, progress, warnings))
        }
        Command::Check(scope) => printer.run(|progress, warnings| {
            use_jobs(&scope)?;
            galley_runs::check(&project()?, &scope.options(false, false), progress, warnings)
                .map(preflight::Checked)
        }),
        Command::Build { scope, force, allow_shrink, queue } => printer.run(|progress, warnings| {
            use_jobs(&scope)?;
            let options = BuildOptions { queue, ..scope.options(force, allow_shrink) };
            galley_runs::build(&project()?.accepting_losses(allow_shrink), &options, progress, warnings)
        }),
        Command::Schedule(arguments) => arguments.run(project, printer),
        Command::Worker(arguments) => arguments.run(project, printer),
        Command::Runs(arguments) => printer.run(|_, warnings| runs::runs(&project()?, arguments, warnings)),
        Command::Diff(runs) => printer.run(|progress, warnings| {
            galley_review::diff::diff(&project()?, &runs.options(), progress, warnings)
        }),
        Command::Approve { run } => {
            printer.run(|progress, warnings| runs::approve(&project()?, run, progress, warnings))
        }
        Command::Withdraw { run } => printer.run(|_, _| runs::withdraw(&project()?, run)),
        Command::Press(arguments) => printer
            .run(|progress, warnings| galley_press::press(folder, &arguments.options(), progress, warnings)),
        Command::Backup { file } => printer.run(|progress, warnings| {
            galley_backup::backup(&project()?, file.as_deref(), progress, warnings)
        }),
        Command::Restore(arguments) => printer.run(|progress, warnings| {
            galley_backup::restore(folder, &arguments.options(database()), progress, warnings)
        }),
        Command::Show { item, publication, edition, customer, stage, date } => {
            printer.run(|progress, warnings| {
                let (selection, item) = (selection(publication, edition), item.as_str().into());
                let date = date.unwrap_or_else(|| chrono::Local::now().date_naive());
                let inspection =
                    galley_extract::Inspection { item: &item, stage: stage.into(), date, ranges: &[] };
                let customer = customer.map(galley_model::CustomerId::new);
                galley_runs::show(&project()?, &selection, customer.as_ref(), inspection, progress, warnings)
            })
        }
        Command::Clone { from, to } => printer.run(|progress, warnings| {
            galley_editing::clone(&project()?, &from.as_str().into(), &to.as_str().into(), progress, warnings)
        }),
        Command::Translations(translations) => translations.run(project, printer),
        Command::Sources => printer.run(|_, warnings| query::sources(&project()?, printer.json, warnings)),
        Command::Query(query) => {
            printer.run(|_, warnings| query::query(project, query, printer.json, warnings))
        }
        Command::Find(question) => printer
            .run(|progress, warnings| find::find(&project()?, question, printer.json, progress, warnings)),
        Command::Wrap(command) => wrap::run(command, project, printer),
        Command::Report(report) => {
            printer.run(|_, warnings| query::report(&project()?, report, printer.json, warnings))
        }
        Command::Export(export_data::AnyExport::Data { output, loading }) => {
            printer.run(|progress, warnings| {
                galley_export::export_data(&project()?, &output, loading.loading(), progress, warnings)
            })
        }
        Command::Export(export_data::AnyExport::Edition(export)) => printer.run(|progress, warnings| {
            galley_export::export(&project()?, &export.options(), progress, warnings)
        }),
        Command::Writeback(arguments) => {
            printer.run(|_, warnings| writeback::writeback(&project()?, arguments, warnings))
        }
        Command::Node(arguments) => node::node(folder, database(), arguments, printer),
        Command::Serve(arguments) => serve::serve(folder, database(), arguments, printer),
        Command::BuildForServer => galley_workbench::build_for_server(folder, database()),
        Command::User(command) => printer.run(|_, _| user::user(&project()?, command)),
        Command::Xslt { sheet, input, parameters } => {
            printer.run(|_, warnings| xml::transform(&sheet, &input, &parameters, printer.json, warnings))
        }
        Command::Validate { file } => printer.run(|_, warnings| xml::validate(&file, warnings)),
        Command::Proof { catalog, prices, output, pages } => printer.run(|progress: Progress, warnings| {
            galley_runs::proof(
                folder,
                &ProofOptions { catalog, prices, pdf: output, pages },
                progress,
                warnings,
            )
        }),
    }
}

/// Completes out/ after a build that was killed while it published. Every command does this first, and goes on if it
/// fails.
fn finish_publishing(folder: &Path) {
    let mut warnings = Diagnostics::default();
    let finished = galley_runs::finish_publishing(folder, &mut warnings);
    warnings.extend(finished.err().map(|problem| problem.with_severity(Severity::Warning)));
    let _ = print::print_diagnostics(&warnings);
}

fn enter(folder: Option<PathBuf>) -> Result<PathBuf, Diagnostic> {
    let folder = folder.unwrap_or_else(|| ".".into());
    let entered = env::set_current_dir(&folder).and_then(|()| env::current_dir());
    entered.map_err(|error| Diagnostic::io("enter", folder.display(), &error))
}

/// Starts as many threads as `--jobs` asks for, counting the main thread.
fn use_jobs(scope: &Scope) -> Result<(), Diagnostics> {
    start_threads(rayon::ThreadPoolBuilder::new().use_current_thread(), scope.jobs)
}

fn start_threads(threads: rayon::ThreadPoolBuilder, jobs: Option<NonZeroU16>) -> Result<(), Diagnostics> {
    threads.num_threads(jobs.map_or(0, |jobs| jobs.get().into())).build_global().map_err(|error| {
        Diagnostic::error(
            "no-threads",
            format!("cannot start the threads: {error}"),
            "give --jobs a lower number",
        )
        .into()
    })
}
