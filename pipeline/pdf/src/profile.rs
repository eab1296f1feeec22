//! Converts colors and pictures to CMYK through the printer's ICC profile.

use std::sync::{Arc, Mutex};

use galley_frame::color::{Cmyk, Color};
use galley_frame::zlib::deflate;
use galley_model::lock;
use galley_picture::{ColorModel, Raster};
use moxcms::{CmsError, ColorProfile, DataColorSpace, ProfileClass, ProfileText, Transform8BitExecutor};
use rustc_hash::FxHashMap;

use crate::icc::{Conversions, ToSrgb, convert_pixels, transform};

/// The channels of a gray pixel differ by this much at most, which leaves room for JPEG's rounding.
const GRAY_SPREAD: u8 = 2;

pub struct OutputProfile {
    /// The profile's file, compressed.
    pub deflated: Vec<u8>,
    /// The description that the profile holds.
    pub name: Option<String>,
    profile: ColorProfile,
    from_srgb: Arc<Transform8BitExecutor>,
    from_pictures: Conversions,
    to_srgb: ToSrgb,
    /// The colors that have been converted so far.
    converted: Mutex<FxHashMap<[u8; 3], Cmyk>>,
}

impl OutputProfile {
    /// Reads an ICC file. The error says why it cannot be an output profile.
    pub fn new(bytes: &[u8]) -> Result<Self, String> {
        let length = bytes.first_chunk().map_or(0, |length| u32::from_be_bytes(*length) as usize);
        if bytes.get(36..40) != Some(b"acsp") {
            return Err("it is not an ICC profile".into());
        } else if bytes.len() < length {
            return Err("it is cut short".into());
        }
        let unusable = |error: CmsError| format!("it is damaged, or cannot convert from RGB ({error})");
        let profile = ColorProfile::new_from_slice(bytes).map_err(unusable)?;
        if profile.color_space != DataColorSpace::Cmyk {
            return Err(format!("it is for {}, not CMYK", String::from_utf8_lossy(&bytes[16..20]).trim()));
        } else if profile.profile_class != ProfileClass::OutputDevice {
            return Err("it does not describe an output device".into());
        }
        let from_srgb = transform(&ColorProfile::new_srgb(), &profile).map_err(unusable)?;
        Ok(Self {
            deflated: deflate(bytes),
            name: name_of(&profile),
            profile,
            from_srgb,
            from_pictures: Conversions::default(),
            to_srgb: ToSrgb::default(),
            converted: Mutex::default(),
        })
    }

    /// The inks for a color. Grays use black alone: the profile would mix all four inks, which blurs text and rules.
    pub fn cmyk(&self, color: Color) -> Cmyk {
        match color {
            Color { inks: Some(inks), .. } => inks,
            Color { screen: [red, green, blue], .. } if red == green && green == blue => {
                Cmyk::gray(color.darkness())
            }
            Color { screen, .. } => {
                *lock(&self.converted).entry(screen).or_insert_with(|| {
                    let mut inks = [0; 4];
                    // It fails only on buffers of the wrong length.
                    let _ = self.from_srgb.transform(&screen, &mut inks);
                    Cmyk(inks.map(|ink| ((u16::from(ink) * 100 + 127) / 255) as u8))
                })
            }
        }
    }

    /// Whether the values of a picture with this `profile` are its inks already.
    pub fn prints_unchanged(&self, profile: Option<&[u8]>, model: ColorModel) -> bool {
        match model {
            ColorModel::Gray => is_for_print(profile) || !self.to_srgb.changes(profile, model),
            ColorModel::Rgb => false,
            ColorModel::Cmyk => !matches!(self.conversion(profile, model), Ok(Some(_))),
        }
    }

    /// Converts a picture to the printer's inks, or to black alone. Without a `profile`, RGB is taken for sRGB.
    pub fn separate(&self, raster: &mut Raster, profile: Option<&[u8]>) -> Result<(), String> {
        let is_neutral = |it: &[u8]| it[0].abs_diff(it[1]).max(it[1].abs_diff(it[2])) <= GRAY_SPREAD;
        match raster.model {
            model if self.prints_unchanged(profile, model) => {}
            ColorModel::Gray => self.to_srgb.convert(raster, profile),
            // A drawing saved in RGB still belongs on the black plate alone.
            ColorModel::Rgb if raster.colors.chunks_exact(3).all(is_neutral) => {
                self.to_srgb.convert(raster, profile);
                raster.colors = raster.colors.chunks_exact(3).map(|pixel| pixel[1]).collect();
                raster.model = ColorModel::Gray;
            }
            model => {
                let conversion = self.conversion(profile, model)?.unwrap_or_else(|| self.from_srgb.clone());
                let mut inks =
                    convert_pixels(raster, &*conversion, ColorModel::Cmyk).map_err(|it| it.to_string())?;
                // What was separated into black alone, such as lettering or a shadow, stays so.
                let pixels = inks.chunks_exact_mut(4).zip(raster.colors.chunks_exact(model.channels()));
                pixels
                    .filter(|(_, own)| matches!(own, [0, 0, 0, _]))
                    .for_each(|(it, own)| it.copy_from_slice(own));
                (raster.colors, raster.model) = (inks, ColorModel::Cmyk);
            }
        }
        Ok(())
    }

    /// The conversion from a picture's own profile, unless it has none or it is this one.
    fn conversion(
        &self,
        profile: Option<&[u8]>,
        model: ColorModel,
    ) -> Result<Option<Arc<Transform8BitExecutor>>, String> {
        let Some(profile) = profile else { return Ok(None) };
        self.from_pictures.from(profile, model, |own| {
            let is_same = model == ColorModel::Cmyk && name_of(own) == self.name;
            (!is_same).then(|| transform(own, &self.profile)).transpose()
        })
    }
}

fn name_of(profile: &ColorProfile) -> Option<String> {
    let name = match profile.description.as_ref()? {
        ProfileText::PlainString(text) => text,
        ProfileText::Localizable(texts) => &texts.first()?.value,
        ProfileText::Description(text) => &text.ascii_string,
    };
    Some(name.replace(char::is_control, "").trim().to_owned()).filter(|name| !name.is_empty())
}

/// Whether a profile's header says that it describes a press, as those for dot gain do.
fn is_for_print(profile: Option<&[u8]>) -> bool {
    profile.and_then(|profile| profile.get(12..16)) == Some(b"prtr")
}
