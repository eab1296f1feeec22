//! The room that a price takes, in each of the ways in which its parts can be arranged.

use galley_frame::geometry::{Cp, scale};
use galley_frame::{PriceArrangement, PriceColumns};
use galley_model::Fingerprint;

#[derive(Clone, Copy, Default)]
pub struct PriceBox {
    pub widths: PriceWidths,
    /// The height that a former price adds if it stands above the first line.
    pub was_height: Cp,
    /// The height that a list price adds if it stands above the first line.
    pub list_height: Cp,
    /// The distance from the first baseline to the last.
    pub below: Cp,
    pub lines: u16,
}

#[derive(Clone, Copy, Default)]
pub struct PriceWidths {
    /// The width when the compared price of the first line stands above that line.
    pub stacked: Cp,
    /// The width of the first line with its former price in it.
    pub with_was: Cp,
    pub columns: PriceColumns,
}

impl PriceWidths {
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            stacked: self.stacked.max(other.stacked),
            with_was: self.with_was.max(other.with_was),
            columns: self.columns.union(other.columns),
        }
    }

    /// The width in `arrangement`, whose columns hold these prices' if it has any.
    pub fn arranged(self, arrangement: PriceArrangement) -> Cp {
        let with_was = if arrangement.was_is_above { 0 } else { self.with_was };
        self.stacked.max(with_was).max(arrangement.columns.width())
    }
}

impl PriceBox {
    /// The smallest box that holds both.
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            widths: self.widths.union(other.widths),
            was_height: self.was_height.max(other.was_height),
            list_height: self.list_height.max(other.list_height),
            below: self.below.max(other.below),
            lines: self.lines.max(other.lines),
        }
    }

    pub(super) fn holds(self, other: Self) -> bool {
        self.lines >= other.lines
            && self.lengths().iter().zip(other.lengths()).all(|(own, other)| *own >= other)
    }

    /// The room that is needed over the first line in `arrangement`.
    pub fn above(self, arrangement: PriceArrangement) -> Cp {
        let was = if arrangement.was_is_above { self.was_height } else { 0 };
        was.max(if arrangement.columns.is_empty() { self.list_height } else { 0 })
    }

    /// The box at the font size `size`, when it was measured at `measured_size`. The widths are rounded up, so that
    /// the price cannot be wider.
    pub(super) fn resized(self, size: Cp, measured_size: Cp) -> Self {
        let [stacked, with_was, list, gap, net, heights @ ..] = self.lengths();
        let [stacked, with_was, list, gap, net] = [stacked, with_was, list, gap, net]
            .map(|width| scale(width, size, measured_size) + width.signum());
        let [was_height, list_height, below] = heights.map(|height| scale(height, size, measured_size));
        let widths = PriceWidths { stacked, with_was, columns: PriceColumns { list, gap, net } };
        Self { widths, was_height, list_height, below, lines: self.lines }
    }

    /// A fingerprint of the box and of its SKU.
    pub(super) fn fingerprint(self, sku: Fingerprint) -> Fingerprint {
        let mut bytes = [0; 52];
        let (of_sku, of_box) = bytes.split_at_mut(16);
        of_sku.copy_from_slice(&sku.0.to_le_bytes());
        for (bytes, number) in of_box.chunks_mut(4).zip(self.lengths().into_iter().chain([self.lines.into()]))
        {
            bytes.copy_from_slice(&number.to_le_bytes());
        }
        Fingerprint::of_bytes(&bytes)
    }

    fn lengths(self) -> [Cp; 8] {
        let PriceWidths { stacked, with_was, columns: PriceColumns { list, gap, net } } = self.widths;
        [stacked, with_was, list, gap, net, self.was_height, self.list_height, self.below]
    }
}
