//! Thumb tabs: the marks on the outer edge of the pages by which a reader finds a section or a letter.
//!
//! The edge is divided into slots, and each tab has the next slot down, so that they form steps on the closed book.

use galley_frame::geometry::{Cp, Transform};
use galley_frame::{Folio, Frame, FrameItem};
use galley_model::Text;
use galley_resolve::engine::Engine;
use galley_style::{PageStyle, Style};

use crate::layout::{Layout, PageSummary};
use crate::text::Paragraph;

/// A section has a tab for each letter when it has at least this many pages.
const PAGES_FOR_LETTERS: usize = 16;
/// The edge has at most this many slots for letters. Further tabs start again from the top.
const MAX_LETTER_SLOTS: usize = 30;
/// The edge has at most this many slots for titles.
const MAX_TITLE_SLOTS: usize = 7;

#[derive(Clone, PartialEq)]
enum Label {
    Letter(Text),
    Title(Text),
}

pub struct ThumbTab {
    label: Label,
    /// Its position among the different labels of its kind.
    position: usize,
    /// The number of different labels of its kind.
    count: usize,
}

/// Chooses the tab of each shared page.
pub fn thumb_tabs(layout: &Layout) -> Vec<Option<ThumbTab>> {
    let labels = labels(layout);
    let mut kinds: [Vec<&Label>; 2] = Default::default();
    let kind = |label: &Label| usize::from(matches!(label, Label::Title(_)));
    for label in labels.iter().flatten() {
        if !kinds[kind(label)].contains(&label) {
            kinds[kind(label)].push(label);
        }
    }
    let tab = |label: &Label| {
        let all = &kinds[kind(label)];
        Some(ThumbTab {
            label: label.clone(),
            position: all.iter().position(|other| *other == label)?,
            count: all.len(),
        })
    };
    labels.iter().map(|label| label.as_ref().and_then(tab)).collect()
}

/// A page is labelled with its letter in a long section, and otherwise with the title of its outermost section.
fn labels(layout: &Layout) -> Vec<Option<Label>> {
    let is_outermost = |title: &&Text| {
        layout.headings.iter().any(|it| it.level == 0 && !it.is_letter && it.title == **title)
    };
    let is_same_section = |a: &PageSummary, b: &PageSummary| {
        let (a, b) = (&a.heads.first.sections, &b.heads.first.sections);
        a.get(..2) == b.get(..2) && a.first() == b.first()
    };
    let mut labels = Vec::new();
    for pages in layout.pages.chunk_by(is_same_section) {
        let title = pages[0]
            .heads
            .first
            .sections
            .iter()
            .take(2)
            .rfind(is_outermost)
            .filter(|title| !title.is_empty());
        let has_letters = pages.len() >= PAGES_FOR_LETTERS || title.is_none();
        labels.extend(pages.iter().map(|page| match &page.heads.first.letter {
            letter if has_letters && !letter.is_empty() => Some(Label::Letter(letter.clone())),
            _ => title.cloned().map(Label::Title),
        }));
    }
    labels
}

impl ThumbTab {
    pub fn draw(&self, folio: Folio, page: PageStyle, frame: &mut Frame, engine: &mut Engine) {
        let (template, style) = (engine.template, engine.cascade.on_page(page, "ThumbTab"));
        let (area, width) = (template.text_area(folio), (template.margin.outer / 2).min(style.ems(200)));
        if style.is_hidden() || width < style.ems(110) {
            return;
        }
        let slots = match self.label {
            Label::Letter(_) => {
                self.count.clamp(20, MAX_LETTER_SLOTS).min((area.height / style.ems(130)) as usize).max(1)
            }
            Label::Title(_) => self.count.clamp(5, MAX_TITLE_SLOTS),
        };
        let height = area.height / slots as Cp;
        let left = if template.is_right_page(folio) { template.width - width } else { 0 };
        let top = area.top + (self.position % slots) as Cp * height;
        if let Some(color) = style.own.background {
            frame.fill(left, top, width, height, color);
        }
        let (x, y) = (left + width / 2, top + height / 2);
        match &self.label {
            Label::Letter(letter) => {
                let text = Paragraph::label(letter, &style, engine);
                frame.append_at(x, y, centered(&text, &style, width * 9 / 10, height));
            }
            Label::Title(title) => {
                let style = engine.cascade.part(&style, "Name");
                let length = height - style.ems(100);
                let text = Paragraph::label_within(title, &style, length * 5 / 4, engine);
                frame.push(
                    x,
                    y,
                    FrameItem::group(centered(&text, &style, length, width), Transform::QUARTER_TURN, None),
                );
            }
        }
    }
}

/// Draws `text` centered on the origin, and shrinks it if it is wider than `width`.
fn centered(text: &Paragraph, style: &Style, width: Cp, height: Cp) -> Frame {
    let mut frame = Frame::default();
    // The middle of a capital is 0.36 em above the baseline.
    text.draw_at(-text.width() / 2, style.ems(36).min(height), &mut frame);
    frame.resize(width.min(text.width()), text.width());
    frame
}
