//! Makes a new publication with a copy of another's settings, outline and suppressions.

use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics, Place, PublicationName, Settings};
use galley_project::{Progress, Project, load, lost_edits, select};
use galley_store::Transaction;
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Table};

use crate::design::draft_replacement;

#[derive(Serialize)]
pub struct Cloned {
    pub from: PublicationName,
    pub to: PublicationName,
    pub outline_rows: usize,
    pub suppressions: usize,
}

pub fn clone(
    project: &Project,
    from: &PublicationName,
    to: &PublicationName,
    progress: Progress,
    warnings: &mut Diagnostics,
) -> Result<Cloned, Diagnostics> {
    select::publication(&project.settings, from)?;
    let source = with_copy(&project.settings, from, to)?;
    let store = project.store()?;
    let (snapshot, _) = load::committed(project, &store, Default::default(), progress, warnings)?;
    check_customers(snapshot, &project.settings, from)?;

    // The rows go first: without its settings a clone is not seen, and the next attempt replaces them.
    let failed = |error| Diagnostic::io("write", FILE_NAME, &error);
    let replacement = draft_replacement(&project.folder.join(FILE_NAME), &source).map_err(failed)?;
    let transaction = store.write()?;
    let (outline_rows, suppressions) = transaction.clone_publication(from, to)?;
    transaction.commit()?;
    replacement.keep().map_err(failed)?;
    lost_edits::note(&project.folder, &store.read()?)?;
    Ok(Cloned { from: from.clone(), to: to.clone(), outline_rows, suppressions })
}

/// Refuses a clone if a customer's row names only an edition of `from`. With two editions of that name, no load would
/// succeed.
fn check_customers(
    snapshot: Transaction,
    settings: &Settings,
    from: &PublicationName,
) -> Result<(), Diagnostic> {
    let currencies = snapshot.currencies()?;
    for customer in snapshot.customers()?.into_iter().filter(|customer| customer.publication.is_none()) {
        if customer.edition_in(settings, &currencies)?.0 == from {
            let message = format!(
                "the customer `{}` names no publication, and the copy would have its edition too",
                customer.id
            );
            let remedy = format!("give `customers` a column `publication` with `{from}` in it");
            return Err(Diagnostic::error("cannot-clone", message, remedy).at(customer.origin));
        }
    }
    Ok(())
}

/// The text of the settings as it was typed, followed by that of the new publication.
fn with_copy(
    settings: &Settings,
    from: &PublicationName,
    to: &PublicationName,
) -> Result<String, Diagnostic> {
    let refuse = |message: String, remedy| {
        Diagnostic::error("cannot-clone", message, remedy).at(Place::file(FILE_NAME))
    };
    if let Some(taken) =
        settings.publications.keys().find(|name| name.as_str().eq_ignore_ascii_case(to.as_str()))
    {
        return Err(refuse(format!("there is a publication `{taken}` already"), "choose another name"));
    }
    if !galley_model::settings::is_file_name(to.as_str()) {
        return Err(refuse(format!("`{to}` cannot name a folder"), "use letters, digits, `-` and `_`"));
    }
    if galley_model::file::is_reserved_name(to.as_str()) {
        return Err(refuse(format!("`{to}` cannot name a folder on Windows"), "choose another name"));
    }
    let document: DocumentMut = settings.source().parse().unwrap_or_default();
    let original = document.get("publications").and_then(|all| all.get(from.as_str())).cloned();
    let mut added = Table::new();
    added.set_implicit(true);
    if original.is_none() {
        // The default publication exists only while the settings name none.
        added.insert(from.as_str(), Item::Table(Table::new()));
    }
    let mut copy = original.and_then(|item| item.into_table().ok()).unwrap_or_default();
    copy.set_dotted(false);
    copy.set_implicit(false);
    copy.decor_mut().clear();
    added.insert(to.as_str(), Item::Table(copy));
    let mut addition = DocumentMut::new();
    addition.insert("publications", Item::Table(added));

    let source = format!("{}\n\n{}", settings.source().trim_end(), addition.to_string().trim_start());
    let remedy = "give each publication a `[publications.NAME]` header of its own";
    Settings::parse(&source)
        .map_err(|_| refuse("no publication can be added to this file".to_owned(), remedy))?;
    Ok(source)
}
