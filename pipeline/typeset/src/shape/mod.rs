//! Step 2: turns a styled tree into blocks, by measuring all that can be measured without a width.
//!
//! The blocks have the structure of the tree. Each paragraph is shaped into glyphs, and each price and page number
//! gets its room. A price's room is the box that holds the price of every edition, and a page number's is that of
//! a fixed count of the widest digit. No later step therefore depends on either value.

mod block;
mod inline;
mod package;
mod price;
mod table;

use std::rc::Rc;
use std::sync::Arc;

use galley_model::Text;
use galley_resolve::engine::Engine;
use galley_resolve::{StyledContainer, StyledNode, StyledPicture};
use galley_style::Style;

use crate::prices::{MeasuredLook, Prices};
pub use block::{Block, Container, Picture};
pub use package::{Narrowing, Package, Packages};
pub use price::ReservedPrice;
pub use table::{Cell, Column, Table};

/// What decides the room that deferred values get.
#[derive(Clone, Copy)]
pub struct Reservations<'a> {
    pub prices: &'a Prices,
    /// The number of digits that a page number has room for.
    pub digits: u32,
}

pub fn shape(tree: Vec<StyledNode>, reservations: Reservations, engine: &mut Engine) -> Vec<Block> {
    TreeShaper { engine, reservations, price_looks: Vec::new() }.nodes(tree)
}

struct TreeShaper<'s, 'a> {
    engine: &'s mut Engine<'a>,
    reservations: Reservations<'s>,
    /// The look of the prices of each style so far.
    price_looks: Vec<(Arc<Style>, Rc<MeasuredLook>)>,
}

impl TreeShaper<'_, '_> {
    fn nodes(&mut self, nodes: Vec<StyledNode>) -> Vec<Block> {
        nodes.into_iter().map(|node| self.node(node)).collect()
    }

    fn node(&mut self, node: StyledNode) -> Block {
        match node {
            StyledNode::Paragraph(paragraph) => Block::Paragraph(self.paragraph(paragraph)),
            StyledNode::Container(container) => Block::Container(self.container(container)),
            StyledNode::Packages(packages) => Block::Packages(self.packages(packages)),
            StyledNode::Picture(picture) => Block::Picture(self.picture(*picture)),
            StyledNode::Table(table) => Block::Table(Box::new(self.table(*table))),
            StyledNode::Marker(marker) => Block::Marker(marker),
            StyledNode::Note(id, text) => Block::Note(id, Box::new(self.paragraph(*text))),
        }
    }

    /// Shapes `nodes`, and names `item` with any character in them that no font has.
    fn nodes_of_item(&mut self, nodes: Vec<StyledNode>, item: Option<Text>) -> Vec<Block> {
        let Some(item) = item else { return self.nodes(nodes) };
        let outer = self.engine.report.item.replace(item);
        let blocks = self.nodes(nodes);
        self.engine.report.item = outer;
        blocks
    }

    fn container(&mut self, container: StyledContainer) -> Container {
        let StyledContainer { role, style, children, item, name, bullet, resumed, unfinished } = container;
        let bullet = bullet.map(|bullet| Box::new(self.text(*bullet, &style)));
        let mut blocks = self.nodes_of_item(children, item);
        if bullet.is_some() {
            // The hanging indent of a list item is the room for its bullet, and not an indent of its paragraphs.
            for block in &mut blocks {
                if let Block::Paragraph(paragraph) = block {
                    paragraph.hanging = 0;
                }
            }
        }
        Container { role, style, blocks, name, bullet, resumed, unfinished }
    }

    fn picture(&mut self, picture: StyledPicture) -> Picture {
        let StyledPicture { style, name, image, caption, source, .. } = picture;
        let image = image.map_err(|text| Box::new(self.paragraph(text)));
        Picture { style, name, image, caption: self.nodes(caption), source }
    }
}
