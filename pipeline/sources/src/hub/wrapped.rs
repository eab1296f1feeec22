//! A source that is a page wrapper. The values that a statement gives its inputs become searches.

use std::collections::BTreeSet;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics};

use super::Value;
use super::filter::{Filter, Test};
use super::scratch::Staged;
use super::source::Visit;
use super::table::{Column, Kind, Table};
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

    pub fn shown(&self) -> String {
        self.0.wrapper.definition.url.clone()
    }

    pub fn table(&self, name: &str) -> Option<Table> {
        let definition = &self.0.wrapper.definition;
        let inputs = definition.inputs.keys().map(|name| Column::new(name, Kind::Text));
        let fields = definition.fields.values().map(|field| {
            Column::new(&field.name, if field.kind == FieldKind::Price { Kind::Decimal } else { Kind::Text })
        });
        name.eq_ignore_ascii_case(TABLE).then(|| Table {
            address: TABLE.to_owned(),
            columns: inputs.chain(fields).collect(),
            whole: Vec::new(),
            inputs: (0..definition.inputs.len()).collect(),
        })
    }

    /// The rows that its examples find.
    pub fn count(&mut self, warnings: &mut Diagnostics) -> Result<u64> {
        let examples = Vec::from_iter(self.0.wrapper.examples());
        Ok(self.0.read(&examples, warnings)?.concat().len() as u64)
    }

    /// Fills in the defaults, except for inputs that the statement has `compared` in a way that gave no value:
    /// the default's rows would then pass for the answer.
    pub fn complete(&self, searches: &Searches, compared: &[usize]) -> Result<Vec<Vec<String>>> {
        let Wrapper { name: source, definition, .. } = &self.0.wrapper;
        let complete = |search: &Vec<Option<String>>| {
            let values = search.iter().zip(&definition.inputs).enumerate().map(|(at, (value, (name, input)))| {
                value.clone().or(input.default.clone().filter(|_| !compared.contains(&at))).ok_or_else(|| {
                    let message = format!("the wrapper `{source}` needs a value for its input `{name}`");
                    let remedy = format!("write `{name} = '…'` or `{name} IN (…)`, or join another table's column to it with `=`");
                    self.0.wrapper.locate(Diagnostic::error("missing-input", message, remedy), &["inputs", name])
                })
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

    /// Of the first page of each search.
    pub fn addresses(&self, searches: &[Vec<String>]) -> Result<Vec<String>> {
        searches.iter().map(|inputs| self.0.wrapper.address(inputs).map(String::from)).collect()
    }

    pub fn fetch(
        &mut self,
        staged: &Staged,
        searches: &[Vec<String>],
        warnings: &mut Diagnostics,
        visit: Visit,
    ) -> Result<()> {
        for (inputs, rows) in searches.iter().zip(self.0.read(searches, warnings)?) {
            for row in rows {
                let cells = inputs.iter().cloned().map(Some).chain(row).enumerate();
                let read = cells.filter(|(at, _)| staged.read.contains(at));
                visit(read.map(|(_, cell)| cell.map_or(Value::Null, Value::Text)).collect())?;
            }
        }
        Ok(())
    }
}
