//! Makes a line of each product, and a subhead of each listing between the product and the table's owner.

use galley_locale::Word;
use galley_model::settings::{self, ColumnLook, TableType};
use galley_model::{Kind, Package, RichText, TableName, printed_number};
use galley_plan::field_list::FieldIndex;

use super::{Cell, Column, Line, LineGroup, Role, Subhead, Table};
use crate::extraction::Extraction;
use crate::listing::symbols::has_symbol;
use crate::listing::{Atom, FactKey, Field, Listing, printed};

struct Builder<'a> {
    extraction: &'a Extraction<'a>,
    fields: &'a [FieldIndex],
    has_picture_column: bool,
    groups: Vec<LineGroup<'a>>,
}

pub(super) fn table<'a>(
    extraction: &'a Extraction,
    name: &TableName,
    kind: &TableType,
    owner: Option<&'a Listing>,
    rows: &'a [Listing],
) -> Table<'a> {
    let (field_list, locale) = (&extraction.plan.field_list, extraction.locale);
    let mut builder = Builder {
        extraction,
        fields: field_list.columns(name),
        has_picture_column: kind.picture.is_some(),
        groups: vec![LineGroup::default()],
    };
    builder.add_rows(owner, rows);

    let word = |word| locale.phrases.word(word);
    let mut columns = vec![
        column(extraction, Role::Picture, RichText::default(), &kind.picture.clone().unwrap_or_default()),
        column(extraction, Role::Number, word(Word::ProductNumber).into(), &kind.number),
        column(extraction, Role::Name, word(Word::Name).into(), &kind.name),
    ];
    for (own, field) in kind.columns.iter().zip(builder.fields) {
        let title = locale.rich_label(own.transform.as_str(), &field_list.field(*field).label);
        columns.push(column(extraction, Role::Content(own.transform.clone()), title, &own.look()));
    }
    let mut table = Table {
        owner,
        lifted: Vec::new(),
        columns,
        groups: builder.groups,
        copies: 1,
        is_page_wide: kind.page_wide,
        is_transposed: false,
        matrix: None,
    };
    let has_size = |package: &&Package| package.size.is_some() || package.unit.is_some();
    let has_sizes = table.cells(table.columns.len()).any(|cell| cell.packages.iter().any(has_size));
    let [size, price] = [Word::Size, Word::Price].map(word);
    let title = if has_sizes { &format!("{size} / {price}") } else { price };
    table.columns.push(column(extraction, Role::Packages, title.into(), &kind.price));
    // The column of numbers holds each row's anchor and picture, so it stays even if no product has a number.
    if let Some(numbers) =
        table.position(&Role::Number).filter(|it| table.cells(*it).all(|cell| cell.text.is_empty()))
    {
        table.columns[numbers].title.text = RichText::default();
    }
    for role in [Role::Packages, Role::Name, Role::Picture] {
        if let Some(column) = table.position(&role).filter(|it| table.cells(*it).all(Cell::is_empty)) {
            table.remove_column(column);
        }
    }
    table
}

/// Makes a column, which has `default_title` unless its settings give another.
fn column(extraction: &Extraction, role: Role, default_title: RichText, look: &ColumnLook) -> Column {
    let phrase = |key: &Option<String>| {
        key.as_deref().map(|key| RichText::from_phrase(extraction.locale.typed_phrase(key).unwrap_or(key)))
    };
    let title = phrase(&look.title).unwrap_or(default_title);
    let mut column = Column {
        width: look.width,
        align: look.align,
        class: look.class.clone(),
        ..Column::new(role, title)
    };
    column.title.group = phrase(&look.group).unwrap_or_default();
    column
}

/// A column's title as plain text, for the exports.
pub fn column_title<'a>(
    extraction: &'a Extraction,
    column: &'a settings::Column,
    field: FieldIndex,
) -> &'a str {
    let (field_list, locale) = (&extraction.plan.field_list, extraction.locale);
    let label = || locale.label(column.transform.as_str(), &field_list.field(field).label);
    column.title.as_deref().map_or_else(label, |title| locale.phrases.text(title))
}

/// The fields of a product that say more than its name and the cells of these columns.
pub fn note_fields<'a>(columns: &[FieldIndex], product: &'a Listing) -> Vec<&'a Field> {
    let name = product.fact("name");
    let is_printed = |field: &Field, key: &FactKey| {
        // A pictogram does not say all that the words for its fact do.
        let says_as_much = |cell: &&Field| !has_symbol(&cell.text) || has_symbol(&field.text);
        let cells = || columns.iter().filter_map(|field| product.field(*field)).filter(says_as_much);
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
            // Without a new subhead, the row would seem to fall under the last one, and to share its hazards.
            if previous < row.kind() {
                let label = parent.map(|parent| printed::name_or_id(self.extraction, parent));
                self.add_subhead(Subhead::Label(label.unwrap_or_default()));
            }
            if row.kind() == Kind::Product {
                let line = self.line(row);
                self.groups
                    .last_mut()
                    .into_iter()
                    .zip([line])
                    .for_each(|(group, line)| group.lines.push(line));
            } else {
                self.add_subhead(Subhead::Listing(row));
                self.add_rows(Some(row), &row.children);
            }
            previous = row.kind();
        }
    }

    fn add_subhead(&mut self, subhead: Subhead<'a>) {
        match self.groups.last_mut() {
            Some(group) if group.lines.is_empty() => group.subheads.push(subhead),
            _ => self.groups.push(LineGroup { subheads: vec![subhead], lines: Vec::new() }),
        }
    }

    fn line(&self, product: &'a Listing) -> Line<'a> {
        let in_cells = || self.fields.iter().map(|field| product.field(*field));
        let name = product.fact("name");
        let notes = Vec::from_iter(product.inherited_fields().chain(note_fields(self.fields, product)));

        let mut cells = Vec::with_capacity(self.fields.len() + 4);
        let pictures = printed::printable_images(self.extraction, product).first().map(|_| product);
        cells.push(Cell { pictures: pictures.filter(|_| self.has_picture_column), ..Cell::default() });
        cells.push(Cell {
            text: printed_number(product.item.id.as_str()).into(),
            product: Some(product),
            pictures: pictures.filter(|_| !self.has_picture_column),
            ..Cell::default()
        });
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
