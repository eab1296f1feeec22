//! What differs by language and country: filing orders, capitals, number and price formats, and Galley's own words.

mod case;
mod date;
mod filing;
mod number;
mod price;
mod quantity;
mod words;

pub use case::{Capitals, Case, change_case};
pub use date::DateFormat;
pub use filing::{Filing, SortKey};
pub use number::NumberFormat;
pub use price::PriceFormat;
pub use quantity::Quantity;
pub use words::{Phrases, WebWord, Word};

use galley_model::Language;
use icu_locale::Locale;

/// Converts the longest prefix of the tag that ICU can read. If there is none, the result is ICU's root locale.
fn icu_locale(language: &Language) -> Locale {
    language.and_broader().find_map(|tag| tag.as_str().parse().ok()).unwrap_or(Locale::UNKNOWN)
}
