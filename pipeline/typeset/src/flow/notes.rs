//! Sets the notes of a table, and draws the marks that call notes.
//!
//! A short table keeps its notes under it, and stays in one piece. A longer one may go on over a page, where a reader
//! would not find them. Its marks are left for the paginator, which puts each note on every page that calls it.

use std::sync::Arc;

use galley_frame::geometry::Transform;
use galley_frame::{Frame, FrameItem, NoteId, NoteMark, Tag};
use galley_resolve::engine::Engine;
use galley_resolve::{BlockRole, note_letter};

use super::{Extent, Flow, Keep, stack_height};
use crate::shape::{Block, Container};
use crate::text::Paragraph;

impl Flow {
    /// Flows the children of a table, of which the last may be its notes.
    pub(super) fn table_with_notes(&mut self, mut blocks: Vec<Block>, extent: Extent, engine: &mut Engine) {
        let id = |block: &Block| match block {
            Block::Container(Container { role: BlockRole::Note(id), .. }) => Some(*id),
            _ => None,
        };
        let notes: Vec<_> = blocks.extract_if(.., |block| id(block).is_some()).collect();
        let (called, start) = (Vec::from_iter(notes.iter().filter_map(id)), self.slabs.len());
        self.children(blocks, extent, engine);
        if notes.is_empty() {
            return;
        }
        let (end, pending) = (self.slabs.len(), self.pending.gap);
        self.blocks(notes, extent, engine);
        // Within a cell or an area, nothing is divided between pages.
        if self.columns != 0 && stack_height(&self.slabs[start..]) > engine.template.text_height() / 2 {
            self.slabs.truncate(end);
            self.pending.gap = pending;
            return;
        }
        for (position, slab) in self.slabs[start..end].iter_mut().enumerate() {
            draw_marks(&mut slab.frame, &called, note_letter, engine);
            (slab.table, slab.carried) = (None, None);
            if position > 0 {
                slab.keep = slab.keep.max(Keep::Together);
            }
        }
        self.slabs[end..].iter_mut().for_each(|slab| slab.keep = slab.keep.max(Keep::Together));
    }
}

/// Replaces the room for each mark in `frame` by the `mark` of its note's number among `called`.
pub fn draw_marks(frame: &mut Frame, called: &[NoteId], mark: fn(usize) -> String, engine: &mut Engine) {
    for placed in &mut frame.items {
        match &mut placed.item {
            FrameItem::Group(group) => draw_marks(&mut group.frame, called, mark, engine),
            &mut FrameItem::Tag(Tag::Note(NoteMark { note, width, style })) => {
                let number = called.iter().position(|it| *it == note).unwrap_or_default() + 1;
                let text = Paragraph::label(
                    &mark(number),
                    &Arc::new(engine.cascade.root().with_text(style)),
                    engine,
                );
                // The room is for one digit, so a wider mark is set smaller.
                let mut drawn = Frame::default();
                text.draw_at(0, style.rise, &mut drawn);
                drawn.resize(width.min(text.width()), text.width());
                drawn.translate(0, -style.rise);
                placed.item = FrameItem::group(drawn, Transform::IDENTITY, None);
            }
            _ => {}
        }
    }
}
