//! One listing as it will print.

use galley_extract::Event;
use galley_extract::live::{Excerpt, Placement, View};
use galley_model::{CustomerId, Date, Diagnostics, EditionName, ItemId, PublicationName};
use galley_pdf::Preview;
use galley_typeset::PreviewInput;

use super::EditionEditor;

pub struct ListingProof {
    pub publication: PublicationName,
    pub edition: EditionName,
    /// The items from the top of the outline down to the listing.
    pub path: Vec<ItemId>,
    /// The catalog file and the price file that were typeset.
    pub catalog: String,
    pub prices: String,
    pub preview: Preview,
    pub has_partial_table: bool,
    /// A sentence on where the listing is restricted, if it is.
    pub restriction: Option<String>,
    /// Why facts moved, stayed or went, in every listing of the preview.
    pub events: Vec<Event>,
    /// What a build would report about these listings.
    pub problems: Diagnostics,
}

impl EditionEditor<'_> {
    /// Typesets one listing, with the prices of `date`, or of today.
    pub fn proof(&self, at: &Placement, date: Option<Date>) -> Result<ListingProof, Diagnostics> {
        self.typeset(date, |view, date| view.excerpt(at, date))
    }

    /// Does the same with a customer's edition, prices and range.
    pub fn proof_for(
        &self,
        id: &CustomerId,
        at: &Placement,
        date: Option<Date>,
    ) -> Result<ListingProof, Diagnostics> {
        let (customer, edition, editor) = self.for_customer(id)?;
        editor.typeset(date, |view, date| view.excerpt_for(&customer, &edition, at, date))
    }

    fn typeset(
        &self,
        date: Option<Date>,
        excerpt: impl FnOnce(&mut View, Date) -> Result<Excerpt, Diagnostics> + Send,
    ) -> Result<ListingProof, Diagnostics> {
        let date = date.unwrap_or_else(|| chrono::Local::now().date_naive());
        let (excerpt, publication, edition) =
            self.with_view(|view| Ok((excerpt(view, date)?, view.plan.name.clone(), view.edition.clone())))?;
        let input = PreviewInput {
            catalog: &excerpt.catalog,
            prices: &excerpt.prices,
            tabs: &excerpt.tabs,
            focus: &excerpt.node.to_string(),
            language: &edition.language,
        };
        let (project, mut problems) = (self.project, excerpt.problems);
        let set = || self.live.previewer.set(&project.folder, &project.settings.page, &input);
        let Some(preview) = problems.keep(self.live.run(set)) else { return Err(problems) };
        problems.extend(preview.problems.iter().cloned());
        problems.sort_and_dedup();
        Ok(ListingProof {
            publication,
            edition: edition.name,
            path: excerpt.path,
            catalog: String::from_utf8_lossy(&excerpt.catalog).into_owned(),
            prices: excerpt
                .prices
                .first()
                .map(|it| String::from_utf8_lossy(it).into_owned())
                .unwrap_or_default(),
            preview,
            has_partial_table: excerpt.has_partial_table,
            restriction: excerpt.restriction,
            events: excerpt.events,
            problems,
        })
    }
}
