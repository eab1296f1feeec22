//! Barcodes, as the kind of code and the text that a scanner reads from it. The typesetter draws the bars.

use crate::{Diagnostic, Text, quoted};

/// The lengths that a GTIN can have.
pub const GTIN_LENGTHS: [usize; 4] = [8, 12, 13, 14];
/// The most characters in a Code 128. A longer one is wider than the beam of a hand scanner.
const MAX_CODE_128_CHARS: usize = 48;
/// The most bytes in a QR code. A fuller one would have to be over 5 cm wide to scan.
const MAX_QR_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbology {
    Ean13,
    Ean8,
    UpcA,
    Code128,
    Qr,
}

/// The kind of code that a project asks for. For `Automatic`, the value decides the symbology.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BarcodeKind {
    /// EAN-13, EAN-8 or UPC-A for a GTIN, and Code 128 for any other value.
    Automatic,
    Code128,
    Qr,
}

/// A value that its symbology can hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Barcode {
    symbology: Symbology,
    value: Text,
}

impl Symbology {
    /// The attribute `type` of a `Barcode` element.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ean13 => "ean13",
            Self::Ean8 => "ean8",
            Self::UpcA => "upca",
            Self::Code128 => "code128",
            Self::Qr => "qr",
        }
    }
}

impl Barcode {
    /// Makes the code for a value, or says why there is none that would scan as that value.
    pub fn new(kind: BarcodeKind, value: &str) -> Result<Self, Diagnostic> {
        let value = value.trim();
        match kind {
            BarcodeKind::Qr => Self::qr(value),
            BarcodeKind::Code128 => Self::code_128(value),
            BarcodeKind::Automatic if is_rounded(value) => Err(invalid(
                format!("{} is a number that a spreadsheet has rounded", quoted(value)),
                "enter it again from its source, in a column formatted as text",
            )),
            BarcodeKind::Automatic => match gtin_digits(value) {
                Some(digits) => Self::gtin(&digits, value),
                None => Self::code_128(value),
            },
        }
    }

    pub fn symbology(&self) -> Symbology {
        self.symbology
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    fn gtin(digits: &str, typed: &str) -> Result<Self, Diagnostic> {
        if !has_gtin_check_digit(digits) {
            return Err(invalid(
                format!("{} has the length of a GTIN, but its check digit does not fit", quoted(typed)),
                "compare it with its source; if such values are not GTINs, write `barcode:code128`",
            ));
        }
        let (symbology, digits) = match (digits.len(), digits.strip_prefix('0')) {
            (8, _) => (Symbology::Ean8, digits),
            (12, _) => (Symbology::UpcA, digits),
            (13, _) => (Symbology::Ean13, digits),
            (_, Some(rest)) => (Symbology::Ean13, rest),
            // This is the GTIN of a carton, which no EAN can hold.
            (_, None) => (Symbology::Code128, digits),
        };
        Ok(Self { symbology, value: digits.into() })
    }

    fn code_128(value: &str) -> Result<Self, Diagnostic> {
        if let Some(c) = value.chars().find(|c| !matches!(c, ' '..='~')) {
            let code = u32::from(c);
            return Err(invalid(
                format!("{} has {} (U+{code:04X}), which Code 128 lacks", quoted(value), quoted(c)),
                "keep to ASCII letters, digits and punctuation, or print it with `qr`",
            ));
        }
        if value.len() > MAX_CODE_128_CHARS {
            return Err(invalid(
                format!("{} has over {MAX_CODE_128_CHARS} characters, too many for a barcode", quoted(value)),
                "shorten it, or print it with `qr`",
            ));
        }
        Ok(Self { symbology: Symbology::Code128, value: value.into() })
    }

    fn qr(value: &str) -> Result<Self, Diagnostic> {
        if value.len() > MAX_QR_BYTES {
            return Err(invalid(
                format!("{} has over {MAX_QR_BYTES} bytes, too many for a QR code", quoted(value)),
                "shorten it, or print the address of a page that has the text",
            ));
        }
        Ok(Self { symbology: Symbology::Qr, value: value.into() })
    }
}

/// Whether the last of these digits is the check digit that a GTIN would have after the others.
pub fn has_gtin_check_digit(digits: &str) -> bool {
    let digits = digits.chars().rev().filter_map(|c| c.to_digit(10));
    let weighted = digits.zip([1, 3].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    weighted.sum::<u32>().is_multiple_of(10)
}

/// The digits of a value that has the form of a GTIN. Spaces may group them. Hyphens may do so only in an ISBN, since
/// a product number such as `1234-5670` has to scan with its hyphen.
fn gtin_digits(value: &str) -> Option<Text> {
    let digits: Text = value.chars().filter(|c| !c.is_whitespace() && *c != '-').collect();
    let is_isbn = digits.len() == 13 && (value.starts_with("978-") || value.starts_with("979-"));
    let is_gtin = GTIN_LENGTHS.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_gtin && (is_isbn || !value.contains('-'))).then_some(digits)
}

/// Whether the value has the form of `4.00638E+12`.
fn is_rounded(value: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    value.split_once("E+").is_some_and(|(digits, exponent)| {
        !digits.is_empty() && is_number(digits) && exponent.parse::<u8>().is_ok()
    })
}

fn invalid(message: String, remedy: &str) -> Diagnostic {
    Diagnostic::error("invalid-barcode", message, remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn made(kind: BarcodeKind, value: &str) -> String {
        match Barcode::new(kind, value) {
            Ok(code) => format!("{} {}", code.symbology().as_str(), code.value()),
            Err(problem) => problem.message.clone(),
        }
    }

    #[test]
    fn the_value_decides_the_symbology() {
        for (value, expected) in [
            ("4006381333931", "ean13 4006381333931"),
            ("4 006381 333931", "ean13 4006381333931"),
            ("04006381333931", "ean13 4006381333931"),
            ("978-3-16-148410-0", "ean13 9783161484100"),
            ("036000291452", "upca 036000291452"),
            ("12345670", "ean8 12345670"),
            ("14006381333938", "code128 14006381333938"),
            ("1234-5670", "code128 1234-5670"),
            ("1234567", "code128 1234567"),
            (" AB 12/x ", "code128 AB 12/x"),
        ] {
            assert_eq!(made(BarcodeKind::Automatic, value), expected);
        }
        assert_eq!(made(BarcodeKind::Code128, "12345671"), "code128 12345671");
    }

    #[test]
    fn a_value_that_would_not_scan_as_itself_is_refused() {
        for (value, reason) in [
            ("4006381333932", "check digit"),
            ("04006381333932", "check digit"),
            ("12345671", "check digit"),
            ("4,00638E+12", "rounded"),
            ("Größe", "U+00F6"),
            ("a\tb", "U+0009"),
            (&"x".repeat(49), "over 48"),
        ] {
            assert!(made(BarcodeKind::Automatic, value).contains(reason), "{value}");
        }
        assert!(made(BarcodeKind::Automatic, &"x".repeat(48)).starts_with("code128"));
        assert!(made(BarcodeKind::Qr, &"é".repeat(500)).starts_with("qr"));
        assert!(made(BarcodeKind::Qr, &"é".repeat(501)).contains("over 1000"));
    }
}
