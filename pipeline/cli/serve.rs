//! `galley serve`.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use galley_workbench::{ServeOptions, Server};
use serde::Serialize;

use crate::describe::Describe;
use crate::print::Printer;

const PORT: u16 = 4747;

#[derive(Args)]
pub struct ServeArguments {
    /// The address and port; any address but this machine's own needs accounts
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:4747", value_parser = address::<PORT>)]
    listen: SocketAddr,
    /// A name by which browsers reach the server; may be repeated
    #[arg(long = "host", value_name = "NAME", value_parser = host)]
    hosts: Vec<String>,
    /// Serve TLS with this certificate and its chain, in PEM
    #[arg(long, value_name = "FILE", requires = "key")]
    certificate: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    key: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listening {
    url: String,
}

/// Prints the address that the server listens on, and then serves.
pub fn serve(
    folder: &Path,
    database: Option<String>,
    arguments: ServeArguments,
    printer: Printer,
) -> ExitCode {
    let ServeArguments { listen, hosts, certificate, key } = arguments;
    let options =
        ServeOptions { listen, hosts, tls: certificate.zip(key), database, examples: crate::init::EXAMPLES };
    let mut server = None;
    let status = printer.run(|progress, warnings| {
        Ok(Listening { url: server.insert(Server::open(folder, options, progress, warnings)?).url() })
    });
    match server.map(Server::run) {
        Some(Err(problem)) => printer.refuse(problem),
        _ => status,
    }
}

impl Describe for Listening {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "The workbench is at {} until you press Ctrl+C.", self.url)
    }
}

pub fn address<const PORT: u16>(text: &str) -> Result<SocketAddr, String> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    let only_address = || text.parse::<IpAddr>().map(|address| (address, PORT).into());
    let only_port = || text.parse::<u16>().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let address = text.parse().or_else(|_| only_address()).or_else(|_| only_port());
    address.map_err(|_| format!("write a numeric address, a port or both, such as 0.0.0.0:{PORT}"))
}

fn host(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
    is_name.then(|| text.to_owned()).ok_or("write only the name, in ASCII, such as catalog.example.com")
}
