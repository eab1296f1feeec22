//! Copies the pictures of a web export.

use std::io;
use std::path::Path;

use galley_model::file::FileFinder;
use galley_model::{Diagnostic, Diagnostics, Place, Severity};

/// The endings of the files that browsers cannot show. site.js knows them too.
const FOR_PRINT_ONLY: [&str; 3] = [".tif", ".tiff", ".pdf"];

/// Hands `add` each picture under the name that the data gives it. One that browsers cannot show is also added as a PNG
/// image, under that name with `.png` after it.
pub fn copy<'a>(
    project: &Path,
    files: impl IntoIterator<Item = &'a str>,
    mut add: impl FnMut(&str, &[u8]) -> io::Result<()>,
    warnings: &mut Diagnostics,
) -> Result<(), Diagnostic> {
    let finder = FileFinder::new(project);
    for name in files.into_iter().map(|file| format!("images/{file}")) {
        let bytes = std::fs::read(project.join(finder.find(&name).as_ref().unwrap_or(&name)));
        let bytes = bytes.map_err(|error| Diagnostic::io("read", &name, &error))?;
        let mut add = |name: &str, bytes: &[u8]| {
            add(name, bytes).map_err(|error| Diagnostic::io("write", name, &error))
        };
        add(&name, &bytes)?;
        if FOR_PRINT_ONLY.iter().any(|ending| name.to_lowercase().ends_with(ending)) {
            match galley_pdf::thumbnail(bytes) {
                Ok(png) => add(&format!("{name}.png"), &png)?,
                Err(problem) => {
                    warnings.push(problem.with_severity(Severity::Warning).at(Place::file(&name)))
                }
            }
        }
    }
    Ok(())
}
