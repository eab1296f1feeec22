//! Themes: page styles that come with Galley, or that a project keeps in `styles/themes`.

use std::io::Write;
use std::path::Path;

use galley_model::{Diagnostic, Place, closest, file, settings};

/// The name and the text of each of Galley's themes. The first is the default, and lies beneath every other.
pub const THEMES: [(&str, &str); 4] = [
    ("handbook", include_str!("../themes/handbook.toml")),
    ("technical", include_str!("../themes/technical.toml")),
    ("showcase", include_str!("../themes/showcase.toml")),
    ("price-list", include_str!("../themes/price-list.toml")),
];

/// The file in which a project keeps a theme of this name, unless the name cannot be part of a file's.
pub fn theme_file(name: &str) -> Option<String> {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c));
    is_plain.then(|| format!("styles/themes/{name}.toml"))
}

pub fn built_in(name: &str) -> Result<&'static str, Diagnostic> {
    THEMES.iter().find(|theme| theme.0 == name).map(|theme| theme.1).ok_or_else(|| {
        let names = THEMES.map(|theme| theme.0);
        let remedy = match closest(name, names) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of {}, or the name of a file in styles/themes", names.join(", ")),
        };
        Diagnostic::error("theme-unknown", format!("there is no theme `{name}`"), remedy)
    })
}

pub fn unknown_in_settings(problem: Diagnostic) -> Diagnostic {
    problem.at(Place::file(settings::FILE_NAME)).in_field("page.theme")
}

/// Copies one of Galley's themes into the project, where it then takes the place of Galley's own. Gives the file's name.
pub fn copy_theme(project: &Path, name: &str) -> Result<String, Diagnostic> {
    let (text, file) = (built_in(name)?, theme_file(name).unwrap_or_default());
    let path = project.join(&file);
    if path.exists() {
        let remedy = "change that file, or rename or delete it to get a fresh copy";
        return Err(Diagnostic::error("theme-exists", "the project has this theme already", remedy)
            .at(Place::file(file)));
    }
    match file::write(&path, |out| out.write_all(text.as_bytes())) {
        Ok(()) => Ok(file),
        Err(error) => Err(Diagnostic::io("write", &file, &error)),
    }
}
