//! Finds the format of a set of sheets, by their titles.

use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place, Settings, xml};
use galley_query::Query;
use galley_query::table::quote_name;
use toml::Value;

use crate::description::{Format, MAIN_TABLE, Titles};
use crate::draft::Draft;
use crate::template::{FoundTable, Names};
use crate::{Export, Given, Result, UserFile};

const GOOGLE_NAMESPACE: &str = "base.google.com/ns";

/// A table in one of the user's files.
struct Sheet<'a> {
    file: &'a UserFile,
    /// The settings by which the file could be read.
    layout: toml::Table,
    table: String,
    titles: Vec<String>,
    first_row: Vec<String>,
}

/// Returns None if no sheet is the main table of a format.
pub fn draft(files: &[UserFile], path: &Path, given: &Given) -> Result<Option<Draft>> {
    let formats = Format::all()?;
    let records = formats.iter().flat_map(|it| it.tables.values()).find_map(|kind| kind.records.as_deref());
    let sheets = Vec::from_iter(files.iter().flat_map(|file| sheets_of(file, records, given.encoding)));
    let mut candidates = Vec::new();
    for format in formats {
        let found = assign(&format, &sheets)?;
        let main =
            found.iter().filter(|(kind, ..)| kind == MAIN_TABLE).map(|(.., titles)| titles.len()).max();
        candidates.extend(main.map(|known_columns| (known_columns, format, found)));
    }
    let Some((_, format, found)) = candidates.into_iter().max_by_key(|it| it.0) else { return Ok(None) };
    let (mut export, mut names, mut sources) = (Export::default(), Names::new(&format), toml::Table::new());
    for (kind, sheet, titles) in &found {
        if let Some((_, other, _)) = found.iter().find(|it| it.0 == *kind && !std::ptr::eq(it.1, *sheet)) {
            let (first, second) = (sheet.file.name(), other.file.name());
            let message = format!("both {first} and {second} have the {kind} of a {} export", format.name);
            let remedy = "name one of them, or put their rows into one file";
            return Err(Diagnostic::error("no-products", message, remedy)
                .at(Place::file(path.display().to_string()))
                .into());
        }
        let copy = (format!("sources/{}", sheet.file.name()), sheet.file.path.clone());
        sources.insert(kind.clone(), source(&copy.0, &sheet.layout));
        export.mapping.push(mapping(kind, sheet, titles));
        if sheet.layout.contains_key("encoding") && given.encoding.is_none() {
            export.checks.push(format!(
                "{} is not UTF-8, and is read as Windows-1252. --encoding names another.",
                sheet.file.name()
            ));
        }
        if !export.copies.contains(&copy) {
            export.copies.push(copy);
        }
        if kind == MAIN_TABLE {
            let has = |title: &String| sheet.titles.iter().any(|it| xml::name_from(it) == *title);
            export
                .languages
                .extend(format.languages.iter().find(|it| has(it.1)).and_then(|it| it.0.parse().ok()));
        }
        names.tables.insert(kind.clone(), FoundTable { name: sheet.table.clone(), titles: titles.clone() });
    }
    let is_used = |file: &UserFile| export.copies.iter().any(|(_, path)| *path == file.path);
    let unused = Vec::from_iter(files.iter().filter(|it| is_sheet(it) && !is_used(it)).map(UserFile::name));
    if !unused.is_empty() {
        export.checks.push(format!("These files are not read: {}.", unused.join(", ")));
    }
    Ok(Some(Draft { format, names, sources, export, numbers: None }))
}

/// Gives each sheet the first of the format's kinds of table that it fits, if any.
fn assign<'s>(format: &Format, sheets: &'s [Sheet]) -> Result<Vec<(String, &'s Sheet<'s>, Titles)>> {
    let mut found = Vec::new();
    for sheet in sheets {
        for (name, kind) in &format.tables {
            let may_be = kind.records.is_some() || !sheet.layout.contains_key("records");
            if let Some(titles) = kind.fit(&sheet.titles, &sheet.first_row)?.filter(|_| may_be) {
                found.push((name.clone(), sheet, titles));
                break;
            }
        }
    }
    Ok(found)
}

fn mapping(kind: &str, sheet: &Sheet, titles: &Titles) -> String {
    let uses = titles.iter().filter(|(column, _)| *column != "marks");
    let uses =
        Vec::from_iter(uses.map(|(column, title)| format!("`{title}` as {}", column.replace('_', " "))));
    format!(
        "{} has the {kind}. It is read for {}. feeds/views/attributes.sql decides on its other columns.",
        sheet.file.name(),
        uses.join(", ")
    )
}

fn is_sheet(file: &UserFile) -> bool {
    file.has_ending(&["csv", "tsv", "xlsx", "xlsm", "ods"])
}

fn source(path: &str, layout: &toml::Table) -> Value {
    toml::Table::from_iter([("path".to_owned(), path.into()), ("defaults".to_owned(), layout.clone().into())])
        .into()
}

/// Reads the tables of a file in the first way that works. A file that cannot be read is in no known format.
fn sheets_of<'a>(file: &'a UserFile, records: Option<&str>, encoding: Option<&str>) -> Vec<Sheet<'a>> {
    let ways: Vec<Option<(&str, Value)>> = if file.has_ending(&["xml"]) && file.mentions(GOOGLE_NAMESPACE) {
        vec![records.map(|xpath| ("records", xpath.into()))]
    } else if file.has_ending(&["tsv", "txt"]) {
        // Files with tabs often have quotation marks that are only inches.
        vec![None, Some(("quoting", false.into())), Some(("encoding", "windows-1252".into()))]
    } else if is_sheet(file) {
        vec![None, Some(("encoding", "windows-1252".into()))]
    } else {
        Vec::new()
    };
    let layouts = ways.into_iter().map(|way| {
        let keys = [("text", Value::from(vec!["*"]))]
            .into_iter()
            .chain(way)
            .chain(encoding.map(|it| ("encoding", it.into())));
        toml::Table::from_iter(keys.map(|(key, value)| (key.to_owned(), value)))
    });
    layouts
        .map(|layout| read(file, &layout).unwrap_or_default())
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

fn read<'a>(file: &'a UserFile, layout: &toml::Table) -> Result<Vec<Sheet<'a>>> {
    let settings = Settings::parse(&format!("format = 1\nsources.file = {}", source(&file.shown(), layout)))?;
    let (mut session, problems) =
        (galley_federation::session(Path::new("."), &settings), &mut Diagnostics::default());
    let mut sheets = Vec::new();
    for table in session.survey_of("file", problems).into_iter().flat_map(|source| source.tables) {
        let titles = Vec::from_iter(table.columns.into_iter().map(|column| column.name));
        let sql = format!("SELECT * FROM file.{} LIMIT 1", quote_name(&table.name));
        let mut first_row = Vec::new();
        session.ask(&Query { file: &file.shown(), sql: &sql }, problems)?.each_row(|row| {
            first_row.extend(row.iter().map(|value| value.text().into_owned()));
            Ok(())
        })?;
        sheets.push(Sheet { file, layout: layout.clone(), table: table.name, titles, first_row });
    }
    Ok(sheets)
}
