//! A change to the outline means one placement, in the chosen bases, and the screen says what it reached.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::live::{built, small, strings};
use crate::outline::{change, level, printed, refusal, row};
use crate::server::Server;
use crate::support::Project;

fn in_east(server: &Server, change: Value) -> Value {
    server.post("/api/outline/changes", json!({"edition": "germany", "only_base": true, "change": change}))
}

fn open(server: &Server, path: &str) -> Browser {
    let browser = Browser::open(server, path);
    keep_messages(&browser);
    browser
}

/// On a busy machine, a message would otherwise fade before the page has come to rest.
fn keep_messages(browser: &Browser) {
    browser.run("window.setInterval = () => 0");
}

fn at(via: &str, parent: &str, item: &str) -> String {
    format!("{}[data-via='{via}']", row(parent, item))
}

#[test]
fn rows_of_one_placement_survive_a_clone_an_export_and_a_backup() {
    let project = small();
    // Ids may hold the characters that `via` gives a meaning to.
    project.write("data/items.more.csv", "id,kind,parent,name\nA/B \\ C,section,book,More\n");
    let server = Server::start(project);
    change(&server, json!({"do": "place", "item": "acetone", "parent": "A/B \\ C"}));
    change(&server, json!({"do": "exclude", "item": "a1", "parent": "acetone", "via": "A\\/B \\\\ C"}));
    change(&server, json!({"do": "move", "item": "water", "parent": "az", "to": "kits"}));
    let catalog = built(&server, "usa");
    assert_eq!(
        ["a1", "a2", "w1"].map(|item| catalog.matches(&format!("item=\"{item}\"")).count()),
        [1, 2, 1]
    );

    let project = &server.project;
    project.run("clone book copy");
    project.run("build --no-pdf --publication copy --edition usa");
    assert_eq!(project.read("out/copy/west/catalog.en.xml").replace("\"copy\"", "\"book\""), catalog);

    let (exported, restored) = (Project::empty(), Project::empty());
    project.run(&format!("export data --output \"{}\"", exported.path("data").display()));
    exported.write("galley.toml", project.read("galley.toml"));
    project.run(&format!("backup \"{}\"", restored.path("all.zip").display()));
    restored.run("restore all.zip");
    for copy in [exported, restored] {
        copy.run("build --no-pdf --publication book --edition usa");
        assert_eq!(copy.read("out/book/west/catalog.en.xml"), catalog);
    }
}

#[test]
fn what_was_moved_into_a_section_goes_home_when_that_is_deleted_or_retired() {
    let server = Server::start(small());
    let node = json!({"kind": "section", "name": "New"});
    change(&server, json!({"do": "create", "parent": "book", "node": node}));
    for section in ["section-new", "kits"] {
        let moved = change(&server, json!({"do": "move", "item": "water", "parent": "az", "to": section}));
        assert_eq!(printed(&built(&server, "usa"), "az"), ["acetone", "salt"]);
        let removal = json!({"do": "remove", "row": {"table": "items", "item": section}});
        server.post("/api/changes", json!({"from": moved["version"], "operations": [removal]}));
        assert_eq!(printed(&built(&server, "usa"), "az"), ["acetone", "water", "salt"]);
    }
    // A further place does not take it from its home again.
    change(&server, json!({"do": "place", "item": "water", "parent": "book"}));
    assert_eq!(level(&server, "parent=az"), ["acetone", "water", "salt"]);
}

#[test]
fn a_query_for_substances_does_not_bring_back_a_product_that_is_excluded_at_each_place() {
    let server = Server::start(small());
    change(&server, json!({"do": "place", "item": "acetone", "parent": "book"}));
    for via in ["az", "/book"] {
        change(&server, json!({"do": "exclude", "item": "a1", "parent": "acetone", "via": via}));
    }
    change(
        &server,
        json!({"do": "set", "item": "kits", "parent": "book", "select": "substance: id = 'acetone'"}),
    );
    assert_eq!(level(&server, "parent=acetone&via=kits"), ["a1 taken-out", "a2"]);
    assert!(!built(&server, "usa").contains("item=\"a1\""));
}

#[test]
fn an_item_s_own_table_and_a_query_are_taken_back_in_one_base() {
    let project = small();
    project.write("data/items.tables.csv", "id,table\nkits,plain\n");
    project
        .write("data/outline.csv", "publication,item,widgets,select\nbook,kits,sort-rows,grade = 'pure'\n");
    let server = Server::start(project);
    in_east(&server, json!({"do": "set", "item": "kits", "parent": "book", "table": "", "select": ""}));
    assert_eq!(printed(&built(&server, "germany"), "kits"), ["k1", "k2", "k3"]);
    assert!(built(&server, "usa").contains("<tgroup"));
    assert_eq!(level(&server, "parent=kits").len(), 5);
}

#[test]
fn placements_that_multiply_are_refused_in_the_workbench_and_in_a_file() {
    const LEVELS: usize = 30;
    let project = small();
    let items = (1..=LEVELS).map(|n| format!("s{n}x,section,s{}x\nt{n}x,section,s{}x\n", n - 1, n - 1));
    project.write(
        "data/items.deep.csv",
        format!("id,kind,parent\ns0x,section,book\n{}", String::from_iter(items)),
    );
    let server = Server::start(project);
    let doubling = |n: usize| json!({"do": "place", "item": format!("s{n}x"), "parent": format!("t{n}x")});
    (2..=10).rev().for_each(|n| drop(change(&server, doubling(n))));
    assert_eq!(refusal(&server, doubling(1)), "outline-too-large");

    let rows = String::from_iter((11..=LEVELS).map(|n| format!("book,s{n}x,t{n}x\n")));
    server.project.write("data/outline.csv", format!("publication,item,parent\n{rows}"));
    let output = server.project.command("build --no-pdf --edition usa").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("64 levels or 200000 nodes"), "{output:?}");
}

#[test]
fn the_preview_has_a_cross_reference_only_if_the_catalog_has() {
    let project = small();
    project.replace("galley.toml", "root = ", "xrefs = [\"synonym\"]\nroot = ");
    project.replace("data/facts.csv", "w1,", "water,synonym,1,,,Oxidane\nw1,");
    let server = Server::start(project);
    let has_it = || {
        let preview = server.get("/api/listing?item=water");
        [preview["catalog"].as_str().unwrap(), &built(&server, "usa")]
            .map(|it| it.contains("<Name>Oxidane</Name><See>"))
    };
    change(&server, json!({"do": "move", "item": "water", "parent": "az", "to": "kits"}));
    assert_eq!(has_it(), [true, true]);
    change(&server, json!({"do": "set", "item": "az", "parent": "book", "sort": "manual"}));
    assert_eq!(has_it(), [false, false]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_change_at_a_second_placement_holds_there_alone() {
    let server = Server::start(small());
    change(&server, json!({"do": "place", "item": "acetone", "parent": "kits"}));
    let browser = open(&server, "/outline?item=acetone&parent=kits");
    browser.choose("#sort", "manual");
    browser.click(&format!("{} .tree-twist", row("kits", "acetone")));
    let second = |item| at("/book/kits", "acetone", item);
    browser.click(&second("a1"));
    browser.click("#down");
    browser.see(".toast", "Moved a1 within Kits › Acetone, in all bases.");
    browser.click("#add");
    browser.choose("dialog select", "text");
    browser.fill("dialog textarea", "Only here");
    browser.click_text("dialog button", "Add");
    browser.see(&second("text-only-here"), "Only here");
    browser.expect_refusal(422);
    browser.click(&second("a2"));
    browser.click("#exclude");
    browser.see(".toast", "Excluded a2 under Kits › Acetone, in all bases.");
    browser.reload();
    browser.see(&format!("{}[aria-selected=true]", second("a2")), "excluded");
    browser.screenshot("outline-second-placement");
    browser.check_phone("outline-second-placement");
    assert_eq!(level(&server, "parent=acetone&via=kits"), ["a2 excluded", "a1", "text-only-here"]);
    assert_eq!(printed(&built(&server, "usa"), "acetone"), ["a1", "a2"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_change_says_which_bases_it_reached_and_a_clone_stays_chosen() {
    let server = Server::start(small());
    in_east(&server, json!({"do": "move", "item": "water", "parent": "az", "to": "kits"}));
    let browser = open(&server, "/outline?edition=usa&item=w1");
    browser.expect_refusal(422);
    browser.click("#exclude");
    browser.see(".toast", "only in west. Nothing changed in east, where the outline differs here.");
    browser.click("#exclude");
    browser.click(&row("az", "water"));
    browser.click("#move");
    browser.click(&row("book", "kits"));
    browser.click_text("#carried button", "Put inside");
    browser.see(".toast", "Moved Aqua to Kits, in all bases.");
    assert_eq!(printed(&built(&server, "germany"), "kits"), ["k1", "k2", "k3", "water"]);
    browser.click("#remove");
    browser.see(".toast", "Aqua is back at home.");

    browser.click("#clone");
    browser.fill("dialog input", &format!("pocket{}", key::ENTER));
    browser.wait("document.querySelector('#choice-publication')?.value === 'pocket'");
    browser.choose("#base", "one");
    browser.click_text("nav a", "Suppression");
    browser.see("h1", "Suppression");
    browser.click_text("nav a", "Outline");
    browser.see("h1", "Outline");
    browser.reload();
    keep_messages(&browser);
    browser.click(&row("book", "kits"));
    browser.click("#exclude");
    browser.see(".toast", "only in west");
    let queries = ["publication=pocket", "publication=pocket&edition=germany", "publication=book"];
    let kits = queries.map(|query| level(&server, &format!("parent=book&{query}")).remove(1));
    assert_eq!(kits, ["kits excluded", "kits", "kits"]);
}

#[test]
#[ignore = "needs Chromium"]
fn late_and_repeated_actions_do_what_was_meant() {
    let server = Server::start(small());
    let browser = open(&server, "/outline?item=k3");
    browser.double_click("#up");
    browser.see(".toast", "Moved Kit three");
    assert_eq!(level(&server, "parent=kits"), ["k1", "k3", "k2"]);
    browser.hold_answers();
    (0..2).for_each(|_| browser.run("document.querySelector('#down').click()").as_null().unwrap());
    browser.release_answers();
    browser.see(&format!("{}[aria-posinset='3']", row("kits", "k3")), "");
    browser.gone(".toast.failure");

    browser.expect_refusal(422);
    for item in ["k1", "k2"] {
        browser.click(&row("kits", item));
        browser.press(&[key::DELETE]);
        browser.see(&row("kits", item), "excluded");
    }
    browser.set_offline(true);
    browser.press(&[key::CONTROL, "z"]);
    browser.see(".toast.failure", "does not answer");
    browser.set_offline(false);
    browser.press(&[key::CONTROL, "z"]);
    browser.see(".toast", "Undone");
    assert_eq!(level(&server, "parent=kits"), ["k1 excluded", "k2", "k3"]);

    browser.click(&row("kits", "k1"));
    browser.press(&[key::CONTROL, "x"]);
    browser.click(&row("book", "az"));
    browser.press(&[key::CONTROL, "v"]);
    browser.see(&row("az", "k1"), "excluded");
    browser.see(".toast", "It is still excluded.");
}

#[test]
#[ignore = "needs Chromium"]
fn the_query_dialog_says_what_prints_keeps_what_is_typed_and_shows_a_conflict() {
    let server = Server::start(small());
    for item in ["acetone", "water"] {
        change(&server, json!({"do": "exclude", "item": item, "parent": "az"}));
    }
    let browser = open(&server, "/outline?item=kits");
    browser.click("#query");
    browser.fill("dialog [name=filter]", "grade = 'pure'");
    browser.see("dialog [role=status]", "It finds 2 items now, and none of them will print in west.");
    browser.choose("dialog [name=entity]", "substance");
    assert_eq!(browser.text("dialog [name=filter]"), "substance: grade = 'pure'");
    browser.choose("dialog [name=entity]", "product");

    change(&server, json!({"do": "set", "item": "kits", "parent": "book", "select": "grade = 'coarse'"}));
    browser.expect_refusal(409);
    browser.click_text("dialog button", "Save");
    browser.see("dialog .notice", "Theirs: grade = 'coarse'Yours: grade = 'pure'");
    browser.screenshot("outline-query-conflict");
    browser.check_phone("outline-query-conflict");
    browser.click_text("dialog button", "Save");
    browser.see("#node code", "grade = 'pure'");
    browser.click(&format!("{} .tree-twist", row("book", "kits")));
    browser.see(&row("kits", "a1"), "excluded elsewhere");
}

#[test]
#[ignore = "needs Chromium"]
fn the_tree_finds_marks_and_explains_and_a_text_prints_as_typed() {
    let server = Server::start(Project::example("handbook"));
    let browser = open(&server, "/outline?edition=germany");
    let is_in_view = "((row, tree) => row.top >= tree.top && row.bottom <= tree.bottom)(
        ...['#tree > [aria-selected=true]', '#tree'].map((it) => document.querySelector(it).getBoundingClientRect()))";
    browser.expect_refusal(422);
    for (typed, item) in [
        ("C1532-1L", "C1532"),
        ("Toluene", "toluene"),
        ("permanganate", "permanganate"),
        ("benzene", "benzene"),
    ] {
        browser.fill("#find input", &format!("{typed}{}", key::ENTER));
        browser.see(&format!("[data-item='{item}'][aria-selected=true]"), "");
        browser.wait(is_in_view);
    }
    browser.see(&row("chemicals", "benzene"), "restricted");
    browser.press(&[key::RIGHT]);
    browser.press(&[key::DOWN]);
    for pane in ["#node", "#proof"] {
        browser.see(pane, "restricted in every country of the base, as it belongs to the substance Benzol");
    }
    browser.screenshot("outline-restricted");
    browser.click(&row("chemicals", "permanganate"));
    browser.see("#proof", "It is restricted in CH.");

    browser.click(&row("handbook", "labware"));
    browser.click("#add");
    browser.choose("dialog select", "text");
    browser.fill("dialog textarea", "Read the <SDS> & label.\n\nKeep dry.");
    browser.click_text("dialog button", "Add");
    browser.see("#node", "text-read");
    let catalog = server.get("/api/listing?item=text-read-the-sds-label-keep")["catalog"].to_string();
    assert!(catalog.contains("<p>Read the &lt;SDS&gt; &amp; label.</p><p>Keep dry.</p>"), "{catalog}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_switch_holds_in_the_chosen_bases_and_asks_before_it_goes_through_the_publication() {
    let server = Server::start(small());
    let browser = open(&server, "/suppression?edition=germany&item=a1");
    browser.click("#fact-description-2");
    browser.see(".toast", "in all bases");
    browser.choose("#base", "one");
    browser.click("#fact-description-2");
    browser.see(".toast", "Switched on description, only in east.");
    browser.see("li:has(#fact-description-2:checked)", "off in west");
    browser.screenshot("suppression-bases");
    browser.check_phone("suppression-bases");
    assert_eq!(["usa", "germany"].map(|edition| built(&server, edition).contains("Dry.")), [false, true]);

    browser.go("/suppression?publication=book&edition=usa&item=water");
    browser.choose("#fact-name-1-scope", "publication");
    browser.click("#fact-name-1");
    browser.see("dialog", "It would go from 9 of the 13 listings of usa.");
    browser.press(&[key::ESCAPE]);
    browser.gone("dialog");
    assert_eq!(strings(&server.get("/api/suppressions")["suppressions"], "base"), ["west"]);
}
