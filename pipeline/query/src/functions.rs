//! The functions and the collation that queries have beyond SQLite's own.

use std::sync::Arc;

use galley_model::quoted;
use galley_model::status::SaleColumn;
use galley_tabular::cell::amount;
use regex::Regex;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

use crate::Value;
use crate::decimal::{ExactDecimal, collate};
use crate::text_functions::{CommonWords, first_entry, html_unescape, without_endings};

const PURE: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

/// The function that every operand of arithmetic goes through.
pub const AS_NUMBER: &str = "as_number";

type Function = fn(&Context) -> Result<Value>;

/// Each function's name, number of arguments and body. All return NULL if an argument is NULL.
const FUNCTIONS: &[(&str, i32, Function)] = &[
    ("split", 2, split),
    ("regexp", 2, |call| Ok(Value::Integer(pattern(call, 0)?.is_match(&text(call, 1)?).into()))),
    ("regexp_extract", 2, extract),
    ("regexp_extract", 3, extract),
    ("regexp_replace", 3, |call| {
        Ok(Value::Text(pattern(call, 1)?.replace_all(&text(call, 0)?, text(call, 2)?).into()))
    }),
    ("first_entry", 1, |call| Ok(first_entry(text(call, 0)?))),
    ("html_unescape", 1, |call| Ok(Value::Text(html_unescape(&text(call, 0)?)))),
    ("without_endings", 2, |call| Ok(Value::Text(without_endings(&text(call, 0)?, &text(call, 1)?)))),
    ("is_on_sale", 2, |call| {
        let (kind, cell) =
            (SaleColumn::of_title(&text(call, 0)?).unwrap_or(SaleColumn::Status), text(call, 1)?);
        Ok(kind.is_on_sale(&cell).map_or(Value::Null, |is_on_sale| Value::Integer(is_on_sale.into())))
    }),
    ("decimal_add", 2, |call| result(number(call, 0)?.plus(number(call, 1)?))),
    ("decimal_sub", 2, |call| result(number(call, 0)?.minus(number(call, 1)?))),
    ("decimal_mul", 2, |call| result(number(call, 0)?.times(number(call, 1)?))),
    ("decimal_div", 3, |call| match number(call, 1)? {
        divisor if divisor.is_zero() => Err(failure("`decimal_div` divides by zero")),
        divisor => result(number(call, 0)?.divided(divisor, places(call, 2)?)),
    }),
    ("decimal_round", 2, |call| result(number(call, 0)?.rounded(places(call, 1)?))),
    ("round", 1, round),
    ("round", 2, round),
];

pub fn register(connection: &Connection) -> Result<()> {
    for &(name, arguments, function) in FUNCTIONS {
        connection.create_scalar_function(name, arguments, PURE, move |call| {
            if (0..call.len()).any(|at| call.get_raw(at) == ValueRef::Null) {
                Ok(Value::Null)
            } else {
                function(call)
            }
        })?;
    }
    register_units(connection, Vec::new())?;
    connection.create_aggregate_function("decimal_sum", 1, PURE, Sum)?;
    connection.create_aggregate_function("common_words", 1, PURE, CommonWords)?;
    connection.create_collation("decimal", collate)
}

/// Lets arithmetic take numbers with these units, each of which is that of a whole column.
pub fn register_units(connection: &Connection, units: Vec<String>) -> Result<()> {
    connection.create_scalar_function(AS_NUMBER, 1, PURE, move |call| as_number(call, &units))
}

fn failure(message: impl Into<String>) -> Error {
    Error::UserFunctionError(message.into().into())
}

fn text(call: &Context, at: usize) -> Result<String> {
    Ok(Value::from_sqlite(call.get_raw(at))?.text().into_owned())
}

/// Splits a text into a JSON array, which `json_each` turns into rows.
fn split(call: &Context) -> Result<Value> {
    let (cell, separator) = (text(call, 0)?, text(call, 1)?);
    if separator.is_empty() {
        return Err(failure("the separator of `split` is empty"));
    }
    let pieces = cell.split(&separator).map(str::trim).filter(|piece| !piece.is_empty());
    Ok(Value::Text(serde_json::Value::from_iter(pieces).to_string()))
}

fn pattern(call: &Context, at: u8) -> Result<Arc<Regex>> {
    call.get_or_create_aux(at.into(), |_| {
        let pattern = text(call, at.into())?;
        Regex::new(&pattern).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.rsplit("error: ").next().unwrap_or_default();
            failure(format!("{} is not a regular expression: {cause}", quoted(pattern)))
        })
    })
}

fn extract(call: &Context) -> Result<Value> {
    let pattern = pattern(call, 1)?;
    let group = if call.len() > 2 { text(call, 2)?.parse().ok() } else { Some(0) };
    let group = group.filter(|group| *group < pattern.captures_len());
    let group = group.ok_or_else(|| failure(format!("{} has no such group", quoted(&pattern))))?;
    let text = text(call, 0)?;
    let found = pattern.captures(&text).and_then(|groups| groups.get(group));
    Ok(found.map_or(Value::Null, |found| Value::Text(found.as_str().to_owned())))
}

fn number(call: &Context, at: usize) -> Result<ExactDecimal> {
    let text = text(call, at)?;
    ExactDecimal::parse(text.trim())
        .or_else(|| ExactDecimal::parse(&amount::unambiguous_value(text.trim())?))
        .ok_or_else(|| failure(format!("{} is not a decimal number of up to 38 digits", quoted(text))))
}

/// Passes numbers on, and converts a text that is a number or an amount. An empty text becomes NULL.
fn as_number(call: &Context, units: &[String]) -> Result<Value> {
    let value = Value::from_sqlite(call.get_raw(0))?;
    let Value::Text(text) = &value else { return Ok(value) };
    let parse = |text: &str| {
        let real = || text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real);
        text.parse().ok().map(Value::Integer).or_else(real)
    };
    let measured = amount::with_unit(text).filter(|(_, unit)| units.iter().any(|it| it == unit.trim()));
    match measured.map_or(text.trim(), |(number, _)| number) {
        "" => Ok(Value::Null),
        text => parse(text).or_else(|| parse(&amount::unambiguous_value(text)?)).ok_or_else(|| {
            failure(format!("{} is not a number, and the query calculates with it", quoted(text)))
        }),
    }
}

/// Rounds in decimal. SQLite's `round` would round 1234.50 * 1.19 down, since the nearest floating-point number is just
/// below 1469.055.
fn round(call: &Context) -> Result<Value> {
    let value = as_number(call, &[])?;
    let places = if call.len() > 1 { places(call, 1)?.max(0) } else { 0 };
    let rounded = ExactDecimal::parse(&value.text())
        .and_then(|number| number.rounded(places)?.to_string().parse().ok());
    Ok(rounded.map_or(value, Value::Real))
}

fn places(call: &Context, at: usize) -> Result<i32> {
    let text = text(call, at)?;
    text.parse().map_err(|_| failure(format!("{} is not a number of decimal places", quoted(text))))
}

fn too_long() -> Error {
    failure("a decimal result has over 38 digits")
}

fn result(number: Option<ExactDecimal>) -> Result<Value> {
    Ok(Value::Text(number.ok_or_else(too_long)?.to_string()))
}

struct Sum;

impl Aggregate<Option<ExactDecimal>, Option<String>> for Sum {
    fn init(&self, _: &mut Context) -> Result<Option<ExactDecimal>> {
        Ok(None)
    }

    fn step(&self, call: &mut Context, sum: &mut Option<ExactDecimal>) -> Result<()> {
        if call.get_raw(0) != ValueRef::Null {
            *sum = Some(sum.unwrap_or_default().plus(number(call, 0)?).ok_or_else(too_long)?);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context, sum: Option<Option<ExactDecimal>>) -> Result<Option<String>> {
        Ok(sum.flatten().map(|sum| sum.to_string()))
    }
}
