//! What a listing prints besides its fields: its name, index terms, images, package sizes and barcodes.

use compact_str::{ToCompactString, format_compact};
use galley_model::title::{Subject, Title};
use galley_model::{
    Barcode, Diagnostic, Fact, FactType, Kind, Package, PartName, PictureAddress, RichText, Text, is_line_end,
};
use galley_plan::Plan;
use galley_plan::pictures::{check_file, missing_image};

use crate::extraction::Extraction;
use crate::listing::fact_text::{self, joined_parts};
use crate::listing::markup::{self, Markup};
use crate::listing::{Field, Listing};

/// The names of the elements to write. A table holds the catalog's final names. In a listing, the names stand beside
/// those of facts, so they have a hyphen, which no fact type has.
pub struct ElementNames {
    name: &'static str,
    key: &'static str,
    fact: &'static str,
    image: &'static str,
    caption: &'static str,
    field: &'static str,
}

pub const IN_LISTING: ElementNames = ElementNames {
    name: "print-name",
    key: "index-key",
    fact: "style-fact",
    image: "print-image",
    caption: "print-caption",
    field: "field",
};
pub const IN_TABLE: ElementNames = ElementNames {
    name: "Name",
    key: "Key",
    fact: "Fact",
    image: "Image",
    caption: "Caption",
    field: "Field",
};

pub fn name(extraction: &Extraction, listing: &Listing) -> Option<RichText> {
    listing.fact("name").map(|fact| joined_parts(extraction, fact))
}

pub fn name_or_id(extraction: &Extraction, listing: &Listing) -> RichText {
    name(extraction, listing).unwrap_or_else(|| listing.item.id.as_str().into())
}

/// The size and unit, which the phrase `unit.UNIT` translates.
pub fn size(extraction: &Extraction, package: &Package) -> Text {
    let locale = extraction.locale;
    let mut text = package
        .size
        .as_deref()
        .map(|size| fact_text::as_number(extraction, size, false).unwrap_or_else(|| size.into()))
        .unwrap_or_default();
    if let Some(unit) = &package.unit {
        text.push_str(if text.is_empty() { "" } else { " " });
        text.push_str(locale.phrases.get(&format_compact!("unit.{unit}")).unwrap_or(unit));
    }
    // A size shares one line with its SKU and its price.
    if text.contains(is_line_end) { RichText::from_plain(&text).plain().into() } else { text }
}

/// The printed form of a value from an extra column of `packages`.
pub fn column(extraction: &Extraction, name: &str, value: &str) -> Text {
    let is_code = || extraction.plan.settings.is_text(name) || Title::new(name).subject() == Subject::Code;
    fact_text::as_number(extraction, value, false).filter(|_| !is_code()).unwrap_or_else(|| value.into())
}

/// The codes that the publication's `package_barcodes` makes of a package's columns.
pub fn barcodes(
    extraction: &Extraction,
    package: &Package,
) -> impl Iterator<Item = Result<Barcode, Diagnostic>> {
    extraction.plan.publication.package_barcodes.iter().filter_map(|setting| {
        let mut columns = markup::package_parts(package).chain([("sku", package.sku.as_str())]);
        let (column, value) =
            columns.find(|(name, value)| setting.column == **name && !value.trim().is_empty())?;
        Some(Barcode::new(setting.kind, value).map_err(|mut problem| {
            problem.message = format!("package {}: {}", package.sku, problem.message);
            problem.in_field(column)
        }))
    })
}

/// Writes a package's barcodes. The audit has reported those that cannot be made.
pub fn write_barcodes(out: &mut impl Markup, extraction: &Extraction, package: &Package) {
    barcodes(extraction, package).flatten().for_each(|barcode| markup::barcode(out, &barcode));
}

pub fn write_name(out: &mut impl Markup, names: &ElementNames, extraction: &Extraction, listing: &Listing) {
    if let Some(name) = name(extraction, listing) {
        out.start(names.name);
        markup::printed(out, extraction, &name);
        out.end();
    }
}

pub fn write_field(out: &mut impl Markup, names: &ElementNames, extraction: &Extraction, field: &Field) {
    if !field.text.is_empty() {
        out.open(names.field, &[("name", extraction.plan.field_list.field(field.number).name.as_str())]);
        markup::printed(out, extraction, &field.text);
        out.end();
    }
}

/// Writes the attributes that say how a listing is filed.
pub fn write_placement(out: &mut impl Markup, listing: &Listing) {
    if let Some(key) = listing.value("sort_key") {
        out.attribute("sort", key);
    }
    if listing.node.is_repeat {
        out.attribute("placement", "repeat");
    }
}

/// Writes the attributes that identify a table row or entry as a listing.
pub fn write_identity(out: &mut impl Markup, listing: &Listing) {
    out.attribute("id", &listing.node.id.to_compact_string());
    out.attribute("item", listing.item.id.as_str());
    write_placement(out, listing);
}

pub fn write_keys_and_images(
    out: &mut impl Markup,
    names: &ElementNames,
    extraction: &Extraction,
    listing: &Listing,
) {
    write_keys(out, names, extraction, listing);
    write_images(out, names, extraction, listing);
}

/// Writes the listing's index terms, and those of its facts that the page style selects by.
pub fn write_keys(out: &mut impl Markup, names: &ElementNames, extraction: &Extraction, listing: &Listing) {
    for (kind, term) in terms(extraction, listing) {
        out.empty(names.key, &[("type", kind.as_str()), ("value", &term)]);
    }
    let facts = listing.facts.iter().chain(&listing.unprinted);
    for (kind, value) in extraction.plan.instructions.selectors.matching(facts) {
        out.empty(names.fact, &[("type", kind.as_str()), ("value", value)]);
    }
}

pub fn write_images(out: &mut impl Markup, names: &ElementNames, extraction: &Extraction, listing: &Listing) {
    for image in printable_images(extraction, listing) {
        out.start(names.image);
        image.file.iter().for_each(|file| out.attribute("file", file));
        image.data.iter().for_each(|data| out.attribute("data", data));
        if let Some(caption) = image.caption(extraction) {
            out.start(names.caption);
            markup::printed(out, extraction, &caption);
            out.end();
        }
        out.end();
    }
}

/// The terms under which the indexes list a listing, apart from its name.
pub fn terms<'a>(
    extraction: &Extraction,
    listing: &'a Listing,
) -> impl Iterator<Item = (&'a FactType, Text)> {
    let indexes = &extraction.plan.publication.indexes;
    let is_indexed =
        |fact: &&Fact| fact.kind != *"name" && indexes.values().any(|index| index.kind == fact.kind);
    listing.facts.iter().filter(is_indexed).map(|fact| {
        let term = match fact.parts.iter().position(|(part, _)| *part == PartName::VALUE) {
            Some(value) => fact_text::of_part(extraction, fact, value),
            None => joined_parts(extraction, fact),
        };
        (&fact.kind, term.plain().into())
    })
}

/// A file's name as it was typed, with the separator that every system knows.
fn path(file: &str) -> String {
    file.replace('\\', "/")
}

/// The file under images/ whose pages an insert prints.
pub fn insert_file(listing: &Listing) -> Option<String> {
    listing.value("file").filter(|_| listing.kind() == Kind::Insert).map(path)
}

pub struct Image<'a> {
    pub file: Option<String>,
    pub data: Option<&'a str>,
    /// Where the picture can be fetched, if `file` is not under images/.
    address: Option<&'a str>,
    /// The fact type that the caption comes from, which decides whether it is HTML, and the caption.
    caption: Option<(&'a str, &'a str)>,
}

/// The listing's pictures as the data names them.
pub fn images<'a>(listing: &'a Listing) -> impl Iterator<Item = Image<'a>> {
    let own = (listing.kind() == Kind::Image).then(|| Image {
        file: listing.value("file").map(path),
        data: listing.value("data"),
        address: None,
        caption: listing.value("caption").map(|caption| ("caption", caption)),
    });
    let others = listing.facts.iter().filter(|fact| fact.kind == *"image").map(move |fact| Image {
        file: fact.part("file").or(fact.value()).map(path),
        data: fact.part("data"),
        address: fact.part("address"),
        caption: fact.part("caption").map(|caption| ("image", caption)),
    });
    own.filter(|own| own.file.is_some() || own.data.is_some() || listing.fact("image").is_none())
        .into_iter()
        .chain(others)
}

/// The listing's pictures, with the fetched file in place of each address. Those not fetched yet are left out.
pub fn printable_images<'a>(extraction: &Extraction, listing: &'a Listing) -> Vec<Image<'a>> {
    let with_file = |image: Image<'a>| match image.fetched_file(extraction.plan) {
        None => Some(image),
        Some(file) if !extraction.plan.instructions.style.has_image(&file) => None,
        file => Some(Image { file, address: None, ..image }),
    };
    images(listing).filter_map(with_file).collect()
}

impl Image<'_> {
    /// The file that `galley images fetch` makes for this picture, if the picture has to come from an address.
    fn fetched_file(&self, plan: &Plan) -> Option<String> {
        let file = self.file.as_deref();
        let in_place_of_file = || {
            let address = PictureAddress::parse(self.address?)?;
            file.is_none_or(|file| check_file(plan, file).is_some()).then_some(address)
        };
        let address = file.and_then(PictureAddress::parse).or_else(in_place_of_file)?;
        self.data.is_none().then(|| address.fetched_file())
    }

    pub fn is_unfetched(&self, plan: &Plan) -> bool {
        self.fetched_file(plan).is_some_and(|file| !plan.instructions.style.has_image(&file))
    }

    pub fn caption(&self, extraction: &Extraction) -> Option<RichText> {
        self.caption
            .map(|(kind, caption)| joined_parts(extraction, &Fact::new(kind, 1, [("value", caption)])))
    }

    pub fn check(&self, extraction: &Extraction) -> Option<Diagnostic> {
        match &self.file {
            _ if self.data.is_some() || self.fetched_file(extraction.plan).is_some() => None,
            None => Some(missing_image("the image names no file".to_owned())),
            Some(file) => check_file(extraction.plan, file),
        }
    }
}
