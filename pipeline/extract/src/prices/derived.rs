//! Adds the prices that discounts make for an edition, and says where each price comes from.

use std::borrow::Cow;
use std::collections::BTreeSet;

use galley_model::settings::Edition;
use galley_model::{Country, Currency, Date, Decimal, Diagnostic, Place, Price, PriceList, Sku, Territory};
use galley_plan::Plan;
use galley_plan::content::ItemIndex;
use galley_pricing::{Derived, Discounts, Offered};
use galley_store::Transaction;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::choose::PriceChooser;
use super::{PrintedSkus, take_prices};

/// The discounts of the lists that one edition names.
pub struct EditionDiscounts<'a> {
    plan: &'a Plan<'a>,
    edition: &'a Edition,
    currency: &'a Currency,
    discounts: Discounts,
}

/// What the choice among an edition's prices has to know of those that discounts made.
#[derive(Default)]
pub struct Derivation {
    /// Those of the edition's `price_lists` that have rules.
    pub lists: Vec<PriceList>,
    /// The prices that a surcharge went into, and that are therefore meant to be high.
    pub surcharged: FxHashSet<Price>,
}

/// One printed price, with the steps that lead to it.
#[derive(Serialize)]
pub struct ExplainedPrice {
    pub sku: Sku,
    pub currency: Currency,
    pub min_quantity: Option<String>,
    /// The price that the data gives, and then what each rule makes of the one before.
    pub steps: Vec<PriceStep>,
}

#[derive(Serialize)]
pub struct PriceStep {
    pub amount: String,
    pub list: Option<String>,
    /// What a rule did. It is `None` for a price that the data gives.
    pub working: Option<String>,
    pub place: Place,
}

impl<'a> EditionDiscounts<'a> {
    /// Returns `None` if no rule makes a list of the edition.
    pub fn read(
        plan: &'a Plan,
        edition: &'a Edition,
        store: &Transaction,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(currency) = &edition.currency else { return Ok(None) };
        let discounts = Discounts::read(store, edition.named_lists())?;
        Ok((!discounts.is_empty()).then_some(Self { plan, edition, currency, discounts }))
    }

    fn derive(&self, sku: &Sku, item: ItemIndex, given: &[Price]) -> Result<Vec<Derived<'_>>, Diagnostic> {
        let content = self.plan.content;
        let items = Vec::from_iter(content.self_and_ancestors(item).map(|it| &content.item(it).id));
        let country = self.edition.price_country.as_ref().map_or(Territory::NO_COUNTRY, Country::as_str);
        self.discounts.derive(Offered { sku, items: &items, given, currency: self.currency, country })
    }

    fn derivation(&self) -> Derivation {
        let lists = self.edition.price_lists.iter().filter(|list| self.discounts.makes(list));
        Derivation { lists: lists.cloned().collect(), ..Derivation::default() }
    }

    /// Whether a price may print. Below the quantities of its rules, one of `price_lists` gives way to the next.
    fn offers(&self, made: &Derived) -> bool {
        made.is_agreed() || !self.edition.price_lists.contains(&made.rule.list)
    }

    /// Returns the prices of `skus` in the edition's lists and in none, sorted by SKU as `given` is.
    fn add_to(
        &self,
        mut given: &[Price],
        skus: &PrintedSkus,
    ) -> Result<(Vec<Price>, Derivation), Diagnostic> {
        let is_named =
            |price: &Price| price.list().is_none_or(|it| self.edition.named_lists().any(|list| list == it));
        let (mut all, mut derivation) = (Vec::new(), self.derivation());
        for printed in &skus.0 {
            let own = take_prices(&mut given, printed.sku);
            let derived = self.derive(printed.sku, printed.item, own)?;
            for made in &derived {
                let adds = made.is_agreed() && made.rule.percent < Decimal::ZERO;
                if adds || derivation.surcharged.contains(&made.from) {
                    derivation.surcharged.insert(made.price.clone());
                }
            }
            let derived = derived.into_iter().filter(|it| self.offers(it)).map(|it| it.price);
            all.extend(own.iter().filter(|price| is_named(price)).cloned().chain(derived.filter(is_named)));
        }
        Ok((all, derivation))
    }

    /// Explains the prices that `skus` print with on a day.
    pub fn explain(
        &self,
        skus: &PrintedSkus,
        date: Date,
        store: &Transaction,
    ) -> Result<Vec<ExplainedPrice>, Diagnostic> {
        let named = BTreeSet::from_iter(skus.0.iter().map(|printed| printed.sku.clone()));
        let (given, origins) =
            (skus.prices(store, self.currency)?, store.price_origins(self.currency, &named)?);
        let origins =
            rustc_hash::FxHashMap::from_iter(origins.iter().rev().map(|(place, price)| (price, place)));
        let derivation = self.derivation();
        let (mut chooser, mut rest) =
            (PriceChooser::new(self.plan, self.edition, date, &derivation), given.as_slice());
        let mut explained = Vec::new();
        for printed in &skus.0 {
            let own = take_prices(&mut rest, printed.sku);
            let is_restricted = |it| self.plan.content.is_sku_restricted(printed.item, printed.sku, it);
            if self.edition.country.as_ref().is_some_and(is_restricted) {
                continue;
            }
            let derived = self.derive(printed.sku, printed.item, own)?;
            let offered = derived.iter().filter(|it| self.offers(it)).map(|it| &it.price);
            let all = Vec::from_iter(own.iter().chain(offered).cloned());
            let (mut chosen, mut compared) = (Vec::new(), Vec::new());
            chooser.lines(&all, &mut chosen);
            chooser.compared(&all, &chosen, &mut compared);
            compared.dedup();
            let making = |price: &Price| derived.iter().find(|it| it.price == *price);
            let step = |price: &Price| PriceStep {
                amount: self.amount(price),
                list: price.list().map(ToString::to_string),
                working: making(price).map(Derived::working),
                place: making(price)
                    .map(|it| &it.rule.origin)
                    .or(origins.get(price).copied())
                    .cloned()
                    .unwrap_or_default(),
            };
            // A compared price that the data gives needs no explaining.
            for price in
                chosen.into_iter().chain(compared.into_iter().flatten().filter(|it| making(it).is_some()))
            {
                let chain = std::iter::successors(Some(price), |price| Some(&making(price)?.from));
                let mut steps = Vec::from_iter(chain.map(step));
                steps.reverse();
                let min_quantity =
                    price.terms.as_ref().and_then(|it| it.min_quantity).map(|it| it.to_string());
                explained.push(ExplainedPrice {
                    sku: price.sku.clone(),
                    currency: self.currency.clone(),
                    min_quantity,
                    steps,
                });
            }
        }
        Ok(explained)
    }

    fn amount(&self, price: &Price) -> String {
        let decimals = price.amount.significant_decimals().max(self.currency.usual_decimals());
        format!("{:.*}", decimals as usize, price.amount.decimal())
    }

    /// Returns the derived prices of a few SKUs, each with the place of its rule.
    pub fn origins(
        &self,
        skus: &BTreeSet<Sku>,
        store: &Transaction,
    ) -> Result<Vec<(Place, Price)>, Diagnostic> {
        let (content, given) = (self.plan.content, store.prices_of(self.currency, skus.iter())?);
        let mut origins = Vec::new();
        for (item, _) in content.all() {
            for package in content.packages(item).iter().filter(|package| skus.contains(&package.sku)) {
                let derived =
                    self.derive(&package.sku, item, take_prices(&mut given.as_slice(), &package.sku))?;
                origins.extend(derived.into_iter().map(|it| (it.rule.origin.clone(), it.price)));
            }
        }
        Ok(origins)
    }
}

/// Returns `given`, which is sorted by SKU, with the prices that the edition's discounts make for `skus`.
pub fn with_derived<'p>(
    given: &'p [Price],
    plan: &Plan,
    edition: &Edition,
    skus: &PrintedSkus,
    store: &Transaction,
) -> Result<(Cow<'p, [Price]>, Derivation), Diagnostic> {
    Ok(match EditionDiscounts::read(plan, edition, store)? {
        Some(discounts) => discounts.add_to(given, skus).map(|(all, derivation)| (all.into(), derivation))?,
        None => (given.into(), Derivation::default()),
    })
}
