//! Chooses the editions to press, and presses each group that shares its pages.

use std::collections::BTreeSet;

use galley_extract::suggest;
use galley_model::{Diagnostic, Diagnostics, Settings};
use galley_pdf::press::{PressEdition, PressJob, PressSetup, make_press_files};
use galley_pdf::stored::{BookFolders, StoredBook};
use galley_project::{Progress, Selection};
use galley_review::history::{PageGroup, Run, RunEdition};

use super::delivery::Delivery;
use super::ticket::Ticket;

/// The editions of one base and language, which go to press together.
pub struct PressGroup<'a> {
    pub group: PageGroup<'a>,
    pages: BookFolders,
}

impl<'a> PressGroup<'a> {
    /// Lists the groups that hold any of the selected editions.
    pub fn all(run: &'a Run, selection: &Selection) -> Result<Vec<Self>, Diagnostics> {
        let is_published =
            |it: &&RunEdition| selection.publication.as_ref().is_none_or(|name| *name == it.publication);
        let editions: Vec<_> = run.editions.iter().filter(is_published).collect();
        let absent = |code, what: &str, typed: &str, known: BTreeSet<&str>| {
            let otherwise = format!("name one of: {}", Vec::from_iter(known.clone()).join(", "));
            let message = format!("run {} has no {what} `{typed}`", run.id);
            Diagnostic::error(code, message, suggest(typed, known, &otherwise)).at(run.record_place())
        };
        if let Some(name) = selection.publication.as_ref().filter(|_| editions.is_empty()) {
            let known = run.editions.iter().map(|it| it.publication.as_str()).collect();
            return Err(absent("unknown-publication", "publication", name.as_str(), known).into());
        }
        let known: BTreeSet<_> = editions.iter().map(|it| it.name.as_str()).collect();
        let unknown = selection.editions.iter().filter(|name| !known.contains(name.as_str()));
        let unknown = unknown.map(|name| absent("unknown-edition", "edition", name.as_str(), known.clone()));
        unknown.collect::<Diagnostics>().or(())?;

        let is_wanted = |it: &&RunEdition| {
            is_published(it) && (selection.editions.is_empty() || selection.editions.contains(&it.name))
        };
        let groups = run.page_groups().into_iter().filter(|group| group.editions.iter().any(is_wanted));
        groups.map(|group| Ok(Self { pages: group.approved_pages()?, group })).collect()
    }

    pub fn press(
        &self,
        setup: &PressSetup,
        delivery: &Delivery,
        progress: Progress,
        warnings: &mut Diagnostics,
    ) -> Result<Ticket, Diagnostics> {
        let (PageGroup { run, editions }, first) = (&self.group, self.group.editions[0]);
        let folder = delivery.staging(&format!("{}/{}", first.publication, first.base))?;
        let edition = |edition: &&RunEdition| {
            let [whole, black, color] = Ticket::files_of(&edition.name).map(|name| folder.join(name));
            PressEdition { name: edition.name.clone(), whole, black, color }
        };
        let job = PressJob {
            setup,
            date: run.started,
            common: folder.join(format!("common.{}.pdf", first.language)),
            editions: editions.iter().map(edition).collect(),
        };
        let label = format!("press {} {}", first.base, first.language);
        let book = StoredBook::open(&self.pages)?;
        let mut summary = make_press_files(&book, &job, &|share| progress(&label, share))?;
        warnings.extend(std::mem::take(&mut summary.warnings).into_iter().chain(self.left_out()));
        Ok(Ticket::new(run.id, first, &job, summary)?)
    }

    fn left_out(&self) -> Option<Diagnostic> {
        let PageGroup { run, editions } = &self.group;
        let names = self.group.unbuilt().filter_map(|file| edition_of(file)).collect::<Vec<_>>().join("`, `");
        let message = format!(
            "run {} did not build `{names}`, so the common file of `{}` does not allow for it",
            run.id, editions[0].name
        );
        let remedy = "build and approve all the editions that are to share plates in one run";
        let warning = Diagnostic::warning("press-edition-left-out", message, remedy).at(run.record_place());
        (!names.is_empty()).then_some(warning)
    }
}

fn edition_of(prices: &str) -> Option<&str> {
    Some(prices.strip_suffix(".xml")?.rsplit_once("/prices.")?.1)
}

/// Checks the publications and editions that `[[press.pages]]` names. A typing error there would print the wrong cover.
pub fn unknown_names(run: &Run, settings: &Settings) -> Diagnostics {
    let publications = Vec::from_iter(settings.publications.keys().map(|name| name.as_str()));
    let mut problems = Diagnostics::default();
    for (position, pages) in settings.press.pages.iter().enumerate() {
        let mut check = |code, path: &[&str], typed: &str, known: &[&str]| {
            if !known.contains(&typed) {
                let remedy =
                    suggest(typed, known.iter().copied(), &format!("name one of: {}", known.join(", ")));
                let message = format!("there is no {} `{typed}`", path[0].trim_end_matches('s'));
                let position = position.to_string();
                let path = [&["press", "pages", &position], path].concat();
                problems.push(settings.locate(Diagnostic::error(code, message, remedy), &path));
            }
        };
        if let Some(name) = &pages.publication {
            check("unknown-publication", &["publication"], name.as_str(), &publications);
        }
        let is_meant = |name| pages.publication.as_ref().is_none_or(|it| it == name);
        let declared = settings.publications.iter().filter(|(name, _)| is_meant(*name));
        let declared: Vec<_> = declared.flat_map(|(_, it)| it.editions(&settings.languages, &[])).collect();
        // Editions that the settings do not list are known only from the run.
        let built = run.editions.iter().filter(|it| is_meant(&it.publication));
        let built =
            built.flat_map(|it| it.shared_prices.iter().chain([&it.prices])).filter_map(|it| edition_of(it));
        let known =
            Vec::from_iter(declared.iter().map(|it| it.name.as_str()).chain(built).collect::<BTreeSet<_>>());
        for name in &pages.editions {
            check("unknown-edition", &["editions", name.as_str()], name.as_str(), &known);
        }
    }
    problems
}
