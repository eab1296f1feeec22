//! The command line.

use std::num::NonZeroU16;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use galley_extract::Stage;
use galley_model::Date;
use galley_project::{Loading, Selection};
use galley_review::history::{CustomerChoice, RunId, Starter};
use galley_runs::BuildOptions;

/// Turns a product database into a printed catalog: XML, price files and PDF proofs.
#[derive(Parser)]
#[command(
    name = "galley",
    version,
    after_help = "Start with: galley init my-catalog && galley -C my-catalog build"
)]
pub struct Arguments {
    /// Work as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 100)]
    pub folder: Option<PathBuf>,
    /// Print the result and every diagnostic as JSON
    #[arg(long, global = true, display_order = 101)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a project
    Init {
        /// The folder for it, which is created if need be
        dir: PathBuf,
        /// The example to start from
        #[arg(long, value_name = "NAME", default_value = "starter", value_parser = PossibleValuesParser::new(crate::init::examples()))]
        example: String,
        #[command(flatten)]
        export: crate::init::ExportArguments,
    },
    /// Copy one of Galley's themes into styles/themes, to change it
    Theme {
        /// The theme to copy
        #[arg(value_parser = PossibleValuesParser::new(crate::theme::names()))]
        name: String,
    },
    /// Load data/ and the feeds into the store
    Load {
        /// Go on even if that removes over a fifth of a table
        #[arg(long)]
        allow_shrink: bool,
        /// Run no feeds, and keep the rows that they gave last
        #[arg(long)]
        offline: bool,
    },
    /// Fetch the pictures that the data names by address
    #[command(subcommand)]
    Images(crate::images::Images),
    /// Bring each outline in line with the content, and list what was added, moved and removed
    Sync,
    /// Run every check of a build, and change nothing
    Check(Scope),
    /// Write the catalogs, price files and proofs to out/
    Build {
        #[command(flatten)]
        scope: Scope,
        /// Ignore what earlier builds made
        #[arg(long)]
        force: bool,
        /// Go on even if over a fifth of a table, or of an edition's prices, is gone
        #[arg(long)]
        allow_shrink: bool,
        /// Leave the catalogs and proofs to `galley worker` processes, and wait for them
        #[arg(long)]
        queue: bool,
    },
    /// Build at the times that the settings give, until stopped
    Schedule(crate::unattended::ScheduleArguments),
    /// Take jobs from the queue, until stopped
    Worker(crate::unattended::WorkerArguments),
    /// List the builds that have run, or show one
    Runs(crate::runs::RunsArguments),
    /// Say what changed since the last round, by product and field, and on which pages
    Diff(crate::diff::Comparison),
    /// Freeze a run, so that it is never pruned and can go to press
    Approve {
        /// The run's number
        run: RunId,
    },
    /// Take a run's approval back, so that it cannot go to press
    Withdraw {
        /// The run's number
        run: RunId,
    },
    /// Write the printer's files of an approved run, as PDF/X-4
    Press(crate::press::PressArguments),
    /// Write the edits, clones, accounts, approved runs and the project's own files to one file
    Backup {
        /// The ZIP file to write [default: one in backups/, named for the time]
        file: Option<PathBuf>,
    },
    /// Put a backup into this project, or into an empty folder
    Restore(crate::backup::RestoreArguments),
    /// Print one listing after any stage, and why each fact moved or went
    Show {
        /// The item's id
        item: String,
        /// Look only in this publication
        #[arg(long, value_name = "P")]
        publication: Option<String>,
        /// [default: the first that lists the item]
        #[arg(long, value_name = "E")]
        edition: Option<String>,
        /// Use this customer's edition, prices and range
        #[arg(long, value_name = "ID", conflicts_with = "edition")]
        customer: Option<String>,
        /// The last stage to run
        #[arg(long, value_name = "S", default_value = "dedupe")]
        stage: StageName,
        /// The day on which prices have to be valid, as 2027-01-31 [default: today]
        #[arg(long, value_name = "D", value_parser = date)]
        date: Option<Date>,
    },
    /// Copy a publication with its settings, outline and suppressions
    Clone {
        /// The publication to copy
        from: String,
        /// The name of the copy
        to: String,
    },
    /// Send the missing texts to translators, and take in what comes back
    #[command(subcommand)]
    Translations(crate::translations::Translations),
    /// Test each source, and list its tables, columns and row counts
    Sources,
    /// Run one SQL query across the sources
    Query(crate::query::QueryArguments),
    /// Find products and other entities by their properties and relationships
    Find(crate::find::FindArguments),
    /// Make a source of a supplier's listing or search page
    #[command(subcommand)]
    Wrap(crate::wrap::Wrap),
    /// Write a nested report
    Report(crate::query::ReportArguments),
    /// Send a query's rows to tables of other databases, all or nothing
    Writeback(crate::writeback::WritebackArguments),
    /// Publish sources, wrappers and reports to other sites, until stopped
    Node(crate::node::NodeArguments),
    /// Write the store as data files, or one edition for other systems
    #[command(subcommand)]
    Export(crate::export_data::AnyExport),
    /// Serve the workbench, where people edit and build the catalog in a browser
    Serve(crate::serve::ServeArguments),
    #[command(name = galley_workbench::BUILDER_COMMAND, hide = true)]
    BuildForServer,
    /// Manage the workbench's accounts
    #[command(subcommand)]
    User(crate::user::UserCommand),
    /// Run an XSLT 1.0 stylesheet
    Xslt {
        /// The stylesheet
        sheet: String,
        /// The XML file to transform
        input: String,
        /// Give a top-level parameter a string
        #[arg(long = "param", value_name = "K=V", value_parser = parameter)]
        parameters: Vec<(String, String)>,
    },
    /// Check an XML file against its DTD and the CALS grid rules
    Validate {
        /// The XML file
        file: PathBuf,
    },
    /// Typeset one catalog file
    Proof {
        /// The catalog file
        #[arg(value_name = "CATALOG.xml")]
        catalog: PathBuf,
        /// The price file of the edition to print
        #[arg(long, value_name = "FILE")]
        prices: Option<PathBuf>,
        /// The PDF to write
        #[arg(short, long, value_name = "FILE.pdf")]
        output: PathBuf,
        /// Print only these pages, by their printed numbers
        #[arg(long, value_name = "A-B", value_parser = pages)]
        pages: Option<RangeInclusive<u32>>,
    },
}

#[derive(Args)]
pub struct Scope {
    /// Only this publication
    #[arg(long, value_name = "P")]
    publication: Option<String>,
    /// Only this edition; may be repeated
    #[arg(long = "edition", value_name = "E")]
    editions: Vec<String>,
    /// Make each customer's catalog and price workbook too
    #[arg(long)]
    customers: bool,
    /// The same for this customer alone; may be repeated
    #[arg(long, value_name = "ID", conflicts_with = "customers")]
    customer: Vec<String>,
    /// Stop before the proofs
    #[arg(long)]
    no_pdf: bool,
    /// The day on which prices have to be valid, as 2027-01-31 [default: today]
    #[arg(long, value_name = "D", value_parser = date)]
    date: Option<Date>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroU16>,
    /// Fail on warnings
    #[arg(long)]
    strict: bool,
    /// Run no feeds, and keep the rows that they gave last
    #[arg(long)]
    offline: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StageName {
    Fragments,
    Transforms,
    Suppress,
    Dedupe,
    Tables,
    Retag,
    Prices,
}

impl Scope {
    pub fn options(self, force: bool, allow_shrink: bool) -> BuildOptions {
        let date = self.date.unwrap_or_else(|| chrono::Local::now().date_naive());
        let selection = selection(self.publication, self.editions);
        BuildOptions {
            selection,
            date,
            pdf: !self.no_pdf,
            force,
            strict: self.strict,
            loading: Loading::new(allow_shrink, self.offline),
            allow_lost_prices: false,
            queue: false,
            customers: CustomerChoice::new(
                self.customers,
                self.customer.iter().map(|id| id.as_str().into()).collect(),
            ),
            started_by: Starter::command(),
        }
    }
}

pub fn selection(publication: Option<String>, editions: impl IntoIterator<Item = String>) -> Selection {
    let editions = editions.into_iter().map(|name| name.as_str().into()).collect();
    Selection { publication: publication.as_deref().map(Into::into), editions }
}

impl From<StageName> for Stage {
    fn from(name: StageName) -> Self {
        match name {
            StageName::Fragments => Self::Fragments,
            StageName::Transforms => Self::Transforms,
            StageName::Suppress => Self::Suppress,
            StageName::Dedupe => Self::Dedupe,
            StageName::Tables => Self::Tables,
            StageName::Retag => Self::Retag,
            StageName::Prices => Self::Prices,
        }
    }
}

pub fn date(text: &str) -> Result<Date, &'static str> {
    // `27-01-31` would be read as the year 27.
    let has_year = text.split('-').next().is_some_and(|year| year.len() == 4);
    text.parse()
        .ok()
        .filter(|_| has_year)
        .ok_or("write a day of the calendar as year-month-day, such as 2027-01-31")
}

pub fn jobs(text: &str) -> Result<NonZeroU16, &'static str> {
    text.parse().ok().filter(|jobs: &NonZeroU16| jobs.get() <= 1024).ok_or("write a number from 1 to 1024")
}

pub fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

fn pages(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let range = first.trim().parse().and_then(|first| Ok(first..=last.trim().parse()?)).ok();
    range
        .filter(|range| *range.start() > 0 && !range.is_empty())
        .ok_or("write a page, or a first and a last: 17-24")
}
