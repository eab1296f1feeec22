//! What a listing prints besides its fields: its name, index terms, images and package sizes.

use std::path::{Component, Path};

use compact_str::{ToCompactString, format_compact};
use galley_model::title::{Subject, Title};
use galley_model::{Diagnostic, Fact, FactType, Kind, Package, PartName, RichText, Text, is_line_end};

use crate::extraction::Extraction;
use crate::listing::{Field, Listing};
use crate::markup::{self, Markup};
use crate::wording::{self, as_it_is};

/// The element names for these. A table holds the catalog's own. Beside facts they have a hyphen, which no
/// fact type has.
pub struct Names {
    name: &'static str,
    key: &'static str,
    image: &'static str,
    caption: &'static str,
    field: &'static str,
}

pub const IN_LISTING: Names = Names {
    name: "print-name",
    key: "index-key",
    image: "print-image",
    caption: "print-caption",
    field: "field",
};
pub const IN_TABLE: Names =
    Names { name: "Name", key: "Key", image: "Image", caption: "Caption", field: "Field" };

pub fn name(extraction: &Extraction, listing: &Listing) -> Option<RichText> {
    listing.fact("name").map(|fact| as_it_is(extraction, fact))
}

/// Its name, or else its id.
pub fn designation(extraction: &Extraction, listing: &Listing) -> RichText {
    name(extraction, listing).unwrap_or_else(|| listing.item.id.as_str().into())
}

/// The size and unit, which the phrase `unit.UNIT` translates.
pub fn size(extraction: &Extraction, package: &Package) -> Text {
    let voice = extraction.voice;
    let mut text = package
        .size
        .as_deref()
        .map(|size| voice.with_decimal_mark(size).unwrap_or_else(|| size.into()))
        .unwrap_or_default();
    if let Some(unit) = &package.unit {
        text.push_str(if text.is_empty() { "" } else { " " });
        text.push_str(voice.phrases.get(&format_compact!("unit.{unit}")).unwrap_or(unit));
    }
    // A size shares one line with its SKU and its price.
    if text.contains(is_line_end) { RichText::from_plain(&text).plain().into() } else { text }
}

/// A value from a further column of `packages`.
pub fn column(extraction: &Extraction, name: &str, value: &str) -> Text {
    let is_code = || extraction.plan.settings.is_text(name) || Title::new(name).subject() == Subject::Code;
    extraction.voice.with_decimal_mark(value).filter(|_| !is_code()).unwrap_or_else(|| value.into())
}

pub fn write_name(out: &mut impl Markup, names: &Names, extraction: &Extraction, listing: &Listing) {
    if let Some(name) = name(extraction, listing) {
        out.start(names.name);
        markup::printed(out, extraction, &name);
        out.end();
    }
}

pub fn write_field(out: &mut impl Markup, names: &Names, extraction: &Extraction, field: &Field) {
    if !field.text.is_empty() {
        out.open(names.field, &[("name", extraction.plan.recipe.field(field.number).name.as_str())]);
        markup::printed(out, extraction, &field.text);
        out.end();
    }
}

/// The attributes that say how a listing files.
pub fn write_placement(out: &mut impl Markup, listing: &Listing) {
    if let Some(key) = listing.value("sort_key") {
        out.attribute("sort", key);
    }
    if listing.node.is_repeat {
        out.attribute("placement", "repeat");
    }
}

/// The attributes that make a row or an entry a listing.
pub fn write_identity(out: &mut impl Markup, listing: &Listing) {
    out.attribute("id", &listing.node.id.to_compact_string());
    out.attribute("item", listing.item.id.as_str());
    write_placement(out, listing);
}

pub fn write_keys_and_images(
    out: &mut impl Markup,
    names: &Names,
    extraction: &Extraction,
    listing: &Listing,
) {
    for (kind, term) in terms(extraction, listing) {
        out.empty(names.key, &[("type", kind.as_str()), ("value", &term)]);
    }
    for image in images(listing) {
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

/// What the indexes have of a listing, besides its name.
pub fn terms<'a>(
    extraction: &Extraction,
    listing: &'a Listing,
) -> impl Iterator<Item = (&'a FactType, Text)> {
    let indexes = &extraction.plan.publication.indexes;
    let is_indexed =
        |fact: &&Fact| fact.kind != *"name" && indexes.values().any(|index| index.kind == fact.kind);
    listing.facts.iter().filter(is_indexed).map(|fact| {
        let term = match fact.parts.iter().position(|(part, _)| *part == PartName::VALUE) {
            Some(value) => wording::of_part(extraction, fact, value),
            None => as_it_is(extraction, fact),
        };
        (&fact.kind, term.plain().into())
    })
}

pub struct Image<'a> {
    pub file: Option<String>,
    pub data: Option<&'a str>,
    /// With the type of its fact, which says whether it is HTML.
    caption: Option<(&'a str, &'a str)>,
}

pub fn images<'a>(listing: &'a Listing) -> impl Iterator<Item = Image<'a>> {
    let path = |file: &str| file.replace('\\', "/");
    let own = (listing.kind() == Kind::Image).then(|| Image {
        file: listing.value("file").map(path),
        data: listing.value("data"),
        caption: listing.value("caption").map(|caption| ("caption", caption)),
    });
    let others = listing.facts.iter().filter(|fact| fact.kind == *"image").map(move |fact| Image {
        file: fact.part("file").or(fact.value()).map(path),
        data: fact.part("data"),
        caption: fact.part("caption").map(|caption| ("image", caption)),
    });
    own.filter(|own| own.file.is_some() || own.data.is_some() || listing.fact("image").is_none())
        .into_iter()
        .chain(others)
}

impl Image<'_> {
    pub fn caption(&self, extraction: &Extraction) -> Option<RichText> {
        self.caption.map(|(kind, caption)| as_it_is(extraction, &Fact::new(kind, 1, [("value", caption)])))
    }

    pub fn check(&self, extraction: &Extraction) -> Option<Diagnostic> {
        let message = match &self.file {
            _ if self.data.is_some() => return None,
            None => "the image names no file".to_owned(),
            Some(file)
                if !Path::new(file)
                    .components()
                    .all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) =>
            {
                format!("`{file}` is not a path inside images/")
            }
            Some(file) if extraction.plan.instructions.style.has_image(file) => return None,
            Some(file) => format!("there is no file images/{file}"),
        };
        Some(Diagnostic::warning(
            "missing-image",
            message,
            "put the file under images/, and give its path from there",
        ))
    }
}
