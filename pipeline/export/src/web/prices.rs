//! Makes the edition's price file and reads it back, so that the web has the very amounts and words of the print.

use std::collections::HashMap;

use galley_catalog::{Events, PriceFile, PriceHeader, PriceLine, PriceStatus, PrintedLine};
use galley_extract::Pricing;
use galley_model::settings::Comparison;
use galley_model::{Diagnostic, Diagnostics, Sku, Text};
use galley_store::Transaction;
use serde::Serialize;

use crate::CheckLosses;

pub struct PriceList {
    pub note: Option<Text>,
    offers: HashMap<Sku, Offer>,
}

#[derive(Serialize)]
pub struct Offer {
    /// The word `priced`, `restricted` or `missing`. An edition without a currency has none.
    pub status: Option<&'static str>,
    /// What prints in place of a price, or above the breaks where only those are valid.
    pub notice: Option<Text>,
    /// The prices, in the order of their quantities.
    pub prices: Vec<Price>,
}

#[derive(Serialize)]
pub struct Price {
    amount: Text,
    currency: Option<Text>,
    per: Option<Text>,
    min_quantity: Option<Text>,
    text: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<ComparedPrice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<ComparedPrice>,
    /// The pieces of a line that has a compared price.
    #[serde(skip)]
    printed: Option<PrintedLine>,
}

#[derive(Serialize)]
struct ComparedPrice {
    amount: Text,
    text: Text,
}

/// A line of a price as the site's script reads it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum SiteLine<'a> {
    Plain(&'a str),
    Compared { kind: &'static str, lead_in: &'a str, compared: &'a str, own: &'a str },
}

impl Price {
    pub fn site_line(&self) -> SiteLine<'_> {
        match &self.printed {
            Some(PrintedLine { text: own, compared: Some(it) }) => {
                SiteLine::Compared { kind: it.kind.word(), lead_in: &it.lead_in, compared: &it.text, own }
            }
            _ => SiteLine::Plain(&self.text),
        }
    }
}

impl PriceList {
    /// Prices the edition. It fails where a build would, such as on two prices for one day.
    pub fn of(
        pricing: &Pricing,
        store: &Transaction,
        check_losses: CheckLosses,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let (mut xml, mut problems, name) = (Vec::new(), Diagnostics::default(), "the price file");
        let (_, counts, missing) = pricing.write(store, Some((&mut xml, name)), &mut problems)?;
        warnings.extend(problems.clone().or(problems)?);
        check_losses(&counts, missing.into_iter().collect())?;
        Ok(Self::read(Events::from_bytes(&xml, name))?)
    }

    fn read(events: Events) -> Result<Self, Diagnostic> {
        let file = PriceFile::prices(events)?;
        let PriceHeader { note, currency, .. } = file.header.clone();
        let offers = file.map(|price| price.map(|price| (price.sku.clone(), Offer::of(price, &currency))));
        Ok(Self { note, offers: offers.collect::<Result<_, _>>()? })
    }

    pub fn offer(&self, sku: &Sku) -> Option<&Offer> {
        self.offers.get(sku)
    }
}

impl Offer {
    fn of(price: galley_catalog::Price, currency: &Option<Text>) -> Self {
        let first = &price.first;
        let notice = (first.amount.is_none() && !first.text.is_empty()).then(|| first.text.clone());
        let mut prices = Vec::with_capacity(usize::from(first.amount.is_some()) + price.breaks.len());
        for line in [price.first].into_iter().chain(price.breaks) {
            let printed = line.compared.is_some().then(|| line.printed());
            let PriceLine { text, amount, per, min_quantity, compared } = line;
            let of_kind = |kind| {
                let compared = compared.as_ref().filter(|compared| compared.kind == kind)?;
                Some(ComparedPrice { amount: compared.amount.clone()?, text: compared.text.clone() })
            };
            let (was, list, currency) =
                (of_kind(Comparison::Was), of_kind(Comparison::Column), currency.clone());
            prices.extend(amount.map(|amount| Price {
                amount,
                currency,
                per,
                min_quantity,
                text,
                was,
                list,
                printed,
            }));
        }
        let status = if prices.is_empty() { price.status.map(PriceStatus::as_str) } else { Some("priced") };
        Self { status, notice, prices }
    }
}
