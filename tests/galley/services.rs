//! Galley's own processes, beside a test.

use std::fs::{self, File};
use std::process::{Child, Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::support::{Project, succeed};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(240);

pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(found) = found() {
            return found;
        }
        sleep(Duration::from_millis(5));
    }
    panic!("waited in vain for {what}");
}

/// A `galley` in the background, which is killed when this is dropped.
pub struct Running {
    child: Child,
    log: NamedTempFile,
}

impl Running {
    pub fn start(project: &Project, arguments: &str) -> Self {
        let log = NamedTempFile::new().unwrap();
        let out = || File::options().append(true).open(log.path()).unwrap();
        Self { child: project.command(arguments).stdout(out()).stderr(out()).spawn().unwrap(), log }
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into_owned()
    }

    pub fn await_line(&mut self, text: &str, times: usize) {
        wait_for(text, || {
            let has_ended = self.has_ended();
            let is_there = self.log().matches(text).count() >= times;
            assert!(is_there || !has_ended, "it ended without saying `{text}`:\n{}", self.log());
            is_there.then_some(())
        });
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn signal(&self, name: &str) {
        succeed(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.child.id())));
    }

    pub fn end(&mut self) -> ExitStatus {
        wait_for("the process to end", || self.child.try_wait().unwrap())
    }

    pub fn succeed(&mut self) {
        assert!(self.end().success(), "{}", self.log());
    }

    pub fn stop(&mut self) {
        self.signal("TERM");
        self.succeed();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
