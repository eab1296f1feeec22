//! Recognizes HTML in the texts that people type or paste, so that it prints as that of a shop's export does.

use galley_model::{Fact, Settings};

use crate::import::bmecat::codes::is_html;

/// The fact types and parts that name something, and so are never marked as HTML.
const NEVER_MARKED: [&str; 7] = ["name", "file", "data", "target", "address", "about", "sort_key"];

/// Whether a text has tags or entities of HTML.
pub fn has_html(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(|c| c.is_ascii_alphanumeric())
    };
    let mut end_tags = text.split("</").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    is_html(text) || end_tags.any(is_name)
}

/// Whether a fact's value has HTML that would print as it stands, with its tags.
pub fn prints_tags(settings: &Settings, kind: &str, value: &str) -> bool {
    !settings.fact(kind).markup && !Fact::is_html(value) && has_html(value)
}

/// Returns a typed value with the mark that makes it HTML, if it needs one and may have one.
pub fn marked_as_html(settings: &Settings, kind: &str, part: &str, value: &str) -> Option<String> {
    let is_text =
        !NEVER_MARKED.contains(&kind) && !NEVER_MARKED.contains(&part) && (kind, part) != ("image", "value");
    (is_text && prints_tags(settings, kind, value)).then(|| format!("{}{value}", Fact::HTML_START))
}
