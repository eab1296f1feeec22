//! Views, which are the queries in feeds/views/, and the cells of a table as a table of their own.
//!
//! Before a statement is compiled, each `views.NAME` and `cells."SOURCE.TABLE"` in it is worked out and kept in a
//! temporary database. That happens once in a session, however many statements read the result.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use galley_model::file::read_text;
use galley_model::{Diagnostic, Diagnostics, Place};
use galley_tabular::folder::entries;
use rusqlite::params_from_iter;

use crate::answer::Cursor;
use crate::filter::Filter;
use crate::scratch::Scratch;
use crate::source::{RowVisitor, Source};
use crate::table::{Column, ColumnType, StagedTable, Table, quote_name};
use crate::{Answer, Query, Result, Session, Value, sql};

pub const FOLDER: &str = "feeds/views";
const VIEWS: &str = "views";
const CELLS: &str = "cells";

/// What a session has worked out so far.
#[derive(Default)]
pub(crate) struct Views {
    /// The tables of the sources `views` and `cells`.
    sources: BTreeMap<&'static str, Results>,
    /// The files of the views that are being worked out, outermost first.
    under_way: Vec<String>,
}

/// A source of results, by their names in lower case.
#[derive(Clone, Default)]
struct Results(BTreeMap<String, Arc<StoredRows>>);

struct StoredRows {
    columns: Vec<Column>,
    count: u64,
    scratch: Mutex<Scratch>,
}

/// Reads a project's views, each with the path of its file in the project.
pub fn read_all(project: &Path) -> Result<Vec<(String, String)>> {
    let queries = entries(project, FOLDER)?.into_iter().filter(|(file, _)| name_of(file).is_some());
    queries.map(|(file, path)| read_text(&path, &file).map(|sql| (file, sql))).collect()
}

fn name_of(file: &str) -> Option<String> {
    Some(file.strip_prefix(FOLDER)?.strip_prefix('/')?.to_lowercase().strip_suffix(".sql")?.to_owned())
}

impl Session<'_> {
    /// Works out the views and the tables of cells that a statement names. A node's caller sees neither.
    pub(crate) fn prepare_views(&mut self, sql: &str, warnings: &mut Diagnostics) -> Result<()> {
        if self.sources.provider.serves_caller() {
            return Ok(());
        }
        for tokens in sql::flat_tokens(sql).windows(3).filter(|tokens| tokens[1].is(".")) {
            let source = [VIEWS, CELLS].into_iter().find(|source| tokens[0].spells(source));
            let Some((source, name)) = source.zip(tokens[2].name()) else { continue };
            let key = name.to_lowercase();
            if self.sources.provider.names()?.iter().any(|own| own.eq_ignore_ascii_case(source))
                || self.views.sources.get(source).is_some_and(|results| results.0.contains_key(&key))
            {
                continue;
            }
            let rows = if source == VIEWS { self.view(&key, warnings)? } else { self.cells(name, warnings)? };
            let results = self.views.sources.entry(source).or_default();
            results.0.extend(rows.map(|rows| (key, Arc::new(rows))));
            self.sources.add_builtin(source, Box::new(results.clone()));
        }
        Ok(())
    }

    fn view(&mut self, name: &str, warnings: &mut Diagnostics) -> Result<Option<StoredRows>> {
        let mut all = read_all(self.project())?.into_iter();
        let Some((file, sql)) = all.find(|(file, _)| name_of(file).as_deref() == Some(name)) else {
            return Ok(None);
        };
        if self.views.under_way.contains(&file) {
            let message =
                format!("the view reads itself: {} reads {file}", self.views.under_way.join(" reads "));
            let remedy = "have one of these views read the source instead";
            return Err(Diagnostic::error("invalid-query", message, remedy).at(Place::file(file)));
        }
        self.views.under_way.push(file.clone());
        let answer = self.ask(&Query { file: &file, sql: &sql }, warnings);
        self.views.under_way.pop();
        let mut answer = answer?;
        answer.check_distinct_columns()?;
        let rows = StoredRows::fill(columns_of(&answer), |insert| answer.each_row(|row| insert(row)));
        rows.map(Some)
    }

    /// Makes a row of each cell of `table` that is neither empty nor hidden.
    fn cells(&mut self, table: &str, warnings: &mut Diagnostics) -> Result<Option<StoredRows>> {
        let Some((source, name)) = table.split_once('.') else { return Ok(None) };
        let sql = format!("SELECT * FROM {}.{}", quote_name(source), quote_name(name));
        let mut answer =
            self.ask(&Query { file: &format!("{CELLS}.{}", quote_name(table)), sql: &sql }, warnings)?;
        let titles = columns_of(&answer);
        let columns = ["row", "position", "title", "value"].map(|name| Column::new(name, ColumnType::Any));
        let mut number = 0;
        let rows = StoredRows::fill(columns.into(), |insert| {
            answer.each_row(|row| {
                number += 1;
                for (position, (column, value)) in (1..).zip(titles.iter().zip(row)) {
                    if *value != Value::Null && !column.origin.is_hidden {
                        let title = Value::Text(column.name.clone());
                        insert(&[Value::Integer(number), Value::Integer(position), title, value.clone()])?;
                    }
                }
                Ok(())
            })
        });
        rows.map(Some)
    }
}

/// Describes the columns of a result. One that comes straight from a table keeps what is known of it there.
fn columns_of(answer: &Answer) -> Vec<Column> {
    let columns = answer.columns().iter().zip(answer.origins()).zip(&answer.signature.are_decimal);
    let describe = |(at, ((name, origin), is_decimal)): (usize, ((&String, &Option<_>), &bool))| {
        let mut column = Column::new(name, if *is_decimal { ColumnType::Decimal } else { ColumnType::Any });
        column.origin = origin.clone().unwrap_or_default();
        column.origin.is_hidden |= answer.lost_origins().hidden.contains(&at);
        column
    };
    columns.enumerate().map(describe).collect()
}

impl StoredRows {
    fn fill(
        columns: Vec<Column>,
        produce: impl FnOnce(&mut dyn FnMut(&[Value]) -> Result<()>) -> Result<()>,
    ) -> Result<Self> {
        let (scratch, mut count) = (Scratch::new()?, 0);
        let names = Vec::from_iter(columns.iter().map(|column| column.name.as_str()));
        let list = Vec::from_iter(names.iter().map(|name| quote_name(name))).join(", ");
        scratch.run(&format!("BEGIN; CREATE TABLE result ({list})"))?;
        let mut inserter = scratch.inserter("result", &names)?;
        produce(&mut |row| {
            count += 1;
            inserter.insert(params_from_iter(row))
        })?;
        drop(inserter);
        scratch.run("COMMIT")?;
        Ok(Self { columns, count, scratch: Mutex::new(scratch) })
    }
}

impl Source for Results {
    fn address(&self) -> String {
        FOLDER.to_owned()
    }

    fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        Ok(self.0.get_key_value(&name.to_lowercase()).map(|(address, rows)| Table {
            address: address.clone(),
            columns: rows.columns.clone(),
            whole: Vec::new(),
            inputs: Vec::new(),
        }))
    }

    fn count(&mut self, table: &Table, _: &mut Diagnostics) -> Result<u64> {
        self.estimate(table, &Filter::EVERY_ROW)
    }

    fn estimate(&mut self, table: &Table, _: &Filter) -> Result<u64> {
        Ok(self.0[&table.address].count)
    }

    fn fetch(
        &mut self,
        staged: &StagedTable,
        _: &Filter,
        _: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        let scratch = self.0[&staged.table.address].scratch.lock().unwrap_or_else(PoisonError::into_inner);
        // The rowid keeps the statement valid when no column is read.
        let names = String::from_iter(staged.read_columns().map(|column| format!(", {}", column.sql)));
        let sql = format!("SELECT _rowid_{names} FROM result ORDER BY 1");
        Cursor::new(&scratch, FOLDER, &sql)?.each_row(&[], |row| visit(row[1..].to_vec()))
    }
}
