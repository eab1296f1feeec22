//! People's edits, from the save to the catalog.

pub mod editor;
mod prices;
mod property;
mod rules;
mod translations;
