//! Writes numbered objects one after another, and then the cross-reference stream that says where they are.

use std::io::{self, Write};

use galley_frame::zlib::deflate;
use lopdf::{Dictionary, Object, Writer, dictionary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectNumber(pub u32);

impl From<ObjectNumber> for Object {
    fn from(id: ObjectNumber) -> Self {
        Self::Reference((id.0, 0))
    }
}

#[derive(Clone, Copy)]
enum Location {
    Unused,
    /// The object starts at this byte of the file.
    At(u64),
    /// The object is the only one in this object stream.
    PackedIn(ObjectNumber),
}

pub struct PdfWriter<W> {
    out: W,
    /// The number of bytes written so far.
    written: u64,
    /// Where each object is, by its number.
    locations: Vec<Location>,
}

/// What a writer knows of the bytes that it has written.
#[derive(Clone)]
pub struct Written {
    bytes: u64,
    locations: Vec<Location>,
}

impl<W: Write> PdfWriter<W> {
    pub fn new(version: &str, out: W) -> io::Result<Self> {
        let mut file = Self { out, written: 0, locations: vec![Location::Unused] };
        file.write(&[b"%PDF-", version.as_bytes(), b"\n%\xE2\xE3\xCF\xD3\n"].concat())?;
        Ok(file)
    }

    /// Stops in the middle of the file.
    pub fn suspend(self) -> Written {
        Written { bytes: self.written, locations: self.locations }
    }

    /// Goes on with a file whose start is in `out` already.
    pub fn resume(start: Written, out: W) -> Self {
        Self { out, written: start.bytes, locations: start.locations }
    }

    pub fn out(&self) -> &W {
        &self.out
    }

    /// Gives out a number for an object that `put` writes later, so that others can refer to it meanwhile.
    pub fn reserve(&mut self) -> ObjectNumber {
        self.locations.push(Location::Unused);
        ObjectNumber(self.locations.len() as u32 - 1)
    }

    pub fn put(&mut self, id: ObjectNumber, object: &Object) -> io::Result<()> {
        self.start(id, object)?;
        self.write(b"\nendobj\n")
    }

    pub fn add(&mut self, object: &Object) -> io::Result<ObjectNumber> {
        let id = self.reserve();
        self.put(id, object).map(|()| id)
    }

    /// Writes a stream whose `data` has been compressed with `deflate`.
    pub fn add_stream(&mut self, mut head: Dictionary, data: &[u8]) -> io::Result<ObjectNumber> {
        let id = self.reserve();
        head.set("Filter", "FlateDecode");
        self.put_stream(id, head, data).map(|()| id)
    }

    /// Writes a stream as it is. `head` names the filters of `data`, if it has any.
    pub fn put_stream(&mut self, id: ObjectNumber, mut head: Dictionary, data: &[u8]) -> io::Result<()> {
        head.set("Length", data.len() as i64);
        self.start(id, &head.into())?;
        [b"\nstream\n", data, b"\nendstream\nendobj\n"].into_iter().try_for_each(|bytes| self.write(bytes))
    }

    /// Writes an object that `pack` has compressed.
    pub fn put_packed(&mut self, id: ObjectNumber, packed: &[u8]) -> io::Result<()> {
        let head = dictionary! { "Type" => "ObjStm", "N" => 1, "First" => pack_head(id).len() as i64 };
        self.locations[id.0 as usize] = Location::PackedIn(self.add_stream(head, packed)?);
        Ok(())
    }

    /// Writes the cross-reference stream, with the entries of `trailer`, and ends the file.
    pub(super) fn finish(mut self, mut trailer: Dictionary) -> io::Result<()> {
        let start = self.written;
        let mut table = Vec::new();
        for location in self.locations.iter().chain([&Location::At(start)]) {
            let (kind, number) = match *location {
                Location::Unused => (0, 0),
                Location::At(offset) => (1, offset),
                Location::PackedIn(stream) => (2, stream.0.into()),
            };
            table.push(kind);
            table.extend(&number.to_be_bytes()[3..]);
            table.extend(if kind == 0 { [0xFF; 2] } else { [0; 2] });
        }
        let widths: Vec<Object> = vec![1.into(), 5.into(), 2.into()];
        trailer.extend(
            &dictionary! { "Type" => "XRef", "Size" => self.locations.len() as i64 + 1, "W" => widths },
        );
        self.add_stream(trailer, &deflate(&table))?;
        self.write(format!("startxref\n{start}\n%%EOF\n").as_bytes())?;
        self.out.flush()
    }

    fn start(&mut self, id: ObjectNumber, object: &Object) -> io::Result<()> {
        self.locations[id.0 as usize] = Location::At(self.written);
        let mut bytes = format!("{} 0 obj\n", id.0).into_bytes();
        Writer::write_object(&mut bytes, object)?;
        self.write(&bytes)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len() as u64;
        self.out.write_all(bytes)
    }
}

/// The index at the start of an object stream that holds only this object.
fn pack_head(id: ObjectNumber) -> String {
    format!("{} 0 ", id.0)
}

/// Compresses the text of an object for `put_packed`. It needs no writer, so that threads can do it side by side.
pub fn pack(id: ObjectNumber, object: &str) -> Vec<u8> {
    deflate((pack_head(id) + object).as_bytes())
}
