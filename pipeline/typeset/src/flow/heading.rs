//! Sets a heading smaller where one of its words would otherwise have to be cut.

use galley_frame::geometry::{Cp, scale};
use galley_resolve::BlockRole;
use galley_resolve::engine::Engine;

use super::{Extent, Flow};
use crate::shape::{Block, Container};

/// A heading shrinks to no less than this percentage of its size.
const MIN_PERCENT: Cp = 20;
/// No heading shrinks to less than eight points.
const MIN_SIZE: Cp = 800;

impl Container {
    /// If it is a heading that may shrink, the least font size for it.
    fn least_heading_size(&self) -> Option<Cp> {
        let size = self.style.text.size;
        (self.role == BlockRole::Heading && !self.style.hyphenate && size > MIN_SIZE)
            .then(|| scale(size, MIN_PERCENT, 100).max(MIN_SIZE))
    }

    /// Gives `width`, which its text needs at its own size, for the least size to which it may shrink.
    pub(super) fn shrunk_width(&self, width: Cp) -> Cp {
        self.least_heading_size().map_or(width, |least| scale(width, least, self.style.text.size))
    }

    /// If it is a heading that has to shrink to `width`, the greater width at which to break its lines first.
    pub(super) fn width_before_shrinking(&self, width: Cp) -> Option<Cp> {
        let most = scale(width, self.style.text.size, self.least_heading_size()?);
        let needed = self.blocks.iter().fold(width, |enough, block| match block {
            Block::Paragraph(paragraph) => paragraph.uncut_width(enough),
            _ => enough,
        });
        (needed > width && width > 0).then(|| needed.min(most))
    }
}

impl Flow {
    /// Flows `blocks` at `width`, and then shrinks them into `extent`.
    pub(super) fn shrunk(&mut self, blocks: Vec<Block>, width: Cp, extent: Extent, engine: &mut Engine) {
        let start = self.slabs.len();
        let before = std::mem::take(&mut self.pending.frame);
        self.blocks(blocks, Extent { left: 0, width }, engine);
        for slab in &mut self.slabs[start..] {
            slab.frame.resize(extent.width, width);
            slab.frame.translate(extent.left, 0);
            slab.height = scale(slab.height, extent.width, width);
        }
        self.slabs.get_mut(start).unwrap_or(&mut self.pending).frame.prepend(before);
    }
}
