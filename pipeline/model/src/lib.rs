//! Galley's shared vocabulary: items, facts, money, settings, diagnostics, and the safe replacing of files.
//!
//! Every other crate depends on this one. Only the module `file` does I/O.

pub mod barcode;
mod codes;
pub mod currency;
mod customer;
mod diagnostic;
mod discount;
mod fact;
pub mod file;
mod fingerprint;
pub mod formula;
mod ids;
pub mod limits;
pub mod measure;
mod money;
mod picture_address;
mod records;
pub mod settings;
pub mod status;
mod symbol_font;
mod text;
pub mod title;
mod translatable;
pub mod xml;

pub use chrono::NaiveDate as Date;
pub use compact_str::CompactString as Text;
pub use rust_decimal::Decimal;

pub use barcode::{Barcode, BarcodeKind, Symbology};
pub use codes::{Country, Currency, InvalidValue, Language};
pub use customer::Customer;
pub use diagnostic::{Diagnostic, Diagnostics, Excerpt, Place, Severity, closest, quoted};
pub use discount::{Discount, Goods, Rounding};
pub use fact::{Fact, FactInfo, FactValue};
pub use fingerprint::{Fingerprint, Fingerprinter};
pub use ids::*;
pub use money::{Money, plain_decimal};
pub use picture_address::{FETCHED_FOLDER, PictureAddress};
pub use records::*;
pub use settings::Settings;
pub use symbol_font::SymbolFont;
pub use text::{Inline, Numerals, RichText, Symbol, TableCell, Tag, is_line_end};
pub use translatable::{Stale, TextKey, Translatable, has_words, is_stale};

/// Locks a mutex even if it is poisoned, so that one task's panic does not make every later user of the mutex fail.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
