//! Reads the frames of an edition as words, lines and columns.

use galley_frame::font::FontLibrary;
use galley_frame::geometry::{Cp, Rect, Transform, scale};
use galley_frame::{Folio, Frame, FrameItem, TextRun};
use galley_model::settings::{Length, PageSettings};
use galley_typeset::{Heading, Stamp};

pub struct Page {
    pub folio: Folio,
    pub frame: Frame,
    pub stamp: Stamp,
}

/// Lengths are in points from the top left corner of the page.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    /// The page's position in the edition, from 1.
    pub page: usize,
    pub left: f64,
    pub right: f64,
    pub middle: f64,
    pub height: f64,
}

pub struct Printed {
    pub pages: Vec<Page>,
    pub headings: Vec<Heading>,
    /// The words between the top and bottom margins.
    pub words: Vec<Word>,
    /// The words in those margins.
    pub margins: Vec<Word>,
    page: PageSettings,
}

/// One glyph, in a box from the font's ascender to its descender.
struct GlyphBox {
    text: String,
    area: Rect,
}

fn points(length: Length) -> f64 {
    f64::from(length.centipoints()) / 100.0
}

fn in_points(length: Cp) -> f64 {
    f64::from(length) / 100.0
}

/// The text of a run, from left to right.
pub fn text_of(run: &TextRun) -> String {
    run.text
        .as_deref()
        .map_or_else(|| run.glyphs.iter().filter_map(|glyph| glyph.character).collect(), Into::into)
}

fn glyph_boxes(run: &TextRun, at: Transform, fonts: &FontLibrary) -> Vec<GlyphBox> {
    let (face, mut x) = (fonts.face(run.face).unwrap(), 0);
    let boxes = run.glyphs.iter().map(|glyph| {
        let [left, right] = [x, x + face.advance(glyph.id)].map(|x| scale(run.size, x, 1000));
        x += face.advance(glyph.id) + i32::from(glyph.kern);
        let area = Rect {
            left,
            top: scale(run.size, -1069, 1000),
            width: right - left,
            height: scale(run.size, 1362, 1000),
        };
        GlyphBox { text: glyph.character.map_or_else(|| text_of(run), String::from), area: at.bounds(area) }
    });
    boxes.collect()
}

/// Joins the glyphs that touch on one baseline, whichever runs and frames they are in.
fn words_of(page: &Page, number: usize, fonts: &FontLibrary) -> Vec<Word> {
    let mut glyphs = Vec::new();
    for frame in [&page.frame, &page.stamp.frame] {
        frame.walk(&mut |at, item| {
            if let FrameItem::Text(run) = item {
                glyphs.extend(glyph_boxes(run, at, fonts));
            }
        });
    }
    glyphs.retain(|glyph| !glyph.text.trim().is_empty());
    glyphs.sort_by_key(|glyph| (glyph.area.top, glyph.area.height, glyph.area.left));
    let touch = |a: &GlyphBox, b: &GlyphBox| {
        (a.area.top, a.area.height) == (b.area.top, b.area.height)
            && (b.area.left - a.area.right()).abs() < a.area.height / 9
    };
    let word = |glyphs: &[GlyphBox]| {
        let (first, last) = (glyphs[0].area, glyphs[glyphs.len() - 1].area);
        Word {
            text: glyphs.iter().map(|glyph| glyph.text.as_str()).collect(),
            page: number,
            left: in_points(first.left),
            right: in_points(last.right()),
            middle: in_points(first.top + first.height / 2),
            height: in_points(first.height),
        }
    };
    glyphs.chunk_by(touch).map(word).collect()
}

impl Printed {
    pub fn read(pages: Vec<Page>, headings: &[Heading], fonts: &FontLibrary, page: &PageSettings) -> Self {
        let all = (1..).zip(&pages).flat_map(|(number, page)| words_of(page, number, fonts));
        let columns = points_or(page.margin.top, "20mm")
            ..points(page.size.height) - points_or(page.margin.bottom, "18mm");
        let (words, margins) = all.partition(|word| columns.contains(&word.middle));
        Self { pages, headings: headings.into(), words, margins, page: page.clone() }
    }

    pub fn all(&self, text: &str) -> Vec<&Word> {
        self.words.iter().filter(|word| word.text == text).collect()
    }

    /// The word, which must print exactly once.
    #[track_caller]
    pub fn one(&self, text: &str) -> &Word {
        let found = self.all(text);
        assert_eq!(found.len(), 1, "`{text}` prints {} times", found.len());
        found[0]
    }

    /// A word's page, and its column from the left.
    pub fn column(&self, word: &Word) -> (usize, usize) {
        let (width, gap) = self.column_width();
        (word.page, ((word.left + 0.5 - points_or(self.page.margin.inner, "18mm")) / (width + gap)) as usize)
    }

    fn column_width(&self) -> (f64, f64) {
        let PageSettings { size, margin, columns, column_gap, .. } = &self.page;
        let (measure, gap) = (
            points(size.width) - points_or(margin.inner, "18mm") - points_or(margin.outer, "16mm"),
            points_or(*column_gap, "6mm"),
        );
        ((measure + gap) / f64::from(columns.unwrap_or(2)) - gap, gap)
    }

    /// The text of each line of each column, in order.
    pub fn lines(&self) -> Vec<String> {
        let mut words: Vec<_> = self.words.iter().collect();
        words.sort_by(|a, b| self.column(a).cmp(&self.column(b)).then(a.middle.total_cmp(&b.middle)));
        let lines = words.chunk_by_mut(|a, b| self.column(a) == self.column(b) && b.middle - a.middle < 3.0);
        lines.map(|line| joined(line.to_vec())).collect()
    }

    /// The line in the top margin, or in the bottom one.
    pub fn margin(&self, page: usize, is_top: bool) -> String {
        let top = points_or(self.page.margin.top, "20mm");
        joined(
            self.margins.iter().filter(|word| word.page == page && (word.middle < top) == is_top).collect(),
        )
    }

    /// No word lies over another or outside the type area, whose side margins must be equal.
    pub fn assert_clean(&self) {
        let (left, right) = (
            points_or(self.page.margin.inner, "18mm"),
            points(self.page.size.width) - points_or(self.page.margin.outer, "16mm"),
        );
        for word in self.words.iter().chain(&self.margins) {
            assert!(word.left > left - 0.3 && word.right < right + 0.3, "in the margin: {word:?}");
        }
        // Only the running head and the foot line may stand above and below.
        for page in self.margins.chunk_by(|a, b| a.page == b.page) {
            let mut lines: Vec<_> = page.iter().map(|word| word.middle).collect();
            lines.sort_by(f64::total_cmp);
            lines.dedup_by(|a, b| (*a - *b).abs() < 3.0);
            assert!(lines.len() <= 2, "text runs out of its column: {page:?}");
        }
        for page in self.words.chunk_by(|a, b| a.page == b.page) {
            for (position, a) in page.iter().enumerate() {
                // A box is as tall as the font's tallest glyphs, which is a third more than its size.
                let overlaps = |b: &&Word| {
                    a.left + 0.3 < b.right
                        && b.left + 0.3 < a.right
                        && (a.middle - b.middle).abs() < 0.33 * (a.height + b.height)
                };
                assert_eq!(page[..position].iter().find(overlaps), None, "it lies under {a:?}");
            }
        }
    }

    /// Checks all that `assert_clean` does, and that no word reaches into the gap between two columns.
    pub fn assert_in_columns(&self) {
        self.assert_clean();
        let (width, gap) = self.column_width();
        for word in &self.words {
            let end = points_or(self.page.margin.inner, "18mm")
                + self.column(word).1 as f64 * (width + gap)
                + width;
            assert!(word.right < end + 0.3, "it leaves its column: {word:?}");
        }
    }

    /// For each link: its page, the words in it, and the page that it leads to.
    pub fn links(&self) -> Vec<(usize, String, usize)> {
        let mut links = Vec::new();
        for (number, page) in (1..).zip(&self.pages) {
            for link in &page.stamp.links {
                let [left, right, top, bottom] =
                    [link.area.left, link.area.right(), link.area.top, link.area.bottom()].map(in_points);
                let is_inside = |word: &&Word| {
                    word.page == number
                        && (left..right).contains(&word.left.midpoint(word.right))
                        && (top..bottom).contains(&word.middle)
                };
                let to = self.pages.iter().position(|page| page.folio == link.to.folio).unwrap() + 1;
                links.push((number, joined(self.words.iter().filter(is_inside).collect()), to));
            }
        }
        links
    }
}

fn joined(mut words: Vec<&Word>) -> String {
    words.sort_by(|a, b| a.left.total_cmp(&b.left));
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// A length of `[page]` in points, or else the one that the built-in style has.
fn points_or(length: Option<Length>, built_in: &str) -> f64 {
    points(length.unwrap_or(built_in.parse().unwrap()))
}
