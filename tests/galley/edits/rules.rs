//! What wins, what is flagged, what conflicts and what is refused.

use galley_editing::edits::{Cause, Operation, Refusal, Version, WrittenRows, origins};
use galley_store::Scope;
use galley_store::testing::TestDatabase;
use serde_json::json;

use super::editor::{Editor, codes, fact, item, package, row, set};
use crate::support::Project;

galley_store::on_each_database!(
    a_persons_value_wins_and_is_flagged_when_the_loaded_one_changes,
    a_stale_save_is_a_conflict_with_both_sides,
    of_several_saves_at_once_one_wins,
    an_overtaken_undo_is_a_conflict,
    a_save_does_not_wait_for_a_load_and_a_snapshot_does_not_see_it,
    edits_outlive_their_item,
    an_older_store_is_upgraded_and_newer_edits_are_refused,
    each_value_has_its_origin,
);

const ITEMS: &str =
    "id,kind,parent,name,hazard\ns,section,,Bolts,\nt,section,,Nuts,\na,,s,Hex,Sharp\nb,,s,Eye,\n";
const NONE: [&str; 0] = [];

fn bolts(database: TestDatabase) -> Editor {
    let files = [("items.csv", ITEMS), ("packages.csv", "sku,item,size\nA-1,a,1\nA-2,a,2\n")];
    Editor::new(database, "[facts.cas]\ncheck = 'cas'", &files)
}

fn on_sqlite() -> Editor {
    bolts(TestDatabase::sqlite().unwrap())
}

fn rename(id: &str, name: &str) -> Operation {
    set(fact(id, "name"), "value", name)
}

fn a_persons_value_wins_and_is_flagged_when_the_loaded_one_changes(database: TestDatabase) {
    let (editor, name, hazard) = (bolts(database), fact("a", "name"), fact("a", "hazard"));
    editor.save(&[rename("a", "Hex bolt"), Operation::Remove { row: hazard.clone() }]);
    assert_eq!(editor.reload("items.csv", &ITEMS.replace("Eye", "Ring")), NONE);
    assert_eq!((editor.value(&name).unwrap(), editor.value(&hazard)), ("Hex bolt".to_owned(), None));

    assert_eq!(
        editor.reload("items.csv", &ITEMS.replace("Hex,Sharp", "Screw,Toxic")),
        ["changed-beneath-edit"; 2]
    );
    let repeated = editor.load().unwrap().to_string();
    assert!(
        repeated.contains("from `Hex` to `Screw`, but `Hex bolt` stays, since editor entered it"),
        "{repeated}"
    );
    editor.save(&[Operation::Keep { row: name.clone() }, Operation::Revert { row: hazard.clone() }]);
    assert_eq!(codes(&editor.load().unwrap()), NONE);
    assert_eq!([editor.value(&name).unwrap(), editor.value(&hazard).unwrap()], ["Hex bolt", "Toxic"]);
    // A file that has caught up needs no look.
    assert_eq!(editor.reload("items.csv", &ITEMS.replace("Hex", "Hex bolt")), NONE);
}

fn a_stale_save_is_a_conflict_with_both_sides(database: TestDatabase) {
    let editor = bolts(database);
    let opened = Version::of_item(&editor.read(), &"a".into()).unwrap();
    editor.save_from(opened, &[rename("a", "First")]).unwrap();
    editor.save_from(opened, &[rename("b", "Another item")]).unwrap();
    let Err(Refusal::Conflict(conflict)) = editor.save_from(opened, &[rename("a", "Second")]) else {
        panic!()
    };
    let sides = [&conflict.rows[0].yours, &conflict.rows[0].theirs].map(|it| &it.as_ref().unwrap()["value"]);
    assert_eq!(sides, ["Second", "First"]);
    assert_eq!(Vec::from_iter(conflict.changes.iter().map(|it| it.number)), [1]);
    assert_eq!(editor.value(&fact("a", "name")).unwrap(), "First");
    editor.save_from(conflict.version, &[rename("a", "Second")]).unwrap();

    let opened = Version::of_item(&editor.read(), &"a".into()).unwrap();
    editor.reload("items.csv", &ITEMS.replace("Sharp", "Toxic"));
    let stale =
        editor.save_from(opened.to_string().parse().unwrap(), &[set(fact("a", "hazard"), "value", "Sharp!")]);
    assert!(matches!(stale, Err(Refusal::Conflict(conflict)) if conflict.changes.is_empty()));
}

fn of_several_saves_at_once_one_wins(database: TestDatabase) {
    let editor = bolts(database);
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let editor = &editor;
        let save = |name| scope.spawn(move || editor.save_from(Version::default(), &[rename("a", name)]));
        ["One", "Two", "Three", "Four"].map(save).into_iter().map(|it| it.join().unwrap()).collect()
    });
    assert_eq!(outcomes.iter().filter(|it| it.is_ok()).count(), 1);
    assert_eq!(outcomes.iter().filter(|it| matches!(it, Err(Refusal::Conflict(_)))).count(), 3);
}

fn an_overtaken_undo_is_a_conflict(database: TestDatabase) {
    let editor = bolts(database);
    let (content, key) = (editor.content(), editor.read().fingerprints().unwrap());
    let changes = [
        editor.save(&[rename("a", "One")]),
        editor.save(&[rename("a", "Two")]),
        editor.save(&[Operation::add(item("new"), [("parent", "t")])]),
        editor.save(&[rename("new", "Wing nut")]),
    ];
    for (overtaken, by) in [(1, 2), (3, 4)] {
        let Err(Refusal::Conflict(conflict)) = editor.undo(overtaken) else { panic!("{overtaken}") };
        assert_eq!(conflict.changes[0].number, by);
    }
    changes.iter().rev().for_each(|change| drop(editor.undo(*change).unwrap()));
    assert_eq!((editor.content(), editor.read().fingerprints().unwrap()), (content, key));
    assert_eq!(codes(&editor.undo(99).unwrap_err().diagnostics()), ["unknown-change"]);
    let last = editor.read().edits().unwrap().changes()[7].clone();
    assert_eq!((last.who.as_str(), last.undoes), ("editor", Some(1)));
    chrono::DateTime::parse_from_rfc3339(&last.when).unwrap();
}

fn a_save_does_not_wait_for_a_load_and_a_snapshot_does_not_see_it(database: TestDatabase) {
    let editor = bolts(database);
    let (build, _load) = (editor.read(), editor.store.write().unwrap());
    let key = build.fingerprints().unwrap();
    editor.save(&[rename("a", "Meanwhile")]);
    assert_eq!(editor.value(&fact("a", "name")).unwrap(), "Meanwhile");
    assert_eq!(build.fingerprints().unwrap(), key);
    assert!(build.facts(Scope::All).unwrap().of("a").any(|fact| fact.value == "Hex"));
}

fn edits_outlive_their_item(database: TestDatabase) {
    let editor = bolts(database);
    editor.save(&[rename("b", "Eye bolt"), Operation::add(package("b", "B-1"), [("size", "1")])]);
    assert_eq!(editor.reload("items.csv", &ITEMS.replace("b,,s,Eye,\n", "")), ["edit-set-aside"; 2]);
    assert_eq!((editor.value(&fact("b", "name")), editor.skus().len()), (None, 2));
    assert!(editor.exported().project.read("data/left-out.json").contains("Eye bolt"));

    let added = editor.save(&[Operation::add(item("b"), [("parent", "t")])]);
    assert_eq!(editor.value(&fact("b", "name")).unwrap(), "Eye bolt");
    editor.undo(added).unwrap();
    assert_eq!(editor.reload("items.csv", ITEMS), NONE);
    assert_eq!((editor.value(&fact("b", "name")).unwrap(), editor.skus().len()), ("Eye bolt".to_owned(), 3));
}

fn an_older_store_is_upgraded_and_newer_edits_are_refused(database: TestDatabase) {
    let editor = bolts(database);
    let run = |file: &str, sql: &str| match editor.database.url() {
        Some(_) => editor.database.run(sql).unwrap(),
        None => rusqlite::Connection::open(editor.project.path(file)).unwrap().execute_batch(sql).unwrap(),
    };
    run("galley.db", "ALTER TABLE galley_written DROP COLUMN checksum");
    run("galley.db", "DROP TABLE IF EXISTS galley_comments");
    run("galley.db", "DROP TABLE IF EXISTS galley_changes; UPDATE galley_store SET version = 1");
    editor.project.run("check --no-pdf");
    editor.project.run("load");
    editor.save(&[rename("a", "Hex bolt")]);
    assert!(editor.project.run("show a").contains("Hex bolt"));

    editor.load().unwrap();
    run("galley.db.edits", "UPDATE galley_changes SET format = 3");
    assert_eq!(codes(&editor.load().unwrap_err()), ["store-too-new"]);
    run("galley.db.edits", "DELETE FROM galley_changes");
    assert_eq!(codes(&editor.load().unwrap_err()), ["edits-missing"]);
    editor.project.run("load --allow-shrink");
    assert_eq!(
        (codes(&editor.load().unwrap()).len(), editor.value(&fact("a", "name")).unwrap()),
        (0, "Hex".to_owned())
    );
}

fn each_value_has_its_origin(database: TestDatabase) {
    let editor = bolts(database);
    let written = WrittenRows::default();
    editor.reload("facts.csv", "item,type,language,value\na,name,de,Sechskant\nb,name,de,a\n");
    let before = origins(&written, &editor.read(), &"a".into()).unwrap();
    assert_eq!(before[&fact("a", "name@de")][0].to_string(), "data/facts.csv:2");
    // The same rows in another order leave the content as it is.
    editor.reload("facts.csv", "item,type,language,value\nb,name,de,a\na,name,de,Sechskant\n");
    let origins = origins(&written, &editor.read(), &"a".into()).unwrap();
    let places = [item("a"), fact("a", "name"), fact("a", "name@de"), package("a", "A-2")]
        .map(|it| origins[&it][0].to_string());
    assert_eq!(places, ["data/items.csv:4", "data/items.csv:4", "data/facts.csv:3", "data/packages.csv:3"]);
}

#[test]
fn an_edit_is_refused_as_a_files_row_would_be() {
    let editor = on_sqlite();
    editor.save(&[set(item("t"), "parent", "s")]);
    let placed =
        |publication: &str| row(json!({"table": "outline", "publication": publication, "item": "a"}));
    let restricted = |sku: &str, country: &str| {
        Operation::add(row(json!({"table": "restrictions", "item": "b", "sku": sku, "country": country})), [])
    };
    let cases = [
        (set(fact("a", "cas"), "value", "67-64-2"), "invalid-cas"),
        (set(fact("a", "weight"), "value", "1,800"), "ambiguous-number"),
        (set(fact("a", "weight"), "value", "#N/A"), "formula-error"),
        (set(fact("a", "%"), "value", "x"), "invalid-value"),
        (set(fact("a", "name"), "text", "x"), "unknown-column"),
        (Operation::set(fact("a", "name"), []), "missing-value"),
        (rename("nowhere", "x"), "unknown-item"),
        (set(item("nowhere"), "seq", "1"), "unknown-item"),
        (set(item("a"), "name", "x"), "unknown-column"),
        (set(item("a"), "id", "x"), "duplicate-column"),
        (set(item("a"), "parent", "nowhere"), "unknown-parent"),
        (set(item("a"), "parent", "b"), "wrong-kind"),
        (set(item("a"), "kind", "group"), "wrong-kind"),
        (set(item("s"), "kind", "text"), "wrong-kind"),
        (set(item("s"), "parent", "t"), "parent-cycle"),
        (set(item("a"), "status", "discontinud"), "unknown-status"),
        (set(item("a"), "table", "none"), "unknown-table-type"),
        (Operation::add(fact("a", "Hazard"), [("value", "Toxic")]), "conflicting-values"),
        (Operation::add(item("a"), []), "duplicate-id"),
        (Operation::add(item(" "), []), "missing-value"),
        (Operation::add(item(&"x".repeat(501)), []), "input-too-large"),
        (Operation::add(package("b", "A-1"), []), "duplicate-sku"),
        (Operation::add(package("s", "S-1"), []), "wrong-kind"),
        (set(package("a", "A-9"), "size", "1"), "unknown-sku"),
        (restricted("A-1", "EU"), "invalid-value"),
        (restricted("A-1", "DE"), "unknown-sku"),
        (set(placed("other"), "seq", "1"), "unknown-publication"),
        (set(placed("catalog"), "widgets", "nonsense"), "invalid-value"),
    ];
    for (operation, code) in cases {
        let codes = editor.refused(&[rename("b", "Not saved either"), operation.clone()]);
        assert!(!codes.is_empty() && codes.iter().all(|it| it == code), "{operation:?}: {codes:?}");
    }
    assert_eq!(editor.read().edits().unwrap().latest(), 1);
}

#[test]
fn an_edit_is_cleaned_as_a_files_row_would_be() {
    let editor = on_sqlite();
    let typed = [("name", " Cafe\u{301}\u{7}\r\nbolt "), ("cas", "６７－６４－１"), ("Net Weight", "1,50")];
    let saved = editor.try_save(&typed.map(|(kind, text)| set(fact("a", kind), "value", text))).unwrap();
    assert_eq!(codes(&saved.warnings), ["control-character"]);
    let stored = ["name", "cas", "net_weight"].map(|kind| editor.value(&fact("a", kind)).unwrap());
    assert_eq!(stored, ["Café\nbolt", "67-64-1", "1.50"]);
    assert_eq!(editor.read().fact_types().unwrap().last().unwrap().label, "Net Weight");
}

#[test]
fn sections_cannot_be_nested_past_the_limit() {
    let editor = on_sqlite();
    let level = |number: usize| {
        let parent = if number == 1 { String::new() } else { format!("level{}", number - 1) };
        Operation::add(item(&format!("level{number}")), [("kind", "section"), ("parent", &parent)])
    };
    editor.save(&Vec::from_iter((1..=63).map(level)));
    assert_eq!(editor.refused(&[set(item("s"), "parent", "level63")]), ["input-too-large"]);
    editor.save(&[set(item("s"), "parent", "level62")]);
    editor.exported();
}

#[test]
fn a_move_that_a_load_turns_into_a_cycle_is_set_aside_but_the_item_stays_retired() {
    let editor = on_sqlite();
    editor.save(&[set(item("t"), "parent", "s"), Operation::Remove { row: item("t") }]);
    assert_eq!(editor.reload("items.csv", &ITEMS.replace("s,section,,", "s,section,t,")), ["edit-set-aside"]);
    let moved = editor.read().items(Scope::Items(&["t".into()])).unwrap().remove(0);
    assert_eq!((moved.parent, moved.status.as_deref()), (None, Some("discontinued")));
    assert!(matches!(editor.read().flags(Scope::All).unwrap()[0].cause, Cause::SetAside(_)));
}

#[test]
fn files_may_name_what_a_person_has_made_and_it_then_has_to_stay() {
    let editor = on_sqlite();
    let made = editor
        .save(&[Operation::add(item("new"), [("parent", "t")]), Operation::add(package("b", "B-1"), [])]);
    assert_eq!(editor.reload("prices.csv", "sku,currency,amount\nnew,EUR,1\nB-1,EUR,2\n"), NONE);
    assert_eq!(editor.skus(), ["A-1", "A-2", "B-1", "new"]);
    assert_eq!(editor.refused(&[Operation::Remove { row: package("new", "new") }]), ["still-in-use"]);
    assert_eq!(editor.reload("facts.csv", "item,type,value\nnew,name,Wing nut\n"), NONE);
    assert_eq!(editor.reload("restrictions.csv", "sku,country\nB-1,DE\n"), NONE);
    assert_eq!(editor.exported().content(), editor.content());
    assert_eq!(codes(&editor.undo(made).unwrap_err().diagnostics()), ["still-in-use"; 2]);

    assert_eq!(editor.reload("items.csv", &ITEMS.replace("t,section,,Nuts,\n", "")), ["edit-set-aside"]);
    assert_eq!(editor.value(&fact("new", "name")), None);
    assert_eq!(editor.exported().content(), editor.content());
}

#[test]
fn a_cached_build_a_fragment_and_a_clone_all_see_an_edit() {
    let editor = on_sqlite();
    let sql = "SELECT item, 'Copy of ' || value AS value FROM facts WHERE type = 'name'";
    editor.project.write("fragments/echo.sql", sql);
    let catalog = |publication: &str| {
        editor.project.run("build --no-pdf");
        editor.project.read(&format!("out/{publication}/master/catalog.en.xml"))
    };
    let first = catalog("catalog");
    let off = row(
        json!({"table": "suppressions", "publication": "catalog", "item": "a", "xpath": "/listing/hazard"}),
    );
    let change = editor.save(&[rename("a", "Hex bolt"), Operation::add(off, [])]);
    let second = catalog("catalog");
    assert!(first.contains("Sharp") && second.contains("Copy of Hex bolt") && !second.contains("Sharp"));

    editor.project.run("clone catalog copy");
    editor.undo(change).unwrap();
    assert_eq!(catalog("catalog"), first);
    assert!(!catalog("copy").contains("Sharp"));
}

#[test]
fn the_handbooks_export_builds_the_same_bytes() {
    let (project, build) = (Project::example("handbook"), "build --no-pdf --date 2027-01-15");
    let copy = project.fresh_copy();
    std::fs::remove_dir_all(copy.path("data")).unwrap();
    project.run(&format!("export data -o \"{}\"", copy.path("data").display()));
    project.run(build);
    copy.run(build);
    copy.assert_outputs(&project.outputs());
}
