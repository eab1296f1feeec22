//! Feeds, which are SQL queries in feeds/ whose rows are loaded into a table.
//!
//! They are run before the load takes the store's write lock, and their rows wait in temporary files. A source
//! that fails has therefore changed nothing.

mod changes;
mod checks;

use std::path::{Path, PathBuf};

use galley_model::file::read_text;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Place, Settings};
use galley_query::{Query, Session, views};
use galley_store::{Transaction, Writer, WriterKind};
use galley_tabular::folder::entries;

use crate::query_rows::QueryRows;
use crate::state::InputState;
use crate::table::Table;
use crate::{Result, folder};
pub use changes::{FeedDigests, FeedReport};

const FOLDER: &str = "feeds";

/// When a command runs the feeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refresh {
    Always,
    /// Only when some feed has not been loaded in its present form.
    IfEdited,
    Never,
}

/// A project's feeds, by name.
#[derive(Default)]
pub struct Feeds {
    all: Vec<Feed>,
    pub(crate) warnings: Diagnostics,
}

pub struct Feed {
    /// The path of the feed's file in the project.
    pub name: String,
    pub table: Table,
    sql: String,
    /// A fingerprint of the statement, of the project's views, and of the settings by which its rows are read.
    pub key: u128,
    /// The query's result. It is `None` if the feed was not run, and the store then keeps the rows that it has.
    pub rows: Option<QueryRows>,
}

impl Feeds {
    /// Reads the project's feeds, and runs them as `refresh` says. `snapshot` tells what was loaded last, and is ended
    /// before any source is queried.
    pub fn run(
        project: &Path,
        settings: &Settings,
        refresh: Refresh,
        snapshot: Transaction,
        progress: &dyn Fn(&str, f32),
    ) -> Result<Self, Diagnostics> {
        let (mut all, mut problems) = (Vec::new(), Diagnostics::default());
        let views = String::from_iter(views::read_all(project)?.into_iter().flat_map(<[String; 2]>::from));
        for (name, path) in entries(project, FOLDER)? {
            all.extend(problems.keep(Feed::at(name, path, &views, settings)).flatten());
        }
        let writers =
            if all.is_empty() || refresh == Refresh::Always { Vec::new() } else { snapshot.writers()? };
        drop(snapshot);
        let mut outdated = all.iter().filter_map(|feed| feed.check_loaded(&writers).err());
        if refresh == Refresh::Never {
            problems.extend(outdated);
        } else if outdated.next().is_some() {
            // All feeds are run in one session, so that they see the same state of each source.
            let (mut session, count) = (galley_federation::session(project, settings), all.len());
            for (position, feed) in all.iter_mut().enumerate() {
                progress(&feed.name, position as f32 / count as f32);
                feed.rows = feed.ask(&mut session, &mut problems);
            }
        }
        problems.sort_and_dedup();
        if problems.has_errors() { Err(problems) } else { Ok(Self { all, warnings: problems }) }
    }

    /// Lists the feeds that were run, each with its rows.
    pub(crate) fn results(&self) -> impl Iterator<Item = (&Feed, &QueryRows)> {
        self.all.iter().filter_map(|feed| Some((feed, feed.rows.as_ref()?)))
    }

    /// Whether the writer is a feed that was not run.
    pub(crate) fn keeps(&self, writer: &Writer) -> bool {
        self.all.iter().any(|feed| feed.name == writer.name && feed.rows.is_none())
    }

    /// Starts a report, with no changes counted yet, for each feed that was run and each of `writers` whose feed is
    /// gone.
    pub(crate) fn reports(&self, writers: &[Writer]) -> Vec<FeedReport> {
        let run = self.results().map(|(feed, rows)| (&feed.name, rows.rows));
        let is_gone =
            |it: &&Writer| it.kind == WriterKind::Feed && self.all.iter().all(|feed| feed.name != it.name);
        let all = run.chain(writers.iter().filter(is_gone).map(|writer| (&writer.name, 0)));
        all.map(|(name, rows)| FeedReport { feed: name.clone(), rows, ..FeedReport::default() }).collect()
    }
}

impl Feed {
    /// Reads a feed's file. Returns `None` for a file that is no query, such as notes or a backup.
    fn at(name: String, path: PathBuf, views: &str, settings: &Settings) -> Result<Option<Self>> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sql")) {
            return Ok(None);
        }
        let table = Table::of_file(&name).ok_or_else(|| folder::unknown_table(&name))?;
        let sql = read_text(&path, &name)?;
        let key = Fingerprint::of(&(format!("{sql}{views}"), InputState::default().digest(settings))).0;
        Ok(Some(Self { name, table, sql, key, rows: None }))
    }

    fn ask(&self, session: &mut Session, problems: &mut Diagnostics) -> Option<QueryRows> {
        let mut notes = Diagnostics::default();
        let answer = session.ask(&Query { file: &self.name, sql: &self.sql }, &mut notes);
        problems.extend(notes.into_iter().map(|note| checks::of_source_note(self.table, note)));
        let rows = problems.keep(answer.and_then(|answer| QueryRows::fill(&self.name, answer)))?;
        problems.keep(checks::currency_signs(self, &rows));
        Some(rows)
    }

    /// Checks that the store has the rows of the feed in its present form. The problem is worded for `--offline`.
    fn check_loaded(&self, writers: &[Writer]) -> Result<()> {
        let remedy = "run `galley load` while its sources can be reached";
        let problem = match writers.iter().find(|writer| writer.name == self.name) {
            Some(writer) if InputState::of(writer).query == self.key => return Ok(()),
            Some(_) => {
                let message = "the feed or the settings have changed, and the store has the rows from before";
                Diagnostic::warning("feed-outdated", message, remedy)
            }
            None => Diagnostic::error("feed-not-loaded", "the feed has never been loaded", remedy),
        };
        Err(problem.at(Place::file(&self.name)))
    }
}
