//! Tests of the PDF files themselves. What is on their pages is tested on frames, in galley-typeset.

#![cfg(test)]

mod book;
mod cache;
mod embedding;
mod looks;
mod oracles;
mod painting;
mod pictures;
mod proofs;
mod reading;
mod vectors;
