//! `galley images`.

use std::io::{self, Write};
use std::time::Duration;

use clap::{Args, Subcommand};
use galley_fetch::{FetchOptions, Fetched};

use crate::describe::{Describe, counted};
use crate::export::LoadFlags;

const MAX_DELAY: f64 = 3600.0;

#[derive(Subcommand)]
pub enum Images {
    /// Download the pictures that the data names by address, and those that have changed
    Fetch(FetchArguments),
}

#[derive(Args)]
pub struct FetchArguments {
    /// Do not ask whether the pictures that are there have changed
    #[arg(long)]
    new: bool,
    /// The most pictures to ask for; the next run goes on with the rest
    #[arg(long, value_name = "N", default_value_t = galley_fetch::USUAL_LIMIT)]
    limit: usize,
    /// The pause between two requests to one site
    #[arg(long, value_name = "SECONDS", default_value = "0.25", value_parser = seconds)]
    delay: Duration,
    /// Also fetch from this machine and from private networks
    #[arg(long)]
    allow_private: bool,
    #[command(flatten)]
    loading: LoadFlags,
}

impl FetchArguments {
    pub fn options(&self) -> FetchOptions {
        let Self { new: only_new, limit, delay, allow_private, .. } = *self;
        FetchOptions { loading: self.loading.loading(), allow_private, only_new, limit, delay }
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_DELAY).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("give a number from 0 to {MAX_DELAY}, such as 0.5"))
}

impl Describe for Fetched {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.addresses == 0 {
            return writeln!(out, "The data names no picture by address");
        }
        let counts = [
            (self.new, "new"),
            (self.changed, "changed"),
            (self.unchanged, "unchanged"),
            (self.own, "of your own"),
            (self.not_checked, "there already"),
            (self.failed, "failed"),
            (self.left, "past the limit, for the next run"),
        ];
        let counts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        writeln!(
            out,
            "{} by address: {}",
            counted(self.addresses, "picture"),
            Vec::from_iter(counts).join(", ")
        )
    }
}
