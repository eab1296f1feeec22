//! Makes the styled tree of the table of contents.

use galley_frame::Destination;
use galley_resolve::{BlockRole, RichText, StyledNode, StyledParagraph, Wrap};
use galley_style::{Cascade, Style};

use crate::paginate::Heading;

pub fn contents_tree(title: &str, headings: &[Heading], cascade: &mut Cascade) -> StyledNode {
    let style = cascade.top("Contents");
    let title_style = cascade.part(&style, "Name");
    let title = RichText::label(title, &title_style, cascade);
    let mut nodes = vec![StyledNode::text_block(BlockRole::Heading, title, title_style)];
    push_entries(headings, &style, &mut nodes, cascade);
    StyledNode::container(BlockRole::Section, style, nodes)
}

/// Adds an entry for each of the outermost `headings`, with the deeper ones inside it.
fn push_entries(mut headings: &[Heading], outer: &Style, nodes: &mut Vec<StyledNode>, cascade: &mut Cascade) {
    while let Some((first, after)) = headings.split_first() {
        if first.is_letter {
            let (run, later) =
                headings.split_at(headings.iter().take_while(|heading| heading.is_letter).count());
            nodes.extend(letters(run, outer, cascade));
            headings = later;
            continue;
        }
        let (inner, later) =
            after.split_at(after.iter().take_while(|heading| heading.level > first.level).count());
        headings = later;
        let style = cascade.part(outer, "ContentsEntry");
        if first.title.is_empty() {
            push_entries(inner, outer, nodes, cascade);
        } else if !style.is_hidden() {
            let folio = first.location.folio;
            let [title, number] = [first.title.as_str(), &folio.to_string()].map(|label| {
                let mut text = RichText::linked_to(Destination::Page(folio.number()));
                text.push_label(label, &style, cascade);
                text
            });
            let mut entry = vec![StyledNode::Paragraph(StyledParagraph::leading_to(title, number, &style))];
            push_entries(inner, &style, &mut entry, cascade);
            nodes.push(StyledNode::container(BlockRole::Division, style, entry));
        }
    }
}

/// Lists the letters of a section in one paragraph, unless they are too close together to be worth looking up.
fn letters(headings: &[Heading], outer: &Style, cascade: &mut Cascade) -> Option<StyledNode> {
    let style = cascade.part(outer, "ContentsLetters");
    let pages = headings.last()?.location.folio.number() - headings.first()?.location.folio.number();
    if style.is_hidden() || (pages as usize) < headings.len() / 2 + 1 {
        return None;
    }
    let (letter_style, mut text) = (cascade.part(&style, "Term"), RichText::default());
    for Heading { title, location, .. } in headings {
        (text.link, text.wrap) = (Some(Destination::Page(location.folio.number())), Some(Wrap::Never));
        text.push(title, &letter_style);
        text.push(&format!("\u{A0}{}", location.folio), &style);
        (text.link, text.wrap) = (None, None);
        text.push("     ", &style);
    }
    Some(StyledNode::text_block(BlockRole::Division, text, style))
}
