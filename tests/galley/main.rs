//! End-to-end tests, through the binary.

#![cfg(test)]

mod adventureworks;
mod bmecat;
mod cache;
mod cases;
mod dedupe;
mod diff;
mod documentation;
mod edits;
mod examples;
mod find;
mod history;
mod interruptions;
mod oracles;
mod preflight;
mod support;
mod tutorial;
mod widgets;
mod wrap;
mod xslt;
