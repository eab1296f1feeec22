//! The texts, features and images of products and groups as facts.

use std::collections::BTreeMap;

use galley_model::{Decimal, FactType, FactValue, Language, Phrase, Settings, Text, xml};
use galley_store::{BatchWriter, FactRow, FactTypeRow, Shelf};
use rustc_hash::FxHashMap;

use super::document::Document;
use super::stream::Element;
use super::survey::Survey;
use super::{Rules, codes};
use crate::Result;
use crate::cell::check;
use crate::problems::Problems;

/// The elements of `PRODUCT_DETAILS` that are loaded: each with its type, and its label in English and German.
const DETAILS: [(&str, &str, [&str; 2]); 10] = [
    ("DESCRIPTION_SHORT", "name", ["", ""]),
    ("DESCRIPTION_LONG", "description", ["", ""]),
    ("MANUFACTURER_NAME", "manufacturer", ["Manufacturer", "Hersteller"]),
    ("MANUFACTURER_PID", "manufacturer_number", ["Manufacturer's no.", "Hersteller-Nr."]),
    ("MANUFACTURER_TYPE_DESCR", "model", ["Model", "Typ"]),
    ("INTERNATIONAL_PID", "gtin", ["GTIN", "GTIN"]),
    (TREATMENT, "special_treatment", ["Special treatment", "Besondere Behandlung"]),
    ("KEYWORD", "keyword", ["Keywords", "Schlagworte"]),
    ("REMARKS", "remarks", ["", ""]),
    ("PRODUCT_STATUS", "product_status", ["", ""]),
];
const TREATMENT: &str = "SPECIAL_TREATMENT_CLASS";
const MINIMUM_ORDER: [&str; 2] = ["Minimum order", "Mindestmenge"];
/// The purposes of images that can stand for a product, best first.
const PURPOSES: [&str; 4] = ["normal", "", "detail", "thumbnail"];
const IMAGE_FORMATS: [&str; 8] = ["jpg", "jpeg", "png", "gif", "webp", "bmp", "tif", "tiff"];

/// The position of a file, and how many facts had been written before. Files are read newest first.
type Mention = (usize, usize);

/// The fact types of a catalog, which are written last.
#[derive(Default)]
pub struct Vocabulary {
    /// By type and part, with the label.
    types: FxHashMap<(Text, &'static str), (Mention, String)>,
    mentions: usize,
    labels: BTreeMap<(Text, Language), Text>,
    /// By `FNAME`.
    features: FxHashMap<Text, Text>,
}

impl Vocabulary {
    pub fn write(self, out: &mut BatchWriter) -> Result<()> {
        let mut types = Vec::from_iter(self.types);
        types.sort_by_key(|(_, (order, _))| *order);
        for ((kind, part), (_, label)) in types {
            out.push(Shelf::FactTypes, 1, &FactTypeRow::new(FactType::new(kind), part.into(), label))?;
        }
        self.labels.into_iter().try_for_each(|((kind, language), text)| {
            let key = format!("label.{kind}").into();
            out.push(
                Shelf::Phrases,
                1,
                &Phrase { key, language: Some(language), text: text.into(), source: None },
            )
        })
    }
}

/// Writes the facts of one item. Bad values are reported; an error is the store's.
pub struct Facts<'a, 't> {
    pub item: &'a str,
    /// With its position among the catalog's.
    pub document: (usize, &'a Document),
    pub rules: &'a Rules,
    pub survey: &'a Survey,
    pub settings: &'a Settings,
    pub vocabulary: &'a mut Vocabulary,
    pub out: &'a mut BatchWriter<'t>,
    pub problems: &'a mut Problems,
    /// The highest number so far of each type.
    pub counts: FxHashMap<Text, u32>,
}

/// A fact type and its label.
type Labelled<'a> = (&'a str, &'a str);

impl Facts<'_, '_> {
    pub fn of_product(&mut self, product: &Element) -> Result<()> {
        let is_german = self.document.1.languages.first().is_some_and(|language| language.primary() == "de");
        if let Some(details) = product.child("PRODUCT_DETAILS") {
            for (name, kind, labels) in DETAILS {
                self.series((kind, labels[usize::from(is_german)]), details.all(name))?;
            }
        }
        for feature in product.all("PRODUCT_FEATURES").flat_map(|features| features.all("FEATURE")) {
            self.feature(feature)?;
        }
        let order = product.child("PRODUCT_ORDER_DETAILS");
        let minimum =
            order.and_then(|order| self.problems.keep(self.document.1.number(order, "QUANTITY_MIN"))?);
        if let Some(minimum) = minimum.filter(|minimum| *minimum > Decimal::ONE) {
            let kind = ("minimum_order", MINIMUM_ORDER[usize::from(is_german)]);
            let seq = self.counts.get(kind.0).map_or(1, |count| count + 1);
            self.write(kind, (seq, "value", None), &minimum.to_string(), product.line)?;
        }
        self.image(product)
    }

    /// Takes the names of the elements that hold its name and description.
    pub fn of_group(&mut self, group: &Element, [name, description]: [&str; 2]) -> Result<()> {
        self.series(("name", ""), group.all(name))?;
        self.series(("description", ""), group.all(description))?;
        self.image(group)
    }

    /// Each element is the next fact in its language. Gives the numbers that they took.
    fn series<'e>(
        &mut self,
        kind: Labelled,
        elements: impl Iterator<Item = &'e Element>,
    ) -> Result<std::ops::RangeInclusive<u32>> {
        let before = self.counts.get(kind.0).copied().unwrap_or(0);
        let (mut counts, mut last) = (FxHashMap::<_, u32>::default(), before);
        for element in elements {
            let Some(language) = self.language(element, kind.0) else { continue };
            let seq = *counts.entry(language.clone()).and_modify(|seq| *seq += 1).or_insert(before + 1);
            last = last.max(seq);
            if let Some(scheme) = element.attribute("type").filter(|_| element.name == TREATMENT) {
                self.write(kind, (seq, "type", None), scheme, element.line)?;
            }
            let checked = match self.settings.fact(kind.0).check {
                Some(rule) => {
                    check::verify(rule, &element.text).map_err(|it| it.at(self.document.1.place(element)))
                }
                None => Ok(element.text.clone()),
            };
            if let Some(value) = self.problems.keep(checked) {
                self.write(kind, (seq, "value", language.as_ref()), &value, element.line)?;
            }
        }
        if last > before {
            self.counts.insert(kind.0.into(), last);
        }
        Ok(before + 1..=last)
    }

    fn feature(&mut self, feature: &Element) -> Result<()> {
        let survey = self.survey;
        let template = feature.child("FTEMPLATE").or_else(|| survey.features.get(feature.value("FT_IDREF")?));
        let names: Vec<_> =
            feature.all("FNAME").chain(template.into_iter().flat_map(|it| it.all("FT_NAME"))).collect();
        let main = self.document.1.languages.first();
        let is_main =
            |it: &&&Element| it.attribute("lang").is_none_or(|code| codes::language(code).as_ref() == main);
        let name = names.iter().find(is_main).or(names.first()).copied().or(feature.child("FT_IDREF"));
        let Some(label) = name.map(|name| &name.text) else {
            self.problems.push(self.document.1.missing(feature, "FNAME"));
            return Ok(());
        };
        let kind =
            self.vocabulary.features.entry(label.clone()).or_insert_with(|| feature_type(label)).clone();
        for name in names.iter().filter(|name| name.text != *label) {
            if let Some(language) = name.attribute("lang").and_then(codes::language) {
                self.vocabulary.labels.entry((kind.clone(), language)).or_insert_with(|| name.text.clone());
            }
        }
        let referred = feature.all("VALUE_IDREF").flat_map(|id| match survey.values.get(&id.text) {
            Some(value) => value.all("ALLOWED_VALUE_NAME").collect(),
            None => vec![id],
        });
        let numbers = self.series((&kind, label), feature.all("FVALUE").chain(referred))?;
        let unit = feature.value("FUNIT").or_else(|| template?.child("FEATURE_CONTENT")?.value("FT_UNIT"));
        for seq in numbers.clone() {
            if let Some(unit) = unit.map(codes::unit).filter(|unit| *unit != codes::PIECES) {
                self.write((&kind, label), (seq, "unit", None), unit, feature.line)?;
            }
        }
        if numbers.is_empty() {
            return Ok(());
        }
        self.part((&kind, label), (*numbers.end(), "details"), feature.all("FVALUE_DETAILS"))
    }

    fn image(&mut self, owner: &Element) -> Result<()> {
        let ranked = owner.all("MIME_INFO").flat_map(|info| info.all("MIME")).filter_map(|mime| {
            let source = mime.value("MIME_SOURCE")?;
            let path = image_path(source);
            let is_image = IMAGE_FORMATS.contains(&path.rsplit('.').next()?.to_lowercase().as_str());
            let purpose = mime.value("MIME_PURPOSE").unwrap_or_default();
            let rank =
                PURPOSES.iter().position(|it| it.eq_ignore_ascii_case(purpose)).filter(|_| is_image)?;
            let order = mime.value("MIME_ORDER").and_then(|order| order.parse::<i64>().ok());
            Some(((rank, order.unwrap_or(i64::MAX)), mime, path))
        });
        let Some((_, mime, path)) = ranked.min_by_key(|(rank, ..)| *rank) else { return Ok(()) };
        self.write(("image", ""), (1, "file", None), path, mime.line)?;
        self.part(("image", ""), (1, "caption"), mime.all("MIME_DESCR"))
    }

    /// A further part of one fact, in each of its languages.
    fn part<'e>(
        &mut self,
        kind: Labelled,
        (seq, part): (u32, &'static str),
        elements: impl Iterator<Item = &'e Element>,
    ) -> Result<()> {
        let mut texts: BTreeMap<_, Vec<&Element>> = BTreeMap::new();
        for element in elements {
            if let Some(language) = self.language(element, kind.0) {
                texts.entry(language).or_default().push(element);
            }
        }
        texts.iter().try_for_each(|(language, elements)| {
            let text = Vec::from_iter(elements.iter().map(|it| it.text.as_str())).join(", ");
            self.write(kind, (seq, part, language.as_ref()), &text, elements[0].line)
        })
    }

    /// The tag of an element's text. None if it names no language, which is reported.
    fn language(&mut self, element: &Element, kind: &str) -> Option<Option<Language>> {
        let document = self.document.1;
        let is_code = matches!(kind, "gtin" | "manufacturer_number" | "special_treatment");
        let language = match element.attribute("lang") {
            Some(code) => Some(self.problems.keep(document.language(element, code))?),
            None if self.rules.is_split_by_language && !is_code => document.languages.first().cloned(),
            // An untagged text would pass for a translation into every language.
            None if !self.settings.fact(kind).may_fall_back() => {
                return Some(document.languages.first().cloned());
            }
            None => None,
        };
        Some(language.filter(|it| {
            Some(it) != self.rules.stand_in.as_ref() || !self.settings.fact(kind).may_fall_back()
        }))
    }

    fn write(
        &mut self,
        (kind, label): Labelled,
        (seq, part, language): (u32, &'static str, Option<&Language>),
        value: &str,
        line: u32,
    ) -> Result<()> {
        self.vocabulary.mentions += 1;
        let order = (self.document.0, self.vocabulary.mentions);
        let first =
            self.vocabulary.types.entry((kind.into(), part)).or_insert_with(|| (order, label.to_owned()));
        first.0 = first.0.min(order);
        let fact =
            FactValue { kind, seq, part, language: language.map_or("", Language::as_str), value, source: "" };
        self.out.push(Shelf::Facts, line, &FactRow { item: self.item, fact })
    }
}

/// A feature called `Name` must not become the product's name.
fn feature_type(label: &str) -> Text {
    match xml::name_from(label).as_str() {
        "" => {
            format!("feature_{}", label.bytes().map(|byte| format!("{byte:02x}")).collect::<String>()).into()
        }
        name @ ("name" | "sort_key" | "image") => format!("feature_{name}").into(),
        name => name.into(),
    }
}

/// Where an image is under images/. Of an address, that is the path.
fn image_path(source: &str) -> &str {
    let path = match source.split_once("://") {
        Some((_, address)) => {
            address.split('?').next().and_then(|it| it.split_once('/')).map_or("", |it| it.1)
        }
        None => source,
    };
    path.trim_start_matches(['/', '\\'])
}
