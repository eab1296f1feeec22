//! Limits the memory that decoded pictures take at one time, however many threads decode them.

use std::sync::{Condvar, Mutex, PoisonError};

use galley_model::lock;

/// The bytes that all threads together may reserve. A picture that needs more is decoded alone.
const BUDGET: u64 = 256 << 20;

static RESERVED: Mutex<u64> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

/// A share of the budget, which is given back when it is dropped. Its holder must not ask for another.
pub struct Reservation(u64);

impl Reservation {
    /// Waits until the budget has room for this many bytes.
    pub fn new(bytes: u64) -> Self {
        let bytes = bytes.min(BUDGET);
        let waited = RELEASED.wait_while(lock(&RESERVED), |reserved| *reserved + bytes > BUDGET);
        *waited.unwrap_or_else(PoisonError::into_inner) += bytes;
        Self(bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        *lock(&RESERVED) -= self.0;
        RELEASED.notify_all();
    }
}
