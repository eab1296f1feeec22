//! Flows a table.
//!
//! `widths` shares the width among the columns, and `rows` draws the rows into slabs. A table that is wider than its
//! column even at its narrowest is drawn at that width and then shrunk. Each slab of the body knows the head, for
//! the paginator to repeat. `transposed` makes ordinary tables of one whose rows print as columns.

mod rows;
mod transposed;
mod widths;

use std::sync::Arc;

use galley_frame::Frame;
use galley_frame::geometry::{Cp, scale};
use galley_model::{Diagnostic, ItemId};
use galley_resolve::engine::Engine;

use super::{Extent, Flow, Keep, Repeat, Slab, SlabKind, TableHead};
use crate::shape::Table;
use rows::{RowSlab, TableGrid};

impl Flow {
    pub(super) fn table(&mut self, table: Table, extent: Extent, engine: &mut Engine) {
        match table.format.head_columns {
            Some(head_columns) => self.transposed(table, head_columns, extent, engine),
            None => {
                let widths = table.widths(extent.width);
                self.table_at(table, &widths, extent, engine);
            }
        }
    }

    /// Flows a table whose columns have these widths.
    fn table_at(&mut self, table: Table, widths: &[Cp], extent: Extent, engine: &mut Engine) {
        let natural = widths::total(widths);
        let Table { style, format, columns, head, body } = table;
        if scale(natural, widths::MIN_SCALE + 1, 100) > extent.width {
            engine.report.problems.push(too_wide(columns.len(), format.item.as_deref()));
        }
        let grid = TableGrid::new(&style, &columns, widths, format.border, *engine.template);
        let mut head = grid.slabs(head, engine);
        let mut body = grid.slabs(body, engine);
        grid.draw_border(&mut head, &mut body);
        let left = extent.left + engine.template.left_edge(0, natural.min(extent.width), extent.width);
        let fit = |frame: &mut Frame, height: &mut Cp| {
            if natural > extent.width {
                frame.resize(extent.width, natural);
                *height = scale(*height, extent.width, natural);
            }
            frame.translate(left, 0);
        };
        for RowSlab { slab, .. } in head.iter_mut().chain(&mut body) {
            fit(&mut slab.frame, &mut slab.height);
            slab.carried.iter_mut().for_each(|carried| fit(&mut carried.frame, &mut carried.height));
        }

        let mut repeated = Slab::default();
        head.iter().for_each(|row| repeated.join_copy(&row.slab));
        // A head so tall would leave no room for rows.
        if repeated.height > engine.template.text_height() / 3 {
            repeated = Slab::default();
        }
        let rows = Arc::new(Repeat { frame: repeated.frame, height: repeated.height });
        // A table is best kept with the text that introduces it.
        if self.pending.keep == Keep::Free && self.slabs.last().is_some_and(|last| last.table.is_none()) {
            self.pending.keep = Keep::Close;
        }
        for RowSlab { slab, .. } in head {
            self.push_slab(slab);
            self.pending.keep = Keep::Always;
        }
        let mut current_head = Arc::new(TableHead { rows: rows.clone(), subhead: None });
        for (position, RowSlab { slab, subhead }) in body.into_iter().enumerate() {
            let Some(subhead) = subhead else {
                self.push_slab(Slab {
                    table: (position > 0).then(|| current_head.clone()),
                    kind: if format.is_text { SlabKind::Text } else { SlabKind::Row },
                    ..slab
                });
                continue;
            };
            let table = (position > 0).then(|| Arc::new(TableHead { rows: rows.clone(), subhead: None }));
            self.push_slab(Slab { table, ..slab });
            current_head = Arc::new(TableHead { rows: rows.clone(), subhead: Some(subhead) });
        }
    }
}

fn too_wide(columns: usize, item: Option<&str>) -> Diagnostic {
    let message = format!(
        "a table of {columns} columns is too wide for the page, even at {} % of its size",
        widths::MIN_SCALE
    );
    let remedy = "give it fewer or narrower columns, or set `size = \"A4 landscape\"` or a smaller `font_size` under `[page]`";
    let mut error = Diagnostic::error("proof-table-squeezed", message, remedy);
    error.place.item = item.map(ItemId::from);
    error
}
