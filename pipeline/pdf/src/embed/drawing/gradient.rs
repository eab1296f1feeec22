//! Turns a gradient into a shading.
//!
//! A shading runs between two points or two circles, and a function gives its color at each position between them. PDF
//! cannot repeat a shading, so one that repeats is lengthened until it covers its shape, and its function repeats.

use std::ops::Range;

use galley_picture::ColorModel;
use galley_picture::usvg::{
    BaseGradient, LinearGradient, RadialGradient, Rect, SpreadMethod, Stop, Transform,
};
use lopdf::{Dictionary, Document, Object, dictionary};

use super::Palette;
use super::canvas::numbers;
use crate::embed::images::device_space;

/// The most times that a gradient repeats in each direction.
const MOST_PERIODS: f32 = 256.0;

pub struct Gradient<'a> {
    base: &'a BaseGradient,
    /// The point at which the gradient starts, with the radius there if it is radial.
    start: Vec<f32>,
    end: Vec<f32>,
    /// The repetitions that are drawn. Number 0 runs from `start` to `end`.
    periods: Range<i16>,
}

impl<'a> Gradient<'a> {
    pub fn linear(gradient: &'a LinearGradient, area: Rect) -> Self {
        let (start, end) = (vec![gradient.x1(), gradient.y1()], vec![gradient.x2(), gradient.y2()]);
        let length = (end[0] - start[0]).hypot(end[1] - start[1]);
        let periods = periods(gradient, &start, length, area).map_or(0..1, |count| -count..count);
        Self { base: gradient, start, end, periods }
    }

    pub fn radial(gradient: &'a RadialGradient, area: Rect) -> Self {
        let start = vec![gradient.fx(), gradient.fy(), gradient.fr().get()];
        let end = vec![gradient.cx(), gradient.cy(), gradient.r().get()];
        let narrowest = end[2] - start[2] - (end[0] - start[0]).hypot(end[1] - start[1]);
        let periods = 0..periods(gradient, &start, narrowest, area).unwrap_or(1);
        Self { base: gradient, start, end, periods }
    }

    pub fn transform(&self) -> Transform {
        self.base.transform()
    }

    pub fn colors(&self, palette: &dyn Palette, document: &mut Document) -> Dictionary {
        let color = |stop: &Stop| palette.color([stop.color().red, stop.color().green, stop.color().blue]);
        self.shading(palette.model(), color, document)
    }

    /// The opacity as a shading of grays, unless the gradient is opaque.
    pub fn opacity(&self, document: &mut Document) -> Option<Dictionary> {
        let is_opaque = self.base.stops().iter().all(|stop| stop.opacity().get() == 1.0);
        (!is_opaque).then(|| self.shading(ColorModel::Gray, |stop| vec![stop.opacity().get()], document))
    }

    fn shading(
        &self,
        model: ColorModel,
        color: impl Fn(&Stop) -> Vec<f32>,
        document: &mut Document,
    ) -> Dictionary {
        let stops = self.base.stops();
        let (first, last) = (stops.first().map(|it| (0.0, it)), stops.last().map(|it| (1.0, it)));
        let stops = first.into_iter().chain(stops.iter().map(|it| (it.offset().get(), it))).chain(last);
        let stops: Vec<_> = stops.map(|(offset, stop)| (offset, numbers(&color(stop)))).collect();
        let blends = stops.array_windows().filter(|[from, to]| from.0 < to.0).map(|[from, to]| {
            let blend = dictionary! {
                "FunctionType" => 2, "Domain" => numbers(&[0.0, 1.0]), "N" => 1,
                "C0" => from.1.clone(), "C1" => to.1.clone(),
            };
            (from.0..to.0, blend.into(), false)
        });
        let mut function = document.add_object(stitched(blends));
        if self.periods.len() > 1 {
            let reflects = self.base.spread_method() == SpreadMethod::Reflect;
            let period =
                |at: i16| (f32::from(at)..f32::from(at + 1), function.into(), reflects && at % 2 != 0);
            function = document.add_object(stitched(self.periods.clone().map(period)));
        }
        let domain = [self.periods.start, self.periods.end].map(f32::from);
        let at = |position: f32| {
            self.start.iter().zip(&self.end).map(move |(start, end)| start + (end - start) * position)
        };
        dictionary! {
            "ShadingType" => if self.start.len() == 2 { 2 } else { 3 },
            "ColorSpace" => device_space(model),
            "Coords" => numbers(&Vec::from_iter(domain.into_iter().flat_map(at))),
            "Domain" => numbers(&domain),
            "Function" => function,
            "Extend" => vec![true.into(), true.into()],
        }
    }
}

/// How many periods of this `length` reach from `start` to the farthest corner of `area`, if the gradient repeats.
fn periods(gradient: &BaseGradient, start: &[f32], length: f32, area: Rect) -> Option<i16> {
    if gradient.spread_method() == SpreadMethod::Pad || length <= 0.0 {
        return None;
    }
    let area = area.transform(gradient.transform().invert()?)?;
    let across = (area.left() - start[0]).abs().max((area.right() - start[0]).abs());
    let down = (area.top() - start[1]).abs().max((area.bottom() - start[1]).abs());
    Some(((across.hypot(down) / length).ceil().min(MOST_PERIODS) as i16).max(1))
}

/// Joins functions end to end. Each comes with the positions that it covers, and whether it runs backwards.
fn stitched(parts: impl Iterator<Item = (Range<f32>, Object, bool)>) -> Dictionary {
    let (mut bounds, mut end, mut functions, mut encode) = (Vec::new(), 1.0, Vec::new(), Vec::new());
    for (positions, function, is_reversed) in parts {
        bounds.push(positions.start);
        end = positions.end;
        functions.push(function);
        encode.extend(if is_reversed { [1.0, 0.0] } else { [0.0, 1.0] });
    }
    let (start, bounds) = bounds.split_first().unwrap_or((&0.0, &[]));
    dictionary! {
        "FunctionType" => 3, "Domain" => numbers(&[*start, end]), "Functions" => functions,
        "Bounds" => numbers(bounds), "Encode" => numbers(&encode),
    }
}
