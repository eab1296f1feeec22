//! The tree, and changes to it.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::live::{built, small, strings};
use crate::server::Server;
use crate::support::{Project, parse};

pub fn change(server: &Server, change: Value) -> Value {
    server.post("/api/outline/changes", json!({"change": change}))
}

pub fn refusal(server: &Server, change: Value) -> String {
    server.send("POST", "/api/outline/changes", Some(json!({"change": change}))).code()
}

/// Each child, with why it is left out.
pub fn level(server: &Server, query: &str) -> Vec<String> {
    let children = &server.get(&format!("/api/outline?{query}"))["children"];
    let pairs = strings(children, "item").into_iter().zip(strings(children, "left_out"));
    pairs.map(|(item, why)| format!("{item} {why}").trim().to_owned()).collect()
}

/// The children of an item's first listing in a catalog.
pub fn printed(catalog: &str, parent: &str) -> Vec<String> {
    let document = parse(catalog);
    let parent = document.descendants().find(|it| it.attribute("item") == Some(parent));
    parent
        .iter()
        .flat_map(|it| it.children())
        .filter_map(|it| Some(it.attribute("item")?.to_owned()))
        .collect()
}

#[test]
fn a_level_is_in_the_order_of_the_catalog_in_each_language_and_comes_in_pages() {
    let server = Server::start(Project::example("handbook"));
    server.project.run("build --no-pdf --edition germany --edition japan");
    for (edition, file) in [("germany", "europe/catalog.de.xml"), ("japan", "japan/catalog.ja.xml")] {
        let query = format!("/api/outline?edition={edition}&parent=chemicals");
        let whole = server.get(&query);
        let children = whole["children"].as_array().unwrap();
        let listings = children
            .iter()
            .filter(|it| it["left_out"].is_null() && it["as"] == "full" && it["kind"] != "xref");
        let expected = printed(&server.project.read(&format!("out/handbook/{file}")), "chemicals");
        assert!(expected.len() > 20);
        assert_eq!(strings(&listings.cloned().collect(), "item"), expected);

        assert_eq!(server.get(&format!("{query}&offset=7&limit=5"))["children"], json!(children[7..12]));
        let around =
            server.get(&format!("{query}&limit=4&around={}", children[20]["item"].as_str().unwrap()));
        assert_eq!([&around["offset"], &around["total"]], [18, children.len()]);
        assert_eq!(server.get(&format!("{query}&offset=99999"))["children"], json!([]));
    }
    assert_eq!(
        server.get("/api/outline/path?item=C1293")["path"],
        json!(["handbook", "chemicals", "ethanol", "C1293"])
    );
    assert_eq!(server.get("/api/outline/path?item=cover")["path"], json!([]));
}

#[test]
fn a_moved_product_keeps_its_hazard_and_moving_it_back_leaves_no_trace() {
    let project = small();
    project.replace("data/facts.csv", "w1,", "salt,hazard,1,,,Stings\nw1,");
    let server = Server::start(project);
    let before = built(&server, "usa");
    change(&server, json!({"do": "move", "item": "s1", "parent": "salt", "to": "water"}));
    assert_eq!(level(&server, "parent=az"), ["acetone", "water", "salt emptied"]);
    assert_eq!(level(&server, "parent=salt"), ["s1 moved"]);
    assert_eq!(level(&server, "parent=water&edition=germany"), ["s1 restricted", "w1"]);
    let catalog = built(&server, "usa");
    assert_eq!(printed(&catalog, "water"), ["s1", "w1"]);
    assert!(catalog.contains("Stings"));

    change(&server, json!({"do": "move", "item": "s1", "parent": "water", "to": "acetone"}));
    assert_eq!(level(&server, "parent=water"), ["w1"]);
    let unsynced = server.get("/api/outline/sync");
    assert_eq!(unsynced["moved"]["first"], json!([{"item": "s1", "from": "water", "to": "acetone"}]));
    assert_eq!(server.get("/api/outline/sync"), unsynced);
    change(&server, json!({"do": "move", "item": "s1", "parent": "acetone", "to": "salt"}));
    assert_eq!(built(&server, "usa"), before);
}

#[test]
fn any_series_of_moves_gives_the_order_that_was_asked_for() {
    let server = Server::start(small());
    change(&server, json!({"do": "place", "item": "water", "parent": "kits", "before": "k2"}));
    let (mut order, mut chance) = (vec!["k1", "water", "k2", "k3"], fastrand::Rng::with_seed(8));
    for round in 0..30 {
        // At first always into the same gap, until halving has to give way to renumbering.
        let (from, to) = if round < 12 { (3, 1) } else { (chance.usize(..4), chance.usize(..4)) };
        let item = order.remove(from);
        change(
            &server,
            json!({"do": "move", "item": item, "parent": "kits", "to": "kits", "before": order.get(to)}),
        );
        order.insert(to, item);
        assert_eq!(level(&server, "parent=kits"), order);
    }
    assert_eq!(printed(&built(&server, "usa"), "kits"), order);
}

#[test]
fn an_exclusion_holds_in_all_bases_or_in_one_and_overrides_a_file() {
    let project = small();
    project.write("data/outline.csv", "publication,item,base,exclude\nbook,k3,east,yes\n");
    let server = Server::start(project);
    let in_east = |what: &str, item: &str, only_base: bool| {
        let change = json!({"do": what, "item": item, "parent": "kits"});
        server.post(
            "/api/outline/changes",
            json!({"edition": "germany", "only_base": only_base, "change": change}),
        );
    };
    in_east("exclude", "k1", false);
    in_east("include", "k1", true);
    in_east("exclude", "k2", true);
    in_east("include", "k3", false);
    assert_eq!(level(&server, "parent=kits&edition=germany"), ["k1", "k2 excluded", "k3"]);
    assert_eq!(printed(&built(&server, "germany"), "kits"), ["k1", "k3"]);
    assert_eq!(printed(&built(&server, "usa"), "kits"), ["k2", "k3"]);
}

#[test]
fn new_nodes_print_in_their_own_publication_and_a_clone_takes_earlier_changes_along() {
    let server = Server::start(small());
    change(&server, json!({"do": "exclude", "item": "k1", "parent": "kits"}));
    server.post("/api/publications", json!({"from": "book", "to": "short"}));
    assert_eq!(strings(&server.get("/api/publications")["publications"], "name"), ["book", "short"]);
    let create = |node: Value| {
        change(&server, json!({"do": "create", "parent": "kits", "before": "k2", "node": node}))
    };
    let text = json!({"kind": "text", "text": "Read <this> & that"});
    assert_eq!(create(text.clone())["item"], "text-read-this-that");
    assert_eq!(create(text)["item"], "text-read-this-that-2");
    create(json!({"kind": "image", "file": "kit.png", "caption": "A kit"}));
    create(json!({"kind": "xref", "name": "Propanone", "target": "acetone"}));
    change(&server, json!({"do": "place", "item": "water", "parent": "kits", "as": "xref"}));

    let catalog = built(&server, "usa");
    assert_eq!(
        printed(&catalog, "kits"),
        ["text-read-this-that", "text-read-this-that-2", "image-kit-png", "k2", "k3"]
    );
    for text in
        ["Read &lt;this&gt; &amp; that", "<Caption>A kit", "<Name>Propanone</Name><See>Acetone", "<See>Aqua"]
    {
        assert!(catalog.contains(text), "{text}");
    }
    server.project.run("build --no-pdf --publication short --edition usa");
    assert_eq!(printed(&server.project.read("out/short/west/catalog.en.xml"), "kits"), ["k2", "k3"]);
}

#[test]
fn sort_table_and_query_are_set_and_unset() {
    let server = Server::start(small());
    let set = |item: &str, key: &str, value: &str| {
        change(&server, json!({"do": "set", "item": item, "parent": "book", key: value}))
    };
    let before = built(&server, "usa");
    set("az", "sort", "manual");
    assert_eq!(level(&server, "parent=az&edition=germany"), ["acetone", "water", "salt emptied"]);
    set("az", "sort", "alphabetical");
    assert_eq!(level(&server, "parent=az&edition=germany"), ["acetone", "salt emptied", "water"]);

    set("kits", "select", "grade = \"pure\"");
    assert_eq!(level(&server, "parent=kits"), ["a1", "k1", "k2", "k3", "w1"]);
    change(&server, json!({"do": "exclude", "item": "w1", "parent": "kits"}));
    assert_eq!(printed(&built(&server, "usa"), "kits"), ["a1", "k1", "k2", "k3"]);
    change(&server, json!({"do": "include", "item": "w1", "parent": "kits"}));
    set("kits", "table", "plain");
    assert!(built(&server, "usa").contains("<tgroup"));
    assert!(
        server.get("/api/listing?item=w1&parent=kits")["catalog"].as_str().unwrap().contains("Kit three")
    );
    set("kits", "table", "");
    set("kits", "select", "");
    assert_eq!(built(&server, "usa"), before);
}

#[test]
fn what_cannot_be_printed_is_refused_and_nothing_is_stored() {
    let server = Server::start(small());
    change(&server, json!({"do": "place", "item": "kits", "parent": "az"}));
    let version = server.get("/api/outline")["version"].clone();
    let cases = [
        (json!({"do": "move", "item": "az", "parent": "book", "to": "kits"}), "invalid-placement"),
        (json!({"do": "place", "item": "acetone", "parent": "water"}), "invalid-placement"),
        (json!({"do": "place", "item": "a1", "parent": "acetone"}), "invalid-placement"),
        (json!({"do": "place", "item": "nobody", "parent": "az"}), "unknown-item"),
        (
            json!({"do": "move", "item": "salt", "parent": "az", "to": "az", "before": "water"}),
            "filed-by-name",
        ),
        (json!({"do": "move", "item": "k1", "parent": "kits", "to": "kits", "before": "a1"}), "not-placed"),
        (json!({"do": "exclude", "item": "a1", "parent": "water"}), "not-placed"),
        (json!({"do": "remove", "item": "a1", "parent": "acetone"}), "not-placed"),
        (json!({"do": "set", "item": "az", "parent": "book", "table": "fancy"}), "unknown-table-type"),
        (json!({"do": "set", "item": "az", "parent": "book", "select": "grade ="}), "invalid-filter"),
        (json!({"do": "create", "parent": "az", "node": {"kind": "section", "name": " "}}), "invalid-value"),
    ];
    for (change, code) in cases {
        assert_eq!(refusal(&server, change.clone()), code, "{change}");
    }
    assert_eq!(server.get("/api/outline")["version"], version);

    let from_the_same = |before: &str| {
        let change = json!({"do": "move", "item": "k3", "parent": "kits", "to": "kits", "before": before});
        server.send("POST", "/api/outline/changes", Some(json!({"from": version, "change": change}))).status
    };
    assert_eq!([from_the_same("k1"), from_the_same("k2")], [200, 409]);
}

#[test]
fn neither_a_raw_row_nor_an_undo_can_break_the_publication() {
    let server = Server::start(small());
    change(&server, json!({"do": "place", "item": "kits", "parent": "az"}));
    let removal = change(&server, json!({"do": "remove", "item": "kits", "parent": "az"}));
    let from = &change(&server, json!({"do": "place", "item": "az", "parent": "kits"}))["version"];
    let undo = format!("/api/changes/{}/undo", removal["change"]);
    assert_eq!(server.send("POST", &undo, Some(json!({}))).code(), "invalid-placement");
    let rows = [
        (
            json!({"table": "outline", "publication": "book", "item": "salt", "parent": "a1"}),
            "invalid-placement",
        ),
        (
            json!({"table": "suppressions", "publication": "book", "xpath": "/listing/["}),
            "invalid-suppression",
        ),
    ];
    for (row, code) in rows {
        let body = json!({"from": from, "operations": [{"do": "set", "row": row}]});
        assert_eq!(server.send("POST", "/api/changes", Some(body)).code(), code);
    }
}

pub fn row(parent: &str, item: &str) -> String {
    format!("[role=treeitem][data-parent='{parent}'][data-item='{item}']")
}

#[test]
#[ignore = "needs Chromium"]
fn the_tree_is_arranged_by_keyboard() {
    let server = Server::start(small());
    let browser = Browser::open(&server, "/outline");
    browser.see("#node", "Book");
    for key in [key::END, key::RIGHT, key::DOWN] {
        browser.press(&[key]);
    }
    browser.see("#node", "Kit one");
    browser.press(&[key::ALT, key::DOWN]);
    browser.wait(&format!("document.querySelector(\"{}\").ariaPosInSet === '2'", row("kits", "k1")));
    browser.press(&[key::CONTROL, "x"]);
    browser.press(&["/"]);
    browser.fill("input[type=search]", "aqua");
    browser.press(&[key::ENTER]);
    browser.see("#node", "Aqua");
    browser.press(&[key::CONTROL, "v"]);
    browser.see(&row("water", "k1"), "placed");
    browser.expect_refusal(422);
    browser.press(&[key::DELETE]);
    browser.see("#proof", "does not print under");
    browser.press(&[key::CONTROL, "z"]);
    browser.gone(&format!("{}.left-out", row("water", "k1")));
    assert_eq!(level(&server, "parent=kits"), ["k2", "k1 moved", "k3"]);
    assert_eq!(printed(&built(&server, "usa"), "water"), ["k1", "w1"]);
}

#[test]
#[ignore = "needs Chromium"]
fn nodes_are_dragged_added_and_filled_by_mouse() {
    let server = Server::start(Project::example("handbook"));
    let browser = Browser::open(&server, "/outline?item=L400");
    browser.drag(&row("labware", "L400"), &row("handbook", "analysis"));
    browser.see(&row("analysis", "L400"), "placed");
    browser.click(&row("analysis", "eluents"));
    browser.click(&format!("{} .tree-twist", row("analysis", "eluents")));
    browser.see("#node", "Solvents for HPLC");
    browser.screenshot("workbench-outline");

    browser.click(&row("handbook", "handbook").replace("parent='handbook'", "parent=''"));
    browser.click("#add");
    browser.choose("dialog select", "section");
    browser.fill("dialog [name=name]", "Refrigerated");
    browser.screenshot("outline-add");
    browser.click_text("dialog button", "Add");
    browser.see("#node", "Refrigerated");
    browser.click("#query");
    browser.choose("dialog [aria-label=Property]", "storage.high");
    browser.choose("dialog [aria-label=Test]", "is at most");
    browser.fill("dialog [aria-label=Value]", "8");
    browser.see("dialog [role=status]", "It finds");
    browser.screenshot("outline-query");
    browser.click_text("dialog button", "Save");
    browser.see("#node code", "storage.high <= 8");
    assert!(!level(&server, "parent=section-refrigerated").is_empty());

    browser.click("#sync");
    browser.see("dialog", "never been synced");
    browser.screenshot("outline-sync");
    browser.press(&[key::ESCAPE]);
    browser.click("#clone");
    browser.fill("dialog input", "pocket");
    browser.press(&[key::ENTER]);
    browser.wait("document.querySelector('#choice-publication')?.value === 'pocket'");
    browser.see(&row("handbook", "section-refrigerated"), "query");
    browser.screenshot("outline-clone");
}
