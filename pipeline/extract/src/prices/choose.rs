//! Chooses which of a SKU's prices hold for an edition on a day.

use std::collections::BTreeSet;

use galley_model::settings::{Compare, Comparison, Edition};
use galley_model::{Date, Decimal, Diagnostic, Diagnostics, Price, PriceList, Sku};
use galley_plan::{Plan, compares_with_itself};
use galley_store::Transaction;

use super::checks::{PriceChecks, PriceCounts};
use super::compare::is_comparable;
use super::derived::Derivation;

/// Chooses the prices of one SKU after another, and remembers what stands in the way of printing them.
pub struct PriceChooser<'a> {
    plan: &'a Plan<'a>,
    edition: &'a Edition,
    date: Date,
    derivation: &'a Derivation,
    /// The lists that a customer has, and the public edition does not.
    own_lists: Vec<&'a PriceList>,
    checks: PriceChecks,
    /// The SKUs that have two prices for one quantity.
    clashes: BTreeSet<Sku>,
    /// The first price that was passed over because of its territory, where that left its list without a price.
    foreign: Option<Price>,
    has_chosen: bool,
}

impl<'a> PriceChooser<'a> {
    pub fn new(plan: &'a Plan<'a>, edition: &'a Edition, date: Date, derivation: &'a Derivation) -> Self {
        let (checks, clashes) = Default::default();
        let public = plan.editions.iter().find(|it| it.name == edition.name);
        let is_own = |list: &&PriceList| public.is_some_and(|it| !it.price_lists.contains(list));
        let own_lists = edition.price_lists.iter().filter(is_own).collect();
        Self { plan, edition, date, derivation, own_lists, checks, clashes, foreign: None, has_chosen: false }
    }

    /// The lists that may give a SKU its prices, from the first choice to the last. What is not reduced costs its
    /// regular price, so the list of former prices comes last.
    fn lists(&self) -> impl Iterator<Item = Option<&'a PriceList>> + use<'a> {
        let edition = self.edition;
        let former =
            edition.compare.iter().filter(|it| it.kind == Comparison::Was).filter_map(|it| it.list.as_ref());
        edition.price_lists.iter().map(Some).chain([None]).chain(former.map(Some))
    }

    fn is_own(&self, price: &Price) -> bool {
        price.list().is_some_and(|list| self.own_lists.contains(&list))
    }

    /// Whether a price is in a customer's list or in one with rules. Such a list holds only from its least quantity up.
    fn is_agreed(&self, price: &Price) -> bool {
        self.is_own(price) || price.list().is_some_and(|list| self.derivation.lists.contains(list))
    }

    /// Fills `chosen` with one SKU's valid prices from the first list that has any, sorted by quantity. Returns false
    /// if the smallest quantities are on request: the SKU has no valid price, or only its quantity breaks are valid.
    pub fn lines<'p>(&mut self, prices: &'p [Price], chosen: &mut Vec<&'p Price>) -> bool {
        chosen.clear();
        let mut lists = self.lists();
        for list in lists.by_ref() {
            let first = self.offered(prices, list, chosen);
            if !chosen.is_empty() {
                self.has_chosen = true;
                break;
            }
            if self.foreign.is_none() {
                self.foreign = first.cloned();
            }
        }
        self.add_lower(prices, lists, chosen);
        self.add_unreduced(prices, chosen);
        self.sort_lines(chosen);
        self.check_chosen(prices, chosen);
        self.check_agreed(prices, chosen);
        chosen.dedup_by(|line, before| {
            self.is_agreed(line) && line.amount == before.amount && is_alike(line, before)
        });
        let invalid_first_line = self.invalid_first_line(prices, chosen);
        if let Some(ended) = invalid_first_line.filter(|price| has_ended(price, self.date)) {
            self.checks.note_ended(ended);
        }
        !chosen.is_empty() && invalid_first_line.is_none()
    }

    /// Adds the prices of the next `lists` for the quantities below those of an agreed list. If there are no `lines` yet,
    /// it starts with the first list that has any.
    fn add_lower<'p>(
        &self,
        prices: &'p [Price],
        lists: impl Iterator<Item = Option<&'a PriceList>>,
        lines: &mut Vec<&'p Price>,
    ) {
        for list in lists {
            let lowest = lines.iter().copied().min_by_key(|price| price.quantity());
            if lowest.is_some_and(|it| it.quantity() <= Decimal::ONE || !self.is_agreed(it)) {
                return;
            }
            let mut next = Vec::new();
            self.offered(prices, list, &mut next);
            lines.extend(
                next.into_iter().filter(|price| lowest.is_none_or(|it| price.quantity() < it.quantity())),
            );
        }
    }

    /// Notes an agreed price that is above the one for fewer, and a customer's price that is above the edition's.
    fn check_agreed(&mut self, prices: &[Price], chosen: &[&Price]) {
        let derivation = self.derivation;
        let is_dearer = |price: &Price, other: &Price| {
            price.amount > other.amount && is_alike(price, other) && !derivation.surcharged.contains(price)
        };
        if let Some(pair) =
            chosen.windows(2).find(|pair| self.is_agreed(pair[1]) && is_dearer(pair[1], pair[0]))
        {
            self.checks.rising.note(pair[1], pair[0]);
        }
        if !chosen.iter().any(|price| self.is_own(price)) {
            return;
        }
        let mut public = Vec::new();
        self.add_lower(
            prices,
            self.lists().filter(|list| list.is_none_or(|it| !self.own_lists.contains(&it))),
            &mut public,
        );
        public.sort_by_key(|price| price.quantity());
        let mut pairs = chosen
            .iter()
            .chain(&public)
            .filter_map(|line| Some((holding(chosen, line.quantity())?, holding(&public, line.quantity())?)));
        if let Some((own, other)) = pairs.find(|(own, other)| self.is_own(own) && is_dearer(own, other)) {
            self.checks.above_public.note(own, other);
        }
    }

    /// Adds the regular prices for the quantities below those of a sale, in an edition that prints former prices.
    fn add_unreduced<'p>(&self, prices: &'p [Price], chosen: &mut Vec<&'p Price>) {
        let Some(Compare { list, kind: Comparison::Was, .. }) = &self.edition.compare else { return };
        let Some(least) = chosen.iter().map(|price| price.quantity()).min() else { return };
        let mut regular = Vec::new();
        self.offered(prices, list.as_ref(), &mut regular);
        chosen.extend(regular.into_iter().filter(|price| price.quantity() < least));
    }

    /// Fills `compared` with the price that each of the `chosen` is compared with, if it has one. It stays empty in an
    /// edition without `compare`. No other list stands in for the one that the edition names.
    pub fn compared<'p>(
        &mut self,
        prices: &'p [Price],
        chosen: &[&Price],
        compared: &mut Vec<Option<&'p Price>>,
    ) {
        compared.clear();
        let compare = self.edition.compare.as_ref().filter(|_| !compares_with_itself(self.edition));
        let Some(Compare { list, kind, .. }) = compare else { return };
        let mut offered = Vec::new();
        self.offered(prices, list.as_ref(), &mut offered);
        self.checks.has_compared_list |= !offered.is_empty();
        if !chosen.is_empty() {
            self.sort_lines(&mut offered);
        }
        for own in chosen {
            // A former price has to have been that of this very break.
            let other = holding(&offered, own.quantity())
                .filter(|other| *kind == Comparison::Column || other.quantity() == own.quantity())
                .filter(|other| is_comparable(*kind, own, other));
            let is_meant = |other: &Price| {
                !other.amount.decimal().is_zero() && self.derivation.surcharged.contains(*own)
            };
            if let Some(other) = other.filter(|other| !is_meant(other)) {
                self.checks.note_compared(own, other);
            }
            compared.push(other);
        }
    }

    /// Adds the prices of `list` that hold on the day and in the edition's country. Returns one of the list's valid
    /// prices, wherever it holds.
    fn offered<'p>(
        &self,
        prices: &'p [Price],
        list: Option<&PriceList>,
        into: &mut Vec<&'p Price>,
    ) -> Option<&'p Price> {
        into.extend(prices.iter().filter(|price| price.list() == list && price.is_valid_on(self.date)));
        let first = into.first().copied();
        self.keep_local(into);
        first
    }

    /// Sorts one list's prices by quantity, and notes their SKU if two differ for one quantity.
    fn sort_lines(&mut self, lines: &mut Vec<&Price>) {
        lines.sort_by_key(|price| (price.quantity(), price.amount));
        lines.dedup_by(|a, b| is_same_offer(a, b));
        if lines.windows(2).any(|pair| pair[0].quantity() == pair[1].quantity()) {
            self.clashes.insert(lines[0].sku.clone());
        }
    }

    fn check_chosen(&mut self, prices: &[Price], chosen: &[&Price]) {
        let is_free = |price: &Price| self.plan.settings.prices.free.has(price.sku.as_str());
        if let Some(zero) = chosen.iter().find(|price| price.amount.decimal().is_zero() && !is_free(price)) {
            self.checks.note_zero(zero);
        }
        for list in &self.edition.price_lists {
            let is_offered = |price: &Price| {
                price.list() == Some(list) && price.is_valid_on(self.date) && self.holds_here(price)
            };
            if !self.checks.valid_lists.contains(list) && prices.iter().any(is_offered) {
                self.checks.valid_lists.insert(list.clone());
            }
        }
    }

    /// A price that is not valid, and that would be the first line if it were. A price that has ended is preferred.
    fn invalid_first_line<'p>(&self, prices: &'p [Price], chosen: &[&Price]) -> Option<&'p Price> {
        let would_lead = |price: &Price| match chosen.first() {
            Some(first) if price.quantity() >= first.quantity() => false,
            Some(first) if self.is_agreed(first) => self.lists().any(|list| list == price.list()),
            Some(first) => price.list() == first.list(),
            None => self.lists().any(|list| list == price.list()),
        };
        let invalid_first_line =
            prices.iter().filter(|it| !it.is_valid_on(self.date) && self.holds_here(it) && would_lead(it));
        invalid_first_line.max_by_key(|price| {
            (has_ended(price, self.date), price.terms.as_ref().and_then(|terms| terms.valid_to))
        })
    }

    /// Drops the prices of other territories. Those that name the edition's replace those that name none, from
    /// their least quantity up.
    fn keep_local(&self, prices: &mut Vec<&Price>) {
        prices.retain(|price| self.holds_here(price));
        let local = prices.iter().filter(|price| price.territory().is_some());
        if let Some(least) = local.map(|price| price.quantity()).min() {
            prices.retain(|price| price.territory().is_some() || price.quantity() < least);
        }
    }

    fn holds_here(&self, price: &Price) -> bool {
        price.territory().is_none_or(|territory| territory.includes(self.edition.price_country.as_ref()))
    }

    /// Returns the problems of all the SKUs so far. `whole` has their counts, if they are all of the edition's SKUs.
    pub fn finish(self, store: &Transaction, whole: Option<&PriceCounts>) -> Result<Diagnostics, Diagnostic> {
        let mut problems = self.describe_clashes(store)?;
        problems.extend(self.checks.of_prices(self.plan, self.edition, store)?);
        match self.check_territory(store)? {
            Some(problem) => problems.push(problem),
            None => problems.extend(
                whole
                    .into_iter()
                    .flat_map(|it| self.checks.of_edition(self.plan, self.edition, self.date, it)),
            ),
        }
        Ok(problems)
    }

    /// Reports prices that were passed over for their territory, if the edition names no country or no price at all
    /// holds in it. Otherwise such a SKU is simply on request.
    fn check_territory(&self, store: &Transaction) -> Result<Option<Diagnostic>, Diagnostic> {
        let (Some(price), Some(currency)) = (&self.foreign, &self.edition.currency) else { return Ok(None) };
        let Some(territory) = price.territory() else { return Ok(None) };
        let (name, sku) = (&self.edition.name, &price.sku);
        let example = territory.countries().next().unwrap_or_default();
        let (message, remedy) = match &self.edition.price_country {
            None => (
                format!(
                    "the price of {sku} holds only in {territory}, and the edition `{name}` has no country"
                ),
                format!("give the edition its country in galley.toml, as in `country = \"{example}\"`"),
            ),
            Some(_) if self.has_chosen || store.prices(currency)?.iter().any(|it| self.holds_here(it)) => {
                return Ok(None);
            }
            Some(country) => (
                format!("no {currency} price holds in {country}: that of {sku}, for one, is for {territory}"),
                format!(
                    "to print those all the same, give the edition `{name}` `price_country = \"{example}\"`"
                ),
            ),
        };
        let origins = store.price_origins(currency, &BTreeSet::from([sku.clone()]))?;
        let place = origins.into_iter().find(|(_, row)| row == price).map(|(place, _)| place);
        Ok(Some(Diagnostic::error("price-territory", message, remedy).at(place.unwrap_or_default())))
    }

    /// An error for each pair of rows behind the clashes.
    fn describe_clashes(&self, store: &Transaction) -> Result<Diagnostics, Diagnostic> {
        let (mut problems, date) = (Diagnostics::default(), self.date);
        let Some(currency) = self.edition.currency.as_ref().filter(|_| !self.clashes.is_empty()) else {
            return Ok(problems);
        };
        let mut rows = store.price_origins(currency, &self.clashes)?;
        rows.retain(|(_, price)| price.is_valid_on(date) && self.holds_here(price));
        rows.sort_by(|a, b| line_key(&a.1).cmp(&line_key(&b.1)));
        for pair in rows.windows(2) {
            let [(first_place, first), (place, price)] = pair else { continue };
            if line_key(first) == line_key(price) && !is_same_offer(first, price) {
                let message = format!(
                    "{} has two {currency} prices on {date}: {} here, and {} at {first_place}",
                    price.sku, price.amount, first.amount
                );
                let remedy = "end one with `valid_to` on the day before the other starts, or remove it";
                problems.push(Diagnostic::error("price-clash", message, remedy).at(place.clone()));
            }
        }
        Ok(problems)
    }
}

fn has_ended(price: &Price, date: Date) -> bool {
    price.terms.as_ref().and_then(|terms| terms.valid_to).is_some_and(|to| to < date)
}

/// The line on which a price would print. Two prices of an edition with the same key compete.
fn line_key(price: &Price) -> impl Ord {
    (&price.sku, price.list(), price.quantity(), price.territory().is_some())
}

/// The price for a quantity, among lines that are sorted by theirs.
fn holding<'p>(lines: &[&'p Price], quantity: Decimal) -> Option<&'p Price> {
    lines[..lines.partition_point(|line| line.quantity() <= quantity)].last().copied()
}

/// Whether two amounts buy the same, on the same terms.
fn is_alike(a: &Price, b: &Price) -> bool {
    let [a, b] =
        [a, b].map(|price| price.terms.as_deref().map(|it| (it.per.as_ref(), it.basis, it.is_daily)));
    a.unwrap_or_default() == b.unwrap_or_default()
}

fn is_same_offer(a: &Price, b: &Price) -> bool {
    (a.quantity(), a.amount) == (b.quantity(), b.amount) && is_alike(a, b)
}
