//! Runs builds: on command, on a schedule, or through a queue of workers.
//!
//! `build/stages.rs` lists the stages 0 to 10 in their order. `check`, `show` and `proof` are the commands of those
//! names, which run only a part of a build.

mod build;
mod check;
mod outputs;
mod proof;
mod report;
pub mod schedule;
mod service;
mod show;
mod worker;

pub use build::{BuildOptions, build, finish_publishing, is_about_customers};
pub use check::check;
pub use proof::{ProofOptions, ProofReport, proof};
pub use report::{CustomerReport, Outcome, Report};
pub use service::Log;
pub use show::{Shown, show};
pub use worker::run_worker;
