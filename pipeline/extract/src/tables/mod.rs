//! Stage 6: turns products into the rows of a CALS table.
//!
//! `build` makes a [`Table`] of listings, `headers` moves header parts into its titles, `widgets` rearrange it, and
//! `write` lays it out on the grid. Spans exist only in that last step, so no widget can break one.

mod build;
mod headers;
mod order;
mod pivot;
mod widgets;
mod write;

use galley_model::{FieldName, Inline, Package, RichText, Tag};

use crate::extraction::Extraction;
use crate::listing::{Field, Listing};
use crate::markup::Markup;

pub use build::{column_title, note_fields};
pub use widgets::check_widgets;

/// Writes the table of these rows, which are children of `owner`.
pub fn write(out: &mut impl Markup, extraction: &Extraction, owner: Option<&Listing>, rows: &[Listing]) {
    let Some(usage) = rows.first().and_then(|row| row.node.table.as_deref()) else { return };
    let Some(kind) = extraction.plan.settings.tables.get(&usage.name) else { return };
    let mut table = build::table(extraction, (&usage.name, kind), owner, rows);
    headers::bubble(&mut table, kind.strict_headers);
    usage.widgets.iter().for_each(|widget| widgets::apply(extraction, &mut table, kind, widget));
    write::table(out, extraction, &table);
}

struct Table<'a> {
    /// Columns that have become a line above the table.
    lifted: Vec<RichText>,
    columns: Vec<Column>,
    bands: Vec<Band<'a>>,
    /// How many lines stand side by side.
    times: usize,
}

struct Column {
    role: Role,
    title: Title,
    aligns_decimals: bool,
    merges: bool,
}

#[derive(PartialEq, Eq)]
enum Role {
    Number,
    Name,
    Content(FieldName),
    /// All of a product's packages, or after a pivot those of one value.
    Packages,
}

#[derive(Default)]
struct Title {
    text: RichText,
    /// What came from HDR1, HDR2 and HDR3.
    lines: Vec<RichText>,
    parentheses: RichText,
}

/// Lines, under the spanning rows that hold for them. No widget moves a line out of its band.
#[derive(Default)]
struct Band<'a> {
    heads: Vec<Head<'a>>,
    lines: Vec<Line<'a>>,
}

enum Head<'a> {
    Listing(&'a Listing<'a>),
    Label(RichText),
}

struct Line<'a> {
    /// One for each column.
    cells: Vec<Cell<'a>>,
    /// Fields that no cell has room for.
    notes: Vec<(&'a Listing<'a>, Vec<&'a Field>)>,
}

#[derive(Default)]
struct Cell<'a> {
    text: RichText,
    /// Where the text came from.
    source: Option<(&'a Listing<'a>, &'a Field)>,
    /// The product that references lead to this cell for.
    product: Option<&'a Listing<'a>>,
    /// The product whose name it prints.
    name: Option<&'a Listing<'a>>,
    packages: Vec<&'a Package>,
    /// The column's title says the size.
    omits_sizes: bool,
}

impl Column {
    fn new(role: Role, title: RichText) -> Self {
        Self { role, title: Title { text: title, ..Title::default() }, aligns_decimals: false, merges: false }
    }
}

impl Title {
    fn has_header_parts(&self) -> bool {
        !self.lines.is_empty() || !self.parentheses.is_empty()
    }

    fn on_several_lines(&self) -> RichText {
        self.joined(&Inline::Tagged(Tag::LineBreak, RichText::default()))
    }

    fn on_one_line(&self) -> RichText {
        self.joined(&Inline::Text(" ".into()))
    }

    fn joined(&self, separator: &Inline) -> RichText {
        let mut text = self.text.clone();
        for line in &self.lines {
            if !text.is_empty() {
                text.push(separator.clone());
            }
            text.append(line.clone());
        }
        if !self.parentheses.is_empty() {
            text.push_str(if text.is_empty() { "(" } else { " (" });
            text.append(self.parentheses.clone());
            text.push_str(")");
        }
        text
    }
}

impl Cell<'_> {
    fn is_empty(&self) -> bool {
        self.text.is_empty() && self.product.is_none() && self.name.is_none() && self.packages.is_empty()
    }
}

impl<'a> Table<'a> {
    fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.bands.iter().flat_map(|band| &band.lines)
    }

    fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line<'a>> {
        self.bands.iter_mut().flat_map(|band| &mut band.lines)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &Cell<'a>> {
        self.lines().map(move |line| &line.cells[column])
    }

    fn position(&self, role: &Role) -> Option<usize> {
        self.columns.iter().position(|column| column.role == *role)
    }

    fn remove_column(&mut self, column: usize) -> Column {
        self.lines_mut().for_each(|line| drop(line.cells.remove(column)));
        self.columns.remove(column)
    }
}
