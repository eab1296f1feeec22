//! Flows a table whose rows print as columns.
//!
//! The head becomes the first column, and each product gets a column of the same width. Where the products do not all
//! fit, they are shared evenly among blocks, each of which is an ordinary table with the titles at its side. A subhead
//! starts a new block and stands above it. A product's notes go under its block.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::geometry::Cp;
use galley_resolve::engine::Engine;
use galley_resolve::{Border, CellKind, ColumnFormat, Row, RowKind, TableFormat};

use crate::flow::narrowest::blocks_min_width;
use crate::flow::{Extent, Flow, Keep};
use crate::shape::{Cell, Column, Narrowing, Table};
use crate::text::Fit;

/// A product's column is not made narrower than this many ems only to fit more products into a block.
const READABLE_EMS: Cp = 9;

/// The cells of a row that becomes a column, and its note rows.
struct Product {
    cells: Vec<Cell>,
    notes: Vec<Row<Cell>>,
}

/// The least width of the widest of `cells`.
fn widest<'a>(cells: impl Iterator<Item = &'a Cell>, fit: Fit, least: Cp) -> Cp {
    let narrowing = Narrowing { fit, stacks_packages: fit != Fit::OneLine };
    cells.fold(least, |enough, Cell { format, blocks, .. }| {
        blocks_min_width(blocks, narrowing, enough - 2 * format.padding) + 2 * format.padding
    })
}

/// Swaps the directions of a cell, and puts it in `column`.
fn turned(mut cell: Cell, column: usize) -> Cell {
    let old = cell.format.place;
    cell.format.place = galley_dtd::Cell { row: old.column, column, rows: old.columns, columns: old.rows };
    cell
}

/// Makes a row of each cell of `row`, across all the `columns` of a block.
fn across(row: Row<Cell>, columns: usize) -> impl Iterator<Item = Row<Cell>> {
    let Row { cells, background, rule, kind } = row;
    cells.into_iter().map(move |mut cell| {
        cell.format.place = galley_dtd::Cell { row: 0, column: 0, rows: 1, columns };
        Row { cells: vec![cell], background, rule, kind: kind.clone() }
    })
}

impl Table {
    /// The least widths of the columns of titles, one for each row of the head.
    fn title_widths(&self, fit: Fit) -> Vec<Cp> {
        let least = self.min_column_width();
        let own =
            |row: &Row<Cell>| widest(row.cells.iter().filter(|it| it.format.place.rows == 1), fit, least);
        let mut widths = Vec::from_iter(self.head.iter().map(own));
        let whole = widest(self.head.iter().flat_map(|row| &row.cells), fit, 0);
        let lacking = (whole - widths.iter().sum::<Cp>()).max(0);
        widths.last_mut().into_iter().for_each(|last| *last += lacking);
        widths
    }

    fn product_width(&self, fit: Fit) -> Cp {
        let rows = self.body.iter().filter(|row| matches!(row.kind, RowKind::Plain));
        widest(rows.flat_map(|row| &row.cells), fit, self.min_column_width())
    }

    /// The least width of a block with one product.
    pub(super) fn min_block_width(&self) -> Cp {
        self.title_widths(Fit::Syllables).iter().sum::<Cp>() + self.product_width(Fit::Syllables)
    }

    /// Gives the widths of the columns of titles, and the least width that a product should have beside them.
    fn block_widths(&self, width: Cp) -> (Vec<Cp>, Cp) {
        let readable = self.product_width(Fit::OneLine).min(READABLE_EMS * self.style.text.size);
        let product = self.product_width(Fit::Words).max(readable);
        for (fit, limit) in [(Fit::OneLine, (width / 3).min(width - product)), (Fit::Words, width - product)]
        {
            let titles = self.title_widths(fit);
            if titles.iter().sum::<Cp>() <= limit {
                return (titles, product);
            }
        }
        (self.title_widths(Fit::Syllables), self.product_width(Fit::Syllables))
    }

    /// Makes an ordinary table of the titles and these products. Its head has the first `head_rows` rows.
    fn block(&self, products: Vec<Product>, head_rows: usize) -> Self {
        let new_row = |column: &Column| Row {
            cells: Vec::new(),
            background: column.format.background,
            rule: None,
            kind: RowKind::Plain,
        };
        let mut head = Vec::from_iter(self.columns.iter().map(new_row));
        let (width, mut notes) = (self.head.len() + products.len(), Vec::new());
        let titles = self.head.iter().map(|row| Product { cells: row.cells.clone(), notes: Vec::new() });
        for (column, product) in titles.chain(products).enumerate() {
            for cell in product.cells {
                head[cell.format.place.column].cells.push(turned(cell, column));
            }
            notes.extend(product.notes.into_iter().flat_map(|note| across(note, width)));
        }
        let mut body = head.split_off(head_rows);
        // The notes are not about the row above them, so a rule sets them apart from it.
        for mut note in notes {
            note.cells.iter_mut().for_each(|cell| cell.format.kind = CellKind::Plain);
            body.push(Row { kind: RowKind::Plain, ..note });
        }
        self.with_rows(width, head, body)
    }

    fn with_rows(&self, columns: usize, head: Vec<Row<Cell>>, body: Vec<Row<Cell>>) -> Self {
        let column = Column { format: ColumnFormat::default(), before_point: 0, after_point: 0 };
        let format = TableFormat { head_columns: None, ..self.format.clone() };
        Self { style: self.style.clone(), format, columns: vec![column; columns], head, body }
    }
}

impl Flow {
    /// Flows a transposed table, whose first `head_columns` columns become the head of each block.
    pub(super) fn transposed(
        &mut self,
        mut table: Table,
        head_columns: usize,
        extent: Extent,
        engine: &mut Engine,
    ) {
        let (titles, least) = table.block_widths(extent.width);
        let room = (extent.width - titles.iter().sum::<Cp>()).max(least);
        let mut rows = std::mem::take(&mut table.body).into_iter().peekable();
        let mut subhead: Option<Arc<Element>> = None;
        while rows.peek().is_some() {
            while let Some(row) = rows.next_if(|row| !matches!(row.kind, RowKind::Plain)) {
                if let RowKind::Subhead(name) = &row.kind {
                    subhead = Some(name.clone());
                }
                let mut above = table.with_rows(1, Vec::new(), across(row, 1).collect());
                above.format.border = Border::default();
                self.table_at(above, &[extent.width], extent, engine);
                self.pending.keep = Keep::Always;
            }
            let mut products: Vec<Product> = Vec::new();
            while let Some(row) = rows.next_if(|row| !matches!(row.kind, RowKind::Subhead(_))) {
                match products.last_mut().filter(|_| matches!(row.kind, RowKind::Note)) {
                    Some(product) => product.notes.push(row),
                    None => products.push(Product { cells: row.cells, notes: Vec::new() }),
                }
            }
            let blocks = products.len().div_ceil((room / least) as usize).max(1);
            let per_block = products.len().div_ceil(blocks).max(1);
            for products in cut(products, per_block) {
                let mut widths = titles.clone();
                widths.resize(titles.len() + products.len(), room / per_block as Cp);
                let start = self.slabs.len();
                self.table_at(table.block(products, head_columns), &widths, extent, engine);
                for (position, slab) in self.slabs[start..].iter_mut().enumerate() {
                    slab.keep = slab.keep.max(if position > 0 { Keep::Together } else { Keep::Free });
                    slab.continues.clone_from(&subhead);
                }
                self.space(table.style.ems(80));
            }
        }
    }
}

/// Cuts `products` into blocks. A cell that spans products of several blocks prints in each.
fn cut(products: Vec<Product>, per_block: usize) -> Vec<Vec<Product>> {
    let (count, mut blocks, mut carried) = (products.len(), Vec::<Vec<Product>>::new(), Vec::new());
    for (position, mut product) in products.into_iter().enumerate() {
        if position % per_block == 0 {
            blocks.push(Vec::new());
            product.cells.append(&mut carried);
        }
        let room = (per_block - position % per_block).min(count - position);
        for cell in product.cells.iter_mut().filter(|cell| cell.format.place.rows > room) {
            let mut rest = cell.clone();
            (rest.format.place.rows, cell.format.place.rows) = (cell.format.place.rows - room, room);
            carried.push(rest);
        }
        blocks.last_mut().into_iter().zip([product]).for_each(|(block, product)| block.push(product));
    }
    blocks
}
