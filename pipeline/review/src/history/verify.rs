//! Checks that a run's files still have the checksums in its record.

use std::io;

use galley_model::{Diagnostic, Diagnostics, Place};
use galley_project::Checksum;
use rayon::prelude::*;

use super::approve::PROJECT;
use super::{Run, display_name};

impl Run {
    /// Checks that the run's outputs, and the inputs and pages of an approved run, are still as they were.
    pub fn verify(&self) -> Result<(), Diagnostics> {
        self.require_files()?;
        let mut frozen = Vec::new();
        if self.approval.is_some() {
            let inputs = self.input_files()?.0.into_iter();
            frozen.extend(
                inputs.filter_map(|(name, file)| Some((format!("{PROJECT}/{name}"), file.checksum?))),
            );
        }
        self.compare(self.own_files().chain(frozen.iter().map(|(name, checksum)| (name, checksum))).collect())
    }

    /// Verifies only the run's outputs that have these names.
    pub fn verify_files<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostics> {
        self.require_files()?;
        let known = |name| self.outputs.get_key_value(name).ok_or_else(|| self.altered(name));
        self.compare(names.into_iter().map(known).collect::<Result<_, _>>()?)
    }

    fn compare(&self, files: Vec<(&String, &Checksum)>) -> Result<(), Diagnostics> {
        let problem = |(name, expected): (&String, &Checksum)| match Checksum::of_file(&self.path(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Some(Diagnostic::io("read", display_name(self.id, name), &error))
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
            .at(Place::file(display_name(self.id, file)))
    }
}
