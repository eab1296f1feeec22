//! The stylesheet's result for one node, with its children in the places of their markers.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use galley_model::{Diagnostic, NodeId, Place};
use galley_plan::stylesheets::PUBLISH;
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct NodeXml {
    bytes: Vec<u8>,
    /// The range of each marker in `bytes`, and the child that takes its place.
    markers: Vec<(Range<usize>, Arc<NodeXml>)>,
}

const MARKER_START: &str = "<?insertnode ";
static MARKERS: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARKER_START));

impl NodeXml {
    pub const MARKER: &str = "insertnode";

    /// Finds the children's markers in a stylesheet's result. Every child that prints anything must be marked exactly
    /// once, or it would be lost or doubled.
    pub fn join<'a>(
        bytes: Vec<u8>,
        children: impl Iterator<Item = (NodeId, &'a Arc<Self>)>,
    ) -> Result<Self, Diagnostic> {
        let mut waiting: FxHashMap<_, _> = children.collect();
        let mut markers = Vec::with_capacity(waiting.len());
        for start in MARKERS.find_iter(&bytes) {
            let rest = &bytes[start + MARKER_START.len()..];
            let length = memchr::memchr(b'?', rest).unwrap_or(0);
            let node = String::from_utf8_lossy(&rest[..length]);
            let child = NodeId::parse(node.trim()).and_then(|node| waiting.remove(&node));
            let Some(child) = child.filter(|_| rest[length..].starts_with(b"?>")) else {
                return Err(misplaced(format!("the result marks `{node:.40}` twice, or it is no child")));
            };
            markers.push((start..start + MARKER_START.len() + length + 2, child.clone()));
        }
        match waiting.values().filter(|child| !child.bytes.is_empty()).count() {
            0 => Ok(Self { bytes, markers }),
            lost => Err(misplaced(format!("the result has no marker for {lost} of the listing's children"))),
        }
    }

    /// Whether a result is an element that holds the markers, where there are any to hold.
    pub fn is_root(bytes: &[u8], has_children: bool) -> bool {
        let element = first_element(bytes).map(|(start, _)| start);
        element.is_some_and(|start| MARKERS.find(bytes).map_or(!has_children, |marker| start < marker))
    }

    /// Joins the XML and that of the children into one block of bytes, which takes less memory than a small tree.
    pub fn flattened(mut self) -> Self {
        if !self.markers.is_empty() {
            let mut bytes = Vec::with_capacity(self.size());
            // Writing to memory cannot fail.
            let _ = self.write(&mut bytes);
            self = Self { bytes, markers: Vec::new() };
        }
        self.bytes.shrink_to_fit();
        self
    }

    /// The result with its markers still in it.
    pub fn own_text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub fn root_name(&self) -> Option<&str> {
        let own = first_element(&self.bytes).map(|(_, name)| name);
        own.or_else(|| self.markers.iter().find_map(|(_, child)| child.root_name()))
    }

    pub fn size(&self) -> usize {
        self.markers.iter().fold(self.bytes.len(), |size, (marker, child)| size - marker.len() + child.size())
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut done = 0;
        for (marker, child) in &self.markers {
            out.write_all(&self.bytes[done..marker.start])?;
            child.write(out)?;
            done = marker.end;
        }
        out.write_all(&self.bytes[done..])
    }
}

/// Where the first start tag is, and its name.
fn first_element(bytes: &[u8]) -> Option<(usize, &str)> {
    use quick_xml::events::Event;
    let mut reader = quick_xml::Reader::from_reader(bytes);
    loop {
        let start = usize::try_from(reader.buffer_position()).ok()?;
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                let name = bytes.get(start + 1..start + 1 + tag.name().as_ref().len())?;
                return Some((start, std::str::from_utf8(name).ok()?));
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn misplaced(message: String) -> Diagnostic {
    let remedy =
        "copy each marker once, as <xsl:copy-of select=\"processing-instruction('insertnode')\"/> does";
    Diagnostic::error("misplaced-marker", message, remedy).at(Place::file(PUBLISH))
}
