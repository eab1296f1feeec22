//! Listing the texts that a language lacks, saving translations, and translators' files.

use std::io::Write;

use galley_export::translations::{
    self, ImportReport, MissingChoice, MissingTexts, TranslationFormat, TypedTranslation,
};
use galley_model::{Diagnostic, Diagnostics, Language};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SavedChange;
use crate::web::{Answer, Call, Failure, File, Json, Nothing, Upload};

/// The largest file that a translator can send back.
pub const FILE_BYTES: usize = 32 << 20;
pub const XLIFF: &str = "application/xliff+xml";
pub const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub fn list(call: &Call, choice: MissingChoice) -> Answer<Json<MissingTexts>> {
    Ok(Json(MissingTexts::read(&*call.project()?, &call.store()?.read()?, &choice)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTranslations {
    language: Language,
    /// To confirm a stale translation, send it as it is.
    texts: Vec<TypedTranslation>,
    /// The keys of the texts that are right although their numbers differ from the source's, or they copy it.
    #[serde(default)]
    confirm: Vec<String>,
}

pub fn save(call: &Call, _: Nothing, new: NewTranslations) -> Answer<Json<SavedChange>> {
    let (project, store) = (call.project()?, call.store()?);
    let saved = translations::save_translations(
        (&project, &store),
        &call.user.name,
        &new.language,
        &new.texts,
        &new.confirm,
    )?;
    Ok(Json(saved.into()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichTranslatorFile {
    language: Language,
    /// Gives an Excel workbook in place of XLIFF.
    #[serde(default)]
    workbook: bool,
}

pub fn file(call: &Call, WhichTranslatorFile { language, workbook }: WhichTranslatorFile) -> Answer<File> {
    let (format, kind) =
        if workbook { (TranslationFormat::Workbook, WORKBOOK) } else { (TranslationFormat::Xliff, XLIFF) };
    let mut bytes = Vec::new();
    translations::write_missing(&*call.project()?, &call.store()?.read()?, &language, format, &mut bytes)?;
    Ok(File::bytes(kind, bytes).named(&format!("translations.{language}.{}", format.extension())))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReturnedFile {
    /// The file's name, which ends in .xlf, .xliff or .xlsx. It is used for nothing else but messages.
    name: String,
    /// Takes the texts that would be held back for their numbers, or as copies of their source.
    #[serde(default)]
    confirm: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ImportedFile {
    #[serde(flatten)]
    report: ImportReport,
    /// Why each text that was not taken was not.
    warnings: Diagnostics,
}

pub fn import(
    call: &Call,
    ReturnedFile { name, confirm }: ReturnedFile,
    Upload(bytes): Upload,
) -> Answer<Json<ImportedFile>> {
    let unwritable = |error| Failure::internal(Diagnostic::io("write", "a temporary file", &error));
    let mut file = tempfile::NamedTempFile::new().map_err(unwritable)?;
    file.write_all(&bytes).map_err(unwritable)?;
    let (confirmed, mut warnings) =
        (Vec::from_iter(confirm.then(|| "all".to_owned())), Diagnostics::default());
    let report = translations::import_upload(
        &*call.project()?,
        &call.user.name,
        (file.path(), &name),
        &confirmed,
        &mut warnings,
    )?;
    // The load's warnings are about other files, and the screen has a button in place of the command's flag.
    let own = warnings.into_iter().filter(|it| it.code.starts_with("translation-")).map(|mut warning| {
        if warning.code == "translation-held" {
            "have it corrected, or confirm that it is right".clone_into(&mut warning.remedy);
        }
        warning
    });
    Ok(Json(ImportedFile { report, warnings: own.collect() }))
}
