//! What the titles of the further columns of `customers` say about them. Such a column prints on the cover.

use galley_model::title::{Title, Vocabulary};
use galley_model::{Diagnostic, closest, quoted, xml};

use crate::Result;

/// Whole titles, without their spaces and punctuation, that mean `price_lists`.
const PRICE_LISTS: Vocabulary = Vocabulary(
    "list lists listname* *pricelist* pricegroup* pricelevel* discountgroup* discountlist* \
     liste listen *preisliste* preisgruppe* rabattgruppe* rabattliste* konditionsgruppe* \
     listes listedeprix listesdeprix listedesprix tarif tarifs grilletarifaire \
     lista listas listadeprecios listasdeprecios tarifa tarifas",
);
/// Those that mean `only`.
const RANGES: Vocabulary = Vocabulary(
    "range productrange assortment* filter selection *sortiment* nur auswahl artikelauswahl \
     assortiment* gamme filtre sélection seulement uniquement surtido* gama filtro selección solo sólo",
);
/// Words for what a seller thinks of a customer.
const JUDGEMENTS: Vocabulary = Vocabulary(
    "credit* rating kundenrating score scoring risk dunning overdue blocked remark remarks note notes comment comments memo \
     *bonität* *bonitaet* kredit* risiko* mahn* *sperre gesperrt zahlungsmoral *bewertung *bemerkung *bemerkungen \
     *anmerkung *anmerkungen *notiz *notizen *kommentar *kommentare *vermerk *vermerke \
     crédit solvabilité encours notation risque remarque remarques commentaire commentaires observation observations \
     crédito credito solvencia riesgo calificación nota notas comentario comentarios observaciones",
);

/// Refuses a title that stands for `price_lists` or `only`. As a further column, it would leave the customer with the
/// prices and the range of the edition.
pub fn check_further(title: &str) -> Result<()> {
    let name = xml::name_from(title).replace('_', "");
    let column = if PRICE_LISTS.has(&name) || closest(&name, ["pricelists"]).is_some() {
        "price_lists"
    } else if RANGES.has(&name) {
        "only"
    } else {
        return Ok(());
    };
    let remedy = format!(
        "write `{column}`; or, if it does not matter, set `ignore = [{title:?}]` under [data] in galley.toml"
    );
    Err(Diagnostic::error("unknown-column", format!("`customers` has no column {}", quoted(title)), remedy))
}

/// Whether a column is not for the customer to read.
pub fn is_private(title: &str) -> bool {
    Title::new(title).is_private() || xml::name_from(title).split('_').any(|word| JUDGEMENTS.has(word))
}
