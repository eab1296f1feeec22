//! Processes that run beside a test: Galley's own, and a PostgreSQL server that it may stop.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempDir};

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

pub fn is_root() -> bool {
    succeed(Command::new("id").arg("-u")).trim() == "0"
}

pub struct Postgres {
    folder: TempDir,
    port: u16,
}

impl Postgres {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { folder: TempDir::new().unwrap(), port };
        if is_root() {
            succeed(Command::new("chown").arg("postgres").arg(server.folder.path()));
        }
        succeed(server.tool("initdb").args([
            "-U",
            "galley",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]));
        server.resume();
        server
    }

    pub fn url(&self) -> String {
        format!("postgres://galley@127.0.0.1:{}/postgres", self.port)
    }

    /// As a crash would: nothing is told, and nothing is written.
    pub fn halt(&self) {
        succeed(self.tool("pg_ctl").args(["-m", "immediate", "stop"]));
    }

    pub fn resume(&self) {
        let options = format!("-p {} -h 127.0.0.1 -k '' -c fsync=off", self.port);
        succeed(self.tool("pg_ctl").args(["-w", "-t", "200", "-l", "log", "-o", &options, "start"]));
    }

    pub fn psql(&self) -> Command {
        let mut command = Command::new(program("psql"));
        command.args(["-XAtq", &self.url()]);
        command
    }

    /// PostgreSQL refuses to run as root.
    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(if is_root() { "runuser" } else { "env" });
        command.args(if is_root() { &["-u", "postgres", "--"][..] } else { &[] });
        command.arg(program(name)).args(["-D", "data"]).current_dir(self.folder.path());
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.tool("pg_ctl").args(["-m", "immediate", "stop"]).output();
    }
}

fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    versions.map(|version| version.path().join("bin").join(name)).max().unwrap_or_else(|| name.into())
}
