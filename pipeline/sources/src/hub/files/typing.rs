//! Which columns of a file hold numbers, and each cell as a value.

use std::collections::BTreeSet;

use galley_model::settings::{DecimalMark, FileLayout};
use galley_model::{Diagnostic, Diagnostics, Place, Severity, Text};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use crate::Result;
use crate::cell::number::{self, Evidence, Reading};
use crate::hub::Value;
use crate::hub::decimal::Digits;
use crate::hub::source::Visit;
use crate::hub::table::Kind;
use crate::problems::quoted;
use crate::sheet::{Flaw, Form, Record};

/// How many of a column's fractions are remembered, to find two spellings of one.
const REMEMBERED: usize = 10_000;

pub struct Typing {
    pub rows: u64,
    /// The columns that hold only integers.
    pub whole: Vec<usize>,
    columns: Vec<Numbers>,
    /// For each numeric column without a comma, how grave it is to find `12.345.678` in it.
    doubts: Vec<Option<Severity>>,
}

/// How one column writes its numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbers {
    /// It is text.
    None,
    With(DecimalMark),
    /// Nothing says that `1.800` is not meant as it stands.
    Plain,
    Unknown,
}

/// What the cells of one column show.
#[derive(Clone, Default)]
struct Survey {
    evidence: Evidence,
    has_numbers: bool,
    /// Such as `0017`.
    has_codes: bool,
    has_more_than_integers: bool,
    has_commas: bool,
}

impl Typing {
    pub fn of(grid: &Grid, layout: &FileLayout) -> Result<Self> {
        let (mut surveys, mut rows, mut first_width) = (vec![Survey::default(); grid.columns.len()], 0, None);
        grid.scan(|record| {
            grid.check_shape(record, *first_width.get_or_insert(record.width()))?;
            rows += 1;
            surveys.iter_mut().zip(&grid.columns).for_each(|(survey, (at, _))| survey.add(record, *at));
            Ok(())
        })?;
        let is_text = |name: &str| layout.text.iter().flatten().any(|it| it.eq_ignore_ascii_case(name));
        let numeric = surveys
            .iter()
            .zip(&grid.columns)
            .map(|(it, (_, name))| (it.is_numeric() && !is_text(name)).then_some(it.evidence));
        let numeric = Vec::from_iter(numeric);
        let suggests_comma = grid.delimiter() == Some(";") || numeric.iter().flatten().any(|it| it.has_comma);
        let columns = numeric.iter().map(|evidence| match evidence.map(|it| it.mark().or(layout.decimal)) {
            None => Numbers::None,
            Some(Some(mark)) => Numbers::With(mark),
            Some(None) if suggests_comma => Numbers::Unknown,
            Some(None) => Numbers::Plain,
        });
        let whole =
            (0..surveys.len()).filter(|at| numeric[*at].is_some() && !surveys[*at].has_more_than_integers);
        let doubt =
            if layout.decimal == Some(DecimalMark::Comma) { Severity::Warning } else { Severity::Error };
        let doubts = surveys
            .iter()
            .zip(&numeric)
            .map(|(it, numeric)| numeric.and(Some(doubt)).filter(|_| !it.has_commas));
        Ok(Self { rows, whole: whole.collect(), columns: columns.collect(), doubts: doubts.collect() })
    }

    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.columns.iter().map(|numbers| if *numbers == Numbers::None { Kind::Text } else { Kind::Decimal })
    }

    /// A fault in a cell counts only if its column is among `wanted`.
    pub fn read(
        &self,
        grid: &Grid,
        wanted: &BTreeSet<usize>,
        warnings: &mut Diagnostics,
        visit: Visit,
    ) -> Result<()> {
        let (mut warned, mut spellings) = (BTreeSet::new(), vec![Spellings::default(); self.columns.len()]);
        grid.scan(|record| {
            let mut row = Vec::with_capacity(wanted.len());
            for &column in wanted {
                let (position, name) = &grid.columns[column];
                let at =
                    |problem: Diagnostic| problem.at(Place::row(&grid.source, record.line)).in_field(name);
                let value = self.columns[column].value(record, *position).map_err(at)?;
                let flaws = record.flaws.iter().filter(|(at, _)| at == position);
                let twin =
                    (self.columns[column] != Numbers::None).then(|| spellings[column].twin(&value.text()));
                let code =
                    self.doubts[column].and_then(|it| dotted_code(shown(record, *position).0, &value, it));
                for problem in flaws
                    .map(|(_, flaw)| explain(flaw, record.cell(*position)))
                    .chain(twin.flatten())
                    .chain(code)
                {
                    if problem.is_error() {
                        return Err(at(problem));
                    } else if warned.insert((column, problem.code.clone())) {
                        warnings.push(at(problem));
                    }
                }
                row.push(value);
            }
            visit(row)
        })
    }
}

impl Survey {
    fn add(&mut self, record: &Record, position: usize) {
        let (cell, is_typed) = shown(record, position);
        self.has_codes |= matches!(cell.as_bytes(), [b'0' | b'+', b'0'..=b'9', ..])
            && number::read(cell) != Reading::NoNumber;
        self.has_commas |= cell.contains(',');
        self.has_more_than_integers |= !cell.is_empty() && cell.parse::<i64>().is_err();
        match cell {
            "" => {}
            _ if is_typed => {
                self.evidence.add(cell);
                self.has_numbers = self.has_numbers || number::read(cell) != Reading::NoNumber;
            }
            _ => {
                self.evidence.add_number();
                self.has_numbers = true;
            }
        }
    }

    fn is_numeric(&self) -> bool {
        self.has_numbers && self.evidence.is_numeric() && !self.has_codes
    }
}

/// What the cell says, and whether that is as someone typed it rather than a number that the file marks as one.
fn shown(record: &Record, position: usize) -> (&str, bool) {
    match record.form(position) {
        Form::Formatted(displayed) if displayed.has_meaning => (&displayed.text, true),
        Form::Formatted(_) | Form::Number => (record.cell(position), false),
        Form::Text | Form::Date => (record.cell(position), true),
    }
}

impl Numbers {
    fn value(self, record: &Record, position: usize) -> Result<Value> {
        let (cell, is_typed) = shown(record, position);
        let reading = match self {
            _ if cell.is_empty() => return Ok(Value::Null),
            Self::None => Reading::NoNumber,
            // To spell it out would hide that a spreadsheet has cut a code short.
            _ if !is_typed || number::is_rounded_code(cell) => Reading::NoNumber,
            _ => number::read(cell),
        };
        Ok(Value::Text(match (reading, self) {
            (Reading::NoNumber, _) => cell.to_owned(),
            (Reading::Whole(number) | Reading::Only(_, number), _) => number.into(),
            (Reading::Ambiguous { with_comma, .. }, Self::With(DecimalMark::Comma)) => with_comma.into(),
            (Reading::Ambiguous { with_point, .. }, Self::With(DecimalMark::Point)) => with_point.into(),
            (Reading::Ambiguous { with_point, .. }, Self::Plain) if with_point == cell => with_point.into(),
            (Reading::Ambiguous { with_point, with_comma }, _) => {
                let message = format!(
                    "{} is {with_point} with a decimal point, and {with_comma} with a decimal comma",
                    quoted(cell)
                );
                let remedy = "set the table's `decimal` to \".\" or \",\" in galley.toml, or list the column in its `text`";
                return Err(Diagnostic::error("ambiguous-number", message, remedy));
            }
        }))
    }
}

/// The fractions of a column so far, by their digits without trailing zeros.
#[derive(Clone, Default)]
struct Spellings(FxHashMap<Text, usize>);

impl Spellings {
    /// `1.1` and `1.10` in one column may be two codes, which joins and groups would take for one number.
    fn twin(&mut self, number: &str) -> Option<Diagnostic> {
        let digits = number.trim_end_matches('0');
        if !number.contains('.')
            || digits.ends_with('.')
            || self.0.len() >= REMEMBERED
            || Digits::of(number).is_none()
        {
            return None;
        }
        let first = *self.0.entry(digits.into()).or_insert(number.len());
        (first != number.len()).then(|| {
            let message = format!("`{digits:0<first$}` and `{number}` are in one column, and count as the same number");
            let remedy = "if they are codes, list the column in the table's `text` in galley.toml; otherwise write them alike";
            Diagnostic::warning("equal-numbers", message, remedy)
        })
    }
}

/// Article numbers are written so more often than amounts, and would print without their points.
fn dotted_code(cell: &str, value: &Value, severity: Severity) -> Option<Diagnostic> {
    (cell.matches('.').count() > 1 && value.text() != cell).then(|| {
        let message = format!("{} may be a code, or the number {}", quoted(cell), value.text());
        let remedy = "in galley.toml, list the column in the table's `text` if it holds codes; numbers need `decimal = \",\"`";
        Diagnostic::error("code-or-number", message, remedy).with_severity(severity)
    })
}

fn explain(flaw: &Flaw, cell: &str) -> Diagnostic {
    let (code, is_error, message, remedy) = match flaw {
        Flaw::ControlCharacter(c) => {
            let message = format!("the character U+{:04X} cannot be printed, and is left out", u32::from(*c));
            ("control-character", false, message, "remove it from the cell")
        }
        Flaw::Garbled => {
            let message = format!("{} seems to have been read in the wrong encoding", quoted(cell));
            (
                "garbled-text",
                false,
                message,
                "check the table's `encoding` in galley.toml, or correct the cell",
            )
        }
        Flaw::ErrorValue(shown) => {
            let message = format!("the cell holds the spreadsheet error {}", quoted(shown));
            ("formula-error", true, message, "mend the formula or widen the column, then save the file again")
        }
        Flaw::UncalculatedFormula => {
            let message = "the cell holds a formula that has never been calculated".to_owned();
            ("formula-error", true, message, "open the workbook in a spreadsheet program, and save it")
        }
        Flaw::DateWithoutYear => {
            let message = format!(
                "{} is shown without its year, so a spreadsheet may have made it of `1/2` or `3-4`",
                quoted(cell)
            );
            (
                "spreadsheet-damage",
                false,
                message,
                "format the cell as text and type it again, or show the year",
            )
        }
    };
    if is_error {
        Diagnostic::error(code, message, remedy)
    } else {
        Diagnostic::warning(code, message, remedy)
    }
}
