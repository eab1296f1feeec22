//! One customer's catalog, and the fingerprints of all that it is made from.

use std::fs;

use galley_model::file::FileFinder;
use galley_model::settings::Edition;
use galley_model::{Customer, Diagnostics, Fingerprint};
use galley_pricing::Discounts;
use serde::{Deserialize, Serialize};

use super::{CustomerFiles, Made};
use crate::build::artifacts::Extracted;
use crate::build::context::{Build, ProofMode, Snapshot};

/// The further column that names a picture.
pub const LOGO: &str = "logo";

pub struct Order<'a> {
    pub customer: Customer,
    /// The edition as everybody gets it.
    pub public: &'a Edition,
    /// The same edition, with the customer's price lists before its own.
    pub edition: Edition,
    pub files: CustomerFiles,
    /// Whether the build was asked for this customer.
    pub is_wanted: bool,
    pub inputs: Inputs,
    /// What an earlier build made, if its files are as it left them.
    pub last: Option<Made>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// All that decides the pages, other than the prices.
    pub content: Fingerprint,
    /// The prices that are given, the customer's discounts, and the day.
    pub prices: Fingerprint,
    pub logo: Option<Fingerprint>,
    /// The customer's rows of `assortments`.
    pub assortment: Fingerprint,
    /// The customer's rows of `discounts`.
    discounts: Fingerprint,
    /// Those two tables as a whole. While they stay the same, the customer's rows need not be read.
    tables: Fingerprint,
}

impl<'a> Order<'a> {
    /// Lists the customers of the bases that the build touches. Those of one edition and range stand together.
    pub fn all(
        build: &Build,
        snapshot: &Snapshot,
        extracted: &Extracted<'a>,
        customers: &[Customer],
    ) -> Result<Vec<Self>, Diagnostics> {
        let (currencies, finder) = (snapshot.store.currencies()?, FileFinder::new(&build.project.folder));
        let mut orders = Vec::new();
        for customer in customers {
            let (publication, edition) = customer.edition_in(&build.project.settings, &currencies)?;
            let public = extracted.editions().find(|it| it.name == edition.name);
            let Some(public) = public.filter(|_| publication == extracted.selected.name) else { continue };
            let files = CustomerFiles::new(extracted.folder(public), customer.id.as_str());
            let is_wanted = extracted.selected.wants(public) && build.options.customers.has(&customer.id);
            let last = files.recall(build).filter(|_| !(is_wanted && build.options.force));
            let logo = logo_of(customer).and_then(|logo| {
                let name = finder.find(&format!("images/{}", logo.trim().replace('\\', "/")))?;
                Some(Fingerprint::of_bytes(&fs::read(build.project.folder.join(name)).ok()?))
            });
            let inputs = Inputs::of(build, snapshot, extracted, customer, &edition, logo, last.as_ref())?;
            orders.push(Self { customer: customer.clone(), public, edition, files, is_wanted, inputs, last });
        }
        orders.sort_by(|a, b| a.range_key().cmp(&b.range_key()));
        Ok(orders)
    }

    /// A value that is equal for the customers of one edition and one range.
    pub fn range_key(&self) -> impl Ord {
        (&self.public.name, &self.customer.only, self.inputs.assortment)
    }

    /// Whether the customer's files are right, and all that the build asks for.
    pub fn is_current(&self, build: &Build) -> bool {
        let needs_pdf = self.is_wanted && build.proofs != ProofMode::Skipped;
        self.last.as_ref().is_some_and(|last| {
            (last.inputs.content, last.inputs.prices) == (self.inputs.content, self.inputs.prices)
                && (last.pdf.is_some() || !needs_pdf)
        })
    }
}

impl Inputs {
    fn of(
        build: &Build,
        Snapshot { store, fingerprints, .. }: &Snapshot,
        extracted: &Extracted,
        customer: &Customer,
        edition: &Edition,
        logo: Option<Fingerprint>,
        last: Option<&Made>,
    ) -> Result<Self, Diagnostics> {
        let tables = Fingerprint::of(&(fingerprints.discounts, fingerprints.assortments, edition));
        let (assortment, discounts) = match last.map(|last| last.inputs).filter(|last| last.tables == tables)
        {
            Some(last) => (last.assortment, last.discounts),
            None => (
                Fingerprint::of(&store.assortment(&customer.id)?),
                Discounts::read(store, edition.named_lists())?.fingerprint(),
            ),
        };
        let Customer { name, only, extra, .. } = customer;
        let selects_by_price = only.as_deref().is_some_and(galley_find::reads_prices);
        let range = (only, assortment, selects_by_price.then(|| fingerprints.pricing()));
        let given = edition.currency.as_ref().and_then(|currency| fingerprints.prices.get(currency));
        Ok(Self {
            content: Fingerprint::of(&(extracted.key, &edition.name, name, extra, logo, range)),
            prices: Fingerprint::of(&(edition, given, discounts, build.options.date)),
            logo,
            assortment,
            discounts,
            tables,
        })
    }
}

pub fn logo_of(customer: &Customer) -> Option<&str> {
    customer.column(LOGO)
}
