//! Turns a file's bytes into text with plain line ends and only characters that XML allows.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use galley_model::{Diagnostic, Place, xml};
use quick_xml::events::Event;

use super::{locate, malformed};

pub fn decode<'a>(bytes: &'a [u8], uri: &str) -> Result<Cow<'a, str>, Diagnostic> {
    let encoding = declared_encoding(bytes).map_err(|problem| problem.at(Place::row(uri, 1)))?;
    let (mut text, encoding, has_errors) = encoding.decode(bytes);
    if has_errors {
        let problem = wrong_encoding(format!("the file is not valid {}", encoding.name()));
        return Err(locate(problem, uri, &text, text.find('\u{FFFD}').unwrap_or(0)));
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    match forbidden_character(&text) {
        Some((offset, c)) => {
            let problem = malformed(format!("XML does not allow the character U+{:04X}", u32::from(c)));
            Err(locate(problem, uri, &text, offset))
        }
        None => Ok(text),
    }
}

fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding, Diagnostic> {
    if bytes.starts_with(b"<?xml")
        && let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes).read_event()
        && let Some(Ok(label)) = declaration.encoding()
    {
        // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
        return Encoding::for_label_no_replacement(label.as_bytes())
            .map(Encoding::output_encoding)
            .ok_or_else(|| wrong_encoding(format!("the encoding `{label}` is unknown")));
    }
    Ok(UTF_8)
}

fn wrong_encoding(message: String) -> Diagnostic {
    Diagnostic::error(
        "xml-encoding",
        message,
        "save the file as UTF-8, or name its encoding in the XML declaration",
    )
}

/// Looks closely only at blocks with a control character or the first byte of U+FFFE and U+FFFF. The test of
/// a block has no early exit, so that the compiler can vectorize it.
fn forbidden_character(text: &str) -> Option<(usize, char)> {
    const BLOCK: usize = 256;
    let is_suspect = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0xEF);
    let blocks = text.as_bytes().chunks(BLOCK).enumerate();
    blocks.filter(|(_, block)| block.iter().fold(false, |any, &byte| any | is_suspect(byte))).find_map(
        |(n, _)| {
            let start = text.floor_char_boundary(n * BLOCK);
            let block = &text[start..text.ceil_char_boundary((n + 1) * BLOCK)];
            block.char_indices().find(|&(_, c)| !xml::is_char(c)).map(|(offset, c)| (start + offset, c))
        },
    )
}
