//! Independent tools agree with what a build writes.

use std::process::Command;

use crate::support::{Project, parse, repository, shared, succeed};

/// The path at which Debian's docbook-xml installs the DTD of the exchange table model.
const EXCHANGE_MODEL: &str = "/usr/share/xml/docbook/schema/dtd/4.5/soextblx.dtd";

#[test]
#[ignore = "needs ../shared and Python"]
fn the_checker_finds_no_difference_in_the_workload() {
    let project = Project::workload(400);
    project.run("build --no-pdf");
    for edition in ["usa", "germany", "japan"] {
        let verdict =
            succeed(Command::new(shared("tools/check-handbook")).arg(project.path("")).arg(edition));
        assert!(verdict.contains(" 0 differences"), "{verdict}");
    }
}

#[test]
#[ignore = "needs xmllint"]
fn xmllint_finds_every_file_valid() {
    let project = Project::example("handbook");
    project.run("build");
    let files: Vec<_> = project.names("out").into_iter().filter(|file| file.ends_with(".xml")).collect();
    for kind in ["catalog", "prices", "tabs", "front", "pages", "index"] {
        assert!(files.iter().any(|file| file.contains(&format!("/{kind}."))), "there is no {kind} file");
    }
    succeed(
        Command::new("xmllint")
            .args(["--valid", "--noout"])
            .args(files.iter().map(|file| project.path(file))),
    );
}

#[test]
#[ignore = "needs xmllint and Debian's docbook-xml"]
fn tables_keep_to_the_oasis_exchange_model() {
    let project = Project::example("handbook");
    project.run("build --no-pdf --edition usa");
    let xml = project.read("out/handbook/us/catalog.en.xml");
    let document = parse(&xml);
    let tables: Vec<_> =
        document.descendants().filter(|it| it.has_tag_name("table")).map(|it| &xml[it.range()]).collect();
    assert!(tables.len() > 10);

    // Only what goes inside a cell, and the attributes that catalog.dtd names as Galley's own.
    let content =
        "Name Key Image Caption Field Package PriceRef Link i b sub sup br p ul ol li title".split(' ');
    let attributes =
        ["sku", "name", "type", "value", "file", "target"].map(|it| format!("{it} CDATA #IMPLIED")).join(" ");
    let declarations: String =
        content.clone().map(|it| format!("<!ELEMENT {it} ANY><!ATTLIST {it} {attributes}>")).collect();
    let node = "id ID #IMPLIED item CDATA #IMPLIED sort CDATA #IMPLIED placement CDATA #IMPLIED";
    let file = format!(
        "<!DOCTYPE tables [
           <!ENTITY % tbl.entry.mdl '#PCDATA | {}'> <!ENTITY % tbl.table-titles.mdl 'title?,'>
           <!ENTITY % model SYSTEM '{EXCHANGE_MODEL}'> %model;
           <!ELEMENT tables (table+)> {declarations}
           <!ATTLIST row {node} of CDATA #IMPLIED role CDATA #IMPLIED>
           <!ATTLIST entry {node}> <!ATTLIST colspec role CDATA #IMPLIED>
         ]><tables>{}</tables>",
        Vec::from_iter(content).join(" | "),
        tables.concat()
    );
    project.write("tables.xml", file);
    succeed(Command::new("xmllint").args(["--valid", "--noout"]).arg(project.path("tables.xml")));
}

#[test]
#[ignore = "needs xsltproc and xmllint"]
fn the_built_in_stylesheet_gives_the_same_in_xsltproc() {
    let project = Project::example("handbook");
    project.run("build --no-pdf --edition germany");
    let catalog = project.read("out/handbook/europe/catalog.de.xml");
    let document = parse(&catalog);
    let listings = document
        .descendants()
        .filter(|it| it.has_attribute("item") && !["row", "entry"].contains(&it.tag_name().name()));
    let items: Vec<_> = listings
        .filter_map(|it| it.attribute("item"))
        .chain(["table-salt", "cover", "introduction"])
        .collect();
    assert!(items.len() > 100);
    let canonical = |xml: &str| {
        project.write("result.xml", xml);
        succeed(Command::new("xmllint").arg("--c14n").arg(project.path("result.xml")))
    };
    for item in items {
        let [input, ours] = ["tables", "retag"]
            .map(|stage| project.json(&format!("show {item} --edition germany --stage {stage}")));
        project.write("listing.xml", input["xml"].as_str().unwrap());
        let sheet = repository().join("pipeline/plan/styles/publish.xsl");
        let theirs = succeed(Command::new("xsltproc").arg(sheet).arg(project.path("listing.xml")));
        // Galley adds the marks of required facts after the stylesheet has run.
        let ours = ours["xml"].as_str().unwrap().replace("<?required hazard?>", "");
        assert_eq!(canonical(&ours), canonical(&theirs), "{item}");
    }
}

#[test]
#[ignore = "needs poppler"]
fn a_formula_in_a_running_head_needs_no_other_font() {
    let project = Project::example("handbook");
    project.run("build --edition usa");
    let text = succeed(Command::new("pdftotext").arg(project.path("out/handbook/us/proof.usa.pdf")).arg("-"));
    assert!(text.contains("AgNO") && !text.contains('₃'));
}

#[test]
#[ignore = "needs poppler"]
fn a_price_per_square_metre_can_be_copied_as_typed() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1");
    project.write("data/items.csv", "id,name\na,Tile");
    project.write("data/prices.csv", "sku,currency,amount,per\na,EUR,12,m²");
    project.run("build --strict");
    let text =
        succeed(Command::new("pdftotext").arg(project.path("out/catalog/master/proof.eur.pdf")).arg("-"));
    assert!(text.contains("€12.00/m²"), "{text}");
}
