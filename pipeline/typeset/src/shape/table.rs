//! Shapes the cells of a table, and measures those that line up on a character.

use std::sync::Arc;

use galley_frame::geometry::Cp;
use galley_frame::{Availability, Deferred, FrameItem, TextStyle};
use galley_model::Text;
use galley_resolve::{CellAlign, CellFormat, ColumnFormat, Row, StyledCell, StyledTable, TableFormat};
use galley_style::{Align, Style};

use super::{Block, TreeShaper};
use crate::text::{Paragraph, Reserved};

#[derive(Clone)]
pub struct Table {
    pub style: Arc<Style>,
    pub format: TableFormat,
    pub columns: Vec<Column>,
    pub head: Vec<Row<Cell>>,
    pub body: Vec<Row<Cell>>,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub format: ColumnFormat,
    /// The width of the widest text before the character that its cells line up on.
    pub before_point: Cp,
    /// The width of the widest text from that character on.
    pub after_point: Cp,
}

#[derive(Clone)]
pub struct Cell {
    pub format: CellFormat,
    pub blocks: Vec<Block>,
    /// The width of its text before the character that it lines up on.
    pub before_point: Option<Cp>,
}

impl TreeShaper<'_, '_> {
    pub(super) fn table(&mut self, table: StyledTable) -> Table {
        let StyledTable { style, format, columns, head, body } = table;
        let mut columns: Vec<_> =
            columns.into_iter().map(|format| Column { format, before_point: 0, after_point: 0 }).collect();
        let [mut head, mut body]: [Vec<_>; 2] =
            [head, body].map(|rows| rows.into_iter().map(|row| self.row(row, &mut columns)).collect());
        let is_transposed = format.head_columns.is_some();
        self.line_up_packages(&mut head, &mut body, columns.len(), &style, is_transposed);
        Table { style, format, columns, head, body }
    }

    /// Makes room for the mark of a variant in a matrix. It is measured just as an edition will draw it.
    pub(super) fn availability(&mut self, sku: &Text, text: &Text, style: TextStyle) -> Reserved {
        let label_style = Arc::new(self.engine.cascade.root().with_text(style));
        let width = Paragraph::label(text, &label_style, self.engine).width();
        let value =
            Deferred::Availability(Box::new(Availability { sku: sku.clone(), text: text.clone(), style }));
        Reserved { width, below: 0, item: FrameItem::Deferred(value) }
    }

    fn row(&mut self, row: Row<StyledCell>, columns: &mut [Column]) -> Row<Cell> {
        let cells = row.cells.into_iter().map(|cell| self.cell(cell, columns)).collect();
        Row { cells, background: row.background, rule: row.rule, kind: row.kind }
    }

    fn cell(&mut self, cell: StyledCell, columns: &mut [Column]) -> Cell {
        let (mut blocks, mut before_point) = (self.nodes_of_item(cell.children, cell.item), None);
        match cell.align {
            Some(CellAlign::OnCharacter(point)) => {
                before_point = measure_point(&blocks, point, &mut columns[cell.format.place.column]);
                set_align(&mut blocks, if before_point.is_some() { Align::Left } else { Align::Center });
            }
            Some(CellAlign::Text(align)) => set_align(&mut blocks, align),
            None => {}
        }
        Cell { format: cell.format, blocks, before_point }
    }
}

/// Gives the width of the text before `point`, and widens `column` to hold the text on both sides of it.
/// Only a cell that is one paragraph can line up.
fn measure_point(blocks: &[Block], point: char, column: &mut Column) -> Option<Cp> {
    let mut content = blocks.iter().filter(|block| !matches!(block, Block::Marker(_)));
    let (Some(Block::Paragraph(text)), None) = (content.next(), content.next()) else { return None };
    let before = text.width_before(point)?;
    column.before_point = column.before_point.max(before);
    column.after_point = column.after_point.max(text.width() - before);
    Some(before)
}

/// Aligns all paragraphs but those of list items.
fn set_align(blocks: &mut [Block], align: Align) {
    for block in blocks {
        match block {
            Block::Paragraph(paragraph) => paragraph.align = align,
            Block::Container(container) if container.bullet.is_none() => {
                set_align(&mut container.blocks, align)
            }
            _ => {}
        }
    }
}
