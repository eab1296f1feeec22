//! What HTML 4 writes otherwise than XML.

use percent_encoding::{AsciiSet, utf8_percent_encode};

use super::Charset;
use super::escape::Escapes;

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

/// Whether a result that starts with this element is HTML unless the stylesheet says otherwise.
pub fn is_root(uri: &str, name: &str) -> bool {
    uri.is_empty() && name.eq_ignore_ascii_case("html")
}

/// Whether the element has no end tag.
pub fn is_void(element: &str) -> bool {
    let void = [
        "area", "base", "basefont", "br", "col", "frame", "hr", "img", "input", "isindex", "link", "meta",
        "param",
    ];
    is_among(element, &void)
}

/// Whether the element's text is written as it is.
pub fn is_raw(element: &str) -> bool {
    is_among(element, &["script", "style"])
}

/// Writes what follows an attribute's name.
pub fn write_value(name: &str, value: &str, charset: Charset, out: &mut Vec<u8>) {
    let flags = [
        "checked", "compact", "declare", "defer", "disabled", "ismap", "multiple", "nohref", "noresize",
        "noshade", "nowrap", "readonly", "selected",
    ];
    let uris = [
        "action",
        "archive",
        "background",
        "cite",
        "classid",
        "codebase",
        "data",
        "href",
        "longdesc",
        "profile",
        "src",
        "usemap",
    ];
    if value.eq_ignore_ascii_case(name) && is_among(name, &flags) {
        return;
    }
    let encoded = is_among(name, &uris).then(|| utf8_percent_encode(value, &AsciiSet::EMPTY).to_string());
    out.extend_from_slice(b"=\"");
    for (index, piece) in encoded.as_deref().unwrap_or(value).split("&{").enumerate() {
        out.extend_from_slice(if index > 0 { b"&{" } else { b"" });
        Escapes::HTML_ATTRIBUTE.write(piece, charset, out);
    }
    out.push(b'"');
}
