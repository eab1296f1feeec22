//! Sets an edition's cover: with the opener that the style gives it, or else under a band that holds the title.

use std::sync::Arc;

use galley_catalog::{Element, Node};
use galley_frame::geometry::Cp;
use galley_frame::{Folio, Frame};
use galley_model::settings::PageSettings;
use galley_resolve::engine::Engine;
use galley_resolve::{BlockRole, NameLines, RichText, resolve};
use galley_style::Style;

use super::customer::Addressee;
use crate::flow::{Extent, Flow, Slab, flow, flow_whole, stack_height};
use crate::layout::{ChunkContext, Layout, set_chunk};
use crate::legibility;
use crate::paginate::{Page, Paginator};
use crate::prices::PriceList;
use crate::shape::{Block, Container, shape};
use crate::text::Paragraph;

/// The band behind the title takes at least this percentage of the cover's height.
const MIN_BAND_PERCENT: Cp = 36;
/// It grows up to this percentage, into the room that the rest of the cover leaves.
const MAX_BAND_PERCENT: Cp = 68;

/// The `Cover` element. Its first child is a section, whose name is the title, unless it has no title.
pub struct Cover(Element);

impl Cover {
    /// The cover of the front matter `root`. Without one, it makes a title page if that is asked for, and always
    /// for a customer.
    pub fn of(
        root: &Element,
        page: &PageSettings,
        layout: &Layout,
        list: Option<&PriceList>,
        customer: Option<&Addressee>,
    ) -> Option<Self> {
        let has_title_page = page.title_page || customer.is_some();
        let mut cover =
            root.child("Cover").cloned().or_else(|| has_title_page.then(|| title_page(layout, list)))?;
        customer.iter().for_each(|customer| cover.push(customer.on_cover()));
        if let Some(file) = &page.logo {
            cover.push(Element { attributes: vec![("file".into(), file.into())], ..Element::new("Logo") });
        }
        Some(Self(cover))
    }

    pub fn set(mut self, context: ChunkContext, paginator: &mut Paginator, engine: &mut Engine) -> Vec<Page> {
        let style = engine.cascade.of(&engine.cascade.root(), &self.0);
        let designed =
            self.as_one_section().filter(|section| engine.cascade.of(&style, section).own.opener.is_some());
        if let Some(section) = designed {
            paginator.push(set_chunk(&Element::new("Cover").with_child(section), context, engine));
            return paginator.finish(engine);
        }
        engine.use_template(style.page);
        let mut band = self.take_title().map(|title| TitleBand::new(&title, engine));
        let room = engine.template.text_height() - band.as_ref().map_or(0, |band| band.taken(engine));
        let tree = resolve(&self.0, context.file, context.anchors, context.reservations.prices, engine);
        let mut flow = flow_to_fit(shape(tree, context.reservations, engine), room, engine);
        legibility::check(&self.0, &flow, context.file, engine);
        if let Some(band) = &mut band {
            // Footnotes need the room at the foot, and tiles have no height yet.
            if flow.notes.is_empty() && flow.slabs.iter().all(|slab| slab.undrawn.is_none()) {
                band.grow(room - height_of(&flow), engine);
            }
            let height = band.taken(engine);
            // An empty slab keeps the rest of the cover out of the band.
            flow.slabs.insert(0, Slab { height, columns: 1, page: style.page, ..Slab::default() });
        }
        let folio = paginator.folio;
        paginator.push(flow);
        let mut pages = paginator.finish(engine);
        if let (Some(first), Some(band)) = (pages.first_mut(), band) {
            first.frame.append_at(0, 0, band.draw(folio, engine));
        }
        pages
    }

    fn first_section(&mut self) -> Option<&mut Element> {
        let first = self.0.children.iter_mut().find_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        });
        first.filter(|first| first.name == "Section")
    }

    /// Takes the name out of the first section.
    fn take_title(&mut self) -> Option<Element> {
        let section = self.first_section()?;
        let name = section.child("Name")?.clone();
        section.children.retain(|child| !matches!(child, Node::Element(it) if it.name == "Name"));
        Some(name)
    }

    /// The first section, with all else of the cover in it. The pictures of its figures become its own.
    fn as_one_section(&self) -> Option<Element> {
        let mut parts = self.0.elements().cloned();
        let mut section = parts.next().filter(|first| first.name == "Section")?;
        let own = std::mem::take(&mut section.children);
        for child in own.into_iter().chain(parts.map(Node::Element)) {
            let Node::Element(mut child) = child else { continue };
            if child.name == "Figure" {
                let is_picture = |node: &mut Node| matches!(node, Node::Element(it) if it.name == "Image");
                section.children.extend(child.children.extract_if(.., is_picture));
            }
            section.push(child);
        }
        Some(section)
    }
}

/// A cover that has the book's title, and a subtitle that names the edition and its currency.
fn title_page(layout: &Layout, list: Option<&PriceList>) -> Element {
    let header = list.map(|list| &list.header);
    let facts = header.into_iter().flat_map(|header| [header.edition.as_deref(), header.currency.as_deref()]);
    let mut facts: Vec<_> = facts.flatten().map(str::to_uppercase).collect();
    facts.dedup();
    Element::new("Cover")
        .with_child(Element::new("Section").with_child(Element::new("Name").with_text(&layout.title)))
        .with_child(Element::new("Subtitle").with_text(&facts.join("  ·  ")))
}

/// Flows `blocks`, with their pictures made as much smaller as it takes to fit them in `room`, if that can be done.
fn flow_to_fit(blocks: Vec<Block>, room: Cp, engine: &mut Engine) -> Flow {
    /// Each attempt makes the pictures lower by this fraction of the room.
    const STEPS: Cp = 24;
    for step in (STEPS / 4..=STEPS).rev() {
        let mut smaller = blocks.clone();
        limit_pictures(&mut smaller, room / STEPS * step);
        let trial = engine.trial(|engine| flow(smaller, engine));
        if height_of(&trial.value) <= room {
            return engine.report.absorb(trial);
        }
    }
    flow(blocks, engine)
}

fn height_of(flow: &Flow) -> Cp {
    stack_height(&flow.slabs) + flow.slabs.first().map_or(0, |first| first.gap)
}

fn limit_pictures(blocks: &mut [Block], max_height: Cp) {
    for block in blocks {
        match block {
            Block::Container(container) => limit_pictures(&mut container.blocks, max_height),
            Block::Picture(picture) => {
                let mut style = Style::clone(&picture.style);
                style.own.height = Some(style.own.height.map_or(max_height, |height| height.min(max_height)));
                picture.style = style.into();
            }
            _ => {}
        }
    }
}

/// The title on its background, which runs off the top and the sides of the paper.
struct TitleBand {
    style: Arc<Style>,
    text: Slab,
    /// The distance of its lower edge from the top of the paper.
    height: Cp,
}

impl TitleBand {
    fn new(title: &Element, engine: &mut Engine) -> Self {
        let (template, style) = (engine.template, engine.cascade.top("Title"));
        let mut text = RichText::default();
        text.set_source(title.number);
        text.push_name(title, NameLines::Separate, &style, &mut engine.cascade);
        let text = Block::Paragraph(Paragraph::of_text(text, &style, engine));
        // The band is drawn here, so the heading gets none of the style's box.
        let mut plain = Style::clone(&style);
        plain.own = Default::default();
        let heading = Block::Container(Container::new(BlockRole::Heading, Arc::new(plain), vec![text]));
        let mut text = flow_whole(heading, Extent { left: 0, width: template.text_width() }, engine);
        let max_height = template.text_height() / 2;
        if text.height > max_height {
            text.frame.resize(max_height, text.height);
            text.height = max_height;
        }
        let needed = template.margin.top + text.height + style.own.padding;
        Self { height: needed.max(template.height * MIN_BAND_PERCENT / 100), style, text }
    }

    /// The height that it takes of the text area, with the space after it.
    fn taken(&self, engine: &Engine) -> Cp {
        (self.height - engine.template.margin.top).max(0) + self.style.own.space_after
    }

    fn grow(&mut self, spare: Cp, engine: &Engine) {
        let most = engine.template.height * MAX_BAND_PERCENT / 100;
        self.height = self.height.max(most.min(self.height + spare));
    }

    fn draw(self, folio: Folio, engine: &Engine) -> Frame {
        let (Self { style, text, height }, template) = (self, engine.template);
        let mut frame = Frame::default();
        if let Some(color) = style.own.background {
            frame.fill(0, 0, template.width, height, color);
        }
        frame.fill(0, height, template.width, style.own.rule_below, style.rule_color);
        frame.append_at(template.text_area(folio).left, height - style.own.padding - text.height, text.frame);
        frame
    }
}
