//! Packs files into a ZIP archive, since a browser cannot download a folder.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use galley_project::Checksum;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Writes the files of `folder` that have these names to `out`, and returns the checksum of each as it was packed.
pub fn pack(folder: &Path, names: &[String], out: &File) -> io::Result<Vec<Checksum>> {
    let (mut archive, mut checksums) = (ZipWriter::new(BufWriter::new(out)), Vec::new());
    for name in names {
        let file = File::open(folder.join(name))?;
        // A PDF file is compressed already.
        let method =
            if name.ends_with(".pdf") { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        let is_large = file.metadata()?.len() > u64::from(u32::MAX / 2);
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(method).large_file(is_large))?;
        checksums.push(Checksum::copying(file, &mut archive)?);
    }
    archive.finish()?.flush().map(|()| checksums)
}
