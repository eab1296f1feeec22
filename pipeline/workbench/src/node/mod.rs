//! The HTTP server that `galley node` starts. What it serves is in `galley_federation`.

mod endpoint;
mod endpoints;
mod router;
mod snapshots;
mod stream;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use galley_federation::node::{Directory, Publisher, VisitedSources};
use galley_model::{Diagnostic, Diagnostics};
use galley_project::Project;
use serde::Serialize;

use crate::accounts::secret;
use crate::web::Listener;
use snapshots::Snapshots;

/// A node that is bound to its port. It answers requests once `run` is called.
pub struct Node {
    node: NodeState,
    listener: Listener,
}

/// The state that lasts from one request to the next. It has no settings, because each request reads them anew.
struct NodeState {
    folder: PathBuf,
    /// The store that the command line names in place of that of the settings.
    database: Option<String>,
    has_tls: bool,
    snapshots: Snapshots,
    directory: Directory,
}

#[derive(Serialize)]
pub struct NodeToken {
    pub token: String,
    /// The token's digest, which is what the node's settings hold.
    pub sha256: String,
}

impl NodeToken {
    pub fn new() -> Result<Self, Diagnostic> {
        secret::token().map(|token| Self { sha256: secret::digest(&token), token })
    }
}

impl Node {
    /// Checks the settings, and binds the port. For TLS, `tls` names the certificate with its chain, and its key.
    pub fn open(
        folder: &Path,
        listen: SocketAddr,
        tls: Option<(PathBuf, PathBuf)>,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        check(Project::open(folder, None)?)?;
        if tls.is_none() && !listen.ip().to_canonical().is_loopback() {
            let remedy =
                "give --certificate and --key, or listen on 127.0.0.1 behind a proxy that serves TLS";
            warnings.push(Diagnostic::warning(
                "no-tls",
                "tokens and rows will cross the network unencrypted",
                remedy,
            ));
        }
        let (snapshots, directory) = Default::default();
        let node = NodeState {
            folder: folder.to_owned(),
            database: None,
            has_tls: tls.is_some(),
            snapshots,
            directory,
        };
        Ok(Self { node, listener: Listener::bind(listen, tls.as_ref())? })
    }

    /// Makes the source `galley` read another store than that of the settings, if one is given.
    #[must_use]
    pub fn with_database(mut self, database: Option<String>) -> Self {
        self.node.database = database;
        self
    }

    pub fn url(&self) -> String {
        self.listener.url()
    }

    /// Answers until the process is interrupted or terminated.
    pub fn run(self) -> Result<(), Diagnostic> {
        self.listener.serve(router::router(self.node))
    }
}

/// Checks the node's settings. It opens no source, since a node has to start even while its database is down.
fn check(Project { folder, settings, .. }: Project) -> Result<(), Diagnostics> {
    let (node, mut problems) = (&settings.node, Diagnostics::default());
    let mut lacks = |what: &str, remedy: &str| {
        let problem = Diagnostic::error("invalid-setting", format!("the node {what}"), remedy);
        problems.push(settings.locate(problem, &["node"]));
    };
    if node.sources.is_empty()
        && node.wrappers.is_empty()
        && node.reports.is_empty()
        && node.directory.is_empty()
    {
        lacks(
            "publishes nothing",
            "list `sources`, `wrappers` or `reports` under `[node]`; see docs/integrations/nodes.md",
        );
    }
    if node.tokens.is_empty() {
        lacks("has no tokens, so nobody could ask it", "make one with `galley node token NAME`");
    }
    Publisher::new(folder, settings, VisitedSources::default()).catalog(&mut problems);
    problems.or(())
}
