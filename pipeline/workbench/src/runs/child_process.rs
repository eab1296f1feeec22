//! The child process that runs a build, the press or an export for the server, so that long work cannot slow the server
//! down or crash it.
//!
//! The process reads one `Order` from its standard input, and writes each `Event` as a line of JSON. It ends
//! when its input is closed. That is how the server stops it, and why it never outlives the server.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{self, Child, Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::{env, thread};

use galley_model::{Date, Diagnostic, Diagnostics, EditionName, PublicationName};
use galley_project::{Loading, Project, Selection};
use galley_review::history::{CustomerChoice, Starter, Status};
use galley_runs::BuildOptions;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::exports::ExportOrder;
use super::press::PressOrder;
use crate::web::{Failure, lock, lower_priority};

/// How many errors the server keeps of work that has failed.
const MOST_ERRORS: usize = 100;
/// The command of the `galley` program that calls `build_for_server`.
pub const BUILDER_COMMAND: &str = "build-for-workbench";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BuildRequest {
    /// The publication to build. By default, all are built.
    publication: Option<PublicationName>,
    /// The editions to build. By default, all are built.
    editions: Vec<EditionName>,
    /// The day on which prices have to be valid; by default the server's today.
    date: Option<Date>,
    pdf: bool,
    /// Ignore what earlier builds made.
    force: bool,
    /// Whether a warning fails the build.
    strict: bool,
    /// Go on even if an edition has lost over a fifth of its prices.
    allow_lost_prices: bool,
    /// Run the feeds first, which asks their sources. Otherwise they keep the rows that they gave last.
    pub feeds: bool,
    /// Make the customers' catalogs too.
    customers: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Build(BuildOrder),
    Press(PressOrder),
    Export(ExportOrder),
}

#[derive(Serialize, Deserialize)]
pub struct BuildOrder {
    pub user: String,
    pub request: BuildRequest,
}

#[derive(Serialize, Deserialize)]
enum Event {
    Progress { task: String, percent: u8 },
    Succeeded,
    Failed(Diagnostics),
}

impl Default for BuildRequest {
    fn default() -> Self {
        Self {
            publication: None,
            editions: Vec::new(),
            date: None,
            pdf: true,
            force: false,
            strict: false,
            allow_lost_prices: false,
            feeds: false,
            customers: false,
        }
    }
}

pub fn build_for_server(folder: &Path, database: Option<String>) -> ExitCode {
    lower_priority();
    let order = io::stdin().lines().next().and_then(|line| serde_json::from_str::<Order>(&line.ok()?).ok());
    let Some(order) = order else { return ExitCode::from(2) };
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        // The work can be killed at any point without harm.
        process::exit(1)
    });
    let told = Mutex::new((String::new(), 0));
    let progress = |task: &str, share: f32| {
        let (percent, mut told) = ((share * 100.0) as u8, lock(&told));
        if told.0 != task || told.1 != percent {
            *told = (task.to_owned(), percent);
            tell(&Event::Progress { task: task.to_owned(), percent });
        }
    };
    // The warnings are not sent, since they are kept with what has been made.
    let done = Project::open(folder, database).and_then(|project| match order {
        Order::Build(order) => {
            galley_runs::build(&project, &order.options(), &progress, &mut Diagnostics::default()).map(drop)
        }
        Order::Press(order) => order.carry_out(&project, &progress),
        Order::Export(order) => order.carry_out(&project, &progress),
    });
    tell(&done.map_or_else(Event::Failed, |()| Event::Succeeded));
    ExitCode::SUCCESS
}

fn tell(event: &Event) {
    // A failed write means that the server has gone. Its end of the input is then closed, which stops this process.
    let _ = serde_json::to_string(event).map(|line| writeln!(io::stdout(), "{line}"));
}

/// Starts the child process. It inherits the environment, including `GALLEY_DATABASE_URL`.
pub fn spawn(project: &Path, order: &Order) -> io::Result<Child> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("-C").arg(project).arg(BUILDER_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (order, mut process) = (serde_json::to_string(order)?, command.spawn()?);
    // If the order cannot be written, the process has already ended, and `follow` reports that.
    let _ = process.stdin.as_mut().map(|input| writeln!(input, "{order}"));
    Ok(process)
}

pub fn cannot_start(error: io::Error) -> Failure {
    let remedy = "if Galley has been upgraded since the server started, restart the server";
    Failure::internal(Diagnostic::error("server-fault", format!("cannot start the work: {error}"), remedy))
}

/// Passes each task and its percentage to `progress` until the process ends. Returns how it ended, with its errors.
pub fn follow(mut process: Child, progress: impl Fn(String, u8)) -> (Status, Diagnostics) {
    let lines = process.stdout.take().into_iter().flat_map(|output| BufReader::new(output).lines());
    let mut outcome = (Status::Killed, Diagnostics::default());
    for event in lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok()) {
        match event {
            Event::Progress { task, percent } => progress(task, percent),
            Event::Succeeded => outcome.0 = Status::Succeeded,
            Event::Failed(problems) => {
                outcome = (Status::Failed, problems.into_iter().take(MOST_ERRORS).collect())
            }
        }
    }
    // The exit status says nothing that the process's output has not said.
    let _ = process.wait();
    outcome
}

impl BuildOrder {
    fn options(self) -> BuildOptions {
        let BuildRequest {
            publication,
            editions,
            date,
            pdf,
            force,
            strict,
            allow_lost_prices,
            feeds,
            customers,
        } = self.request;
        BuildOptions {
            selection: Selection { publication, editions },
            date: date.unwrap_or_else(|| chrono::Local::now().date_naive()),
            pdf,
            force,
            strict,
            loading: Loading::new(false, !feeds),
            allow_lost_prices,
            queue: false,
            customers: CustomerChoice::new(customers, Vec::new()),
            started_by: Starter::Workbench { user: self.user },
        }
    }
}
