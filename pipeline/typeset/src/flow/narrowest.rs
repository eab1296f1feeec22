//! Tells how narrow blocks can be set.

use galley_frame::geometry::Cp;

use super::decoration::Insets;
use crate::shape::{Block, Container, Narrowing};
use crate::text::Fit;

/// The least width that `blocks` can be set in, or `enough` if that is more.
pub fn blocks_min_width(blocks: &[Block], narrowing: Narrowing, enough: Cp) -> Cp {
    blocks.iter().fold(enough, |enough, block| match block {
        Block::Paragraph(paragraph) => paragraph.min_width(narrowing.fit, enough),
        Block::Container(container @ Container { style, blocks, bullet, .. }) => {
            let own = &style.own;
            let padding = 2 * Insets::of(style).sides;
            let around = own.indent + padding + if bullet.is_some() { own.hanging } else { 0 };
            let inner = blocks_min_width(blocks, narrowing, enough - around);
            let is_narrowest = narrowing.fit == Fit::Syllables;
            enough.max(if is_narrowest { container.shrunk_width(inner) } else { inner } + around)
        }
        Block::Packages(packages) => enough.max(packages.min_width(narrowing)),
        Block::Picture(picture) => {
            blocks_min_width(&picture.caption, narrowing, enough.max(picture.min_width(narrowing)))
        }
        Block::Table(table) => enough.max(table.min_width(narrowing)),
        Block::Marker(_) | Block::Note(..) => enough,
    })
}

/// Whether `blocks` are wider than `width` even with their words hyphenated and their packages stacked.
pub fn is_too_wide(blocks: &[Block], width: Cp) -> bool {
    blocks_min_width(blocks, Narrowing { fit: Fit::Syllables, stacks_packages: true }, width) > width
}

/// The width of the widest number in the text of `blocks`.
pub fn widest_number(blocks: &[Block]) -> Cp {
    let widths = blocks.iter().map(|block| match block {
        Block::Paragraph(paragraph) => paragraph.widest_number(),
        Block::Container(container) => widest_number(&container.blocks),
        _ => 0,
    });
    widths.max().unwrap_or(0)
}
