//! Measures and draws what prints in a price box.
//!
//! Both shape the same pieces in the same look. A drawing is then resized as its box was, so it always fits.

use galley_catalog::{Price, PriceHeader, PriceStatus, PrintedComparison, PrintedLine};
use galley_frame::geometry::{Cp, scale};
use galley_frame::{Frame, PriceAlign, PriceArrangement, PriceColumns};
use galley_model::Text;
use galley_model::settings::Comparison;
use galley_resolve::engine::Engine;
use galley_resolve::{RichText, Wrap};
use galley_style::Align;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::look::PartLook;
use super::{PriceBox, PriceLook};
use crate::text::{Fit, Paragraph, baseline, bidi_levels};

/// A disclaimer goes on two lines if it is wider than this many of the price's ems, or than this many of its own.
const DISCLAIMER_EMS: [Cp; 2] = [6, 8];
/// The space between the pieces of a line, in per cent of the price's em.
const PIECE_GAP: i32 = 35;
/// The space between the list prices and the net prices, in per cent of the price's em.
const COLUMN_GAP: i32 = 90;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PriceText {
    /// The price, and then each quantity break.
    lines: SmallVec<[PrintedLine; 1]>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Amounts,
    /// The amounts of an edition that has a column of list prices and a column of net prices.
    InColumns,
    /// Words in place of an amount. They may wrap.
    Disclaimer {
        is_restricted: bool,
    },
    /// A tab, which never prints. Each of its lines may be the first of a price that has `lines` lines.
    Tab {
        lines: u16,
    },
}

/// A text that is drawn as one.
struct Piece {
    paragraph: Paragraph,
    look: PartLook,
    is_struck: bool,
}

/// The pieces of one line.
struct ShapedLine {
    lead_in: Option<Piece>,
    compared: Option<(Comparison, Piece)>,
    own: Piece,
}

/// Pieces that stand side by side, in the order of reading.
struct Row<'a> {
    pieces: [Option<&'a Piece>; 3],
    gap: Cp,
}

impl PriceText {
    pub(super) fn of_price(price: &Price, header: &PriceHeader) -> Self {
        let kind = match header.column_heads {
            _ if price.is_disclaimer() => {
                Kind::Disclaimer { is_restricted: price.status == Some(PriceStatus::Restricted) }
            }
            Some(_) => Kind::InColumns,
            None => Kind::Amounts,
        };
        Self { lines: price.printed_lines().collect(), kind }
    }

    pub(super) fn of_tab(tab: &Price) -> Self {
        Self { lines: tab.printed_lines().collect(), kind: Kind::Tab { lines: tab.reserved_lines } }
    }

    pub(super) fn column_heads(header: &PriceHeader) -> Self {
        let line = header.column_heads.clone().map(|[list, net]| {
            let list = PrintedComparison { kind: Comparison::Column, lead_in: "".into(), text: list };
            PrintedLine { text: net, compared: Some(Box::new(list)) }
        });
        Self { lines: line.into_iter().collect(), kind: Kind::InColumns }
    }

    /// Whether the SKU is not sold in the edition.
    pub fn is_restricted(&self) -> bool {
        self.kind == Kind::Disclaimer { is_restricted: true }
    }

    pub(super) fn measure(&self, look: &PriceLook, engine: &mut Engine) -> PriceBox {
        let mut room = PriceBox::default();
        match self.kind {
            Kind::Disclaimer { .. } => return measure_disclaimer(&self.lines, look, engine),
            Kind::Amounts | Kind::InColumns => {
                for (number, line) in numbered(self.lines.iter(), None) {
                    let line = ShapedLine::new(line, look, engine);
                    room = room.union(line.measure(number, self.kind == Kind::InColumns, look));
                }
            }
            Kind::Tab { lines } => {
                room =
                    PriceBox { below: line_offset(lines.saturating_sub(1), look.leading()), lines, ..room };
                for line in &self.lines {
                    room =
                        room.union(match line.compared.is_some() || line.text.contains(char::is_numeric) {
                            true => ShapedLine::new(line, look, engine).measure(0, false, look),
                            false => measure_disclaimer(std::slice::from_ref(line), look, engine),
                        });
                }
            }
        }
        room
    }

    /// The box of each text, if all its digits were the widest that the font has.
    pub(super) fn measure_with_widest_digits(
        texts: &[Self],
        look: &PriceLook,
        engine: &mut Engine,
    ) -> Vec<PriceBox> {
        let digits = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
        let widest =
            digits.into_iter().max_by_key(|digit| Piece::new(digit, look.price, engine).paragraph.width());
        let widen = |text: &mut Text| {
            *text = text.replace(|c: char| c.is_ascii_digit(), widest.unwrap_or("0")).into()
        };
        let mut known = FxHashMap::default();
        let measure = |text: &Self| {
            let mut text = text.clone();
            if matches!(text.kind, Kind::Amounts | Kind::InColumns) {
                for line in &mut text.lines {
                    widen(&mut line.text);
                    for compared in line.compared.iter_mut() {
                        widen(&mut compared.lead_in);
                        widen(&mut compared.text);
                    }
                }
            }
            *known.entry(text).or_insert_with_key(|text| text.measure(look, engine))
        };
        texts.iter().map(measure).collect()
    }

    /// Draws the price, or `only` one of its lines, at the font size `size`. Its point is at the origin.
    pub fn draw(
        &self,
        only: Option<u16>,
        look: &PriceLook,
        size: Cp,
        mut arrangement: PriceArrangement,
        engine: &mut Engine,
    ) -> Frame {
        let mut frame = Frame::default();
        if let Kind::Disclaimer { .. } = self.kind {
            draw_disclaimer(&self.lines, only, look, arrangement.align, engine, &mut frame);
        } else {
            arrangement.columns = match self.kind {
                Kind::InColumns => arrangement.columns.resized(look.size(), size),
                _ => PriceColumns::default(),
            };
            for (number, line) in numbered(self.lines.iter(), only) {
                let (line, mut drawn) = (ShapedLine::new(line, look, engine), Frame::default());
                line.draw(
                    only.unwrap_or(number) == 0,
                    arrangement,
                    look,
                    engine.template.right_to_left,
                    &mut drawn,
                );
                frame.append_at(0, line_offset(number, look.leading()), drawn);
            }
        }
        frame.resize(size, look.size());
        frame
    }
}

impl Piece {
    fn new(text: &str, look: PartLook, engine: &mut Engine) -> Self {
        let paragraph = Paragraph::label(text, &look.style(&mut engine.cascade), engine);
        Self { paragraph, look, is_struck: false }
    }

    fn draw(&self, x: Cp, y: Cp, frame: &mut Frame) {
        self.paragraph.draw_at(x, y, frame);
        if self.is_struck {
            let (size, color) = (self.look.text.size, self.look.text.color);
            let thickness = size / 14;
            frame.fill(x, y - size / 3 - thickness / 2, self.paragraph.width(), thickness, color);
        }
    }
}

impl ShapedLine {
    fn new(line: &PrintedLine, look: &PriceLook, engine: &mut Engine) -> Self {
        let Some(PrintedComparison { kind, lead_in, text }) = line.compared.as_deref() else {
            return Self { lead_in: None, compared: None, own: Piece::new(&line.text, look.price, engine) };
        };
        let (compared_look, own_look) = match kind {
            Comparison::Was => (look.was, look.sale),
            Comparison::Column => (look.list, look.price),
        };
        let is_struck = *kind == Comparison::Was;
        let compared =
            compared_look.map(|look| (*kind, Piece { is_struck, ..Piece::new(text, look, engine) }));
        if lead_in.is_empty() {
            return Self { lead_in: None, compared, own: Piece::new(&line.text, own_look, engine) };
        }
        // In a right-to-left book, a lead-in such as `10+:` runs from the left, and so has to stay with its price.
        if engine.template.right_to_left && bidi_levels(lead_in, true).0.is_empty() {
            let own = Piece::new(&format!("{lead_in} {}", line.text), own_look, engine);
            return Self { lead_in: None, compared, own };
        }
        let lead_in = Some(Piece::new(lead_in, look.price, engine));
        Self { lead_in, compared, own: Piece::new(&line.text, own_look, engine) }
    }

    /// The whole line, the line without its compared price, the compared price alone, that price with the lead-in, and
    /// the line's own price alone.
    fn rows(&self, look: &PriceLook) -> [Row<'_>; 5] {
        let (lead_in, own) = (self.lead_in.as_ref(), Some(&self.own));
        let compared = self.compared.as_ref().map(|(_, piece)| piece);
        let rows = [
            [lead_in, compared, own],
            [lead_in, None, own],
            [None, compared, None],
            [lead_in, compared, None],
            [None, None, own],
        ];
        rows.map(|pieces| Row { pieces, gap: scale(look.size(), PIECE_GAP, 100) })
    }

    /// The box of a price that has only this line, at the position `number`.
    fn measure(&self, number: u16, is_in_columns: bool, look: &PriceLook) -> PriceBox {
        let [whole, plain, compared, list, net] = self.rows(look).map(|row| row.width());
        let mut room =
            PriceBox { below: line_offset(number, look.leading()), lines: number + 1, ..PriceBox::default() };
        room.widths.stacked = if number == 0 { plain.max(compared) } else { whole };
        let height = |piece: &Piece| if number == 0 { piece.look.leading } else { 0 };
        match &self.compared {
            Some((Comparison::Was, was)) => (room.widths.with_was, room.was_height) = (whole, height(was)),
            Some((Comparison::Column, piece)) => {
                room.widths.columns = PriceColumns { list, gap: scale(look.size(), COLUMN_GAP, 100), net };
                room.list_height = height(piece);
            }
            None if is_in_columns => room.widths.columns.net = whole,
            None => {}
        }
        room
    }

    /// Draws the line with its point at the origin.
    fn draw(
        &self,
        is_first: bool,
        arrangement: PriceArrangement,
        look: &PriceLook,
        right_to_left: bool,
        frame: &mut Frame,
    ) {
        let PriceArrangement { align, was_is_above, columns } = arrangement;
        let [whole, plain, compared, list, net] = self.rows(look);
        let mut draw = |row: Row, x, y, align| row.draw(x, y, align, right_to_left, frame);
        if !columns.is_empty() && (self.compared.is_some() || align != PriceAlign::Center) {
            let left = -align.offset(columns.width());
            let (list_left, net_left) = match right_to_left {
                true => (left + columns.net + columns.gap, left),
                false => (left, left + columns.list + columns.gap),
            };
            let align = if align == PriceAlign::Left { align } else { PriceAlign::Right };
            if self.compared.is_some() {
                draw(list, list_left + align.offset(columns.list), 0, align);
            }
            let own = if self.compared.is_some() { net } else { whole };
            return draw(own, net_left + align.offset(columns.net), 0, align);
        }
        match &self.compared {
            Some((kind, piece)) if is_first && (was_is_above || *kind == Comparison::Column) => {
                let leading = piece.look.leading;
                draw(compared, 0, baseline(leading) - leading - baseline(look.leading()), align);
                draw(plain, 0, 0, align);
            }
            _ => draw(whole, 0, 0, align),
        }
    }
}

impl Row<'_> {
    fn width(&self) -> Cp {
        let widths = self.pieces.iter().flatten().map(|piece| piece.paragraph.width());
        widths.reduce(|sum, width| sum.saturating_add(self.gap).saturating_add(width)).unwrap_or(0)
    }

    /// Draws the pieces on the baseline `y`, with the part that `align` names at `x`.
    fn draw(mut self, x: Cp, y: Cp, align: PriceAlign, right_to_left: bool, frame: &mut Frame) {
        let mut x = x - align.offset(self.width());
        if right_to_left {
            self.pieces.reverse();
        }
        for piece in self.pieces.into_iter().flatten() {
            piece.draw(x, y, frame);
            x += piece.paragraph.width() + self.gap;
        }
    }
}

/// Shapes words, and gives their width. They get one line if they are short. Otherwise they get the narrowest box in
/// which they take two lines, or further lines if that box would be over twice as wide as one line may be.
fn shape_disclaimer(lines: &[PrintedLine], look: &PriceLook, engine: &mut Engine) -> (Paragraph, Cp) {
    let style = look.disclaimer.style(&mut engine.cascade);
    let wrap = (!engine.cascade.top("Disclaimer").hyphenate).then_some(Wrap::Words);
    let mut text = RichText { wrap, ..RichText::default() };
    for line in lines {
        text.push_space(&style);
        text.push(&line.text, &style);
    }
    let paragraph = Paragraph::of_text(text, &style, engine);
    let line_width = (DISCLAIMER_EMS[0] * look.size()).min(DISCLAIMER_EMS[1] * style.text.size);
    let (mut width, step) = (paragraph.width(), style.ems(25));
    if width > line_width {
        width = paragraph.min_width(Fit::Words, width / 2).min(2 * line_width);
        while width < 2 * line_width && paragraph.lines(width).len() > 2 {
            width += step;
        }
    }
    (paragraph, width)
}

fn measure_disclaimer(lines: &[PrintedLine], look: &PriceLook, engine: &mut Engine) -> PriceBox {
    let (paragraph, width) = shape_disclaimer(lines, look, engine);
    let lines = u16::try_from(paragraph.lines(width).len()).unwrap_or(u16::MAX);
    let mut room = PriceBox {
        below: line_offset(lines.saturating_sub(1), paragraph.leading),
        lines,
        ..PriceBox::default()
    };
    room.widths.stacked = width;
    room
}

fn draw_disclaimer(
    lines: &[PrintedLine],
    only: Option<u16>,
    look: &PriceLook,
    align: PriceAlign,
    engine: &mut Engine,
    frame: &mut Frame,
) {
    let (mut paragraph, width) = shape_disclaimer(lines, look, engine);
    paragraph.align = match align {
        PriceAlign::Left => Align::Left,
        PriceAlign::Center => Align::Center,
        PriceAlign::Right => Align::Right,
    };
    for (number, line) in numbered(paragraph.lines(width).into_iter(), only) {
        let mut drawn = Frame::default();
        paragraph.draw(&line, -align.offset(width), width, &mut engine.shaper, &mut drawn);
        frame.append_at(0, line_offset(number, paragraph.leading) - baseline(paragraph.leading), drawn);
    }
}

/// The distance from the first baseline to that of the line `number`.
fn line_offset(number: u16, leading: Cp) -> Cp {
    Cp::from(number).saturating_mul(leading)
}

/// Gives all the lines, or `only` one, numbered from 0.
fn numbered<T>(lines: impl Iterator<Item = T>, only: Option<u16>) -> impl Iterator<Item = (u16, T)> {
    let (skipped, count) = only.map_or((0, u16::MAX), |line| (line, 1));
    (0..count).zip(lines.skip(skipped.into()))
}
