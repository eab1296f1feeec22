//! Converts a query's value to what a column is to hold.

use std::borrow::Cow;

use galley_model::quoted;
use galley_query::Value;
use galley_query::decimal::Digits;
use galley_query::table::ColumnType;

/// A value as text, with every digit. None stands for NULL.
#[derive(Clone)]
pub struct ColumnValue(pub Option<String>);

impl ColumnValue {
    /// Takes a value as a database has sent it.
    pub fn read(value: &Value) -> Self {
        Self(match value {
            Value::Null => None,
            Value::Real(number) => Some(format!("{:?}", number + 0.0)),
            other => Some(other.text().into_owned()),
        })
    }

    /// Converts a value for a column. If the column cannot hold it exactly, the error says what the column takes.
    pub fn of(value: &Value, kind: ColumnType) -> Result<Self, &'static str> {
        let text = value.text();
        let text = match (value, kind) {
            (Value::Null, _) | (Value::Blob(_), ColumnType::Binary) => return Ok(Self::read(value)),
            (_, ColumnType::Binary) => return Err("bytes"),
            (Value::Blob(_), _) => return Err("no bytes"),
            (Value::Real(number), _) if !number.is_finite() => return Err("nothing infinite"),
            (Value::Real(_), ColumnType::Real) => return Ok(Self::read(value)),
            (_, ColumnType::Real) => {
                let digits = Digits::of(&text).ok_or("numbers")?;
                let exact = text
                    .parse::<f64>()
                    .ok()
                    .filter(|it| Digits::of(&it.to_string()).is_some_and(|it| it == digits));
                return exact
                    .map(|it| Self::read(&Value::Real(it)))
                    .ok_or("floating point, of about 15 digits");
            }
            (Value::Real(number), ColumnType::Integer) if number.fract() == 0.0 => {
                whole(&format!("{number:.0}"))?
            }
            (Value::Real(_), ColumnType::Integer) => return Err(WHOLE),
            (_, ColumnType::Integer) => whole(&text)?,
            (_, ColumnType::Decimal) if Digits::of(&text).is_none() => return Err("numbers"),
            _ if text.contains('\0') => return Err("no NUL character"),
            _ => text.into_owned(),
        };
        Ok(Self(Some(text)))
    }

    /// Returns a text for comparing values. It is the same for `1.5` and `1.50` in a decimal column.
    pub fn comparable(&self, kind: ColumnType) -> Option<Cow<'_, str>> {
        let text = self.0.as_deref()?;
        let number = if kind == ColumnType::Decimal { Digits::of(text) } else { None };
        Some(number.map_or(text.into(), |it| it.shortest().into()))
    }

    pub fn shown(&self) -> String {
        self.0.as_ref().map_or_else(|| "NULL".to_owned(), quoted)
    }
}

const WHOLE: &str = "whole numbers";

fn whole(text: &str) -> Result<String, &'static str> {
    Digits::of(text).map(|it| it.shortest()).filter(|it| !it.contains('.')).ok_or(WHOLE)
}
