//! The source `galley`: the store's tables with people's edits, and with the prices that discounts make.

pub(crate) mod prices;

use std::collections::BTreeSet;

use galley_model::{Customer, Diagnostics, Discount, Price, Settings};
use galley_store::{Transaction, View};

use crate::filter::{Dialect, Filter};
use crate::source::{RowVisitor, Source};
use crate::table::{Column, ColumnOrigin, ColumnType, Notation, StagedTable, Table};
use crate::{Result, Value};
use prices::WantedPrices;

/// The tables that say who the customers are, and what they pay and buy.
pub const CONFIDENTIAL: [&str; 3] = [DISCOUNTS, CUSTOMERS, ASSORTMENTS];
const DISCOUNTS: &str = "discounts";
const CUSTOMERS: &str = "customers";
const ASSORTMENTS: &str = "assortments";
const PRICES: &str = "prices";

/// SQLite allows 2,000 columns. A project with more fact types than this reads them from `facts`.
const MAX_FURTHER_COLUMNS: usize = 1900;
/// Stands for the unknown size of `prices`, so that a join sends it the SKUs or lists that are wanted.
const MANY_ROWS: u64 = 1_000_000;

/// One snapshot of the store.
pub struct StoreSource {
    store: Transaction,
    settings: Settings,
    /// Those of the `CONFIDENTIAL` tables that the reader may see. With `discounts` come the prices of customers' lists.
    allowed: Vec<&'static str>,
}

impl StoreSource {
    pub fn new(store: Transaction, settings: Settings, allowed: Vec<&'static str>) -> Self {
        Self { store, settings, allowed }
    }

    /// Returns a table's fixed columns, and those that the project's data adds.
    fn columns(&self, table: &str) -> Result<(&'static [&'static str], BTreeSet<String>)> {
        let (fixed, mut further): (&[&str], _) = match (view_named(table), table) {
            (Some(view), _) => (view.fixed_columns(), self.store.further_columns(view)?),
            (_, PRICES) => (&Price::COLUMNS, BTreeSet::new()),
            (_, DISCOUNTS) => (&Discount::COLUMNS, BTreeSet::new()),
            (_, CUSTOMERS) => {
                let extra = self.store.customers()?.into_iter().flat_map(|customer| customer.extra);
                (&Customer::COLUMNS, extra.map(|(name, _)| name.to_string()).collect())
            }
            _ => (&["customer", "item", "sku"], BTreeSet::new()),
        };
        further.retain(|column| !fixed.contains(&column.as_str()));
        Ok((fixed, if further.len() > MAX_FURTHER_COLUMNS { BTreeSet::new() } else { further }))
    }

    /// Visits at least the rows that pass `filter`. Each has the fixed columns, and then those in `further`.
    fn scan(
        &self,
        table: &str,
        further: &BTreeSet<String>,
        filter: &Filter,
        visit: &mut dyn FnMut(&[&str]) -> Result<()>,
    ) -> Result<()> {
        let store = &self.store;
        match (view_named(table), table) {
            (Some(view), _) => store.scan_view(view, further, visit),
            (_, PRICES) => {
                WantedPrices::of(filter).scan(store, &self.settings, self.allowed.contains(&DISCOUNTS), visit)
            }
            (_, DISCOUNTS) => store
                .discounts()?
                .iter()
                .try_for_each(|rule| visit(&rule.cells().each_ref().map(String::as_str))),
            (_, CUSTOMERS) => store.customers()?.iter().try_for_each(|customer| {
                let (cells, extra) =
                    (customer.cells(), further.iter().map(|it| customer.column(it).unwrap_or_default()));
                visit(&Vec::from_iter(cells.iter().map(String::as_str).chain(extra)))
            }),
            _ => store.assortments()?.iter().try_for_each(|(customer, goods)| {
                let [item, sku] = goods.cells();
                visit(&[customer.as_str(), item, sku])
            }),
        }
    }
}

fn view_named(table: &str) -> Option<View> {
    View::ALL.into_iter().find(|view| view.name() == table)
}

fn fixed_column(name: &str) -> Column {
    match name {
        "seq" | "amount" | "min_quantity" | "percent" => Column::new(name, ColumnType::Decimal),
        "valid_from" | "valid_to" => Column::new(name, ColumnType::Date),
        _ => text_column(name),
    }
}

/// A load has given the numbers among the texts their decimal points.
fn text_column(name: &str) -> Column {
    let origin = ColumnOrigin { writing: Notation::Numbers, ..ColumnOrigin::default() };
    Column { origin, ..Column::new(name, ColumnType::Text) }
}

impl Source for StoreSource {
    fn address(&self) -> String {
        "the project's store".to_owned()
    }

    fn names(&self) -> Vec<String> {
        let views = View::ALL.into_iter().map(View::name);
        views.chain([PRICES]).chain(self.allowed.iter().copied()).map(str::to_owned).collect()
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let Some(address) = self.names().into_iter().find(|it| it.eq_ignore_ascii_case(name)) else {
            return Ok(None);
        };
        let (fixed, further) = self.columns(&address)?;
        let columns = fixed.iter().map(|it| fixed_column(it)).chain(further.iter().map(|it| text_column(it)));
        Ok(Some(Table { address, columns: columns.collect(), whole: Vec::new(), inputs: Vec::new() }))
    }

    fn count(&mut self, table: &Table, _: &mut Diagnostics) -> Result<u64> {
        let mut count = 0;
        self.scan(&table.address, &BTreeSet::new(), &Filter::EVERY_ROW, &mut |_| {
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn estimate(&mut self, table: &Table, _: &Filter) -> Result<u64> {
        Ok(if table.address == PRICES { MANY_ROWS } else { 0 })
    }

    fn fetch(
        &mut self,
        staged: &StagedTable,
        filter: &Filter,
        _: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        let Table { address, columns, .. } = &staged.table;
        let width = self.columns(address)?.0.len();
        let further = BTreeSet::from_iter(staged.read.range(width..).map(|at| columns[*at].name.clone()));
        let value = |cell: &&str| if cell.is_empty() { Value::Null } else { Value::Text((*cell).to_owned()) };
        self.scan(address, &further, filter, &mut |cells| {
            visit(
                staged.read.range(..width).map(|at| &cells[*at]).chain(&cells[width..]).map(value).collect(),
            )
        })
    }

    fn dialect(&self) -> Option<Dialect> {
        Some(Dialect::Sqlite)
    }
}
