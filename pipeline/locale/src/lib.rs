//! What differs by language and country: filing orders, number and price formats, and Galley's own words.

mod filing;
mod number;
mod price;
mod words;

pub use filing::{Filing, SortKey};
pub use number::NumberFormat;
pub use price::PriceFormat;
pub use price::minor_units;
pub use words::{Phrases, WebWord, Word};

use galley_model::Language;
use icu_locale::Locale;

/// The longest start of the tag that ICU can read, or else its root locale.
fn icu_locale(language: &Language) -> Locale {
    language.and_broader().find_map(|tag| tag.as_str().parse().ok()).unwrap_or(Locale::UNKNOWN)
}
