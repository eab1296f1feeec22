//! The document's text as the XML reader draws it: screened for forbidden characters, and counted into lines.

use std::io::{self, BufRead, Read};

use galley_model::{Diagnostic, limits};

use crate::{ill_formed, past_limit};

const CHUNK_BYTES: u64 = 64 << 10;
/// Bytes in one tag or one run of text: room for the largest value with its escapes.
const TOKEN_BYTES: usize = 4 * limits::VALUE_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Keeps the text from the start of the current event on. Lines are counted only when one is asked for, or
/// when text is let go.
pub struct Source<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// Offsets in `buffer`, in rising order: the byte that is at `position`, the start of the current
    /// event, the next byte to read, and the end of what may be read.
    counted: usize,
    mark: usize,
    next: usize,
    end: usize,
    position: Position,
    /// Bytes that have left the buffer.
    dropped: u64,
    /// Why reading stopped, when it was not the input that failed.
    pub refusal: Option<Diagnostic>,
}

impl<'a> Source<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        let position = Position { line: 1, column: 1 };
        Self {
            input,
            buffer: Vec::new(),
            counted: 0,
            mark: 0,
            next: 0,
            end: 0,
            position,
            dropped: 0,
            refusal: None,
        }
    }

    pub fn begin_event(&mut self) {
        self.mark = self.next;
    }

    /// The current event as it is written.
    pub fn event(&self) -> &[u8] {
        &self.buffer[self.mark..self.next]
    }

    /// Points further into the current event.
    pub fn skip(&mut self, bytes: usize) {
        self.mark = self.next.min(self.mark + bytes);
    }

    /// Bytes before the current event.
    pub fn offset(&self) -> u64 {
        self.dropped + self.mark as u64
    }

    /// Where the current event starts.
    pub fn position(&mut self) -> Position {
        let mut passed = &self.buffer[self.counted..self.mark];
        let Position { line, column } = &mut self.position;
        let add = |to: u32, count: usize| to.saturating_add(u32::try_from(count).unwrap_or(u32::MAX));
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            *line = add(*line, memchr::memchr_iter(b'\n', passed).count());
            *column = 1;
            passed = &passed[last + 1..];
        }
        *column = add(*column, passed.iter().filter(|byte| **byte & 0xC0 != 0x80).count());
        self.counted = self.mark;
        self.position
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.end == self.buffer.len() {
            self.let_go();
            if self.buffer.len() > TOKEN_BYTES {
                return self
                    .refuse(past_limit(format!("a tag or text is longer than {} MiB", TOKEN_BYTES >> 20)));
            }
            if self.dropped > limits::FILE_BYTES {
                return self
                    .refuse(past_limit(format!("the file is larger than {} GiB", limits::FILE_BYTES >> 30)));
            }
            self.input.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.buffer)?;
            // A character of three bytes may have started in the last chunk.
            let from = self.end.saturating_sub(2);
            self.end =
                forbidden(&self.buffer[from..]).map_or(self.buffer.len(), |at| self.end.max(from + at));
        }
        if self.next == self.end && self.end < self.buffer.len() {
            self.mark = self.next;
            let what = match self.buffer[self.end] {
                byte @ ..b' ' => format!("the control character U+{byte:04X}"),
                _ => "U+FFFE or U+FFFF".into(),
            };
            return self.refuse(ill_formed(format!("XML does not allow {what}"), "remove it"));
        }
        Ok(())
    }

    fn let_go(&mut self) {
        self.position();
        self.buffer.drain(..self.mark);
        self.dropped += self.mark as u64;
        self.next -= self.mark;
        (self.counted, self.mark, self.end) = (0, 0, self.buffer.len());
    }

    fn refuse(&mut self, problem: Diagnostic) -> io::Result<()> {
        self.refusal = Some(problem);
        Err(io::ErrorKind::InvalidData.into())
    }
}

/// The offset of the first character that XML forbids.
fn forbidden(bytes: &[u8]) -> Option<usize> {
    let is_control = |byte: &u8| (*byte < b' ') & (*byte != b'\t') & (*byte != b'\n') & (*byte != b'\r');
    // A fold has no early exit, so it is vectorized.
    let has_control = bytes.iter().fold(false, |found, byte| found | is_control(byte));
    let control = if has_control { bytes.iter().position(is_control) } else { None };
    let noncharacter =
        memchr::memchr_iter(0xEF, bytes).find(|at| matches!(bytes[*at..], [_, 0xBF, 0xBE | 0xBF, ..]));
    control.into_iter().chain(noncharacter).min()
}

impl Read for Source<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(into)?;
        self.consume(bytes);
        Ok(bytes)
    }
}

impl BufRead for Source<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.next == self.end {
            self.refill()?;
        }
        Ok(&self.buffer[self.next..self.end])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.next += bytes;
    }
}
