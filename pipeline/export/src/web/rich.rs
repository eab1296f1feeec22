//! Writes text with markup, as HTML for other systems and as a tree for the site. Neither lets users' text become
//! markup.

use std::collections::BTreeMap;

use galley_model::{Inline, RichText, Tag};
use quick_xml::escape::escape;
use serde::ser::{Serialize, SerializeSeq, Serializer};

use super::Catalog;

#[derive(Clone, Copy)]
pub struct Markup<'a> {
    pub catalog: &'a Catalog<'a>,
    pub text: &'a RichText,
}

impl<'a> Markup<'a> {
    pub fn html(self) -> String {
        let mut html = String::new();
        self.write_html(&mut html);
        html
    }

    fn write_html(self, html: &mut String) {
        for inline in self.text.with_pictures_as_text().inlines() {
            match inline {
                Inline::Text(text) => html.push_str(&escape(text.as_str())),
                Inline::Link(target, name) => {
                    let item = self.catalog.items.get(target).map_or("", |item| item.as_str());
                    html.extend(["<a data-item=\"", &escape(item), "\">", &escape(name.as_str()), "</a>"]);
                }
                Inline::Symbol(_) | Inline::Barcode(_) => {}
                Inline::Tagged(Tag::Note, text) => {
                    html.push_str(" <small>(");
                    Markup { text, ..self }.write_html(html);
                    html.push_str(")</small>");
                }
                Inline::Tagged(Tag::LineBreak, _) => html.push_str("<br>"),
                Inline::Tagged(tag, text) if Tag::HEADERS.contains(tag) => {
                    Markup { text, ..self }.write_html(html)
                }
                Inline::Tagged(tag, text) => {
                    html.extend(["<", tag.name()]);
                    tag.attributes().for_each(|(name, value)| html.extend([" ", name, "=\"", &value, "\""]));
                    html.push('>');
                    Markup { text, ..self }.write_html(html);
                    html.extend(["</", tag.name(), ">"]);
                }
            }
        }
    }
}

/// The JSON is a string, or a list of strings, `["i", content]`, `["td", content, attributes]` and `["a", name, item]`.
impl Serialize for Markup<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.text.with_pictures_as_text();
        if let [Inline::Text(text)] = text.inlines() {
            return text.serialize(serializer);
        }
        let mut list = serializer.serialize_seq(None)?;
        for inline in text.inlines() {
            match inline {
                Inline::Text(text) => list.serialize_element(text),
                Inline::Link(target, name) => {
                    list.serialize_element(&("a", name, self.catalog.items.get(target)))
                }
                Inline::Symbol(_) | Inline::Barcode(_) => Ok(()),
                Inline::Tagged(Tag::Note, text) => {
                    let mut note = RichText::from(" (");
                    note.append(text.clone());
                    note.push_str(")");
                    list.serialize_element(&("small", Markup { text: &note, ..*self }))
                }
                Inline::Tagged(tag, text) => {
                    let name = if Tag::HEADERS.contains(tag) { "span" } else { tag.name() };
                    let (content, attributes) =
                        (Markup { text, ..*self }, BTreeMap::from_iter(tag.attributes()));
                    if attributes.is_empty() {
                        list.serialize_element(&(name, content))
                    } else {
                        list.serialize_element(&(name, content, attributes))
                    }
                }
            }?;
        }
        list.end()
    }
}
