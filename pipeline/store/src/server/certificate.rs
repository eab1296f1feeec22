//! Reads the few fields of an X.509 certificate that `verifier` needs where rustls refuses to read it.

use std::iter;

use rustls::pki_types::{SignatureVerificationAlgorithm, UnixTime};

const VERSION_TAG: u8 = 0xA0;
const EXTENSIONS_TAG: u8 = 0xA3;
/// The tag of a time whose year has two digits.
const SHORT_TIME_TAG: u8 = 0x17;
const COMMON_NAME: &[u8] = &[0x55, 0x04, 0x03];
pub const ALTERNATIVE_NAMES: &[u8] = &[0x55, 0x1D, 0x11];
pub const NAME_CONSTRAINTS: &[u8] = &[0x55, 0x1D, 0x1E];

/// A value in the encoding DER.
#[derive(Clone, Copy)]
struct Value<'a> {
    tag: u8,
    content: &'a [u8],
    /// The content with the tag and the length before it.
    whole: &'a [u8],
}

pub struct Certificate<'a> {
    pub is_version_1: bool,
    pub issuer: &'a [u8],
    pub public_key: PublicKey<'a>,
    subject: Value<'a>,
    validity: Value<'a>,
    extensions: Option<Value<'a>>,
    signed: &'a [u8],
    signature_algorithm: &'a [u8],
    signature: &'a [u8],
}

pub struct PublicKey<'a> {
    algorithm: &'a [u8],
    bits: &'a [u8],
}

/// Reads values that follow one another, up to the first that is malformed.
fn values(mut bytes: &[u8]) -> impl Iterator<Item = Value<'_>> {
    iter::from_fn(move || {
        let (tag, start, length) = match *bytes {
            [tag, length @ ..=0x7F, ..] => (tag, 2, usize::from(length)),
            [tag, 0x81, length, ..] => (tag, 3, usize::from(length)),
            [tag, 0x82, high, low, ..] => (tag, 4, usize::from(u16::from_be_bytes([high, low]))),
            _ => return None,
        };
        let (whole, rest) = bytes.split_at_checked(start + length)?;
        bytes = rest;
        Some(Value { tag, content: &whole[start..], whole })
    })
}

fn exactly<const N: usize>(bytes: &[u8]) -> Option<[Value<'_>; N]> {
    Vec::from_iter(values(bytes)).try_into().ok()
}

impl<'a> Certificate<'a> {
    pub fn parse(der: &'a [u8]) -> Option<Self> {
        let [certificate] = exactly(der)?;
        let [signed, algorithm, signature] = exactly(certificate.content)?;
        let mut fields = values(signed.content).peekable();
        let is_version_1 = fields.next_if(|field| field.tag == VERSION_TAG).is_none();
        // The serial number and the algorithm come first.
        let (issuer, validity, subject, key) =
            (fields.nth(2)?, fields.next()?, fields.next()?, fields.next()?);
        Some(Self {
            is_version_1,
            issuer: issuer.content,
            public_key: PublicKey::parse(key.content)?,
            subject,
            validity,
            extensions: fields.find(|field| field.tag == EXTENSIONS_TAG),
            signed: signed.whole,
            signature_algorithm: algorithm.content,
            signature: signature.content.strip_prefix(&[0])?,
        })
    }

    pub fn is_signed_by(&self, key: &PublicKey, algorithms: &[&dyn SignatureVerificationAlgorithm]) -> bool {
        let mut named =
            algorithms.iter().filter(|it| it.signature_alg_id().as_ref() == self.signature_algorithm);
        named.any(|algorithm| key.has_signed(*algorithm, self.signed, self.signature))
    }

    pub fn is_valid_at(&self, now: UnixTime) -> bool {
        let seconds = |time: Value| {
            let text = str::from_utf8(time.content).ok()?;
            let century = match time.tag {
                SHORT_TIME_TAG if text < "50" => "20",
                SHORT_TIME_TAG => "19",
                _ => "",
            };
            let time = chrono::NaiveDateTime::parse_from_str(&format!("{century}{text}"), "%Y%m%d%H%M%SZ");
            Some(time.ok()?.and_utc().timestamp())
        };
        let period =
            exactly(self.validity.content).and_then(|[from, to]| Some(seconds(from)?..=seconds(to)?));
        period.is_some_and(|period| period.contains(&now.as_secs().cast_signed()))
    }

    pub fn has_extension(&self, wanted: &[u8]) -> bool {
        let extensions =
            self.extensions.iter().flat_map(|it| values(it.content)).flat_map(|it| values(it.content));
        extensions.filter_map(|it| values(it.content).next()).any(|id| id.content == wanted)
    }

    pub fn common_name(&self) -> Option<&'a str> {
        let attributes = values(self.subject.content).flat_map(|set| values(set.content));
        let [_, name] =
            attributes.filter_map(|it| exactly(it.content)).find(|[id, _]| id.content == COMMON_NAME)?;
        str::from_utf8(name.content).ok()
    }
}

impl<'a> PublicKey<'a> {
    /// Reads the content of a `SubjectPublicKeyInfo`.
    pub fn parse(content: &'a [u8]) -> Option<Self> {
        let [algorithm, bits] = exactly(content)?;
        Some(Self { algorithm: algorithm.content, bits: bits.content.strip_prefix(&[0])? })
    }

    pub fn has_signed(
        &self,
        algorithm: &dyn SignatureVerificationAlgorithm,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        algorithm.public_key_alg_id().as_ref() == self.algorithm
            && algorithm.verify_signature(self.bits, message, signature).is_ok()
    }
}
