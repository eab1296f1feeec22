//! The source `approved`: on which page each item and SKU is, in each edition's last approved run.

use std::path::Path;

use galley_catalog::{Events, PageEntry, Placement, Placements};
use galley_federation::session_with_store;
use galley_model::{Diagnostic, Diagnostics, Text};
use galley_project::{Loading, Project, load};
use galley_query::{BuiltinSource, BuiltinTable, ColumnType, RowVisitor, Session, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::{History, Run, RunEdition};

/// The page of each listing, by its id.
type Pages = FxHashMap<Text, Value>;
type RowsOf = fn(&Placements, &Pages) -> Vec<Vec<Value>>;

/// Returns the project's sources together with `galley` and `approved`, for queries, reports and write-backs. Feeds get
/// neither, so that no build depends on an earlier one. A statement that names `galley` first loads what has changed.
pub fn session(project: &Project) -> Session<'_> {
    let snapshot = move || {
        let loaded = load::committed(
            project,
            &project.store()?,
            Loading::default(),
            &|_, _| {},
            &mut Diagnostics::default(),
        );
        loaded.map(|(snapshot, _)| snapshot).map_err(|problems| {
            let otherwise =
                || Diagnostic::error("query-failed", "the data cannot be loaded", "run `galley load`");
            problems.into_iter().find(Diagnostic::is_error).unwrap_or_else(otherwise)
        })
    };
    with_approved(session_with_store(&project.folder, &project.settings, snapshot), project)
}

/// Returns a session like `session` that loads nothing.
pub fn session_as_loaded(project: &Project) -> Session<'_> {
    let snapshot = move || project.store()?.read();
    with_approved(session_with_store(&project.folder, &project.settings, snapshot), project)
}

fn with_approved<'a>(session: Session<'a>, project: &Project) -> Session<'a> {
    let table = |name, own: &[(&'static str, ColumnType)], rows_of: RowsOf| {
        let (folder, publications) =
            (project.folder.clone(), Vec::from_iter(project.settings.publications.keys().cloned()));
        let rows = move |warnings: &mut Diagnostics, visit: RowVisitor| {
            let wanted = |edition: &RunEdition| publications.contains(&edition.publication);
            visit_rows(&folder, &wanted, rows_of, warnings, visit)
        };
        let columns = [
            &[("run", ColumnType::Integer), ("publication", ColumnType::Text), ("edition", ColumnType::Text)],
            own,
        ]
        .concat();
        BuiltinTable { name, columns, rows: Box::new(rows) }
    };
    // A page of the front matter has a Roman number.
    let (item, page) = (("item", ColumnType::Text), ("page", ColumnType::Numeric));
    let tables = vec![
        table("pages", &[item, page, ("main", ColumnType::Integer)], pages),
        table("skus", &[("sku", ColumnType::Text), item, page], skus),
    ];
    session.with(BuiltinSource { name: "approved", tables })
}

fn visit_rows(
    project: &Path,
    is_wanted: &dyn Fn(&RunEdition) -> bool,
    rows_of: RowsOf,
    warnings: &mut Diagnostics,
    visit: RowVisitor,
) -> Result<(), Diagnostic> {
    let (mut seen, mut last) = (FxHashSet::default(), None);
    for run in History::of(project).approved()? {
        let run = run?;
        for edition in run
            .editions
            .iter()
            .filter(|it| is_wanted(it) && seen.insert((it.publication.clone(), it.name.clone())))
        {
            let Some(lookup) = &edition.page_lookup else {
                let message =
                    format!("run {} has no page numbers for the edition `{}`", run.id, edition.name);
                warnings.push(Diagnostic::warning(
                    "run-without-files",
                    message,
                    "approve a run that was built with its proofs",
                ));
                continue;
            };
            // The editions of a base share their catalog.
            let file = run.path(&edition.catalog);
            let placements = match last.take() {
                Some((read, placements)) if read == file => placements,
                _ => Placements::read(open(&run, &edition.catalog, project)?)?,
            };
            let start = [
                Value::Integer(run.id.number()),
                text(edition.publication.as_str()),
                text(edition.name.as_str()),
            ];
            for own in rows_of(&placements, &read_pages(open(&run, lookup, project)?)?) {
                visit(start.iter().cloned().chain(own).collect())?;
            }
            last = Some((file, placements));
        }
    }
    if seen.is_empty() {
        return Err(Diagnostic::error(
            "unknown-run",
            "no run has been approved",
            "build, and then `galley approve RUN`",
        ));
    }
    Ok(())
}

fn open(run: &Run, file: &str, project: &Path) -> Result<Events<'static>, Diagnostic> {
    let altered = run.verify_files([file]).err().into_iter().flatten().next();
    altered.map_or_else(|| Events::open(&run.path(file), project), Err)
}

fn read_pages(lookup: Events) -> Result<Pages, Diagnostic> {
    let mut pages = Pages::default();
    PageEntry::read_each(lookup, &mut |PageEntry { target, number, .. }| {
        pages.entry(target).or_insert_with(|| number.parse().map_or_else(|_| text(&number), Value::Integer));
    })?;
    Ok(pages)
}

/// Chooses the main listing of each item or SKU among those that print: the first that is no repeat, or else the first.
fn main_listings<'a>(
    all: &Placements,
    named: impl Iterator<Item = (&'a Text, usize)>,
    pages: &Pages,
) -> FxHashMap<&'a Text, usize> {
    let mut main = FxHashMap::default();
    for (name, at) in named.filter(|(_, at)| pages.contains_key(&all.listings[*at].id)) {
        let best = main.entry(name).or_insert(at);
        if all.listings[*best].is_repeat && !all.listings[at].is_repeat {
            *best = at;
        }
    }
    main
}

fn pages(all: &Placements, pages: &Pages) -> Vec<Vec<Value>> {
    let main = main_listings(all, all.listings.iter().map(|it| &it.item).zip(0..), pages);
    let row = |(at, Placement { id, item, .. }): (usize, &Placement)| {
        Some(vec![text(item), pages.get(id)?.clone(), Value::Integer((main.get(item) == Some(&at)).into())])
    };
    all.listings.iter().enumerate().filter_map(row).collect()
}

fn skus(all: &Placements, pages: &Pages) -> Vec<Vec<Value>> {
    let mut main = main_listings(all, all.skus.iter().map(|(sku, at)| (sku, *at)), pages);
    let row = |(sku, _): &(Text, usize)| {
        let Placement { id, item, .. } = &all.listings[main.remove(sku)?];
        Some(vec![text(sku), text(item), pages.get(id)?.clone()])
    };
    all.skus.iter().filter_map(row).collect()
}

fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}
