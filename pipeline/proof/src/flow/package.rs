//! Sets packages: the SKU, the size, and the room for the price.

use galley_model::Diagnostic;

use super::{Flow, Kind, Room};
use crate::block::{Package, Packages, Squeeze, Tie};
use crate::ink::{Blank, Cp, Mark, Sign, scale};
use crate::shop::Tools;
use crate::style::Align;
use crate::text::{Fit, baseline};

/// Outside tables prices get at least this many ems, so that the sizes line up down the whole column.
const PRICE_EMS: Cp = 6;

impl Packages {
    fn gap(&self) -> Cp {
        self.style.ems(if self.in_table { 55 } else { 100 })
    }

    /// A width with the gap that parts it from the next, if there is anything to part.
    fn spaced(&self, width: Cp) -> Cp {
        if width > 0 { width + self.gap() } else { 0 }
    }

    pub fn need(&self, squeeze: Squeeze) -> Cp {
        let need = |package: &Package| {
            let sku = package.sku.need(if squeeze.stacks_packages { Fit::Words } else { Fit::OneLine }, 0);
            let size = package
                .size
                .need(if package.size.width() > self.style.ems(500) { squeeze.fit } else { Fit::OneLine }, 0);
            let rest = self.spaced(size) + self.price_width;
            if squeeze.stacks_packages { sku.max(rest) } else { self.spaced(sku) + rest }
        };
        self.rows.iter().map(need).max().unwrap_or(0)
    }
}

impl Flow {
    pub(super) fn packages(&mut self, mut packages: Packages, room: Room, tools: &mut Tools) {
        let rows = std::mem::take(&mut packages.rows);
        let style = packages.style.clone();
        // In a wide cell a SKU stays by its own price, and away from that of the cell before.
        let spare = if packages.in_table { room.width - packages.line_width - packages.gap() } else { 0 };
        let room = room.inset(style.own.indent.min(room.width / 4).max(spare), 0, tools);
        if !packages.in_table && packages.price_width > 0 {
            packages.price_width =
                packages.price_width.max((PRICE_EMS * packages.price_look.size).min(room.width / 4));
        }
        self.space(style.own.space_before);
        for (position, package) in rows.into_iter().enumerate() {
            if position > 0 {
                self.next.tie = Tie::Close;
            }
            self.package(package, &packages, room, tools);
        }
        self.space(style.own.space_after);
    }

    /// The SKU goes on a line of its own if it must, and then the size too.
    fn package(&mut self, package: Package, all: &Packages, room: Room, tools: &mut Tools) {
        let Package { anchor, origin, mut sku, mut size, price } = package;
        let (sheet, start) = (tools.shop.sheet, self.slabs.len());
        let label = room.inset(0, all.spaced(all.price_width).min(room.width), tools);
        let least_size =
            size.need(if size.width() > all.style.ems(500) { Fit::Syllables } else { Fit::OneLine }, 0);
        let leading = size.leading.max(sku.leading).max(scale(
            all.style.leading,
            all.price_look.size,
            all.style.look.size,
        ));
        (sku.align, size.align, sku.leading, size.leading) = (Align::Start, Align::End, leading, leading);
        self.next.ink.put(0, 0, Mark::Sign(Sign::Anchor(anchor)));
        let mut sku_width = sku.width();
        let gap = if least_size > 0 { all.spaced(sku_width) } else { sku_width };
        if sku_width > 0 && gap + least_size > label.width {
            // Above its price, or it would seem to belong to the column before.
            sku.align = if all.in_table { Align::End } else { Align::Start };
            self.paragraph(&sku, room, tools);
            (self.next.tie, sku_width) = (Tie::Fast, 0);
        }
        let size_is_above = least_size > label.width;
        if size_is_above {
            self.paragraph(&size, room, tools);
            self.next.tie = Tie::Fast;
        }

        let (y, first) = (baseline(leading), self.slabs.len());
        let ink = &mut self.next.ink;
        if sku_width > 0 {
            sku.draw_at(room.left + sheet.left(0, sku_width, room.width), y, ink);
            let width = label.width - sku_width - size.width() - all.gap();
            if !all.in_table && width > all.gap() && (least_size > 0 || all.price_width > 0) {
                let dots = Mark::Dots { width, size: all.style.look.size, color: all.style.rule_color };
                ink.put(label.left + sheet.left(sku_width + all.gap() / 2, width, label.width), y, dots);
            }
        }
        let mut below = 0;
        if let Some((sku, frame)) = price {
            // In a room too narrow for the frame, the price is set smaller.
            let width = all.price_width.min(room.width);
            let size = scale(all.price_look.size, frame.width.min(width).max(1), frame.width.max(1));
            if size < all.price_look.size / 2 {
                let message = format!("the price of {sku} has to be set at less than half its size");
                let remedy = "shorten its text, or give its column more room";
                tools.notes.problems.push(Diagnostic::warning("proof-price-shrunk", message, remedy));
            }
            let right = room.left + sheet.left(room.width - width, width, room.width) + width;
            ink.put(right, y, Mark::Blank(Blank::Price { size, color: all.price_look.color, sku }));
            below = frame.below;
        }
        if !size_is_above {
            self.paragraph(&size, label.inset(all.spaced(sku_width), 0, tools), tools);
        }
        if self.slabs.len() == first {
            self.push(leading, Tie::Free);
        }
        let more: Vec<_> = self.slabs.drain(first + 1..).collect();
        let slab = &mut self.slabs[first];
        more.into_iter().for_each(|line| slab.absorb(line));
        (slab.height, slab.kind) = (slab.height.max(leading + below), Kind::Package);
        for slab in &mut self.slabs[start..] {
            slab.ink.trace(origin, room.left, room.width, slab.height);
        }
    }
}
