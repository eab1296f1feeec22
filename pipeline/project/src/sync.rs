//! Runs stage 1 on a project: compares each outline with the stored one, and stores it.

use galley_extract::sync::{OutlineChanges, compare, outline_nodes};
use galley_extract::{Content, Plan};
use galley_find::reads_prices;
use galley_model::settings::Publication;
use galley_model::{Diagnostics, Fingerprint, PublicationName, StoredNode};
use galley_store::{Store, Transaction};
use serde::Serialize;

use crate::{Progress, Project, load, program_fingerprint};

#[derive(Serialize)]
pub struct SyncReport {
    pub publications: Vec<SyncedOutline>,
}

#[derive(Serialize)]
pub struct SyncedOutline {
    pub name: PublicationName,
    #[serde(flatten)]
    pub changes: OutlineChanges,
}

/// An outline that has yet to be stored.
pub struct PendingOutline {
    pub synced: SyncedOutline,
    key: Fingerprint,
    /// The nodes to store, or None if the store has this outline already.
    nodes: Option<Vec<StoredNode>>,
}

pub fn sync(
    project: &Project,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<SyncReport, Diagnostics> {
    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let (snapshot, _) = load::committed(project, &store, Default::default(), progress, warnings)?;
    let (content, key) = (Content::read(&snapshot)?, key(project, &snapshot)?);
    let (mut pending, mut problems) = (Vec::new(), Diagnostics::default());
    for (name, publication) in &project.settings.publications {
        let Some(plan) =
            problems.keep(Plan::for_publication(&instructions, name, publication, &content, &snapshot))
        else {
            continue;
        };
        warnings.extend(plan.warnings.iter().cloned());
        pending.extend(problems.keep(PendingOutline::new(&plan, key, &snapshot)));
    }
    problems.or(())?;
    drop(snapshot);
    store_outlines(&store, &pending)?;
    Ok(SyncReport { publications: pending.into_iter().map(|pending| pending.synced).collect() })
}

/// The fingerprint of all that a stored outline depends on.
pub fn key(project: &Project, snapshot: &Transaction) -> Result<Fingerprint, Diagnostics> {
    let fingerprints = snapshot.fingerprints()?;
    let mut prices = None;
    for (name, publication) in &project.settings.publications {
        if selects_by_price(name, publication, snapshot)? {
            prices = Some(fingerprints.pricing());
        }
    }
    Ok(Fingerprint::of(&(program_fingerprint(), project.settings.source(), fingerprints.content, prices)))
}

/// Whether a change of prices alone can change the publication's outline.
pub fn selects_by_price(
    name: &PublicationName,
    publication: &Publication,
    snapshot: &Transaction,
) -> Result<bool, Diagnostics> {
    let rows = snapshot.outline_rows(name)?;
    Ok(rows.iter().map(|row| &row.select).chain([&publication.only]).flatten().any(|it| reads_prices(it)))
}

impl PendingOutline {
    pub fn new(plan: &Plan, key: Fingerprint, snapshot: &Transaction) -> Result<Self, Diagnostics> {
        let (old, new) = (snapshot.stored_outline(plan.name)?, outline_nodes(plan)?);
        let is_stored = old == new && snapshot.stored_outline_key(plan.name)? == Some(key);
        let synced = SyncedOutline { name: plan.name.clone(), changes: compare(&old, &new) };
        Ok(Self { synced, key, nodes: (!is_stored).then_some(new) })
    }
}

pub fn store_outlines(store: &Store, pending: &[PendingOutline]) -> Result<(), Diagnostics> {
    if pending.iter().all(|pending| pending.nodes.is_none()) {
        return Ok(());
    }
    let transaction = store.write()?;
    for PendingOutline { synced, key, nodes } in pending {
        if let Some(nodes) = nodes {
            transaction.replace_outline(&synced.name, *key, nodes)?;
        }
    }
    Ok(transaction.commit()?)
}
