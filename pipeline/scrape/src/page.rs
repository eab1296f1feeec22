//! Decodes a page, and parses it into a tree of bounded size.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8};
use galley_model::limits::exceeded;
use galley_model::{Diagnostic, Place};
use html5ever::tendril::TendrilSink;
use regex::bytes::Regex;
use scraper::{Html, HtmlTreeSink};
use url::Url;

use crate::Result;
use crate::client::{self, Client, Timing};

pub const PAGE_BYTES: u64 = 16 << 20;
const MAX_NODES: usize = 1_000_000;
const MAX_DEPTH: usize = 1000;
/// Some markup takes an HTML parser quadratic time, so the limits are checked after each piece.
const PIECE_BYTES: usize = 4096;
const MAX_PARSING: Duration = Duration::from_secs(30);
/// How far into a page its encoding may be declared.
const HEAD_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Page {
    /// The page's name in diagnostics.
    pub(super) name: String,
    /// The page's address, after any redirects.
    pub(super) address: Option<Url>,
    pub(super) encoding: &'static Encoding,
    /// Whether some bytes were not text in the declared encoding, or in UTF-8 where none was declared.
    pub(super) is_garbled: bool,
    /// Whether the page declares no encoding and is not UTF-8, so that only its ASCII can be trusted.
    pub(super) has_unknown_encoding: bool,
    text: String,
}

pub(super) struct Document {
    pub html: Html,
    /// The address that the page's links are relative to.
    pub base: Option<Url>,
}

impl Page {
    pub fn fetch(url: &str) -> Result<Self> {
        Self::fetch_until(url, || false)
    }

    /// Fetches a page, but sends no further request once `is_unwanted` returns true.
    pub fn fetch_until(url: &str, is_unwanted: impl Fn() -> bool + Send + 'static) -> Result<Self> {
        let mut client = Client::new(Timing::default());
        client.is_unwanted = Box::new(is_unwanted);
        client.page(&client::address(url)?, None)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(PAGE_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| Diagnostic::io("read", &name, &error))?;
        Self::from_bytes(&bytes, &name)
    }

    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        // Programs that save a page often write UTF-8, and leave its old declaration in it.
        let is_utf8 = !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
        Self::decode(bytes, name.to_owned(), is_utf8.then_some(UTF_8))
    }

    pub fn url(&self) -> Option<&str> {
        self.address.as_ref().map(Url::as_str)
    }

    /// Decodes a page by its byte-order mark, or else by `known`, or else by its own declaration, or else as UTF-8.
    pub(super) fn decode(bytes: &[u8], name: String, known: Option<&'static Encoding>) -> Result<Self> {
        if bytes.len() as u64 > PAGE_BYTES {
            return Err(too_large(&name, &format!("has over {} MiB", PAGE_BYTES >> 20)));
        }
        let declared = known.or_else(|| declaration(bytes));
        let (text, encoding, is_garbled) = declared.unwrap_or(UTF_8).decode(bytes);
        let has_unknown_encoding = is_garbled && declared.is_none() && encoding == UTF_8;
        Ok(Self { name, address: None, encoding, is_garbled, has_unknown_encoding, text: text.into_owned() })
    }

    /// Whether a value from this page may not be what its author wrote.
    pub(super) fn has_garbled(&self, value: &str) -> bool {
        if self.has_unknown_encoding {
            !value.is_ascii()
        } else {
            self.is_garbled && value.contains('\u{FFFD}')
        }
    }

    pub(super) fn parse(&self) -> Result<Document> {
        let mut parser =
            html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
        let (mut rest, started, mut checked) = (self.text.as_str(), Instant::now(), 0);
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.ceil_char_boundary(PIECE_BYTES));
            parser.process(piece.into());
            rest = after;
            let html = parser.tokenizer.sink.sink.0.borrow();
            let count = html.tree.nodes().len();
            let new = html.tree.nodes().rev().take(count - checked).step_by(16);
            if new.into_iter().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
                return Err(too_large(&self.name, &format!("nests its elements over {MAX_DEPTH} deep")));
            } else if count > MAX_NODES {
                return Err(too_large(&self.name, "has over a million elements and texts"));
            } else if started.elapsed() > MAX_PARSING {
                return Err(too_large(
                    &self.name,
                    &format!("takes over {} s to parse", MAX_PARSING.as_secs()),
                ));
            }
            checked = count;
        }
        let html = parser.finish();
        let elements = html.root_element().descendent_elements();
        let own = elements.filter(|it| it.value().name() == "base").find_map(|it| it.attr("href"));
        let own = own.and_then(|href| Url::options().base_url(self.address.as_ref()).parse(href).ok());
        Ok(Document { base: own.or_else(|| self.address.clone()), html })
    }
}

impl Document {
    pub fn resolve(&self, link: &str) -> Option<Url> {
        Url::options().base_url(self.base.as_ref()).parse(link).ok()
    }
}

fn declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?is-u)<!--.*?-->|<(?:meta\s[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w-]+)"#)
            .ok()
    });
    let mut found = DECLARATION.as_ref()?.captures_iter(&bytes[..bytes.len().min(HEAD_BYTES)]);
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    found.find_map(|it| Encoding::for_label(it.get(1)?.as_bytes())).map(Encoding::output_encoding)
}

fn too_large(name: &str, fault: &str) -> Diagnostic {
    exceeded(format!("the page {fault}"), "use a page that shows fewer records at a time")
        .at(Place::file(name))
}
