//! Finds rules that tie, lists with nearly the same name, and lists that derive from each other.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Date, Diagnostic, Discount, Goods, PriceList};

use crate::Result;

/// How many lists of a circle its error names.
const NAMED: usize = 8;

/// Reports each rule that differs from another for the same list, goods and quantity on some day. `rules` must be
/// sorted by those three, and then by their first day.
pub fn ties(rules: &[Discount]) -> Vec<Diagnostic> {
    let last_day = |rule: &Discount| rule.valid_to.unwrap_or(Date::MAX);
    let mut problems = Vec::new();
    for rivals in
        rules.chunk_by(|a, b| (&a.list, &a.goods, a.min_quantity) == (&b.list, &b.goods, b.min_quantity))
    {
        // A rule that overlaps any earlier one overlaps the one that ends last.
        let mut longest = &rivals[0];
        for rule in &rivals[1..] {
            let overlaps = rule.valid_from.is_none_or(|day| day <= last_day(longest));
            if overlaps
                && (rule.percent, &rule.from, rule.round) != (longest.percent, &longest.from, longest.round)
            {
                problems.push(tie(longest, rule));
            }
            if last_day(rule) > last_day(longest) {
                longest = rule;
            }
        }
    }
    problems
}

fn tie(first: &Discount, second: &Discount) -> Diagnostic {
    let goods = match &second.goods {
        Some(Goods::Item(item)) => format!("`{item}`"),
        Some(Goods::Sku(sku)) => format!("the SKU `{sku}`"),
        None => "everything".to_owned(),
    };
    let day = second.valid_from.map(|day| format!(" on {day}")).unwrap_or_default();
    let message = format!(
        "the list `{}` has two rules for {goods}{day}: this one, and that at {}",
        second.list, first.origin
    );
    let remedy = "remove one, or end one with `valid_to` on the day before the other starts";
    Diagnostic::error("discount-tie", message, remedy).at(second.origin.clone())
}

/// Reports a list whose name is nearly that of another. Its rules would be missing from the list that was meant.
/// `narrowed` replaces full-width characters by their usual forms.
pub fn spellings(
    rules: &[Discount],
    given: &BTreeSet<PriceList>,
    narrowed: fn(&str) -> String,
) -> Vec<Diagnostic> {
    let plain = |list: &PriceList| narrowed(list.as_str()).trim_end_matches('.').to_lowercase();
    let (mut known, mut problems) =
        (BTreeMap::from_iter(given.iter().map(|list| (plain(list), list))), Vec::new());
    for same_list in rules.chunk_by(|a, b| a.list == b.list) {
        let Discount { list, origin, .. } = &same_list[0];
        let other = *known.entry(plain(list)).or_insert(list);
        if other != list && !given.contains(list) {
            let message = format!("the lists `{list}` and `{other}` have nearly the same name");
            let problem = Diagnostic::error("invalid-value", message, "spell them alike, or rename one");
            problems.push(problem.at(origin.clone()).in_field("list"));
        }
    }
    problems
}

/// Returns the lists that the rules make, each after those that it derives from. It fails if there is no such order.
pub fn in_order<'a>(rules: impl Iterator<Item = &'a Discount>) -> Result<Vec<PriceList>> {
    // For each list, the lists that it still waits for, each with a rule that says so.
    let mut waiting: BTreeMap<&PriceList, BTreeMap<&PriceList, &Discount>> = BTreeMap::new();
    let mut followers: BTreeMap<&PriceList, BTreeSet<&PriceList>> = BTreeMap::new();
    for rule in rules {
        let sources = waiting.entry(&rule.list).or_default();
        if let Some(from) = &rule.from {
            sources.entry(from).or_insert(rule);
            followers.entry(from).or_default().insert(&rule.list);
        }
    }
    let given = followers.keys().filter(|list| !waiting.contains_key(**list));
    let free = waiting.iter().filter(|(_, sources)| sources.is_empty()).map(|(list, _)| list);
    let (mut ready, mut order) = (Vec::from_iter(given.chain(free).copied()), Vec::new());
    while let Some(list) = ready.pop() {
        order.extend(waiting.remove(list).map(|_| list.clone()));
        for follower in followers.remove(list).unwrap_or_default() {
            let is_last =
                |sources: &mut BTreeMap<_, _>| sources.remove(&list).is_some() && sources.is_empty();
            ready.extend(waiting.get_mut(follower).is_some_and(is_last).then_some(follower));
        }
    }
    circle(&waiting).map_or(Ok(order), Err)
}

/// The error for lists each of which waits for another of them, if there are any.
fn circle(waiting: &BTreeMap<&PriceList, BTreeMap<&PriceList, &Discount>>) -> Option<Diagnostic> {
    let next = |list: &PriceList| waiting.get(list)?.iter().next().map(|(from, rule)| (*from, *rule));
    let (mut start, mut seen) = (*waiting.keys().next()?, BTreeSet::new());
    while seen.insert(start) {
        start = next(start)?.0;
    }
    let others = std::iter::successors(next(start), |(list, _)| next(list));
    let mut names = vec![start.as_str()];
    names.extend(others.take_while(|(list, _)| *list != start).take(NAMED).map(|(list, _)| list.as_str()));
    names.push(if names.len() > NAMED { "…" } else { start.as_str() });
    let message = format!("the list `{start}` derives from itself: {}", names.join(" from "));
    let remedy =
        "give one of these rules another `from`, or none to start from the prices that are in no list";
    Some(
        Diagnostic::error("discount-cycle", message, remedy)
            .at(next(start)?.1.origin.clone())
            .in_field("from"),
    )
}
