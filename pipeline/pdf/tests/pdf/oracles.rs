//! Proofs as poppler and qpdf read them.

use std::fs;

use image::ImageFormat;

use crate::book::{Book, SMALL, named, picture};

#[test]
#[ignore = "needs poppler and qpdf"]
fn text_is_copied_as_it_was_written() {
    let text = "&lt;0.1% &amp; \"pure\" (a\\b) office µm μm Ω Ω Ελλάδα Москва";
    let book = Book::new(
        "",
        &format!("<Field>{text}</Field><Field>H<sub>2</sub>O <b>bold</b> <i>italic</i></Field>"),
    );
    book.checked_proof();
    let copied = book.tool("pdftotext", &["-f", "3"]);
    // The reader normalizes the ohm sign to an omega.
    let text = quick_xml::escape::unescape(text).unwrap().replace('\u{2126}', "\u{3A9}");
    assert!(copied.contains(&text) && copied.contains("H2O bold italic"), "{copied}");
    assert_eq!(book.tool("pdffonts", &[]).matches("yes yes yes").count(), 3);
}

#[test]
#[ignore = "needs poppler, qpdf, Noto Sans CJK and Noto's core fonts"]
fn other_scripts_are_copied_in_their_order_and_only_their_used_glyphs_are_embedded() {
    for (language, text) in [("en", "α ≥ ₂ 試"), ("he", "שלום עולם"), ("ar", "كتب قمر")] {
        let book = Book::new(SMALL, "");
        fs::remove_dir(book.path(galley_frame::font::SYSTEM_FONTS)).unwrap();
        book.write("catalog.xml", format!("<Catalog xml:lang='{language}'><Field>{text}</Field></Catalog>"));
        book.checked_proof();
        let copied = book.tool("pdftotext", &[]);
        assert!(copied.replace(char::is_whitespace, "").contains(&text.replace(' ', "")), "{copied}");
        assert!(book.read("proof.pdf").len() < 20_000, "{language}");
    }
}

#[test]
#[ignore = "needs poppler and qpdf"]
fn each_image_is_embedded_once() {
    let files = ["a.png", "copy.png", "b.jpg", "c.gif", "a.png"];
    let book =
        Book::new(SMALL, &files.map(|file| format!("<Figure><Image file='{file}'/></Figure>")).concat());
    book.write("images/a.png", picture(200, 200, ImageFormat::Png));
    book.write("images/copy.png", book.read("images/a.png"));
    book.write("images/b.jpg", picture(60, 40, ImageFormat::Jpeg));
    book.write("images/c.gif", picture(20, 30, ImageFormat::Gif));
    book.checked_proof();
    let list = book.tool("pdfimages", &["-list"]);
    let mut uses: Vec<Vec<_>> = list.lines().skip(2).map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(uses.len(), 5);
    uses.sort_by_key(|fields| (fields[3], fields[10]));
    uses.dedup_by_key(|fields| fields[10]);
    let objects: Vec<_> = uses.iter().map(|fields| (fields[3], fields[4], fields[8])).collect();
    assert_eq!(objects, [("20", "30", "image"), ("200", "200", "image"), ("60", "40", "jpeg")]);
}

/// A title page and the contents, then a page for each of two sections. The first refers to the second.
fn two_sections() -> Book {
    let first = named("Section", "One", "<Letter value='A'/><XRef target='Two'><Name>Last</Name></XRef>");
    let book =
        Book::new("size = 'A6'\ncolumns = 1", &(first + &named("Section", "Two", "<Field>Words</Field>")));
    book.write("styles/page.toml", "element.Section.new_page = true");
    book
}

#[test]
#[ignore = "needs poppler and qpdf"]
fn labels_bookmarks_and_links_lead_to_their_pages() {
    let book = two_sections();
    book.checked_proof();
    let labels = book.json("pagelabels");
    let labels = labels
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["index"].as_u64().unwrap(), it["label"]["/S"].as_str().unwrap()));
    assert_eq!(Vec::from_iter(labels), [(0, "/r"), (2, "/D")]);

    let outlines = book.json("outlines");
    let bookmarks = outlines
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["title"].as_str().unwrap(), it["destpageposfrom1"].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(bookmarks), [("Contents", 2), ("One", 3), ("Two", 4)]);
    assert_eq!(outlines[1]["kids"][0]["title"], "A");

    let (pages, objects) = (book.json("pages"), book.json("qpdf"));
    let object =
        |reference: &serde_json::Value| &objects[1][format!("obj:{}", reference.as_str().unwrap())]["value"];
    let links = object(&object(&pages[2]["object"])["/Annots"]).as_array().unwrap();
    assert_eq!((links.len(), &links[0]["/Dest"][0]), (1, &pages[3]["object"]));
    let [left, bottom, right, top] = [0, 1, 2, 3].map(|at| links[0]["/Rect"][at].as_i64().unwrap());
    let [x, y, width, height] = [left, 420 - top, right - left, top - bottom].map(|it| it.to_string());
    let inside =
        book.tool("pdftotext", &["-f", "3", "-l", "3", "-x", &x, "-y", &y, "-W", &width, "-H", &height]);
    assert_eq!(Vec::from_iter(inside.split_whitespace()), ["Last", "2"]);
}

#[test]
#[ignore = "needs poppler and qpdf"]
fn a_part_has_the_same_pages_as_the_whole() {
    let mut book = two_sections();
    book.checked_proof();
    let whole = book.tool_bytes("pdftoppm", &["-r", "50", "-f", "4", "-l", "4"]);
    book.job.part = Some(2..=2);
    book.checked_proof();
    assert!(book.tool_bytes("pdftoppm", &["-r", "50"]) == whole);
}
