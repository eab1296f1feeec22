//! What all of Galley's HTTP clients share: the certificates that they trust, and their way through a proxy.

mod connector;
mod proxy;
mod reach;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::DefaultResolver;
use url::Url;

pub(crate) use reach::PrivateAddress;
pub use reach::Reach;

pub const UNTRUSTED_REMEDY: &str = "if your company issued the certificate, add its authority to the system's, or name its file in SSL_CERT_FILE";

/// The authorities that the system trusts. A system that has none, such as a bare container, gets the public ones.
static SYSTEM_AUTHORITIES: LazyLock<RootCerts> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    RootCerts::from(found.iter().map(|der| Certificate::from_der(der).to_owned()))
});

/// Returns the settings that every client starts from. `timeout` covers a whole request, including its body.
pub fn client(timeout: Duration) -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .tls_config(tls(RootCerts::WebPki))
        .proxy(None)
        .user_agent(concat!("Galley/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(timeout))
}

/// Returns the settings of a client for one site, with the proxy that the environment names for it.
pub fn client_for(site: &Url, timeout: Duration) -> ConfigBuilder<AgentScope> {
    let proxy = proxy::for_site(site, |name| std::env::var(name).ok());
    if site.scheme() == "http" && proxy.is_none() {
        // Reading the system's certificates takes longer than a request within the company does.
        return client(timeout);
    }
    client(timeout).proxy(proxy).tls_config(tls(SYSTEM_AUTHORITIES.clone()))
}

pub fn agent(settings: ConfigBuilder<AgentScope>, reach: Reach) -> Agent {
    let settings = settings.build();
    let connector = connector::SiteConnector::new(&settings, reach);
    Agent::with_parts(settings, connector, DefaultResolver::default())
}

pub fn tls(trusted: RootCerts) -> TlsConfig {
    TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography()).root_certs(trusted).build()
}

/// Returns the cryptography that the database drivers use. By default rustls would bring a second library, which is
/// slow to compile.
#[expect(deprecated, reason = "ring is deprecated only for having no post-quantum key exchange")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
