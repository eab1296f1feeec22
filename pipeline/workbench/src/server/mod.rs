//! The server that `galley serve` starts.

mod actions;
mod guard;
mod router;
mod watch;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use galley_init::ExampleFiles;
use galley_intake::start::is_unstarted;
use galley_model::{Diagnostic, Diagnostics};
use galley_project::Progress;

use crate::accounts::{Accounts, Authenticator};
use crate::data::{Examples, sweep_uploads};
use crate::web::{App, Listener};
use guard::Guard;
use watch::Watch;

pub struct ServeOptions {
    pub listen: SocketAddr,
    /// The host names by which the server is reached, besides `localhost` and numeric addresses.
    pub hosts: Vec<String>,
    /// The PEM files for TLS: the certificate with its chain, and its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// A database to use in place of the one in galley.toml.
    pub database: Option<String>,
    /// The examples from which a catalog can be started in an empty folder.
    pub examples: ExampleFiles,
}

/// A server that is bound to its port. It answers requests once `run` is called.
pub struct Server {
    app: Arc<App>,
    guard: Guard,
    watch: Watch,
    listener: Listener,
}

impl Server {
    pub fn open(
        folder: &Path,
        options: ServeOptions,
        progress: Progress,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let app = Arc::new(App::new(folder.to_owned(), options.database.clone()));
        app.state::<Examples>().0.get_or_init(|| options.examples);
        let has_project = !is_unstarted(folder);
        if has_project {
            galley_project::Project::open(folder, None)?;
        } else {
            let remedy = "open the workbench to start one, or name a project's folder with `galley -C DIR`";
            warnings.push(Diagnostic::note("no-project", "this folder has no catalog yet", remedy));
        }
        let authenticator = Authenticator::new(needs_accounts(folder, &options, warnings)?);
        let listener = Listener::bind(options.listen, options.tls.as_ref())?;
        if has_project {
            app.store()?;
        }
        let watch = Watch::begin(&app, progress, warnings);
        let guard = Guard { authenticator, hosts: options.hosts, has_tls: options.tls.is_some() };
        Ok(Self { app, guard, watch, listener })
    }

    pub fn url(&self) -> String {
        self.listener.url()
    }

    /// Answers until the process is interrupted or terminated.
    pub fn run(self) -> Result<(), Diagnostic> {
        let Self { app, guard, watch, listener } = self;
        watch.go_on(app.clone()).map_err(|error| listener.failed(&error))?;
        sweep_uploads(app.clone()).map_err(|error| listener.failed(&error))?;
        listener.serve(router::router(&app, guard))
    }
}

/// Tells whether other machines can reach the server. That is an error unless the project has accounts.
fn needs_accounts(
    folder: &Path,
    options: &ServeOptions,
    warnings: &mut Diagnostics,
) -> Result<bool, Diagnostic> {
    let is_local = options.listen.ip().to_canonical().is_loopback();
    let is_shared = !is_local || !options.hosts.is_empty();
    if Accounts::of(folder).list()?.is_empty() && is_shared {
        let message = "there are no accounts, so anybody who reached the server could change the catalog";
        let remedy = "add one with `galley user add NAME --role admin`, or leave out --listen and --host";
        return Err(Diagnostic::error("no-accounts", message, remedy));
    }
    if !is_local && options.tls.is_none() {
        let remedy = "give --certificate and --key, or listen on 127.0.0.1 behind a proxy that serves TLS";
        warnings.push(Diagnostic::warning("no-tls", "passwords will cross the network unencrypted", remedy));
    }
    Ok(is_shared)
}
