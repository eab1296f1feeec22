//! Applies the rules to the prices of one SKU.
//!
//! The days on which a rule or a price starts or ends cut time into periods, within which nothing changes. In each
//! period, every quantity at which a rule or a price starts gets the first rule that holds there. A line that is the
//! same in consecutive periods becomes one price.

use galley_model::{
    Currency, Date, Decimal, Diagnostic, Discount, ItemId, Money, Price, PriceBasis, PriceList, PriceTerms,
    Rounding, Sku,
};

use crate::amount::Calculation;
use crate::{Discounts, Result};

/// One SKU in one currency and country, with the prices that the data gives it.
#[derive(Clone, Copy)]
pub struct Offered<'a> {
    pub sku: &'a Sku,
    /// The SKU's product, the product's parent, and so on upwards.
    pub items: &'a [&'a ItemId],
    pub given: &'a [Price],
    pub currency: &'a Currency,
    /// The code of the country whose prices count, where prices name their territory.
    pub country: &'a str,
}

/// A price that a rule has made. It names no territory, since it is made for one country.
#[derive(Clone)]
pub struct Derived<'r> {
    pub price: Price,
    /// The price that it is made from, which may be derived too.
    pub from: Price,
    pub rule: &'r Discount,
    /// It is `None` for a quantity below that of the rule, which costs what it did.
    calculation: Option<Calculation>,
}

/// What one quantity costs in one period: a rule applied to a price.
#[derive(Clone, Copy, PartialEq)]
struct Line<'r, 'p> {
    quantity: Decimal,
    from: &'p Price,
    rule: &'r Discount,
}

impl Discounts {
    /// Returns the SKU's derived prices, including those of the lists in between.
    pub fn derive(&self, offered: Offered) -> Result<Vec<Derived<'_>>> {
        let mut all: Vec<Derived> = Vec::new();
        for list in self.lists.iter().filter(|_| !offered.given.is_empty()) {
            let rules = list.covering(offered.sku, offered.items);
            let Some(first) = rules.first() else { continue };
            let matters = |price: &&Price| {
                let is_source = || rules.iter().any(|rule| rule.from.as_ref() == price.list());
                (price.list() == Some(&first.list) || is_source()) && holds_in(price, offered.country)
            };
            let prices =
                Vec::from_iter(offered.given.iter().chain(all.iter().map(|it| &it.price)).filter(matters));
            let made = over_time(&rules, &prices).into_iter().map(|it| Derived::new(it, offered.currency));
            let made = made.collect::<Result<Vec<_>>>()?;
            all.extend(made);
        }
        Ok(all)
    }
}

/// A line with its first and its last day.
type Lasting<'r, 'p> = (Line<'r, 'p>, Option<Date>, Option<Date>);

fn over_time<'r, 'p>(rules: &[&'r Discount], prices: &[&'p Price]) -> Vec<Lasting<'r, 'p>> {
    let of_rules = rules.iter().map(|rule| (rule.valid_from, rule.valid_to));
    let of_prices = prices.iter().filter_map(|it| it.terms.as_ref()).map(|it| (it.valid_from, it.valid_to));
    let changes = of_rules.chain(of_prices).flat_map(|(from, to)| [from, to.and_then(|day| day.succ_opt())]);
    let mut starts = Vec::from_iter(changes.filter(Option::is_some).chain([None]));
    starts.sort_unstable();
    starts.dedup();

    let (mut ended, mut open) = (Vec::new(), Vec::<Lasting>::new());
    for start in starts {
        let mut lines = on_day(rules, prices, start.unwrap_or(Date::MIN));
        let gone = open.extract_if(.., |(line, ..)| !lines.contains(line));
        ended.extend(gone.map(|(line, first, _)| (line, first, start.and_then(|day| day.pred_opt()))));
        lines.retain(|line| open.iter().all(|(other, ..)| other != line));
        open.extend(lines.into_iter().map(|line| (line, start, None)));
    }
    ended.append(&mut open);
    ended
}

/// The lines of the rules' list on one day. `rules` is not empty, and has each rule before those that it wins over.
fn on_day<'r, 'p>(rules: &[&'r Discount], prices: &[&'p Price], day: Date) -> Vec<Line<'r, 'p>> {
    let prices = valid_on(prices, day);
    let given_from =
        prices.iter().filter(|it| it.list() == Some(&rules[0].list)).map(|it| it.quantity()).min();
    let is_valid = |rule: &&Discount| {
        rule.valid_from.is_none_or(|it| it <= day) && rule.valid_to.is_none_or(|it| day <= it)
    };
    let rules = Vec::from_iter(rules.iter().copied().filter(is_valid));
    let of_rules = rules.iter().filter_map(|rule| rule.min_quantity);
    let mut quantities = Vec::from_iter(prices.iter().map(|price| price.quantity()).chain(of_rules));
    quantities.retain(|quantity| given_from.is_none_or(|least| *quantity < least));
    quantities.sort_unstable();
    quantities.dedup();

    let winner = |quantity: Decimal| {
        let has_price = |rule: &Discount| !for_quantity(&prices, rule.from.as_ref(), quantity).is_empty();
        rules.iter().copied().find(|rule| holds_for(rule, quantity) && has_price(rule))
    };
    let Some(first) = quantities.iter().find_map(|quantity| winner(*quantity)) else { return Vec::new() };
    let (mut lines, mut previous) = (Vec::new(), None);
    for &quantity in &quantities {
        // A list that derives from this one needs a price for the quantities below the first rule's too.
        let rule = winner(quantity).unwrap_or(first);
        let now = (rule, holds_for(rule, quantity), for_quantity(&prices, rule.from.as_ref(), quantity));
        if previous.as_ref() != Some(&now) {
            lines.extend(now.2.iter().map(|from| Line { quantity, from, rule }));
        }
        previous = Some(now);
    }
    lines
}

fn holds_for(rule: &Discount, quantity: Decimal) -> bool {
    rule.min_quantity.is_none_or(|least| least <= quantity)
}

fn holds_in(price: &Price, country: &str) -> bool {
    price.territory().is_none_or(|territory| territory.countries().any(|it| it == country))
}

/// The prices that are valid on a day. Those that name a territory replace their list's others, from their least
/// quantity up.
fn valid_on<'p>(prices: &[&'p Price], day: Date) -> Vec<&'p Price> {
    let mut valid = Vec::from_iter(prices.iter().copied().filter(|price| price.is_valid_on(day)));
    let local = Vec::from_iter(valid.iter().copied().filter(|price| price.territory().is_some()));
    valid.retain(|price| {
        let replaces = |other: &&Price| other.list() == price.list() && other.quantity() <= price.quantity();
        price.territory().is_some() || !local.iter().any(replaces)
    });
    valid
}

/// A list's price for a quantity. If the list has two that clash, both are passed on, so that a build reports them.
fn for_quantity<'p>(prices: &[&'p Price], list: Option<&PriceList>, quantity: Decimal) -> Vec<&'p Price> {
    let reached = prices.iter().copied().filter(|price| price.list() == list && price.quantity() <= quantity);
    let highest = reached.clone().map(Price::quantity).max();
    reached.filter(|price| Some(price.quantity()) == highest).collect()
}

impl<'r> Derived<'r> {
    fn new((line, valid_from, valid_to): Lasting<'r, '_>, currency: &Currency) -> Result<Self> {
        let Line { quantity, from, rule } = line;
        let too_long = || {
            let message = format!("the price of {} in the list `{}` has over 28 digits", from.sku, rule.list);
            Diagnostic::error("invalid-value", message, "correct the price or the rule")
                .at(rule.origin.clone())
        };
        let calculate = || Calculation::of(rule, from.amount.decimal(), currency).ok_or_else(too_long);
        let calculation = holds_for(rule, quantity).then(calculate).transpose()?;
        let mut terms = PriceTerms {
            list: Some(rule.list.clone()),
            min_quantity: (quantity != Decimal::ONE).then_some(quantity),
            valid_from,
            valid_to,
            territory: None,
            ..from.terms.as_deref().cloned().unwrap_or_default()
        };
        // What is left of a recommended price is no longer a recommendation.
        if terms.basis == PriceBasis::Recommended && calculation.is_some() && !rule.percent.is_zero() {
            terms.basis = PriceBasis::Net;
        }
        let amount = calculation.map_or(from.amount, |it| Money::new(it.rounded));
        let price = Price { sku: from.sku.clone(), amount, terms: Some(Box::new(terms)) };
        Ok(Self { price, from: from.clone(), rule, calculation })
    }

    /// Whether the rule holds for this quantity. Below the least quantity of its rules, a list only passes the starting
    /// price on to the lists that derive from it, and a catalog takes the price of its next list.
    pub fn is_agreed(&self) -> bool {
        self.calculation.is_some()
    }

    /// Says what the rule did to the price, as in `less 15% is 22.1, rounded to the ending .90`.
    pub fn working(&self) -> String {
        let Some(Calculation { exact, rounding, rounded }) = self.calculation else {
            return format!("unchanged below a quantity of {}", self.rule.min_quantity.unwrap_or_default());
        };
        let change = if self.rule.percent < Decimal::ZERO { "plus" } else { "less" };
        let rounding = match rounding {
            _ if rounded == exact => String::new(),
            Rounding::Step(step) => format!(", rounded to a multiple of {step}"),
            Rounding::Ending(_) => {
                format!(", rounded to the ending {}", rounding.to_string().replace('*', ""))
            }
        };
        format!("{change} {}% is {exact}{rounding}", self.rule.percent.abs())
    }
}
