#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod cases;
mod limits;
mod plain;
mod properties;
mod reach;
mod support;
mod symbols;
