//! Draws the symbols and barcodes that stand in a line.

use std::sync::Arc;

use galley_frame::color::{Cmyk, Color};
use galley_frame::font::Font;
use galley_frame::geometry::{Cp, Rect};
use galley_frame::{Frame, FrameItem, Path, Shape, TextStyle};
use galley_resolve::barcode::{Bar, Barcode, LEAST_BAR_HEIGHT, Pattern};
use galley_resolve::engine::Engine;
use galley_resolve::{Graphic, RichText, Symbol};
use galley_style::{Size, Style};

use super::Paragraph;

/// A scanner's red light sees through other inks, and four plates would blur the bars.
const BLACK: Color = Color { screen: [0; 3], inks: Some(Cmyk::BLACK) };
const WHITE: Color = Color { screen: [255; 3], inks: Some(Cmyk::gray(0)) };

// These lengths of a barcode are in modules.
const ABOVE_BARS: Cp = 2;
const GUARD_EXTENSION: Cp = 5;
const LABEL_SIZE: Cp = 10;
/// The distance from the foot of the bars to the baseline of the characters.
const LABEL_BASELINE: Cp = 9;
const BELOW_BARS: Cp = 12;

/// A graphic as it prints. The origin of its frame is on the baseline, at its left edge.
pub(super) struct Drawing {
    pub frame: Frame,
    pub width: Cp,
    /// The room that it needs above the baseline.
    pub ascent: Cp,
    /// The room that it needs below the baseline.
    pub descent: Cp,
    pub is_barcode: bool,
}

impl Drawing {
    pub fn new(graphic: &Graphic, style: &Style, engine: &mut Engine) -> Self {
        match graphic {
            Graphic::Symbol(symbol) => Self::symbol(symbol, style, engine),
            Graphic::Barcode(code) => Self::barcode(code, style, engine),
        }
    }

    /// A symbol is centred on its line. One that is taller than the line keeps clear of the lines around it.
    fn symbol(symbol: &Symbol, style: &Style, engine: &Engine) -> Self {
        let Symbol { ref image, ref file, width, height, room } = *symbol;
        let top = style.leading / 4 + height / 2;
        let clearance = ((height - style.leading) / 2).clamp(0, style.ems(10));
        let mut frame = Frame::default();
        let item = engine.env.images.place(image, format!("images/{file}").into(), width, height);
        frame.push((room - width) / 2, -top, item);
        Self {
            frame,
            width: room,
            ascent: top + clearance,
            descent: height - top + clearance,
            is_barcode: false,
        }
    }

    /// A barcode hangs from the top of the line's capitals, so that the text beside it keeps its place.
    fn barcode(code: &Barcode, style: &Style, engine: &mut Engine) -> Self {
        let sizes = code.module_sizes();
        let wanted = match style.own.width {
            Some(magnification @ Size::Share(_)) => magnification.of(0, sizes.nominal),
            Some(width) => width.of(style.text.size, 0) / code.width,
            None => 0,
        };
        let tallest = engine.template.text_height() / 2;
        let module = wanted.min(tallest / code.width).max(sizes.least);
        let (width, mut labels) = (code.width * module, Frame::default());
        let (dark, height): (Arc<[Rect]>, Cp) = match &code.pattern {
            Pattern::Squares(squares) => {
                let enlarged = squares.iter().map(|it| Rect {
                    left: it.left * module,
                    top: it.top * module,
                    width: it.width * module,
                    height: module,
                });
                (enlarged.collect(), width)
            }
            Pattern::Bars { bars, height, labels: texts } => {
                let height = style.own.height.unwrap_or(height * module).min(tallest).max(LEAST_BAR_HEIGHT);
                let foot = ABOVE_BARS * module + height;
                let label_style = label_style(style, module);
                for (place, text) in texts {
                    let text = Paragraph::of_text(RichText::new(text, &label_style), &label_style, engine);
                    let left = ((place.start + place.end) * module - text.width()) / 2;
                    text.draw_at(left, foot + LABEL_BASELINE * module, &mut labels);
                }
                let rectangle = |Bar { modules, is_guard }: &Bar| Rect {
                    left: modules.start * module,
                    top: ABOVE_BARS * module,
                    width: (modules.end - modules.start) * module,
                    height: height + if *is_guard { GUARD_EXTENSION * module } else { 0 },
                };
                (bars.iter().map(rectangle).collect(), foot + BELOW_BARS * module)
            }
        };
        let (top, mut frame) = (style.ems(75), Frame::default());
        frame.fill(0, -top, width, height, WHITE);
        frame.push(0, -top, FrameItem::Path(Path { shape: Shape::Rectangles(dark), color: BLACK }));
        frame.append_at(0, -top, labels);
        Self { frame, width, ascent: top, descent: height - top + style.ems(25), is_barcode: true }
    }

    /// Adds it to a line at `x` on the baseline `y`. It is made smaller if it has less than its own `width`.
    pub fn draw(&self, x: Cp, y: Cp, width: Cp, into: &mut Frame) {
        let mut frame = self.frame.clone();
        if width < self.width {
            frame.resize(width.max(1), self.width);
        }
        into.append_at(x, y, frame);
    }
}

/// The characters under the bars are plain and black, whatever the text around them is.
fn label_style(style: &Style, module: Cp) -> Arc<Style> {
    let font = Font { bold: false, italic: false, ..style.text.font };
    // The widest digits of any text face are narrower than their seven modules at this size.
    let size = LABEL_SIZE * module;
    let mut style = style.with_text(TextStyle { font, size, color: BLACK, rise: 0 });
    (style.capitals, style.letter_spacing) = (false, 0);
    Arc::new(style)
}
