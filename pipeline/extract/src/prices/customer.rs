//! A customer's prices, in the three forms that their files are made from.
//!
//! The room file is a price file in which each of the customer's amounts is replaced by a stand-in that is at least as
//! long, and that says as little of the discount as it can. Customers whose prices have the same lines therefore get
//! the same room file, and with it the same pages, though no file of one is ever looked at for another.

use std::collections::BTreeSet;
use std::hash::Hash;

use galley_locale::Phrases;
use galley_model::settings::Edition;
use galley_model::{Decimal, Diagnostic, Diagnostics, Fingerprint, Fingerprinter, Money, Price, Sku};
use galley_store::Transaction;
use serde::{Deserialize, Serialize};

use super::line::LineWriter;
use super::{PriceCounts, Pricing};

#[derive(Default)]
pub struct Quotes {
    pub price_file: Vec<u8>,
    pub room_file: Vec<u8>,
    /// The SKUs that print, in their order.
    quotes: Vec<Quote>,
    /// A fingerprint of the prices and of their room, which does not depend on what is suppressed.
    pub fingerprint: Fingerprint,
    pub warnings: Diagnostics,
    pub counts: QuoteCounts,
    /// The edition's `price_note`, in its language.
    pub note: Option<String>,
}

/// How much of a catalog is the customer's own.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct QuoteCounts {
    pub products: usize,
    /// How many SKUs have a price from one of the customer's own lists.
    pub own_prices: usize,
    /// The first of those that has no price in the public edition.
    pub exclusive: Option<Sku>,
}

/// What one SKU costs the customer.
pub struct Quote {
    sku: Sku,
    /// Whether it has no price, or none for less than its first quantity break.
    pub is_unpriced: bool,
    /// Each price, with the one that it is compared with.
    pub lines: Vec<(Price, Option<Price>)>,
}

/// A SKU whose prices have been chosen.
pub(super) struct PricedSku<'a> {
    pub sku: &'a Sku,
    pub is_withheld: bool,
    pub is_priced: bool,
    /// Its prices in all lists.
    pub all: &'a [Price],
    pub chosen: &'a [&'a Price],
    pub compared: &'a [Option<&'a Price>],
    /// Its element in the price file, up to the first amount.
    pub opening: &'a str,
    pub line_writer: Option<&'a LineWriter<'a>>,
}

impl Quotes {
    pub fn of(&self, sku: &Sku) -> Option<&Quote> {
        self.quotes.binary_search_by(|quote| quote.sku.cmp(sku)).ok().map(|at| &self.quotes[at])
    }
}

impl Pricing<'_> {
    /// Prices a customer's edition, which is `public` with further lists. `given` has the prices of its currency.
    pub fn quote(
        &self,
        public: &Edition,
        given: &[Price],
        store: &Transaction,
    ) -> Result<Quotes, Diagnostics> {
        let (mut all, mut fingerprinter) = (Quotes::default(), Fingerprinter::default());
        let (mut room, mut buffer) = (String::new(), String::new());
        let decimals = public.currency.as_ref().map_or(0, |currency| currency.minor_units());
        let is_public =
            |price: &&Price| price.list().is_none_or(|list| public.named_lists().any(|named| named == list));
        let note = |priced: PricedSku| {
            let PricedSku { sku, is_priced, chosen, compared, .. } = priced;
            let highest = priced.all.iter().filter(is_public).map(|price| price.amount).max();
            (sku, is_priced, chosen, compared, highest).hash(&mut fingerprinter);
            if priced.is_withheld {
                return;
            }
            if chosen.iter().any(|price| {
                price.list().is_some_and(|list| {
                    !public.price_lists.contains(list) && self.edition.price_lists.contains(list)
                })
            }) {
                all.counts.own_prices += 1;
                if highest.is_none() {
                    all.counts.exclusive.get_or_insert_with(|| sku.clone());
                }
            }
            let lines =
                chosen.iter().enumerate().map(|(at, price)| (*price, compared.get(at).copied().flatten()));
            room.push_str(priced.opening);
            for (writer, (at, (price, other))) in
                priced.line_writer.iter().cycle().zip(lines.clone().enumerate())
            {
                let price = Price { amount: stand_in(price.amount, highest, decimals), ..price.clone() };
                writer.write(
                    &price,
                    public.comparison().zip(other),
                    at > 0 || !is_priced,
                    &mut room,
                    &mut buffer,
                );
            }
            room.push_str("</Price>\n");
            let lines = lines.map(|(price, other)| (price.clone(), other.cloned())).collect();
            all.quotes.push(Quote { sku: sku.clone(), is_unpriced: !is_priced, lines });
        };
        let out = Some((&mut all.price_file as _, "prices"));
        let (_, counts, _) = self.write_from(given, store, out, &mut all.warnings, note)?;
        all.warnings.extend(self.check_quotes(public, &counts, all.counts.own_prices));
        let quoted = self.skus.0.iter().filter(|printed| all.of(printed.sku).is_some());
        all.counts.products = BTreeSet::from_iter(quoted.map(|printed| printed.item.index())).len();
        let phrases =
            Phrases::new(&self.plan.content.phrases, &self.plan.settings.languages, &public.language);
        all.note = public.price_note.as_deref().map(|note| phrases.text(note).to_owned());

        let file = String::from_utf8_lossy(&all.price_file);
        let head = &file[..file.find("<Price ").or_else(|| file.find("</Prices>")).unwrap_or_default()];
        all.room_file =
            [&head.replacen("<Prices ", "<Prices room=\"yes\" ", 1), &room, "</Prices>\n"].concat().into();
        (all.fingerprint, all.warnings) = (fingerprinter.fingerprint(), all.warnings.abridged());
        all.warnings.clone().or(all)
    }

    fn check_quotes(&self, public: &Edition, counts: &PriceCounts, own_prices: usize) -> Option<Diagnostic> {
        let (currency, date) = (self.edition.currency.as_ref()?, self.date);
        if counts.priced == 0 && counts.missing > 0 {
            let message = format!("nothing in the customer's range has a {currency} price on {date}");
            return Some(Diagnostic::error(
                "no-prices",
                message,
                "load those prices, or build for another --date",
            ));
        }
        let has_own = self.edition.price_lists.iter().any(|list| !public.price_lists.contains(list));
        let is_idle = counts.priced > 0 && has_own && own_prices == 0;
        let message = format!(
            "no list of the customer's own has a {currency} price for the range on {date}, so the edition's prices print"
        );
        let remedy = "check the items and the dates of the discounts, or empty the customer's `price_lists`";
        is_idle.then(|| Diagnostic::warning("no-net-prices", message, remedy))
    }
}

/// An amount with at least as many digits as `own` on both sides of the point. It is the SKU's `highest` public amount
/// where that is long enough, so that SKUs which cost everybody the same have the same stand-in.
fn stand_in(own: Money, highest: Option<Money>, least_decimals: u32) -> Money {
    let whole_digits = |amount: Decimal| amount.trunc().mantissa().unsigned_abs().max(1).ilog10();
    let (own, highest) = (own.decimal(), highest.map_or(Decimal::ZERO, Money::decimal));
    let base = match whole_digits(own) {
        digits if digits > whole_digits(highest) => Decimal::from_i128_with_scale(10_i128.pow(digits), 0),
        _ => highest,
    };
    // Some currencies print a whole amount without decimals.
    let decimals = least_decimals.max(own.scale());
    let last_digit = if base.scale() < decimals { Decimal::new(1, decimals) } else { Decimal::ZERO };
    Money::new(base.checked_add(last_digit).unwrap_or(own))
}
