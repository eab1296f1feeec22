//! The workbench, through `galley serve`: its API with an HTTP client, and its pages in Chromium.

#![cfg(test)]

mod accounts;
mod api;
mod browser;
mod content;
mod end_to_end;
mod explore;
mod live;
mod outline;
mod runs;
mod safety;
mod server;
#[allow(dead_code, reason = "the tests of the commands use the rest")]
#[path = "../galley/support.rs"]
mod support;
mod suppression;
