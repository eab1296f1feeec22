//! What the fuzz targets share. None of them touches a file.

use std::io;

use galley_xslt::{Document, Resolver};

/// The only file there is, under any name that has this ending.
pub struct OneFile<'a> {
    pub ending: &'a str,
    pub content: &'a [u8],
}

impl Resolver for OneFile<'_> {
    fn read(&self, uri: &str) -> io::Result<Vec<u8>> {
        if uri.ends_with(self.ending) {
            Ok(self.content.to_vec())
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

pub fn parse(xml: &[u8]) -> Result<Document, galley_model::Diagnostic> {
    Document::parse(xml, "in.xml", &OneFile { ending: ".dtd", content: b"" })
}

/// A document with every kind of node.
pub fn sample() -> Document {
    let xml = "<!DOCTYPE doc [<!ATTLIST a id ID #IMPLIED>]><doc xmlns:p='urn:p' xml:lang='de'>\
        <a id='x' n='1'>é<b>2</b></a> <p:a p:n='-0.5'><b xmlns='urn:d'/>]]&gt;</p:a><!--c--><?p q?></doc>";
    parse(xml.as_bytes()).expect("the sample is well-formed")
}

/// A document, and after its first zero byte the file that it may refer to.
pub fn split(data: &[u8]) -> (&[u8], &[u8]) {
    data.iter().position(|&byte| byte == 0).map_or((data, b""), |at| (&data[..at], &data[at + 1..]))
}
