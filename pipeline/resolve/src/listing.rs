//! Resolves listings and sections, and adds the markers by which their pages are found.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::{Destination, Marker};
use galley_style::Style;

use super::{BlockRole, Resolver, Scope, StyledContainer, StyledNode};

impl<'c> Resolver<'c, '_> {
    pub(super) fn listing(&mut self, element: &'c Element, style: Arc<Style>) -> StyledNode {
        let role = match element.name.as_str() {
            "Section" => BlockRole::Section,
            "GroupListing" => BlockRole::GroupListing,
            "ProductListing" => BlockRole::ProductListing,
            "Insert" => BlockRole::Insert,
            _ => BlockRole::Listing,
        };
        let (outer, name, mut markers) = (self.scope, element.child("Name"), Vec::new());
        let (is_section, level) = (role == BlockRole::Section, outer.sections);
        self.enter_listing(element, &mut markers);
        if is_section {
            self.scope.sections = level.saturating_add(1);
            let title = name.map(Element::headword).unwrap_or_default();
            markers
                .extend((!element.resumed).then_some(StyledNode::Marker(Marker::Heading { level, title })));
        }
        let layout = style.own.opener.as_ref().or(style.own.layout.as_ref());
        let mut container = match layout.filter(|_| !element.resumed && !element.has_text) {
            _ if role == BlockRole::Insert => {
                StyledContainer::new(role, style.clone(), self.inserted_pages(element, &style))
            }
            Some(layout) => StyledContainer {
                unfinished: element.unfinished,
                ..StyledContainer::new(role, style.clone(), self.areas(element, &style, layout))
            },
            None => self.container(element, style.clone()),
        };
        container.children.splice(..0, markers);
        if is_section && !element.unfinished {
            container.children.push(StyledNode::Marker(Marker::HeadingEnd { level }));
        }
        let item = std::mem::replace(&mut self.scope, outer).item.map(Into::into);
        let name = name.filter(|_| !is_section).cloned().map(Arc::new);
        StyledNode::Container(StyledContainer { role, item, name, ..container })
    }

    /// Makes `element` the innermost listing of the scope, if it is a listing. The caller restores the scope.
    pub(super) fn enter_listing(&mut self, element: &'c Element, markers: &mut Vec<StyledNode>) {
        let Some((id, item)) = element.listing() else { return };
        let is_entry = !self.scope.in_entry && element.name != "Section";
        self.scope = Scope {
            item: Some(item),
            name: element.child("Name").or(self.scope.name),
            listing: Destination::listing(id),
            in_entry: self.scope.in_entry || is_entry,
            sections: self.scope.sections,
        };
        if element.resumed {
            return;
        }
        markers.push(StyledNode::Marker(Marker::Listing { id: id.into(), item: item.into() }));
        if is_entry {
            let is_product = !matches!(element.name.as_str(), "Text" | "Figure" | "Insert");
            let name =
                element.own_name().map(|name| name.headword()).or_else(|| is_product.then(|| item.into()));
            markers.push(StyledNode::Marker(Marker::Entry(name.unwrap_or_default())));
        }
    }
}
