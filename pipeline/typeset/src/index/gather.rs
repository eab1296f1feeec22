//! Walks a chunk of the catalog, and collects the index entries of its listings.

use galley_catalog::Element;
use galley_model::Diagnostics;
use galley_resolve::words::Words;

use super::{Entry, Indexes};
use super::{Listing, built_in};

pub(super) struct Gatherer<'a> {
    pub indexes: &'a Indexes,
    pub words: &'a Words,
    pub problems: &'a mut Diagnostics,
}

impl Indexes {
    /// Gives the entries of `chunk` for each index.
    pub fn gather(&self, chunk: &Element, words: &Words, problems: &mut Diagnostics) -> Vec<Vec<Entry>> {
        let mut found: Vec<Vec<Entry>> = self.list.iter().map(|_| Vec::new()).collect();
        if !found.is_empty() {
            Gatherer { indexes: self, words, problems }.visit(chunk, &[], None, &mut found);
        }
        found
    }
}

impl Gatherer<'_> {
    /// `cells` are the further cells of a product that shares a row, and `above` is the nearest name above `element`.
    fn visit(
        &mut self,
        element: &Element,
        cells: &[&Element],
        above: Option<&Element>,
        found: &mut [Vec<Entry>],
    ) {
        let id = if element.name == "XRef" {
            element.attribute("target")
        } else {
            element.listing().map(|(id, _)| id)
        };
        let own_name =
            id.and_then(|_| element.own_name().or_else(|| cells.iter().find_map(|cell| cell.own_name())));
        let name = own_name.as_ref().or(above);
        if let Some(id) = id.filter(|_| !element.resumed && !element.is_repeat()) {
            let listing = Listing { element, cells, id, name, has_own_name: own_name.is_some() };
            for (index, found) in self.indexes.list.iter().zip(&mut *found) {
                match &index.stylesheet {
                    Some(sheet) => found.extend(self.transform(index, sheet, &listing)),
                    None => built_in::entries(index, &listing, found),
                }
            }
        }
        let mut above = None;
        let inherited = if element.name == "Section" { None } else { name };
        if element.name == "row" {
            let entries: Vec<_> = element.elements().collect();
            for own in
                entries.chunk_by(|_, next| next.listing().is_none()).filter(|own| own[0].listing().is_some())
            {
                self.visit(own[0], &own[1..], inherited, found);
            }
            return;
        }
        for child in
            element.elements().filter(|child| child.listing().is_some() || child.elements().next().is_some())
        {
            // The rows under a substance's spanning row are its products.
            if child.name == "row" && child.is_subhead() && child.listing().is_some() {
                above = child.own_name();
            }
            self.visit(child, &[], above.as_ref().or(inherited), found);
        }
    }
}
