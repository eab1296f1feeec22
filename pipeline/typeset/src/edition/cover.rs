//! Sets an edition's cover: with the opener that the style gives it, or else under a band that holds the title.

use galley_catalog::{Element, Node};
use galley_frame::geometry::Cp;
use galley_frame::{Folio, Frame};
use galley_model::settings::PageSettings;
use galley_resolve::engine::Engine;
use galley_resolve::{NameLines, RichText, resolve};
use galley_style::Style;

use crate::flow::{Extent, Flow, Slab, flow, flow_whole, stack_height};
use crate::layout::{ChunkContext, Layout, set_chunk};
use crate::legibility;
use crate::paginate::{Page, Paginator};
use crate::prices::PriceList;
use crate::shape::{Block, shape};
use crate::text::Paragraph;

/// The band behind the title takes this percentage of the cover's height.
const TITLE_BAND: i32 = 36;

/// The `Cover` element. Its first child is a section, whose name is the title, unless it has no title.
pub struct Cover(Element);

impl Cover {
    /// The cover of the front matter `root`. Without one, it makes a title page if that is asked for.
    pub fn of(
        root: &Element,
        page: &PageSettings,
        layout: &Layout,
        list: Option<&PriceList>,
    ) -> Option<Self> {
        let mut cover =
            root.child("Cover").cloned().or_else(|| page.title_page.then(|| title_page(layout, list)))?;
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
        let band = self.take_title().map(|title| title_band(&title, paginator.folio, engine));
        let below_band = |band: &Slab| (band.height - engine.template.margin.top).max(0);
        let taken =
            band.as_ref().map(below_band).map(|height| height + engine.cascade.top("Title").own.space_after);
        let room = engine.template.text_height() - taken.unwrap_or(0);
        let tree = resolve(&self.0, context.file, context.anchors, context.reservations.prices, engine);
        let mut flow = flow_to_fit(shape(tree, context.reservations, engine), room, engine);
        legibility::check(&self.0, &flow, context.file, engine);
        if let Some(height) = taken {
            // An empty slab keeps the rest of the cover out of the band.
            flow.slabs.insert(0, Slab { height, columns: 1, page: style.page, ..Slab::default() });
        }
        paginator.push(flow);
        let mut pages = paginator.finish(engine);
        if let (Some(first), Some(band)) = (pages.first_mut(), band) {
            first.frame.append_at(0, 0, band.frame);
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
        if stack_height(&trial.value.slabs) + trial.value.slabs.first().map_or(0, |first| first.gap) <= room {
            return engine.report.absorb(trial);
        }
    }
    flow(blocks, engine)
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

/// Draws the title on its background, which runs off the top and the sides of the paper.
fn title_band(title: &Element, folio: Folio, engine: &mut Engine) -> Slab {
    let (template, style) = (engine.template, engine.cascade.top("Title"));
    let (area, mut text) = (template.text_area(folio), RichText::default());
    text.set_source(title.number);
    text.push_name(title, NameLines::Separate, &style, &mut engine.cascade);
    let text = Block::Paragraph(Paragraph::of_text(text, &style, engine));
    let mut text = flow_whole(text, Extent { left: 0, width: area.width }, engine);
    let max_height = area.height / 2;
    if text.height > max_height {
        text.frame.resize(max_height, text.height);
        text.height = max_height;
    }
    let height = (template.height * TITLE_BAND / 100).max(area.top + text.height + style.own.padding);
    let mut frame = Frame::default();
    if let Some(color) = style.own.background {
        frame.fill(0, 0, template.width, height, color);
    }
    frame.fill(0, height, template.width, style.own.rule_below, style.rule_color);
    frame.append_at(area.left, height - style.own.padding - text.height, text.frame);
    Slab { frame, height, ..Slab::default() }
}
