//! A catalog as a tree of listings with their markup, for the web. It holds no facts, so nothing that is suppressed
//! or has `print = false` can get out through it.

use std::collections::BTreeMap;

use galley_locale::Word;
use galley_model::{
    Diagnostic, Diagnostics, FactType, FieldName, ItemId, Kind, NodeId, RichText, Sku, Sort, Text,
};
use galley_plan::outline::Node;

use crate::extraction::Extraction;
use crate::listing::{Field, Listing, printed, xref};
use crate::log::StageLog;
use crate::{tables, transforms};

pub struct ListingTree {
    pub entries: Vec<TreeListing>,
    /// The SKU of each suppressed package, once for each placement.
    pub withheld: Vec<Sku>,
    /// Galley's words for a site, by phrase key.
    pub words: BTreeMap<&'static str, String>,
}

pub struct TreeListing {
    pub node: NodeId,
    pub item: ItemId,
    pub kind: Kind,
    pub is_repeat: bool,
    pub name: Option<RichText>,
    /// The letter under which the listing is filed, in an alphabetical section.
    pub letter: Option<Text>,
    pub fields: Vec<ListingField>,
    /// The terms under which the indexes list the listing.
    pub terms: Vec<(FactType, Text)>,
    /// The names of the cross references that the listing's facts make.
    pub aliases: Vec<String>,
    pub images: Vec<Picture>,
    /// The SKU and printed size of each package.
    pub packages: Vec<(Sku, Text)>,
    /// For a cross reference, the listing that it leads to and that listing's name.
    pub target: Option<(NodeId, RichText)>,
    pub children: Vec<TreeListing>,
}

#[derive(Clone)]
pub struct ListingField {
    pub name: FieldName,
    /// For a table's cell, the title of its column. Any other field carries its label in its text.
    pub label: Option<Text>,
    pub text: RichText,
    /// The ancestor that the field comes from, if it is not the listing's own.
    pub from: Option<ItemId>,
    pub is_required: bool,
}

impl PartialEq for ListingField {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.label, &self.text) == (&other.name, &other.label, &other.text)
    }
}

#[derive(Clone)]
pub struct Picture {
    /// The image's path under images/.
    pub file: Option<String>,
    /// The image itself, in base64.
    pub data: Option<String>,
    pub caption: Option<RichText>,
    /// The section that the picture comes from, if it is not the listing's own.
    pub from: Option<ItemId>,
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        (&self.file, &self.data, &self.caption) == (&other.file, &other.data, &other.caption)
    }
}

impl ListingTree {
    /// Extracts the tree. It fails where a build would, such as on a lost hazard.
    pub fn of(extraction: &Extraction, warnings: &mut Diagnostics) -> Result<Self, Diagnostics> {
        let (outline, locale, mut log) = (extraction.outline, extraction.locale, StageLog::default());
        let mut entries = children_of(extraction, &outline.top, outline.top_sort, &mut log);
        copy_required_fields(&mut entries, &[]);
        if extraction.plan.required("image").is_some() {
            copy_required_images(&mut entries, &[]);
        }
        let problems: Diagnostics = log.problems.into_iter().chain(locale.problems()).collect();
        warnings.extend(problems.clone().or(problems)?);

        let foreign: Vec<_> =
            locale.phrases.web_words().filter(|it| it.is_foreign).map(|it| it.key).collect();
        if !foreign.is_empty() {
            let message =
                format!("the site's own words would be in another language than `{}`", locale.language);
            let remedy = format!("add the phrases {}", foreign.join(", "));
            warnings.push(Diagnostic::warning("missing-words", message, remedy));
        }
        let printed =
            [Word::Contents, Word::See, Word::Continued].map(|it| (it.key(), locale.phrases.word(it).into()));
        Ok(Self {
            entries,
            withheld: log.withheld,
            words: locale.phrases.web_words().map(|it| (it.key, it.text)).chain(printed).collect(),
        })
    }
}

/// Copies the required fields of sections into the listings within them, since a search or a link leads a reader past
/// the sections.
fn copy_required_fields(entries: &mut [TreeListing], required: &[ListingField]) {
    for listing in entries.iter_mut().filter(|listing| listing.kind <= Kind::Product) {
        let mut all = Vec::from_iter(required.iter().filter(|it| !listing.fields.contains(it)).cloned());
        if listing.kind == Kind::Section {
            let own = listing.fields.iter().filter(|it| it.is_required).cloned();
            all.extend(own.map(|it| ListingField { from: it.from.or(Some(listing.item.clone())), ..it }));
            copy_required_fields(&mut listing.children, &all);
        } else {
            listing.fields.splice(..0, all);
        }
    }
}

fn copy_required_images(entries: &mut [TreeListing], required: &[Picture]) {
    for listing in entries.iter_mut().filter(|listing| listing.kind <= Kind::Product) {
        let mut all = Vec::from_iter(required.iter().filter(|it| !listing.images.contains(it)).cloned());
        if listing.kind == Kind::Section {
            all.extend(
                listing.images.iter().map(|it| Picture { from: Some(listing.item.clone()), ..it.clone() }),
            );
            copy_required_images(&mut listing.children, &all);
        } else {
            listing.images.append(&mut all);
        }
    }
}

/// The children of a section, or of the top, in their order.
fn children_of(extraction: &Extraction, nodes: &[Node], sort: Sort, log: &mut StageLog) -> Vec<TreeListing> {
    super::in_print_order(extraction, nodes.iter().collect(), sort, log, |listing, rank, log| {
        Some(TreeListing { letter: rank.heading.clone(), ..convert(extraction, &listing, log)? })
    })
}

/// Converts a listing and all beneath it. An insert, or a cross reference whose target is gone, gives nothing.
fn convert(extraction: &Extraction, listing: &Listing, log: &mut StageLog) -> Option<TreeListing> {
    let (node, kind) = (listing.node, listing.kind());
    if kind == Kind::Insert {
        return None;
    }
    let (letter, fields, terms, aliases, images, packages, target, children) = Default::default();
    let (item, is_repeat, name) =
        (listing.item.id.clone(), node.is_repeat, printed::name(extraction, listing));
    let bare = TreeListing {
        node: node.id,
        item,
        kind,
        is_repeat,
        name,
        letter,
        fields,
        terms,
        aliases,
        images,
        packages,
        target,
        children,
    };
    if kind == Kind::Xref {
        let reference = xref::of_leaf(extraction, listing, log)?;
        return Some(TreeListing {
            name: Some(reference.name),
            target: Some((reference.target, reference.see)),
            ..bare
        });
    }
    let mut references = Vec::new();
    xref::generate_own(extraction, listing, &mut references);
    let picture = |image: printed::Image| Picture {
        caption: image.caption(extraction),
        data: image.data.map(String::from),
        file: image.file,
        from: None,
    };
    Some(TreeListing {
        fields: listing_fields(extraction, listing),
        terms: printed::terms(extraction, listing).map(|(kind, term)| (kind.clone(), term)).collect(),
        aliases: references.iter().map(|reference| reference.name.plain()).collect(),
        images: printed::printable_images(extraction, listing)
            .into_iter()
            .filter(|image| image.check(extraction).is_none())
            .map(picture)
            .collect(),
        packages: listing.packages.iter().map(|it| (it.sku.clone(), printed::size(extraction, it))).collect(),
        children: match kind {
            Kind::Section => children_of(extraction, &node.children, node.sort, log),
            _ => listing.children.iter().filter_map(|child| convert(extraction, child, log)).collect(),
        },
        ..bare
    })
}

/// The listing's fields, starting with the inherited ones. A table row then has its cells, and then the fields of its
/// note row.
fn listing_fields(extraction: &Extraction, listing: &Listing) -> Vec<ListingField> {
    let listing_field = |field: &Field, label: Option<&str>, from: Option<&ItemId>| {
        (!field.text.is_empty()).then(|| ListingField {
            name: extraction.plan.field_list.field(field.number).name.clone(),
            label: label.map(Text::from),
            text: field.text.clone(),
            from: from.cloned(),
            is_required: !field.required.is_empty(),
        })
    };
    let inherited = listing.inherited.iter().flat_map(|it| it.fields.iter().map(|field| (field, &it.item)));
    let mut all =
        Vec::from_iter(inherited.filter_map(|(field, from)| listing_field(field, None, Some(from))));
    let table =
        listing.node.table.as_ref().filter(|_| listing.node.is_row && listing.kind() == Kind::Product);
    let Some(table) = table.and_then(|table| extraction.plan.settings.tables.get(&table.name)) else {
        all.extend(listing.fields.iter().filter_map(|field| listing_field(field, None, None)));
        return all;
    };
    let numbers = transforms::columns(extraction, listing);
    all.extend(table.columns.iter().zip(numbers).filter_map(|(column, number)| {
        listing_field(listing.field(*number)?, Some(tables::column_title(extraction, column, *number)), None)
    }));
    all.extend(
        tables::note_fields(numbers, listing).into_iter().filter_map(|it| listing_field(it, None, None)),
    );
    all
}
