//! Lengths, rectangles and transforms, all in whole numbers so that a layout is the same on every machine.
//!
//! The x axis runs to the right and the y axis runs down the page.

use galley_model::settings::Length;

/// A length in centipoints, which are hundredths of a point.
pub type Cp = i32;

/// Converts a length from the settings.
pub fn cp(length: Length) -> Cp {
    length.centipoints() as Cp
}

/// Multiplies `length` by `numerator / denominator`, and rounds towards zero.
#[inline]
pub fn scale(length: Cp, numerator: i32, denominator: i32) -> Cp {
    let scaled = i64::from(length) * i64::from(numerator) / i64::from(denominator.max(1));
    scaled.clamp(i32::MIN.into(), i32::MAX.into()) as Cp
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub left: Cp,
    pub top: Cp,
    pub width: Cp,
    pub height: Cp,
}

impl Rect {
    pub fn right(self) -> Cp {
        self.left + self.width
    }

    pub fn bottom(self) -> Cp {
        self.top + self.height
    }

    /// The rectangle that lies `by` inside it on every side.
    #[must_use]
    pub fn inset(self, by: Cp) -> Self {
        Self {
            left: self.left + by,
            top: self.top + by,
            width: self.width - 2 * by,
            height: self.height - 2 * by,
        }
    }

    /// Moves each of its sides that lies on the side of `inner` out to that of `outer`.
    #[must_use]
    pub fn extended(self, inner: Self, outer: Self) -> Self {
        let side = |of: fn(Self) -> Cp| if of(self) == of(inner) { of(outer) } else { of(self) };
        let (left, top) = (side(|it| it.left), side(|it| it.top));
        Self { left, top, width: side(Self::right) - left, height: side(Self::bottom) - top }
    }
}

/// An affine map from `(x, y)` to `(xx * x + xy * y + dx, yx * x + yy * y + dy)`.
///
/// The four factors are in parts of [`Transform::ONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transform {
    pub xx: i32,
    pub xy: i32,
    pub yx: i32,
    pub yy: i32,
    pub dx: Cp,
    pub dy: Cp,
}

impl Transform {
    pub const ONE: i32 = 10_000;
    pub const IDENTITY: Self = Self { xx: Self::ONE, xy: 0, yx: 0, yy: Self::ONE, dx: 0, dy: 0 };
    /// A clockwise turn by 90 degrees about the origin, after which text runs down the page.
    pub const QUARTER_TURN: Self = Self { xx: 0, xy: -Self::ONE, yx: Self::ONE, yy: 0, dx: 0, dy: 0 };

    /// Whether it only moves things, and neither turns nor scales them.
    pub fn is_translation(self) -> bool {
        Self { dx: 0, dy: 0, ..self } == Self::IDENTITY
    }

    /// The same transform with its origin moved to the point that it maps `x`, `y` to.
    #[must_use]
    pub fn at(self, x: Cp, y: Cp) -> Self {
        if self.is_translation() {
            return Self { dx: self.dx + x, dy: self.dy + y, ..self };
        }
        Self {
            dx: self.dx + dot([self.xx, self.xy], [x, y]),
            dy: self.dy + dot([self.yx, self.yy], [x, y]),
            ..self
        }
    }

    /// The transform that applies `inner` first, and then this one.
    #[must_use]
    pub fn after(self, inner: Self) -> Self {
        let (first_row, second_row) = ([self.xx, self.xy], [self.yx, self.yy]);
        let (first_column, second_column) = ([inner.xx, inner.yx], [inner.xy, inner.yy]);
        Self {
            xx: dot(first_row, first_column),
            xy: dot(first_row, second_column),
            yx: dot(second_row, first_column),
            yy: dot(second_row, second_column),
            ..self.at(inner.dx, inner.dy)
        }
    }

    /// The smallest upright rectangle around what `rect` is mapped to.
    pub fn bounds(self, rect: Rect) -> Rect {
        let corners = [
            (rect.left, rect.top),
            (rect.right(), rect.top),
            (rect.left, rect.bottom()),
            (rect.right(), rect.bottom()),
        ];
        let corners = corners.map(|(x, y)| self.at(x, y));
        let (mut xs, mut ys) = (corners.map(|corner| corner.dx), corners.map(|corner| corner.dy));
        xs.sort_unstable();
        ys.sort_unstable();
        Rect { left: xs[0], top: ys[0], width: xs[3] - xs[0], height: ys[3] - ys[0] }
    }
}

fn dot(factors: [i32; 2], values: [i32; 2]) -> i32 {
    scale(values[0], factors[0], Transform::ONE) + scale(values[1], factors[1], Transform::ONE)
}
