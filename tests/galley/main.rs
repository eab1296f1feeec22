//! End-to-end tests, through the binary.

#![cfg(test)]

mod adventureworks;
mod backup;
mod bmecat;
mod cache;
mod company;
mod conventions;
mod crashes;
mod customers;
#[cfg(unix)]
mod databases;
mod dedupe;
mod diff;
mod discounts;
mod documentation;
mod edits;
mod examples;
mod exports;
mod fetch;
mod find;
mod hidden;
mod history;
mod interruptions;
mod matrix_skus;
#[cfg(unix)]
mod nodes;
mod oracles;
mod preflight;
mod press;
#[cfg(unix)]
mod publishing;
mod queue;
mod renames;
mod required;
mod schedules;
mod seeds;
#[cfg(unix)]
mod services;
mod support;
mod tutorial;
mod web_export;
mod widgets;
mod workspace;
mod wrap;
mod xslt;
