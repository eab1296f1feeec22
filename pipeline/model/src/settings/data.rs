use serde::Deserialize;

/// `[data]`: what the files in data/ cannot say about themselves.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSettings {
    /// A WHATWG encoding label. A byte-order mark overrides it.
    pub encoding: Option<String>,
    pub decimal: Option<DecimalMark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}
