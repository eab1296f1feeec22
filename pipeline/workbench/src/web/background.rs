//! Long work, kept from slowing the requests that people are waiting for.

use galley_model::Diagnostics;

use super::Failure;

/// A request gets three quarters of a core that the two want. Any lower, and other programs would starve the work.
#[cfg(unix)]
const NICENESS: i32 = 5;

/// Runs `work` at a low priority, on threads of its own: it would otherwise fill rayon's, which requests share.
pub fn in_background<T: Send>(
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    // Only Linux gives each thread a priority of its own.
    let start = |_| {
        if cfg!(target_os = "linux") {
            give_way();
        }
    };
    let threads = rayon::ThreadPoolBuilder::new().start_handler(start).build();
    threads.map_err(|error| Failure::fault(error).diagnostics)?.install(work)
}

/// Lowers the priority of this thread, and of those that it starts.
pub fn give_way() {
    // The work is still right at the usual priority.
    #[cfg(unix)]
    let _ = rustix::process::nice(NICENESS);
}
