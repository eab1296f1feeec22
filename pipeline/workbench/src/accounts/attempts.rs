//! The limits on guessing passwords.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::web::lock;

const WINDOW: Duration = Duration::from_secs(15 * 60);
/// This limit is lower than the next, so that guesses from one machine cannot lock a user out everywhere.
const FOR_A_NAME_FROM_AN_ADDRESS: usize = 5;
const FOR_A_NAME: usize = 25;
const FROM_AN_ADDRESS: usize = 100;
/// This limit bounds the memory. Passwords are hashed one at a time, so there is hardly time for more attempts.
const IN_ALL: usize = 50_000;

/// The recent attempts that have not succeeded, oldest first.
#[derive(Default)]
pub struct Attempts(Mutex<VecDeque<Attempt>>);

struct Attempt {
    name: String,
    address: IpAddr,
    time: Instant,
}

impl Attempts {
    /// Counts an attempt before its password is checked, so that sending many at once gains nothing. The error says
    /// how long to wait.
    pub fn begin(&self, name: &str, address: IpAddr, now: Instant) -> Result<(), Duration> {
        let mut all = lock(&self.0);
        all.retain(|attempt| now.duration_since(attempt.time) < WINDOW);
        let wait = |most: usize, counts: &dyn Fn(&Attempt) -> bool| {
            let blocking = all.iter().rev().filter(|attempt| counts(attempt)).nth(most - 1)?;
            Some(WINDOW - now.duration_since(blocking.time))
        };
        let waits = [
            wait(FOR_A_NAME_FROM_AN_ADDRESS, &|it| it.name == name && it.address == address),
            wait(FOR_A_NAME, &|it| it.name == name),
            wait(FROM_AN_ADDRESS, &|it| it.address == address),
            wait(IN_ALL, &|_| true),
        ];
        waits.into_iter().flatten().max().map_or(Ok(()), Err)?;
        all.push_back(Attempt { name: name.to_owned(), address, time: now });
        Ok(())
    }

    pub fn succeed(&self, name: &str, address: IpAddr) {
        lock(&self.0).retain(|attempt| attempt.name != name || attempt.address != address);
    }
}
