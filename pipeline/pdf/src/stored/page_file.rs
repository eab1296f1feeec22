//! Writes and reads a file of pages, which has one line of JSON for each page and is compressed with gzip.
//!
//! Each page is a gzip member of its own, so that threads compress pages side by side. Any gzip reader joins them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use galley_model::Diagnostic;
use rayon::prelude::*;

use super::format::Page;
use super::frames::FrameMaker;
use super::read::damaged;
use crate::paint::PageContent;

/// A page is read up to this many bytes. The longest line of a real book is far shorter.
const LONGEST_LINE: u64 = 256 << 20;

/// Makes the bytes of one page of a file.
pub fn compress(page: &Page) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(page)?;
    line.push(b'\n');
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(&line)?;
    encoder.finish()
}

pub struct PageReader<'a> {
    path: PathBuf,
    lines: BufReader<MultiGzDecoder<BufReader<File>>>,
    maker: FrameMaker<'a>,
    /// The number of pages that have been read, and the number that the file should have.
    read: usize,
    expected: usize,
}

impl<'a> PageReader<'a> {
    pub(super) fn open(path: PathBuf, expected: usize, maker: FrameMaker<'a>) -> Result<Self, Diagnostic> {
        let file = File::open(&path).map_err(|error| damaged(&path, error))?;
        let lines = BufReader::with_capacity(1 << 16, MultiGzDecoder::new(BufReader::new(file)));
        Ok(Self { path, lines, maker, read: 0, expected })
    }

    /// Reads the next `count` pages. After the last page, it checks that the file ends.
    pub fn next_pages(&mut self, count: usize) -> Result<Vec<PageContent>, Diagnostic> {
        let first = self.read + 1;
        let lines = self.next_lines(count).map_err(|error| damaged(&self.path, error))?;
        let (path, maker) = (&self.path, self.maker);
        let page = |(at, line): (usize, &Vec<u8>)| {
            let page = serde_json::from_slice(line).map_err(|error| error.to_string());
            let page = page.and_then(|page| maker.page(page));
            page.map_err(|why| damaged(path, format_args!("on page {}, {why}", first + at)))
        };
        lines.par_iter().enumerate().map(page).collect::<Vec<_>>().into_iter().collect()
    }

    fn next_lines(&mut self, count: usize) -> io::Result<Vec<Vec<u8>>> {
        let mut lines = vec![Vec::new(); count];
        for line in &mut lines {
            if self.lines.by_ref().take(LONGEST_LINE).read_until(b'\n', line)? == 0 {
                return Err(io::Error::other(format!("it has {} of its {} pages", self.read, self.expected)));
            }
            self.read += 1;
        }
        if count > 0 && self.read == self.expected && !self.lines.fill_buf()?.is_empty() {
            return Err(io::Error::other(format!("it has more than its {} pages", self.expected)));
        }
        Ok(lines)
    }
}
