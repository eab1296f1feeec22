//! Finds prices that were loaded as facts. A fact prints as it was typed, and so in one currency in every edition.

use galley_model::title::{Subject, Title, Vocabulary};
use galley_model::{Diagnostic, FactInfo};
use galley_tabular::cell::amount;

use crate::Plan;

/// Words of a title that announce a former price or a list price.
const COMPARED: Vocabulary = Vocabulary("was compare regular list old before statt vorher avant antes");

/// An error for each printed fact type that is titled like a price, and holds an amount that is not in the currency of
/// every edition.
pub fn check_amounts_in_facts(plan: &Plan, types: &[FactInfo]) -> Vec<Diagnostic> {
    let priced =
        Vec::from_iter(plan.editions.iter().filter_map(|it| Some((&it.name, it.currency.as_ref()?))));
    let is_suspect = |info: &&FactInfo| {
        let is_price = Title::new(&info.label).subject() == Subject::Price
            || info.kind.as_str().split('_').any(|word| COMPARED.has(word));
        let is_printed = || plan.field_list.all().any(|field| field.reads.contains(&info.kind));
        is_price && plan.settings.fact(info.kind.as_str()).print.is_none() && is_printed()
    };
    let mut suspects = Vec::from_iter(types.iter().filter(is_suspect).filter(|_| !priced.is_empty()));
    let mut problems = Vec::new();
    for (number, item) in plan.content.all() {
        if suspects.is_empty() {
            break;
        }
        for fact in plan.content.facts(number) {
            let Some(at) = suspects.iter().position(|info| info.kind == *fact.kind) else { continue };
            if !amount::has_sign(fact.value) {
                continue;
            }
            let sign = amount::split(fact.value).1.concat();
            // Two currencies may share a sign, but the amount is in one of them at most.
            let own = priced.iter().map(|(_, currency)| *currency).find(|currency| currency.has_sign(&sign));
            let Some((edition, currency)) = priced.iter().find(|(_, currency)| Some(*currency) != own) else {
                continue;
            };
            let FactInfo { kind, label, .. } = suspects.remove(at);
            let message = format!(
                "`{label}` would print as {} beside the {currency} prices of the edition `{edition}`",
                fact.value
            );
            let remedy = format!(
                "load these amounts as prices of a list, and give the edition `compare = {{ list = \"regular\", \
                 as = \"was\" }}`; or set `print` under [facts.{kind}] in galley.toml to say whether they print"
            );
            problems.push(Diagnostic::error("price-in-fact", message, remedy).for_item(&item.id));
        }
    }
    problems
}
