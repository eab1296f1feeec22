//! Pictures in the printer's files.

use std::collections::BTreeSet;

use jpeg_encoder::{ColorType, Encoder};
use lopdf::content::Content;
use lopdf::{Dictionary, Document, Object, Stream, dictionary};

use super::designs::{corners, design, place};
use super::{add_settings, approve, list, open, outcome, profile, said};

/// Presses the list with this file as its only picture. Gives the streams of that kind, and the diagnostics.
fn pressed(file: &[u8], settings: &str, kind: &str) -> (Vec<Stream>, Vec<String>) {
    let project = list();
    project.replace("data/items.csv", "drawing.png", "");
    project.write("images/photo.png", file);
    add_settings(&project, settings);
    approve(&project);
    let outcome = outcome(&project, "press");
    let document = if outcome["ok"] == true { open(&project, "press.north") } else { Document::new() };
    let is_wanted =
        |it: &&Stream| it.dict.get(b"Subtype").and_then(Object::as_name).ok() == Some(kind.as_bytes());
    (
        document.objects.values().flat_map(Object::as_stream).filter(is_wanted).cloned().collect(),
        said(&outcome),
    )
}

/// Each color that the forms choose, after its operator and in percent.
fn colors(forms: &[Stream]) -> BTreeSet<(String, Vec<i32>)> {
    let operations =
        forms.iter().flat_map(|it| Content::decode(&it.get_plain_content().unwrap()).unwrap().operations);
    let percent = |it: &Object| (it.as_float().unwrap() * 100.0).round() as i32;
    let colors = operations.filter(|it| ["k", "K", "rg", "RG"].contains(&it.operator.as_str()));
    colors.map(|it| (it.operator, it.operands.iter().map(percent).collect())).collect()
}

/// A JPEG file whose left half is in black ink alone, and whose right half is cyan.
fn cmyk_jpeg(width: u16, profile: Option<&[u8]>) -> Vec<u8> {
    let row = (0..width).flat_map(|x| if x < width / 2 { [0, 0, 0, 255] } else { [200, 0, 0, 0] });
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 100);
    profile.into_iter().for_each(|profile| encoder.add_icc_profile(profile).unwrap());
    encoder.encode(&Vec::from_iter(row).repeat(16), width, 16, ColorType::Cmyk).unwrap();
    file
}

#[test]
fn vectors_get_the_printers_inks_and_their_black_stays_black_alone() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><path d='M0 0h9v9z' stroke='#c81e1e'/></svg>";
    let pdf = design(&["0 0 0 rg 0.784 0.118 0.118 RG 0 0 99 99 re B"], &Dictionary::new());
    for file in [svg.as_bytes(), &pdf] {
        let (forms, said) = pressed(file, "", "Form");
        let [(stroke, red), (fill, black)] = Vec::from_iter(colors(&forms)).try_into().unwrap();
        assert_eq!((&*stroke, &*fill, &black[..], said.len()), ("K", "k", &[0, 0, 0, 100][..], 0));
        assert!(red[0] < 10 && red[1] > 75 && red[2] > 75, "{red:?}");
    }
    let shading =
        dictionary! { "Shading" => dictionary! { "A" => dictionary! { "ColorSpace" => "DeviceRGB" } } };
    let (_, said) = pressed(&design(&[""], &dictionary! { "Resources" => shading }), "", "Form");
    assert_eq!(said, ["error press-pdf-rgb: page 1 has colors or images in RGB"]);
}

#[test]
fn cmyk_keeps_its_inks_unless_its_profile_is_for_another_press() {
    let own = cmyk_jpeg(64, Some(&profile::tiny()));
    assert_eq!(pressed(&own, "", "Image").0[0].content, own);

    // The first and the last pixel, and the number of pixels across.
    let ends = |file: &[u8], settings| {
        let [image] = pressed(file, settings, "Image").0.try_into().unwrap();
        let inks = image.decompressed_content().unwrap();
        let width = image.dict.get(b"Width").unwrap().as_i64().unwrap();
        (*inks.first_chunk::<4>().unwrap(), *inks.last_chunk::<4>().unwrap(), width)
    };
    let [fine, finer] = ["resolution = 400", "resolution = 800"].map(|it| ends(&cmyk_jpeg(2400, None), it));
    assert_eq!((fine.0, fine.1), ([0, 0, 0, 255], [200, 0, 0, 0]));
    assert!(finer.2.abs_diff(2 * fine.2) <= 1, "{fine:?} {finer:?}");

    let mut other = profile::tiny();
    let name = other.windows(4).position(|it| it == b"Tiny").unwrap();
    other[name] = b'W';
    let (black, cyan, _) = ends(&cmyk_jpeg(64, Some(&other)), "");
    assert!(black == [0, 0, 0, 255] && cyan[0] > 150 && cyan[3] > 20, "{black:?} {cyan:?}");
}

#[test]
fn what_pdfx_allows_of_a_designers_page_is_taken() {
    let art_box =
        dictionary! { "MediaBox" => corners([0, 0, 400, 500]), "ArtBox" => corners([50, 50, 350, 450]) };
    let resources = |kind: &str, value: Object| dictionary! { "Resources" => dictionary! { kind => dictionary! { "A" => value } } };
    let mask = dictionary! { "SMask" => dictionary! { "G" => dictionary! { "Group" => dictionary! { "CS" => "DeviceRGB" } } } };
    let spot = vec!["Separation".into(), "Gold".into(), "DeviceRGB".into()];
    for (entries, expected) in [
        (art_box, &[][..]),
        (resources("ExtGState", mask.into()), &[]),
        (resources("ColorSpace", spot.into()), &["warning press-pdf-spot"]),
    ] {
        let project = list();
        place(&project, "cover", design(&["0 g"], &entries), "part = 'cover'");
        let said = said(&outcome(&project, "check"));
        assert_eq!(Vec::from_iter(said.iter().filter_map(|it| it.split(':').next())), expected);
    }
}
