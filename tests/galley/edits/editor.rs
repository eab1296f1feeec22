//! A project that is edited in this process, as the workbench does it.

use galley_editing::edits::{self, Operation, Refusal, RowId, Save, Saved, Version};
use galley_model::{Diagnostics, Place};
use galley_store::testing::TestDatabase;
use galley_store::{Scope, Store, Transaction};
use serde_json::{Value, from_value, json};

use crate::support::Project;

pub struct Editor {
    pub store: Store,
    pub project: Project,
    pub opened: galley_project::Project,
    pub database: TestDatabase,
}

pub fn item(id: &str) -> RowId {
    RowId::Item { item: id.into() }
}

pub fn fact(item: &str, kind: &str) -> RowId {
    let (kind, language) = kind.split_once('@').map_or((kind, None), |(kind, tag)| (kind, Some(tag)));
    row(json!({"table": "facts", "item": item, "type": kind, "language": language}))
}

pub fn package(item: &str, sku: &str) -> RowId {
    RowId::Package { item: item.into(), sku: sku.into() }
}

/// `terms` has the key's further columns, such as `list`.
pub fn price(sku: &str, currency: &str, mut terms: Value) -> RowId {
    (terms["table"], terms["sku"], terms["currency"]) = ("prices".into(), sku.into(), currency.into());
    row(terms)
}

pub fn phrase(key: &str, language: &str) -> RowId {
    RowId::Phrase { key: key.into(), language: language.parse().ok() }
}

pub fn row(json: Value) -> RowId {
    from_value(json).unwrap()
}

pub fn set(row: RowId, column: &str, text: &str) -> Operation {
    Operation::set(row, [(column, text)])
}

pub fn codes(problems: &Diagnostics) -> Vec<String> {
    problems.iter().map(|problem| problem.code.to_string()).collect()
}

impl Editor {
    pub fn new(database: TestDatabase, settings: &str, files: &[(&str, &str)]) -> Self {
        let mut project = Project::empty();
        project.database = database.url().map(str::to_owned);
        project.write("galley.toml", format!("format = 1\n{settings}"));
        files.iter().for_each(|(name, text)| project.write(&format!("data/{name}"), text));
        let opened = galley_project::Project::open(&project.path(""), project.database.clone()).unwrap();
        let editor = Self { store: opened.store().unwrap(), project, opened, database };
        editor.load().unwrap();
        editor
    }

    /// Loads the project's data, and returns the warnings.
    pub fn load(&self) -> Result<Diagnostics, Diagnostics> {
        let mut warnings = Diagnostics::default();
        galley_project::load::load(&self.opened, Default::default(), &|_, _| {}, &mut warnings)
            .map(|_| warnings)
    }

    /// Gives the codes of the warnings.
    #[track_caller]
    pub fn reload(&self, file: &str, text: &str) -> Vec<String> {
        self.project.write(&format!("data/{file}"), text);
        codes(&self.load().unwrap())
    }

    pub fn read(&self) -> Transaction {
        self.store.read().unwrap()
    }

    pub fn save_from(&self, from: Version, operations: &[Operation]) -> Result<Saved, Refusal> {
        let save = Save { who: "editor".to_owned(), from, operations: operations.to_vec() };
        edits::save(&self.store, &self.opened.settings, &save)
    }

    pub fn try_save(&self, operations: &[Operation]) -> Result<Saved, Refusal> {
        self.save_from(Version::of(&self.read()).unwrap(), operations)
    }

    /// Gives the number of the change.
    #[track_caller]
    pub fn save(&self, operations: &[Operation]) -> u64 {
        self.try_save(operations).unwrap().change.unwrap()
    }

    #[track_caller]
    pub fn refused(&self, operations: &[Operation]) -> Vec<String> {
        codes(&self.try_save(operations).unwrap_err().diagnostics())
    }

    pub fn undo(&self, change: u64) -> Result<Saved, Refusal> {
        edits::undo(&self.store, "editor", change)
    }

    pub fn value(&self, row: &RowId) -> Option<String> {
        let mut rows = self.read().cells(edits::Layer::Edited, &[row].into()).unwrap();
        rows.remove(row)?.remove("value")
    }

    pub fn skus(&self) -> Vec<String> {
        self.read().packages(Scope::All).unwrap().iter().map(|it| it.sku.to_string()).collect()
    }

    /// All that builds read, but for the places that rows come from.
    pub fn content(&self) -> Vec<String> {
        let (store, mut lines) = (self.read(), Vec::new());
        let mut add = |rows: &dyn std::fmt::Debug| lines.push(format!("{rows:?}"));
        let facts = store.facts(Scope::All).unwrap();
        for item in store.item_rows().unwrap() {
            add(&(&item, Vec::from_iter(facts.of(item.id.as_str()))));
        }
        add(&store.fact_types().unwrap());
        store.packages(Scope::All).unwrap().iter().for_each(|row| add(row));
        store.currencies().unwrap().iter().for_each(|it| add(&(it, store.prices(it).unwrap())));
        add(&store.price_lists().unwrap());
        add(&store.restrictions().unwrap());
        add(&store.phrases().unwrap());
        let (mut outline, mut suppressions) = store.publication_rows(edits::Layer::Edited).unwrap();
        outline.iter_mut().for_each(|row| row.origin = Place::default());
        suppressions.iter_mut().for_each(|row| row.origin = Place::default());
        add(&outline);
        add(&suppressions);
        lines
    }

    /// A new project of the same settings, whose data is this one's export.
    pub fn exported(&self) -> Self {
        let settings = self.project.read("galley.toml").replace("format = 1\n", "");
        let copy = Self::new(TestDatabase::sqlite().unwrap(), &settings, &[]);
        let (folder, mut warnings) = (copy.project.path("data"), Diagnostics::default());
        galley_export::export_data(&self.opened, &folder, Default::default(), &|_, _| {}, &mut warnings)
            .unwrap();
        copy.load().unwrap();
        copy
    }
}
