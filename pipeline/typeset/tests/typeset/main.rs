//! Tests of the typesetter through its interface. They read the frames of the pages, and make no PDF.

#![cfg(test)]

mod book;
mod direction;
mod errors;
mod glyphs;
mod graphics;
mod images;
mod indexes;
mod pages;
mod paragraphs;
mod preview;
mod prices;
mod random;
mod reader;
mod snapshots;
mod tables;
mod text;
