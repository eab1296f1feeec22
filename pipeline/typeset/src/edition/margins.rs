//! Draws what stands around the text area: the head, the foot and the thumb tab.
//!
//! The head and the foot each have three slots, which the page's template fills with pieces. The pieces of a fixed
//! length are set first. The names of listings and the book's title are then shortened to the room that is left.
//! The edition's price note is never cut short, and prints in the foot even if the template has no place for it.
//! A customer's name stands before that note, and is treated as a part of it.

use std::sync::Arc;

use galley_frame::geometry::{Cp, scale};
use galley_frame::images::Image;
use galley_frame::project_files::STYLE_FILE;
use galley_frame::{Folio, Frame};
use galley_model::{Diagnostic, Place, settings};
use galley_resolve::engine::Engine;
use galley_style::{Align, MarginBand, Piece, Style};

use super::customer::Addressee;
use super::thumb_tabs::{ThumbTab, thumb_tabs};
use crate::flow::Margins;
use crate::layout::Layout;
use crate::paginate::{CatalogPosition, RunningHeads};
use crate::text::{Paragraph, baseline, shorten};

/// The user's own words shrink to no less than this percentage of their size.
const MIN_WORDS_PERCENT: Cp = 60;
const SEPARATOR: &str = "  ·  ";

pub struct MarginContent<'a> {
    layout: &'a Layout,
    /// The customer's name and the edition's `price_note`, which are in the foot of each page of the body.
    note: String,
    /// The same with the customer's details, for a foot that has the room.
    long_note: Option<String>,
    customer: Option<&'a Addressee>,
    /// The tab of each shared page.
    tabs: Vec<Option<ThumbTab>>,
}

/// The head or the foot of one page.
struct MarginLine<'a> {
    content: &'a MarginContent<'a>,
    folio: Folio,
    heads: &'a RunningHeads,
    /// The distance of the baseline from the top of the paper.
    y: Cp,
}

/// Something that has been drawn from the origin, on the baseline.
struct Drawn {
    frame: Frame,
    width: Cp,
}

impl<'a> MarginContent<'a> {
    pub fn new(layout: &'a Layout, note: &str, customer: Option<&'a Addressee>) -> Self {
        let with = |details: Vec<String>| {
            let name = customer.map(|customer| customer.name.to_string());
            let parts = name.into_iter().chain(details).chain([note.to_owned()]);
            Vec::from_iter(parts.filter(|part| !part.is_empty())).join(SEPARATOR)
        };
        let long_note =
            customer.filter(|it| !it.details.is_empty()).map(|it| with(it.details_in_line().collect()));
        Self { layout, note: with(Vec::new()), long_note, customer, tabs: thumb_tabs(layout) }
    }

    pub fn draw(&self, folio: Folio, heads: &RunningHeads, frame: &mut Frame, engine: &mut Engine) {
        engine.use_template(heads.page);
        let rules = &engine.env.rules.pages[heads.page.template.position()];
        let line = MarginLine { content: self, folio, heads, y: 0 };
        if let (Folio::Body(number), Margins::All) = (folio, heads.margins) {
            line.draw_head(&rules.head, frame, engine);
            if let Some(Some(tab)) = self.tabs.get(number as usize - 1).filter(|_| rules.has_tabs) {
                tab.draw(folio, heads.page, frame, engine);
            }
        }
        if heads.margins != Margins::None {
            line.draw_foot(&rules.foot, frame, engine);
        }
    }
}

impl MarginLine<'_> {
    fn style(&self, name: &str, engine: &mut Engine) -> Arc<Style> {
        engine.cascade.on_page(self.heads.page, name)
    }

    /// Draws the head, if the margin has room for it and the page has what it names.
    fn draw_head(&self, band: &MarginBand, frame: &mut Frame, engine: &mut Engine) {
        let (style, area) = (self.style("RunningHead", engine), engine.template.text_area(self.folio));
        let rule = area.top - style.ems(90).min(area.top / 5) - style.own.space_after.min(area.top / 3);
        let y = rule - style.own.rule_below - style.ems(45) - style.own.padding.min(area.top / 4);
        if let Some(color) = band.background {
            frame.fill(0, 0, engine.template.width, rule, color.with(self.heads.page.accent));
        }
        let lacks_entries =
            band.has(&Piece::Entries) && self.heads.first.entry.is_empty() && band.background.is_none();
        if style.is_hidden() || y < style.text.size || lacks_entries || band.is_empty() {
            return;
        }
        frame.fill(
            area.left,
            rule - style.own.rule_below,
            area.width,
            style.own.rule_below,
            style.rule_color,
        );
        Self { y, ..*self }.draw_slots([&band.inner, &band.center, &band.outer], frame, engine);
    }

    /// Draws the foot. A price note that finds no room is an error.
    fn draw_foot(&self, band: &MarginBand, frame: &mut Frame, engine: &mut Engine) {
        let (folio_style, template) = (self.style("Folio", engine), engine.template);
        let (area, has_note) = (template.text_area(self.folio), !self.note(engine).is_empty());
        if template.margin.bottom < folio_style.ems(150) {
            engine.report.problems.extend(has_note.then(|| self.no_room_for_note()));
            return;
        }
        let style = self.style("Footer", engine);
        let y = area.bottom()
            + (folio_style.ems(220) + style.own.space_before).min(template.margin.bottom * 3 / 4);
        let top = (y - folio_style.ems(130)).max(area.bottom());
        if let Some(color) = band.background {
            frame.fill(0, top, template.width, template.height - top, color.with(self.heads.page.accent));
        }
        frame.fill(area.left, top, area.width, style.own.rule_above, style.rule_color);
        let mut inner = band.inner.clone();
        inner.extend((has_note && !band.has(&Piece::Note)).then_some(Piece::Note));
        Self { y, ..*self }.draw_slots([&inner, &band.center, &band.outer], frame, engine);
    }

    fn note(&self, engine: &mut Engine) -> &str {
        let prints = matches!(self.folio, Folio::Body(_)) && !self.style("Footer", engine).is_hidden();
        if prints { &self.content.note } else { "" }
    }

    /// Draws the inner, the center and the outer slot.
    fn draw_slots(&self, slots: [&[Piece]; 3], frame: &mut Frame, engine: &mut Engine) {
        let slots = self.without_repeated_name(slots, engine);
        let slots = slots.each_ref().map(Vec::as_slice);
        let (area, is_right_page) =
            (engine.template.text_area(self.folio), engine.template.is_right_page(self.folio));
        let aligns = if is_right_page {
            [Align::Left, Align::Center, Align::Right]
        } else {
            [Align::Right, Align::Center, Align::Left]
        };
        let is_flexible = |slot: &[Piece]| {
            slot.iter().any(|piece| matches!(piece, Piece::Entries | Piece::Note | Piece::Title))
        };
        let gap = self
            .style(if slots.concat().contains(&Piece::Entries) { "RunningHead" } else { "Footer" }, engine)
            .ems(200);
        let with_gap = |drawn: &Drawn| if drawn.width > 0 { drawn.width + gap } else { 0 };
        let has_words = |slot: &[Piece]| slot.iter().any(|piece| matches!(piece, Piece::Text(_)));
        let center_room = match (has_words(slots[1]), slots[0].is_empty() && slots[2].is_empty()) {
            (true, true) => area.width,
            (true, false) if !has_words(slots[0]) && !has_words(slots[2]) => area.width / 2,
            _ => area.width / 3,
        };
        let center = self.slot(slots[1], center_room, aligns[1], engine);
        let (first, second) =
            if (is_flexible(slots[0]) || has_words(slots[0])) && !slots[2].contains(&Piece::Note) {
                (2, 0)
            } else {
                (0, 2)
            };
        let half = (area.width - center.width) / 2 - gap;
        let fixed = self.slot(slots[first], half, aligns[first], engine);
        let room = if center.width > 0 { half } else { area.width - with_gap(&fixed) };
        let flexible = self.slot(slots[second], room, aligns[second], engine);
        for (drawn, align) in [(fixed, aligns[first]), (flexible, aligns[second]), (center, aligns[1])] {
            frame.append_at(
                area.left + engine.template.aligned_edge(align, drawn.width, area.width),
                self.y,
                drawn.frame,
            );
        }
    }

    /// Leaves out the section where it is the chapter itself, and the line prints that already.
    fn without_repeated_name(&self, slots: [&[Piece]; 3], engine: &mut Engine) -> [Vec<Piece>; 3] {
        let first = &self.heads.first;
        let is_repeated = slots.iter().any(|slot| slot.contains(&Piece::Chapter))
            && !self.style("RunningChapter", engine).is_hidden()
            && first.sections.last().is_some_and(|section| **section == *self.chapter(first));
        slots.map(|slot| slot.iter().filter(|it| !(is_repeated && **it == Piece::Section)).cloned().collect())
    }

    /// Draws the pieces of a slot side by side within `room`. On a left page they are mirrored, as the slots are.
    fn slot(&self, pieces: &[Piece], room: Cp, align: Align, engine: &mut Engine) -> Drawn {
        let is_footer = |piece: &Piece| matches!(piece, Piece::Title | Piece::Note);
        let groups: Vec<_> = pieces.chunk_by(|a, b| is_footer(a) && is_footer(b)).collect();
        let gap = self.style("Footer", engine).ems(120);
        let (mut drawn, mut left_over) = (Vec::new(), room);
        for is_flexible in [false, true] {
            for (position, group) in groups.iter().enumerate() {
                if is_flexible == (is_footer(&group[0]) || group[0] == Piece::Entries) {
                    let piece = self.pieces(group, left_over.max(0), align, engine);
                    left_over -= if piece.width > 0 { piece.width + gap } else { 0 };
                    drawn.push((position, piece));
                }
            }
        }
        drawn.sort_by_key(|(position, _)| *position);
        if !engine.template.is_right_page(self.folio) {
            drawn.reverse();
        }
        let mut whole = Drawn { frame: Frame::default(), width: 0 };
        for (_, piece) in drawn.into_iter().filter(|(_, piece)| piece.width > 0) {
            whole.width += if whole.width > 0 { gap } else { 0 };
            whole.frame.append_at(whole.width, 0, piece.frame);
            whole.width += piece.width;
        }
        whole
    }

    /// Draws one piece, or the title and the note together.
    fn pieces(&self, pieces: &[Piece], room: Cp, align: Align, engine: &mut Engine) -> Drawn {
        let (RunningHeads { first, last, .. }, most) = (self.heads, engine.template.text_width() * 3 / 10);
        let (name, text, room) = match &pieces[0] {
            Piece::Folio => ("Folio", self.folio.to_string(), Cp::MAX / 2),
            Piece::Chapter => ("RunningChapter", self.chapter(first).into(), room),
            Piece::Section => (
                "RunningSection",
                first.sections.last().map(ToString::to_string).unwrap_or_default(),
                room.min(most),
            ),
            Piece::Entries => {
                ("RunningHead", entries(first, last, &self.style("RunningHead", engine), room, engine), room)
            }
            Piece::Text(text) => return self.own_words(text, room, engine),
            Piece::Logo => return self.logo(room, engine),
            Piece::Title | Piece::Note => return self.after_customer_logo(pieces, room, align, engine),
        };
        let style = self.style(name, engine);
        Drawn::text(&Paragraph::label_within(
            if style.is_hidden() { "" } else { &text },
            &style,
            room,
            engine,
        ))
    }

    /// Draws the user's own words, which are set smaller and never cut, since they may be the terms of an offer.
    fn own_words(&self, text: &str, room: Cp, engine: &mut Engine) -> Drawn {
        let style = self.style("MarginText", engine);
        let mut drawn =
            Drawn::text(&Paragraph::label(if style.is_hidden() { "" } else { text }, &style, engine));
        if drawn.width > room {
            if room < scale(drawn.width, MIN_WORDS_PERCENT, 100) {
                let message = format!("`{text}` is too long for its place in the margin");
                let remedy = "shorten it, leave the other slots of its line empty, or give `MarginText` a smaller `size`";
                engine
                    .report
                    .problems
                    .push(Diagnostic::error("page-geometry", message, remedy).at(Place::file(STYLE_FILE)));
            }
            drawn.frame.resize(room.max(1), drawn.width);
            drawn.width = room;
        }
        drawn
    }

    /// The title of the outermost section that does not hold the whole book.
    fn chapter<'p>(&self, position: &'p CatalogPosition) -> &'p str {
        let headings = &self.content.layout.headings;
        let is_outermost =
            |title: &str| headings.iter().any(|it| it.level == 0 && !it.is_letter && it.title == title);
        position.sections.iter().take(2).rfind(|title| is_outermost(title)).map_or("", |title| title)
    }

    fn logo(&self, room: Cp, engine: &mut Engine) -> Drawn {
        let (env, style, frame) = (engine.env, self.style("Logo", engine), Frame::default());
        let Some(file) = env.rules.logo.as_ref().filter(|_| !style.is_hidden()) else {
            return Drawn { frame, width: 0 };
        };
        let image = match env.images.load_file(file) {
            Ok(image) => image,
            Err(problem) => {
                engine
                    .report
                    .problems
                    .push(problem.at(Place::file(settings::FILE_NAME)).in_field("page.logo"));
                return Drawn { frame, width: 0 };
            }
        };
        self.picture(&image, file, &style, room, engine)
    }

    /// Draws a logo, which is centered on the text and stays within its margin.
    fn picture(&self, image: &Image, file: &str, style: &Style, room: Cp, engine: &Engine) -> Drawn {
        let (env, mut frame) = (engine.env, Frame::default());
        let (area, middle) = (engine.template.text_area(self.folio), self.y - style.ems(36));
        let margin = if self.y < area.top { 0..area.top } else { area.bottom()..engine.template.height };
        let tallest = 2 * (middle - margin.start).min(margin.end - middle) - style.ems(50);
        let (across, down) = image.proportions();
        let height = i64::from(style.own.height.unwrap_or(style.leading).min(tallest))
            .min(i64::from(room) * down / across)
            .max(1);
        let (width, height) = ((height * across / down).max(1) as Cp, height as Cp);
        frame.push(
            0,
            -style.ems(36) - height / 2,
            env.images.place(image, format!("images/{file}").into(), width, height),
        );
        Drawn { frame, width }
    }

    /// Draws the title and the note, with the customer's logo on their inner side. The cover reports a logo that cannot
    /// be read.
    fn after_customer_logo(&self, pieces: &[Piece], room: Cp, align: Align, engine: &mut Engine) -> Drawn {
        let file = self.content.customer.and_then(|customer| customer.logo.as_deref());
        let file = file.filter(|_| pieces.contains(&Piece::Note) && !self.note(engine).is_empty());
        let logo = file.and_then(|file| {
            let (style, image) =
                (self.style("CustomerLogo", engine), engine.env.images.load_file(file).ok()?);
            (!style.is_hidden()).then(|| self.picture(&image, file, &style, room / 4, engine))
        });
        let Some(logo) = logo else { return self.title_and_note(pieces, room, align, engine) };
        let gap = self.style("Footer", engine).ems(70);
        let text = self.title_and_note(pieces, room - logo.width - gap, align, engine);
        let (mut left, right) =
            if engine.template.is_right_page(self.folio) { (logo, text) } else { (text, logo) };
        left.frame.append_at(left.width + gap, 0, right.frame);
        Drawn { frame: left.frame, width: left.width + gap + right.width }
    }

    fn title_and_note(&self, pieces: &[Piece], room: Cp, align: Align, engine: &mut Engine) -> Drawn {
        let style = self.style("Footer", engine);
        let note = if pieces.contains(&Piece::Note) { self.note(engine) } else { "" };
        let long_note = self.content.long_note.as_deref().filter(|_| !note.is_empty());
        let note =
            long_note.filter(|long| Paragraph::label(long, &style, engine).width() <= room).unwrap_or(note);
        let title = if style.is_hidden() { "" } else { self.content.layout.title.as_str() };
        let parts = pieces.iter().map(|piece| if *piece == Piece::Note { note } else { title });
        let text = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(SEPARATOR);
        let whole = Paragraph::label(&text, &style, engine);
        if whole.width() <= room {
            Drawn::text(&whole)
        } else if note.is_empty() {
            Drawn::text(&Paragraph::label_within(title, &style, room, engine))
        } else {
            let frame = wrap_note(note, &style, self.y, align, room, engine);
            engine.report.problems.extend(frame.is_none().then(|| self.no_room_for_note()));
            Drawn { frame: frame.unwrap_or_default(), width: room }
        }
    }

    fn no_room_for_note(&self) -> Diagnostic {
        let what = match self.content.customer {
            Some(_) => "the customer's name and the edition's `price_note`",
            None => "the edition's `price_note`",
        };
        let remedy = "shorten it, or give `[page]` a larger bottom `margin`";
        Diagnostic::error("page-geometry", format!("the foot of the page has no room for {what}"), remedy)
            .at(Place::file(settings::FILE_NAME))
            .in_field("page")
    }
}

impl Drawn {
    fn text(text: &Paragraph) -> Self {
        let mut frame = Frame::default();
        text.draw_at(0, 0, &mut frame);
        Self { frame, width: text.width() }
    }
}

/// Names the first and the last entry of a page within `room`. A short name leaves its room to the other.
fn entries(
    first: &CatalogPosition,
    last: &CatalogPosition,
    style: &Arc<Style>,
    room: Cp,
    engine: &mut Engine,
) -> String {
    if last.entry == first.entry {
        return first.entry.to_string();
    }
    let room = room - style.ems(200);
    let rest = room - Paragraph::label(&last.entry, style, engine).width();
    let first = shorten(&first.entry, style, rest.max(room / 2), engine);
    let rest = room - Paragraph::label(&first, style, engine).width();
    format!("{first}  –  {}", shorten(&last.entry, style, rest, engine))
}

/// Draws a note that is too long for one line. Terms of sale are never cut short: they take the title's room, then
/// further lines, and then shrink to as little as half their size.
fn wrap_note(
    note: &str,
    style: &Arc<Style>,
    y: Cp,
    align: Align,
    room: Cp,
    engine: &mut Engine,
) -> Option<Frame> {
    if y < engine.template.margin.top || room < style.ems(400) {
        return None;
    }
    let mut text = Paragraph::label(note, style, engine);
    text.align = align;
    let spare = (engine.template.height - y - style.ems(100)).max(0);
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
