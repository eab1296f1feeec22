//! The texts that a language lacks, as the workbench lists them and hands them out.

use std::io::Write;

use galley_extract::Content;
use galley_load::translations::{self as files, Format, TranslationRequest};
use galley_model::{Diagnostics, ItemId, Language, TextKey, Translatable};
use galley_project::Project;
use galley_store::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Catalogs;

const DEFAULT_TEXTS: usize = 50;
const MOST_TEXTS: usize = 1000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MissingChoice {
    /// By default, the first language of an edition other than the default language. It need not have an edition.
    pub language: Option<Language>,
    /// Lists only the stale texts, or with `false` only those that were never translated.
    pub stale: Option<bool>,
    /// How many texts to skip.
    pub offset: usize,
    /// How many texts to return: 50 by default, and at most 1,000.
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct MissingTexts {
    /// The language that texts are translated from.
    pub from: Language,
    pub language: Language,
    /// The languages of the editions.
    pub languages: Vec<Language>,
    /// How many texts were never translated into the language.
    pub missing: usize,
    /// How many have a translation of an earlier wording.
    pub stale: usize,
    pub texts: Vec<MissingText>,
}

#[derive(Serialize, JsonSchema)]
pub struct MissingText {
    /// The key, as in a translator's file.
    pub key: String,
    /// The item that has the text. A phrase has none.
    pub item: Option<ItemId>,
    /// The name of the text's listing.
    pub context: String,
    pub source: String,
    /// Of a stale text, the earlier wording and its translation.
    pub earlier_source: Option<String>,
    pub earlier_translation: Option<String>,
}

impl MissingTexts {
    pub fn read(
        project: &Project,
        snapshot: &Transaction,
        choice: &MissingChoice,
    ) -> Result<Self, Diagnostics> {
        let ((instructions, _), content) = (project.instructions()?, Content::read(snapshot)?);
        let catalogs = Catalogs::new(&instructions, &content, snapshot)?;
        let (from, languages) = (project.settings.languages.default.clone(), catalogs.languages());
        let foreign = languages.iter().find(|it| it.primary() != from.primary());
        let language = choice.language.as_ref().or(foreign).unwrap_or(&from).clone();
        let texts = catalogs.texts(&language, |text| text.translation.is_none());
        let stale = texts.iter().filter(|text| text.stale.is_some()).count();
        let chosen =
            texts.iter().filter(|text| choice.stale.is_none_or(|stale| stale == text.stale.is_some()));
        let listed = chosen.skip(choice.offset).take(choice.limit.unwrap_or(DEFAULT_TEXTS).min(MOST_TEXTS));
        let (missing, texts) = (texts.len() - stale, listed.map(MissingText::of).collect());
        Ok(Self { from, language, languages, missing, stale, texts })
    }
}

impl MissingText {
    fn of(text: &Translatable) -> Self {
        Self {
            key: text.key.to_string(),
            item: if let TextKey::Fact { item, .. } = &text.key { Some(item.clone()) } else { None },
            context: text.context.to_owned(),
            source: text.source.to_owned(),
            earlier_source: text.stale.map(|it| it.source.to_owned()),
            earlier_translation: text.stale.map(|it| it.translation.to_owned()),
        }
    }
}

/// Writes the file for a translator that `export_translations` would.
pub fn write_missing(
    project: &Project,
    snapshot: &Transaction,
    language: &Language,
    format: Format,
    out: &mut dyn Write,
) -> Result<(), Diagnostics> {
    let ((instructions, _), content) = (project.instructions()?, Content::read(snapshot)?);
    let catalogs = Catalogs::new(&instructions, &content, snapshot)?;
    let texts = catalogs.texts(language, |text| text.translation.is_none());
    let request =
        TranslationRequest { from: &project.settings.languages.default, into: language, texts: &texts };
    Ok(files::write(&request, format, out, "the translator's file")?)
}
