//! Sets an edition's own pages: the cover, introduction and contents before the body, and the back pages after it.

use std::path::Path;

use galley_catalog::{Chunks, Element, ElementNumber, Events, display_path, wrong_root};
use galley_frame::{Anchors, Folio, Frame, Marker};
use galley_locale::Word;
use galley_model::{Diagnostic, Diagnostics};
use galley_resolve::engine::Engine;
use galley_resolve::report::Report;
use galley_resolve::{StyledNode, resolve};

use super::contents::contents_tree;
use super::cover::Cover;
use super::customer::Addressee;
use crate::book::Book;
use crate::flow::flow;
use crate::layout::{ChunkContext, Layout, PageSummary};
use crate::paginate::{Heading, Page, Paginator};
use crate::prices::PriceList;
use crate::shape::{Reservations, shape};

#[derive(Default)]
pub struct Matter {
    pub front: OwnPages,
    pub back: OwnPages,
    pub counts: PageCounts,
    /// The pages that have nothing in their margins: the cover, and a blank page before the body.
    pub without_margins: Vec<Folio>,
    /// The locations of the listings on these pages.
    pub anchors: Anchors,
    /// The headings of the whole book.
    pub headings: Vec<Heading>,
}

#[derive(Default)]
pub struct OwnPages {
    pub summaries: Vec<PageSummary>,
    pub frames: Vec<Frame>,
}

/// The number of pages in each part of an edition's front and back matter.
#[derive(Clone, Copy, Default)]
pub struct PageCounts {
    pub cover: usize,
    pub introduction: usize,
    pub contents: usize,
    pub back: usize,
}

struct MatterSetter<'m, 'a> {
    book: &'m Book<'a>,
    layout: &'m Layout,
    list: Option<&'m PriceList>,
    customer: Option<&'m Addressee>,
    /// The root of the front matter file. It is empty if there is none.
    root: &'m Element,
    context: ChunkContext<'m>,
}

/// Sets the matter of the edition that has the prices of `list` and the front matter file at `path`.
pub fn set_matter(
    book: &Book,
    layout: &Layout,
    list: Option<&PriceList>,
    customer: Option<&Addressee>,
    path: Option<&Path>,
    report: &mut Report,
) -> Result<Matter, Diagnostics> {
    let file = path.map(|path| display_path(path, book.input.project)).unwrap_or_default();
    let root = path.map(|path| read_front(path, &file, book)).transpose()?.unwrap_or_default();
    let reservations = Reservations { prices: &book.prices, digits: layout.digits };
    let context = ChunkContext { file: &file, anchors: &layout.anchors, reservations };
    let setter = MatterSetter { book, layout, list, customer, root: &root, context };
    let matter = report.absorb(book.engines.with(|engine| setter.set(engine)));
    report.check_references(&file, &|to| {
        book.input.page.is_excerpt || layout.anchors.contains_key(to) || matter.anchors.contains_key(to)
    });
    report.stop_on_error()?;
    Ok(matter)
}

fn read_front(path: &Path, file: &str, book: &Book) -> Result<Element, Diagnostic> {
    let mut events = Events::open(path, book.input.project)?;
    events.number = ElementNumber::FRONT;
    let root = Chunks::new(events, &book.engines.env.rules.aliases).whole()?;
    match root.name.as_str() {
        "Catalog" | "Prices" | "Tabs" => Err(wrong_root(&root, "Front", file)),
        _ => Ok(root),
    }
}

impl MatterSetter<'_, '_> {
    fn set(&self, engine: &mut Engine) -> Matter {
        let body_pages = self.layout.pages.len();
        let mut front = Paginator::new(Folio::Front(1));
        let mut back = Paginator::new(Folio::Body(body_pages as u32 + 1));
        // The back pages come first, because the contents list their headings.
        let back_pages = self.set_parts(|name| name == "Back", &mut back, engine);
        let listed: Vec<_> = self.layout.headings.iter().chain(&back.registry.headings).cloned().collect();
        let cover = Cover::of(self.root, self.book.input.page, self.layout, self.list, self.customer);
        let cover = cover.map(|cover| cover.set(self.context, &mut front, engine)).unwrap_or_default();
        front.registry.headings.clear();
        let introduction = self.set_parts(|name| !matches!(name, "Cover" | "Back"), &mut front, engine);
        let contents = self.set_contents(&listed, &mut front, engine);

        let counts = PageCounts {
            cover: cover.len(),
            introduction: introduction.len(),
            contents: contents.len(),
            back: back_pages.len(),
        };
        let mut without_margins: Vec<_> = (1..=cover.len() as u32).map(Folio::Front).collect();
        let mut front_pages: Vec<_> = [cover, introduction, contents].into_iter().flatten().collect();
        // Page 1 has to be the front of a leaf, and a book has to have a page.
        if front_pages.len() % 2 == 1 || front_pages.len() + body_pages + back_pages.len() == 0 {
            front_pages.push(Page::default());
            without_margins.push(front.folio);
        }
        Matter {
            front: OwnPages::new(front_pages),
            back: OwnPages::new(back_pages),
            counts,
            without_margins,
            anchors: front.registry.anchors.into_iter().chain(back.registry.anchors).collect(),
            headings: front.registry.headings.into_iter().chain(listed).collect(),
        }
    }

    /// Sets the children of the root whose names are `wanted`.
    fn set_parts(
        &self,
        wanted: fn(&str) -> bool,
        paginator: &mut Paginator,
        engine: &mut Engine,
    ) -> Vec<Page> {
        let parts = self.root.elements().filter(|part| wanted(&part.name));
        let tree = parts
            .flat_map(|part| {
                resolve(
                    part,
                    self.context.file,
                    self.context.anchors,
                    self.context.reservations.prices,
                    engine,
                )
            })
            .collect();
        self.set_tree(tree, paginator, engine)
    }

    fn set_contents(
        &self,
        headings: &[Heading],
        paginator: &mut Paginator,
        engine: &mut Engine,
    ) -> Vec<Page> {
        if !self.book.input.page.contents || self.layout.headings.is_empty() {
            return Vec::new();
        }
        let title = engine.env.words.get(Word::Contents);
        let marker = StyledNode::Marker(Marker::Heading { level: 0, title: title.into() });
        self.set_tree(vec![marker, contents_tree(title, headings, &mut engine.cascade)], paginator, engine)
    }

    /// Sets a styled tree on pages of its own.
    fn set_tree(&self, tree: Vec<StyledNode>, paginator: &mut Paginator, engine: &mut Engine) -> Vec<Page> {
        let blocks = shape(tree, self.context.reservations, engine);
        paginator.push(flow(blocks, engine));
        paginator.finish(engine)
    }
}

impl OwnPages {
    fn new(pages: Vec<Page>) -> Self {
        let (summaries, frames) = pages.into_iter().map(PageSummary::split).unzip();
        Self { summaries, frames }
    }
}
