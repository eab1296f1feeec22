//! Writes the settings by which the project reads its sheets.

use std::collections::BTreeSet;
use std::path::Path;

use galley_connectors::files::column_letter;
use galley_model::settings::DecimalMark;
use galley_model::xml::name_from;
use galley_model::{Diagnostics, Settings};
use galley_query::table::{Column, Notation};
use toml::{Table, Value};

use super::attributes::{Kind, Label};
use super::column::is_amount;
use super::mapping::Ref;
use super::prices::customary_mark;
use super::terms::Term;
use super::titles::Role;
use super::{Part, SOURCE};
use crate::Options;

/// Returns the table `sources` of galley.toml, and the fact types whose numbers that source reads. `copy` is the path
/// of the file or folder in the project.
pub fn settings(
    path: &Path,
    copy: &str,
    parts: &[Part],
    encoding: Option<&str>,
    options: &Options,
) -> Result<(Table, Vec<String>), Diagnostics> {
    let of_tables = Vec::from_iter(parts.chunk_by(|a, b| std::ptr::eq(a.table, b.table)));
    let layouts = of_tables
        .iter()
        .map(|parts| (parts[0].table.raw.name.clone(), layout(parts, encoding, options.decimal).into()));
    let layouts = Table::from_iter(layouts);
    let source = |path: &str| {
        let keys = [("path".to_owned(), Value::from(path)), ("tables".to_owned(), layouts.clone().into())];
        Table::from_iter([(SOURCE.to_owned(), Table::from_iter(keys).into())])
    };

    let mut settings =
        Settings::parse(&format!("format = 1\nsources = {}", Value::from(source(&path.to_string_lossy()))))?;
    settings.languages.default = parts[0].mapping.language.clone().unwrap_or(settings.languages.default);
    let mut problems = Diagnostics::default();
    let survey = galley_federation::session(Path::new("."), &settings).survey_of(SOURCE, &mut problems);
    let tables = survey.map(|it| it.tables).unwrap_or_default();
    let (mut numbers, mut as_typed) = (BTreeSet::new(), BTreeSet::new());
    for part in parts {
        let Some(table) = tables.iter().find(|it| it.name == part.table.raw.name) else {
            let is_own = |file: &String| *file == part.table.shown() || *file == part.table.raw.file;
            return Err(problems
                .into_iter()
                .filter(|it| it.place.file.as_ref().is_none_or(is_own))
                .collect());
        };
        for attribute in
            part.mapping.attributes.iter().filter(|it| matches!(it.kind, Kind::Fact | Kind::Option))
        {
            let Label::Fixed(label) = &attribute.label else { continue };
            let is_read =
                |it: &Column| it.name == attribute.value.name && it.origin.writing != Notation::Verbatim;
            if table.columns.iter().any(is_read) { &mut numbers } else { &mut as_typed }
                .insert(name_from(label));
        }
    }
    Ok((source(copy), numbers.difference(&as_typed).cloned().collect()))
}

/// Describes one table, of which these are the parts.
fn layout(parts: &[Part], encoding: Option<&str>, decimal: Option<DecimalMark>) -> Table {
    let (table, mut layout) = (parts[0].table, Table::new());
    let mut set = |key: &str, value: Value| {
        if value.as_array().is_none_or(|it| !it.is_empty()) {
            layout.insert(key.to_owned(), value);
        }
    };
    let untitled = Vec::from_iter(table.untitled().map(column_letter));
    // A source finds a header in the first row by itself, and so also in a later file that has a title above it.
    let is_plain = table.preamble.is_empty()
        && table.from_row.is_none()
        && untitled.is_empty()
        && table.header.is_some_and(|it| it.line <= 1 && !it.filled().any(|(_, cell)| is_amount(cell)));
    match table.header {
        None => set("columns", Vec::from_iter(table.names.iter().flatten().cloned()).into()),
        Some(header) if !is_plain => {
            set("header", header.line.into());
            table.from_row.into_iter().for_each(|line| set("from_row", line.into()));
            set("untitled", untitled.into());
        }
        Some(_) => {}
    }
    let titles = table.header.filter(|it| it.line > 0).into_iter().flat_map(|it| it.filled());
    set("known", Vec::from_iter(titles.map(|(_, title)| title.to_owned())).into());
    if let Some(delimiter) = &table.raw.delimiter {
        if !is_plain {
            set("delimiter", delimiter.as_str().into());
        }
        encoding.into_iter().for_each(|encoding| set("encoding", encoding.into()));
    }
    decimal
        .or_else(|| parts.iter().find_map(|part| customary_mark(&part.mapping.prices)))
        .into_iter()
        .for_each(|mark| set("decimal", if mark == DecimalMark::Comma { "," } else { "." }.into()));

    let names =
        |columns: &mut dyn Iterator<Item = Ref>| BTreeSet::from_iter(columns.map(|it| it.name.clone()));
    let prices = names(&mut parts.iter().flat_map(amounts_and_quantities));
    let numbers = names(&mut parts.iter().flat_map(|part| {
        let attributes = part.mapping.attributes.iter();
        attributes
            .filter(|it| matches!((&it.label, it.kind), (Label::Fixed(_), Kind::Fact | Kind::Option)))
            .map(|it| it.value)
            // As a number, a surcharge would lose the sign of its currency.
            .filter(|it| !it.is(Role::Surcharge))
    }));
    let read = names(
        &mut parts
            .iter()
            .flat_map(|part| part.mapping.columns.read().chain(part.mapping.warnings.iter().copied())),
    );
    let keys = names(&mut parts.iter().filter_map(|part| part.mapping.sku));
    let is_text =
        |name: &&String| keys.contains(*name) || !(prices.contains(*name) || numbers.contains(*name));
    set("text", Vec::from_iter(read.iter().filter(is_text).cloned()).into());
    set("prices", Vec::from_iter(prices.difference(&keys).cloned()).into());
    layout
}

/// The columns in which `1.000` must not be taken for one by custom.
fn amounts_and_quantities<'a>(part: &'a Part) -> impl Iterator<Item = Ref<'a>> {
    let prices = &part.mapping.prices;
    let terms = prices.entries.iter().flat_map(|price| price.per.iter().chain(&price.min_quantity));
    prices.amounts().chain(terms.filter_map(|term| match term {
        Term::Column(column) | Term::WithUnit(column, _) => Some(*column),
        Term::Fixed(_) => None,
    }))
}
