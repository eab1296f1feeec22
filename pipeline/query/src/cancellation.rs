//! Stops a query whose answer nobody waits for any more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use galley_model::Diagnostic;

use crate::Result;

/// A flag that one thread sets and the threads of a query look at. Its clones share it.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Returns a function that tells whether the query has been cancelled, for code that does not know this type.
    pub fn watcher(&self) -> impl Fn() -> bool + Send + use<> {
        let flag = self.0.clone();
        move || flag.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.0.load(Ordering::Relaxed) {
            true => Err(Diagnostic::error("query-failed", "the query was stopped", "run it again")),
            false => Ok(()),
        }
    }
}
