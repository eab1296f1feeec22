//! The formats of picture files, which are told by their first bytes and never by their names.

use memchr::memmem::find;
use serde::{Deserialize, Serialize};

use crate::Unusable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Jpeg,
    Png,
    Gif,
    Webp,
    Tiff,
    Svg,
    Pdf,
}

/// A PDF file may have this many bytes before its signature.
const PDF_PREAMBLE: usize = 1024;

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self, Unusable> {
        Ok(match bytes {
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [b'G', b'I', b'F', b'8', ..] => Self::Gif,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::Webp,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            _ if is_svg(bytes) => Self::Svg,
            _ if find(&bytes[..bytes.len().min(PDF_PREAMBLE)], b"%PDF-").is_some() => Self::Pdf,
            [] => return Err(Unusable::unreadable("it is empty")),
            _ => return Err(Unusable::unreadable("it is not a picture in a format that Galley reads")),
        })
    }

    pub fn extension(self) -> &'static str {
        self.names().0
    }

    pub fn media_type(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Jpeg => ("jpg", "image/jpeg"),
            Self::Png => ("png", "image/png"),
            Self::Gif => ("gif", "image/gif"),
            Self::Webp => ("webp", "image/webp"),
            Self::Tiff => ("tif", "image/tiff"),
            Self::Svg => ("svg", "image/svg+xml"),
            Self::Pdf => ("pdf", "application/pdf"),
        }
    }
}

fn is_svg(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(bytes, [0xFF, 0xFE, b'<', 0, ..] | [0xFE, 0xFF, 0, b'<', ..]);
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    is_utf16 || (text.starts_with(b"<") && find(text, b"svg").is_some())
}
