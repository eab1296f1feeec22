//! Converts the plain RGB colors of the lines, shapes and text of a PDF picture to the printer's inks.
//!
//! That is all the color that most drawings from CAD and office programs have. Images and gradients in RGB are left as
//! they are, and the inspection then refuses them.

use std::collections::BTreeSet;

use galley_picture::{MAX_CONTENT_BYTES, PdfFile, PdfPage};
use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId};

use crate::embed::compressed;

/// Gives the four inks of an RGB color.
pub type Inks<'a> = &'a dyn Fn([u8; 3]) -> Vec<f32>;

pub fn recolor(file: &mut PdfFile, pages: &[PdfPage], inks: Inks) {
    let mut waiting = Vec::new();
    for page in pages {
        waiting.extend(
            file.resources(page).map(|resources| forms_in(&file.document, resources)).unwrap_or_default(),
        );
        if let Some(content) = file.content(page).ok().and_then(|content| recolored(&content, inks)) {
            let content = file.document.add_object(compressed(Dictionary::new(), &content));
            file.document
                .get_dictionary_mut(page.id)
                .into_iter()
                .for_each(|page| page.set("Contents", content));
        }
    }
    // The forms of soft masks are not among these. Their colors do not print, and have to keep their lightness.
    let (document, mut seen) = (&mut file.document, BTreeSet::new());
    while let Some(id) = waiting.pop() {
        let Some(form) = document.get_object(id).and_then(Object::as_stream).ok().filter(|_| seen.insert(id))
        else {
            continue;
        };
        waiting.extend(form.dict.get(b"Resources").map(|it| forms_in(document, it)).unwrap_or_default());
        let mut form = form.clone();
        if let Ok(mut group) = document.get_dict_in_dict(&form.dict, b"Group").cloned()
            && group.get(b"CS").and_then(Object::as_name).is_ok_and(|name| name == b"DeviceRGB")
        {
            // The group is then blended in the inks of the page.
            group.remove(b"CS");
            form.dict.set("Group", group);
        }
        let content = form.get_plain_content_with_limit(MAX_CONTENT_BYTES).ok();
        if let Some(content) = content.and_then(|content| recolored(&content, inks)) {
            form.dict.remove(b"DecodeParms");
            form = compressed(form.dict, &content);
        }
        document.set_object(id, form);
    }
}

fn forms_in(document: &Document, resources: &Object) -> Vec<ObjectId> {
    let resources = document.dereference(resources).and_then(|(_, resources)| resources.as_dict());
    let objects = resources.and_then(|resources| document.get_dict_in_dict(resources, b"XObject"));
    let is_form = |id: &ObjectId| {
        let kind = document.get_object(*id).and_then(|it| it.as_stream()?.dict.get(b"Subtype")?.as_name());
        kind.is_ok_and(|kind| kind == b"Form")
    };
    objects.into_iter().flatten().flat_map(|(_, object)| object.as_reference()).filter(is_form).collect()
}

/// Gives `None` if there is nothing to convert, or if the content could not be written again as it was.
fn recolored(content: &[u8], inks: Inks) -> Option<Vec<u8>> {
    let mut content = Content::decode_strict(content).ok()?;
    let mut has_changed = false;
    for Operation { operator, operands } in &mut content.operations {
        let in_inks = match operator.as_str() {
            "rg" => "k",
            "RG" => "K",
            // lopdf does not keep every inline image.
            "BI" => return None,
            _ => continue,
        };
        let levels = operands.iter().map(|it| it.as_float().map(|level| (level * 255.0).round() as u8));
        let rgb = levels.collect::<Result<Vec<_>, _>>().ok()?.try_into().ok()?;
        *operands = inks(rgb).into_iter().map(Object::Real).collect();
        (*operator, has_changed) = (in_inks.into(), true);
    }
    has_changed.then(|| content.encode().ok())?
}
