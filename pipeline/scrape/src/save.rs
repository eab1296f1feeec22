//! Writes a candidate as wrappers/NAME.toml.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use galley_model::settings::DecimalMark;
use galley_model::{Diagnostic, Diagnostics, Settings, Severity, quoted};
use serde::Serialize;
use url::Url;

use crate::definition::{self, FOLDER, FORMAT, Field, FieldKind, TABLE, Wrapper, invalid};
use crate::infer::{self, Candidate};
use crate::last_rows::LastRows;
use crate::next::Next;
use crate::page::{Document, Page};
use crate::words::{self, Vocabulary};
use crate::{Result, client, extract, paging, pattern};

/// Parameters that say where in a listing one is, or who is asking, and not what is looked for.
const NO_INPUTS: Vocabulary = Vocabulary("page* p pg offset start utm session* sid phpsessid gclid fbclid");
/// The words that SQLite does not take as the name of a source, unless they are quoted.
const SQL_WORDS: Vocabulary = Vocabulary(
    "add all alter and as autoincrement between case check collate commit constraint create default deferrable delete \
     distinct drop else escape except exists foreign from group having in index insert intersect into is isnull join \
     limit not nothing notnull null on or order primary references returning select set table then to transaction \
     union unique update using values when where",
);
/// The sources that Galley itself supplies. A wrapper of such a name would hide one.
const BUILTIN_SOURCES: Vocabulary = Vocabulary("approved galley");

#[derive(Default)]
pub struct Choice {
    pub name: String,
    /// The position of the chosen candidate, counted from 0.
    pub candidate: usize,
    /// The proposed name of each field to keep, and the name to give it. An empty list keeps all.
    pub fields: Vec<(String, String)>,
    /// The page's address, which a page from a file does not know.
    pub url: Option<String>,
    /// Each query parameter that a query must give a value, and the name of its column. With an empty list, every
    /// parameter is an input that has its present value as its default.
    pub inputs: Vec<(String, String)>,
    pub replace: bool,
}

#[derive(Serialize)]
pub struct Saved {
    pub file: String,
    pub table: String,
    pub records: usize,
    /// A query with which to try the wrapper.
    pub query: String,
}

/// The address with `{NAME}` for each input.
struct Address {
    pattern: String,
    /// Each input's name and present value.
    inputs: Vec<(String, String)>,
    encoding: &'static Encoding,
}

pub fn save(
    project: &Path,
    settings: &Settings,
    page: &Page,
    choice: &Choice,
    warnings: &mut Diagnostics,
) -> Result<Saved> {
    let name = free_name(project, settings, choice)?;
    let url = choice.url.as_deref().or(page.url()).ok_or_else(|| {
        Diagnostic::error(
            "invalid-url",
            "a saved page does not say where it is from",
            "give its address too, with `--url`",
        )
    })?;
    let (url, mut page) = (client::address(url)?, page.clone());
    page.address.get_or_insert_with(|| url.clone());
    let document = page.parse()?;
    paging::check_is_first(&url, &document, &choice.inputs)?;
    let candidate = chosen(infer::candidates(&page, &document)?, choice)?;
    let address = Address::new(&url, page.encoding, choice, &candidate.fields)?;
    let file = format!("{FOLDER}/{name}.toml");
    let wrapper =
        Wrapper::parse(&name, &file, text(&document, &address, &candidate, choice.inputs.is_empty())?)?;
    galley_model::file::write_bytes(&project.join(&file), wrapper.source.as_bytes())
        .map_err(|error| Diagnostic::io("write", &file, &error))?;

    // Anything that would stop a query is reported now, as a warning.
    let trial = wrapper.page_cells(&page, &document).and_then(|page_cells| wrapper.rows(&[&page_cells]));
    warnings.keep(trial.map_err(|problem| problem.with_severity(Severity::Warning)));
    let conditions =
        address.inputs.iter().map(|(name, value)| format!("\"{name}\" = '{}'", value.replace('\'', "''")));
    let condition = conditions.reduce(|a, b| format!("{a} AND {b}")).map(|it| format!(" WHERE {it}"));
    let (table, records) = (format!("{name}.{TABLE}"), candidate.records);
    warnings.keep(LastRows::new(address.inputs.into_iter().collect(), candidate.rows).write(project, &name));
    Ok(Saved {
        file,
        query: format!("SELECT * FROM {table}{}", condition.unwrap_or_default()),
        table,
        records,
    })
}

/// Checks that the chosen name is free. If a wrapper is replaced, its existing spelling is returned.
fn free_name(project: &Path, settings: &Settings, choice: &Choice) -> Result<String> {
    let name = &choice.name;
    definition::check_name(name)?;
    if galley_model::file::is_reserved_name(name) {
        return Err(invalid(format!("`{name}` cannot name a file on Windows"), "choose another name"));
    }
    if SQL_WORDS.has(&name.to_lowercase()) {
        return Err(invalid(format!("`{name}` is a word of SQL"), "choose another name"));
    }
    let existing = definition::names(project)?.into_iter().find(|it| it.eq_ignore_ascii_case(name));
    let (message, remedy) = if settings.sources.keys().any(|it| it.eq_ignore_ascii_case(name)) {
        (format!("galley.toml has a source `{name}`"), "choose another name")
    } else if existing.is_none() && BUILTIN_SOURCES.has(&name.to_lowercase()) {
        (format!("Galley has a source `{name}` of its own"), "choose another name")
    } else if existing.is_some() && !choice.replace {
        (format!("there is a wrapper `{name}` already"), "choose another name, or add `--replace`")
    } else {
        return Ok(existing.unwrap_or_else(|| name.clone()));
    };
    Err(Diagnostic::error("wrapper-exists", message, remedy))
}

/// Returns the chosen candidate, with only the chosen fields and under their new names.
fn chosen(candidates: Vec<Candidate>, choice: &Choice) -> Result<Candidate> {
    let count = candidates.len();
    let mut candidate = candidates.into_iter().nth(choice.candidate).ok_or_else(|| {
        invalid(
            format!("there is no candidate {}", choice.candidate.saturating_add(1)),
            format!("choose one from 1 to {count}"),
        )
    })?;
    if choice.fields.is_empty() {
        return Ok(candidate);
    }
    let renamed = choice.fields.iter().map(|(old, new)| {
        let field = candidate.fields.iter().find(|field| field.name == *old).ok_or_else(|| {
            let names = Vec::from_iter(candidate.fields.iter().map(|field| field.name.as_str()));
            invalid(
                format!("the candidate has no field {}", quoted(old)),
                format!("choose among {}", names.join(", ")),
            )
        })?;
        Ok(Field { name: new.clone(), ..field.clone() })
    });
    candidate.fields = renamed.collect::<Result<_>>()?;
    for row in &mut candidate.rows {
        *row =
            choice.fields.iter().map(|(old, new)| (new.clone(), row.get(old).cloned().flatten())).collect();
    }
    Ok(candidate)
}

impl Address {
    fn new(url: &Url, page_encoding: &'static Encoding, choice: &Choice, fields: &[Field]) -> Result<Self> {
        let query = url.query().unwrap_or_default();
        // A browser sends a form in the encoding of its page, unless the address shows otherwise.
        let is_utf8 = pattern::decode(query, UTF_8).is_some_and(|text| !text.is_ascii());
        let encoding = if is_utf8 { UTF_8 } else { page_encoding.output_encoding() };
        let (mut inputs, mut pairs, mut unused) =
            (Vec::<(String, String)>::new(), Vec::new(), choice.inputs.clone());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let [parameter, value] = [key, value].map(|it| pattern::decode(it, encoding).unwrap_or_default());
            let name = match unused.iter().position(|(wanted, _)| *wanted == parameter) {
                Some(at) => Some(unused.remove(at).1),
                None if !choice.inputs.is_empty() || value.is_empty() || NO_INPUTS.is_in(&parameter) => None,
                None => {
                    let plain = if definition::is_name(&parameter) {
                        parameter
                    } else {
                        words::split(&parameter).join("_")
                    };
                    let taken = || inputs.iter().map(|it| &it.0).chain(fields.iter().map(|it| &it.name));
                    let is_free = |name: &String| {
                        definition::is_name(name) && !taken().any(|it| it.eq_ignore_ascii_case(name))
                    };
                    [plain.clone(), format!("{plain}_input")].into_iter().find(is_free)
                }
            };
            pairs.push(name.as_ref().map_or_else(
                || pair.replace('{', "%7B").replace('}', "%7D"),
                |name| format!("{key}={{{name}}}"),
            ));
            inputs.extend(name.map(|name| (name, value)));
        }
        if let Some((parameter, _)) = unused.first() {
            let remedy =
                "name one that follows its `?`; for a part of the path, write `{NAME}` into the saved `url`";
            return Err(invalid(format!("the address has no parameter {}", quoted(parameter)), remedy));
        }
        let start = &url[..url::Position::AfterPath];
        let pattern =
            if pairs.is_empty() { start.to_owned() } else { format!("{start}?{}", pairs.join("&")) };
        Ok(Self { pattern, inputs, encoding })
    }
}

pub fn literal(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn text(document: &Document, address: &Address, candidate: &Candidate, has_defaults: bool) -> Result<String> {
    let records = extract::records(document, &candidate.selector, candidate.siblings)?;
    let mark = extract::decimal_mark(extract::cells(document, &records, &candidate.fields)?.iter().flatten());
    let next = Next::detect(document, 1);
    let setting = |key: &str, value: &str| (!value.is_empty()).then(|| format!("{key} = {}", literal(value)));
    let table = |kind: &str, name: &str| {
        let is_bare = name.is_ascii() && definition::is_name(name);
        Some(format!("\n[{kind}.{}]", if is_bare { name.to_owned() } else { literal(name) }))
    };
    let mut lines = vec![
        Some(format!("format = {FORMAT}")),
        setting("url", &address.pattern),
        setting("input_encoding", address.encoding.name())
            .filter(|_| address.encoding != UTF_8 && !address.inputs.is_empty()),
        setting("records", &candidate.selector),
        (candidate.siblings > 0).then(|| format!("siblings = {}", candidate.siblings)),
        next.as_ref().and_then(|next| setting("next", &next.selector)),
        next.as_ref().and_then(|next| setting("next_text", &next.text)),
        mark.and_then(|mark| setting("decimal", if mark == DecimalMark::Point { "." } else { "," })),
    ];
    for (name, value) in &address.inputs {
        lines.extend([
            table("inputs", name),
            setting(if has_defaults { "default" } else { "example" }, value),
        ]);
    }
    for field in &candidate.fields {
        let kind = match field.kind {
            FieldKind::Text => "",
            FieldKind::Link => "link",
            FieldKind::Price => "price",
            FieldKind::Currency => "currency",
        };
        lines.extend([
            table("fields", &field.name),
            setting("selector", &field.selector),
            setting("attribute", &field.attribute),
            setting("type", kind),
            field.optional.then(|| "optional = true".to_owned()),
        ]);
    }
    Ok(lines.into_iter().flatten().map(|line| line + "\n").collect())
}
