//! Writes the operands and operators of a content stream, without floating point or allocation.

use galley_frame::geometry::Cp;

#[derive(Default)]
pub struct Stream(pub Vec<u8>);

impl Stream {
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    pub fn integer(&mut self, value: i32) {
        // Most numbers are short, and a call to copy them would cost more than the copying.
        itoa::Buffer::new().format(value).bytes().for_each(|digit| self.0.push(digit));
    }

    /// Writes each value divided by `UNIT`, which is a power of ten, and then `operator`.
    pub fn numbers<const UNIT: i32>(&mut self, values: &[i32], operator: &str) {
        values.iter().for_each(|value| self.decimal::<UNIT>(*value));
        self.write(operator);
    }

    /// Writes lengths in points, and then `operator`.
    pub fn lengths(&mut self, lengths: &[Cp], operator: &str) {
        self.numbers::<100>(lengths, operator);
    }

    /// Writes two bytes of a literal string.
    #[inline]
    pub fn code(&mut self, code: u16) {
        for byte in code.to_be_bytes() {
            match byte {
                b'(' | b')' | b'\\' => self.0.extend_from_slice(&[b'\\', byte]),
                b'\r' => self.write("\\r"),
                _ => self.0.push(byte),
            }
        }
    }

    /// Writes `value / UNIT`, and a space.
    fn decimal<const UNIT: i32>(&mut self, value: i32) {
        if value < 0 {
            self.write("-");
        }
        self.integer((value / UNIT).abs());
        let (mut rest, mut place) = ((value % UNIT).abs(), UNIT);
        if rest == 0 {
            return self.write(" ");
        }
        self.write(".");
        while rest != 0 {
            place /= 10;
            self.0.push(b'0' + (rest / place) as u8);
            rest %= place;
        }
        self.write(" ");
    }
}
