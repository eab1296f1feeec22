//! A start tag, read strictly: quick-xml's own attribute reader lets through what XML forbids.

use std::borrow::Cow;

use galley_model::Diagnostic;
use smallvec::SmallVec;

use crate::entities::{Entities, Expansion};
use crate::syntax::{self, leading_space};
use crate::{MOST_ATTRIBUTES, ill_formed, past_limit};

pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: SmallVec<[(&'a str, Cow<'a, str>); 8]>,
}

impl<'a> Tag<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, attributes: SmallVec::new() }
    }

    /// Reads the text after the name. Names are left for the caller to check, who may know them from the DTD.
    pub fn read(
        &mut self,
        mut rest: &'a str,
        entities: &Entities,
        expansion: &mut Expansion,
    ) -> Result<(), Diagnostic> {
        while leading_space(rest) < rest.len() {
            let (name, raw, after) = split_attribute(rest).ok_or_else(|| self.misshapen(rest))?;
            if self.get(name).is_some() {
                return Err(ill_formed(format!("<{:.80}> has `{name:.80}` twice", self.name), "remove one"));
            }
            if self.attributes.len() >= MOST_ATTRIBUTES {
                return Err(past_limit(format!(
                    "<{:.80}> has more than {MOST_ATTRIBUTES} attributes",
                    self.name
                )));
            }
            let mut value = Cow::Borrowed(raw);
            if raw.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'&') | (byte == b'<'))
            {
                let mut expanded = String::new();
                expansion.attribute(raw, entities, &mut expanded)?;
                value = expanded.into();
            }
            self.attributes.push((name, value));
            rest = after;
        }
        Ok(())
    }

    #[cold]
    fn misshapen(&self, rest: &str) -> Diagnostic {
        let message = format!("in <{:.80}>, `{:.40}` is not an attribute", self.name, rest.trim_ascii());
        ill_formed(message, "write a space and then name=\"value\"; in text, write `<` as `&lt;`")
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| &**value)
    }

    pub fn id(&self) -> Option<&str> {
        self.get("id").or_else(|| self.get("xml:id"))
    }

    pub fn check_names(&self) -> Result<(), Diagnostic> {
        check_name(self.name)?;
        self.attributes.iter().try_for_each(|(name, _)| check_name(name))
    }
}

pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    if syntax::is_name(name) {
        return Ok(());
    }
    let message =
        if name.is_empty() { "a name is missing".into() } else { format!("`{name:.80}` is not an XML name") };
    Err(ill_formed(message, "start a name with a letter; in text, write `<` as `&lt;`"))
}

/// Splits ` name="value"` from the start of `text`.
fn split_attribute(text: &str) -> Option<(&str, &str, &str)> {
    let text = &text[Some(leading_space(text)).filter(|spaces| *spaces > 0)?..];
    let equals = text.bytes().position(|byte| byte == b'=')?;
    let (name, quoted) = (text[..equals].trim_ascii_end(), text[equals + 1..].trim_ascii_start());
    let quote = quoted.bytes().next().filter(|byte| matches!(byte, b'"' | b'\''))?;
    let end = 1 + memchr::memchr(quote, &quoted.as_bytes()[1..])?;
    Some((name, &quoted[1..end], &quoted[end + 1..]))
}
