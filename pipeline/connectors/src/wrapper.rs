//! A source that is a page wrapper. The values that a statement gives its inputs become searches.

use std::collections::BTreeSet;
use std::path::Path;

use galley_model::{Diagnostics, limits};
use galley_query::filter::Filter;
use galley_query::searches::{Searches, missing_input};
use galley_query::source::{RowVisitor, Source};
use galley_query::table::{Column, ColumnType, StagedTable, Table};
use galley_query::{Cancellation, FetchStep, Value};
use galley_scrape::{Crawler, FieldKind, TABLE, Wrapper};

use crate::Result;

/// A page wrapper, as a source with one table.
pub struct WrapperSource(Crawler);

impl WrapperSource {
    pub fn open(project: &Path, name: &str) -> Result<Self> {
        Ok(Self(Crawler::new(project, Wrapper::open(project, name)?)))
    }

    /// Fills in the defaults of inputs without a value. That is an error for an input that the statement has
    /// `compared`, since the default's rows would pass for the answer.
    fn complete(&self, searches: &Searches, compared: &[usize]) -> Result<Vec<Vec<String>>> {
        let Wrapper { name: source, definition, .. } = &self.0.wrapper;
        let complete = |search: &Vec<Option<String>>| {
            let values =
                search.iter().zip(&definition.inputs).enumerate().map(|(at, (value, (name, input)))| {
                    value
                        .clone()
                        .or(input.default.clone().filter(|_| !compared.contains(&at)))
                        .ok_or_else(|| self.0.wrapper.locate(missing_input(source, name), &["inputs", name]))
                });
            values.collect::<Result<Vec<_>>>()
        };
        let most = definition.max_searches();
        if searches.0.len() > most {
            let message = format!("the query would search the site of `{source}` over {most} times");
            let problem = limits::exceeded(
                message,
                "give its inputs fewer values, or raise the wrapper's `max_searches`",
            );
            return Err(self.0.wrapper.locate(problem, &["max_searches"]));
        }
        Ok(Vec::from_iter(searches.0.iter().map(complete).collect::<Result<BTreeSet<_>>>()?))
    }

    fn searches(&self, filter: &Filter) -> Result<Vec<Vec<String>>> {
        self.complete(&Searches::of(filter, self.0.wrapper.definition.inputs.len()), &[])
    }
}

impl Source for WrapperSource {
    fn address(&self) -> String {
        self.0.wrapper.definition.url.clone()
    }

    fn names(&self) -> Vec<String> {
        vec![TABLE.to_owned()]
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let definition = &self.0.wrapper.definition;
        let inputs = definition.inputs.keys().map(|name| Column::new(name, ColumnType::Text));
        let fields = definition.fields.values().map(|field| {
            Column::new(
                &field.name,
                if field.kind == FieldKind::Price { ColumnType::Decimal } else { ColumnType::Text },
            )
        });
        Ok(name.eq_ignore_ascii_case(TABLE).then(|| Table {
            address: TABLE.to_owned(),
            columns: inputs.chain(fields).collect(),
            whole: Vec::new(),
            inputs: (0..definition.inputs.len()).collect(),
        }))
    }

    /// Counts the rows that the wrapper's example searches find.
    fn count(&mut self, _: &Table, warnings: &mut Diagnostics) -> Result<u64> {
        let examples = Vec::from_iter(self.0.wrapper.examples());
        Ok(self.0.read(&examples, warnings)?.concat().len() as u64)
    }

    /// A web site cannot tell how many rows it has.
    fn estimate(&mut self, _: &Table, _: &Filter) -> Result<u64> {
        Ok(0)
    }

    fn stop_on(&mut self, cancellation: &Cancellation) {
        self.0.stop_when(cancellation.watcher());
    }

    fn search(&self, staged: &StagedTable, searches: &Searches, compared: &[usize]) -> Result<Filter> {
        self.complete(searches, compared)?;
        searches.filter_for(staged, compared)
    }

    fn explain(&self, _: &Table, filter: &Filter, step: &mut FetchStep) -> Result<()> {
        for inputs in self.searches(filter)? {
            step.requests.push(self.0.wrapper.address(&inputs)?.into());
        }
        Ok(())
    }

    fn fetch(
        &mut self,
        staged: &StagedTable,
        filter: &Filter,
        warnings: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        let searches = self.searches(filter)?;
        for (inputs, rows) in searches.iter().zip(self.0.read(&searches, warnings)?) {
            for row in rows {
                let cells = inputs.iter().cloned().map(Some).chain(row);
                visit(
                    staged.narrowed(0.., cells.map(|cell| cell.map_or(Value::Null, Value::Text)).collect()),
                )?;
            }
        }
        Ok(())
    }
}
