//! Tests of queries against real databases and files.

#![cfg(test)]

mod decimals;
mod entities;
mod files;
mod fragments;
mod property;
#[path = "../galley/seeds.rs"]
mod seeds;
mod servers;
mod support;
mod values;
