//! Lays a table out on its grid, and writes it in the OASIS Exchange Table Model.

use compact_str::{ToCompactString, format_compact};
use galley_model::{Inline, Package, RichText, Tag, Text};

use super::{Line, LineGroup, Role, Subhead, Table, titles};
use crate::extraction::Extraction;
use crate::listing::Listing;
use crate::listing::markup::{self, Markup};
use crate::listing::printed::{self, IN_TABLE};

struct Writer<'w, M> {
    out: &'w mut M,
    extraction: &'w Extraction<'w>,
    table: &'w Table<'w>,
    /// Whether each row is one product, as it is unless the table is folded or pivoted.
    rows_are_products: bool,
    number_column: Option<usize>,
    last_column: Text,
}

pub(super) fn table(out: &mut impl Markup, extraction: &Extraction, table: &Table) {
    let width = table.columns.len() * table.copies;
    let number_column = table.position(&Role::Number);
    let rows_are_products = table.copies == 1 && number_column.is_some();
    let mut writer = Writer {
        out,
        extraction,
        table,
        rows_are_products,
        number_column,
        last_column: column_name(width - 1),
    };
    writer.out.start("table");
    writer.table_attributes();
    writer.lifted();
    writer.out.open("tgroup", &[("cols", &width.to_compact_string())]);
    titles::write(writer.out, extraction, table);
    writer.out.start("tbody");
    table.groups.iter().for_each(|group| writer.group(group));
    (0..3).for_each(|_| writer.out.end());
}

pub(super) fn column_name(column: usize) -> Text {
    format_compact!("c{}", column + 1)
}

impl<M: Markup> Writer<'_, M> {
    fn table_attributes(&mut self) {
        if let Some(pattern) = &self.table.matrix {
            self.out.attribute("role", "matrix");
            self.out.attribute("stem", &pattern.stem);
            self.out.attribute("skus", if pattern.rest.is_some() { "implied" } else { "ends" });
            if let Some(rest) = pattern.rest.as_ref().filter(|rest| !rest.is_empty()) {
                self.out.attribute("pattern", rest);
            }
        }
        if self.table.is_page_wide {
            self.out.attribute("pgwide", "1");
        }
        if self.table.is_transposed {
            self.out.attribute("layout", "transposed");
        }
    }

    fn lifted(&mut self) {
        let Some((first, rest)) = self.table.lifted.split_first() else { return };
        let mut text = first.clone();
        for line in rest {
            text.push(Inline::Tagged(Tag::LineBreak, RichText::default()));
            text.append(line.clone());
        }
        self.element("title", &text);
    }

    /// Writes one group of lines. A folded group reads down its first copy, then down the next.
    fn group(&mut self, group: &LineGroup) {
        group.subheads.iter().for_each(|subhead| self.subhead(subhead));
        let (columns, copies) = (&self.table.columns, self.table.copies);
        let height = group.lines.len().div_ceil(copies);
        let line = |row: usize, copy: usize| group.lines.get(copy * height + row);
        let lines = |row| (0..copies).filter_map(move |copy| line(row, copy));
        // A span cannot cross a note row.
        let continues = |row: usize, copy, column: usize| {
            let text =
                |row| line(row, copy).map(|line| &line.cells[column].text).filter(|text| !text.is_empty());
            columns[column].merges_equal_cells
                && (1..height).contains(&row)
                && text(row).is_some_and(|own| text(row - 1) == Some(own))
                && lines(row - 1).all(|line| line.notes.is_empty())
        };
        for row in 0..height {
            self.out.start("row");
            if self.rows_are_products {
                let cells = lines(row).flat_map(|line| &line.cells);
                cells
                    .filter_map(|cell| cell.product)
                    .for_each(|product| printed::write_identity(self.out, product));
            }
            let mut after_span = false;
            for position in 0..columns.len() * copies {
                let (copy, column) = (position / columns.len(), position % columns.len());
                if continues(row, copy, column) {
                    after_span = true;
                    continue;
                }
                self.out.start("entry");
                if std::mem::take(&mut after_span) {
                    self.out.attribute("colname", &column_name(position));
                }
                let more_rows = (row + 1..).take_while(|below| continues(*below, copy, column)).count();
                if more_rows > 0 {
                    self.out.attribute("morerows", &more_rows.to_compact_string());
                }
                line(row, copy).into_iter().for_each(|line| self.cell(line, column));
                self.out.end();
            }
            self.out.end();
            lines(row).for_each(|line| self.notes(line));
        }
    }

    /// The product whose identity and keys the entry in `column` has. They go in the first of the product's entries.
    fn product_at<'l>(&self, line: &'l Line, column: usize) -> Option<&'l Listing<'l>> {
        match self.number_column {
            Some(number) => line.cells[number].product.filter(|_| column == 0),
            None => line.cells[column].product,
        }
    }

    fn cell(&mut self, line: &Line, column: usize) {
        let (cell, product) = (&line.cells[column], self.product_at(line, column));
        if let Some(product) = product.filter(|_| !self.rows_are_products) {
            printed::write_identity(self.out, product);
        }
        markup::printed(self.out, self.extraction, &cell.text);
        if let Some(product) = cell.name {
            printed::write_name(self.out, &IN_TABLE, self.extraction, product);
        }
        if let Some(product) = product {
            // Indexes and running heads look for the name within the element that has the id.
            let within = if self.rows_are_products { &line.cells[..] } else { std::slice::from_ref(cell) };
            if let Some(name) =
                printed::name(self.extraction, product).filter(|_| within.iter().all(|it| it.name.is_none()))
            {
                self.out.empty("Key", &[("type", "name"), ("value", &name.plain())]);
            }
            printed::write_keys(self.out, &IN_TABLE, self.extraction, product);
        }
        if let Some(product) = cell.pictures {
            printed::write_images(self.out, &IN_TABLE, self.extraction, product);
        }
        cell.packages.iter().for_each(|package| self.package(package, cell.omits_sizes));
    }

    fn package(&mut self, package: &Package, omits_size: bool) {
        let sku = [("sku", package.sku.as_str())];
        self.out.open("Package", &sku);
        if !omits_size {
            self.out.text(&printed::size(self.extraction, package));
        }
        printed::write_barcodes(self.out, self.extraction, package);
        self.out.empty("PriceRef", &sku);
        self.out.end();
    }

    fn notes(&mut self, line: &Line) {
        for (product, fields) in &line.notes {
            self.out.open("row", &[("of", product.item.id.as_str())]);
            self.open_full_width();
            if !self.rows_are_products || self.table.is_transposed {
                self.out.leaf("b", product.item.id.as_str());
            }
            fields.iter().for_each(|field| printed::write_field(self.out, &IN_TABLE, self.extraction, field));
            (0..2).for_each(|_| self.out.end());
        }
    }

    fn subhead(&mut self, subhead: &Subhead) {
        self.out.open("row", &[("role", "subhead")]);
        match subhead {
            Subhead::Label(text) => {
                self.open_full_width();
                markup::printed(self.out, self.extraction, text);
            }
            Subhead::Listing(listing) => self.spanning_listing(listing),
        }
        (0..2).for_each(|_| self.out.end());
    }

    fn spanning_listing(&mut self, listing: &Listing) {
        printed::write_identity(self.out, listing);
        self.open_full_width();
        printed::write_name(self.out, &IN_TABLE, self.extraction, listing);
        printed::write_keys_and_images(self.out, &IN_TABLE, self.extraction, listing);
        listing
            .all_fields()
            .for_each(|field| printed::write_field(self.out, &IN_TABLE, self.extraction, field));
        listing.packages.iter().for_each(|package| self.package(package, false));
    }

    fn open_full_width(&mut self) {
        self.out.start("entry");
        // The Exchange model has no span of one column.
        if self.last_column != "c1" {
            self.out.attribute("namest", "c1");
            self.out.attribute("nameend", &self.last_column);
        }
        self.out.attribute("align", "left");
    }

    fn element(&mut self, name: &str, text: &RichText) {
        self.out.start(name);
        markup::printed(self.out, self.extraction, text);
        self.out.end();
    }
}
