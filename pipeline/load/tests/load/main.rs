//! Loads files as users save them, and reads back what a build would see.
#![cfg(test)]

mod bmecat;
mod cells;
mod checks;
mod files;
mod project;
mod properties;
mod reloads;
mod translated_numbers;
mod workbooks;
