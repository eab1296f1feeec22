//! Writes text so that a parser reads the same text back.

use super::Charset;

/// The bytes that cannot stand for themselves in some place.
pub struct Escapes([bool; 256]);

impl Escapes {
    pub const NONE: Self = Self::of(b"");
    pub const TEXT: Self = Self::of(b"<>&\r");
    pub const ATTRIBUTE: Self = Self::of(b"<>&\"\t\n\r");
    pub const HTML_ATTRIBUTE: Self = Self::of(b"&\"\r");

    const fn of(mut bytes: &[u8]) -> Self {
        let mut table = [false; 256];
        while let [byte, rest @ ..] = bytes {
            table[*byte as usize] = true;
            bytes = rest;
        }
        Self(table)
    }

    #[inline]
    pub fn write(&self, text: &str, charset: Charset, out: &mut Vec<u8>) {
        if charset.has_all() {
            self.write_bytes(text.as_bytes(), out)
        } else {
            self.write_chars(text, charset, out)
        }
    }

    #[inline(never)]
    fn write_chars(&self, text: &str, charset: Charset, out: &mut Vec<u8>) {
        for c in text.chars() {
            if charset.has(c) {
                self.write_bytes(c.encode_utf8(&mut [0; 4]).as_bytes(), out);
            } else {
                write_reference(c, out);
            }
        }
    }

    #[inline]
    fn write_bytes(&self, mut rest: &[u8], out: &mut Vec<u8>) {
        // Most text has nothing to escape, and a test without an early exit finds that out sooner.
        if !rest.iter().fold(false, |any, &byte| any | self.0[byte as usize]) {
            return out.extend_from_slice(rest);
        }
        while let Some(at) = rest.iter().position(|&byte| self.0[byte as usize]) {
            out.extend_from_slice(&rest[..at]);
            write_reference(rest[at].into(), out);
            rest = &rest[at + 1..];
        }
        out.extend_from_slice(rest);
    }
}

pub fn write_reference(c: char, out: &mut Vec<u8>) {
    match c {
        '<' => out.extend_from_slice(b"&lt;"),
        '>' => out.extend_from_slice(b"&gt;"),
        '&' => out.extend_from_slice(b"&amp;"),
        '"' => out.extend_from_slice(b"&quot;"),
        _ => out.extend_from_slice(format!("&#{};", u32::from(c)).as_bytes()),
    }
}
