//! Customers' catalogs. Their names, prices and ranges take an editor, since viewers may be readers from outside.

use galley_model::{CustomerId, Diagnostics, EditionName, PublicationName};
use galley_review::history::{Run, RunId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::live::with_editor;
use crate::web::{Answer, Call, Json, Role, Route};

const ROLE: Role = Role::Editor;

pub fn routes() -> Vec<Route> {
    vec![Route::get("/api/customers", ROLE, "List a publication's customers", list)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhoseCustomers {
    publication: Option<PublicationName>,
}

#[derive(Serialize, JsonSchema)]
struct CustomerList {
    customers: Vec<ListedCustomer>,
}

#[derive(Serialize, JsonSchema)]
struct ListedCustomer {
    id: CustomerId,
    name: Option<String>,
    edition: EditionName,
}

/// A customer's files in a run, by their names among its `outputs`.
#[derive(Serialize, JsonSchema)]
pub struct BuiltCustomer {
    id: CustomerId,
    name: Option<String>,
    publication: PublicationName,
    edition: EditionName,
    /// The first of the consecutive runs that gave the customer these same files.
    round: RunId,
    pdf: Option<String>,
    workbook: String,
}

fn list(call: &Call, which: WhoseCustomers) -> Answer<Json<CustomerList>> {
    let found = with_editor(call, which.publication, None, |editor| Ok(editor.customers()?))?;
    let customers =
        found.into_iter().map(|(it, _)| ListedCustomer { id: it.id, name: it.name, edition: it.edition });
    Ok(Json(CustomerList { customers: customers.collect() }))
}

pub fn exist(call: &Call) -> bool {
    let customers = call.store().ok().and_then(|store| store.read().ok()?.customers().ok());
    customers.is_some_and(|all| !all.is_empty())
}

pub fn require_access(call: &Call) -> Answer<()> {
    call.require(ROLE, "see a customer's catalog")
}

pub fn built_by(run: &Run) -> Vec<BuiltCustomer> {
    let built = run.customers.iter().cloned().map(|it| BuiltCustomer {
        id: it.id,
        name: it.name,
        publication: it.edition.publication,
        edition: it.edition.name,
        round: it.edition.round,
        pdf: it.edition.proof,
        workbook: it.workbook,
    });
    built.collect()
}

/// Takes the customers out of a run, with their files and diagnostics, unless the caller may see them.
pub fn hide_in_run(call: &Call, mut run: Run) -> Run {
    if !call.can(ROLE) {
        run.remove_customers();
        hide_in_diagnostics(call, &mut run.diagnostics);
    }
    run
}

pub fn hide_in_diagnostics(call: &Call, diagnostics: &mut Diagnostics) {
    if call.can(ROLE) {
        return;
    }
    let hidden = std::mem::take(diagnostics).into_iter().map(|mut problem| {
        if galley_runs::is_about_customers(&problem) {
            (problem.place, problem.excerpt) = Default::default();
            (problem.message, problem.remedy) =
                ("this concerns a customer's catalog".into(), "ask an editor".into());
        }
        problem
    });
    diagnostics.extend(hidden);
}
