//! The heights of a stack of rows that can give and take room: those of a layout, or of the tiles of a grid.

use std::ops::Range;

use galley_frame::geometry::{Cp, scale};

/// A height that can shrink, because a picture in it can.
#[derive(Clone, Copy, Default)]
pub struct Height {
    pub min: Cp,
    /// The height that it has where there is room.
    pub natural: Cp,
}

/// A row without height is left out, and has no gap either.
#[derive(Clone)]
pub struct Rows {
    pub heights: Vec<Height>,
    /// Each row's share of any room beyond the natural heights.
    pub shares: Vec<i32>,
    pub gap: Cp,
}

impl Height {
    pub fn fixed(height: Cp) -> Self {
        Self { min: height, natural: height }
    }

    #[must_use]
    pub fn plus(self, more: Cp) -> Self {
        Self { min: self.min.saturating_add(more), natural: self.natural.saturating_add(more) }
    }

    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), natural: self.natural.max(other.natural) }
    }
}

impl Rows {
    pub fn new(shares: Vec<i32>, gap: Cp) -> Self {
        Self { heights: vec![Height::default(); shares.len()], shares, gap }
    }

    pub fn total(&self) -> Height {
        self.height_of(0..self.heights.len())
    }

    fn height_of(&self, rows: Range<usize>) -> Height {
        let shown = self.heights[rows].iter().filter(|row| row.natural > 0);
        let sum = |sum: Height, row: &Height| Height {
            min: sum.min.saturating_add(row.min),
            natural: sum.natural.saturating_add(row.natural),
        };
        shown.copied().reduce(|all, row| sum(all, &row).plus(self.gap)).unwrap_or_default()
    }

    /// Makes `rows` together at least as tall as `height`. What they lack goes to those with a share, or else the last.
    pub fn require(&mut self, rows: Range<usize>, height: Height) {
        let mut growing: Vec<_> = rows.clone().filter(|row| self.shares[*row] > 0).collect();
        growing.extend(rows.clone().last().filter(|_| growing.is_empty()));
        if self.height_of(rows.clone()).natural < height.natural {
            // A row that gets its first height also brings a gap.
            growing.iter().for_each(|row| self.heights[*row] = self.heights[*row].max(Height::fixed(1)));
        }
        let (has, count) = (self.height_of(rows), growing.len() as Cp);
        let part = |wanted: Cp, has: Cp| ((wanted - has).max(0)).saturating_add(count - 1) / count;
        for row in growing {
            let Height { min, natural } = &mut self.heights[row];
            *min = min.saturating_add(part(height.min, has.min));
            *natural = natural.saturating_add(part(height.natural, has.natural)).max(*min);
        }
    }

    /// Makes each row as tall as the same row of `other`.
    pub fn line_up_with(&mut self, other: &Self) {
        self.heights.iter_mut().zip(&other.heights).for_each(|(own, other)| *own = own.max(*other));
    }

    /// The top and the bottom of each row, when together they are to take `height`, which is at least their least.
    pub fn edges(&self, height: Cp) -> Vec<Range<Cp>> {
        let mut rows = self.clone();
        let has_room = |rows: &Self| rows.total().natural < height;
        // A row with a share and no content, such as a space that pushes text down, takes part only if there is room.
        for row in 0..rows.heights.len() {
            if rows.shares[row] > 0 && rows.heights[row].natural == 0 && has_room(&rows) {
                let is_roomy = rows.total().natural + rows.gap < height;
                rows.heights[row] = Height::fixed(is_roomy.into());
            }
        }
        let Height { min, natural } = rows.total();
        let shown_shares = rows
            .heights
            .iter()
            .zip(&rows.shares)
            .map(|(row, share)| if row.natural > 0 { *share } else { 0 });
        let (weights, room): (Vec<_>, _) = match height < natural {
            true => (rows.heights.iter().map(|row| row.natural - row.min).collect(), (height - min).max(0)),
            false => (shown_shares.collect(), height - natural),
        };
        let (all, mut so_far, mut y) = (weights.iter().sum(), 0, None);
        let edge = |(row, weight): (&Height, Cp)| {
            let more = scale(room, so_far + weight, all) - scale(room, so_far, all);
            so_far += weight;
            if row.natural == 0 {
                return y.unwrap_or(0)..y.unwrap_or(0);
            }
            let top = y.map_or(0, |y| y + rows.gap);
            top..*y.insert(top + more + if height < natural { row.min } else { row.natural })
        };
        rows.heights.iter().zip(weights).map(edge).collect()
    }
}

/// The top and the bottom of something that takes `rows`, of which some may be left out.
pub fn span(edges: &[Range<Cp>], rows: Range<usize>) -> Range<Cp> {
    let mut shown = edges[rows].iter().filter(|row| !row.is_empty());
    let first = shown.next().cloned().unwrap_or_default();
    first.start..shown.next_back().map_or(first.end, |last| last.end)
}
