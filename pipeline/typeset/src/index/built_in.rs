//! Finds the entries of an index that has no stylesheet: names, SKUs, or the values of `Key` elements.

use galley_catalog::Element;
use galley_model::FilingOrder;
use galley_model::formula::{self, Role};

use super::{Entry, Index, Listing};

pub fn entries(index: &Index, listing: &Listing, found: &mut Vec<Entry>) {
    let element = listing.element;
    if index.kind == "name" {
        let is_indexed =
            listing.has_own_name && !matches!(element.name.as_str(), "Section" | "Text" | "Figure");
        let name = listing.name.filter(|_| is_indexed);
        return found
            .extend(name.and_then(|name| index.entry(listing, name, element.attribute("sort"), None, None)));
    }
    let mut visit = |inner: &Element| {
        let sku = inner.attribute("sku").filter(|_| inner.name == "Package");
        let value = match sku {
            Some(_) if index.kind == "sku" => {
                sku.map(galley_model::printed_number).filter(|it| !it.is_empty())
            }
            _ if inner.name == "Key" && inner.attribute("type") == Some(&index.kind) => {
                inner.attribute("value")
            }
            _ => None,
        };
        let term = value.map(|value| term(value, index.order));
        found.extend(term.and_then(|term| index.entry(listing, &term, None, listing.name, sku)));
    };
    std::iter::once(&element).chain(listing.cells).for_each(|part| part.visit_own(&mut visit));
}

/// Makes the term for a value. A chemical formula gets its subscripts and superscripts.
fn term(value: &str, order: FilingOrder) -> Element {
    let mut term = Element::new("Term");
    if order != FilingOrder::Hill {
        return term.with_text(value);
    }
    for (role, text) in formula::pieces(value) {
        match role {
            Role::Count => term.push(Element::new("sub").with_text(text)),
            Role::Charge => term.push(Element::new("sup").with_text(text)),
            _ => term.push_text(text),
        }
    }
    term
}
