//! Resolves the entries of a table's row.

use std::sync::Arc;

use galley_catalog::Element;
use galley_dtd::Cell;
use galley_model::Text;
use galley_style::{Align, Style, VerticalAlign};

use super::{OpenRow, OpenTable, inherited, stripe};
use crate::{CellAlign, CellFormat, CellKind, Collector, Resolver, RowKind, StyledCell, StyledNode, Wrap};

impl<'c> Resolver<'c, '_> {
    pub(super) fn cells(
        &mut self,
        row: &OpenRow<'c>,
        entries: Vec<(&'c Element, Cell)>,
        open: &mut OpenTable<'c>,
    ) -> Vec<StyledCell> {
        let (outer_scope, mut markers) = (self.scope, Vec::new());
        self.row = Some(row.element);
        self.enter_listing(row.element, &mut markers);
        let (mut cells, in_entry) = (Vec::with_capacity(entries.len()), self.scope.in_entry);
        for (entry, place) in entries {
            // Where products share a row, each has the cells up to the next one's.
            self.scope.in_entry = in_entry;
            self.enter_listing(entry, &mut markers);
            let row_style = self.printed_row_style(row, place.column, open);
            let style = self.engine.cascade.of_class(&row_style, entry, &open.classes(row, place));
            let mut format = open.format(row, entry, place, &style);
            if open.head_columns.is_some() {
                // A selector may give one product of a transposed table a background of its own.
                let own =
                    row_style.own.background.filter(|it| Some(*it) != open.columns[place.column].background);
                format.background = format.background.or(own);
            }
            cells.push(self.cell(entry, format, &style, std::mem::take(&mut markers), row, open));
        }
        self.scope = outer_scope;
        cells
    }

    /// The style of the row in which a cell of `column` prints. In a transposed table, the column decides that.
    fn printed_row_style(&mut self, row: &OpenRow, column: usize, open: &mut OpenTable) -> Arc<Style> {
        let Some(head_columns) = open.head_columns.filter(|_| matches!(row.kind, RowKind::Plain)) else {
            return row.style.clone();
        };
        let (part, class) = match column.checked_sub(head_columns) {
            Some(position) => (&open.body_style, stripe(position + 1)),
            None => (&open.head_style, ""),
        };
        let plain = self.engine.cascade.classed(part, "row", class);
        open.columns[column].background = plain.own.background.or(part.own.background);
        self.engine.cascade.of_class(part, row.element, class)
    }

    fn cell(
        &mut self,
        entry: &'c Element,
        format: CellFormat,
        style: &Arc<Style>,
        markers: Vec<StyledNode>,
        row: &OpenRow,
        open: &OpenTable<'c>,
    ) -> StyledCell {
        let mut collector = Collector { nodes: markers, ..Collector::new(style.clone()) };
        collector.text.wrap = (format.kind == CellKind::Number).then_some(Wrap::Never);
        match open.matrix.as_ref().filter(|_| open.holds_variants(row, format.place)) {
            Some(matrix) => self.variants(entry, matrix, style, &mut collector),
            None => self.content(entry, style, &mut collector),
        }
        let align = open.align(row, entry, format.place);
        StyledCell { format, align, item: self.scope.item.map(Into::into), children: collector.finish() }
    }
}

impl OpenRow<'_> {
    fn is_head(&self) -> bool {
        self.part.name == "thead"
    }
}

impl OpenTable<'_> {
    fn holds_variants(&self, row: &OpenRow, place: Cell) -> bool {
        !row.is_head() && matches!(row.kind, RowKind::Plain) && self.columns[place.column].holds_variants
    }

    /// The classes of an entry, with spaces between them.
    fn classes(&self, row: &OpenRow, place: Cell) -> Text {
        let is_plain = matches!(row.kind, RowKind::Plain);
        let colspec = self.colspecs[place.column].filter(|_| is_plain && place.columns == 1);
        let role = colspec.and_then(|it| it.attribute("role"));
        let is_side_head = match self.head_columns {
            Some(_) => row.is_head(),
            None => self.matrix.is_some() && is_plain && !row.is_head() && role != Some("variants"),
        };
        let classes = [
            role.filter(|role| matches!(*role, "number" | "picture" | "variants")),
            colspec.and_then(|it| it.attribute("class")),
            is_side_head.then_some("head"),
        ];
        let mut all = Text::default();
        for class in classes.into_iter().flatten() {
            all.extend([if all.is_empty() { "" } else { " " }, class]);
        }
        all
    }

    fn format(&self, row: &OpenRow, entry: &Element, place: Cell, style: &Style) -> CellFormat {
        let is_transposed = self.head_columns.is_some();
        let kind = match row.kind {
            RowKind::Note => {
                let number = self.number_column().filter(|_| row.follows_product && !is_transposed);
                CellKind::Note { skipped_columns: number.map_or(0, |it| it + 1).min(place.columns - 1) }
            }
            _ if row.is_head() && place.rows <= row.rows_after && !is_transposed => CellKind::GroupHead,
            _ if !row.is_head() && place.columns == 1 && self.role(place.column) == Some("number") => {
                CellKind::Number
            }
            _ => CellKind::Plain,
        };
        let is_in_head = self.head_columns.map_or(row.is_head(), |columns| place.column < columns);
        let vertical_align =
            match inherited("valign", &[entry, row.element, row.part].map(Some)) {
                Some("middle") => VerticalAlign::Middle,
                Some("bottom") => VerticalAlign::Bottom,
                Some(_) => VerticalAlign::Top,
                None => (style.own.vertical_align.or(row.style.own.vertical_align))
                    .unwrap_or(if is_in_head { VerticalAlign::Bottom } else { VerticalAlign::Top }),
            };
        let rule_below = match kind {
            CellKind::GroupHead => self.group_rule(row, entry, style),
            _ => self.rule_below(row, Some(entry), self.colspecs[place.column], style),
        };
        CellFormat {
            place,
            kind,
            padding: style.own.padding,
            background: style.own.background,
            vertical_align,
            packages_align: self.packages_align(row, entry, place, style),
            rule_below: rule_below
                .filter(|_| !(is_transposed && is_in_head && matches!(row.kind, RowKind::Plain))),
            rule_after: self.rule_after(entry, place, style),
        }
    }

    /// Packages stand at the end of their cell, unless their column or a transposed table aligns them otherwise.
    fn packages_align(&self, row: &OpenRow, entry: &Element, place: Cell, style: &Style) -> Align {
        let is_aligned =
            self.head_columns.is_some() || matches!(self.role(place.column), Some("packages" | "variants"));
        match self.align(row, entry, place) {
            _ if !is_aligned || !matches!(row.kind, RowKind::Plain) => Align::End,
            Some(CellAlign::Text(align)) => align,
            Some(CellAlign::OnCharacter(_)) => Align::End,
            None => style.align,
        }
    }

    fn align(&self, row: &OpenRow, entry: &Element, place: Cell) -> Option<CellAlign> {
        // A product's values stand one above the other in a transposed table, so the style aligns them all alike.
        if self.head_columns.is_some() && matches!(row.kind, RowKind::Plain) {
            return None;
        }
        let colspec = self.colspecs[place.column];
        match inherited("align", &[Some(entry), colspec, Some(self.tgroup)])? {
            "char" if !row.is_head() && place.columns == 1 => {
                let point = inherited("char", &[Some(entry), colspec]).and_then(|it| it.chars().next());
                Some(CellAlign::OnCharacter(point.unwrap_or('.')))
            }
            "char" | "center" => Some(CellAlign::Text(Align::Center)),
            // Where the columns run from the right, left and right change places.
            "left" => Some(CellAlign::Text(Align::Start)),
            "right" => Some(CellAlign::Text(Align::End)),
            "justify" => Some(CellAlign::Text(Align::Justify)),
            _ => None,
        }
    }
}
