//! The workbench, through `galley serve`: its API with an HTTP client, and its pages in Chromium.

#![cfg(test)]

mod accounts;
mod actions;
mod admin;
mod api;
mod attempts;
mod browser;
mod comments;
mod content;
mod customers;
mod data;
mod design;
mod end_to_end;
mod explore;
mod item_editor;
mod live;
mod outline;
mod outline_property;
mod placements;
mod press;
mod prices;
#[path = "../galley/press/profile.rs"]
mod profile;
mod released;
mod runs;
mod safety;
#[path = "../galley/seeds.rs"]
mod seeds;
mod server;
mod shell;
mod shop;
mod start;
// Public, since the tests of the commands use more of it than these do.
#[path = "../galley/support.rs"]
pub mod support;
mod suppression;
mod translations;
