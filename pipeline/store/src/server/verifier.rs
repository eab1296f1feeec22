//! Checks a PostgreSQL server's certificate.
//!
//! rustls checks all that it can read. It refuses three things that PostgreSQL's manual makes and its client accepts,
//! so they are checked here: a self-signed certificate that is its own authority, a certificate of X.509 version 1, and
//! a host that only the common name gives. All three count only with the user's own `sslrootcert`.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::certificate::{ALTERNATIVE_NAMES, Certificate, NAME_CONSTRAINTS, PublicKey};

#[derive(Debug)]
pub struct Verifier {
    /// None if the connection is only to be encrypted.
    pub trust: Option<Trust>,
    pub algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
pub struct Trust {
    pub roots: RootCertStore,
    /// The certificates of `sslrootcert`. It is empty if the roots are the system's.
    pub own: Vec<CertificateDer<'static>>,
    pub checks_name: bool,
}

impl Trust {
    fn check_issuer(
        &self,
        der: &CertificateDer,
        intermediates: &[CertificateDer],
        now: UnixTime,
        algorithms: &WebPkiSupportedAlgorithms,
    ) -> Result<(), Error> {
        let certificate = parse(der)?;
        let is_listed = self.own.iter().any(|own| own == der);
        if !is_listed && !certificate.is_version_1 {
            let parsed = ParsedCertificate::try_from(der)?;
            return verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                intermediates,
                now,
                algorithms.all,
            );
        }
        let issuers = self.roots.roots.iter().filter(|root| {
            !self.own.is_empty()
                && root.name_constraints.is_none()
                && root.subject.as_ref() == certificate.issuer
        });
        let mut keys = issuers.filter_map(|root| PublicKey::parse(&root.subject_public_key_info));
        if !is_listed && !keys.any(|key| certificate.is_signed_by(&key, algorithms.all)) {
            return Err(CertificateError::UnknownIssuer.into());
        }
        if certificate.is_valid_at(now) { Ok(()) } else { Err(CertificateError::Expired.into()) }
    }

    fn check_name(
        &self,
        der: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
    ) -> Result<(), Error> {
        let certificate = parse(der)?;
        // An authority's limits on names are checked only against alternative names.
        let mut authorities = self.own.iter().chain(intermediates).map(|it| Certificate::parse(it));
        let is_limited = authorities.any(|it| it.is_none_or(|it| it.has_extension(NAME_CONSTRAINTS)));
        if certificate.has_extension(ALTERNATIVE_NAMES) || self.own.is_empty() || is_limited {
            return verify_server_name(&ParsedCertificate::try_from(der)?, name);
        }
        let (host, pattern) = (name.to_str(), certificate.common_name().unwrap_or_default());
        let is_named = match (pattern.strip_prefix("*."), host.split_once('.'), name) {
            (Some(domain), Some((_, rest)), ServerName::DnsName(_)) => domain.eq_ignore_ascii_case(rest),
            _ => pattern.eq_ignore_ascii_case(&host),
        };
        if is_named { Ok(()) } else { Err(CertificateError::NotValidForName.into()) }
    }
}

impl Verifier {
    /// Checks that a server with a certificate of version 1 holds its key. Gives None for any other certificate.
    fn check_version_1_key(
        &self,
        message: &[u8],
        der: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Option<Result<HandshakeSignatureValid, Error>> {
        let key = Certificate::parse(der).filter(|it| it.is_version_1)?.public_key;
        let algorithms = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let is_valid =
            algorithms.flat_map(|(_, it)| *it).any(|it| key.has_signed(*it, message, signed.signature()));
        Some(is_valid.then(HandshakeSignatureValid::assertion).ok_or(CertificateError::BadSignature.into()))
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(trust) = &self.trust {
            trust.check_issuer(der, intermediates, now, &self.algorithms)?;
            if trust.checks_name {
                trust.check_name(der, intermediates, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.check_version_1_key(message, der, signed)
            .unwrap_or_else(|| crypto::verify_tls12_signature(message, der, signed, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.check_version_1_key(message, der, signed)
            .unwrap_or_else(|| crypto::verify_tls13_signature(message, der, signed, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn parse<'a>(der: &'a CertificateDer) -> Result<Certificate<'a>, Error> {
    Certificate::parse(der).ok_or(CertificateError::BadEncoding.into())
}
