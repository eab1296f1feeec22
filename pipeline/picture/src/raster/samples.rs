//! Decoded pixels, and what is done to them whatever file they came from.

use std::sync::Arc;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use pic_scale::{
    ImageSize, ImageStore, ImageStoreMut, PicScaleError, Resampling, ResamplingFunction, Scaler,
};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Pixels;
use crate::Unusable;

/// The quality of the JPEG files that are made, from 1 to 100.
const QUALITY: u8 = 85;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ColorModel {
    Gray,
    Rgb,
    /// The four inks of the press, in which 0 is no ink.
    Cmyk,
}

impl ColorModel {
    pub fn channels(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb => 3,
            Self::Cmyk => 4,
        }
    }

    pub(super) fn with_channels(channels: usize) -> Option<Self> {
        [Self::Gray, Self::Rgb, Self::Cmyk].into_iter().find(|model| model.channels() == channels)
    }
}

/// Pixels of 8 bits to a channel, row by row from the top.
pub struct Raster {
    pub size: Pixels,
    pub model: ColorModel,
    pub colors: Vec<u8>,
    /// The opacity of each pixel, unless all are opaque.
    pub opacity: Option<Vec<u8>>,
    /// Whether it has flat areas and sharp edges, around which JPEG compression would leave specks.
    pub is_line_art: bool,
}

impl Raster {
    pub(super) fn new(size: Pixels, model: ColorModel, colors: Vec<u8>) -> Result<Self, Unusable> {
        if colors.len() as u64 != size.count() * model.channels() as u64 {
            return Err(Unusable::damaged("its pixels do not match its size"));
        }
        Ok(Self { size, model, colors, opacity: None, is_line_art: false })
    }

    /// Takes pixels whose last channel is their opacity.
    pub(super) fn with_alpha(
        size: Pixels,
        model: ColorModel,
        mut samples: Vec<u8>,
    ) -> Result<Self, Unusable> {
        let channels = model.channels();
        let opacity: Vec<_> = samples.chunks_exact(channels + 1).map(|pixel| pixel[channels]).collect();
        for at in 1..opacity.len() {
            samples.copy_within(at * (channels + 1)..at * (channels + 1) + channels, at * channels);
        }
        samples.truncate(opacity.len() * channels);
        let opacity = Some(opacity).filter(|all| all.iter().any(|opacity| *opacity != u8::MAX));
        Ok(Self { opacity, ..Self::new(size, model, samples)? })
    }

    /// Compresses the colors as a JPEG file, in which CMYK is inverted. It is `None` if a side is too long for JPEG.
    pub fn to_jpeg(&self) -> Option<Vec<u8>> {
        let (mut file, Pixels { width, height }) = (Vec::new(), self.size);
        let mut encoder = Encoder::new(&mut file, QUALITY);
        let (colors, sampling) = match self.model {
            ColorModel::Gray => (ColorType::Luma, SamplingFactor::F_1_1),
            ColorModel::Rgb => (ColorType::Rgb, SamplingFactor::F_2_2),
            ColorModel::Cmyk => (ColorType::Cmyk, SamplingFactor::F_1_1),
        };
        encoder.set_sampling_factor(sampling);
        encoder.encode(&self.colors, width.try_into().ok()?, height.try_into().ok()?, colors).ok()?;
        Some(file)
    }

    /// Whether it has few colors, and most pixels are the same as the one before. A photograph on a white ground has
    /// the second property, but not the first.
    pub(super) fn looks_like_line_art(&self) -> bool {
        /// This leaves room for the smoothed edges between several colors.
        const MOST_COLORS: usize = 4096;
        let (mut colors, mut changes, mut last) = (FxHashSet::default(), 0, None);
        for pixel in self.colors.chunks_exact(self.model.channels()) {
            let color = pixel.iter().fold(0, |color, sample| color << 8 | u32::from(*sample));
            if last.replace(color) != Some(color) {
                changes += 1;
                colors.insert(color);
                if colors.len() > MOST_COLORS || changes > self.size.count() / 3 {
                    return false;
                }
            }
        }
        true
    }

    pub(super) fn resized(mut self, size: Pixels) -> Result<Self, Unusable> {
        if size == self.size {
            return Ok(self);
        }
        // The colors of clear pixels must not tinge those around them.
        self.map_with_opacity(|sample, opacity| (sample * opacity + 127) / 255);
        let resize =
            |samples: &[u8], model| resize(samples, model, self.size, size).map_err(Unusable::unreadable);
        let colors = resize(&self.colors, self.model)?;
        let opacity = self.opacity.as_deref().map(|opacity| resize(opacity, ColorModel::Gray)).transpose()?;
        let mut resized = Self { size, colors, opacity, ..self };
        resized.divide_by_opacity();
        Ok(resized)
    }

    pub(super) fn turned(self, orientation: Orientation) -> Self {
        let Pixels { width, height } = self.size;
        let turn = |samples: Vec<u8>, model| {
            let image = match model {
                ColorModel::Gray => {
                    ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8)
                }
                ColorModel::Rgb => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
                ColorModel::Cmyk => {
                    ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8)
                }
            };
            // `new` has checked that there are enough samples.
            let mut image = image.unwrap_or_default();
            image.apply_orientation(orientation);
            (Pixels { width: image.width(), height: image.height() }, image.into_bytes())
        };
        let (size, colors) = turn(self.colors, self.model);
        Self { size, colors, opacity: self.opacity.map(|opacity| turn(opacity, ColorModel::Gray).1), ..self }
    }

    /// Restores colors that have been multiplied by their opacity. A clear pixel gets the color of paper.
    pub(super) fn divide_by_opacity(&mut self) {
        let paper = if self.model == ColorModel::Cmyk { 0 } else { 255 };
        self.map_with_opacity(|sample, opacity| {
            (sample * 255 + opacity / 2).checked_div(opacity).unwrap_or(paper)
        });
    }

    fn map_with_opacity(&mut self, map: impl Fn(u32, u32) -> u32) {
        let pixels = self.colors.chunks_exact_mut(self.model.channels()).zip(self.opacity.iter().flatten());
        for (pixel, opacity) in pixels.filter(|(_, opacity)| **opacity != u8::MAX) {
            pixel.iter_mut().for_each(|it| *it = map((*it).into(), (*opacity).into()).min(255) as u8);
        }
    }
}

fn resize(samples: &[u8], model: ColorModel, from: Pixels, to: Pixels) -> Result<Vec<u8>, PicScaleError> {
    fn run<const N: usize>(
        plan: Arc<Resampling<u8, N>>,
        samples: &[u8],
        [from, to]: [ImageSize; 2],
    ) -> Result<Vec<u8>, PicScaleError> {
        let mut resized = vec![0; to.width * to.height * N];
        let source = ImageStore::from_slice(samples, from.width, from.height)?;
        plan.resample(&source, &mut ImageStoreMut::from_slice(&mut resized, to.width, to.height)?)?;
        Ok(resized)
    }
    let sizes @ [from, to] = [from, to].map(|size| ImageSize::new(size.width as usize, size.height as usize));
    let scaler = Scaler::new(ResamplingFunction::CatmullRom);
    match model {
        ColorModel::Gray => run(scaler.plan_planar_resampling(from, to)?, samples, sizes),
        ColorModel::Rgb => run(scaler.plan_rgb_resampling(from, to)?, samples, sizes),
        ColorModel::Cmyk => run(scaler.plan_rgba_resampling(from, to, false)?, samples, sizes),
    }
}
