//! What `make_press_files` is asked for, and what it reports.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use galley_model::{Diagnostic, Diagnostics, EditionName};
use serde::{Deserialize, Serialize};

use super::PressSetup;

/// The press files to make for one base and language.
pub struct PressJob<'a> {
    pub setup: &'a PressSetup,
    /// The date that the files bear.
    pub date: DateTime<Utc>,
    /// Where to write the file of all that the editions share.
    pub common: PathBuf,
    pub editions: Vec<PressEdition>,
}

/// The press files to make for one edition.
pub struct PressEdition {
    pub name: EditionName,
    /// Where to write the complete edition.
    pub whole: PathBuf,
    /// Where to write the black plate that the edition adds to the common file.
    pub black: PathBuf,
    /// Where to write the pages that need four plates of their own. Without such pages there is no file.
    pub color: PathBuf,
}

pub struct PressReport {
    /// The number of pages, which is the same in every file.
    pub pages: usize,
    /// The number of pages before page 1 of the body.
    pub front_pages: usize,
    pub editions: Vec<EditionReport>,
    pub warnings: Diagnostics,
}

/// The pages of an edition that the printer should know about. They count from 1 at the start of the file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EditionReport {
    /// The pages with nothing on them, which are there to keep the rectos, to match the other editions and to fill the last signature.
    pub blank_pages: Vec<usize>,
    /// The pages that differ from the common file in more than black.
    pub color_pages: Vec<usize>,
    /// The pages on which text or rules print in black that had a color in the proof.
    pub blackened_pages: Vec<usize>,
}

impl EditionReport {
    pub(super) fn warnings(&self, edition: &PressEdition) -> impl Iterator<Item = Diagnostic> {
        let name = &edition.name;
        let in_color = list_pages(&self.color_pages).map(|pages| {
            let file = edition.color.file_name().unwrap_or_default().display();
            let message = format!("`{name}` differs from the common file in color, on {pages} of the files");
            let remedy = format!(
                "have the printer change all four plates there, from {file}; or, to print text and rules that \
                 differ in black, set `keep_colors = false` in [press]"
            );
            Diagnostic::warning("press-color-change", message, remedy)
        });
        let blackened = list_pages(&self.blackened_pages).map(|pages| {
            let message = format!(
                "text or rules in color that only `{name}` has print in black, on {pages} of the files"
            );
            let remedy = "remove `keep_colors = false` from [press] to print them as they were approved";
            Diagnostic::warning("press-set-in-black", message, remedy)
        });
        in_color.into_iter().chain(blackened)
    }
}

/// Names the pages, as in "pages 1, 5-8". Returns `None` if there are none.
fn list_pages(pages: &[usize]) -> Option<String> {
    const MOST_NAMED: usize = 12;
    let runs = pages.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let runs: Vec<_> = runs.collect();
    let more = if runs.len() > MOST_NAMED { " and others" } else { "" };
    let word = if pages.len() == 1 { "page" } else { "pages" };
    (!runs.is_empty()).then(|| format!("{word} {}{more}", runs[..runs.len().min(MOST_NAMED)].join(", ")))
}
