//! The notes at the foot of a page: their room and their numbers.

use galley_frame::geometry::Cp;
use galley_frame::{Frame, FrameItem, NoteId, Tag};
use galley_resolve::BlockRole;
use galley_resolve::engine::Engine;
use galley_style::PageStyle;
use rustc_hash::FxHashMap;

use crate::flow::{Extent, Slab, TileRows, flow_whole};
use crate::shape::{Block, Container};
use crate::text::Paragraph;

/// The text of every note so far.
#[derive(Default)]
pub struct Notes(pub FxHashMap<NoteId, Paragraph>);

impl Notes {
    /// The different notes that `slabs` call, in the order of their first marks.
    pub fn called_by(&self, slabs: &[Slab]) -> Vec<NoteId> {
        let mut called = Vec::new();
        for slab in slabs.iter().filter(|_| !self.0.is_empty()) {
            slab.visit_frames(&mut |frame| add_called(frame, &mut called));
        }
        called
    }

    /// The room that the notes of these tiles take at the foot of their page.
    pub fn room_for(&self, rows: &TileRows, page: PageStyle, engine: &mut Engine) -> Cp {
        let mut called = Vec::new();
        rows.tiles().for_each(|tile| tile.visit_text(&mut |frame| add_called(frame, &mut called)));
        engine.trial(|engine| self.set(&called, page, engine).room()).value
    }

    /// Sets `called` across the text area, numbered from 1. The slab's gap is the least space above them.
    pub fn set(&self, called: &[NoteId], page: PageStyle, engine: &mut Engine) -> Slab {
        if called.is_empty() {
            return Slab::default();
        }
        let [style, note_style] = ["Notes", "Note"].map(|name| engine.cascade.on_page(page, name));
        let notes = (1..).zip(called).filter_map(|(number, id)| {
            let mut text = self.0.get(id)?.clone();
            text.hanging = 0;
            let bullet = Some(Box::new(Paragraph::label(&note_number(number), &note_style, engine)));
            let note = Container::new(BlockRole::Note(*id), note_style.clone(), vec![Block::Paragraph(text)]);
            Some(Block::Container(Container { bullet, ..note }))
        });
        let (gap, notes) =
            (style.own.space_before, Container::new(BlockRole::Division, style, notes.collect()));
        let extent = Extent { left: 0, width: engine.template.text_width() };
        Slab { gap, ..flow_whole(Block::Container(notes), extent, engine) }
    }
}

pub fn note_number(number: usize) -> String {
    format!("{number})")
}

fn add_called(frame: &Frame, called: &mut Vec<NoteId>) {
    frame.walk(&mut |_, item| match item {
        FrameItem::Tag(Tag::Note(mark)) if !called.contains(&mark.note) => called.push(mark.note),
        _ => {}
    });
}
