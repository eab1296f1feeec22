//! Says which customers' files differ between two runs. `--customer` compares the pages of one, as those of an edition.

use galley_model::{CustomerId, Diagnostic, PublicationName};
use schemars::JsonSchema;
use serde::Serialize;

use super::DiffOptions;
use super::change::{ChangeKind, Finding};
use super::rounds::BuiltEdition;
use crate::history::{CustomerChoice, History, Run, RunCustomer, RunId};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CustomerDiff {
    pub publication: PublicationName,
    pub customer: CustomerId,
    pub state: CustomerState,
    /// The run that it was compared with. A new customer has none.
    pub from: Option<RunId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CustomerState {
    Added,
    Changed,
    Unchanged,
    Removed,
}

/// Compares each customer of `later` with the last run that built them before its round began, or with `options.from`.
pub fn compare(
    history: &History,
    later: &Run,
    options: &DiffOptions,
) -> Result<Vec<CustomerDiff>, Diagnostic> {
    if options.customer.is_some() || later.request.customers.is_none() {
        return Ok(Vec::new());
    }
    let (ids, start) = (history.ids()?, options.round_start(later));
    // While there has been only one round, its own runs show that nothing has changed.
    let start = if ids.iter().any(|id| *id < start) { start } else { later.id };
    let earlier = ids.into_iter().filter(|id| options.from.map_or(*id < start, |from| from == *id));
    let mut open = Vec::from_iter(later.customers.iter().filter(|it| options.wants(&it.edition)));
    // Only a run of all customers shows that one has gone.
    let (mut found, mut looks_for_removed) = (Vec::new(), later.request.customers == CustomerChoice::All);
    let mut note = |customer: &RunCustomer, state, from| {
        found.push(CustomerDiff {
            publication: customer.edition.publication.clone(),
            customer: customer.id.clone(),
            state,
            from,
        });
    };
    for id in earlier {
        let Some(run) = history.read(id)? else { continue };
        open.retain(|new| {
            let Some(old) = run.customer(&new.edition.publication, &new.id) else { return true };
            let is_same = new.is_same(later, old, &run);
            note(new, if is_same { CustomerState::Unchanged } else { CustomerState::Changed }, Some(id));
            false
        });
        if looks_for_removed
            && !run.editions.is_empty()
            && (run.request.customers == CustomerChoice::All || options.from.is_some())
        {
            looks_for_removed = false;
            for old in run.customers.iter().filter(|it| options.wants(&it.edition) && later.has_lost(it)) {
                note(old, CustomerState::Removed, Some(id));
            }
        }
        if open.is_empty() && !looks_for_removed {
            break;
        }
    }
    open.into_iter().for_each(|new| note(new, CustomerState::Added, None));
    found.sort_by(|a, b| (&a.publication, &a.customer).cmp(&(&b.publication, &b.customer)));
    Ok(found)
}

/// The change in what the cover says of the customer, if the comparison is of one customer's edition.
pub fn cover_finding(pair: [BuiltEdition; 2], customer: Option<&CustomerId>) -> Option<Finding> {
    let covers =
        pair.map(|built| Some(built.run.customer(&built.edition.publication, customer?)?.cover.clone()));
    (covers[0] != covers[1]).then(|| Finding::general(ChangeKind::Text, "customer", covers))
}
