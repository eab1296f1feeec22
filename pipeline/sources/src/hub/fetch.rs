//! Fills the scratch database in rounds. A database's table waits while another table may yet give it keys.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use galley_model::{Diagnostic, Diagnostics};
use serde::Serialize;

use super::Value;
use super::decimal::Digits;
use super::filter::{Dialect, MOST_KEYS, Test};
use super::scratch::{Scratch, Staged};
use super::source::{Source, Sources};
use super::sql::{Link, Need};
use super::table::Column;
use crate::Result;

const BATCH_ROWS: usize = 2000;
const BATCH_BYTES: usize = 1 << 20;
/// Looking a row up by its key costs about as much as reading this many in a row.
const KEY_COST: u64 = 2;

/// How one table was fetched.
#[derive(Clone, Serialize)]
pub struct Step {
    /// From 1. The tables of one round are fetched at the same time, if their sources differ.
    pub round: usize,
    pub table: String,
    pub columns: Vec<String>,
    /// The conditions that its source applied, in the source's own SQL.
    pub filter: Option<String>,
    pub keys: Option<Keys>,
    pub estimated_rows: u64,
    pub rows: u64,
}

/// The values that a source was sent, so that it returned only the rows that have them.
#[derive(Clone, Serialize)]
pub struct Keys {
    pub column: String,
    pub from: String,
    pub count: u64,
    #[serde(skip)]
    sql: String,
}

/// A table that is still to be fetched, with the best way known so far.
struct Job<'a> {
    table: usize,
    dialect: Option<Dialect>,
    /// Those whose keys are not in yet.
    links: Vec<&'a Link>,
    step: Step,
}

pub fn fill(
    scratch: &Scratch,
    needs: &[Need],
    sources: &mut Sources,
    warnings: &mut Diagnostics,
) -> Result<Vec<Step>> {
    let jobs = scratch.tables.iter().zip(needs).enumerate();
    let jobs =
        jobs.map(|(table, (staged, need))| Job::new(table, staged, need, sources.open(&staged.source)?));
    let (mut waiting, mut steps) = (jobs.collect::<Result<Vec<_>>>()?, Vec::new());
    scratch.run("BEGIN")?;
    for round in 1.. {
        let mut ready: Vec<_> = waiting.extract_if(.., |job| job.links.is_empty()).collect();
        if ready.is_empty() {
            let smallest = (0..waiting.len()).min_by_key(|at| waiting[*at].step.estimated_rows);
            let Some(smallest) = smallest else { break };
            ready.push(waiting.remove(smallest));
        }
        run(&mut ready, scratch, sources, warnings)?;
        for job in &mut waiting {
            let is_in = |link: &mut &Link| ready.iter().any(|done| done.table == link.from.0);
            for link in Vec::from_iter(job.links.extract_if(.., is_in)) {
                job.consider(link, scratch, needs)?;
            }
        }
        steps.extend(ready.into_iter().map(|job| Step { round, ..job.step }));
    }
    scratch.run("COMMIT")?;
    Ok(steps)
}

impl<'a> Job<'a> {
    fn new(table: usize, staged: &Staged, need: &'a Need, source: &mut Source) -> Result<Self> {
        let dialect = source.dialect();
        let filter = dialect.and_then(|dialect| need.filter.sql(&staged.table.columns, dialect));
        let step = Step {
            round: 0,
            table: format!("{}.{}", staged.source, staged.name),
            columns: staged.read_columns().map(|column| column.name.clone()).collect(),
            estimated_rows: source.estimate(&staged.table, filter.as_deref())?,
            filter,
            keys: None,
            rows: 0,
        };
        let links = need.links.iter().filter(|link| dialect.is_some() && link.from.0 != table).collect();
        Ok(Self { table, dialect, links, step })
    }

    /// Takes the keys of a table that has been fetched, if they promise fewer rows.
    fn consider(&mut self, link: &Link, scratch: &Scratch, needs: &[Need]) -> Result<()> {
        let (column, other) =
            (&scratch.tables[self.table].table.columns[link.column], &scratch.tables[link.from.0]);
        let copied = Vec::from_iter(other.table.columns.iter().map(|it| Column::new(&it.name, it.kind)));
        let filter = needs[link.from.0].filter.sql(&copied, Dialect::Sqlite);
        let most = match &self.step.keys {
            Some(keys) => keys.count,
            None => (self.step.estimated_rows / KEY_COST).min(MOST_KEYS as u64),
        };
        let keys = scratch.keys(link.from, filter.as_deref(), most + 1)?;
        let count = keys.len() as u64;
        let has_other_spellings =
            link.is_by_value && keys.iter().any(|key| Digits::of(&key.text()).is_some());
        if count <= most
            && !has_other_spellings
            && let Some(sql) = self.dialect.and_then(|dialect| Test::In(keys).sql(column, dialect))
        {
            let from = format!("{}.{}.{}", other.source, other.name, other.table.columns[link.from.1].name);
            self.step.keys = Some(Keys { column: column.name.clone(), from, count, sql });
            self.step.estimated_rows = count;
        }
        Ok(())
    }

    fn condition(&self) -> Option<String> {
        let conditions = self.step.filter.iter().chain(self.step.keys.iter().map(|keys| &keys.sql));
        conditions.cloned().reduce(|a, b| format!("{a} AND {b}"))
    }
}

enum Message {
    /// For the job at this position.
    Rows(usize, Vec<Vec<Value>>),
    Finished(Result<Diagnostics>),
}

/// One thread reads each source, and this one stores what they send.
fn run(jobs: &mut [Job], scratch: &Scratch, sources: &mut Sources, warnings: &mut Diagnostics) -> Result<()> {
    let mut orders = BTreeMap::<&str, Vec<_>>::new();
    for (at, job) in jobs.iter().enumerate() {
        let staged = &scratch.tables[job.table];
        orders.entry(&staged.source).or_default().push((at, staged, job.condition()));
    }
    thread::scope(|scope| {
        let (sender, messages) = mpsc::sync_channel(4);
        for (name, source) in sources.opened() {
            let (Some(orders), sender) = (orders.remove(name), sender.clone()) else { continue };
            scope.spawn(move || {
                for (at, staged, condition) in orders {
                    let result = send(source, (at, staged), condition.as_deref(), &sender);
                    if sender.send(Message::Finished(result)).is_err() {
                        return;
                    }
                }
            });
        }
        drop(sender);
        for message in messages {
            match message {
                Message::Rows(at, rows) => {
                    jobs[at].step.rows += rows.len() as u64;
                    scratch.insert(&scratch.tables[jobs[at].table], &rows)?;
                }
                Message::Finished(result) => warnings.extend(result?),
            }
        }
        Ok(())
    })
}

fn send(
    source: &mut Source,
    (at, staged): (usize, &Staged),
    condition: Option<&str>,
    sender: &SyncSender<Message>,
) -> Result<Diagnostics> {
    let (mut batch, mut bytes, mut warnings) = (Vec::new(), 0, Diagnostics::default());
    let hand_over = |batch| {
        sender.send(Message::Rows(at, batch)).map_err(|_| {
            Diagnostic::error(
                "query-failed",
                "the query was given up, because another source failed",
                "mend that source",
            )
        })
    };
    source.fetch(staged, condition, &mut warnings, &mut |row| {
        let size = |value: &Value| match value {
            Value::Text(text) => text.len(),
            Value::Blob(bytes) => bytes.len(),
            _ => 0,
        };
        bytes += row.iter().map(size).sum::<usize>();
        batch.push(row);
        if batch.len() < BATCH_ROWS && bytes < BATCH_BYTES {
            return Ok(());
        }
        bytes = 0;
        hand_over(std::mem::take(&mut batch))
    })?;
    hand_over(batch)?;
    Ok(warnings)
}
