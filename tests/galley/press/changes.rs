//! What `galley diff` says of designers' pages, symbols, barcodes, footnotes and the style's pictures.

use serde_json::Value;

use super::designs::{BLACK, CYAN, labelled, place};
use super::{add_settings, list, png};
use crate::support::Project;

/// Builds, and gives each change since the last round as "kind item field: old > new [edition pages]".
fn changes(project: &Project) -> Vec<String> {
    project.run("build");
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let describe = |change: &Value| {
        let [kind, item, field, old, new] =
            ["kind", "item", "field", "old", "new"].map(|key| text(&change[key]));
        let editions = change["editions"].as_array().unwrap().iter().map(|it| {
            let pages = it["pages"].as_array().unwrap().iter().map(text);
            Vec::from_iter([text(&it["edition"])].into_iter().chain(pages)).join(" ")
        });
        format!("{kind} {item} {field}: {old} > {new} [{}]", Vec::from_iter(editions).join(", "))
    };
    project.json("diff")["changes"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_designers_file_is_compared_where_it_prints() {
    let project = list();
    project.run("build");
    let settings = project.read("galley.toml");
    place(&project, "all", labelled(0, &[CYAN, BLACK]), "part = 'cover'");
    place(&project, "own", labelled(1, &[CYAN]), "part = 'cover'\neditions = ['south']");
    assert_eq!(
        changes(&project),
        ["added - cover: - > press/all.pdf [north i ii]", "added - cover: - > press/own.pdf [south i]"]
    );
    project.write("press/all.pdf", labelled(2, &[CYAN, BLACK]));
    assert_eq!(changes(&project), ["image - cover: press/all.pdf > press/all.pdf [north i ii]"]);
    project.run("diff --pdf changes.pdf");
    assert_eq!(
        super::pages_of(&lopdf::Document::load(project.path("changes.pdf")).unwrap()),
        ["D2P0", "D2P1"]
    );
    project.write("galley.toml", settings);
    assert_eq!(
        changes(&project),
        ["removed - cover: press/all.pdf > - [north]", "removed - cover: press/own.pdf > - [south]"]
    );
}

#[test]
fn another_logo_under_the_same_name_is_a_change_of_the_style() {
    let project = list();
    project.replace("galley.toml", "columns = 1", "columns = 1\nlogo = 'logo.png'");
    project.write("images/logo.png", png(|_| [0; 3]));
    project.run("build");
    project.write("images/logo.png", png(|_| [90; 3]));
    assert_eq!(changes(&project), ["style - images/logo.png: - > - [north, south]"]);
}

#[test]
fn symbols_barcodes_notes_and_inserts_are_compared_and_a_selected_fact_changes_the_layout() {
    let project = list();
    project.replace("galley.toml", "root = \"list\"", "root = 'list'\nfields = ['code', 'risk', 'care']");
    project.write("styles/page.toml", "[element.'ProductListing[badge]']\nbold = true");
    add_settings(&project, "[facts.hazard.symbols]\nsharp = 'sharp.png'");
    project.write(
        "transforms.toml",
        "code.text = '{gtin|barcode}'\nrisk.text = '{hazard|symbol}'\ncare.text = 'Oil it<note>{oil}</note>'",
    );
    project
        .write("data/facts.csv", "item,type,value\nT3,gtin,4006381333931\nT4,hazard,sharp\nT5,oil,Weekly\n");
    project.write("data/items.more.csv", "id,kind,parent,seq,file\nadvert,insert,vices,99,advert.pdf\n");
    project.write("images/sharp.png", png(|_| [0; 3]));
    project.write("images/advert.pdf", labelled(0, &[CYAN]));
    project.run("build");
    project.replace("data/facts.csv", "4006381333931", "5901234123457");
    project.replace("data/facts.csv", "Weekly", "Daily\nT6,badge,new");
    project.write("images/sharp.png", png(|_| [90; 3]));
    project.write("images/advert.pdf", labelled(1, &[CYAN]));
    assert_eq!(
        changes(&project),
        [
            "text T3 code: 4006381333931 > 5901234123457 [north 1, south 1]",
            "image T4 risk: sharp > sharp [north 2, south 2]",
            "image advert file: advert.pdf > advert.pdf [north 3, south 3]",
            "text T5 care: Oil it (Weekly) > Oil it (Daily) [north 4, south 4]",
            "text T6 layout: - > - [north 4, south 4]",
        ]
    );
}

#[test]
fn a_change_in_a_tile_is_marked_beside_that_tile() {
    let project = list();
    project.write("styles/page.toml", "[element.'Section#vices']\ngrid = { columns = 2 }");
    project.run("build");
    project.replace("data/prices.csv", "EUR,5.50", "EUR,5.75");
    project.replace("data/prices.csv", "EUR,6.50", "EUR,6.75");
    project.run("build");
    project.run("diff --edition north --pdf changes.pdf");
    let document = lopdf::Document::load(project.path("changes.pdf")).unwrap();
    let corners = |comment: &lopdf::Dictionary| {
        let corners = comment.get(b"Rect").unwrap().as_array().unwrap();
        [0, 1, 2, 3].map(|at| corners[at].as_float().unwrap())
    };
    let comments = document.get_page_annotations(document.get_pages()[&1]).unwrap();
    let [first, second] = Vec::from_iter(comments.into_iter().map(corners))[..] else {
        panic!("not two comments")
    };
    // The middle of the page lies between the two tiles, whose prices are on one line.
    assert!(first[2] < 150.0 && second[0] > 145.0 && first[1] == second[1], "{first:?} {second:?}");
}
