//! From a person's work in the browser to the printed page.

use std::process::Command;

use crate::browser::Browser;
use crate::content::edit_text;
use crate::server::Server;
use crate::support::{Project, parse, succeed, text_of};

const NEW_NAME: &str = "Acetone (extra dry)";
const DESCRIPTION: &str = "Denatured with 1 % butanone.";

/// What one output says of the three things that are changed.
#[derive(Debug, PartialEq)]
struct Printed {
    has_new_name: bool,
    section_of_pipettes: String,
    has_description: bool,
}

fn in_xml(project: &Project) -> Printed {
    let xml = project.read("out/handbook/us/catalog.en.xml");
    let catalog = parse(&xml);
    let listing = |item| catalog.descendants().find(|node| node.attribute("item") == Some(item)).unwrap();
    let name =
        |node: roxmltree::Node| text_of(node.children().find(|child| child.has_tag_name("Name")).unwrap());
    Printed {
        has_new_name: name(listing("acetone")) == NEW_NAME,
        section_of_pipettes: name(
            listing("L400").ancestors().find(|node| node.has_tag_name("Section")).unwrap(),
        ),
        has_description: text_of(listing("ethanol")).contains(DESCRIPTION),
    }
}

fn in_pdf(project: &Project) -> Printed {
    let pdf = project.path("out/handbook/us/proof.usa.pdf");
    let text = succeed(Command::new("pdftotext").arg("-raw").arg(pdf).arg("-"));
    // The names stand in the contents too, but there with a page number.
    let start = |line: &str| text.find(&format!("{line}\n")).unwrap();
    let sections = ["Analytical Reagents", "Labware"].into_iter();
    let section = sections.rev().find(|name| start(name) < start("Pasteur pipettes"));
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    Printed {
        has_new_name: words.contains(NEW_NAME),
        section_of_pipettes: section.unwrap().to_owned(),
        has_description: words.contains(DESCRIPTION),
    }
}

#[test]
#[ignore = "needs Chromium and pdftotext"]
fn an_edit_a_move_and_a_switch_reach_the_xml_and_the_pdf() {
    let project = Project::example("handbook");
    project.run("build --edition usa");
    let before =
        Printed { has_new_name: false, section_of_pipettes: "Labware".into(), has_description: true };
    assert_eq!([&in_xml(&project), &in_pdf(&project)], [&before; 2]);

    project.add_user("editor");
    let server = Server::start(project);
    let browser = Browser::open(&server, "/");
    browser.sign_in("editor");

    edit_text(&browser, "acetone", "name", NEW_NAME);

    let node = |parent: &str, item: &str| format!("[role=treeitem][data-parent={parent}][data-item={item}]");
    browser.go("/outline?item=L400");
    browser.drag(&node("labware", "L400"), &node("handbook", "analysis"));
    browser.see(&node("analysis", "L400"), "placed");

    browser.go("/suppression?item=C1293");
    browser.click("#fact-description-1");
    browser.see("li.off:has(#fact-description-1) code", "/listing/description[@seq='1']");

    browser.click_text(".top a", "Runs");
    browser.click("#new-build");
    browser.click("[name=edition][value=usa]");
    browser.click("#start-build");
    browser.see("#run-title", "Run 2");
    browser.see("#run-badges", "succeeded");

    let after = Printed {
        has_new_name: true,
        section_of_pipettes: "Analytical Reagents".into(),
        has_description: false,
    };
    assert_eq!([&in_xml(&server.project), &in_pdf(&server.project)], [&after; 2]);
}
