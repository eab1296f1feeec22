//! Tests of the query hub against real databases and files.

#![cfg(test)]

mod files;
mod property;
mod servers;
mod support;
