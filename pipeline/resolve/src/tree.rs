//! The styled tree: what a chunk shows, before any of it is measured.
//!
//! Nothing in it depends on fonts, prices or widths. Hidden elements are gone, generated text is in place, and
//! elements that run in have been merged into their paragraphs.

use std::sync::Arc;

use galley_catalog::{Element, ElementNumber};
use galley_frame::images::Image;
use galley_frame::{Marker, NoteId};
use galley_model::Text;
use galley_style::Style;

use super::{RichText, StyledPackages, StyledTable};

pub enum StyledNode {
    Paragraph(StyledParagraph),
    Container(StyledContainer),
    Packages(StyledPackages),
    Picture(Box<StyledPicture>),
    Table(Box<StyledTable>),
    Marker(Marker),
    /// The text of a note for the foot of the page. The notes of a chunk come before its other nodes.
    Note(NoteId, Box<StyledParagraph>),
}

pub struct StyledParagraph {
    pub style: Arc<Style>,
    pub text: RichText,
    /// The page numbers that end the last line, after a leader.
    pub tail: Option<Box<RichText>>,
}

/// What a container means, whatever it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockRole {
    Section,
    GroupListing,
    ProductListing,
    /// Any other listing, such as a substance, a text or a figure.
    Listing,
    CrossReference,
    IndexEntry,
    /// A name, a table's title, or a letter of the alphabet.
    Heading,
    Field,
    Caption,
    /// The text of a note, with its mark.
    Note(NoteId),
    List,
    ListItem,
    /// A table with its title.
    Table,
    /// The area at this position in the layout of its parent.
    Area(u8),
    /// Whole pages that a designer has made.
    Insert,
    /// A block with no meaning of its own.
    Division,
}

/// A block that holds other nodes, one beneath the other.
pub struct StyledContainer {
    pub role: BlockRole,
    pub style: Arc<Style>,
    pub children: Vec<StyledNode>,
    /// The id of the item that it lists, if it is a listing or a section.
    pub item: Option<Text>,
    /// The name to repeat where it continues in another column.
    pub name: Option<Arc<Element>>,
    /// The bullet or number of a list item.
    pub bullet: Option<Box<RichText>>,
    /// Whether it started in an earlier chunk.
    pub resumed: bool,
    /// Whether it continues in the next chunk.
    pub unfinished: bool,
}

pub struct StyledPicture {
    pub style: Arc<Style>,
    /// What reports call the image: its file, or else its item.
    pub name: Text,
    /// What it shows, in words: its caption, or else the name of its listing, or else its file.
    pub alternative_text: Text,
    /// The image, or the text of the box that stands in for it.
    pub image: Result<Arc<Image>, StyledParagraph>,
    pub caption: Vec<StyledNode>,
    pub source: ElementNumber,
}

impl StyledParagraph {
    pub fn new(text: RichText, style: &Arc<Style>) -> Self {
        Self { style: style.clone(), text, tail: None }
    }

    /// A paragraph that ends with a leader and `page_numbers`.
    pub fn leading_to(text: RichText, page_numbers: RichText, style: &Arc<Style>) -> Self {
        Self { style: style.clone(), text, tail: Some(Box::new(page_numbers)) }
    }
}

impl StyledContainer {
    pub fn new(role: BlockRole, style: Arc<Style>, children: Vec<StyledNode>) -> Self {
        Self {
            role,
            style,
            children,
            item: None,
            name: None,
            bullet: None,
            resumed: false,
            unfinished: false,
        }
    }
}

impl StyledNode {
    pub fn container(role: BlockRole, style: Arc<Style>, children: Vec<Self>) -> Self {
        Self::Container(StyledContainer::new(role, style, children))
    }

    /// A container that holds one paragraph, so that the style's spaces, rules and background apply to it.
    pub fn text_block(role: BlockRole, text: RichText, style: Arc<Style>) -> Self {
        let paragraph = Self::Paragraph(StyledParagraph::new(text, &style));
        Self::container(role, style, vec![paragraph])
    }
}

impl BlockRole {
    /// The role of an element that is no listing, from its name.
    pub(super) fn of(element: &Element) -> Self {
        match element.name.as_str() {
            "Name" | "title" => Self::Heading,
            "Field" => Self::Field,
            "Caption" => Self::Caption,
            "li" => Self::ListItem,
            "table" => Self::Table,
            _ => Self::Division,
        }
    }
}
