//! What the title of a column says about its values, in English, German, French and Spanish, and for what is
//! private also in Italian, Dutch and Japanese.

use crate::{measure, xml};

/// A list of words, separated by spaces. A `*` stands for the rest of a word, as in German compounds.
#[derive(Clone, Copy)]
pub struct Vocabulary(pub &'static str);

impl Vocabulary {
    pub fn has(self, word: &str) -> bool {
        self.0.split_ascii_whitespace().any(|pattern| {
            let core = pattern.trim_matches('*');
            match (pattern.starts_with('*'), pattern.ends_with('*')) {
                (true, true) => word.contains(core),
                (true, false) => word.ends_with(core),
                (false, true) => word.starts_with(core),
                (false, false) => word == core,
            }
        })
    }
}

const PRICES: Vocabulary = Vocabulary(
    "*price *prices *preis *preise prix precio precios prezzo *prijs amount *betrag montant importe tarif cost net \
     netto gross brutto rrp msrp uvp vk ek pvp",
);
const QUANTITIES: Vocabulary = Vocabulary(
    "*weight *gewicht poids peso mass masse masa length *länge longueur longitud largo width *breite largeur ancho \
     anchura height *höhe hauteur altura alto depth *tiefe profondeur profundidad thickness *dicke *stärke épaisseur \
     espesor grosor diameter *durchmesser diamètre diámetro radius volume *volumen *inhalt contenance capacity \
     capacité capacidad density *dichte densité densidad load *last carga pressure *druck pression presión power \
     *leistung puissance potencia voltage *spannung tension tensión voltaje current *strom courant corriente \
     temperature *temperatur température temperatura speed *geschwindigkeit vitesse velocidad torque *moment area \
     *fläche surface superficie quantity qty *menge quantité cantidad rate factor *faktor facteur purity reinheit \
     pureté pureza tolerance *toleranz tolérance pitch steigung force *kraft distance *abstand ph",
);
/// Title words that announce codes, whatever else the title says: a pressure class is no pressure.
const CODES: Vocabulary = Vocabulary(
    "id sku code codes *code código no nr number *nummer numéro número ref reference référence referencia pos \
     position *version versions versión release revision firmware class classes *klasse *klassen classe clase clases \
     grade grades *güte chapter kapitel chapitre capítulo category *kategorie catégorie categoría gtin ean adr sizes \
     größen tailles tallas",
);
/// Title words that announce codes, unless the title also names a quantity, as `Standard length` does.
const LIKELY_CODES: Vocabulary = Vocabulary(
    "model modell modèle modelo type *typ tipo standard *norm norme norma iso din series serie série generation \
     article artikel artículo item part section abschnitt bluetooth usb hdmi material werkstoff*",
);

const PRIVATE: Vocabulary = Vocabulary(
    "cost costs cogs *costprice margin margins markup profit confidential secret supplier suppliers wholesale commission \
     ek ekp ekpreis einkaufs* einstand* *selbstkosten herstellkosten herstellungskosten stückkosten kosten *marge \
     handelsspanne aufschlag deckungsbeitrag* gewinn rohertrag kalkulation* vertraulich* *lieferant* händlerpreis \
     coût coûts cout revient marges bénéfice confidentiel* fournisseur* fourn pru \
     coste costes costo costos margen ganancia beneficio confidencial* proveedor* \
     margine provvigion* ricarico riservat* fornitore inkoop* kostprijs winst vertrouwelijk* leverancier* \
     *原価* *仕入* *粗利* *利益* *社内* *社外秘* *掛率* *仕切価* *仕切値* *下代*",
);
/// Whole titles that are private, without their spaces and punctuation.
const PRIVATE_TITLES: Vocabulary = Vocabulary(
    "markup gp spanne provision rebate *donotprint* *notforprint* db1 db2 db3 liefnr liefartnr nurintern* *nichtdrucken* paht tauxdemarque \
     *nepasimprimer* *noimprimir*",
);
/// Words that make a title with a `PRIVATE` word public, as in `Shipping cost` and `Phase margin`.
const PUBLIC_COSTS: Vocabulary = Vocabulary(
    "shipping delivery postage running operating energy page print printing left right top bottom side safety \
     width mm cm inch livraison envío error phase noise ruled language sécurité erreur temperatura medición seguridad",
);
const BUYING: Vocabulary = Vocabulary("purchase purchasing buy buying dealer einkauf achat compra acquisto");
const INTERNAL: Vocabulary = Vocabulary(
    "internal intern interne interner internes internen interno interna internos internas interni private privat \
     privé privée privées privado privada privadas staff admin hidden",
);
/// Words that are private together with an `INTERNAL` word. `Internal notes` is private, and `Internal diameter` is
/// not.
const REMARKS: Vocabulary = Vocabulary(
    "note notes comment comments remark remarks memo info information use only text description name id code ref \
     reference number no nr status *notiz *notizen *bemerkung *bemerkungen *anmerkung *anmerkungen *kommentar \
     *kommentare *hinweis *hinweise *vermerk *vermerke nummer bezeichnung beschreibung remarque remarques \
     commentaire commentaires référence usage nota notas comentario comentarios observaciones referencia uso \
     commenti notitie notities opmerking opmerkingen",
);

/// What kind of values a title announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Price,
    Quantity,
    /// Values such as `8.8` and `3,8` are names here, and not numbers.
    Code,
    Other,
}

/// A title, or the name of a fact type or part, as lower-case words.
pub struct Title {
    words: Vec<String>,
    /// The whole title as one word.
    joined: String,
    has_unit: bool,
}

impl Title {
    pub fn new(title: &str) -> Self {
        let mut spaced = String::with_capacity(title.len());
        for (previous, c) in std::iter::once(' ').chain(title.chars()).zip(title.chars()) {
            if previous.is_lowercase() && c.is_uppercase() {
                spaced.push(' ');
            }
            spaced.push(c);
        }
        let name = xml::name_from(&spaced);
        let words = name.split('_').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
        Self {
            words: words.filter(|word| !word.is_empty()).map(str::to_owned).collect(),
            joined: name.replace('_', ""),
            has_unit: has_unit(title),
        }
    }

    fn has(&self, vocabulary: Vocabulary) -> bool {
        self.words.iter().any(|word| vocabulary.has(word))
    }

    /// Tells what a part of a fact type holds, by the part's own name or else by the type's label.
    pub fn subject_of_part(label: &str, part: &str) -> Subject {
        match Self::new(part).subject() {
            Subject::Other => Self::new(label).subject(),
            subject => subject,
        }
    }

    pub fn subject(&self) -> Subject {
        if self.has(CODES) && !self.has_unit {
            Subject::Code
        } else if self.has(PRICES) && !self.has(QUANTITIES) {
            Subject::Price
        } else if self.has_unit || self.has(QUANTITIES) || self.words.concat() == "ph" {
            Subject::Quantity
        } else if self.has(LIKELY_CODES) {
            Subject::Code
        } else {
            Subject::Other
        }
    }

    /// Whether the title is about the seller's own business: costs, margins, suppliers and internal notes.
    pub fn is_private(&self) -> bool {
        let is_alone = self.words.len() == 1;
        let is_joined = |word: &String| {
            (1..word.len()).filter_map(|at| word.split_at_checked(at)).any(|(first, rest)| {
                (INTERNAL.has(first) && REMARKS.has(rest)) || (BUYING.has(first) && PRICES.has(rest))
            })
        };
        (self.has(PRIVATE) && !self.has(PUBLIC_COSTS))
            || (self.has(BUYING) && (is_alone || self.has(PRICES) || self.has(REMARKS)))
            || (self.has(INTERNAL) && (is_alone || self.has(PRICES) || self.has(REMARKS)))
            || self.words.iter().any(is_joined)
            || PRIVATE_TITLES.has(&self.joined)
    }
}

/// Whether a title ends in a unit, as `Load (t)`, `Length in mm` and `weight_kg` do. One letter counts only in
/// brackets, so `Type A` has none.
fn has_unit(title: &str) -> bool {
    let bracketed = title.rsplit_once(['(', '[']).map(|(_, rest)| rest.trim_end_matches([')', ']', ' ']));
    let last = title.rsplit_once([' ', '_']).map(|(_, last)| last).filter(|it| it.len() > 1 && *it != "in");
    bracketed.or(last).is_some_and(measure::is_unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_tell_codes_from_quantities() {
        for (subject, titles) in [
            (
                Subject::Code,
                &["Gefahrgutklassen", "Pressure class", "Art.-Nr.", "firmwareVersion", "Type A"][..],
            ),
            (
                Subject::Quantity,
                &["Traglast (t)", "weight_kg", "Standard length", "Net weight", "x [mm]", "pH"],
            ),
            (Subject::Price, &["Preis", "net", "Item price", "priceAmount1"]),
            (Subject::Other, &["Spec A", "Size", "Plug in"]),
        ] {
            titles.iter().for_each(|title| assert_eq!(Title::new(title).subject(), subject, "{title}"));
        }
    }

    #[test]
    fn only_the_sellers_own_business_is_private() {
        let private = "Cost|Margin %|Internal notes|Notes (confidential)|Buy|purchasePrice|EK netto|Einkaufspreis|\
            Interne Bemerkung|Prix d'achat|Coût|Notes internes|Precio de compra|Nota interna|仕入価格|internalnotes|\
            Lieferant|Intern|Cost per item|Rohmarge|PA HT|PRU|Taux de marque|Réf. fourn.|EKP|Einstand|DB1|\
            Hauptlieferant|Lief.-Nr.|Nur intern|Nicht drucken|Not for print|Mark-up %|GP%|Commission|Spanne|Provision %|掛率|仕切価格|下代";
        let public = "Internal diameter|Innengewinde intern|Lagerhinweis|Notes|Shipping cost|Costume size|\
            Margin (mm)|Minimum purchase quantity|International|Hazard statement|Versandkosten|Internal memory|\
            Margin of error|Phase margin|Margen de temperatura|Marge de sécurité|Markup language|dB|PA|Messspanne|Commissioning";
        private.split('|').for_each(|title| assert!(Title::new(title).is_private(), "{title}"));
        public.split('|').for_each(|title| assert!(!Title::new(title).is_private(), "{title}"));
    }
}
