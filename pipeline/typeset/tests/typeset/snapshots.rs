//! Compares the frames of small catalogs with the files in tests/snapshots.
//!
//! A file has its input in sections that start with `--- NAME`, and after `=== expected` the frames as text.
//! With GALLEY_BLESS=1, the test writes that part. docs/internals/typesetter.md describes the format.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use galley_frame::color::Color;
use galley_frame::font::FontLibrary;
use galley_frame::geometry::{Cp, Transform};
use galley_frame::{Deferred, Frame, FrameItem, Placed, Shape, Tag};
use galley_resolve::{Placeholder, RichText, StyledNode};
use galley_typeset::Link;
use image::ImageFormat;

use crate::book::Book;
use crate::images::picture;
use crate::reader::text_of;

const EXPECTED: &str = "=== expected\n";
/// The page settings, where a file has no others: two columns of 110 by 80 points, which hold 8 lines each.
const PAGE: &str = "size = '300pt x 160pt'\nmargin = { top = '40pt', bottom = '40pt', inner = '30pt', outer = '30pt' }\n\
    column_gap = '20pt'\ntitle_page = false\ncontents = false\nthumb_tabs = false\n";

macro_rules! snapshots {
    ($($name:ident),* $(,)?) => {
        $(#[test]
        fn $name() {
            check(stringify!($name));
        })*

        #[test]
        fn every_file_has_its_test() {
            let files = fs::read_dir(folder()).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
            for name in files.filter_map(|file| Some(file.strip_suffix(".txt")?.to_owned())) {
                assert!(name.starts_with('.') || [$(stringify!($name)),*].contains(&name.as_str()), "add {name} to `snapshots!`");
            }
        }
    };
}

snapshots! {
    column_breaks,
    front_matter,
    line_breaks,
    pictures,
    price_boxes,
    references_and_index,
    source_boxes,
    styled_tree,
    table_across_columns,
    table_spans,
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join("snapshots")
}

fn check(name: &str) {
    let path = folder().join(name).with_extension("txt");
    let file = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (input, expected) = file.split_once(EXPECTED).unwrap_or((&file, ""));
    let actual = run(input);
    if std::env::var_os("GALLEY_BLESS").is_some() {
        return fs::write(&path, [input, EXPECTED, &actual].concat()).unwrap();
    }
    let first_line = input.lines().count() + 2;
    let mut lines =
        (first_line..).zip(actual.lines().chain(["(end)"]).zip(expected.lines().chain(["(end)"])));
    if let Some((number, (actual, expected))) = lines.find(|(_, (actual, expected))| actual != expected) {
        let remedy = "if the change is meant, run with GALLEY_BLESS=1 and review the diff";
        panic!("{}:{number}\nexpected: {expected}\n  actual: {actual}\n{remedy}", path.display());
    }
}

fn run(input: &str) -> String {
    let (mut book, mut show, mut editions) = (Book::new(PAGE, ""), "", 0);
    book.write("images/picture.png", picture(120, 80, ImageFormat::Png));
    for section in input.split("\n--- ").skip(1) {
        match section.split_once('\n').unwrap() {
            ("page", toml) => {
                let mut page: toml::Table = PAGE.parse().unwrap();
                page.extend(toml.parse::<toml::Table>().unwrap());
                book.page = page.try_into().unwrap();
            }
            ("style", toml) => book.style(toml),
            ("catalog", xml) => book.catalog("en", xml),
            ("front", xml) => book.front = Some(book.write("front.xml", format!("<Front>{xml}</Front>"))),
            ("prices", xml) => {
                book.set_prices(editions, xml);
                editions += 1;
            }
            ("show", what) => show = what.trim(),
            (other, _) => panic!("there is no section `{other}`"),
        }
    }
    let described = book.open(|opened| {
        let mut out = Description {
            text: String::new(),
            fonts: opened.resources().fonts,
            has_sources: show == "sources",
        };
        match show {
            "tree" => assert!(opened.resolve(&mut |tree| out.nodes(&tree, 0))?.is_empty()),
            "" | "sources" => out.pages(&book),
            other => panic!("cannot show `{other}`"),
        }
        Ok(out.text)
    });
    described.unwrap()
}

struct Description<'a> {
    text: String,
    fonts: &'a FontLibrary,
    has_sources: bool,
}

fn points(length: Cp) -> f64 {
    f64::from(length) / 100.0
}

fn size(width: Cp, height: Cp) -> String {
    format!("{}x{}", points(width), points(height))
}

fn hex(color: Color) -> String {
    let [red, green, blue] = color.screen;
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Description<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        writeln!(self.text, "{}{line}", "  ".repeat(depth)).unwrap();
    }

    /// Describes each page of the first edition, and under it the stamp of every edition.
    fn pages(&mut self, book: &Book) {
        let typeset = book.typeset();
        assert!(typeset.warnings.is_empty(), "{}", typeset.warnings);
        for (at, page) in typeset.editions[0].pages.iter().enumerate() {
            self.line(0, &format!("page {}", page.folio));
            self.frame(&page.frame, 1);
            for (number, edition) in (1..).zip(&typeset.editions) {
                self.line(0, &format!("stamp of edition {number}"));
                self.frame(&edition.pages[at].stamp.frame, 1);
                for Link { area, to } in &edition.pages[at].stamp.links {
                    let (x, y, size) = (points(area.left), points(area.top), size(area.width, area.height));
                    self.line(1, &format!("{x},{y} link {size} to page {} at {}", to.folio, points(to.y)));
                }
            }
        }
    }

    fn frame(&mut self, frame: &Frame, depth: usize) {
        for Placed { x, y, item } in &frame.items {
            let described = match item {
                FrameItem::Group(group) if group.transform == Transform::IDENTITY => "group".into(),
                FrameItem::Group(group) => format!("group {:?}", group.transform),
                FrameItem::Text(run) => {
                    let face =
                        self.fonts.name(run.face).replace("NotoSans-", "").replace("NotoSans", "Regular");
                    let width = points(run.width(self.fonts));
                    format!(
                        "text {:?} {face} {} {} width {width}",
                        text_of(run),
                        points(run.size),
                        hex(run.color)
                    )
                }
                FrameItem::Path(path) => match path.shape {
                    Shape::Rectangle { width, height } => {
                        format!("rectangle {} {}", size(width, height), hex(path.color))
                    }
                    Shape::Rounded { width, height, radius, border } => {
                        let kind = border.map_or("box".into(), |border| format!("border {}", points(border)));
                        format!(
                            "{kind} {} radius {} {}",
                            size(width, height),
                            points(radius),
                            hex(path.color)
                        )
                    }
                    Shape::Rectangles(ref all) => format!("{} rectangles {}", all.len(), hex(path.color)),
                    Shape::Leader { width, .. } => format!("leader {} {}", points(width), hex(path.color)),
                },
                FrameItem::Image { width, height, .. } => format!("image {}", size(*width, *height)),
                FrameItem::Deferred(Deferred::Price { sku, size, line, .. }) => {
                    format!(
                        "price of {sku} {}{}",
                        points(*size),
                        line.map(|line| format!(" line {line}")).unwrap_or_default()
                    )
                }
                FrameItem::Deferred(Deferred::Availability(mark)) => format!("mark of {}", mark.sku),
                FrameItem::Deferred(Deferred::PageNumber { width, .. }) => {
                    format!("page number {}", points(*width))
                }
                FrameItem::Tag(Tag::Source(source)) if self.has_sources => {
                    let repeat = if source.is_repeat { " repeated" } else { "" };
                    format!("element {} {}{repeat}", source.element.0, size(source.width, source.height))
                }
                FrameItem::Tag(Tag::Marker(marker)) => format!("{marker:?}"),
                FrameItem::Tag(Tag::Note(_)) => panic!("a note has no mark"),
                // The stamp shows each link with the place that it leads to.
                FrameItem::Deferred(Deferred::Link { .. }) | FrameItem::Tag(Tag::Source(_)) => continue,
            };
            self.line(depth, &format!("{},{} {described}", points(*x), points(*y)));
            if let FrameItem::Group(group) = item {
                self.frame(&group.frame, depth + 1);
            }
        }
    }

    fn nodes(&mut self, nodes: &[StyledNode], depth: usize) {
        for node in nodes {
            match node {
                StyledNode::Paragraph(paragraph) => {
                    self.line(depth, "paragraph");
                    [&paragraph.text]
                        .into_iter()
                        .chain(paragraph.tail.as_deref())
                        .for_each(|text| self.spans(text, depth + 1));
                }
                StyledNode::Container(container) => {
                    self.line(depth, &format!("{:?} as {}", container.role, container.style.name()));
                    container.bullet.iter().for_each(|bullet| self.spans(bullet, depth + 1));
                    self.nodes(&container.children, depth + 1);
                }
                StyledNode::Packages(packages) => {
                    for package in &packages.rows {
                        self.line(depth, &format!("package with the price of {:?}", package.price));
                        [&package.sku, &package.size]
                            .into_iter()
                            .for_each(|part| self.spans(&part.text, depth + 1));
                    }
                }
                StyledNode::Picture(picture) => {
                    self.line(depth, &format!("picture {} of {:?}", picture.name, picture.alternative_text));
                    self.nodes(&picture.caption, depth + 1);
                }
                StyledNode::Table(table) => {
                    for (kind, rows) in [("head", &table.head), ("body", &table.body)] {
                        for (row, cell) in
                            (1..).zip(rows).flat_map(|(at, row)| row.cells.iter().map(move |cell| (at, cell)))
                        {
                            self.line(
                                depth,
                                &format!("{kind} row {row}, column {}", cell.format.place.column + 1),
                            );
                            self.nodes(&cell.children, depth + 1);
                        }
                    }
                }
                StyledNode::Note(_, note) => {
                    self.line(depth, "note");
                    self.spans(&note.text, depth + 1);
                }
                StyledNode::Marker(marker) => self.line(depth, &format!("{marker:?}")),
            }
        }
    }

    fn spans(&mut self, text: &RichText, depth: usize) {
        let mut start = 0;
        for span in &text.spans {
            let content = match span.placeholder.as_deref() {
                Some(Placeholder::Price { sku, .. }) => format!("price of {sku}"),
                Some(Placeholder::Availability { sku, .. }) => format!("mark of {sku}"),
                Some(Placeholder::PageNumber { .. }) => "page number".into(),
                Some(Placeholder::NoteMark(_)) => "mark of a note".into(),
                None => format!("{:?}", &text.text[start..span.end]),
            };
            let style = span.style.name();
            self.line(depth, &format!("{content} as {}", style.rsplit('/').next().unwrap()));
            start = span.end;
        }
    }
}
