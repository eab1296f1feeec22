//! The store's content as plain tables of text, with the names and columns that SQL fragments and queries see.
//! Prices are not among them, since discounts add to those that the store has.

use std::collections::BTreeSet;

use galley_model::{Package, PartName, Restricted};

use crate::edits::Layer;
use crate::pack::{self, Row};
use crate::read::Keys;
use crate::rows::OUTLINE_ORIGIN;
use crate::{ItemRow, Result, Scope, StoreTable, Transaction};

/// A table of merged rows with people's edits applied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    Items,
    Facts,
    Packages,
    Restrictions,
    Phrases,
    Outline,
    Suppressions,
}

impl View {
    pub const ALL: [Self; 7] = [
        Self::Items,
        Self::Facts,
        Self::Packages,
        Self::Restrictions,
        Self::Phrases,
        Self::Outline,
        Self::Suppressions,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Items => "items",
            Self::Facts => "facts",
            Self::Packages => "packages",
            Self::Restrictions => "restrictions",
            Self::Phrases => "phrases",
            Self::Outline => "outline",
            Self::Suppressions => "suppressions",
        }
    }

    /// Returns the columns that the view has in every project.
    pub fn fixed_columns(self) -> &'static [&'static str] {
        match self {
            Self::Items => &["id", "kind", "parent", "seq", "sort", "table", "status"],
            Self::Facts => &["item", "type", "seq", "part", "language", "value"],
            Self::Packages => &["sku", "item", "seq", "size", "unit"],
            Self::Restrictions => &["item", "sku", "country"],
            Self::Phrases => &["key", "language", "text"],
            Self::Outline => &[
                "publication",
                "item",
                "base",
                "parent",
                "seq",
                "sort",
                "table",
                "widgets",
                "exclude",
                "as",
                "select",
                "via",
                "place",
            ],
            Self::Suppressions => &["publication", "xpath", "item", "base", "expect"],
        }
    }
}

impl Transaction {
    /// Returns the columns that the project's data adds to a view: facts for `items`, as `name` or `mp.low`, and the
    /// further columns of `packages`.
    pub fn further_columns(&self, view: View) -> Result<BTreeSet<String>> {
        let mut columns = BTreeSet::new();
        if view == View::Items {
            for info in self.fact_types()? {
                columns.extend(info.parts.iter().map(|part| match *part == PartName::VALUE {
                    true => info.kind.to_string(),
                    false => format!("{}.{part}", info.kind),
                }));
            }
        } else if view == View::Packages {
            let packages = self.packages(Scope::All)?;
            let names: BTreeSet<_> =
                packages.iter().flat_map(|row| &row.extra).map(|(name, _)| name.as_str()).collect();
            columns.extend(names.into_iter().map(str::to_owned));
        }
        Ok(columns)
    }

    /// Visits each row of a view. A row has the fixed columns and then those in `further`. An empty text is no value.
    pub fn scan_view(
        &self,
        view: View,
        further: &BTreeSet<String>,
        visit: &mut dyn FnMut(&[&str]) -> Result<()>,
    ) -> Result<()> {
        let mut out = RowSink { width: view.fixed_columns().len() + further.len(), visit };
        let table = match view {
            View::Items => return self.scan_items(further, &mut out),
            View::Packages => return self.scan_packages(further, &mut out),
            View::Restrictions => return self.scan_restrictions(&mut out),
            View::Outline => return self.scan_outline(&mut out),
            // The packed rows of these start with the view's columns.
            View::Facts => StoreTable::Facts,
            View::Phrases => StoreTable::Phrases,
            View::Suppressions => StoreTable::Suppressions,
        };
        self.pages_in(Layer::Edited, &table, &Keys::ALL)?.rows().try_for_each(|row| out.push_packed(row))
    }

    fn scan_items(&self, further: &BTreeSet<String>, out: &mut RowSink) -> Result<()> {
        let facts = self.facts(if further.is_empty() { Scope::Items(&[]) } else { Scope::All })?;
        for mut item in self.all::<ItemRow>(&StoreTable::Items)? {
            item.kind.get_or_insert_default();
            let value = |column: &String| {
                let (kind, part) = column.split_once('.').unwrap_or((column, "value"));
                let mut first =
                    facts.of(item.id.as_str()).filter(|fact| fact.seq == 1 && fact.language.is_empty());
                first.find(|fact| fact.kind == kind && fact.part == part).map(|fact| fact.value)
            };
            let values: Vec<_> = further.iter().map(value).collect();
            out.push(&(item, values))?;
        }
        Ok(())
    }

    fn scan_packages(&self, further: &BTreeSet<String>, out: &mut RowSink) -> Result<()> {
        for Package { sku, item, seq, size, unit, extra } in self.packages(Scope::All)? {
            let value = |column: &String| extra.iter().find(|(name, _)| name == column.as_str());
            let values: Vec<_> =
                further.iter().map(|column| value(column).map(|(_, text)| text.as_str())).collect();
            out.push(&((sku, item), (seq, ((size, unit), values))))?;
        }
        Ok(())
    }

    fn scan_outline(&self, out: &mut RowSink) -> Result<()> {
        self.pages_in(Layer::Edited, &StoreTable::Outline, &Keys::ALL)?.rows().try_for_each(|row| {
            let fields = pack::padded_fields(row).enumerate().filter(|(at, _)| !OUTLINE_ORIGIN.contains(at));
            (out.visit)(&Vec::from_iter(fields.map(|(_, field)| field).take(out.width)))
        })
    }

    fn scan_restrictions(&self, out: &mut RowSink) -> Result<()> {
        self.restrictions()?.iter().try_for_each(|row| match &row.subject {
            Restricted::Item(item) => (out.visit)(&[item.as_str(), "", row.country.as_str()]),
            Restricted::Sku(sku) => (out.visit)(&["", sku.as_str(), row.country.as_str()]),
        })
    }
}

/// Splits rows into exactly `width` cells for a visitor.
struct RowSink<'a> {
    width: usize,
    visit: &'a mut dyn FnMut(&[&str]) -> Result<()>,
}

impl RowSink<'_> {
    fn push<'r>(&mut self, row: &impl Row<'r>) -> Result<()> {
        let mut packed = String::new();
        row.pack(&mut packed);
        self.push_packed(&packed)
    }

    fn push_packed(&mut self, row: &str) -> Result<()> {
        (self.visit)(&Vec::from_iter(pack::padded_fields(row).take(self.width)))
    }
}
