//! Stage 6: turns products into the rows of a CALS table.
//!
//! `build` makes a [`Table`] of listings, `headers` moves what all cells of a column share into its title, `widgets`
//! rearrange the table, and `write` lays it out on the grid. Spans exist only in that last step, so no widget can
//! break one.
//!
//! To add a widget, see [`widgets`].

mod build;
mod headers;
mod matrix;
mod order;
mod pivot;
mod skus;
mod titles;
mod widgets;
mod write;

use galley_model::settings::{ColumnAlign, ColumnClass, ColumnWidth};
use galley_model::{FieldName, Inline, Package, RichText, Tag};

use crate::extraction::Extraction;
use crate::listing::markup::Markup;
use crate::listing::{Field, Listing};

pub use build::{column_title, note_fields};
pub use skus::{SkuPattern, Variant};

/// Writes the table of these rows, which are children of `owner`.
pub fn write(out: &mut impl Markup, extraction: &Extraction, owner: Option<&Listing>, rows: &[Listing]) {
    let Some(usage) = rows.first().and_then(|row| row.node.table.as_deref()) else { return };
    let Some(kind) = extraction.plan.settings.tables.get(&usage.name) else { return };
    let mut table = build::table(extraction, &usage.name, kind, owner, rows);
    headers::move_to_titles(&mut table, kind.strict_headers);
    usage.widgets.iter().for_each(|widget| widgets::apply(extraction, &mut table, kind, widget));
    // Both of these fill the width in their own way.
    if table.is_transposed || table.matrix.is_some() {
        table.copies = 1;
    }
    write::table(out, extraction, &table);
}

/// A table as plain lines and cells, which is the form that widgets work on.
struct Table<'a> {
    /// The listing whose table it is.
    owner: Option<&'a Listing<'a>>,
    /// The constant columns that have become lines of text above the table.
    lifted: Vec<RichText>,
    columns: Vec<Column>,
    groups: Vec<LineGroup<'a>>,
    /// How many copies of the columns stand side by side. It is 1 unless the table is folded.
    copies: usize,
    is_page_wide: bool,
    /// Whether the products print as columns. The typesetter turns the table, since only it knows how many fit.
    is_transposed: bool,
    /// How the SKUs print, if the table is a matrix.
    matrix: Option<matrix::MatrixSkus>,
}

struct Column {
    role: Role,
    title: Title,
    width: Option<ColumnWidth>,
    align: Option<ColumnAlign>,
    class: Option<ColumnClass>,
    merges_equal_cells: bool,
}

/// What a column holds.
#[derive(PartialEq, Eq)]
enum Role {
    Picture,
    Number,
    Name,
    Content(FieldName),
    /// All of a product's packages, or after a pivot those of one value.
    Packages,
}

#[derive(Default)]
struct Title {
    /// The head that the column shares with its neighbors.
    group: RichText,
    text: RichText,
    /// The lines that came from the cells' HDR1, HDR2 and HDR3 parts.
    lines: Vec<RichText>,
    parentheses: RichText,
}

/// A run of lines with the subheads above them. No widget moves a line out of its group.
#[derive(Default)]
struct LineGroup<'a> {
    subheads: Vec<Subhead<'a>>,
    lines: Vec<Line<'a>>,
}

/// A row that spans the table: a group or substance, or a label that a widget made.
enum Subhead<'a> {
    Listing(&'a Listing<'a>),
    Label(RichText),
}

/// The cells of one product, or after a pivot of several. A folded table has several lines in each row.
struct Line<'a> {
    /// The cells, one for each column.
    cells: Vec<Cell<'a>>,
    /// The fields that no cell prints, by product. They go in a note row under the line.
    notes: Vec<(&'a Listing<'a>, Vec<&'a Field>)>,
}

#[derive(Default)]
struct Cell<'a> {
    text: RichText,
    /// The listing and field that the text came from.
    source: Option<(&'a Listing<'a>, &'a Field)>,
    /// The product whose references lead to this cell.
    product: Option<&'a Listing<'a>>,
    /// The product whose name the cell prints.
    name: Option<&'a Listing<'a>>,
    /// The product whose pictures the cell prints.
    pictures: Option<&'a Listing<'a>>,
    packages: Vec<&'a Package>,
    /// Whether the packages print without their sizes, because the column's title gives the size.
    omits_sizes: bool,
}

impl Column {
    fn new(role: Role, title: RichText) -> Self {
        Self {
            role,
            title: Title { text: title, ..Title::default() },
            width: None,
            align: None,
            class: None,
            merges_equal_cells: false,
        }
    }
}

impl Title {
    fn has_header_parts(&self) -> bool {
        !self.lines.is_empty() || !self.parentheses.is_empty()
    }

    fn on_several_lines(&self) -> RichText {
        self.joined(&Inline::Tagged(Tag::LineBreak, RichText::default()))
    }

    /// The title with its group's head, for a place where it stands alone.
    fn on_one_line(&self) -> RichText {
        let (mut text, own) = (self.group.clone(), self.joined(&Inline::Text(" ".into())));
        if !text.is_empty() && !own.is_empty() {
            text.push_str(" ");
        }
        text.append(own);
        text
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
        self.text.is_empty()
            && self.product.or(self.name).or(self.pictures).is_none()
            && self.packages.is_empty()
    }
}

impl<'a> Table<'a> {
    fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.groups.iter().flat_map(|group| &group.lines)
    }

    fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line<'a>> {
        self.groups.iter_mut().flat_map(|group| &mut group.lines)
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
