//! Verifies check digits, and guesses what a spreadsheet has done to a number that fails.

use chrono::Datelike;
use galley_model::barcode::{GTIN_LENGTHS, has_gtin_check_digit};
use galley_model::settings::Check;
use galley_model::{Diagnostic, Text, quoted};

use super::date::Dates;
use super::{is_digits, narrowed, number};
use crate::Result;

/// Verifies a value, and returns it in its standard spelling.
pub fn verify(check: Check, typed: &str) -> Result<Text> {
    let text = narrowed(typed).replace(char::is_whitespace, "");
    let (code, name, fault) = match check {
        Check::Cas => ("invalid-cas", "a CAS number", cas_fault(&text, typed)),
        Check::Gtin => ("invalid-gtin", "a GTIN", gtin_fault(&text)),
    };
    match fault {
        None => Ok(text.into()),
        Some((reason, remedy)) => {
            Err(Diagnostic::error(code, format!("{} is not {name}: {reason}", quoted(typed)), remedy))
        }
    }
}

/// Why a value fails and the remedy, or `None` if it passes.
type Fault = Option<(&'static str, String)>;

fn wrong_digit() -> Fault {
    Some((
        "its check digit does not fit",
        "compare it with its source; a digit is wrong or two are swapped".into(),
    ))
}

fn cas_fault(text: &str, typed: &str) -> Fault {
    match cas_passes(text) {
        Some(true) => return None,
        Some(false) => return wrong_digit(),
        None => {}
    }
    let dates = Dates::new(None).read(typed);
    let originals = dates.iter().flat_map(|(_, date)| {
        [date.year() % 100, date.year()].map(|year| format!("{year}-{:02}-{}", date.month(), date.day()))
    });
    let originals: Vec<_> = originals.filter(|number| cas_passes(number) == Some(true)).map(quoted).collect();
    if originals.is_empty() {
        return Some(("it has another form", "write it as in `7732-18-5`".into()));
    }
    let remedy = format!("write {}, and format the column as text", originals.join(" or "));
    Some(("a spreadsheet seems to have turned it into a date", remedy))
}

/// Whether the check digit fits. Returns `None` if the text does not have the form of a CAS number.
fn cas_passes(text: &str) -> Option<bool> {
    let pieces: Vec<&str> = text.split('-').collect();
    let [first, second, last] = pieces[..] else { return None };
    let has_form = (2..=7).contains(&first.len()) && second.len() == 2 && last.len() == 1;
    (has_form && pieces.iter().all(|piece| is_digits(piece))).then(|| {
        let sum: u32 = digits_from_right(text).zip(0..).map(|(digit, weight)| digit * weight).sum();
        digits_from_right(last).eq([sum % 10])
    })
}

fn gtin_fault(text: &str) -> Fault {
    if number::is_rounded_code(text) {
        let remedy = "enter it again from its source, in a column formatted as text";
        return Some(("a spreadsheet has rounded it", remedy.into()));
    }
    let length = GTIN_LENGTHS.into_iter().find(|length| *length >= text.len()).filter(|_| is_digits(text));
    match length.map(|length| (length, has_gtin_check_digit(text))) {
        Some((length, true)) if length == text.len() => None,
        Some((length, false)) if length == text.len() => wrong_digit(),
        Some((length, true)) => {
            let remedy = format!("write `{text:0>length$}`, and format the column as text");
            Some(("a spreadsheet seems to have dropped its leading zeros", remedy))
        }
        _ => Some(("it has another form", "write its 8, 12, 13 or 14 digits".into())),
    }
}

fn digits_from_right(text: &str) -> impl Iterator<Item = u32> {
    text.chars().rev().filter_map(|c| c.to_digit(10))
}
