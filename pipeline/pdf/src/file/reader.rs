//! Reads single objects of a proof.
//!
//! It relies on the exact form in which `PdfWriter` writes them. lopdf can only load a file whole, with every link
//! and image.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;

use galley_frame::{Folio, zlib};
use galley_model::lock;
use lopdf::{Dictionary, Object, ObjectId, ObjectStream, Stream, dictionary};

use super::copy::ObjectSource;

/// The bytes in one entry of the cross-reference stream: one for its kind, five for its offset, two for its generation.
const ENTRY: usize = 8;

enum Storage<'a> {
    File(Mutex<fs::File>),
    Memory(&'a [u8]),
}

pub struct ProofReader<'a> {
    storage: Storage<'a>,
    /// Where each object starts, by its number. It is zero for an object that is packed in another.
    offsets: Vec<u64>,
    /// The offsets in ascending order, and then the end of the last object.
    boundaries: Vec<u64>,
    catalog: Dictionary,
}

/// The error for a file that is not as `PdfWriter` writes it.
pub fn damaged(what: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("it is not a proof as Galley wrote it ({what})"))
}

pub fn inflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    zlib::inflate(bytes).map_err(damaged)
}

impl ObjectSource for ProofReader<'_> {
    fn object(&self, (number, _): ObjectId) -> io::Result<Cow<'_, Object>> {
        let start = self.offsets.get(number as usize).filter(|start| **start > 0);
        self.object_at(*start.ok_or_else(|| damaged(format_args!("no object {number}")))?).map(Cow::Owned)
    }
}

impl<'a> ProofReader<'a> {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = fs::File::open(path)?;
        let length = file.metadata()?.len();
        Self::new(Storage::File(Mutex::new(file)), length)
    }

    pub fn from_bytes(bytes: &'a [u8]) -> io::Result<Self> {
        Self::new(Storage::Memory(bytes), bytes.len() as u64)
    }

    fn new(storage: Storage<'a>, length: u64) -> io::Result<Self> {
        let (offsets, boundaries, catalog) = Default::default();
        let mut reader = Self { storage, offsets, boundaries, catalog };
        let tail = reader.bytes(length.saturating_sub(40), length)?;
        let found = memchr::memmem::rfind(&tail, b"startxref").ok_or_else(|| damaged("it has no end"))?;
        let start = String::from_utf8_lossy(&tail[found..]).lines().nth(1).and_then(|it| it.parse().ok());
        let end = length - (tail.len() - found) as u64;
        reader.boundaries = vec![end];
        let Object::Stream(table) = reader.object_at(start.unwrap_or(end))? else {
            return Err(damaged("no table"));
        };
        let place = |entry: &[u8; ENTRY]| entry[1..6].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
        let entries = inflate(&table.content)?;
        let entries = entries.as_chunks::<ENTRY>().0.iter();
        reader.offsets = entries.map(|entry| if entry[0] == 1 { place(entry) } else { 0 }).collect();
        reader.boundaries.extend(reader.offsets.iter().filter(|offset| **offset < end));
        reader.boundaries.sort_unstable();
        reader.catalog = reader.dictionary(table.dict.get(b"Root").map_err(damaged)?)?;
        Ok(reader)
    }

    /// Each page's printed number, and a reference to its dictionary.
    pub fn pages(&self) -> io::Result<Vec<(Folio, Object)>> {
        let tree = self.tree()?;
        let read = || -> lopdf::Result<_> {
            let labels = self.catalog.get(b"PageLabels")?.as_dict()?.get(b"Nums")?.as_array()?;
            let (mut labels, mut folio) = (labels.as_chunks::<2>().0.iter().peekable(), Folio::Body(0));
            let mut pages = Vec::new();
            for (position, page) in (0..).zip(tree.get(b"Kids")?.as_array()?) {
                folio = folio.next();
                if let Some([_, label]) = labels.next_if(|[start, _]| *start == Object::Integer(position)) {
                    let label = label.as_dict()?;
                    let kind = if label.get(b"S")?.as_name()? == b"r" { Folio::Front } else { Folio::Body };
                    folio = kind(label.get(b"St")?.as_i64()?.clamp(1, i32::MAX.into()) as u32);
                }
                pages.push((folio, page.clone()));
            }
            Ok(pages)
        };
        read().map_err(damaged)
    }

    /// The media box, which all the pages share, and its height in points.
    pub fn media_box(&self) -> io::Result<(Object, f32)> {
        let paper = self.tree()?.get(b"MediaBox").map_err(damaged)?.clone();
        let height = paper.as_array().ok().and_then(|corners| corners.last()?.as_float().ok());
        Ok((paper, height.ok_or_else(|| damaged("no size"))?))
    }

    fn tree(&self) -> io::Result<Dictionary> {
        self.dictionary(self.catalog.get(b"Pages").map_err(damaged)?)
    }

    pub fn dictionary(&self, reference: &Object) -> io::Result<Dictionary> {
        match self.resolve(reference)? {
            Object::Dictionary(dictionary) => Ok(dictionary),
            _ => Err(damaged("no dictionary")),
        }
    }

    /// Reads a stream, and leaves its content compressed.
    pub fn stream(&self, reference: &Object) -> io::Result<Stream> {
        match self.resolve(reference)? {
            Object::Stream(stream) => Ok(stream),
            _ => Err(damaged("no stream")),
        }
    }

    /// The content streams of a page, still compressed.
    pub fn layers(&self, page: &Dictionary) -> io::Result<Vec<Stream>> {
        let contents = page.get(b"Contents").and_then(Object::as_array).map_err(damaged)?;
        contents.iter().map(|layer| self.stream(layer)).collect()
    }

    /// The resources of a page. All pages of a proof have the same.
    pub fn resources(&self, page: &Dictionary) -> io::Result<Dictionary> {
        self.dictionary(page.get(b"Resources").map_err(damaged)?)
    }

    fn resolve(&self, reference: &Object) -> io::Result<Object> {
        self.object(reference.as_reference().map_err(damaged)?).map(Cow::into_owned)
    }

    fn object_at(&self, start: u64) -> io::Result<Object> {
        let end = self.boundaries.get(self.boundaries.partition_point(|it| *it <= start));
        let bytes = self.bytes(start, *end.ok_or_else(|| damaged("an object past its end"))?)?;
        let body = bytes.splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        let Some(body) = body.strip_suffix(b"\nendstream\nendobj\n") else { return parse(body) };
        let marker = b"\nstream\n";
        let split = memchr::memmem::find(body, marker).ok_or_else(|| damaged("no stream"))?;
        let head = parse(&body[..split])?.as_dict().map_err(damaged)?.clone();
        Ok(Stream::new(head, body[split + marker.len()..].into()).into())
    }

    fn bytes(&self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        match &self.storage {
            Storage::File(file) => {
                let (mut file, mut bytes) = (lock(file), vec![0; (end - start) as usize]);
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(&mut bytes).map(|()| bytes)
            }
            // No boundary lies beyond the end of the file.
            Storage::Memory(all) => Ok(all[start as usize..end as usize].into()),
        }
    }
}

/// Parses one object. lopdf offers its parser only for object streams, so the text is wrapped in one.
fn parse(text: &[u8]) -> io::Result<Object> {
    let stream = Stream::new(dictionary! { "N" => 1, "First" => 4 }, [b"1 0 ", text].concat());
    let objects = ObjectStream::new(&stream).map_err(damaged)?.objects;
    objects.into_values().next().ok_or_else(|| damaged("an unreadable object"))
}
