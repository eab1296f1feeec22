//! Works out how a list shows the levels of the headings between its products.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use galley_formats::OwnSheet;
use galley_query::table::quote_text;
use galley_tabular::sheet::Record;
use regex::Regex;

use super::{Pattern, fits};

/// A heading is no longer than this. formats/sheet/lines.sql has the same limit.
const MOST_LETTERS: usize = 80;

static NUMBERED: Pattern = LazyLock::new(|| Regex::new(&format!(r"{}(\s|$)", OwnSheet::OUTLINE_NUMBER)).ok());

pub enum Line<'a> {
    Product,
    /// A text that stands alone in `column`, but for a number such as `2.1` in the column `number`.
    Text {
        column: usize,
        text: &'a str,
        number: Option<usize>,
        row: &'a Record,
    },
}

impl<'a> Line<'a> {
    pub fn text(&self) -> Option<&'a str> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }
}

#[derive(Default)]
pub struct Headings {
    /// The columns in which texts stand alone.
    pub columns: BTreeSet<usize>,
    /// Those of them that have headings. The others have more text for the product above.
    pub with_headings: Vec<usize>,
    /// The column that has the headings' numbers.
    pub number: Option<usize>,
    level: Level,
}

/// What tells a heading's level.
#[derive(Default)]
enum Level {
    /// Only which headings stand directly above one another.
    #[default]
    Runs,
    Column,
    /// The number at its start.
    Number,
    /// A chapter is in capitals, and its sections are not.
    Capitals,
}

impl Headings {
    pub fn of<'a>(lines: &[Line], mut products: impl Iterator<Item = &'a Record>) -> Self {
        let number =
            lines.iter().find_map(|line| if let Line::Text { number, .. } = line { *number } else { None });
        // Where products have such numbers too, they tell nothing, unless the list starts with one of those rows.
        let starts_numbered = matches!(lines.first(), Some(Line::Text { number: Some(_), .. }));
        let number =
            number.filter(|at| starts_numbered || !products.any(|row| fits(&NUMBERED, row.cell(*at))));
        let texts = Vec::from_iter(lines.iter().enumerate().filter_map(|(at, line)| match line {
            Line::Text { column, text, number: own, .. } if own.is_none() || number.is_some() => {
                Some((at, *column, *text))
            }
            _ => None,
        }));
        let is_text =
            |at: Option<usize>| at.is_none_or(|at| lines.get(at).is_some_and(|it| it.text().is_some()));
        let last_product = lines.iter().rposition(|line| line.text().is_none()).unwrap_or(0);
        let short = Vec::from_iter(
            texts.iter().filter(|(at, _, text)| *at < last_product && text.chars().count() <= MOST_LETTERS),
        );
        // A column has headings if one of its texts follows no product, or if its texts are few and no other has any.
        let opening =
            BTreeSet::from_iter(short.iter().filter(|(at, ..)| is_text(at.checked_sub(1))).map(|it| it.1));
        let starts_with_text = is_text(Some(0));
        let with_headings = match short.iter().map(|it| it.1).min() {
            Some(leftmost) if starts_with_text || short.len() * 5 <= lines.len() => {
                BTreeSet::from_iter(opening.into_iter().chain([leftmost]))
            }
            _ => BTreeSet::new(),
        };
        let headings = Vec::from_iter(short.iter().filter(|it| with_headings.contains(&it.1)));
        let is_in_capitals = |text: &str| !text.contains(char::is_lowercase);
        let mut pairs = headings.windows(2).filter(|pair| pair[0].0 + 1 == pair[1].0).peekable();
        let level = if with_headings.len() > 1 && number.is_none() {
            Level::Column
        } else if number.is_some()
            || (!headings.is_empty() && headings.iter().all(|it| fits(&NUMBERED, it.2)))
        {
            Level::Number
        } else if pairs.peek().is_some()
            && pairs.all(|pair| is_in_capitals(pair[0].2) && !is_in_capitals(pair[1].2))
        {
            Level::Capitals
        } else {
            Level::Runs
        };
        let columns = texts.iter().map(|it| it.1).collect();
        Self { columns, with_headings: with_headings.into_iter().collect(), number, level }
    }

    /// Writes the SQL for the level of a row, should it be a heading. `name` gives a column's quoted name. A text in one
    /// of the columns `continued` has the level 0, and goes to the product above.
    pub fn level_sql(&self, name: impl Fn(usize) -> String, continued: &[usize]) -> String {
        let first = self.number.or(self.with_headings.first().copied()).map_or("NULL".to_owned(), &name);
        let mut cases =
            Vec::from_iter(continued.iter().map(|at| format!("WHEN {} NOTNULL THEN 0", name(*at))));
        match self.level {
            Level::Runs => {}
            Level::Column => {
                cases.extend(
                    self.with_headings
                        .iter()
                        .zip(1..)
                        .map(|(at, level)| format!("WHEN {} NOTNULL THEN {level}", name(*at))),
                );
            }
            Level::Number => {
                let number = format!("regexp_extract({first}, {})", quote_text(OwnSheet::OUTLINE_NUMBER));
                cases.push(format!(
                    "WHEN true THEN json_array_length(split(regexp_replace({number}, '\\.0+$', ''), '.'))"
                ));
            }
            Level::Capitals => cases.push(format!("WHEN {first} REGEXP '\\p{{Ll}}' THEN 2 ELSE 1")),
        }
        if cases.is_empty() { "NULL".to_owned() } else { format!("CASE {} END", cases.join(" ")) }
    }
}
