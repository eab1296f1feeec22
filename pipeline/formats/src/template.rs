//! Fills in the names of tables and columns in a format's SQL. The crate's README lists what may stand in braces.

use std::collections::BTreeMap;

use galley_query::table::{quote_name, quote_text};

use crate::description::{Format, MAIN_TABLE, Titles};

const NO_CELLS: &str = "(SELECT NULL AS row, NULL AS position, NULL AS title, NULL AS value WHERE false)";

/// A table of the export. Its source has the name of its kind.
pub struct FoundTable {
    pub name: String,
    pub titles: Titles,
}

pub struct Names {
    /// The columns of each kind of table that the format has.
    known: BTreeMap<String, Vec<String>>,
    pub tables: BTreeMap<String, FoundTable>,
    /// Further names, each with the SQL that it stands for.
    pub constants: BTreeMap<&'static str, String>,
}

impl Names {
    pub fn new(format: &Format) -> Self {
        let known =
            format.tables.iter().map(|(name, kind)| (name.clone(), kind.columns.keys().cloned().collect()));
        Self { known: known.collect(), tables: BTreeMap::new(), constants: BTreeMap::new() }
    }

    /// Replaces the names in braces. Other braces, as in a pattern or in JSON, stay as they are.
    pub fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut sql = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.sql_for(name)?, rest))) {
                Some((filled, rest)) => sql.extend([&filled, rest]),
                None => sql.extend(["{", piece]),
            }
        }
        sql
    }

    fn sql_for(&self, name: &str) -> Option<String> {
        let (name, form) = name.split_once(':').unwrap_or((name, ""));
        let (kind, column) = name.split_once('.').unwrap_or((MAIN_TABLE, name));
        let is_column = self.known.get(kind).is_some_and(|columns| columns.iter().any(|it| it == column));
        if name == column && (!is_column || matches!(form, "row" | "cells" | "table")) {
            return self.constants.get(name).cloned().or_else(|| self.table(name, form));
        }
        let title = self.tables.get(kind).and_then(|table| table.titles.get(column));
        is_column.then(|| match (title, form) {
            (None, _) => "NULL".to_owned(),
            (Some(title), "title") => quote_text(title),
            (Some(title), "first") => format!("first_entry({})", quote_name(title)),
            (Some(title), _) => quote_name(title),
        })
    }

    fn table(&self, kind: &str, form: &str) -> Option<String> {
        self.known.contains_key(kind).then(|| match (self.tables.get(kind), form) {
            (Some(_), "row") => "+rowid".to_owned(),
            (None, "row") => "NULL".to_owned(),
            (Some(table), "cells") => format!("cells.{}", quote_name(&format!("{kind}.{}", table.name))),
            (None, "cells") => NO_CELLS.to_owned(),
            (Some(table), _) => format!("{kind}.{}", quote_name(&table.name)),
            (None, _) => "(SELECT NULL WHERE false)".to_owned(),
        })
    }
}
