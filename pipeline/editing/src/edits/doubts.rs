//! Finds what a load would accept in a change, but is more often a slip than meant, so that a person can be asked.

use std::collections::BTreeSet;

use galley_load::edit::{place_of, prints_tags};
use galley_model::{
    Currency, Decimal, Diagnostic, Diagnostics, Fact, FactInfo, ItemId, Kind, PriceList, Settings, Text,
    closest, quoted,
};
use galley_store::Transaction;
use galley_store::edits::{Cells, Change, PriceId, RowId, Step};

use super::former_prices::FormerPrices;
use super::item::known_currencies;

/// A price that changes by this factor has probably lost or gained a decimal mark.
const LEAP: u32 = 5;
/// The fact types that Galley itself reads, which a project need not have used yet.
const BUILT_IN: [&str; 9] =
    ["name", "description", "text", "caption", "image", "file", "target", "synonym", "sort_key"];
const BUILT_IN_PARTS: [&str; 5] = ["value", "caption", "file", "about", "sort_key"];

/// A doubt's message and remedy.
type Doubt = (String, String);

/// What the store had before the change.
struct Known<'a> {
    settings: &'a Settings,
    before: &'a Transaction,
    types: Vec<FactInfo>,
    phrases: BTreeSet<Text>,
    currencies: Vec<Currency>,
    lists: Vec<PriceList>,
}

/// Returns the warning `doubtful-edit` for each such step of `change`. `before` is the store without it.
pub fn doubts(settings: &Settings, before: &Transaction, change: &Change) -> Result<Diagnostics, Diagnostic> {
    let known = Known {
        settings,
        before,
        types: before.fact_types()?,
        phrases: before.phrases()?.into_iter().map(|it| it.key).collect(),
        currencies: known_currencies(before, settings)?,
        lists: before.price_lists()?,
    };
    let former = FormerPrices::after(settings, before, change)?;
    let mut doubts = Diagnostics::default();
    // Going back to what is loaded is never a slip of the hand.
    for step in change.steps.iter().filter(|step| step.after.is_some() && step.old != step.new) {
        let (doubt, column) = match &step.row {
            RowId::Item { item } => (known.of_item(item, step)?, "status"),
            RowId::Fact { kind, seq, part, .. } => {
                (known.of_fact(kind.as_str(), *seq, part.as_str(), step), "value")
            }
            RowId::Package { .. } => (of_package(step), "size"),
            RowId::Price(price) => {
                (known.of_price(price, step).or_else(|| former.beside(price, step.new.as_ref()?)), "amount")
            }
            _ => continue,
        };
        let warning = |(message, remedy): Doubt| Diagnostic::warning("doubtful-edit", message, remedy);
        doubts.extend(doubt.map(|doubt| warning(doubt).at(place_of(&step.row, Some(column)))));
    }
    Ok(doubts)
}

fn cell<'c>(cells: Option<&'c Cells>, column: &str) -> Option<&'c str> {
    cells?.get(column).map(String::as_str)
}

fn number(cells: Option<&Cells>, column: &str) -> Option<Decimal> {
    cell(cells, column)?.parse().ok()
}

fn instead<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, known).map_or("check the spelling".to_owned(), |near| format!("did you mean `{near}`?"))
}

/// Counts the typed line breaks that HTML drops. It keeps them all unless it has paragraphs or breaks of its own.
fn lost_breaks(html: &str) -> usize {
    const BREAKING: [&str; 14] =
        ["p", "br", "div", "li", "ul", "ol", "table", "tr", "td", "th", "h1", "h2", "h3", "h4"];
    let is_among = |names: &[&str], tag: &str| {
        let name = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next();
        names.iter().any(|it| name.is_some_and(|name| it.eq_ignore_ascii_case(name)))
    };
    if !html.split('<').skip(1).any(|tag| is_among(&BREAKING[..3], tag)) {
        return 0;
    }
    let lines = Vec::from_iter(html.lines().map(str::trim).filter(|line| !line.is_empty()));
    let is_lost = |pair: &&[&str]| {
        let last = pair[0].rsplit_once('<').map(|it| it.1).filter(|tag| tag.ends_with('>'));
        !last.into_iter().chain(pair[1].strip_prefix('<')).any(|tag| is_among(&BREAKING, tag))
    };
    lines.windows(2).filter(is_lost).count()
}

fn of_package(step: &Step) -> Option<Doubt> {
    let size =
        number(step.new.as_ref(), "size").filter(|it| Some(*it) != number(step.old.as_ref(), "size"))?;
    (size <= Decimal::ZERO).then(|| (format!("the size {size} is not above zero"), "correct it".to_owned()))
}

impl Known<'_> {
    fn is_on_sale(&self, status: Option<&str>) -> bool {
        status.is_none_or(|it| self.settings.data.is_on_sale(it) == Some(true))
    }

    /// Says how much goes with a section, a group, a family or the root of a publication.
    fn of_item(&self, item: &ItemId, Step { old, new, .. }: &Step) -> Result<Option<Doubt>, Diagnostic> {
        let mut roots = self.settings.publications.iter().filter(|(_, it)| it.root.as_ref() == Some(item));
        let (root, holds_products) = (
            roots.next(),
            matches!(cell(new.as_ref(), "kind"), Some("section" | "group" | "substance" | "family")),
        );
        let is_retired =
            self.is_on_sale(cell(old.as_ref(), "status")) && !self.is_on_sale(cell(new.as_ref(), "status"));
        if !is_retired || (root.is_none() && !holds_products) {
            return Ok(None);
        }
        let (mut products, mut level) = (0, vec![item.clone()]);
        while !level.is_empty() {
            let mut children = self.before.children(&level)?;
            children.retain(|it| self.is_on_sale(it.status.as_deref()));
            products += children.iter().filter(|it| it.kind == Kind::Product).count();
            level = children.into_iter().filter(|it| it.kind != Kind::Product).map(|it| it.id).collect();
        }
        let beneath = if products == 1 { "1 product".to_owned() } else { format!("{products} products") };
        let message = match root {
            Some((name, _)) => format!(
                "retiring `{item}` takes all of the publication `{name}` out of print, with {beneath}, so that its build fails"
            ),
            None if products == 0 => return Ok(None),
            None => {
                format!("retiring `{item}` takes {beneath} beneath it out of print, in every publication")
            }
        };
        Ok(Some((message, "to leave it out of one publication only, exclude it in the outline".to_owned())))
    }

    fn of_fact(&self, kind: &str, seq: u32, part: &str, step: &Step) -> Option<Doubt> {
        let (value, info) =
            (cell(step.new.as_ref(), "value")?, self.types.iter().find(|it| it.kind == *kind));
        let is_declared = BUILT_IN.contains(&kind) || self.settings.facts.contains_key(kind);
        match info {
            None if kind == "status" => {
                let message = "a fact called `status` does not say whether the item is on sale".to_owned();
                return Some((message, "set the item's own status, or retire it".to_owned()));
            }
            None if !is_declared => {
                let remedy = instead(kind, self.types.iter().map(|it| it.kind.as_str()));
                return Some((format!("no item has a fact `{kind}` yet"), remedy));
            }
            Some(info) if !BUILT_IN_PARTS.contains(&part) && info.parts.iter().all(|it| it != part) => {
                let remedy = instead(part, info.parts.iter().map(|it| it.as_str()));
                return Some((format!("no `{kind}` has a part `{part}` yet"), remedy));
            }
            _ => {}
        }
        if kind == "name" && seq > 1 && step.old.is_none() {
            let remedy = "change the first name or its translation, or add a `synonym`".to_owned();
            return Some(("only an item's first name prints".to_owned(), remedy));
        }
        if kind == "name" && prints_tags(self.settings, kind, value) {
            let message = format!("a name is not read as HTML, so it would print as {}", quoted(value));
            return Some((message, "remove the tags, and write a sign such as & as itself".to_owned()));
        }
        let is_html = Fact::is_html(value) || self.settings.fact(kind).markup;
        if is_html && lost_breaks(value) > cell(step.old.as_ref(), "value").map_or(0, lost_breaks) {
            let message = "this text is HTML, so its new line break would print as a space".to_owned();
            return Some((
                message,
                "write `<br>` for a new line, or put a paragraph between `<p>` and `</p>`".to_owned(),
            ));
        }
        // Keys come in families, such as `hazard.flammable` and `hazard.toxic`.
        let family = value.split_inclusive('.').next().filter(|it| *it != value && !value.contains(' '))?;
        let relatives = || self.phrases.iter().map(Text::as_str).filter(|key| key.starts_with(family));
        (!self.phrases.contains(value) && relatives().next().is_some()).then(|| {
            (
                format!("no phrase has the key {}, so that is what would print", quoted(value)),
                instead(value, relatives()),
            )
        })
    }

    fn of_price(&self, price: &PriceId, step: &Step) -> Option<Doubt> {
        let (old, new) = (number(step.old.as_ref(), "amount"), number(step.new.as_ref(), "amount")?);
        let (sku, currency) = (&price.sku, &price.currency);
        if !self.currencies.is_empty() && !self.currencies.contains(currency) {
            let remedy = instead(currency.as_str(), self.currencies.iter().map(Currency::as_str));
            return Some((format!("no price and no edition is in {currency} yet"), remedy));
        }
        if let Some(list) = price.list.as_ref().filter(|it| !self.lists.contains(it)) {
            let remedy = instead(list.as_str(), self.lists.iter().map(PriceList::as_str));
            return Some((format!("no price is in a list `{list}` yet"), remedy));
        }
        if new.is_zero() && !self.settings.prices.free.has(sku.as_str()) {
            let message = format!(
                "{sku} would cost 0 {currency}, which stops a build unless the settings call it free"
            );
            return Some((message, "for \"on request\", remove the price".to_owned()));
        }
        let leaps = |low: Decimal, high: Decimal| !low.is_zero() && high / Decimal::from(LEAP) >= low;
        old.filter(|old| leaps(*old, new) || leaps(new, *old)).map(|old| {
            (
                format!("the price of {sku} would go from {old} to {new} {currency}"),
                "check the decimal mark".to_owned(),
            )
        })
    }
}
