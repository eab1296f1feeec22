//! Makes facts of the standard's own elements for a product or a group: texts, statuses, hazards and the image.

use galley_model::{Decimal, PictureAddress};
use percent_encoding::percent_decode_str;

use super::facts::{FactPart, FactWriter, Field, Values};
use super::html;
use super::packages::OrderTerms;
use super::stream::Element;
use super::texts::{self, Localized, Word};
use crate::Result;

/// A fact type and its label.
#[derive(Clone, Copy)]
struct LabelledType(&'static str, Word);

const NAME: LabelledType = LabelledType("name", Word::NONE);
const DESCRIPTION: LabelledType = LabelledType("description", Word::NONE);
const REMARKS: LabelledType = LabelledType("remarks", Word::NONE);
const STATUS: LabelledType = LabelledType("product_status", Word::NONE);
const IMAGE: LabelledType = LabelledType("image", Word::NONE);
const MANUFACTURER: LabelledType =
    LabelledType("manufacturer", Word(["Manufacturer", "Hersteller", "Fabricant", "Fabricante"]));
const MANUFACTURER_NUMBER: LabelledType = LabelledType(
    "manufacturer_number",
    Word(["Manufacturer's no.", "Hersteller-Nr.", "Réf. fabricant", "Ref. del fabricante"]),
);
const MODEL: LabelledType = LabelledType("model", Word(["Model", "Typ", "Modèle", "Modelo"]));
const GTIN: LabelledType = LabelledType("gtin", Word(["GTIN"; 4]));
const KEYWORD: LabelledType =
    LabelledType("keyword", Word(["Keywords", "Schlagworte", "Mots-clés", "Palabras clave"]));
const TREATMENT: LabelledType = LabelledType(
    "special_treatment",
    Word(["Special treatment", "Besondere Behandlung", "Traitement spécial", "Tratamiento especial"]),
);
const DATA_SHEET: LabelledType = LabelledType(
    "safety_data_sheet",
    Word([
        "Safety data sheet",
        "Sicherheitsdatenblatt",
        "Fiche de données de sécurité",
        "Ficha de datos de seguridad",
    ]),
);
const RESTRICTION: LabelledType = LabelledType(
    "trade_restriction",
    Word(["Trade restriction", "Handelsbeschränkung", "Restriction commerciale", "Restricción comercial"]),
);
const ORDER_WITH: LabelledType =
    LabelledType("order_with", Word(["Only with", "Nur zusammen mit", "Uniquement avec", "Solo con"]));
const SIGNAL_WORD: LabelledType = LabelledType(
    "signal_word",
    Word(["Signal word", "Signalwort", "Mention d’avertissement", "Palabra de advertencia"]),
);

/// The limits of an order, by their elements.
#[rustfmt::skip]
const ORDER_LIMITS: [(&str, LabelledType); 3] = [
    ("QUANTITY_MIN", LabelledType("minimum_order", Word(["Minimum order", "Mindestmenge", "Commande minimale", "Pedido mínimo"]))),
    ("QUANTITY_INTERVAL", LabelledType("order_multiple", Word(["In multiples of", "Bestellschritt", "Par multiples de", "En múltiplos de"]))),
    ("QUANTITY_MAX", LabelledType("maximum_order", Word(["Maximum order", "Höchstmenge", "Commande maximale", "Pedido máximo"]))),
];

/// The extensions in which ETIM's guideline has suppliers send the codes of hazards.
#[rustfmt::skip]
const HAZARDS: [(&str, LabelledType); 6] = [
    ("UDX.EDXF.UN_NUMBER", LabelledType("un_number", Word(["UN number", "UN-Nummer", "Numéro ONU", "Número ONU"]))),
    ("UDX.EDXF.HAZARD_CLASS", LabelledType("hazard_class", Word(["Hazard class", "Gefahrgutklasse", "Classe de danger", "Clase de peligro"]))),
    ("UDX.EDXF.PACKING_GROUP", LabelledType("packing_group", Word(["Packing group", "Verpackungsgruppe", "Groupe d’emballage", "Grupo de embalaje"]))),
    ("UDX.EDXF.GHS_LABEL_CODE", LabelledType("hazard_pictogram", Word(["Pictograms", "Piktogramme", "Pictogrammes", "Pictogramas"]))),
    ("UDX.EDXF.HAZARD_STATEMENT", LabelledType("hazard_statement", Word(["Hazard statements", "H-Sätze", "Mentions de danger", "Indicaciones de peligro"]))),
    ("UDX.EDXF.PRECAUTIONARY_STATEMENT", LabelledType("precautionary_statement", Word(["Precautionary statements", "P-Sätze", "Conseils de prudence", "Consejos de prudencia"]))),
];

/// The types of `PRODUCT_STATUS`, each with whether a buyer must be told of it whatever its text says, and its wording.
#[rustfmt::skip]
const STATUSES: [(&str, bool, Word); 8] = [
    ("used", true, Word(["Used", "Gebraucht", "D’occasion", "Usado"])),
    ("refurbished", true, Word(["Refurbished", "Aufbereitet", "Reconditionné", "Reacondicionado"])),
    ("old_product", false, Word(["Being phased out", "Auslaufartikel", "Fin de série", "Fin de serie"])),
    ("old_article", false, Word(["Being phased out", "Auslaufartikel", "Fin de série", "Fin de serie"])),
    ("new_product", false, Word(["New", "Neu", "Nouveau", "Novedad"])),
    ("new_article", false, Word(["New", "Neu", "Nouveau", "Novedad"])),
    ("bargain", false, Word(["Special offer", "Sonderangebot", "Offre spéciale", "Oferta"])),
    ("core_product", false, Word(["Core range", "Kernsortiment", "Gamme principale", "Gama principal"])),
];
const CONFIGURED: Word = Word([
    "The price depends on the configuration",
    "Der Preis hängt von der Konfiguration ab",
    "Le prix dépend de la configuration",
    "El precio depende de la configuración",
]);

/// The purposes of images that can stand for a product, best first.
const PURPOSES: [&str; 4] = ["normal", "", "detail", "thumbnail"];
/// The formats of images, best first. A supplier's package often has only the first kind, even where the file names
/// others too. The last kind cannot print, but a proof reports it.
const IMAGE_FORMATS: [&[&str]; 3] =
    [&["jpg", "jpeg", "png", "gif"], &["webp", "tif", "tiff", "svg"], &["bmp"]];

impl FactWriter<'_, '_> {
    /// Writes a product's facts. `sale` is `None` if its order details could not be read.
    pub fn of_product(&mut self, product: &Element, sale: Option<&OrderTerms>) -> Result<()> {
        if let Some(details) = product.child("PRODUCT_DETAILS") {
            self.details(details)?;
        }
        product.all("USER_DEFINED_EXTENSIONS").try_for_each(|extensions| self.hazards(extensions))?;
        let code_names = self.summary.code_names(self.rules, self.document, self.settings);
        code_names.features(product).iter().try_for_each(|feature| self.feature(feature, code_names))?;
        if let Some((order, sale)) = product.child("PRODUCT_ORDER_DETAILS").zip(sale) {
            self.order_limits(order, sale)?;
        }
        for reference in
            product.all("PRODUCT_REFERENCE").filter(|it| it.attribute("type") == Some("mandatory"))
        {
            if let Some(id) = reference.value("PROD_ID_TO") {
                let id = self.rules.product_id(id, reference.value("SUPPLIER_IDREF"));
                self.code(self.field(ORDER_WITH, reference), &[("value", &id)])?;
            }
        }
        self.image(product)
    }

    /// Writes a group's facts. `name` and `description` are the names of the elements that hold those texts.
    pub fn of_group(&mut self, group: &Element, [name, description]: [&str; 2]) -> Result<()> {
        self.texts(NAME, group.all(name))?;
        self.texts(DESCRIPTION, group.all(description))?;
        self.image(group)
    }

    fn details(&mut self, details: &Element) -> Result<()> {
        self.texts(NAME, details.all("DESCRIPTION_SHORT"))?;
        self.texts(DESCRIPTION, details.all("DESCRIPTION_LONG"))?;
        self.texts(MANUFACTURER, details.all("MANUFACTURER_NAME"))?;
        self.codes(MANUFACTURER_NUMBER, details.all("MANUFACTURER_PID"))?;
        self.texts(MODEL, details.all("MANUFACTURER_TYPE_DESCR"))?;
        let is_gtin = |id: &&Element| {
            id.attribute("type")
                .is_none_or(|it| ["ean", "gtin", "upc"].iter().any(|kind| it.to_lowercase().contains(kind)))
        };
        self.codes(GTIN, details.all("INTERNATIONAL_PID").filter(is_gtin))?;
        details.all("SPECIAL_TREATMENT_CLASS").try_for_each(|class| self.treatment(class))?;
        self.texts(KEYWORD, details.all("KEYWORD"))?;
        let is_internal = |it: &Element| {
            it.attribute("type").is_some_and(|it| matches!(it.to_lowercase().as_str(), "intern" | "internal"))
        };
        self.texts(REMARKS, details.all("REMARKS").filter(|remark| !is_internal(remark)))?;
        self.statuses(details)?;
        self.codes(RESTRICTION, details.all("INTERNATIONAL_RESTRICTIONS"))
    }

    fn field(&self, LabelledType(kind, label): LabelledType, element: &Element) -> Field<'static> {
        let language = match self.rules.is_split_by_language {
            true => self.rules.default_language.as_ref(),
            false => self.document.languages.first(),
        };
        Field { kind, label: label.text(language), line: element.line }
    }

    fn texts<'e>(&mut self, kind: LabelledType, elements: impl Iterator<Item = &'e Element>) -> Result<()> {
        let may_be_html = [DESCRIPTION.0, REMARKS.0].contains(&kind.0) && !self.settings.fact(kind.0).markup;
        let (mut field, mut texts) = (None, Vec::new());
        for element in elements {
            field = field.or(Some(self.field(kind, element)));
            let language = element.attribute("lang").map(|code| self.document.language(element, code));
            let Some(language) = self.problems.keep(language.transpose()) else { continue };
            let text = element.text.clone();
            texts.push(Localized { language, text: if may_be_html { html::marked(text) } else { text } });
        }
        field.map_or(Ok(()), |field| self.series(field, Values { texts, unit: None }).map(drop))
    }

    fn codes<'e>(
        &mut self,
        kind: LabelledType,
        mut elements: impl Iterator<Item = &'e Element>,
    ) -> Result<()> {
        elements.try_for_each(|element| self.code(self.field(kind, element), &[("value", &element.text)]))
    }

    fn word(&mut self, field: Field, word: Word) -> Result<()> {
        self.series(field, Values { texts: word.texts(&self.document.languages), unit: None }).map(drop)
    }

    /// Writes a `SPECIAL_TREATMENT_CLASS`. ETIM's guideline also uses it to say that there is no hazard, or that there
    /// is a data sheet.
    fn treatment(&mut self, class: &Element) -> Result<()> {
        let field = self.field(TREATMENT, class);
        match (class.attribute("type").unwrap_or_default(), texts::parse_boolean(&class.text)) {
            ("NOT_RELEVANT", _) | ("SDS", Some(false)) => Ok(()),
            ("SDS", Some(true)) => {
                let texts = texts::yes_or_no(true, &self.document.languages, &[]);
                self.series(self.field(DATA_SHEET, class), Values { texts, unit: None }).map(drop)
            }
            ("", _) => self.code(field, &[("value", &class.text)]),
            (scheme, _) => {
                self.fact_types.name_part("special_treatment.type", Word(["type", "Typ", "type", "tipo"]));
                self.code(field, &[("type", scheme), ("value", &class.text)])
            }
        }
    }

    fn hazards(&mut self, extensions: &Element) -> Result<()> {
        for element in extensions.children() {
            let kind = HAZARDS.iter().find(|(name, _)| element.name == name).map(|(_, kind)| *kind);
            let signal = self.field(SIGNAL_WORD, element);
            match (kind, element.name.as_str(), element.text.as_str()) {
                (.., "") => self.hazards(element)?,
                (Some(kind), _, text) => self.code(self.field(kind, element), &[("value", text)])?,
                (_, "UDX.EDXF.GHS_SIGNAL_WORD", "D") => {
                    self.word(signal, Word(["Danger", "Gefahr", "Danger", "Peligro"]))?
                }
                (_, "UDX.EDXF.GHS_SIGNAL_WORD", "W") => {
                    self.word(signal, Word(["Warning", "Achtung", "Attention", "Atención"]))?;
                }
                (_, "UDX.EDXF.GHS_SIGNAL_WORD", _) => self.texts(SIGNAL_WORD, [element].into_iter())?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Writes the statuses. Each prints its text, and also a word for its type if the text is missing or could hide
    /// that the product is used.
    fn statuses(&mut self, details: &Element) -> Result<()> {
        let has_words =
            |status: &Element| !status.text.is_empty() && status.attribute("type") != Some(&status.text);
        let all = || details.children().filter(|it| it.name == "PRODUCT_STATUS");
        self.texts(STATUS, all().filter(|status| has_words(status)))?;
        for (kind, is_important, word) in STATUSES {
            let mut statuses = all().filter(|it| it.attribute("type") == Some(kind)).peekable();
            let Some(field) = statuses.peek().map(|first| self.field(STATUS, first)) else { continue };
            let says_it =
                |text: &str| word.0.iter().any(|word| text.to_lowercase().contains(&word.to_lowercase()));
            if !statuses.any(|status| has_words(status) && (!is_important || says_it(&status.text))) {
                self.word(field, word)?;
            }
        }
        let configured = details.all("PRODUCT_TYPE").find(|kind| kind.text == "must_be_configured");
        configured.map_or(Ok(()), |kind| self.word(self.field(STATUS, kind), CONFIGURED))
    }

    /// Writes the limits of an order. They count order units, so five boxes of 200 are `5 × 200 pcs`.
    fn order_limits(&mut self, order: &Element, sale: &OrderTerms) -> Result<()> {
        for (name, kind) in ORDER_LIMITS {
            let Some(limit) = self.problems.keep(self.document.number(order, name)).flatten() else {
                continue;
            };
            let count = limit.to_string();
            let is_limit = match name {
                // Systems that need a number write 99999 for "no limit".
                "QUANTITY_MAX" => !limit.is_zero() && (count.len() < 4 || count.contains(|c| c != '9')),
                _ => limit > Decimal::ONE,
            };
            let unit = sale.content.as_ref().map(|content| match content.count == Decimal::ONE {
                true => content.to_string(),
                false => format!("× {content}"),
            });
            let parts = [Some(("value", count.as_str())), unit.as_deref().map(|unit| ("unit", unit))];
            if is_limit {
                self.code(self.field(kind, order), &Vec::from_iter(parts.into_iter().flatten()))?;
            }
        }
        Ok(())
    }

    fn image(&mut self, owner: &Element) -> Result<()> {
        let ranked = owner.all("MIME_INFO").flat_map(|info| info.all("MIME")).filter_map(|mime| {
            let path = image_path(mime.value("MIME_SOURCE")?);
            let format = path.rsplit('.').next()?.to_lowercase();
            let format = IMAGE_FORMATS.iter().position(|formats| formats.contains(&format.as_str()))?;
            let purpose = mime.value("MIME_PURPOSE").unwrap_or_default();
            let rank = PURPOSES.iter().position(|it| it.eq_ignore_ascii_case(purpose))?;
            let order = mime.value("MIME_ORDER").and_then(|order| order.parse().ok()).unwrap_or(i64::MAX);
            Some(((format, rank, order), mime, path))
        });
        let Some((_, mime, path)) = ranked.min_by_key(|(rank, ..)| *rank) else { return Ok(()) };
        let slot = FactPart { field: self.field(IMAGE, mime), seq: 1, part: "file" };
        if self.contribution.is_newest && !self.contribution.has_image {
            self.contribution.has_image = true;
            self.write(slot, None, &path)?;
            if let Some(address) = self.image_address(mime) {
                self.write(FactPart { part: "address", ..slot }, None, address.as_str())?;
            }
        }
        match self.contribution.has_image {
            true => {
                self.part(FactPart { part: "caption", ..slot }, &Localized::all(mime, "MIME_DESCR", None))
            }
            false => Ok(()),
        }
    }

    /// Where `galley images fetch` finds an image: at its source, or at that path under the header's `MIME_ROOT`.
    fn image_address(&self, mime: &Element) -> Option<PictureAddress> {
        let source = mime.value("MIME_SOURCE")?;
        PictureAddress::parse(source).or_else(|| {
            let root = self.document.defaults.value("MIME_ROOT")?.trim_end_matches('/');
            PictureAddress::parse(&format!("{root}/{}", source.replace('\\', "/").trim_start_matches('/')))
        })
    }
}

/// Returns an image's path under images/. For a URL, that is the URL's path.
fn image_path(source: &str) -> String {
    let path = match source.split_once("://") {
        Some((_, address)) => {
            let path = address.split('?').next().and_then(|it| it.split_once('/')).map_or("", |it| it.1);
            percent_decode_str(path).decode_utf8_lossy()
        }
        None => source.into(),
    };
    galley_model::xml::storable(path.trim_start_matches(['/', '\\'])).into_owned()
}
