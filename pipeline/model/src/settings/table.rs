//! `[tables.NAME]`: table types and their widgets.

use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::Length;
use crate::{FieldName, InvalidValue, xml};

#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableType {
    pub columns: Vec<Column>,
    /// Whether a header part moves into the column title only when every non-empty cell has it.
    pub strict_headers: bool,
    pub widgets: Vec<Widget>,
    /// Whether the table goes across all the columns of the page.
    pub page_wide: bool,
    /// The column of the products' pictures, if the table has one.
    pub picture: Option<ColumnLook>,
    pub number: ColumnLook,
    pub name: ColumnLook,
    /// The column of the packages and their prices.
    pub price: ColumnLook,
}

#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// The column's title, as a phrase key or literal text. The default is the label of its content.
    pub title: Option<String>,
    /// The transform or fact type that fills the column.
    pub transform: FieldName,
    pub group: Option<String>,
    pub width: Option<ColumnWidth>,
    pub align: Option<ColumnAlign>,
    pub class: Option<ColumnClass>,
}

/// The settings that any column takes, including those that Galley adds to a table itself.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a column's settings, such as `{ width = \"15mm\" }` or `{}`"
)]
pub struct ColumnLook {
    pub title: Option<String>,
    /// The head that it shares with the neighbors that have the same, as a phrase key or literal text.
    pub group: Option<String>,
    pub width: Option<ColumnWidth>,
    pub align: Option<ColumnAlign>,
    pub class: Option<ColumnClass>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum ColumnWidth {
    Fixed(Length),
    /// A part of the table's width, in thousandths.
    Part(u32),
}

/// In a book that reads from the right, `Left` and `Right` change places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnAlign {
    #[serde(alias = "start")]
    Left,
    #[serde(alias = "centre")]
    Center,
    #[serde(alias = "end")]
    Right,
    /// The cells line up on the language's decimal mark.
    Decimal,
}

/// The name by which the page style selects a column's cells, as in `entry.NAME`.
#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct ColumnClass(pub String);

impl Column {
    pub fn look(&self) -> ColumnLook {
        let Self { title, group, width, align, class, transform: _ } = self.clone();
        ColumnLook { title, group, width, align, class }
    }
}

impl TryFrom<String> for ColumnWidth {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        let width = match text.trim().strip_suffix('%') {
            Some(percent) => (percent.trim_end().parse::<f64>().ok())
                .filter(|percent| (1.0..=100.0).contains(percent))
                .map(|percent| Self::Part((percent * 10.0).round() as u32)),
            None => text.parse().ok().filter(|it: &Length| it.centipoints() > 0).map(Self::Fixed),
        };
        width.ok_or_else(|| InvalidValue::new(&text, "a width such as \"15mm\", or from \"1%\" to \"100%\""))
    }
}

/// Writes the width as a CALS `colwidth`.
impl fmt::Display for ColumnWidth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(length) => write!(f, "{}pt", f64::from(length.centipoints()) / 100.0),
            Self::Part(thousandths) => write!(f, "{}%", f64::from(*thousandths) / 10.0),
        }
    }
}

impl TryFrom<String> for ColumnClass {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        if text.is_empty() || !text.chars().all(|c| c != '.' && xml::is_name_char(c)) {
            return Err(InvalidValue::new(&text, "one word of letters, digits, `-` and `_`"));
        }
        Ok(Self(text))
    }
}

/// A rearrangement of a built table, which galley-extract applies. Options name a column by the field that fills it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(remote = "Self", tag = "widget", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Widget {
    DropEmptyColumns {},
    MergeEqualCells {
        /// The columns to merge. An empty list means all of the table type's columns.
        #[serde(default)]
        columns: Vec<FieldName>,
    },
    LiftConstantColumns {
        #[serde(default)]
        columns: Vec<FieldName>,
    },
    SortRows {
        /// The column to sort by. The default is the table type's first.
        column: Option<FieldName>,
        #[serde(default)]
        descending: bool,
    },
    GroupRows {
        column: Option<FieldName>,
    },
    AlignDecimals {
        #[serde(default)]
        columns: Vec<FieldName>,
    },
    Fold {
        /// How many copies stand side by side.
        #[serde(default = "default_fold_times")]
        times: u8,
        /// A table with fewer rows stays as it is.
        #[serde(default)]
        min_rows: usize,
    },
    Pivot {
        column: FieldName,
    },
    /// A pivot whose cells mark the variants that exist, under the price that they share.
    Matrix {
        column: FieldName,
    },
    Transpose {},
}

fn default_fold_times() -> u8 {
    2
}

/// A widget is its name alone, or a table with `widget` and options.
impl<'de> Deserialize<'de> for Widget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = match toml::Value::deserialize(deserializer)? {
            name @ toml::Value::String(_) => toml::Table::from_iter([("widget".to_owned(), name)]).into(),
            table => table,
        };
        match Self::deserialize(value).map_err(|error| D::Error::custom(error.message()))? {
            Self::Fold { times: ..2 | 9.., .. } => Err(D::Error::custom("`times` must be from 2 to 8")),
            widget => Ok(widget),
        }
    }
}

impl Widget {
    /// Reads an outline row's `widgets` cell: a list as in galley.toml, which needs no brackets or quotes.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, InvalidValue> {
        let list = match text.trim() {
            list if list.starts_with('[') => list.parse::<toml::Value>(),
            items => {
                // Widgets with options are inline tables. The bare names between them need quotes to be TOML.
                let pieces = items
                    .split_inclusive('}')
                    .map(|piece| piece.split_at(piece.find('{').unwrap_or(piece.len())));
                let quoted = pieces.flat_map(|(names, table)| {
                    let names = names.split([',', ';', ' ', '"', '\'']).filter(|name| !name.is_empty());
                    names.map(|name| format!("'{name}'")).chain((!table.is_empty()).then(|| table.to_owned()))
                });
                format!("[{}]", Vec::from_iter(quoted).join(",")).parse()
            }
        };
        list.and_then(toml::Value::try_into).map_err(|error| {
            InvalidValue::new(
                text,
                format!("widgets as in `fold, align-decimals` ({})", error.message().trim()),
            )
        })
    }

    /// Returns the columns that the widget's options name.
    pub fn named_columns(&self) -> &[FieldName] {
        match self {
            Self::DropEmptyColumns {} | Self::Fold { .. } | Self::Transpose {} => &[],
            Self::MergeEqualCells { columns }
            | Self::LiftConstantColumns { columns }
            | Self::AlignDecimals { columns } => columns,
            Self::SortRows { column, .. } | Self::GroupRows { column } => column.as_slice(),
            Self::Pivot { column } | Self::Matrix { column } => std::slice::from_ref(column),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_lists_widgets_by_name_or_with_options() {
        let fold = Widget::Fold { times: 2, min_rows: 0 };
        assert_eq!(
            Widget::parse_list("fold; drop-empty-columns").unwrap(),
            [fold.clone(), Widget::DropEmptyColumns {}]
        );
        let listed = Widget::parse_list("{ widget = 'pivot', column = 'size' }, fold").unwrap();
        assert_eq!(listed, [Widget::Pivot { column: "size".into() }, fold]);
        assert!(Widget::parse_list("pivot").unwrap_err().expected.contains("missing field `column`"));
    }

    #[test]
    fn a_width_is_a_length_or_a_percentage() {
        let width = |text: &str| ColumnWidth::try_from(text.to_owned()).ok().map(|it| it.to_string());
        assert_eq!(["1in", "12.5 %"].map(width), [Some("72pt".into()), Some("12.5%".into())]);
        assert_eq!(["0mm", "0%", "101%", "NaN%", "wide"].map(width), [None, None, None, None, None]);
    }
}
