//! The pictures of one area of a layout: the first as large as the area allows, and the others small beneath it.

use galley_frame::Frame;
use galley_frame::geometry::{Cp, Rect};
use galley_resolve::engine::Engine;
use galley_style::Style;

use super::rows::Height;
use super::{Extent, Slab, flow_joined};
use crate::shape::{Block, Picture};

/// The number of small pictures in a row.
const SMALL_IN_A_ROW: Cp = 4;
/// The large picture may shrink to this percentage of its height, or to `MIN_LINES` lines if that is less.
const MIN_PERCENT: Cp = 60;
const MIN_LINES: Cp = 12;

pub struct Gallery {
    large: Picture,
    small: Vec<Picture>,
    /// The captions of all the pictures.
    captions: Slab,
    pub height: Height,
    /// The side of the square of a small picture, and the gap beside and above it.
    small_side: Cp,
    gap: Cp,
}

impl Gallery {
    /// Makes a gallery of `blocks` if they are nothing but pictures, and otherwise gives them back.
    pub fn new(blocks: Vec<Block>, width: Cp, engine: &mut Engine) -> Result<Self, Vec<Block>> {
        if !blocks.iter().all(|block| matches!(block, Block::Picture(_))) {
            return Err(blocks);
        }
        let mut small = Vec::new();
        for block in blocks {
            if let Block::Picture(picture) = block {
                small.push(picture);
            }
        }
        let captions = small.iter_mut().flat_map(|picture| std::mem::take(&mut picture.caption)).collect();
        let large = if small.is_empty() { return Err(Vec::new()) } else { small.remove(0) };
        let captions = flow_joined(captions, Extent { left: 0, width }, engine);
        let natural = large.size(large.asked_width(width), engine.template.text_height() * 3 / 4).1;
        let min = (natural * MIN_PERCENT / 100).min(MIN_LINES * engine.template.line_height);
        let gap = large.style.ems(30).min(width / 16);
        let small_side = (width - (SMALL_IN_A_ROW - 1) * gap) / SMALL_IN_A_ROW;
        let gallery = Self { large, small, captions, height: Height::default(), small_side, gap };
        Ok(Self { height: Height { min, natural }.plus(gallery.height_beneath()), ..gallery })
    }

    /// The height that it needs if the large picture is to be one line of `style` tall.
    pub fn least_height(&self, style: &Style) -> Cp {
        self.height_beneath().saturating_add(style.leading)
    }

    pub fn fills_its_area(&self) -> bool {
        self.large.fills_its_box()
    }

    /// The white space above and below the pictures, if they are drawn in `area`.
    pub fn white_space(&self, area: Rect, engine: &Engine) -> (Cp, Cp) {
        let beneath = self.height_beneath();
        let large = Rect {
            width: self.large.asked_width(area.width),
            height: (area.height - beneath).max(1),
            ..area
        };
        let visible = self.large.visible_part(large, engine);
        (visible.top - large.top, if beneath > 0 { 0 } else { large.bottom() - visible.bottom() })
    }

    pub fn captions(&self) -> &Frame {
        &self.captions.frame
    }

    fn height_beneath(&self) -> Cp {
        let rows = (self.small.len() as Cp + SMALL_IN_A_ROW - 1) / SMALL_IN_A_ROW;
        let captions = if self.captions.height > 0 { self.gap + self.captions.height } else { 0 };
        rows.saturating_mul(self.small_side + self.gap).saturating_add(captions)
    }

    /// Draws the pictures in `area`. The large one reaches out to `outer` at the top and the sides, and at the bottom
    /// too if nothing is beneath it.
    pub fn draw(&self, area: Rect, outer: Rect, engine: &mut Engine) -> Frame {
        let (mut frame, beneath) = (Frame::default(), self.height_beneath());
        let top = area.bottom() - beneath;
        let bottom = if beneath > 0 { top } else { outer.bottom() };
        let width = self.large.asked_width(outer.width);
        let left = outer.left + engine.template.aligned_edge(self.large.style.align, width, outer.width);
        self.large.draw(
            Rect { left, top: outer.top, width, height: (bottom - outer.top).max(1) },
            &mut frame,
            engine,
        );
        let (side, step) = (self.small_side, self.small_side + self.gap);
        for (position, picture) in (0..).zip(&self.small) {
            let left =
                area.left + engine.template.left_edge(position % SMALL_IN_A_ROW * step, side, area.width);
            let top = top + self.gap + position / SMALL_IN_A_ROW * step;
            picture.draw(Rect { left, top, width: side, height: side }, &mut frame, engine);
        }
        frame.append_at(area.left, area.bottom() - self.captions.height, self.captions.frame.clone());
        frame
    }
}
