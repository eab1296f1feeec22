//! People's edits, from the save to the catalog.

pub mod desk;
mod property;
mod rules;
mod translations;
