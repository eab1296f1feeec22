//! Fills the staged tables from their sources, in rounds.
//!
//! A table that is joined to another waits for that one, because its source can then be asked for only the rows with
//! matching keys. A page wrapper waits likewise for the values of its inputs. When every remaining table is waiting,
//! the smallest is fetched without keys. Within a round, each source is read on its own thread.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use galley_model::{Diagnostic, Diagnostics};
use serde::Serialize;

use crate::decimal::Digits;
use crate::filter::{Dialect, Filter, MAX_KEYS, Test};
use crate::searches::{Searches, TOO_MANY_SEARCHES};
use crate::source::Source;
use crate::sources::Sources;
use crate::sql::{KeyLink, NeededRows};
use crate::staging::Staging;
use crate::table::{StagedTable, Table};
use crate::{Result, Value};

const BATCH_ROWS: usize = 2000;
const BATCH_BYTES: usize = 1 << 20;
/// Looking a row up by its key costs about as much as reading this many rows in sequence.
const KEY_COST: u64 = 2;

/// Records how one table was fetched, for `--explain`.
#[derive(Clone, Serialize)]
pub struct FetchStep {
    /// The round, counted from 1. The tables of one round are fetched at the same time, if their sources differ.
    pub round: usize,
    pub table: String,
    pub columns: Vec<String>,
    /// The conditions that its source applied, in the source's own SQL.
    pub filter: Option<String>,
    pub keys: Option<Keys>,
    /// For a page wrapper, the address of each search.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<String>,
    /// For a source that has several, the replica that each part was read from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<String>,
    /// The predicates of the parts that cannot have any of the rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    pub estimated_rows: u64,
    pub rows: u64,
}

/// The values that a source was sent, so that it returned only the rows that have them.
#[derive(Clone, Serialize)]
pub struct Keys {
    pub column: String,
    pub from: String,
    pub count: u64,
}

/// A table that is still to be fetched, with the best way known so far.
struct Job<'a> {
    table: usize,
    dialect: Option<Dialect>,
    /// The part of the needed filter that the source can apply.
    filter: Filter,
    keys: Filter,
    /// The joins to tables that have not been fetched yet.
    links: Vec<&'a KeyLink>,
    /// The searches to make, if this is a page wrapper that has inputs.
    searches: Option<Searches>,
    need: &'a NeededRows,
    step: FetchStep,
}

/// Fetches the rows in `needs`, which has an entry for each staged table.
pub fn fill(
    staging: &Staging,
    needs: &[NeededRows],
    sources: &mut Sources,
    warnings: &mut Diagnostics,
) -> Result<Vec<FetchStep>> {
    let jobs = staging.tables.iter().zip(needs).enumerate();
    let jobs = jobs
        .map(|(table, (staged, need))| Job::new(table, staged, need, sources.open(&staged.source)?.as_mut()));
    let (mut waiting, mut steps) = (jobs.collect::<Result<Vec<_>>>()?, Vec::new());
    staging.scratch.run("BEGIN")?;
    for round in 1.. {
        let mut ready: Vec<_> = waiting.extract_if(.., |job| job.links.is_empty()).collect();
        if ready.is_empty() {
            let smallest = (0..waiting.len())
                .min_by_key(|at| (waiting[*at].searches.is_some(), waiting[*at].step.estimated_rows));
            let Some(smallest) = smallest else { break };
            ready.push(waiting.remove(smallest));
        }
        run_round(&mut ready, staging, sources, warnings)?;
        for job in &mut waiting {
            let is_in = |link: &mut &KeyLink| ready.iter().any(|done| done.table == link.from.table);
            for link in Vec::from_iter(job.links.extract_if(.., is_in)) {
                job.consider_keys(link, staging, needs)?;
            }
        }
        steps.extend(ready.into_iter().map(|job| FetchStep { round, ..job.step }));
    }
    staging.scratch.run("COMMIT")?;
    Ok(steps)
}

impl<'a> Job<'a> {
    fn new(
        table: usize,
        staged: &StagedTable,
        need: &'a NeededRows,
        source: &mut dyn Source,
    ) -> Result<Self> {
        let Table { columns, inputs, .. } = &staged.table;
        let dialect = source.dialect().filter(|_| inputs.is_empty());
        let filter = dialect.map_or(Filter::EVERY_ROW, |dialect| need.filter.within(columns, dialect));
        let step = FetchStep {
            round: 0,
            table: format!("{}.{}", staged.source, staged.name),
            columns: staged.read_columns().map(|column| column.name.clone()).collect(),
            estimated_rows: source.estimate(&staged.table, &filter)?,
            filter: dialect.and_then(|dialect| filter.sql(columns, dialect)),
            keys: None,
            requests: Vec::new(),
            sites: Vec::new(),
            skipped: Vec::new(),
            rows: 0,
        };
        let searches = (!inputs.is_empty()).then(|| Searches::of(&need.filter, inputs.len()));
        let takes =
            |link: &KeyLink| dialect.is_some() || searches.as_ref().is_some_and(|it| it.lack(link.column));
        let links = need.links.iter().filter(|link| takes(link) && link.from.table != table).collect();
        Ok(Self { table, dialect, filter, keys: Filter::EVERY_ROW, links, searches, need, step })
    }

    /// Takes the keys of a table that has been fetched, if they promise fewer rows.
    fn consider_keys(&mut self, link: &KeyLink, staging: &Staging, needs: &[NeededRows]) -> Result<()> {
        let (column, other) =
            (&staging.tables[self.table].table.columns[link.column], &staging.tables[link.from.table]);
        let filter = needs[link.from.table].filter.sql(&other.table.plain_columns(), Dialect::Sqlite);
        if let Some(searches) = &mut self.searches {
            *searches = searches
                .with(link.column, &staging.keys(link.from, filter.as_deref(), TOO_MANY_SEARCHES as u64)?);
            self.links.retain(|link| searches.lack(link.column));
            return Ok(());
        }
        let most = match &self.step.keys {
            Some(keys) => keys.count,
            None => (self.step.estimated_rows / KEY_COST).min(MAX_KEYS as u64),
        };
        let keys = staging.keys(link.from, filter.as_deref(), most + 1)?;
        let count = keys.len() as u64;
        let has_other_spellings =
            link.is_by_value && keys.iter().any(|key| Digits::of(&key.text()).is_some());
        let test = Test::In(keys);
        if count <= most
            && !has_other_spellings
            && self.dialect.is_some_and(|it| test.sql(column, it).is_some())
        {
            let from =
                format!("{}.{}.{}", other.source, other.name, other.table.columns[link.from.column].name);
            self.step.keys = Some(Keys { column: column.name.clone(), from, count });
            self.keys = Filter::Test(link.column, test);
            self.step.estimated_rows = count;
        }
        Ok(())
    }

    /// Returns the filter to send to the source.
    fn request(&self, staged: &StagedTable, source: &dyn Source) -> Result<Filter> {
        match &self.searches {
            Some(searches) => source.search(staged, searches, &self.need.compared),
            None => Ok(Filter::all([self.filter.clone(), self.keys.clone()])),
        }
    }
}

enum Message {
    /// A batch of rows for the job at this position.
    Rows(usize, Vec<Vec<Value>>),
    Finished(Result<Diagnostics>),
}

/// Fetches the tables of one round. Each source is read on its own thread, and this thread stores the rows.
fn run_round(
    jobs: &mut [Job],
    staging: &Staging,
    sources: &mut Sources,
    warnings: &mut Diagnostics,
) -> Result<()> {
    let (mut filters, mut requests) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
    for (at, job) in jobs.iter().enumerate() {
        let staged = &staging.tables[job.table];
        filters.push(job.request(staged, sources.open(&staged.source)?.as_ref())?);
        requests.entry(&staged.source).or_default().push((at, staged));
    }
    let cancellation = sources.cancellation.clone();
    thread::scope(|scope| {
        let (sender, messages) = mpsc::sync_channel(4);
        for (name, source) in sources.opened() {
            let (Some(requests), sender, filters) = (requests.remove(name), sender.clone(), &filters) else {
                continue;
            };
            scope.spawn(move || {
                for (at, staged) in requests {
                    let result = send_rows(source.as_mut(), at, staged, &filters[at], &sender);
                    if sender.send(Message::Finished(result)).is_err() {
                        return;
                    }
                }
            });
        }
        drop(sender);
        for message in messages {
            cancellation.check()?;
            match message {
                Message::Rows(at, rows) => {
                    jobs[at].step.rows += rows.len() as u64;
                    staging.insert(&staging.tables[jobs[at].table], &rows)?;
                }
                Message::Finished(result) => warnings.extend(result?),
            }
        }
        Ok(())
    })?;
    jobs.iter_mut().zip(&filters).try_for_each(|(job, filter)| {
        let staged = &staging.tables[job.table];
        sources.open(&staged.source)?.explain(&staged.table, filter, &mut job.step)
    })
}

fn send_rows(
    source: &mut dyn Source,
    job: usize,
    staged: &StagedTable,
    filter: &Filter,
    sender: &SyncSender<Message>,
) -> Result<Diagnostics> {
    let (mut batch, mut bytes, mut warnings) = (Vec::new(), 0, Diagnostics::default());
    let hand_over = |batch| {
        sender.send(Message::Rows(job, batch)).map_err(|_| {
            Diagnostic::error(
                "query-failed",
                "the query was given up, because another source failed",
                "mend that source",
            )
        })
    };
    let visit = &mut |row: Vec<Value>| {
        bytes += row.iter().map(Value::bytes).sum::<usize>();
        batch.push(row);
        if batch.len() < BATCH_ROWS && bytes < BATCH_BYTES {
            return Ok(());
        }
        bytes = 0;
        hand_over(std::mem::take(&mut batch))
    };
    source.fetch(staged, filter, &mut warnings, visit)?;
    hand_over(batch)?;
    Ok(warnings)
}
