//! The text of one paragraph, with a style for each stretch of it.

use std::sync::Arc;

use galley_catalog::{Element, ElementNumber, Node, SMALL_DIGITS};
use galley_frame::geometry::Cp;
use galley_frame::{Destination, NoteId};
use galley_model::{Text, is_line_end};
use galley_style::{Cascade, Style};
use smallvec::SmallVec;

use super::{Graphic, Symbol};
use crate::engine::{Engine, Environment};

/// The character that stands in the text for a graphic. A line may break on either side of it, and it takes the
/// direction of the text around it.
pub const GRAPHIC: char = '\u{FFFC}';

#[derive(Debug, Default)]
pub struct RichText {
    pub text: Text,
    /// The stretches of `text`, in order. Most paragraphs have one.
    pub spans: SmallVec<[Span; 1]>,
    pub sources: Sources,
    /// The destination that text links to when it is added.
    pub link: Option<Destination>,
    /// The wrapping that text gets when it is added, in place of its style's.
    pub wrap: Option<Wrap>,
    /// The badge that text goes into when it is added.
    pub badge: Option<Arc<Badge>>,
}

/// A stretch of text that looks alike. Its neighbours differ from it in look, wrapping or link.
#[derive(Debug)]
pub struct Span {
    /// The byte of the text at which it ends.
    pub end: usize,
    pub style: Arc<Style>,
    pub wrap: Wrap,
    pub link: Option<Destination>,
    /// The value that it stands for. Its text is then a single stand-in character.
    pub placeholder: Option<Box<Placeholder>>,
    /// The symbol or barcode that it stands for, likewise.
    pub graphic: Option<Box<Graphic>>,
    /// The spans of one badge share this.
    pub badge: Option<Arc<Badge>>,
}

/// The box around an element that runs in and has a background or a border.
#[derive(Debug)]
pub struct Badge {
    pub style: Arc<Style>,
}

impl Badge {
    /// The room on each side of the text.
    pub fn padding(&self) -> Cp {
        self.style.own.padding.max(self.style.ems(20))
    }

    /// How far the box reaches above the baseline and below it. Capitals stand in its middle.
    pub fn extent(&self) -> (Cp, Cp) {
        let more = self.style.own.padding / 4;
        (self.style.ems(91) + more, self.style.ems(20) + more)
    }
}

/// Where text may be broken into lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// A line may break between words and between syllables.
    Hyphenated,
    /// A line may break between words.
    Words,
    /// Only where it is wider than the line, and then without a hyphen.
    Never,
}

/// A value in running text that an edition fills in.
#[derive(Debug)]
pub enum Placeholder {
    Price {
        sku: Text,
        /// The style of words that print in place of the price.
        disclaimer: Arc<Style>,
    },
    /// A text that prints only in the editions that sell the SKU.
    Availability { sku: Text, text: Text },
    /// The number of a page, with the bracket that closes after it, if any.
    PageNumber { to: Destination, closing: Option<char> },
    /// The mark of a note at the foot of the page, which the paginator numbers.
    NoteMark(NoteId),
}

/// The byte of a paragraph at which each element's text starts.
///
/// The spans cannot tell this, because text that looks alike is one span, whatever elements it comes from.
#[derive(Clone, Debug, Default)]
pub struct Sources(SmallVec<[(u32, ElementNumber); 2]>);

impl RichText {
    pub fn new(text: &str, style: &Arc<Style>) -> Self {
        let mut rich = Self::default();
        rich.push(text, style);
        rich
    }

    /// Makes the text of a title or the like, as `push_label` does.
    pub fn label(text: &str, style: &Arc<Style>, cascade: &mut Cascade) -> Self {
        let mut rich = Self::default();
        rich.push_label(text, style, cascade);
        rich
    }

    pub fn linked_to(destination: Destination) -> Self {
        Self { link: Some(destination), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Takes the text so far. What is added next starts a new paragraph, with the same link, wrapping and badge.
    pub fn take(&mut self) -> Self {
        std::mem::replace(
            self,
            Self { link: self.link, wrap: self.wrap, badge: self.badge.clone(), ..Self::default() },
        )
    }

    /// Adds text. White space that holds a line end is only the layout of the file, and counts as one space.
    /// Spaces alone are kept, because templates set things apart with two.
    pub fn push(&mut self, text: &str, style: &Arc<Style>) {
        let is_at_start = self.text.is_empty() || self.text.ends_with('\n');
        let text = if is_at_start { text.trim_ascii_start() } else { text };
        let is_control = |c: char| c.is_ascii_control() || is_line_end(c);
        if !text.contains(is_control) {
            self.text.push_str(text);
        } else {
            for (position, piece) in text.split(is_control).enumerate() {
                if position > 0 {
                    self.trim_spaces();
                    self.text.push(' ');
                }
                self.text.push_str(if position > 0 { piece.trim_ascii_start() } else { piece });
            }
        }
        self.close_span(style, None);
    }

    /// Adds plain text, and sets Unicode's subscript and superscript digits in it as `sub` and `sup` are set.
    ///
    /// Few fonts have those digits. All have the ones of Latin-1, so the `m²` of a price stays as typed.
    pub fn push_label(&mut self, text: &str, style: &Arc<Style>, cascade: &mut Cascade) {
        let small_digit = |c| {
            SMALL_DIGITS
                .iter()
                .find_map(|(name, digits)| Some((*name, digits.chars().position(|it| it == c)?)))
        };
        let mut start = 0;
        for (at, c) in text.char_indices().filter(|(_, c)| *c > '\u{FF}') {
            let Some((name, digit)) = small_digit(c) else { continue };
            self.push(&text[start..at], style);
            self.push(&digit.to_string(), &cascade.part(style, name));
            start = at + c.len_utf8();
        }
        self.push(&text[start..], style);
    }

    /// Adds a name that is set outside its listing, with its italics and subscripts but without links or prices.
    pub fn push_name(&mut self, name: &Element, lines: NameLines, style: &Arc<Style>, cascade: &mut Cascade) {
        self.push_name_parts(name, lines, style, cascade, None);
    }

    /// Adds a name on one line as `push_name` does, and its symbols too.
    pub fn push_name_with_symbols(&mut self, name: &Element, style: &Arc<Style>, engine: &mut Engine) {
        self.push_name_parts(name, NameLines::Joined, style, &mut engine.cascade, Some(engine.env));
    }

    /// The symbols are left out unless there is an `env` to load them from.
    fn push_name_parts(
        &mut self,
        name: &Element,
        lines: NameLines,
        style: &Arc<Style>,
        cascade: &mut Cascade,
        env: Option<&Environment>,
    ) {
        for child in &name.children {
            match child {
                Node::Text(text) => self.push(text, style),
                Node::Element(inner) if inner.name == "Symbol" => {
                    let style = cascade.of(style, inner);
                    // A file that cannot be used has been reported where the name itself prints.
                    if let Some(Ok(symbol)) =
                        env.filter(|_| !style.is_hidden()).map(|env| Symbol::load(inner, &style, env))
                    {
                        self.push_graphic(Graphic::Symbol(symbol), &style);
                    }
                }
                Node::Element(inner) if is_aside(inner) => {}
                Node::Element(inner) if is_markup(inner) => {
                    self.push_name_parts(inner, lines, &cascade.of(style, inner), cascade, env);
                }
                Node::Element(inner) => {
                    if lines == NameLines::Separate && inner.is_block() {
                        self.break_line(style);
                    } else {
                        self.push_space(style);
                    }
                    self.push_name_parts(inner, lines, style, cascade, env);
                }
            }
        }
    }

    /// Records that the text added from here on comes from `element`.
    pub fn set_source(&mut self, element: ElementNumber) {
        self.sources.push(self.text.len() as u32, element);
    }

    pub(crate) fn break_line(&mut self, style: &Arc<Style>) {
        if !self.is_empty() {
            self.text.push('\n');
            self.close_span(style, None);
        }
    }

    /// Leaves exactly one space between the text so far and what comes next.
    pub fn push_space(&mut self, style: &Arc<Style>) {
        self.trim_spaces();
        self.push(" ", style);
    }

    /// Adds a placeholder. Its stand-in is a digit, so that lines break around it as they do around a number.
    pub(crate) fn push_placeholder(&mut self, placeholder: Placeholder, style: &Arc<Style>) {
        self.text.push('0');
        self.close_span(style, Some(Box::new(placeholder)));
    }

    pub(crate) fn push_graphic(&mut self, graphic: Graphic, style: &Arc<Style>) {
        self.text.push(GRAPHIC);
        let span = self.span(style);
        self.spans.push(Span { graphic: Some(Box::new(graphic)), ..span });
    }

    /// Takes the spaces off the end.
    pub(crate) fn trim_spaces(&mut self) {
        self.truncate(self.text.trim_end_matches(' ').len());
    }

    /// Takes the spaces and line breaks off the end.
    pub fn trim_end(&mut self) {
        self.truncate(self.text.trim_ascii_end().len());
    }

    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.spans.truncate(self.spans.partition_point(|span| span.end < length) + 1);
        self.spans.last_mut().into_iter().for_each(|span| span.end = span.end.min(length));
    }

    /// Gives `style` to the text that has no span yet.
    fn close_span(&mut self, style: &Arc<Style>, placeholder: Option<Box<Placeholder>>) {
        let (end, wrap, link) = (self.text.len(), self.wrap_in(style), self.link);
        let look = |style: &Style| (style.text, style.capitals, style.letter_spacing);
        match self.spans.last_mut() {
            last if end == last.as_ref().map_or(0, |last| last.end) => {}
            Some(last)
                if (look(&last.style), last.wrap, last.link) == (look(style), wrap, link)
                    && last.badge.as_ref().map(Arc::as_ptr) == self.badge.as_ref().map(Arc::as_ptr)
                    && last.placeholder.is_none()
                    && last.graphic.is_none()
                    && placeholder.is_none() =>
            {
                last.end = end;
            }
            _ => {
                let span = self.span(style);
                self.spans.push(Span { placeholder, ..span });
            }
        }
    }

    /// Makes a span of plain text that ends where the text does.
    fn span(&self, style: &Arc<Style>) -> Span {
        Span {
            end: self.text.len(),
            style: style.clone(),
            wrap: self.wrap_in(style),
            link: self.link,
            placeholder: None,
            graphic: None,
            badge: self.badge.clone(),
        }
    }

    fn wrap_in(&self, style: &Style) -> Wrap {
        self.wrap.unwrap_or(if style.hyphenate { Wrap::Hyphenated } else { Wrap::Words })
    }
}

/// What becomes of the line breaks in a name that is set outside its listing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameLines {
    Separate,
    Joined,
}

/// Whether the element only changes the look of the text in it.
pub fn is_markup(element: &Element) -> bool {
    matches!(element.name.as_str(), "i" | "b" | "sub" | "sup")
}

/// Whether the element stands in a name without being one of its words.
pub fn is_aside(element: &Element) -> bool {
    matches!(element.name.as_str(), "Note" | "Symbol" | "Barcode")
}

impl Sources {
    /// The byte at which each element's text starts, in order.
    pub fn starts_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.0.iter_mut().map(|(start, _)| start)
    }

    fn push(&mut self, start: u32, element: ElementNumber) {
        while self.0.last().is_some_and(|(earlier, _)| *earlier >= start) {
            self.0.pop();
        }
        if self.0.last().is_none_or(|(_, earlier)| *earlier != element) {
            self.0.push((start, element));
        }
    }

    /// The elements that the text at these byte offsets comes from.
    pub fn at(&self, offsets: impl Iterator<Item = u32>) -> impl Iterator<Item = ElementNumber> {
        let (first, last) = match self.0.len() {
            0 | 1 => (0, u32::MAX),
            _ => offsets.fold((u32::MAX, 0), |(first, last), at| (first.min(at), last.max(at))),
        };
        let skipped = self.0.partition_point(|(start, _)| *start <= first).saturating_sub(1);
        self.0[skipped..].iter().take_while(move |(start, _)| *start <= last).map(|(_, element)| *element)
    }
}
