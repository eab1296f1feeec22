//! The painter: turns the items of a frame into operators, in their order.
//!
//! It has one `match` over the kinds of item, with no default case. The [`Device`] changes only how a color is
//! chosen, and whether what touches the edge of the page is extended into the bleed.
//!
//! A stream is a series of sections, each within `q` and `Q`: graphics for paths and images, and a text object for
//! text. A section lasts as long as its kind of item does, and within it no setting is written twice. Groups are
//! not written as such. Their transforms are applied to each item, and only a clip encloses them.
//!
//! `galley press` compares the streams of a fresh proof with those of the approved one. A change to the bytes that
//! are written for RGB therefore makes it refuse every run that was approved before, even if the pages look the same.

use galley_typeset::frame::{Frame, FrameItem, Group, ImageId, Path, Placed, Shape, TextRun};
use galley_typeset::geometry::{Rect, Transform};
use galley_typeset::zlib::deflate;
use galley_typeset::{Cmyk, Color, Cp, FaceId};
use serde::{Deserialize, Serialize};

use super::bounds::{is_rule, with_bleed};
use super::glyphs::{FONT_PREFIX, Glyphs};
use super::stream::Stream;
use super::text::show_run;
use crate::paper::Paper;
use crate::profile::OutputProfile;

/// A frame that has been painted. A page of a file shows its layers one over the other.
#[derive(Default, Serialize, Deserialize)]
pub struct Layer {
    /// A compressed content stream. It is empty if there is nothing to paint.
    pub content: Vec<u8>,
    /// The images that the stream shows, each under its `image_name`.
    pub images: Vec<ImageId>,
}

/// What a frame is painted for.
#[derive(Clone, Copy)]
pub enum Device<'a> {
    /// The frame is painted for a proof, in RGB.
    Rgb { page_height: Cp },
    /// The press. The origin is the bottom left corner of the trimmed page.
    Cmyk { condition: PrintCondition<'a>, overprint: Overprint },
}

/// The paper and the inks that press pages are painted for.
#[derive(Clone, Copy)]
pub struct PrintCondition<'a> {
    pub paper: Paper,
    pub profile: &'a OutputProfile,
}

/// What is printed over the other inks, instead of knocking them out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overprint {
    /// Text and rules in solid black. A black background is not, since what lies beneath would show through it.
    Black,
    /// Everything, for a black plate that goes with the other plates as they are.
    All,
}

struct Painter<'a> {
    device: Device<'a>,
    page_height: Cp,
    glyphs: &'a Glyphs,
    out: Stream,
    images: Vec<ImageId>,
    section: Option<Section>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Graphics,
    Text,
}

/// Where a path or an image is painted, from the top left corner of the page.
struct Origin {
    x: Cp,
    y: Cp,
    /// The paper into whose bleed it is extended if it touches the trim.
    paper: Option<Paper>,
}

/// The settings that the current section has made.
#[derive(Default)]
struct State {
    fill: Option<Color>,
    /// The font size and the color that the stroke of leaders is set up for.
    leader: Option<(Cp, Color)>,
    /// The color, and whether it is of fine marks, that overprinting was last switched on or off for.
    overprint_for: Option<(Color, bool)>,
    font: Option<(FaceId, Cp)>,
    /// Where the last text run started, from the bottom left corner of the page.
    cursor: (Cp, Cp),
}

/// The name by which content streams and resources refer to an image.
pub fn image_name(id: ImageId) -> String {
    format!("I{:032x}", id.0)
}

impl Layer {
    /// Paints `frame`, whose glyphs must have been added to `glyphs`.
    pub fn paint(frame: &Frame, glyphs: &Glyphs, device: Device) -> Self {
        let page_height = match device {
            Device::Rgb { page_height } => page_height,
            Device::Cmyk { .. } if frame.is_empty() => return Self::default(),
            Device::Cmyk { condition, .. } => condition.paper.height,
        };
        let out = Stream(Vec::with_capacity(1 << 16));
        let mut painter = Painter {
            device,
            page_height,
            glyphs,
            out,
            images: Vec::new(),
            section: None,
            state: State::default(),
        };
        painter.frame(frame, Transform::IDENTITY);
        // Every stream ends with a text object, even that of a blank page.
        painter.enter(Section::Text);
        painter.leave();
        Self { content: deflate(&painter.out.0), images: painter.images }
    }
}

impl Painter<'_> {
    /// Paints a frame. `transform` leads from its coordinates to those of the page.
    fn frame(&mut self, frame: &Frame, transform: Transform) {
        for Placed { x, y, item } in &frame.items {
            let at = transform.at(*x, *y);
            match item {
                FrameItem::Group(group) => self.group(group, at),
                FrameItem::Text(run) => self.text(run, at),
                FrameItem::Path(path) => self.graphic(at, |painter, origin| painter.path(path, origin)),
                FrameItem::Image { width, height, id } => {
                    self.graphic(at, |painter, origin| painter.image(*id, *width, *height, origin));
                }
                // An edition's stamp paints the deferred values, and tags are not seen.
                FrameItem::Deferred(_) | FrameItem::Tag(_) => {}
            }
        }
    }

    fn group(&mut self, group: &Group, at: Transform) {
        let transform = at.after(group.transform);
        let Some(clip) = group.clip else { return self.frame(&group.frame, transform) };
        self.leave();
        self.out.write("\nq\n");
        self.outline(clip, group.clip_radius, transform);
        self.out.write("W n\n");
        self.frame(&group.frame, transform);
        self.leave();
        self.out.write("\nQ\n");
    }

    /// Writes a closed path around `area`, with corners of `radius`.
    fn outline(&mut self, area: Rect, radius: Cp, transform: Transform) {
        let (Rect { left, top, .. }, right, bottom) = (area, area.right(), area.bottom());
        // A quarter circle is drawn as a curve whose control points lie this far from the corner.
        let control = radius * 448 / 1000;
        // Each corner, clockwise, with the directions in which the path comes to it and leaves it.
        let corners = [
            ((left, top), (0, -1), (1, 0)),
            ((right, top), (1, 0), (0, 1)),
            ((right, bottom), (0, 1), (-1, 0)),
            ((left, bottom), (-1, 0), (0, -1)),
        ];
        for (position, ((x, y), coming, leaving)) in corners.into_iter().enumerate() {
            let mut point = |(dx, dy): (Cp, Cp), distance: Cp, operator: &str| {
                let point = transform.at(x + dx * distance, y + dy * distance);
                self.out.lengths(&[point.dx, self.page_height - point.dy], operator);
            };
            point(coming, -radius, if position == 0 { "m " } else { "l " });
            if radius > 0 {
                point(coming, -control, "");
                point(leaving, control, "");
                point(leaving, radius, "c ");
            }
        }
        self.out.write("h ");
    }

    fn text(&mut self, run: &TextRun, at: Transform) {
        if run.glyphs.is_empty() {
            return;
        }
        self.enter(Section::Text);
        self.set_fill(run.color, true);
        if self.state.font.replace((run.face, run.size)) != Some((run.face, run.size)) {
            self.out.write("/");
            self.out.write(FONT_PREFIX);
            self.out.integer(run.face.0 as i32);
            self.out.write(" ");
            self.out.lengths(&[run.size], "Tf ");
        }
        if at.is_translation() {
            let (x, y) = (at.dx, self.page_height - at.dy);
            let (last_x, last_y) = std::mem::replace(&mut self.state.cursor, (x, y));
            self.out.lengths(&[x - last_x, y - last_y], "Td");
            show_run(run, self.glyphs, &mut self.out);
        } else {
            self.matrix(at, "Tm");
            show_run(run, self.glyphs, &mut self.out);
            // A new text object starts with the upright matrix again.
            self.out.write("ET BT ");
            self.state.cursor = (0, 0);
        }
    }

    /// Paints a path or an image. One that is turned or scaled gets a coordinate system of its own, and no bleed.
    fn graphic(&mut self, at: Transform, paint: impl FnOnce(&mut Self, Origin)) {
        if at.is_translation() {
            let paper = match self.device {
                Device::Rgb { .. } => None,
                Device::Cmyk { condition, .. } => Some(condition.paper),
            };
            return paint(self, Origin { x: at.dx, y: at.dy, paper });
        }
        self.leave();
        self.out.write("\nq\n");
        self.matrix(at, "cm\n");
        paint(self, Origin { x: 0, y: self.page_height, paper: None });
        self.leave();
        self.out.write("\nQ\n");
    }

    fn path(&mut self, path: &Path, origin: Origin) {
        let Origin { x, y, paper } = origin;
        match path.shape {
            Shape::Rectangle { width, height } => {
                self.rectangle(Rect { left: x, top: y, width, height }, path.color, paper)
            }
            Shape::Rounded { width, height, radius, border } => {
                self.enter(Section::Graphics);
                self.set_fill(path.color, border.is_some());
                self.outline(Rect { left: x, top: y, width, height }, radius, Transform::IDENTITY);
                if let Some(by) = border.filter(|border| 2 * border < width.min(height)) {
                    let inside =
                        Rect { left: x + by, top: y + by, width: width - 2 * by, height: height - 2 * by };
                    self.outline(inside, (radius - by).max(0), Transform::IDENTITY);
                }
                self.out.write("f*\n");
            }
            Shape::Rectangles(ref all) => {
                self.enter(Section::Graphics);
                self.set_fill(path.color, true);
                for it in all.iter() {
                    self.out.lengths(
                        &[x + it.left, self.page_height - y - it.bottom(), it.width, it.height],
                        "re\n",
                    );
                }
                self.out.write("f\n");
            }
            Shape::Leader { width, font_size } => self.leader(x, y, width, font_size, path.color),
        }
    }

    fn rectangle(&mut self, area: Rect, color: Color, paper: Option<Paper>) {
        self.enter(Section::Graphics);
        self.set_fill(color, is_rule(area));
        let area = paper.map_or(area, |paper| with_bleed(area, paper));
        self.out
            .reals::<100>(&[area.left, self.page_height - area.bottom(), area.width, area.height], "re\nf\n");
    }

    /// Strokes a dashed line with round caps. The dots of all leaders fall on one grid, so they line up down the page.
    fn leader(&mut self, x: Cp, y: Cp, width: Cp, font_size: Cp, color: Color) {
        let (pitch, thickness) = ((font_size * 2 / 5).max(1), font_size / 10);
        let (first, last) = ((x + pitch - 1) / pitch * pitch, (x + width) / pitch * pitch);
        if last <= first {
            return;
        }
        self.enter(Section::Graphics);
        self.set_overprint(color, true);
        if self.state.leader.replace((font_size, color)) != Some((font_size, color)) {
            self.color(color, "RG\n", "K\n");
            self.out.reals::<100>(&[thickness], "w\n1 J\n[");
            self.out.reals::<100>(&[0, pitch], "");
            self.out.trim_space();
            self.out.write("] 0.0 d\n");
        }
        let y = self.page_height - y + thickness / 2;
        self.out.reals::<100>(&[first, y], "m\n");
        self.out.reals::<100>(&[last + 2, y], "l\nS\n");
    }

    /// An image has nothing beyond its edge, so one that touches the trim is mirrored into the bleed.
    fn image(&mut self, id: ImageId, width: Cp, height: Cp, origin: Origin) {
        let (area, paper) = (Rect { left: origin.x, top: origin.y, width, height }, origin.paper);
        self.enter(Section::Graphics);
        if self.state.overprint_for.take().is_some() {
            self.out.write("/Clear gs ");
        }
        // The start and the length of the image along one side, and those of its mirror images.
        let spans = |start: Cp, length: Cp, whole: Option<Cp>| {
            let before = whole.filter(|_| start <= 0).map(|_| (start, -length));
            let after = whole.filter(|whole| start + length >= *whole).map(|_| (start + 2 * length, -length));
            [Some((start, length)), before, after].into_iter().flatten()
        };
        for (x, width) in spans(area.left, area.width, paper.map(|paper| paper.width)) {
            for (y, height) in
                spans(self.page_height - area.bottom(), area.height, paper.map(|paper| paper.height))
            {
                self.out.write("q\n");
                self.out.reals::<100>(&[width, 0, 0, height, x, y], "cm\nq\n1.0 0.0 0.0 1.0 0.0 0.0 cm\n/");
                self.out.write(&image_name(id));
                self.out.write(" Do\nQ\nQ\n");
            }
        }
        self.images.push(id);
    }

    /// Sets the color of what is filled. `is_fine` holds for text and rules.
    fn set_fill(&mut self, color: Color, is_fine: bool) {
        self.set_overprint(color, is_fine);
        if self.state.fill.replace(color) == Some(color) {
            return;
        }
        match (self.section, self.device) {
            // If a proof is printed, its black text goes on the black plate alone.
            (Some(Section::Text), Device::Rgb { .. }) if color.screen == [0; 3] => self.out.write("0 g "),
            (Some(Section::Text), _) => self.color(color, "rg ", "k "),
            _ => self.color(color, "rg\n", "k\n"),
        }
    }

    fn set_overprint(&mut self, color: Color, is_fine: bool) {
        let Device::Cmyk { condition, overprint } = self.device else { return };
        if self.state.overprint_for.replace((color, is_fine)) == Some((color, is_fine)) {
            return;
        }
        let overprints =
            overprint == Overprint::All || (is_fine && condition.profile.cmyk(color) == Cmyk::BLACK);
        self.out.write(if overprints { "/Over gs " } else { "/Clear gs " });
    }

    /// Writes a color with the operator for the device.
    fn color(&mut self, color: Color, rgb_operator: &str, cmyk_operator: &str) {
        let rgb = color.screen.map(|channel| (i32::from(channel) * 1000 + 127) / 255);
        match (self.device, self.section) {
            (Device::Rgb { .. }, Some(Section::Text)) => self.out.numbers::<1000>(&rgb, rgb_operator),
            (Device::Rgb { .. }, _) => self.out.reals::<1000>(&rgb, rgb_operator),
            (Device::Cmyk { condition, .. }, _) => {
                self.out.numbers::<100>(&condition.profile.cmyk(color).0.map(i32::from), cmyk_operator);
            }
        }
    }

    /// Writes a transform as the operands of `operator`. In PDF, y runs up the page.
    fn matrix(&mut self, transform: Transform, operator: &str) {
        let Transform { xx, xy, yx, yy, dx, dy } = transform;
        self.out.numbers::<{ Transform::ONE }>(&[xx, -yx, -xy, yy], "");
        self.out.lengths(&[dx, self.page_height - dy], operator);
    }

    /// Starts a section of this kind, unless the current one is.
    fn enter(&mut self, section: Section) {
        if self.section != Some(section) {
            self.leave();
            self.section = Some(section);
            self.out.write(if section == Section::Text { "\nq BT " } else { "q\n" });
        }
    }

    fn leave(&mut self) {
        match self.section.take() {
            Some(Section::Graphics) => self.out.write("Q"),
            Some(Section::Text) => self.out.write("ET Q\n"),
            None => {}
        }
        self.state = State::default();
    }
}
