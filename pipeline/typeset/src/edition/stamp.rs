//! Fills in the deferred values of a page: prices, page numbers and links.

use std::sync::Arc;

use galley_frame::geometry::Rect;
use galley_frame::{Anchors, Availability, Deferred, Destination, Folio, Frame, Location, TextStyle};
use galley_model::{Diagnostic, Place, Text};
use galley_resolve::engine::Engine;
use galley_style::Style;

use crate::layout::PageSummary;
use crate::prices::{PriceList, Prices};
use crate::text::Paragraph;

/// A diagnostic names at most this many SKUs.
const MAX_NAMED_SKUS: usize = 5;

pub struct Stamper<'a> {
    pub prices: &'a Prices,
    /// The edition's prices. Without them, the price boxes stay empty.
    pub list: Option<&'a PriceList>,
    /// The anchors of the shared pages, and those of the edition's own.
    pub anchors: [&'a Anchors; 2],
}

/// What an edition puts over one page.
#[derive(Default)]
pub struct Stamp {
    pub frame: Frame,
    /// The positions in `frame` of the prices and page numbers.
    pub values: std::ops::Range<usize>,
    pub links: Vec<Link>,
    /// The SKUs on the page that the price list lacks.
    pub(crate) unpriced: Vec<Text>,
}

pub struct Link {
    /// The part of the page to click on.
    pub area: Rect,
    pub to: Location,
}

/// Whether the value is the same whatever the prices are.
pub fn is_reference(value: &Deferred) -> bool {
    matches!(value, Deferred::Link { .. } | Deferred::PageNumber { .. })
}

impl Stamper<'_> {
    pub fn stamp(&self, page: &PageSummary, engine: &mut Engine) -> Stamp {
        self.stamp_only(|_| true, page, engine)
    }

    pub fn stamp_only(
        &self,
        is_wanted: impl Fn(&Deferred) -> bool,
        page: &PageSummary,
        engine: &mut Engine,
    ) -> Stamp {
        let mut stamp = Stamp::default();
        for &(x, y, ref value) in page.deferred.iter().filter(|(_, _, value)| is_wanted(value)) {
            match *value {
                Deferred::Link { width, height, to } => {
                    let area = Rect { left: x, top: y, width, height };
                    stamp.links.extend(self.locate(to).map(|to| Link { area, to }));
                }
                Deferred::PageNumber { width, style, to, closing } => {
                    let mut text = self.locate(to).map_or("?".into(), |location| location.folio.to_string());
                    text.extend(closing);
                    let number = Paragraph::label(&text, &plain(style, engine), engine);
                    let is_at_left = closing.is_some() || engine.template.right_to_left;
                    number.draw_at(
                        if is_at_left { x } else { x + width - number.width() },
                        y,
                        &mut stamp.frame,
                    );
                }
                Deferred::Availability(ref mark) => {
                    let Availability { ref sku, ref text, style } = **mark;
                    let price = self.list.and_then(|list| self.prices.text_of(sku, list));
                    if !price.is_some_and(|price| price.is_restricted()) {
                        let style = plain(style, engine);
                        Paragraph::label(text, &style, engine).draw_at(x, y, &mut stamp.frame);
                    }
                }
                Deferred::Price { size, look, arrangement, ref sku, line } => {
                    match self.list.map(|list| self.prices.text_of(sku, list).zip(self.prices.look(look))) {
                        Some(Some((price, look))) => {
                            stamp.frame.append_at(x, y, price.draw(line, &look, size, arrangement, engine))
                        }
                        Some(None) => stamp.unpriced.push(sku.clone()),
                        None => {}
                    }
                }
            }
        }
        stamp
    }

    fn locate(&self, destination: Destination) -> Option<Location> {
        match destination {
            Destination::Page(number) => Some(Location { folio: Folio::Body(number), y: 0 }),
            Destination::Anchor(_) => {
                self.anchors.iter().find_map(|anchors| anchors.get(&destination).copied())
            }
        }
    }
}

fn plain(text: TextStyle, engine: &mut Engine) -> Arc<Style> {
    engine.cascade.plain(text, engine.cascade.root().leading)
}

pub fn report_unpriced(mut skus: Vec<Text>, list: &PriceList) -> Option<Diagnostic> {
    skus.sort_unstable();
    skus.dedup();
    let mut message = format!("it has no price for {}", skus[..skus.len().min(MAX_NAMED_SKUS)].join(", "));
    if skus.len() > MAX_NAMED_SKUS {
        message += &format!(" and {} more", skus.len() - MAX_NAMED_SKUS);
    }
    let remedy = "use the price file that was built with this catalog, or have the stylesheet name only SKUs that it has";
    (!skus.is_empty())
        .then(|| Diagnostic::error("proof-price-absent", message, remedy).at(Place::file(&list.file)))
}
