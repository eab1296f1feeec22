//! Adds a font file to fonts/, and takes it out again.
//!
//! An upload is a change of its own, since a new font may at once stand in for a missing face or character.

use std::fs;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Place, file, limits};
use galley_project::Checksum;
use galley_project::disk::files_in;
use schemars::JsonSchema;
use serde::Serialize;

use super::SavedDesign;
use super::check::Candidate;
use super::files::Texts;
use crate::file_history::{self, FileChange, FileHistory, FileStep};
use crate::live::EditionEditor;

/// The largest font file that can be uploaded.
pub const FONT_BYTES: usize = 20 << 20;
const FOLDER: &str = "fonts/uploads";
/// The folder holds at most this many fonts. Every build and preview opens each of them.
const MAX_FONTS: usize = 100;
/// The most characters of a font's own name that its file's name has.
const NAME_LENGTH: usize = 60;

#[derive(Serialize, JsonSchema)]
pub struct AddedFont {
    /// The name by which settings choose the font.
    pub family: String,
    /// The number of the change. It is null if the project had this file already.
    pub change: Option<u64>,
}

/// Stores a font under a name that is made from its content, so that no upload replaces another.
pub fn add_font(project: &Path, who: &str, bytes: &[u8]) -> Result<AddedFont, Diagnostic> {
    let (family, face) = galley_frame::font::identify(bytes).ok_or_else(|| {
        let remedy =
            "upload a TrueType or OpenType file (.ttf or .otf); unpack a .zip first, and convert a web font";
        Diagnostic::error("invalid-font", "the file is no font that can be printed", remedy)
    })?;
    let stem =
        String::from_iter(face.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(NAME_LENGTH));
    let ending = if bytes.starts_with(b"OTTO") { "otf" } else { "ttf" };
    let name = format!("{FOLDER}/{stem}-{:.16}.{ending}", Checksum::of_bytes(bytes).sha256);

    let (history, path) = (FileHistory::lock(project)?, project.join(&name));
    if path.exists() {
        return Ok(AddedFont { family, change: None });
    }
    let failed = |error| Diagnostic::io("write", &name, &error);
    if files_in(&project.join(FOLDER)).map_err(failed)?.len() >= MAX_FONTS {
        let message = format!("{MAX_FONTS} fonts have been uploaded already");
        return Err(limits::exceeded(message, "under Changes, undo the upload of one that is not used"));
    }
    let step = FileStep::described(&name, None, Some(&format!("{face}, of the family {family}")));
    let number = history.add(FileChange { can_undo: true, ..FileChange::new(who, vec![step]) })?;
    file::write_bytes(&path, bytes).map_err(failed).inspect_err(|_| history.withdraw(number))?;
    Ok(AddedFont { family, change: Some(number) })
}

/// Moves an uploaded font into the history's folder, or back from there. A font that the design needs stays.
pub(super) fn undo(
    editor: &EditionEditor,
    history: &FileHistory,
    undo: FileChange,
    step: &FileStep,
) -> Result<SavedDesign, Diagnostics> {
    let folder = &editor.project.folder;
    let name = Path::new(&step.file).file_name().unwrap_or_default();
    let [used, aside] = [FOLDER, file_history::FOLDER].map(|inner| folder.join(inner).join(name));
    let (from, to) = if step.after.is_null() { (aside, used) } else { (used, aside) };
    let failed = |error| Diagnostic::io("move", &step.file, &error);

    let texts = Texts::read(folder)?;
    let saved = Candidate::new(editor, &texts, true)?;
    let missing_before = saved.missing_files().len();
    fs::create_dir_all(folder.join(FOLDER)).and_then(|()| file::rename(&from, &to)).map_err(failed)?;
    let recorded = if saved.missing_files().len() > missing_before {
        let message = "the font cannot be removed, because the design uses it";
        Err(Diagnostic::error("still-in-use", message, "choose another font first")
            .at(Place::file(&step.file)))
    } else {
        history.add(FileChange { can_undo: true, steps: vec![step.reversed()], ..undo })
    };
    if recorded.is_err() {
        file::rename(&to, &from).map_err(failed)?;
    }
    Ok(SavedDesign { change: Some(recorded?), versions: texts.versions() })
}
