//! SHA-256, which `sha256sum` can check without Galley.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place};
use rayon::prelude::*;
use ring::digest::{Context, SHA256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::approve::PROJECT;
use super::{Run, shown};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checksum {
    pub sha256: String,
    pub bytes: u64,
}

impl Checksum {
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Self::copying(File::open(path)?, io::sink())
    }

    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self::new(ring::digest::digest(&SHA256, bytes).as_ref(), bytes.len() as u64)
    }

    /// Of exactly the bytes that reach `out`.
    pub(crate) fn copying(input: impl Read, out: impl Write) -> io::Result<Self> {
        let mut out = ChecksumWriter::new(out);
        io::copy(&mut BufReader::with_capacity(1 << 18, input), &mut out)?;
        Ok(out.finish())
    }

    fn new(digest: &[u8], bytes: u64) -> Self {
        Self { sha256: digest.iter().map(|byte| format!("{byte:02x}")).collect(), bytes }
    }
}

/// Takes the checksum of what passes through it.
pub(crate) struct ChecksumWriter<W> {
    out: W,
    digest: Context,
    bytes: u64,
}

impl<W> ChecksumWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, digest: Context::new(&SHA256), bytes: 0 }
    }

    pub fn finish(self) -> Checksum {
        Checksum::new(self.digest.finish().as_ref(), self.bytes)
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.digest.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Run {
    /// Whether its outputs, and the inputs of an approved run, are still as they were.
    pub fn verify(&self) -> Result<(), Diagnostics> {
        self.require_files()?;
        let mut files = Vec::from_iter(self.outputs.clone());
        if self.approval.is_some() {
            let frozen = self.input_files()?.0.into_iter();
            files.extend(
                frozen.filter_map(|(name, file)| Some((format!("{PROJECT}/{name}"), file.checksum?))),
            );
        }
        self.compare(files.iter().map(|(name, checksum)| (name, checksum)).collect())
    }

    /// As `verify`, for some of its outputs.
    pub fn verify_files<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostics> {
        self.require_files()?;
        let known = |name| self.outputs.get_key_value(name).ok_or_else(|| self.altered(name));
        self.compare(names.into_iter().map(known).collect::<Result<_, _>>()?)
    }

    fn compare(&self, files: Vec<(&String, &Checksum)>) -> Result<(), Diagnostics> {
        let problem = |(name, expected): (&String, &Checksum)| match Checksum::of_file(&self.path(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Some(Diagnostic::io("read", shown(self.id, name), &error))
            }
            found => (found.ok().as_ref() != Some(expected)).then(|| self.altered(name)),
        };
        Diagnostics::from_iter(files.into_par_iter().filter_map(problem).collect::<Vec<_>>()).or(())
    }

    pub(super) fn altered(&self, file: &str) -> Diagnostic {
        let remedy = match self.approval {
            Some(_) => "restore it from a backup, or build and approve again",
            None => {
                "build again, and use the new run; an edit in out/ reaches the runs that are not approved"
            }
        };
        Diagnostic::error("run-altered", format!("this file is not as run {} left it", self.id), remedy)
            .at(Place::file(shown(self.id, file)))
    }
}
