//! Paging through a run's proof, and finding what is on its pages.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use chrono::{DateTime, Utc};
use galley_model::{Diagnostic, EditionName, ItemId, PublicationName, quoted};
use galley_review::history::{EditionFilter, Run, RunEdition, RunId};
use galley_review::places::{Folio, Located, ProofPlaces};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::find_run;
use crate::web::{Answer, Call, Failure, File, Json, in_background, lock};

/// How many proofs are kept in memory. A proof of 4,000 pages has some tens of megabytes.
const CACHED_PROOFS: usize = 3;
/// How many proofs' places are kept in memory. They hold all the text of the catalog.
const CACHED_PLACES: usize = 2;

/// The files that were read last, newest first, each with its SHA-256.
#[derive(Default)]
struct Proofs(Mutex<VecDeque<(String, Arc<Vec<u8>>)>>);

/// The places that were used last, newest first.
#[derive(Default)]
struct Places(Mutex<VecDeque<(PlacesKey, Arc<ProofPlaces>)>>);

/// When the run started, which no other run shares, and the name of the proof.
type PlacesKey = (DateTime<Utc>, String);

/// The number of pages in each proof that has been counted, by its SHA-256.
#[derive(Default)]
struct PageCounts(Mutex<HashMap<String, u32>>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichProof {
    pub(super) run: RunId,
    pub(super) publication: PublicationName,
    pub(super) edition: EditionName,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichPlaces {
    run: RunId,
    publication: PublicationName,
    edition: EditionName,
    /// The page's number, as it prints.
    page: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichWords {
    run: RunId,
    publication: PublicationName,
    edition: EditionName,
    /// An item's id, a SKU or a name; or else words that print. Case does not count.
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct FoundPlaces {
    /// The width and the height of a page, in points.
    page_size: [f32; 2],
    places: Vec<Located>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichItem {
    run: RunId,
    publication: PublicationName,
    edition: EditionName,
    item: ItemId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichPage {
    run: RunId,
    publication: PublicationName,
    edition: EditionName,
    /// The page's position in the file, counted from 1.
    position: NonZeroUsize,
    /// The picture's width in pixels, from 100 to 3000. The default is 1000.
    width: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct PageNumbers {
    /// The page numbers as they print, such as `iv` and `17`, in the order of the file.
    pages: Vec<String>,
}

pub fn numbers(call: &Call, which: WhichProof) -> Answer<Json<PageNumbers>> {
    let pdf =
        read(call, &find_run(call, which.run)?, EditionFilter::edition(&which.publication, &which.edition))?;
    Ok(Json(PageNumbers { pages: galley_pdf::page_numbers(pdf)? }))
}

pub fn find(call: &Call, which: WhichItem) -> Answer<Json<PageNumbers>> {
    let run = find_run(call, which.run)?;
    let (_, lookup) =
        edition_with(&run, EditionFilter::edition(&which.publication, &which.edition), |it| &it.page_lookup)?;
    Ok(Json(PageNumbers { pages: galley_catalog::pages_of(&which.item, &run.path(lookup), &call.folder)? }))
}

pub fn page(call: &Call, which: WhichPage) -> Answer<File> {
    let pdf =
        read(call, &find_run(call, which.run)?, EditionFilter::edition(&which.publication, &which.edition))?;
    let width = which.width.unwrap_or(1000).clamp(100, 3000);
    Ok(File::bytes("image/png", galley_pdf::page_image(pdf, which.position.get() - 1, width)?.png))
}

pub fn places(call: &Call, which: WhichPlaces) -> Answer<Json<FoundPlaces>> {
    let WhichPlaces { run, publication, edition, page } = which;
    let all = read_places(call, &WhichProof { run, publication, edition })?;
    Ok(Json(FoundPlaces { page_size: all.page_size(), places: all.on_page(find_page(&all, &page)?) }))
}

pub fn search(call: &Call, which: WhichWords) -> Answer<Json<FoundPlaces>> {
    let WhichWords { run, publication, edition, text } = which;
    let all = read_places(call, &WhichProof { run, publication, edition })?;
    Ok(Json(FoundPlaces { page_size: all.page_size(), places: all.search(&text) }))
}

pub fn find_page(places: &ProofPlaces, number: &str) -> Answer<Folio> {
    places.page(number).ok_or_else(|| {
        let message = format!("that proof has no page {}", quoted(number));
        Failure::not_found(Diagnostic::error("not-in-run", message, "give the number that the page prints"))
    })
}

pub fn read_places(call: &Call, which: &WhichProof) -> Answer<Arc<ProofPlaces>> {
    let run = find_run(call, which.run)?;
    let (edition, proof) =
        edition_with(&run, EditionFilter::edition(&which.publication, &which.edition), |it| &it.proof)?;
    let (cache, key) = (call.state::<Places>(), (run.started, proof.to_owned()));
    let mut kept = lock(&cache.0);
    let places = match kept.iter().position(|(known, _)| *known == key).and_then(|at| kept.remove(at)) {
        Some((_, places)) => places,
        None => Arc::new(in_background(|| ProofPlaces::read(&call.folder, &run, edition, proof))?),
    };
    kept.push_front((key, places.clone()));
    kept.truncate(CACHED_PLACES);
    Ok(places)
}

/// Counts all the pages of an edition's proof. The run's record counts only those that editions share.
pub fn count_pages(call: &Call, run: &Run, edition: &RunEdition) -> Option<u32> {
    let (name, counts) = (edition.proof.as_ref().filter(|_| run.has_files())?, call.state::<PageCounts>());
    let key = &run.outputs.get(name)?.sha256;
    let known = lock(&counts.0).get(key).copied();
    let count = known.or_else(|| Some(galley_pdf::folios(&run.path(name)).ok()?.len() as u32))?;
    lock(&counts.0).insert(key.clone(), count);
    Some(count)
}

fn read(call: &Call, run: &Run, wanted: EditionFilter) -> Answer<Arc<Vec<u8>>> {
    let (_, name) = edition_with(run, wanted, |edition| &edition.proof)?;
    let (proofs, key) = (call.state::<Proofs>(), &run.outputs[name].sha256);
    let mut kept = lock(&proofs.0);
    if let Some((_, pdf)) = kept.iter().find(|(sha256, _)| sha256 == key) {
        return Ok(pdf.clone());
    }
    // People approve a run by these pictures, so they must come from the very file that the run recorded.
    run.verify_files([name])?;
    let pdf = Arc::new(fs::read(run.path(name)).map_err(|error| Diagnostic::io("read", name, &error))?);
    kept.push_front((key.clone(), pdf.clone()));
    kept.truncate(CACHED_PROOFS);
    Ok(pdf)
}

/// Finds an edition, and the name of one of its files among the run's outputs.
fn edition_with<'a>(
    run: &'a Run,
    wanted: EditionFilter,
    file: fn(&RunEdition) -> &Option<String>,
) -> Answer<(&'a RunEdition, &'a str)> {
    run.require_files()?;
    let edition = run.editions.iter().find(|edition| wanted.matches(edition));
    edition
        .and_then(|it| Some((it, file(it).as_deref()?)))
        .filter(|(_, name)| run.outputs.contains_key(*name))
        .ok_or_else(|| {
            let message = format!("run {} has no proof of that edition", run.id);
            Failure::not_found(Diagnostic::error("not-in-run", message, "build the edition, with its PDF"))
        })
}
