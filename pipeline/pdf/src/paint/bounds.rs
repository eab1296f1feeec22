//! The rectangles that items cover, which decide about overprinting, bleed and plates.

use galley_typeset::frame::{FrameItem, Path, Placed, Shape};
use galley_typeset::geometry::{Rect, Transform, scale};
use galley_typeset::{Cp, FontLibrary};

use crate::paper::Paper;

/// A filled rectangle up to this thick is a rule, and any other is a background.
const THICKEST_RULE: Cp = 300;

pub fn is_rule(area: Rect) -> bool {
    area.width.min(area.height) <= THICKEST_RULE
}

/// Moves each side of `area` that touches the trim to the edge of the bleed.
pub fn with_bleed(area: Rect, paper: Paper) -> Rect {
    let start = |side: Cp| if side <= 0 { -paper.bleed } else { side };
    let end = |side: Cp, whole: Cp| if side >= whole { whole + paper.bleed } else { side };
    let (left, top) = (start(area.left), start(area.top));
    Rect {
        left,
        top,
        width: end(area.right(), paper.width) - left,
        height: end(area.bottom(), paper.height) - top,
    }
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.left < b.right() && b.left < a.right() && a.top < b.bottom() && b.top < a.bottom()
}

/// Whether an item paints within `area`. Text counts from its baseline to the height of a capital.
pub fn paints_within(placed: &Placed, area: Rect, fonts: &FontLibrary) -> bool {
    item_paints_within(&placed.item, Transform::IDENTITY.at(placed.x, placed.y), area, fonts)
}

fn item_paints_within(item: &FrameItem, at: Transform, area: Rect, fonts: &FontLibrary) -> bool {
    let above_baseline = |width, height: Cp| Rect { left: 0, top: -height, width, height };
    let own = match *item {
        FrameItem::Group(ref group) => {
            let inner = at.after(group.transform);
            return group
                .frame
                .items
                .iter()
                .any(|it| item_paints_within(&it.item, inner.at(it.x, it.y), area, fonts));
        }
        FrameItem::Text(ref run) => above_baseline(run.width(fonts), scale(run.size, 7, 10)),
        FrameItem::Path(Path { shape: Shape::Leader { width, font_size }, .. }) => {
            above_baseline(width, font_size / 10)
        }
        FrameItem::Path(Path { shape: Shape::Rectangles(ref all), .. }) => {
            return all.iter().any(|own| overlap(at.bounds(*own), area));
        }
        FrameItem::Path(Path {
            shape: Shape::Rectangle { width, height } | Shape::Rounded { width, height, .. },
            ..
        })
        | FrameItem::Image { width, height, .. } => Rect { left: 0, top: 0, width, height },
        FrameItem::Deferred(_) | FrameItem::Tag(_) => return false,
    };
    overlap(at.bounds(own), area)
}
