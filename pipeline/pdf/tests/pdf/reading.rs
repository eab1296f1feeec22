//! What is read back from a finished proof: page numbers, page images, the page map and excerpts.

use std::collections::BTreeMap;
use std::sync::Arc;

use galley_catalog::ElementNumber;
use galley_frame::Folio;
use galley_pdf::changes::{Excerpt, Marking, PageArea, XmlLocation, read_page_map, write_excerpts};
use galley_pdf::{page_image, page_numbers};
use image::ImageFormat;
use lopdf::Document;

use crate::book::{Book, named, picture};

/// The elements of `two_sections` count from the root: section, name, image, section, name, field.
const LAST_FIELD: ElementNumber = ElementNumber(7);

/// A proof with a title page, its blank back, and a page for each of two sections. The first has an image.
fn two_sections() -> Book {
    let content =
        named("Section", "Saws", "<Image file='a.png'/>") + &named("Section", "Vices", "<Field>Grip</Field>");
    let book = Book::new("size = '300pt x 280pt'\nmargin = '40pt'\ncontents = false", &content);
    book.write("images/a.png", picture(8, 8, ImageFormat::Png));
    book.write("styles/page.toml", "[element.Section]\nnew_page = true");
    book.proof();
    book
}

fn areas_of_last_field(book: &Book) -> Vec<PageArea> {
    read_page_map(&book.path("proof.pdf")).unwrap().find(&[XmlLocation::Elements(LAST_FIELD..=LAST_FIELD)])
}

/// An excerpt of the page with the last field, which is marked.
fn excerpt(book: &Book, title: &str) -> Excerpt {
    let marking = Marking { areas: areas_of_last_field(book), note: "changed".into() };
    let pages = BTreeMap::from([(Folio::Body(2), vec![marking])]);
    Excerpt { title: title.into(), proof: book.path("proof.pdf"), pages }
}

#[test]
fn a_proof_tells_its_printed_page_numbers() {
    assert_eq!(page_numbers(Arc::new(two_sections().read("proof.pdf"))).unwrap(), ["i", "ii", "1", "2"]);
}

#[test]
fn a_page_image_has_the_width_that_is_asked_for_and_shows_the_page() {
    let pdf = Arc::new(two_sections().read("proof.pdf"));
    let page = page_image(pdf.clone(), 2, 150).unwrap();
    assert_eq!((page.width, page.height, page.pages), (150, 140, 4));
    let pixels = image::load_from_memory(&page.png).unwrap().into_rgb8();
    assert!(pixels.pixels().any(|pixel| pixel.0 == [200, 30, 30]));
    assert_eq!(page_image(pdf, 4, 150).err().unwrap().code, "proof-picture");
}

#[test]
fn the_page_map_finds_the_line_of_an_element_and_the_place_after_it() {
    let book = two_sections();
    let [line] = areas_of_last_field(&book)[..] else { panic!("the field has one line") };
    assert_eq!((line.page, line.column), (Folio::Body(2), 40));
    assert!((8..16).contains(&line.height), "{line:?}");
    let after = read_page_map(&book.path("proof.pdf")).unwrap().find(&[XmlLocation::After(LAST_FIELD)]);
    assert_eq!(after, [PageArea { top: line.top + line.height, height: 0, ..line }]);
}

#[test]
fn an_excerpt_has_the_marked_page_under_its_own_number_and_no_image_of_another() {
    let mut pdf = Vec::new();
    write_excerpts("Changes", &[excerpt(&two_sections(), "north")], &mut pdf).unwrap();
    let document = Document::load_mem(&pdf).unwrap();
    assert!(document.extract_text(&[1]).unwrap().contains("Grip"));
    let comments = document.get_page_annotations(document.page_iter().next().unwrap()).unwrap();
    assert_eq!(comments[0].get(b"Contents").unwrap().as_str().unwrap(), b"changed");
    assert!(!document.objects.values().flat_map(|it| it.as_stream()).any(|it| it.dict.has(b"Width")));
    assert_eq!(page_numbers(Arc::new(pdf)).unwrap(), ["2"]);
}

#[test]
fn several_excerpts_have_a_bookmark_each_with_their_pages_beneath() {
    let (book, mut pdf) = (two_sections(), Vec::new());
    write_excerpts("Changes", &[excerpt(&book, "north"), excerpt(&book, "south")], &mut pdf).unwrap();
    let document = Document::load_mem(&pdf).unwrap();
    let follow = |from, key: &str| document.get_dict_in_dict(from, key.as_bytes()).unwrap();
    let north = follow(follow(document.catalog().unwrap(), "Outlines"), "First");
    let titles = [north, follow(north, "First"), follow(north, "Next")]
        .map(|it| it.get(b"Title").unwrap().as_str().unwrap());
    assert_eq!(titles, [&b"north"[..], b"2", b"south"]);
}

#[test]
fn a_proof_that_is_cut_short_or_has_lost_its_middle_is_refused() {
    let book = two_sections();
    let whole = book.read("proof.pdf");
    let (start, end) = (&whole[..whole.len() / 2], &whole[whole.len() - 40..]);
    for damaged in [&[], start, &[start, end].concat()] {
        let error = read_page_map(&book.write("damaged.pdf", damaged)).err().unwrap();
        assert!(error.to_string().starts_with("it is not a proof as Galley wrote it"), "{error}");
        assert_eq!(page_numbers(Arc::new(damaged.into())).unwrap_err().code, "proof-picture");
    }
}
