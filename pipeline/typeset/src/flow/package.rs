//! Flows packages. Each is a line with the SKU at its start, the price box at its end, and the size before that.
//! A style that aligns the price at the start reverses that order. One that centers it makes the line as short as
//! it can be, and centers that.
//!
//! Where the line is too narrow, the SKU goes on a line of its own, and then the size too. Where it is too narrow for
//! two prices, the compared price goes above the other. A price with very many quantity breaks gets a slab for each
//! line, so that it can continue in the next column.

use galley_frame::geometry::{Cp, scale};
use galley_frame::{Frame, FrameItem, Marker, PriceAlign, PriceArrangement, PriceColumns};
use galley_model::Diagnostic;
use galley_resolve::engine::Engine;
use galley_style::Align;

use super::{Extent, Flow, Keep, Repeat, Slab, SlabKind, stack_height};
use crate::prices::PriceBox;
use crate::shape::{Package, Packages, ReservedPrice};
use crate::text::{Fit, baseline};

/// Outside tables, a price box is at least this many ems wide, so that the sizes line up down the whole column.
const MIN_PRICE_EMS: Cp = 6;
/// Outside tables, net prices get at least this many ems, so that the list prices line up down the whole column.
const MIN_NET_EMS: Cp = 5;

/// The geometry that all the packages of a run have in common.
struct PackageLine {
    /// The room for a SKU or a size that stands above the price.
    whole: Extent,
    /// The room for the price and what stands beside it.
    extent: Extent,
    /// The side of the price. It is `Start`, `Center` or `End`.
    align: Align,
    /// Whether the price is at the left of what stands beside it.
    price_is_left: bool,
    sku_is_above: bool,
    /// The width of the price box.
    price_width: Cp,
    arrangement: PriceArrangement,
}

impl PackageLine {
    fn new(all: &Packages, extent: Extent, engine: &Engine) -> Self {
        let right_to_left = engine.template.right_to_left;
        let align = match (all.style.align, right_to_left) {
            (Align::Start, _) | (Align::Left, false) | (Align::Right, true) => Align::Start,
            (Align::Center, _) => Align::Center,
            _ => Align::End,
        };
        // In a wide cell a SKU stays by its own price, and away from that of the next cell.
        let spare = if all.in_table { (extent.width - all.line_width - all.gap()).max(0) } else { 0 };
        let indent = all.style.own.indent.min(extent.width / 4);
        let whole = match align {
            Align::End => extent.inset(indent.max(spare), 0, engine),
            Align::Start => extent.inset(indent, (spare - indent).max(0), engine),
            _ => extent.inset(indent, 0, engine),
        };
        let arrangement = Self::arrange(all, align, whole.width);
        let mut price_width = all.price_widths.arranged(arrangement);
        if !all.in_table && price_width > 0 && align != Align::Center {
            price_width = price_width.max((MIN_PRICE_EMS * all.price_size).min(whole.width / 4));
        }
        let price_is_left = (align == Align::Start) != right_to_left;
        let sku_is_above = all.sku_is_above;
        let mut line =
            Self { whole, extent: whole, align, price_is_left, sku_is_above, price_width, arrangement };
        if align == Align::Center {
            line.center(all);
        } else if price_is_left && (align == Align::Start || !all.lines_up_digits()) {
            line.arrangement.align = PriceAlign::Left;
        }
        line
    }

    /// Chooses where the compared prices stand in a line of this width.
    fn arrange(all: &Packages, align: Align, width: Cp) -> PriceArrangement {
        let mut arrangement = all.best_arrangement();
        arrangement.was_is_above |= all.price_widths.with_was > width;
        let columns = arrangement.columns;
        let widened = PriceColumns { net: columns.net.max(MIN_NET_EMS * all.price_size), ..columns };
        if columns.is_empty() || columns.width() > width {
            arrangement.columns = PriceColumns::default();
        } else if !all.in_table && align != Align::Center && widened.width() <= width * 2 / 3 {
            arrangement.columns = widened;
        }
        arrangement
    }

    /// Narrows the line to what stands in it. What does not fit beside the price goes above it.
    fn center(&mut self, all: &Packages) {
        let widest = |part: &dyn Fn(&Package) -> Cp| all.rows.iter().map(part).max().unwrap_or(0);
        let size = |package: &Package| all.with_gap(package.size.width());
        let with_size = self.price_width + widest(&size);
        let with_sku =
            self.price_width + widest(&|package| all.with_gap(package.sku.width()) + size(package));
        self.sku_is_above |= with_sku > self.whole.width;
        let own = if self.sku_is_above { with_size } else { with_sku };
        let width = Some(own.max(all.line_width)).filter(|width| *width <= self.whole.width);
        let width = width.or(Some(own).filter(|own| *own <= self.whole.width)).unwrap_or(self.price_width);
        let width = width.min(self.whole.width);
        self.extent = Extent { left: self.whole.left + (self.whole.width - width) / 2, width };
        if width <= self.price_width {
            self.arrangement.align = PriceAlign::Center;
        }
    }

    /// The left edge of something that is `width` wide, and `distance` away from the end of the line opposite the price.
    fn left_edge(&self, distance: Cp, width: Cp) -> Cp {
        self.extent.left + if self.price_is_left { self.extent.width - distance - width } else { distance }
    }

    /// The x of the point of each price.
    fn price_x(&self) -> Cp {
        let width = self.price_width.min(self.extent.width);
        self.left_edge(self.extent.width - width, width) + self.arrangement.align.offset(width)
    }

    /// Sets a price smaller if the line is too narrow for it.
    fn fit(&self, mut price: ReservedPrice, engine: &mut Engine) -> ReservedPrice {
        let (width, full_size) = (price.room.widths.arranged(self.arrangement).max(1), price.size);
        price.size = scale(full_size, width.min(self.extent.width).max(1), width);
        if price.size < full_size / 2 {
            let message =
                format!("the price of {} would have to be set at less than half its size", price.sku);
            let remedy = "shorten its text, or give its column more room";
            engine.report.problems.push(Diagnostic::error("proof-price-shrunk", message, remedy));
        }
        price
    }
}

impl Flow {
    pub(super) fn packages(&mut self, mut packages: Packages, extent: Extent, engine: &mut Engine) {
        let line = PackageLine::new(&packages, extent, engine);
        self.space(packages.style.own.space_before);
        if let Some(heads) = packages.heads.take() {
            let heads = line.fit(heads, engine);
            let above = heads.room.above(line.arrangement);
            self.pending.frame.push(
                line.price_x(),
                above + baseline(heads.leading),
                heads.item(line.arrangement, None),
            );
            self.end_slab(above + heads.leading, Keep::Free);
            self.pending.keep = Keep::Always;
        }
        for (position, package) in std::mem::take(&mut packages.rows).into_iter().enumerate() {
            if position > 0 {
                self.pending.keep = Keep::Close;
            }
            self.package(package, &packages, &line, engine);
        }
        self.space(packages.style.own.space_after);
    }

    /// Flows one of `all` the packages that line up.
    fn package(&mut self, package: Package, all: &Packages, line: &PackageLine, engine: &mut Engine) {
        let Package { anchor, source, mut sku, mut size, price } = package;
        let (template, start) = (engine.template, self.slabs.len());
        // The SKU and the size share what the price leaves of the line.
        let label_width = (line.extent.width - all.with_gap(line.price_width)).max(0);
        let min_size = all.min_size_width(&size, Fit::Syllables);
        self.pending.frame.mark(Marker::Anchor(anchor));
        let mut sku_width = sku.width();
        let gap = if min_size > 0 { all.with_gap(sku_width) } else { sku_width };
        if sku_width > 0 && (line.sku_is_above || gap + min_size > label_width) {
            // In a table it stands above its price, or it would seem to belong to the column before.
            let is_over_price = all.in_table || line.sku_is_above || line.align != Align::End;
            sku.align = if is_over_price { line.align } else { Align::Start };
            sku.leading = if all.sku_is_above { sku.leading } else { sku.leading.max(size.leading) };
            self.paragraph(&sku, line.whole, engine);
            (self.pending.keep, sku_width) = (Keep::Always, 0);
        }
        let size_is_above = min_size > label_width;
        if size_is_above {
            size.align = line.align;
            self.paragraph(&size, line.whole, engine);
            self.pending.keep = Keep::Always;
        }

        let leading = size.leading.max(sku.leading).max(all.price_leading);
        (sku.leading, size.leading) = (leading, leading);
        // A tall symbol in the size lowers the baseline, and the SKU and the price with it.
        let y = match size_is_above {
            true => baseline(leading),
            false => size.first_baseline(label_width - all.with_gap(sku_width)),
        };
        let first = self.slabs.len();
        let frame = &mut self.pending.frame;
        if sku_width > 0 {
            sku.draw_at(line.left_edge(0, sku_width), y, frame);
            let width = label_width - sku_width - size.width() - all.gap();
            let is_needed = line.align != Align::Center && (min_size > 0 || line.price_width > 0);
            if let Some(color) = all.leader.filter(|_| is_needed && width > all.gap()) {
                let leader = FrameItem::leader(width, all.style.text.size, color);
                frame.push(line.left_edge(sku_width + all.gap() / 2, width), y, leader);
            }
        }
        if !size_is_above {
            let (distance, width) = (all.with_gap(sku_width), label_width - all.with_gap(sku_width));
            size.align = if line.align == Align::Start { Align::Start } else { Align::End };
            self.paragraph(&size, Extent { left: line.left_edge(distance, width), width }, engine);
        }
        if self.slabs.len() == first {
            self.end_slab(leading, Keep::Free);
        }
        let price = price.map(|price| line.fit(price, engine));
        let room = price.as_ref().map(|price| price.room).unwrap_or_default();
        if stack_height(&self.slabs[first..]).max(room.below.saturating_add(leading))
            <= template.text_height() / 4
        {
            // The usual case: the size and the whole price are one slab.
            let more: Vec<_> = self.slabs.drain(first + 1..).collect();
            let slab = &mut self.slabs[first];
            more.into_iter().for_each(|line| slab.join(line));
            slab.height = slab.height.max(y - baseline(leading) + leading + room.below);
            price
                .iter()
                .for_each(|price| slab.frame.push(line.price_x(), y, price.item(line.arrangement, None)));
        } else if let Some(price) = price {
            let mut repeated = Frame::default();
            if sku.width() + all.with_gap(line.price_width) <= line.extent.width {
                sku.draw_at(line.left_edge(0, sku.width()), y, &mut repeated);
            }
            self.price_lines(&price, line, first, leading, &repeated);
        }
        self.slabs[first].kind = SlabKind::Package;
        self.slabs[first].pad_top(room.above(line.arrangement));
        for slab in &mut self.slabs[start..] {
            slab.frame.tag_source(source, line.whole.left, line.whole.width, slab.height);
        }
    }

    /// Gives each line of a price a slab, from `first` on, so that a column can end between them. `sku` is printed
    /// again beside a line that starts a column.
    fn price_lines(
        &mut self,
        price: &ReservedPrice,
        place: &PackageLine,
        first: usize,
        leading: Cp,
        sku: &Frame,
    ) {
        let PriceBox { below, lines, .. } = price.room;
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
            slab.frame.push(place.price_x(), baseline(leading), price.item(place.arrangement, Some(line)));
        }
    }
}
