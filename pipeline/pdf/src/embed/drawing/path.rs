//! Fills and strokes the paths of a drawing.

use galley_picture::usvg::tiny_skia_path::{self, PathSegment, Point};
use galley_picture::usvg::{
    Fill, FillRule, Group, LineCap, LineJoin, MaskType, Node, Paint, PaintOrder, Path, Pattern, Rect, Stroke,
    Transform,
};
use galley_picture::{ColorModel, Unusable};
use lopdf::{Object, dictionary};

use super::canvas::{Canvas, matrix};
use super::gradient::Gradient;
use super::{Drawing, Space};

#[derive(Clone, Copy)]
enum Part<'a> {
    Fill(&'a Fill),
    Stroke(&'a Stroke),
}

impl Part<'_> {
    /// PDF's operators for strokes are those for fills in capitals.
    fn operator(self, for_fill: &str) -> String {
        if let Self::Stroke(_) = self { for_fill.to_uppercase() } else { for_fill.into() }
    }
}

impl Drawing {
    pub(super) fn path(&mut self, path: &Path, canvas: &mut Canvas, space: Space) -> Result<(), Unusable> {
        let Some(area) = path.stroke_bounding_box() else { return Ok(()) };
        // A straight line has no inside, but PDF would fill it as a hairline.
        let has_inside = path.bounding_box().is_some_and(|it| it.width() > 0.0 && it.height() > 0.0);
        let mut parts = [path.fill().filter(|_| has_inside).map(Part::Fill), path.stroke().map(Part::Stroke)];
        if path.paint_order() == PaintOrder::StrokeAndFill {
            parts.reverse();
        }
        for part in parts.into_iter().flatten() {
            canvas.write(&[], "q");
            self.set_paint(part, area, canvas, space)?;
            let operator = match part {
                Part::Fill(fill) if fill.rule() == FillRule::EvenOdd => "f*",
                Part::Fill(_) => "f",
                Part::Stroke(stroke) => {
                    set_pen(stroke, canvas);
                    "S"
                }
            };
            trace(path.data(), canvas);
            canvas.write(&[], operator);
            canvas.write(&[], "Q");
        }
        Ok(())
    }

    /// `area` is all that the paint has to cover.
    fn set_paint(
        &mut self,
        part: Part,
        area: Rect,
        canvas: &mut Canvas,
        space: Space,
    ) -> Result<(), Unusable> {
        let (paint, opacity) = match part {
            Part::Fill(fill) => (fill.paint(), fill.opacity().get()),
            Part::Stroke(stroke) => (stroke.paint(), stroke.opacity().get()),
        };
        if opacity < 1.0 {
            canvas.set_state(dictionary! { part.operator("ca") => opacity });
        }
        let pattern = match paint {
            Paint::Color(color) => {
                let operator = match space.palette.model() {
                    ColorModel::Gray => "g",
                    ColorModel::Rgb => "rg",
                    ColorModel::Cmyk => "k",
                };
                canvas.write(
                    &space.palette.color([color.red, color.green, color.blue]),
                    &part.operator(operator),
                );
                return Ok(());
            }
            Paint::LinearGradient(linear) => {
                self.gradient(&Gradient::linear(linear, area), area, canvas, space)
            }
            Paint::RadialGradient(radial) => {
                self.gradient(&Gradient::radial(radial, area), area, canvas, space)
            }
            Paint::Pattern(pattern) => self.tiles(pattern, space)?,
        };
        canvas.write(&[], &format!("/Pattern {}", part.operator("cs")));
        canvas.apply("Pattern", self.document.add_object(pattern), &part.operator("scn"));
        Ok(())
    }

    /// Gives the pattern of a gradient's colors. A shading has no opacity, so that is set as a soft mask.
    fn gradient(&mut self, gradient: &Gradient, area: Rect, canvas: &mut Canvas, space: Space) -> Object {
        if let Some(opacity) = gradient.opacity(&mut self.document) {
            let mut mask = Canvas::default();
            mask.transform(gradient.transform());
            mask.apply("Shading", opacity, "sh");
            canvas.set_state(dictionary! { "SMask" => self.soft_mask(mask, area, MaskType::Luminance) });
        }
        let shading = gradient.colors(space.palette, &mut self.document);
        let placement = matrix(space.within(gradient.transform()).to_form);
        dictionary! { "Type" => "Pattern", "PatternType" => 2, "Shading" => shading, "Matrix" => placement }
            .into()
    }

    fn tiles(&mut self, pattern: &Pattern, space: Space) -> Result<Object, Unusable> {
        let (tile, mut canvas) = (pattern.rect().to_rect(), Canvas::default());
        let space = space.within(pattern.transform());
        canvas.transform(Transform::from_translate(tile.x(), tile.y()));
        self.show_shared(pattern.root(), &mut canvas, space)?;
        let head = dictionary! {
            "Type" => "Pattern", "PatternType" => 1, "PaintType" => 1, "TilingType" => 1,
            "XStep" => tile.width(), "YStep" => tile.height(), "Matrix" => matrix(space.to_form),
        };
        Ok(canvas.stream(tile, head).into())
    }
}

/// Clips to the path that is all of `content`. Returns false, and writes nothing, if there is more to it.
pub fn clip_to_only_path(content: &Group, transform: Transform, canvas: &mut Canvas) -> bool {
    match content.children() {
        [Node::Group(group)] if group.clip_path().is_none() => {
            clip_to_only_path(group, transform.pre_concat(group.transform()), canvas)
        }
        [Node::Path(path)] if path.is_visible() => {
            let Some(outline) = path.data().clone().transform(transform) else { return false };
            trace(&outline, canvas);
            let is_even_odd = path.fill().is_some_and(|fill| fill.rule() == FillRule::EvenOdd);
            canvas.write(&[], if is_even_odd { "W* n" } else { "W n" });
            true
        }
        _ => false,
    }
}

fn set_pen(stroke: &Stroke, canvas: &mut Canvas) {
    canvas.write(&[stroke.width().get()], "w");
    canvas.write(&[stroke.miterlimit().get()], "M");
    let cap = match stroke.linecap() {
        LineCap::Butt => "0 J",
        LineCap::Round => "1 J",
        LineCap::Square => "2 J",
    };
    let join = match stroke.linejoin() {
        LineJoin::Miter | LineJoin::MiterClip => "0 j",
        LineJoin::Round => "1 j",
        LineJoin::Bevel => "2 j",
    };
    canvas.write(&[], &format!("{cap} {join} ["));
    let dashes = stroke.dasharray().unwrap_or_default();
    canvas.write(dashes, "]");
    // PDF takes no negative offset.
    canvas.write(&[stroke.dashoffset().rem_euclid(dashes.iter().sum())], "d");
}

fn trace(path: &tiny_skia_path::Path, canvas: &mut Canvas) {
    let mut last = Point::zero();
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(to) | PathSegment::LineTo(to) => {
                canvas.write(&[to.x, to.y], if let PathSegment::MoveTo(_) = segment { "m" } else { "l" });
                last = to;
            }
            PathSegment::QuadTo(control, to) => {
                // PDF has only cubic curves, whose control points lie two thirds of the way to a quadratic one's.
                let near = |end: Point| [(end.x + 2.0 * control.x) / 3.0, (end.y + 2.0 * control.y) / 3.0];
                canvas.write([near(last), near(to), [to.x, to.y]].as_flattened(), "c");
                last = to;
            }
            PathSegment::CubicTo(first, second, to) => {
                canvas.write(&[first.x, first.y, second.x, second.y, to.x, to.y], "c");
                last = to;
            }
            PathSegment::Close => canvas.write(&[], "h"),
        }
    }
}
