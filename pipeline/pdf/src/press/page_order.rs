//! Adds blank pages to the approved ones, so that all editions have as many and their bodies start at the same place.
//!
//! The blank pages even out the editions before the body, and fill the last signature in front of the back cover.

use std::iter::repeat_n;

use crate::stored::EditionEntry;

/// Where a page of an edition's press file comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageSource {
    /// A blank page that the proof does not have.
    Added,
    /// The edition's next stored page.
    Own,
    /// The next shared page, with the edition's next stored page over it.
    Shared,
}

pub struct PageOrder {
    /// For each edition, what stands on each page of its file.
    pub editions: Vec<Vec<PageSource>>,
    /// The number of pages before page 1 of the body.
    pub front_pages: usize,
}

impl PageOrder {
    /// `body` is the number of pages that the editions share, and `signature` the number on one printed sheet.
    pub fn new(editions: &[&EditionEntry], body: usize, signature: usize) -> Self {
        let most = |pages: fn(&EditionEntry) -> usize| editions.iter().copied().map(pages).max().unwrap_or(0);
        let front_pages = most(|it| it.front_pages as usize).next_multiple_of(2);
        let after = most(|it| it.back_pages as usize + it.back_cover_pages as usize);
        let pages = (front_pages + body + after).max(1).next_multiple_of(signature);
        let book = |edition: &EditionEntry| {
            let mut book = vec![PageSource::Own; edition.front_pages as usize];
            book.resize(front_pages, PageSource::Added);
            book.extend(repeat_n(PageSource::Shared, body));
            book.extend(repeat_n(PageSource::Own, edition.back_pages as usize));
            book.resize(pages - edition.back_cover_pages as usize, PageSource::Added);
            book.resize(pages, PageSource::Own);
            book
        };
        Self { editions: editions.iter().copied().map(book).collect(), front_pages }
    }

    pub fn pages(&self) -> usize {
        self.editions.first().map_or(0, Vec::len)
    }
}
