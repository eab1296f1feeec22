//! Imports the translations that translators send back, and confirms stale ones that still hold.
//!
//! Each translation is kept with the text that it was made of, so that it becomes stale when that changes. Most go
//! into two data files. One that replaces a stale text from another file, or from an edit, becomes an edit, and so
//! does each that is typed in the workbench.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use galley_extract::Content;
use galley_load::edit::{self, Operation, Save, Saved, Version};
use galley_load::translations::{
    self as files, ImportedText, ImportedTranslations, Number, ReturnedText, numbers_in,
};
use galley_locale::NumberFormat;
use galley_model::{
    Diagnostic, Diagnostics, Fact, Language, Place, Settings, Severity, TextKey, Translatable, file,
    has_words, is_stale, quoted,
};
use galley_project::written::{Destination, Purpose};
use galley_project::{Progress, Project, load};
use galley_store::edits::RowId;
use galley_store::{Store, Transaction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Catalogs;

/// The word that confirms every text when it is given in place of a key.
const ALL: &str = "all";
/// The author that the journal names for these edits.
const AUTHOR: &str = "translations";

#[derive(Default, Serialize, JsonSchema)]
pub struct ImportReport {
    pub added: usize,
    /// Corrections of an earlier import, and replacements of stale translations.
    pub changed: usize,
    /// Stale translations that still hold.
    pub confirmed: usize,
    pub unchanged: usize,
    /// Texts that the translator has left empty.
    pub untranslated: usize,
    /// Translations that are not marked as finished. These, the held and the refused ones each get a warning.
    pub unfinished: usize,
    pub held: usize,
    pub refused: usize,
    pub files: Vec<&'static str>,
}

/// A translation that a person has typed or confirmed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TypedTranslation {
    pub key: String,
    /// The text that the person translated. If the catalog has another by now, the translation is refused.
    pub source: String,
    pub translation: String,
}

/// Checks translations, and collects those that pass.
struct TranslationImport<'a> {
    settings: &'a Settings,
    snapshot: &'a Transaction,
    /// The keys of the translations that are accepted even if they look wrong.
    confirmed: &'a [String],
    /// The rows of the two data files. Without them, every translation becomes an edit.
    imported: Option<ImportedTranslations>,
    edits: Vec<Operation>,
    counts: ImportReport,
    warnings: &'a mut Diagnostics,
}

pub fn import_translations(
    project: &Project,
    paths: &[PathBuf],
    confirmed: &[String],
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<ImportReport, Diagnostics> {
    let mut problems = Diagnostics::default();
    let read = |path: &PathBuf| files::read(&project.folder.join(path), &path.display().to_string());
    let returned: Vec<_> = paths.iter().filter_map(|path| problems.keep(read(path))).flatten().collect();
    problems.or(())?;

    let counts = import(project, AUTHOR, confirmed, |_| Ok(returned), progress, warnings)?;
    // A file with work in it that was not taken must not be exported over.
    for path in paths.iter().filter(|_| counts.unfinished + counts.held == 0) {
        let noted = Destination::new(&project.folder, path, Purpose::Export).note_imported(warnings);
        warnings.extend(noted.err().map(|problem| problem.with_severity(Severity::Warning)));
    }
    Ok(counts)
}

/// Imports a file that `who` has uploaded. `name` is the name that it had.
pub fn import_upload(
    project: &Project,
    who: &str,
    (path, name): (&Path, &str),
    confirmed: &[String],
    warnings: &mut Diagnostics,
) -> Result<ImportReport, Diagnostics> {
    let returned = files::read(path, name)?;
    import(project, who, confirmed, |_| Ok(returned), &|_, _| {}, warnings)
}

/// Saves translations as one change, if all of them pass an import's checks. `confirmed` has the keys of those that are
/// right although they look wrong.
pub fn save_translations(
    (project, store): (&Project, &Store),
    who: &str,
    language: &Language,
    typed: &[TypedTranslation],
    confirmed: &[String],
) -> Result<Saved, edit::Refusal> {
    let (settings, snapshot) = (&project.settings, store.read()?);
    let returned = typed.iter().map(|it| ReturnedText {
        language: language.clone(),
        key: it.key.clone(),
        source: it.source.clone(),
        translation: it.translation.trim().to_owned(),
        unfinished: None,
        place: Place { field: Some(it.key.clone()), ..Place::default() },
    });
    let check = || {
        let ((instructions, _), content) = (project.instructions()?, Content::read(&snapshot)?);
        let catalogs = Catalogs::new(&instructions, &content, &snapshot)?;
        let (imported, edits, counts, mut doubts) = Default::default();
        let mut importer = TranslationImport {
            settings,
            snapshot: &snapshot,
            confirmed,
            imported,
            edits,
            counts,
            warnings: &mut doubts,
        };
        importer.check_all(&catalogs, &Vec::from_iter(returned))?;
        let operations = importer.edits;
        Diagnostics::from_iter(doubts.into_iter().map(|it| it.with_severity(Severity::Error))).or(operations)
    };
    let operations = check().map_err(edit::Refusal::Invalid)?;
    edit::save(store, settings, &Save { who: who.to_owned(), from: Version::of_load(&snapshot)?, operations })
}

/// Says that the stale translations with these keys still hold.
pub fn confirm_translations(
    project: &Project,
    language: &Language,
    keys: &[String],
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<ImportReport, Diagnostics> {
    let as_they_are = |catalogs: &Catalogs| {
        let stale = catalogs.texts(language, |text| text.stale.is_some());
        let stale: BTreeMap<_, _> = stale.iter().map(|text| (text.key.to_string(), text)).collect();
        let unknown = keys.iter().filter(|key| *key != ALL && !stale.contains_key(*key)).map(|key| {
            let remedy = format!("`galley translations export --language {language}` lists those that are");
            Diagnostic::error("not-stale", format!("`{key}` is no stale text in `{language}`"), remedy)
        });
        let problems = Diagnostics::from_iter(unknown);
        let returned =
            stale.into_iter().filter(|(key, _)| is_among(key, keys)).map(|(key, text)| ReturnedText {
                language: language.clone(),
                place: Place { field: Some(key.clone()), ..Place::default() },
                key,
                source: text.source.to_owned(),
                translation: text.stale.map(|stale| stale.translation.to_owned()).unwrap_or_default(),
                unfinished: None,
            });
        problems.or(returned.collect())
    };
    // Confirming all is no way round the check of a text's numbers.
    let named = Vec::from_iter(keys.iter().filter(|key| *key != ALL).cloned());
    import(project, AUTHOR, &named, as_they_are, progress, warnings)
}

fn is_among(key: &str, keys: &[String]) -> bool {
    keys.iter().any(|it| it == key || it == ALL)
}

fn import(
    project: &Project,
    who: &str,
    confirmed: &[String],
    returned_texts: impl FnOnce(&Catalogs) -> Result<Vec<ReturnedText>, Diagnostics>,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<ImportReport, Diagnostics> {
    let ((instructions, _), store, settings) = (project.instructions()?, project.store()?, &project.settings);
    let (snapshot, _) = load::committed(project, &store, Default::default(), progress, warnings)?;
    let content = Content::read(&snapshot)?;
    let catalogs = Catalogs::new(&instructions, &content, &snapshot)?;
    let returned = returned_texts(&catalogs)?;
    drop(snapshot);
    // Of two imports at once, the second would write the files without the rows of the first.
    let write_lock = store.write()?;
    let (imported, (edits, counts)) =
        (Some(ImportedTranslations::read(&project.folder, settings)?), Default::default());
    let mut importer =
        TranslationImport { settings, snapshot: &write_lock, confirmed, imported, edits, counts, warnings };
    importer.check_all(&catalogs, &returned)?;
    let TranslationImport { imported, edits: operations, mut counts, .. } = importer;
    counts.files =
        write_and_load(project, &store, write_lock, &imported.unwrap_or_default(), progress, warnings)?;
    if !operations.is_empty() {
        let save = Save { who: who.to_owned(), from: Version::of(&store.read()?)?, operations };
        warnings
            .extend(edit::save(&store, settings, &save).map_err(|refusal| refusal.diagnostics())?.warnings);
    }
    Ok(counts)
}

impl TranslationImport<'_> {
    fn check_all(&mut self, catalogs: &Catalogs, returned: &[ReturnedText]) -> Result<(), Diagnostics> {
        let (mut languages, mut problems) = (BTreeMap::<_, Vec<_>>::new(), Diagnostics::default());
        for it in returned {
            languages.entry(catalogs.meant_by(&it.language, self.settings)).or_default().push(it);
        }
        for (language, returned) in languages {
            let texts = catalogs.texts(&language, |_| true);
            let texts: BTreeMap<_, _> = texts.iter().map(|text| (text.key.to_string(), text)).collect();
            let mut seen = BTreeMap::new();
            for it in returned {
                if it.translation.is_empty() {
                    self.counts.untranslated += 1;
                } else if let Some(reason) = &it.unfinished {
                    self.counts.unfinished += 1;
                    let message = format!("the translation of `{}` is not finished: {reason}", it.key);
                    let remedy = "have the translator finish it, and mark it as translated";
                    self.warnings.push(
                        Diagnostic::warning("translation-unfinished", message, remedy).at(it.place.clone()),
                    );
                } else if let Some(first) = seen.insert(&it.key, it) {
                    problems
                        .extend((first.translation != it.translation).then(|| translated_twice(first, it)));
                } else {
                    self.check(it, texts.get(&it.key).copied(), &language)?;
                }
            }
        }
        problems.or(())
    }

    fn check(
        &mut self,
        returned: &ReturnedText,
        text: Option<&Translatable>,
        language: &Language,
    ) -> Result<(), Diagnostic> {
        let marked = match text.map(|it| &it.key) {
            Some(TextKey::Fact { kind, part, .. }) => {
                edit::marked_as_html(self.settings, kind.as_str(), part.as_str(), &returned.translation)
            }
            _ => None,
        };
        let translation = marked.as_deref().unwrap_or(&returned.translation);
        let text = match self.current(returned, translation, text, language) {
            Ok(text) => text,
            Err(warning) => {
                self.counts.refused += 1;
                self.warnings.push(warning.at(returned.place.clone()));
                return Ok(());
            }
        };
        let is_imported = self.is_imported(text, language);
        let new = ImportedText { text: translation.to_owned(), source: text.source.to_owned() };
        if text.translation == Some(translation) {
            self.counts.unchanged += 1;
            if is_imported
                && !self.is_edited(text, language)?
                && let Some(imported) = &mut self.imported
            {
                imported.set(text.key.clone(), language.clone(), new);
            }
            return Ok(());
        }
        if let Some(warning) = self
            .check_plausible(returned, translation, text)
            .filter(|_| !is_among(&returned.key, self.confirmed))
        {
            self.counts.held += 1;
            self.warnings.push(warning.at(returned.place.clone()));
            return Ok(());
        }
        *match text.stale {
            Some(stale) if stale.translation == translation => &mut self.counts.confirmed,
            None if text.translation.is_none() => &mut self.counts.added,
            _ => &mut self.counts.changed,
        } += 1;
        // A phrase that is only confirmed can stand in both files, since they agree.
        let is_fact = matches!(text.key, TextKey::Fact { .. });
        let is_elsewhere = !is_imported
            && text.stale.is_some_and(|it| {
                it.language == language.as_str() && (is_fact || it.translation != translation)
            });
        let is_edit = is_elsewhere || self.is_edited(text, language)?;
        match self.imported.as_mut().filter(|_| !is_edit) {
            Some(imported) => imported.set(text.key.clone(), language.clone(), new),
            None => {
                let column = if is_fact { "value" } else { "text" };
                self.edits.push(Operation::set(row_of(&text.key, language), [(column, translation)]));
            }
        }
        Ok(())
    }

    fn is_imported(&self, text: &Translatable, language: &Language) -> bool {
        self.imported.as_ref().is_some_and(|it| it.has(&text.key, language))
    }

    /// Whether a person's edit would hide whatever a file says of the translation.
    fn is_edited(&self, text: &Translatable, language: &Language) -> Result<bool, Diagnostic> {
        Ok(self.snapshot.edits()?.get(&row_of(&text.key, language)).is_some())
    }

    /// Returns the text that a translation is of, or a warning if the catalog has changed since the export.
    fn current<'t>(
        &self,
        returned: &ReturnedText,
        translation: &str,
        text: Option<&'t Translatable<'t>>,
        language: &Language,
    ) -> Result<&'t Translatable<'t>, Diagnostic> {
        let key = &returned.key;
        let is_foreign = |text: &Translatable| {
            text.translation.is_some_and(|it| it != translation && it != returned.translation)
                && (!self.is_imported(text, language) || self.is_edited(text, language).unwrap_or_default())
        };
        let is_typed = self.imported.is_none();
        let (message, remedy) = match text {
            None => {
                (format!("no catalog has a text `{key}`"), "restore the key, if it was changed in the file")
            }
            Some(text) if is_stale(&returned.source, Some(text.source)) => (
                format!("`{key}` is no longer the text that was translated"),
                if is_typed {
                    "translate the new text"
                } else {
                    "export again, and have the new text translated"
                },
            ),
            Some(text) if is_typed && is_foreign(text) => (
                format!(
                    "`{key}` has been translated meanwhile, as {}",
                    quoted(text.translation.unwrap_or_default())
                ),
                "if yours is better, change it in the item or the phrase",
            ),
            Some(text) if is_foreign(text) => (
                format!("`{key}` has a text in `{language}` that no import gave it"),
                "change that text where it comes from, if this one is better",
            ),
            Some(text) => return Ok(text),
        };
        Err(Diagnostic::warning("translation-refused", message, remedy))
    }

    /// Returns a warning if a translation looks wrong.
    ///
    /// A translation memory may offer a sentence with other numbers, and a tool may fill in the source itself. A name
    /// is often the same in two languages, so a copy is doubted only if the source itself may not print.
    fn check_plausible(
        &self,
        returned: &ReturnedText,
        translation: &str,
        text: &Translatable,
    ) -> Option<Diagnostic> {
        let numbers = |of: &str, language: &Language| {
            let mark = NumberFormat::new(language).decimal_mark();
            match text.is_html || Fact::is_html(of) {
                true => numbers_in(&galley_transforms::from_html(of).plain(), mark),
                false => numbers_in(of, mark),
            }
        };
        let (key, given) = (&returned.key, numbers(translation, &returned.language));
        let wanted = numbers(text.source, &self.settings.languages.default);
        let may_be_copy = match &text.key {
            TextKey::Fact { kind, .. } => self.settings.fact(kind.as_str()).may_fall_back(),
            TextKey::Phrase(_) => !text.source.contains(char::is_whitespace),
        };
        let message = if !Number::agree(&given, &wanted) {
            let list = |numbers: &[Number]| match numbers {
                [] => "none".to_owned(),
                _ => Vec::from_iter(numbers.iter().map(Number::to_string)).join(", "),
            };
            format!(
                "the translation of `{key}` has the numbers {}, and its source has {}",
                list(&given),
                list(&wanted)
            )
        } else if !may_be_copy && has_words(text.source) && !is_stale(translation, Some(text.source)) {
            format!("the translation of `{key}` is a copy of its source")
        } else if let TextKey::Fact { kind, .. } = &text.key
            && edit::prints_tags(self.settings, kind.as_str(), translation)
            && !edit::prints_tags(self.settings, kind.as_str(), text.source)
        {
            format!("the translation of `{key}` has HTML, which would print as it is typed")
        } else {
            return None;
        };
        let remedy = match returned.place.file {
            Some(_) => format!("have it corrected; if it is right, import again with `--confirm '{key}'`"),
            None if self.imported.is_none() => "correct it, or confirm that it is right".to_owned(),
            None => "have it translated again; if it is right, confirm it by its key".to_owned(),
        };
        Some(Diagnostic::warning("translation-held", message, remedy))
    }
}

/// The row that an edit of this text would change.
fn row_of(key: &TextKey, language: &Language) -> RowId {
    let language = Some(language.clone());
    match key.clone() {
        TextKey::Fact { item, kind, seq, part } => RowId::Fact { item, kind, seq, part, language },
        TextKey::Phrase(key) => RowId::Phrase { key: key.into(), language },
    }
}

fn translated_twice(first: &ReturnedText, second: &ReturnedText) -> Diagnostic {
    let message = format!("`{}` has another translation at {}", second.key, first.place);
    Diagnostic::error("translation-twice", message, "remove one of them").at(second.place.clone())
}

/// Writes the data files and loads them. If they do not load, they go back to what they were.
fn write_and_load(
    project: &Project,
    store: &Store,
    write_lock: Transaction,
    imported: &ImportedTranslations,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Vec<&'static str>, Diagnostics> {
    let write = |name: &str, bytes: &[u8]| {
        file::write_bytes(&project.folder.join(name), bytes)
            .map_err(|error| Diagnostics::from(Diagnostic::io("write", name, &error)))
    };
    let mut before = Vec::new();
    let written = imported.files().into_iter().try_for_each(|(name, text)| {
        let old = match fs::read(project.folder.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            old => Some(old.map_err(|error| Diagnostic::io("read", name, &error))?),
        };
        if old.as_deref() != Some(text.as_bytes()) {
            write(name, text.as_bytes())?;
            before.push((name, old));
        }
        Ok(())
    });
    drop(write_lock);
    if written.is_ok() && before.is_empty() {
        return Ok(Vec::new());
    }
    let loaded =
        written.and_then(|()| load::committed(project, store, Default::default(), progress, warnings));
    let Err(mut problems) = loaded else { return Ok(before.into_iter().map(|(name, _)| name).collect()) };
    for (name, old) in before {
        let remove = || {
            fs::remove_file(project.folder.join(name))
                .map_err(|it| Diagnostic::io("remove", name, &it).into())
        };
        problems.keep(old.map_or_else(remove, |old| write(name, &old)));
    }
    Err(problems)
}
