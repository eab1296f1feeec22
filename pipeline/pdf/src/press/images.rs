//! Converts pictures to CMYK, or to black alone, at the printer's resolution.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use galley_frame::ImageId;
use galley_frame::color::Color;
use galley_frame::images::{Image, ImageStore};
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Place, lock};
use galley_picture::{ColorModel, Format, PdfFile, RasterFile, Unusable};

use super::PressSetup;
use super::designer::misfit;
use super::inspect::{Fault, Inspector, diagnostics};
use super::recolor::{Inks, recolor};
use crate::embed::{
    EncodedImage, ImageObjects, Palette, PictureUses, PrintSize, UsedFile, embed_drawing, embed_pages,
};
use crate::paper::Paper;
use crate::profile::OutputProfile;

pub struct ImageConverter<'a> {
    images: &'a ImageStore,
    profile: &'a OutputProfile,
    /// The pixels to the inch that pictures are reduced to.
    resolution: u32,
    paper: Paper,
    /// For each PDF file that has been asked about, whether each of its pages uses black alone.
    black_pages: Mutex<BTreeMap<Fingerprint, Vec<bool>>>,
}

impl<'a> ImageConverter<'a> {
    pub fn new(images: &'a ImageStore, setup: &'a PressSetup, paper: Paper) -> Self {
        let resolution = setup.settings().resolution.per_inch();
        Self { images, profile: &setup.profile, resolution, paper, black_pages: Mutex::default() }
    }

    /// Converts each picture once, and hands it to `write`. Returns the warnings.
    pub fn convert_all(
        &self,
        uses: &PictureUses,
        mut write: impl FnMut(&ImageObjects) -> Result<(), Diagnostic>,
    ) -> Result<Diagnostics, Diagnostics> {
        let mut problems = Diagnostics::default();
        let convert = |used: &UsedFile| {
            let mut found = Diagnostics::default();
            let objects = self.objects(used, &mut found).map_err(|why| unconvertible(&used.first, why));
            (found.keep(objects), found)
        };
        uses.convert(self.images, convert, |(objects, found)| {
            problems.extend(found);
            objects.as_ref().map_or(Ok(()), &mut write)
        })?;
        let problems = problems.abridged();
        problems.clone().or(problems)
    }

    /// Whether the image is a page of a PDF file that is certain to use no ink but black.
    pub fn is_black(&self, id: ImageId) -> bool {
        let Some(image) = self.images.get(id) else { return false };
        let Some(page) = image.origin.page else { return false };
        let inspect = || {
            let file = PdfFile::read(&self.images.bytes(&image).ok()?).ok()?;
            Some(file.pages().iter().map(|page| Inspector::of_page(&file, page).is_black()).collect())
        };
        let mut known = lock(&self.black_pages);
        let pages = known.entry(image.content).or_insert_with(|| inspect().unwrap_or_default());
        pages.get(page as usize) == Some(&true)
    }

    /// Adds to `problems` what the printer must not get of a PDF file, or should be told of.
    fn objects(&self, used: &UsedFile, problems: &mut Diagnostics) -> Result<ImageObjects, Unusable> {
        let UsedFile { first, size, images } = used;
        let bytes = self.images.bytes(first).map_err(Unusable::unreadable)?;
        match first.header.format {
            Format::Svg => embed_drawing(first.id, &bytes, *size, self),
            Format::Pdf => {
                let mut file = PdfFile::read(&bytes)?;
                let positions = images.iter().map(|image| image.origin.page.unwrap_or(0)).collect();
                let name = first.origin.source.name();
                problems.extend(prepare_pdf(&mut file, name, &positions, self.paper, &|rgb| self.color(rgb)));
                embed_pages(file, images)
            }
            _ => ImageObjects::new(first.id, self.encode(&RasterFile::open(&bytes)?, *size)?),
        }
    }
}

impl Palette for ImageConverter<'_> {
    fn model(&self) -> ColorModel {
        ColorModel::Cmyk
    }

    fn color(&self, rgb: [u8; 3]) -> Vec<f32> {
        self.profile.cmyk(Color::rgb(rgb)).0.map(|percent| f32::from(percent) / 100.0).into()
    }

    fn encode(&self, file: &RasterFile, size: PrintSize) -> Result<EncodedImage, Unusable> {
        let wanted = size.pixels(self.resolution);
        let is_right = |model| self.profile.prints_unchanged(file.profile(), model);
        if let Some(unchanged) = EncodedImage::unchanged(file, wanted, is_right)? {
            return Ok(unchanged);
        }
        let mut raster = file.decode(wanted)?;
        self.profile.separate(&mut raster, file.profile()).map_err(|why| {
            Unusable::new(
                format!("its color profile cannot be used ({why})"),
                "save it again, in sRGB or CMYK",
            )
        })?;
        Ok(EncodedImage::lossless(&raster))
    }
}

/// Converts the plain colors of the pages at these positions, and reports what the printer still must not get of them,
/// or should be told of.
pub(super) fn prepare_pdf(
    file: &mut PdfFile,
    name: &str,
    positions: &BTreeSet<u32>,
    paper: Paper,
    inks: Inks,
) -> Diagnostics {
    let page = |at: &u32| Some((*at as usize, *file.pages().get(*at as usize)?));
    let (positions, pages): (Vec<_>, Vec<_>) = positions.iter().filter_map(page).unzip();
    recolor(file, &pages, inks);
    let faults = pages.iter().map(|page| {
        let mut found = Inspector::of_page(file, page).faults;
        // An inserted page needs a bleed too. Those of `[[press.pages]]` have been checked.
        let is_insert = name.starts_with("images/");
        found.extend(misfit(page, paper).filter(|it| is_insert && matches!(it, Fault::Bleed { .. })));
        found
    });
    let problems = diagnostics(positions.into_iter().zip(faults));
    problems.into_iter().map(|problem| problem.at(Place::file(name))).collect()
}

fn unconvertible(image: &Image, Unusable { reason, remedy }: Unusable) -> Diagnostic {
    let message = format!("cannot convert {} to CMYK: {reason}", image.origin.source.name());
    Diagnostic::error("press-image", message, format!("{remedy}; then build and approve again"))
}
