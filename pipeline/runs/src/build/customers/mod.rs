//! Customers' catalogs: a PDF and a workbook for each, in the folder `customers` of their edition's base.
//!
//! Each customer is an [`order`], with fingerprints of all that their files depend on. If those are as they were, the
//! files are current. If only prices, discounts or the day differ, the prices are worked out again and compared. The
//! other customers are made by [`make`] if the build asks for them, and otherwise their [`files`] are set aside.
//!
//! All that is made for a customer is a function of the catalog and of that customer's own rows. Customers are grouped
//! only where the work would come to the same result for each of them.

mod files;
mod make;
mod order;
mod problems;
mod ranges;

use galley_extract::suggest;
use galley_model::{Customer, Diagnostic, Diagnostics, Sku};
use galley_project::select::SelectedPublication;
use galley_review::history::{CustomerChoice, Step};

use super::artifacts::Extracted;
use super::context::{Build, Snapshot};
use super::distributed::Coordinator;
use files::are_present;
pub use files::{CustomerFiles, FOLDER};
pub use make::{Made, Outcome, make};
pub use order::Order;
use problems::Problems;
pub use problems::is_about_customers;

/// A customer whom the build was asked for, with the files that they have now.
pub struct Built<'a> {
    pub order: Order<'a>,
    pub made: Made,
    /// Whether an earlier build's files were still right.
    pub is_cached: bool,
}

/// Reads the customers, if the build makes any or has to look after the files of some.
pub fn read(
    build: &Build,
    snapshot: &Snapshot,
    selected: &[SelectedPublication],
) -> Result<Option<Vec<Customer>>, Diagnostics> {
    let choice = &build.options.customers;
    if choice.is_none() && !are_present(build) {
        return Ok(None);
    }
    let (customers, currencies) = (snapshot.store.customers()?, snapshot.store.currencies()?);
    let is_selected = |customer: &&Customer| {
        customer.edition_in(&build.project.settings, &currencies).is_ok_and(|(name, edition)| {
            selected.iter().any(|publication| publication.name == name && publication.wants(&edition))
        })
    };
    let known = Vec::from_iter(customers.iter().filter(is_selected).map(|it| it.id.as_str()));
    match choice {
        CustomerChoice::Named(ids) => {
            let missing = ids.iter().filter(|id| !known.contains(&id.as_str()));
            missing.map(|id| not_found(id.as_str(), &customers, &known)).collect::<Diagnostics>().or(())?;
        }
        CustomerChoice::All if known.is_empty() => {
            let remedy = "list them in data/customers.csv; see docs/guide/customers.md";
            build.report([Diagnostic::warning("no-customers", "these editions have no customers", remedy)]);
        }
        _ => {}
    }
    if !choice.is_none() {
        build.report(galley_pricing::unused_agreements(
            &snapshot.store,
            &build.project.settings,
            &customers,
        )?);
    }
    Ok(Some(customers))
}

fn not_found(id: &str, customers: &[Customer], known: &[&str]) -> Diagnostic {
    let Some(customer) = customers.iter().find(|it| it.id.as_str() == id) else {
        let remedy = suggest(id, known.iter().copied(), "add it to the table `customers`");
        return Diagnostic::error("unknown-customer", format!("there is no customer `{id}`"), remedy);
    };
    let message =
        format!("the customer `{id}` has the edition `{}`, which this build leaves out", customer.edition);
    Diagnostic::error("unknown-customer", message, "build without --publication and --edition")
        .at(customer.origin.clone())
}

/// The warning about a SKU that only one customer has a price for, in a publication that others get too.
fn shown_to_others(sku: &Sku) -> Diagnostic {
    let message =
        format!("only their own list has a price for {sku}, and the public catalog shows it as on request");
    let remedy = "if others may not see it, give the customer a publication of their own; see \"Products for one customer\" in docs/guide/customers.md";
    Diagnostic::warning("exclusive-product", message, remedy)
}

/// Brings the customers' files of one publication up to date. `public` has the warnings about its editions.
pub fn update<'a>(
    build: &Build,
    snapshot: &Snapshot,
    extracted: &Extracted<'a>,
    customers: &[Customer],
    workers: Option<&Coordinator>,
    public: &Diagnostics,
) -> Result<Vec<Built<'a>>, Diagnostics> {
    build.clock.time(Step::Customers, || {
        let mut problems = Problems::new(public);
        let mut orders = Order::all(build, snapshot, extracted, customers)?;
        files::remove_unknown(build, extracted, &orders)?;
        let is_shared = orders.len() > 1 || build.project.settings.publications.len() == 1;
        orders.retain(|order| order.is_wanted || order.files.exist(build));
        make::check_prices(build, snapshot, extracted, &mut orders)?;

        let (current, changed): (Vec<_>, Vec<_>) =
            orders.into_iter().partition(|order| order.is_current(build));
        let (due, outdated): (Vec<_>, Vec<_>) = changed.into_iter().partition(|order| order.is_wanted);
        files::set_aside(build, &outdated)?;
        current.iter().chain(&due).try_for_each(|order| order.files.bring_back(build))?;
        let outcomes = match workers {
            _ if due.is_empty() => Vec::new(),
            None => make(build, snapshot, extracted, &due)?,
            Some(workers) => workers.make_customers(build, &snapshot.store, extracted, &due)?,
        };

        let unchanged = current.into_iter().map(|order| (Outcome::unchanged(&order), order));
        let mut built = Vec::new();
        for (Outcome { made, written, errors }, order) in unchanged.chain(outcomes.into_iter().zip(due)) {
            problems.add(&order.customer, errors);
            let Some(mut made) = made else { continue };
            made.warnings().for_each(|warnings| problems.drop_public(warnings));
            order.files.remember(build, &made)?;
            if order.is_wanted {
                problems.add(&order.customer, made.warnings().flat_map(|warnings| warnings.clone()));
                problems.add(
                    &order.customer,
                    made.counts.exclusive.iter().filter(|_| is_shared).map(shown_to_others),
                );
                let is_cached = written.is_empty();
                built.push(Built { order, made, is_cached });
            }
        }
        files::clear_up(build, extracted);
        build.report(problems.into_named());
        built.sort_by(|a, b| a.order.customer.id.cmp(&b.order.customer.id));
        Ok(built)
    })
}
