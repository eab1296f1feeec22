//! Reads the price files, and measures the box that each SKU's price gets.
//!
//! A SKU's box holds its price in every edition, and the room that the tab file asks for. The layout sees only the
//! boxes, so all editions paginate alike, and a new price that leaves its box as it is needs no new layout.
//!
//! The boxes are measured in the usual look, which the bare selector `Price` gives, as the files are read. They serve
//! every look that differs from it only in scale and color. Any other look has all boxes measured again when it is
//! first used. [`Prices::fingerprint`] covers the usual boxes. Whatever else a layout has learnt of the prices is in
//! its [`PriceAssumptions`], which are checked before the layout is used again.

mod common;
mod customer;
mod list;
mod look;
mod room;
mod text;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use galley_catalog::Events;
use galley_frame::PriceLookId;
use galley_frame::geometry::Cp;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Place, Text, lock};
use galley_resolve::engine::{Engine, EnginePool};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::input::Input;
use common::CommonPrices;
pub use customer::CustomerPrices;
pub use list::{COLUMN_HEADS, PriceList};
use list::{FileKind, MeasuredFile};
pub use look::PriceLook;
pub use room::{PriceBox, PriceWidths};
pub use text::PriceText;

/// The box of each SKU, by the SKU's number.
type Boxes = Arc<Vec<PriceBox>>;

/// The prices of all the editions that share a layout.
#[derive(Default)]
pub struct Prices {
    /// The number of each SKU. They are numbered from 0, in the order in which they are first read.
    skus: FxHashMap<Text, u32>,
    /// The list of each edition, if it has one.
    pub lists: Vec<Option<PriceList>>,
    tabs: Option<PriceList>,
    usual_boxes: Boxes,
    /// The boxes in each other look that has been used, by that look without its colors.
    other_boxes: Mutex<FxHashMap<PriceLook, Arc<OnceLock<Boxes>>>>,
    /// Each look that has been used, at the size at which it was measured.
    looks: Mutex<BTreeMap<PriceLookId, PriceLook>>,
    common: Mutex<CommonPrices>,
}

/// A look, with the boxes of all prices in it.
pub struct MeasuredLook {
    pub id: PriceLookId,
    /// The font size of the price itself.
    pub size: Cp,
    /// The height of one of its lines.
    pub leading: Cp,
    /// The font size at which `boxes` were measured.
    measured_size: Cp,
    boxes: Boxes,
}

/// What a layout has learnt of the prices, beyond their boxes in the usual look.
#[derive(Serialize, Deserialize)]
pub struct PriceAssumptions {
    looks: BTreeMap<PriceLookId, PriceLook>,
    /// The fingerprint of the boxes in the other looks.
    other_boxes: u128,
    common: CommonPrices,
}

impl Prices {
    pub fn read(input: &Input, engines: &EnginePool) -> Result<Self, Diagnostics> {
        let editions = input.prices.iter().map(|path| (*path, FileKind::Prices));
        let files: Vec<_> = editions.chain([(input.tabs, FileKind::Tabs)]).collect();
        let (mut prices, mut problems) = (Self::default(), Diagnostics::default());
        // Only a few files are read at a time, since each holds every SKU until it is merged.
        for files in files.chunks(rayon::current_num_threads().min(4)) {
            let measured = files.par_iter().map(|(path, kind)| {
                let read = |path| {
                    engines
                        .with(|engine| MeasuredFile::read(Events::open(path, input.project)?, *kind, engine))
                        .value
                };
                path.map(read).transpose()
            });
            for file in measured.collect::<Vec<_>>() {
                let list = problems.keep(file).flatten().and_then(|file| problems.keep(prices.merge(file)));
                prices.lists.push(list);
            }
        }
        prices.tabs = prices.lists.pop().flatten();
        problems.or(prices)
    }

    /// Reads price files and a tab file that are in memory.
    pub fn from_bytes(editions: &[Vec<u8>], tabs: &[u8], engine: &mut Engine) -> Result<Self, Diagnostic> {
        let mut prices = Self::default();
        for bytes in editions {
            let file = MeasuredFile::read(Events::from_bytes(bytes, "Prices"), FileKind::Prices, engine)?;
            let list = prices.merge(file)?;
            prices.lists.push(Some(list));
        }
        let tabs = MeasuredFile::read(Events::from_bytes(tabs, "Tabs"), FileKind::Tabs, engine)?;
        prices.tabs = Some(prices.merge(tabs)?);
        Ok(prices)
    }

    /// Numbers the SKUs of `file`, enlarges the boxes to hold its prices, and gives its list.
    fn merge(&mut self, file: MeasuredFile) -> Result<PriceList, Diagnostic> {
        let MeasuredFile { mut list, prices, boxes } = file;
        self.skus.reserve(prices.len().saturating_sub(self.skus.len()));
        for (sku, text) in prices {
            let next = self.skus.len() as u32;
            let number = match self.skus.get(&sku) {
                Some(number) => *number,
                None => *self.skus.entry(sku.clone()).or_insert(next),
            };
            if list.set_position(number, text).is_some_and(|earlier| earlier != text) {
                let message = format!("SKU {sku} has two different prices");
                let twice = Diagnostic::error("proof-price-twice", message, "keep one of them");
                return Err(twice.at(Place::file(list.file)));
            }
        }
        list.enlarge(Arc::make_mut(&mut self.usual_boxes), &boxes);
        Ok(list)
    }

    /// Gives the boxes of `look`, and keeps the look for the stamps.
    pub fn measure(&self, look: &PriceLook, engine: &mut Engine) -> MeasuredLook {
        let usual = PriceLook::usual(&mut engine.cascade);
        let measured = look.scaled_to(&usual).unwrap_or(*look);
        let id = PriceLookId(Fingerprint::of(&measured).0 as u64);
        lock(&self.looks).insert(id, measured);
        let boxes = self.boxes(&measured, engine);
        MeasuredLook { id, size: look.size(), leading: look.leading(), measured_size: measured.size(), boxes }
    }

    fn boxes(&self, look: &PriceLook, engine: &mut Engine) -> Boxes {
        let look = look.without_colors();
        if look == PriceLook::usual(&mut engine.cascade).without_colors() {
            return self.usual_boxes.clone();
        }
        let known = lock(&self.other_boxes).entry(look).or_default().clone();
        let measure = || {
            // The stamps report the characters that no font has, for the prices that print.
            let report = std::mem::take(&mut engine.report);
            let mut boxes = Vec::new();
            for list in self.lists.iter().chain([&self.tabs]).flatten() {
                list.enlarge(&mut boxes, &list.measure(&look, engine));
            }
            engine.report = report;
            Arc::new(boxes)
        };
        known.get_or_init(measure).clone()
    }

    pub fn look(&self, id: PriceLookId) -> Option<PriceLook> {
        lock(&self.looks).get(&id).copied()
    }

    /// The box of a SKU. It has no size if no file has the SKU.
    pub fn box_of(&self, sku: &str, look: &MeasuredLook) -> PriceBox {
        let measured = self.skus.get(sku).and_then(|number| look.boxes.get(*number as usize));
        measured.map(|room| room.resized(look.size, look.measured_size)).unwrap_or_default()
    }

    pub fn text_of<'a>(&self, sku: &str, list: &'a PriceList) -> Option<&'a PriceText> {
        list.text(*self.skus.get(sku)?)
    }

    /// A fingerprint of the boxes in the usual look.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(self.fingerprint_of(&self.usual_boxes))
    }

    /// The order of the SKUs does not count.
    fn fingerprint_of(&self, boxes: &[PriceBox]) -> u128 {
        let each = self.skus.par_iter().map(|(sku, number)| {
            boxes
                .get(*number as usize)
                .map_or(0, |room| room.fingerprint(Fingerprint::of_bytes(sku.as_bytes())).0)
        });
        each.reduce(|| 0, u128::wrapping_add)
    }

    fn fingerprint_of_others(&self, others: impl IntoIterator<Item = (PriceLook, Boxes)>) -> u128 {
        let each =
            others.into_iter().map(|(look, boxes)| Fingerprint::of(&(look, self.fingerprint_of(&boxes))).0);
        each.fold(0, u128::wrapping_add)
    }

    /// All that has been asked of the prices so far.
    pub fn assumptions(&self) -> PriceAssumptions {
        let others = Vec::from_iter(
            lock(&self.other_boxes).iter().filter_map(|(look, boxes)| Some((*look, boxes.get()?.clone()))),
        );
        let other_boxes = self.fingerprint_of_others(others);
        PriceAssumptions { looks: lock(&self.looks).clone(), other_boxes, common: lock(&self.common).clone() }
    }

    /// Takes up the looks of a saved layout. Returns false if these prices would have been laid out in another way.
    pub fn restore(&self, assumed: &PriceAssumptions, engine: &mut Engine) -> bool {
        let all = assumed.looks.values().map(|look| (look.without_colors(), self.boxes(look, engine)));
        let others: FxHashMap<_, _> =
            all.filter(|(_, boxes)| !Arc::ptr_eq(boxes, &self.usual_boxes)).collect();
        let holds =
            self.fingerprint_of_others(others) == assumed.other_boxes && assumed.common.hold_for(self);
        if holds {
            lock(&self.looks).extend(&assumed.looks);
        } else {
            // The new layout may not use all of these looks.
            lock(&self.other_boxes).clear();
        }
        holds
    }
}
