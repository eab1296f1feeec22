//! Keeps a layout between runs, so that new prices in the old frames need only be stamped.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use galley_model::{Fingerprint, Fingerprinter};

use crate::inputs::Inputs;
use crate::job::Job;
use crate::layout::Layout;
use crate::prices::Prices;
use crate::shop::Shop;

const FILE: &str = "layout";

/// The file holds the key, the fingerprint of the rest, and the layout.
pub struct Cache {
    path: PathBuf,
    key: Fingerprint,
}

impl Cache {
    pub fn of(job: &Job, prices: &Prices, shop: &Shop) -> Option<Self> {
        let path = job.cache.as_ref()?.join(FILE);
        let program = std::env::current_exe().and_then(|program| program.metadata()).ok();
        let mut key = Fingerprinter::default();
        (env!("CARGO_PKG_VERSION"), program.map(|file| (file.len(), file.modified().ok()))).hash(&mut key);
        (&job.page, &job.indexes, &job.language, &job.project, &job.catalog, &shop.rules.source)
            .hash(&mut key);
        (shop.library.fingerprint(), prices.fingerprint()).hash(&mut key);
        hash_file(&job.catalog, &mut key).ok()?;
        Some(Self { path, key: key.fingerprint() })
    }

    /// Nothing if it is absent, damaged or out of date.
    pub fn load(&self, project: &Path) -> Option<Layout> {
        let bytes = std::fs::read(&self.path).ok()?;
        let (check, layout) = bytes.strip_prefix(&self.key.0.to_le_bytes())?.split_first_chunk()?;
        let layout = Some(layout).filter(|layout| Fingerprint::of_bytes(layout).0.to_le_bytes() == *check)?;
        postcard::from_bytes(layout)
            .ok()
            .filter(|layout: &Layout| Inputs::are_unchanged(project, &layout.seen))
    }

    pub fn save(&self, layout: &Layout) -> io::Result<()> {
        let bytes = postcard::to_stdvec(layout).map_err(io::Error::other)?;
        galley_model::file::write(&self.path, |out| {
            out.write_all(&self.key.0.to_le_bytes())?;
            out.write_all(&Fingerprint::of_bytes(&bytes).0.to_le_bytes())?;
            out.write_all(&bytes)
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn hash_file(path: &Path, into: &mut Fingerprinter) -> io::Result<()> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    while let bytes @ [_, ..] = file.fill_buf()? {
        into.write(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(())
}

/// For values that leave out their empty fields, which only a format with field names can read back.
pub mod as_json {
    use serde::de::{DeserializeOwned, Error as _};
    use serde::ser::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::to_string(value).map_err(S::Error::custom)?.serialize(serializer)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
