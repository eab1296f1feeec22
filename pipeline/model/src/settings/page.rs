use serde::Deserialize;

/// `[page]`: the shape of the proof.
#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PageSettings {
    pub size: Option<String>,
    pub margin: Option<String>,
    pub columns: Option<u8>,
    pub font_size: Option<String>,
    pub line_height: Option<String>,
}
