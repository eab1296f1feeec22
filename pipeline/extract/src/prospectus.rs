//! A catalog's listings as they print, with their markup, for a medium other than XML. It holds no facts, so
//! nothing that is suppressed or has `print = false` can get out through it.

use std::collections::BTreeMap;

use galley_locale::Word;
use galley_model::{
    Diagnostic, Diagnostics, FactType, FieldName, ItemId, Kind, NodeId, RichText, Sku, Sort, Text,
};
use rayon::prelude::*;

use crate::extraction::Extraction;
use crate::listing::{Field, Listing};
use crate::notes::{Notes, Stage};
use crate::outline::Node;
use crate::sort::Rank;
use crate::{present, refer, tables, transforms};

pub struct Prospectus {
    pub entries: Vec<Entry>,
    /// Suppressed packages, once for each placement.
    pub withheld: Vec<Sku>,
    /// Galley's words for a site, by phrase key.
    pub words: BTreeMap<&'static str, String>,
}

pub struct Entry {
    pub node: NodeId,
    pub item: ItemId,
    pub kind: Kind,
    pub is_repeat: bool,
    pub name: Option<RichText>,
    /// What it files under, in an alphabetical section.
    pub letter: Option<Text>,
    pub fields: Vec<Statement>,
    /// What the indexes have of it.
    pub terms: Vec<(FactType, Text)>,
    /// The names of the cross references that its facts make.
    pub aliases: Vec<String>,
    pub images: Vec<Picture>,
    /// Each with its size.
    pub packages: Vec<(Sku, Text)>,
    /// Of a cross reference: the listing, and the name that it has.
    pub target: Option<(NodeId, RichText)>,
    pub children: Vec<Entry>,
}

#[derive(Clone)]
pub struct Statement {
    pub name: FieldName,
    /// The title of its column, for a table's cell. Any other field says what it is.
    pub label: Option<Text>,
    pub text: RichText,
    /// The item whose field it is, where that is a section above it, or an item above it at home.
    pub from: Option<ItemId>,
    pub is_required: bool,
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.label, &self.text) == (&other.name, &other.label, &other.text)
    }
}

#[derive(Clone)]
pub struct Picture {
    /// A path under images/.
    pub file: Option<String>,
    /// The image itself, in base64.
    pub data: Option<String>,
    pub caption: Option<RichText>,
    /// The item whose picture it is, where that is a section above it.
    pub from: Option<ItemId>,
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        (&self.file, &self.data, &self.caption) == (&other.file, &other.data, &other.caption)
    }
}

impl Prospectus {
    /// Fails as a build would, on a lost hazard, say.
    pub fn of(extraction: &Extraction, warnings: &mut Diagnostics) -> Result<Self, Diagnostics> {
        let (outline, voice, mut notes) = (extraction.outline, extraction.voice, Notes::default());
        let mut entries = arrange(extraction, &outline.top, outline.top_sort, &mut notes);
        hand_down(&mut entries, &[]);
        if extraction.plan.required("image").is_some() {
            hand_down_images(&mut entries, &[]);
        }
        let problems: Diagnostics = notes.problems.into_iter().chain(voice.problems()).collect();
        warnings.extend(problems.clone().or(problems)?);

        let foreign: Vec<_> = voice.phrases.web_words().filter(|it| it.is_foreign).map(|it| it.key).collect();
        if !foreign.is_empty() {
            let message =
                format!("the site's own words would be in another language than `{}`", voice.language);
            let remedy = format!("add the phrases {}", foreign.join(", "));
            warnings.push(Diagnostic::warning("missing-words", message, remedy));
        }
        let printed =
            [Word::Contents, Word::See, Word::Continued].map(|it| (it.key(), voice.phrases.word(it).into()));
        Ok(Self {
            entries,
            withheld: notes.withheld,
            words: voice.phrases.web_words().map(|it| (it.key, it.text)).chain(printed).collect(),
        })
    }
}

/// A search or a link leads a reader past the sections, so the listings in them repeat their required fields.
fn hand_down(entries: &mut [Entry], required: &[Statement]) {
    for entry in entries.iter_mut().filter(|entry| entry.kind <= Kind::Product) {
        let mut all = Vec::from_iter(required.iter().filter(|it| !entry.fields.contains(it)).cloned());
        if entry.kind == Kind::Section {
            let own = entry.fields.iter().filter(|it| it.is_required).cloned();
            all.extend(own.map(|it| Statement { from: it.from.or(Some(entry.item.clone())), ..it }));
            hand_down(&mut entry.children, &all);
        } else {
            entry.fields.splice(..0, all);
        }
    }
}

fn hand_down_images(entries: &mut [Entry], required: &[Picture]) {
    for entry in entries.iter_mut().filter(|entry| entry.kind <= Kind::Product) {
        let mut all = Vec::from_iter(required.iter().filter(|it| !entry.images.contains(it)).cloned());
        if entry.kind == Kind::Section {
            all.extend(
                entry.images.iter().map(|it| Picture { from: Some(entry.item.clone()), ..it.clone() }),
            );
            hand_down_images(&mut entry.children, &all);
        } else {
            entry.images.append(&mut all);
        }
    }
}

/// The children of a section, or of the top, in their order.
fn arrange(extraction: &Extraction, nodes: &[Node], sort: Sort, notes: &mut Notes) -> Vec<Entry> {
    let make = |(mut ranked, mut notes): (Vec<_>, Notes), node| {
        let listing = extraction.refine(node, Stage::Tables, &mut notes);
        let reference = (node.kind == Kind::Xref && sort == Sort::Alphabetical)
            .then(|| refer::of_leaf(extraction, &listing, &mut Notes::default()));
        let rank = match reference.flatten() {
            Some(reference) => Rank::of_reference(extraction, &reference, &mut notes),
            None => Rank::of(extraction, &listing, sort, &mut notes),
        };
        let letter = rank.heading.clone();
        ranked.extend(entry(extraction, &listing, &mut notes).map(|entry| (rank, Entry { letter, ..entry })));
        (ranked, notes)
    };
    let mut all = Vec::with_capacity(nodes.len());
    for (ranked, found) in nodes.par_iter().fold(Default::default, make).collect::<Vec<_>>() {
        all.extend(ranked);
        notes.add(&found);
    }
    all.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    all.into_iter().map(|(_, entry)| entry).collect()
}

/// A cross reference may come to nothing.
fn entry(extraction: &Extraction, listing: &Listing, notes: &mut Notes) -> Option<Entry> {
    let (node, kind) = (listing.node, listing.kind());
    let (letter, fields, terms, aliases, images, packages, target, children) = Default::default();
    let (item, is_repeat, name) =
        (listing.item.id.clone(), node.is_repeat, present::name(extraction, listing));
    let bare = Entry {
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
        let reference = refer::of_leaf(extraction, listing, notes)?;
        return Some(Entry {
            name: Some(reference.name),
            target: Some((reference.target, reference.see)),
            ..bare
        });
    }
    let mut references = Vec::new();
    refer::generate_own(extraction, listing, &mut references);
    let picture = |image: present::Image| Picture {
        caption: image.caption(extraction),
        data: image.data.map(String::from),
        file: image.file,
        from: None,
    };
    Some(Entry {
        fields: statements(extraction, listing),
        terms: present::terms(extraction, listing).map(|(kind, term)| (kind.clone(), term)).collect(),
        aliases: references.iter().map(|reference| reference.name.plain()).collect(),
        images: present::images(listing)
            .filter(|image| image.check(extraction).is_none())
            .map(picture)
            .collect(),
        packages: listing.packages.iter().map(|it| (it.sku.clone(), present::size(extraction, it))).collect(),
        children: match kind {
            Kind::Section => arrange(extraction, &node.children, node.sort, notes),
            _ => listing.children.iter().filter_map(|child| entry(extraction, child, notes)).collect(),
        },
        ..bare
    })
}

/// After what it inherits, a table's row has its cells, and then the fields of its note row.
fn statements(extraction: &Extraction, listing: &Listing) -> Vec<Statement> {
    let statement = |field: &Field, label: Option<&str>, from: Option<&ItemId>| {
        (!field.text.is_empty()).then(|| Statement {
            name: extraction.plan.recipe.field(field.number).name.clone(),
            label: label.map(Text::from),
            text: field.text.clone(),
            from: from.cloned(),
            is_required: !field.required.is_empty(),
        })
    };
    let inherited = listing.inherited.iter().flat_map(|it| it.fields.iter().map(|field| (field, &it.item)));
    let mut all = Vec::from_iter(inherited.filter_map(|(field, from)| statement(field, None, Some(from))));
    let table =
        listing.node.table.as_ref().filter(|_| listing.node.is_row && listing.kind() == Kind::Product);
    let Some(table) = table.and_then(|table| extraction.plan.settings.tables.get(&table.name)) else {
        all.extend(listing.fields.iter().filter_map(|field| statement(field, None, None)));
        return all;
    };
    let numbers = transforms::columns(extraction, listing);
    all.extend(table.columns.iter().zip(numbers).filter_map(|(column, number)| {
        statement(listing.field(*number)?, Some(tables::column_title(extraction, column, *number)), None)
    }));
    all.extend(tables::note_fields(numbers, listing).into_iter().filter_map(|it| statement(it, None, None)));
    all
}
