//! A sheet in no known format. Once a view gives its columns their uses, the SQL of formats/sheet/ reads it like any
//! other format.

use std::path::Path;

use galley_model::Diagnostics;
use galley_query::table::quote_text;
use galley_query::views;

use crate::description::Format;
use crate::draft::Draft;
use crate::template::Names;
use crate::{Export, Given, Result};

/// A pattern for the cells that mean "as above".
const DITTO: &str = r#"(?i)^("|〃|dto\.?|ditt?o|idem)$"#;

pub struct OwnSheet {
    /// The SQL of the view `rows`, whose columns docs/guide/sheets.md lists.
    pub rows: String,
    /// The table `sources` of galley.toml.
    pub sources: toml::Table,
    /// The fact types whose values the source reads as numbers.
    pub numbers: Vec<String>,
    /// What is known from the files alone.
    pub export: Export,
}

impl OwnSheet {
    /// The words with which a row of totals starts, as a pattern.
    pub const TOTALS: &str = "(sub|grand|order|net|sous|sotto)?[ -]?(totals?|totale|totaal|totalt)|sum|suma|summa|somma|\
        (zwischen|gesamt|end|netto)?summe|gesamt(betrag)?|razem|celkem|összesen|yhteensä|toplam|i alt|итого|всего|合計|小計|合计";
    /// A pattern for what may follow an amount. Its group is what the price is for, as in `2.40/m`.
    pub const AFTER_AMOUNT: &str =
        r"(?i)\s*(?:(?:/|\b(?:per|je|pro|par|por) )\s*(\d[\d ]*\pL*.*|\pL.*)|each|ea\.?|net|netto|\*+)$";
    /// A pattern for the number of a heading, such as `2.1`.
    pub const OUTLINE_NUMBER: &str = r"^\d\d?(\.\d\d?)*\.?";

    pub fn finish(self, path: &Path, given: &Given, warnings: &mut Diagnostics) -> Result<Export> {
        let Self { rows, sources, numbers, mut export } = self;
        let format = Format::named("Sheet")?;
        let mut names = Names::new(&format);
        names.constants.extend([
            ("totals", quote_text(Self::TOTALS)),
            ("ditto", quote_text(DITTO)),
            ("after_amount", quote_text(Self::AFTER_AMOUNT)),
        ]);
        export.files.push((format!("{}/rows.sql", views::FOLDER), rows));
        Draft { format, names, sources, export, numbers: Some(numbers) }.finish(path, given, warnings)
    }
}
