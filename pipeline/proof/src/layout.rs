//! Lays out the pages that all editions share: the body and the indexes.

use std::sync::Arc;

use galley_model::{Diagnostic, Diagnostics, Text};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::compose::{Context, compose};
use crate::flow::Flow;
use crate::images::{Image, Resolutions};
use crate::index::{Entry, Gatherer, Index};
use crate::inputs::{Inputs, Seen};
use crate::job::{Job, Progress};
use crate::paginate::{Anchors, Folio, Heading, Paginator};
use crate::pdf::{Glyphs, Page};
use crate::press::Plate;
use crate::prices::Prices;
use crate::read::{Chunks, Element, Events};
use crate::shop::{Bench, Notes};

/// Chunks that are set at once. It bounds the memory, and has no effect on the pages.
fn batch_size() -> usize {
    8 * rayon::current_num_threads().min(16)
}

/// Few pages hold less of a catalog than this. It gives a first guess at the digits of a page number.
const BYTES_IN_A_PAGE: u64 = 6000;
/// A shorter catalog is set again when its page numbers turn out to have more room than they need.
const PAGES_WORTH_REDOING: usize = 100;
/// The share of the time of a layout that the body takes.
const BODY_SHARE: f32 = 0.85;

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub title: Text,
    /// Whether one section holds the whole catalog. It is not among the headings then.
    pub has_root: bool,
    pub pages: Vec<Page>,
    /// The same pages in the printer's inks, if the shop has any.
    #[serde(skip)]
    pub plates: Vec<Plate>,
    pub anchors: Anchors,
    pub headings: Vec<Heading>,
    pub digits: u32,
    pub glyphs: Glyphs,
    pub images: Vec<Arc<Image>>,
    pub resolutions: Resolutions,
    pub lookup: String,
    /// Each index file's name and text.
    pub indexes: Vec<(String, String)>,
    pub seen: Seen,
    /// The characters that `warnings` says no font has.
    pub missing: Vec<char>,
    #[serde(with = "crate::cache::as_json")]
    pub warnings: Diagnostics,
}

/// A layout in the making.
struct Book<'b, 'a> {
    bench: &'b Bench<'a>,
    paginator: Paginator,
    glyphs: Glyphs,
    pages: Vec<Page>,
    plates: Vec<Plate>,
    notes: Notes,
}

/// What a chunk comes to.
type Galley = ((Flow, Vec<Vec<Entry>>), Notes);

impl Layout {
    /// `root` is the first chunk of the catalog.
    pub fn make(
        job: &Job,
        root: &Element,
        prices: &Prices,
        bench: &Bench,
        progress: Progress,
    ) -> Result<Self, Diagnostics> {
        let shop = bench.shop;
        let (file, stylesheets) = (crate::read::shown(&job.catalog, &job.project), Inputs::new(&job.project));
        let indexes = Index::all(root, &file, &job.indexes, &shop.words, &stylesheets)?;
        let (mut book, entries, digits) =
            Book::body(job, &file, (&indexes, &stylesheets), prices, bench, progress)?;
        let register = &mut book.paginator.register;
        let (anchors, lookup) = (std::mem::take(&mut register.anchors), std::mem::take(&mut register.lookup));
        let root_title = take_root(&mut register.headings);
        book.notes.check_references(&file, |target| anchors.contains_key(target));
        if book.notes.problems.has_errors() {
            return Err(book.notes.problems);
        }

        let mut files = Vec::new();
        for (index, entries) in indexes.iter().zip(entries) {
            let (name, (xml, has_entries)) =
                (index.file_name(&shop.words), index.write(&entries, &anchors, &shop.words));
            drop(entries);
            if has_entries {
                let context = Context { file: &name, prices, digits, anchors: &anchors };
                book.set(Events::of_bytes(xml.as_bytes(), &name), context, (&[], &stylesheets), &|_| ())?;
            }
            files.push((name, xml));
        }
        if book.notes.problems.has_errors() {
            return Err(book.notes.problems);
        }
        let file_stem = job.catalog.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            has_root: root_title.is_some(),
            title: root_title
                .filter(|it| !it.is_empty())
                .unwrap_or(root.attribute("publication").unwrap_or(&file_stem).into()),
            pages: book.pages,
            plates: book.plates,
            anchors,
            headings: book.paginator.register.headings,
            digits,
            glyphs: book.glyphs,
            images: shop.images.all(),
            resolutions: shop.images.resolutions(),
            lookup: format!("{LOOKUP_HEAD}{lookup}</Pages>\n"),
            indexes: files,
            seen: stylesheets.seen().into_iter().chain(shop.images.inputs.seen()).collect(),
            missing: book.notes.missing.characters(),
            warnings: crate::abridged(book.notes.into_diagnostics()),
        })
    }
}

const LOOKUP_HEAD: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE Pages SYSTEM \"pages.dtd\">\n<Pages>\n";

fn digits_of(number: u64) -> u32 {
    number.max(1).ilog10() + 1
}

/// Takes out the section that holds all the others, if there is one, and gives its title.
fn take_root(headings: &mut Vec<Heading>) -> Option<Text> {
    let (first, rest) = headings.split_first_mut()?;
    if first.is_letter || rest.iter().any(|heading| heading.level == 0) {
        return None;
    }
    rest.iter_mut().for_each(|heading| heading.level -= 1);
    Some(headings.remove(0).title)
}

impl<'b, 'a> Book<'b, 'a> {
    fn new(bench: &'b Bench<'a>) -> Self {
        let (glyphs, pages, plates, notes) = Default::default();
        Self { bench, paginator: Paginator::new(Folio::Body(1)), glyphs, pages, plates, notes }
    }

    /// Sets the catalog, and again if its page numbers turn out to need other room. Gives that room, in digits.
    fn body(
        job: &Job,
        file: &str,
        indexes: (&[Index], &Inputs),
        prices: &Prices,
        bench: &'b Bench<'a>,
        progress: Progress,
    ) -> Result<(Self, Vec<Vec<Entry>>, u32), Diagnostic> {
        let mut needed = None;
        loop {
            let events = Events::open(&job.catalog, &job.project)?;
            let room = needed.unwrap_or(digits_of(events.size / BYTES_IN_A_PAGE));
            let context = Context { file, prices, digits: room, anchors: &Anchors::default() };
            let mut book = Self::new(bench);
            let entries = book.set(events, context, indexes, &|share| progress(share * BODY_SHARE))?;
            let (pages, is_first_try) = (book.pages.len(), needed.is_none());
            let digits = *needed.insert(digits_of(pages as u64));
            let is_loose = digits < room && is_first_try && pages < PAGES_WORTH_REDOING;
            if book.notes.references.is_empty() || !(digits > room || is_loose) {
                return Ok((book, entries, digits.max(room)));
            }
        }
    }

    /// Sets a whole file, and gives the entries of each index.
    ///
    /// While one batch of chunks is read, the one before is set, and the one before that is made into pages.
    fn set(
        &mut self,
        events: Events,
        context: Context,
        (indexes, inputs): (&[Index], &Inputs),
        progress: Progress,
    ) -> Result<Vec<Vec<Entry>>, Diagnostic> {
        let bench = self.bench;
        let set_chunk = |chunk: Element| -> Galley {
            bench.with(|tools| {
                let (words, problems) = (&bench.shop.words, &mut tools.notes.problems);
                let entries = Gatherer { indexes, inputs, words, problems }.gather(&chunk);
                (Flow::of(compose(&chunk, context, tools), tools), entries)
            })
        };
        let mut chunks = Chunks::new(events, &bench.shop.rules.aliases);
        let mut entries: Vec<Vec<Entry>> = indexes.iter().map(|_| Vec::new()).collect();
        let (mut read, mut galleys) = (chunks.batch(batch_size())?, Vec::new());
        while !read.is_empty() || !galleys.is_empty() {
            let (to_set, to_page) = (std::mem::take(&mut read), std::mem::take(&mut galleys));
            read = rayon::in_place_scope(|scope| {
                scope.spawn(|_| self.make_pages(to_page, &mut entries, false));
                scope.spawn(|_| galleys = to_set.into_par_iter().with_max_len(1).map(set_chunk).collect());
                chunks.batch(batch_size())
            })?;
            progress(chunks.events.share_read());
        }
        self.make_pages(Vec::new(), &mut entries, true);
        Ok(entries)
    }

    fn make_pages(&mut self, galleys: Vec<Galley>, entries: &mut [Vec<Entry>], is_last: bool) {
        for galley in galleys {
            let (flow, found) = self.notes.keep(galley);
            self.paginator.take(flow);
            entries.iter_mut().zip(found).for_each(|(all, found)| all.extend(found));
        }
        let leaves = self
            .bench
            .with(|tools| if is_last { self.paginator.finish(tools) } else { self.paginator.pages(tools) });
        let leaves = self.notes.keep(leaves);
        self.plates.extend(Plate::make(&leaves, &mut self.glyphs, self.bench.shop));
        self.pages.extend(Page::press(leaves, &mut self.glyphs, self.bench.shop));
    }
}
