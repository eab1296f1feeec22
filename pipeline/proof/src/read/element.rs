//! A piece of a document as a tree.

use galley_model::Text;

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
    pub line: u32,
    /// It started in an earlier chunk, and this copy holds only what its later children need.
    pub resumed: bool,
    /// It goes on in the next chunk.
    pub unfinished: bool,
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with(mut self, attribute: &str, value: impl Into<Text>) -> Self {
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
        self.children.push(Node::Element(child));
    }

    pub fn push_text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            _ => self.children.push(Node::Text(text.into())),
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

    /// Whether it has text of its own, other than the white space between elements.
    pub fn has_text(&self) -> bool {
        self.children.iter().any(|child| matches!(child, Node::Text(text) if !text.trim_ascii().is_empty()))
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
        for element in self.elements().filter(|element| element.listing().is_none()) {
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
