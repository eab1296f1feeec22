//! Tests of the typesetter through its interface. They read the frames of the pages, and make no PDF.

#![cfg(test)]

mod book;
mod compared_prices;
mod designs;
mod direction;
mod errors;
mod glyphs;
mod graphics;
mod grids;
mod images;
mod indexes;
mod matrix;
mod pages;
mod paragraphs;
mod preview;
mod price_styles;
mod prices;
mod random;
mod random_designs;
mod reader;
mod shapes;
mod snapshots;
mod table_design;
mod tables;
mod text;
mod themes;
