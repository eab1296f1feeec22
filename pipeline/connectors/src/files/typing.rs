//! Decides the type of each column of a file, and converts its cells to values. `galley_tabular` decides how the
//! numbers are written.

use std::collections::BTreeSet;

use galley_model::settings::{DecimalMark, FileLayout};
use galley_model::title::{Subject, Title};
use galley_model::{Diagnostic, Diagnostics, Place, Severity, Text, currency, measure};
use galley_query::Value;
use galley_query::source::RowVisitor;
use galley_query::table::{Column, ColumnOrigin, ColumnType, Notation, NumberFormat};
use galley_tabular::cell::column::{self, Ambiguity, Author, ColumnEvidence, Hints, Role};
use galley_tabular::cell::{amount, number};
use galley_tabular::sheet::{Flaw, Form, Quantity, Record, display};

use super::grid::Grid;
use crate::Result;

pub struct ColumnTypes {
    pub rows: u64,
    /// The columns that hold only integers.
    pub whole: Vec<usize>,
    pub columns: Vec<Column>,
    readers: Vec<ColumnReader>,
    /// The decimal mark of the project's language.
    language: DecimalMark,
}

struct ColumnReader {
    cells: column::Column,
    /// Whether the values are the bare numbers, without the currency sign that all of them share.
    is_stripped: bool,
    /// Whether the layout lists the column under `prices`.
    is_price: bool,
}

/// What a column's cells show about its SQL type, beyond how its numbers are written.
#[derive(Default)]
struct TypeEvidence {
    /// Whether a cell is a code such as `0017`.
    has_codes: bool,
    has_more_than_integers: bool,
    has_marks: bool,
    has_bare_numbers: bool,
    has_formulas: bool,
    /// Whether a workbook's format puts words beside a number.
    has_formatted_words: bool,
    /// What stands before and after the numbers that have anything there.
    words: Common<[Text; 2]>,
    places: Common<Option<u32>>,
}

/// The value that all cells have in common, if they have one.
#[derive(Default)]
enum Common<T> {
    #[default]
    Unseen,
    Same(T),
    Mixed,
}

impl<T: PartialEq> Common<T> {
    fn add(&mut self, value: T) {
        match self {
            Self::Unseen => *self = Self::Same(value),
            Self::Same(first) if *first != value => *self = Self::Mixed,
            _ => {}
        }
    }
}

impl ColumnTypes {
    pub fn of(grid: &Grid, layout: &FileLayout, language: DecimalMark) -> Result<Self> {
        let is_text =
            |name: &str| layout.text.iter().flatten().any(|it| it == "*" || it.eq_ignore_ascii_case(name));
        let is_price = |name: &str| layout.prices.iter().flatten().any(|it| it.eq_ignore_ascii_case(name));
        let role = |name: &str| match Title::new(name).subject() {
            _ if is_price(name) => Role::Price,
            _ if is_text(name) => Role::Text,
            Subject::Price => Role::Price,
            subject => Role::of_subject(subject),
        };
        let start = |(_, name): &(usize, String)| {
            (ColumnEvidence::new(role(name), Author::Unknown), TypeEvidence::default())
        };
        let (mut surveys, mut rows, mut first_width) =
            (Vec::from_iter(grid.columns.iter().map(start)), 0, None);
        grid.scan(|record| {
            grid.check_shape(record, *first_width.get_or_insert(record.width()))?;
            rows += 1;
            for ((survey, evidence), (position, _)) in surveys.iter_mut().zip(&grid.columns) {
                survey.add(record, *position);
                evidence.add(record, *position);
            }
            Ok(())
        })?;
        let delimiter = grid.delimiter().and_then(|delimiter| delimiter.bytes().next());
        let hints = Hints { setting: layout.decimal, delimiter, language };
        let decided = column::decide(surveys.iter().map(|(survey, _)| survey), hints);
        let mut typing = Self { rows, whole: Vec::new(), columns: Vec::new(), readers: Vec::new(), language };
        for (((survey, evidence), cells), (position, name)) in surveys.iter().zip(decided).zip(&grid.columns)
        {
            let is_decimal = !is_text(name) && evidence.is_decimal(survey, role(name));
            let look = evidence.look().filter(|_| is_decimal && cells.holds_numbers && !is_price(name));
            let origin = ColumnOrigin {
                writing: match cells.holds_numbers {
                    true if cells.is_assumed => Notation::Assumed,
                    true => Notation::Numbers,
                    false => Notation::Verbatim,
                },
                may_be_codes: is_decimal && !survey.is_proven() && layout.decimal.is_none(),
                is_hidden: grid.hidden_columns.contains(position),
                unit: evidence.unit().filter(|_| is_decimal && cells.holds_numbers).map(str::to_owned),
                look,
            };
            typing
                .whole
                .extend((is_decimal && !evidence.has_more_than_integers).then_some(typing.columns.len()));
            typing.readers.push(ColumnReader {
                cells,
                is_stripped: origin.look.is_some(),
                is_price: is_price(name),
            });
            let kind = if is_decimal { ColumnType::Decimal } else { ColumnType::Text };
            typing.columns.push(Column { origin, ..Column::new(name, kind) });
        }
        Ok(typing)
    }

    /// Visits the rows, with the columns in `wanted`. Faults in other columns are ignored.
    pub fn read(
        &self,
        grid: &Grid,
        wanted: &BTreeSet<usize>,
        warnings: &mut Diagnostics,
        visit: RowVisitor,
    ) -> Result<()> {
        let mut warned = BTreeSet::new();
        warnings.extend(grid.note.clone());
        grid.scan(|record| {
            let mut row = Vec::with_capacity(wanted.len());
            for &column in wanted {
                let (position, name) = &grid.columns[column];
                let at =
                    |problem: Diagnostic| problem.at(Place::row(&grid.source, record.line)).in_field(name);
                for (_, flaw) in record.flaws.iter().filter(|(at, _)| at == position) {
                    let problem = match flaw.explain(record.cell(*position), "for the table") {
                        // A query may mend it, and a feed that passes it on is refused.
                        problem if matches!(flaw, Flaw::Garbled) => problem.with_severity(Severity::Warning),
                        problem => problem,
                    };
                    if problem.is_error() {
                        return Err(at(problem));
                    } else if warned.insert((column, problem.code.clone())) {
                        warnings.push(at(problem));
                    }
                }
                let value = self.readers[column].value(record, *position, self.language);
                row.push(value.map_err(|ambiguity| at(ambiguous(&ambiguity)))?);
            }
            visit(row)
        })
    }
}

impl TypeEvidence {
    fn add(&mut self, record: &Record, position: usize) {
        let cell = record.cell(position);
        self.has_more_than_integers |= !cell.is_empty() && cell.parse::<i64>().is_err();
        let (words, places) = match record.form(position) {
            _ if cell.is_empty() => return,
            Form::Formatted(displayed) => {
                let Some(quantity @ Quantity { before, after, .. }) = &displayed.quantity else {
                    self.has_codes |= displayed.text.contains(|c: char| c.is_ascii_digit());
                    return;
                };
                self.has_formulas |= displayed.is_calculated;
                self.has_formatted_words |= !before.is_empty() || !after.is_empty();
                ([before.clone(), after.clone()], Some(quantity.places()))
            }
            Form::Number => (Default::default(), None),
            Form::Text if number::read(cell) != number::Reading::NoNumber => {
                self.has_codes |= matches!(cell.as_bytes(), [b'0' | b'+', b'0'..=b'9', ..]);
                self.has_marks |= !cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
                (Default::default(), None)
            }
            Form::Text if amount::has_sign(cell) => {
                let (before, after) = cell.split_once(amount::split(cell).0).unwrap_or_default();
                ([before.into(), after.into()], None)
            }
            Form::Text if let Some((_, unit)) = amount::with_unit(cell) => {
                ([Text::default(), unit.into()], None)
            }
            Form::Text | Form::Date { .. } => return,
        };
        self.places.add(places);
        if words == [Text::default(), Text::default()] {
            self.has_bare_numbers = true;
        } else {
            self.words.add(words);
        }
    }

    /// Whether the column is to compare and sort by value.
    fn is_decimal(&self, survey: &ColumnEvidence, role: Role) -> bool {
        let counts = survey.counts();
        let numbers = counts.numbers + if self.unit().is_some() { counts.measures } else { 0 };
        let all = counts.numbers + counts.measures + counts.others;
        let is_named_so = matches!(role, Role::Price | Role::Quantity) && numbers + counts.others == all;
        let has_words = self.has_formatted_words && self.look().is_none() && self.unit().is_none();
        numbers > 0
            && (2 * numbers >= all || is_named_so)
            && (!has_words || role == Role::Price)
            && !self.has_codes
            && !survey.has_lists()
            && !(role == Role::Text && self.has_marks)
    }

    /// Returns the unit that follows every number. A percent sign is no unit, since it changes the number's meaning.
    fn unit(&self) -> Option<&str> {
        let Common::Same([before, after]) = &self.words else { return None };
        let is_unit =
            |unit: &&str| measure::is_unit(unit) && !currency::is_sign(unit) && !unit.contains(['%', '‰']);
        Some(after.trim()).filter(is_unit).filter(|_| before.is_empty() && !self.has_bare_numbers)
    }

    /// Returns the format that all numbers share. It is None if they differ, or are shown unformatted.
    fn look(&self) -> Option<NumberFormat> {
        let places = if let Common::Same(places) = self.places { places } else { None };
        let [before, after] = match &self.words {
            Common::Unseen => places.map(|_| Default::default())?,
            Common::Same(words) => words.clone(),
            Common::Mixed => return None,
        };
        let is_currency =
            [&before, &after].iter().all(|it| it.trim().is_empty() || currency::is_sign(it.trim()));
        is_currency.then(|| NumberFormat {
            before: before.into(),
            after: after.into(),
            places,
            is_calculated: self.has_formulas,
        })
    }
}

impl ColumnReader {
    fn value(&self, record: &Record, position: usize, language: DecimalMark) -> Result<Value, Ambiguity> {
        let cell = record.cell(position);
        Ok(Value::Text(match record.form(position) {
            _ if cell.is_empty() => return Ok(Value::Null),
            Form::Text if self.is_price => self.typed_price(cell)?,
            Form::Formatted(displayed)
                if self.is_price
                    && let Some(quantity) = &displayed.quantity =>
            {
                shown_price(cell, quantity, displayed.is_calculated)
            }
            Form::Text if self.is_stripped && amount::has_sign(cell) => {
                self.cells.number(amount::split(cell).0)?.map_or_else(|| cell.to_owned(), String::from)
            }
            Form::Text => self.cells.value(cell)?.into(),
            // Arithmetic needs the digits that a format leaves off.
            Form::Formatted(displayed) if let Some(Quantity { before, after, .. }) = &displayed.quantity => {
                if self.is_stripped || (before.is_empty() && after.is_empty()) {
                    cell.to_owned()
                } else if amount::has_sign(&displayed.text) && !displayed.is_calculated {
                    format!("{before}{cell}{after}")
                } else {
                    record.shown(position, language).into_owned()
                }
            }
            _ => record.shown(position, language).into_owned(),
        }))
    }

    /// Gives a decimal point to the amount in a cell, also where words follow it, as in `1.200 €/100 m`.
    fn typed_price(&self, cell: &str) -> Result<String, Ambiguity> {
        let is_bare = number::read(cell) != number::Reading::NoNumber || amount::has_sign(cell);
        let Some(start) = cell.find(|c: char| c.is_ascii_digit()).filter(|_| !is_bare) else {
            return Ok(self.cells.value(cell)?.into());
        };
        let (before, rest) = cell.split_at(start);
        let mut pieces =
            rest.split(|c: char| !(c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c)));
        let typed = pieces.next().unwrap_or_default().trim_end_matches(|c: char| !c.is_ascii_digit());
        let number = self.cells.number(typed)?;
        Ok(format!("{before}{}{}", number.as_deref().unwrap_or(typed), &rest[typed.len()..]))
    }
}

/// Writes a workbook's price with its sign. What has been calculated is rounded as it is shown, to at least two
/// decimals. So is a number with more decimals than anybody types, which is a result that was pasted in.
fn shown_price(cell: &str, quantity: &Quantity, is_calculated: bool) -> String {
    let is_result = is_calculated || cell.split_once('.').is_some_and(|(_, decimals)| decimals.len() > 4);
    let value = cell.parse().ok().filter(|_| is_result);
    let rounded = value.and_then(|value| display::rounded(value, quantity.places().max(2)));
    format!("{}{}{}", quantity.before, rounded.as_deref().unwrap_or(cell), quantity.after)
}

fn ambiguous(ambiguity: &Ambiguity) -> Diagnostic {
    let remedy = ambiguity.remedy("under [data] or for the table")
        + "; if these are codes, list the column in the table's `text`";
    Diagnostic::error("ambiguous-number", ambiguity.message(), remedy)
}
