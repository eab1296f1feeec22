//! The editions of one base and language, which go to press together.

use std::collections::BTreeSet;
use std::path::Path;

use galley_extract::suggest;
use galley_model::{Diagnostic, Diagnostics, Place, Settings};
use galley_pdf::press::{PressEdition, PressJob, PressSetup};
use galley_pdf::{EditionFiles, Job};
use galley_project::{Progress, Selection};
use galley_review::history::{Run, RunEdition};
use galley_typeset::IndexRequest;

use super::delivery::Delivery;
use super::ticket::Ticket;

pub struct PageGroup<'a> {
    pub run: &'a Run,
    /// The editions, of which there is at least one.
    pub editions: Vec<&'a RunEdition>,
}

impl<'a> PageGroup<'a> {
    /// Lists the groups that hold any of the selected editions.
    pub fn all(run: &'a Run, selection: &Selection) -> Result<Vec<Self>, Diagnostics> {
        let is_published =
            |it: &&RunEdition| selection.publication.as_ref().is_none_or(|name| *name == it.publication);
        let mut editions: Vec<_> = run.editions.iter().filter(is_published).collect();
        let absent = |code, what: &str, typed: &str, known: BTreeSet<&str>| {
            let otherwise = format!("name one of: {}", Vec::from_iter(known.clone()).join(", "));
            let message = format!("run {} has no {what} `{typed}`", run.id);
            Diagnostic::error(code, message, suggest(typed, known, &otherwise)).at(record_place(run))
        };
        if let Some(name) = selection.publication.as_ref().filter(|_| editions.is_empty()) {
            let known = run.editions.iter().map(|it| it.publication.as_str()).collect();
            return Err(absent("unknown-publication", "publication", name.as_str(), known).into());
        }
        let known: BTreeSet<_> = editions.iter().map(|it| it.name.as_str()).collect();
        let unknown = selection.editions.iter().filter(|name| !known.contains(name.as_str()));
        let unknown = unknown.map(|name| absent("unknown-edition", "edition", name.as_str(), known.clone()));
        unknown.collect::<Diagnostics>().or(())?;

        let key = |it: &&'a RunEdition| (&it.publication, &it.base, &it.language);
        editions.sort_by_key(|it| (key(it), &it.name));
        let is_wanted =
            |it: &&RunEdition| selection.editions.is_empty() || selection.editions.contains(&it.name);
        let groups = editions.chunk_by(|a, b| key(a) == key(b)).filter(|group| group.iter().any(is_wanted));
        let groups: Vec<_> = groups.map(|editions| Self { run, editions: editions.to_vec() }).collect();
        if groups.iter().flat_map(|group| &group.editions).any(|edition| edition.proof.is_none()) {
            let message = format!("run {} has no proofs, so none of its pages have been approved", run.id);
            let remedy = "build without --no-pdf, and approve that run";
            return Err(Diagnostic::error("press-without-proof", message, remedy)
                .at(record_place(run))
                .into());
        }
        Ok(groups)
    }

    /// The group's folder, relative to that of all the press files.
    pub fn folder(&self) -> String {
        format!("{}/{}", self.editions[0].publication, self.editions[0].base)
    }

    pub fn press(
        &self,
        project: &Path,
        settings: &Settings,
        setup: &PressSetup,
        delivery: &Delivery,
        progress: Progress,
        warnings: &mut Diagnostics,
    ) -> Result<Ticket, Diagnostics> {
        let (folder, first) = (delivery.staging(&self.folder())?, self.editions[0]);
        let edition = |edition: &&RunEdition| {
            let [whole, black, color] = Ticket::files_of(&edition.name).map(|name| folder.join(name));
            let approved = self.run.path(edition.proof.as_deref().unwrap_or_default());
            PressEdition { name: edition.name.clone(), approved, whole, black, color }
        };
        let press_job = PressJob {
            setup,
            publication: first.publication.clone(),
            date: self.run.started,
            common: folder.join(format!("common.{}.pdf", first.language)),
            editions: self.editions.iter().map(edition).collect(),
        };
        let label = format!("press {} {}", first.base, first.language);
        let job = self.job(project, settings, &delivery.staging("")?);
        let mut summary =
            galley_pdf::press::make_press_files(&job, &press_job, &|share| progress(&label, share))?;
        warnings.extend(std::mem::take(&mut summary.warnings).into_iter().chain(self.left_out()));
        Ok(Ticket::new(self.run.id, first, &press_job, summary)?)
    }

    /// The job that made the run's proofs, but for where it writes them.
    fn job(&self, project: &Path, settings: &Settings, scratch: &Path) -> Job {
        let (run, first) = (self.run, self.editions[0]);
        let printed = self.editions.iter().enumerate().map(|(position, edition)| EditionFiles {
            prices: Some(run.path(&edition.prices)),
            front: Some(run.path(&edition.front)),
            pdf: Some(scratch.join(format!("proof.{position}.pdf"))),
        });
        let measured =
            self.unbuilt().map(|file| EditionFiles { prices: Some(run.path(file)), ..Default::default() });
        let indexes = settings.publications.get(&first.publication).map(IndexRequest::all_of);
        Job {
            project: project.to_owned(),
            page: settings.page.clone(),
            catalog: run.path(&first.catalog),
            tabs: Some(run.path(&first.tabs)),
            editions: printed.chain(measured).collect(),
            indexes: indexes.unwrap_or_default(),
            pages: None,
            side_files: None,
            language: first.language.clone(),
            cache: None,
            pictures: None,
            force: true,
            part: None,
        }
    }

    /// The price files of the editions that share these pages, but are not in the run.
    fn unbuilt(&self) -> impl Iterator<Item = &String> {
        let shared = self.editions[0].shared_prices.iter();
        shared.filter(|file| self.editions.iter().all(|edition| edition.prices != **file))
    }

    fn left_out(&self) -> Option<Diagnostic> {
        let names = self.unbuilt().filter_map(|file| edition_of(file)).collect::<Vec<_>>().join("`, `");
        let (run, name) = (self.run.id, &self.editions[0].name);
        let message = format!(
            "run {run} did not build `{names}`, so the common file of `{name}` does not allow for it"
        );
        let remedy = "build and approve all the editions that are to share plates in one run";
        let warning =
            Diagnostic::warning("press-edition-left-out", message, remedy).at(record_place(self.run));
        (!names.is_empty()).then_some(warning)
    }
}

pub fn record_place(run: &Run) -> Place {
    Place::file(format!("runs/{}/run.json", run.id))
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
