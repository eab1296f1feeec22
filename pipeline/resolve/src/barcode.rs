//! Encodes barcodes and QR codes, and knows the sizes at which they scan.
//!
//! A [`Barcode`] is measured in modules. A module is the width of the narrowest bar, or the side of a QR code's square.

use std::ops::Range;

use barcoders::sym::ean8::EAN8;
use barcoders::sym::ean13::EAN13;
use code128::Code128;
use galley_frame::geometry::{Cp, Rect};
use galley_model::Symbology::{self, Ean8, Ean13, Qr, UpcA};
use galley_model::Text;
use qrcodegen::{QrCode, QrCodeEcc, QrSegment};

/// The module of bars: 0.264 mm at the least, which is GS1's magnification of 80 %, and 0.33 mm at 100 %.
const BAR_MODULE: ModuleSizes = ModuleSizes { least: 75, nominal: 94 };
/// The module of a QR code: 0.4 mm at the least, and 0.5 mm at 100 %.
const SQUARE_MODULE: ModuleSizes = ModuleSizes { least: 114, nominal: 142 };
/// No bars are lower than a quarter of an inch.
pub const LEAST_BAR_HEIGHT: Cp = 1800;
/// The modules that one digit takes in an EAN or UPC code.
const DIGIT: i32 = 7;
/// A longer Code 128 would be wider than any scanner's beam.
const MAX_CODE128_LENGTH: usize = 80;
/// The number by which a QR code says that its bytes are UTF-8.
const UTF_8: u32 = 26;

#[derive(Clone, Copy, Debug)]
pub struct ModuleSizes {
    pub least: Cp,
    pub nominal: Cp,
}

#[derive(Debug)]
pub struct Barcode {
    /// Its width, with the quiet zone on both sides.
    pub width: i32,
    pub pattern: Pattern,
}

#[derive(Debug)]
pub enum Pattern {
    Bars {
        bars: Vec<Bar>,
        /// The height that the standard gives them.
        height: i32,
        /// The characters under the bars, each piece with the modules that it is centred in.
        labels: Vec<(Range<i32>, Text)>,
    },
    /// The dark modules, joined along each row.
    Squares(Vec<Rect>),
}

#[derive(Debug)]
pub struct Bar {
    pub modules: Range<i32>,
    /// Whether it reaches down between the digits.
    pub is_guard: bool,
}

/// How the digits of an EAN or UPC code are arranged.
struct Retail {
    quiet_zones: [i32; 2],
    height: i32,
    /// Whether the first digit stands in the quiet zone.
    has_first_outside: bool,
    /// Whether the last digit does too, and the bars of both are as long as the guards.
    has_last_outside: bool,
}

const EAN_13: Retail =
    Retail { quiet_zones: [11, 7], height: 70, has_first_outside: true, has_last_outside: false };
const EAN_8: Retail =
    Retail { quiet_zones: [7, 7], height: 56, has_first_outside: false, has_last_outside: false };
const UPC_A: Retail =
    Retail { quiet_zones: [9, 9], height: 70, has_first_outside: true, has_last_outside: true };

impl Barcode {
    /// Encodes `value` as the `type` that the catalog names. It is `None` if that type cannot hold the value.
    pub fn new(kind: &str, value: &str) -> Option<Self> {
        let all = [Ean13, Ean8, UpcA, Symbology::Code128, Qr];
        match (all.into_iter().find(|it| it.as_str() == kind)?, value.len()) {
            (Ean13, 13) => Some(EAN_13.arrange(&EAN13::new(value).ok()?.encode(), value)),
            (UpcA, 12) => Some(UPC_A.arrange(&EAN13::new(format!("0{value}")).ok()?.encode(), value)),
            (Ean8, 8) => Some(EAN_8.arrange(&EAN8::new(value).ok()?.encode(), value)),
            (Symbology::Code128, 1..=MAX_CODE128_LENGTH) => Self::code128(value),
            (Qr, 1..) => Self::qr(value),
            _ => None,
        }
    }

    pub fn module_sizes(&self) -> ModuleSizes {
        match self.pattern {
            Pattern::Bars { .. } => BAR_MODULE,
            Pattern::Squares(_) => SQUARE_MODULE,
        }
    }

    fn code128(value: &str) -> Option<Self> {
        let is_printable = value.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        let code = is_printable.then(|| Code128::encode(value.as_bytes()))?;
        let bars = code.bar_coordinates().map(|bar| {
            let left = bar.x as i32;
            Bar { modules: left..left + i32::from(bar.width), is_guard: false }
        });
        let width = code.len() as i32;
        let labels = vec![(0..width, value.into())];
        Some(Self {
            width,
            pattern: Pattern::Bars { bars: bars.collect(), height: width * 15 / 100, labels },
        })
    }

    fn qr(value: &str) -> Option<Self> {
        const QUIET_ZONE: i32 = 4;
        let encoding = (!value.is_ascii()).then(|| QrSegment::make_eci(UTF_8));
        let segments: Vec<_> = encoding.into_iter().chain(QrSegment::make_segments(value)).collect();
        let code = QrCode::encode_segments(&segments, QrCodeEcc::Medium).ok()?;
        let row = |y: i32| {
            let dark = runs((0..code.size()).map(|x| code.get_module(x, y))).into_iter();
            dark.map(move |run| Rect {
                left: QUIET_ZONE + run.start,
                top: QUIET_ZONE + y,
                width: run.end - run.start,
                height: 1,
            })
        };
        let squares = (0..code.size()).flat_map(row).collect();
        Some(Self { width: code.size() + 2 * QUIET_ZONE, pattern: Pattern::Squares(squares) })
    }
}

impl Retail {
    /// `modules` has a 1 for each dark module, from the left guard to the right one.
    fn arrange(&self, modules: &[u8], digits: &str) -> Barcode {
        let ([left, right], length) = (self.quiet_zones, modules.len() as i32);
        let (middle, end_guard) = (length / 2, if self.has_last_outside { 3 + DIGIT } else { 3 });
        let bars = runs(modules.iter().map(|module| *module == 1)).into_iter().map(|run| Bar {
            is_guard: run.start < end_guard || run.end > length - end_guard || (run.start - middle).abs() < 2,
            modules: left + run.start..left + run.end,
        });
        let left_half = (end_guard..middle - 2).step_by(DIGIT as usize);
        let right_half = (middle + 3..length - end_guard).step_by(DIGIT as usize);
        let places = (self.has_first_outside.then_some(-1 - DIGIT).into_iter())
            .chain(left_half.chain(right_half))
            .chain(self.has_last_outside.then_some(length + 1));
        let labels = places
            .zip(digits.chars())
            .map(|(at, digit)| (left + at..left + at + DIGIT, Text::from_iter([digit])));
        Barcode {
            width: left + length + right,
            pattern: Pattern::Bars { bars: bars.collect(), height: self.height, labels: labels.collect() },
        }
    }
}

/// The stretches of dark modules.
fn runs(modules: impl Iterator<Item = bool>) -> Vec<Range<i32>> {
    let mut runs: Vec<Range<i32>> = Vec::new();
    for (at, _) in (0..).zip(modules).filter(|(_, is_dark)| *is_dark) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// The size of a code as it has been drawn, as a percentage of the least at which it scans.
///
/// Every code has a dark part of one module, and only the parts of a QR code start at different heights.
pub fn share_of_least_size(dark: &[Rect]) -> i32 {
    let is_qr = dark.windows(2).any(|pair| pair[0].top != pair[1].top);
    let least = if is_qr { SQUARE_MODULE.least } else { BAR_MODULE.least };
    dark.iter().map(|part| part.width).min().unwrap_or(least) * 100 / least
}
