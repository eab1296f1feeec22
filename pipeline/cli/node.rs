//! `galley node`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Subcommand};
use galley_workbench::{Node, NodeToken};
use serde::Serialize;

use crate::describe::Describe;
use crate::print::Printer;

const PORT: u16 = 4748;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct NodeArguments {
    /// The address and port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:4748", value_parser = crate::serve::address::<PORT>)]
    listen: SocketAddr,
    /// Serve TLS with this certificate and its chain, in PEM
    #[arg(long, value_name = "FILE", requires = "key")]
    certificate: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    key: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<NodeCommand>,
}

#[derive(Subcommand)]
enum NodeCommand {
    /// Make a token, and print it with the lines that a node's galley.toml needs for it
    Token {
        /// What the node's log calls its holder
        #[arg(value_parser = token_name)]
        name: String,
        /// A writer may also write back, and an admin have the node run queries as well
        #[arg(long, value_name = "R", default_value = "reader", value_parser = ["reader", "writer", "admin"])]
        role: String,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Started {
    Listening {
        url: String,
    },
    Token {
        name: String,
        role: String,
        #[serde(flatten)]
        made: NodeToken,
    },
}

/// Prints the address that the node listens on, and then serves.
pub fn node(folder: &Path, database: Option<String>, arguments: NodeArguments, printer: Printer) -> ExitCode {
    let NodeArguments { listen, certificate, key, command } = arguments;
    if let Some(NodeCommand::Token { name, role }) = command {
        return printer.run(|_, _| Ok(Started::Token { name, role, made: NodeToken::new()? }));
    }
    let mut node = None;
    let status = printer.run(|_, warnings| {
        Ok(Started::Listening {
            url: node
                .insert(Node::open(folder, listen, certificate.zip(key), warnings)?.with_database(database))
                .url(),
        })
    });
    match node.map(Node::run) {
        Some(Err(problem)) => printer.refuse(problem),
        _ => status,
    }
}

impl Describe for Started {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Listening { url } => writeln!(out, "The node is at {url} until you press Ctrl+C."),
            Self::Token { name, role, made: NodeToken { token, sha256 } } => {
                writeln!(out, "Give this token to its holder. It is not shown again:\n\n{token}\n")?;
                writeln!(out, "Add this to the galley.toml of each node that is to accept it:\n")?;
                writeln!(out, "[node.tokens.{name}]\nsha256 = \"{sha256}\"\nrole = \"{role}\"")
            }
        }
    }
}

fn token_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_name.then(|| text.to_owned()).ok_or("use ASCII letters, digits, `-` and `_`")
}
