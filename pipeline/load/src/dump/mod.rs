//! Writes the whole store, including people's edits, as data files from which a load makes the same content.

mod file;
mod packages;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use galley_model::{
    Customer, Diagnostic, Diagnostics, Discount, FactValue, Price, PriceBasis, Restricted, Settings,
};
use galley_store::edits::{Cells, Editable, Layer, RowId};
use galley_store::{Scope, Transaction};
use serde::Serialize;

use crate::Result;
use crate::merge::errors;
use crate::read::{CODES, HIDDEN};
use crate::sheet::EXACT_ENDING;
use crate::table::Table;
use file::TableFile;
pub(crate) use file::write_row;

/// The file for the rows that a load would refuse. A load ignores it.
const LEFT_OUT: &str = "left-out.json";

#[derive(Clone, Debug, Serialize)]
pub struct DumpedFile {
    pub name: String,
    pub rows: usize,
}

#[derive(Serialize)]
struct LeftOut {
    row: RowId,
    cells: Cells,
}

/// Whether `dump` writes files of this name.
pub fn is_dumped(name: &str) -> bool {
    name == LEFT_OUT || name.ends_with(EXACT_ENDING)
}

/// Writes the store into `folder`, which must be empty. A table without rows gets no file.
pub fn dump(
    snapshot: &Transaction,
    settings: &Settings,
    folder: &Path,
    warnings: &mut Diagnostics,
) -> Result<Vec<DumpedFile>> {
    let mut dump = Dump { snapshot, folder, files: Vec::new(), left_out: Vec::new() };
    dump.items_and_facts(settings)?;
    dump.files.extend(packages::write(&snapshot.packages(Scope::All)?, folder)?);
    dump.prices()?;
    dump.restrictions()?;
    dump.phrases()?;
    dump.publication_rows(settings)?;
    dump.customers(warnings)?;
    dump.left_out(warnings)?;
    Ok(dump.files)
}

struct Dump<'a> {
    snapshot: &'a Transaction,
    folder: &'a Path,
    files: Vec<DumpedFile>,
    left_out: Vec<LeftOut>,
}

fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cell<'c>(cells: &'c Cells, column: &str) -> &'c str {
    cells.get(column).map_or("", String::as_str)
}

impl Dump<'_> {
    fn table(
        &mut self,
        table: Table,
        columns: &[&str],
        fill: impl FnOnce(&mut TableFile) -> Result<()>,
    ) -> Result<()> {
        let mut file = TableFile::new(self.folder, table.name(), columns);
        fill(&mut file)?;
        self.files.extend(file.finish()?);
        Ok(())
    }

    fn items_and_facts(&mut self, settings: &Settings) -> Result<()> {
        let (snapshot, columns) = (self.snapshot, ["id", "kind", "parent", "seq", "sort", "table", "status"]);
        let items = snapshot.item_rows()?;
        self.table(Table::Items, &columns, |file| {
            items.iter().try_for_each(|item| {
                let cells = item.cells();
                file.row([item.id.as_str()].into_iter().chain(columns[1..].iter().map(|it| cell(&cells, it))))
            })
        })?;
        let facts = snapshot.facts(Scope::All)?;
        let values =
            || items.iter().flat_map(|item| facts.of(item.id.as_str()).map(|fact| (item.id.as_str(), fact)));
        // A text in the default language has no source, even if an edit from under other settings has left one.
        let source =
            |fact: &FactValue<'_>| !fact.source.is_empty() && !settings.languages.is_source(fact.language);
        let width = if values().any(|(_, fact)| source(&fact)) { 7 } else { 6 };
        self.table(
            Table::Facts,
            &["item", "type", "seq", "part", "language", "value", "source"][..width],
            |file| {
                // Types print in the order of their first mention, so they are declared first, each with its label.
                for info in snapshot.fact_types()? {
                    for part in &info.parts {
                        let traits = [(CODES, &info.code_parts), (HIDDEN, &info.hidden_parts)];
                        let traits =
                            Vec::from_iter(traits.iter().filter(|it| it.1.contains(part)).map(|it| it.0))
                                .join(" ");
                        file.row(
                            ["", info.kind.as_str(), &traits, part.as_str(), "", &info.label, ""]
                                .into_iter()
                                .take(width),
                        )?;
                    }
                }
                values().try_for_each(|(id, fact)| {
                    let (seq, source) = (fact.seq.to_string(), if source(&fact) { fact.source } else { "" });
                    file.row(
                        [id, fact.kind, &seq, fact.part, fact.language, fact.value, source]
                            .into_iter()
                            .take(width),
                    )
                })
            },
        )
    }

    fn prices(&mut self) -> Result<()> {
        let snapshot = self.snapshot;
        let columns = Price::COLUMNS;
        // The last three columns are written only if some price uses one of them.
        let mut width = columns.len() - 3;
        for currency in snapshot.currencies()? {
            let mut terms = snapshot.prices(&currency)?.into_iter().filter_map(|price| price.terms);
            if terms.any(|it| it.territory.is_some() || it.basis != PriceBasis::Net || it.is_daily) {
                width = columns.len();
                break;
            }
        }
        self.table(Table::Prices, &columns[..width], |file| {
            for currency in snapshot.currencies()? {
                for price in snapshot.prices(&currency)? {
                    let (amount, it) =
                        (price.amount.to_string(), price.terms.map(|it| *it).unwrap_or_default());
                    let terms = [
                        text(it.list),
                        text(it.per),
                        text(it.min_quantity),
                        text(it.valid_from),
                        text(it.valid_to),
                        text(it.territory),
                        text((it.basis != PriceBasis::Net).then(|| it.basis.as_str())),
                        text(it.is_daily.then_some(true)),
                    ];
                    let offer = [price.sku.as_str(), currency.as_str(), &amount];
                    file.row(offer.into_iter().chain(terms.iter().map(String::as_str)).take(width))?;
                }
            }
            Ok(())
        })
    }

    fn restrictions(&mut self) -> Result<()> {
        let rows = self.snapshot.restrictions()?;
        self.table(Table::Restrictions, &["item", "sku", "country"], |file| {
            rows.iter().try_for_each(|row| match &row.subject {
                Restricted::Item(item) => file.row([item.as_str(), "", row.country.as_str()]),
                Restricted::Sku(sku) => file.row(["", sku.as_str(), row.country.as_str()]),
            })
        })
    }

    fn phrases(&mut self) -> Result<()> {
        let rows = self.snapshot.phrases()?;
        let width = if rows.iter().any(|row| row.source.is_some()) { 4 } else { 3 };
        self.table(Table::Phrases, &["key", "language", "text", "source"][..width], |file| {
            rows.iter().try_for_each(|row| {
                let source = row.source.as_deref().unwrap_or_default();
                file.row([row.key.as_str(), row.tag(), &row.text, source].into_iter().take(width))
            })
        })
    }

    fn customers(&mut self, warnings: &mut Diagnostics) -> Result<()> {
        let (snapshot, files_before) = (self.snapshot, self.files.len());
        self.table(Table::Discounts, &Discount::COLUMNS, |file| {
            snapshot
                .discounts()?
                .iter()
                .try_for_each(|rule| file.row(rule.cells().iter().map(String::as_str)))
        })?;
        let customers = snapshot.customers()?;
        let mut seen = BTreeSet::new();
        let further = customers.iter().flat_map(|it| &it.extra).map(|(name, _)| name.as_str());
        let further = Vec::from_iter(further.filter(|name| seen.insert(*name)));
        self.table(Table::Customers, &[&Customer::COLUMNS[..], &further].concat(), |file| {
            customers.iter().try_for_each(|customer| {
                let extra = further.iter().map(|name| customer.column(name).unwrap_or_default());
                file.row(customer.cells().iter().map(String::as_str).chain(extra))
            })
        })?;
        self.table(Table::Assortments, &["customer", "item", "sku"], |file| {
            let rows = snapshot.assortments()?;
            rows.iter().try_for_each(|(id, goods)| file.row([id.as_str()].into_iter().chain(goods.cells())))
        })?;
        if self.files.len() > files_before {
            let message = "the export holds your discounts, and any customers with their prices and ranges";
            warnings.push(Diagnostic::note("confidential-data", message, "do not hand it to a customer"));
        }
        Ok(())
    }

    fn publication_rows(&mut self, settings: &Settings) -> Result<()> {
        let (outline, suppressions) = self.snapshot.publication_rows(Layer::Edited)?;
        let mut outline: Vec<_> = outline.iter().map(|row| (row.id(), row.cells())).collect();
        // A cloned publication's row overrides a file's, but two rows in files must agree, so each gets the winning
        // values.
        let mut last: BTreeMap<RowId, Cells> = BTreeMap::new();
        outline.iter().for_each(|(id, cells)| last.entry(id.clone()).or_default().extend(cells.clone()));
        for (id, cells) in &mut outline {
            cells.iter_mut().for_each(|(column, text)| cell(&last[id], column).clone_into(text));
        }
        for (id, cells) in &mut outline {
            if let RowId::Outline { via: Some(via), .. } = id {
                cells.insert("via".to_owned(), via.clone());
            }
        }
        let is_used = |column: &&str| outline.iter().any(|(_, cells)| cells.contains_key(*column));
        let mut columns = vec!["seq", "sort", "table", "widgets", "exclude", "as", "select"];
        columns.extend(["via", "place"].into_iter().filter(is_used));
        self.scoped(Table::Outline, "parent", &columns, outline, settings)?;
        let suppressions = suppressions.iter().map(|row| (row.id(), row.cells())).collect();
        self.scoped(Table::Suppressions, "xpath", &["expect"], suppressions, settings)
    }

    /// Writes outline rows or suppressions. Their keys differ only in `last_key`, the name of the last key column.
    fn scoped(
        &mut self,
        table: Table,
        last_key: &str,
        columns: &[&str],
        rows: Vec<(RowId, Cells)>,
        settings: &Settings,
    ) -> Result<()> {
        let mut left_out = Vec::new();
        self.table(table, &[&["publication", "item", "base", last_key], columns].concat(), |file| {
            for (row, cells) in rows {
                let (publication, base, last) = match &row {
                    RowId::Outline { publication, base, parent, .. } => {
                        (publication, base, text(parent.as_ref()))
                    }
                    RowId::Suppression { publication, base, xpath, .. } => (publication, base, xpath.clone()),
                    _ => continue,
                };
                if errors::unknown_scope(settings, publication, base.as_ref()).is_some() {
                    left_out.push(LeftOut { row, cells });
                    continue;
                }
                let key = [publication.to_string(), text(row.item()), text(base.as_ref()), last];
                file.row(key.iter().map(String::as_str).chain(columns.iter().map(|it| cell(&cells, it))))?;
            }
            Ok(())
        })?;
        self.left_out.append(&mut left_out);
        Ok(())
    }

    fn left_out(&mut self, warnings: &mut Diagnostics) -> Result<()> {
        let edits = self.snapshot.edits()?;
        for row in self.snapshot.violations()?.into_keys() {
            self.left_out.extend(
                edits.get(&row).map(|entry| entry.edit.cells.clone()).map(|cells| LeftOut { row, cells }),
            );
        }
        let rows = self.left_out.len();
        if rows == 0 {
            return Ok(());
        }
        let json = serde_json::to_vec_pretty(&self.left_out).unwrap_or_default();
        std::fs::write(self.folder.join(LEFT_OUT), json)
            .map_err(|error| Diagnostic::io("write", LEFT_OUT, &error))?;
        self.files.push(DumpedFile { name: LEFT_OUT.to_owned(), rows });
        warnings.push(Diagnostic::warning(
            "rows-left-out",
            format!("{LEFT_OUT} has the edits that are set aside, and the rows of publications or bases that are gone"),
            "no load reads that file; add to the tables what is still wanted",
        ));
        Ok(())
    }
}
