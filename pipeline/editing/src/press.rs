//! Sets the output profile, and the other keys of `[press]` that a printer asks for, in galley.toml.

use std::path::Path;

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Place, Settings, file};
use galley_project::{Checksum, Project};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toml_edit::{DocumentMut, Item, Value};

use crate::design::draft_replacement;
use crate::edits::plain_stem;
use crate::file_history::{FileHistory, FileStep};

/// The largest profile that can be uploaded. Those of printing conditions have up to about 10 MB.
pub const PROFILE_BYTES: usize = 32 << 20;
const TABLE: &str = "press";
const DEFAULT_BLEED: &str = "3mm";

/// What the printer asks for, apart from the profile.
#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PrintersTerms {
    /// The name of the printing condition, or null for the profile's own.
    pub condition: Option<String>,
    /// A length, such as `3mm`.
    pub bleed: String,
    /// The pixels to the inch that pictures are reduced to.
    pub resolution: u32,
    /// The number of pages on one sheet.
    pub signature: u32,
    pub marks: bool,
    pub keep_colors: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct PressState {
    /// The profile's file, from the project's folder.
    pub profile: Option<String>,
    pub settings: PrintersTerms,
    /// A fingerprint of the two. A save has to give the one that it started from.
    pub version: String,
}

impl PressState {
    pub fn of(settings: &Settings) -> Self {
        let (press, document) =
            (&settings.press, settings.source().parse::<DocumentMut>().unwrap_or_default());
        let bleed = document.get(TABLE).and_then(|table| table.get("bleed")?.as_str());
        let terms = PrintersTerms {
            condition: press.condition.clone(),
            bleed: bleed.unwrap_or(DEFAULT_BLEED).to_owned(),
            resolution: press.resolution.per_inch(),
            signature: press.signature.pages() as u32,
            marks: press.marks,
            keep_colors: press.keep_colors,
        };
        let profile = press.profile.as_ref().map(|file| file.as_str().to_owned());
        Self { version: Fingerprint::of(&(&profile, &terms)).to_string(), profile, settings: terms }
    }
}

/// Stores a profile in press/, and names it in the settings. Its name ends in a digest of its bytes, so it replaces no
/// profile that an earlier run was built with.
pub fn set_profile(project: &Path, who: &str, name: &str, bytes: &[u8]) -> Result<PressState, Diagnostics> {
    galley_pdf::press::check_profile(bytes)?;
    let name = format!("{TABLE}/{}{:.8}.icc", plain_stem(name), Checksum::of_bytes(bytes).sha256);
    file::write_bytes(&project.join(&name), bytes).map_err(|error| Diagnostic::io("write", &name, &error))?;
    change(project, who, |state| Ok((Some(name), state.settings.clone())))
}

/// Saves the printer's terms, unless the press settings are no longer those of `version`.
pub fn set_terms(
    project: &Path,
    who: &str,
    version: &str,
    mut terms: PrintersTerms,
) -> Result<PressState, Diagnostics> {
    terms.condition = terms.condition.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    // People type `3,5 mm` for `3.5mm`.
    terms.bleed = terms.bleed.trim().replace(',', ".").replace(" mm", "mm");
    change(project, who, |state| match state.version == version {
        true => Ok((state.profile.clone(), terms)),
        false => {
            let message = "somebody else has changed the press settings, so yours were not saved";
            let remedy = "look at them as they are now, and make your change again";
            Err(Diagnostic::error("press-settings-conflict", message, remedy))
        }
    })
}

/// Writes the keys whose values `wanted` changes, and records that in the history. All other text stays as it is.
fn change(
    project: &Path,
    who: &str,
    wanted: impl FnOnce(&PressState) -> Result<(Option<String>, PrintersTerms), Diagnostic>,
) -> Result<PressState, Diagnostics> {
    let history = FileHistory::lock(project)?;
    let settings = Project::open(project, None)?.settings;
    let state = PressState::of(&settings);
    let (profile, terms) = wanted(&state)?;
    let (mut document, mut steps) =
        (settings.source().parse::<DocumentMut>().unwrap_or_default(), Vec::new());
    for ((key, before), (_, after)) in
        keys(&state.profile, &state.settings).into_iter().zip(keys(&profile, &terms))
    {
        if before != after {
            set(&mut document, key, &after);
            steps.push(FileStep {
                file: FILE_NAME.into(),
                key: vec![TABLE.into(), key.into()],
                before,
                after,
            });
        }
    }
    if steps.is_empty() {
        return Ok(state);
    }
    let text = document.to_string();
    let changed = Settings::parse(&text).map_err(without_places)?;
    let written = draft_replacement(&project.join(FILE_NAME), &text).and_then(file::Draft::keep);
    written.map_err(|error| Diagnostic::io("write", FILE_NAME, &error))?;
    history.record(who, steps)?;
    Ok(PressState::of(&changed))
}

fn keys(profile: &Option<String>, terms: &PrintersTerms) -> [(&'static str, serde_json::Value); 7] {
    [
        ("profile", json!(profile)),
        ("condition", json!(terms.condition)),
        ("bleed", json!(terms.bleed)),
        ("resolution", json!(terms.resolution)),
        ("signature", json!(terms.signature)),
        ("marks", json!(terms.marks)),
        ("keep_colors", json!(terms.keep_colors)),
    ]
}

/// Sets a key of `[press]`, with the comments that it had, or removes it if `value` is null.
fn set(document: &mut DocumentMut, key: &str, value: &serde_json::Value) {
    let Some(table) = document.entry(TABLE).or_insert_with(toml_edit::table).as_table_like_mut() else {
        return;
    };
    let (text, number, switch) = (value.as_str(), value.as_i64(), value.as_bool());
    let value = text.map(Value::from).or(number.map(Value::from)).or(switch.map(Value::from));
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (Some(mut new), Some(old)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(new), None) => drop(table.insert(key, Item::Value(new))),
        (None, _) => drop(table.remove(key)),
    }
}

/// The faults are in a text that has not been saved, so its lines would tell nobody anything.
fn without_places(problems: Diagnostics) -> Diagnostics {
    let unplace = |mut problem: Diagnostic| {
        problem.excerpt = None;
        problem.at(Place::default())
    };
    problems.into_iter().map(unplace).collect()
}
