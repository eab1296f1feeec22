//! A summary of one file, with a few values for each listing. Only listings that differ are read again, in full.

use std::collections::{HashMap, HashSet};

use galley_catalog::{ElementNumber, Role};
use galley_model::{Diagnostic, Sku, Text};
use galley_pdf::changes::XmlLocation;

use super::assets::Pictures;
use super::change::Subject;
use super::pairing::{Pairing, digest};
use super::read::{Document, Listing, ListingInfo, Part, Resolver, each_sku, last_within};

pub struct Outline<'a> {
    document: Document<'a>,
    pictures: &'a Pictures,
    /// The listings, in the order of the file.
    pub listings: Vec<ListingInfo>,
    /// The digest of each listing's parts. Equal digests mean equal parts, but links are compared by their ids here.
    pub digests: Vec<u64>,
    /// The position of each id, by its digest.
    ids: HashMap<u64, usize>,
    /// For each SKU that was asked about: the listings that print it, and where.
    pub offers: HashMap<Sku, Vec<(ElementNumber, XmlLocation)>>,
}

/// The old and the new outline, and the pairing of their listings.
pub struct PairedOutlines<'a> {
    pub old: &'a Outline<'a>,
    pub new: &'a Outline<'a>,
    pub pairing: Pairing,
}

impl Resolver for Outline<'_> {
    fn target<'a>(&'a self, id: &'a str) -> &'a str {
        let listing = self.ids.get(&digest(id)).and_then(|at| self.listings[*at].item.as_ref());
        listing.map_or(id, |item| item.as_str())
    }

    fn picture(&self, file: &str) -> Option<&str> {
        self.pictures.checksum(file)
    }
}

impl<'a> Outline<'a> {
    pub fn read(
        document: Document<'a>,
        pictures: &'a Pictures,
        skus: &HashSet<&str>,
    ) -> Result<Self, Diagnostic> {
        let (listings, digests, ids, offers) = Default::default();
        let (mut outline, mut all) =
            (Self { document: document.clone(), pictures, listings, digests, ids, offers }, Vec::new());
        document.each_listing(&mut |Listing { info, parts }| {
            let digest_of = |part: &Part| digest(&(&part.field, part.sku(), part.digest(&outline)));
            let own = digest(&parts.iter().map(digest_of).collect::<Vec<_>>());
            for part in parts.iter().filter(|_| !skus.is_empty()) {
                each_sku(&part.content, &mut |sku, element| {
                    if skus.contains(sku) {
                        let location = XmlLocation::Elements(element.number..=last_within(element));
                        outline.offers.entry(sku.into()).or_default().push((info.number, location));
                    }
                });
            }
            all.push((info, own));
        })?;
        all.sort_unstable_by_key(|(info, _)| info.number);
        outline.digests = all.iter().map(|(_, own)| *own).collect();
        outline.listings = all.into_iter().map(|(info, _)| info).collect();
        outline.link();
        Ok(outline)
    }

    /// Gives a cross reference the item of its target, and a subhead the extent of its rows.
    fn link(&mut self) {
        let listings = self.listings.iter().enumerate().filter(|(_, info)| info.role != Role::Reference);
        self.ids = listings.filter_map(|(at, info)| Some((info.id?, at))).collect();
        for at in (0..self.listings.len()).rev() {
            if let Some(target) = self.target_of(at) {
                self.listings[at].item = self.listings[target].item.clone();
            }
            if let Some(parent) = self.parent(at) {
                self.listings[parent].last = self.listings[parent].last.max(self.listings[at].last);
            }
        }
    }

    fn target_of(&self, at: usize) -> Option<usize> {
        let info = &self.listings[at];
        self.ids.get(&info.id.filter(|_| info.role == Role::Reference)?).copied()
    }

    pub fn position(&self, number: ElementNumber) -> Option<usize> {
        self.listings.binary_search_by_key(&number, |info| info.number).ok()
    }

    pub fn parent(&self, at: usize) -> Option<usize> {
        self.position(self.listings[at].parent?)
    }

    /// Iterates over a listing and its ancestors, upwards.
    pub fn ancestry(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.parent(*at))
    }

    pub fn beneath(&self, at: usize) -> impl Iterator<Item = usize> {
        let within = (at + 1..self.listings.len())
            .take_while(move |it| self.listings[*it].number <= self.listings[at].last);
        within.filter(move |it| self.ancestry(*it).any(|above| above == at))
    }

    /// Reads the file again for the parts of these listings.
    pub fn parts(
        &self,
        wanted: impl Iterator<Item = usize>,
    ) -> Result<HashMap<usize, Vec<Part>>, Diagnostic> {
        let wanted: HashMap<_, _> = wanted.map(|at| (self.listings[at].number, at)).collect();
        let mut found = HashMap::with_capacity(wanted.len());
        if !wanted.is_empty() {
            self.document.each_listing(&mut |it| {
                found.extend(wanted.get(&it.info.number).map(|at| (*at, it.parts)))
            })?;
        }
        Ok(found)
    }

    /// The item and field under which a change to this listing is reported. A cross reference counts as a field of its
    /// target.
    pub fn subject(&self, at: usize) -> Subject {
        let info = &self.listings[at];
        let name = info.name.as_deref().unwrap_or_default();
        let (owner, field): (_, Option<Text>) = match info.role {
            Role::Reference => (self.target_of(at), Some(format!("cross reference “{name}”").into())),
            Role::Letter => (self.parent(at), Some(format!("letter {name}").into())),
            Role::BookPart => (None, info.parent.map(|_| name.into())),
            _ => (Some(at), None),
        };
        let Some(owner) = owner else { return Subject { field, ..Subject::default() } };
        let mut named =
            self.ancestry(owner).take_while(|it| *it == owner || self.listings[*it].role == Role::Listing);
        let name = named.find_map(|it| self.listings[it].name.clone());
        Subject { item: self.listings[owner].item.clone(), name, field, sku: None }
    }

    /// Locates all that a listing prints of its own, without the listings beneath it.
    pub fn locations(&self, at: usize, parts: &[Part]) -> Vec<XmlLocation> {
        let info = &self.listings[at];
        // A row's number is in its first cell, and is no part.
        let start = info.number..=info.table.map_or(info.number, |_| info.number.next().min(info.last));
        let own = parts.iter().filter(|part| !part.is_shared).map(|part| part.elements.clone());
        [start].into_iter().chain(own).map(XmlLocation::Elements).collect()
    }
}
