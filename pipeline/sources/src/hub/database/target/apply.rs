//! Writes the rows that differ, and then reads every row again.

use std::collections::HashMap;

use super::Target;
use super::shape::{Row, Shape};
use super::stored::Stored;
use crate::Result;
use crate::hub::writeback::{Change, Example, Missing, Tally};
use crate::problems::quoted;

/// In one statement. MariaDB's time for an update grows with the square of it.
const BATCH_ROWS: usize = 500;
/// Well below the 16 MiB that MariaDB takes by default.
const BATCH_BYTES: usize = 1 << 20;
const EXAMPLES: usize = 10;

impl Target {
    pub(super) fn apply(&mut self, changes: &[Change]) -> Result<Vec<Tally>> {
        let mut checked = Vec::new();
        for change in changes {
            let shape = self.shape(change)?;
            checked.push((shape.rows(change)?, shape, change.missing));
        }
        let (mut tallies, mut expected) = (Vec::new(), Vec::new());
        for (rows, shape, missing) in &checked {
            let (mut tally, mut kept) = (Tally::default(), Vec::new());
            for batch in batches(&Vec::from_iter(rows)) {
                kept.extend(self.write(shape, batch, *missing, &mut tally)?);
            }
            tallies.push(tally);
            expected.push((shape, kept));
        }
        if tallies.iter().any(Tally::has_changed) {
            if self.is_postgres() {
                // Deferred triggers would otherwise run after the rows have been read.
                self.ask("SET CONSTRAINTS ALL IMMEDIATE")?;
            }
            for (shape, rows) in expected {
                batches(&rows).try_for_each(|batch| self.verify(shape, batch))?;
            }
        }
        Ok(tallies)
    }

    /// Gives the rows that were not skipped.
    fn write<'a>(
        &mut self,
        shape: &Shape,
        rows: &[&'a Row],
        missing: Missing,
        tally: &mut Tally,
    ) -> Result<Vec<&'a Row>> {
        let (mut updated, mut inserted, mut unchanged) = (Vec::new(), Vec::new(), Vec::new());
        for (&row, present) in rows.iter().zip(self.find(shape, rows)?) {
            match (&present, missing) {
                (Some(present), _) if shape.differences(present, row).next().is_none() => {
                    unchanged.push(row);
                    continue;
                }
                (Some(_), _) => updated.push(row),
                (None, Missing::Insert) => inserted.push(row),
                (None, Missing::Skip) => {
                    tally.skipped += 1;
                    continue;
                }
                (None, Missing::Error) => {
                    let remedy = "correct the key, or give the target `missing = \"insert\"` or `\"skip\"`";
                    return Err(shape.refuse(row, "is not in the table", remedy));
                }
            }
            if tally.examples.len() < EXAMPLES {
                tally.examples.push(example(shape, present.as_ref(), row));
            }
        }
        for (rows, statement) in [(&updated, Shape::update as fn(_, _) -> _), (&inserted, Shape::insert)] {
            if !rows.is_empty() {
                let done = self.driver.texts(&statement(shape, rows), 0);
                done.map_err(|failure| self.failed(Some(&shape.shown), &failure))?;
            }
        }
        tally.updated += updated.len() as u64;
        tally.inserted += inserted.len() as u64;
        tally.unchanged += unchanged.len() as u64;
        Ok([updated, inserted, unchanged].concat())
    }

    fn verify(&mut self, shape: &Shape, rows: &[&Row]) -> Result<()> {
        let remedy =
            "give the value as the column would hold it, or check the table's triggers and the other targets";
        for (row, present) in rows.iter().zip(self.find(shape, rows)?) {
            let present = present.ok_or_else(|| shape.refuse(row, "would not be in the table", remedy))?;
            if let Some(at) = shape.differences(&present, row).next() {
                let name = quoted(&shape.fields[at].column.name);
                let what = format!("would have {} in {name}, not {}", present[at].shown(), row[at].shown());
                return Err(shape.refuse(row, &what, remedy));
            }
        }
        Ok(())
    }

    /// For each of them, the table's row of the very same key.
    fn find(&mut self, shape: &Shape, rows: &[&Row]) -> Result<Vec<Option<Row>>> {
        let places: HashMap<_, _> = rows.iter().map(|row| shape.key_of(row)).zip(0..).collect();
        let (kinds, mut found) =
            (Vec::from_iter(shape.fields.iter().map(|it| it.column.kind)), vec![None; rows.len()]);
        let read = self.driver.rows(&shape.select(rows), &kinds, &mut |values| {
            let row = Vec::from_iter(values.iter().map(Stored::read));
            match places.get(&shape.key_of(&row)).map(|&at: &usize| &mut found[at]) {
                Some(place @ None) => *place = Some(row),
                Some(Some(_)) => {
                    return Err(shape.refuse(&row, "is in the table twice", "add a column to `key`"));
                }
                None => {
                    let what = "of the table is taken for a key of the query that is spelled differently";
                    return Err(shape.refuse(
                        &row,
                        what,
                        "give the key in the table's case, accents and spaces",
                    ));
                }
            }
            Ok(())
        });
        read.map_err(|failure| self.failed(Some(&shape.shown), &failure))?;
        Ok(found)
    }
}

fn batches<'a, 'b>(mut rows: &'a [&'b Row]) -> impl Iterator<Item = &'a [&'b Row]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = rows.iter().take(BATCH_ROWS).take_while(|row| {
            // MariaDB's update repeats the key for each column, so each is taken to cost a little more.
            bytes += row.iter().map(|Stored(text)| text.as_ref().map_or(0, String::len) + 64).sum::<usize>();
            bytes <= BATCH_BYTES
        });
        let count = fitting.count().max(1);
        rows.split_off(..count)
    })
}

fn example(shape: &Shape, present: Option<&Row>, row: &Row) -> Example {
    let words = match present {
        None => Vec::from_iter(
            ["new".to_owned()].into_iter().chain(shape.written().map(|at| shape.named(row, at))),
        ),
        Some(present) => Vec::from_iter(
            shape
                .differences(present, row)
                .map(|at| format!("{} → {}", shape.named(present, at), row[at].shown())),
        ),
    };
    Example { key: shape.key_in_words(row), change: words.join(", ") }
}
