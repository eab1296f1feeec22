//! The customers' catalogs in the record of a run.

use galley_model::{CustomerId, PublicationName};
use serde::{Deserialize, Serialize};

use super::{Run, RunEdition};

/// The customers whose catalogs a build makes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CustomerChoice {
    #[default]
    None,
    All,
    Named(Vec<CustomerId>),
}

/// A customer's catalog that a run built. Its files are named by their paths within the run's folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunCustomer {
    pub id: CustomerId,
    pub name: Option<String>,
    /// What the cover says of the customer, as one line.
    pub cover: String,
    pub workbook: String,
    /// The edition as this customer got it, with their own catalog, prices, PDF and round.
    pub edition: RunEdition,
}

impl CustomerChoice {
    /// The choice of `--customers` and `--customer`.
    pub fn new(all: bool, named: Vec<CustomerId>) -> Self {
        match (all, named.is_empty()) {
            (true, _) => Self::All,
            (false, true) => Self::None,
            (false, false) => Self::Named(named),
        }
    }

    pub fn is_none(&self) -> bool {
        *self == Self::None
    }

    pub fn has(&self, id: &CustomerId) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::Named(ids) => ids.contains(id),
        }
    }
}

impl RunCustomer {
    /// Whether these files of `run` say what those of `old` said in `earlier`. Adding the PDF is no change.
    pub fn is_same(&self, run: &Run, old: &Self, earlier: &Run) -> bool {
        let files = old.files().into_iter().zip(self.files()).filter(|(old, _)| old.is_some());
        let mut checksums = files.map(|(old, new)| {
            (old.and_then(|it| earlier.outputs.get(it)), new.and_then(|it| run.outputs.get(it)))
        });
        self.cover == old.cover && checksums.all(|(old, new)| old == new)
    }

    fn files(&self) -> [Option<&String>; 5] {
        let RunEdition { catalog, front, prices, proof, .. } = &self.edition;
        [Some(catalog), Some(front), Some(prices), Some(&self.workbook), proof.as_ref()]
    }
}

impl Run {
    pub fn customer(&self, publication: &PublicationName, id: &CustomerId) -> Option<&RunCustomer> {
        self.customers.iter().find(|it| it.id == *id && it.edition.publication == *publication)
    }

    /// Whether this run built the edition of an earlier run's customer, but not their catalog.
    pub fn has_lost(&self, old: &RunCustomer) -> bool {
        let RunEdition { publication, name, .. } = &old.edition;
        self.edition(publication, name).is_some() && self.customer(publication, &old.id).is_none()
    }

    /// The editions, followed by those that customers got.
    pub fn all_editions(&self) -> impl Iterator<Item = &RunEdition> {
        self.editions.iter().chain(self.customers.iter().map(|customer| &customer.edition))
    }

    /// Forgets the customers and their files, for a reader who may not see them.
    pub fn remove_customers(&mut self) {
        self.customers.clear();
        // The names are `out/PUBLICATION/BASE/customers/…`.
        self.outputs.retain(|name, _| name.split('/').nth(3) != Some("customers"));
    }

    /// The run as if it had built nothing but this customer's editions.
    pub(super) fn only_for(mut self, id: &CustomerId) -> Self {
        self.customers.retain(|customer| customer.id == *id);
        self.last_removal = None;
        self.editions = self.customers.iter().map(|customer| customer.edition.clone()).collect();
        self
    }
}
