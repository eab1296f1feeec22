//! Finds fonts, and shapes text in them.
//!
//! The library lists the built-in font, then the project's, then the system's, and reads a file only when a face in
//! it is needed. A character that the style's family lacks is set in the first family of that list that has it.

mod face;
mod missing;
mod shape;

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use fontdb::{Database, FaceInfo, Source};
use galley_model::{
    Diagnostic, Diagnostics, Fingerprint, Fingerprinter, Language, Place, closest, lock, settings,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use skrifa::{FontRef, MetadataProvider};

use crate::project_files::{FONT_FOLDER, STYLE_FILE};
pub use face::Face;
pub use missing::{MissingGlyphs, require_glyphs};
pub use shape::{Glyph, Shaper, is_invisible};

/// The folder in which an approved run keeps the system's fonts that it used. It takes the place of the installed ones.
pub const SYSTEM_FONTS: &str = "system-fonts";
const BUILT_IN: [&[u8]; 4] =
    [notosans::REGULAR_TTF, notosans::BOLD_TTF, notosans::ITALIC_TTF, notosans::BOLD_ITALIC_TTF];

/// A family of the page style, in regular, bold, italic or bold italic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Font {
    /// The family's position among those that the page style names.
    pub family: u16,
    pub bold: bool,
    pub italic: bool,
}

/// A face's position in the library. It does not depend on threads or on the order in which faces are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FaceId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    BuiltIn,
    Project,
    System,
}

/// A face that is known, and loaded when it is first needed.
struct FaceEntry {
    info: FaceInfo,
    weight: u16,
    has_colors: bool,
    face: OnceLock<Option<Face>>,
}

struct Family {
    name: String,
    origin: Origin,
    faces: Vec<FaceId>,
}

pub struct FontLibrary {
    faces: Vec<FaceEntry>,
    /// The families, in the order in which they are tried for a character.
    families: Vec<Family>,
    /// The position in `families` of each family that the page style names.
    chosen: Vec<usize>,
    /// The position of the first family that has a character, for those that have been looked for.
    fallbacks: Mutex<FxHashMap<char, Option<usize>>>,
    database: Database,
}

impl FontLibrary {
    /// Lists the fonts. A family that is `wanted` but not found gets a warning, and the built-in one stands in.
    pub fn open(project: &Path, wanted: &[Option<String>], language: &Language) -> (Self, Diagnostics) {
        let mut database = Database::new();
        BUILT_IN.iter().for_each(|bytes| drop(database.load_font_source(Source::Binary(Arc::new(*bytes)))));
        database.load_fonts_dir(project.join(FONT_FOLDER));
        let own = database.len();
        match project.join(SYSTEM_FONTS) {
            frozen if frozen.is_dir() => database.load_fonts_dir(frozen),
            _ => database.load_system_fonts(),
        }
        let origin = |position| match position {
            _ if position < BUILT_IN.len() => Origin::BuiltIn,
            _ if position < own => Origin::Project,
            _ => Origin::System,
        };
        let mut infos: Vec<_> =
            database.faces().enumerate().map(|(at, info)| (origin(at), info.clone())).collect();
        infos.sort_by_cached_key(|(origin, info)| (*origin, path_of(info).map(Path::to_owned), info.index));
        let (faces, families, chosen, fallbacks) = Default::default();
        let mut library = Self { faces, families, chosen, fallbacks, database };
        infos.into_iter().for_each(|(origin, info)| library.add_face(origin, info));
        library.families.sort_by_cached_key(|f| (f.origin, preference(&f.name, language), f.name.clone()));
        let mut warnings = Diagnostics::default();
        for (position, name) in wanted.iter().enumerate() {
            let file = if position == 0 { settings::FILE_NAME } else { STYLE_FILE };
            let found =
                name.as_ref().map(|name| library.find_family(name).map_err(|w| w.at(Place::file(file))));
            library.chosen.push(found.and_then(|found| warnings.keep(found)).unwrap_or(0));
        }
        (library, warnings)
    }

    fn add_face(&mut self, origin: Origin, info: FaceInfo) {
        let Some((name, _)) = info.families.first() else { return };
        let at = self.families.iter().rposition(|family| family.origin == origin && family.name == *name);
        let at = at.unwrap_or_else(|| {
            self.families.push(Family { name: name.clone(), origin, faces: Vec::new() });
            self.families.len() - 1
        });
        let kind = |data: &[u8], index| {
            FontRef::from_index(data, index)
                .ok()
                .map(|font| (!font.axes().is_empty(), face::has_colors(&font)))
        };
        let (is_variable, has_colors) =
            self.database.with_face_data(info.id, kind).flatten().unwrap_or_default();
        for weight in if is_variable { vec![400, 700] } else { vec![info.weight.0] } {
            self.families[at].faces.push(FaceId(self.faces.len() as u32));
            self.faces.push(FaceEntry { info: info.clone(), weight, has_colors, face: OnceLock::new() });
        }
    }

    fn find_family(&self, name: &str) -> Result<usize, Diagnostic> {
        let same =
            self.families.iter().enumerate().filter(|(_, family)| family.name.eq_ignore_ascii_case(name));
        let found = same.min_by_key(|(_, family)| (family.origin != Origin::Project, family.origin));
        let usable = |family: &Family| family.faces.iter().any(|id| self.face(*id).is_some());
        found.filter(|(_, family)| usable(family)).map(|(at, _)| at).ok_or_else(|| {
            let others =
                self.families.iter().map(|family| family.name.as_str()).filter(|other| *other != name);
            let remedy = match closest(name, others) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("put its .ttf or .otf files in {FONT_FOLDER}/, or install it"),
            };
            Diagnostic::warning(
                "font-missing",
                format!("no font is named `{name}`; Noto Sans stands in"),
                remedy,
            )
        })
    }

    pub fn face(&self, id: FaceId) -> Option<&Face> {
        let entry = self.faces.get(id.0 as usize)?;
        let load = || {
            let bytes: face::Bytes = match &entry.info.source {
                Source::Binary(bytes) => bytes.clone(),
                _ => Arc::new(std::fs::read(path_of(&entry.info)?).ok()?),
            };
            Face::new(bytes, entry.info.index, entry.weight)
        };
        entry.face.get_or_init(load).as_ref()
    }

    /// A name that tells the face from the others, on any machine.
    pub fn name(&self, id: FaceId) -> String {
        let Some(FaceEntry { info, weight, .. }) = self.faces.get(id.0 as usize) else {
            return String::new();
        };
        let name = info.post_script_name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').collect();
        if *weight == info.weight.0 { name } else { format!("{name}-{weight}") }
    }

    /// The name of each family that text can be set in, and whether it is one of the system's.
    pub fn family_names(&self) -> impl Iterator<Item = (&str, bool)> {
        let has_letters =
            |family: &&Family| family.faces.iter().any(|id| !self.faces[id.0 as usize].has_colors);
        let families = self.families.iter().filter(has_letters);
        families.map(|family| (family.name.as_str(), family.origin == Origin::System))
    }

    /// Every font file, and the folders in which another might appear.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.faces.iter().filter_map(|entry| path_of(&entry.info));
        files
            .flat_map(|file| file.ancestors().take_while(|it| it.iter().any(is_font_folder)))
            .map(Path::to_owned)
    }

    /// The files of the faces that have been needed so far.
    pub fn used(&self) -> impl Iterator<Item = PathBuf> {
        let loaded = self.faces.iter().filter(|entry| entry.face.get().is_some());
        loaded.filter_map(|entry| path_of(&entry.info)).map(Path::to_owned)
    }

    /// Chooses the face for `character`: the font's own if it has it or no other does, and otherwise a fallback.
    pub(crate) fn face_for(&self, font: Font, character: char) -> FaceId {
        let own = self.nearest_face(self.chosen.get(usize::from(font.family)).copied().unwrap_or(0), font);
        let has = |id: &FaceId| self.face(*id).is_some_and(|face| face.has(character));
        // A font of pictures would print nothing at all for a character, so the built-in one stands in for it.
        let is_pictures = self.face(own).is_some_and(|face| face.has_colors) && !has(&own);
        let own = if is_pictures { self.nearest_face(0, font) } else { own };
        if has(&own) || shape::is_invisible(character) {
            return own;
        }
        let Some(family) = self.fallback(character) else { return own };
        [self.nearest_face(family, font), self.nearest_face(family, Font::default())]
            .into_iter()
            .find(has)
            .unwrap_or(own)
    }

    fn fallback(&self, character: char) -> Option<usize> {
        let mut fallbacks = lock(&self.fallbacks);
        *fallbacks.entry(character).or_insert_with(|| {
            (0..self.families.len()).find(|family| {
                let id = self.nearest_face(*family, Font::default());
                let entry = &self.faces[id.0 as usize];
                // A look at the file's character map spares loading the whole of it.
                let peek = |data: &[u8], index| face::has_outline(data, index, character);
                (entry.face.get().is_some()
                    || self.database.with_face_data(entry.info.id, peek) == Some(true))
                    && self.face(id).is_some_and(|face| face.has(character))
            })
        })
    }

    /// The name of a family that has `character` as a picture in color.
    fn color_family_with(&self, character: char) -> Option<&str> {
        let maps = |data: &[u8], index| FontRef::from_index(data, index).ok()?.charmap().map(character);
        let mut in_color = self.faces.iter().filter(|entry| entry.has_colors).map(|entry| &entry.info);
        let info = in_color.find(|info| self.database.with_face_data(info.id, maps).flatten().is_some())?;
        info.families.first().map(|(name, _)| name.as_str())
    }

    /// Chooses the face of a family that is nearest to the weight and slant of `font`.
    fn nearest_face(&self, family: usize, font: Font) -> FaceId {
        let distance = |id: &&FaceId| {
            let FaceEntry { info, weight, .. } = &self.faces[id.0 as usize];
            let is_italic = info.style != fontdb::Style::Normal;
            let weight = weight.abs_diff(if font.bold { 700 } else { 400 });
            (info.stretch.to_number().abs_diff(5), is_italic != font.italic, weight)
        };
        self.families[family].faces.iter().min_by_key(distance).copied().unwrap_or_default()
    }

    /// A fingerprint that changes when a font is added, removed or replaced.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut all = Fingerprinter::default();
        for path in self.faces.iter().filter_map(|entry| path_of(&entry.info)) {
            (path, path.metadata().ok().map(|file| (file.len(), file.modified().ok()))).hash(&mut all);
        }
        all.fingerprint()
    }
}

/// Gives the family and the PostScript name of the first face in a font file, unless that face could not be printed.
pub fn identify(bytes: &[u8]) -> Option<(String, String)> {
    let (bytes, mut database): (face::Bytes, _) = (Arc::new(bytes.to_vec()), Database::new());
    database.load_font_source(Source::Binary(bytes.clone()));
    let info = database.faces().next()?;
    let face = Face::new(bytes, info.index, info.weight.0)?;
    let font = FontRef::from_index((*face.bytes).as_ref(), face.index).ok()?;
    let has_outlines = face::has_any_table(&font, &[b"glyf", b"CFF "]);
    has_outlines.then_some((info.families.first()?.0.clone(), info.post_script_name.clone()))
}

fn path_of(info: &FaceInfo) -> Option<&Path> {
    match &info.source {
        Source::File(path) | Source::SharedFile(path, _) => Some(path),
        Source::Binary(_) => None,
    }
}

fn is_font_folder(name: &std::ffi::OsStr) -> bool {
    name.to_string_lossy().to_lowercase().ends_with(FONT_FOLDER)
}

/// How well a family goes with Noto Sans in this language; the lowest is best. Chinese characters take
/// different forms in each language that uses them.
fn preference(family: &str, language: &Language) -> usize {
    let is_traditional = ["Hant", "TW", "HK"].iter().any(|tag| language.as_str().contains(tag));
    let regional: &[&str] = match language.primary() {
        "zh" if is_traditional => &["Noto Sans CJK TC", "Noto Sans TC", "PingFang TC", "Microsoft JhengHei"],
        "zh" => &["Noto Sans CJK SC", "Noto Sans SC", "PingFang SC", "Microsoft YaHei"],
        "ko" => &["Noto Sans CJK KR", "Noto Sans KR", "Apple SD Gothic Neo", "Malgun Gothic"],
        _ => &["Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic"],
    };
    match regional.iter().position(|name| *name == family) {
        _ if family == "Noto Sans" => 0,
        Some(position) => 1 + position,
        None if family.starts_with("Noto Sans") && !family.contains("Mono") => 10,
        None if matches!(family, "DejaVu Sans" | "Segoe UI" | "Arial") => 11,
        None => 12,
    }
}
