//! Database servers that a test has to itself, and so may stop.

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::services::wait_for;
use crate::support::succeed;

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn is_root() -> bool {
    succeed(Command::new("id").arg("-u")).trim() == "0"
}

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
}

impl Postgres {
    fn empty() -> Self {
        let server = Self { folder: TempDir::new().unwrap(), port: free_port() };
        if is_root() {
            succeed(Command::new("chown").arg("postgres").arg(server.folder.path()));
        }
        server
    }

    pub fn start() -> Self {
        let server = Self::empty();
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

    /// A server that follows this one by streaming replication.
    pub fn standby(&self) -> Self {
        let standby = Self::empty();
        succeed(standby.tool("pg_basebackup").args(["-R", "-c", "fast", "--no-sync", "-d", &self.url()]));
        standby.resume();
        standby
    }

    pub fn url(&self) -> String {
        Self::url_at(self.port)
    }

    pub fn url_at(port: u16) -> String {
        format!("postgres://galley@127.0.0.1:{port}/postgres")
    }

    /// Runs a statement and returns its rows, with `|` between their values.
    pub fn sql(&self, sql: &str) -> String {
        succeed(self.psql().args(["-v", "ON_ERROR_STOP=1", "-c", sql])).trim().to_owned()
    }

    /// Puts a file in the server's data folder, which only the server may read.
    pub fn write(&self, name: &str, content: &str) {
        let path = self.folder.path().join("data").join(name);
        fs::write(&path, content).unwrap();
        succeed(Command::new("chmod").arg("600").arg(&path));
        if is_root() {
            succeed(Command::new("chown").arg("postgres").arg(&path));
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// Stops the server as a crash would, without a clean shutdown.
    pub fn halt(&self) {
        succeed(self.tool("pg_ctl").args(["-m", "immediate", "stop"]));
    }

    pub fn resume(&self) {
        let options =
            format!("-p {} -h 127.0.0.1 -k '' -c fsync=off -c max_prepared_transactions=10", self.port);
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

/// A MariaDB server for one test, with the database `shop`.
pub struct Mariadb {
    folder: TempDir,
    pub port: u16,
    process: Option<Child>,
}

impl Mariadb {
    pub fn start() -> Self {
        let mut server = Self { folder: TempDir::new().unwrap(), port: free_port(), process: None };
        succeed(
            server
                .tool("mariadb-install-db")
                .args(["--auth-root-authentication-method=normal", "--skip-test-db"]),
        );
        server.resume();
        succeed(server.client().args(["-e", "CREATE DATABASE shop CHARACTER SET utf8mb4"]));
        server
    }

    pub fn url_at(port: u16) -> String {
        format!("mysql://root@127.0.0.1:{port}/shop?ssl-mode=disabled")
    }

    pub fn halt(&mut self) {
        let _ = self.process.take().map(|mut process| process.kill().and_then(|()| process.wait()));
    }

    pub fn resume(&mut self) {
        let mut server = self.tool("/usr/sbin/mariadbd");
        server.args(["--bind-address=127.0.0.1", &format!("--port={}", self.port), "--socket=socket"]);
        self.process = Some(server.stderr(Stdio::null()).spawn().unwrap());
        wait_for("MariaDB", || {
            self.client().args(["-e", "DO 1"]).output().unwrap().status.success().then_some(())
        });
    }

    /// Runs a statement and returns its rows, with `|` between their values.
    pub fn sql(&self, sql: &str) -> String {
        succeed(self.client().args(["-NBr", "shop", "-e", sql])).trim().replace('\t', "|")
    }

    fn client(&self) -> Command {
        let mut command = Command::new("mariadb");
        command.args(["--no-defaults", "--default-character-set=utf8mb4", "-uroot", "-h127.0.0.1"]);
        command.arg(format!("-P{}", self.port));
        command
    }

    fn tool(&self, name: &str) -> Command {
        let (mut command, user) = (Command::new(name), succeed(Command::new("id").arg("-un")));
        command.args(["--no-defaults", &format!("--user={}", user.trim()), "--innodb-log-file-size=8M"]);
        command.arg(format!("--datadir={}", self.folder.path().join("data").display()));
        // A server that starts removes the temporary tables that it finds, even another's.
        command.arg(format!("--tmpdir={}", self.folder.path().display()));
        command
    }
}

impl Drop for Mariadb {
    fn drop(&mut self) {
        self.halt();
    }
}
