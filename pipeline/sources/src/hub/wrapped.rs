//! A source that is a page wrapper. The values that a statement gives its inputs become searches.

use std::collections::BTreeSet;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics};

use super::filter::{Filter, Test};
use super::scratch::Staged;
use super::source::{Source, Visit};
use super::table::{Column, Kind, Table};
use super::{Step, Value};
use crate::wrap::{Crawler, FieldKind, TABLE, Wrapper};
use crate::{Result, limits};

/// More than any wrapper may make, which bounds the work of counting them.
pub const TOO_MANY_SEARCHES: usize = 1 << 16;

pub struct Wrapped(Crawler);

/// Each has a value, or none yet, for every input. The inputs are the table's first columns.
#[derive(Clone, Default)]
pub struct Searches(BTreeSet<Vec<Option<String>>>);

impl Searches {
    /// Those that give at least the rows which pass `filter`.
    pub fn of(filter: &Filter, inputs: usize) -> Self {
        let open = || Self([vec![None; inputs]].into());
        match filter {
            Filter::All(filters) => filters.iter().fold(open(), |all, it| all.and(&Self::of(it, inputs))),
            Filter::Any(filters) if !filters.is_empty() => {
                Self(filters.iter().flat_map(|it| Self::of(it, inputs).0).take(TOO_MANY_SEARCHES).collect())
            }
            Filter::Test(column, Test::In(values)) if *column < inputs => open().with(*column, values),
            _ => open(),
        }
    }

    fn and(&self, other: &Self) -> Self {
        let both = |a: &Vec<Option<String>>, b: &Vec<Option<String>>| {
            let values = a
                .iter()
                .zip(b)
                .map(|(a, b)| (a.is_none() || b.is_none() || a == b).then(|| a.clone().or(b.clone())));
            values.collect::<Option<_>>()
        };
        Self(
            self.0
                .iter()
                .flat_map(|a| other.0.iter().filter_map(|b| both(a, b)))
                .take(TOO_MANY_SEARCHES)
                .collect(),
        )
    }

    pub fn lack(&self, input: usize) -> bool {
        self.0.iter().any(|search| search.get(input).is_some_and(Option::is_none))
    }

    /// The filter of which they are the searches. An input that is left open will have its default, unless the
    /// statement has `compared` it.
    pub fn filter_for(&self, staged: &Staged, compared: &[usize]) -> Result<Filter> {
        if let Some(input) = compared.iter().find(|input| self.lack(**input)) {
            return Err(missing_input(&staged.source, &staged.table.columns[*input].name));
        }
        let tests = |search: &Vec<Option<String>>| {
            let values = search.iter().enumerate().filter_map(|(at, value)| Some((at, value.clone()?)));
            Filter::all(values.map(|(at, value)| Filter::Test(at, Test::In(vec![Value::Text(value)]))))
        };
        Ok(match self.0.len() {
            0 => Filter::Test(0, Test::In(Vec::new())),
            _ => Filter::Any(self.0.iter().map(tests).collect()),
        })
    }

    /// With each of `values` wherever the input has none yet.
    pub fn with(&self, input: usize, values: &[Value]) -> Self {
        let texts = BTreeSet::from_iter(
            values.iter().filter(|it| !matches!(it, Value::Null | Value::Blob(_))).map(Value::text),
        );
        let filled = |search: &Vec<Option<String>>| match search[input] {
            Some(_) => vec![search.clone()],
            None => Vec::from_iter(texts.iter().map(|text| {
                let mut search = search.clone();
                search[input] = Some(text.to_string());
                search
            })),
        };
        Self(self.0.iter().flat_map(filled).take(TOO_MANY_SEARCHES).collect())
    }
}

impl Wrapped {
    pub fn open(project: &Path, name: &str) -> Result<Self> {
        Ok(Self(Crawler::new(project, Wrapper::open(project, name)?)))
    }

    /// Fills in the defaults, except for inputs that the statement has `compared` in a way that gave no value:
    /// the default's rows would then pass for the answer.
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

fn missing_input(source: &str, name: &str) -> Diagnostic {
    let message = format!("the wrapper `{source}` needs a value for its input `{name}`");
    let remedy =
        format!("write `{name} = '…'` or `{name} IN (…)`, or join another table's column to it with `=`");
    Diagnostic::error("missing-input", message, remedy)
}

impl Source for Wrapped {
    fn address(&self) -> String {
        self.0.wrapper.definition.url.clone()
    }

    fn names(&self) -> Vec<String> {
        vec![TABLE.to_owned()]
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let definition = &self.0.wrapper.definition;
        let inputs = definition.inputs.keys().map(|name| Column::new(name, Kind::Text));
        let fields = definition.fields.values().map(|field| {
            Column::new(&field.name, if field.kind == FieldKind::Price { Kind::Decimal } else { Kind::Text })
        });
        Ok(name.eq_ignore_ascii_case(TABLE).then(|| Table {
            address: TABLE.to_owned(),
            columns: inputs.chain(fields).collect(),
            whole: Vec::new(),
            inputs: (0..definition.inputs.len()).collect(),
        }))
    }

    /// The rows that its examples find.
    fn count(&mut self, _: &Table, warnings: &mut Diagnostics) -> Result<u64> {
        let examples = Vec::from_iter(self.0.wrapper.examples());
        Ok(self.0.read(&examples, warnings)?.concat().len() as u64)
    }

    /// A site cannot be asked.
    fn estimate(&mut self, _: &Table, _: &Filter) -> Result<u64> {
        Ok(0)
    }

    fn search(&self, staged: &Staged, searches: &Searches, compared: &[usize]) -> Result<Filter> {
        self.complete(searches, compared)?;
        searches.filter_for(staged, compared)
    }

    fn explain(&self, _: &Table, filter: &Filter, step: &mut Step) -> Result<()> {
        for inputs in self.searches(filter)? {
            step.requests.push(self.0.wrapper.address(&inputs)?.into());
        }
        Ok(())
    }

    fn fetch(
        &mut self,
        staged: &Staged,
        filter: &Filter,
        warnings: &mut Diagnostics,
        visit: Visit,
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
