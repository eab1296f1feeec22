//! Understands a sheet that is in no known format.
//!
//! `table` takes each sheet apart into blocks of products, with the help of `header` and `headings`. `mapping` gives
//! each of a block's `column`s a use, from its values and from what `titles` knows; `prices`, `terms`, `held_back`
//! and `attributes` are its larger steps. `sql` writes that down as one view, and `source` as the settings by which
//! the file is read. From there on, `galley_formats` treats the sheet like any export.

mod attributes;
mod column;
mod currency;
mod header;
mod headings;
mod held_back;
mod mapping;
mod prices;
mod source;
mod sql;
mod table;
mod terms;
mod titles;
mod workbook;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use galley_connectors::files::{RawTable, column_letter, raw_tables};
use galley_formats::{Export, Given, OwnSheet};
use galley_model::{Diagnostic, Diagnostics, Language, Place};
use indexmap::IndexSet;
use regex::Regex;

use crate::Options;
use mapping::Mapping;
use table::{Block, List, Table};
use titles::{Role, Title};

/// The name under which the project reads its sheets.
const SOURCE: &str = "sheet";
/// The encoding that is tried for a file that is not UTF-8, and the languages that are written in it.
const WESTERN: (&str, &str) = ("windows-1252", "en de fr es it nl pt sv da nb fi");

/// A regular expression that is compiled when it is first used.
type Pattern = LazyLock<Option<Regex>>;

/// A day or a month with its year, as in `1.7.2027`, `2027-07-01` and `1 July 2027`, or after `from` and the like.
static DATE: Pattern = LazyLock::new(|| {
    Regex::new(r"(?i)\d[./-]\d{1,2}[./-]\d|\d[./]20\d\d|\d(\.|st|nd|rd|th|er)?,? (\p{L}+\.?,? ){0,3}20\d\d|\b(from|until|ab|bis|stand|valid\w*|gültig)\b.*20\d\d").ok()
});

fn fits(pattern: &Pattern, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// A block of products, with the uses of its columns and its place in the book.
pub struct Part<'a> {
    table: &'a Table<'a>,
    list: &'a List<'a>,
    block: &'a Block<'a>,
    mapping: Mapping<'a>,
    /// The number of its list, from 1.
    sheet: usize,
    /// The name of its sheet, where each sheet is a chapter.
    chapter: Option<String>,
    /// Whether it says more about the products of an earlier sheet.
    is_supplement: bool,
}

pub fn read(path: &Path, options: &Options, warnings: &mut Diagnostics) -> Result<Export, Diagnostics> {
    let (raw, encoding) = open(path, options)?;
    let sheet = understand(path, &raw, encoding, options)?;
    drop(raw);
    let language = sheet.export.languages.first().cloned().unwrap_or(Language::ENGLISH);
    let export = sheet.finish(path, &Given { language: Some(&language), ..options.given() }, warnings);
    export.map_err(|problems| problems.into_iter().map(|problem| as_problem_of_file(problem, path)).collect())
}

/// Reads the files, and returns them with their encoding.
fn open<'o>(path: &Path, options: &'o Options) -> Result<(Vec<RawTable>, Option<&'o str>), Diagnostic> {
    match raw_tables(path, options.encoding.as_deref()) {
        Err(problem) if problem.code == "wrong-encoding" && options.encoding.is_none() => {
            Ok((raw_tables(path, Some(WESTERN.0)).map_err(|_| problem)?, Some(WESTERN.0)))
        }
        tables => Ok((tables?, options.encoding.as_deref())),
    }
}

fn understand(
    path: &Path,
    raw: &[RawTable],
    encoding: Option<&str>,
    options: &Options,
) -> Result<OwnSheet, Diagnostics> {
    let tables = Vec::from_iter(raw.iter().map(Table::read));
    let chosen = workbook::product_tables(&tables, options, path)?;
    let parts = workbook::parts(&chosen, options)?;
    let language = parts.iter().find_map(|part| part.mapping.language.clone());
    let mut export = Export { languages: Vec::from_iter(language.clone()), ..Export::default() };
    if encoding != options.encoding.as_deref() {
        if !language
            .as_ref()
            .is_some_and(|it| WESTERN.1.split(' ').any(|western| it.as_str().starts_with(western)))
        {
            let remedy = "save it as CSV UTF-8, or name its encoding, as in `--encoding windows-1250`";
            return Err(Diagnostic::error("wrong-encoding", "the file is not UTF-8 text", remedy)
                .at(Place::file(&chosen[0].raw.file))
                .into());
        }
        export
            .checks
            .push("The file is not UTF-8, and is read as Windows-1252. --encoding names another.".to_owned());
    }
    export.checks.extend(language.is_none().then(|| {
        "The titles do not tell the language, so it is English. --language names another.".to_owned()
    }));
    export.checks.extend(IndexSet::<_>::from_iter(
        parts.iter().flat_map(|part| part.mapping.columns.checks.iter().cloned()),
    ));
    let unread = tables
        .iter()
        .filter(|table| !table.raw.records.is_empty() && !chosen.iter().any(|it| std::ptr::eq(*it, *table)));
    let unread = Vec::from_iter(unread.map(|table| format!("`{}`", table.raw.name)));
    export.checks.extend(
        (!unread.is_empty() && options.sheets.is_empty()).then(|| {
            format!("These sheets are not read: {}. --sheet chooses the sheets.", unread.join(", "))
        }),
    );
    (export.title, export.cover_lines) = cover(chosen[0], chosen.len());
    export.mapping = parts.iter().map(described).collect();
    for file in BTreeSet::from_iter(chosen.iter().map(|table| PathBuf::from(&table.raw.file))) {
        export
            .copies
            .push((format!("sources/{}", file.file_name().unwrap_or_default().to_string_lossy()), file));
    }
    let copy = if path.is_dir() { "sources" } else { &export.copies[0].0 };
    let (sources, numbers) = source::settings(path, copy, &parts, encoding, options)?;
    Ok(OwnSheet { rows: sql::rows(&parts), sources, numbers, export })
}

/// Finds the book's title and further lines for its cover among the lines above a sheet's titles. A line with a date is
/// left out, since it would stay on the cover when a later list replaces this one.
fn cover(table: &Table, sheets: usize) -> (Option<String>, Vec<String>) {
    let is_fit = |line: &&String| {
        let is_form = line.ends_with(':') || line.contains("___") || line.contains('@');
        galley_model::has_words(line)
            && line.chars().count() <= 100
            && !is_form
            && !fits(&DATE, line)
            && !Title::read(line).is_private
    };
    let is_about_list = |line: &&String| Title::read(line).fits(Role::Cover);
    // The first line of one of several sheets may be the name of its chapter.
    let is_chapter = |line: &str| {
        sheets > 1
            && table.raw.sheet.as_ref().is_some_and(|it| line.to_lowercase().contains(&it.to_lowercase()))
    };
    let mut lines = table.preamble.iter().filter(is_fit).filter(|line| !is_chapter(line)).peekable();
    let title = lines.next_if(|line| line.chars().count() <= 60 && !line.contains(':'));
    (title.cloned(), lines.filter(is_about_list).take(3).cloned().collect())
}

/// Describes in Markdown what became of each column.
fn described(part: &Part) -> String {
    let titles =
        part.block.titles.filter(|it| it.line > 0).map(|it| format!(" Its titles are in row {}.", it.line));
    let mut text = format!("The sheet is `{}`.{}", part.table.raw.name, titles.unwrap_or_default());
    if !part.table.preamble.is_empty() {
        text.push_str(&format!(" Above them it says: {}", part.table.preamble.join(" / ")));
    }
    text.push_str("\n\n| Column | Title | Is |\n|---|---|---|");
    for column in &part.block.columns {
        let usage = part.mapping.columns.uses.get(&column.position).map_or("not read", String::as_str);
        text.push_str(&format!(
            "\n| {} | {} | {usage} |",
            column_letter(column.position),
            column.label.replace('|', "\\|")
        ));
    }
    text
}

/// Words a problem of the draft project for someone who has no project yet.
fn as_problem_of_file(mut problem: Diagnostic, path: &Path) -> Diagnostic {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(Path::new("")) };
    if let Some(name) = problem.place.file.as_deref().and_then(|file| file.strip_prefix("sources/")) {
        problem.place.file = Some(folder.join(name).display().to_string());
    }
    if problem.code == "ambiguous-number" {
        "name the decimal mark with `--decimal .` or `--decimal ,`".clone_into(&mut problem.remedy);
    }
    problem
}
