//! Bytes into UTF-8, by the byte-order mark or the XML declaration.

use std::io::{self, Cursor, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::events::Event;

/// Room for an XML declaration.
const HEAD_BYTES: u64 = 256;

/// UTF-8 passes through untouched, so that a bad byte is reported where it stands.
pub fn stream<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(declared(&head)?).utf8_passthru(true).strip_bom(true);
    Ok(Box::new(decoder.build(Cursor::new(head).chain(input))))
}

fn declared(head: &[u8]) -> io::Result<Option<&'static Encoding>> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(head).read_event() else {
        return Ok(None);
    };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(None) };
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| io::Error::other(format!("its encoding `{label}` is unknown")))?;
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    Ok(Some(encoding).filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8))
}
