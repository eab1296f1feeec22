//! Resolves what points to a page: cross references, links and the entries of an index.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::{Destination, Folio, Marker};
use galley_locale::Word;
use galley_style::Style;

use super::{
    BlockRole, Collector, NameLines, Placeholder, Resolver, RichText, StyledContainer, StyledNode,
    StyledParagraph, Wrap,
};
use crate::report::Reference;

/// An index entry starts a new line after this many page numbers or ranges.
const NUMBERS_IN_A_LINE: usize = 4;
/// This many pages in a row are written as a range.
const MIN_RANGE: usize = 3;

impl<'c> Resolver<'c, '_> {
    pub(super) fn cross_reference(&mut self, element: &'c Element, style: Arc<Style>) -> StyledNode {
        let to = self.destination(element);
        let (name, see) = (element.child("Name"), element.child("See"));
        let mut line = Collector::one_line(style.clone());
        line.text.link = Some(to);
        if let Some(name) = name {
            self.element(name, element, &style, &mut line);
        }
        let words = &self.engine.env.words;
        let word_style = self.engine.cascade.part(&style, "SeeWord");
        let see_word = format!("  {}", words.get(Word::See));
        // A reference that has the name of its target needs nothing but the page.
        match see.filter(|see| name.is_none_or(|name| name.headword() != see.headword())) {
            Some(see) => {
                line.text.push(&see_word, &word_style);
                self.element(see, element, &style, &mut line);
            }
            None if line.text.is_empty() => {
                line.text.push(&format!("{see_word} {}", words.get(Word::Page)), &word_style);
            }
            None => {}
        }
        for other in element.elements().filter(|other| !matches!(other.name.as_str(), "Name" | "See")) {
            line.text.push(" ", &style);
            self.element(other, element, &style, &mut line);
        }
        let mut number = RichText::linked_to(to);
        number.push_placeholder(
            Placeholder::PageNumber { to, closing: None },
            &self.engine.cascade.part(&style, "PageNumber"),
        );
        let entry = name
            .filter(|_| !self.scope.in_entry)
            .map(|name| StyledNode::Marker(Marker::Entry(name.headword())));
        let text = StyledNode::Paragraph(StyledParagraph::leading_to(line.text, number, &style));
        StyledNode::container(
            BlockRole::CrossReference,
            style,
            entry.into_iter().chain([text]).chain(line.nodes).collect(),
        )
    }

    /// Adds the text of a link, and after it the page in brackets.
    pub(super) fn link(&mut self, element: &'c Element, style: &Arc<Style>, into: &mut Collector) {
        let to = self.destination(element);
        let outer = (into.text.link.replace(to), into.text.wrap);
        self.inline_content(element, style, into);
        let words = &self.engine.env.words;
        // The closing bracket is stamped with the number, so that no gap opens between them.
        let (opening, closing) = if words.is_right_to_left() { ("", None) } else { ("(", Some(')')) };
        into.text.push(" ", style);
        into.text.wrap = Some(Wrap::Never);
        into.text.push(&format!("{opening}{}\u{A0}", words.get(Word::Page)), style);
        into.text.push_placeholder(Placeholder::PageNumber { to, closing }, style);
        (into.text.link, into.text.wrap) = outer;
    }

    /// Reads an element's `target`, and notes it to be checked once all pages are laid out.
    fn destination(&mut self, element: &Element) -> Destination {
        let to = Destination::listing(element.attribute("target").unwrap_or_default());
        self.engine.report.references.push(Reference { to, line: element.line });
        to
    }

    /// Resolves a chunk of an index file.
    pub(super) fn index(&mut self, index: &'c Element, outer: &Style) -> StyledNode {
        let style = self.engine.cascade.of(outer, index);
        let mut collector = Collector::new(style.clone());
        if !index.resumed {
            let title = index.attribute("title").unwrap_or_default();
            let title_style = self.engine.cascade.part(&style, "Name");
            let text = RichText::label(title, &title_style, &mut self.engine.cascade);
            collector.nodes.push(StyledNode::Marker(Marker::Heading { level: 0, title: title.into() }));
            collector.nodes.push(StyledNode::text_block(BlockRole::Heading, text, title_style));
        }
        for child in index.elements() {
            match child.name.as_str() {
                "Entry" => collector.nodes.push(self.index_entry(child, &style)),
                _ => self.element(child, index, &style, &mut collector),
            }
        }
        StyledNode::Container(StyledContainer {
            resumed: index.resumed,
            unfinished: index.unfinished,
            ..StyledContainer::new(BlockRole::Section, style, collector.finish())
        })
    }

    /// Each page that has a note of what stands there starts a line. The pages without a note share lines.
    fn index_entry(&mut self, entry: &Element, outer: &Style) -> StyledNode {
        let style = self.engine.cascade.of(outer, entry);
        let [term_style, note_style, number_style] =
            ["Term", "Page", "PageNumber"].map(|name| self.engine.cascade.part(&style, name));
        let term = entry.child("Term").cloned().unwrap_or_default();
        let mut nodes = vec![StyledNode::Marker(Marker::Entry(term.headword()))];
        let pages: Vec<_> = entry.children_named("Page").collect();
        let ranges = page_ranges(&pages);
        let lines = ranges
            .chunk_by(|_, next| next[0].children.is_empty())
            .flat_map(|line| line.chunks(NUMBERS_IN_A_LINE));
        for (position, ranges) in lines.enumerate() {
            let pages = ranges[0];
            let (mut text, mut numbers) =
                (RichText::linked_to(self.index_destination(pages[0])), RichText::default());
            if position == 0 {
                text.push_name(&term, NameLines::Joined, &term_style, &mut self.engine.cascade);
            }
            text.push(if position == 0 { "  " } else { "\u{200B}" }, &note_style);
            text.push_name(pages[0], NameLines::Joined, &note_style, &mut self.engine.cascade);
            for range in ranges {
                let last = range[1..].last().map(|page| ("–", page));
                let separator = if numbers.is_empty() { "" } else { ", " };
                for (before, page) in [(separator, &range[0])].into_iter().chain(last) {
                    numbers.push(before, &number_style);
                    numbers.link = Some(self.index_destination(page));
                    numbers.push(page.attribute("number").unwrap_or_default(), &number_style);
                }
            }
            nodes.push(if position == 0 {
                StyledNode::Paragraph(StyledParagraph::leading_to(text, numbers, &style))
            } else {
                let line = StyledNode::Paragraph(StyledParagraph::leading_to(text, numbers, &note_style));
                StyledNode::container(BlockRole::Division, note_style.clone(), vec![line])
            });
        }
        let name = (pages.len() > 1).then(|| Arc::new(term));
        StyledNode::Container(StyledContainer {
            name,
            ..StyledContainer::new(BlockRole::IndexEntry, style, nodes)
        })
    }

    /// A page number in an index links to its listing, or to the top of the page if the listing starts earlier.
    fn index_destination(&self, page: &Element) -> Destination {
        let number = page.attribute("number").and_then(|number| number.parse().ok()).unwrap_or(1);
        let listing = Destination::listing(page.attribute("target").unwrap_or_default());
        let starts_there =
            self.anchors.get(&listing).is_some_and(|location| location.folio == Folio::Body(number));
        if starts_there { listing } else { Destination::Page(number) }
    }
}

/// Groups the `Page` elements of an entry. Pages that follow one another and have the same note make a range.
fn page_ranges<'p>(pages: &'p [&'p Element]) -> Vec<&'p [&'p Element]> {
    let number = |page: &Element| page.attribute("number")?.parse::<u64>().ok();
    let follows = |a: &&Element, b: &&Element| {
        number(a).zip(number(b)).is_some_and(|(a, b)| b.checked_sub(a) == Some(1))
            && a.headword() == b.headword()
    };
    let runs = pages.chunk_by(follows);
    runs.flat_map(|run| run.chunks(if run.len() >= MIN_RANGE { run.len() } else { 1 })).collect()
}
