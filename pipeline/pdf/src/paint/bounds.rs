//! Rectangles on a page: which are rules, how they meet, and how they extend into the bleed.

use galley_frame::Shape;
use galley_frame::geometry::{Cp, Rect};

use crate::paper::Paper;

/// A filled rectangle up to this thick is a rule, and any other is a background.
const THICKEST_RULE: Cp = 300;
/// An edge this near to the trim touches it. Scaling a picture may leave it a little short.
const TOUCHING: Cp = 5;

/// Whether a shape is printed like text, as opposed to a background.
pub fn is_fine(shape: &Shape) -> bool {
    match *shape {
        Shape::Rectangle { width, height } => width.min(height) <= THICKEST_RULE,
        Shape::Rounded { width, height, border, .. } => {
            width.min(height).min(border.unwrap_or(width)) <= THICKEST_RULE
        }
        Shape::Rectangles(_) | Shape::Leader { .. } => true,
    }
}

/// How much of the bleed is left to fill before and after something that lies from `start` to `end` on a page `whole`
/// long. It is zero on a side that does not touch the trim, or that reaches the edge of the bleed.
pub fn missing_bleed(start: Cp, end: Cp, whole: Cp, bleed: Cp) -> [Cp; 2] {
    [start, whole - end]
        .map(|inside| if inside <= TOUCHING && bleed > 0 { (inside + bleed).max(0) } else { 0 })
}

/// Moves each side of `area` that touches the trim to the edge of the bleed.
pub fn with_bleed(area: Rect, paper: Paper) -> Rect {
    let [left, right] = missing_bleed(area.left, area.right(), paper.width, paper.bleed);
    let [top, bottom] = missing_bleed(area.top, area.bottom(), paper.height, paper.bleed);
    Rect {
        left: area.left - left,
        top: area.top - top,
        width: area.width + left + right,
        height: area.height + top + bottom,
    }
}

/// The boxes, each with the radius of its corners, that together make a box with its bleed.
///
/// A round corner that shows on the page has to stay where it is. So the straight parts of the sides are extended, as
/// a band across the box and a band down it. A corner that the trim cuts off is moved out of the bleed instead.
pub fn rounded_with_bleed(area: Rect, radius: Cp, paper: Paper) -> Vec<(Rect, Cp)> {
    if radius == 0 {
        return vec![(with_bleed(area, paper), 0)];
    }
    let outward = |inside: Cp| if inside <= -radius { (inside + paper.bleed + radius).max(0) } else { 0 };
    let [left, right, top, bottom] =
        [area.left, paper.width - area.right(), area.top, paper.height - area.bottom()].map(outward);
    let area = Rect {
        left: area.left - left,
        top: area.top - top,
        width: area.width + left + right,
        height: area.height + top + bottom,
    };
    let extended = with_bleed(area, paper);
    let across = Rect { top: area.top + radius, height: area.height - 2 * radius, ..extended };
    let down = Rect { left: area.left + radius, width: area.width - 2 * radius, ..extended };
    let bands = [(across, extended.width > area.width), (down, extended.height > area.height)];
    let bands = bands.into_iter().filter(|(band, is_needed)| *is_needed && band.width > 0 && band.height > 0);
    [(area, radius)].into_iter().chain(bands.map(|(band, _)| (band, 0))).collect()
}

/// The part that both rectangles cover, if there is one.
pub fn intersection(a: Rect, b: Rect) -> Option<Rect> {
    let (left, top) = (a.left.max(b.left), a.top.max(b.top));
    let (width, height) = (a.right().min(b.right()) - left, a.bottom().min(b.bottom()) - top);
    (width > 0 && height > 0).then_some(Rect { left, top, width, height })
}

pub fn contains(outer: Rect, inner: Rect) -> bool {
    intersection(outer, inner) == Some(inner)
}

/// Moves each side of `area` inwards.
pub fn inset(area: Rect, by: Cp) -> Rect {
    Rect {
        left: area.left + by,
        top: area.top + by,
        width: area.width - 2 * by,
        height: area.height - 2 * by,
    }
}
