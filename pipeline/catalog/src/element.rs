//! An element of a catalog with its descendants, and the ways to read its text.

use galley_model::{Text, is_line_end};

use crate::ElementNumber;

/// The names of the subscript and superscript elements, each with Unicode's characters for its digits 0 to 9.
pub const SMALL_DIGITS: [(&str, &str); 2] = [("sub", "₀₁₂₃₄₅₆₇₈₉"), ("sup", "⁰¹²³⁴⁵⁶⁷⁸⁹")];

#[derive(Clone, Debug)]
pub enum Node {
    Element(Element),
    Text(Text),
}

#[derive(Clone, Debug, Default)]
pub struct Element {
    /// The element's name, or the name in Galley's vocabulary that the page style sets it as.
    pub name: Text,
    /// The name in the file, if the page style has replaced it in `name`.
    pub written: Option<Box<str>>,
    pub attributes: Vec<(Text, Text)>,
    pub children: Vec<Node>,
    /// Whether the element has text of its own, other than the white space between elements.
    pub has_text: bool,
    /// The type of the required fact that the element's text states, from a `<?required TYPE?>` in front of it.
    pub required: Option<Box<str>>,
    /// The line of the start tag in the file.
    pub line: u32,
    pub number: ElementNumber,
    /// Whether the element started in an earlier chunk. This copy then repeats only its name and its table head.
    pub resumed: bool,
    /// Whether the element goes on in the next chunk.
    pub unfinished: bool,
}

/// What a text is read for, which decides what becomes of its footnotes, symbols and barcodes.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Plain,
    Full,
    Headword,
}

/// Saves memory: most elements have one or two children and attributes, but a vector starts with room for four.
fn reserve_two<T>(items: &mut Vec<T>) {
    if items.is_empty() {
        items.reserve_exact(2);
    }
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with_child(mut self, child: Self) -> Self {
        self.push(child);
        self
    }

    #[must_use]
    pub fn with_text(mut self, text: &str) -> Self {
        self.push_text(text);
        self
    }

    pub fn push(&mut self, child: Self) {
        reserve_two(&mut self.children);
        self.children.push(Node::Element(child));
    }

    pub fn push_text(&mut self, text: &str) {
        self.has_text |= !text.trim_ascii().is_empty();
        match self.children.last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            _ => {
                reserve_two(&mut self.children);
                self.children.push(Node::Text(text.into()));
            }
        }
    }

    /// The element's name in the file.
    pub fn written_name(&self) -> &str {
        self.written.as_deref().unwrap_or(&self.name)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The children that are elements.
    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn children_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Self> {
        self.elements().filter(move |element| element.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children_named(name).next()
    }

    /// The text inside the element, joined into one line, without its footnotes.
    pub fn plain_text(&self) -> Text {
        self.on_one_line(Reading::Plain)
    }

    /// All that the element says, on one line: its text, its footnotes in parentheses, and the values of its barcodes.
    pub fn full_text(&self) -> Text {
        self.on_one_line(Reading::Full)
    }

    /// The text for a running head. It is like `plain_text`, but keeps subscript and superscript digits, as
    /// Unicode's characters for them, and leaves out the meanings of symbols.
    pub fn headword(&self) -> Text {
        self.on_one_line(Reading::Headword)
    }

    fn on_one_line(&self, reading: Reading) -> Text {
        let is_gap = |c: char| c == '\t' || is_line_end(c);
        if let [Node::Text(text)] = &self.children[..]
            && !text.contains(is_gap)
        {
            return text.trim_ascii().into();
        }
        let mut all = String::new();
        self.write_text(reading, &mut all);
        let words = all.split(|c| c == ' ' || is_gap(c)).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(" ").into()
    }

    fn write_text(&self, reading: Reading, all: &mut String) {
        let (start, has_small_digits) = (all.len(), reading == Reading::Headword);
        if reading == Reading::Full && self.name == "Barcode" {
            all.extend([" ", self.attribute("value").unwrap_or_default(), " "]);
        }
        for child in &self.children {
            match child {
                Node::Text(text) => all.push_str(text),
                Node::Element(table) if table.is_text_table() => table.write_table(all),
                Node::Element(note) if note.name == "Note" => {
                    if reading == Reading::Full {
                        all.extend([" (", &note.full_text(), ")"]);
                    }
                }
                Node::Element(symbol) if symbol.name == "Symbol" && reading == Reading::Headword => {}
                Node::Element(inner) => {
                    let space = (inner.is_block() || inner.name == "Symbol").then_some(' ');
                    all.extend(space);
                    inner.write_text(reading, all);
                    all.extend(space);
                }
            }
        }
        if let Some((_, digits)) =
            SMALL_DIGITS.iter().find(|(name, _)| has_small_digits && self.name == *name)
        {
            let small =
                |c: char| c.to_digit(10).and_then(|digit| digits.chars().nth(digit as usize)).unwrap_or(c);
            let text = all.split_off(start);
            all.extend(text.chars().map(small));
        }
    }

    /// Writes a table on one line, with `|` between cells and `;` between rows, so that an empty cell still shows.
    fn write_table(&self, all: &mut String) {
        let rows = self
            .children_named("tgroup")
            .flat_map(Self::elements)
            .flat_map(|part| part.children_named("row"));
        let rows = rows.map(|row| Vec::from_iter(row.elements().map(Self::headword)).join(" | "));
        let title = self.child("title").map(Self::headword).unwrap_or_default();
        all.extend([" ", &title, " ", &Vec::from_iter(rows).join("; "), " "]);
    }

    /// Calls `visit` on each descendant that belongs to this listing, and not to a listing nested in it.
    pub fn visit_own<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        // Where products share a row, each has the cells up to the next one's.
        let before_products =
            self.elements().take_while(|cell| self.name != "row" || cell.listing().is_none());
        for element in before_products.filter(|element| element.listing().is_none()) {
            visit(element);
            element.visit_own(visit);
        }
    }

    /// The `Name` element of a listing. That of a table row is in one of its cells, or is made from its name key.
    pub fn own_name(&self) -> Option<Self> {
        if let Some(name) = self.child("Name") {
            return Some(name.clone());
        }
        if !matches!(self.name.as_str(), "row" | "entry") {
            return None;
        }
        let mut name = None;
        self.visit_own(&mut |element| match element.name.as_str() {
            "Name" if name.is_none() => name = Some(element.clone()),
            "Key" if element.attribute("type") == Some("name") => {
                name = element.attribute("value").map(|value| Self::new("Name").with_text(value));
            }
            _ => {}
        });
        name
    }
}
