//! The engine, through its public interface.
#![cfg(test)]

mod cases;
mod limits;
mod names;
mod properties;
mod stylesheet;
mod support;
mod xpath;
