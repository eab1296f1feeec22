//! A page of the layout, in the printer's inks.

use rayon::prelude::*;

use super::Area;
use crate::ink::{Color, Cp, Mark};
use crate::paginate::Leaf;
use crate::pdf::Glyphs;
use crate::pdf::press::{Layer, Overprint};
use crate::shop::Shop;

pub struct Plate {
    pub layer: Layer,
    pub grounds: Vec<Ground>,
}

/// A background or an image, on which an edition's own marks may stand.
#[derive(Clone, Copy)]
pub struct Ground {
    pub area: Area,
    /// None for an image.
    pub color: Option<Color>,
}

impl Plate {
    /// None for a proof alone.
    pub fn make(leaves: &[Leaf], glyphs: &mut Glyphs, shop: &Shop) -> Vec<Self> {
        let Some(stock) = shop.stock else { return Vec::new() };
        leaves.iter().for_each(|leaf| glyphs.learn(&leaf.ink, &shop.library));
        let make = |Leaf { ink, .. }: &Leaf| Self {
            layer: Layer::of(ink, glyphs, stock, Overprint::Black),
            grounds: ink.0.iter().filter_map(Ground::of).collect(),
        };
        leaves.par_iter().map(make).collect()
    }
}

impl Ground {
    pub fn of((x, y, mark): &(Cp, Cp, Mark)) -> Option<Self> {
        match *mark {
            Mark::Fill { width, height, color } => {
                Some(Self { area: Area::new(*x, *y, width, height), color: Some(color) })
                    .filter(|ground| !ground.area.is_rule())
            }
            Mark::Image { width, height, .. } => {
                Some(Self { area: Area::new(*x, *y, width, height), color: None })
            }
            _ => None,
        }
    }
}
