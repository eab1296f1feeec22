//! People's edits, from the save to the catalog.

mod desk;
mod property;
mod rules;
