use serde::Deserialize;

use crate::FactType;

/// `[data]`: what the files in data/ cannot say about themselves.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSettings {
    /// A WHATWG encoding label. A byte-order mark overrides it.
    pub encoding: Option<String>,
    /// Decides numbers such as `1,800` where the rest of their column does not.
    pub decimal: Option<DecimalMark>,
    /// Decides dates such as `01/02/2027` where the rest of their file does not.
    pub dates: Option<DateOrder>,
    /// Fact types and package columns whose values are never read as numbers.
    pub text: Vec<FactType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}
