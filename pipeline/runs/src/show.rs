//! `galley show`: one listing as it is after any stage.

use galley_extract::{Inspected, Inspection, Stage, inspect_listing};
use galley_model::{Diagnostics, EditionName, ItemId, PublicationName};
use galley_project::{Progress, Project, Selection, load};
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

/// Shows the item in the first of the selected editions that lists it.
pub fn show(
    project: &Project,
    selection: &Selection,
    inspection: Inspection,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Shown, Diagnostics> {
    let Inspection { item, stage, .. } = inspection;
    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let mut of_load = Diagnostics::default();
    let (snapshot, _) = load::committed(project, &store, Default::default(), progress, &mut of_load)?;
    warnings.extend(of_load.into_iter().filter(|warning| warning.place.item.as_ref() == Some(item)));

    let mut first_refusal = None;
    for selected in selection.resolve(&project.settings, &snapshot)? {
        let mut tried = Vec::new();
        for edition in selected.wanted() {
            // Editions list the same items unless their bases or their front matter differ.
            let listed = (&edition.base, &edition.cover, &edition.intro, &edition.back);
            if tried.contains(&listed) {
                continue;
            }
            tried.push(listed);
            match inspect_listing(
                &instructions,
                selected.name,
                selected.publication,
                edition,
                inspection,
                &snapshot,
            ) {
                Ok(listing) => {
                    warnings.extend(listing.problems.iter().cloned());
                    let (publication, edition) = (selected.name.clone(), edition.name.clone());
                    return Ok(Shown { item: item.clone(), publication, edition, stage, listing });
                }
                Err(problems) if problems.iter().all(|problem| problem.code == "not-listed") => {
                    first_refusal.get_or_insert(problems);
                }
                Err(problems) => return Err(problems),
            }
        }
    }
    Err(first_refusal.unwrap_or_default())
}
