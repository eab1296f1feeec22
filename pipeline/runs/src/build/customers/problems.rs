//! Names in each diagnostic the customers that it concerns. One that many have is reported once.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Customer, CustomerId, Diagnostic, Diagnostics, ItemId, Place, Severity};
use galley_project::folders::WORK;

/// A diagnostic names at most this many customers.
const MOST_NAMED: usize = 5;

/// What a diagnostic says, whichever file it was found in.
type Identity = (Severity, String, String, Option<ItemId>);

pub struct Problems {
    /// What has been said about the editions themselves, and so need not be said for their customers.
    public: BTreeSet<Identity>,
    found: BTreeMap<Identity, (Diagnostic, BTreeSet<CustomerId>)>,
}

impl Problems {
    pub fn new(public: &Diagnostics) -> Self {
        Self { public: public.iter().map(identity).collect(), found: BTreeMap::new() }
    }

    pub fn drop_public(&self, warnings: &mut Diagnostics) {
        let all = std::mem::take(warnings).into_iter();
        warnings.extend(all.filter(|warning| !self.public.contains(&identity(warning))));
    }

    pub fn add(&mut self, customer: &Customer, problems: impl IntoIterator<Item = Diagnostic>) {
        for mut problem in problems {
            // The XML files of a customer's catalog are not there for people to look into.
            if problem.place.file.as_ref().is_none_or(|file| file.contains(&format!("{WORK}/"))) {
                problem.place = Place { item: problem.place.item.take(), ..customer.origin.clone() };
            }
            let (_, ids) = self.found.entry(identity(&problem)).or_insert((problem, BTreeSet::new()));
            ids.insert(customer.id.clone());
        }
    }

    pub fn into_named(self) -> Diagnostics {
        let named = self.found.into_values().map(|(mut problem, ids)| {
            let ids = Vec::from_iter(ids.iter().map(CustomerId::as_str));
            problem.message = format!("for {}: {}", listed(&ids), problem.message);
            problem
        });
        named.collect::<Diagnostics>().abridged()
    }
}

/// Whether a build's diagnostic is one of those that name customers, and may tell of their prices.
pub fn is_about_customers(problem: &Diagnostic) -> bool {
    problem.message.starts_with("for the customer") || problem.code == "customers-outdated"
}

fn identity(problem: &Diagnostic) -> Identity {
    (problem.severity, problem.code.to_string(), problem.message.clone(), problem.place.item.clone())
}

/// Names customers within a sentence.
pub fn listed(ids: &[&str]) -> String {
    let named = Vec::from_iter(ids.iter().take(MOST_NAMED).map(|id| format!("`{id}`"))).join(", ");
    match ids.len() {
        1 => format!("the customer {named}"),
        ..=MOST_NAMED => format!("the customers {named}"),
        count => format!("the customers {named} and {} more", count - MOST_NAMED),
    }
}
