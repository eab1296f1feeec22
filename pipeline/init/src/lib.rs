//! Proposes a first project for `galley init --from`: settings and feeds, guessed from a product sheet's titles.
//!
//! `sheet` reads the columns, and `titles` guesses from each title what it holds. `rows` takes out units and totals.
//! `mapping` gives each column its use, and `feeds` and `settings` write that down as a project.

mod assumptions;
mod column;
mod currency;
mod feeds;
mod known;
mod mapping;
mod rows;
mod settings;
mod sheet;
mod titles;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use galley_model::settings::FILE_NAME;
use galley_model::{Currency, Diagnostic, Diagnostics, Place};

use assumptions::assumptions;
use feeds::{Feeds, quoted};
use mapping::Mapping;
use settings::{SOURCE, has_description, settings};
use sheet::Sheet;

pub struct Proposal {
    /// The content of each file, by its path in the project. One is a copy of the sheet.
    pub files: Vec<(String, Vec<u8>)>,
    pub assumptions: Vec<String>,
}

/// Proposes a project for the sheet in `file`. `currencies` are for the prices whose currency the sheet does not name.
pub fn propose(
    file: &Path,
    currencies: &[Currency],
    warnings: &mut Diagnostics,
) -> Result<Proposal, Diagnostics> {
    if let Some(export) =
        galley_formats::recognise(file, &galley_formats::Given { currencies, language: None }, warnings)?
    {
        return known::proposal(&export);
    }
    let display_name = file.display().to_string();
    let unreadable = |error| Diagnostic::io("read", &display_name, &error);
    if !file.metadata().map_err(unreadable)?.is_file() {
        return Err(unusable("it is not a file", "name one CSV file or workbook")
            .at(Place::file(display_name))
            .into());
    }
    let Sheet { table, mut columns, has_others } = sheet::read(&display_name, warnings)?;
    let skipped_rows = rows::take_skipped_rows(&mut columns);
    let mapping = Mapping::of(&columns, currencies).map_err(|mut problem| {
        problem.place.file = Some(display_name.clone());
        problem
    })?;
    let id = columns.iter().position(|column| column.name == mapping.id.name).unwrap_or_default();
    let skipped_ids =
        Vec::from_iter(skipped_rows.iter().map(|row| row.0[id].as_str()).filter(|id| !id.is_empty()));
    let copy = format!("sources/{}", file.file_name().unwrap_or_default().to_string_lossy());
    let feeds = Feeds { mapping: &mapping, table: format!("{SOURCE}.{}", quoted(&table)), skipped_ids };
    let texts = [
        (FILE_NAME, Some(settings(&copy, &table, &mapping))),
        ("feeds/items.sql", Some(feeds.items())),
        ("feeds/items.sections.sql", feeds.sections()),
        (
            "transforms.toml",
            has_description(&mapping).then(|| "[description]\ntext = \"{description}\"\n".to_owned()),
        ),
    ];
    let texts = texts.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?)));
    let texts = texts.chain(feeds.prices()).map(|(name, text)| (name, text.into_bytes()));
    let mut assumptions = assumptions(&mapping);
    if !skipped_rows.is_empty() {
        let starts = skipped_rows.iter().filter_map(|row| row.0.iter().find(|cell| !cell.is_empty()));
        let starts = Vec::from_iter(BTreeSet::from_iter(starts.map(|cell| format!("`{cell}`")))).join(", ");
        assumptions
            .insert(1, format!("The rows that start with {starts} are units or totals, and no products."));
    }
    if has_others {
        assumptions.insert(0, format!("The products are in `{table}`, which is the largest sheet."));
    }
    Ok(Proposal { files: texts.chain([(copy, fs::read(file).map_err(unreadable)?)]).collect(), assumptions })
}

fn unusable(why: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error("no-products", format!("no project can be made of it: {why}"), remedy)
}
