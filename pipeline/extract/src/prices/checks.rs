//! Checks the prices that an edition has chosen, for zeros, prices that have ended, and lists that gave no price.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::settings::{Comparison, Edition};
use galley_model::{Date, Diagnostic, Diagnostics, Kind, Place, Price, PriceList, Sku};
use galley_plan::{Plan, compares_with_itself};
use galley_store::Transaction;
use serde::{Deserialize, Serialize};

use super::derived::EditionDiscounts;

/// The most zero prices that are reported. Any others come up once those are corrected.
const MAX_ZEROS: usize = 20;

/// How many of an edition's SKUs are priced, restricted or without a price.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PriceCounts {
    pub priced: u64,
    pub restricted: u64,
    pub missing: u64,
    /// How many of the `priced` come from each of the edition's `price_lists`. The others are in no list.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lists: BTreeMap<PriceList, u64>,
    /// How many SKUs print with a former price or a list price.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub compared: u64,
    /// The printed price that ends first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_end: Option<PriceEnd>,
}

/// The last day on which a SKU's price is valid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PriceEnd {
    pub day: Date,
    pub sku: Sku,
}

#[derive(Default)]
pub struct PriceChecks {
    zeros: Vec<Price>,
    /// How many SKUs are on request because a price has ended, and the first such price.
    ended: Option<(u64, Price)>,
    /// The lists that have a valid price for some SKU, even if an earlier list has one too.
    pub valid_lists: BTreeSet<PriceList>,
    /// Whether the list that the edition compares with has a valid price for some SKU.
    pub has_compared_list: bool,
    /// The net prices that are above their list prices.
    below_net: TooHigh,
    /// The agreed prices that are above the price for a smaller quantity.
    pub rising: TooHigh,
    /// The customer's prices that are above those of the public edition.
    pub above_public: TooHigh,
}

/// How many prices are above one that they should not be above, and the first of them with that other price.
#[derive(Default)]
pub struct TooHigh(Option<(u64, [Price; 2])>);

impl TooHigh {
    pub fn note(&mut self, price: &Price, other: &Price) {
        self.0.get_or_insert_with(|| (0, [price.clone(), other.clone()])).0 += 1;
    }
}

impl PriceCounts {
    pub fn note_end(&mut self, printed: &Price) {
        if let Some(day) = printed.terms.as_ref().and_then(|terms| terms.valid_to)
            && self.first_end.as_ref().is_none_or(|first| day < first.day)
        {
            self.first_end = Some(PriceEnd { day, sku: printed.sku.clone() });
        }
    }

    /// Counts a SKU whose lines are compared with these prices.
    pub fn add_compared(&mut self, compared: &[Option<&Price>]) {
        self.compared += u64::from(compared.iter().any(Option::is_some));
    }

    pub fn add_priced(&mut self, first_line: &Price) {
        self.priced += 1;
        if let Some(list) = first_line.terms.as_ref().and_then(|terms| terms.list.as_ref()) {
            *self.lists.entry(list.clone()).or_default() += 1;
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl PriceChecks {
    pub fn note_compared(&mut self, own: &Price, other: &Price) {
        if other.amount < own.amount && other.amount.decimal().is_zero() {
            self.note_zero(other);
        } else if other.amount < own.amount {
            self.below_net.note(own, other);
        }
    }

    pub fn note_zero(&mut self, price: &Price) {
        if self.zeros.len() < MAX_ZEROS {
            self.zeros.push(price.clone());
        }
    }

    pub fn note_ended(&mut self, price: &Price) {
        self.ended.get_or_insert_with(|| (0, price.clone())).0 += 1;
    }

    /// The problems of single prices.
    pub fn of_prices(
        &self,
        plan: &Plan,
        edition: &Edition,
        store: &Transaction,
    ) -> Result<Diagnostics, Diagnostic> {
        let named = self.zeros.iter().chain(self.ended.iter().map(|(_, price)| price));
        let too_high = [&self.below_net, &self.rising, &self.above_public].into_iter().flat_map(|it| &it.0);
        let named = named.chain(too_high.map(|(_, [price, _])| price));
        let skus = BTreeSet::from_iter(named.map(|price| price.sku.clone()));
        let Some(currency) = edition.currency.as_ref().filter(|_| !skus.is_empty()) else {
            return Ok(Diagnostics::default());
        };
        let mut origins = store.price_origins(currency, &skus)?;
        if let Some(discounts) = EditionDiscounts::read(plan, edition, store)? {
            origins.extend(discounts.origins(&skus, store)?);
        }
        let place = |price: &Price| {
            origins.iter().find(|(_, row)| row == price).map_or_else(Place::default, |it| it.0.clone())
        };
        let zeros = self.zeros.iter().map(|price| {
            let sku = price.sku.as_str();
            let remedy = format!(
                "correct it, or remove the row for \"on request\"; if it is free, set `free = [{sku:?}]` under [prices] in galley.toml"
            );
            Diagnostic::error("price-zero", format!("{sku} would cost 0 {currency}"), remedy).at(place(price))
        });
        let ended = self.ended.iter().map(|(count, price)| {
            let day = price.terms.as_ref().and_then(|terms| terms.valid_to).unwrap_or_default();
            let others =
                if *count > 1 { format!("; {count} prices have ended in all") } else { String::new() };
            let message = format!(
                "the {currency} price of {} ended on {day}, so it prints as on request{others}",
                price.sku
            );
            let remedy = "load the price that follows it, or remove the row";
            Diagnostic::warning("price-expired", message, remedy).at(place(price))
        });
        let below_net = self.below_net.0.iter().map(|(count, [net, list])| {
            let others =
                if *count > 1 { format!("; {count} list prices are too low in all") } else { String::new() };
            let message = format!(
                "the list price of {} is {} {currency}, which is below its net price of {}{others}",
                list.sku, list.amount, net.amount
            );
            let remedy = "correct one of them, or swap the lists in `price_lists` and `compare`";
            Diagnostic::warning("list-below-net", message, remedy).at(place(net))
        });
        let others =
            |count: u64| if count > 1 { format!("; {count} SKUs have such a price") } else { String::new() };
        let rising = self.rising.0.iter().map(|(count, [price, before])| {
            let (sku, quantity) = (&price.sku, price.quantity());
            let message = format!(
                "{sku} costs {} {currency} from {quantity}, but only {} below that{}",
                price.amount,
                before.amount,
                others(*count)
            );
            let remedy =
                "discounts do not add up, so give the whole discount or the final price for this quantity";
            Diagnostic::warning("price-rises", message, remedy).at(place(price))
        });
        let above_public = self.above_public.0.iter().map(|(count, [own, public])| {
            let (sku, quantity) = (&own.sku, own.quantity().max(public.quantity()));
            let message = format!(
                "at a quantity of {quantity}, {sku} costs {} {currency}, and only {} in the public edition{}",
                own.amount, public.amount, others(*count)
            );
            let remedy = "agree a price or a discount for this quantity too, start the rule `from` the edition's list, or remove the row";
            Diagnostic::warning("above-public-price", message, remedy).at(place(own))
        });
        Ok(zeros.chain(ended).chain(below_net).chain(rising).chain(above_public).collect())
    }

    /// The problems of the edition as a whole, once all its SKUs have been priced.
    pub fn of_edition(
        &self,
        plan: &Plan,
        edition: &Edition,
        date: Date,
        counts: &PriceCounts,
    ) -> Vec<Diagnostic> {
        let (name, Some(currency)) = (edition.name.as_str(), &edition.currency) else { return Vec::new() };
        // In a store without any price, a product that has no package is not counted.
        let has_products = || plan.content.all().any(|(_, item)| item.kind == Kind::Product);
        if counts.priced == 0 && (counts.missing > 0 || (!plan.content.has_prices && has_products())) {
            let message = format!("nothing in the edition `{name}` has a {currency} price on {date}");
            let remedy =
                "load its prices, or build for another --date; an edition without `currency` prints none";
            return vec![
                plan.locate(Diagnostic::error("no-prices", message, remedy), &["editions", name, "currency"]),
            ];
        }
        let idle =
            edition.price_lists.iter().filter(|list| counts.priced > 0 && !self.valid_lists.contains(*list));
        let problems = idle.map(|list| {
            let message = format!(
                "the list `{list}` has no {currency} price for this catalog on {date}, so other prices would print in its place"
            );
            let remedy = format!("load its current prices, or take it out of the `price_lists` of `{name}`");
            let path = ["editions", name, "price_lists", list.as_str()];
            plan.locate(Diagnostic::error("empty-price-list", message, remedy), &path)
        });
        problems.chain(self.of_comparison(plan, edition, date, counts)).collect()
    }

    /// The problem of an edition that has `compare`, but no second price to print.
    fn of_comparison(
        &self,
        plan: &Plan,
        edition: &Edition,
        date: Date,
        counts: &PriceCounts,
    ) -> Option<Diagnostic> {
        let compare = edition
            .compare
            .as_ref()
            .filter(|_| counts.priced > 0 && counts.compared == 0 && !compares_with_itself(edition))?;
        let (name, currency) = (edition.name.as_str(), edition.currency.as_ref()?);
        let list =
            compare.list.as_ref().map_or("the unnamed list".to_owned(), |list| format!("the list `{list}`"));
        let problem = if self.has_compared_list {
            let higher = if compare.kind == Comparison::Was { "higher price" } else { "price" };
            let message =
                format!("{list} has no {higher} for the same quantity and basis as a price of `{name}`");
            let remedy = "check that the lists in `price_lists` and `compare` are the right way round, or remove `compare`";
            Diagnostic::warning("nothing-compared", message, remedy)
        } else if galley_plan::may_have_no_sale(edition) {
            return None;
        } else {
            let message = format!(
                "{list} has no {currency} price for this catalog on {date}, so there is nothing to compare with"
            );
            let remedy = format!("load its current prices, or remove the `compare` of `{name}`");
            Diagnostic::error("empty-price-list", message, remedy)
        };
        Some(plan.locate(problem, &["editions", name, "compare"]))
    }
}
