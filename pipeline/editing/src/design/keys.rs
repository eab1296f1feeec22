//! The settings that the workbench may show and save. Whatever is not listed here stays on the server, unchanged.
//!
//! None of them holds SQL, a command or an address. Those that name a picture are checked in `check`.

use galley_model::{Diagnostic, Place};
use serde_json::{Map, Value};

use super::DesignFile;

/// The step of a key that stands for any name.
const ANY: &str = "*";

const PAGE: &[&str] = &[
    "theme",
    "color",
    "logo",
    "title",
    "font",
    "font_size",
    "line_height",
    "size",
    "margin",
    "columns",
    "column_gap",
    "title_page",
    "contents",
    "thumb_tabs",
];
const TABLE_TYPE: &[&str] =
    &["columns", "widgets", "strict_headers", "page_wide", "picture", "number", "name", "price"];
const EDITION: &[&str] = &[
    "base",
    "country",
    "language",
    "currency",
    "cover",
    "intro",
    "back",
    "symbol",
    "pattern",
    "price_note",
    "price_lists",
    "price_country",
    "compare",
    "skip_pdf_without_font",
];
const STYLE_TABLES: &[&str] = &["colors", "pages", "layouts", "element", "field"];

/// The keys of galley.toml beneath which settings may be saved.
const SETTING_KEYS: [&[&str]; 4] = [
    &["page", ANY],
    &["tables", ANY],
    &["publications", ANY, "fields"],
    &["publications", ANY, "editions", ANY],
];

/// Whether the setting at `key` may have, or lose, this value. Null stands for no value.
fn is_allowed(file: DesignFile, key: &[&str], value: &Value) -> bool {
    let has_only = |members: &[&str]| {
        value.is_null()
            || value.as_object().is_some_and(|it| it.keys().all(|key| members.contains(&key.as_str())))
    };
    match (file, key) {
        (DesignFile::Settings, ["page", name]) => PAGE.contains(name),
        (DesignFile::Settings, ["tables", _]) => has_only(TABLE_TYPE),
        (DesignFile::Settings, ["publications", _, "fields"]) => true,
        (DesignFile::Settings, ["publications", _, "editions", _]) => has_only(EDITION),
        (DesignFile::Style, [table, _]) => STYLE_TABLES.contains(table),
        // These are texts: the whole page style, and the source of one transform.
        (DesignFile::Style, []) | (DesignFile::Transforms, [_]) => value.is_string() || value.is_null(),
        _ => false,
    }
}

pub fn require_allowed(file: DesignFile, key: &[String], value: &Value) -> Result<(), Diagnostic> {
    if is_allowed(file, &Vec::from_iter(key.iter().map(String::as_str)), value) {
        return Ok(());
    }
    let message = "this is not, or not only, a setting that the workbench may save";
    let remedy =
        "docs/guide/workbench-design.md lists those that it may; others are changed in the file itself";
    Err(Diagnostic::error("setting-not-allowed", message, remedy)
        .at(Place::file(file.name()))
        .in_field(key.join(".")))
}

/// The part of galley.toml that may be shown.
pub fn allowed_settings(all: &Value) -> Value {
    let mut allowed = Value::Object(Map::new());
    SETTING_KEYS.iter().for_each(|pattern| copy_allowed(all, pattern, &[], &mut allowed));
    allowed
}

/// Copies the allowed settings that `pattern` leads to from `value`, which stands at `key`.
fn copy_allowed(value: &Value, pattern: &[&str], key: &[&str], into: &mut Value) {
    let Some((step, rest)) = pattern.split_first() else {
        if is_allowed(DesignFile::Settings, key, value) {
            *key.iter().fold(into, |table, step| &mut table[*step]) = value.clone();
        }
        return;
    };
    for (name, inner) in
        value.as_object().into_iter().flatten().filter(|(name, _)| *step == ANY || name == step)
    {
        copy_allowed(inner, rest, &[key, &[name.as_str()]].concat(), into);
    }
}
