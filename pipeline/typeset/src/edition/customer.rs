//! The customer whom a catalog is made for, as its cover and the foot of its pages name them.

use galley_catalog::Element;
use galley_model::Text;

#[derive(Clone, Debug, Hash)]
pub struct Addressee {
    pub name: Text,
    /// The path of the customer's logo, under images/.
    pub logo: Option<Text>,
    pub details: Vec<Detail>,
}

/// One of the further columns of the customer's row.
#[derive(Clone, Debug, Hash)]
pub struct Detail {
    /// The column's name, by which a style can select it.
    pub name: Text,
    /// What prints before the value, with its colon.
    pub label: Text,
    pub value: Text,
}

impl Addressee {
    /// The block that goes on the cover.
    pub(super) fn on_cover(&self) -> Element {
        let with = |name: &str, key: &str, value: &Text| Element {
            attributes: vec![(key.into(), value.clone())],
            ..Element::new(name)
        };
        let mut block = Element::new("Customer");
        self.logo.iter().for_each(|file| block.push(with("Logo", "file", file)));
        block.push(Element::new("CustomerName").with_text(&self.name));
        for Detail { name, label, value } in &self.details {
            let label = Element::new("CustomerLabel").with_text(label);
            // The resolver breaks the line at Unicode's line separator, but not at a line feed.
            let value = lines(value).join("\u{2028}");
            block.push(with("CustomerField", "name", name).with_child(label).with_text(&value));
        }
        block
    }

    /// The details as the foot prints them, each in one line.
    pub(super) fn details_in_line(&self) -> impl Iterator<Item = String> {
        self.details.iter().map(|detail| format!("{}{}", detail.label, lines(&detail.value).join(", ")))
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}
