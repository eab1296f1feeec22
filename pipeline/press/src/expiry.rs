//! Refuses prices that have expired. Weeks can pass between a build and the press.

use galley_model::{Date, Diagnostic, Diagnostics};
use galley_review::history::{PricesEnd, Run, RunEdition};

pub fn check<'a>(
    run: &Run,
    editions: impl Iterator<Item = &'a RunEdition>,
    today: Date,
    warnings: &mut Diagnostics,
) -> Result<(), Diagnostics> {
    let mut problems = Diagnostics::default();
    // Every price of a run is valid on the run's own day.
    for edition in editions.filter(|edition| run.date < today && edition.currency.is_some()) {
        match &edition.prices_end {
            PricesEnd::After { day, sku } if *day < today => {
                let message = format!(
                    "`{}` has prices that have ended; the first was that of {sku}, valid until {day}",
                    edition.name
                );
                let remedy =
                    "build and approve a run with today's prices; to print these, add --allow-expired";
                problems
                    .push(Diagnostic::error("press-prices-expired", message, remedy).at(run.record_place()));
            }
            PricesEnd::Unknown => {
                let message = format!(
                    "run {} has the prices of {}, and does not record when they end",
                    run.id, run.date
                );
                let remedy = "check that they still hold, or build and approve again";
                warnings.push(
                    Diagnostic::warning("press-prices-unchecked", message, remedy).at(run.record_place()),
                );
            }
            PricesEnd::After { .. } | PricesEnd::Never => {}
        }
    }
    problems.or(())
}
