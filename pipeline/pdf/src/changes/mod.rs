//! Copies the changed pages of proofs into a file of their own, with bars beside the changes.
//!
//! The pages are not set again: their content streams are copied as they are, and the bars are one more stream.

mod bars;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use galley_frame::Folio;
use galley_frame::zlib::deflate;
use lopdf::{Dictionary, Object, dictionary};

use crate::file::{
    Bookmark, Catalog, Copier, LabelledPage, ObjectNumber, PdfWriter, ProofReader, damaged, inflate,
    title_info,
};
pub use crate::page_map::{PageArea, PageMap, XmlLocation, read_page_map};
pub use bars::Marking;

/// The pages to copy from one proof, each with its changes.
pub struct Excerpt {
    pub title: String,
    pub proof: PathBuf,
    pub pages: BTreeMap<Folio, Vec<Marking>>,
}

struct ExcerptFile<'a> {
    file: PdfWriter<&'a mut dyn Write>,
    catalog: Catalog,
}

/// Writes the excerpts as one PDF file. Pages keep their numbers. With several excerpts, a viewer shows each
/// number after its excerpt's title.
pub fn write_excerpts(title: &str, excerpts: &[Excerpt], out: &mut dyn Write) -> io::Result<()> {
    let mut file = PdfWriter::new("1.5", out)?;
    let mut writer = ExcerptFile { catalog: Catalog::new(&mut file), file };
    for excerpt in excerpts {
        writer.add(excerpt, (excerpts.len() > 1).then_some(&excerpt.title))?;
    }
    writer.catalog.entries.set("ViewerPreferences", dictionary! { "DisplayDocTitle" => true });
    writer.catalog.finish(title_info(title), writer.file)
}

impl ExcerptFile<'_> {
    fn add(&mut self, excerpt: &Excerpt, title: Option<&str>) -> io::Result<()> {
        let proof = ProofReader::open(&excerpt.proof)?;
        let (media_box, height) = proof.media_box()?;
        let (resources, mut last_page, mut images) =
            (self.file.reserve(), Dictionary::new(), BTreeSet::new());
        let wanted = proof.pages()?.into_iter().filter(|(folio, _)| excerpt.pages.contains_key(folio));
        for (position, (folio, page)) in wanted.enumerate() {
            last_page = proof.dictionary(&page)?;
            let (markings, mut contents) = (&excerpt.pages[&folio], Vec::<Object>::new());
            for layer in proof.layers(&last_page)? {
                images.extend(image_names(&inflate(&layer.content)?));
                contents.push(self.file.add_stream(Dictionary::new(), &layer.content)?.into());
            }
            let bars = deflate(bars::draw(markings, height).as_bytes());
            contents.push(self.file.add_stream(Dictionary::new(), &bars)?.into());
            let comments = markings.iter().filter_map(|marking| bars::comment(marking, height));
            let comments = comments.map(|comment| self.file.add(&comment.into()).map(Object::from));
            let comments = comments.collect::<io::Result<Vec<_>>>()?;
            let page = dictionary! {
                "Type" => "Page", "Parent" => self.catalog.tree, "MediaBox" => media_box.clone(),
                "Resources" => resources, "Contents" => contents, "Annots" => comments,
            };
            let object = self.file.add(&page.into())?;
            if let Some(title) = title.filter(|_| position == 0) {
                self.bookmark(0, title.into(), object);
            }
            self.bookmark(title.is_some().into(), folio.to_string(), object);
            self.catalog.pages.push(LabelledPage {
                object,
                folio,
                prefix: title.map(|title| format!("{title} ")),
            });
        }
        let copy = self.copy_resources(&proof, &last_page, &images)?;
        self.file.put(resources, &copy.into())
    }

    fn bookmark(&mut self, level: u8, title: String, page: ObjectNumber) {
        self.catalog.bookmarks.push(Bookmark {
            level,
            title,
            destination: vec![page.into(), "Fit".into()].into(),
        });
    }

    /// Copies all the fonts, which are subsets already, but only the images whose names are in `used`.
    fn copy_resources(
        &mut self,
        proof: &ProofReader,
        page: &Dictionary,
        used: &BTreeSet<Vec<u8>>,
    ) -> io::Result<Dictionary> {
        let mut resources = proof.resources(page)?;
        let images = resources.get(b"XObject").and_then(Object::as_dict).map_err(damaged)?;
        let images = images.iter().filter(|(name, _)| used.contains(*name));
        let images: Dictionary = images.map(|(name, image)| (name.clone(), image.clone())).collect();
        resources.set("XObject", images);
        resources.set("ExtGState", bars::graphics_states());
        Copier::new(proof).copy_dictionary(&resources, &mut self.file)
    }
}

/// The name before each `Do` operator of a content stream. Text may look like one by chance, which does no harm,
/// because no image has that name.
fn image_names(content: &[u8]) -> Vec<Vec<u8>> {
    let before = memchr::memmem::find_iter(content, b" Do").map(|end| &content[..end]);
    before.filter_map(|before| before.rsplit(|byte| *byte == b'/').next().map(Vec::from)).collect()
}
