//! The pieces of XML's grammar that DTDs and documents share.

use galley_model::{Diagnostic, xml};

use crate::ill_formed;

pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The bytes of white space that `text` starts with.
pub fn leading_space(text: &str) -> usize {
    text.bytes().position(|byte| !is_space(byte.into())).unwrap_or(text.len())
}

/// The name characters that `text` starts with.
pub fn leading_token(text: &str) -> &str {
    let is_token_char = |c: char| c.is_ascii_alphanumeric() || c == ':' || xml::is_name_char(c);
    &text[..text.find(|c| !is_token_char(c)).unwrap_or(text.len())]
}

pub fn is_token(text: &str) -> bool {
    !text.is_empty() && leading_token(text).len() == text.len()
}

pub fn starts_name(text: &str) -> bool {
    text.starts_with(|c| c == ':' || xml::is_name_start(c))
}

pub fn is_name(text: &str) -> bool {
    starts_name(text) && is_token(text)
}

/// Whether a processing instruction may have this target.
pub fn is_target(text: &str) -> bool {
    is_name(text) && !text.eq_ignore_ascii_case("xml")
}

/// The value of a tokenized attribute, with single spaces between its tokens and none around them.
pub fn collapse(value: &str) -> String {
    value.split(' ').filter(|token| !token.is_empty()).collect::<Vec<_>>().join(" ")
}

/// What stands between `&` and `;`.
pub enum Reference<'a> {
    Number(char),
    Predefined(char),
    Entity(&'a str),
}

impl<'a> Reference<'a> {
    pub fn parse(body: &'a str) -> Result<Self, Diagnostic> {
        Ok(match body {
            "lt" => Self::Predefined('<'),
            "gt" => Self::Predefined('>'),
            "amp" => Self::Predefined('&'),
            "apos" => Self::Predefined('\''),
            "quot" => Self::Predefined('"'),
            _ if is_name(body) => Self::Entity(body),
            _ => Self::Number(character(body.strip_prefix('#').ok_or_else(bare_ampersand)?)?),
        })
    }

    /// The reference that starts just after an ampersand, and the text after it.
    pub fn split(text: &'a str) -> Result<(Self, &'a str), Diagnostic> {
        let (body, rest) = text.split_once(';').ok_or_else(bare_ampersand)?;
        Ok((Self::parse(body)?, rest))
    }
}

fn character(number: &str) -> Result<char, Diagnostic> {
    let (digits, radix) = number.strip_prefix('x').map_or((number, 10), |digits| (digits, 16));
    let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
    code.and_then(char::from_u32).filter(|c| xml::is_char(*c)).ok_or_else(|| {
        ill_formed(format!("`&#{number:.20};` is not a character that XML allows"), "correct or remove it")
    })
}

pub fn bare_ampersand() -> Diagnostic {
    ill_formed("this `&` starts no reference", "write it as `&amp;`")
}

/// A choice in a message: "`a`, `b` or `c`".
pub fn one_of(mut choices: Vec<String>) -> String {
    const SHOWN: usize = 12;
    if choices.len() > SHOWN {
        let others = choices.split_off(SHOWN - 1).len();
        choices.push(format!("{others} others"));
    }
    match choices.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => choices.concat(),
    }
}
