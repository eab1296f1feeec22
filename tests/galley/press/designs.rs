//! Designers' own PDFs.

use lopdf::{Dictionary, Document, Object, Stream, dictionary};
use serde_json::json;

use super::{add_settings, approve, letters, list, outcome, pages, pages_of, said, ticket};
use crate::support::Project;

pub fn corners(corners: [i32; 4]) -> Vec<Object> {
    corners.map(Object::from).into()
}

/// A page for each drawing, of the book's size with its bleed, but for what `entries` says.
pub fn design(drawings: &[&str], entries: &Dictionary) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let (tree, mut kids) = (document.new_object_id(), Vec::<Object>::new());
    for drawing in drawings {
        let content = document.add_object(Stream::new(Dictionary::new(), drawing.as_bytes().into()));
        let mut page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content };
        for (key, value) in entries {
            page.set(key.clone(), value.clone());
        }
        kids.push(document.add_object(page).into());
    }
    let size = corners([0, 0, 318, 418]);
    let pages =
        dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "MediaBox" => size };
    document.set_object(tree, pages);
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

pub fn place(project: &Project, name: &str, file: Vec<u8>, settings: &str) {
    project.write(&format!("press/{name}.pdf"), file);
    add_settings(project, &format!("[[press.pages]]\nfile = 'press/{name}.pdf'\n{settings}"));
}

pub const CYAN: &str = "1 0 0 0 k 0 0 318 418 re f";
pub const BLACK: &str = "0 g 50 50 20 20 re f";

/// A file whose pages are labelled `D{file}P0`, `D{file}P1` and so on.
pub fn labelled(file: u32, drawings: &[&str]) -> Vec<u8> {
    let drawings = drawings.iter().enumerate().map(|(page, drawing)| format!("%D{file}P{page}\n{drawing}"));
    design(&Vec::from_iter(Vec::from_iter(drawings).iter().map(String::as_str)), &Dictionary::new())
}

#[test]
fn designers_pages_stand_where_the_settings_say() {
    let (project, plain) = (list(), Dictionary::new());
    project.replace("galley.toml", "\"CHF\",", "\"CHF\", back = \"terms\",");
    project.replace("galley.toml", "columns = 1", "columns = 1\ncontents = false");
    place(&project, "south", labelled(0, &[CYAN]), "part = 'cover'\neditions = ['south']");
    place(&project, "cover", labelled(1, &[CYAN, BLACK]), "part = 'cover'");
    place(&project, "letter", labelled(2, &[CYAN]), "part = 'intro'");
    place(&project, "form", labelled(3, &[BLACK]), "part = 'back'\npage = 2\neditions = ['south']");
    place(&project, "last", labelled(4, &[CYAN, CYAN]), "part = 'back-cover'");
    approve(&project);
    std::fs::remove_dir_all(project.path("press")).unwrap();
    project.run("press");

    let starts =
        |file| Vec::from_iter(pages(&project, file).iter().map(|it| it.chars().take(4).collect::<String>()));
    // The introduction follows a cover of one page in the proof, so it stays on a verso.
    assert_eq!(starts("press.north")[..5], ["D1P0", "D1P1", "", "D2P0", "Tool"]);
    assert_eq!(starts("press.south")[..5], ["D0P0", "D2P0", "", "", "Tool"]);
    assert_eq!(starts("press.south")[6..], ["Term", "D3P0", "", "", "D4P0", "D4P1"]);
    assert_eq!(starts("common.en")[6..], ["", "", "", "", "D4P0", "D4P1"]);
    assert_eq!([&starts("black.north")[1], &starts("black.south")[7]], ["D1P1", "D3P0"]);
    assert_eq!(ticket(&project)["editions"][0]["color_pages"], json!([1, 4]));

    // The proofs have the same pages, but for those that even the editions out and fill the signature.
    let proof =
        |name| pages_of(&Document::load(project.path(&format!("out/list/master/proof.{name}.pdf"))).unwrap());
    let [north, south] = ["press.north", "press.south"].map(|file| pages(&project, file));
    assert_eq!(letters(&proof("north")), letters(&[&north[..6], &north[10..]].concat()));
    assert_eq!(letters(&proof("south")), letters(&[&south[..2], &south[4..8], &south[10..]].concat()));

    let settings = project.read("galley.toml").split("[[press").next().unwrap().to_owned();
    project.write("press/tiny.icc", super::profile::tiny());
    for (entries, expected) in [
        (&["part = 'back'\npage = 2"][..], "error press-page-place: `back` of `north` ends with page 0"),
        (&["part = 'cover'", "part = 'cover'"], "error press-page-place: press/a.pdf stands for page 1"),
        (&["part = 'cover'\neditions = ['suoth']"], "error unknown-edition: there is no edition `suoth`"),
    ] {
        project.write("galley.toml", &settings);
        entries.iter().for_each(|entry| place(&project, "a", design(&[CYAN], &plain), entry));
        let mut found = outcome(&project, "build");
        if found["ok"] == true {
            project.run(&format!("approve {}", project.json("runs")["runs"][0]["id"]));
            found = outcome(&project, "press");
        }
        let said = said(&found);
        assert!(said[0].starts_with(expected), "{said:?}");
    }
}

#[test]
fn front_matter_after_a_designers_pages_has_the_numbers_of_its_places() {
    let project = list();
    place(&project, "cover", labelled(0, &[CYAN, BLACK, BLACK]), "part = 'cover'");
    place(&project, "last", labelled(1, &[CYAN]), "part = 'back-cover'");
    approve(&project);
    project.run("press");
    let proof = Document::load(project.path("out/list/master/proof.north.pdf")).unwrap();
    let words = pages_of(&proof);
    assert!(words[3].starts_with("Contents") && words[3].contains("iv"), "{words:?}");
    assert_eq!(words[6..], ["", "D1P0"], "the back cover is the back of a leaf");
    assert_eq!(letters(&words), letters(&pages(&project, "press.north")));
    assert_eq!(ticket(&project)["editions"][0]["blank_pages"], json!([7]));
    let bookmarks = proof.get_toc().unwrap().toc;
    assert_eq!((&*bookmarks[0].title, bookmarks[0].page), ("Contents", 4));

    project
        .run("proof out/list/master/catalog.en.xml --prices out/list/master/prices.north.xml -o alone.pdf");
    assert_eq!(pages_of(&Document::load(project.path("alone.pdf")).unwrap()), words);
}

#[test]
fn the_approved_version_of_a_designers_file_is_pressed() {
    let project = list();
    place(&project, "cover", labelled(0, &[CYAN]), "part = 'cover'");
    project.run("build");
    project.write("press/cover.pdf", labelled(1, &[CYAN]));
    assert!(said(&outcome(&project, "approve 1"))[0].starts_with("error input-changed"));
    project.run("build");
    project.run("approve 2");
    project.write("press/cover.pdf", labelled(2, &[CYAN]));
    for command in ["press -o runs/1/press", "press --current-settings -o runs/1/press"] {
        assert!(said(&outcome(&project, command))[0].starts_with("warning press-pages-changed: this file"));
        assert_eq!(pages(&project, "press.north")[0], "D1P0");
    }
}

#[test]
fn a_missing_designers_file_leaves_the_typeset_pages_in_the_proof_and_stops_the_press() {
    let project = list();
    add_settings(&project, "[[press.pages]]\nfile = 'press/late.pdf'\npart = 'cover'");
    assert!(said(&outcome(&project, "build"))[0].starts_with("warning proof-image-missing"));
    let first_page =
        || pages_of(&Document::load(project.path("out/list/master/proof.north.pdf")).unwrap()).remove(0);
    assert!(first_page().contains("Trade"));
    project.run("approve 1");
    project.write("press/late.pdf", labelled(0, &[CYAN]));
    assert_eq!(outcome(&project, "press --current-settings")["ok"], false);
    project.run("build");
    assert_eq!(first_page(), "D0P0");
}

#[test]
fn every_fault_of_a_designers_file_is_named() {
    let resources = |kind: &str, value: Object| dictionary! { "Resources" => dictionary! { kind => dictionary! { "A" => value } } };
    let sized = |size| dictionary! { "MediaBox" => corners(size) };
    let (plain, helvetica) =
        (Dictionary::new(), dictionary! { "Subtype" => "Type1", "BaseFont" => "Helvetica" });
    let spot = Object::Array(vec!["Separation".into(), "Gold".into(), "DeviceCMYK".into()]);
    let comment = dictionary! { "Subtype" => "Stamp", "F" => 4, "AP" => Dictionary::new() };
    let turned = dictionary! { "MediaBox" => corners([0, 0, 418, 318]), "Rotate" => -90 };
    let trimmed =
        dictionary! { "MediaBox" => corners([0, 0, 500, 500]), "TrimBox" => corners([50, 20, 350, 420]) };
    let whole = design(&[CYAN], &plain);
    let cases = [
        (design(&[CYAN], &turned), ""),
        (design(&[CYAN], &trimmed), ""),
        (design(&[CYAN], &sized([0, 0, 300, 400])), "press-pdf-bleed: page 1 has 0 mm of bleed, not 3.2"),
        (
            design(&[CYAN], &sized([0, 0, 595, 842])),
            "press-pdf-size: page 1 is 209.9 by 297 mm, but the book is 105.8 by 141.1 mm",
        ),
        (design(&[CYAN], &sized([0, 0, 400, 500])), "press-pdf-size"),
        (design(&[CYAN, "1 0 0 rg", "1 0 0 RG"], &plain), "press-pdf-rgb: page 2 has"),
        (design(&["/DeviceRGB cs"], &plain), "press-pdf-rgb"),
        (design(&["BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID 000000> EI"], &plain), "press-pdf-rgb"),
        (
            design(&[CYAN], &resources("Shading", dictionary! { "ColorSpace" => "DeviceRGB" }.into())),
            "press-pdf-rgb",
        ),
        (
            design(&[CYAN], &resources("Font", helvetica.into())),
            "press-pdf-font: page 1 does not embed the font `Helvetica`",
        ),
        (design(&[CYAN], &resources("ColorSpace", spot)), "press-pdf-spot: page 1 has the spot color `Gold`"),
        (
            design(&[CYAN], &resources("Properties", dictionary! { "Type" => "OCG" }.into())),
            "press-pdf-feature: page 1 has layers",
        ),
        (
            design(&[CYAN], &resources("XObject", (99, 0).into())),
            "press-pdf-unreadable: page 1 cannot be read",
        ),
        (design(&[CYAN], &dictionary! { "Annots" => vec![comment.into()] }), "error press-pdf-annotations"),
        (whole[..whole.len() / 3].to_vec(), "press-pdf-unreadable"),
        (b"a cover".to_vec(), "press-pdf-unreadable: the file cannot be read: it is not a PDF file"),
    ];
    let project = list();
    for (number, (file, _)) in cases.iter().enumerate() {
        place(&project, &number.to_string(), file.clone(), "part = 'cover'");
    }
    let checked = outcome(&project, "check --no-pdf");
    for (number, (_, expected)) in cases.iter().enumerate() {
        let all = checked["diagnostics"].as_array().unwrap().iter().zip(said(&checked));
        let own = all.filter(|(it, _)| it["place"]["file"] == format!("press/{number}.pdf"));
        let own: Vec<_> = own.map(|(_, said)| said).collect();
        assert_eq!(own.len(), usize::from(!expected.is_empty()), "{number}: {own:?}");
        assert!(own.concat().contains(expected), "{number}: {own:?}");
    }
}

#[test]
fn an_insert_without_bleed_is_reported() {
    let project = list();
    project.write("data/items.more.csv", "id,kind,parent,seq,file\nadvert,insert,vices,99,advert.pdf\n");
    project.write(
        "images/advert.pdf",
        design(&[CYAN], &dictionary! { "MediaBox" => corners([0, 0, 300, 400]) }),
    );
    approve(&project);
    let said = said(&outcome(&project, "press"));
    assert_eq!(said.iter().filter(|it| it.contains("press-pdf-bleed")).count(), 1, "{said:?}");
}
