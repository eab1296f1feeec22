//! Flows packages. Each is a line with the SKU at its start, the price box at its end, and the size before that.
//!
//! Where the line is too narrow, the SKU goes on a line of its own, and then the size too. A price with very many
//! quantity breaks gets a slab for each line, so that it can continue in the next column.

use galley_model::{Diagnostic, Text};

use super::{Extent, Flow, Keep, Repeat, Slab, SlabKind, stack_height};
use crate::color::Color;
use crate::engine::Engine;
use crate::frame::{Deferred, Frame, FrameItem, Marker};
use crate::geometry::{Cp, scale};
use crate::prices::PriceBox;
use crate::shape::{Package, Packages, ReservedPrice};
use crate::style::Align;
use crate::text::{Fit, baseline};

/// Outside tables, a price box is at least this many ems wide, so that the sizes line up down the whole column.
const MIN_PRICE_EMS: Cp = 6;

/// A price box in its line.
struct PlacedPrice {
    sku: Text,
    price_box: PriceBox,
    right: Cp,
    size: Cp,
    color: Color,
}

impl PlacedPrice {
    fn item(&self, line: Option<u16>) -> FrameItem {
        FrameItem::Deferred(Deferred::Price {
            size: self.size,
            color: self.color,
            sku: self.sku.clone(),
            line,
        })
    }
}

impl Packages {
    /// Puts a price box at the end of the line. Where that is too narrow for it, the price is set smaller.
    fn place_price(&self, price: ReservedPrice, extent: Extent, engine: &mut Engine) -> PlacedPrice {
        let ReservedPrice { sku, room: price_box } = price;
        let width = self.price_width.min(extent.width);
        let size = scale(self.price_style.size, price_box.width.min(width).max(1), price_box.width.max(1));
        if size < self.price_style.size / 2 {
            let message = format!("the price of {sku} would have to be set at less than half its size");
            let remedy = "shorten its text, or give its column more room";
            engine.report.problems.push(Diagnostic::error("proof-price-shrunk", message, remedy));
        }
        let right =
            extent.left + engine.template.left_edge(extent.width - width, width, extent.width) + width;
        PlacedPrice { sku, price_box, right, size, color: self.price_style.color }
    }
}

impl Flow {
    pub(super) fn packages(&mut self, mut packages: Packages, extent: Extent, engine: &mut Engine) {
        let rows = std::mem::take(&mut packages.rows);
        let style = packages.style.clone();
        // In a wide cell a SKU stays by its own price, and away from that of the cell before.
        let spare = if packages.in_table { extent.width - packages.line_width - packages.gap() } else { 0 };
        let extent = extent.inset(style.own.indent.min(extent.width / 4).max(spare), 0, engine);
        if !packages.in_table && packages.price_width > 0 {
            packages.price_width =
                packages.price_width.max((MIN_PRICE_EMS * packages.price_style.size).min(extent.width / 4));
        }
        self.space(style.own.space_before);
        for (position, package) in rows.into_iter().enumerate() {
            if position > 0 {
                self.pending.keep = Keep::Close;
            }
            self.package(package, &packages, extent, engine);
        }
        self.space(style.own.space_after);
    }

    /// Flows one of `all` the packages that line up.
    fn package(&mut self, package: Package, all: &Packages, extent: Extent, engine: &mut Engine) {
        let Package { anchor, source, mut sku, mut size, price } = package;
        let (template, start) = (engine.template, self.slabs.len());
        // The SKU and the size share what the price leaves of the line.
        let label = extent.inset(0, all.with_gap(all.price_width).min(extent.width), engine);
        let min_size = all.min_size_width(&size, Fit::Syllables);
        let leading = size.leading.max(sku.leading).max(scale(
            all.style.leading,
            all.price_style.size,
            all.style.text.size,
        ));
        (sku.align, size.align, sku.leading, size.leading) = (Align::Start, Align::End, leading, leading);
        self.pending.frame.mark(Marker::Anchor(anchor));
        let mut sku_width = sku.width();
        let gap = if min_size > 0 { all.with_gap(sku_width) } else { sku_width };
        if sku_width > 0 && gap + min_size > label.width {
            // In a table it stands above its price, or it would seem to belong to the column before.
            sku.align = if all.in_table { Align::End } else { Align::Start };
            self.paragraph(&sku, extent, engine);
            (self.pending.keep, sku_width) = (Keep::Always, 0);
        }
        let size_is_above = min_size > label.width;
        if size_is_above {
            self.paragraph(&size, extent, engine);
            self.pending.keep = Keep::Always;
        }

        let (y, first) = (baseline(leading), self.slabs.len());
        let frame = &mut self.pending.frame;
        if sku_width > 0 {
            sku.draw_at(extent.left + template.left_edge(0, sku_width, extent.width), y, frame);
            let width = label.width - sku_width - size.width() - all.gap();
            if !all.in_table && width > all.gap() && (min_size > 0 || all.price_width > 0) {
                let leader = FrameItem::leader(width, all.style.text.size, all.style.rule_color);
                frame.push(
                    label.left + template.left_edge(sku_width + all.gap() / 2, width, label.width),
                    y,
                    leader,
                );
            }
        }
        if !size_is_above {
            self.paragraph(&size, label.inset(all.with_gap(sku_width), 0, engine), engine);
        }
        if self.slabs.len() == first {
            self.end_slab(leading, Keep::Free);
        }
        let price = price.map(|price| all.place_price(price, extent, engine));
        let below = price.as_ref().map_or(0, |price| price.price_box.below);
        if stack_height(&self.slabs[first..]).max(below.saturating_add(leading)) <= template.text_height() / 4
        {
            // The usual case: the size and the whole price are one slab.
            let more: Vec<_> = self.slabs.drain(first + 1..).collect();
            let slab = &mut self.slabs[first];
            more.into_iter().for_each(|line| slab.join(line));
            slab.height = slab.height.max(leading + below);
            price.iter().for_each(|price| slab.frame.push(price.right, y, price.item(None)));
        } else if let Some(price) = price {
            let mut repeated = Frame::default();
            if sku.width() + all.with_gap(all.price_width) <= extent.width {
                sku.draw_at(extent.left + template.left_edge(0, sku.width(), extent.width), y, &mut repeated);
            }
            self.price_lines(&price, first, leading, &repeated);
        }
        self.slabs[first].kind = SlabKind::Package;
        for slab in &mut self.slabs[start..] {
            slab.frame.tag_source(source, extent.left, extent.width, slab.height);
        }
    }

    /// Gives each line of a price a slab, from `first` on, so that a column can end between them. `sku` is printed
    /// again beside a line that starts a column.
    fn price_lines(&mut self, price: &PlacedPrice, first: usize, leading: Cp, sku: &Frame) {
        let PriceBox { below, lines, .. } = price.price_box;
        let step = leading.max(below / Cp::from(lines.saturating_sub(1).max(1)));
        for line in 0..lines.max(1) {
            let at = first + usize::from(line);
            if at == self.slabs.len() {
                let keep = if line == 1 || line + 1 == lines { Keep::Always } else { Keep::Close };
                self.push_slab(Slab {
                    keep,
                    carried: Some(Box::new(Repeat { frame: sku.clone(), height: leading })),
                    ..Slab::default()
                });
            }
            let slab = &mut self.slabs[at];
            slab.height = slab.height.max(step);
            slab.frame.push(price.right, baseline(leading), price.item(Some(line)));
        }
    }
}
