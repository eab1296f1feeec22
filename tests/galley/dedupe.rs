//! What a reader gathers for a product, from its own listing and those above it, is the same with and without
//! de-duping. Each seed makes a project with two publications that differ only in that.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;
use roxmltree::Node;

use crate::seeds::seeds;
use crate::support::{Project, parse, text_of};

const SETTINGS: &str = r#"
format = 1
tables.t.columns = [{ transform = "mass" }, { transform = "storage" }]
tables.u.columns = [{ transform = "hazards" }, { transform = "about" }, { transform = "several" }]
[publications.plain]
fields = ["hazards", "mass", "storage", "about", "care", "several", "colour", "citations"]
[publications.deduped]
fields = ["hazards", "mass", "storage", "about", "care", "several", "colour", "citations"]
dedupe = ["hazard", "weight", "unit", "storage", "description", "note", "flammable", "cold", "colour"]
"#;

/// Each statement ends in a semicolon, so that a field can be taken apart into what it says.
const TRANSFORMS: &str = r#"
hazards = { each = "hazard", text = "hazard {.};", join = " " }
mass = { text = "weighs {weight} {unit};" }
storage = { rules = [{ when = "storage.high", text = "from {storage.low} to {storage.high};" }, { text = "at {storage.low};" }] }
about = { text = "is {description}[ with {note}];" }
care = { rules = [{ when = "flammable and not cold", text = "keep from fire;" }, { when = "cold", text = "keep cold;" }] }
several = { rules = [{ when = "count(hazard) > 1", text = "has several hazards;" }] }
colour = { text = "looks {colour};" }
citations = { each = "citation", text = "cites {.};", join = " " }
"#;

const COLUMNS: [&str; 13] = [
    "hazard#1",
    "hazard#2",
    "weight",
    "unit",
    "storage.low",
    "storage.high",
    "description",
    "note",
    "flammable",
    "cold",
    "colour#1",
    "colour#2",
    "citation",
];

const XPATHS: [&str; 8] = [
    "/listing/hazard[value='v0']",
    "/listing/hazard[1]",
    "/listing/unit",
    "/listing/storage/high",
    "/listing/description",
    "/listing/cold",
    "/listing/field[@name='mass']",
    "/listing/field[@name='hazards']",
];

#[test]
fn de_duping_changes_nothing_that_a_reader_gathers() {
    for seed in seeds(0..4) {
        let project = random_project(&mut Rng::with_seed(seed));
        let report = project.json("build --no-pdf");
        let counts = &report["publications"][1]["catalogs"][0]["counts"];
        for count in ["moved", "suppressed", "tables"] {
            assert!(counts[count].as_u64().unwrap() > 20, "seed {seed} hardly has anything {count}");
        }
        let [plain, deduped] = ["plain", "deduped"]
            .map(|name| gathered(&project.read(&format!("out/{name}/master/catalog.en.xml"))));
        assert_eq!(Vec::from_iter(plain.keys()), Vec::from_iter(deduped.keys()));
        for (product, before) in &plain {
            // Facts about another are pooled when it moves, so a reader may gather more of them, but never fewer.
            let gained =
                deduped[product].difference(before).filter(|statement| !statement.starts_with("cites"));
            let lost = before.difference(&deduped[product]);
            let differences: Vec<_> =
                gained.map(|it| ("gained", it)).chain(lost.map(|it| ("lost", it))).collect();
            assert!(differences.is_empty(), "seed {seed}, {product}: {differences:?}");
        }
    }
}

fn random_project(rng: &mut Rng) -> Project {
    let mut items = format!("id,kind,parent,table,{},citation.about\n", COLUMNS.join(","));
    let mut suppressions = String::from("publication,item,xpath\n");
    let mut add = |rng: &mut Rng, (id, kind, parent): (&str, &str, &str), usual: &[String]| {
        let is_product = kind == "product";
        let table = if is_product { "" } else { rng.choice(["", "", "", "", "t", "u"]).unwrap() };
        // Siblings mostly agree, or nothing would move. Now and then a parent has a fact of its own.
        let cell = |usual: &String| match rng.u8(..12) {
            0 => random_value(rng),
            _ if is_product => usual.clone(),
            _ => String::new(),
        };
        let cells: Vec<_> = usual.iter().map(cell).collect();
        let about = if cells[6].is_empty() || cells[12].is_empty() { "" } else { "description#1" };
        writeln!(items, "{id},{kind},{parent},{table},{},{about}", cells.join(",")).unwrap();
        if rng.u8(..5) == 0 {
            let xpath = rng.choice(XPATHS).unwrap();
            writeln!(suppressions, "plain,{id},{xpath}\ndeduped,{id},{xpath}").unwrap();
        }
    };
    for group in (0..150).map(|number| format!("g{number}")) {
        let usual = COLUMNS.map(|_| random_value(rng));
        add(rng, (&group, "group", ""), &usual);
        for substance in (0..rng.u8(1..4)).map(|number| format!("{group}s{number}")) {
            let is_skipped = rng.u8(..5) == 0;
            if !is_skipped {
                add(rng, (&substance, "substance", &group), &usual);
            }
            for number in 0..rng.u8(1..4) {
                add(
                    rng,
                    (
                        &format!("{substance}p{number}"),
                        "product",
                        if is_skipped { &group } else { &substance },
                    ),
                    &usual,
                );
            }
        }
    }
    let project = Project::empty();
    project.write("galley.toml", SETTINGS);
    project.write("transforms.toml", TRANSFORMS);
    project.write("data/items.csv", items);
    project.write("data/suppressions.csv", suppressions);
    project
}

fn random_value(rng: &mut Rng) -> String {
    if rng.u8(..4) == 0 { String::new() } else { format!("v{}", rng.u8(..3)) }
}

/// For each product, the statements of its listing and of those above it, which its id names.
fn gathered(xml: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (document, mut own) = (parse(xml), BTreeMap::<&str, BTreeSet<String>>::new());
    for node in document.descendants() {
        let Some(item) = node.attribute("item").or(node.attribute("of")) else { continue };
        let is_cell = |it: &Node| it.has_tag_name("entry") && !it.has_attribute("namest");
        let in_spans =
            node.children().filter(|it| it.has_attribute("namest")).flat_map(|span| span.children());
        let texts =
            node.children().chain(in_spans).filter(|it| it.has_tag_name("Field") || is_cell(it)).map(text_of);
        let statements = texts.filter(|text| text.contains(';')).collect::<String>();
        own.entry(item).or_default().extend(statements.split_terminator(';').map(|it| it.trim().to_owned()));
    }
    let lineage = |product: &str| {
        let ends = [product.find('s').unwrap(), product.find('p').unwrap(), product.len()];
        ends.iter().filter_map(|end| own.get(&product[..*end])).flatten().cloned().collect()
    };
    own.keys()
        .filter(|item| item.contains('p'))
        .map(|product| (product.to_string(), lineage(product)))
        .collect()
}

#[test]
fn a_fact_stays_when_it_would_bring_over_a_thousand_others() {
    for (products, moved) in [(999, 2 * 999), (1000, 0)] {
        let project = Project::empty();
        project.write("galley.toml", "format = 1\npublications.p.dedupe = ['description']");
        let rows =
            (0..products).map(|number| format!("p{number},product,s,Dry.,Note {number},description#1\n"));
        let header = "id,kind,parent,description,citation,citation.about\ns,substance,,,,\n";
        project.write("data/items.csv", header.to_owned() + &String::from_iter(rows));
        assert_eq!(
            project.json("build --no-pdf")["publications"][0]["catalogs"][0]["counts"]["moved"],
            moved
        );
    }
}
