//! BMEcat from other programs loads, and what Galley exports is valid and reads back.

use std::fs;
use std::process::Command;

use crate::support::{Project, parse, shared, succeed, text_of};

const DAY: &str = "--date 2027-01-15";

/// Each SKU with the amounts of its lines, from a price file.
fn amounts(project: &Project, file: &str) -> Vec<String> {
    let text = project.read(file);
    let document = parse(&text);
    let lines = document.descendants().filter(|node| node.has_attribute("amount"));
    let lines = lines.map(|line| {
        let sku = line.ancestors().find_map(|node| node.attribute("sku"));
        format!("{sku:?} {:?}", ["amount", "per", "min_quantity"].map(|name| line.attribute(name)))
    });
    lines.collect()
}

#[test]
fn an_export_loads_again_with_the_same_prices() {
    let (handbook, recipient) = (Project::example("handbook"), Project::empty());
    handbook.run(&format!("build --no-pdf --edition germany {DAY}"));
    handbook.run(&format!("export bmecat --edition germany {DAY} -o sent.xml"));
    recipient.write("galley.toml", "format = 1");
    recipient.write("data/sent.xml", handbook.read("sent.xml"));
    recipient.run(&format!("build --no-pdf {DAY}"));
    let printed = amounts(&handbook, "out/handbook/europe/prices.germany.xml");
    assert!(printed.len() > 100);
    assert_eq!(amounts(&recipient, "out/catalog/master/prices.eur.xml"), printed);
}

#[test]
fn each_sku_has_the_hazards_that_print_above_it() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\nfacts.cost.print = false\npublications.p.dedupe = ['hazard']");
    let long = "Causes serious eye irritation, and may cause drowsiness or dizziness.";
    let rows = format!("s,substance,,Acetone,,\na,,s,99%,\"{long}\",7.77\nb,,s,95%,\"{long}\",7.77");
    project.write("data/items.csv", format!("id,kind,parent,name,hazard,cost\n{rows}"));
    project.run("export bmecat -o sent.xml");
    let text = project.read("sent.xml");
    let document = parse(&text);
    let texts = |name| Vec::from_iter(document.descendants().filter(|it| it.has_tag_name(name)).map(text_of));
    assert_eq!(texts("DESCRIPTION_SHORT"), ["Acetone, 95%", "Acetone, 99%"]);
    assert_eq!(texts("DESCRIPTION_LONG"), vec![format!("hazard: {long}"); 2]);
    assert!(!text.contains("7.77"));
}

#[test]
#[ignore = "needs xmllint and ../shared"]
fn exports_are_valid_against_the_schema() {
    let (handbook, starter) = (Project::example("handbook"), Project::example("starter"));
    for (project, flags) in
        [(&handbook, "--edition usa"), (&handbook, "--edition japan --gross"), (&starter, "")]
    {
        project.run(&format!("export bmecat {flags} {DAY} -o sent.xml"));
        let schema = shared("data/bmecat/bmecat_2005.xsd");
        succeed(
            Command::new("xmllint").args(["--noout", "--schema"]).arg(schema).arg(project.path("sent.xml")),
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_samples_of_other_programs_build() {
    let olivere = ["olivere/new_catalog_12", "olivere/update_products_12", "olivere/update_prices_12"];
    let samples: [(&[&str], &str); 6] = [
        (&olivere, r#"sku="1000" amount="1499.50""#),
        (&["olivere/new_catalog_2005"], r#"amount="1300.90" min_quantity="100""#),
        (&["pilz/converter_fulldata_1.2"], r#"sku="12345" amount="17.50" per="100""#),
        (&["pilz/spec_example_1.01"], r#"sku="54-Charlie-R" status="missing""#),
        (&["naugrimm/document_without_null_values"], r#"sku="3" amount="10.50""#),
        (&["naugrimm/minimal_2005.2"], ""),
    ];
    for (files, price) in samples {
        let project = Project::empty();
        project.write("galley.toml", "format = 1");
        for (number, file) in files.iter().enumerate() {
            project.write(
                &format!("data/{number}.xml"),
                fs::read(shared(&format!("data/bmecat/{file}.xml"))).unwrap(),
            );
        }
        project.run("build --no-pdf --date 2001-03-01");
        assert!(
            price.is_empty() || project.read("out/catalog/master/prices.eur.xml").contains(price),
            "{files:?}"
        );
    }
}
