//! A first project for one product sheet: settings and feeds, guessed from its titles.

mod feeds;
mod mapping;
mod titles;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Place, Settings};
use galley_sources::hub::{Hub, Query};
use toml_edit::{Key, Value};

use feeds::{Feeds, quoted};
use mapping::{Column, Denomination, Mapping};
use titles::Title;

const SOURCE: &str = "sheet";

pub struct Proposal {
    /// Each by its path in the project. One is a copy of the sheet.
    pub files: Vec<(String, Vec<u8>)>,
    pub assumptions: Vec<String>,
}

pub fn propose(file: &Path, warnings: &mut Diagnostics) -> Result<Proposal, Diagnostics> {
    let shown = file.display().to_string();
    let unreadable = |error| Diagnostic::io("read", &shown, &error);
    if !file.metadata().map_err(unreadable)?.is_file() {
        return Err(unusable(&shown, "it is not a file", "name one CSV file or workbook").into());
    }
    let (table, columns, others) = read(&shown, warnings)?;
    let mapping = Mapping::of(&columns).ok_or_else(|| {
        unusable(
            &shown,
            "no column tells the products apart",
            "add a column `SKU`, with a number for each product",
        )
    })?;
    let copy = format!("sources/{}", file.file_name().unwrap_or_default().to_string_lossy());
    let feeds = Feeds { mapping: &mapping, table: format!("{SOURCE}.{}", quoted(&table)) };
    let texts = [
        (FILE_NAME, Some(settings(&copy, &table, &mapping))),
        ("feeds/items.sql", Some(feeds.items())),
        ("feeds/items.sections.sql", feeds.sections()),
        ("feeds/prices.sql", feeds.prices()),
        (
            "transforms.toml",
            has_description(&mapping).then(|| "[description]\ntext = \"{description}\"\n".to_owned()),
        ),
    ];
    let texts = texts.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?.into_bytes())));
    let mut assumptions = assumptions(&mapping);
    if others > 0 {
        assumptions.insert(0, format!("The products are in `{table}`, which is the largest sheet."));
    }
    Ok(Proposal { files: texts.chain([(copy, fs::read(file).map_err(unreadable)?)]).collect(), assumptions })
}

/// The name and columns of the file's largest table, and how many others it has.
fn read(file: &str, warnings: &mut Diagnostics) -> Result<(String, Vec<Column>, usize), Diagnostics> {
    let (settings, mut problems) =
        (Settings::parse(&format!("format = 1\n{}", source(file)))?, Diagnostics::default());
    let survey = Hub::new(Path::new("."), &settings).survey(&mut problems);
    let tables: Vec<_> = survey.into_iter().flat_map(|source| source.tables).collect();
    let Some(table) =
        tables.iter().rev().filter(|it| it.rows > 0).max_by_key(|it| it.rows * it.columns.len() as u64)
    else {
        problems.or(())?;
        return Err(unusable(
            file,
            "it has no rows below a header",
            "name a sheet with a row for each product",
        )
        .into());
    };
    let sql = format!("SELECT * FROM {SOURCE}.{}", quoted(&table.name));
    let names = table.columns.iter().map(|column| column.name.as_str());
    let settings = Settings::parse(&format!("{}{}", settings.source(), as_typed(&table.name, names)))?;
    let mut hub = Hub::new(Path::new("."), &settings);
    let mut answer = hub.ask(&Query { file, sql: &sql }, warnings)?;
    let empty = |name: &String| Column { name: name.clone(), title: Title::read(name), cells: Vec::new() };
    let mut columns: Vec<_> = answer.columns().iter().map(empty).collect();
    answer.each_row(|row| {
        columns.iter_mut().zip(row).for_each(|(column, value)| column.cells.push(value.text().into_owned()));
        Ok(())
    })?;
    Ok((table.name.clone(), columns, tables.len() - 1))
}

fn unusable(file: &str, why: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error("no-products", format!("no project can be made of it: {why}"), remedy)
        .at(Place::file(file))
}

fn source(path: &str) -> String {
    format!("[sources.{SOURCE}]\npath = {}\n", Value::from(path))
}

/// The setting that keeps a code such as `12.345.678` from being read as a number.
fn as_typed<'a>(table: &str, columns: impl IntoIterator<Item = &'a str>) -> String {
    format!("\n[sources.{SOURCE}.tables.{}]\ntext = {}\n", Key::new(table), Value::from_iter(columns))
}

fn has_description(mapping: &Mapping) -> bool {
    mapping.facts.iter().any(|fact| fact.label == "description")
}

fn settings(copy: &str, table: &str, mapping: &Mapping) -> String {
    let mut text =
        format!("format = 1\n\n[languages]\ndefault = \"{}\"\n\n{}", mapping.language, source(copy));
    let names = mapping.facts.iter().filter(|fact| fact.label == "name").map(|fact| fact.column);
    let codes = [mapping.id].into_iter().chain(names).chain(mapping.categories.iter().copied());
    text.push_str(&as_typed(table, BTreeSet::from_iter(codes.map(|column| column.name.as_str()))));
    let descriptions = mapping.facts.iter().filter(|fact| fact.label == "description");
    if descriptions
        .flat_map(|fact| fact.column.values())
        .any(|text| text.contains("</") || text.contains("<br"))
    {
        text.push_str("\n[facts.description]\nmarkup = true\n");
    }
    if has_description(mapping) {
        text.push_str("\n[publications.catalog]\nfields = [\"description\", \"*\"]\n");
    }
    let (languages, currencies) = (mapping.languages(), mapping.currencies());
    let currencies = Vec::from_iter(currencies.iter().map(Some).chain(currencies.is_empty().then_some(None)));
    for language in languages.iter().filter(|_| languages.len() > 1) {
        for currency in &currencies {
            let suffix = currency.map(|it| format!("-{}", it.as_str().to_lowercase())).unwrap_or_default();
            text.push_str(&format!(
                "\n[publications.catalog.editions.{language}{suffix}]\nlanguage = \"{language}\"\n"
            ));
            text.extend(currency.map(|currency| format!("currency = \"{currency}\"\n")));
        }
    }
    text
}

fn assumptions(mapping: &Mapping) -> Vec<String> {
    let id = mapping.id;
    let mut all = vec![format!("`{}` is the product number.", id.name)];
    let lacking = id.cells.len() - id.values().count();
    all.extend(
        (lacking > 0).then(|| format!("Rows without one are no products: {lacking} of {}.", id.cells.len())),
    );
    all.extend(
        (id.repeats() > 0).then(|| format!("Rows that repeat one are the same product: {}.", id.repeats())),
    );
    let (texts, facts): (Vec<_>, Vec<_>) =
        mapping.facts.iter().partition(|it| matches!(&*it.label, "name" | "description"));
    all.extend(texts.iter().map(|fact| {
        format!(
            "`{}` is the {}, in `{}`.",
            fact.column.name,
            fact.label,
            fact.language.as_ref().unwrap_or(&mapping.language)
        )
    }));
    all.extend(texts.is_empty().then(|| "No column is the name.".to_owned()));
    all.extend(
        mapping.handle.map(|it| format!("Rows with one `{}` share the texts that they lack.", it.name)),
    );
    all.push(match (mapping.categories.as_slice(), mapping.separator) {
        ([], _) => "No column is a category, so the catalog has no sections.".to_owned(),
        (columns, None) => format!("The sections come from {}.", list(columns)),
        (columns, Some(mark)) => {
            format!("{} is a path of sections, parted by `{}`.", list(columns), mark.trim())
        }
    });
    all.extend(mapping.prices.iter().map(|(Column { name, .. }, denomination)| match denomination {
        Denomination::Column(column) => {
            format!("`{name}` is the price, in the currency that `{}` names.", column.name)
        }
        Denomination::Named(currency) => format!("`{name}` is the price in {currency}."),
        Denomination::Guessed(code) => {
            format!("`{name}` is the price. Nothing names its currency: CHECK that it is {code}.")
        }
    }));
    all.extend(mapping.prices.is_empty().then(|| "No column is a price.".to_owned()));
    all.extend(
        mapping.terms.iter().map(|(column, name)| format!("`{}` is the price's `{name}`.", column.name)),
    );
    let printed: Vec<_> = facts.iter().map(|fact| fact.column).collect();
    all.extend((!printed.is_empty()).then(|| format!("These print as they are: {}.", list(&printed))));
    all.extend(
        (!mapping.left_out.is_empty()).then(|| format!("These are left out: {}.", list(&mapping.left_out))),
    );
    all
}

fn list(columns: &[&Column]) -> String {
    Vec::from_iter(columns.iter().map(|column| format!("`{}`", column.name))).join(", ")
}
