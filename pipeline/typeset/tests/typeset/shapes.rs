//! Reads what is seen of the pictures and boxes of a page.

use galley_frame::geometry::{Rect, Transform};
use galley_frame::{Frame, FrameItem, Path, Shape};

#[derive(Default)]
pub struct Shapes {
    /// The part of each picture that is not cropped.
    pub pictures: Vec<Rect>,
    /// The borders of the boxes that are in one piece.
    pub borders: Vec<Rect>,
    /// Each filled rectangle, with its color.
    pub fills: Vec<(Rect, [u8; 3])>,
}

impl Shapes {
    pub fn of(frame: &Frame) -> Self {
        let mut shapes = Self::default();
        shapes.read(
            frame,
            Transform::IDENTITY,
            Rect { left: -99_000, top: -99_000, width: 300_000, height: 300_000 },
        );
        shapes
    }

    fn read(&mut self, frame: &Frame, outer: Transform, clip: Rect) {
        for placed in &frame.items {
            let at = outer.at(placed.x, placed.y);
            let area = |width, height| at.bounds(Rect { left: 0, top: 0, width, height });
            match placed.item {
                FrameItem::Group(ref group) => {
                    let inner = at.after(group.transform);
                    self.read(
                        &group.frame,
                        inner,
                        group.clip.map_or(clip, |own| common(inner.bounds(own), clip)),
                    );
                }
                FrameItem::Image { width, height, .. } => {
                    self.pictures.push(common(area(width, height), clip))
                }
                FrameItem::Path(Path {
                    shape: Shape::Rounded { width, height, border: Some(_), .. },
                    ..
                }) => self.borders.push(area(width, height)),
                FrameItem::Path(Path { shape: Shape::Rectangle { width, height }, color }) => {
                    self.fills.push((area(width, height), color.screen))
                }
                _ => {}
            }
        }
    }
}

/// The part that two rectangles share. Its width or its height is negative if they are apart.
pub fn common(a: Rect, b: Rect) -> Rect {
    let (left, top) = (a.left.max(b.left), a.top.max(b.top));
    Rect { left, top, width: a.right().min(b.right()) - left, height: a.bottom().min(b.bottom()) - top }
}
