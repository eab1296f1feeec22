//! Compares the parts of one listing in two runs.

use galley_catalog::Element;
use galley_pdf::changes::XmlLocation;

use super::change::{ChangeKind, Finding, Side};
use super::outline::{Outline, PairedOutlines};
use super::pairing::{Pairing, digest, out_of_order};
use super::read::{Part, PartKind, last_within, markup_of, pictures_in};

/// A part that was added, removed, changed or reordered. `parts` has its old version, and then its new one.
pub struct PartEdit<'p> {
    /// The position of its listing in the new outline.
    pub listing: usize,
    pub parts: [Option<&'p Part>; 2],
    pub is_reordered: bool,
    /// Where to mark the part in the new proof, if it was removed.
    pub place: XmlLocation,
}

pub fn between<'p>(
    versions: &PairedOutlines,
    listing: usize,
    old: &'p [Part],
    new: &'p [Part],
) -> Vec<PartEdit<'p>> {
    let digests = [(old, versions.old), (new, versions.new)]
        .map(|(parts, outline)| Vec::from_iter(parts.iter().map(|part| part.digest(outline))));
    let mut pairing = Pairing::new(old.len(), new.len());
    for attempt in 0..3 {
        let key = |part: &Part, content: u64| match (attempt, part.kind) {
            (0, _) => Some(digest(&(&part.field, part.sku(), content))),
            (1, _) => Some(digest(&(&part.field, part.sku()))),
            // The column has another title, which is reported once, for the table.
            (_, PartKind::Cell(position)) => Some(position as u64),
            _ => None,
        };
        pairing.join(|at| key(&old[at], digests[0][at]), |at| key(&new[at], digests[1][at]));
    }

    let info = &versions.new.listings[listing];
    let start = XmlLocation::After(info.number);
    let edit = |parts, place| PartEdit { listing, parts, is_reordered: false, place };
    let is_changed = |&(from, to): &(usize, usize)| digests[0][from] != digests[1][to];
    let changed = pairing.pairs().filter(is_changed).map(|(from, to)| [Some(&old[from]), Some(&new[to])]);
    let added = pairing.added().map(|to| [None, Some(&new[to])]);
    let mut edits: Vec<_> = changed.chain(added).map(|parts| edit(parts, start.clone())).collect();
    for from in pairing.removed() {
        let before =
            (0..from).rev().filter_map(|at| Some(&new[pairing.new_of[at]?])).find(|it| !it.is_shared);
        let place = match (old[from].kind, before) {
            (PartKind::Cell(_), _) => XmlLocation::Elements(info.number..=info.number.next().min(info.last)),
            (_, Some(before)) => XmlLocation::After(*before.elements.end()),
            (_, None) => match new.iter().find(|part| !part.is_shared) {
                Some(first) => XmlLocation::Elements(first.elements.clone()),
                None => XmlLocation::Elements(info.number..=info.last),
            },
        };
        edits.push(edit([Some(&old[from]), None], place));
    }
    // The order of cells is that of the columns, and the order of terms prints nowhere.
    for kind in [PartKind::Field, PartKind::Package] {
        let pairs: Vec<_> = pairing.pairs().filter(|(_, to)| new[*to].kind == kind).collect();
        for (from, to) in out_of_order(&pairs, |at| is_changed(&pairs[at])).into_iter().map(|at| pairs[at]) {
            edits.push(PartEdit {
                is_reordered: true,
                ..edit([Some(&old[from]), Some(&new[to])], start.clone())
            });
        }
    }
    edits
}

/// Turns edits into findings. The edits of one listing have to be adjacent.
pub fn findings(versions: &PairedOutlines, edits: &[PartEdit]) -> Vec<Finding> {
    let of_listings = edits.chunk_by(|a, b| a.listing == b.listing);
    let is_implied =
        |edit: &PartEdit, all: &[PartEdit]| edit.is_term() && all.iter().any(|other| other.implies(edit));
    let news = of_listings.flat_map(|all| all.iter().filter(|edit| !is_implied(edit, all)));
    news.map(|edit| edit.finding(versions)).collect()
}

impl PartEdit<'_> {
    pub fn part(&self) -> Option<&Part> {
        self.parts[1].or(self.parts[0])
    }

    fn is_term(&self) -> bool {
        self.part().is_some_and(|part| part.kind == PartKind::Term)
    }

    /// Whether this edit accounts for that of an index term. A term that changes with the field that prints it is one
    /// change, not two.
    fn implies(&self, term: &Self) -> bool {
        let holds = |side: usize| match (term.parts[side], self.parts[side]) {
            (Some(term), own) => own.is_some_and(|own| own.text().contains(&term.text())),
            (None, _) => true,
        };
        !self.is_term() && !self.is_reordered && holds(0) && holds(1)
    }

    fn finding(&self, versions: &PairedOutlines) -> Finding {
        let mut subject = versions.new.subject(self.listing);
        if let Some(part) = self.part() {
            subject.field = subject.field.or_else(|| Some(part.field.clone()));
            subject.sku = part.sku().map(Into::into);
        }
        let side = |part: &Part| Side { text: Some(part.text()), ..Side::at(vec![location(part)]) };
        let (kind, [old, new]) = match self.parts {
            [Some(old), Some(new)] if self.is_reordered => (ChangeKind::Moved, [old, new].map(side)),
            [Some(old), Some(new)] => rewording([(old, versions.old), (new, versions.new)]),
            [Some(old), None] => (ChangeKind::Removed, [side(old), Side::at(vec![self.place.clone()])]),
            [None, new] => (ChangeKind::Added, [Side::default(), new.map(side).unwrap_or_default()]),
        };
        Finding { kind, subject, old, new }
    }
}

pub fn location(part: &Part) -> XmlLocation {
    XmlLocation::Elements(part.elements.clone())
}

/// Describes a part that both runs have. If its words are the same, the finding shows its markup.
fn rewording(both: [(&Part, &Outline); 2]) -> (ChangeKind, [Side; 2]) {
    let (texts, markups) =
        (both.map(|(part, _)| part.text()), both.map(|(part, outline)| part.markup(outline)));
    let (kind, [old, new]) = match (texts[0] == texts[1], markups[0] == markups[1]) {
        (_, true) => (ChangeKind::Image, texts),
        (true, false) => (ChangeKind::Text, markups),
        (false, false) => (ChangeKind::Text, texts),
    };
    let [old_locations, new_locations] =
        changed_paragraphs(both).unwrap_or_else(|| both.map(|(part, _)| vec![location(part)]));
    (
        kind,
        [
            Side { text: Some(old), ..Side::at(old_locations) },
            Side { text: Some(new), ..Side::at(new_locations) },
        ],
    )
}

/// Locates only the blocks that differ, in a field that consists of paragraphs and lists and may run over pages.
fn changed_paragraphs(both: [(&Part, &Outline); 2]) -> Option<[Vec<XmlLocation>; 2]> {
    let is_block = |element: &Element| matches!(element.name.as_str(), "p" | "ul" | "ol");
    if both.iter().any(|(part, _)| part.content.has_text || !part.content.elements().all(is_block)) {
        return None;
    }
    let [old, new] = both.map(|(part, outline)| {
        let digests = part.content.elements().map(|block| {
            (digest(&(&block.name, markup_of(block, outline), pictures_in(block, outline))), block)
        });
        digests.collect::<Vec<_>>()
    });
    let mut pairing = Pairing::new(old.len(), new.len());
    pairing.join(|at| Some(old[at].0), |at| Some(new[at].0));
    if !pairing.pairs().is_sorted() {
        return None;
    }
    let whole = |block: &Element| XmlLocation::Elements(block.number..=last_within(block));
    let removed: Vec<_> = pairing.removed().map(|at| whole(old[at].1)).collect();
    let mut added: Vec<_> = pairing.added().map(|at| whole(new[at].1)).collect();
    for from in pairing.removed() {
        let before = (0..from).rev().find_map(|at| pairing.new_of[at]);
        // A block that was replaced is marked by its replacement.
        if pairing.old_of.get(before.map_or(0, |before| before + 1)) != Some(&None) {
            added.push(XmlLocation::After(
                before.map_or(both[1].0.content.number, |before| last_within(new[before].1)),
            ));
        }
    }
    (!added.is_empty()).then_some([removed, added])
}
