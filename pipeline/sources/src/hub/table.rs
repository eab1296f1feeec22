//! What a source says about one of its tables.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Table {
    /// As its source knows it: quoted for a database, and as listed for files.
    pub address: String,
    pub columns: Vec<Column>,
    /// The positions of the decimal columns that are known to hold only integers.
    pub whole: Vec<usize>,
    /// The positions of a page wrapper's inputs, whose values go into its requests.
    pub inputs: Vec<usize>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The expression that gives its value in the source's own SQL.
    #[serde(skip)]
    pub sql: String,
    #[serde(skip)]
    pub matching: Matching,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ColumnType")]
pub enum Kind {
    Integer,
    /// Text that compares by its value wherever it is a number.
    Decimal,
    Real,
    Text,
    Date,
    Binary,
    /// SQLite's affinity of that name.
    Numeric,
    /// A SQLite column without a type.
    Any,
}

/// The values for which the source finds at least the rows that the hub would.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    All,
    /// Its character set may lack the other characters.
    Ascii,
    Nothing,
}

impl Table {
    /// As it is for a hub that reaches it through others.
    #[must_use]
    pub fn relayed(self, name: &str) -> Self {
        Self { address: name.to_owned(), columns: self.plain_columns(), ..self }
    }

    /// As they are in the hub's own database.
    pub fn plain_columns(&self) -> Vec<Column> {
        self.columns.iter().map(|column| Column::new(&column.name, column.kind)).collect()
    }
}

impl Column {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, sql: quote_name(name), matching: Matching::All }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Decimal => "decimal",
            Self::Real => "real",
            Self::Text => "text",
            Self::Date => "date",
            Self::Binary => "binary",
            Self::Numeric => "numeric",
            Self::Any => "any",
        }
    }

    /// Whether SQLite turns text that is compared with it into a number.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Real | Self::Numeric)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Decimal | Self::Date)
    }
}

pub fn quote_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
