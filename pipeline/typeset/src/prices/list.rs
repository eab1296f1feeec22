//! One price file or tab file. Many SKUs cost the same, so each different text is measured and stored once.

use galley_catalog::{Events, PriceFile, PriceHeader};
use galley_frame::font::require_glyphs;
use galley_model::{Diagnostic, Place, Text};
use galley_resolve::engine::Engine;
use rustc_hash::FxHashMap;

use super::{PriceBox, PriceLook, PriceText};

/// Every price list has the heads of its columns as the price of this SKU, which no XML file can hold. They are
/// therefore measured, lined up and stamped as prices are. An edition without columns has no text for it.
pub const COLUMN_HEADS: &str = "\0";

pub struct PriceList {
    /// The file's name, for diagnostics.
    pub file: String,
    pub header: PriceHeader,
    /// The different texts in the file.
    texts: Vec<PriceText>,
    /// The position in `texts` of each SKU's price, by the SKU's number.
    positions: Vec<Option<u32>>,
}

#[derive(Clone, Copy)]
pub enum FileKind {
    Prices,
    Tabs,
}

/// A file that has been measured in the usual look, but whose SKUs have no numbers yet.
pub struct MeasuredFile {
    pub list: PriceList,
    /// Each SKU, with the position of its text in the list.
    pub prices: Vec<(Text, u32)>,
    /// The box of each text.
    pub boxes: Vec<PriceBox>,
}

impl MeasuredFile {
    pub fn read(events: Events, kind: FileKind, engine: &mut Engine) -> Result<Self, Diagnostic> {
        let name = events.shown_as.clone();
        let file = match kind {
            FileKind::Prices => PriceFile::prices(events)?,
            FileKind::Tabs => PriceFile::tabs(events)?,
        };
        let (header, mut texts, mut known) = (file.header.clone(), Vec::new(), FxHashMap::default());
        let mut position_of = |text: PriceText| {
            *known.entry(text).or_insert_with_key(|text| {
                texts.push(text.clone());
                texts.len() as u32 - 1
            })
        };
        let mut prices = vec![(COLUMN_HEADS.into(), position_of(PriceText::column_heads(&header)))];
        let mut checked = 0;
        for price in file {
            let price = price?;
            if price.breaks.len() + 1 >= u16::MAX.into() && price.printed_lines().count() >= u16::MAX.into() {
                let message = format!("the price of {} has {} lines or more", price.sku, u16::MAX);
                return Err(Diagnostic::error("proof-too-tall", message, "give it fewer quantity breaks")
                    .at(Place::file(name)));
            }
            let text = match kind {
                FileKind::Prices => PriceText::of_price(&price, &header),
                FileKind::Tabs => PriceText::of_tab(&price),
            };
            let position = position_of(text);
            // A text that has come before has been checked.
            if position > checked && matches!(kind, FileKind::Prices) {
                require_glyphs(&price.text(), &format!("the price of {}", price.sku), &mut engine.shaper)
                    .map_err(|problem| problem.at(Place::file(&name)))?;
                checked = position;
            }
            prices.push((price.sku.as_str().into(), position));
        }
        let list = PriceList { file: name, header, texts, positions: Vec::new() };
        let boxes = list.measure(&PriceLook::usual(&mut engine.cascade), engine);
        Ok(Self { list, prices, boxes })
    }
}

impl PriceList {
    /// Gives the SKU of this number the text at `position`. Returns the position that it had before.
    pub(super) fn set_position(&mut self, number: u32, position: u32) -> Option<u32> {
        self.positions.resize(self.positions.len().max(number as usize + 1), None);
        self.positions[number as usize].replace(position)
    }

    pub(super) fn text(&self, number: u32) -> Option<&PriceText> {
        self.texts.get((*self.positions.get(number as usize)?)? as usize)
    }

    /// The box of each text.
    pub(super) fn measure(&self, look: &PriceLook, engine: &mut Engine) -> Vec<PriceBox> {
        if self.header.is_room {
            return PriceText::measure_with_widest_digits(&self.texts, look, engine);
        }
        self.texts.iter().map(|text| text.measure(look, engine)).collect()
    }

    /// Whether the box of each SKU holds the box of its text.
    pub(super) fn fits(&self, of_skus: &[PriceBox], of_texts: &[PriceBox]) -> bool {
        self.positions.iter().enumerate().all(|(sku, position)| {
            position.is_none_or(|at| of_skus.get(sku).is_some_and(|room| room.holds(of_texts[at as usize])))
        })
    }

    /// Enlarges the box of each SKU to hold the box of its text.
    pub(super) fn enlarge(&self, of_skus: &mut Vec<PriceBox>, of_texts: &[PriceBox]) {
        of_skus.resize(of_skus.len().max(self.positions.len()), PriceBox::default());
        for (room, position) in of_skus.iter_mut().zip(&self.positions) {
            *room = position.map_or(*room, |position| room.union(of_texts[position as usize]));
        }
    }
}
