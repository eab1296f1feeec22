//! Shows a picture as a PNG image, for a browser that cannot show the picture's own format or must not run its scripts.

use std::io;
use std::path::Path;
use std::sync::Arc;

use galley_frame::geometry::{Cp, Transform};
use galley_frame::images::{ImageStore, Origin, Source};
use galley_frame::zlib::deflate;
use galley_frame::{Folio, FrameItem, ImageId};
use galley_model::Diagnostic;
use lopdf::{Dictionary, Object, dictionary};

use crate::embed::PictureUses;
use crate::file::{Catalog, LabelledPage, PdfWriter, title_info};
use crate::paint::image_name;
use crate::proof::ProofPictures;
use crate::raster::page_image;

/// The most pixels on either side.
const LONGEST_SIDE: i64 = 1000;

/// Renders the bytes of a picture file as they would print on white paper.
pub fn thumbnail(picture: Vec<u8>) -> Result<Vec<u8>, Diagnostic> {
    let images = ImageStore::new(Path::new(""));
    let image = images.load(&Origin { source: Source::Data(picture.into()), page: None })?;
    let (across, down) = image.proportions();
    let own_side = image.header.pixels.map_or(LONGEST_SIDE, |it| it.width.max(it.height).into());
    let [width, height] =
        [across, down].map(|side| (side * own_side.min(LONGEST_SIDE) / across.max(down)).max(1) as Cp);
    let pdf = page_of(image.id, width, height, &images);
    let pdf = pdf.map_err(|error| Diagnostic::io("convert", "the picture", &error))?;
    Ok(page_image(Arc::new(pdf), 0, width.unsigned_abs())?.png)
}

/// Makes a PDF file whose only page is the picture, with a point for each pixel.
fn page_of(id: ImageId, width: i32, height: i32, images: &ImageStore) -> io::Result<Vec<u8>> {
    let (mut pdf, mut uses) = (Vec::new(), PictureUses::default());
    uses.add(Transform::IDENTITY, &FrameItem::Image { width: width * 100, height: height * 100, id });
    let mut file = PdfWriter::new("1.5", &mut pdf)?;
    let mut catalog = Catalog::new(&mut file);
    let content = format!("{width} 0 0 {height} 0 0 cm /{} Do", image_name(id));
    let page = dictionary! {
        "Type" => "Page", "Parent" => catalog.tree,
        "MediaBox" => Vec::from([0, 0, width, height].map(Object::from)),
        "Resources" => dictionary! { "XObject" => ProofPictures::new(72).write(&uses, images, &mut file)? },
        "Contents" => file.add_stream(Dictionary::new(), &deflate(content.as_bytes()))?,
    };
    catalog.pages.push(LabelledPage { object: file.add(&page.into())?, folio: Folio::Body(1), prefix: None });
    catalog.finish(title_info(""), file)?;
    Ok(pdf)
}
