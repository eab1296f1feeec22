use std::fs;

use super::code;
use crate::Store;
use crate::testing::TestDatabase;

crate::on_each_database!(
    a_new_store_is_migrated_once_and_keeps_its_content,
    several_may_create_one_store_at_once,
    a_newer_store_is_refused_and_left_alone,
    a_store_opened_unchanged_keeps_nothing,
    a_store_opened_unchanged_is_not_even_created,
);

fn set_note(store: &Store, body: &str) {
    let transaction = store.write().unwrap();
    transaction.set_note("n", body).unwrap();
    transaction.commit().unwrap();
}

fn note(store: &Store) -> Option<String> {
    store.read().unwrap().note("n").unwrap()
}

fn a_new_store_is_migrated_once_and_keeps_its_content(database: TestDatabase) {
    set_note(&database.open().unwrap(), "kept");
    assert_eq!(note(&database.open().unwrap()).unwrap(), "kept");
}

fn several_may_create_one_store_at_once(database: TestDatabase) {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(note(&database.open().unwrap()), None));
        }
    });
}

fn a_newer_store_is_refused_and_left_alone(database: TestDatabase) {
    let opened_before = database.open().unwrap();
    set_note(&opened_before, "kept");
    database.run("UPDATE galley_store SET version = version + 98").unwrap();

    let refusal = database.open().err().unwrap();
    assert_eq!(refusal.code, "store-too-new");
    assert!(refusal.remedy.contains("install the newer Galley"));
    assert_eq!(code(Store::open_unchanged(database.folder(), database.url())), "store-too-new");
    assert_eq!(code(opened_before.read()), "store-too-new");
    assert_eq!(code(opened_before.write()), "store-too-new");

    database.run("UPDATE galley_store SET version = version - 98").unwrap();
    assert_eq!(note(&opened_before).unwrap(), "kept");
}

fn a_store_opened_unchanged_keeps_nothing(database: TestDatabase) {
    set_note(&database.open().unwrap(), "old");
    set_note(&Store::open_unchanged(database.folder(), database.url()).unwrap(), "new");
    assert_eq!(note(&database.open().unwrap()).unwrap(), "old");
}

fn a_store_opened_unchanged_is_not_even_created(database: TestDatabase) {
    set_note(&Store::open_unchanged(database.folder(), database.url()).unwrap(), "new");
    assert_eq!(fs::read_dir(database.folder()).unwrap().count(), 0);
    assert_eq!(code(database.run("SELECT * FROM galley_store")), "store-failure");
}

#[test]
fn another_programs_file_is_not_written_to() {
    let database = TestDatabase::sqlite().unwrap();
    let path = database.folder().join("galley.db");
    database.run("CREATE TABLE customers (name TEXT)").unwrap();
    for bytes in [fs::read(&path).unwrap(), b"id,name\n".repeat(200)] {
        fs::write(&path, &bytes).unwrap();
        assert_eq!(code(database.open()), "store-damaged");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_file_in_a_missing_folder_is_unreachable() {
    let database = TestDatabase::sqlite().unwrap();
    assert_eq!(code(Store::open(database.folder(), Some("gone/galley.db"))), "store-unreachable");
}

#[test]
#[ignore = "needs a PostgreSQL server in GALLEY_TEST_POSTGRES"]
fn a_connection_that_the_server_closed_is_replaced() {
    let database = TestDatabase::postgres().unwrap();
    let store = database.open().unwrap();
    set_note(&store, "kept");
    let close_others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'galley' AND pid <> pg_backend_pid()";
    database.run(close_others).unwrap();
    assert_eq!(note(&store).unwrap(), "kept");
}
