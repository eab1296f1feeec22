//! A piece of a document as a tree.

use galley_model::Text;

use crate::trace::ElementNo;

/// The elements for small digits, with Unicode's own characters for 0 to 9.
pub const SMALL_DIGITS: [(&str, &str); 2] = [("sub", "₀₁₂₃₄₅₆₇₈₉"), ("sup", "⁰¹²³⁴⁵⁶⁷⁸⁹")];

#[derive(Clone, Debug)]
pub enum Node {
    Element(Element),
    Text(Text),
}

#[derive(Clone, Debug, Default)]
pub struct Element {
    /// The element of Galley's vocabulary that it is set as.
    pub name: Text,
    /// Its own name, where the page style sets it as another.
    pub written: Option<Box<str>>,
    pub attributes: Vec<(Text, Text)>,
    pub children: Vec<Node>,
    /// Whether it has text of its own, other than the white space between elements.
    pub has_text: bool,
    pub line: u32,
    pub number: ElementNo,
    /// It started in an earlier chunk, and this copy holds only what its later children need.
    pub resumed: bool,
    /// It goes on in the next chunk.
    pub unfinished: bool,
}

/// Most elements have one or two children and attributes, and a vector would start with room for four.
fn make_room<T>(items: &mut Vec<T>) {
    if items.is_empty() {
        items.reserve_exact(2);
    }
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with(mut self, attribute: &str, value: impl Into<Text>) -> Self {
        make_room(&mut self.attributes);
        self.attributes.push((attribute.into(), value.into()));
        self
    }

    #[must_use]
    pub fn holding(mut self, child: Self) -> Self {
        self.push(child);
        self
    }

    #[must_use]
    pub fn saying(mut self, text: &str) -> Self {
        self.push_text(text);
        self
    }

    pub fn push(&mut self, child: Self) {
        make_room(&mut self.children);
        self.children.push(Node::Element(child));
    }

    pub fn push_text(&mut self, text: &str) {
        self.has_text |= !text.trim_ascii().is_empty();
        match self.children.last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            _ => {
                make_room(&mut self.children);
                self.children.push(Node::Text(text.into()));
            }
        }
    }

    pub fn written_name(&self) -> &str {
        self.written.as_deref().unwrap_or(&self.name)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Its `id` and `item`, when it is a listing.
    pub fn listing(&self) -> Option<(&str, &str)> {
        self.attribute("id").and_then(|id| Some((id, self.attribute("item")?)))
    }

    /// References and indexes pass over it.
    pub fn is_repeat(&self) -> bool {
        self.attribute("placement") == Some("repeat")
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Self> {
        self.elements().filter(move |element| element.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.all(name).next()
    }

    /// All the text inside, on one line.
    pub fn plain(&self) -> Text {
        if let [Node::Text(text)] = &self.children[..]
            && !text.contains(['\n', '\r', '\t'])
        {
            return text.trim_ascii().into();
        }
        let mut all = String::new();
        self.write_text(&mut all);
        all.split_ascii_whitespace().collect::<Vec<_>>().join(" ").into()
    }

    /// As `plain`, but with the digits of subscripts and superscripts as Unicode's own characters for them.
    pub fn headword(&self) -> Text {
        let digits = match SMALL_DIGITS.iter().find(|(name, _)| self.name == *name) {
            Some((_, digits)) => digits,
            _ if !self.elements().any(|inner| matches!(inner.name.as_str(), "sub" | "sup")) => {
                return self.plain();
            }
            _ => {
                let mut flat = Self::default();
                for child in &self.children {
                    match child {
                        Node::Text(text) => flat.push_text(text),
                        Node::Element(inner) => flat.push_text(&inner.headword()),
                    }
                }
                return flat.plain();
            }
        };
        self.plain()
            .chars()
            .map(|c| c.to_digit(10).and_then(|digit| digits.chars().nth(digit as usize)).unwrap_or(c))
            .collect()
    }

    fn write_text(&self, all: &mut String) {
        if matches!(self.name.as_str(), "br" | "p" | "li") {
            all.push(' ');
        }
        for child in &self.children {
            match child {
                Node::Text(text) => all.push_str(text),
                Node::Element(element) => element.write_text(all),
            }
        }
    }

    /// Calls `visit` on each element inside that is not, and is not within, a listing of its own.
    pub fn each_own<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        // Where products share a row, each has the cells up to the next one's.
        let before_products =
            self.elements().take_while(|cell| self.name != "row" || cell.listing().is_none());
        for element in before_products.filter(|element| element.listing().is_none()) {
            visit(element);
            element.each_own(visit);
        }
    }

    /// A listing's name. A table row has it in a cell or in a key.
    pub fn own_name(&self) -> Option<Self> {
        if let Some(name) = self.child("Name") {
            return Some(name.clone());
        }
        if !matches!(self.name.as_str(), "row" | "entry") {
            return None;
        }
        let mut name = None;
        self.each_own(&mut |element| match element.name.as_str() {
            "Name" if name.is_none() => name = Some(element.clone()),
            "Key" if element.attribute("type") == Some("name") => {
                name = element.attribute("value").map(|value| Self::new("Name").saying(value));
            }
            _ => {}
        });
        name
    }
}
