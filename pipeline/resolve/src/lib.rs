//! Turns catalog XML into a styled tree, in which nothing is measured yet. This is the first step of typesetting.
//!
//! The resolver walks the elements once, depth first. For each it asks the cascade for the style, and the style
//! decides what becomes of it. A hidden element is dropped. An inline element, or one that runs in, adds its text
//! to the paragraph that is being collected. Any other element ends that paragraph and becomes a node of its own.
//!
//! An element of another vocabulary is taken for a listing, a field or a plain block by what it holds. Markers are
//! put where sections and listings start, so that the paginator can record their pages. At the end, `required`
//! checks that every text that says a required fact came through legibly.
//!
//! The resolver works with an [`Engine`], which the later steps borrow too.

mod areas;
pub mod barcode;
pub mod engine;
mod graphic;
mod listing;
mod note;
mod package;
mod picture;
mod reference;
pub mod report;
mod required;
mod rich_text;
mod symbol_key;
mod table;
mod table_tree;
mod tree;
pub mod words;

use std::sync::Arc;

use galley_catalog::{Element, ElementNumber, Node};
use galley_frame::{Anchors, Destination, Marker};
use galley_model::{Diagnostic, ItemId, Numerals, Place, Text};
use galley_style::{Display, Style};
use rustc_hash::FxHashMap;

use crate::engine::Engine;
pub use graphic::{Graphic, Symbol};
use note::Notes;
pub use note::note_letter;
pub use package::{StyledPackage, StyledPackages};
pub use rich_text::{
    Badge, GRAPHIC, NameLines, Placeholder, RichText, Sources, Span, Wrap, is_aside, is_markup,
};
pub use table::SharedPrices;
pub use table_tree::{
    Border, CellAlign, CellFormat, CellKind, ColumnFormat, Row, RowKind, Rule, StyledCell, StyledTable,
    TableFormat,
};
pub use tree::*;

/// The name that an element is styled by when no built-in rule is to apply to it.
const UNKNOWN: &str = "";

/// Resolves a chunk, which diagnostics say is from `file`.
///
/// `anchors` tells an index which listings start on the pages that it names. It is empty for the body.
pub fn resolve(
    chunk: &Element,
    file: &str,
    anchors: &Anchors,
    prices: &dyn SharedPrices,
    engine: &mut Engine,
) -> Vec<StyledNode> {
    let root_style = engine.cascade.root();
    let scope =
        Scope { item: None, name: None, listing: Destination::listing(""), in_entry: false, sections: 0 };
    let mut resolver = Resolver {
        engine,
        file,
        anchors,
        prices,
        scope,
        row: None,
        source: chunk.number,
        required: FxHashMap::default(),
        graphics: FxHashMap::default(),
        notes: Notes::default(),
    };
    let mut collector = Collector::new(root_style.clone());
    match chunk.name.as_str() {
        "Index" => collector.nodes.push(resolver.index(chunk, &root_style)),
        "SymbolKey" => return vec![resolver.symbol_key(chunk, &root_style)],
        _ => resolver.element(chunk, chunk, &root_style, &mut collector),
    }
    resolver.check_required(chunk, None, None);
    resolver.notes.put_before(collector.finish())
}

struct Resolver<'c, 'a> {
    engine: &'c mut Engine<'a>,
    file: &'c str,
    anchors: &'c Anchors,
    /// The prices, by which a matrix knows which of its variants cost the same.
    prices: &'c dyn SharedPrices,
    scope: Scope<'c>,
    /// The table row that is being resolved.
    row: Option<&'c Element>,
    /// The element whose text is being added. Markup counts as part of the element around it.
    source: ElementNumber,
    /// The style of each element with required text that has been reached.
    required: FxHashMap<ElementNumber, Arc<Style>>,
    /// The style of each symbol and barcode that has been reached.
    graphics: FxHashMap<ElementNumber, Arc<Style>>,
    notes: Notes,
}

/// The listings and sections around the element that is being resolved.
#[derive(Clone, Copy)]
struct Scope<'c> {
    /// The item of the innermost listing.
    item: Option<&'c str>,
    /// The innermost `Name` of a listing.
    name: Option<&'c Element>,
    /// The destination of the innermost listing.
    listing: Destination,
    /// Whether one of the listings is named by the running head.
    in_entry: bool,
    /// The number of sections.
    sections: u8,
}

/// Collects the children of one block.
struct Collector {
    style: Arc<Style>,
    nodes: Vec<StyledNode>,
    /// The paragraph that comes after `nodes`.
    text: RichText,
    /// Whether all text runs in, as in a package or a cross reference.
    is_one_line: bool,
}

impl Collector {
    fn new(style: Arc<Style>) -> Self {
        Self { style, nodes: Vec::new(), text: RichText::default(), is_one_line: false }
    }

    fn one_line(style: Arc<Style>) -> Self {
        Self { is_one_line: true, ..Self::new(style) }
    }

    fn break_line(&mut self, style: &Arc<Style>) {
        if self.is_one_line { self.text.push_space(style) } else { self.text.break_line(style) }
    }

    fn end_paragraph(&mut self) {
        if !self.text.is_empty() {
            self.nodes.push(StyledNode::Paragraph(StyledParagraph::new(self.text.take(), &self.style)));
        }
    }

    fn push(&mut self, node: StyledNode) {
        self.end_paragraph();
        self.nodes.push(node);
    }

    fn finish(mut self) -> Vec<StyledNode> {
        // Most blocks are one paragraph, and a push would make room for four.
        self.nodes.reserve_exact(usize::from(!self.text.is_empty()));
        self.end_paragraph();
        self.nodes
    }
}

impl<'c> Resolver<'c, '_> {
    fn element(
        &mut self,
        element: &'c Element,
        parent: &'c Element,
        outer: &Arc<Style>,
        into: &mut Collector,
    ) {
        if matches!(element.name.as_str(), "Key" | "Fact" | "Word" | "Index") && element.children.is_empty() {
            return;
        }
        let is_in_text = into.is_one_line || (parent.has_text && !std::ptr::eq(parent, element));
        let is_inline = is_markup(element) || (is_in_text && !is_in_vocabulary(element));
        let style = self.style(element, outer, is_inline);
        if style.is_hidden() {
            return;
        }
        self.note_required(element, &style);
        let node = match element.name.as_str() {
            "br" => return into.break_line(outer),
            "Link" => return self.link(element, &style, into),
            "Symbol" => return self.symbol(element, &style, into),
            "Barcode" => return self.barcode(element, &style, into),
            "PriceRef" => return self.inline_price(element, &style, into),
            "Package" => return self.package(element, style, into),
            "Note" => return self.note(element, outer, into),
            "Image" | "Logo" => self.picture(element, style),
            "table" if !into.is_one_line => self.table_with_notes(element, style),
            "XRef" => self.cross_reference(element, style),
            "Letter" => self.letter(element, style),
            "ul" | "ol" if !into.is_one_line => self.list(element, style),
            "tgroup" => return self.table(element, parent, style, into),
            _ if element.name == "Section" || element.listing().is_some() => self.listing(element, style),
            _ if into.is_one_line
                || style.own.display.map_or(is_inline, |display| display == Display::RunIn) =>
            {
                return self.run_in(element, &style, is_inline, into);
            }
            _ => StyledNode::Container(self.container(element, style)),
        };
        into.push(node);
    }

    /// Finds an element's style. One of another vocabulary is styled as a listing, a field or a plain block.
    fn style(&mut self, element: &Element, outer: &Style, is_inline: bool) -> Arc<Style> {
        let styled_as = match element.listing() {
            _ if is_markup(element) || is_in_vocabulary(element) => {
                return self.engine.cascade.of(outer, element);
            }
            _ if is_inline => UNKNOWN,
            Some(_) if self.scope.in_entry => "ProductListing",
            Some(_) => "SubstanceListing",
            None if element.has_text => "Field",
            None => UNKNOWN,
        };
        self.engine.cascade.styled_as(outer, styled_as, element)
    }

    /// Adds an element to the current paragraph, after a separator unless it is inline.
    fn run_in(&mut self, element: &'c Element, style: &Arc<Style>, is_inline: bool, into: &mut Collector) {
        let separator = style.own.separator.as_deref().or((!is_inline).then_some(" "));
        if let Some(separator) = separator.filter(|_| !into.text.is_empty() && !element.children.is_empty()) {
            into.text.trim_spaces();
            into.text.push(separator, &into.style);
        }
        self.inline_content(element, style, into);
    }

    /// Adds an element's content to the current paragraph, as a badge if it has a background or a border.
    fn inline_content(&mut self, element: &'c Element, style: &Arc<Style>, into: &mut Collector) {
        if style.own.background.is_none() && style.own.border == 0 {
            return self.content(element, style, into);
        }
        let outer = into.text.badge.replace(Arc::new(Badge { style: style.clone() }));
        self.content(element, style, into);
        into.text.badge = outer;
    }

    fn container(&mut self, element: &'c Element, style: Arc<Style>) -> StyledContainer {
        let mut collector = Collector::new(style.clone());
        self.content(element, &style, &mut collector);
        StyledContainer {
            resumed: element.resumed,
            unfinished: element.unfinished,
            ..StyledContainer::new(BlockRole::of(element), style, collector.finish())
        }
    }

    /// Adds an element's children, with the style's text before and after them.
    fn content(&mut self, element: &'c Element, style: &Arc<Style>, into: &mut Collector) {
        let (is_empty, outer_source) = (element.children.is_empty(), self.source);
        self.note_required(element, style);
        if !is_markup(element) {
            self.source = element.number;
        }
        if !(style.own.before.is_empty() || element.resumed || is_empty) {
            self.text(&style.own.before, style, into);
        }
        self.children(element, style, into);
        if !(style.own.after.is_empty() || element.unfinished || is_empty) {
            self.text(&style.own.after, style, into);
        }
        self.source = outer_source;
    }

    fn children(&mut self, element: &'c Element, style: &Arc<Style>, into: &mut Collector) {
        for child in &element.children {
            match child {
                Node::Text(text) if text.trim_ascii_start().is_empty() => into.text.push(text, style),
                Node::Text(text) => self.text(text, style, into),
                Node::Element(name) if element.resumed && matches!(name.name.as_str(), "Name" | "Image") => {}
                Node::Element(inner) => self.element(inner, element, style, into),
            }
        }
    }

    fn text(&self, text: &str, style: &Arc<Style>, into: &mut Collector) {
        into.text.set_source(self.source);
        // Unlike a line feed, Unicode's own separators are never the mere layout of a file.
        for (position, line) in text.split(['\u{85}', '\u{2028}', '\u{2029}']).enumerate() {
            if position > 0 {
                into.break_line(style);
            }
            into.text.push(line, style);
        }
    }

    fn letter(&mut self, element: &Element, style: Arc<Style>) -> StyledNode {
        let letter: Text = element.attribute("value").map_or_else(|| element.plain_text(), Into::into);
        let mut text = RichText::default();
        text.set_source(element.number);
        text.push_label(&letter, &style, &mut self.engine.cascade);
        let text = StyledNode::Paragraph(StyledParagraph::new(text, &style));
        StyledNode::container(
            BlockRole::Heading,
            style,
            vec![StyledNode::Marker(Marker::Letter(letter)), text],
        )
    }

    fn list(&mut self, list: &'c Element, style: Arc<Style>) -> StyledNode {
        let mut collector = Collector::new(style.clone());
        let numerals = list.attribute("type").and_then(Numerals::from_html_type).unwrap_or_default();
        let mut number = 0_i32;
        for child in &list.children {
            match child {
                Node::Element(item) if item.name == "li" => {
                    let given = item.attribute("value").and_then(|value| value.trim().parse().ok());
                    number = given.unwrap_or(number.saturating_add(1));
                    let item_style = self.engine.cascade.of(&style, item);
                    let bullet = if list.name == "ol" { numerals.marker(number) } else { "•".into() };
                    let bullet =
                        Some(Box::new(RichText::label(&bullet, &item_style, &mut self.engine.cascade)));
                    collector.push(StyledNode::Container(StyledContainer {
                        bullet,
                        ..self.container(item, item_style)
                    }));
                }
                Node::Element(other) => self.element(other, list, &style, &mut collector),
                Node::Text(text) => collector.text.push(text, &style),
            }
        }
        StyledNode::container(BlockRole::List, style, collector.finish())
    }

    fn report(&mut self, problem: Diagnostic, element: &Element) {
        let place = Place { item: self.scope.item.map(ItemId::from), ..Place::row(self.file, element.line) };
        self.engine.report.problems.push(problem.at(place));
    }
}

/// Whether it is an element of Galley's vocabulary other than markup, or the page style sets it as one.
fn is_in_vocabulary(element: &Element) -> bool {
    matches!(
        element.name.as_str(),
        "Field"
            | "Name"
            | "Package"
            | "PriceRef"
            | "ProductListing"
            | "SubstanceListing"
            | "GroupListing"
            | "Section"
            | "Text"
            | "Figure"
            | "XRef"
            | "See"
            | "Letter"
            | "Image"
            | "Logo"
            | "Insert"
            | "Note"
            | "Caption"
            | "Link"
            | "Symbol"
            | "Barcode"
            | "br"
            | "p"
            | "ul"
            | "ol"
            | "li"
            | "table"
            | "title"
            | "tgroup"
            | "Subtitle"
            | "Customer"
            | "CustomerName"
            | "CustomerField"
            | "CustomerLabel"
            | "Cover"
            | "Intro"
            | "Back"
            | "Catalog"
    )
}
