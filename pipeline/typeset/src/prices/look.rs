//! The fonts, sizes and colors of the parts of a price.

use std::sync::Arc;

use galley_frame::TextStyle;
use galley_frame::color::Color;
use galley_frame::geometry::{Cp, scale};
use galley_style::{Cascade, Style};
use serde::{Deserialize, Serialize};

/// The cascade rounds at each step, so a length can be this far from that of an exactly scaled look.
const ROUNDING: Cp = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PriceLook {
    pub(super) price: PartLook,
    /// A price that has a former price.
    pub(super) sale: PartLook,
    pub(super) disclaimer: PartLook,
    /// The former price, unless the style hides it.
    pub(super) was: Option<PartLook>,
    /// The list price, unless the style hides it.
    pub(super) list: Option<PartLook>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PartLook {
    pub text: TextStyle,
    pub leading: Cp,
}

impl PartLook {
    fn of(style: &Style) -> Self {
        Self { text: TextStyle { rise: 0, ..style.text }, leading: style.leading }
    }

    pub fn style(self, cascade: &mut Cascade) -> Arc<Style> {
        cascade.plain(self.text, self.leading)
    }
}

impl PriceLook {
    pub fn new(price: &Style, disclaimer: &Style, cascade: &mut Cascade) -> Self {
        let [was, list] = ["Was", "ListPrice"].map(|name| {
            let style = cascade.part(price, name);
            (!style.is_hidden()).then(|| PartLook::of(&style))
        });
        let sale = PartLook::of(&cascade.part(price, "SalePrice"));
        Self { price: PartLook::of(price), sale, disclaimer: PartLook::of(disclaimer), was, list }
    }

    /// A look whose parts all have one style.
    pub fn uniform(style: &Style) -> Self {
        let part = PartLook::of(style);
        Self { price: part, sale: part, disclaimer: part, was: Some(part), list: Some(part) }
    }

    /// The look that the bare selectors give.
    pub(super) fn usual(cascade: &mut Cascade) -> Self {
        Self::new(&cascade.top("Price"), &cascade.top("Disclaimer"), cascade)
    }

    pub(super) fn size(&self) -> Cp {
        self.price.text.size
    }

    /// The height of a line, which is the same whichever parts it has.
    pub(super) fn leading(&self) -> Cp {
        let compared = self.was.iter().chain(&self.list).map(|part| part.leading);
        compared.fold(self.price.leading.max(self.sale.leading), Cp::max)
    }

    pub(super) fn without_colors(mut self) -> Self {
        self.parts().for_each(|part| part.text.color = Color::rgb([0; 3]));
        self
    }

    /// The look with the lengths of `other`, if it differs from that only in scale and color.
    pub(super) fn scaled_to(mut self, other: &Self) -> Option<Self> {
        let (size, other_size, mut target) = (self.size(), other.size(), *other);
        let is_scaled = |own: Cp, other: Cp| (own - scale(other, size, other_size)).abs() <= ROUNDING;
        for (part, target) in self.parts().zip(target.parts()) {
            if is_scaled(part.text.size, target.text.size) && is_scaled(part.leading, target.leading) {
                (part.text.size, part.leading) = (target.text.size, target.leading);
            } else {
                return None;
            }
        }
        (self.without_colors() == other.without_colors()).then_some(self)
    }

    fn parts(&mut self) -> impl Iterator<Item = &mut PartLook> {
        let Self { price, sale, disclaimer, was, list } = self;
        [price, sale, disclaimer].into_iter().chain(was).chain(list)
    }
}
