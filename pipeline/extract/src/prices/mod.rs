//! Stage 9: a price file for each edition, and a tab file for each base.

mod checks;
pub(crate) mod choose;
mod compare;
mod customer;
pub(crate) mod derived;
mod line;
mod tabs;

use std::collections::BTreeSet;
use std::io::Write;

use galley_locale::{NumberFormat, Phrases, PriceFormat, Word};
use galley_model::settings::{Comparison, Edition};
use galley_model::{Currency, Date, Diagnostic, Diagnostics, Price, PriceBasis, Sku};
use galley_plan::content::ItemIndex;
use galley_plan::outline::{Node, Outline};
use galley_plan::{Plan, compares_with_itself};
use galley_store::Transaction;
use quick_xml::escape::escape;
use rayon::slice::ParallelSliceMut;

use self::choose::PriceChooser;
use self::customer::PricedSku;
use self::derived::{Derivation, EditionDiscounts, with_derived};
use self::line::LineWriter;

pub use checks::{PriceCounts, PriceEnd};
pub use compare::is_comparable;
pub use customer::{Quote, QuoteCounts, Quotes};
pub use derived::{ExplainedPrice, PriceStep};
pub use tabs::Tabs;

/// The words that tell the reader which of two columns of prices is which.
const COLUMN_WORDS: [Word; 3] = [Word::ListPrice, Word::NetPrice, Word::TwoPrices];

/// The packages that a base prints, sorted by SKU.
pub struct PrintedSkus<'a>(Vec<PrintedSku<'a>>);

struct PrintedSku<'a> {
    sku: &'a Sku,
    item: ItemIndex,
    placements: usize,
}

/// One edition's prices on one day.
pub struct Pricing<'a> {
    pub plan: &'a Plan<'a>,
    pub skus: &'a PrintedSkus<'a>,
    pub edition: &'a Edition,
    pub date: Date,
    /// The SKU of each suppressed package, once for each placement. A SKU that prints nowhere gets no `Price`
    /// element.
    pub withheld: &'a [Sku],
    /// Whether the edition as a whole is checked. It is false for a preview of some listings, and for an edition that
    /// is only measured for another's pages.
    pub is_published: bool,
}

impl<'a> PrintedSkus<'a> {
    pub fn of(plan: &Plan<'a>, outline: &Outline) -> Self {
        let mut nodes = Vec::new();
        outline.visit(&mut |node| nodes.push(node));
        Self::of_nodes(plan, &nodes)
    }

    pub(crate) fn of_nodes(plan: &Plan<'a>, nodes: &[&Node]) -> Self {
        let mut all = Vec::new();
        for node in nodes {
            let packages =
                if node.kind == galley_model::Kind::Xref { &[] } else { plan.content.packages(node.item) };
            let skus =
                packages.iter().map(|package| &package.sku).filter(|sku| !node.dropped_skus.contains(sku));
            all.extend(skus.map(|sku| (sku, node.item)));
        }
        all.par_sort_unstable();
        let printed = all.chunk_by(|a, b| a.0 == b.0).map(|same| PrintedSku {
            sku: same[0].0,
            item: same[0].1,
            placements: same.len(),
        });
        Self(printed.collect())
    }

    /// Reads prices, sorted by SKU. They include those of all these SKUs, and may include others.
    fn prices(&self, store: &Transaction, currency: &Currency) -> Result<Vec<Price>, Diagnostic> {
        const FEW: usize = 2000;
        match self.0.len() {
            ..FEW => store.prices_of(currency, self.0.iter().map(|printed| printed.sku)),
            _ => store.prices(currency),
        }
    }
}

impl Pricing<'_> {
    /// Writes the price file, if there is an `out` for it. Returns the edition's share of the tab file, its counts,
    /// and the SKUs that have no price.
    pub fn write(
        &self,
        store: &Transaction,
        out: Option<(&mut dyn Write, &str)>,
        problems: &mut Diagnostics,
    ) -> Result<(Tabs, PriceCounts, Vec<Sku>), Diagnostic> {
        let given = self.edition.currency.as_ref().map(|it| self.skus.prices(store, it)).transpose()?;
        self.write_from(given.as_deref().unwrap_or_default(), store, out, problems, |_| ())
    }

    /// Does what `write` does, with the currency's `given` prices read already. They are sorted by SKU.
    /// `visit` is shown each SKU once its prices are chosen.
    fn write_from(
        &self,
        given: &[Price],
        store: &Transaction,
        mut out: Option<(&mut dyn Write, &str)>,
        problems: &mut Diagnostics,
        mut visit: impl FnMut(PricedSku),
    ) -> Result<(Tabs, PriceCounts, Vec<Sku>), Diagnostic> {
        let (edition, content) = (self.edition, self.plan.content);
        let phrases = Phrases::new(&content.phrases, &self.plan.settings.languages, &edition.language);
        let (prices, derivation) = with_derived(given, self.plan, edition, self.skus, store)?;
        let writer = self.writer(&phrases, &prices, &derivation)?;
        let new_chooser = || PriceChooser::new(self.plan, edition, self.date, &derivation);
        let restricted = phrases.restricted(edition.country.as_ref());
        let on_request = phrases.word(Word::PriceOnRequest);
        let mut withheld = self.withheld.to_vec();
        withheld.sort_unstable();

        let (mut tabs, mut counts, mut chooser) =
            (Tabs::new(self.skus), PriceCounts::default(), new_chooser());
        let mut aside = (new_chooser(), PriceCounts::default());
        let mut words = BTreeSet::from_iter(COLUMN_WORDS.into_iter().filter(|_| self.has_columns()));
        let (mut xml, mut text, mut chosen) = (self.head(&phrases), String::new(), Vec::new());
        let (mut compared, mut unpriced) = (Vec::new(), Vec::new());
        let mut rest = &*prices;
        for (position, PrintedSku { sku, item, placements }) in self.skus.0.iter().enumerate() {
            let own = take_prices(&mut rest, sku);
            let is_withheld = withheld.partition_point(|it| it <= sku)
                - withheld.partition_point(|it| it < sku)
                >= *placements;
            // A suppressed package keeps its room in the tab file, which is the same in every language.
            let (chooser, counts) =
                if is_withheld { (&mut aside.0, &mut aside.1) } else { (&mut chooser, &mut counts) };
            let start = xml.len();
            let is_restricted =
                edition.country.as_ref().is_some_and(|it| content.is_sku_restricted(*item, sku, it));
            chosen.clear();
            let is_priced = !is_restricted && chooser.lines(own, &mut chosen);
            chooser.compared(own, &chosen, &mut compared);
            counts.add_compared(&compared);
            xml.extend(["<Price sku=\"", &escape(sku.as_str()), "\""]);
            let lines = chosen.len() + usize::from(!is_priced);
            if is_priced {
                counts.add_priced(chosen[0]);
            } else if is_restricted {
                counts.restricted += 1;
                xml.extend([" status=\"restricted\">", &escape(restricted.as_str())]);
                tabs.offer(position, &restricted, lines);
            } else if writer.is_some() {
                counts.missing += 1;
                unpriced.extend((!is_withheld).then(|| (*sku).clone()));
                xml.extend([" status=\"missing\">", &escape(on_request)]);
                tabs.offer(position, on_request, lines);
            } else {
                xml.push('>');
            }
            let (opening, line_writer) = (&xml[start..], writer.as_ref());
            visit(PricedSku {
                sku,
                is_withheld,
                is_priced,
                all: own,
                chosen: &chosen,
                compared: &compared,
                opening,
                line_writer,
            });
            for (writer, (line, price)) in writer.iter().cycle().zip(chosen.iter().enumerate()) {
                let other = compared.get(line).copied().flatten();
                let is_break = line > 0 || !is_priced;
                let printed =
                    writer.write(price, edition.comparison().zip(other), is_break, &mut xml, &mut text);
                tabs.offer_line(position, printed, lines);
                for shown in [*price].into_iter().chain(other) {
                    words.extend(writer.remarks(shown, price));
                    problems.extend(self.excess_decimals(writer, shown, *item));
                }
                counts.note_end(price);
                // A former price stays true when it ends, but a list price does not.
                other.iter().filter(|_| self.has_columns()).for_each(|list| counts.note_end(list));
            }
            xml.push_str("</Price>\n");
            if is_withheld {
                xml.truncate(start);
            }
            if xml.len() > 1 << 16 {
                flush(&mut xml, &mut out)?;
            }
        }
        xml.push_str("</Prices>\n");
        flush(&mut xml, &mut out)?;
        problems.extend(chooser.finish(store, Some(&counts).filter(|_| self.is_published))?);
        problems.extend(words.into_iter().filter(|word| phrases.is_fallback(word.key())).map(|word| {
            let message = format!(
                "`{}` would print in another language than `{}`",
                phrases.word(word),
                edition.language
            );
            Diagnostic::warning("missing-words", message, format!("add the phrase {}", word.key()))
        }));
        Ok((tabs, counts, unpriced))
    }

    fn writer<'p>(
        &self,
        phrases: &'p Phrases,
        prices: &[Price],
        derivation: &Derivation,
    ) -> Result<Option<LineWriter<'p>>, Diagnostic> {
        let Some(currency) = &self.edition.currency else { return Ok(None) };
        let path = ["editions", self.edition.name.as_str(), "pattern"];
        let format =
            PriceFormat::new(self.edition, currency).map_err(|problem| self.plan.locate(problem, &path))?;
        let numbers = NumberFormat::new(&self.edition.language);
        Ok(Some(LineWriter { phrases, format, numbers, names_basis: self.mixes_bases(prices, derivation) }))
    }

    fn mixes_bases(&self, prices: &[Price], derivation: &Derivation) -> bool {
        if prices.iter().all(|price| basis(price) == PriceBasis::Net) {
            return false;
        }
        let (mut chooser, mut chosen, mut bases) =
            (PriceChooser::new(self.plan, self.edition, self.date, derivation), Vec::new(), BTreeSet::new());
        let mut rest = prices;
        for printed in &self.skus.0 {
            chooser.lines(take_prices(&mut rest, printed.sku), &mut chosen);
            bases.extend(chosen.iter().map(|price| basis(price)));
        }
        bases.len() > 1
    }

    /// Whether the edition sets list prices and net prices side by side.
    fn has_columns(&self) -> bool {
        self.edition.comparison() == Some(Comparison::Column)
            && self.edition.currency.is_some()
            && !compares_with_itself(self.edition)
    }

    fn head(&self, phrases: &Phrases) -> String {
        let edition = self.edition;
        let [list_head, net_head, key] =
            COLUMN_WORDS.map(|word| self.has_columns().then(|| phrases.word(word)));
        let notes =
            Vec::from_iter(key.into_iter().chain(edition.price_note.as_deref().map(|it| phrases.text(it))));
        let note = (!notes.is_empty()).then(|| notes.join(" "));
        let attributes = [
            ("edition", Some(edition.name.as_str())),
            ("currency", edition.currency.as_ref().map(|currency| currency.as_str())),
            ("note", note.as_deref()),
            ("list_head", list_head),
            ("net_head", net_head),
        ];
        let given =
            attributes.iter().filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", escape((*value)?))));
        format!("{}<Prices{}>\n", prolog("Prices", "prices.dtd"), given.collect::<String>())
    }

    fn excess_decimals(&self, writer: &LineWriter, price: &Price, item: ItemIndex) -> Option<Diagnostic> {
        let currency =
            self.edition.currency.as_ref().filter(|_| writer.format.has_excess_decimals(price.amount))?;
        let message = format!(
            "{} costs {} {currency}, which has more decimals than the currency",
            price.sku, price.amount
        );
        let remedy =
            "round it in the data, or give the price for a larger quantity with `per`; it prints unrounded";
        Some(
            Diagnostic::warning("excess-decimals", message, remedy)
                .for_item(&self.plan.content.item(item).id),
        )
    }
}

/// The price file of one listing and of all beneath it, with the problems of those prices. If the edition has
/// discounts, each price is explained.
pub(crate) fn of_listing(
    plan: &Plan,
    listing: &Node,
    edition: &Edition,
    date: Date,
    store: &Transaction,
) -> Result<(String, Vec<ExplainedPrice>, Diagnostics), Diagnostic> {
    let (mut nodes, mut pending) = (Vec::new(), vec![listing]);
    while let Some(node) = pending.pop() {
        nodes.push(node);
        pending.extend(&node.children);
    }
    let (skus, mut xml, mut problems) =
        (&PrintedSkus::of_nodes(plan, &nodes), Vec::new(), Diagnostics::default());
    let pricing = Pricing { plan, skus, edition, date, withheld: &[], is_published: false };
    pricing.write(store, Some((&mut xml, "prices")), &mut problems)?;
    let discounts = EditionDiscounts::read(plan, edition, store)?;
    let explained = discounts.map(|it| it.explain(skus, date, store)).transpose()?.unwrap_or_default();
    Ok((String::from_utf8_lossy(&xml).replacen(&prolog("Prices", "prices.dtd"), "", 1), explained, problems))
}

fn basis(price: &Price) -> PriceBasis {
    price.terms.as_ref().map(|terms| terms.basis).unwrap_or_default()
}

/// Takes the prices of `sku` from the front of a list that is sorted by SKU, and skips those of smaller SKUs.
fn take_prices<'a>(rest: &mut &'a [Price], sku: &Sku) -> &'a [Price] {
    let before = rest.iter().take_while(|price| price.sku < *sku).count();
    let (own, after) =
        rest[before..].split_at(rest[before..].iter().take_while(|price| price.sku == *sku).count());
    *rest = after;
    own
}

fn flush(xml: &mut String, out: &mut Option<(&mut dyn Write, &str)>) -> Result<(), Diagnostic> {
    if let Some((out, shown)) = out {
        out.write_all(xml.as_bytes()).map_err(|error| Diagnostic::io("write", &shown, &error))?;
    }
    xml.clear();
    Ok(())
}

fn prolog(root: &str, dtd: &str) -> String {
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE {root} SYSTEM \"{dtd}\">\n")
}
