//! The comparison of two runs, which lists what prints differently.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex};

use chrono::{DateTime, Utc};
use galley_model::{Diagnostic, Diagnostics, EditionName, PublicationName};
use galley_project::Selection;
use galley_review::diff::{Change, Diff, DiffOptions, EditionDiff, diff};
use galley_review::history::RunId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PDF, find_run};
use crate::web::{Answer, Call, Failure, File, Json, in_background, lock};

const MOST_CHANGES: usize = 1000;

/// The last comparison is cached, because it takes seconds for a large catalog and is then read page by page. The
/// lock lets only one comparison run at a time.
#[derive(Default)]
struct Last(Mutex<Option<(Key, CachedDiff)>>);

/// A comparison and its warnings.
type CachedDiff = Arc<(Diff, Diagnostics)>;

#[derive(PartialEq)]
struct Key {
    /// The run's number and start time. The time is needed because numbers begin again when runs/ is deleted.
    run: (RunId, DateTime<Utc>),
    from: Option<RunId>,
    publication: Option<PublicationName>,
    editions: Vec<EditionName>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichChanges {
    run: RunId,
    /// The run to compare with. By default, it is the previous round.
    from: Option<RunId>,
    publication: Option<PublicationName>,
    edition: Option<EditionName>,
    /// Lists only changes of this kind.
    kind: Option<String>,
    /// How many changes to skip.
    #[serde(default)]
    offset: usize,
    /// How many changes to list: 100 by default, and at most 1000.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichPages {
    run: RunId,
    /// The run to compare with. By default, it is the previous round.
    from: Option<RunId>,
    publication: PublicationName,
    edition: EditionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    editions: Vec<EditionDiff>,
    /// How many changes there are of each kind.
    kinds: BTreeMap<String, usize>,
    /// The changes, in the order of the catalog.
    changes: Vec<Change>,
    diagnostics: Diagnostics,
}

pub fn changes(call: &Call, which: WhichChanges) -> Answer<Json<Comparison>> {
    let selection = Selection { publication: which.publication, editions: Vec::from_iter(which.edition) };
    let compared = compare(call, which.run, which.from, selection)?;
    let (Diff { editions, changes, .. }, warnings) = &*compared;
    let mut kinds = BTreeMap::new();
    changes.iter().for_each(|change| *kinds.entry(change.kind.to_string()).or_default() += 1);
    let wanted =
        changes.iter().filter(|change| which.kind.as_ref().is_none_or(|it| *it == change.kind.to_string()));
    let changes =
        wanted.skip(which.offset).take(which.limit.unwrap_or(100).min(MOST_CHANGES)).cloned().collect();
    Ok(Json(Comparison { editions: editions.clone(), kinds, changes, diagnostics: warnings.clone() }))
}

pub fn pages(call: &Call, WhichPages { run, from, publication, edition }: WhichPages) -> Answer<File> {
    let (run, project, last) = (find_run(call, run)?.id, call.project()?, call.state::<Last>());
    let folder = tempfile::tempdir().map_err(Failure::fault)?;
    let (name, pdf) = (format!("changes.{edition}.run-{run}.pdf"), folder.path().join("changes.pdf"));
    let selection = Selection { publication: Some(publication), editions: vec![edition] };
    let options = DiffOptions {
        from,
        to: Some(run),
        selection,
        customer: None,
        round_of_run: true,
        pdf: Some(pdf.clone()),
    };
    let _turn = lock(&last.0);
    if in_background(|| diff(&project, &options, &|_, _| {}, &mut Diagnostics::default()))?.pdf.is_none() {
        let problem =
            Diagnostic::error("not-in-run", "no page of that edition has changed", "compare other runs");
        return Err(Failure::not_found(problem));
    }
    Ok(File::bytes(PDF, fs::read(pdf).map_err(Failure::fault)?).named(&name))
}

fn compare(call: &Call, run: RunId, from: Option<RunId>, selection: Selection) -> Answer<CachedDiff> {
    let Selection { publication, editions } = selection.clone();
    let key = Key { run: (run, find_run(call, run)?.started), from, publication, editions };
    let (project, last) = (call.project()?, call.state::<Last>());
    let mut last = lock(&last.0);
    if let Some((_, compared)) = last.as_ref().filter(|(kept, _)| *kept == key) {
        return Ok(compared.clone());
    }
    let (options, mut warnings) = (
        DiffOptions { from, to: Some(run), selection, customer: None, round_of_run: true, pdf: None },
        Diagnostics::default(),
    );
    let compared =
        Arc::new((in_background(|| diff(&project, &options, &|_, _| {}, &mut warnings))?, warnings));
    *last = Some((key, compared.clone()));
    Ok(compared)
}
