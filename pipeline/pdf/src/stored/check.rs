//! Tells whether pages that have been laid out again are those of a proof.
//!
//! Pages are compared by their operators, since another processor or version of the compressor changes bytes that do
//! not print. The operators name a picture by the fingerprint of its bytes, and a font by a key. The name of that key's
//! font then has a tag that is a fingerprint of its glyphs.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Mutex;

use galley_frame::Folio;
use galley_model::{Fingerprint, lock};
use lopdf::Object;
use rustc_hash::FxHashMap;

use crate::file::{ProofReader, damaged, inflate};

/// The fingerprint of a layer's operators. A layer that paints nothing has none.
pub type Drawing = Option<Fingerprint>;

pub fn drawing(operators: &[u8]) -> Drawing {
    (!operators.is_empty()).then(|| Fingerprint::of_bytes(operators))
}

/// The drawing of each shared layer that has been inflated, by the fingerprint of its compressed bytes. Every edition's
/// proof has the same ones.
#[derive(Default)]
pub struct KnownLayers(Mutex<FxHashMap<Fingerprint, Drawing>>);

pub struct Proof<'a> {
    reader: ProofReader<'a>,
    /// The number of each page, and a reference to it.
    pages: Vec<(Folio, Object)>,
    known: &'a KnownLayers,
}

impl<'a> Proof<'a> {
    pub fn open(path: &Path, known: &'a KnownLayers) -> io::Result<Self> {
        let reader = ProofReader::open(path)?;
        Ok(Self { pages: reader.pages()?, reader, known })
    }

    pub fn folios(&self) -> Vec<Folio> {
        self.pages.iter().map(|(folio, _)| *folio).collect()
    }

    /// Whether the page at this position shows these layers and no others.
    pub fn shows(&self, position: usize, layers: [Drawing; 2]) -> io::Result<bool> {
        let mut found = Vec::new();
        for layer in self.reader.layers(&self.reader.dictionary(&self.pages[position].1)?)? {
            let key = Fingerprint::of_bytes(&layer.content);
            let known = lock(&self.known.0).get(&key).copied();
            let own = known.map_or_else(|| inflate(&layer.content).map(|it| drawing(&it)), Ok)?;
            if known.is_none() && own == layers[0] {
                lock(&self.known.0).insert(key, own);
            }
            found.extend(own);
        }
        Ok(found.into_iter().eq(layers.into_iter().flatten()))
    }

    /// The name of each font subset, by its key in the operators.
    pub fn subsets(&self) -> io::Result<BTreeMap<String, String>> {
        let (_, page) = self.pages.first().ok_or_else(|| damaged("no pages"))?;
        let resources = self.reader.resources(&self.reader.dictionary(page)?)?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let subset = |(key, font): (&Vec<u8>, &Object)| {
            let font = self.reader.dictionary(font)?;
            Ok((text(key), text(font.get(b"BaseFont").and_then(Object::as_name).map_err(damaged)?)))
        };
        resources.get(b"Font").and_then(Object::as_dict).map_err(damaged)?.iter().map(subset).collect()
    }
}
