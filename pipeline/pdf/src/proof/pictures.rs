//! Makes the pictures of a proof: in sRGB, with no more pixels than their largest use needs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use galley_frame::images::{Image, ImageStore};
use galley_model::Fingerprint;
use galley_picture::{ColorModel, Format, PdfFile, RasterFile, Unusable};
use lopdf::Dictionary;
use rayon::prelude::*;

use super::picture_cache::PictureCache;
use crate::embed::{
    EncodedImage, ImageObjects, Palette, PictureUses, PrintSize, UsedFile, embed_drawing, embed_pages,
};
use crate::file::PdfWriter;
use crate::icc::ToSrgb;
use crate::paint::image_name;

/// A file of up to this many pixels that is not a JPEG stays lossless, since little would be saved.
const SMALL: u64 = 256 * 256;

pub struct ProofPictures {
    /// The pixels to the inch that pictures are reduced to.
    resolution: u32,
    pub(super) cache: Option<PictureCache>,
    to_srgb: ToSrgb,
}

impl ProofPictures {
    /// Makes pictures that are kept nowhere.
    pub fn new(resolution: u32) -> Self {
        Self { resolution, cache: None, to_srgb: ToSrgb::default() }
    }

    /// Reduces the pictures into the cache, where every edition finds them. It tells `images` which are whole.
    pub(super) fn prepare(&self, uses: &PictureUses, images: &ImageStore) {
        let Some(cache) = &self.cache else { return };
        let files = uses.files(images);
        files.par_iter().filter(|file| file.first.header.pixels.is_some()).for_each(
            |UsedFile { first, size, .. }| {
                if cache.has(self.key(first, *size)) || self.reduced(first, *size, images).is_ok() {
                    images.note_whole(first);
                }
            },
        );
    }

    /// Embeds the pictures, and returns the `XObject` dictionary that names them.
    pub fn write(
        &self,
        uses: &PictureUses,
        images: &ImageStore,
        file: &mut PdfWriter<impl Write>,
    ) -> io::Result<Dictionary> {
        let numbers: BTreeMap<_, _> = uses.ids().map(|id| (id, file.reserve())).collect();
        let convert = |used: &UsedFile| {
            let name = used.first.origin.source.name();
            self.objects(used, images)
                .map_err(|why| io::Error::other(format!("cannot use {name}: {}", why.reason)))
        };
        uses.convert(images, convert, |objects| objects?.write(&numbers, file))?;
        Ok(numbers.into_iter().map(|(id, number)| (image_name(id), number.into())).collect())
    }

    fn objects(&self, used: &UsedFile, images: &ImageStore) -> Result<ImageObjects, Unusable> {
        let UsedFile { first, size, .. } = used;
        let bytes = || images.bytes(first).map_err(Unusable::unreadable);
        match first.header.format {
            Format::Svg => embed_drawing(first.id, &bytes()?, *size, self),
            Format::Pdf => embed_pages(PdfFile::read(&bytes()?)?, &used.images),
            _ => ImageObjects::new(first.id, self.reduced(first, *size, images)?),
        }
    }

    fn reduced(&self, image: &Image, size: PrintSize, images: &ImageStore) -> Result<EncodedImage, Unusable> {
        let key = self.key(image, size);
        if let Some(kept) = self.cache.as_ref().and_then(|cache| cache.get(key)) {
            return Ok(kept);
        }
        let bytes = images.bytes(image).map_err(Unusable::unreadable)?;
        let encoded = self.encode(&RasterFile::open(&bytes)?, size)?;
        self.cache.iter().for_each(|cache| cache.put(key, &encoded));
        Ok(encoded)
    }

    fn key(&self, image: &Image, size: PrintSize) -> Fingerprint {
        Fingerprint::of(&(image.content, size.pixels(self.resolution)))
    }
}

impl Palette for ProofPictures {
    fn model(&self) -> ColorModel {
        ColorModel::Rgb
    }

    fn color(&self, rgb: [u8; 3]) -> Vec<f32> {
        rgb.map(|level| f32::from(level) / 255.0).into()
    }

    fn encode(&self, file: &RasterFile, size: PrintSize) -> Result<EncodedImage, Unusable> {
        let wanted = size.pixels(self.resolution);
        let is_right = |model| !self.to_srgb.changes(file.profile(), model);
        if let Some(unchanged) = EncodedImage::unchanged(file, wanted, is_right)? {
            return Ok(unchanged);
        }
        let mut raster = file.decode(wanted)?;
        self.to_srgb.convert(&mut raster, file.profile());
        let is_lossless =
            raster.is_line_art || (file.format != Format::Jpeg && file.pixels().count() <= SMALL);
        Ok(if is_lossless { EncodedImage::lossless(&raster) } else { EncodedImage::lossy(&raster) })
    }
}
