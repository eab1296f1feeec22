//! Tells how narrow blocks can be set.

use crate::geometry::Cp;
use crate::shape::{Block, Container, Narrowing};

/// The least width that `blocks` can be set in, or `enough` if that is more.
pub fn blocks_min_width(blocks: &[Block], narrowing: Narrowing, enough: Cp) -> Cp {
    blocks.iter().fold(enough, |enough, block| match block {
        Block::Paragraph(paragraph) => paragraph.min_width(narrowing.fit, enough),
        Block::Container(Container { style, blocks, bullet, .. }) => {
            let own = &style.own;
            let padding = if own.background.is_some() { 2 * own.padding } else { 0 };
            let around = own.indent + padding + if bullet.is_some() { own.hanging } else { 0 };
            blocks_min_width(blocks, narrowing, enough - around) + around
        }
        Block::Packages(packages) => enough.max(packages.min_width(narrowing)),
        Block::Picture(picture) => {
            blocks_min_width(&picture.caption, narrowing, enough.max(picture.min_width(narrowing)))
        }
        Block::Table(table) => enough.max(table.min_width(narrowing)),
        Block::Marker(_) | Block::Note(..) => enough,
    })
}
