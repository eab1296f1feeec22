//! Shares a table's width among its columns.
//!
//! If a column asks for a proportional width, `colwidth` decides alone. Otherwise the ways to set the table are tried
//! from the best-looking to the narrowest: all on one line, then breaking between words, then between syllables, then
//! with each SKU above its price. The first that fits is taken. The width that is left goes first to the columns that
//! the way before would have made wider, and then to all alike.
//!
//! A column that asks for a length gets it, unless that would cut a number.
//! One that asks for a percentage gets more if its content cannot be set so
//! narrow, and percentages are given up if they leave the other columns too little.

use galley_frame::geometry::{Cp, scale};

use crate::flow::container::has_table;
use crate::flow::narrowest::{blocks_min_width, widest_number};
use crate::shape::{Block, Cell, Column, Narrowing, Table};
use crate::text::Fit;

/// One way to set a table.
#[derive(Clone, Copy)]
struct Setting {
    body: Fit,
    head: Fit,
    /// Whether each package has its SKU above its size and price.
    stacks_packages: bool,
}

/// The ways to set a table, from the best-looking to the narrowest.
const SETTINGS: [Setting; 8] = [
    Setting { body: Fit::OneLine, head: Fit::OneLine, stacks_packages: false },
    Setting { body: Fit::OneLine, head: Fit::Words, stacks_packages: false },
    Setting { body: Fit::Words, head: Fit::Words, stacks_packages: false },
    Setting { body: Fit::Syllables, head: Fit::Words, stacks_packages: false },
    Setting { body: Fit::OneLine, head: Fit::Words, stacks_packages: true },
    Setting { body: Fit::Words, head: Fit::Words, stacks_packages: true },
    Setting { body: Fit::Syllables, head: Fit::Words, stacks_packages: true },
    Setting { body: Fit::Syllables, head: Fit::Syllables, stacks_packages: true },
];

/// A word in the head that is wider than this many ems is hyphenated before any in the body is.
const HEAD_WORD_EMS: Cp = 6;
/// The percentage to which a table shrinks before it goes across the page instead.
const MIN_SCALE_IN_COLUMN: Cp = 85;
/// The least percentage of its size that a table shrinks to. One that is still too wide is refused.
pub const MIN_SCALE: Cp = 70;

pub fn total(widths: &[Cp]) -> Cp {
    widths.iter().fold(0, |sum, width| sum.saturating_add(*width))
}

impl Table {
    pub fn min_width(&self, narrowing: Narrowing) -> Cp {
        if self.format.head_columns.is_some() {
            return self.min_block_width();
        }
        let Narrowing { fit, stacks_packages } = narrowing;
        total(&self.min_widths(Setting { body: fit, head: fit, stacks_packages }, 0)).min(Cp::MAX / 4096)
    }

    /// Whether it has to go across the page, and not into a column of `width`.
    pub fn needs_page_width(&self, width: Cp) -> bool {
        // A barcode that shrinks may not scan.
        let exceeds = |least: Cp| {
            least > scale(width, 100, MIN_SCALE_IN_COLUMN) || (least > width && self.has_barcode())
        };
        let is_too_wide = |setting| exceeds(total(&self.min_widths(setting, 0)));
        self.format.is_page_wide
            || match self.format.head_columns {
                Some(_) => exceeds(self.min_block_width()),
                None => SETTINGS.into_iter().filter(|setting| setting.stacks_packages).all(is_too_wide),
            }
    }

    fn has_barcode(&self) -> bool {
        self.head.iter().chain(&self.body).flat_map(|row| &row.cells).any(|cell| has_barcode(&cell.blocks))
    }

    /// The width of each column. Together they are wider than `width` when the table has to shrink.
    pub(super) fn widths(&self, width: Cp) -> Vec<Cp> {
        if self.columns.iter().any(|column| column.format.shares > 0) {
            return self.shared_widths(width);
        }
        let has_percentages = self.columns.iter().any(|column| column.format.part > 0);
        let wholes = [width].into_iter().chain(has_percentages.then_some(0));
        let mut wider: Option<(Vec<Cp>, bool)> = None;
        for (whole, setting) in wholes.flat_map(|whole| SETTINGS.map(|setting| (whole, setting))) {
            let mut widths = self.min_widths(setting, whole);
            if total(&widths) <= width {
                if let Some((wanted, _)) = wider.filter(|(_, stacks)| *stacks == setting.stacks_packages) {
                    grow(&mut widths, &wanted, width);
                }
                self.spread(&mut widths, width, whole);
                return widths;
            }
            wider = Some((widths, setting.stacks_packages));
        }
        let narrowest = wider.map(|(widths, _)| widths).unwrap_or_default();
        let mut widths: Vec<_> =
            narrowest.iter().map(|width| (*width).min(4 * self.style.text.size)).collect();
        grow(&mut widths, &narrowest, scale(width, 100, MIN_SCALE));
        widths
    }

    pub(super) fn min_column_width(&self) -> Cp {
        2 * self.style.text.size
    }

    /// Shares the width by `colwidth` alone. A column without one has one share.
    fn shared_widths(&self, width: Cp) -> Vec<Cp> {
        let shares = self
            .columns
            .iter()
            .map(|it| if it.format.fixed == 0 && it.format.shares == 0 { 1000 } else { it.format.shares });
        let all = shares.clone().sum();
        let rest = (width - self.columns.iter().map(|column| column.format.fixed).sum::<Cp>()).max(0);
        let widths = self
            .columns
            .iter()
            .zip(shares)
            .map(|(column, shares)| column.format.fixed + scale(rest, shares, all));
        widths.map(|width| width.max(self.min_column_width())).collect()
    }

    /// The least width of each column when the table is set in this way. Percentages are of `whole`.
    fn min_widths(&self, setting: Setting, whole: Cp) -> Vec<Cp> {
        let narrowing = Narrowing { fit: setting.body, stacks_packages: setting.stacks_packages };
        let head_narrowing = Narrowing { fit: setting.head, ..narrowing };
        let body = self.body.iter().flat_map(|row| &row.cells).map(|cell| (cell, narrowing, false));
        let cells =
            body.chain(self.head.iter().flat_map(|row| &row.cells).map(|cell| (cell, head_narrowing, true)));
        let min_width = |cell: &Cell, narrowing, enough| {
            blocks_min_width(&cell.blocks, narrowing, enough - 2 * cell.format.padding)
                + 2 * cell.format.padding
        };
        let fixed = |column: usize| self.columns[column].asked_width(whole);
        let least =
            |at: usize| self.min_column_width() / if self.columns[at].format.holds_variants { 2 } else { 1 };
        let mut widths: Vec<_> =
            (0..self.columns.len()).map(|at| fixed(at).unwrap_or(0).max(least(at))).collect();
        for (cell, narrowing, is_head) in cells.clone().filter(|(cell, ..)| cell.format.place.columns == 1) {
            let at = cell.format.place.column;
            if fixed(at).is_none() {
                let Column { before_point: before, after_point: after, .. } = self.columns[at];
                let lined_up =
                    if narrowing.fit == Fit::OneLine { before + after + 2 * cell.format.padding } else { 0 };
                let enough = widths[at].max(lined_up);
                let limit = if is_head && narrowing.fit == Fit::Words {
                    min_width(
                        cell,
                        Narrowing { fit: Fit::Syllables, ..narrowing },
                        enough.max(HEAD_WORD_EMS * self.style.text.size),
                    )
                } else {
                    Cp::MAX
                };
                widths[at] = min_width(cell, narrowing, enough).min(limit);
            } else if self.columns[at].format.part > 0
                && !cell.blocks.iter().all(|block| matches!(block, Block::Picture(_) | Block::Marker(_)))
            {
                widths[at] =
                    min_width(cell, Narrowing { fit: Fit::Syllables, stacks_packages: true }, widths[at]);
            } else {
                widths[at] = widths[at].max(widest_number(&cell.blocks) + 2 * cell.format.padding);
            }
        }
        for (cell, narrowing, _) in cells.filter(|(cell, ..)| cell.format.place.columns > 1) {
            let spanned = cell.format.place.column..cell.format.place.column + cell.format.place.columns;
            let (is_full_width, have) = (spanned.len() == widths.len(), total(&widths[spanned.clone()]));
            // A cell across the whole table wraps to the width that the others need, unless it holds a table.
            if is_full_width && have > 16 * self.style.text.size && !has_table(&cell.blocks, &|_| true) {
                continue;
            }
            let lacking = min_width(
                cell,
                Narrowing { fit: if is_full_width { Fit::Words } else { narrowing.fit }, ..narrowing },
                have,
            ) - have;
            let free: Vec<_> = spanned.filter(|at| fixed(*at).is_none()).collect();
            let count = free.len() as Cp;
            free.into_iter().for_each(|at| widths[at] += (lacking + count - 1) / count);
        }
        widths
    }

    /// Gives what is left over to the columns that ask for no width. Those of a matrix are first made equal.
    fn spread(&self, widths: &mut [Cp], width: Cp, whole: Cp) {
        let columns =
            || self.columns.iter().map(|it| (it.format.holds_variants, it.asked_width(whole).is_none()));
        let of_variants = columns().zip(&*widths).filter(|(column, _)| *column == (true, true));
        if let Some(equal) = of_variants.map(|(_, now)| *now).max() {
            let wanted = columns()
                .zip(&*widths)
                .map(|(column, now)| if column == (true, true) { equal } else { *now });
            let wanted = Vec::from_iter(wanted);
            grow(widths, &wanted, width);
        }
        let wanted =
            columns().zip(&*widths).map(|((_, is_free), now)| if is_free { now + width } else { *now });
        let wanted = Vec::from_iter(wanted);
        grow(widths, &wanted, width);
    }
}

impl Column {
    /// The width that its `colwidth` asks for, if a percentage is of `whole`.
    fn asked_width(&self, whole: Cp) -> Option<Cp> {
        Some(self.format.fixed + scale(whole, self.format.part, 1000)).filter(|width| *width > 0)
    }
}

fn has_barcode(blocks: &[Block]) -> bool {
    blocks.iter().any(|block| match block {
        Block::Paragraph(paragraph) => paragraph.has_barcode(),
        Block::Container(container) => has_barcode(&container.blocks),
        Block::Packages(packages) => packages.rows.iter().any(|package| package.size.has_barcode()),
        Block::Table(table) => table.has_barcode(),
        _ => false,
    })
}

/// Widens the columns towards `wanted` by equal amounts, until together they are `width`.
fn grow(widths: &mut [Cp], wanted: &[Cp], width: Cp) {
    let mut order: Vec<_> = (0..widths.len()).collect();
    order.sort_by_key(|at| wanted[*at] - widths[*at]);
    let mut spare = (width - total(widths)).max(0);
    for (done, at) in order.into_iter().enumerate() {
        let more = (wanted[at] - widths[at]).clamp(0, spare / (widths.len() - done) as Cp);
        widths[at] += more;
        spare -= more;
    }
}
