//! Drawings and PDF pages as pictures, as the workbench's renderer shows them.

use std::sync::Arc;

use base64::Engine;
use galley_pdf::{page_image, thumbnail};
use image::ImageFormat;
use lopdf::{Dictionary, Document, Object, Stream, dictionary};

use crate::book::picture;
use crate::pictures::{assert_near, color_at, showing};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];

/// A drawing of 100 by 2 units.
fn svg(content: &str) -> Vec<u8> {
    format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 2'>{content}</svg>").into()
}

fn data(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// A file with one page, whose entries are those of `page`.
fn pdf(content: &str, mut page: Dictionary, catalog: Dictionary) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let tree = document.new_object_id();
    let content = document.add_object(Stream::new(Dictionary::new(), content.into()));
    page.extend(&dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content });
    let kids = vec![document.add_object(page).into()];
    document.set_object(tree, dictionary! { "Type" => "Pages", "Count" => 1, "Kids" => kids });
    let mut root = dictionary! { "Type" => "Catalog", "Pages" => tree };
    root.extend(&catalog);
    let root = document.add_object(root);
    document.trailer.set("Root", root);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn corners(corners: [i32; 4]) -> Vec<Object> {
    corners.map(Object::from).into()
}

#[test]
fn each_kind_of_paint_gives_the_colors_that_svg_defines() {
    let all = "width='100' height='2'";
    let stops = "<stop stop-color='red'/><stop offset='1' stop-color='blue'/>";
    let halves = data(&picture(100, 2, ImageFormat::Png));
    let inner = data(&svg("<rect width='50' height='2' fill='red'/>"));
    // Each drawing has its colors at a quarter and at three quarters of its width.
    let cases = [
        (
            "<g transform='translate(50)'><rect width='50' height='2' fill='blue'/></g>".to_owned(),
            WHITE,
            BLUE,
        ),
        ("<path d='M0 1H100' stroke='red' stroke-width='2' stroke-dasharray='50'/>".into(), RED, WHITE),
        ("<path d='M0 0H100V2H0zM50 0H100V2H50z' fill='red' fill-rule='evenodd'/>".into(), RED, WHITE),
        (
            format!("<g opacity='.5'><rect {all} fill='red'/><rect x='50' {all} fill='blue'/></g>"),
            [255, 128, 128],
            [128, 128, 255],
        ),
        (
            format!(
                "<rect {all} fill='#f0f'/><rect x='50' {all} fill='#0ff' style='mix-blend-mode:multiply'/>"
            ),
            [255, 0, 255],
            BLUE,
        ),
        (
            format!("<linearGradient id='a'>{stops}</linearGradient><rect {all} fill='url(#a)'/>"),
            [191, 0, 64],
            [64, 0, 191],
        ),
        (
            format!(
                "<linearGradient id='a' x2='.25' spreadMethod='reflect'>{stops}</linearGradient><rect {all} fill='url(#a)'/>"
            ),
            BLUE,
            BLUE,
        ),
        (
            format!("<radialGradient id='a' cx='.25'>{stops}</radialGradient><rect {all} fill='url(#a)'/>"),
            [242, 0, 13],
            BLUE,
        ),
        (
            format!(
                "<linearGradient id='a'><stop stop-color='red'/><stop offset='1' stop-color='red' stop-opacity='0'/>\
                 </linearGradient><rect {all} fill='url(#a)'/>"
            ),
            [255, 64, 64],
            [255, 191, 191],
        ),
        (
            format!(
                "<pattern id='a' x='20' width='20' height='2' patternUnits='userSpaceOnUse'>\
                 <rect width='10' height='2' fill='red'/></pattern><rect {all} fill='url(#a)'/>"
            ),
            RED,
            WHITE,
        ),
        (
            format!(
                "<clipPath id='a'><rect x='50' {all}/></clipPath><rect {all} fill='red' clip-path='url(#a)'/>"
            ),
            WHITE,
            RED,
        ),
        (
            format!(
                "<clipPath id='a'><path d='M0 0H40V2H0z'/><path d='M10 0V2H50V0z'/></clipPath>\
                 <rect {all} fill='red' clip-path='url(#a)'/>"
            ),
            RED,
            WHITE,
        ),
        (
            format!(
                "<mask id='a'><rect x='50' {all} fill='#fff'/></mask><rect {all} fill='red' mask='url(#a)'/>"
            ),
            WHITE,
            RED,
        ),
        (format!("<image {all} href='{halves}'/>"), [200, 30, 30], [30, 30, 200]),
        (format!("<image {all} href='{inner}'/><text display='none'>Draft</text>"), RED, WHITE),
    ];
    for (content, left, right) in cases {
        let png = thumbnail(svg(&content)).unwrap();
        println!("{content}");
        assert_near(&[0.25, 0.75].map(|x| color_at(&png, x, 0.5)).concat(), &[left, right].concat(), 14);
    }
}

#[test]
fn a_drawing_stays_vectors_in_the_proof_and_stands_upright() {
    let book = showing(
        "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='6'>\
         <path d='M0 0h2v3H0z' fill='red'/><path d='M0 3h2v3H0z' fill='blue'/></svg>",
    );
    let summary = book.proof();
    assert!(summary.warnings.is_empty() && summary.resolutions.is_empty(), "{}", summary.warnings);
    let proof = book.read("proof.pdf");
    let objects = Document::load_mem(&proof).unwrap().objects;
    assert!(objects.values().flat_map(Object::as_stream).all(|it| !it.dict.has(b"Width")));
    let png = page_image(Arc::new(proof), 0, 40).unwrap().png;
    let page = image::load_from_memory(&png).unwrap().into_rgb8();
    let mut colors = Vec::from_iter(page.pixels().map(|it| it.0).filter(|it| [RED, BLUE].contains(it)));
    colors.dedup();
    assert_eq!(colors, [RED, BLUE]);
}

#[test]
fn a_picture_that_would_print_with_a_part_left_out_is_refused() {
    let shape = "<path id='s' d='M0 0h9v2z'/>";
    let layers =
        dictionary! { "OCProperties" => dictionary! { "D" => dictionary! { "OFF" => vec![(9, 0).into()] } } };
    let cases = [
        (svg(&format!("{shape}<text>\n<tspan>Danger</tspan></text>")), "text that needs a font (`Danger`)"),
        (svg(&format!("<image width='9' height='2' href='{}'/>", data(&svg("<text>A</text>")))), "has text"),
        (svg(&format!("{shape}<image width='9' height='2' href='b.png'/>")), "it links to `b.png`"),
        (svg(&format!("{shape}<use href='b.svg#s'/>")), "it links to `b.svg#s`"),
        (svg(&format!("{shape}<image width='9' height='2' href='{}'/>", data(b"GIF89a"))), "a picture in it"),
        (
            svg(&format!("<filter id='f'><feGaussianBlur/></filter><g filter='url(#f)'>{shape}</g>")),
            "a filter effect",
        ),
        (svg(&format!("{}{shape}{}", "<g>".repeat(200), "</g>".repeat(200))), "nest too deeply"),
        (svg("<path"), "it is not valid SVG"),
        (svg(""), "it draws nothing"),
        (pdf("", dictionary! { "MediaBox" => corners([0, 0, 9, 9]) }, layers), "it has hidden layers"),
        (pdf("", dictionary! { "MediaBox" => corners([0, 0, 0, 9]) }, Dictionary::new()), "it has no size"),
    ];
    for (file, reason) in cases {
        let problem = thumbnail(file).unwrap_err();
        assert!(
            problem.code == "proof-image-unusable" && problem.message.contains(reason),
            "{}",
            problem.message
        );
    }
    let deepest = format!("{}{shape}{}", "<g transform='scale(1.001)'>".repeat(95), "</g>".repeat(95));
    assert!(thumbnail(svg(&deepest)).is_ok());
}

#[test]
fn a_pdf_page_shows_its_trim_box_upright() {
    // The page is red, but for the upper half of its trim box.
    let content = "1 0 0 rg 0 0 40 220 re f 0 0 1 rg 10 110 20 100 re f";
    for key in ["TrimBox", "ArtBox"] {
        let page = dictionary! { "MediaBox" => corners([0, 0, 40, 220]), key => corners([10, 10, 30, 210]), "Rotate" => 90 };
        let file = pdf(content, page, Dictionary::new());
        assert_eq!(galley_picture::read_headers(&file).unwrap()[0].size, Some((20000, 2000)));
        let png = thumbnail(file).unwrap();
        assert_eq!(
            [(0.45, 0.5), (0.55, 0.05), (0.99, 0.95)].map(|(x, y)| color_at(&png, x, y)),
            [RED, BLUE, BLUE]
        );
    }
}
