//! Puts a proof together from pages that are already painted, and adds its links and bookmarks.

use std::fmt::Write as _;
use std::io::{self, Write};

use galley_frame::geometry::{Cp, Rect};
use galley_frame::{Folio, Location};
use galley_typeset::{Heading, Link, Resources};
use lopdf::{Dictionary, Object, dictionary, text_string};
use rayon::prelude::*;

use super::ProofPictures;
use crate::embed::{PictureUses, write_fonts};
use crate::file::{
    Bookmark, Catalog, LabelledPage, ObjectNumber, PdfWriter, pack, points, reading_direction, title_info,
};
use crate::page_map::attach_traces;
use crate::paint::{Glyphs, ProofPage};

/// The room that a viewer leaves above the line that a link leads to.
const HEADROOM: Cp = 1200;

/// A page of one edition.
pub struct StampedPage<'a> {
    /// The page as it was laid out.
    pub base: &'a ProofPage,
    /// The prices, page numbers and margins that go over it.
    pub stamp: &'a ProofPage,
    pub links: Vec<Link>,
}

pub struct ProofFile<'a> {
    file: PdfWriter<&'a mut (dyn Write + Sync)>,
    book: Resources<'a>,
    /// The catalog lists every page from the start, so that a link can lead to a later one.
    catalog: Catalog,
    /// The number of pages that have been added.
    written: usize,
    /// The resource dictionary, which all pages share.
    resources: ObjectNumber,
    /// The images that the added pages show.
    images: PictureUses,
}

impl<'a> ProofFile<'a> {
    /// Starts a file that will have the pages with these numbers, which ascend.
    pub fn new(
        out: &'a mut (dyn Write + Sync),
        folios: impl Iterator<Item = Folio>,
        book: Resources<'a>,
    ) -> io::Result<Self> {
        let mut file = PdfWriter::new("1.5", out)?;
        let (mut catalog, resources) = (Catalog::new(&mut file), file.reserve());
        catalog.pages.extend(folios.map(|folio| LabelledPage {
            object: file.reserve(),
            folio,
            prefix: None,
        }));
        Ok(Self { file, book, catalog, written: 0, resources, images: PictureUses::default() })
    }

    /// Adds the next pages.
    pub fn add(&mut self, pages: &[StampedPage]) -> io::Result<()> {
        let ids: Vec<_> =
            pages.iter().map(|page| (!page.links.is_empty()).then(|| self.file.reserve())).collect();
        let links = pages
            .par_iter()
            .zip(ids)
            .map(|(page, id)| id.map(|id| (id, pack(id, &self.annotations(&page.links)))));
        for (StampedPage { base, stamp, .. }, links) in pages.iter().zip(links.collect::<Vec<_>>()) {
            let mut contents: Vec<Object> = Vec::new();
            for layer in [&base.layer, &stamp.layer].into_iter().filter(|layer| !layer.content.is_empty()) {
                contents.push(self.file.add_stream(Dictionary::new(), &layer.content)?.into());
            }
            [base, stamp].iter().for_each(|page| self.images.merge(&page.pictures));
            let mut page =
                dictionary! { "Type" => "Page", "Parent" => self.catalog.tree, "Contents" => contents };
            page.set("Resources", self.resources);
            attach_traces(&base.traces, &mut page, &mut self.file)?;
            if let Some((id, packed)) = links {
                self.file.put_packed(id, &packed)?;
                page.set("Annots", id);
            }
            self.file.put(self.catalog.pages[self.written].object, &page.into())?;
            self.written += 1;
        }
        Ok(())
    }

    /// The page of a location, and its height above the foot in points. It is `None` if the page is not in this file.
    fn locate(&self, location: Location) -> Option<(ObjectNumber, Cp)> {
        let at = self.catalog.pages.binary_search_by_key(&location.folio, |page| page.folio).ok()?;
        Some((self.catalog.pages[at].object, (self.book.height - (location.y - HEADROOM).max(0)) / 100))
    }

    /// The array of a page's link annotations, as text. An index has so many that building objects would be slow.
    fn annotations(&self, links: &[Link]) -> String {
        let mut text = String::from("[");
        for Link { area: Rect { left, top, width, height }, to } in links {
            let Some((ObjectNumber(page), y)) = self.locate(*to) else { continue };
            let top = self.book.height - top;
            let [left, bottom, right, top] =
                [*left, top - height, left + width + 50, top].map(|it| (it + 50) / 100);
            // Writing to a string cannot fail.
            let _ = write!(
                text,
                "<</Subtype/Link/Border[0 0 0]/Rect[{left} {bottom} {right} {top}]/Dest[{page} 0 R/XYZ null {y} null]>>"
            );
        }
        text + "]"
    }

    /// Embeds the fonts and images, makes a bookmark of each heading, and ends the file.
    pub fn finish(
        mut self,
        title: &str,
        headings: &[Heading],
        glyphs: &Glyphs,
        pictures: &ProofPictures,
    ) -> io::Result<()> {
        let fonts = write_fonts(glyphs, self.book.fonts, &mut self.file)?;
        let images = pictures.write(&self.images, self.book.images, &mut self.file)?;
        self.file.put(self.resources, &dictionary! { "Font" => fonts, "XObject" => images }.into())?;
        let paper: Vec<Object> = [0, 0, self.book.width, self.book.height].map(|it| points(it).into()).into();
        self.catalog.inherited.set("MediaBox", paper);
        self.catalog.bookmarks = headings.iter().filter_map(|heading| self.bookmark(heading)).collect();
        let direction = reading_direction(self.book.right_to_left);
        self.catalog.entries = dictionary! {
            "Lang" => text_string(self.book.language.as_str()),
            "ViewerPreferences" => dictionary! { "DisplayDocTitle" => true, "Direction" => direction },
        };
        self.catalog.finish(title_info(title), self.file)
    }

    fn bookmark(&self, heading: &Heading) -> Option<Bookmark> {
        let (page, y) = self.locate(heading.location).filter(|_| !heading.title.is_empty())?;
        let destination = vec![page.into(), "XYZ".into(), Object::Null, y.into(), Object::Null].into();
        Some(Bookmark { level: heading.level, title: heading.title.to_string(), destination })
    }
}
