//! The DTDs that go beside the output: Galley's, and those in the project's styles/.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use galley_model::Diagnostic;
use galley_model::file::is_system_file;
use galley_project::disk::portable_name;
use walkdir::WalkDir;

use super::staging::Staging;
use crate::outputs::{BaseFolder, Output};

const STYLES: &str = "styles";
const EXTENSIONS: [&str; 3] = ["dtd", "ent", "mod"];

/// The bytes of each DTD, by its path within styles/. A project's DTD takes the place of Galley's of the same name.
#[derive(Hash)]
pub struct Dtds(BTreeMap<String, Vec<u8>>);

impl Dtds {
    pub fn read(project: &Path) -> Result<Self, Diagnostic> {
        let built_in =
            galley_dtd::BUILT_IN.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec()));
        let (mut dtds, styles) = (BTreeMap::from_iter(built_in), project.join(STYLES));
        for entry in WalkDir::new(&styles).into_iter().take_while(|_| styles.exists()) {
            let path = entry.map_err(|error| Diagnostic::io("read", STYLES, &error.into()))?.into_path();
            if path
                .extension()
                .is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
            {
                let name = portable_name(path.strip_prefix(&styles).unwrap_or(&path));
                if is_system_file(&name) {
                    continue;
                }
                let failed = |error| Diagnostic::io("read", format_args!("{STYLES}/{name}"), &error);
                let bytes = galley_dtd::read_source(&path).map_err(failed)?;
                dtds.insert(name, bytes);
            }
        }
        Ok(Self(dtds))
    }

    pub fn get(&self, system_id: &str) -> io::Result<Vec<u8>> {
        let absent =
            || io::Error::new(io::ErrorKind::NotFound, "styles/ has no such .dtd, .ent or .mod file");
        self.0.get(system_id.trim_start_matches("./")).cloned().ok_or_else(absent)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn copy_to(&self, folder: BaseFolder, staging: &Staging) -> Result<(), Diagnostic> {
        self.copy_as(|name| folder.file(name), staging)
    }

    pub fn copy_as(&self, file_of: impl Fn(&str) -> Output, staging: &Staging) -> Result<(), Diagnostic> {
        for (name, bytes) in &self.0 {
            let file = file_of(name);
            if fs::read(staging.path(&file)).ok().as_ref() != Some(bytes) {
                staging
                    .create(&file)?
                    .write_all(bytes)
                    .map_err(|error| Diagnostic::io("write", &file, &error))?;
            }
        }
        Ok(())
    }
}
