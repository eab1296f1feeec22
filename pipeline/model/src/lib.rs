//! Galley's shared vocabulary: items, facts, money, settings and diagnostics. Its only I/O is in `file`.

mod codes;
mod diagnostic;
mod fact;
pub mod file;
mod fingerprint;
pub mod formula;
mod ids;
pub mod limits;
mod money;
mod records;
pub mod settings;
mod text;
mod translatable;
pub mod xml;

pub use chrono::NaiveDate as Date;
pub use compact_str::CompactString as Text;
pub use rust_decimal::Decimal;

pub use codes::{Country, Currency, InvalidValue, Language};
pub use diagnostic::{Diagnostic, Diagnostics, Excerpt, Place, Severity, closest};
pub use fact::{Fact, FactInfo, FactValue};
pub use fingerprint::{Fingerprint, Fingerprinter};
pub use ids::*;
pub use money::{Money, plain_decimal};
pub use records::*;
pub use settings::Settings;
pub use text::{Inline, Numerals, RichText, TableCell, Tag, is_line_end};
pub use translatable::{TextKey, Translatable};

/// Work that panics fails by itself, and does not shut out all later users of the mutex.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
