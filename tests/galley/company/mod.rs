//! Galley inside a company: its own certificate authority, its proxy, and its database servers.

#[cfg(unix)]
mod postgres;
mod web;

use std::process::Command;

use crate::support::{Project, succeed};

/// A command that takes no proxy and no certificates from the machine's environment.
pub fn isolated(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    for (name, _) in std::env::vars() {
        let upper = name.to_uppercase();
        if upper.ends_with("_PROXY") || upper.starts_with("SSL_CERT_") || upper.starts_with("PGSSL") {
            command.env_remove(name);
        }
    }
    command
}

/// All that a command prints.
fn said(command: &mut Command) -> String {
    let output = command.output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// A folder with two authorities, `root` and `other`, each as NAME.crt and NAME.key.
fn authorities() -> Project {
    let folder = Project::empty();
    for name in ["root", "other"] {
        // Both have one name, so that only the signature tells them apart.
        openssl(
            &folder,
            &format!("req -new -x509 -nodes -subj /CN=Company -out {name}.crt -keyout {name}.key"),
        );
    }
    folder
}

/// Has `root` issue NAME.crt. Without extensions it is of X.509 version 1, as in PostgreSQL's manual.
fn issue(folder: &Project, name: &str, common_name: &str, days: i32, extensions: &str) {
    openssl(folder, &format!("req -new -nodes -subj /CN={common_name} -out request -keyout {name}.key"));
    folder.write("extensions", extensions);
    let extensions = if extensions.is_empty() { "" } else { "-extfile extensions" };
    let signer = "-CA root.crt -CAkey root.key -CAcreateserial";
    openssl(
        folder,
        &format!("x509 -req -in request -text -days {days} {signer} {extensions} -out {name}.crt"),
    );
}

fn openssl(folder: &Project, arguments: &str) -> String {
    succeed(Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder.path("")))
}
