//! Reads the places of a proof from the files of its run.

use std::collections::HashMap;
use std::path::Path;

use galley_catalog::{ElementNumber, Events, PriceFile, Role};
use galley_model::{Diagnostic, Diagnostics, ItemId, Sku, Text};
use galley_pdf::changes::read_page_map;

use super::{Listing, Part, ProofPlaces, slot};
use crate::diff::assets::{Assets, Pictures};
use crate::diff::read::{self, Document, ListingInfo, PartKind, Resolver, each_sku, pictures_in};
use crate::history::{Run, RunEdition};

/// What prints in a listing without being in the catalog.
struct Additions {
    pictures: Pictures,
    prices: HashMap<Sku, Text>,
}

impl Resolver for Additions {
    fn target<'a>(&'a self, id: &'a str) -> &'a str {
        id
    }

    fn picture(&self, file: &str) -> Option<&str> {
        self.pictures.checksum(file)
    }
}

impl ProofPlaces {
    /// Reads the places of an edition, whose `proof` is the file of that name in the run.
    pub fn read(project: &Path, run: &Run, edition: &RunEdition, proof: &str) -> Result<Self, Diagnostics> {
        run.verify_files([proof, edition.catalog.as_str(), edition.front.as_str(), edition.prices.as_str()])?;
        let unreadable = |error| Diagnostic::io("read", format_args!("{proof} of run {}", run.id), &error);
        let map = read_page_map(&run.path(proof)).map_err(unreadable)?;
        let pages = galley_pdf::folios(&run.path(proof)).map_err(unreadable)?;
        let prices = PriceFile::prices(Events::open(&run.path(&edition.prices), project)?)?;
        let prices =
            prices.map(|price| price.map(|it| (it.sku.clone(), it.text()))).collect::<Result<_, _>>()?;
        let additions = Additions { pictures: Assets::of(run)?.pictures, prices };

        let mut read = Vec::new();
        for (file, first) in
            [(&edition.catalog, ElementNumber::CATALOG), (&edition.front, ElementNumber::FRONT)]
        {
            let document = Document { path: run.path(file), project, first };
            document.each_listing(&mut |listing| read.push(additions.parts_of(listing)))?;
        }
        read.sort_by_key(|(info, _)| info.number);

        let (listings, parts, by_item, owners) = Default::default();
        let mut places = Self { map, pages, listings, parts, by_item, owners };
        places.add_listings(read);
        places.assign_owners();
        Ok(places)
    }

    /// Adds the listings, which are in the order of the files. A cross reference counts as a field of its target.
    fn add_listings(&mut self, read: Vec<(ListingInfo, Vec<Part>)>) {
        let targets = read.iter().map(|(info, _)| info).filter(|info| info.role != Role::Reference);
        let targets: HashMap<_, _> = targets.filter_map(|info| Some((info.id?, info.item.clone()))).collect();
        for (info, parts) in read {
            let start = |listing: &Listing| *listing.elements.start();
            let parent =
                info.parent.and_then(|number| self.listings.binary_search_by_key(&number, start).ok());
            let item = match info.role {
                Role::Reference => info.id.and_then(|id| targets.get(&id).cloned().flatten()),
                _ => info.item,
            };
            let name_above = || self.listings[parent.filter(|_| info.role == Role::Listing)?].name.clone();
            let (name, listing, first) =
                (info.name.or_else(name_above), self.listings.len(), self.parts.len());
            self.parts.extend(parts.into_iter().map(|part| Part { listing, ..part }));
            self.by_item.entry(item.clone()).or_default().push(listing);
            let (elements, parts) = (info.number..=info.last, first..self.parts.len());
            self.listings.push(Listing { item, name, elements, parent, parts });
        }
    }

    /// Gives each element to the narrowest part around it, or to the first of several that are as narrow.
    fn assign_owners(&mut self) {
        let width = |part: &Part| part.elements.end().0.saturating_sub(part.elements.start().0) as usize;
        for (at, part) in (0..).zip(&self.parts) {
            let (file, start) = slot(*part.elements.start());
            let (owners, end) = (&mut self.owners[file], start + width(part) + 1);
            owners.resize(owners.len().max(end), None);
            for owner in &mut owners[start..end] {
                if owner.is_none_or(|other| width(part) < width(&self.parts[other as usize])) {
                    *owner = Some(at);
                }
            }
        }
    }
}

impl Additions {
    /// Keeps of each part only what a comment needs, and adds a part for the listing as a whole. The caller has to
    /// fill in each part's `listing`.
    fn parts_of(&self, read::Listing { info, parts }: read::Listing) -> (ListingInfo, Vec<Part>) {
        let name = info.name.as_deref().or(info.item.as_ref().map(ItemId::as_str));
        let name = Text::from(name.unwrap_or_default());
        let (field, parts): (Option<Text>, _) = match info.role {
            Role::Reference => (Some("cross reference".into()), Vec::new()),
            Role::Letter => (Some("letter".into()), Vec::new()),
            _ => (None, parts),
        };
        let prints = |part: &&read::Part| part.kind != PartKind::Term && part.field != "attributes";
        let mut parts = Vec::from_iter(parts.iter().filter(prints).map(|part| self.part(part)));
        let elements = info.number..=info.last;
        parts.push(Part { listing: 0, field, sku: None, text: name, pictures: Box::default(), elements });
        (info, parts)
    }

    fn part(&self, part: &read::Part) -> Part {
        let mut texts = vec![Text::from(part.text())];
        each_sku(&part.content, &mut |sku, _| texts.extend(self.prices.get(sku).cloned()));
        texts.retain(|text| !text.is_empty());
        Part {
            listing: 0,
            field: Some(part.field.clone()),
            sku: part.sku().map(Sku::from),
            text: texts.join(" · ").into(),
            pictures: pictures_in(&part.content, self).into_iter().flatten().map(String::from).collect(),
            elements: part.elements.clone(),
        }
    }
}
