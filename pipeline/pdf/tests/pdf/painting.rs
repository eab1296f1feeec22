//! The operators of a proof's pages.

use galley_frame::color::Color;
use galley_frame::geometry::{Rect, Transform};
use galley_frame::zlib::inflate;
use galley_frame::{Frame, FrameItem};
use galley_pdf::paint::{Device, Glyphs, Layer};
use image::ImageFormat;

use crate::book::{Book, SMALL, named, picture};

#[test]
fn a_page_has_each_setting_once_in_each_section() {
    let product =
        named("ProductListing", "P", "<Image file='a.png'/><Package sku='A'>g<PriceRef sku='A'/></Package>");
    let mut book = Book::new(SMALL, &(named("Section", "S", &product) + &named("Section", "T", "")));
    book.write("images/a.png", picture(12, 8, ImageFormat::Png));
    book.set_price("$1");
    book.proof();
    let proof = lopdf::Document::load(book.path("proof.pdf")).unwrap();
    let content = proof.get_page_content(proof.page_iter().next().unwrap());
    // An image's name is the fingerprint of its bytes, which depend on the version of the PNG encoder.
    let lines = content.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
    let lines = lines.map(|line| line.escape_ascii().to_string());
    let lines = lines
        .map(|line| line.split_once("/I").map_or(line.clone(), |(start, _)| format!("{start}/IMAGE Do Q")));
    assert_eq!(Vec::from_iter(lines), Vec::from_iter(include_str!("operators.txt").lines()));
}

#[test]
fn a_group_clips_and_turns_its_items_and_later_items_are_painted_over_it() {
    let rectangle = |color| FrameItem::rectangle(200, 100, Color::rgb(color));
    let (mut inner, mut page) = (Frame::default(), Frame::default());
    inner.push(300, 0, rectangle([255, 0, 0]));
    let clip = Rect { left: 0, top: 0, width: 400, height: 50 };
    page.push(1000, 2000, FrameItem::group(inner, Transform::QUARTER_TURN, Some(clip)));
    page.push(0, 0, rectangle([0, 0, 255]));
    let layer = Layer::paint(&page, &Glyphs::default(), Device::Rgb { page_height: 10_000 });
    let content = String::from_utf8(inflate(&layer.content).unwrap()).unwrap();
    let expected = [
        "q 10 80 m 10 76 l 9.5 76 l 9.5 80 l h W n",
        "q 0 -1 1 0 10 77 cm q 1 0 0 rg 0 -1 2 1 re f Q Q Q",
        "q 0 0 1 rg 0 99 2 1 re f Q",
    ];
    assert_eq!(Vec::from_iter(content.split_whitespace()).join(" "), expected.join(" "));
}
