//! Compression in memory, in the zlib format.

use std::io::{self, Read, Write};

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(3));
    // Writing to memory cannot fail.
    let mut deflated = encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap_or_default();
    deflated.shrink_to_fit();
    deflated
}

pub fn inflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut inflated = Vec::new();
    flate2::bufread::ZlibDecoder::new(bytes).read_to_end(&mut inflated).map(|_| inflated)
}
