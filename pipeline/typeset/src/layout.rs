//! Runs the steps over a catalog and its indexes, which makes the pages that all editions share.
//!
//! The work is a pipeline over batches of chunks. While one batch is read, the chunks of the batch before are
//! resolved, shaped and flowed in parallel, and the batch before that is paginated. Each finished page goes to the
//! sink at once. Only its deferred values and running heads are kept.
//!
//! A reference needs room for a page number before the number of pages is known. The first pass guesses the digits
//! from the size of the file, and the body is set again in the rare case that the guess was wrong.

use std::sync::Arc;

use galley_catalog::{Chunks, Element, Events, display_path};
use galley_frame::geometry::Cp;
use galley_frame::images::{Image, Resolutions};
use galley_frame::project_files::FileVersions;
use galley_frame::{Anchors, Deferred, Folio, Frame, FrameItem};
use galley_model::{Diagnostic, Diagnostics, Text};
use galley_resolve::engine::{Engine, EnginePool, Environment};
use galley_resolve::report::{Report, Reported};
use galley_resolve::resolve;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::flow::{Flow, flow};
use crate::index::{Entry, IndexFile, Indexes};
use crate::input::{Input, Progress};
use crate::legibility;
use crate::paginate::{Heading, Page, Paginator, RunningHeads};
use crate::prices::{PriceAssumptions, Prices};
use crate::shape::{Reservations, shape};
use crate::sink::PageSink;

/// Few pages hold fewer bytes of a catalog than this. It gives the first guess at the number of pages.
const BYTES_IN_A_PAGE: u64 = 6000;
/// A catalog of fewer pages is set again when its page numbers turn out to have more room than they need.
const PAGES_WORTH_REDOING: usize = 100;
/// The share of the time of a layout that the body takes.
const BODY_SHARE: f32 = 0.85;
const LOOKUP_HEAD: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE Pages SYSTEM \"pages.dtd\">\n<Pages>\n";

/// All that an edition needs to know of the shared pages. What they show has gone to the sink.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub title: Text,
    /// The text of the page lookup file.
    pub lookup: String,
    pub indexes: Vec<IndexFile>,
    #[serde(with = "as_json")]
    pub warnings: Diagnostics,
    pub(crate) pages: Vec<PageSummary>,
    pub(crate) anchors: Anchors,
    /// A section that holds the whole catalog gives the title, and is not among these.
    pub(crate) headings: Vec<Heading>,
    /// The number of digits that a page number has room for.
    pub(crate) digits: u32,
    pub(crate) images: Vec<Arc<Image>>,
    pub(crate) resolutions: Resolutions,
    /// The images and index stylesheets that were read.
    pub(crate) files: FileVersions,
    pub(crate) prices: PriceAssumptions,
    /// The characters that `warnings` says no font has.
    pub(crate) missing: Vec<char>,
}

/// What is kept of a page in order to stamp it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PageSummary {
    /// The deferred values, each after its x and y on the page.
    pub deferred: Vec<(Cp, Cp, Deferred)>,
    pub heads: RunningHeads,
}

/// What the steps need to know of the file that a chunk comes from, and of the book that it is for.
#[derive(Clone, Copy)]
pub struct ChunkContext<'a> {
    /// The file's name, for diagnostics.
    pub file: &'a str,
    /// The locations of the listings. It is empty while the body is being set.
    pub anchors: &'a Anchors,
    pub reservations: Reservations<'a>,
}

/// A chunk that is ready to be paginated.
struct FlowedChunk {
    flow: Flow,
    /// What it adds to each index.
    entries: Vec<Vec<Entry>>,
}

/// A layout in the making.
struct Builder<'b, 'a> {
    engines: &'b EnginePool<'a>,
    prices: &'b Prices,
    sink: &'b mut dyn PageSink,
    paginator: Paginator,
    pages: Vec<PageSummary>,
    /// The entries of each index so far.
    entries: Vec<Vec<Entry>>,
    digits: u32,
    /// Whether the next chunk goes on the page of the key to symbols, even if it asks for a new one.
    follows_key: bool,
    report: Report,
}

/// Sets the body, then the indexes. `head` is the first chunk of the catalog, which declares them.
pub fn lay_out(
    input: &Input,
    head: &Element,
    prices: &Prices,
    engines: &EnginePool,
    sink: &mut dyn PageSink,
    progress: Progress,
) -> Result<Layout, Diagnostics> {
    let (Environment { words, images, .. }, file) = (engines.env, display_path(input.catalog, input.project));
    let indexes = Indexes::open(head, &file, input, words)?;
    let mut builder = Builder::new(engines, prices, sink);

    let has_key = builder.set_body(input, &file, &indexes, &|share| progress(share * BODY_SHARE))?;
    let registry = &mut builder.paginator.registry;
    let (anchors, mut lookup) = (std::mem::take(&mut registry.anchors), std::mem::take(&mut registry.lookup));
    lookup.insert_str(0, LOOKUP_HEAD);
    lookup.push_str("</Pages>\n");
    let key_heading = if has_key { registry.headings.pop() } else { None };
    let root_title = take_root_heading(&mut registry.headings);
    registry.headings.extend(key_heading);
    builder.report.check_references(&file, &|to| input.page.is_excerpt || anchors.contains_key(to));
    builder.report.stop_on_error()?;

    let index_files = builder.set_indexes(&indexes, &anchors, &file)?;
    builder.report.stop_on_error()?;

    let file_stem = input.catalog.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Layout {
        title: root_title
            .filter(|title| !title.is_empty())
            .or(input.page.title.as_deref().map(Text::from))
            .unwrap_or(head.attribute("publication").unwrap_or(&file_stem).into()),
        lookup,
        indexes: index_files,
        pages: builder.pages,
        anchors,
        headings: builder.paginator.registry.headings,
        digits: builder.digits,
        images: images.all(),
        resolutions: images.resolutions(),
        files: indexes.files.versions().into_iter().chain(images.files.versions()).collect(),
        prices: prices.assumptions(),
        missing: builder.report.missing.characters(),
        warnings: builder.report.into_diagnostics().abridged(),
    })
}

/// Runs the steps that take a chunk from elements to slabs.
pub fn set_chunk(chunk: &Element, context: ChunkContext, engine: &mut Engine) -> Flow {
    let tree = resolve(chunk, context.file, context.anchors, context.reservations.prices, engine);
    let blocks = shape(tree, context.reservations, engine);
    let flow = flow(blocks, engine);
    legibility::check(chunk, &flow, context.file, engine);
    flow
}

impl<'b, 'a> Builder<'b, 'a> {
    fn new(engines: &'b EnginePool<'a>, prices: &'b Prices, sink: &'b mut dyn PageSink) -> Self {
        let (pages, entries, digits, report) = Default::default();
        Self {
            engines,
            prices,
            sink,
            paginator: Paginator::new(Folio::Body(1)),
            pages,
            entries,
            digits,
            follows_key: false,
            report,
        }
    }

    /// Sets the catalog, and sets it again if its page numbers turn out to need other room.
    /// Says whether its pages end with the key to symbols.
    fn set_body(
        &mut self,
        input: &Input,
        file: &str,
        indexes: &Indexes,
        progress: Progress,
    ) -> Result<bool, Diagnostic> {
        let mut needed = None;
        loop {
            let events = Events::open(input.catalog, input.project)?;
            let reserved = needed.unwrap_or(digits_of(events.size / BYTES_IN_A_PAGE));
            self.digits = reserved;
            self.entries = indexes.list.iter().map(|_| Vec::new()).collect();
            self.set_file(events, file, &Anchors::default(), Some(indexes), progress)?;
            // Without an index whose page it could share, the key goes on from the last listing.
            let has_key = self.entries.iter().all(Vec::is_empty) && self.set_symbol_key(file);
            self.finish_pages();
            let (pages, is_first_pass) = (self.pages.len(), needed.is_none());
            let digits = *needed.insert(digits_of(pages as u64));
            let is_loose = digits < reserved && is_first_pass && pages < PAGES_WORTH_REDOING;
            if self.report.references.is_empty() || !(digits > reserved || is_loose) {
                self.digits = digits.max(reserved);
                return Ok(has_key);
            }
            self.sink.clear();
            (self.paginator, self.pages, self.report) =
                (Paginator::new(Folio::Body(1)), Vec::new(), Report::default());
        }
    }

    /// Adds the key to the symbols that have printed, unless that has been done. Says whether there is one.
    fn set_symbol_key(&mut self, file: &str) -> bool {
        let symbols = std::mem::take(&mut self.report.symbols);
        let reservations = Reservations { prices: self.prices, digits: self.digits };
        let context = ChunkContext { file, anchors: &Anchors::default(), reservations };
        let key = self.engines.with(|engine| Some(set_chunk(&symbols.key(engine)?, context, engine)));
        self.report.absorb(key).map(|flow| self.paginator.push(flow)).is_some()
    }

    /// Files the entries that the body gave, and sets each index that has any. The key to symbols opens the page of
    /// the first, so that it needs no page of its own.
    fn set_indexes(
        &mut self,
        indexes: &Indexes,
        anchors: &Anchors,
        catalog: &str,
    ) -> Result<Vec<IndexFile>, Diagnostic> {
        self.follows_key = self.set_symbol_key(catalog);
        let mut files = Vec::new();
        for (index, entries) in indexes.list.iter().zip(std::mem::take(&mut self.entries)) {
            let file = index.write(entries, anchors, &self.engines.env.words);
            if file.has_entries {
                self.set_file(
                    Events::from_bytes(file.xml.as_bytes(), &file.name),
                    &file.name,
                    anchors,
                    None,
                    &|_| (),
                )?;
            }
            files.push(file);
        }
        self.finish_pages();
        Ok(files)
    }

    /// Sets a whole file, and gathers its entries for `indexes`.
    fn set_file(
        &mut self,
        events: Events,
        file: &str,
        anchors: &Anchors,
        indexes: Option<&Indexes>,
        progress: Progress,
    ) -> Result<(), Diagnostic> {
        let engines = self.engines;
        let context = ChunkContext {
            file,
            anchors,
            reservations: Reservations { prices: self.prices, digits: self.digits },
        };
        let flow_chunk = |chunk: Element| {
            engines.with(|engine| {
                let entries =
                    indexes.map(|it| it.gather(&chunk, &engines.env.words, &mut engine.report.problems));
                FlowedChunk { flow: set_chunk(&chunk, context, engine), entries: entries.unwrap_or_default() }
            })
        };
        // The size of a batch bounds the memory, and has no effect on the pages.
        let batch_size = 8 * rayon::current_num_threads().min(16);
        let mut chunks = Chunks::new(events, &engines.env.rules.aliases);
        let (mut read, mut flowed) = (chunks.batch(batch_size)?, Vec::new());
        while !read.is_empty() || !flowed.is_empty() {
            let (to_flow, to_paginate) = (std::mem::take(&mut read), std::mem::take(&mut flowed));
            read = rayon::in_place_scope(|scope| {
                scope.spawn(|_| self.paginate(to_paginate));
                scope.spawn(|_| flowed = to_flow.into_par_iter().with_max_len(1).map(flow_chunk).collect());
                chunks.batch(batch_size)
            })?;
            progress(chunks.events.share_read());
        }
        Ok(())
    }

    /// Makes pages of all that has been set. What is set next starts a new page.
    fn finish_pages(&mut self) {
        let pages = self.engines.with(|engine| self.paginator.finish(engine));
        self.deliver(pages);
    }

    fn paginate(&mut self, chunks: Vec<Reported<FlowedChunk>>) {
        for chunk in chunks {
            let FlowedChunk { mut flow, entries } = self.report.absorb(chunk);
            if std::mem::take(&mut self.follows_key) {
                flow.slabs.iter_mut().take(1).for_each(|first| first.new_page = Default::default());
            }
            self.paginator.push(flow);
            self.entries.iter_mut().zip(entries).for_each(|(all, found)| all.extend(found));
        }
        let pages = self.engines.with(|engine| self.paginator.settled_pages(engine));
        self.deliver(pages);
    }

    /// Keeps a summary of each page, and gives its frame to the sink.
    fn deliver(&mut self, pages: Reported<Vec<Page>>) {
        let (summaries, frames): (Vec<_>, _) =
            self.report.absorb(pages).into_iter().map(PageSummary::split).unzip();
        self.pages.extend(summaries);
        self.sink.add(frames);
    }
}

impl PageSummary {
    /// Gives the summary of a page, and its frame.
    pub fn split(page: Page) -> (Self, Frame) {
        (Self::new(&page.frame, page.heads), page.frame)
    }

    pub fn new(frame: &Frame, heads: RunningHeads) -> Self {
        let mut deferred = Vec::new();
        frame.walk(&mut |at, item| {
            if let FrameItem::Deferred(value) = item {
                deferred.push((at.dx, at.dy, value.clone()));
            }
        });
        deferred.shrink_to_fit();
        Self { deferred, heads }
    }
}

fn digits_of(number: u64) -> u32 {
    number.max(1).ilog10() + 1
}

/// Takes out the section that holds all the others, if there is one, and gives its title.
fn take_root_heading(headings: &mut Vec<Heading>) -> Option<Text> {
    let (first, rest) = headings.split_first_mut()?;
    if first.is_letter || rest.iter().any(|heading| heading.level == 0) {
        return None;
    }
    rest.iter_mut().for_each(|heading| heading.level -= 1);
    Some(headings.remove(0).title)
}

/// Stores diagnostics as a string of JSON. They leave out their empty fields, which only a format with field names
/// can read back, and a layout may be saved in a format without them.
mod as_json {
    use galley_model::Diagnostics;
    use serde::de::Error as _;
    use serde::ser::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(value: &Diagnostics, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::to_string(value).map_err(S::Error::custom)?.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Diagnostics, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
