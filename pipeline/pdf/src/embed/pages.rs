//! Embeds pages of a PDF file as forms, which are shown as images are.

use std::sync::Arc;

use galley_frame::images::Image;
use galley_picture::{PdfFile, PdfPage, Unusable};

use super::{ImageObjects, compressed};

/// A page counts on the settings that PDF starts with, but a form inherits those of the page that shows it.
const INITIAL_STATE: &[u8] = b"0 g 0 G 1 w 0 J 0 j 10 M [] 0 d\n";

/// The page of `file` that `image` shows.
fn page_of(file: &PdfFile, image: &Image) -> Result<PdfPage, Unusable> {
    let page = file.pages().get(image.origin.page.unwrap_or(0) as usize);
    page.copied().ok_or_else(|| Unusable::unreadable("it has too few pages"))
}

pub fn embed_pages(mut file: PdfFile, images: &[Arc<Image>]) -> Result<ImageObjects, Unusable> {
    let mut forms = Vec::new();
    for image in images {
        let page = page_of(&file, image)?;
        let form =
            compressed(file.form(&page, image.is_page()), &[INITIAL_STATE, &file.content(&page)?].concat());
        forms.push((image.id, file.document.add_object(form)));
    }
    Ok(ImageObjects { document: file.document, images: forms })
}
