//! Checks that the pictures which the data and the settings name are there.

use std::path::{Component, Path};

use galley_model::Diagnostic;

use crate::Plan;

/// Reports a picture's file that is not under images/.
pub fn check_file(plan: &Plan, file: &str) -> Option<Diagnostic> {
    if !Path::new(file).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
        return Some(missing_image(format!("`{file}` is not a path inside images/")));
    }
    let is_there = plan.instructions.style.has_image(file);
    (!is_there).then(|| missing_image(format!("there is no file images/{file}")))
}

pub fn missing_image(message: String) -> Diagnostic {
    Diagnostic::warning("missing-image", message, "put the file under images/, and give its path from there")
}
