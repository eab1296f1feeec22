//! What a comparison reports. These are the keys of `galley --json diff`.

use std::fmt;

use galley_catalog::ElementNumber;
use galley_frame::Folio;
use galley_model::{CustomerId, EditionName, ItemId, PublicationName, Sku, Text};
use galley_pdf::changes::XmlLocation;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::CustomerDiff;
use crate::history::RunId;

/// How many characters a summary keeps on each side of what changed in a long text.
const CONTEXT: usize = 30;

#[derive(Debug, Serialize)]
pub struct Diff {
    /// The later run.
    pub run: RunId,
    pub editions: Vec<EditionDiff>,
    /// The changes in the order of the catalog, with those of one item together.
    pub changes: Vec<Change>,
    /// The file of changed pages, if one was written.
    pub pdf: Option<String>,
    /// The customer whose catalog was compared, instead of the editions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<CustomerId>,
    /// What has become of each customer's files, if the later run built any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub customers: Vec<CustomerDiff>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Compared")]
pub struct EditionDiff {
    pub publication: PublicationName,
    pub edition: EditionName,
    /// The run that it was compared with.
    pub from: RunId,
    pub changes: usize,
    /// The pages that have a change on them.
    pub pages: Vec<PageNumber>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "PrintedChange")]
pub struct Change {
    pub kind: ChangeKind,
    pub publication: PublicationName,
    pub item: Option<ItemId>,
    /// The name of the item, or else of the listing above it.
    #[schemars(with = "Option<String>")]
    pub name: Option<Text>,
    /// The field that changed. It is absent if the change is to a whole listing.
    #[schemars(with = "Option<String>")]
    pub field: Option<Text>,
    pub sku: Option<Sku>,
    pub old: Option<String>,
    pub new: Option<String>,
    /// For a move, the old parent of the listing, or the listings that held the field. `to` has the new ones.
    pub from: Vec<ItemId>,
    pub to: Vec<ItemId>,
    pub editions: Vec<Appearance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PrintedChangeKind")]
pub enum ChangeKind {
    Added,
    Removed,
    Moved,
    Text,
    Price,
    /// Another picture under the same name.
    Image,
    /// Something that may alter the look of any page.
    Style,
}

/// Where a change is in one edition. A run without a proof has no pages.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Appearance {
    pub edition: EditionName,
    /// The pages on which it prints. For a removal, they are those that have the place where it was.
    pub pages: Vec<PageNumber>,
    pub old_pages: Vec<PageNumber>,
}

/// A page number as it prints: `17`, or `iv` in the front matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct PageNumber(pub(super) Folio);

/// A change as two files show it, before it has an edition and pages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Finding {
    pub kind: ChangeKind,
    pub subject: Subject,
    pub old: Side,
    pub new: Side,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Subject {
    pub item: Option<ItemId>,
    pub name: Option<Text>,
    pub field: Option<Text>,
    pub sku: Option<Sku>,
}

/// The old or the new half of a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Side {
    pub text: Option<String>,
    pub holders: Vec<ItemId>,
    pub locations: Vec<XmlLocation>,
}

impl Side {
    pub fn at(locations: Vec<XmlLocation>) -> Self {
        Self { locations, ..Self::default() }
    }

    pub fn with_text(text: Option<String>) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Finding {
    /// A finding about the whole edition, which is on no page in particular.
    pub fn general(kind: ChangeKind, field: &str, [old, new]: [Option<String>; 2]) -> Self {
        let subject = Subject { field: Some(field.into()), ..Subject::default() };
        Self { kind, subject, old: Side::with_text(old), new: Side::with_text(new) }
    }

    /// Where the finding is in the new file. It is None for a general finding, which so sorts first.
    pub fn position(&self) -> Option<ElementNumber> {
        self.new.locations.first().map(|location| match location {
            XmlLocation::Elements(elements) => *elements.start(),
            XmlLocation::After(element) | XmlLocation::Design(element) => *element,
        })
    }

    /// A key that is equal for findings that are reported as one change. It omits the name, which differs by language.
    pub fn identity(&self) -> impl std::hash::Hash {
        let Self { kind, subject, old, new } = self;
        (
            kind,
            &subject.item,
            &subject.field,
            &subject.sku,
            [old, new].map(|side| (&side.text, &side.holders)),
        )
    }

    pub fn to_change(&self, publication: &PublicationName) -> Change {
        let Subject { item, name, field, sku } = self.subject.clone();
        let (old, new) = (self.old.text.clone(), self.new.text.clone());
        let (from, to) = (self.old.holders.clone(), self.new.holders.clone());
        let (publication, editions) = (publication.clone(), Vec::with_capacity(1));
        Change { kind: self.kind, publication, item, name, field, sku, old, new, from, to, editions }
    }
}

impl Change {
    /// Describes the change in one line, without naming the item.
    pub fn summary(&self) -> String {
        let subject = match (&self.field, &self.sku) {
            (Some(field), Some(sku)) => format!("{field} {sku}"),
            (field, _) => field.as_deref().unwrap_or("listing").to_owned(),
        };
        let list = |items: &[ItemId]| items.iter().map(ItemId::as_str).collect::<Vec<_>>().join(", ");
        let quoted = |text: Option<&String>| text.map(|text| format!(": “{text}”")).unwrap_or_default();
        let line = match (self.kind, &self.old, &self.new) {
            (ChangeKind::Moved, _, new) if !self.to.is_empty() => {
                format!(
                    "{subject} moved from {} to {}{}",
                    list(&self.from),
                    list(&self.to),
                    quoted(new.as_ref())
                )
            }
            (ChangeKind::Added | ChangeKind::Removed | ChangeKind::Moved, old, new) => {
                format!("{subject} {}{}", self.kind, quoted(new.as_ref().or(old.as_ref())))
            }
            (ChangeKind::Image, _, new) => format!("{subject} has another picture{}", quoted(new.as_ref())),
            (ChangeKind::Style, None, None) => format!("{subject} changed, so any page may look different"),
            (_, None, None) => format!("{subject} changed"),
            (_, old, new) => {
                let [old, new] = abridged([old, new].map(|text| text.as_deref().unwrap_or_default()));
                format!("{subject}: “{old}” → “{new}”")
            }
        };
        line.replace('\n', "; ")
    }
}

/// Leaves out most of a long start or end that both texts have.
fn abridged(texts: [&str; 2]) -> [String; 2] {
    let [old, new] = texts.map(|text| Vec::from_iter(text.chars()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [start, end] = [start, end].map(|same| if same > 2 * CONTEXT { same - CONTEXT } else { 0 });
    // The cut is at a space, if there is one near.
    let to_space =
        |rest: &mut dyn Iterator<Item = &char>| rest.take(CONTEXT / 2).position(|c| *c == ' ').unwrap_or(0);
    let start = if start > 0 { start + to_space(&mut old[start..].iter()) } else { 0 };
    let end = if end > 0 { end + to_space(&mut old[..old.len() - end].iter().rev()) } else { 0 };
    let dots = |cut: usize| (cut > 0).then_some(&'…');
    [old, new]
        .map(|text| dots(start).into_iter().chain(&text[start..text.len() - end]).chain(dots(end)).collect())
}

impl PageNumber {
    /// Writes consecutive pages as ranges: `iv, 17–19`.
    pub fn ranges(pages: &[Self]) -> String {
        let runs = pages.chunk_by(|a, b| a.0.next() == b.0).filter_map(|run| match run {
            [first, .., last] => Some(format!("{first}–{last}")),
            _ => run.first().map(Self::to_string),
        });
        runs.collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for PageNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for PageNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Moved => "moved",
            Self::Text => "text",
            Self::Price => "price",
            Self::Image => "image",
            Self::Style => "style",
        })
    }
}
