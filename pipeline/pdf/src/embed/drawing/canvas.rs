//! A content stream of a drawing, with the resources that it names.

use std::collections::BTreeMap;
use std::fmt::Write;

use galley_picture::usvg::{Rect, Transform};
use lopdf::{Dictionary, Object, ObjectId, Stream};

use crate::embed::compressed;

#[derive(Default)]
pub struct Canvas {
    content: String,
    /// The resources of each kind, such as `XObject`.
    resources: BTreeMap<&'static str, Dictionary>,
}

impl Canvas {
    pub fn write(&mut self, operands: &[f32], operator: &str) {
        // Writing to a string cannot fail.
        operands.iter().for_each(|number| _ = write!(self.content, "{} ", finite(*number)));
        self.content.extend([operator, "\n"]);
    }

    pub fn transform(&mut self, transform: Transform) {
        if !transform.is_identity() {
            self.write(&components(transform), "cm");
        }
    }

    /// Adds a resource of this kind, and writes `operator` with its name.
    pub fn apply(&mut self, kind: &'static str, resource: impl Into<Object>, operator: &str) {
        let named = self.resources.entry(kind).or_default();
        let name = format!("R{}", named.len());
        self.content.extend(["/", &name, " ", operator, "\n"]);
        named.set(name, resource);
    }

    pub fn set_state(&mut self, state: Dictionary) {
        self.apply("ExtGState", state, "gs");
    }

    pub fn show(&mut self, form_or_image: ObjectId) {
        self.apply("XObject", form_or_image, "Do");
    }

    /// Makes a form that shows `area` of the canvas. `head` has the form's further entries.
    pub fn form(self, area: Rect, mut head: Dictionary) -> Stream {
        head.set("Type", "XObject");
        head.set("Subtype", "Form");
        self.stream(area, head)
    }

    pub fn stream(self, area: Rect, mut head: Dictionary) -> Stream {
        head.set("BBox", numbers(&[area.left(), area.top(), area.right(), area.bottom()]));
        head.set(
            "Resources",
            Dictionary::from_iter(self.resources.into_iter().map(|(kind, all)| (kind, all.into()))),
        );
        compressed(head, self.content.as_bytes())
    }
}

pub fn numbers(numbers: &[f32]) -> Vec<Object> {
    numbers.iter().map(|number| finite(*number).into()).collect()
}

pub fn matrix(transform: Transform) -> Vec<Object> {
    numbers(&components(transform))
}

fn components(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> [f32; 6] {
    [sx, ky, kx, sy, tx, ty]
}

/// Limits a number to what every reader of PDF takes. A whole number is written as an integer, which has 32 bits.
fn finite(number: f32) -> f32 {
    const LARGEST: f32 = 2e9;
    if number.is_nan() { 0.0 } else { number.clamp(-LARGEST, LARGEST) }
}
