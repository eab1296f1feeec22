//! Encodes ink as a content stream.

use std::collections::BTreeMap;

use printpdf::{
    CurTransMat, DictItem, FontId, Line, LineCapStyle, LineDashPattern, LinePoint, Mm, Op, PaintMode,
    PdfDocument, PdfFontHandle, PdfPage, PdfSaveOptions, Point, Pt, Rect, Rgb, TextMatrix, XObjectId,
    XObjectTransform,
};

use super::fonts::{Glyphs, resource_name};
use super::points;
use crate::font::FaceId;
use crate::ink::{Color, Cp, ImageId, Ink, Mark, Run};

/// The state of the graphics, so that nothing is said twice.
struct Pen<'a> {
    ops: Vec<Op>,
    glyphs: &'a Glyphs,
    page_height: Cp,
    color: Option<Color>,
    font: Option<(FaceId, Cp)>,
    dots: Option<(Cp, Color)>,
    /// Where the last line of text started, from the foot of the page.
    cursor: (Cp, Cp),
}

pub fn image_name(id: ImageId) -> String {
    format!("I{:032x}", id.0)
}

pub fn encode(ink: &Ink, glyphs: &Glyphs, page_height: Cp) -> Vec<u8> {
    let mut ops = Vec::with_capacity(3 * ink.0.len() + 8);
    ops.push(Op::SaveGraphicsState);
    let mut pen = Pen { ops, glyphs, page_height, color: None, font: None, dots: None, cursor: (0, 0) };
    for (x, y, mark) in &ink.0 {
        match *mark {
            Mark::Fill { width, height, color } => pen.fill(*x, *y, width, height, color),
            Mark::Dots { width, size, color } => pen.dots(*x, *y, width, size, color),
            _ => {}
        }
    }
    for (x, y, mark) in &ink.0 {
        if let Mark::Image { width, height, id } = *mark {
            pen.image(*x, *y, width, height, id);
        }
    }
    pen.ops.push(Op::StartTextSection);
    for (x, y, mark) in &ink.0 {
        if let Mark::Run(run) = mark {
            pen.run(*x, page_height - y, run);
        }
    }
    pen.ops.extend([Op::EndTextSection, Op::RestoreGraphicsState]);
    stream_of(pen.ops)
}

/// A document of one page, without fonts or images, only for the sake of its stream.
fn stream_of(ops: Vec<Op>) -> Vec<u8> {
    let mut document = PdfDocument::new("");
    document.pages.push(PdfPage::new(Mm(1.0), Mm(1.0), ops));
    let objects = document.to_lopdf_document(&options(), &mut Vec::new()).objects;
    let is_content = |object: lopdf::Object| match object {
        lopdf::Object::Stream(stream) if stream.dict.len() == 1 => Some(stream.content),
        _ => None,
    };
    objects.into_values().find_map(is_content).unwrap_or_default()
}

pub fn options() -> PdfSaveOptions {
    PdfSaveOptions { optimize: false, subset_fonts: false, secure: false, image_optimization: None }
}

fn rgb(Color(channels): Color) -> printpdf::Color {
    let [r, g, b] = channels.map(|channel| (f32::from(channel) / 0.255).round() / 1000.0);
    printpdf::Color::Rgb(Rgb { r, g, b, icc_profile: None })
}

fn point(x: Cp, y: Cp) -> Point {
    Point { x: Pt(points(x)), y: Pt(points(y)) }
}

impl Pen<'_> {
    fn use_color(&mut self, color: Color) {
        if self.color.replace(color) != Some(color) {
            // Black text goes on the black plate alone.
            let col = match color.0 {
                [0, 0, 0] => printpdf::Color::Greyscale(printpdf::Greyscale::new(0.0, None)),
                _ => rgb(color),
            };
            self.ops.push(Op::SetFillColor { col });
        }
    }

    fn fill(&mut self, x: Cp, y: Cp, width: Cp, height: Cp, color: Color) {
        self.use_color(color);
        let [x, y, width, height] =
            [x, self.page_height - y - height, width, height].map(|it| Pt(points(it)));
        let rectangle = Rect { x, y, width, height, mode: Some(PaintMode::Fill), winding_order: None };
        self.ops.push(Op::DrawRectangle { rectangle });
    }

    /// The dots of all leaders fall on one grid, so that they line up down the page.
    fn dots(&mut self, x: Cp, y: Cp, width: Cp, size: Cp, color: Color) {
        let (pitch, thickness) = ((size * 2 / 5).max(1), size / 10);
        let (first, last) = ((x + pitch - 1) / pitch * pitch, (x + width) / pitch * pitch);
        if last <= first {
            return;
        }
        if self.dots.replace((size, color)) != Some((size, color)) {
            let dash = LineDashPattern { offset: 0.0, pattern: [0.0, points(pitch)].into_iter().collect() };
            self.ops.extend([
                Op::SetOutlineColor { col: rgb(color) },
                Op::SetOutlineThickness { pt: Pt(points(thickness)) },
                Op::SetLineCapStyle { cap: LineCapStyle::Round },
                Op::SetLineDashPattern { dash },
            ]);
        }
        let y = self.page_height - y + thickness / 2;
        let points = [first, last + 2].map(|x| LinePoint { p: point(x, y), bezier: false }).into();
        self.ops.push(Op::DrawLine { line: Line { points, is_closed: false } });
    }

    fn image(&mut self, x: Cp, y: Cp, width: Cp, height: Cp, id: ImageId) {
        let matrix = CurTransMat::Raw([width, 0, 0, height, x, self.page_height - y - height].map(points));
        let transform = XObjectTransform { no_auto_scale: true, ..XObjectTransform::default() };
        self.ops.extend([
            Op::SaveGraphicsState,
            Op::SetTransformationMatrix { matrix },
            Op::UseXobject { id: XObjectId(image_name(id)), transform },
            Op::RestoreGraphicsState,
        ]);
    }

    fn run(&mut self, x: Cp, y: Cp, run: &Run) {
        if run.letters.is_empty() {
            return;
        }
        self.use_color(run.color);
        if self.font.replace((run.face, run.size)) != Some((run.face, run.size)) {
            let font = PdfFontHandle::External(FontId(resource_name(run.face)));
            self.ops.push(Op::SetFont { font, size: Pt(points(run.size)) });
        }
        if run.turned {
            self.ops.push(Op::SetTextMatrix {
                matrix: TextMatrix::Raw([0.0, -1.0, 1.0, 0.0, points(x), points(y)]),
            });
        } else {
            self.ops.push(Op::SetTextCursor { pos: point(x - self.cursor.0, y - self.cursor.1) });
            self.cursor = (x, y);
        }
        let actual_text = self.glyphs.actual_text(run);
        if let Some(text) = &actual_text {
            let data = [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect();
            let map = BTreeMap::from([("ActualText".into(), DictItem::String { data, literal: false })]);
            self.ops.push(Op::BeginMarkedContentWithProperties {
                tag: "Span".into(),
                properties: DictItem::Dict { map },
            });
        }
        self.show(run);
        self.ops.extend(actual_text.map(|_| Op::EndMarkedContent));
        if run.turned {
            self.ops.extend([Op::EndTextSection, Op::StartTextSection]);
            self.cursor = (0, 0);
        }
    }

    /// `Op::ShowText` would want the whole font with each page, and a string for each glyph.
    fn show(&mut self, run: &Run) {
        let code = self.glyphs.coder(run.face);
        let mut items = Vec::new();
        let mut pieces = run.letters.split_inclusive(|letter| letter.kern != 0).peekable();
        while let Some(letters) = pieces.next() {
            let mut data = Vec::with_capacity(2 * letters.len());
            letters.iter().for_each(|letter| data.extend(code(letter.glyph).to_be_bytes()));
            items.push(DictItem::String { data, literal: true });
            if let (Some(last), Some(_)) = (letters.last(), pieces.peek()) {
                items.push(DictItem::Int((-last.kern).into()));
            }
        }
        self.ops.push(Op::Unknown { key: "TJ".into(), value: vec![DictItem::Array(items)] });
    }
}
