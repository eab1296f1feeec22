//! Describes where items put ink, which decides what a black plate can add to a page.

use galley_frame::color::Color;
use galley_frame::geometry::{Cp, Rect, Transform, scale};
use galley_frame::{FrameItem, ImageId, Placed, Shape};

use super::bounds::{contains, inset, intersection, is_fine};
use crate::embed::Fonts;

/// What one text run, path or picture covers.
pub struct Mark {
    /// The rectangle around it, within its clips. Text counts from its baseline to the height of a capital.
    pub area: Rect,
    pub paint: Paint,
    /// Whether it is text, a rule or bars, as opposed to a background or a picture.
    pub is_fine: bool,
    /// A part of `area` that it leaves free, as a border does.
    hole: Option<Rect>,
    /// A part of `area` that it covers wholly.
    solid: Option<Rect>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Color(Color),
    Picture(ImageId),
}

/// The clips around an item.
#[derive(Clone, Copy)]
struct Clips {
    /// Nothing shows outside this rectangle.
    outer: Rect,
    /// Everything shows inside this one.
    inner: Option<Rect>,
}

impl Mark {
    /// Lists the marks of `items`, in the order in which they are painted.
    pub fn all_in(items: &[Placed], fonts: &dyn Fonts) -> Vec<Self> {
        const FAR: Cp = Cp::MAX / 4;
        let (all, mut marks) = (Rect { left: -FAR, top: -FAR, width: 2 * FAR, height: 2 * FAR }, Vec::new());
        collect(items, Transform::IDENTITY, Clips { outer: all, inner: Some(all) }, fonts, &mut marks);
        marks
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let surrounds = |a: &Self, b: &Self| a.hole.is_some_and(|hole| contains(hole, b.area));
        intersection(self.area, other.area).is_some() && !surrounds(self, other) && !surrounds(other, self)
    }

    /// Whether nothing that was painted before this mark shows around `other`.
    pub fn lies_wholly_under(&self, other: &Self) -> bool {
        self.solid.is_some_and(|solid| contains(solid, other.area))
    }
}

fn collect(items: &[Placed], outer: Transform, clips: Clips, fonts: &dyn Fonts, marks: &mut Vec<Mark>) {
    let sized = |width, height| Rect { left: 0, top: 0, width, height };
    let above_baseline = |width, height: Cp| Rect { left: 0, top: -height, width, height };
    for Placed { x, y, item } in items {
        let at = outer.at(*x, *y);
        let (area, paint, is_fine, hole, solid) = match item {
            FrameItem::Group(group) => {
                let at = at.after(group.transform);
                let clips = group.clip.map_or(Some(clips), |clip| clips.within(clip, group.clip_radius, at));
                clips.into_iter().for_each(|clips| collect(&group.frame.items, at, clips, fonts, marks));
                continue;
            }
            FrameItem::Text(run) => {
                let face = fonts.face(run.face);
                let advances = run
                    .glyphs
                    .iter()
                    .map(|it| face.map_or(0, |face| face.advance(it.id)) + i32::from(it.kern));
                let width = scale(run.size, advances.sum(), 1000);
                (above_baseline(width, scale(run.size, 7, 10)), Paint::Color(run.color), true, None, None)
            }
            FrameItem::Path(path) => {
                let (area, hole, solid) = match path.shape {
                    Shape::Rectangle { width, height } => {
                        (sized(width, height), None, Some(sized(width, height)))
                    }
                    Shape::Rounded { width, height, radius, border } => {
                        let inside = within_corners(inset(sized(width, height), border.unwrap_or(0)), radius);
                        (sized(width, height), border.map(|_| inside), border.is_none().then_some(inside))
                    }
                    Shape::Rectangles(ref all) => {
                        let Some(around) = all.iter().copied().reduce(around_both) else { continue };
                        (around, None, None)
                    }
                    Shape::Leader { width, font_size } => (above_baseline(width, font_size / 10), None, None),
                };
                (area, Paint::Color(path.color), is_fine(&path.shape), hole, solid)
            }
            // A picture may be transparent, so it is never known to hide anything.
            &FrameItem::Image { width, height, id } => {
                (sized(width, height), Paint::Picture(id), false, None, None)
            }
            FrameItem::Deferred(_) | FrameItem::Tag(_) => continue,
        };
        let Some(area) = intersection(at.bounds(area), clips.outer) else { continue };
        let [hole, solid] = [hole, solid].map(|part| upright(part?, at));
        let solid = solid.zip(clips.inner).and_then(|(solid, inner)| intersection(solid, inner));
        marks.push(Mark { area, paint, is_fine, hole, solid });
    }
}

impl Clips {
    /// Adds a further clip. Returns `None` if nothing shows through them all.
    fn within(self, clip: Rect, radius: Cp, at: Transform) -> Option<Self> {
        let inner = self.inner.zip(upright(within_corners(clip, radius), at));
        Some(Self {
            outer: intersection(self.outer, at.bounds(clip))?,
            inner: inner.and_then(|(a, b)| intersection(a, b)),
        })
    }
}

/// Where `area` is on the page, unless it is turned or scaled.
fn upright(area: Rect, at: Transform) -> Option<Rect> {
    at.is_translation().then_some(Rect { left: area.left + at.dx, top: area.top + at.dy, ..area })
}

/// A rectangle that fits into `area` although its corners are round. A corner cuts off 0.3 of its radius on each side.
fn within_corners(area: Rect, radius: Cp) -> Rect {
    inset(area, scale(radius, 3, 10))
}

fn around_both(a: Rect, b: Rect) -> Rect {
    let (left, top) = (a.left.min(b.left), a.top.min(b.top));
    Rect { left, top, width: a.right().max(b.right()) - left, height: a.bottom().max(b.bottom()) - top }
}
