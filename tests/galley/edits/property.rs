//! Any sequence of edits, undos and loads leaves content that its own export gives again.

use std::collections::BTreeMap;

use fastrand::Rng;
use galley_editing::edits::{Operation, Refusal, RowId};
use galley_model::{ItemId, Sku};
use galley_store::Scope;
use galley_store::testing::TestDatabase;
use serde_json::json;

use super::editor::{Editor, fact, item, package, phrase, price, row, set};
use crate::seeds::seeds;

const SETTINGS: &str =
    "[data]\ndecimal = ','\nencoding = 'windows-1252'\n[publications.catalog]\ndedupe = ['note']";
const SECTIONS: [&str; 3] = ["s1", "s2", "s3"];
const PRODUCTS: [&str; 4] = ["p1", "p2", "p3", "0017"];
/// No file has the last two.
const IDS: [&str; 10] = ["s1", "s2", "s3", "g", "p1", "p2", "p3", "0017", "m1", "m2"];
const SKUS: [&str; 6] = ["A", "B", "C", "N", "p1", "m1"];
const KEYS: [&str; 2] = ["Bolt", "label.note"];
const LANGUAGES: [&str; 3] = ["", "en", "de"];
const AMOUNTS: [&str; 6] = ["2", "3,50", "1.2340", "€ 7", "1.234", ""];
const TYPES: [&str; 6] = ["name", "name@de", "note", "weight", "Pack Size", "status"];
const TEXTS: [&str; 12] = [
    "Bolt",
    "1.234",
    "1,5",
    "=1+1",
    "=\"#N/A\"",
    "-5",
    "a \"b\"; c,\nd",
    "@\"x\"",
    "e\u{301}",
    "1 234",
    "<&>",
    "",
];

fn pick<'a>(random: &mut Rng, all: &[&'a str]) -> &'a str {
    all[random.usize(..all.len())]
}

/// Data that is sound by itself, and differs from one call to the next in its items, their places and their SKUs.
fn write_files(editor: &Editor, random: &mut Rng) {
    let (mut items, mut holders) = ("id,kind,parent,name,weight\n".to_owned(), vec![""]);
    for (id, kind) in SECTIONS.map(|id| (id, "section")).into_iter().chain([("g", "group")]) {
        if random.u8(..6) > 0 {
            items += &format!("{id},{kind},{},Name {},\n", pick(random, &holders), random.u8(..2));
            holders.push(id);
        }
    }
    let products: Vec<_> = PRODUCTS.into_iter().filter(|id| *id == "p1" || random.u8(..5) > 0).collect();
    let (mut packages, mut colours) = ("sku,item,seq,size,code\n".to_owned(), "sku,item,colour\n".to_owned());
    let (mut restrictions, mut outline) =
        ("item,sku,country\n".to_owned(), "publication,item,seq\n".to_owned());
    let mut suppressions = "publication,item,xpath\n".to_owned();
    for id in &products {
        items += &format!("{id},,{},Name {},{}\n", pick(random, &holders), random.u8(..2), random.u8(..2));
        restrictions += &if random.bool() { format!("{id},,DE\n") } else { String::new() };
        outline += &if random.bool() { format!("catalog,{id},{}\n", random.u8(..2)) } else { String::new() };
        suppressions += &if random.bool() { format!("catalog,{id},/listing/note\n") } else { String::new() };
    }
    for sku in ["B", "A", "C"] {
        if random.u8(..4) > 0 {
            let owner = pick(random, &products);
            packages += &format!("{sku},{owner},{},{},x\n", pick(random, &["", "1", "2"]), random.u8(..2));
            colours += &if random.bool() { format!("{sku},{owner},red\n") } else { String::new() };
            restrictions += &if random.bool() { format!(",{sku},FR\n") } else { String::new() };
        }
    }
    let priced = SKUS.into_iter().chain(["p2"]).filter(|_| random.bool());
    let priced = Vec::from_iter(priced);
    // A currency or a list that the files have stays known when people remove its prices, so one price is out of reach.
    let mut prices = "sku,currency,amount,list,per,valid_to\nunused,EUR,1,trade,,\n".to_owned();
    for sku in priced {
        let [amount, list, per, end] =
            [["1,234", "2"], ["", "trade"], ["", "100"], ["", "2027-06-30"]].map(|it| pick(random, &it));
        prices += &format!("{sku},EUR,\"{amount}\",{list},{per},{end}\n");
    }
    let mut phrases = "key,language,text\n".to_owned();
    for (key, language) in KEYS.into_iter().flat_map(|key| LANGUAGES.map(|language| (key, language))) {
        phrases += &if random.bool() {
            format!("{key},{language},Text {}\n", random.u8(..2))
        } else {
            String::new()
        };
    }
    let files = [
        ("items", items),
        ("packages", packages),
        ("packages.more", colours),
        ("prices", prices),
        ("phrases", phrases),
        ("restrictions", restrictions),
        ("outline", outline),
        ("suppressions", suppressions),
    ];
    files.iter().for_each(|(name, text)| editor.project.write(&format!("data/{name}.csv"), text));
}

fn operation(editor: &Editor, random: &mut Rng) -> Operation {
    let (id, packages) = (pick(random, &IDS), editor.read().packages(Scope::All).unwrap());
    let (owner, sku) = match random.choice(&packages).filter(|_| random.u8(..3) > 0) {
        Some(package) => (package.item.as_str(), package.sku.as_str()),
        None => (id, pick(random, &SKUS)),
    };
    let kinds = ["section", "group", "product", "product"];
    let change = match random.u8(..20) {
        0 | 1 => {
            Operation::add(item(id), [("kind", pick(random, &kinds)), ("parent", pick(random, &SECTIONS))])
        }
        2 => set(item(id), "parent", pick(random, &IDS[..5])),
        3 => set(item(id), "kind", pick(random, &kinds)),
        4..=6 => set(fact(id, pick(random, &TYPES)), "value", pick(random, &TEXTS)),
        7 => Operation::add(
            package(id, pick(random, &SKUS)),
            [("size", pick(random, &TEXTS)), ("colour", "blue")],
        ),
        8 => set(package(owner, sku), pick(random, &["size", "code", "Colour"]), pick(random, &TEXTS)),
        9 => set(package(owner, sku), "seq", pick(random, &["", "1", "1.5"])),
        10 => {
            let (sku, country) = (random.bool().then_some(sku), pick(random, &["DE", "FR"]));
            Operation::add(
                row(json!({"table": "restrictions", "item": owner, "sku": sku, "country": country})),
                [],
            )
        }
        11 => {
            let (item, parent) = (pick(random, &PRODUCTS), random.bool().then_some("s1"));
            let placement =
                row(json!({"table": "outline", "publication": "catalog", "item": item, "parent": parent}));
            set(placement, pick(random, &["seq", "exclude"]), pick(random, &["", "0", "1"]))
        }
        12..=16 => {
            let (sku, owner) = if random.u8(..4) == 0 { (id, id) } else { (sku, owner) };
            let terms = [
                json!({}),
                json!({}),
                json!({"list": "trade"}),
                json!({"list": "sale", "min_quantity": "10"}),
            ];
            let dated = [json!({"valid_to": "2027-06-30"}), json!({"valid_from": "2027-07-01"})];
            let mut terms = random.choice(Vec::from_iter(terms.into_iter().chain(dated))).unwrap();
            terms["item"] = json!(random.bool().then_some(owner));
            let row = price(sku, pick(random, &["EUR", "EUR", "CHF"]), terms);
            match random.u8(..5) {
                0 => set(row, "per", pick(random, &["", "100"])),
                _ => set(row, "amount", pick(random, &AMOUNTS)),
            }
        }
        17 | 18 => set(phrase(pick(random, &KEYS), pick(random, &LANGUAGES)), "text", pick(random, &TEXTS)),
        _ => {
            let id = json!({"table": "suppressions", "publication": "catalog", "item": id, "xpath": "/listing/note"});
            Operation::add(row(id), [])
        }
    };
    let edits = editor.read().edits().unwrap();
    let edited = random.choice(Vec::from_iter(edits.iter())).map_or(change.row(), |(row, _)| row).clone();
    match random.u8(..12) {
        0..=2 => Operation::Remove { row: change.row().clone() },
        3 => Operation::Revert { row: edited },
        4 => Operation::Keep { row: edited },
        _ => change,
    }
}

/// Reads of a few items agree with reads of all.
fn check_scoped_reads(editor: &Editor) {
    let store = editor.read();
    let (items, facts) = (store.items(Scope::All).unwrap(), store.facts(Scope::All).unwrap());
    let packages = store.packages(Scope::All).unwrap();
    for (currency, sku) in
        store.currencies().unwrap().iter().flat_map(|it| SKUS.map(|sku| (it, Sku::from(sku))))
    {
        let own = store.prices(currency).unwrap().into_iter().filter(|price| price.sku == sku);
        assert_eq!(Vec::from_iter(own), store.prices_of(currency, [&sku].into_iter()).unwrap());
    }
    for id in IDS.map(ItemId::from) {
        let scope = [id.clone()];
        let children = items.iter().filter(|item| item.parent.as_ref() == Some(&id));
        assert!(children.eq(&store.children(&scope).unwrap()), "children of {id}");
        assert!(items.iter().filter(|item| item.id == id).eq(&store.items(Scope::Items(&scope)).unwrap()));
        assert!(
            packages.iter().filter(|it| it.item == id).eq(&store.packages(Scope::Items(&scope)).unwrap())
        );
        assert!(facts.of(id.as_str()).eq(store.facts(Scope::Items(&scope)).unwrap().of(id.as_str())));
    }
}

/// A load changes no fact that a person has set or removed, unless it takes the item away.
fn load_anew(editor: &Editor, random: &mut Rng) {
    let has_item =
        |row: &RowId| editor.read().item_rows().unwrap().iter().any(|it| Some(&it.id) == row.item());
    let edits = editor.read().edits().unwrap();
    let facts =
        edits.iter().map(|(row, _)| row).filter(|row| matches!(row, RowId::Fact { .. }) && has_item(row));
    let before: Vec<_> = facts.map(|row| (row, editor.value(row))).collect();
    write_files(editor, random);
    galley_project::load::load(
        &editor.opened,
        galley_project::Loading::new(true, false),
        &|_, _| {},
        &mut Default::default(),
    )
    .unwrap();
    before
        .iter()
        .filter(|(row, _)| has_item(row))
        .for_each(|(row, value)| assert_eq!(editor.value(row), *value));
}

fn play(database: TestDatabase, seed: u64) {
    println!("seed {seed}");
    let (editor, mut random) = (Editor::new(database, SETTINGS, &[]), Rng::with_seed(seed));
    load_anew(&editor, &mut random);
    let mut seen = BTreeMap::new();
    for step in 1..=75 {
        let (before, latest) = (editor.content(), editor.read().edits().unwrap().latest());
        let outcome = match random.u8(..10) {
            0 => {
                load_anew(&editor, &mut random);
                None
            }
            1 | 2 if latest > 0 => Some(editor.undo(random.u64(latest.saturating_sub(4).max(1)..=latest))),
            _ => {
                let operations: Vec<_> =
                    (0..random.u8(1..=2)).map(|_| operation(&editor, &mut random)).collect();
                Some(editor.try_save(&operations))
            }
        };
        match outcome.map(|outcome| outcome.map(|saved| saved.change)) {
            Some(Ok(Some(change))) if random.u8(..4) == 0 => {
                let (after, undone) = (editor.content(), editor.undo(change).unwrap());
                assert_eq!(editor.content(), before);
                editor.undo(undone.change.unwrap()).unwrap();
                assert_eq!(editor.content(), after);
            }
            Some(Err(Refusal::Failed(problem))) => panic!("{problem}"),
            Some(Err(_) | Ok(None)) => assert_eq!(editor.content(), before),
            _ => {}
        }
        // Caches rely on this.
        let key = editor.read().fingerprints().unwrap();
        assert_eq!(
            *seen.entry((key.content, key.prices)).or_insert_with(|| editor.content()),
            editor.content()
        );
        if step % 15 == 0 {
            check_scoped_reads(&editor);
            let content = editor.content();
            assert_eq!(editor.exported().content(), content);
            assert_eq!(editor.content(), content, "the export's load changed it");
        }
    }
    // A person may have placed a product under what has since become another, which only a build refuses.
    let (copy, build) = (editor.exported(), "build --no-pdf --date 2027-01-15");
    let is_built = editor.project.command(build).output().unwrap().status.success();
    assert_eq!(copy.project.command(build).output().unwrap().status.success(), is_built);
    if is_built {
        copy.project.assert_outputs(&editor.project.outputs());
        println!("built");
    }
}

#[test]
fn edits_undos_and_loads_give_what_their_export_gives() {
    seeds(0..4).for_each(|seed| play(TestDatabase::sqlite().unwrap(), seed));
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn they_do_so_on_postgres() {
    seeds(1000..1001).for_each(|seed| play(TestDatabase::postgres().unwrap(), seed));
}
