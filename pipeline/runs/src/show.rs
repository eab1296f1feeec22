//! `galley show`: one listing as it is after any stage.

use galley_extract::{Inspected, Inspection, Range, Selector, Stage, inspect_listing};
use galley_model::settings::Edition;
use galley_model::{
    Customer, CustomerId, Diagnostic, Diagnostics, EditionName, ItemId, PublicationName, Settings,
};
use galley_project::{Progress, Project, Selection, load};
use galley_store::Transaction;
use serde::Serialize;

#[derive(Serialize)]
pub struct Shown {
    pub item: ItemId,
    pub publication: PublicationName,
    pub edition: EditionName,
    pub stage: Stage,
    #[serde(flatten)]
    pub listing: Inspected,
}

/// Shows the item in the first of the selected editions that lists it, or in a customer's catalog.
pub fn show(
    project: &Project,
    selection: &Selection,
    customer: Option<&CustomerId>,
    inspection: Inspection,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Shown, Diagnostics> {
    let Inspection { item, stage, .. } = inspection;
    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let mut of_load = Diagnostics::default();
    let (snapshot, _) = load::committed(project, &store, Default::default(), progress, &mut of_load)?;
    warnings.extend(of_load.into_iter().filter(|warning| warning.place.item.as_ref() == Some(item)));

    let candidates = match customer {
        Some(id) => of_customer(id, selection, &project.settings, &snapshot, warnings)?,
        None => of_editions(selection, &project.settings, &snapshot)?,
    };
    let mut first_refusal = None;
    for Candidate { publication: name, edition, ranges } in candidates {
        let (publication, inspection) =
            (&project.settings.publications[name], Inspection { ranges: &ranges, ..inspection });
        match inspect_listing(&instructions, name, publication, &edition, inspection, &snapshot) {
            Ok(listing) => {
                warnings.extend(listing.problems.iter().cloned());
                let (publication, edition) = (name.clone(), edition.name);
                return Ok(Shown { item: item.clone(), publication, edition, stage, listing });
            }
            Err(problems) if problems.iter().all(|problem| problem.code == "not-listed") => {
                first_refusal.get_or_insert(problems);
            }
            Err(problems) => return Err(problems),
        }
    }
    Err(first_refusal.unwrap_or_default())
}

/// A catalog in which to look for the item.
struct Candidate<'a> {
    publication: &'a PublicationName,
    edition: Edition,
    ranges: Vec<Range>,
}

fn of_editions<'a>(
    selection: &'a Selection,
    settings: &'a Settings,
    store: &Transaction,
) -> Result<Vec<Candidate<'a>>, Diagnostics> {
    let mut candidates = Vec::new();
    for selected in selection.resolve(settings, store)? {
        let mut tried = Vec::new();
        for edition in selected.wanted() {
            // Editions list the same items unless their bases or their front matter differ.
            let listed = (&edition.base, &edition.cover, &edition.intro, &edition.back);
            if !tried.contains(&listed) {
                tried.push(listed);
                candidates.push(Candidate {
                    publication: selected.name,
                    edition: edition.clone(),
                    ranges: Vec::new(),
                });
            }
        }
    }
    Ok(candidates)
}

fn of_customer<'a>(
    id: &CustomerId,
    selection: &Selection,
    settings: &'a Settings,
    store: &Transaction,
    warnings: &mut Diagnostics,
) -> Result<Vec<Candidate<'a>>, Diagnostics> {
    let (customers, mut candidates) = (store.customers()?, Vec::new());
    for customer in customers.iter().filter(|customer| customer.id == *id) {
        let (publication, edition) = customer.edition_in(settings, &store.currencies()?)?;
        if selection.publication.as_ref().is_none_or(|wanted| wanted == publication) {
            candidates.push(Candidate {
                publication,
                edition,
                ranges: ranges(customer, settings, store, warnings)?,
            });
        }
    }
    if candidates.is_empty() {
        let others = customers.iter().map(|it| it.id.as_str()).filter(|other| *id != **other);
        let remedy = galley_extract::suggest(id.as_str(), others, "add it to the table `customers`");
        let within = selection.publication.as_ref().map(|it| format!(" of `{it}`")).unwrap_or_default();
        return Err(Diagnostic::error(
            "unknown-customer",
            format!("there is no customer `{id}`{within}"),
            remedy,
        )
        .into());
    }
    Ok(candidates)
}

fn ranges(
    customer: &Customer,
    settings: &Settings,
    store: &Transaction,
    warnings: &mut Diagnostics,
) -> Result<Vec<Range>, Diagnostics> {
    let selector = customer.only.as_ref().map(|_| Selector::new(settings, store)).transpose()?;
    let place = |problem: Diagnostic| problem.at(customer.origin.clone()).in_field("only");
    Range::of_customer(customer, selector.as_ref(), store, warnings)
        .map_err(|problems| problems.into_iter().map(place).collect())
}
