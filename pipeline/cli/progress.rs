//! A progress bar on standard error. It is drawn only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};

const STEPS: u64 = 1000;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:28!} [{bar:30}] {percent:>3}% {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        Self(ProgressBar::new(STEPS).with_style(style))
    }

    pub fn show(&self, task: &str, share: f32) {
        let position = (share * STEPS as f32) as u64;
        if self.0.is_hidden() || (position > 0 && position == self.0.position()) {
            return;
        }
        self.0.set_position(position);
        self.0.set_message(task.to_owned());
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
