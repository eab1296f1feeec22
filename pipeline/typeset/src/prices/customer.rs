//! Prices that the layout has not seen, and that are stamped onto it if they fit.
//!
//! The pages that customers share are laid out for a room file, which has the shape of their prices but not the amounts.
//! Each customer's own file is read afterwards, and changes nothing of the layout.

use galley_catalog::Events;
use galley_model::{Diagnostic, lock};
use galley_resolve::engine::Engine;

use super::list::{FileKind, MeasuredFile};
use super::{PriceBox, PriceList, PriceLook, Prices};

pub struct CustomerPrices {
    pub(crate) list: PriceList,
    /// The box of each of the list's texts, in the usual look.
    boxes: Vec<PriceBox>,
}

impl Prices {
    /// Reads a customer's price file. It passes over the SKUs that the layout does not know, which print nowhere.
    pub fn read_customer(&self, events: Events, engine: &mut Engine) -> Result<CustomerPrices, Diagnostic> {
        let MeasuredFile { mut list, prices, boxes } = MeasuredFile::read(events, FileKind::Prices, engine)?;
        for (sku, text) in prices {
            if let Some(number) = self.skus.get(&sku) {
                list.set_position(*number, text);
            }
        }
        Ok(CustomerPrices { list, boxes })
    }

    /// Whether each price stays within its box in every look that has been used, and the SKUs that share one printed
    /// price cost the same.
    pub fn have_room_for(&self, own: &CustomerPrices, engine: &mut Engine) -> bool {
        let usual = PriceLook::usual(&mut engine.cascade).without_colors();
        let mut others = Vec::new();
        for look in lock(&self.looks).values().map(|look| look.without_colors()) {
            others.extend((look != usual && !others.contains(&look)).then_some(look));
        }
        own.list.fits(&self.usual_boxes, &own.boxes)
            && others
                .iter()
                .all(|look| own.list.fits(&self.boxes(look, engine), &own.list.measure(look, engine)))
            && lock(&self.common).hold_in(self, &own.list)
    }
}
