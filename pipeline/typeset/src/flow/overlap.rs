//! Keeps the areas that share their cells from covering each other. Only a picture may be covered.

use galley_frame::geometry::Cp;
use galley_style::VerticalAlign;

use super::Extent;

/// Something with content of its own that stands in shared cells.
#[derive(Clone, Copy)]
pub struct Layer {
    pub extent: Extent,
    pub height: Cp,
    pub vertical: VerticalAlign,
}

impl Layer {
    fn is_in_line_with(&self, other: &Self) -> bool {
        let [own, other] = [self.extent, other.extent];
        own.left < other.left + other.width && other.left < own.left + own.width
    }
}

/// The least height that holds `layers`, which are in their order from the top.
pub fn least_height(layers: &[Layer]) -> Cp {
    let tops = pushed_down(layers, |_| 0);
    layers.iter().zip(tops).map(|(layer, top)| top + layer.height).max().unwrap_or(0)
}

/// The top of each layer within `height`. Each stands where its alignment puts it, unless another is in its way.
pub fn tops(layers: &[Layer], height: Cp) -> Vec<Cp> {
    let mut tops = pushed_down(layers, |layer| layer.vertical.offset(height - layer.height));
    for (at, layer) in layers.iter().enumerate().rev() {
        let below = (at + 1..layers.len()).filter(|later| layer.is_in_line_with(&layers[*later]));
        let bottom = below.map(|later| tops[later]).fold(height, Cp::min);
        tops[at] = tops[at].min(bottom - layer.height).max(0);
    }
    tops
}

fn pushed_down(layers: &[Layer], wanted: impl Fn(&Layer) -> Cp) -> Vec<Cp> {
    let mut tops: Vec<Cp> = Vec::with_capacity(layers.len());
    for layer in layers {
        let above = layers.iter().zip(&tops).filter(|(earlier, _)| layer.is_in_line_with(earlier));
        let top = above.map(|(earlier, top)| top + earlier.height).fold(wanted(layer), Cp::max);
        tops.push(top);
    }
    tops
}
