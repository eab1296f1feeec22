//! What an element is for in the structure of a catalog.

use crate::Element;

/// The attribute that holds [`Element::rows_in_earlier_chunks`]. It is no XML name, so no file can have it.
pub(crate) const EARLIER_ROWS: &str = "earlier rows";

/// The kinds of element that divide a catalog or its front matter. All others are the content of one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The cover, the introduction or the back pages.
    BookPart,
    Section,
    /// A group, a substance or a product.
    Listing,
    /// A text, a figure or an insert that stands among the listings.
    Aside,
    /// A cross reference to a listing.
    Reference,
    /// The heading of a letter of the alphabet.
    Letter,
}

impl Element {
    /// The element's role. In a vocabulary that is not Galley's, any element with an `item` or an `id` is a listing.
    pub fn role(&self) -> Option<Role> {
        match self.name.as_str() {
            "Cover" | "Intro" | "Back" => Some(Role::BookPart),
            "Section" => Some(Role::Section),
            "Text" | "Figure" | "Insert" => Some(Role::Aside),
            "XRef" => Some(Role::Reference),
            "Letter" => Some(Role::Letter),
            _ => self.attribute("item").or(self.attribute("id")).map(|_| Role::Listing),
        }
    }

    /// The element's `id` and `item`, if it has both. Only then can a reference or the page lookup name it.
    pub fn listing(&self) -> Option<(&str, &str)> {
        self.attribute("id").and_then(|id| Some((id, self.attribute("item")?)))
    }

    /// Whether this lists an item whose main listing is elsewhere. References and indexes pass over a repeat.
    pub fn is_repeat(&self) -> bool {
        self.attribute("placement") == Some("repeat")
    }

    /// Whether this is a table within a text, as opposed to a table of products.
    pub fn is_text_table(&self) -> bool {
        self.name == "table" && self.attribute("role") == Some("text")
    }

    /// Whether the element's text starts a line or a cell of its own. Joined into one line, it needs spaces around it.
    pub fn is_block(&self) -> bool {
        matches!(self.name.as_str(), "br" | "p" | "li" | "title" | "entry")
    }

    /// Whether this is a table row that spans the columns and heads the rows beneath it.
    pub fn is_subhead(&self) -> bool {
        self.attribute("role") == Some("subhead")
    }

    /// The position of this table row among the rows under the same subhead, where that of the row before is
    /// `previous`. The first row is at 1, and a note row shares the position of its product.
    pub fn position_after(&self, previous: usize) -> usize {
        if self.is_subhead() { 0 } else { previous + usize::from(self.attribute("of").is_none()) }
    }

    /// For a `tbody` that started in an earlier chunk, the position of the last row there.
    pub fn rows_in_earlier_chunks(&self) -> usize {
        self.attribute(EARLIER_ROWS).and_then(|count| count.parse().ok()).unwrap_or(0)
    }
}
