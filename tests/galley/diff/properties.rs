//! Whatever is done to a product is reported, and nothing is said of the others.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use super::catalog::{Catalog, Product, TABLES, price};
use super::changes;
use crate::support::Project;

/// The families from this one on order their rows by value, so one change may move several.
const FIRST_SORTED: usize = TABLES.len() - 2;

#[test]
fn nothing_that_prints_differently_is_missed_and_nothing_else_is_reported() {
    let rounds = std::env::var("GALLEY_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap());
    let (project, mut random) = (Project::empty(), Rng::with_seed(6));
    let (mut catalog, mut kinds) = (Catalog::new(&mut random, 4), BTreeSet::new());
    catalog.write(&project);
    project.run("build --no-pdf");
    for run in 1..=rounds {
        let (before, mut touched) = (catalog.clone(), Vec::new());
        (0..random.usize(1..5)).for_each(|_| catalog.change(&mut random, &mut touched));
        catalog.write(&project);
        project.run("build --no-pdf");
        let diff = project.json(&format!("diff {run}"));
        let round = Round { old: &before, new: &catalog, changes: changes(&diff) };
        let faults: Vec<_> =
            touched.iter().flat_map(|id| round.missed(id)).chain(round.invented(&touched)).collect();
        assert!(
            faults.is_empty(),
            "run {run}, {touched:?}: {faults:#?}\n{}",
            project.run(&format!("diff {run}"))
        );
        kinds.extend(changes(&diff).iter().map(|it| (it["kind"].to_string(), it["field"].is_null())));
    }
    assert_eq!(kinds.len(), 8, "listings and fields that came, went and moved, texts and prices: {kinds:?}");
}

struct Round<'a> {
    old: &'a Catalog,
    new: &'a Catalog,
    changes: &'a [Value],
}

fn shown(product: &Product, size: u32) -> Option<Vec<String>> {
    let amounts = product.packages.get(&size)?.iter().map(|amount| price(*amount));
    Some(if product.is_restricted { vec!["available".to_owned()] } else { amounts.collect() })
}

impl Round<'_> {
    fn has(&self, kind: &str, item: &str) -> bool {
        self.changes.iter().any(|it| it["kind"] == kind && it["item"] == item && it["field"].is_null())
    }

    fn missed(&self, id: &str) -> Vec<String> {
        let unless = |is_said: bool, what: &str| (!is_said).then(|| format!("{id}: {what} is not reported"));
        let (old, new) = match (self.old.products.get(id), self.new.products.get(id)) {
            (Some(old), Some(new)) if old.family == new.family => (old, new),
            (Some(_), Some(_)) => return Vec::from_iter(unless(self.has("moved", id), "its new family")),
            (old, _) => {
                let kind = if old.is_some() { "removed" } else { "added" };
                return Vec::from_iter(unless(self.has(kind, id), kind));
            }
        };
        let (mut missed, family) = (Vec::new(), format!("F{}", new.family));
        let says = |change: &Value, side: &str, text: &str| {
            change[side].as_str().is_some_and(|it| it.contains(text))
        };
        for (before, now) in old.facts.iter().zip(&new.facts).filter(|(before, now)| before != now) {
            for (side, value) in [("old", before), ("new", now)].into_iter().filter(|(_, it)| !it.is_empty())
            {
                let mut own = self.changes.iter().filter(|it| it["item"] == id || it["item"] == family);
                missed.extend(unless(own.any(|it| it["kind"] != "moved" && says(it, side, value)), value));
            }
        }
        for size in new.packages.keys().filter(|size| shown(old, **size) != shown(new, **size)) {
            let sku = format!("{id}-{size}");
            let is_right = |it: &Value| match (shown(old, *size), shown(new, *size)) {
                (Some(before), Some(now)) => {
                    let says_all = |side, texts: &[String]| texts.iter().all(|text| says(it, side, text));
                    it["kind"] == "price" && says_all("old", &before) && says_all("new", &now)
                }
                _ => it["kind"] == "added",
            };
            missed.extend(unless(
                self.changes.iter().any(|it| it["sku"] == sku && it["item"] == id && is_right(it)),
                &sku,
            ));
        }
        missed
    }

    /// The order in which a family prints the products that it has in both rounds.
    fn order(&self, catalog: &Catalog, family: usize) -> Vec<String> {
        let is_in =
            |catalog: &Catalog, id: &str| catalog.products.get(id).is_some_and(|it| it.family == family);
        let mut ids: Vec<_> = catalog
            .products
            .keys()
            .filter(|id| is_in(self.old, id) && is_in(self.new, id))
            .cloned()
            .collect();
        ids.sort_by_key(|id| catalog.products[id].seq);
        ids
    }

    fn invented(&self, touched: &[String]) -> Vec<String> {
        let mut faults = Vec::new();
        for family in 0..FIRST_SORTED {
            let [old, new] = [self.old, self.new].map(|catalog| self.order(catalog, family));
            let stayed =
                |order: &[String]| Vec::from_iter(order.iter().filter(|id| !self.has("moved", id)).cloned());
            let resequenced =
                new.iter().filter(|id| self.old.products[*id].seq != self.new.products[*id].seq);
            if stayed(&old) != stayed(&new) || new.len() - stayed(&new).len() > resequenced.count() {
                faults.push(format!("the moves from {old:?} to {new:?} are too few or too many"));
            }
        }
        let families: Vec<_> = [self.old, self.new]
            .iter()
            .flat_map(|it| touched.iter().filter_map(|id| it.products.get(id)))
            .map(|it| format!("F{}", it.family))
            .collect();
        for change in self.changes {
            let item = change["item"].as_str().unwrap().to_owned();
            let may_follow = |product: &Product| {
                change["kind"] == "moved"
                    && change["field"].is_null()
                    && families.contains(&format!("F{}", product.family))
            };
            let is_due = touched.contains(&item) || families.contains(&item);
            if !is_due && !self.new.products.get(&item).is_some_and(may_follow) {
                faults.push(format!("nothing was done to {item}: {change}"));
            }
        }
        faults
    }
}
