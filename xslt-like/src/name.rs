//! Names, with and without their namespaces.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use galley_model::{Text, xml};
pub use galley_xml::syntax::{is_blank, is_space, split_prefix as split};
use rustc_hash::FxBuildHasher;

pub const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";
pub const XSLT_NAMESPACE: &str = "http://www.w3.org/1999/XSL/Transform";
pub const EXSLT_NAMESPACE: &str = "http://exslt.org/common";

/// A local name in a namespace. Documents and stylesheets share no table of names, which would need a lock;
/// instead both keep this hash, so that nearly all unequal names differ in one comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub hash: u64,
    pub local: Text,
    pub uri: Text,
}

impl Name {
    pub fn new(uri: &str, local: &str) -> Self {
        Self { hash: hash(local), local: local.into(), uri: uri.into() }
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.uri.is_empty() {
            write!(f, "{{{}}}", self.uri)?;
        }
        f.write_str(&self.local)
    }
}

/// Prefixes with their namespaces, such as those in scope at one place in a stylesheet.
#[derive(Debug, Default)]
pub struct Namespaces(pub Vec<(Text, Text)>);

impl Namespaces {
    pub fn get(&self, prefix: &str) -> Option<&str> {
        self.0.iter().find(|(bound, _)| bound == prefix).map(|(_, uri)| uri.as_str())
    }

    pub fn expand(&self, qualified: &str) -> Result<Name, String> {
        expand(qualified, |prefix| self.get(prefix))
    }
}

/// The name that `qualified` stands for. One without a prefix is in no namespace.
pub fn expand<'a>(qualified: &str, namespace: impl Fn(&str) -> Option<&'a str>) -> Result<Name, String> {
    if !is_qualified(qualified) {
        return Err(format!("`{qualified}` is not a valid name"));
    }
    match split(qualified) {
        ("", local) => Ok(Name::new("", local)),
        (prefix, local) => {
            namespace(prefix).map(|uri| Name::new(uri, local)).ok_or_else(|| undeclared(prefix))
        }
    }
}

pub fn undeclared(prefix: &str) -> String {
    format!("the prefix `{prefix}` is not declared")
}

#[inline]
pub fn hash(text: &str) -> u64 {
    FxBuildHasher.hash_one(text)
}

#[inline]
pub fn same(a: &str, b: &str) -> bool {
    same_bytes(a.as_bytes(), b.as_bytes())
}

/// `a == b`, for strings that are mostly short or empty, such as names and namespaces. Calling `memcmp` costs
/// more than comparing them, and on some processors far more if an empty one points at no memory.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1 => a[0] == b[0],
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

/// Whether `name` is an XML name without a colon.
pub fn is_plain(name: &str) -> bool {
    name.starts_with(xml::is_name_start) && name.chars().all(xml::is_name_char)
}

pub fn is_qualified(name: &str) -> bool {
    match name.split_once(':') {
        Some((prefix, local)) => is_plain(prefix) && is_plain(local),
        None => is_plain(name),
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_space).filter(|word| !word.is_empty())
}
