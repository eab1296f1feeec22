//! Finds a sheet's row of titles, and joins it with a second row of titles or units.

use std::ops::Range;

use galley_connectors::files::on_one_line;
use galley_model::currency;
use galley_model::title::Vocabulary;
use galley_tabular::limits::HEADER_ROWS;
use galley_tabular::sheet::Record;

use super::column::{has_cents, is_amount, is_code};
use super::titles::{Role, Title, is_unit, sign_in};

/// What a row of units has under a column that has no unit.
const KINDS_OF_VALUE: Vocabulary =
    Vocabulary("text string number numeric zahl date datum texte nombre texto - –");

/// What the rows of titles say of one column.
#[derive(Clone, Default)]
pub struct Heading {
    pub label: String,
    pub title: Title,
    pub unit: Option<String>,
}

/// Returns the index of the row of titles, or None if the sheet has none.
pub fn find(records: &[Record]) -> Option<usize> {
    if records.first()?.line == 0 {
        return Some(0);
    }
    let head = &records[..records.len().min(HEADER_ROWS)];
    let size = |record: &Record| record.filled().count();
    let known = Vec::from_iter(head.iter().map(known_titles));
    let (most, widest) = (*known.iter().max()?, head.iter().map(size).max()?);
    let first_product = head.iter().position(|record| 2 * size(record) > widest && is_product(record));
    let by_words =
        (0..head.len()).find(|at| known[*at] >= 2 && known[*at] * 2 > most && 3 * size(&head[*at]) > widest);
    by_words.or_else(|| {
        // Titles in an unknown language are the widest row of words above the first product.
        let above = &head[..first_product.unwrap_or(head.len())];
        let candidates = (0..above.len()).rev().filter(|at| 2 * size(&head[*at]) > widest);
        candidates.max_by_key(|at| size(&head[*at]))
    })
}

/// Whether a row has what titles have not: an amount, or a number or a code at its start.
fn is_product(record: &Record) -> bool {
    record.filled().any(|(_, cell)| has_cents(cell))
        || record.filled().take(2).any(|(_, cell)| is_amount(cell))
        || (record.filled().take(1).any(|(_, cell)| is_code(cell))
            && record.filled().any(|(_, cell)| is_amount(cell)))
}

/// Counts the cells that are known titles. The labels of a form, such as `Name:`, are none.
pub fn known_titles(record: &Record) -> usize {
    let labels = record.filled().filter(|(_, cell)| cell.ends_with(':')).count();
    if is_product(record) {
        return 0;
    }
    let titles = record.filled().filter(|(_, cell)| cell.len() <= 60).map(|(_, cell)| Title::read(cell).role);
    let roles = Vec::from_iter(titles.flatten());
    let names_products = roles.iter().any(|role| (Role::Sku..=Role::Description).contains(role));
    if names_products && (labels == 0 || roles.len() > 2) { roles.len() } else { 0 }
}

/// Parts the columns into the lists that stand side by side, which is one unless the titles repeat as a whole.
pub fn lists(titles: &Record, width: usize) -> Vec<Range<usize>> {
    let filled = Vec::from_iter(titles.filled());
    let length = filled.iter().skip(1).position(|(_, title)| *title == filled[0].1).map(|at| at + 1);
    let repeats = |length: &usize| {
        *length > 1
            && filled.len().is_multiple_of(*length)
            && filled.iter().zip(&filled[*length..]).all(|(a, b)| a.1 == b.1)
    };
    let starts = length
        .filter(repeats)
        .into_iter()
        .flat_map(|length| filled.iter().step_by(length).skip(1).map(|it| it.0));
    let bounds = Vec::from_iter([0].into_iter().chain(starts).chain([width]));
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Whether the row under the titles has units or further titles. `rows` are the rows under that.
pub fn is_second_row(titles: &Record, second: &Record, rows: &[Record]) -> bool {
    let is_numeric = |at: usize| {
        let cells =
            Vec::from_iter(rows.iter().take(HEADER_ROWS).map(|row| row.cell(at)).filter(|it| !it.is_empty()));
        2 * cells.iter().filter(|cell| is_amount(cell)).count() >= cells.len()
    };
    let is_remark = |cell: &str| {
        unit_in(cell).is_some() || bare(cell) != cell || KINDS_OF_VALUE.has(&cell.to_lowercase())
    };
    let own = Vec::from_iter(second.filled().filter(|(at, cell)| *cell != titles.cell(*at)));
    let is_spanned = |at: usize| {
        titles.cell(at).is_empty() || (titles.cell(at + 1).is_empty() && !second.cell(at + 1).is_empty())
    };
    let is_subtitle = |(at, cell): &(usize, &str)| {
        !has_cents(cell)
            && cell.len() <= 30
            && if is_amount(cell) {
                is_spanned(*at) && *at > 1
            } else {
                is_numeric(*at) || (is_spanned(*at) && *at > 1)
            }
    };
    let has_texts = titles
        .filled()
        .any(|(at, _)| !is_numeric(at) && !own.iter().any(|it| it.0 == at && !is_remark(it.1)));
    let is_translation = known_titles(second) >= 2
        && known_titles(second) * 2 > second.filled().count()
        && own.len() == second.filled().count();
    let says_enough =
        own.len() > 1 || own.iter().any(|(at, cell)| unit_in(cell).is_some() || (*at > 1 && is_numeric(*at)));
    !rows.is_empty()
        && (is_translation
            || (has_texts && says_enough && own.iter().all(|it| is_remark(it.1) || is_subtitle(it))))
}

/// Whether the row above the titles has the names of groups of columns, such as `Dimensions`.
pub fn is_group_row(above: &Record, titles: &Record) -> bool {
    let is_name = |(_, cell): (usize, &str)| {
        cell.len() <= 25 && !cell.ends_with(':') && !cell.contains(char::is_numeric)
    };
    above.line + 1 == titles.line && above.filled().all(is_name) && above.filled().any(|(at, _)| at > 1)
}

/// Reads the heading of a column from its row of titles, and from the rows of titles above and below that.
pub fn heading(at: usize, above: Option<&Record>, titles: &Record, below: Option<&Record>) -> Heading {
    let spanning =
        |row: &Record| (0..=at).rev().map(|at| row.cell(at)).find(|it| !it.is_empty()).map(on_one_line);
    let own = on_one_line(titles.cell(at));
    let under = below
        .map(|row| on_one_line(row.cell(at)))
        .filter(|it| !it.is_empty() && *it != own)
        .unwrap_or_default();
    let unit = unit_in(&under).map(str::to_owned);
    let is_ignored = bare(&under) != under
        || KINDS_OF_VALUE.has(&under.to_lowercase())
        || below.is_some_and(|row| {
            known_titles(row) >= 2
                && !own.is_empty()
                && !Title::read(&own).is_price()
                && Title::read(&under).role.is_some()
        });
    // One letter under a title that spans several columns is a dimension, and no unit.
    let is_letter = under.len() == 1
        && under.contains(char::is_uppercase)
        && (own.is_empty() || titles.cell(at + 1).is_empty());
    let unit = unit.filter(|_| !is_letter);
    let (group, own) = match above {
        _ if !under.is_empty() && unit.is_none() && !is_ignored => (spanning(titles), under),
        _ if own.is_empty() && unit.is_some() => (None, spanning(titles).unwrap_or_default()),
        Some(above) if own.is_empty() => (None, on_one_line(above.cell(at))),
        Some(above) => {
            let title = Title::read(&own);
            let is_vague = title.is_price() || (title.role.is_none() && own.chars().count() <= 6);
            (spanning(above).filter(|group| is_vague && *group != own), own)
        }
        None => (None, own),
    };
    let label = group.map_or(own.clone(), |group| format!("{group} {own}"));
    let mut title = Title::read(&label);
    if title.role.is_none() && label != own {
        title = Title {
            is_private: title.is_private,
            is_measure: title.is_measure,
            sign: title.sign,
            ..Title::read(&own)
        };
    }
    title.sign = title.sign.or_else(|| sign_in(unit.as_deref()?));
    Heading { label, title, unit }
}

/// Returns the unit in a cell such as `kg`, `[mm]` or `€/100 St.`.
fn unit_in(cell: &str) -> Option<&str> {
    let unit = bare(cell);
    let is_price = unit.split_once('/').is_some_and(|(sign, _)| currency::is_sign(sign.trim()));
    (!unit.is_empty() && (is_price || is_unit(unit))).then_some(unit)
}

/// Strips the brackets around a cell's text.
fn bare(cell: &str) -> &str {
    cell.strip_prefix(['(', '[']).and_then(|it| it.strip_suffix([')', ']'])).unwrap_or(cell)
}
