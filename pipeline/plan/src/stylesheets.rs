//! The stylesheets of a project, and a record of the files that extraction looks at.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use galley_model::file::FileFinder;
use galley_model::{Diagnostic, Diagnostics, Place};
use galley_xslt::{Files, Resolver, Stylesheet};

const BUILT_IN_URI: &str = "galley:publish.xsl";
const BUILT_IN: &str = include_str!("../styles/publish.xsl");
pub const PUBLISH: &str = "styles/publish.xsl";
pub const REORDER: &str = "styles/reorder.xsl";

/// The built-in stylesheet, and the project's own publish.xsl and reorder.xsl if it has them.
pub struct Stylesheets {
    pub built_in: Stylesheet,
    pub own: Option<Stylesheet>,
    pub reorder: Option<Stylesheet>,
    pub files: ProjectFiles,
}

/// Reads files from the project's folder, and remembers each that was asked for.
pub struct ProjectFiles {
    folder: PathBuf,
    finder: FileFinder,
    asked: Mutex<BTreeSet<PathBuf>>,
}

impl Stylesheets {
    pub fn read(project: &Path) -> Result<Self, Diagnostics> {
        let files = ProjectFiles {
            folder: project.to_owned(),
            finder: FileFinder::new(project),
            asked: Mutex::default(),
        };
        let mut problems = Diagnostics::default();
        let [own, reorder] = [PUBLISH, REORDER].map(|file| {
            let sheet = files.path(file).exists().then(|| compile(file, &files))?;
            problems.keep(sheet)
        });
        let built_in = Stylesheet::compile(BUILT_IN_URI, &files)?;
        problems.or(Self { built_in, own, reorder, files })
    }

    /// Every file that has been read or looked for so far.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let listed = self.files.finder.listed().into_iter().map(|name| self.files.folder.join(name));
        self.files
            .asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .cloned()
            .chain(listed)
            .collect()
    }

    pub fn publish(&self) -> &Stylesheet {
        self.own.as_ref().unwrap_or(&self.built_in)
    }

    pub fn has_image(&self, file: &str) -> bool {
        let name = format!("images/{file}");
        self.files.path(&self.files.finder.find(&name).unwrap_or(name)).is_file()
    }
}

fn compile(file: &str, files: &ProjectFiles) -> Result<Stylesheet, Diagnostics> {
    let sheet = Stylesheet::compile(file, files)?;
    if sheet.writes_xml() {
        return Ok(sheet);
    }
    let remedy =
        "set `method=\"xml\"` in xsl:output, and make other formats from the catalog with `galley xslt`";
    Err(Diagnostic::error("stylesheet-not-xml", "a catalog has to be XML", remedy)
        .at(Place::file(file))
        .into())
}

impl ProjectFiles {
    fn path(&self, file: &str) -> PathBuf {
        let path = self.folder.join(file);
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        path
    }
}

impl Resolver for ProjectFiles {
    fn read(&self, uri: &str) -> io::Result<Vec<u8>> {
        match uri {
            BUILT_IN_URI => Ok(BUILT_IN.into()),
            _ if uri.contains(':') => Files.read(uri),
            _ => match Files.read(&self.path(uri).to_string_lossy()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => galley_dtd::built_in(uri),
                result => result,
            },
        }
    }
}
