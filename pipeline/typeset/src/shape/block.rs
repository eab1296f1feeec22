//! Blocks: content that is shaped into glyphs, but has no width yet.

use std::sync::Arc;

use galley_catalog::{Element, ElementNumber};
use galley_frame::images::Image;
use galley_frame::{Marker, NoteId};
use galley_model::Text;
use galley_resolve::BlockRole;
use galley_style::Style;

use super::{Packages, Table};
use crate::text::Paragraph;

#[derive(Clone)]
pub enum Block {
    Paragraph(Paragraph),
    Container(Container),
    Packages(Packages),
    Picture(Picture),
    Table(Box<Table>),
    Marker(Marker),
    Note(NoteId, Box<Paragraph>),
}

/// A shaped [`StyledContainer`](galley_resolve::StyledContainer), whose fields these are.
#[derive(Clone)]
pub struct Container {
    pub role: BlockRole,
    pub style: Arc<Style>,
    pub blocks: Vec<Block>,
    pub name: Option<Arc<Element>>,
    pub bullet: Option<Box<Paragraph>>,
    pub resumed: bool,
    pub unfinished: bool,
}

impl Container {
    pub fn new(role: BlockRole, style: Arc<Style>, blocks: Vec<Block>) -> Self {
        Self { role, style, blocks, name: None, bullet: None, resumed: false, unfinished: false }
    }
}

#[derive(Clone)]
pub struct Picture {
    pub style: Arc<Style>,
    /// What reports call the image: its file, or else its item.
    pub name: Text,
    /// The image, or the text of the box that stands in for it.
    pub image: Result<Arc<Image>, Box<Paragraph>>,
    pub caption: Vec<Block>,
    pub source: ElementNumber,
}
