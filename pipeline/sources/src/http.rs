//! What all of Galley's HTTP requests have in common.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

/// The start of every client's settings. `timeout` covers a whole request, its body included.
pub fn client(timeout: Duration) -> ConfigBuilder<AgentScope> {
    // The cryptography that the database drivers use. Left to itself, ureq would bring a second library.
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .user_agent(concat!("Galley/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(timeout))
}
