//! BMEcat from other programs loads, and what Galley exports is valid and reads back.

mod reading;
mod round_trip;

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

/// Checks the project's sent.xml.
fn assert_valid(project: &Project) {
    let schema = shared("data/bmecat/bmecat_2005.xsd");
    succeed(Command::new("xmllint").args(["--noout", "--schema"]).arg(schema).arg(project.path("sent.xml")));
}

#[test]
fn bmecat_export_per() {
    let (project, recipient) = (Project::empty(), Project::empty());
    project.write("galley.toml", "format = 1");
    project.write("data/items.csv", "id,name\ncable,Cable\nscrew,Screw");
    project.write("data/packages.csv", "sku,item,size,unit\nRING,cable,50,m\nBOX,screw,200,pieces");
    project
        .write("data/prices.csv", "sku,currency,amount,per\nRING,EUR,39.50,100 m\nBOX,EUR,5.80,100 pieces");
    project.run("export bmecat -o sent.xml");
    let text = project.read("sent.xml");
    let document = parse(&text);
    let orders = document.descendants().filter(|it| it.has_tag_name("PRODUCT_ORDER_DETAILS"));
    let orders: Vec<_> =
        orders.map(|order| Vec::from_iter(order.children().map(text_of)).join(" ")).collect();
    assert_eq!(orders, ["C62 MTR 50 2", "PK C62 200 0.5"]);

    recipient.write("galley.toml", "format = 1");
    recipient.write("data/sent.xml", &text);
    recipient.run("build --no-pdf");
    let prices = recipient.read("out/catalog/master/prices.eur.xml");
    assert!(prices.contains(">€5.80/100 pcs<") && prices.contains(">€39.50/100 m<"), "{prices}");

    for per in ["kg", "100"] {
        project.write("data/prices.csv", format!("sku,currency,amount,per\nRING,EUR,1,\nBOX,EUR,5.80,{per}"));
        let refusal = project.command("export bmecat -o sent.xml").output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&refusal).contains("error[not-exportable]: `BOX`"), "{per}");
    }
}

#[test]
fn a_text_that_looks_like_html_is_still_text_after_an_export_and_a_load() {
    let (project, recipient) = (Project::empty(), Project::empty());
    let description = "Prints <b>tags</b> &amp; entities";
    project.write("galley.toml", "format = 1");
    project.write("data/items.csv", format!("id,name,description\na,Labeller,{description}"));
    project.run("export bmecat -o sent.xml");
    recipient.write("galley.toml", "format = 1");
    recipient.write("data/sent.xml", project.read("sent.xml"));
    recipient.run("build --no-pdf");
    assert!(
        text_of(parse(&recipient.read("out/catalog/master/catalog.en.xml")).root()).contains(description)
    );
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
        assert_valid(project);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_samples_of_other_programs_build() {
    let olivere = ["olivere/new_catalog_12", "olivere/update_products_12", "olivere/update_prices_12"];
    let samples: [(&[&str], &str); 6] = [
        (&olivere, r#"sku="1000" amount="1499.50""#),
        (&["olivere/new_catalog_2005"], r#"amount="1300.90" min_quantity="100""#),
        (&["pilz/converter_fulldata_1.2"], r#"sku="12345" amount="17.50" per="2500 pcs""#),
        (&["pilz/spec_example_1.01"], r#"sku="54-Charlie-R" amount="8.00""#),
        (&["naugrimm/document_without_null_values"], r#"sku="3" amount="10.50""#),
        (&["naugrimm/minimal_2005.2"], ""),
    ];
    for (files, price) in samples {
        let project = Project::empty();
        let has_only_purchase_prices = files[0].starts_with("olivere");
        let chosen = "data.bmecat.gap_before = ['data/1.xml', 'data/2.xml']\n\
            publications.catalog.editions.eur.price_lists = ['net_customer']";
        project.write(
            "galley.toml",
            format!("format = 1\n{}", if has_only_purchase_prices { chosen } else { "" }),
        );
        for (number, file) in files.iter().enumerate() {
            project.write(
                &format!("data/{number}.xml"),
                fs::read(shared(&format!("data/bmecat/{file}.xml"))).unwrap(),
            );
        }
        let year = if files[0].starts_with("pilz") { 2000 } else { 2001 };
        let build = format!("build --no-pdf --date {year}-03-01");
        if price.is_empty() {
            // This sample has no product, so it loads and has nothing to print.
            project.run("load");
            let refusal = project.command(&build).output().unwrap().stderr;
            assert!(String::from_utf8_lossy(&refusal).contains("error[empty-catalog]"));
            continue;
        }
        project.run(&build);
        assert!(project.read("out/catalog/master/prices.eur.xml").contains(price), "{files:?}");
    }
}
