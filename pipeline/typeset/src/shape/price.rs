//! Reserves the room for a price.

use std::rc::Rc;
use std::sync::Arc;

use galley_frame::geometry::Cp;
use galley_frame::{Deferred, FrameItem, PriceArrangement, PriceLookId};
use galley_model::Text;
use galley_style::Style;

use super::TreeShaper;
use crate::prices::{COLUMN_HEADS, MeasuredLook, PriceBox, PriceLook};
use crate::text::Reserved;

/// The room that is kept for one SKU's price.
#[derive(Clone)]
pub struct ReservedPrice {
    pub sku: Text,
    pub room: PriceBox,
    pub look: PriceLookId,
    /// The font size of the price itself.
    pub size: Cp,
    /// The height of one of its lines.
    pub leading: Cp,
}

impl ReservedPrice {
    /// The item that keeps the place of the price, or of only one `line` of it.
    pub fn item(&self, arrangement: PriceArrangement, line: Option<u16>) -> FrameItem {
        let (size, look, sku) = (self.size, self.look, self.sku.clone());
        FrameItem::Deferred(Deferred::Price { size, look, arrangement, sku, line })
    }
}

impl TreeShaper<'_, '_> {
    /// The look of the prices of the style `price`, whose disclaimers have the style `disclaimer`.
    pub(super) fn price_look(&mut self, price: &Arc<Style>, disclaimer: &Style) -> Rc<MeasuredLook> {
        if let Some((_, look)) = self.price_looks.iter().rfind(|(style, _)| Arc::ptr_eq(style, price)) {
            return look.clone();
        }
        let look = PriceLook::new(price, disclaimer, &mut self.engine.cascade);
        let look = Rc::new(self.reservations.prices.measure(&look, self.engine));
        self.price_looks.push((price.clone(), look.clone()));
        look
    }

    pub(super) fn reserve_price(&self, sku: Text, look: &MeasuredLook) -> ReservedPrice {
        let room = self.reservations.prices.box_of(&sku, look);
        ReservedPrice { sku, room, look: look.id, size: look.size, leading: look.leading }
    }

    /// Reserves the room for the heads of the list prices and the net prices, if some edition has those.
    pub(super) fn reserve_column_heads(&mut self, style: &Style) -> Option<ReservedPrice> {
        if style.is_hidden() {
            return None;
        }
        let look = self.reservations.prices.measure(&PriceLook::uniform(style), self.engine);
        Some(self.reserve_price(COLUMN_HEADS.into(), &look)).filter(|heads| heads.room.lines > 0)
    }

    /// Reserves the room for a price in running text, where a compared price always stands in the line.
    pub(super) fn inline_price(&mut self, sku: &Text, style: &Arc<Style>, disclaimer: &Style) -> Reserved {
        let look = self.price_look(style, disclaimer);
        let price = self.reserve_price(sku.clone(), &look);
        let PriceBox { widths, below, .. } = price.room;
        let arrangement = PriceArrangement { columns: widths.columns, ..PriceArrangement::default() };
        Reserved { width: widths.arranged(arrangement), below, item: price.item(arrangement, None) }
    }
}
