//! A listing as one customer's catalog has it.

use galley_find::Selector;
use galley_model::settings::Edition;
use galley_model::{Customer, Date, Diagnostic, Diagnostics};
use galley_plan::outline::Range;

use super::{CachedOutline, Excerpt, Placement, View};

impl View<'_> {
    /// Makes the excerpt for a placement with the customer's range, and with the price lists of their `edition`.
    pub fn excerpt_for(
        &mut self,
        customer: &Customer,
        edition: &Edition,
        at: &Placement,
        date: Date,
    ) -> Result<Excerpt, Diagnostics> {
        self.path(at)?;
        let selector =
            customer.only.as_ref().map(|_| Selector::new(self.plan.settings, self.store)).transpose()?;
        let ranges =
            Range::of_customer(customer, selector.as_ref(), self.store, &mut Diagnostics::default())?;
        let narrowed = (!ranges.is_empty()).then(|| CachedOutline {
            outline: ranges
                .iter()
                .fold(self.cached.outline.clone(), |outline, range| outline.narrowed(self.plan, range)),
            rows: self.cached.rows.clone(),
            problems: self.cached.problems.clone(),
        });
        let cached = narrowed.as_ref().unwrap_or(self.cached);
        let mut view = View { edition, cached, ranks: &mut *self.ranks, ..*self };
        view.path(at).map_err(|_| {
            let message = format!("`{}` is not in the range of the customer `{}`", at.item, customer.id);
            Diagnostic::error("not-listed", message, "choose another customer, or none").for_item(&at.item)
        })?;
        view.excerpt(at, date)
    }
}
