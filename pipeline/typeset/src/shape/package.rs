//! Measures a line of packages: a SKU, a size and a price, with gaps between them.

use std::sync::Arc;

use galley_catalog::ElementNumber;
use galley_frame::color::Color;
use galley_frame::geometry::Cp;
use galley_frame::{Destination, PriceArrangement};
use galley_resolve::{Row, Rule, StyledPackage, StyledPackages};
use galley_style::{Display, Style};

use super::{Block, Cell, ReservedPrice, TreeShaper};
use crate::prices::PriceWidths;
use crate::text::{Fit, Paragraph};

/// The elements of an edition's own pages, which have no price note at their foot.
const MATTER: [&str; 4] = ["Front", "Cover", "Intro", "Back"];
/// A size that is wider than this percentage of an em may be broken into lines.
const UNBROKEN_SIZE: i32 = 500;

/// What may be done to content to make it narrow.
#[derive(Clone, Copy)]
pub struct Narrowing {
    pub fit: Fit,
    /// Whether a package's SKU goes above its size and price.
    pub stacks_packages: bool,
}

/// Packages that follow one another, and whose parts line up.
#[derive(Clone)]
pub struct Packages {
    pub style: Arc<Style>,
    /// The font size of the prices.
    pub price_size: Cp,
    /// The height of a line of a price.
    pub price_leading: Cp,
    /// The widths that hold all their prices. In a table, they hold all those of the column.
    pub price_widths: PriceWidths,
    /// Whether the style puts a former price above the price.
    pub was_is_above: bool,
    pub sku_is_above: bool,
    pub leader: Option<Color>,
    /// The heads of the list prices and the net prices, which stand above the first package.
    pub heads: Option<ReservedPrice>,
    /// In a table, the width of the longest line of packages in the column.
    pub line_width: Cp,
    pub in_table: bool,
    pub rows: Vec<Package>,
}

#[derive(Clone)]
pub struct Package {
    pub anchor: Destination,
    pub source: ElementNumber,
    pub sku: Paragraph,
    pub size: Paragraph,
    pub price: Option<ReservedPrice>,
}

impl TreeShaper<'_, '_> {
    pub(super) fn packages(&mut self, packages: StyledPackages) -> Packages {
        let StyledPackages { style, price_style, disclaimer_style, sku_is_above, leader, in_table, rows } =
            packages;
        let look = self.price_look(&price_style, &disclaimer_style);
        let shape_row = |row: StyledPackage| Package {
            anchor: row.anchor,
            source: row.source,
            sku: self.paragraph(row.sku),
            size: self.paragraph(row.size),
            price: row.price.map(|sku| self.reserve_price(sku, &look)),
        };
        let rows: Vec<_> = rows.into_iter().map(shape_row).collect();
        let prices = rows.iter().filter_map(|row| row.price.as_ref());
        let widths = prices.fold(PriceWidths::default(), |all, price| all.union(price.room.widths));
        let heads = (!in_table && !widths.columns.is_empty()).then(|| self.heads_of_run(&style)).flatten();
        let was_style = self.engine.cascade.part(&price_style, "Was");
        Packages {
            style,
            price_size: look.size,
            price_leading: look.leading,
            price_widths: heads.as_ref().map_or(widths, |heads| widths.union(heads.room.widths)),
            was_is_above: was_style.own.display == Some(Display::Block),
            sku_is_above,
            leader,
            heads,
            line_width: 0,
            in_table,
            rows,
        }
    }

    /// The heads over packages that are in no table. They print if the style asks for them, or if the foot of the page
    /// does not say which price is which.
    fn heads_of_run(&mut self, package_style: &Style) -> Option<ReservedPrice> {
        let cascade = &mut self.engine.cascade;
        let style = cascade.part(package_style, "PriceHeads");
        let is_matter = package_style.name().split('/').any(|step| MATTER.contains(&step));
        let has_note = !is_matter && !cascade.on_page(package_style.page, "Footer").is_hidden();
        (style.own.display == Some(Display::Block) || !has_note).then(|| self.reserve_column_heads(&style))?
    }

    /// Gives all the packages of a column the same room, so that their SKUs, sizes and prices line up. A column that
    /// has list prices gets their heads under its own. In a transposed table they stand over each product's prices.
    pub(super) fn line_up_packages(
        &mut self,
        head: &mut [Row<Cell>],
        body: &mut [Row<Cell>],
        columns: usize,
        table_style: &Style,
        is_transposed: bool,
    ) {
        if is_transposed {
            body.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| self.add_own_heads(cell));
        }
        let mut widths = vec![PriceWidths::default(); columns];
        each_packages(body, |column, packages| widths[column] = widths[column].union(packages.price_widths));
        if !is_transposed && widths.iter().any(|widths| !widths.columns.is_empty()) {
            self.add_column_heads(head, body, &widths, table_style);
            separate_pairs(head.iter_mut().chain(&mut *body), &widths, table_style);
        }
        each_packages(head, |column, packages| widths[column] = widths[column].union(packages.price_widths));
        let mut lines = vec![0; columns];
        for rows in [&mut *head, &mut *body] {
            each_packages(rows, |column, packages| {
                packages.price_widths = widths[column];
                let width = packages.min_width(Narrowing { fit: Fit::OneLine, stacks_packages: false });
                lines[column] = width.max(lines[column]);
            });
        }
        for rows in [head, body] {
            each_packages(rows, |column, packages| packages.line_width = lines[column]);
        }
    }

    /// Puts the heads over the first list prices of a cell.
    fn add_own_heads(&mut self, cell: &mut Cell) {
        let first = cell.blocks.iter_mut().find_map(|block| match block {
            Block::Packages(packages) if !packages.price_widths.columns.is_empty() => Some(packages),
            _ => None,
        });
        let Some(packages) = first else { return };
        let style = self.engine.cascade.part(&packages.style, "PriceHeads");
        if let Some(heads) = self.reserve_column_heads(&style) {
            packages.price_widths = packages.price_widths.union(heads.room.widths);
            packages.heads = Some(heads);
        }
    }

    /// Adds packages that have only their heads to the lowest head cell of each column with list prices.
    fn add_column_heads(
        &mut self,
        head: &mut [Row<Cell>],
        body: &mut [Row<Cell>],
        widths: &[PriceWidths],
        table_style: &Style,
    ) {
        let head_style = self.engine.cascade.part(table_style, "thead");
        let mut style = Style::clone(&self.engine.cascade.part(&head_style, "PriceHeads"));
        // Only some editions have these words. In the color of the body text, they need no plate but the black one.
        let color = style.text.color;
        if color == head_style.text.color && color.darkness() > style.backdrop.darkness() {
            style.text.color = self.engine.cascade.root().text.color;
        }
        let Some(heads) = self.reserve_column_heads(&style) else { return };
        let mut blocks = vec![None; widths.len()];
        each_packages(body, |column, packages| {
            if blocks[column].is_none() && !packages.price_widths.columns.is_empty() {
                let (price_widths, heads) = (heads.room.widths, Some(heads.clone()));
                blocks[column] = Some(Packages { price_widths, heads, rows: Vec::new(), ..packages.clone() });
            }
        });
        for cell in head.iter_mut().rev().flat_map(|row| &mut row.cells) {
            cell.blocks.extend(blocks[last_column(cell)].take().map(Block::Packages));
        }
    }
}

/// Puts a rule between neighboring columns that both have list and net prices, unless the style decides those rules.
fn separate_pairs<'r>(rows: impl Iterator<Item = &'r mut Row<Cell>>, widths: &[PriceWidths], style: &Style) {
    let has_pairs = |column: usize| widths.get(column).is_some_and(|widths| !widths.columns.is_empty());
    for cell in rows.flat_map(|row| &mut row.cells).filter(|_| style.table_rules.columns.is_none()) {
        if has_pairs(last_column(cell)) && has_pairs(last_column(cell) + 1) {
            cell.format.rule_after.get_or_insert(Rule::hairline(style));
        }
    }
}

fn last_column(cell: &Cell) -> usize {
    cell.format.place.column + cell.format.place.columns - 1
}

/// Calls `visit` on the packages of each cell, with the last column of that cell.
fn each_packages(rows: &mut [Row<Cell>], mut visit: impl FnMut(usize, &mut Packages)) {
    for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
        let column = last_column(cell);
        for block in &mut cell.blocks {
            if let Block::Packages(packages) = block {
                visit(column, packages);
            }
        }
    }
}

impl Packages {
    /// The arrangement of the prices where there is room for it.
    pub fn best_arrangement(&self) -> PriceArrangement {
        let (was_is_above, columns) = (self.was_is_above, self.price_widths.columns);
        PriceArrangement { was_is_above, columns, ..PriceArrangement::default() }
    }

    /// Whether prices at the left end of their lines are set flush right all the same, as in a table of figures. Former
    /// prices would stand at the right of the others there, and push them out of line.
    pub fn lines_up_digits(&self) -> bool {
        (self.in_table || self.leader.is_some()) && self.price_widths.with_was == 0
    }

    /// The space between the parts of a package.
    pub fn gap(&self) -> Cp {
        self.style.ems(if self.in_table { 55 } else { 100 })
    }

    /// The width of a part with the gap after it. A part that is absent needs no gap.
    pub fn with_gap(&self, width: Cp) -> Cp {
        if width > 0 { width + self.gap() } else { 0 }
    }

    /// The least width of a package's size. A short one, such as `500 mL`, is never broken.
    pub fn min_size_width(&self, size: &Paragraph, fit: Fit) -> Cp {
        size.min_width(if size.width() > self.style.ems(UNBROKEN_SIZE) { fit } else { Fit::OneLine }, 0)
    }

    /// The least width that holds each of the packages.
    pub fn min_width(&self, narrowing: Narrowing) -> Cp {
        let is_stacked = narrowing.stacks_packages || self.sku_is_above;
        let price = self.price_widths.arranged(self.best_arrangement());
        let min_width = |package: &Package| {
            let sku =
                package.sku.min_width(if narrowing.stacks_packages { Fit::Words } else { Fit::OneLine }, 0);
            let size = self.min_size_width(&package.size, narrowing.fit);
            // A table keeps its size and both prices on one line. Elsewhere each can have a line of its own.
            let rest = match narrowing.stacks_packages && !self.in_table {
                true => size.max(self.price_widths.stacked),
                false => self.with_gap(size) + price,
            };
            if is_stacked { sku.max(rest) } else { self.with_gap(sku) + rest }
        };
        self.rows.iter().map(min_width).max().unwrap_or(0)
    }
}
