//! Converts the pixels of pictures from the ICC profiles that their files hold.

use std::sync::{Arc, Mutex, OnceLock};

use galley_model::{Fingerprint, lock};
use galley_picture::{ColorModel, Raster};
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformExecutor,
    TransformOptions,
};
use rustc_hash::FxHashMap;

/// At most this many conversions are kept. Each may take a megabyte, and a catalog usually needs one or two.
const MOST_KEPT: usize = 32;
/// A profile that moves no color by more than this many of the 255 levels is taken for sRGB.
const SRGB_TOLERANCE: u8 = 2;

/// The conversion from one profile. It is `None` if the pixels are right as they are.
type Conversion = Result<Option<Arc<Transform8BitExecutor>>, String>;

/// The conversions to one profile. Preparing one takes longer than converting a picture, so they are kept.
#[derive(Default)]
pub struct Conversions(Mutex<FxHashMap<(Fingerprint, ColorModel), SharedConversion>>);

type SharedConversion = Arc<OnceLock<Conversion>>;

impl Conversions {
    /// Gives the conversion from `profile`, which `prepare` makes if it is new. A profile that is not for the `model`
    /// of its picture is left over from before the picture was converted, and means nothing.
    pub fn from(
        &self,
        profile: &[u8],
        model: ColorModel,
        prepare: impl FnOnce(&ColorProfile) -> Result<Option<Arc<Transform8BitExecutor>>, CmsError>,
    ) -> Conversion {
        let cell = {
            let mut kept = lock(&self.0);
            if kept.len() > MOST_KEPT {
                kept.clear();
            }
            kept.entry((Fingerprint::of_bytes(profile), model)).or_default().clone()
        };
        let prepare =
            |own: ColorProfile| if model_of(&own) == Some(model) { prepare(&own) } else { Ok(None) };
        let prepare = || ColorProfile::new_from_slice(profile).and_then(prepare).map_err(|it| it.to_string());
        cell.get_or_init(prepare).clone()
    }
}

/// Converts pictures to sRGB, or to its grays. A profile that cannot be read is passed over.
#[derive(Default)]
pub struct ToSrgb(Conversions);

impl ToSrgb {
    /// Whether `convert` would change the pixels of a picture with this profile.
    pub fn changes(&self, profile: Option<&[u8]>, model: ColorModel) -> bool {
        self.conversion(profile, model).is_some()
    }

    /// A gray picture stays gray, and one in CMYK that has no profile stays in CMYK.
    pub fn convert(&self, raster: &mut Raster, profile: Option<&[u8]>) {
        let Some(conversion) = self.conversion(profile, raster.model) else { return };
        let Ok(rgb) = convert_pixels(raster, &*conversion, ColorModel::Rgb) else { return };
        if raster.model == ColorModel::Gray {
            raster.colors = rgb.chunks_exact(3).map(|pixel| pixel[1]).collect();
        } else {
            (raster.colors, raster.model) = (rgb, ColorModel::Rgb);
        }
    }

    fn conversion(&self, profile: Option<&[u8]>, model: ColorModel) -> Option<Arc<Transform8BitExecutor>> {
        let prepare = |own: &ColorProfile| {
            let conversion = transform(own, &ColorProfile::new_srgb())?;
            Ok(Some(conversion).filter(|conversion| !is_identity(&**conversion, model)))
        };
        self.0.from(profile?, model, prepare).ok()?
    }
}

/// Converts the inks of one press to those of another. Without its largest feature moxcms cannot, so this goes through
/// Adobe RGB, which has nearly every color that a press can print.
struct ThroughRgb(Arc<Transform8BitExecutor>, Arc<Transform8BitExecutor>);

impl TransformExecutor<u8> for ThroughRgb {
    fn transform(&self, from: &[u8], to: &mut [u8]) -> Result<(), CmsError> {
        let mut rgb = vec![0; from.len() / 4 * 3];
        self.0.transform(from, &mut rgb)?;
        self.1.transform(&rgb, to)
    }
}

/// Makes a conversion with the perceptual intent.
pub fn transform(from: &ColorProfile, to: &ColorProfile) -> Result<Arc<Transform8BitExecutor>, CmsError> {
    if [from, to].map(model_of) == [Some(ColorModel::Cmyk); 2] {
        let rgb = ColorProfile::new_adobe_rgb();
        return Ok(Arc::new(ThroughRgb(transform(from, &rgb)?, transform(&rgb, to)?)));
    }
    // moxcms calls any layout of four channels RGBA.
    let layout = |profile| match model_of(profile) {
        Some(ColorModel::Gray) => Layout::Gray,
        Some(ColorModel::Cmyk) => Layout::Rgba,
        _ => Layout::Rgb,
    };
    from.create_transform_8bit(layout(from), to, layout(to), TransformOptions::default())
}

/// Bare paper stays bare, since even a trace of color in a white background would show the picture's edges.
pub fn convert_pixels(
    raster: &Raster,
    conversion: &Transform8BitExecutor,
    to: ColorModel,
) -> Result<Vec<u8>, CmsError> {
    let paper = |model| if model == ColorModel::Cmyk { 0 } else { u8::MAX };
    let mut converted = vec![0; raster.size.count() as usize * to.channels()];
    conversion.transform(&raster.colors, &mut converted)?;
    let pixels =
        converted.chunks_exact_mut(to.channels()).zip(raster.colors.chunks_exact(raster.model.channels()));
    for (pixel, _) in pixels.filter(|(_, own)| own.iter().all(|sample| *sample == paper(raster.model))) {
        pixel.fill(paper(to));
    }
    Ok(converted)
}

fn model_of(profile: &ColorProfile) -> Option<ColorModel> {
    match profile.color_space {
        DataColorSpace::Gray => Some(ColorModel::Gray),
        DataColorSpace::Rgb => Some(ColorModel::Rgb),
        DataColorSpace::Cmyk => Some(ColorModel::Cmyk),
        _ => None,
    }
}

/// Whether a conversion to sRGB changes nothing. There are many profiles of sRGB, so it is tried on some colors.
fn is_identity(conversion: &Transform8BitExecutor, model: ColorModel) -> bool {
    const LEVELS: [u8; 4] = [64, 112, 176, 224];
    let colors = (0..64).map(|at| [at, at / 4, at / 16].map(|at| LEVELS[at % 4]));
    let (own, expected): (Vec<_>, Vec<_>) = match model {
        ColorModel::Gray => (LEVELS.into(), LEVELS.iter().flat_map(|level| [*level; 3]).collect()),
        ColorModel::Rgb => colors.flatten().map(|level| (level, level)).unzip(),
        ColorModel::Cmyk => return false,
    };
    let mut converted = vec![0; expected.len()];
    conversion.transform(&own, &mut converted).is_ok()
        && converted.iter().zip(expected).all(|(level, expected)| level.abs_diff(expected) <= SRGB_TOLERANCE)
}
