//! Values on their way to another node, and into a database that is written to.

use galley_federation::node::{read_row, write_row};
use galley_federation::writeback::{ColumnValue, is_too_old};
use galley_query::{ColumnType, Value};

const WHOLE: &str = "whole numbers";

#[test]
fn every_value_comes_back_the_same() {
    let mut random = fastrand::Rng::with_seed(9);
    let reals = (0..5000).map(|_| f64::from_bits(random.u64(..))).filter(|it| !it.is_nan());
    let reals = reals.chain([1.0, 1e21, f64::INFINITY, f64::NEG_INFINITY]).map(Value::Real);
    let texts = ["", "17", "1.50", "null", "a\n\"b\"\0\\ é"].map(|text| Value::Text(text.to_owned()));
    let others = [Value::Null, Value::Integer(i64::MIN), Value::Blob(vec![]), Value::Blob(vec![0, 255])];
    let (row, mut line) = (Vec::from_iter(reals.chain(texts).chain(others)), Vec::new());
    write_row(&row, &mut line).unwrap();
    let line = String::from_utf8(line).unwrap();
    assert_eq!((line.lines().count(), read_row(&line).unwrap()), (1, row));
}

#[test]
fn a_value_keeps_every_digit_or_is_refused() {
    let text = |text: &str| Value::Text(text.to_owned());
    for (value, kind, expected) in [
        (text("17.00"), ColumnType::Integer, Ok("17")),
        (text("0017"), ColumnType::Integer, Err(WHOLE)),
        (text("true"), ColumnType::Integer, Err(WHOLE)),
        (Value::Real(9_007_199_254_740_992.0), ColumnType::Integer, Ok("9007199254740992")),
        (Value::Real(1.000_000_000_000_000_2), ColumnType::Integer, Err(WHOLE)),
        (Value::Real(0.1 + 0.2), ColumnType::Real, Ok("0.30000000000000004")),
        (Value::Real(0.1 + 0.2), ColumnType::Decimal, Ok("0.3")),
        (Value::Real(f64::INFINITY), ColumnType::Real, Err("nothing infinite")),
        (text("1.50"), ColumnType::Real, Ok("1.5")),
        (Value::Integer(9_007_199_254_740_993), ColumnType::Real, Err("floating point, of about 15 digits")),
        (text("1.50"), ColumnType::Decimal, Ok("1.50")),
        (text("1); DROP TABLE t; --"), ColumnType::Decimal, Err("numbers")),
        (text("00'); --"), ColumnType::Binary, Err("bytes")),
        (text("a\0b"), ColumnType::Text, Err("no NUL character")),
        (Value::Integer(17), ColumnType::Text, Ok("17")),
    ] {
        let stored = ColumnValue::of(&value, kind).map(|it| it.0.unwrap());
        assert_eq!(stored, expected.map(str::to_owned), "{value:?}");
    }
}

#[test]
fn versions_are_compared_by_number() {
    let versions =
        ["10.4.34-MariaDB", "10.5.1-MariaDB-log", "10.5.2-MariaDB", "10.11.6-MariaDB-0+deb12u1", "8.4.0"];
    assert_eq!(versions.map(is_too_old), [true, true, false, false, false]);
}
