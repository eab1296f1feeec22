//! The order of names in a catalog and its indexes.

mod chemical;
mod headings;
mod hill;

use std::borrow::Cow;

use galley_model::{FilingOrder, Language, Text};
use icu_collator::options::{CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use smallvec::SmallVec;

use crate::{NumberFormat, quantity};
use headings::Headings;

type Bytes = SmallVec<[u8; 48]>;

/// The key by which a name is sorted. Keys compare only within one `Filing`, and must not be stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SortKey(Bytes);

/// Ends a part of a key. It is below every byte of a collation key.
const END: u8 = 0;
/// Starts the key of a term that is no formula or CAS number, so that it files after those that are.
const IRREGULAR: u8 = u8::MAX;

/// One filing order in one language. Make it once and share it.
#[derive(Debug)]
pub struct Filing {
    order: FilingOrder,
    collator: CollatorBorrowed<'static>,
    headings: Headings,
    decimal_mark: char,
    is_japanese: bool,
}

impl Filing {
    pub fn new(language: &Language, order: FilingOrder) -> Self {
        // In chemical order, locants count for more than case does.
        let strength = if order == FilingOrder::Chemical { Strength::Secondary } else { Strength::Tertiary };
        Self {
            order,
            collator: collator(language, strength, CollationNumericOrdering::True),
            headings: Headings::new(language),
            decimal_mark: NumberFormat::new(language).decimal_mark(),
            is_japanese: language.primary() == "ja",
        }
    }

    pub fn key(&self, name: &str) -> SortKey {
        let name = collapse_spaces(name);
        let mut key = Bytes::new();
        match self.order {
            FilingOrder::Alphabetical => {
                key.extend(self.headings.shared_letter(&name));
                if name.contains(quantity::starts_number) {
                    self.collate(&quantity::with_whole_sizes(&name, self.decimal_mark), &mut key);
                } else {
                    self.collate(&name, &mut key);
                }
            }
            FilingOrder::Chemical => {
                let parts = chemical::split(&name);
                key.extend(self.headings.shared_letter(&parts.letters));
                self.collate(&parts.letters, &mut key);
                key.push(END);
                key.extend_from_slice(&parts.tie_breakers);
            }
            FilingOrder::Hill => key = hill::key(&name).unwrap_or_else(|| self.irregular_key(&name)),
            FilingOrder::Cas => key = cas_key(&name).unwrap_or_else(|| self.irregular_key(&name)),
        }
        // Two spellings that file alike must not mingle, or an index would list each of them twice.
        if self.order != FilingOrder::Alphabetical {
            key.push(END);
            key.extend_from_slice(name.as_bytes());
        }
        SortKey(key)
    }

    /// The key of a code, such as a SKU. Its digits are whole numbers, and its letters are no units.
    pub fn code_key(&self, code: &str) -> SortKey {
        if self.order != FilingOrder::Alphabetical {
            return self.key(code);
        }
        let mut key = Bytes::new();
        self.collate(&collapse_spaces(code), &mut key);
        SortKey(key)
    }

    /// The letter that `name` files under. Formulas, CAS numbers and names before all letters have none.
    pub fn heading(&self, name: &str) -> Option<Text> {
        match self.order {
            FilingOrder::Alphabetical => self.headings.of(&collapse_spaces(name)),
            FilingOrder::Chemical => self.headings.of(&chemical::split(&collapse_spaces(name)).letters),
            FilingOrder::Hill | FilingOrder::Cas => None,
        }
    }

    /// Whether the name has kanji, which cannot be filed without their reading.
    pub fn needs_reading(&self, name: &str) -> bool {
        self.is_japanese
            && matches!(self.order, FilingOrder::Alphabetical | FilingOrder::Chemical)
            && name.chars().any(headings::is_han)
    }

    fn collate(&self, text: &str, key: &mut Bytes) {
        let Ok(()) = self.collator.write_sort_key_to(text, key);
    }

    fn irregular_key(&self, name: &str) -> Bytes {
        let mut key = Bytes::from_slice(&[IRREGULAR]);
        self.collate(name, &mut key);
        key
    }
}

fn collator(
    language: &Language,
    strength: Strength,
    numeric: CollationNumericOrdering,
) -> CollatorBorrowed<'static> {
    let mut preferences = CollatorPreferences::from(&crate::icu_locale(language));
    preferences.numeric_ordering = Some(numeric);
    let mut options = CollatorOptions::default();
    options.strength = Some(strength);
    CollatorBorrowed::try_new(preferences, options).unwrap_or_else(|_| CollatorBorrowed::new_root(options))
}

/// The name with one plain space between its words and none around them.
fn collapse_spaces(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    if name.contains("  ") || name.contains(|c: char| c != ' ' && c.is_whitespace()) {
        name.split_whitespace().collect::<Vec<_>>().join(" ").into()
    } else {
        name.into()
    }
}

fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2014}' | '−')
}

/// Makes the key of a CAS number. Its last two groups have fixed widths, so its digits compare as one number.
fn cas_key(name: &str) -> Option<Bytes> {
    let digits: Text = name.chars().filter(|&c| !is_hyphen(c) && c != ' ').collect();
    let number: u64 = digits.parse().ok()?;
    Some([END].into_iter().chain(number.to_be_bytes()).collect())
}
