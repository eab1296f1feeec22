//! One column of a sheet, with its cells and what they look like.

use std::borrow::Cow;
use std::collections::HashSet;

use galley_model::has_words;
use galley_query::table::quote_name;
use galley_tabular::cell::number::{self, Reading};
use galley_tabular::cell::{amount, is_digits};

use super::header::Heading;
use super::titles::{Role, Title};

/// How many of a column's values are looked at to tell what they look like.
const SAMPLE: usize = 2000;
const PICTURE_ENDINGS: [&str; 8] = [".jpg", ".jpeg", ".png", ".gif", ".webp", ".tif", ".tiff", ".svg"];

pub struct Column<'a> {
    pub position: usize,
    /// Its name in the source.
    pub name: String,
    /// The expression that reads it.
    pub sql: String,
    /// Its title as a person reads it, which may be empty.
    pub label: String,
    pub title: Title,
    /// What a row of units has under the title.
    pub unit: Option<String>,
    pub is_hidden: bool,
    /// What the cell shows in each product's row.
    pub cells: Vec<Cow<'a, str>>,
    pub filled: usize,
    pub distinct: usize,
}

impl<'a> Column<'a> {
    pub fn new(
        position: usize,
        name: &str,
        heading: &Heading,
        is_hidden: bool,
        cells: Vec<Cow<'a, str>>,
    ) -> Self {
        let values = || cells.iter().filter(|cell| !cell.is_empty());
        let (filled, distinct) = (values().count(), values().collect::<HashSet<_>>().len());
        let Heading { label, mut title, unit } = heading.clone();
        // `Price unit` says what a price is for, while `Price/unit` and `Price per 100` are prices.
        let has_fraction = |cell: &str| {
            amount::unambiguous_value(cell).is_some_and(|it| {
                it.trim_end_matches('0').split_once('.').is_some_and(|(_, rest)| !rest.is_empty())
            })
        };
        let is_money = title.sign.is_some()
            || title.number >= Some(5)
            || label.contains('/')
            || values().any(|it| amount::has_sign(it) || has_fraction(it));
        if title.role == Some(Role::Per)
            && title.fits(Role::Price)
            && is_money
            && values().any(|it| is_amount(it))
        {
            title.role = Some(Role::Price);
        }
        Self {
            position,
            name: name.to_owned(),
            sql: quote_name(name),
            label,
            title,
            unit,
            is_hidden,
            cells,
            filled,
            distinct,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(AsRef::as_ref).filter(|cell: &&str| !cell.is_empty())
    }

    /// The share of the values that pass a test, from 0 to 1.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f64 {
        let sample = Vec::from_iter(self.values().step_by(self.filled / SAMPLE + 1));
        sample.iter().filter(|value| test(value)).count() as f64 / sample.len().max(1) as f64
    }

    pub fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        self.share(test) >= 0.7
    }

    pub fn is(&self, role: Role) -> bool {
        self.title.role == Some(role)
    }

    pub fn is_unknown(&self) -> bool {
        self.title.role.is_none() && !self.title.is_measure && self.unit.is_none()
    }

    pub fn is_private(&self) -> bool {
        self.is_hidden || self.title.is_private
    }

    /// Whether at least half of the rows have a value.
    pub fn is_full(&self) -> bool {
        self.filled * 2 >= self.cells.len()
    }

    /// Whether only the first row of each run has the value, as in a list that is written for the eye.
    pub fn is_given_once(&self) -> bool {
        self.cells.first().is_some_and(|first| !first.is_empty())
            && self.filled * 4 <= self.cells.len() * 3
            && self.distinct * 10 >= self.filled * 7
    }

    /// Whether its values count up from 1, or start again at 1, as the numbers of rows do.
    pub fn counts_rows(&self) -> bool {
        let numbers: Option<Vec<u64>> =
            self.values().map(|it| it.trim_end_matches('.').parse().ok()).collect();
        numbers.is_some_and(|numbers| {
            let follows = numbers
                .windows(2)
                .filter(|pair| pair[1] == 1 || (1..=3).contains(&pair[1].wrapping_sub(pair[0])));
            numbers.first() == Some(&1) && self.distinct > 1 && follows.count() + 1 == numbers.len()
        }) && !self.values().any(|it| it.starts_with('0'))
    }

    /// Whether it could count things, since it has neither fractions nor money.
    pub fn has_whole_numbers(&self) -> bool {
        self.values().all(|cell| !amount::has_sign(cell) && value_of(cell).is_none_or(|it| it.fract() == 0.0))
    }

    /// Whether it has only 1 and 0, and no fewer of the first.
    pub fn is_switch(&self) -> bool {
        self.share(|cell| cell == "1") >= 0.5 && self.values().all(|cell| matches!(cell, "0" | "1"))
    }

    /// How a message refers to the column.
    pub fn shown(&self) -> String {
        format!("`{}`", if self.label.is_empty() { &self.name } else { &self.label })
    }
}

/// The value of a number, an amount or a percentage, for comparing it with others.
pub fn value_of(cell: &str) -> Option<f64> {
    amount::unambiguous_value(cell.trim_end_matches('%').trim_end())?.parse().ok()
}

/// Names some columns in a message.
pub fn named(columns: &[&Column]) -> String {
    Vec::from_iter(columns.iter().map(|it| it.shown())).join(", ")
}

/// Whether a cell is a number, with or without the sign of a currency.
pub fn is_amount(cell: &str) -> bool {
    number::read(cell) != Reading::NoNumber || amount::has_sign(cell)
}

/// Whether a cell is a number with exactly two decimals, or a dash in their place.
pub fn has_cents(cell: &str) -> bool {
    let decimals = amount::split(cell).0.rsplit_once(['.', ',']).map_or("", |(_, decimals)| decimals);
    is_amount(cell) && (decimals.len() == 2 || decimals.starts_with(['-', '–']))
}

/// Whether a cell looks like a product's number.
pub fn is_code(cell: &str) -> bool {
    let has_digit = cell.contains(|c: char| c.is_ascii_digit());
    let is_word =
        |word: &str| word.len() > 2 && word.contains(char::is_lowercase) && !word.contains(char::is_numeric);
    let is_joined = !cell.contains(' ') && cell.contains(['-', '_']) && !cell.contains(char::is_lowercase);
    cell.len() <= 40
        && (is_joined
            || (has_digit
                && !cell
                    .split(' ')
                    .any(|word| is_word(word) || (word.len() > 4 && word.chars().all(char::is_alphabetic)))))
}

pub fn is_text(cell: &str) -> bool {
    has_words(cell) && !is_code(cell) && !is_link(cell) && !is_picture(cell)
}

pub fn is_link(cell: &str) -> bool {
    ["http://", "https://", "www."].iter().any(|start| cell.starts_with(start)) || cell.ends_with(".pdf")
}

pub fn is_picture(cell: &str) -> bool {
    let file = cell.split('?').next().unwrap_or(cell).to_lowercase();
    PICTURE_ENDINGS.iter().any(|ending| file.ends_with(ending))
}

pub fn is_gtin(cell: &str) -> bool {
    let weighted = cell.bytes().rev().zip([1, 3].into_iter().cycle());
    is_digits(cell)
        && (12..=14).contains(&cell.len())
        && weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight).sum::<u32>().is_multiple_of(10)
}
