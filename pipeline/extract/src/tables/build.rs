//! Makes a line of each product, and a spanning row of each listing between it and the table's owner.

use galley_locale::Word;
use galley_model::settings::{self, TableType};
use galley_model::{Kind, Package, RichText, TableName};

use super::{Band, Cell, Column, Head, Line, Role, Table};
use crate::extraction::Extraction;
use crate::listing::{Atom, FactKey, Field, Listing};
use crate::present;
use crate::recipe::FieldNo;

struct Builder<'a> {
    extraction: &'a Extraction<'a>,
    fields: &'a [FieldNo],
    bands: Vec<Band<'a>>,
}

pub(super) fn table<'a>(
    extraction: &'a Extraction,
    (name, kind): (&TableName, &TableType),
    owner: Option<&Listing>,
    rows: &'a [Listing],
) -> Table<'a> {
    let (recipe, voice) = (&extraction.plan.recipe, extraction.voice);
    let mut builder = Builder { extraction, fields: recipe.columns(name), bands: vec![Band::default()] };
    builder.add_rows(owner, rows);

    let word = |word| RichText::from(voice.phrases.word(word));
    let mut columns =
        vec![Column::new(Role::Number, word(Word::ProductNumber)), Column::new(Role::Name, word(Word::Name))];
    for (column, field) in kind.columns.iter().zip(builder.fields) {
        let title = column_title(extraction, column, *field);
        columns.push(Column::new(Role::Content(column.transform.clone()), title.into()));
    }
    let mut table = Table { lifted: Vec::new(), columns, bands: builder.bands, times: 1 };
    let has_size = |package: &&Package| package.size.is_some() || package.unit.is_some();
    let has_sizes = table.cells(table.columns.len()).any(|cell| cell.packages.iter().any(has_size));
    let [size, price] = [Word::Size, Word::Price].map(|word| voice.phrases.word(word));
    let title = if has_sizes { &format!("{size} / {price}") } else { price };
    table.columns.push(Column::new(Role::Packages, title.into()));
    for column in [table.columns.len() - 1, 1] {
        if table.cells(column).all(Cell::is_empty) {
            table.remove_column(column);
        }
    }
    table
}

pub fn column_title<'a>(extraction: &'a Extraction, column: &'a settings::Column, field: FieldNo) -> &'a str {
    let (recipe, voice) = (&extraction.plan.recipe, extraction.voice);
    let label = || voice.label(column.transform.as_str(), &recipe.field(field).label);
    column.title.as_deref().map_or_else(label, |title| voice.phrases.text(title))
}

/// The fields of a product that say more than its name and the cells of these columns.
pub fn note_fields<'a>(columns: &[FieldNo], product: &'a Listing) -> Vec<&'a Field> {
    let name = product.fact("name");
    let cells = || columns.iter().filter_map(|field| product.field(*field));
    let is_printed = |field: &Field, key: &FactKey| {
        let Some(fact) = product.facts.iter().find(|fact| key.is(fact)) else { return false };
        name.is_some_and(|name| key.is(name))
            || (cells().any(|cell| cell.prints(fact))
                && field.parts(fact).all(|part| cells().any(|cell| cell.prints_part(fact, part))))
    };
    let needs_note = |field: &&Field| {
        let says_more =
            |atom: &Atom| atom.facts.is_empty() || !atom.facts.iter().all(|key| is_printed(field, key));
        !columns.contains(&field.number) && (field.atoms.is_empty() || field.atoms.iter().any(says_more))
    };
    product.fields.iter().filter(needs_note).collect()
}

impl<'a> Builder<'a> {
    fn add_rows(&mut self, parent: Option<&Listing>, rows: &'a [Listing]) {
        let mut previous = Kind::Product;
        for row in rows {
            // Without a new head, the row would seem to fall under the last one, and share its hazards.
            if previous < row.kind() {
                let label = parent.map(|parent| present::designation(self.extraction, parent));
                self.add_head(Head::Label(label.unwrap_or_default()));
            }
            if row.kind() == Kind::Product {
                let line = self.line(row);
                self.bands.last_mut().into_iter().zip([line]).for_each(|(band, line)| band.lines.push(line));
            } else {
                self.add_head(Head::Listing(row));
                self.add_rows(Some(row), &row.children);
            }
            previous = row.kind();
        }
    }

    fn add_head(&mut self, head: Head<'a>) {
        match self.bands.last_mut() {
            Some(band) if band.lines.is_empty() => band.heads.push(head),
            _ => self.bands.push(Band { heads: vec![head], lines: Vec::new() }),
        }
    }

    fn line(&self, product: &'a Listing) -> Line<'a> {
        let in_cells = || self.fields.iter().map(|field| product.field(*field));
        let name = product.fact("name");
        let notes = Vec::from_iter(product.inherited_fields().chain(note_fields(self.fields, product)));

        let mut cells = Vec::with_capacity(self.fields.len() + 3);
        cells.push(Cell { text: product.item.id.as_str().into(), product: Some(product), ..Cell::default() });
        let unprinted = name.filter(|name| !in_cells().flatten().any(|cell| cell.prints(name)));
        cells.push(Cell { name: unprinted.map(|_| product), ..Cell::default() });
        cells.extend(in_cells().map(|field| Cell {
            text: field.map(|field| field.text.clone()).unwrap_or_default(),
            source: field.map(|field| (product, field)),
            ..Cell::default()
        }));
        cells.push(Cell { packages: product.packages.iter().collect(), ..Cell::default() });
        Line { cells, notes: if notes.is_empty() { Vec::new() } else { vec![(product, notes)] } }
    }
}
