//! Importers, which read whole catalogs in other programs' formats from data/.
//!
//! To add an importer, write a module beside `bmecat` that implements [`ImportedCatalog`], and list it in
//! [`IMPORTERS`]. The load then finds its files, skips them while they are unchanged, guards against shrinking tables,
//! and merges its rows with all others.

pub mod bmecat;

use galley_model::{Diagnostics, Fingerprint, Settings};
use galley_store::BatchWriter;

use crate::Result;
use crate::disk_file::DiskFile;
use crate::problems::Problems;
use crate::progress::Progress;
use crate::table::Table;

pub const IMPORTERS: [Importer; 1] = [bmecat::IMPORTER];

/// One format of catalog files.
pub struct Importer {
    /// Tells by its path in the project whether a file is for this importer.
    pub takes: fn(&str) -> bool,
    /// The tables that the importer fills.
    pub tables: &'static [Table],
    /// Groups all those files into catalogs, and reports those that it cannot use. It runs for every
    /// load, so it should read no more than each file's header.
    pub open: fn(Vec<DiskFile>, &Settings, &mut Diagnostics) -> Catalogs,
}

pub type Catalogs = Vec<Box<dyn ImportedCatalog>>;

/// Files that are read together, and that the store knows as one writer.
pub trait ImportedCatalog: Send + Sync {
    /// The writer's name, which is the path in the project of the catalog's main file.
    fn name(&self) -> &str;

    fn files(&self) -> Vec<&DiskFile>;

    /// Fingerprints what the rows depend on besides the files and `[data]`, so that a change to it reads them again.
    fn options_fingerprint(&self) -> Fingerprint;

    /// Writes the rows to `out`, and bad values to `problems`. It fails if a file cannot be read to its end.
    fn read(
        &self,
        settings: &Settings,
        out: &mut BatchWriter,
        progress: &Progress,
        problems: &mut Problems,
    ) -> Result<()>;
}

/// Returns the position in [`IMPORTERS`] of the importer for a file, by its path.
pub fn importer_for(path: &str) -> Option<usize> {
    IMPORTERS.iter().position(|importer| (importer.takes)(path))
}
