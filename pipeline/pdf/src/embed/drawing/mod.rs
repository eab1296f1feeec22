//! Turns an SVG drawing into PDF's own paths, in the colors of the file that it is for.
//!
//! usvg has already resolved styles, shapes and references, so what is left maps onto PDF one to one. A group with an
//! opacity, a blend mode or a mask becomes a transparency group. A clip of one path is a clipping path, and any other
//! is a soft mask, because PDF has no union of clipping paths.

mod canvas;
mod gradient;
mod path;

use std::collections::HashMap;

use galley_frame::ImageId;
use galley_frame::geometry::Cp;
use galley_model::Fingerprint;
use galley_picture::usvg::{
    BlendMode, ClipPath, Group, Image, ImageKind, Mask, MaskType, Node, Rect, Transform,
};
use galley_picture::{ColorModel, RasterFile, Unusable, read_svg};
use lopdf::{Dictionary, Document, ObjectId, dictionary};

use super::{EncodedImage, ImageObjects, PrintSize};
use canvas::{Canvas, matrix};

/// Gives the colors and the embedded images of a drawing the form that a proof or a press file needs.
pub trait Palette {
    fn model(&self) -> ColorModel;

    /// The components of an sRGB color in that model, each from 0 to 1.
    fn color(&self, rgb: [u8; 3]) -> Vec<f32>;

    fn encode(&self, file: &RasterFile, size: PrintSize) -> Result<EncodedImage, Unusable>;
}

/// The palette of a mask, of which only the lightness counts.
struct Lightness;

/// Where something is drawn.
#[derive(Clone, Copy)]
struct Space<'a> {
    palette: &'a dyn Palette,
    /// Leads to the coordinates of the current form, in which PDF places patterns.
    to_form: Transform,
    /// Leads to centipoints on the page.
    to_paper: Transform,
}

/// A soft mask's dictionary.
type SoftMask = Dictionary;

struct Drawing {
    document: Document,
    /// The form of each clip, mask and pattern so far, by the address of its content.
    shared: HashMap<(*const Group, ColorModel), ObjectId>,
    /// Each image so far, by the fingerprint of its file and its size.
    images: HashMap<(Fingerprint, ColorModel), ObjectId>,
}

pub fn embed_drawing(
    id: ImageId,
    svg: &[u8],
    size: PrintSize,
    palette: &dyn Palette,
) -> Result<ImageObjects, Unusable> {
    let tree = read_svg(svg)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let to_paper = Transform::from_scale(size.width as f32 / width, size.height as f32 / height);
    let mut drawing = Drawing { document: Document::new(), shared: HashMap::new(), images: HashMap::new() };
    let mut canvas = Canvas::default();
    drawing.group(tree.root(), &mut canvas, Space { palette, to_form: Transform::identity(), to_paper })?;
    let area =
        Rect::from_xywh(0.0, 0.0, width, height).ok_or_else(|| Unusable::unreadable("it has no size"))?;
    let to_unit_square = Transform::from_row(1.0 / width, 0.0, 0.0, -1.0 / height, 0.0, 1.0);
    let form =
        drawing.document.add_object(canvas.form(area, dictionary! { "Matrix" => matrix(to_unit_square) }));
    Ok(ImageObjects { document: drawing.document, images: vec![(id, form)] })
}

impl Space<'_> {
    fn within(self, transform: Transform) -> Self {
        Self {
            to_form: self.to_form.pre_concat(transform),
            to_paper: self.to_paper.pre_concat(transform),
            ..self
        }
    }

    /// The space of a new form that is shown in this one.
    fn of_form(self) -> Self {
        Self { to_form: Transform::identity(), ..self }
    }
}

impl Drawing {
    fn children(&mut self, group: &Group, canvas: &mut Canvas, space: Space) -> Result<(), Unusable> {
        group.children().iter().try_for_each(|node| match node {
            Node::Group(group) => self.group(group, canvas, space),
            Node::Path(path) if path.is_visible() => self.path(path, canvas, space),
            Node::Image(image) if image.is_visible() => self.image(image, canvas, space),
            // A drawing with text has been refused.
            Node::Path(_) | Node::Image(_) | Node::Text(_) => Ok(()),
        })
    }

    fn group(&mut self, group: &Group, canvas: &mut Canvas, space: Space) -> Result<(), Unusable> {
        let Some(area) = group.layer_bounding_box().map(|area| area.to_rect()) else { return Ok(()) };
        let (space, mut masks) = (space.within(group.transform()), Vec::new());
        canvas.write(&[], "q");
        canvas.transform(group.transform());
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            if !path::clip_to_only_path(clip.root(), clip.transform(), canvas) {
                masks.push(self.clip_as_mask(clip, area, space)?);
            }
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            masks.push(self.mask(mask, space)?);
        }
        let is_plain =
            group.opacity().get() == 1.0 && group.blend_mode() == BlendMode::Normal && !group.isolate();
        if is_plain && masks.is_empty() {
            self.children(group, canvas, space)?;
        } else {
            let mut layer = Canvas::default();
            self.children(group, &mut layer, space.of_form())?;
            // Only one soft mask applies at a time, so each gets a group of its own.
            for mask in masks {
                let masked = self.layer(std::mem::take(&mut layer), area, None);
                layer.set_state(dictionary! { "SMask" => mask });
                layer.show(masked);
            }
            let opacity = group.opacity().get();
            canvas.set_state(
                dictionary! { "ca" => opacity, "CA" => opacity, "BM" => blend_name(group.blend_mode()) },
            );
            canvas.show(self.layer(layer, area, None));
        }
        canvas.write(&[], "Q");
        Ok(())
    }

    /// Adds a transparency group. Only one that serves as a mask needs a color space.
    fn layer(&mut self, canvas: Canvas, area: Rect, color_space: Option<&str>) -> ObjectId {
        let mut group = dictionary! { "Type" => "Group", "S" => "Transparency", "I" => true };
        color_space.into_iter().for_each(|name| group.set("CS", name));
        self.document.add_object(canvas.form(area, dictionary! { "Group" => group }))
    }

    fn soft_mask(&mut self, canvas: Canvas, area: Rect, kind: MaskType) -> SoftMask {
        let kind = if kind == MaskType::Alpha { "Alpha" } else { "Luminosity" };
        dictionary! { "Type" => "Mask", "S" => kind, "G" => self.layer(canvas, area, Some("DeviceGray")) }
    }

    fn clip_as_mask(&mut self, clip: &ClipPath, area: Rect, space: Space) -> Result<SoftMask, Unusable> {
        let mut canvas = Canvas::default();
        canvas.transform(clip.transform());
        self.show_shared(clip.root(), &mut canvas, Space { palette: &Lightness, ..space })?;
        Ok(self.soft_mask(canvas, area, MaskType::Alpha))
    }

    fn mask(&mut self, mask: &Mask, space: Space) -> Result<SoftMask, Unusable> {
        let mut canvas = Canvas::default();
        self.show_shared(mask.root(), &mut canvas, Space { palette: &Lightness, ..space })?;
        Ok(self.soft_mask(canvas, mask.rect().to_rect(), mask.kind()))
    }

    /// Shows the content of a clip, a mask or a pattern. It is written once, however many elements use it.
    fn show_shared(&mut self, content: &Group, canvas: &mut Canvas, space: Space) -> Result<(), Unusable> {
        let Some(area) = content.layer_bounding_box() else { return Ok(()) };
        let key = (std::ptr::from_ref(content), space.palette.model());
        if !self.shared.contains_key(&key) {
            let mut own = Canvas::default();
            self.children(content, &mut own, space.of_form())?;
            self.shared.insert(key, self.document.add_object(own.form(area.to_rect(), Dictionary::new())));
        }
        canvas.show(self.shared[&key]);
        Ok(())
    }

    fn image(&mut self, image: &Image, canvas: &mut Canvas, space: Space) -> Result<(), Unusable> {
        let (width, height) = (image.size().width(), image.size().height());
        canvas.write(&[], "q");
        match image.kind() {
            ImageKind::SVG(tree) => {
                canvas.write(&[0.0, 0.0, width, height], "re W n");
                self.group(tree.root(), canvas, space)?;
            }
            ImageKind::JPEG(file) | ImageKind::PNG(file) | ImageKind::GIF(file) | ImageKind::WEBP(file) => {
                let (across, down) = space.to_paper.get_scale();
                let size = PrintSize { width: (width * across) as Cp, height: (height * down) as Cp };
                let key = (Fingerprint::of(&(file, size.width, size.height)), space.palette.model());
                if !self.images.contains_key(&key) {
                    // usvg has fitted the image into its box as it is stored.
                    let encoded = space.palette.encode(&RasterFile::open(file)?.unturned(), size)?;
                    self.images.insert(key, encoded.add_to(&mut self.document)?);
                }
                canvas.write(&[width, 0.0, 0.0, -height, 0.0, height], "cm");
                canvas.show(self.images[&key]);
            }
        }
        canvas.write(&[], "Q");
        Ok(())
    }
}

impl Palette for Lightness {
    fn model(&self) -> ColorModel {
        ColorModel::Gray
    }

    fn color(&self, rgb: [u8; 3]) -> Vec<f32> {
        vec![f32::from(lightness(rgb)) / 255.0]
    }

    fn encode(&self, file: &RasterFile, size: PrintSize) -> Result<EncodedImage, Unusable> {
        const RESOLUTION: u32 = 300;
        let mut raster = file.decode(size.pixels(RESOLUTION))?;
        let gray = |pixel: &[u8]| match *pixel {
            [red, green, blue] => lightness([red, green, blue]),
            [cyan, magenta, yellow, black] => lightness([!cyan, !magenta, !yellow]).saturating_sub(black),
            _ => pixel[0],
        };
        raster.colors = raster.colors.chunks_exact(raster.model.channels()).map(gray).collect();
        raster.model = ColorModel::Gray;
        Ok(EncodedImage::lossless(&raster))
    }
}

/// Weighs the channels as SVG does for a mask.
fn lightness(rgb: [u8; 3]) -> u8 {
    let [red, green, blue] = rgb.map(u32::from);
    ((2125 * red + 7154 * green + 721 * blue + 5000) / 10_000) as u8
}

fn blend_name(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::Normal => "Normal",
        BlendMode::Multiply => "Multiply",
        // PDF cannot add colors, and this is its nearest mode.
        BlendMode::Screen | BlendMode::PlusLighter => "Screen",
        BlendMode::Overlay => "Overlay",
        BlendMode::Darken => "Darken",
        BlendMode::Lighten => "Lighten",
        BlendMode::ColorDodge => "ColorDodge",
        BlendMode::ColorBurn => "ColorBurn",
        BlendMode::HardLight => "HardLight",
        BlendMode::SoftLight => "SoftLight",
        BlendMode::Difference => "Difference",
        BlendMode::Exclusion => "Exclusion",
        BlendMode::Hue => "Hue",
        BlendMode::Saturation => "Saturation",
        BlendMode::Color => "Color",
        BlendMode::Luminosity => "Luminosity",
    }
}
