//! Applies a draft, or the undo of an earlier change, to the texts of the files.

use std::collections::BTreeMap;

use galley_model::{Diagnostic, Diagnostics, Place, limits};
use galley_project::Checksum;
use galley_transforms::Transforms;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use toml_edit::DocumentMut;

use super::files::Texts;
use super::{DesignFile, DesignRefusal, FileConflict, SettingSides, keys, source_of, toml_text};
use crate::file_history::{FileChange, FileStep, Patch, Splice};

/// One draft changes at most this many settings.
const MAX_EDITS: usize = 500;

/// New values for some settings. They are applied in their order, and saved together or not at all.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DesignDraft {
    pub edits: Vec<SettingEdit>,
    /// Transforms, written as in transforms.toml. Each is added, or replaces the one of its name.
    pub transforms: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingEdit {
    pub file: DesignFile,
    /// The keys that lead to the setting, such as `["page", "theme"]`. Without any, the whole page style is meant.
    pub key: Vec<String>,
    /// The new value, or null to remove the setting. A transform and the whole page style are given as TOML text.
    pub value: Value,
}

/// The files before and after some edits.
pub struct Drafted {
    pub saved: Texts,
    pub texts: Texts,
    pub steps: Vec<FileStep>,
    splices: BTreeMap<DesignFile, Vec<Splice>>,
}

impl Drafted {
    fn unchanged(saved: Texts) -> Self {
        Self { texts: saved.clone(), saved, steps: Vec::new(), splices: BTreeMap::new() }
    }

    pub fn new(saved: Texts, draft: &DesignDraft) -> Result<Self, Diagnostics> {
        let transforms = transform_document(draft.transforms.as_deref().unwrap_or_default())?;
        if draft.edits.len() + transforms.len() > MAX_EDITS {
            let message = format!("the draft changes over {MAX_EDITS} settings");
            return Err(limits::exceeded(message, "save fewer at a time").into());
        }
        let mut drafted = Self::unchanged(saved);
        for SettingEdit { file, key, value } in &draft.edits {
            drafted.set(*file, key, value)?;
        }
        for (name, _) in transforms.iter() {
            drafted.set(DesignFile::Transforms, &[name.to_owned()], &source_of(&transforms, name).into())?;
        }
        Ok(drafted)
    }

    /// Gives each setting of `change` its earlier value. A file that nobody has touched since gets its earlier text.
    pub fn undoing(saved: Texts, change: &FileChange) -> Result<Self, DesignRefusal> {
        let (mut drafted, mut overtaken) = (Self::unchanged(saved), Vec::new());
        for file in DesignFile::ALL {
            let steps = Vec::from_iter(change.steps.iter().rev().filter(|step| step.file == file.name()));
            for FileStep { key, before, after, .. } in &steps {
                [before, after].into_iter().try_for_each(|value| keys::require_allowed(file, key, value))?;
            }
            if change.patches.get(file.name()).is_some_and(|patch| drafted.take_back(file, patch)) {
                drafted.steps.extend(steps.into_iter().map(FileStep::reversed));
                continue;
            }
            for FileStep { key, before, after, .. } in steps {
                let theirs = drafted.allowed_value(file, key)?;
                if theirs == *after {
                    drafted.set(file, key, before)?;
                } else {
                    let (file, key, yours) = (file.name().to_owned(), key.clone(), before.clone());
                    overtaken.push(SettingSides { file, key, yours, theirs });
                }
            }
        }
        if overtaken.is_empty() {
            return Ok(drafted);
        }
        Err(DesignRefusal::Conflict(FileConflict { versions: drafted.saved.versions(), settings: overtaken }))
    }

    /// Whether a setting beneath this key of galley.toml has changed.
    pub fn touches(&self, key: &str) -> bool {
        self.steps.iter().any(|step| step.file == DesignFile::Settings.name() && step.key[0] == key)
    }

    /// Whether the listings are the same as before, and only their pages may differ.
    pub fn is_looks_only(&self) -> bool {
        !self.touches("tables")
            && !self.touches("publications")
            && !self.splices.contains_key(&DesignFile::Transforms)
    }

    /// The conflict, as it stands between these edits and the files that they were applied to.
    pub fn conflict(&self) -> FileConflict {
        let sides = self.steps.iter().map(|FileStep { file, key, before, after }| SettingSides {
            file: file.clone(),
            key: key.clone(),
            yours: after.clone(),
            theirs: before.clone(),
        });
        FileConflict { versions: self.saved.versions(), settings: sides.collect() }
    }

    pub fn changed_files(&self) -> impl Iterator<Item = DesignFile> {
        self.splices.keys().copied()
    }

    pub fn patches(&self) -> BTreeMap<String, Patch> {
        let patches = self.splices.iter().map(|(file, splices)| {
            let (sha256, is_new) = (self.checksum(*file), !self.saved.exists(*file));
            (file.name().to_owned(), Patch { sha256, is_new, splices: splices.clone() })
        });
        patches.collect()
    }

    fn checksum(&self, file: DesignFile) -> String {
        Checksum::of_bytes(self.texts.text(file).as_bytes()).sha256
    }

    fn allowed_value(&self, file: DesignFile, key: &[String]) -> Result<Value, Diagnostic> {
        let value = self.texts.value(file, key);
        keys::require_allowed(file, key, &value).map(|()| value)
    }

    fn set(&mut self, file: DesignFile, key: &[String], value: &Value) -> Result<(), Diagnostics> {
        let value = without_nulls(value);
        keys::require_allowed(file, key, &value)?;
        let before = self.allowed_value(file, key)?;
        if before == value {
            return Ok(());
        }
        let source = value.as_str().unwrap_or_default();
        let text = match (file, key) {
            (DesignFile::Style, []) => with_line_feeds(source),
            (DesignFile::Transforms, [name]) => {
                let source = transform_document(source)?;
                if !value.is_null() && (source.len() != 1 || !source.contains_key(name)) {
                    return Err(unwritable(file, key).into());
                }
                toml_text::with_source(self.document(file)?, name, &source)
            }
            _ => toml_text::with_value(self.document(file)?, key, &value),
        };
        if text.len() as u64 > limits::SOURCE_BYTES || text.contains('\0') {
            return Err(unwritable(file, key).into());
        }
        self.replace(file, Some(text));
        let after = self.texts.value(file, key);
        if after != value && file != DesignFile::Transforms && !key.is_empty() {
            return Err(unwritable(file, key).into());
        }
        if after != before {
            self.steps.push(FileStep { file: file.name().to_owned(), key: key.to_vec(), before, after });
        }
        Ok(())
    }

    fn document(&self, file: DesignFile) -> Result<DocumentMut, Diagnostic> {
        let text = self.texts.text(file);
        text.parse().map_err(|error: toml_edit::TomlError| {
            let message = format!("the file is not valid TOML: {}", error.message());
            let problem = Diagnostic::error("setting-unwritable", message, "correct the file first");
            problem.at_span(file.name(), text, error.span().unwrap_or_default())
        })
    }

    fn replace(&mut self, file: DesignFile, text: Option<String>) {
        let splice = Splice::between(self.texts.text(file), text.as_deref().unwrap_or_default());
        self.splices.entry(file).or_default().push(splice);
        self.texts.set(file, text);
    }

    /// Gives the file the text that it had before `patch`. Returns false if the file has changed since.
    fn take_back(&mut self, file: DesignFile, patch: &Patch) -> bool {
        let mut splices = patch.splices.iter().rev();
        let earlier = splices.try_fold(self.texts.text(file).to_owned(), |text, it| it.taken_back(&text));
        let Some(earlier) = earlier.filter(|_| self.checksum(file) == patch.sha256) else { return false };
        self.replace(file, (!patch.is_new).then_some(earlier));
        true
    }
}

fn transform_document(source: &str) -> Result<DocumentMut, Diagnostics> {
    let source = with_line_feeds(source);
    // The parser of transforms says best what is wrong with their TOML.
    source.parse().map_err(|_| {
        let otherwise = || unwritable(DesignFile::Transforms, &[]).into();
        Transforms::parse("draft", &source).err().unwrap_or_else(otherwise)
    })
}

fn with_line_feeds(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Drops the members that are null, since TOML has no such value.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let present = members.iter().filter(|(_, member)| !member.is_null());
            present.map(|(key, member)| (key.as_str(), without_nulls(member))).collect()
        }
        Value::Array(values) => values.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}

fn unwritable(file: DesignFile, key: &[String]) -> Diagnostic {
    let remedy = "give a value that TOML can hold; a transform's text has to define that transform alone";
    Diagnostic::error("setting-unwritable", "this value cannot be written to the file", remedy)
        .at(Place::file(file.name()))
        .in_field(key.join("."))
}
