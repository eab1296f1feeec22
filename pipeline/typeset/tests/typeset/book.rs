//! A project in a temporary folder, the way to typeset it to frames, and the XML to put in it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use galley_frame::font::SYSTEM_FONTS;
use galley_frame::{Folio, Frame};
use galley_model::settings::PageSettings;
use galley_model::{Diagnostics, Language};
use galley_typeset::{Edition, Input, Layout, PageSink};
use tempfile::TempDir;

use crate::reader::{Page, Printed};

/// Two columns of 110 by 200 points, with 20 lines each, and no front matter.
pub const SMALL: &str = "size = '300pt x 280pt'\nmargin = { top = '40pt', bottom = '40pt', inner = '30pt', \
    outer = '30pt' }\ncolumn_gap = '20pt'\ntitle_page = false\ncontents = false\nthumb_tabs = false\n";
/// Two columns of 230 by 300 points.
pub const WIDE: &str = "size = '540pt x 380pt'\nmargin = { top = '40pt', bottom = '40pt', inner = '30pt', \
    outer = '30pt' }\ncolumn_gap = '20pt'\ntitle_page = false\ncontents = false\nthumb_tabs = false\n";

pub struct Book {
    folder: TempDir,
    pub page: PageSettings,
    /// The price file of each edition.
    pub prices: Vec<Option<PathBuf>>,
    pub tabs: Option<PathBuf>,
    pub front: Option<PathBuf>,
}

pub struct Typeset {
    /// The number of pages that all editions share.
    pub pages: usize,
    pub editions: Vec<Printed>,
    pub warnings: Diagnostics,
    pub files_read: Vec<PathBuf>,
}

/// A sink that keeps every frame.
#[derive(Default)]
pub struct Frames(pub Vec<Frame>);

impl PageSink for Frames {
    fn add(&mut self, pages: Vec<Frame>) {
        self.0.extend(pages);
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

impl Book {
    /// One English edition without prices, which has the built-in font alone.
    pub fn new(page: &str, content: &str) -> Self {
        let (folder, page) = (TempDir::new().unwrap(), toml::from_str(page).unwrap());
        let book = Self { folder, page, prices: vec![None], tabs: None, front: None };
        fs::create_dir(book.path(SYSTEM_FONTS)).unwrap();
        book.catalog("en", content);
        book
    }

    #[must_use]
    pub fn with_system_fonts(self) -> Self {
        fs::remove_dir(self.path(SYSTEM_FONTS)).unwrap();
        self
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn catalog(&self, language: &str, content: &str) {
        self.write(
            "catalog.xml",
            format!("<Catalog publication='test' xml:lang='{language}'>\n{content}</Catalog>"),
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn style(&self, style: &str) {
        self.write("styles/page.toml", style);
    }

    /// Gives the edition at `position` these `Price` elements, and adds it if it is new.
    pub fn set_prices(&mut self, position: usize, prices: &str) {
        let file =
            self.write(&format!("prices.{position}.xml"), format!("<Prices edition='e'>{prices}</Prices>"));
        self.prices.resize(self.prices.len().max(position + 1), None);
        self.prices[position] = Some(file);
    }

    pub fn open<T>(
        &self,
        work: impl FnOnce(&galley_typeset::Book) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let input = Input {
            project: self.folder(),
            page: &self.page,
            catalog: &self.path("catalog.xml"),
            tabs: self.tabs.as_deref(),
            prices: self.prices.iter().map(Option::as_deref).collect(),
            indexes: &[],
            language: &Language::ENGLISH,
        };
        galley_typeset::Book::open(&input, work)
    }

    /// Sets every edition, and writes the page lookup and the indexes into the folder.
    pub fn try_typeset(&self) -> Result<Typeset, Diagnostics> {
        self.open(|book| {
            let mut shared = Frames::default();
            let layout = book.lay_out(&mut shared, &|share| assert!((0.0..=1.0).contains(&share)))?;
            self.write("pages.xml", &layout.lookup);
            layout.indexes.iter().for_each(|index| drop(self.write(&index.name, &index.xml)));
            let mut problems = book.warnings.clone();
            problems.extend(layout.warnings.clone());
            let editions =
                (0..self.prices.len()).map(|at| self.stamp(book, &layout, &shared.0, at, &mut problems));
            let editions = editions.collect::<Result<_, _>>()?;
            problems.sort_and_dedup();
            let warnings = problems.clone().or(problems)?;
            Ok(Typeset { pages: shared.0.len(), editions, warnings, files_read: book.files_read(&layout) })
        })
    }

    fn stamp(
        &self,
        book: &galley_typeset::Book,
        layout: &Layout,
        shared: &[Frame],
        position: usize,
        problems: &mut Diagnostics,
    ) -> Result<Printed, Diagnostics> {
        let mut edition = Edition::new(book, layout, position).with_matter(self.front.as_deref())?;
        let front = (1..).map(Folio::Front).zip(edition.front_pages());
        let body = (1..).map(Folio::Body).zip(shared.iter().chain(edition.back_pages()));
        let (folios, frames): (Vec<_>, Vec<_>) =
            front.chain(body).map(|(folio, frame)| (folio, frame.clone())).unzip();
        let pages = folios.iter().zip(frames).zip(edition.stamp(&folios));
        let pages = pages.map(|((&folio, frame), stamp)| Page { folio, frame, stamp }).collect();
        let printed = Printed::read(pages, edition.headings(), book.resources().fonts, &self.page);
        problems.extend(edition.into_diagnostics());
        Ok(printed)
    }

    pub fn typeset(&self) -> Typeset {
        self.try_typeset().unwrap_or_else(|problems| panic!("{problems}"))
    }

    /// The errors of a book that must have some.
    pub fn errors(&self) -> Diagnostics {
        self.try_typeset().err().unwrap()
    }

    /// The first edition, which must come without a warning.
    pub fn print(&self) -> Printed {
        let Typeset { mut editions, warnings, .. } = self.typeset();
        assert!(warnings.is_empty(), "{warnings}");
        editions.remove(0)
    }

    /// The page of each id, by the page lookup.
    pub fn lookup(&self) -> HashMap<String, usize> {
        let file = self.read("pages.xml");
        let pages = file.lines().filter(|line| line.starts_with("<Page "));
        pages
            .map(|line| (attribute(line, "target").into(), attribute(line, "number").parse().unwrap()))
            .collect()
    }
}

/// The value of the first attribute of this name in `xml`.
pub fn attribute<'a>(xml: &'a str, name: &str) -> &'a str {
    xml.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
}

/// A listing whose id, item and name are all `name`.
pub fn listing(element: &str, name: &str, content: &str) -> String {
    format!("<{element} id='{name}' item='{name}'><Name>{name}</Name>{content}</{element}>\n")
}

pub fn substance(name: &str, content: &str) -> String {
    listing("SubstanceListing", name, content)
}

pub fn field(text: &str) -> String {
    format!("<Field name='text'>{text}</Field>")
}

/// Fields of one line each: `stem0`, `stem1` and so on.
pub fn lines(stem: &str, count: usize) -> String {
    (0..count).map(|line| field(&format!("{stem}{line}"))).collect()
}

pub fn package(sku: &str, size: &str) -> String {
    format!("<Package sku='{sku}'>{size}<PriceRef sku='{sku}'/></Package>")
}

pub fn price(sku: &str, text: &str) -> String {
    format!("<Price sku='{sku}'>{text}</Price>")
}

pub fn row(cells: &[&str]) -> String {
    format!("<row>{}</row>", cells.iter().map(|cell| format!("<entry>{cell}</entry>")).collect::<String>())
}

/// Writes a table whose columns are named `c0`, `c1` and so on, and headed `Head0`, `Head1` and so on.
pub fn table(columns: usize, rows: &str) -> String {
    let specs: String = (0..columns).map(|at| format!("<colspec colname='c{at}'/>")).collect();
    let head: String = (0..columns).map(|at| format!("<entry>Head{at}</entry>")).collect();
    format!(
        "<table><tgroup cols='{columns}'>{specs}<thead><row>{head}</row></thead><tbody>{rows}</tbody></tgroup></table>"
    )
}
