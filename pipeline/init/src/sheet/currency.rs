//! The currency of each row of a price column. It comes from the sheet or from `--currency`, and is never guessed.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Diagnostic, currency};
use galley_query::table::quote_text;

use super::column::Column;

/// Each sign in a column, with its currency.
pub type Signs = BTreeMap<String, Currency>;

pub enum CurrencySource<'a> {
    /// The title or `--currency` names the currency, or all amounts have the same sign.
    Named(Currency),
    /// Another column has a code or a sign for each row. `otherwise` is for its empty cells.
    Column { column: &'a Column<'a>, signs: Signs, otherwise: Option<Currency> },
    /// The amounts have the signs of several currencies.
    Signs { signs: Signs, otherwise: Option<Currency> },
}

impl<'a> CurrencySource<'a> {
    /// Finds the currencies of a price column. `sign` is what its title or the sheet names, `codes` is the sheet's
    /// column of currencies, and `given` are those of
    /// `--currency`.
    pub fn of(
        prices: &Column,
        sign: Option<&String>,
        codes: Option<&'a Column<'a>>,
        given: &[Currency],
    ) -> Result<Self, Diagnostic> {
        let priced = || prices.cells.iter().enumerate().filter(|(_, cell)| is_price(cell));
        let default = || given.first().cloned().ok_or_else(|| unnamed(prices));
        let resolve = |signs: BTreeSet<&str>| {
            let resolved =
                signs.into_iter().map(|sign| Ok((sign.to_owned(), meant_by(sign, prices, given)?)));
            resolved.collect::<Result<Signs, Diagnostic>>()
        };
        let of_title = sign.map(String::as_str);
        if let Some(column) = codes {
            let signs: BTreeSet<&str> =
                BTreeSet::from_iter(priced().map(|(row, _)| column.cells[row].as_ref()));
            let otherwise = match of_title {
                _ if !signs.contains("") => None,
                Some(sign) => Some(meant_by(sign, prices, given)?),
                None => Some(default()?),
            };
            let signs = resolve(signs.into_iter().filter(|sign| !sign.is_empty()).collect())?;
            return Ok(Self::Column { column, signs, otherwise });
        }
        let of_rows = BTreeSet::from_iter(priced().map(|(_, cell)| sign_in(cell)));
        // Where the title says `CAD`, that is what `$` means.
        let titled = of_title.map(|sign| meant_by(sign, prices, given)).transpose()?;
        if let Some(currency) =
            titled.as_ref().filter(|it| of_rows.iter().flatten().all(|sign| it.has_sign(sign)))
        {
            return Ok(Self::Named(currency.clone()));
        }
        let signs = resolve(of_rows.iter().flatten().copied().collect())?;
        match Vec::from_iter(BTreeSet::from_iter(signs.values()))[..] {
            [] => default().map(Self::Named),
            [only] if titled.is_none() && (given.is_empty() || given.contains(only)) => {
                Ok(Self::Named(only.clone()))
            }
            _ => {
                let otherwise =
                    of_rows.contains(&None).then(|| titled.map_or_else(default, Ok)).transpose()?;
                Ok(Self::Signs { signs, otherwise })
            }
        }
    }

    /// Writes the SQL for a row's currency. A sign that is new in a later sheet gives none, and so stops the load.
    pub fn sql(&self, amount: &str) -> String {
        match self {
            Self::Named(currency) => format!("'{currency}'"),
            Self::Column { column, signs, otherwise } => {
                let signs =
                    signs.iter().filter(|(sign, currency)| !sign.eq_ignore_ascii_case(currency.as_str()));
                let cases = String::from_iter(
                    signs.map(|(sign, code)| format!(" WHEN {} THEN '{code}'", quote_text(sign))),
                );
                let own = &column.sql;
                let rest =
                    otherwise.as_ref().map_or(own.clone(), |code| format!("coalesce({own}, '{code}')"));
                if cases.is_empty() { rest } else { format!("CASE {own}{cases} ELSE {rest} END") }
            }
            Self::Signs { signs, otherwise } => {
                // `US$` has to be tried before `$`.
                let mut signs = Vec::from_iter(signs);
                signs.sort_by_key(|(sign, _)| std::cmp::Reverse(sign.len()));
                let cases = signs
                    .iter()
                    .map(|(sign, code)| format!(" WHEN instr({amount}, {}) THEN '{code}'", quote_text(sign)));
                let rest = otherwise.as_ref().map(|code| format!(" ELSE '{code}'")).unwrap_or_default();
                format!("CASE{}{rest} END", String::from_iter(cases))
            }
        }
    }

    pub fn currencies(&self) -> Vec<&Currency> {
        match self {
            Self::Named(currency) => vec![currency],
            Self::Column { signs, otherwise, .. } | Self::Signs { signs, otherwise } => {
                signs.values().chain(otherwise).collect()
            }
        }
    }
}

/// Whether a cell holds a price, by the feed's rule: one that is empty, zero or a word is on request.
pub fn is_price(cell: &str) -> bool {
    cell.contains(|c| matches!(c, '1'..='9' | '１'..='９'))
}

pub fn sign_in(amount: &str) -> Option<&str> {
    let sides = amount
        .split(|c: char| c.is_ascii_digit())
        .map(|side| side.trim_start_matches([',', '.', '-', '–']))
        .map(|side| {
            side.split(['/', '*']).next().unwrap_or(side).split_whitespace().next().unwrap_or_default()
        });
    sides.into_iter().find(|side| currency::codes_of(side).next().is_some())
}

fn meant_by(sign: &str, prices: &Column, given: &[Currency]) -> Result<Currency, Diagnostic> {
    let codes = Vec::from_iter(currency::codes_of(sign));
    let only = codes.first().filter(|_| codes.len() == 1).and_then(|code| code.parse().ok());
    only.or_else(|| given.iter().find(|it| it.has_sign(sign)).cloned()).ok_or_else(|| {
        let (message, remedy) = match codes.first() {
            Some(first) => (
                format!("`{sign}` may be {}", codes.join(" or ")),
                format!("say which, as in `--currency {first}`"),
            ),
            None => {
                (format!("`{sign}` is no currency"), "write its code in the sheet, such as `EUR`".to_owned())
            }
        };
        Diagnostic::error("no-currency", message, remedy).in_field(&prices.name)
    })
}

fn unnamed(prices: &Column) -> Diagnostic {
    let message = "the sheet does not say which currency these prices are in";
    Diagnostic::error("no-currency", message, "name it, as in `--currency EUR`").in_field(&prices.name)
}
