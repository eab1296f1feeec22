//! Makes price lists from other lists, by the rules of the table `discounts`.
//!
//! Derived prices are never stored, since each of hundreds of customers may have a list. A reader names the lists that
//! it wants, and [`Discounts`] holds their `rules`. `derive` applies those to one SKU's prices, and `amount` does the
//! arithmetic. The results are ordinary prices with periods and quantities, so they do not depend on the day.
//!
//! `check` finds the faults in the rules, and `table` gives queries the given and the derived prices as one table.

mod amount;
pub mod check;
mod derive;
mod rules;
mod table;

pub use derive::{Derived, Offered};
pub use rules::Discounts;
pub use table::{PriceTable, private_lists, public_lists};

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
