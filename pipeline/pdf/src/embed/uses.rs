//! The largest size at which each picture prints, which decides how many pixels it needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use galley_frame::geometry::{Cp, Transform};
use galley_frame::images::{Image, ImageStore};
use galley_frame::{FrameItem, ImageId};
use galley_model::Fingerprint;
use galley_picture::Pixels;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// An inch in centipoints.
const INCH: u64 = 7200;
/// The fewest pixels that the longer side of a picture is reduced to, so that a small one can be read when it is magnified.
const LEAST_PIXELS: u64 = 200;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PrintSize {
    pub width: Cp,
    pub height: Cp,
}

impl PrintSize {
    /// The pixels that fill it, at this many to the inch.
    pub fn pixels(self, per_inch: u32) -> Pixels {
        let [width, height] = [self.width, self.height].map(|side| u64::from(side.unsigned_abs().max(1)));
        let side = |length: u64| {
            let least = (length * LEAST_PIXELS).div_ceil(width.max(height));
            (length * u64::from(per_inch)).div_ceil(INCH).clamp(least, u32::MAX.into()) as u32
        };
        Pixels { width: side(width), height: side(height) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PictureUses(BTreeMap<ImageId, PrintSize>);

/// The images that are used of one file. Only a PDF file has more than one, and its pages share their fonts.
pub struct UsedFile {
    /// Any of the images, which stands for the file.
    pub first: Arc<Image>,
    pub size: PrintSize,
    pub images: Vec<Arc<Image>>,
}

impl PictureUses {
    /// Notes the item if it is an image. `at` leads from the item's point to the page.
    pub fn add(&mut self, at: Transform, item: &FrameItem) {
        let FrameItem::Image { width, height, id } = *item else { return };
        let scaled = |length: Cp, x: i32, y: i32| {
            let scale = (i128::from(x).pow(2) + i128::from(y).pow(2)).isqrt();
            (i128::from(length) * scale / i128::from(Transform::ONE)).try_into().unwrap_or(Cp::MAX)
        };
        self.note(id, PrintSize { width: scaled(width, at.xx, at.yx), height: scaled(height, at.xy, at.yy) });
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(id, size)| self.note(*id, *size));
    }

    /// The uses that the pictures which were made for `earlier` do not serve.
    pub fn beyond(&self, earlier: &Self) -> Self {
        let is_served = |id, size: &PrintSize| {
            earlier.0.get(id).is_some_and(|made| made.width >= size.width && made.height >= size.height)
        };
        let mut rest = Self::default();
        for (id, size) in self.0.iter().filter(|(id, size)| !is_served(*id, size)) {
            // The new picture takes the name of the earlier one, and so has to serve its uses too.
            [size].into_iter().chain(earlier.0.get(id)).for_each(|size| rest.note(*id, *size));
        }
        rest
    }

    pub fn ids(&self) -> impl Iterator<Item = ImageId> {
        self.0.keys().copied()
    }

    /// Groups the images by their files, in an order that depends only on their bytes.
    pub fn files(&self, store: &ImageStore) -> Vec<UsedFile> {
        let mut files = BTreeMap::<Fingerprint, UsedFile>::new();
        for (image, size) in self.0.iter().filter_map(|(id, size)| Some((store.get(*id)?, *size))) {
            let new = || UsedFile { first: image.clone(), size, images: Vec::new() };
            files.entry(image.content).or_insert_with(new).images.push(image);
        }
        files.into_values().collect()
    }

    /// Converts the files in parallel and hands the results to `take` in order. Only a few are in memory at a time.
    pub fn convert<T: Send, E>(
        &self,
        store: &ImageStore,
        convert: impl Fn(&UsedFile) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        for files in self.files(store).chunks(2 * rayon::current_num_threads()) {
            files.par_iter().map(&convert).collect::<Vec<_>>().into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    fn note(&mut self, id: ImageId, size: PrintSize) {
        let largest = self.0.entry(id).or_default();
        *largest =
            PrintSize { width: largest.width.max(size.width), height: largest.height.max(size.height) };
    }
}
