//! Breaks a paragraph into lines, and tells how narrow it can be.
//!
//! Lines are filled one at a time. Each ends at the last break that fits. If that leaves too much of it empty, the
//! next word is hyphenated. A word that is wider than the whole line is cut. That is for ragged text, and
//! `justified` chooses the breaks of justified text.

use std::ops::Range;

use galley_frame::geometry::Cp;
use galley_style::Align;
use smallvec::SmallVec;

use super::{Paragraph, ShapedGlyph, baseline};

pub struct Line {
    /// The positions of its glyphs, without the spaces at its end.
    pub(super) glyphs: Range<usize>,
    /// Whether a hyphen is added at its end.
    pub(super) hyphen: bool,
    /// Whether it was broken for want of room, and so may be justified.
    pub(super) is_full: bool,
    /// The width that it was made for.
    pub(super) room: Cp,
}

/// How far text may be broken up to make it narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    OneLine,
    Words,
    Syllables,
}

/// No word asks for a width of more ems than this. A longer one, such as a web address, is cut.
const MAX_WORD_EMS: Cp = 13;

/// A width that is greater than any page, and small enough that sums of it cannot overflow.
const MAX_WIDTH: Cp = 2_000_000;

/// What stops a line, with the position of the first glyph that is not on it.
pub(super) enum LineStop {
    /// That glyph does not fit.
    Overflow(usize),
    /// The text ends, or has a line break of its own.
    End(usize),
}

/// The room for the text of each line.
#[derive(Clone, Copy)]
pub(super) struct LineWidths {
    first: Cp,
    /// The room of the further lines among the first `count`.
    narrow: Cp,
    count: usize,
    rest: Cp,
}

impl LineWidths {
    /// The room of the line that has this many lines before it.
    pub fn of(self, line: usize) -> Cp {
        match line {
            0 => self.first,
            _ if line < self.count => self.narrow,
            _ => self.rest,
        }
    }

    pub fn narrowest(self) -> Cp {
        self.of(1).min(self.first).min(self.rest)
    }

    pub fn widest(self) -> Cp {
        self.of(1).max(self.first).max(self.rest)
    }
}

pub(super) fn is_space(shaped: &ShapedGlyph) -> bool {
    matches!(shaped.glyph.character, ' ' | '\n' | '\u{2002}' | '\u{2003}' | '\u{3000}')
}

impl Paragraph {
    pub fn lines(&self, width: Cp) -> SmallVec<[Line; 4]> {
        self.lines_beside(width, 0, width)
    }

    /// Breaks the text into lines of `width`, except that the first `count` are `narrow`, as they are beside a picture.
    pub fn lines_beside(&self, narrow: Cp, count: usize, width: Cp) -> SmallVec<[Line; 4]> {
        let [narrow, width] = [narrow, width].map(|width| width - self.tail_room());
        let first = if count > 0 { narrow } else { width };
        let mut lines = SmallVec::new();
        if self.glyphs.is_empty() {
            return lines;
        } else if self.width <= first && !self.text.contains('\n') {
            lines.push(Line {
                glyphs: self.trimmed(0..self.glyphs.len()),
                hyphen: false,
                is_full: false,
                room: first,
            });
            return lines;
        }
        let [narrow, rest] = [narrow, width].map(|width| width - self.hanging_indent(width));
        let widths = LineWidths { first, narrow, count, rest };
        if self.align == Align::Justify
            && let Some(lines) = self.justified_lines(widths)
        {
            return lines;
        }
        let mut start = 0;
        while start < self.glyphs.len() {
            let first = self.line_start(start);
            let room = widths.of(lines.len()) - self.width_of(first..start);
            let (end, hyphen, is_full) = match self.line_stop(start..self.glyphs.len(), room) {
                LineStop::End(end) => (end, false, false),
                LineStop::Overflow(over) => {
                    let (end, hyphen) = self.choose_break(start, over, room);
                    (end, hyphen, true)
                }
            };
            lines.push(Line { glyphs: self.trimmed(first..end), hyphen, is_full, room });
            start = end;
        }
        lines
    }

    /// The height of a line, which is more than the leading where a symbol, a barcode or a badge needs that.
    pub fn line_height(&self, line: &Line) -> Cp {
        let (ascent, descent) = self.extent(line);
        ascent + descent
    }

    /// The distance from the top of the first line for `width` to its baseline.
    pub fn first_baseline(&self, width: Cp) -> Cp {
        let first = self.has_boxes.then(|| self.lines(width).into_iter().next()).flatten();
        first.map_or(baseline(self.leading), |line| self.extent(&line).0)
    }

    /// How far a line reaches above its baseline and below it.
    pub(super) fn extent(&self, line: &Line) -> (Cp, Cp) {
        let plain = (baseline(self.leading), self.leading - baseline(self.leading) + self.below);
        if !self.has_boxes {
            return plain;
        }
        let boxes = self.glyphs[line.glyphs.clone()].chunk_by(|a, b| a.span == b.span).flat_map(|run| {
            let span = self.span(&run[0]);
            let drawn = span.drawing.as_ref().map(|drawing| (drawing.ascent, drawing.descent));
            drawn.into_iter().chain(span.badge.as_ref().map(|badge| badge.extent()))
        });
        let (ascent, descent) = boxes.fold(plain, |most, own| (most.0.max(own.0), most.1.max(own.1)));
        let overhang = if line.is_full && self.starts_with_hanging_graphic(line) { self.leading } else { 0 };
        (ascent, plain.1.max(descent - overhang))
    }

    /// Whether it is the first line, and its only graphic stands in the hanging indent, as in the key to symbols. That
    /// graphic may reach down beside the second line, which is always in the same column.
    fn starts_with_hanging_graphic(&self, line: &Line) -> bool {
        let first = &self.glyphs[0];
        line.glyphs.start == 0
            && matches!(self.align, Align::Start | Align::Justify)
            && self.span(first).drawing.is_some()
            && self.drawings().count() == 1
            && first.width <= self.hanging.min(line.room / 2)
    }

    /// The indent of the lines after the first.
    pub(super) fn hanging_indent(&self, width: Cp) -> Cp {
        self.hanging.min(width / 2)
    }

    /// The width that every line leaves free for the page numbers.
    pub(super) fn tail_room(&self) -> Cp {
        self.tail.as_ref().map_or(0, |tail| tail.width() + self.em() / 2)
    }

    /// Finds what stops a line of width `room` that is filled from these glyphs.
    pub(super) fn line_stop(&self, glyphs: Range<usize>, room: Cp) -> LineStop {
        let mut x: Cp = 0;
        for (index, shaped) in glyphs.clone().zip(&self.glyphs[glyphs.clone()]) {
            x = x.saturating_add(shaped.width);
            if shaped.glyph.character == '\n' {
                return LineStop::End(index + 1);
            } else if x > room && !is_space(shaped) {
                return LineStop::Overflow(index);
            }
        }
        LineStop::End(glyphs.end)
    }

    /// Chooses where a line ends when glyph `over` does not fit it, and says whether it gets a hyphen.
    fn choose_break(&self, start: usize, over: usize, room: Cp) -> (usize, bool) {
        let breaks = self.breaks();
        let fits_hyphen = |end: &usize| self.width_of(start..*end) + self.hyphen_room(*end) <= room;
        let is_soft = |end: usize| self.glyphs[end - 1].glyph.character == '\u{AD}';
        let within = breaks[..breaks.partition_point(|at| *at as usize <= over)].iter().rev();
        let best = (within.map(|at| *at as usize).take_while(|at| *at > start))
            .find(|at| !is_soft(*at) || fits_hyphen(at));
        let tolerance = (room / 5).max(3 * self.em());
        if best.is_none_or(|best| room - self.width_of(start..best) > tolerance)
            && !self.has_marks(start..over)
        {
            let points = self.hyphen_points(best.unwrap_or(start)..over + 1);
            if let Some(point) = points.into_iter().rev().find(fits_hyphen) {
                return (point, true);
            }
        }
        best.map_or_else(|| (self.forced_break(start, over), false), |best| (best, is_soft(best)))
    }

    /// Breaks a word that is wider than the line: after punctuation if it has any, and never within a cluster.
    pub(super) fn forced_break(&self, start: usize, over: usize) -> usize {
        let starts_cluster = |at: &usize| self.glyphs[*at].glyph.at != self.glyphs[*at - 1].glyph.at;
        let follows_mark = |at: &usize| "-/,;_)]} ".contains(self.glyphs[*at - 1].glyph.character);
        let candidates = || (start + 1..=over).rev().filter(starts_cluster);
        (candidates().find(follows_mark).or_else(|| candidates().next()))
            .or_else(|| (over + 1..self.glyphs.len()).find(starts_cluster))
            .unwrap_or(self.glyphs.len())
    }

    /// The room for a hyphen before glyph `at`, which is a little more than one takes in any text face.
    pub(super) fn hyphen_room(&self, at: usize) -> Cp {
        self.span(&self.glyphs[at - 1]).style.size * 2 / 5
    }

    pub(super) fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.end - self.glyphs[range].iter().rev().take_while(|shaped| is_space(shaped)).count()
    }

    pub(super) fn width_of(&self, range: Range<usize>) -> Cp {
        let total: i64 = self.glyphs[self.trimmed(range)].iter().map(|shaped| i64::from(shaped.width)).sum();
        total.min(MAX_WIDTH.into()) as Cp
    }

    /// The width of the widest piece when the text is cut before each of these glyphs. Each cut adds a width, for a hyphen.
    fn widest(&self, cuts: impl Iterator<Item = (usize, Cp)>) -> Cp {
        let mut start = 0;
        let pieces = cuts.chain([(self.glyphs.len(), 0)]);
        pieces
            .map(|(end, more)| self.width_of(std::mem::replace(&mut start, self.line_start(end))..end) + more)
            .max()
            .unwrap_or(0)
    }

    pub(super) fn unbroken_width(&self) -> Cp {
        if !self.text.contains('\n') {
            return self.width_of(0..self.glyphs.len());
        }
        let ends = self.glyphs.iter().enumerate().filter(|(_, shaped)| shaped.glyph.character == '\n');
        self.widest(ends.map(|(index, _)| (index + 1, 0)))
    }

    /// The least width that the paragraph can be set in by `fit`, or `enough` if that is more.
    /// Breaks are costly to find, so a paragraph that is no wider than `enough` is not searched for them.
    pub fn min_width(&self, fit: Fit, enough: Cp) -> Cp {
        let around = self.tail_room() + self.hanging;
        let breaks = || self.breaks().iter().map(|at| (*at as usize, 0));
        let mut width = self.width;
        if fit != Fit::OneLine && width + around > enough {
            width = self.widest(breaks()).min(MAX_WORD_EMS * self.em());
        }
        if fit == Fit::Syllables && width + around > enough {
            let points = self.hyphen_points(0..self.glyphs.len());
            let mut all: Vec<_> =
                points.iter().map(|at| (*at, self.hyphen_room(*at))).chain(breaks()).collect();
            all.sort_unstable();
            // A word in more than two pieces is hard to read.
            width = self.widest(all.into_iter()).clamp(width * 3 / 5, width);
        }
        let widest_graphic = self.drawings().map(|drawing| drawing.width).max().unwrap_or(0);
        enough.max(width.max(widest_graphic) + around)
    }

    /// The least width at which no word is cut, however long it is, or `enough` if that is more.
    pub fn uncut_width(&self, enough: Cp) -> Cp {
        let around = self.tail_room() + self.hanging;
        if self.width + around <= enough {
            return enough;
        }
        enough.max(self.widest(self.breaks().iter().map(|at| (*at as usize, 0))) + around)
    }

    /// The width of its widest number, such as `1250.75` or `1:100`.
    pub fn widest_number(&self) -> Cp {
        let is_in_number = |it: &ShapedGlyph| matches!(it.glyph.character, '0'..='9' | '.' | ',' | ':' | '−');
        let widths =
            self.glyphs.split(|it| !is_in_number(it)).map(|run| run.iter().take(30).map(|it| it.width).sum());
        widths.max().unwrap_or(0).min(MAX_WORD_EMS * self.em())
    }

    /// Returns the longest start of the text that fits in `room`.
    pub fn start_within(&self, room: Cp) -> &str {
        match self.line_stop(0..self.glyphs.len(), room) {
            LineStop::Overflow(over) => &self.text[..self.glyphs[over].glyph.at as usize],
            LineStop::End(_) => &self.text,
        }
    }

    /// The width of what stands before `point`, or before the end of the first number where that has none.
    pub fn width_before(&self, point: char) -> Option<Cp> {
        let character = |at: usize| self.glyphs.get(at).map_or(' ', |shaped| shaped.glyph.character);
        let is_digit = |at: usize| character(at).is_ascii_digit();
        let in_number = |at: &usize| {
            is_digit(*at)
                || (character(*at) != point
                    && ".,'’\u{A0}\u{202F}".contains(character(*at))
                    && is_digit(at + 1))
        };
        let first_digit = (0..self.glyphs.len()).find(|at| is_digit(*at));
        let at = match first_digit {
            Some(first) if matches!(point, '.' | ',') && first > 0 && character(first - 1) == point => {
                first - 1
            }
            Some(first) if matches!(point, '.' | ',') => (first..).find(|at| !in_number(at))?,
            _ => (0..self.glyphs.len()).find(|at| character(*at) == point)?,
        };
        Some(self.glyphs[..at].iter().fold(0, |x, shaped| (x + shaped.width).min(MAX_WIDTH)))
    }
}
