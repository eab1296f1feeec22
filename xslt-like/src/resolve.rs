//! Finds the files that stylesheets and documents refer to.

use std::fs::File;
use std::io::{self, Read};

use galley_model::limits::FILE_BYTES;
use galley_xml::uri::local_path;

/// The engine's only way to the outside.
pub trait Resolver: Send + Sync {
    /// The bytes at `uri`: a path, already joined with the path of the file that names it, or a URI with a
    /// scheme, as it was written.
    fn read(&self, uri: &str) -> io::Result<Vec<u8>>;
}

/// Reads local files, by path or by `file:` URI, and refuses every other scheme.
#[derive(Clone, Copy, Debug, Default)]
pub struct Files;

impl Files {
    /// Opens a file, and gives its length.
    pub(crate) fn open(uri: &str) -> io::Result<(File, usize)> {
        let path = local_path(uri)
            .ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, "only local files are read"))?;
        let metadata = std::fs::metadata(&path)?;
        // A pipe or a device might never end.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > FILE_BYTES {
            return Err(io::Error::other(format!("it is larger than {} GB", FILE_BYTES >> 30)));
        }
        Ok((File::open(path)?, metadata.len() as usize))
    }
}

impl Resolver for Files {
    fn read(&self, uri: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Self::open(uri)?.0.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Refuses every file, for a document from outside the project, which must not read what lies beside it.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Resolver for NoFiles {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::Error::new(io::ErrorKind::NotFound, "this document cannot refer to other files"))
    }
}
