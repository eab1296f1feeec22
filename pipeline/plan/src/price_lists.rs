//! Checks the price lists that an edition names, for its own prices and in `compare`.

use galley_model::settings::Edition;
use galley_model::title::Title;
use galley_model::{Diagnostic, PriceList, Severity};

use crate::{Plan, suggest};

/// The list into which a BMEcat import puts what the seller pays.
const PURCHASE_PRICES: &str = "net_customer";

/// Whether the list that the edition compares with is the one that its prices come from first. Such an edition prints
/// one price, and only its customers, whose own lists come before that one, get two.
pub fn compares_with_itself(edition: &Edition) -> bool {
    edition.compare.as_ref().is_some_and(|compare| compare.list.as_ref() == edition.price_lists.first())
}

/// Whether the edition's prices are in no list, and the list `regular` only adds the former prices of those that are
/// reduced. That list is empty while there is no sale.
pub fn may_have_no_sale(edition: &Edition) -> bool {
    let compare = edition.compare.as_ref().filter(|it| it.kind == galley_model::settings::Comparison::Was);
    edition.price_lists.is_empty()
        && compare.and_then(|it| it.list.as_ref()).is_some_and(|it| it.as_str() == "regular")
}

/// Checks the price lists that an edition names, of which the store has `known`. A misspelt one would print the prices
/// of the unnamed list, or no second price. An edition may compare with itself in a project that has or had
/// customers, so that the public catalog does not depend on who they are.
pub fn check_lists(
    plan: &Plan,
    edition: &Edition,
    known: &[PriceList],
    knows_customers: bool,
) -> Vec<Diagnostic> {
    let name = edition.name.as_str();
    let unknown = |list: &PriceList, among: &mut dyn Iterator<Item = &PriceList>, otherwise| {
        let remedy = suggest(list.as_str(), among.map(PriceList::as_str), otherwise);
        Diagnostic::error("unknown-price-list", format!("no price is in a list `{list}`"), remedy)
    };
    let mut problems =
        Vec::from_iter(edition.price_lists.iter().filter(|list| !known.contains(list)).map(|list| {
            let problem = unknown(list, &mut known.iter(), "remove it, or load that list's prices");
            plan.locate(problem, &["editions", name, "price_lists", list.as_str()])
        }));
    let Some(compare) = &edition.compare else { return problems };
    let problem = match &compare.list {
        Some(list) if !known.contains(list) && !may_have_no_sale(edition) => unknown(
            list,
            &mut known.iter().filter(|list| !looks_private(list)),
            "load that list's prices, or leave out `list` to compare with the prices that are in no list",
        ),
        _ if compares_with_itself(edition) && knows_customers => return problems,
        _ if compares_with_itself(edition) => Diagnostic::error(
            "compare-with-itself",
            format!("the edition `{name}` would compare each price with itself"),
            "put the list of reduced or net prices first in `price_lists`, and the other list in `compare`",
        )
        // Without lists, the edition can only be waiting for its first customer.
        .with_severity(if edition.price_lists.is_empty() {
            Severity::Warning
        } else {
            Severity::Error
        }),
        Some(list) if looks_private(list) && !compare.print => Diagnostic::error(
            "private-price-list",
            format!("the list `{list}` looks private, and `compare` would print its prices"),
            "compare with another list; if readers may see this one, add `print = true` to `compare`",
        ),
        _ => return problems,
    };
    problems.push(plan.locate(problem, &["editions", name, "compare", "list"]));
    problems
}

fn looks_private(list: &PriceList) -> bool {
    list.as_str().starts_with(PURCHASE_PRICES) || Title::new(list.as_str()).is_private()
}
