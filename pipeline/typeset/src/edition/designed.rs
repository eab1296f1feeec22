//! Puts designers' pages in the place of the front and back matter that the typesetter has set.
//!
//! A designer's page is one picture, which is centered on the trim and keeps its size. It gets no margins. The pages
//! that stay were set for one side of the spread, so a blank page keeps each part on that side.

use std::collections::BTreeMap;

use galley_catalog::ElementNumber;
use galley_frame::{Folio, Frame};
use galley_model::settings::{BookPart, DesignedPages};
use galley_model::{Diagnostic, Diagnostics, EditionName, PublicationName, Settings};

use super::matter::{Matter, OwnPages, PageCounts};
use crate::layout::PageSummary;
use crate::sink::Resources;

/// One of the `[[press.pages]]`, as it applies to one edition.
#[derive(Clone, Debug)]
pub struct Design {
    pub pages: DesignedPages,
    /// The number under which a proof records where these pages are. No element of an XML file has it.
    pub element: ElementNumber,
    /// The error for pages that do not fit into their part, which knows the entry's place in galley.toml.
    misplaced: Diagnostic,
    edition: EditionName,
}

impl Design {
    /// Lists the entries that apply to an edition. One that is meant for fewer editions comes later, and so wins.
    pub fn all_for(settings: &Settings, publication: &PublicationName, edition: &EditionName) -> Vec<Self> {
        let applies = |(_, pages): &(u32, &DesignedPages)| {
            pages.publication.as_ref().is_none_or(|name| name == publication)
                && (pages.editions.is_empty() || pages.editions.contains(edition))
        };
        let design = |(position, pages): (u32, &DesignedPages)| {
            let path = ["press", "pages", &position.to_string(), "file"];
            Self {
                pages: pages.clone(),
                element: ElementNumber(u32::MAX - 1 - position),
                misplaced: settings.locate(Diagnostic::error("press-page-place", "", ""), &path),
                edition: edition.clone(),
            }
        };
        let mut all: Vec<_> = (0..).zip(&settings.press.pages).filter(applies).map(design).collect();
        all.sort_by_key(|design| (design.narrowness(), design.pages.page));
        all
    }

    fn narrowness(&self) -> (bool, bool) {
        (!self.pages.editions.is_empty(), self.pages.publication.is_some())
    }

    fn misplaced(&self, message: String, remedy: String) -> Diagnostic {
        let mut problem = self.misplaced.clone();
        (problem.message, problem.remedy) = (message, remedy);
        problem
    }
}

/// A page of the front or back matter.
#[derive(Clone, Default)]
struct OwnPage {
    summary: PageSummary,
    frame: Frame,
    has_margins: bool,
}

/// Replaces the pages of one edition's matter.
pub struct Replacer<'a> {
    pub designs: &'a [Design],
    /// Whether the typeset cover has to print, because it names a customer. It then follows a designer's cover.
    pub keeps_cover: bool,
    pub resources: Resources<'a>,
    pub problems: &'a mut Diagnostics,
}

impl Replacer<'_> {
    /// Changes `matter`, which surrounds a body of `body` pages. Returns the number of pages of the back cover.
    pub fn replace(&mut self, matter: &mut Matter, body: usize) -> usize {
        let PageCounts { cover, introduction, contents, back: typeset_back_pages } = matter.counts;
        let after_body = Folio::Body(body as u32 + 1);
        let mut typeset = take_pages(&mut matter.front, Folio::Front(1), &matter.without_margins).into_iter();
        let typeset_back = take_pages(&mut matter.back, after_body, &matter.without_margins);

        // The page that each typeset one has become, or that stands nearest to it if it has gone.
        let mut moved = BTreeMap::new();
        let mut note_move = |folio: fn(u32) -> Folio, [from, before]: [usize; 2], [to, after]: [usize; 2]| {
            let numbered = |position: usize| folio(position as u32 + 1);
            let nearest = |at: usize| numbered(to + at.min(after.saturating_sub(1)));
            moved.extend((0..before).map(|at| (numbered(from + at), nearest(at))));
        };
        let (mut front, mut start) = (Vec::new(), 0);
        for (part, count) in
            [(BookPart::Cover, cover), (BookPart::Intro, introduction), (BookPart::Contents, contents)]
        {
            let own = Vec::from_iter(typeset.by_ref().take(count));
            let kept = (part == BookPart::Cover && self.keeps_cover && self.replaces_cover(count))
                .then(|| own.clone());
            let mut pages = self.part(part, own);
            if let Some(kept) = kept {
                pages.resize_with(pages.len().next_multiple_of(2), OwnPage::default);
                pages.extend(kept);
            }
            if !pages.is_empty() && front.len() % 2 != start % 2 {
                front.push(OwnPage::default());
            }
            note_move(Folio::Front, [start, count], [front.len(), pages.len()]);
            front.extend(pages);
            start += count;
        }
        // Page 1 has to be the front of a leaf, and a book has to have a page.
        let least = if body == 0 { 2 } else { 0 };
        front.resize_with(front.len().next_multiple_of(2).max(least), OwnPage::default);

        let mut back = self.part(BookPart::Back, typeset_back);
        note_move(Folio::Body, [body, typeset_back_pages], [body, back.len()]);
        let back_cover = self.part(BookPart::BackCover, Vec::new());
        let back_cover_pages = back_cover.len();
        // The back cover ends on the back of a leaf.
        if back_cover_pages > 0 && (body + back.len() + back_cover_pages) % 2 == 1 {
            back.push(OwnPage::default());
        }
        back.extend(back_cover);

        let headings = matter.headings.iter_mut().map(|heading| &mut heading.location);
        for location in matter.anchors.values_mut().chain(headings) {
            location.folio = moved.get(&location.folio).copied().unwrap_or(location.folio);
        }
        matter.without_margins.retain(|folio| (Folio::Body(1)..after_body).contains(folio));
        put_pages(front, Folio::Front(1), &mut matter.front, &mut matter.without_margins);
        put_pages(back, after_body, &mut matter.back, &mut matter.without_margins);
        back_cover_pages
    }

    /// Whether a designer's page takes the place of any of the `count` pages of the typeset cover.
    fn replaces_cover(&self, count: usize) -> bool {
        let mut covers = self.designs.iter().filter(|design| design.pages.part == BookPart::Cover);
        covers.any(|design| design.pages.page.is_none_or(|page| usize::from(page.get()) <= count))
    }

    /// Puts the designers' pages for a part of the book in the place of its typeset `pages`.
    fn part(&mut self, part: BookPart, mut pages: Vec<OwnPage>) -> Vec<OwnPage> {
        let mut claims = BTreeMap::new();
        for design in self.designs.iter().filter(|design| design.pages.part == part) {
            let (DesignedPages { file, page, .. }, edition) = (&design.pages, &design.edition);
            // The pages of a file that cannot be read are unknown, and a later file may be meant to follow them.
            let Some(designed) = self.load(design) else { break };
            let start = page.map_or(0, |page| usize::from(page.get()) - 1);
            if page.is_none() {
                pages.clear();
            } else if start > pages.len() {
                let message =
                    format!("`{part}` of `{edition}` ends with page {}, which leaves a gap", pages.len());
                let remedy = format!("give `page` a number up to {}", pages.len() + 1);
                self.problems.push(design.misplaced(message, remedy));
                break;
            }
            pages.resize_with(pages.len().max(start + designed.len()), OwnPage::default);
            for (at, frame) in (start..).zip(designed) {
                if let Some(other) = claims.insert((design.narrowness(), page.is_none(), at), file.as_str()) {
                    let message =
                        format!("{other} stands for page {} of `{part}` of `{edition}` too", at + 1);
                    let remedy = "give them different `page` numbers or different `editions`";
                    self.problems.push(design.misplaced(message, remedy.into()));
                    return pages;
                }
                pages[at] = OwnPage { frame, ..OwnPage::default() };
            }
        }
        pages
    }

    /// Makes a frame of each page of a designer's file.
    fn load(&mut self, design: &Design) -> Option<Vec<Frame>> {
        let (Resources { width, height, images, .. }, file) = (self.resources, design.pages.file.as_str());
        let pages = self.problems.keep(images.load_project_pages(file))?;
        let frames = pages.iter().map(|page| {
            let ((own_width, own_height), mut frame) = (page.natural_size(), Frame::default());
            let picture = images.place(page, file.into(), own_width, own_height);
            frame.push((width - own_width) / 2, (height - own_height) / 2, picture);
            frame.tag_source(design.element, 0, width, height);
            frame
        });
        Some(frames.collect())
    }
}

/// The numbers of the pages from `first` on.
fn folios(first: Folio) -> impl Iterator<Item = Folio> {
    std::iter::successors(Some(first), |folio| Some(folio.next()))
}

fn take_pages(pages: &mut OwnPages, first: Folio, without_margins: &[Folio]) -> Vec<OwnPage> {
    let OwnPages { summaries, frames } = std::mem::take(pages);
    let page = |((summary, frame), folio)| OwnPage {
        summary,
        frame,
        has_margins: !without_margins.contains(&folio),
    };
    summaries.into_iter().zip(frames).zip(folios(first)).map(page).collect()
}

fn put_pages(pages: Vec<OwnPage>, first: Folio, into: &mut OwnPages, without_margins: &mut Vec<Folio>) {
    for (OwnPage { summary, frame, has_margins }, folio) in pages.into_iter().zip(folios(first)) {
        into.summaries.push(summary);
        into.frames.push(frame);
        without_margins.extend((!has_margins).then_some(folio));
    }
}
