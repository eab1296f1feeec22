//! Breaks a justified paragraph as a whole, by the method of Knuth and Plass.
//!
//! Every place where a line may end is a breakpoint. A line between two breakpoints has demerits, which grow steeply
//! with how far its spaces must stretch or shrink, and to which a hyphen adds. The breakpoints are visited in order,
//! and each keeps the cheapest ways to reach it: one for each number of hyphenated lines in a row that end there.
//! The cheapest way to the last breakpoint is the answer.
//!
//! A breakpoint looks back no further than one line, so the time is linear in the text. All sums are integers.

use galley_frame::geometry::{Cp, scale};
use smallvec::SmallVec;

use super::letters::space_letters;
use super::lines::{LineStop, LineWidths};
use super::{Line, Paragraph, ShapedGlyph};

/// At most this many lines in a row end with a hyphen, where there is any other way.
const MAX_HYPHENS_IN_A_ROW: usize = 2;
/// No line holds more breakpoints than this. It bounds the work on text of no width.
const MAX_BREAKPOINTS_IN_A_LINE: usize = 400;
/// The badness of a line whose spaces are half as wide again, or a fifth narrower.
const FULL_BADNESS: i64 = 100;
/// Lines that are stretched further than this many times that far are all equally bad.
const MAX_STRETCH: i64 = 40;

// These are thousandths of an em.
/// Once the spaces have grown by this much, the letters are spaced too.
const SPACE_GROWTH: Cp = 250;
const MAX_LETTER_SPACING: Cp = 30;
/// A line whose spaces would grow by more than this stays ragged.
const MAX_SPACE_GROWTH: Cp = 750;

// These are demerits.
const HYPHEN: i64 = 3_000;
const SECOND_HYPHEN: i64 = 10_000;
/// A last line holds only the end of a hyphenated word, or a word of a few letters.
const SCRAP: i64 = 8_000;
/// It is more than any line has for its spaces.
const LADDER: i64 = 1 << 47;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    /// The text ends, or has a line break of its own.
    Last,
    Plain,
    Hyphen,
}

/// Sums over the glyphs from the start of the paragraph.
#[derive(Clone, Copy, Default)]
struct Totals {
    width: i64,
    stretch: i64,
    shrink: i64,
}

/// The cheapest way that is known to a breakpoint.
#[derive(Clone, Copy)]
struct Route {
    demerits: i64,
    lines: usize,
    /// The breakpoint before, and the number of hyphens in a row that ended there.
    from: (usize, usize),
}

struct Breakpoint {
    /// The position of the first glyph after it.
    at: usize,
    ending: Ending,
    /// The cheapest routes to it, by the number of hyphens in a row that they end with.
    routes: [Option<Route>; MAX_HYPHENS_IN_A_ROW + 1],
}

impl Paragraph {
    /// It is `None` if some piece fits no line, such as a single glyph that is too wide.
    pub(super) fn justified_lines(&self, widths: LineWidths) -> Option<SmallVec<[Line; 4]>> {
        let (totals, mut points) = (self.totals(), self.breakpoints(widths.narrowest()));
        points[0].routes[0] = Some(Route { demerits: 0, lines: 0, from: (0, 0) });
        for position in 1..points.len() {
            let (earlier, rest) = points.split_at_mut(position);
            self.find_routes(&mut rest[0], earlier, &totals, widths);
        }
        let (mut position, mut lines) = (points.len() - 1, SmallVec::new());
        let mut route = points[position].routes[0]?;
        while position > 0 {
            let (Breakpoint { at, ending, .. }, (from, hyphens)) = (&points[position], route.from);
            let glyphs = self.trimmed(self.line_start(points[from].at)..*at);
            lines.push(Line {
                glyphs,
                room: widths.of(route.lines - 1),
                hyphen: *ending == Ending::Hyphen,
                is_full: *ending != Ending::Last,
            });
            (position, route) = (from, points[from].routes[hyphens]?);
        }
        lines.reverse();
        Some(lines)
    }

    fn find_routes(
        &self,
        point: &mut Breakpoint,
        earlier: &[Breakpoint],
        totals: &[Totals],
        widths: LineWidths,
    ) {
        let (em, is_last) = (i64::from(self.em()), point.ending == Ending::Last);
        let hyphen = if point.ending == Ending::Hyphen { self.hyphen_room(point.at).into() } else { 0 };
        let text_end = self.trimmed(earlier.last().map_or(0, |last| last.at)..point.at).end;
        for (position, before) in earlier.iter().enumerate().rev().take(MAX_BREAKPOINTS_IN_A_LINE) {
            let (start, end) = (totals[self.line_start(before.at)], totals[text_end]);
            let (width, stretch) = (end.width - start.width + hyphen, end.stretch - start.stretch);
            let shrink = if is_last { 0 } else { end.shrink - start.shrink };
            if width - shrink > widths.widest().into() {
                break;
            }
            for (hyphens, route) in before.routes.iter().enumerate() {
                let Some(route) = route else { continue };
                let slack = i64::from(widths.of(route.lines)) - width;
                let badness = match slack {
                    _ if slack < -shrink => continue,
                    _ if is_last => 0,
                    ..0 => badness(-slack, shrink),
                    // A line without spaces cannot be justified at all.
                    _ => badness(slack, stretch.max(em / 16)),
                };
                let ends_with_scrap = is_last
                    && position > 0
                    && before.ending != Ending::Last
                    && (hyphens > 0 || width < 2 * em);
                let (in_a_row, penalty) = match (point.ending, hyphens) {
                    (Ending::Hyphen, 0) => (1, HYPHEN),
                    (Ending::Hyphen, MAX_HYPHENS_IN_A_ROW) => (hyphens, LADDER),
                    (Ending::Hyphen, _) => (hyphens + 1, SECOND_HYPHEN),
                    _ => (0, if ends_with_scrap { SCRAP } else { 0 }),
                };
                let demerits = route.demerits.saturating_add((10 + badness).pow(2) + penalty);
                let best = &mut point.routes[in_a_row];
                if best.is_none_or(|best| demerits < best.demerits) {
                    *best = Some(Route { demerits, lines: route.lines + 1, from: (position, hyphens) });
                }
            }
            if before.ending == Ending::Last {
                break;
            }
        }
    }

    /// Fits a line to `room`. It widens or narrows the spaces, or in Chinese and Japanese widens the gaps between
    /// characters. In a loose line, the letters take a part of the slack.
    pub(super) fn justify(&self, glyphs: &mut [ShapedGlyph], room: Cp) {
        let slack_of = |glyphs: &[ShapedGlyph]| room - glyphs.iter().map(|shaped| shaped.width).sum::<Cp>();
        let (slack, inner) = (slack_of(glyphs), glyphs.len().saturating_sub(1));
        let is_gap = if slack < 0 { is_word_space } else { is_stretchable };
        let gaps = glyphs[..inner].iter().filter(|shaped| is_gap(shaped)).count() as Cp;
        if gaps == 0 {
            return;
        }
        let thousandths = |count: Cp| scale(self.em(), count, 1000);
        let mut spaced = glyphs.to_vec();
        let spacing =
            ((slack - gaps * thousandths(SPACE_GROWTH)) / inner as Cp).min(thousandths(MAX_LETTER_SPACING));
        for run in spaced[..inner].chunk_by_mut(|a, b| a.span == b.span).filter(|_| spacing > 0) {
            let span = self.span(&run[0]);
            if span.item.is_none() && span.drawing.is_none() {
                space_letters(run, spacing, span.style.size);
            }
        }
        let slack = slack_of(&spaced);
        if slack / gaps > thousandths(MAX_SPACE_GROWTH) {
            return;
        }
        for (gap, shaped) in (0..).zip(spaced[..inner].iter_mut().filter(|shaped| is_gap(shaped))) {
            let more = scale(slack, gap + 1, gaps) - scale(slack, gap, gaps);
            let advance = scale(more, 1000, self.span(shaped).style.size) as i16;
            shaped.width += more;
            shaped.glyph.advance = shaped.glyph.advance.saturating_add(advance);
        }
        glyphs.copy_from_slice(&spaced);
    }

    /// The totals before each glyph, and after the last.
    fn totals(&self) -> Vec<Totals> {
        let mut sum = Totals::default();
        let after_each = self.glyphs.iter().map(|shaped| {
            let width = i64::from(shaped.width);
            sum.width += width;
            if is_word_space(shaped) {
                sum.stretch += width / 2;
                sum.shrink += width / 5;
            } else if is_stretchable(shaped) {
                sum.stretch += width / 16;
            }
            sum
        });
        std::iter::once(Totals::default()).chain(after_each).collect()
    }

    /// The breakpoints from the start of the text to its end. A piece that is wider than `room` gets some within it.
    fn breakpoints(&self, room: Cp) -> Vec<Breakpoint> {
        let ending = |at: usize| match self.glyphs[at - 1].glyph.character {
            '\n' => Ending::Last,
            '\u{AD}' => Ending::Hyphen,
            _ => Ending::Plain,
        };
        let count = self.glyphs.len();
        let own = (1..count).filter(|at| ending(*at) == Ending::Last);
        let mut all: Vec<_> =
            (self.breaks().iter().map(|at| *at as usize).chain(own).map(|at| (at, ending(at))))
                .chain(self.syllable_breaks().into_iter().map(|at| (at, Ending::Hyphen)))
                .chain([(count, Ending::Last)])
                .collect();
        all.sort_unstable();
        all.dedup_by_key(|(at, _)| *at);
        let point = |at, ending| Breakpoint { at, ending, routes: Default::default() };
        let (mut points, mut start) = (vec![point(0, Ending::Last)], 0);
        for (at, ending) in all {
            while let LineStop::Overflow(over) = self.line_stop(start..at, room) {
                start = self.forced_break(start, over).min(at);
                points.extend((start < at).then(|| point(start, Ending::Plain)));
            }
            points.push(point(at, ending));
            start = at;
        }
        points
    }

    /// The places for a hyphen in the whole text, but for those after a word's own hyphens and brackets.
    fn syllable_breaks(&self) -> Vec<usize> {
        let mut points = self.hyphen_points(0..self.glyphs.len());
        points.retain(|at| !self.has_marks(0..*at));
        points
    }
}

/// How bad it is to move spaces by `distance` when they give by `flexibility`. It grows with the cube of the ratio.
fn badness(distance: i64, flexibility: i64) -> i64 {
    let percent = (distance * 100 / flexibility.max(1)).min(MAX_STRETCH * 100);
    FULL_BADNESS * percent.pow(3) / 1_000_000
}

fn is_word_space(shaped: &ShapedGlyph) -> bool {
    matches!(shaped.glyph.character, ' ' | '\u{A0}')
}

/// Whether justifying may widen it. Chinese and Japanese have no spaces, and stretch between their characters.
fn is_stretchable(shaped: &ShapedGlyph) -> bool {
    is_word_space(shaped) || matches!(shaped.glyph.character, '\u{3001}'..='\u{9FFF}')
}
