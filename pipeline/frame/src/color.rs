//! Colors, as a page style gives them.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Color {
    /// The color in sRGB, for proofs.
    pub screen: [u8; 3],
    /// The color for the press. Without it, the output profile converts `screen`.
    pub inks: Option<Cmyk>,
}

/// Cyan, magenta, yellow and black, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cmyk(pub [u8; 4]);

impl Color {
    pub const fn rgb(screen: [u8; 3]) -> Self {
        Self { screen, inks: None }
    }

    /// Reads `#1f4e79`, `#800`, `cmyk(100 60 0 20)`, or one of each kind, in lower case.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((screen, inks)) = text.split_once("cmyk") else { return hexadecimal(text).map(Self::rgb) };
        let inks = Cmyk::parse(inks.trim_start().strip_prefix('(')?.strip_suffix(')')?)?;
        let screen = if screen.is_empty() { inks.on_screen() } else { hexadecimal(screen.trim_end())? };
        Some(Self { screen, inks: Some(inks) })
    }

    /// The color at `percent` of its strength, on white paper.
    #[must_use]
    pub fn tint(self, percent: u8) -> Self {
        let weakened = |amount: u8| ((u16::from(amount) * u16::from(percent) + 50) / 100) as u8;
        Self {
            screen: self.screen.map(|channel| 255 - weakened(255 - channel)),
            inks: self.inks.map(|inks| Cmyk(inks.0.map(weakened))),
        }
    }

    /// The color itself if it is dark enough for small type on white, and else a shade of it that is.
    #[must_use]
    pub fn legible(self) -> Self {
        /// White type can be read on a color of at least this darkness.
        const DARK_ENOUGH: u32 = 52;
        let lightness = 100 - u32::from(self.darkness());
        if lightness <= 100 - DARK_ENOUGH {
            return self;
        }
        Self::rgb(self.screen.map(|channel| (u32::from(channel) * (100 - DARK_ENOUGH) / lightness) as u8))
    }

    /// The percentage of black that looks as dark.
    pub fn darkness(self) -> u8 {
        if let Some(Cmyk([0, 0, 0, black])) = self.inks {
            return black;
        }
        let [red, green, blue] = self.screen.map(u32::from);
        100 - ((30 * red + 59 * green + 11 * blue + 127) / 255) as u8
    }
}

/// Writes the color as `Color::parse` reads it.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.screen;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")?;
        self.inks.map_or(Ok(()), |Cmyk([c, m, y, k])| write!(f, " cmyk({c} {m} {y} {k})"))
    }
}

impl From<Cmyk> for Color {
    fn from(inks: Cmyk) -> Self {
        Self { screen: inks.on_screen(), inks: Some(inks) }
    }
}

impl Cmyk {
    pub const BLACK: Self = Self::gray(100);

    pub const fn gray(black: u8) -> Self {
        Self([0, 0, 0, black])
    }

    pub fn is_gray(self) -> bool {
        self.0[..3] == [0; 3]
    }

    fn parse(text: &str) -> Option<Self> {
        let words = text.split([' ', ',', '/', '%']).filter(|word| !word.is_empty());
        let percents = words.map(|word| word.parse().ok().filter(|percent| *percent <= 100));
        Some(Self(percents.collect::<Option<Vec<u8>>>()?.try_into().ok()?))
    }

    /// Estimates how the inks look on coated paper, by mixing the eight ways in which three inks can overlap.
    fn on_screen(self) -> [u8; 3] {
        /// The color of each overlap. In its position, bit 1 is cyan, 2 is magenta and 4 is yellow.
        const OVERLAPS: [u32; 8] =
            [0xFFFFFF, 0x00AEEF, 0xEC008C, 0x2E3192, 0xFFF200, 0x00A651, 0xED1C24, 0x363639];
        const WHOLE: u64 = 100_000_000;
        let percents = self.0.map(u64::from);
        let share = |overlap: usize| -> u64 {
            let each = |ink: usize| if overlap >> ink & 1 == 1 { percents[ink] } else { 100 - percents[ink] };
            (0..3).map(each).product()
        };
        [16, 8, 0].map(|shift| {
            let mixed: u64 = (0..8).map(|at| share(at) * u64::from(OVERLAPS[at] >> shift & 0xFF)).sum();
            ((mixed * (100 - percents[3]) + WHOLE / 2) / WHOLE) as u8
        })
    }
}

fn hexadecimal(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16).map(|digit| digit as u8));
    match digits.collect::<Option<Vec<u8>>>()?[..] {
        [r, g, b] => Some([r * 17, g * 17, b * 17]),
        [r, r2, g, g2, b, b2] => Some([r * 16 + r2, g * 16 + g2, b * 16 + b2]),
        _ => None,
    }
}
