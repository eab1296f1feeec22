//! The rows of the table `customers`.

use crate::settings::Edition;
use crate::{
    Currency, CustomerId, Diagnostic, EditionName, PartName, Place, PriceList, PublicationName, Settings,
    Text,
};

/// One customer's catalog of one publication.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Customer {
    pub id: CustomerId,
    /// It may be left out if only one publication has an edition of that name.
    pub publication: Option<PublicationName>,
    pub edition: EditionName,
    pub name: Option<String>,
    /// The lists that come before the edition's own.
    pub price_lists: Vec<PriceList>,
    /// A filter that finds the customer's range.
    pub only: Option<String>,
    /// The values of the table's other columns as they were typed, by column name.
    pub extra: Vec<(PartName, Text)>,
    pub origin: Place,
}

impl Customer {
    pub const COLUMNS: [&str; 6] = ["customer", "edition", "publication", "name", "price_lists", "only"];

    /// The text of each of the `COLUMNS`.
    pub fn cells(&self) -> [String; 6] {
        [
            self.id.to_string(),
            self.edition.to_string(),
            self.publication.as_ref().map(ToString::to_string).unwrap_or_default(),
            self.name.clone().unwrap_or_default(),
            self.price_lists_cell(),
            self.only.clone().unwrap_or_default(),
        ]
    }

    pub fn price_lists_cell(&self) -> String {
        Vec::from_iter(self.price_lists.iter().map(PriceList::as_str)).join(", ")
    }

    /// Reads a cell that names price lists.
    pub fn price_lists_in(cell: &str) -> Vec<PriceList> {
        let names = cell.split([',', ';', '|', '\n']).map(str::trim);
        names.filter(|name| !name.is_empty()).map(PriceList::from).collect()
    }

    /// The value of one of the table's other columns.
    pub fn column(&self, name: &str) -> Option<&str> {
        self.extra.iter().find(|(column, _)| column == name).map(|(_, value)| value.as_str())
    }

    /// Returns the customer's publication, and its edition with the customer's price lists before its own.
    /// `currencies` are those of the store.
    pub fn edition_in<'s>(
        &self,
        settings: &'s Settings,
        currencies: &[Currency],
    ) -> Result<(&'s PublicationName, Edition), Diagnostic> {
        let place = |problem: Diagnostic, column| problem.at(self.origin.clone()).in_field(column);
        let one_of = |names: Vec<&str>| format!("write one of `{}`", names.join("`, `"));
        if let Some(name) = self.publication.as_ref().filter(|it| !settings.publications.contains_key(*it)) {
            let message = format!("galley.toml has no publication `{name}`");
            let remedy = one_of(settings.publications.keys().map(PublicationName::as_str).collect());
            return Err(place(Diagnostic::error("unknown-publication", message, remedy), "publication"));
        }
        let publications = settings
            .publications
            .iter()
            .filter(|(name, _)| self.publication.as_ref().is_none_or(|it| it == *name));
        let editions = Vec::from_iter(publications.flat_map(|(name, publication)| {
            publication.editions(&settings.languages, currencies).into_iter().map(move |it| (name, it))
        }));
        let found = Vec::from_iter(editions.iter().filter(|(_, edition)| edition.name == self.edition));
        match found.as_slice() {
            [(name, edition)] => {
                let further = edition.price_lists.iter().filter(|list| !self.price_lists.contains(list));
                let price_lists = self.price_lists.iter().chain(further).cloned().collect();
                Ok((*name, Edition { price_lists, ..edition.clone() }))
            }
            [] => {
                let message =
                    format!("there is no edition `{}` for the customer `{}`", self.edition, self.id);
                let remedy = one_of(editions.iter().map(|(_, edition)| edition.name.as_str()).collect());
                Err(place(Diagnostic::error("unknown-edition", message, remedy), "edition"))
            }
            several => {
                let message = format!(
                    "the customer `{}` names no publication, and several have an edition `{}`",
                    self.id, self.edition
                );
                let remedy = one_of(several.iter().map(|(name, _)| name.as_str()).collect());
                Err(place(Diagnostic::error("missing-value", message, remedy), "publication"))
            }
        }
    }
}

impl CustomerId {
    /// Says what an id has to be like, if this one cannot name the customer's files on every system.
    pub fn flaw(&self) -> Option<&'static str> {
        const MAX_BYTES: usize = 100;
        let id = self.as_str();
        if id.contains(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c)) {
            Some("an id that can be a file's name, without any of / \\ : * ? \" < > |")
        } else if id.starts_with(['.', '-', '~']) {
            Some("an id that can be a file's name, and does not start with `.`, `-` or `~`")
        } else if crate::file::is_reserved_name(id) {
            Some(
                "an id that Windows allows as a file's name, so neither a device such as `aux` nor one that ends in a dot",
            )
        } else {
            (id.len() > MAX_BYTES)
                .then_some("an id of at most 100 bytes, since it names the customer's files")
        }
    }
}
