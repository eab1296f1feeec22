//! Makes a TLS connection to PostgreSQL, with the meaning that its own client gives to `sslmode` and `sslrootcert`.

use std::fmt::Display;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, RootCertStore};
use sqlx::Error;
use sqlx::postgres::PgSslMode;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::verifier::{Trust, Verifier};

pub type Stream = tokio_rustls::client::TlsStream<TcpStream>;

/// The message with which a client asks for TLS: its length, and its code.
const TLS_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xD2, 0x16, 0x2F];
/// The value of `sslrootcert` that stands for the system's authorities.
const SYSTEM: &str = "system";

/// The certificates and the key are each the name of a PEM file, or the text of one.
#[derive(Clone)]
pub struct TlsSettings {
    mode: PgSslMode,
    authorities: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
}

/// All that it takes to connect to one server.
#[derive(Clone)]
pub struct Route {
    address: (String, u16),
    name: ServerName<'static>,
    connector: TlsConnector,
}

impl TlsSettings {
    pub fn new(
        mode: Option<PgSslMode>,
        authorities: Option<String>,
        certificate: Option<String>,
        key: Option<String>,
    ) -> Self {
        let mode = match (mode, authorities.as_deref()) {
            // Anyone can get a certificate from a public authority, so only the name in it proves anything.
            (_, Some(SYSTEM)) => PgSslMode::VerifyFull,
            (Some(PgSslMode::Require), Some(_)) => PgSslMode::VerifyCa,
            (mode, _) => mode.unwrap_or(PgSslMode::Prefer),
        };
        Self { mode, authorities: authorities.filter(|it| it != SYSTEM), certificate, key }
    }

    pub fn is_required(&self) -> bool {
        matches!(self.mode, PgSslMode::Require | PgSslMode::VerifyCa | PgSslMode::VerifyFull)
    }

    /// Gives None if TLS is not to be tried.
    pub fn route(&self, name: &str, address: (String, u16)) -> Result<Option<Route>, Error> {
        let trust = match self.mode {
            PgSslMode::Disable | PgSslMode::Allow => return Ok(None),
            PgSslMode::Prefer | PgSslMode::Require => None,
            PgSslMode::VerifyCa | PgSslMode::VerifyFull => Some(self.trust()?),
        };
        #[expect(deprecated, reason = "ring is deprecated only for having no post-quantum key exchange")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier { trust, algorithms: provider.signature_verification_algorithms };
        let settings =
            ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let settings =
            settings.map_err(failure)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let settings = match (&self.certificate, &self.key) {
            (Some(certificate), Some(key)) => {
                let key = read::<PrivateKeyDer>("sslkey", key)?.swap_remove(0);
                let key = provider.key_provider.load_private_key(key).map_err(failure)?;
                let identity = CertifiedKey::new(read("sslcert", certificate)?, key);
                settings.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))
            }
            (None, None) => settings.with_no_client_auth(),
            _ => return Err(failure("`sslcert` and `sslkey` have to be given together")),
        };
        let name = ServerName::try_from(name.to_owned()).map_err(failure)?;
        Ok(Some(Route { address, name, connector: Arc::new(settings).into() }))
    }

    fn trust(&self) -> Result<Trust, Error> {
        let own: Vec<CertificateDer> =
            self.authorities.as_ref().map_or(Ok(Vec::new()), |it| read("sslrootcert", it))?;
        let mut roots = RootCertStore::empty();
        if own.is_empty() {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        roots.add_parsable_certificates(own.iter().cloned());
        Ok(Trust { roots, own, checks_name: matches!(self.mode, PgSslMode::VerifyFull) })
    }
}

impl Route {
    /// Gives None if the server does not offer TLS.
    pub async fn connect(&self) -> Result<Option<Stream>, Error> {
        let mut stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        stream.write_all(&TLS_REQUEST).await?;
        match stream.read_u8().await? {
            b'S' => self.connector.connect(self.name.clone(), stream).await.map(Some).map_err(refusal),
            b'N' => Ok(None),
            _ => Err(Error::Protocol("the server does not answer as PostgreSQL does".to_owned())),
        }
    }
}

/// Reads at least one certificate or key.
fn read<T: PemObject>(setting: &str, given: &str) -> Result<Vec<T>, Error> {
    let found = if given.contains("-----BEGIN") {
        T::pem_slice_iter(given.as_bytes()).collect()
    } else {
        T::pem_file_iter(given).and_then(Iterator::collect::<Result<Vec<T>, _>>)
    };
    match found {
        Ok(found) if !found.is_empty() => Ok(found),
        Ok(_) => Err(failure(format!("`{setting}` is no PEM file of the right kind"))),
        Err(error) => Err(failure(format!("`{setting}` cannot be read: {error}"))),
    }
}

/// Says in plain words why a handshake failed.
fn refusal(error: std::io::Error) -> Error {
    use CertificateError::*;
    let fault = match error.get_ref().and_then(|it| it.downcast_ref()) {
        None => return Error::Io(error),
        Some(rustls::Error::InvalidCertificate(fault)) => fault,
        Some(other) => return failure(format!("the TLS handshake failed: {other}")),
    };
    failure(match fault {
        UnknownIssuer | BadSignature => "the server's certificate is not from a trusted authority".to_owned(),
        NotValidForName | NotValidForNameContext { .. } => {
            "the server's certificate is for another host".to_owned()
        }
        Expired | ExpiredContext { .. } => {
            "the server's certificate has expired, or is not valid yet".to_owned()
        }
        other => format!("the server's certificate is refused: {other}"),
    })
}

fn failure(cause: impl Display) -> Error {
    Error::Tls(cause.to_string().into())
}
