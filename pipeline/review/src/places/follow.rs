//! Finds a place of one run in the proof of another, and tells what has become of it.

use std::iter::successors;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Area, PrintedPlace, ProofPlaces, distinct};

/// What a proof has of a place.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PlaceInProof")]
pub struct Sighting {
    pub since: Since,
    /// What prints there in this proof.
    pub text: Option<String>,
    /// Where it prints, in each placement. If it is gone and its item is not, this is where the item starts.
    pub areas: Vec<Area>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "PlaceChange")]
pub enum Since {
    Same,
    /// It has other words, or another price.
    Changed,
    /// It has another picture under the same name.
    OtherPicture,
    /// It does not print.
    Gone,
}

impl ProofPlaces {
    pub fn follow(&self, place: &PrintedPlace) -> Sighting {
        let found = self.same_field(place).or_else(|| self.same_sku(place)).or_else(|| self.same_text(place));
        let Some(found) = found else {
            let whole = |part: &usize| place.item.is_some() && self.parts[*part].field.is_none();
            let item = self.parts_of(&place.item).find(whole).map(|part| self.areas(part));
            return Sighting { since: Since::Gone, text: None, areas: distinct(item.unwrap_or_default()) };
        };
        let part = &self.parts[found];
        // The item's other placements print it too.
        let copies = self.parts_of(&self.listings[part.listing].item).filter(|other| {
            let other = &self.parts[*other];
            other.listing != part.listing
                && (&other.field, &other.sku, &other.text) == (&part.field, &part.sku, &part.text)
        });
        let since = if part.text != place.text.as_str() {
            Since::Changed
        } else if *part.pictures != *place.pictures {
            Since::OtherPicture
        } else {
            Since::Same
        };
        let areas = [found].into_iter().chain(copies).flat_map(|part| self.areas(part));
        Sighting { since, text: Some(part.text.to_string()), areas: distinct(areas.collect()) }
    }

    /// Looks among the item's parts of the same field: in the same placement if there is one, and otherwise in the
    /// first. Of several, it takes the one that reads the same, or else the one at the same position.
    fn same_field(&self, place: &PrintedPlace) -> Option<usize> {
        let mut alike = Vec::from_iter(self.parts_of(&place.item).filter(|part| {
            self.parts[*part].field.as_deref() == place.field.as_deref() && self.parts[*part].sku == place.sku
        }));
        let mut parents = alike.iter().map(|part| self.parent_item(*part));
        let parent = parents.clone().find(|it| *it == place.parent.as_ref()).or_else(|| parents.next())?;
        alike.retain(|part| self.parent_item(*part) == parent);
        let reads_the_same = |part: &&usize| self.parts[**part].text == place.text.as_str();
        let at_position = alike.get(place.position);
        at_position
            .filter(reads_the_same)
            .or_else(|| alike.iter().find(reads_the_same))
            .or(at_position)
            .copied()
    }

    /// Finds a package that has gone to another item.
    fn same_sku(&self, place: &PrintedPlace) -> Option<usize> {
        let sku = place.sku.as_ref()?;
        self.parts.iter().position(|part| part.sku.as_ref() == Some(sku))
    }

    /// Finds the same words under another name, as when a column has a new title; or else the same field and words in a
    /// listing above or beneath the item's, to which de-duping has moved them.
    fn same_text(&self, place: &PrintedPlace) -> Option<usize> {
        let listings =
            self.by_item.get(&place.item).filter(|_| place.item.is_some() && place.sku.is_none())?;
        let reads_the_same = |part: &usize| {
            let part = &self.parts[*part];
            part.field.is_some() && !part.text.is_empty() && part.text == place.text.as_str()
        };
        let relatives = listings.iter().flat_map(|at| {
            let above = successors(self.listings[*at].parent, |it| self.listings[*it].parent);
            let own = &self.listings[*at].elements;
            above.chain(
                (at + 1..self.listings.len())
                    .take_while(move |it| own.contains(self.listings[*it].elements.start())),
            )
        });
        let mut of_relatives = relatives.flat_map(|at| self.listings[at].parts.clone());
        let is_moved = |part: &usize| {
            self.parts[*part].field.as_deref() == place.field.as_deref() && reads_the_same(part)
        };
        self.parts_of(&place.item).find(&reads_the_same).or_else(|| of_relatives.find(is_moved))
    }
}
