//! A TOML file with queries in it: a report or a write-back.

use std::path::Path;

use galley_model::settings::lookalike;
use galley_model::{Diagnostic, Place, closest};
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::{Result, read_text};

pub struct QueryFile {
    /// Its path in the project.
    pub name: String,
    text: String,
}

impl QueryFile {
    pub fn exists(project: &Path, folder: &str, name: &str) -> bool {
        project.join(format!("{folder}/{name}.toml")).exists()
    }

    /// `invalid` is given a message and a remedy. Each folder has a page of its name in docs/.
    pub fn read<T: DeserializeOwned>(
        project: &Path,
        folder: &str,
        name: &str,
        invalid: fn(String, String) -> Diagnostic,
    ) -> Result<(Self, T)> {
        let name = format!("{folder}/{name}.toml");
        let text = read_text(&project.join(&name), &name)?;
        let content = toml::from_str(&text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let remedy =
                lookalike(&text, span.start).unwrap_or_else(|| format!("correct it; see docs/{folder}.md"));
            invalid(error.message().trim().replace("unknown field", "unknown key"), remedy)
                .at_span(&name, &text, span)
        })?;
        Ok((Self { name, text }, content))
    }

    pub fn at<T>(&self, problem: Diagnostic, value: &Spanned<T>) -> Diagnostic {
        problem.at_span(&self.name, &self.text, value.span())
    }

    /// Moves a problem from its line in the query to its line in the file.
    pub fn locate(&self, mut problem: Diagnostic, query: &Spanned<String>) -> Diagnostic {
        if problem.place.file.as_ref().is_none_or(|file| *file == self.name) {
            let (before, query) = self.text.split_at(query.span().start);
            let skipped = ["\"\"\"\n", "'''\n"].iter().any(|opening| query.starts_with(opening));
            let above = before.matches('\n').count() as u32 + u32::from(skipped);
            problem.place = Place::row(&self.name, above + problem.place.line.unwrap_or(1));
        }
        problem
    }
}

/// Of the folder's files, in order.
pub fn names(project: &Path, folder: &str) -> Vec<String> {
    let files = project.join(folder).read_dir().into_iter().flatten().flatten();
    let mut names = Vec::from_iter(
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())),
    );
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

/// The remedy for a name that no file has.
pub fn unknown_file(project: &Path, folder: &str, name: &str) -> String {
    let stem = name.trim_start_matches(&format!("{folder}/")).trim_end_matches(".toml");
    match closest(stem, names(project, folder).iter().map(String::as_str)) {
        Some(near) => format!("write `{near}`"),
        None => format!("write it as {folder}/NAME.toml; see docs/{folder}.md"),
    }
}
