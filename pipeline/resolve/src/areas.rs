//! Sorts the children of a listing or a section into the areas of its layout.
//!
//! Each area becomes a container with a style of its own, which its children inherit from. A child goes into the area
//! that its style names, or else the one that has its field's name, or else the usual one for its kind. What finds no
//! area follows the areas as an ordinary child, so a layout can never lose anything.

use std::sync::Arc;

use galley_catalog::Element;
use galley_style::{Layout, Style};

use super::{BlockRole, Collector, Resolver, StyledContainer, StyledNode};

/// The area for a listing's text, and for a name or a picture that has no area of its own.
const FIELDS: &str = "fields";
const PRICE: &str = "price";

impl<'c> Resolver<'c, '_> {
    /// Gives the areas of `layout`, in its order, and then the children that are in none.
    pub(super) fn areas(
        &mut self,
        element: &'c Element,
        style: &Arc<Style>,
        layout: &Layout,
    ) -> Vec<StyledNode> {
        let mut areas: Vec<Collector> = Vec::with_capacity(layout.areas.len());
        for area in &layout.areas {
            // An area that is laid over another has that one's background behind its text.
            let parent = area.over.map_or(style, |under| &areas[under].style);
            let own = self.engine.cascade.area(parent, &layout.name, &area.name);
            areas.push(Collector::new(own));
        }
        let placed: Vec<_> =
            element.elements().map(|child| (child, self.area_of(child, style, layout))).collect();
        let mut fill = |resolver: &mut Self| {
            for (child, at) in &placed {
                if let Some(area) = at.map(|at| &mut areas[at]).filter(|area| !area.style.is_hidden()) {
                    resolver.element(child, element, &area.style.clone(), area);
                }
            }
        };
        // An opener may fill its page, which leaves no room for notes at the foot.
        let notes = match style.own.opener {
            Some(_) => self.with_own_notes(style, fill),
            None => {
                fill(self);
                Vec::new()
            }
        };
        let mut areas: Vec<_> = (0..)
            .zip(areas)
            .map(|(at, area)| StyledContainer::new(BlockRole::Area(at), area.style.clone(), area.finish()))
            .collect();
        if let Some(price) = layout.position_of(PRICE).filter(|at| !areas[*at].style.is_hidden()) {
            let prices: Vec<_> =
                areas.iter_mut().flat_map(|area| &mut area.children).filter_map(take_single_price).collect();
            areas[price].children.extend(prices);
        }
        let mut rest = Collector::new(style.clone());
        match layout.position_of(FIELDS).filter(|at| !areas[*at].style.is_hidden()) {
            Some(at) => areas[at].children.extend(notes),
            None => rest.nodes = notes,
        }
        for (child, _) in placed.iter().filter(|(_, area)| area.is_none()) {
            self.element(child, element, style, &mut rest);
        }
        areas.into_iter().map(StyledNode::Container).chain(rest.finish()).collect()
    }

    fn area_of(&mut self, child: &Element, outer: &Style, layout: &Layout) -> Option<usize> {
        let is_opener = outer.own.opener.is_some();
        let usual: &[&str] = match child.name.as_str() {
            "Name" => &["name", FIELDS],
            "Image" => &["picture", FIELDS],
            "Logo" => &["logo", FIELDS],
            "Field" => &[child.attribute("name").unwrap_or_default(), FIELDS],
            _ if outer.is_within("Cover") => &[FIELDS],
            // All that a section holds follows its opener.
            _ if is_opener => return None,
            "Package" => &[PRICE, "variants"],
            _ if child.name == "table" || child.role().is_some() => &["variants"],
            _ => &[child.written_name(), FIELDS],
        };
        let style = self.style(child, outer, false);
        style.own.area.as_deref().iter().chain(usual).find_map(|name| layout.position_of(name))
    }
}

/// Takes the one price of all its variants out of a table, if it has such a price.
fn take_single_price(node: &mut StyledNode) -> Option<StyledNode> {
    let StyledNode::Container(StyledContainer { role: BlockRole::Table, children, .. }) = node else {
        return None;
    };
    matches!(children.first()?, StyledNode::Packages(_)).then(|| children.remove(0))
}
