//! The customers that can be chosen for the preview.

use galley_model::settings::Edition;
use galley_model::{Customer, CustomerId, Diagnostic, Diagnostics, PublicationName};

use super::{EditionChoice, EditionEditor};

impl EditionEditor<'_> {
    /// The customers of the chosen publication, or of the first, each with their edition.
    pub fn customers(&self) -> Result<Vec<(Customer, Edition)>, Diagnostics> {
        let (snapshot, mut found) = (self.store.read()?, Vec::new());
        let currencies = snapshot.currencies()?;
        for customer in snapshot.customers()? {
            let (publication, edition) = customer.edition_in(&self.project.settings, &currencies)?;
            found.extend(
                (Some(publication) == self.chosen_or_first_publication()).then_some((customer, edition)),
            );
        }
        Ok(found)
    }

    /// Gives the customer with their edition, and an editor of the public edition that it is made from.
    pub(super) fn for_customer(&self, id: &CustomerId) -> Result<(Customer, Edition, Self), Diagnostics> {
        let (customer, edition) =
            self.customers()?.into_iter().find(|(it, _)| it.id == *id).ok_or_else(|| {
                let message = format!("the publication has no customer `{id}`");
                Diagnostic::error("unknown-customer", message, "choose another customer, or none")
            })?;
        let choice = EditionChoice {
            publication: self.chosen_or_first_publication().cloned(),
            edition: Some(edition.name.clone()),
        };
        Ok((customer, edition, Self { choice, ..*self }))
    }

    fn chosen_or_first_publication(&self) -> Option<&PublicationName> {
        self.choice.publication.as_ref().or(self.project.settings.publications.keys().next())
    }
}
