//! Goes through the customers of one edition, range by range.

use galley_extract::{Outline, Plan, Pricing, PrintedSkus, Quotes, Range, Selector};
use galley_model::{Customer, Diagnostic, Diagnostics, Price, Sku};
use galley_store::Transaction;
use rayon::prelude::*;

use super::Order;
use crate::build::context::Build;

/// At most this many ranges are in memory at once.
const MOST_AT_ONCE: usize = 4;

/// What all the customers of one edition are made from.
pub struct WholeEdition<'a> {
    pub build: &'a Build<'a>,
    pub plan: &'a Plan<'a>,
    pub store: &'a Transaction,
    pub outline: Outline,
    /// The prices in the edition's currency, before any discount.
    given: Vec<Price>,
}

/// The outline of a range, with the warnings about its filter.
pub type Narrowed = Result<(Outline, Diagnostics), Diagnostics>;

impl<'a> WholeEdition<'a> {
    /// Reads the edition of `order`.
    pub fn new(
        build: &'a Build<'a>,
        plan: &'a Plan<'a>,
        store: &'a Transaction,
        order: &Order,
    ) -> Result<Self, Diagnostics> {
        let given =
            order.public.currency.as_ref().map(|it| store.prices(it)).transpose()?.unwrap_or_default();
        Ok(Self { build, plan, store, outline: Outline::build(plan, &order.public.base)?, given })
    }

    /// Calls `work` for each run of `orders` that has one range, and joins the results in their order. It takes a few
    /// ranges side by side, and calls `between` after each such step with the number of customers that are done.
    pub fn by_range<T: Send>(
        &self,
        orders: &[&Order],
        work: impl Fn(Narrowed, &[&Order]) -> Vec<T> + Sync,
        mut between: impl FnMut(usize),
    ) -> Result<Vec<T>, Diagnostics> {
        let has_filters = orders.iter().any(|order| order.customer.only.is_some());
        let selector =
            has_filters.then(|| Selector::new(&self.build.project.settings, self.store)).transpose()?;
        let groups = Vec::from_iter(orders.chunk_by(|a, b| a.range_key() == b.range_key()));
        let mut results = Vec::new();
        for groups in groups.chunks(rayon::current_num_threads().min(MOST_AT_ONCE)) {
            let ranges =
                Vec::from_iter(groups.iter().map(|group| self.ranges(&group[0].customer, selector.as_ref())));
            let done = ranges.into_par_iter().zip(groups).map(|(ranges, group)| {
                work(ranges.and_then(|(ranges, warnings)| Ok((self.narrowed(&ranges)?, warnings))), group)
            });
            results.extend(done.collect::<Vec<_>>().into_iter().flatten());
            between(results.len());
        }
        Ok(results)
    }

    /// The customer's filter and assortment, if they have them, with the warnings about the filter.
    fn ranges(
        &self,
        customer: &Customer,
        selector: Option<&Selector>,
    ) -> Result<(Vec<Range>, Diagnostics), Diagnostics> {
        let mut warnings = Diagnostics::default();
        Ok((Range::of_customer(customer, selector, self.store, &mut warnings)?, warnings))
    }

    fn narrowed(&self, ranges: &[Range]) -> Result<Outline, Diagnostic> {
        let outline =
            ranges.iter().fold(self.outline.clone(), |outline, range| outline.narrowed(self.plan, range));
        if ranges.is_empty() || outline.has_products() {
            return Ok(outline);
        }
        let remedy = "correct `only` or the rows of `assortments`, or take the customer out of the table";
        Err(Diagnostic::error("empty-range", "the edition has no product of the customer's range", remedy))
    }

    /// Works out a customer's prices for the SKUs of their range.
    pub fn quote(&self, order: &Order, skus: &PrintedSkus, withheld: &[Sku]) -> Result<Quotes, Diagnostics> {
        let (plan, date) = (self.plan, self.build.options.date);
        let pricing = Pricing { plan, skus, edition: &order.edition, date, withheld, is_published: false };
        pricing.quote(order.public, &self.given, self.store)
    }
}
