//! Describes a page in no file format, with the fonts and images that it uses.
//!
//! A [`Frame`] is a list of items, each at a point. They are painted in their order, so a later item covers an
//! earlier one. An item can be a [`Group`] with a frame of its own, which it moves, turns or clips.
//!
//! Every step after shaping builds frames. Flow draws each line into the frame of a slab, the paginator joins
//! slabs into the frame of a page, and an edition stamps a second frame over that. A frame that is only moved is
//! usually merged into its parent by [`Frame::append_at`], which costs less than a group.
//!
//! Two kinds of item paint nothing themselves. A [`Deferred`] keeps the place of a value that is known only later,
//! and a [`Tag`] says what the content at its point is.

pub mod color;
pub mod font;
pub mod geometry;
pub mod images;
mod item;
mod location;
mod price;
pub mod project_files;
pub mod zlib;

use galley_catalog::ElementNumber;

use crate::color::Color;
use crate::geometry::{Cp, Rect, Transform, scale};
pub use item::{
    Availability, Deferred, FrameItem, Group, ImageId, Marker, NoteId, NoteMark, Path, RunGlyph, Shape,
    SourceBox, Tag, TextRun, TextStyle,
};
pub use location::{Anchors, Destination, Folio, Location};
pub use price::{PriceAlign, PriceArrangement, PriceColumns, PriceLookId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The items, in the order in which they are painted.
    pub items: Vec<Placed>,
}

/// An item at a point, which is measured from the origin of its frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placed {
    pub x: Cp,
    pub y: Cp,
    pub item: FrameItem,
}

impl Frame {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    pub fn push(&mut self, x: Cp, y: Cp, item: FrameItem) {
        self.items.push(Placed { x, y, item });
    }

    /// Calls `visit` on every item that is not a group, in painting order. The transform that `visit` is given
    /// leads from the item's own point to this frame, so its `dx` and `dy` are where the item is.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Transform, &'a FrameItem)) {
        self.walk_within(Transform::IDENTITY, visit);
    }

    fn walk_within<'a>(&'a self, outer: Transform, visit: &mut dyn FnMut(Transform, &'a FrameItem)) {
        for Placed { x, y, item } in &self.items {
            match item {
                FrameItem::Group(group) => {
                    group.frame.walk_within(outer.at(*x, *y).after(group.transform), visit)
                }
                item => visit(outer.at(*x, *y), item),
            }
        }
    }

    /// Adds a filled rectangle, unless it would have no area.
    pub fn fill(&mut self, x: Cp, y: Cp, width: Cp, height: Cp, color: Color) {
        if width > 0 && height > 0 {
            self.push(x, y, FrameItem::rectangle(width, height, color));
        }
    }

    /// Adds a filled rectangle under everything else.
    pub fn fill_behind(&mut self, x: Cp, y: Cp, width: Cp, height: Cp, color: Color) {
        self.items.insert(0, Placed { x, y, item: FrameItem::rectangle(width, height, color) });
    }

    pub fn mark(&mut self, marker: Marker) {
        self.push(0, 0, FrameItem::Tag(Tag::Marker(marker)));
    }

    /// Records that a box at the top of this frame shows `element`, unless no file holds that element.
    pub fn tag_source(&mut self, element: ElementNumber, left: Cp, width: Cp, height: Cp) {
        if element != ElementNumber::default() {
            let source = SourceBox { element, width, height, column: None, is_repeat: false };
            self.push(left, 0, FrameItem::Tag(Tag::Source(source)));
        }
    }

    /// Adds the items of `other` over those of this frame, with the origin of `other` at `x`, `y`.
    pub fn append_at(&mut self, x: Cp, y: Cp, other: Self) {
        self.items.extend(other.items.into_iter().map(|placed| Placed {
            x: x + placed.x,
            y: y + placed.y,
            item: placed.item,
        }));
    }

    /// Adds the items of `other` under those of this frame.
    pub fn prepend(&mut self, other: Self) {
        self.items.splice(..0, other.items);
    }

    pub fn translate(&mut self, dx: Cp, dy: Cp) {
        for placed in &mut self.items {
            placed.x += dx;
            placed.y += dy;
        }
    }

    /// Moves paths to the back and images just over them, and otherwise keeps the order.
    ///
    /// Lines are drawn one after another, but a descender may reach into the background of the next line, and
    /// must not be covered by it.
    pub fn put_text_on_top(&mut self) {
        self.items.sort_by_key(|placed| match placed.item {
            FrameItem::Path(_) => 0,
            FrameItem::Image { .. } => 1,
            FrameItem::Group(_) | FrameItem::Text(_) | FrameItem::Deferred(_) | FrameItem::Tag(_) => 2,
        });
    }

    /// Whether it has anything but text, which may reach into its corners.
    pub fn has_graphics(&self) -> bool {
        let is_graphic = |item: &FrameItem| {
            matches!(item, FrameItem::Path(_) | FrameItem::Image { .. } | FrameItem::Group(_))
        };
        self.items.iter().any(|placed| is_graphic(&placed.item))
    }

    /// Gives its markers, which the paginator looks for outside groups, and then all its other items.
    pub fn split_markers(self) -> (Self, Self) {
        let (markers, others) = self.items.into_iter().partition(|placed| placed.item.marker().is_some());
        (Self { items: markers }, Self { items: others })
    }

    /// Puts what it paints into a group, which keeps its order when the paginator sorts a page into layers.
    #[must_use]
    pub fn in_one_layer(self) -> Self {
        let (mut frame, others) = self.split_markers();
        if !others.is_empty() {
            frame.push(0, 0, FrameItem::group(others, Transform::IDENTITY, None));
        }
        frame
    }

    /// Makes a copy to print a second time. The copy has no markers, since each must be found on one page only.
    pub fn repeated(&self) -> Self {
        let repeat = |placed: &Placed| {
            let item = match &placed.item {
                FrameItem::Tag(Tag::Marker(_)) => return None,
                FrameItem::Tag(Tag::Source(source)) => {
                    FrameItem::Tag(Tag::Source(SourceBox { is_repeat: true, ..*source }))
                }
                FrameItem::Group(group) => {
                    FrameItem::Group(Box::new(Group { frame: group.frame.repeated(), ..**group }))
                }
                item => item.clone(),
            };
            Some(Placed { x: placed.x, y: placed.y, item })
        };
        Self { items: self.items.iter().filter_map(repeat).collect() }
    }

    /// Makes everything `numerator / denominator` times as large, about the origin.
    ///
    /// It changes the lengths themselves and adds no transform, so that a deferred value is stamped at its true size.
    pub fn resize(&mut self, numerator: i32, denominator: i32) {
        let resize = |lengths: &mut [&mut Cp]| {
            lengths.iter_mut().for_each(|length| **length = scale(**length, numerator, denominator));
        };
        for Placed { x, y, item } in &mut self.items {
            resize(&mut [x, y]);
            match item {
                FrameItem::Group(group) => {
                    group.frame.resize(numerator, denominator);
                    resize(&mut [&mut group.transform.dx, &mut group.transform.dy, &mut group.clip_radius]);
                    if let Some(Rect { left, top, width, height }) = &mut group.clip {
                        resize(&mut [left, top, width, height]);
                    }
                }
                FrameItem::Text(TextRun { size, .. }) => resize(&mut [size]),
                FrameItem::Deferred(Deferred::Price { size, arrangement, .. }) => {
                    resize(&mut [size]);
                    arrangement.columns = arrangement.columns.resized(numerator, denominator);
                }
                FrameItem::Path(Path { shape: Shape::Rectangle { width, height }, .. })
                | FrameItem::Image { width, height, .. }
                | FrameItem::Tag(Tag::Source(SourceBox { width, height, .. }))
                | FrameItem::Deferred(Deferred::Link { width, height, .. }) => resize(&mut [width, height]),
                FrameItem::Path(Path { shape: Shape::Rounded { width, height, radius, border }, .. }) => {
                    resize(&mut [width, height, radius]);
                    border.iter_mut().for_each(|border| resize(&mut [border]));
                }
                FrameItem::Path(Path { shape: Shape::Rectangles(all), .. }) => {
                    for Rect { left, top, width, height } in std::sync::Arc::make_mut(all) {
                        resize(&mut [left, top, width, height]);
                    }
                }
                FrameItem::Path(Path { shape: Shape::Leader { width, font_size: size }, .. })
                | FrameItem::Tag(Tag::Note(NoteMark { width, style: TextStyle { size, .. }, .. }))
                | FrameItem::Deferred(Deferred::PageNumber {
                    width, style: TextStyle { size, .. }, ..
                }) => resize(&mut [width, size]),
                FrameItem::Deferred(Deferred::Availability(mark)) => resize(&mut [&mut mark.style.size]),
                FrameItem::Tag(Tag::Marker(_)) => {}
            }
        }
    }
}
