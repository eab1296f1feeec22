//! The way to a PostgreSQL server, for the store, the queue and sources alike.
//!
//! sqlx cannot check certificates as PostgreSQL's own client does: it refuses those that PostgreSQL's manual makes,
//! and it trusts the public authorities besides those of `sslrootcert`. It also takes no connection that is made for
//! it. Galley therefore makes the TLS connection itself, by the rules in `tls`, and lets sqlx use it through a `relay`.

mod certificate;
mod relay;
mod tls;
mod verifier;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Error};
use url::Url;

use tls::TlsSettings;

/// The remedy for a connection that failed because of TLS.
pub const TLS_REMEDY: &str = "check `sslmode`, and that `sslrootcert` names the certificate of whoever issued the \
    server's; see docs/integrations/network.md";

#[derive(Clone)]
pub struct PostgresServer {
    options: PgConnectOptions,
    /// The address to connect to, if it is given apart from the host's name.
    host_address: Option<String>,
    tls: TlsSettings,
}

impl PostgresServer {
    /// Reads a `postgres://` URL. The variables of PostgreSQL's own client fill in what it leaves out.
    pub fn parse(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        let setting = |keys: &[&str], variable: &str| {
            let given = url.query_pairs().filter(|(key, _)| keys.contains(&key.as_ref())).last();
            let given = given.map(|(_, value)| value.into_owned());
            given.or_else(|| std::env::var(variable).ok()).filter(|value| !value.is_empty())
        };
        let tls = TlsSettings::new(
            setting(&["sslmode", "ssl-mode"], "PGSSLMODE").map(|mode| mode.parse()).transpose().ok()?,
            setting(&["sslrootcert", "ssl-root-cert", "ssl-ca"], "PGSSLROOTCERT"),
            setting(&["sslcert", "ssl-cert"], "PGSSLCERT"),
            setting(&["sslkey", "ssl-key"], "PGSSLKEY"),
        );
        // PgBouncer refuses `extra_float_digits`. It also gives each transaction any of its connections, which would
        // not know the statements that were prepared earlier.
        let options =
            PgConnectOptions::from_url(&url).ok()?.extra_float_digits(None).statement_cache_capacity(0);
        let options = options.application_name(relay::APPLICATION).ssl_mode(PgSslMode::Disable);
        let host_address = setting(&["hostaddr"], "PGHOSTADDR");
        Some(Self { options: options.disable_statement_logging(), host_address, tls })
    }

    /// The address without a user or password.
    pub fn shown(&self) -> String {
        let options = &self.options;
        let database = options.get_database().unwrap_or(options.get_username());
        format!("postgres://{}:{}/{database}", options.get_host(), options.get_port())
    }

    /// Returns the options with which sqlx can connect, for as long as the current runtime lasts.
    pub async fn reach(&self) -> Result<PgConnectOptions, Error> {
        let options = self.options.clone();
        if options.get_socket().is_some() || options.get_host().starts_with('/') {
            return Ok(options);
        }
        let name = options.get_host().trim_matches(['[', ']']);
        let address = (self.host_address.as_deref().unwrap_or(name).to_owned(), options.get_port());
        let Some(route) = self.tls.route(name, address)? else { return Ok(options) };
        match route.connect().await? {
            Some(first) => relay::start(options, route, first).await,
            None if self.tls.is_required() => Err(Error::Tls("the server does not offer TLS".into())),
            None => Ok(options),
        }
    }
}
