//! The painter: turns the items of a frame into operators, in their order.
//!
//! It has one `match` over the kinds of item, with no default case. The [`Device`] changes only how a color is
//! chosen, and whether what touches the edge of the page is extended into the bleed.
//!
//! A stream is a series of sections, each within `q` and `Q`: graphics for paths, and a text object for
//! text. A section lasts as long as its kind of item does, and within it no setting is written twice. Groups are
//! not written as such. Their transforms are applied to each item, and only a clip encloses them.

use galley_frame::color::{Cmyk, Color};
use galley_frame::font::FaceId;
use galley_frame::geometry::{Cp, Rect, Transform};
use galley_frame::zlib::deflate;
use galley_frame::{Frame, FrameItem, Group, ImageId, Path, Placed, Shape, TextRun};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::bounds::{inset, is_fine, missing_bleed, rounded_with_bleed, with_bleed};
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
    /// The pictures that bring a bleed of their own, as a designer's pages do.
    pub with_own_bleed: &'a FxHashSet<ImageId>,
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
        let (operators, images) = operators(frame, glyphs, device);
        Self { content: if operators.is_empty() { Vec::new() } else { deflate(&operators) }, images }
    }
}

/// Gives the content stream of `frame` before it is compressed, and the images that it shows.
pub fn operators(frame: &Frame, glyphs: &Glyphs, device: Device) -> (Vec<u8>, Vec<ImageId>) {
    let page_height = match device {
        Device::Rgb { page_height } => page_height,
        Device::Cmyk { condition, .. } => condition.paper.height,
    };
    let out = Stream(Vec::with_capacity(if frame.is_empty() { 0 } else { 1 << 16 }));
    let (images, section, state) = Default::default();
    let mut painter = Painter { device, page_height, glyphs, out, images, section, state };
    painter.frame(frame, Transform::IDENTITY);
    painter.leave();
    (painter.out.0, painter.images)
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
        self.out.write("q\n");
        match self.paper().filter(|_| transform.is_translation()) {
            Some(paper) => self.outline_with_bleed(transform.bounds(clip), group.clip_radius, paper),
            None => self.outline(clip, group.clip_radius, transform),
        }
        self.out.write("W n\n");
        self.frame(&group.frame, transform);
        self.leave();
        self.out.write("Q\n");
    }

    /// The paper, if the page has a bleed to fill.
    fn paper(&self) -> Option<Paper> {
        match self.device {
            Device::Rgb { .. } => None,
            Device::Cmyk { condition, .. } => Some(condition.paper),
        }
    }

    /// Writes the path of a box on the page, extended into the bleed where it touches the trim. Its parts overlap, so
    /// it has to be filled by the nonzero rule.
    fn outline_with_bleed(&mut self, area: Rect, radius: Cp, paper: Paper) {
        for (part, radius) in rounded_with_bleed(area, radius, paper) {
            self.outline(part, radius, Transform::IDENTITY);
        }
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
            self.out.integer(self.glyphs.font_number(run.face).into());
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
            let paper = self.paper();
            return paint(self, Origin { x: at.dx, y: at.dy, paper });
        }
        self.leave();
        self.out.write("q\n");
        self.matrix(at, "cm\n");
        paint(self, Origin { x: 0, y: self.page_height, paper: None });
        self.leave();
        self.out.write("Q\n");
    }

    fn path(&mut self, Path { shape, color }: &Path, Origin { x, y, paper }: Origin) {
        let placed = |width, height| Rect { left: x, top: y, width, height };
        let start_filling = |painter: &mut Self| {
            painter.enter(Section::Graphics);
            painter.set_fill(*color, is_fine(shape));
        };
        match *shape {
            Shape::Rectangle { width, height } => {
                start_filling(self);
                self.rectangle(
                    paper.map_or(placed(width, height), |it| with_bleed(placed(width, height), it)),
                );
                self.out.write("f\n");
            }
            Shape::Rounded { width, height, radius, border } => {
                start_filling(self);
                let area = placed(width, height);
                match (border.filter(|border| 2 * border < width.min(height)), paper) {
                    (Some(border), _) => {
                        self.outline(area, radius, Transform::IDENTITY);
                        self.outline(inset(area, border), (radius - border).max(0), Transform::IDENTITY);
                        return self.out.write("f*\n");
                    }
                    (None, Some(paper)) => self.outline_with_bleed(area, radius, paper),
                    (None, None) => self.outline(area, radius, Transform::IDENTITY),
                }
                self.out.write("f\n");
            }
            Shape::Rectangles(ref all) => {
                start_filling(self);
                all.iter().for_each(|it| self.rectangle(Rect { left: x + it.left, top: y + it.top, ..*it }));
                self.out.write("f\n");
            }
            Shape::Leader { width, font_size } => self.leader(x, y, width, font_size, *color),
        }
    }

    fn rectangle(&mut self, area: Rect) {
        self.out.lengths(&[area.left, self.page_height - area.bottom(), area.width, area.height], "re ");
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
            self.color(color, ["G ", "RG ", "K "]);
            self.out.lengths(&[thickness], "w 1 J [0 ");
            self.out.lengths(&[pitch], "] 0 d\n");
        }
        let y = self.page_height - y + thickness / 2;
        self.out.lengths(&[first, y], "m ");
        self.out.lengths(&[last + 2, y], "l S\n");
    }

    /// Shows an image. Where it touches the trim and ends short of the edge of the bleed, its mirror image continues it.
    fn image(&mut self, id: ImageId, width: Cp, height: Cp, origin: Origin) {
        let has_own_bleed =
            matches!(self.device, Device::Cmyk { condition, .. } if condition.with_own_bleed.contains(&id));
        let paper = origin.paper.filter(|_| !has_own_bleed);
        // The start and the length of the image along one side, and those of its mirror images.
        let spans = |start: Cp, length: Cp, whole: fn(Paper) -> Cp| {
            let [before, after] =
                paper.map_or([0; 2], |paper| missing_bleed(start, start + length, whole(paper), paper.bleed));
            let mirrored = [(before > 0).then_some(start), (after > 0).then_some(start + 2 * length)];
            mirrored.into_iter().flatten().map(move |start| (start, -length)).chain([(start, length)])
        };
        // A drawing expects the default colors and strokes, and those hold only outside the sections.
        self.leave();
        for (x, width) in spans(origin.x, width, |paper| paper.width) {
            for (y, height) in spans(self.page_height - origin.y - height, height, |paper| paper.height) {
                self.out.write("q ");
                self.out.lengths(&[width, 0, 0, height, x, y], "cm /");
                self.out.write(&image_name(id));
                self.out.write(" Do Q\n");
            }
        }
        self.images.push(id);
    }

    /// Sets the color of what is filled. `is_fine` holds for text, rules and bars.
    fn set_fill(&mut self, color: Color, is_fine: bool) {
        self.set_overprint(color, is_fine);
        if self.state.fill.replace(color) != Some(color) {
            self.color(color, ["g ", "rg ", "k "]);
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

    /// Writes a color with one of the operators for gray, RGB and CMYK.
    fn color(&mut self, color: Color, [gray, rgb, cmyk]: [&str; 3]) {
        match self.device {
            // If a proof is printed, its black text and barcodes go on the black plate alone.
            Device::Rgb { .. } if color.screen == [0; 3] => self.out.lengths(&[0], gray),
            Device::Rgb { .. } => {
                self.out.numbers::<1000>(
                    &color.screen.map(|channel| (i32::from(channel) * 1000 + 127) / 255),
                    rgb,
                );
            }
            Device::Cmyk { condition, .. } => {
                self.out.numbers::<100>(&condition.profile.cmyk(color).0.map(i32::from), cmyk);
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
            self.out.write(if section == Section::Text { "q BT " } else { "q\n" });
        }
    }

    fn leave(&mut self) {
        match self.section.take() {
            Some(Section::Graphics) => self.out.write("Q\n"),
            Some(Section::Text) => self.out.write("ET Q\n"),
            None => {}
        }
        self.state = State::default();
    }
}
