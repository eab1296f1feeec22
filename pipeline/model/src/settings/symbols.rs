//! The settings that print a value as a picture or a code: `[facts.TYPE.symbols]` and `package_barcodes`.

use serde::Deserialize;

use crate::{BarcodeKind, InvalidValue, PartName, Text, xml};

/// The pictures of one value, as paths under images/. A value may have none.
#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(from = "OneOrMany")]
pub struct SymbolFiles(pub Vec<Text>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a picture's file in quotes, a list of them, or `[]` for no picture")]
enum OneOrMany {
    One(Text),
    Many(Vec<Text>),
}

impl From<OneOrMany> for SymbolFiles {
    fn from(typed: OneOrMany) -> Self {
        let typed = match typed {
            OneOrMany::One(file) => vec![file],
            OneOrMany::Many(files) => files,
        };
        let files = typed.iter().filter(|file| !file.is_empty());
        let files = files.map(|file| Text::from(xml::storable(file).replace('\\', "/")));
        Self(Vec::from_iter(indexmap::IndexSet::<Text>::from_iter(files)))
    }
}

/// An entry of a publication's `package_barcodes`, such as `gtin` or `url|qr`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PackageBarcode {
    /// A column of `packages`, which may be `sku`.
    pub column: PartName,
    pub kind: BarcodeKind,
}

impl TryFrom<String> for PackageBarcode {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        let invalid = || {
            let expected = "a column of packages, alone or with `|barcode`, `|barcode:code128` or `|qr`";
            InvalidValue::new(&text, expected)
        };
        let placeholder = text.trim().trim_start_matches('{').trim_end_matches('}');
        let (column, filter) = placeholder.split_once('|').unwrap_or((placeholder, "barcode"));
        let kind = match filter.trim() {
            "barcode" => BarcodeKind::Automatic,
            "barcode:code128" => BarcodeKind::Code128,
            "qr" => BarcodeKind::Qr,
            _ => return Err(invalid()),
        };
        let column = Some(xml::name_from(column)).filter(|name| !name.is_empty()).ok_or_else(invalid)?;
        Ok(Self { column: PartName::new(column), kind })
    }
}
