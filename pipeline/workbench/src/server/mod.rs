//! `galley serve`: listening, and stopping.

mod guard;
mod router;
mod watch;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use axum_server::Handle;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use galley_model::{Diagnostic, Diagnostics, Place};
use galley_runs::Progress;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::accounts::{Accounts, Door};
use crate::web::App;
use guard::Guard;
use watch::Watch;

/// How long a client has to send a request's head, and again its body.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long the requests under way have when the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

pub struct ServeOptions {
    pub listen: SocketAddr,
    /// The names by which it is reached, besides `localhost` and numeric addresses.
    pub hosts: Vec<String>,
    /// PEM files: the certificate with its chain, and its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// Overrides the setting of that name.
    pub database: Option<String>,
}

/// A server that has its port, and answers once it is run.
pub struct Server {
    app: Arc<App>,
    guard: Guard,
    watch: Watch,
    listener: TcpListener,
    address: SocketAddr,
    tls: Option<RustlsConfig>,
}

impl Server {
    pub fn open(
        folder: &Path,
        options: ServeOptions,
        progress: Progress,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let app = Arc::new(App::new(folder.to_owned(), options.database.clone()));
        galley_runs::Project::open(folder, None)?;
        let door = Door::new(needs_accounts(folder, &options, warnings)?);
        let tls = options.tls.as_ref().map(|(certificate, key)| tls(certificate, key)).transpose()?;
        let bound = TcpListener::bind(options.listen).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        });
        let (address, listener) = bound.map_err(|error| cannot_listen(options.listen, &error))?;
        app.store()?;
        let watch = Watch::begin(&app, progress, warnings);
        let guard = Guard { door, hosts: options.hosts, has_tls: tls.is_some() };
        Ok(Self { app, guard, watch, listener, address, tls })
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// Answers until the process is interrupted or terminated.
    pub fn run(self) -> Result<(), Diagnostic> {
        let Self { app, guard, watch, listener, address, tls } = self;
        let failed = |error: io::Error| cannot_listen(address, &error);
        watch.go_on(app.clone()).map_err(failed)?;
        let service = router::router(&app, guard).into_make_service_with_connect_info::<SocketAddr>();
        let runtime = tokio::runtime::Runtime::new().map_err(failed)?;
        let served = runtime.block_on(async {
            let handle = Handle::new();
            let server =
                axum_server::from_tcp(listener)?.handle(handle.clone()).first_request_timeout(PATIENCE);
            // Without it, an answer that is sent in two pieces waits 40 ms for the first to be acknowledged.
            let server = server.acceptor(axum_server::accept::NoDelayAcceptor::new());
            tokio::spawn(async move {
                if stop_signal().await.is_ok() {
                    handle.graceful_shutdown(Some(GRACE));
                }
            });
            match tls {
                Some(tls) => {
                    server.map(|inner| RustlsAcceptor::new(tls).acceptor(inner)).serve(service).await
                }
                None => server.serve(service).await,
            }
        });
        runtime.shutdown_background();
        served.map_err(failed)
    }
}

/// Whether other machines can reach the server, which is refused until there are accounts.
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

fn tls(certificate: &Path, key: &Path) -> Result<RustlsConfig, Diagnostic> {
    let read = |path: &Path| fs::read(path).map_err(|error| Diagnostic::io("read", path.display(), &error));
    let invalid = |path: &Path, message: String| {
        let remedy =
            "give PEM files: the certificate followed by its chain, and its key without a passphrase";
        Diagnostic::error("invalid-certificate", message, remedy).at(Place::file(path.display().to_string()))
    };
    let chain = CertificateDer::pem_slice_iter(&read(certificate)?).collect::<Result<Vec<_>, _>>();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| invalid(certificate, "it holds no certificate".into()))?;
    let secret =
        PrivateKeyDer::from_pem_slice(&read(key)?).map_err(|_| invalid(key, "it holds no key".into()))?;
    let config = rustls::ServerConfig::builder_with_provider(galley_sources::http::cryptography())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret))
        .map_err(|error| invalid(key, format!("cannot use it with the certificate: {error}")))?;
    Ok(RustlsConfig::from_config(Arc::new(config)))
}

fn cannot_listen(address: SocketAddr, error: &io::Error) -> Diagnostic {
    let remedy = "stop the program that has the port, or give another with --listen";
    Diagnostic::error("cannot-listen", format!("cannot listen on {address}: {error}"), remedy)
}

#[cfg(unix)]
async fn stop_signal() -> io::Result<()> {
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn stop_signal() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}
