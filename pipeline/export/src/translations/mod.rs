//! Exports the texts that lack a translation, and imports what the translators send back.

mod import;
mod missing;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use galley_extract::{Content, Instructions, Outline, Plan};
use galley_load::translations::{self as files, Format, TranslationRequest};
use galley_model::{Diagnostics, Language, Settings, Translatable};
use galley_project::folders::OUT;
use galley_project::written::{Destination, Purpose};
use galley_project::{Loading, Progress, Project, load};
use galley_store::Transaction;
use serde::Serialize;

pub use galley_load::translations::Format as TranslationFormat;
pub use import::{
    ImportReport, TypedTranslation, confirm_translations, import_translations, import_upload,
    save_translations,
};
pub use missing::{MissingChoice, MissingTexts, write_missing};

pub struct TranslationOptions {
    /// The language to translate into. By default, each language of an edition gets a file.
    pub language: Option<Language>,
    pub format: Format,
    /// The file to write. Its extension overrides `format`.
    pub file: Option<PathBuf>,
    pub loading: Loading,
}

#[derive(Serialize)]
pub struct ExportedTranslations {
    pub languages: Vec<ExportedLanguage>,
}

#[derive(Serialize)]
pub struct ExportedLanguage {
    pub language: Language,
    pub texts: usize,
    /// How many of them have a translation of an earlier wording.
    pub stale: usize,
    /// The file that was written. It is None if no text is missing.
    pub file: Option<String>,
}

/// Every publication, with the outline of each base that has an edition.
struct Catalogs<'a>(Vec<(Plan<'a>, BTreeMap<galley_model::BaseName, Outline>)>);

pub fn export_translations(
    project: &Project,
    options: &TranslationOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<ExportedTranslations, Diagnostics> {
    let format = options.file.as_deref().map_or(Ok(options.format), Format::of)?;
    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let (snapshot, _) = load::committed(project, &store, options.loading, progress, warnings)?;
    let content = Content::read(&snapshot)?;
    let catalogs = Catalogs::new(&instructions, &content, &snapshot)?;

    let mut exported = Vec::new();
    for language in options.language.clone().map_or_else(|| catalogs.languages(), |it| vec![it]) {
        let texts = catalogs.texts(&language, |text| text.translation.is_none());
        let named = || format!("{OUT}/translations.{language}.{}", format.extension()).into();
        let file = options.file.clone().unwrap_or_else(named);
        let (request, display_name) = (
            TranslationRequest { from: &project.settings.languages.default, into: &language, texts: &texts },
            file.display().to_string(),
        );
        // An old file must not pass for this one, so one that exists is emptied.
        let is_written = !texts.is_empty() || project.folder.join(&file).exists();
        if is_written {
            Destination::new(&project.folder, &file, Purpose::Export)
                .assume_own(is_blank(&project.folder.join(&file), &display_name))
                .write(warnings, |out, _| Ok(files::write(&request, format, out, &display_name)?))?;
        }
        let stale = texts.iter().filter(|text| text.stale.is_some()).count();
        exported.push(ExportedLanguage {
            texts: texts.len(),
            stale,
            file: is_written.then_some(display_name),
            language,
        });
    }
    Ok(ExportedTranslations { languages: exported })
}

/// Whether the file is one for translators that nobody has begun to fill in.
fn is_blank(path: &Path, display_name: &str) -> bool {
    path.is_file()
        && files::read(path, display_name).is_ok_and(|texts| texts.iter().all(|it| it.translation.is_empty()))
}

impl<'a> Catalogs<'a> {
    fn new(
        instructions: &'a Instructions,
        content: &'a Content,
        store: &Transaction,
    ) -> Result<Self, Diagnostics> {
        let catalogs = instructions.settings.publications.iter().map(|(name, publication)| {
            let plan = Plan::for_publication(instructions, name, publication, content, store)?;
            let bases = BTreeSet::from_iter(plan.editions.iter().map(|edition| &edition.base));
            let outlines = bases.into_iter().map(|base| Ok((base.clone(), Outline::build(&plan, base)?)));
            let outlines = outlines.collect::<Result<_, Diagnostics>>()?;
            Ok((plan, outlines))
        });
        catalogs.collect::<Result<_, _>>().map(Self)
    }

    /// Lists the languages of the editions. `de` covers `de-CH` too, whose editions print its texts.
    fn languages(&self) -> Vec<Language> {
        let editions = self.0.iter().flat_map(|(plan, _)| &plan.editions);
        let all: BTreeSet<_> = editions.map(|edition| edition.language.clone()).collect();
        all.iter().filter(|it| it.and_broader().skip(1).all(|tag| !all.contains(&tag))).cloned().collect()
    }

    /// Returns the closest language that an edition reads. Tools turn `de` into `de-DE`, in which no edition would
    /// look.
    fn meant_by(&self, language: &Language, settings: &Settings) -> Language {
        let editions = || self.0.iter().flat_map(|(plan, _)| &plan.editions);
        let is_read = |tag: &Language| {
            editions().any(|it| settings.languages.preference(&it.language).contains(&Some(tag.clone())))
        };
        language.and_broader().find(is_read).unwrap_or_else(|| language.clone())
    }

    /// Lists the texts of the bases that are printed in the language, or of all bases if it has no edition yet.
    fn texts(&self, language: &Language, is_wanted: fn(&Translatable) -> bool) -> Vec<Translatable<'_>> {
        let reads = |it: &Language| it.and_broader().any(|tag| tag == *language);
        let is_new = !self.0.iter().flat_map(|(plan, _)| &plan.editions).any(|it| reads(&it.language));
        let mut texts = Vec::new();
        for (plan, outlines) in &self.0 {
            let editions = plan.editions.iter().filter(|edition| is_new || reads(&edition.language));
            let bases = BTreeSet::from_iter(editions.map(|edition| &edition.base));
            if !bases.is_empty() {
                texts.extend(plan.translatable(
                    bases.iter().filter_map(|base| outlines.get(*base)),
                    language,
                    is_wanted,
                ));
            }
        }
        texts.sort_by(|a, b| a.key.cmp(&b.key));
        texts.dedup_by(|a, b| a.key == b.key);
        texts
    }
}
