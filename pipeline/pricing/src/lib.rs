//! Makes price lists from other lists, by the rules of the table `discounts`.
//!
//! Derived prices are never stored, since each of hundreds of customers may have a list. A reader names the lists that
//! it wants, and [`Discounts`] holds their `rules`. `derive` applies those to one SKU's prices, and `amount` does the
//! arithmetic. The results are ordinary prices with periods and quantities, so they do not depend on the day.
//!
//! `check` finds the faults in the rules, and `table` gives queries the given and the derived prices as one table.
//! `agreements`, `private`, `titles` and `unused` keep what is agreed with customers from being lost or shown.

mod agreements;
mod amount;
pub mod check;
mod derive;
mod private;
mod rules;
mod table;
pub mod titles;
mod unused;

pub use agreements::Agreements;
pub use derive::{Derived, Offered};
pub use private::{knows_customers, private_lists, public_lists};
pub use rules::Discounts;
pub use table::PriceTable;
pub use unused::unused_agreements;

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
