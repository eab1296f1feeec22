//! Designed pages on the plates and in the bleed. The pages are written here, in the stored format.

use serde_json::{Value, json};

use super::stored::{BOOK, gzip, replace};
use super::{add_settings, approve, list, open, operations, ticket};
use crate::support::Project;

const BLACK: [u8; 4] = [0, 0, 0, 100];
const GRAY: [u8; 4] = [0, 0, 0, 60];
const WHITE: [u8; 4] = [0; 4];
const TINT: [u8; 4] = [0, 0, 0, 10];
const RED: [u8; 4] = [0, 100, 100, 0];
const PAGE: [i32; 4] = [0, 0, 300, 400];
/// An area around the text that `price` makes.
const PANEL: [i32; 4] = [90, 80, 80, 30];

/// The shared items of a page, and those of the two editions.
type Page = [Vec<Value>; 3];

/// An approved run whose pages are to be replaced.
struct Run {
    project: Project,
    book: Value,
}

fn area(points: [i32; 4]) -> Value {
    json!(points.map(|length| length * 100))
}

fn color(inks: [u8; 4]) -> Value {
    let screen = [0, 1, 2].map(|ink| (100 - u32::from(inks[ink].max(inks[3]))) * 255 / 100);
    json!({"rgb": screen, "cmyk": inks})
}

fn panel(points: [i32; 4], inks: [u8; 4]) -> Value {
    json!({"box": {"area": area(points), "color": color(inks)}})
}

fn rounded(points: [i32; 4], inks: [u8; 4], border: Option<i32>) -> Value {
    json!({"box": {"area": area(points), "color": color(inks), "radius": 500, "border": border}})
}

fn clipped(points: [i32; 4], items: Vec<Value>) -> Value {
    json!({"group": {"matrix": [10000, 0, 0, 10000, 0, 0], "clip": area(points), "items": items}})
}

fn bars(edition: u16) -> Value {
    json!({"bars": {"at": [10000, 9000], "color": color(BLACK), "areas": [[0, 0, 900, 900], [1000, 0, 100 + edition, 900]]}})
}

impl Run {
    fn new(settings: &str) -> Self {
        let project = list();
        add_settings(&project, settings);
        approve(&project);
        Self {
            book: serde_json::from_str(&project.read(&format!("runs/1/{BOOK}/book.json"))).unwrap(),
            project,
        }
    }

    /// A text whose last glyph differs between the editions.
    fn price(&self, edition: u16, inks: [u8; 4]) -> Value {
        let font: u32 = self.book["fonts"].as_object().unwrap().keys().next().unwrap().parse().unwrap();
        let glyphs = [20, 20, 20 + edition];
        json!({"text": {"at": [10000, 10000], "font": font, "size": 1200, "color": color(inks), "glyphs": glyphs, "characters": "111"}})
    }

    fn photo(&self, points: [i32; 4]) -> Value {
        let mut pictures = self.book["pictures"].as_object().unwrap().iter();
        let (key, _) = pictures.find(|(_, it)| it["source"]["project"] == "images/photo.png").unwrap();
        json!({"picture": {"area": area(points), "picture": key}})
    }

    /// Presses a book of these pages alone.
    fn press(&self, pages: &[Page]) {
        let mut book = self.book.clone();
        book["shared_pages"] = pages.len().into();
        book["editions"].as_array_mut().unwrap().iter_mut().for_each(|it| it["front_pages"] = 0.into());
        replace(&self.project, &format!("{BOOK}/book.json"), book.to_string());
        for (at, name) in ["shared", "edition.north", "edition.south"].into_iter().enumerate() {
            let lines: String =
                pages.iter().map(|page| json!({"items": page[at]}).to_string() + "\n").collect();
            replace(&self.project, &format!("{BOOK}/{name}.jsonl.gz"), gzip(&lines));
        }
        self.project.run("press");
    }

    /// Presses a page for each case, and checks whether it takes four plates.
    #[track_caller]
    fn assert_plates(&self, cases: &[(&str, bool, Page)]) {
        self.press(&Vec::from_iter(cases.iter().map(|(.., page)| page.clone())));
        let in_color = ticket(&self.project)["editions"][0]["color_pages"].clone();
        for (number, (name, takes_four, _)) in (1..).zip(cases) {
            assert_eq!(in_color.as_array().unwrap().contains(&number.into()), *takes_four, "{name}");
        }
    }

    /// The operations of a page that have one of these operators, without those of the opening and the crop marks.
    fn drawn(&self, file: &str, page: u32, operators: &[&str]) -> Vec<String> {
        let all = operations(&open(&self.project, file), page);
        let start = all.iter().position(|it| it.operator == "n").unwrap();
        let own = all[start..].iter().take_while(|it| it.operator != "CS");
        let text = |it: &lopdf::content::Operation| {
            let operands = it.operands.iter().map(|operand| format!("{operand:?} "));
            operands.chain([it.operator.clone()]).collect()
        };
        own.filter(|it| operators.contains(&&*it.operator)).map(text).collect()
    }
}

fn page(shared: Vec<Value>, own: impl Fn(u16) -> Vec<Value>) -> Page {
    [shared, own(1), own(2)]
}

#[test]
fn the_black_plate_takes_only_what_looks_on_it_as_in_the_proof() {
    let run = &Run::new("");
    let (photo, price) =
        (|| run.photo([20, 20, 200, 200]), |inks| move |edition| vec![run.price(edition, inks)]);
    let strike = |inks| panel([99, 95, 25, 1], inks);
    let with = |before: Vec<Value>, inks, after: Vec<Value>| {
        page(vec![], |edition| [before.clone(), price(inks)(edition), after.clone()].concat())
    };
    let code = |edition| vec![panel([95, 85, 40 + i32::from(edition), 20], WHITE), bars(edition)];
    run.assert_plates(&[
        ("black on a photograph", false, page(vec![photo()], price(BLACK))),
        ("white on a photograph", true, page(vec![photo()], price(WHITE))),
        ("gray on a photograph", true, page(vec![photo()], price(GRAY))),
        ("red on paper", true, page(vec![], price(RED))),
        ("gray on a tinted page", false, page(vec![panel(PAGE, TINT)], price(GRAY))),
        ("white on a tinted page", true, page(vec![panel(PAGE, TINT)], price(WHITE))),
        ("gray on a red page", true, page(vec![panel(PAGE, RED)], price(GRAY))),
        (
            "gray on a white panel on a photograph",
            false,
            page(vec![photo(), rounded(PANEL, WHITE, None)], price(GRAY)),
        ),
        ("gray half on that panel", true, page(vec![photo(), panel([110, 80, 80, 30], WHITE)], price(GRAY))),
        ("white on a round black panel", true, page(vec![rounded(PANEL, BLACK, None)], price(WHITE))),
        ("white on the editions' own black panel", true, with(vec![panel(PANEL, BLACK)], WHITE, vec![])),
        ("gray within a thick red border", false, page(vec![rounded(PANEL, RED, Some(400))], price(GRAY))),
        (
            "gray beside a clipped photograph",
            false,
            page(vec![clipped([0, 0, 50, 400], vec![photo()])], price(GRAY)),
        ),
        ("gray on a clipped photograph", true, page(vec![clipped(PANEL, vec![photo()])], price(GRAY))),
        ("struck out in black", false, with(vec![], BLACK, vec![strike(BLACK)])),
        ("struck out in its own gray", false, with(vec![], GRAY, vec![strike(GRAY)])),
        ("struck out in red", true, with(vec![], BLACK, vec![strike(RED)])),
        ("covered by a common photograph", true, with(vec![], BLACK, vec![photo()])),
        ("a barcode on paper", false, page(vec![], code)),
        ("a barcode whose white has to knock out a tint", true, page(vec![panel(PAGE, TINT)], code)),
        (
            "bars on a common white on a photograph",
            false,
            page(vec![photo()], |it| vec![panel(PANEL, WHITE), bars(it)]),
        ),
        (
            "a gray panel over a shared text",
            true,
            page(price(BLACK)(0), |it| vec![panel([90, 80, 80 + i32::from(it), 30], TINT)]),
        ),
        (
            "black in a clip with a photograph",
            false,
            page(vec![], |it| vec![clipped(PANEL, [vec![photo()], price(BLACK)(it)].concat())]),
        ),
    ]);
    let inks = |file, page| run.drawn(file, page, &["W", "Do", "gs", "k", "f", "TJ"]);
    let kinds = |file, page| {
        Vec::from_iter(inks(file, page).iter().map(|it| it.rsplit(' ').next().unwrap().to_owned()))
    };
    assert_eq!(
        inks("press.north", 21)[1..],
        ["/Clear gs", "0 0 0 0 k", "f", "/Over gs", "0 0 0 1 k", "f"].map(String::from)[..]
    );
    assert_eq!(kinds("black.north", 23), ["W", "gs", "k", "TJ"]);
    assert!(
        kinds("common.en", 23).starts_with(&["W".into(), "Do".into()])
            && !kinds("common.en", 23).contains(&"TJ".into())
    );
}

#[test]
fn colored_text_is_made_black_only_where_it_can_then_be_read() {
    let run = Run::new("keep_colors = false");
    let text = |edition| vec![run.price(edition, RED)];
    run.assert_plates(&[
        ("on paper", false, page(vec![], text)),
        ("on a photograph", true, page(vec![run.photo(PAGE)], text)),
        ("on black", true, page(vec![panel(PANEL, BLACK)], text)),
    ]);
    assert_eq!(ticket(&run.project)["editions"][0]["blackened_pages"], json!([1]));
}

#[test]
fn what_touches_the_trim_fills_the_bleed() {
    let run = Run::new("");
    let shared = |item| [vec![item], vec![], vec![]];
    run.press(&[
        shared(clipped([0, 0, 300, 200], vec![run.photo([-50, -20, 400, 240])])),
        shared(clipped([0, 100, 200, 100], vec![run.photo([0, 90, 200, 120])])),
        shared(run.photo([100, 100, 204, 100])),
        shared(panel(PAGE, RED)),
        shared(rounded([280, 100, 20, 40], RED, None)),
    ]);
    let drawn = |page, operators: &[&str]| run.drawn("press.north", page, operators);
    // The clip grows on three sides, and the photograph is large enough for that.
    assert_eq!(
        drawn(1, &["m", "l", "cm"]),
        ["-9 409 m", "309 409 l", "309 200 l", "-9 200 l", "400 0 0 240 -50 180 cm"]
    );
    // This one ends at the trim, so its mirror image fills the bleed.
    assert_eq!(drawn(2, &["m", "cm"]), ["-9 300 m", "-200 0 0 120 0 190 cm", "200 0 0 120 0 190 cm"]);
    assert_eq!(drawn(3, &["cm"]), ["-204 0 0 100 508 200 cm", "204 0 0 100 100 200 cm"]);
    assert_eq!(drawn(4, &["re"]), ["-9 -9 318 418 re"]);
    // The corners stay where they are, and a band between them runs into the bleed.
    assert_eq!(drawn(5, &["m", "l"])[4..], ["280 295 m", "309 295 l", "309 265 l", "280 265 l"]);
    assert_eq!(drawn(5, &["m", "l"])[..2], ["280 295 m", "295 300 l"]);
}
