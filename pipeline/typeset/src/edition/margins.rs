//! Draws what stands around the text area: the running head, the folio, the footer and the thumb tab.

use std::sync::Arc;

use galley_model::{Diagnostic, Place, settings};

use super::thumb_tabs::{ThumbTab, thumb_tabs};
use crate::engine::Engine;
use crate::frame::{Folio, Frame};
use crate::geometry::{Cp, scale};
use crate::layout::Layout;
use crate::paginate::RunningHeads;
use crate::style::{Align, Style};
use crate::text::{Paragraph, baseline, shorten};

pub struct MarginContent<'a> {
    layout: &'a Layout,
    /// The edition's `price_note`, which is in the footer of each page of the body.
    note: &'a str,
    /// The tab of each shared page. It is empty if the book has no tabs.
    tabs: Vec<Option<ThumbTab>>,
}

/// A baseline across the text area, at whose ends text stands.
struct MarginLine {
    left: Cp,
    right: Cp,
    y: Cp,
    is_right_page: bool,
}

#[derive(PartialEq)]
enum Side {
    /// The side of the page at the binding.
    Inner,
    Outer,
}

impl MarginLine {
    fn draw(&self, text: &Paragraph, side: Side, frame: &mut Frame) {
        let is_at_right = (side == Side::Outer) == self.is_right_page;
        text.draw_at(if is_at_right { self.right - text.width() } else { self.left }, self.y, frame);
    }
}

impl<'a> MarginContent<'a> {
    pub fn new(layout: &'a Layout, note: &'a str) -> Self {
        Self { layout, note, tabs: thumb_tabs(layout) }
    }

    pub fn draw(&self, folio: Folio, heads: &RunningHeads, frame: &mut Frame, engine: &mut Engine) {
        let (area, is_right_page) = (engine.template.text_area(folio), engine.template.is_right_page(folio));
        let line = |y| MarginLine { left: area.left, right: area.right(), y, is_right_page };
        if let Folio::Body(number) = folio {
            self.draw_head(line(area.top), heads, frame, engine);
            if let Some(Some(tab)) =
                self.tabs.get(number as usize - 1).filter(|_| engine.env.rules.pages[0].has_tabs)
            {
                tab.draw(folio, frame, engine);
            }
        }
        self.draw_foot(line(area.bottom()), folio, frame, engine);
    }

    /// Draws the section and the first and last entries above `line`, if the margin has room for them.
    fn draw_head(&self, mut line: MarginLine, heads: &RunningHeads, frame: &mut Frame, engine: &mut Engine) {
        let RunningHeads { first, last } = heads;
        let [style, section_style] = ["RunningHead", "RunningSection"].map(|name| engine.cascade.top(name));
        let rule = line.y - style.ems(90).min(line.y / 5);
        line.y = rule - style.own.rule_below - style.ems(45);
        if style.is_hidden() || line.y < style.text.size || first.entry.is_empty() {
            return;
        }
        let width = line.right - line.left;
        frame.fill(line.left, rule - style.own.rule_below, width, style.own.rule_below, style.rule_color);
        let mut room = width;
        if let Some(section) = first.sections.last().filter(|_| !section_style.is_hidden()) {
            let section = Paragraph::label_within(section, &section_style, width * 3 / 10, engine);
            line.draw(&section, Side::Inner, frame);
            room -= section.width() + style.ems(200);
        }
        let mut text = first.entry.to_string();
        if last.entry != first.entry {
            // A short name leaves its room to the other.
            let room = room - style.ems(200);
            let rest = room - Paragraph::label(&last.entry, &style, engine).width();
            let first = shorten(&first.entry, &style, rest.max(room / 2), engine);
            let rest = room - Paragraph::label(&first, &style, engine).width();
            text = format!("{first}  –  {}", shorten(&last.entry, &style, rest, engine));
        }
        line.draw(&Paragraph::label_within(&text, &style, room, engine), Side::Outer, frame);
    }

    /// Draws the folio, the title and the price note under `line`. A note that finds no room is an error.
    fn draw_foot(&self, mut line: MarginLine, folio: Folio, frame: &mut Frame, engine: &mut Engine) {
        let [folio_style, style] = ["Folio", "Footer"].map(|name| engine.cascade.top(name));
        let margin = engine.template.margin.bottom;
        let note = if matches!(folio, Folio::Body(_)) && !style.is_hidden() { self.note } else { "" };
        if margin < folio_style.ems(150) {
            engine.report.problems.extend((!note.is_empty()).then(no_room_for_note));
            return;
        }
        line.y += folio_style.ems(220).min(margin * 3 / 4);
        let number = Paragraph::label(&folio.to_string(), &folio_style, engine);
        if !folio_style.is_hidden() {
            line.draw(&number, Side::Outer, frame);
        }
        if style.is_hidden() {
            return;
        }
        let room = line.right - line.left - number.width() - style.ems(200);
        let parts: Vec<_> =
            [self.layout.title.as_str(), note].into_iter().filter(|part| !part.is_empty()).collect();
        let text = Paragraph::label(&parts.join("  ·  "), &style, engine);
        if text.width() <= room {
            line.draw(&text, Side::Inner, frame);
        } else if note.is_empty() {
            line.draw(&Paragraph::label_within(&self.layout.title, &style, room, engine), Side::Inner, frame);
        } else if let Some(drawn) = wrap_note(note, &style, &line, room, engine) {
            frame.append_at(if line.is_right_page { line.left } else { line.right - room }, line.y, drawn);
        } else {
            engine.report.problems.push(no_room_for_note());
        }
    }
}

/// Draws a note that is too long for one line. Terms of sale are never cut short: they take the title's room, then
/// further lines, and then shrink to as little as half their size.
fn wrap_note(
    note: &str,
    style: &Arc<Style>,
    line: &MarginLine,
    room: Cp,
    engine: &mut Engine,
) -> Option<Frame> {
    let mut text = Paragraph::label(note, style, engine);
    text.align = if line.is_right_page { Align::Left } else { Align::Right };
    let spare = (engine.template.height - line.y - style.ems(100)).max(0);
    let (percent, width, lines) = (5..=10).rev().map(|tenths| tenths * 10).find_map(|percent| {
        let width = scale(room, 100, percent);
        let lines = text.lines(width);
        (lines.len() <= 1 + (scale(spare, 100, percent) / text.leading) as usize)
            .then_some((percent, width, lines))
    })?;
    let mut frame = Frame::default();
    for (number, line) in (0..).zip(&lines) {
        let mut drawn = Frame::default();
        text.draw(line, 0, width, &mut engine.shaper, &mut drawn);
        frame.append_at(0, number * text.leading - baseline(text.leading), drawn);
    }
    frame.resize(percent, 100);
    Some(frame)
}

fn no_room_for_note() -> Diagnostic {
    let remedy = "shorten it, or give `[page]` a larger bottom `margin`";
    Diagnostic::error(
        "page-geometry",
        "the foot of the page has no room for the edition's `price_note`",
        remedy,
    )
    .at(Place::file(settings::FILE_NAME))
    .in_field("page")
}
