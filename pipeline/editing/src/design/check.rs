//! Checks drafted files with the code that a build uses.
//!
//! A save is refused only for errors that the saved files do not have, so that an old fault blocks neither its own
//! repair nor other work.

use std::collections::BTreeSet;

use galley_extract::live::View;
use galley_model::file::FileFinder;
use galley_model::settings::FILE_NAME;
use galley_model::{
    Diagnostic, Diagnostics, EditionName, Place, PublicationName, Settings, Severity, quoted,
};
use galley_project::disk::is_inside;
use galley_project::{Loading, Project, Selection, load};

use super::draft::Drafted;
use super::files::Texts;
use super::{DesignFile, ShownPages};
use crate::live::{EditionChoice, EditionEditor};

/// The project as it would be with some texts for its files.
pub struct Candidate<'a> {
    pub editor: &'a EditionEditor<'a>,
    pub project: Project,
    /// Whether its listings are those of the saved project, so that the cached outlines and sort keys hold for it.
    has_saved_listings: bool,
}

/// Refuses a draft with which a build would stop.
pub fn check(editor: &EditionEditor, drafted: &Drafted, shown: &ShownPages) -> Result<(), Diagnostics> {
    let (saved, candidate) = Candidate::pair(editor, drafted)?;
    let refuse_new = |find: &dyn Fn(&Candidate) -> Diagnostics| new_errors(&saved, &candidate, find).or(());
    refuse_new(&|it| it.missing_files())?;
    refuse_new(&|it| it.file_problems())?;
    if drafted.touches("tables") || drafted.touches("publications") {
        refuse_new(&|it| it.missing_editions().unwrap_or_else(|problems| problems))?;
        refuse_new(&|it| it.load_problems())?;
    }
    if !drafted.is_looks_only() {
        refuse_new(&|it| it.listing_problems().unwrap_or_else(|problems| problems))?;
    }
    refuse_new(&|it| it.page_problems(shown))
}

/// The errors that `find` gives for `candidate`, and not for `saved`.
pub fn new_errors(
    saved: &Candidate,
    candidate: &Candidate,
    find: &dyn Fn(&Candidate) -> Diagnostics,
) -> Diagnostics {
    let found = find(candidate);
    if !found.has_errors() {
        return Diagnostics::default();
    }
    let identity = |it: &Diagnostic| (it.code.clone(), it.message.clone(), it.place.item.clone());
    let old = BTreeSet::from_iter(find(saved).iter().map(identity));
    found.into_iter().filter(|it| it.is_error() && !old.contains(&identity(it))).collect()
}

impl<'a> Candidate<'a> {
    pub fn new(
        editor: &'a EditionEditor<'a>,
        texts: &Texts,
        has_saved_listings: bool,
    ) -> Result<Self, Diagnostics> {
        let mut settings = Settings::parse(texts.text(DesignFile::Settings))?;
        settings.page.unsaved_style = Some(texts.text(DesignFile::Style).to_owned());
        let project = editor.project.with_unsaved(settings, texts.text(DesignFile::Transforms).to_owned());
        Ok(Self { editor, project, has_saved_listings })
    }

    /// The project before and after the edits. Both have to have the same publications.
    pub fn pair(editor: &'a EditionEditor<'a>, drafted: &Drafted) -> Result<(Self, Self), Diagnostics> {
        let saved = Self::new(editor, &drafted.saved, true)?;
        let candidate = Self::new(editor, &drafted.texts, drafted.is_looks_only())?;
        let [before, after] =
            [&saved, &candidate].map(|it| BTreeSet::from_iter(it.project.settings.publications.keys()));
        if let Some(name) = after.difference(&before).chain(before.difference(&after)).next() {
            let message = format!("this would add or remove the publication `{name}`");
            let remedy = "name a publication that exists, and leave it some setting; Clone makes a new one";
            return Err(Diagnostic::error("setting-not-allowed", message, remedy)
                .at(Place::file(FILE_NAME))
                .into());
        }
        Ok((saved, candidate))
    }

    pub fn with_view<T: Send>(
        &self,
        choice: EditionChoice,
        question: impl FnOnce(&mut View) -> Result<T, Diagnostics> + Send,
    ) -> Result<T, Diagnostics> {
        let (instructions, own_key) = self.project.instructions()?;
        let saved = self.has_saved_listings.then(|| self.editor.project.instructions().ok()).flatten();
        let saved = saved.filter(|(saved, _)| saved.selectors.facts == instructions.selectors.facts);
        let editor = EditionEditor { project: &self.project, choice, ..*self.editor };
        editor.with_view_under(&instructions, saved.map_or(own_key, |(_, key)| key), question)
    }

    /// What is wrong with the files themselves, whatever the data is.
    pub fn file_problems(&self) -> Diagnostics {
        let Project { folder, settings, .. } = &self.project;
        let mut problems = galley_typeset::check(folder, &settings.page);
        problems.keep(settings.check_portable_names());
        problems.keep(self.project.transforms());
        problems
    }

    /// Errors for the pictures that are not within images/, and the fonts that are not at hand. A build only warns of
    /// them, and prints a stand-in.
    pub fn missing_files(&self) -> Diagnostics {
        let Project { folder, settings, .. } = &self.project;
        let logo = settings.page.logo.iter().map(|name| name.as_str().into());
        let pictures =
            BTreeSet::from_iter(galley_style::style_pictures(folder, &settings.page).into_iter().chain(logo));
        let finder = FileFinder::new(folder);
        let is_at_hand = |name: &str| {
            let name = name.trim().replace('\\', "/");
            is_inside(&name) && !name.contains(':') && finder.find(&format!("images/{name}")).is_some()
        };
        let missing = pictures.iter().filter(|name| !is_at_hand(name)).map(|name| {
            let message = format!("there is no picture {} within images/", quoted(name));
            let problem =
                Diagnostic::error("invalid-image", message, "upload it, or choose one that is there");
            match settings.page.logo.as_deref() == Some(name.as_str()) {
                true => problem.at(Place::file(FILE_NAME)).in_field("page.logo"),
                false => problem.at(Place::file(DesignFile::Style.name())).in_field("pages"),
            }
        });
        let fonts =
            galley_typeset::check(folder, &settings.page).into_iter().filter(|it| it.code == "font-missing");
        let fonts = fonts.map(|problem| match problem.place.file.as_deref() {
            Some(FILE_NAME) => problem.in_field("page.font"),
            _ => problem,
        });
        missing.chain(fonts.map(|it| it.with_severity(Severity::Error))).collect()
    }

    /// Errors for the editions that other settings name, and that do not exist.
    fn missing_editions(&self) -> Result<Diagnostics, Diagnostics> {
        let (settings, all) = (&self.project.settings, Selection::default());
        let publications = all.resolve(settings, &self.editor.store.read()?)?;
        let exists = |publication: &Option<PublicationName>, edition: &EditionName| {
            let meant =
                publications.iter().filter(|it| publication.as_ref().is_none_or(|name| name == it.name));
            meant.flat_map(|it| &it.editions).any(|it| it.name == *edition)
        };
        let schedules = settings.schedules.values().map(|it| ("a schedule", &it.publication, &it.editions));
        let designs =
            settings.press.pages.iter().map(|it| ("a designer's page", &it.publication, &it.editions));
        let missing = schedules.chain(designs).flat_map(|(user, publication, editions)| {
            editions.iter().filter(|edition| !exists(publication, edition)).map(move |edition| {
                let message = format!("the edition `{edition}` cannot be removed, because {user} names it");
                let remedy = "keep it, or first have it taken out of that setting in galley.toml";
                Diagnostic::error("still-in-use", message, remedy).at(Place::file(FILE_NAME))
            })
        });
        Ok(missing.collect())
    }

    /// What would stop the next load. No feed is run, and nothing is stored.
    fn load_problems(&self) -> Diagnostics {
        let (offline, warnings) = (Loading::new(true, true), &mut Diagnostics::default());
        let loaded = load::uncommitted(&self.project, self.editor.store, offline, &|_, _| {}, warnings);
        loaded.err().into_iter().flatten().map(as_refused_removal).collect()
    }

    /// The problems of each publication's settings and outlines, and of some listings in each base and language.
    fn listing_problems(&self) -> Result<Diagnostics, Diagnostics> {
        let (all, mut problems) = (Selection::default(), Diagnostics::default());
        let publications = all.resolve(&self.project.settings, &self.editor.store.read()?)?;
        for selected in publications {
            let mut seen = BTreeSet::new();
            for edition in selected.editions.iter().filter(|it| seen.insert((&it.base, &it.language))) {
                let choice = EditionChoice {
                    publication: Some(selected.name.clone()),
                    edition: Some(edition.name.clone()),
                };
                problems.extend(self.with_view(choice, |view| Ok(view.spot_check())).unwrap_or_else(|it| it));
            }
        }
        Ok(problems.into_iter().map(as_refused_removal).collect())
    }
}

/// Rewords the error of data that names a missing table type or edition. Here the setting is what has gone.
pub fn as_refused_removal(problem: Diagnostic) -> Diagnostic {
    let (what, remedy) = match &*problem.code {
        "unknown-table-type" => {
            ("table type", "keep it, or first choose another there: in the outline, or in the data")
        }
        "unknown-edition" if problem.place.field.is_some() => {
            ("edition", "keep it, or first name another in that row")
        }
        _ => return problem,
    };
    let name = problem.message.split('`').nth(1).unwrap_or_default();
    let message = format!("the {what} `{name}` cannot be removed, because the data still names it");
    Diagnostic::error("still-in-use", message, remedy).at(problem.place.clone())
}
