//! Edits of prices and phrases.

use galley_editing::edits::{Operation, Refusal, RowId, Version};
use galley_store::testing::TestDatabase;
use serde_json::json;

use super::editor::{Editor, codes, item, package, phrase, price, set};

galley_store::on_each_database!(
    an_edited_price_reaches_every_reader_and_leaves_the_content_cached,
    a_price_is_flagged_when_a_load_changes_any_of_it,
);

const PRICES: &str = "sku,currency,amount,per\nA-1,EUR,10,\nA-2,EUR,20,100\n";

fn bolts(database: TestDatabase) -> Editor {
    let files = [
        ("items.csv", "id,name\na,Hex\nb,Eye\n"),
        ("packages.csv", "sku,item,size\nA-1,a,1\nA-2,a,2\n"),
        ("prices.csv", PRICES),
    ];
    Editor::new(database, "", &files)
}

fn on_sqlite() -> Editor {
    bolts(TestDatabase::sqlite().unwrap())
}

fn euro(sku: &str) -> RowId {
    price(sku, "EUR", json!({}))
}

/// Gives each price as its SKU, its amount and its `per`.
fn amounts(editor: &Editor, currency: &str) -> Vec<String> {
    let prices = editor.read().prices(&currency.parse().unwrap()).unwrap().into_iter();
    let per = |terms: Option<Box<galley_model::PriceTerms>>| terms.and_then(|it| it.per).unwrap_or_default();
    prices.map(|it| format!("{} {} {}", it.sku, it.amount, per(it.terms)).trim().to_owned()).collect()
}

fn an_edited_price_reaches_every_reader_and_leaves_the_content_cached(database: TestDatabase) {
    let editor = bolts(database);
    let (project, before) = (&editor.project, editor.read().fingerprints().unwrap());
    project.run("build --no-pdf");
    let change = editor.save(&[set(euro("A-1"), "amount", "12,34 €")]);
    let after = editor.read().fingerprints().unwrap();
    assert!(after.content == before.content && after.prices != before.prices);

    project.run("build --no-pdf");
    assert!(project.read("out/catalog/master/prices.eur.xml").contains("12.34"));
    for command in ["diff", "show a --stage prices", "find price"] {
        assert!(project.run(command).contains("12.34"), "{command}");
    }
    assert_eq!(amounts(&editor.exported(), "EUR"), ["A-1 12.34", "A-2 20 100"]);
    project.run("backup all.galley");
    editor.undo(change).unwrap();
    assert_eq!(editor.read().fingerprints().unwrap(), before);
    project.run("restore all.galley --replace");
    assert!(project.run("show a --stage prices").contains("12.34"));
}

fn a_price_is_flagged_when_a_load_changes_any_of_it(database: TestDatabase) {
    let editor = bolts(database);
    editor.save(&[set(euro("A-2"), "amount", "21")]);
    let opened = Version::of_item(&editor.read(), &"a".into()).unwrap();
    assert_eq!(editor.reload("prices.csv", &PRICES.replace("20,100", "20,1000")), ["changed-beneath-edit"]);
    assert_eq!(amounts(&editor, "EUR"), ["A-1 10", "A-2 21 100"]);
    assert!(matches!(
        editor.save_from(opened, &[set(euro("A-1"), "amount", "9")]),
        Err(Refusal::Conflict(_))
    ));

    editor.save(&[Operation::Keep { row: euro("A-2") }]);
    assert!(editor.load().unwrap().is_empty());
    assert_eq!(editor.reload("packages.csv", "sku,item\nA-1,a\nA-2,b\n"), ["edit-set-aside"]);
    assert_eq!(amounts(&editor, "EUR"), ["A-1 10", "A-2 20 1000"]);
}

#[test]
fn amounts_are_read_as_people_type_them_and_ambiguous_ones_are_refused() {
    let editor = on_sqlite();
    for (currency, typed, stored) in [
        ("EUR", " 1.234,50 ", "1234.5"),
        ("EUR", "€1,234.60", "1234.6"),
        ("EUR", "0,125", "0.125"),
        ("EUR", "1.2340", "1.234"),
        ("CHF", "Fr. 12.–", "12"),
        ("JPY", "1,200", "1200"),
    ] {
        editor.save(&[set(price("A-1", currency, json!({})), "amount", typed)]);
        assert_eq!(amounts(&editor, currency)[0], format!("A-1 {stored}"), "{typed}");
    }
    for (row, typed, code) in [
        (euro("A-1"), "1.200", "ambiguous-number"),
        (euro("A-1"), "1,200 €", "ambiguous-number"),
        (euro("A-1"), "-5", "invalid-value"),
        (euro("A-1"), "$5", "invalid-value"),
        (euro("A-1"), "ten", "invalid-value"),
        (euro("A-9"), "5", "unknown-item"),
        (euro("a"), "5", "unknown-sku"),
        (price("A-1", "EUR", json!({"item": "b"})), "5", "duplicate-sku"),
        (price("A-1", "EUX", json!({})), "5", "unknown-currency"),
        (price("A-1", "EUR", json!({"min_quantity": "1.000"})), "5", "ambiguous-number"),
        (price("A-1", "EUR", json!({"valid_from": "01/02/2027"})), "5", "ambiguous-date"),
        (
            price("A-1", "EUR", json!({"valid_from": "2027-02-01", "valid_to": "2027-01-01"})),
            "5",
            "invalid-value",
        ),
    ] {
        assert_eq!(editor.refused(&[set(row, "amount", typed)]), [code], "{typed}");
    }
    assert_eq!(editor.refused(&[set(euro("A-1"), "list", "trade")]), ["unknown-column"]);
    assert_eq!(editor.refused(&[set(euro("b"), "per", "100")]), ["missing-value"]);
    assert_eq!(editor.refused(&[Operation::add(euro("A-1"), [("amount", "5")])]), ["conflicting-values"]);
}

#[test]
fn prices_may_follow_one_another_but_not_overlap() {
    let editor = on_sqlite();
    let dated = |terms, amount| set(price("A-1", "EUR", terms), "amount", amount);
    let next = dated(json!({"valid_from": "2027-07-01"}), "11");
    assert_eq!(editor.refused(std::slice::from_ref(&next)), ["price-clash"]);
    let (ended, old) = (Operation::Remove { row: euro("A-1") }, |end| dated(json!({"valid_to": end}), "10"));
    assert_eq!(editor.refused(&[ended.clone(), old("2027-07-01"), next.clone()]), ["price-clash"]);
    editor.save(&[ended, old("30.06.2027"), next, dated(json!({"min_quantity": "10+"}), "9")]);
    assert_eq!(editor.refused(&[Operation::Revert { row: euro("A-1") }]), ["price-clash"]);
    assert!(editor.project.run("show a --stage prices --date 2027-07-01").contains("11.00"));

    // Only a build knows its day, so it finds the overlap that a later load makes.
    editor.reload("prices.more.csv", "sku,currency,amount,valid_from\nA-1,EUR,13,2027-08-01\n");
    let errors = editor.project.command("build --no-pdf --date 2027-09-01").output().unwrap().stderr;
    let errors = String::from_utf8(errors).unwrap();
    assert!(errors.contains("price-clash") && errors.contains("the workbench"), "{errors}");
}

#[test]
fn a_price_makes_a_product_its_own_sku_and_goes_with_its_package() {
    let editor = on_sqlite();
    editor.save(&[set(euro("b"), "amount", "3")]);
    assert_eq!(editor.skus(), ["A-1", "A-2", "b"]);
    editor
        .save(&[Operation::add(package("a", "A-3"), []), set(price("A-3", "USD", json!({})), "amount", "4")]);
    assert_eq!(editor.read().currencies().unwrap().len(), 2);
    editor.save(&[Operation::Remove { row: package("a", "A-3") }, set(euro("b"), "amount", "")]);
    assert_eq!((editor.read().currencies().unwrap().len(), editor.skus().len()), (1, 2));
    assert!(editor.read().edits().unwrap().is_empty());
}

#[test]
fn an_item_with_others_beneath_it_is_not_deleted() {
    let editor = on_sqlite();
    editor.save(&[
        Operation::add(item("s"), [("kind", "section")]),
        Operation::add(item("c"), [("parent", "s")]),
        set(euro("c"), "amount", "3"),
    ]);
    let problems = editor.try_save(&[Operation::Remove { row: item("s") }]).unwrap_err().diagnostics();
    assert_eq!(codes(&problems), ["still-in-use"]);
    assert!(problems.to_string().contains("while `c` is beneath it"), "{problems}");
}

#[test]
fn an_edited_phrase_makes_its_translations_stale_and_a_required_one_stops_the_build_when_flagged() {
    let settings = "facts.hazard = { required = true, fallback = false }\npublications.p = { fields = ['safety'], editions.de.language = 'de' }";
    let phrases = "key,language,text\nh.1,en,Irritant\nh.1,de,Reizend\n";
    let files = [("items.csv", "id,name,hazard\na,Solvent,h.1"), ("phrases.csv", phrases)];
    let editor = Editor::new(TestDatabase::sqlite().unwrap(), settings, &files);
    editor.project.write("transforms.toml", "safety.text = '{hazard|phrase}'");
    let german = || {
        let output = editor.project.command("build --no-pdf").output().unwrap();
        match output.status.success() {
            true => Ok(editor.project.read("out/p/master/catalog.de.xml")),
            false => Err(String::from_utf8(output.stderr).unwrap()),
        }
    };
    editor.save(&[set(phrase("h.1", "en"), "text", "An irritant")]);
    assert!(german().unwrap_err().contains("stale-translation"));
    editor.save(&[set(phrase("h.1", "de"), "text", "Reizend")]);
    assert!(german().unwrap().contains("Reizend"));
    editor.save(&[set(phrase("h.1", "en"), "text", "Fatal"), set(phrase("h.1", "de"), "text", "Tödlich")]);
    assert!(german().unwrap().contains("Tödlich"));
    editor.reload("phrases.csv", &phrases.replace("Reizend", "Ätzend"));
    assert!(german().unwrap_err().contains("error[changed-beneath-edit]"));
}
