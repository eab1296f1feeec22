//! Finds each edition's changes on its pages, and joins those that editions share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use galley_frame::Folio;
use galley_model::{Diagnostic, Diagnostics, Fingerprint};
use galley_pdf::changes::{Excerpt, Marking, PageArea, PageMap, read_page_map, write_excerpts};
use galley_project::written::{Destination, Purpose};

use super::change::{Appearance, Change, Diff, EditionDiff, Finding, PageNumber};
use super::rounds::BuiltEdition;
use crate::history::RunId;

/// Collects the findings of all editions into a `Diff`.
pub struct Collector<'a> {
    project: &'a Path,
    diff: Diff,
    /// The position of each change, by its identity.
    known: HashMap<Fingerprint, usize>,
    /// The changed pages of each edition. It is None unless a PDF is wanted.
    excerpts: Option<Vec<Excerpt>>,
    /// The fingerprints of the pages, with their marks, that are in an excerpt already.
    excerpted: HashSet<Fingerprint>,
}

/// For each page, the areas of each change, by the change's position.
type Marks = BTreeMap<Folio, BTreeMap<usize, Vec<PageArea>>>;

fn add_pages(pages: &mut Vec<PageNumber>, areas: &[PageArea]) {
    pages.extend(areas.iter().map(|area| PageNumber(area.page)));
    pages.sort_unstable();
    pages.dedup();
    pages.shrink_to_fit();
}

impl<'a> Collector<'a> {
    pub fn new(project: &'a Path, run: RunId, is_for_pdf: bool) -> Self {
        let (editions, changes, pdf, known, excerpted) = Default::default();
        Self {
            project,
            diff: Diff { run, editions, changes, pdf, customer: None, customers: Vec::new() },
            known,
            excerpts: is_for_pdf.then(Vec::new),
            excerpted,
        }
    }

    pub fn add(&mut self, [old, new]: [BuiltEdition; 2], findings: &[&Finding]) -> Result<(), Diagnostics> {
        let map = |built| if findings.is_empty() { Ok(PageMap::default()) } else { page_map(built) };
        let (old_map, new_map) = rayon::join(|| map(old), || map(new));
        let (old_map, new_map) = (old_map?, new_map?);
        let (mut marks, mut pages, mut changes) = (Marks::new(), BTreeSet::new(), 0);
        for finding in findings {
            let position = self.position(finding, new);
            let editions = &mut self.diff.changes[position].editions;
            if editions.last().is_none_or(|last| last.edition != new.edition.name) {
                editions.push(Appearance {
                    edition: new.edition.name.clone(),
                    pages: Vec::new(),
                    old_pages: Vec::new(),
                });
                changes += 1;
            }
            let areas = new_map.find(&finding.new.locations);
            if let Some(appearance) = editions.last_mut() {
                add_pages(&mut appearance.pages, &areas);
                add_pages(&mut appearance.old_pages, &old_map.find(&finding.old.locations));
            }
            pages.extend(areas.iter().map(|area| PageNumber(area.page)));
            for area in areas.into_iter().filter(|_| self.excerpts.is_some()) {
                marks.entry(area.page).or_default().entry(position).or_default().push(area);
            }
        }
        let (publication, edition) = (new.edition.publication.clone(), new.edition.name.clone());
        let pages = pages.into_iter().collect();
        self.diff.editions.push(EditionDiff { publication, edition, from: old.run.id, changes, pages });
        self.add_excerpt(new, marks);
        Ok(())
    }

    fn position(&mut self, finding: &Finding, built: BuiltEdition) -> usize {
        let (publication, changes) = (&built.edition.publication, &mut self.diff.changes);
        *self.known.entry(Fingerprint::of(&(publication, finding.identity()))).or_insert_with(|| {
            changes.push(finding.to_change(publication));
            changes.len() - 1
        })
    }

    /// Adds an edition's changed pages to the PDF, except those that another edition has added with the same changes.
    fn add_excerpt(&mut self, built: BuiltEdition, mut marks: Marks) {
        let (Some(excerpts), Some(proof)) = (&mut self.excerpts, built.proof()) else { return };
        marks.retain(|page, changes| {
            let changes = Vec::from_iter(changes.keys());
            self.excerpted.insert(Fingerprint::of(&(&built.edition.catalog, page.to_string(), changes)))
        });
        let marking = |(position, areas)| Marking { areas, note: note(&self.diff.changes[position]) };
        let pages =
            marks.into_iter().map(|(page, changes)| (page, changes.into_iter().map(marking).collect()));
        let excerpt = Excerpt { title: built.edition.name.to_string(), proof, pages: pages.collect() };
        excerpts.extend(Some(excerpt).filter(|excerpt| !excerpt.pages.is_empty()));
    }

    /// Writes the PDF, if one is wanted and any page has changed.
    pub fn finish(mut self, pdf: Option<&Path>, warnings: &mut Diagnostics) -> Result<Diff, Diagnostics> {
        if let Some((file, excerpts)) = pdf.zip(self.excerpts.as_ref().filter(|all| !all.is_empty())) {
            let editions: Vec<_> = excerpts.iter().map(|excerpt| excerpt.title.as_str()).collect();
            let title = format!("Changes in run {}: {}", self.diff.run, editions.join(", "));
            Destination::new(self.project, file, Purpose::Export).write(warnings, |out, _| {
                let written = write_excerpts(&title, excerpts, out);
                Ok(written.map_err(|error| Diagnostic::io("write", file.display(), &error))?)
            })?;
            self.diff.pdf = Some(file.display().to_string());
        }
        // A change that only a later edition has joins the others of its item.
        let mut firsts = HashMap::new();
        let ranks = self.diff.changes.iter().enumerate().map(|(position, change)| {
            (change.item.is_some(), *firsts.entry((&change.publication, &change.item)).or_insert(position))
        });
        let mut ranked: Vec<_> = ranks.collect::<Vec<_>>().into_iter().zip(self.diff.changes).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        self.diff.changes = ranked.into_iter().map(|(_, change)| change).collect();
        Ok(self.diff)
    }
}

/// Reads from a proof where each element prints. The map is empty for a run without a proof.
fn page_map(built: BuiltEdition) -> Result<PageMap, Diagnostics> {
    let Some(proof) = &built.edition.proof else { return Ok(PageMap::default()) };
    let unreadable = |error| Diagnostic::io("read", format_args!("{proof} of run {}", built.run.id), &error);
    Ok(read_page_map(&built.verified(proof)?).map_err(unreadable)?)
}

fn note(change: &Change) -> String {
    change.item.as_ref().map_or_else(|| change.summary(), |item| format!("{item}: {}", change.summary()))
}
