//! Makes a whole project of an export in a known format.

use std::fs;

use galley_formats::Export;
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics};
use toml_edit::Value;

use crate::Proposal;

pub fn proposal(export: &Export) -> Result<Proposal, Diagnostics> {
    let texts = [(FILE_NAME.to_owned(), settings(export))].into_iter().chain(export.files.iter().cloned());
    let mut files = Vec::from_iter(texts.map(|(name, text)| (name, text.into_bytes())));
    for (name, path) in &export.copies {
        files.push((
            name.clone(),
            fs::read(path).map_err(|error| Diagnostic::io("read", path.display(), &error))?,
        ));
    }
    let left_out =
        export.left_out.iter().map(|(why, count)| format!("Rows that {why} do not print: {count}."));
    let format = format!("The format is {}. Its rows: {}.", export.format, export.rows);
    let assumptions = [format].into_iter().chain(left_out).chain(export.checks.iter().cloned()).collect();
    Ok(Proposal { files, assumptions })
}

fn settings(export: &Export) -> String {
    let default = export.languages.first().map(|it| format!("[languages]\ndefault = \"{it}\"\n\n"));
    let mut text = format!(
        "format = 1\n\n{}{}\n[publications.catalog]\nfields = {}\n",
        default.unwrap_or_default(),
        export.settings,
        Value::from_iter(&export.fields)
    );
    let currencies = export.currencies.iter().map(Some).chain(export.currencies.is_empty().then_some(None));
    for currency in currencies {
        for language in &export.languages {
            let parts = [
                (export.languages.len() > 1 || currency.is_none()).then(|| language.as_str()),
                currency.map(|it| it.as_str()),
            ];
            let name = Vec::from_iter(parts.into_iter().flatten()).join("-").to_lowercase();
            text.push_str(&format!("\n[publications.catalog.editions.{name}]\nlanguage = \"{language}\"\n"));
            text.extend(currency.map(|currency| format!("currency = \"{currency}\"\n")));
            if export.has_regular_prices {
                text.push_str("compare = { list = \"regular\", as = \"was\" }\n");
            }
            if !export.price_lists.is_empty() {
                text.push_str(&format!("price_lists = {}\n", Value::from_iter(&export.price_lists)));
            }
        }
    }
    text
}
