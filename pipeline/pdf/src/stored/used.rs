//! Collects the fonts and the pictures that pages use, and stores those that have no file in the run.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::num::NonZeroU32;
use std::path::Path;

use galley_frame::font::FaceId;
use galley_frame::images::Source;
use galley_frame::{Frame, FrameItem, ImageId};
use galley_model::{Fingerprint, file};
use galley_typeset::Resources;

use super::format::{FontEntry, PictureEntry, PictureSource};
use super::frames::picture_key;

#[derive(Default)]
pub struct Used {
    faces: BTreeSet<FaceId>,
    pictures: BTreeSet<ImageId>,
}

impl Used {
    pub fn add(&mut self, frame: &Frame) {
        frame.walk(&mut |_, item| match item {
            FrameItem::Text(run) => _ = self.faces.insert(run.face),
            FrameItem::Image { id, .. } => _ = self.pictures.insert(*id),
            _ => {}
        });
    }

    pub fn join(&mut self, other: Self) {
        self.faces.extend(other.faces);
        self.pictures.extend(other.pictures);
    }

    /// Stores each face as the pages use it. That may be a built-in font, or one weight of a variable font.
    pub fn store_fonts(&self, resources: Resources, folder: &Path) -> io::Result<BTreeMap<u32, FontEntry>> {
        let entry = |id: &FaceId| {
            let face = resources.fonts.face(*id).ok_or_else(|| io::Error::other("a font is gone"))?;
            let file = embed((*face.bytes).as_ref(), folder)?;
            Ok((id.0, FontEntry { name: resources.fonts.name(*id), file, index: face.index }))
        };
        self.faces.iter().map(entry).collect()
    }

    /// Names the file of each picture, and stores those that the catalog has as data.
    pub fn store_pictures(
        &self,
        resources: Resources,
        folder: &Path,
    ) -> io::Result<BTreeMap<String, PictureEntry>> {
        let entry = |id: &ImageId| {
            let image = resources.images.get(*id).ok_or_else(|| io::Error::other("a picture is gone"))?;
            let source = match &image.origin.source {
                Source::File(name) => PictureSource::Project(name.clone()),
                Source::Data(bytes) => PictureSource::Embedded(embed(bytes, folder)?),
            };
            Ok((
                picture_key(*id),
                PictureEntry { source, page: image.origin.page.map(|at| NonZeroU32::MIN.saturating_add(at)) },
            ))
        };
        self.pictures.iter().map(entry).collect()
    }
}

/// Writes a file that is named by its content, so that all the books of a run share it. Returns its name.
fn embed(bytes: &[u8], folder: &Path) -> io::Result<String> {
    let name = Fingerprint::of_bytes(bytes).to_string();
    if !folder.join(&name).exists() {
        file::write_bytes(&folder.join(&name), bytes)?;
    }
    Ok(name)
}
