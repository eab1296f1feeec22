//! Ends a file with its document catalog: the page tree, the page labels, the bookmarks and the trailer.

use std::io::{self, Write};

use galley_frame::Folio;
use lopdf::{Dictionary, Object, dictionary, text_string};

use super::outline::{self, Bookmark};
use super::{ObjectNumber, PdfWriter};

/// A page of the file, with the number that a viewer shows for it.
#[derive(Clone)]
pub struct LabelledPage {
    pub object: ObjectNumber,
    pub folio: Folio,
    /// The text that stands before the number.
    pub prefix: Option<String>,
}

#[derive(Clone)]
pub struct Catalog {
    /// The root of the page tree, which each page names as its parent.
    pub tree: ObjectNumber,
    pub pages: Vec<LabelledPage>,
    /// The entries that all pages inherit from the root.
    pub inherited: Dictionary,
    pub bookmarks: Vec<Bookmark>,
    /// Any further entries of the catalog.
    pub entries: Dictionary,
    /// Any further entries of the trailer.
    pub trailer: Dictionary,
}

impl Catalog {
    /// Starts a catalog without pages.
    pub fn new(file: &mut PdfWriter<impl Write>) -> Self {
        let (pages, inherited, bookmarks, entries, trailer) = Default::default();
        Self { tree: file.reserve(), pages, inherited, bookmarks, entries, trailer }
    }

    /// Ends the file. `info` is its document information dictionary.
    pub fn finish(mut self, info: Dictionary, mut file: PdfWriter<impl Write>) -> io::Result<()> {
        let kids: Vec<Object> = self.pages.iter().map(|page| page.object.into()).collect();
        self.inherited
            .extend(&dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids });
        file.put(self.tree, &self.inherited.into())?;
        let labels = dictionary! { "Nums" => labels(&self.pages) };
        self.entries
            .extend(&dictionary! { "Type" => "Catalog", "Pages" => self.tree, "PageLabels" => labels });
        if !self.bookmarks.is_empty() {
            let outlines = outline::write(&self.bookmarks, &mut file)?;
            self.entries.extend(&dictionary! { "Outlines" => outlines, "PageMode" => "UseOutlines" });
        }
        let (root, info) = (file.add(&self.entries.into())?, file.add(&info.into())?);
        self.trailer.extend(&dictionary! { "Root" => root, "Info" => info });
        file.finish(self.trailer)
    }
}

/// The document information of a file that states only its title and its producer.
pub fn title_info(title: &str) -> Dictionary {
    dictionary! { "Title" => text_string(title), "Producer" => text_string("Galley") }
}

/// The value of `Direction` among the viewer preferences.
pub fn reading_direction(right_to_left: bool) -> &'static str {
    if right_to_left { "R2L" } else { "L2R" }
}

/// One label for each run of pages with consecutive numbers, after the position of its first page.
fn labels(pages: &[LabelledPage]) -> Vec<Object> {
    let (mut labels, mut position) = (Vec::new(), 0);
    for run in pages.chunk_by(|a, b| a.folio.next() == b.folio && a.prefix == b.prefix) {
        let LabelledPage { folio, prefix, .. } = &run[0];
        let style = if matches!(folio, Folio::Front(_)) { "r" } else { "D" };
        let mut label = dictionary! { "S" => style, "St" => folio.number() };
        prefix.iter().for_each(|prefix| label.set("P", text_string(prefix)));
        labels.extend([position.into(), label.into()]);
        position += run.len() as i64;
    }
    labels
}
