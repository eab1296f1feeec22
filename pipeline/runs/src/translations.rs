//! Sending the missing texts to translators, and taking in what comes back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use galley_extract::{Content, Instructions, Outline, Plan};
use galley_model::{Diagnostic, Diagnostics, Language, Settings, Severity, Translatable, file};
use galley_sources::translations::{self as files, Delivered, Format, Kept, Order};
use galley_store::{Store, Transaction};
use serde::Serialize;

use crate::names::OUT;
use crate::project::Project;
use crate::written::{Destination, Purpose};
use crate::{Progress, load};

pub use galley_sources::translations::Format as TranslationFormat;

pub struct TranslationOptions {
    /// By default, those of all editions.
    pub language: Option<Language>,
    pub format: Format,
    /// Its name decides the format.
    pub file: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct TranslationsSent {
    pub languages: Vec<Sent>,
}

#[derive(Serialize)]
pub struct Sent {
    pub language: Language,
    pub texts: usize,
    /// None when no text is missing.
    pub file: Option<String>,
}

#[derive(Default, Serialize)]
pub struct TranslationsTaken {
    pub added: usize,
    /// Corrections of an earlier import.
    pub changed: usize,
    pub unchanged: usize,
    /// The translator has left these empty.
    pub untranslated: usize,
    /// Each has a warning.
    pub refused: usize,
    pub files: Vec<&'static str>,
}

/// Every publication, with the outline of each base that has an edition.
struct Catalogs<'a>(Vec<(Plan<'a>, BTreeMap<galley_model::BaseName, Outline>)>);

pub fn export_translations(
    project: &Project,
    options: &TranslationOptions,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<TranslationsSent, Diagnostics> {
    let format = options.file.as_deref().map_or(Ok(options.format), Format::of)?;
    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let (snapshot, _) = load::into(project, &store, Default::default(), progress, warnings)?;
    let content = Content::read(&snapshot)?;
    let catalogs = Catalogs::new(&instructions, &content, &snapshot)?;

    let mut sent = Vec::new();
    for language in options.language.clone().map_or_else(|| catalogs.languages(), |it| vec![it]) {
        let texts = catalogs.texts(&language, |text| text.translation.is_none());
        let named = || format!("{OUT}/translations.{language}.{}", format.extension()).into();
        let file = options.file.clone().unwrap_or_else(named);
        let (order, shown) = (
            Order { from: &project.settings.languages.default, into: &language, texts: &texts },
            file.display().to_string(),
        );
        // An old file must not pass for this one, so one that exists is emptied.
        let is_written = !texts.is_empty() || project.folder.join(&file).exists();
        if is_written {
            Destination::new(&project.folder, &file, Purpose::Export)
                .likely_own(is_blank(&project.folder.join(&file), &shown))
                .write(warnings, |out, _| Ok(files::write(&order, format, out, &shown)?))?;
        }
        sent.push(Sent { texts: texts.len(), file: is_written.then_some(shown), language });
    }
    Ok(TranslationsSent { languages: sent })
}

/// Whether the file is one for translators that nobody has begun to fill in.
fn is_blank(path: &Path, shown: &str) -> bool {
    path.is_file()
        && files::read(path, shown).is_ok_and(|texts| texts.iter().all(|it| it.translation.is_empty()))
}

pub fn import_translations(
    project: &Project,
    paths: &[PathBuf],
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<TranslationsTaken, Diagnostics> {
    let mut problems = Diagnostics::default();
    let read = |path: &PathBuf| files::read(&project.folder.join(path), &path.display().to_string());
    let delivered: Vec<_> = paths.iter().filter_map(|path| problems.keep(read(path))).flatten().collect();
    problems.or(())?;

    let ((instructions, _), store) = (project.instructions()?, project.store()?);
    let (snapshot, _) = load::into(project, &store, Default::default(), progress, warnings)?;
    let content = Content::read(&snapshot)?;
    let catalogs = Catalogs::new(&instructions, &content, &snapshot)?;
    drop(snapshot);
    // Of two imports at once, the second would write the files without the rows of the first.
    let turn = store.write()?;
    let mut kept = Kept::read(&project.folder, &project.settings)?;
    let mut taken = take(&catalogs, &project.settings, &delivered, &mut kept, warnings)?;
    if taken.added + taken.changed > 0 {
        taken.files = keep(project, (&store, turn), &kept, progress, warnings)?;
    }
    for path in paths {
        let noted = Destination::new(&project.folder, path, Purpose::Export).note_imported(warnings);
        warnings.extend(noted.err().map(|problem| problem.with_severity(Severity::Warning)));
    }
    Ok(taken)
}

fn take(
    catalogs: &Catalogs,
    settings: &Settings,
    delivered: &[Delivered],
    kept: &mut Kept,
    warnings: &mut Diagnostics,
) -> Result<TranslationsTaken, Diagnostics> {
    let (mut taken, mut problems) = (TranslationsTaken::default(), Diagnostics::default());
    let mut languages = BTreeMap::<_, Vec<_>>::new();
    for it in delivered {
        languages.entry(catalogs.meant_by(&it.language, settings)).or_default().push(it);
    }
    for (language, delivered) in languages {
        let texts = catalogs.texts(&language, |_| true);
        let texts: BTreeMap<_, _> = texts.iter().map(|text| (text.key.to_string(), text)).collect();
        let mut seen = BTreeMap::new();
        for it in delivered {
            if it.translation.is_empty() {
                taken.untranslated += 1;
            } else if let Some(first) = seen.insert(&it.key, it) {
                problems.extend((first.translation != it.translation).then(|| twice(first, it)));
            } else {
                match judge(it, texts.get(&it.key).copied(), &language, kept) {
                    Err(warning) => {
                        taken.refused += 1;
                        warnings.push(warning.at(it.place.clone()));
                    }
                    Ok(text) if text.translation == Some(&it.translation) => taken.unchanged += 1,
                    Ok(text) => {
                        *if text.translation.is_some() { &mut taken.changed } else { &mut taken.added } += 1;
                        kept.set(text.key.clone(), language.clone(), it.translation.clone());
                    }
                }
            }
        }
    }
    problems.or(taken)
}

/// The text that a delivery translates, unless the catalog has moved on since the export.
fn judge<'a>(
    delivered: &Delivered,
    text: Option<&'a Translatable<'a>>,
    language: &Language,
    kept: &Kept,
) -> Result<&'a Translatable<'a>, Diagnostic> {
    let key = &delivered.key;
    let (message, remedy) = match text {
        None => (format!("no catalog has a text `{key}`"), "restore the key, if it was changed in the file"),
        // Tools and spreadsheets wrap lines as they like.
        Some(text) if !text.source.split_whitespace().eq(delivered.source.split_whitespace()) => (
            format!("`{key}` is no longer the text that was translated"),
            "export again, and have the new text translated",
        ),
        Some(text)
            if text.translation.is_some_and(|it| it != delivered.translation)
                && !kept.has(&text.key, language) =>
        {
            (
                format!("`{key}` has another text in `{language}` by now"),
                "change that text where it comes from, if this one is better",
            )
        }
        Some(text) => return Ok(text),
    };
    Err(Diagnostic::warning("translation-refused", message, remedy))
}

fn twice(first: &Delivered, second: &Delivered) -> Diagnostic {
    let message = format!("`{}` has another translation at {}", second.key, first.place);
    Diagnostic::error("translation-twice", message, "remove one of them").at(second.place.clone())
}

/// Writes the data files and loads them. If they do not load, they go back to what they were.
fn keep(
    project: &Project,
    (store, turn): (&Store, Transaction),
    kept: &Kept,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Vec<&'static str>, Diagnostics> {
    let write = |name: &str, bytes: &[u8]| {
        file::write(&project.folder.join(name), |out| out.write_all(bytes))
            .map_err(|error| Diagnostics::from(Diagnostic::io("write", name, &error)))
    };
    let mut before = Vec::new();
    let written = kept.files().into_iter().try_for_each(|(name, text)| {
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
    drop(turn);
    let loaded = written.and_then(|()| load::into(project, store, Default::default(), progress, warnings));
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

impl<'a> Catalogs<'a> {
    fn new(
        instructions: &'a Instructions,
        content: &'a Content,
        store: &Transaction,
    ) -> Result<Self, Diagnostics> {
        let catalogs = instructions.settings.publications.iter().map(|publication| {
            let plan = Plan::new(instructions, publication, content, store)?;
            let bases = BTreeSet::from_iter(plan.editions.iter().map(|edition| &edition.base));
            let outlines = bases.into_iter().map(|base| Ok((base.clone(), Outline::grow(&plan, base)?)));
            let outlines = outlines.collect::<Result<_, Diagnostics>>()?;
            Ok((plan, outlines))
        });
        catalogs.collect::<Result<_, _>>().map(Self)
    }

    /// Those of the editions. `de` stands for `de-CH` too, whose editions print its texts.
    fn languages(&self) -> Vec<Language> {
        let editions = self.0.iter().flat_map(|(plan, _)| &plan.editions);
        let all: BTreeSet<_> = editions.map(|edition| edition.language.clone()).collect();
        all.iter().filter(|it| it.and_broader().skip(1).all(|tag| !all.contains(&tag))).cloned().collect()
    }

    /// Tools turn `de` into `de-DE`, in which no edition would look.
    fn meant_by(&self, language: &Language, settings: &Settings) -> Language {
        let editions = || self.0.iter().flat_map(|(plan, _)| &plan.editions);
        let is_read = |tag: &Language| {
            editions().any(|it| settings.languages.preference(&it.language).contains(&Some(tag.clone())))
        };
        language.and_broader().find(is_read).unwrap_or_else(|| language.clone())
    }

    /// Of the bases that are printed in the language, or of all while it has no edition yet.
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
