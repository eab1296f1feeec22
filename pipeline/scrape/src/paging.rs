//! Tells a later page of a listing from its first. A wrapper reads only forwards, so it has to start at the first.

use std::sync::LazyLock;

use galley_model::{Diagnostic, quoted};
use regex::Regex;
use url::Url;

use crate::page::Document;
use crate::words::{self, Vocabulary};
use crate::{Result, text};

const PAGE_NUMBERS: Vocabulary =
    Vocabulary("page paged pg pageno pagenum pagenumber pageindex currentpage seite pagina");
const ROW_NUMBERS: Vocabulary = Vocabulary("offset skip startindex limitstart");
/// These may as well be an id or a year, so they count only on a page that links to an earlier one.
const PERHAPS_NUMBERS: Vocabulary = Vocabulary("p start from");

/// Fails if the address names a later page. A parameter among `inputs` is left to the queries.
pub fn check_is_first(url: &Url, document: &Document, inputs: &[(String, String)]) -> Result<()> {
    let links =
        || document.html.root_element().descendent_elements().filter(|it| text::target(it.value()).is_some());
    let has_previous = || {
        links().any(|it| {
            it.attr("rel").is_some_and(|rel| rel.split_whitespace().any(|it| it.starts_with("prev")))
        })
    };
    let has_link_to_first = || links().any(|link| text::of(link) == "1");
    let is_later = |name: &str, value: &str| {
        let name = words::split(name).concat();
        let (is_sure, is_possible) =
            (PAGE_NUMBERS.has(&name) || ROW_NUMBERS.has(&name), PERHAPS_NUMBERS.has(&name));
        match value.parse::<u64>().unwrap_or(0) {
            0 => false,
            // Some sites count from 0.
            1 => (is_sure || is_possible) && has_previous(),
            _ => is_sure || is_possible && (has_previous() || has_link_to_first()),
        }
    };
    let free = url.query_pairs().filter(|(name, _)| inputs.iter().all(|(input, _)| input != name));
    let in_query =
        free.filter(|(name, value)| is_later(name, value)).map(|(name, value)| format!("{name}={value}"));
    let Some(part) = in_query.chain(later_page_in(url.path())).next() else { return Ok(()) };
    let message =
        format!("{} names a later page of the listing, so the rows before it would be lost", quoted(part));
    Err(Diagnostic::error("not-first-page", message, "give the address of its first page"))
}

/// Finds such a part as `page/2` or `page-2` at the end of a path.
fn later_page_in(path: &str) -> Option<String> {
    static NUMBERED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)\b((?:page|seite|pagina)[-_/]?([0-9]+))(?:/|\.[a-z]+)?$").ok());
    let found = NUMBERED.as_ref()?.captures(path)?;
    (found[2].parse::<u64>().ok()? > 1).then(|| found[1].to_owned())
}
