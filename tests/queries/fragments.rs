//! SQL fragments, on each database that can hold the store.

use galley_model::{Diagnostic, FactValue, PartName, Price};
use galley_store::testing::TestDatabase;
use galley_store::{FactRow, FactTypeRow, ItemRow, Scope, StoreTable, Transaction};

galley_store::on_each_database!(
    rows_come_by_item_then_seq_then_value,
    the_language_is_bound_only_outside_quotes_and_comments,
    items_have_their_fact_columns_and_amounts_are_numbers,
    a_fragment_sees_the_latest_content,
    only_one_query_is_allowed,
    a_mistake_is_placed_on_its_word,
    the_dialect_is_plain_sqlite,
    a_no_break_space_separates_words_outside_quotes,
);

fn item(id: &str, parent: Option<&str>) -> ItemRow {
    let (seq, sort, table, status) = Default::default();
    ItemRow { id: id.into(), kind: None, parent: parent.map(Into::into), seq, sort, table, status }
}

fn fact<'a>(item: &'a str, kind: &'a str, language: &'a str, value: &'a str) -> FactRow<'a> {
    FactRow { item, fact: FactValue { kind, seq: 1, part: "value", language, value, source: "" } }
}

fn filled(database: &TestDatabase) -> Transaction {
    let transaction = database.open().unwrap().write().unwrap();
    transaction.replace_table(&StoreTable::Items, &[item("0017", None), item("17", Some("0017"))]).unwrap();
    let facts = [fact("0017", "name", "", "Bolt"), fact("0017", "name", "de", "Bolzen")];
    transaction.replace_table(&StoreTable::Facts, &facts).unwrap();
    let name = FactTypeRow::new("name".into(), PartName::VALUE, "Name".into());
    transaction.replace_table(&StoreTable::FactTypes, &[name]).unwrap();
    let price =
        |sku: &str, amount: &str| Price { sku: sku.into(), amount: amount.parse().unwrap(), terms: None };
    let euro = StoreTable::Prices("EUR".parse().unwrap());
    transaction.replace_table(&euro, &[price("0017", "9.1"), price("17", "10.2")]).unwrap();
    transaction
}

/// Returns each row as its item and parts.
fn run(transaction: &Transaction, sql: &str) -> Result<Vec<String>, Diagnostic> {
    let settings = galley_model::Settings::parse("format = 1").unwrap();
    let rows =
        galley_query::fragment::run(transaction, &settings, "fragments/f.sql", sql, &"de".parse().unwrap())?;
    let lines = rows.iter().map(|row| {
        row.parts.iter().fold(row.item.to_string(), |line, (part, text)| format!("{line} {part}={text}"))
    });
    Ok(lines.collect())
}

fn rows_come_by_item_then_seq_then_value(database: TestDatabase) {
    let sql =
        "WITH t(item, seq, value) AS (VALUES ('b', 1, 'x'), ('a', 10, 'a'), ('a', 2, 'z'), ('a', 2, 'y'),
               (NULL, 1, 'no item'), ('c', 1, NULL)) SELECT * FROM t;";
    assert_eq!(run(&filled(&database), sql).unwrap(), ["a value=y", "a value=z", "a value=a", "b value=x"]);
}

fn the_language_is_bound_only_outside_quotes_and_comments(database: TestDatabase) {
    let sql = "-- :other; isn't\nSELECT item, value, ':language; it''s' AS note FROM Facts WHERE language = :language";
    assert_eq!(run(&filled(&database), sql).unwrap(), ["0017 value=Bolzen note=:language; it's"]);
}

fn items_have_their_fact_columns_and_amounts_are_numbers(database: TestDatabase) {
    let transaction = filled(&database);
    let names = "SELECT c.id AS item, p.name FROM items c JOIN items p ON p.id = c.parent";
    assert_eq!(run(&transaction, names).unwrap(), ["17 name=Bolt"]);
    let amounts = "SELECT min(sku) AS item, max(amount) AS most, sum(amount) AS total FROM prices";
    assert_eq!(run(&transaction, amounts).unwrap(), ["0017 most=10.2 total=19.3"]);
}

fn a_fragment_sees_the_latest_content(database: TestDatabase) {
    let (transaction, sql) = (filled(&database), "SELECT id AS item, kind FROM items");
    assert_eq!(run(&transaction, sql).unwrap().len(), 2);
    transaction.replace_table(&StoreTable::Items, &[item("nut", None)]).unwrap();
    assert_eq!(run(&transaction, sql).unwrap(), ["nut kind=product"]);
}

fn only_one_query_is_allowed(database: TestDatabase) {
    let transaction = filled(&database);
    for sql in [
        "DELETE FROM items",
        "WITH t AS (SELECT 1) DELETE FROM items RETURNING id AS item",
        "SELECT id AS item FROM items; DROP TABLE items",
        "SELECT body AS item FROM galley_pages",
        "SELECT id, kind FROM items",
        "SELECT id AS item, kind, kind FROM items",
        "SELECT id AS item, -1 AS seq, kind FROM items",
        "SELECT id AS item FROM items WHERE kind = :kind",
        "SELECT 'unclosed AS item",
        "-- nothing",
    ] {
        assert_eq!(run(&transaction, sql).unwrap_err().code, "invalid-fragment", "{sql}");
    }
    assert_eq!(run(&transaction, "SELECT id AS item, kind FROM items").unwrap().len(), 2);
    assert_eq!(transaction.items(Scope::All).unwrap().len(), 2);
}

fn a_mistake_is_placed_on_its_word(database: TestDatabase) {
    let transaction = filled(&database);
    let place = |sql| run(&transaction, sql).unwrap_err().place.to_string();
    assert_eq!(place("SELECT item,\n  valeu FROM facts"), "fragments/f.sql:2:3");
    assert_eq!(place("-- From each fact.\nSELECT item FROM fact"), "fragments/f.sql:2:18");
    // SQLite would take this for a string, and print it in every listing.
    assert_eq!(place("SELECT id AS item, \"nmae\" AS value FROM items"), "fragments/f.sql:1:20");
}

fn the_dialect_is_plain_sqlite(database: TestDatabase) {
    let sql =
        "SELECT 'a' AS item, 7 / 2 AS half, '5 kg' * 2 AS twice, round(1.005, 2) AS rounded, x'41' AS letter";
    assert_eq!(run(&filled(&database), sql).unwrap(), ["a half=3 twice=10 rounded=1 letter=A"]);
}

fn a_no_break_space_separates_words_outside_quotes(database: TestDatabase) {
    let sql = "SELECT\u{a0}item, '5\u{a0}g' AS value FROM\u{a0}facts WHERE language = :language\u{a0}";
    assert_eq!(run(&filled(&database), sql).unwrap(), ["0017 value=5\u{a0}g"]);
}

#[test]
fn each_statement_gets_the_prices_that_it_can_need() {
    let statements = [
        ("FROM prices WHERE currency = 'USD'", 1),
        ("FROM prices WHERE currency = 'EUR' AND list IS NULL", 2),
        ("FROM prices WHERE currency = 'USD' OR amount > 10", 2),
        ("FROM items i, \"prices\" p WHERE p.sku = i.id AND p.sku = 17", 2),
        ("FROM items LEFT JOIN prices ON sku = id WHERE currency IS NULL", 0),
        ("FROM prices WHERE currency = 'USD' AND amount < (SELECT max(amount) FROM prices)", 1),
        ("FROM prices WHERE currency = 'usd' COLLATE NOCASE", 1),
        (
            "FROM (WITH prices AS (SELECT 'X' AS currency FROM main.prices) SELECT * FROM prices WHERE currency = 'X')",
            3,
        ),
        ("FROM items AS prices", 2),
    ];
    for (from, rows) in statements {
        // A store of its own has no prices left over from the statement before.
        let database = TestDatabase::sqlite().unwrap();
        let transaction = filled(&database);
        let price = Price { sku: "17".into(), amount: "3".parse().unwrap(), terms: None };
        transaction.replace_table(&StoreTable::Prices("USD".parse().unwrap()), &[price]).unwrap();
        let sql = format!("SELECT 'a' AS item, count(*) AS n {from}");
        assert_eq!(run(&transaction, &sql).unwrap(), [format!("a n={rows}")], "{from}");
    }
}
