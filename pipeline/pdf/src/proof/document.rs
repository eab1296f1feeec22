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
    Bookmark, Catalog, LabelledPage, ObjectNumber, PdfWriter, Written, pack, points, reading_direction,
    title_info,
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
    /// What the start of the file has embedded, if it was written earlier.
    embedded: Embedded,
}

/// The fonts and pictures that are in a file, by their names in the content streams.
#[derive(Clone, Default)]
struct Embedded {
    fonts: Dictionary,
    pictures: Dictionary,
    uses: PictureUses,
}

/// The start of a file, which can be given many endings. It has the contents of its pages, but not the pages themselves.
pub struct FileStart {
    written: Written,
    catalog: Catalog,
    resources: ObjectNumber,
    embedded: Embedded,
    pages: Vec<Dictionary>,
}

impl FileStart {
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }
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
        let (images, embedded) = Default::default();
        Ok(Self { file, book, catalog, written: 0, resources, images, embedded })
    }

    /// Embeds the fonts and pictures so far, and stops. `pages` are all that `write_contents` gave.
    pub fn suspend(
        mut self,
        pages: Vec<Dictionary>,
        glyphs: &Glyphs,
        pictures: &ProofPictures,
    ) -> io::Result<FileStart> {
        self.embed(glyphs, pictures)?;
        let Self { file, catalog, resources, embedded, .. } = self;
        Ok(FileStart { written: file.suspend(), catalog, resources, embedded, pages })
    }

    /// Goes on with a file whose `start` is in `out` already. It gets further pages before and after those of the start.
    pub fn resume(
        out: &'a mut (dyn Write + Sync),
        start: &FileStart,
        [before, after]: [&[Folio]; 2],
        book: Resources<'a>,
    ) -> Self {
        let (mut file, mut catalog) = (PdfWriter::resume(start.written.clone(), out), start.catalog.clone());
        let mut page = |folio: &Folio| LabelledPage { object: file.reserve(), folio: *folio, prefix: None };
        catalog.pages.splice(0..0, before.iter().map(&mut page));
        catalog.pages.extend(after.iter().map(&mut page));
        let (resources, embedded) = (start.resources, start.embedded.clone());
        Self { file, book, catalog, written: 0, resources, images: PictureUses::default(), embedded }
    }

    pub fn resources(&self) -> Resources<'a> {
        self.book
    }

    /// Adds the next pages.
    pub fn add(&mut self, pages: &[StampedPage]) -> io::Result<()> {
        self.write_contents(pages)?.into_iter().try_for_each(|page| self.put_page(page))
    }

    /// Adds the pages of `start` from the position `first` on, each with one more stamp over it.
    pub fn finish_pages(&mut self, start: &FileStart, first: usize, stamps: &[ProofPage]) -> io::Result<()> {
        for (mut page, stamp) in start.pages[first..].iter().cloned().zip(stamps) {
            let layer = self.write_layer(stamp)?;
            if let Ok(Object::Array(contents)) = page.get_mut(b"Contents") {
                contents.extend(layer);
            }
            self.put_page(page)?;
        }
        Ok(())
    }

    /// Writes all that the pages refer to, and gives their dictionaries.
    pub fn write_contents(&mut self, pages: &[StampedPage]) -> io::Result<Vec<Dictionary>> {
        let ids: Vec<_> =
            pages.iter().map(|page| (!page.links.is_empty()).then(|| self.file.reserve())).collect();
        let links = pages
            .par_iter()
            .zip(ids)
            .map(|(page, id)| id.map(|id| (id, pack(id, &self.annotations(&page.links)))));
        let mut dictionaries = Vec::new();
        for (StampedPage { base, stamp, .. }, links) in pages.iter().zip(links.collect::<Vec<_>>()) {
            let contents =
                Vec::from_iter(self.write_layer(base)?.into_iter().chain(self.write_layer(stamp)?));
            let mut page =
                dictionary! { "Type" => "Page", "Parent" => self.catalog.tree, "Contents" => contents };
            page.set("Resources", self.resources);
            attach_traces(&base.traces, &mut page, &mut self.file)?;
            if let Some((id, packed)) = links {
                self.file.put_packed(id, &packed)?;
                page.set("Annots", id);
            }
            dictionaries.push(page);
        }
        Ok(dictionaries)
    }

    /// Writes a content stream, unless it is empty, and notes its pictures.
    fn write_layer(&mut self, painted: &ProofPage) -> io::Result<Option<Object>> {
        self.images.merge(&painted.pictures);
        let content = Some(&painted.layer.content).filter(|content| !content.is_empty());
        content.map(|content| self.file.add_stream(Dictionary::new(), content).map(Object::from)).transpose()
    }

    fn put_page(&mut self, page: Dictionary) -> io::Result<()> {
        self.file.put(self.catalog.pages[self.written].object, &page.into())?;
        self.written += 1;
        Ok(())
    }

    /// Embeds the fonts of `glyphs`, and the pictures that the file lacks.
    fn embed(&mut self, glyphs: &Glyphs, pictures: &ProofPictures) -> io::Result<()> {
        let Self { file, book, images, embedded, .. } = self;
        let fonts = glyphs.faces().next().map(|_| write_fonts(glyphs, book.fonts, file)).transpose()?;
        let pictures = pictures.write(&images.beyond(&embedded.uses), book.images, file)?;
        fonts.into_iter().flatten().for_each(|(name, font)| embedded.fonts.set(name, font));
        pictures.into_iter().for_each(|(name, picture)| embedded.pictures.set(name, picture));
        embedded.uses.merge(images);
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
        self.embed(glyphs, pictures)?;
        let Embedded { fonts, pictures: images, .. } = std::mem::take(&mut self.embedded);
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
