//! Writes a value as JSON, and reads it back with the same type and every digit.

use std::borrow::Cow;
use std::io::{self, Write};

use galley_query::Value;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

#[derive(Clone)]
pub struct Cell(pub Value);

struct Borrowed<'a>(&'a Value);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bytes {
    hex: String,
}

/// Writes a row as one line of JSON.
pub fn write_row(row: &[Value], out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    serde_json::Serializer::new(&mut *out).collect_seq(row.iter().map(Borrowed))?;
    out.write_all(b"\n")
}

pub fn read_row(line: &str) -> serde_json::Result<Vec<Value>> {
    serde_json::from_str::<Vec<&RawValue>>(line)?.into_iter().map(|cell| read(cell.get())).collect()
}

/// Numbers are read here, since serde_json may be off in a float's last bit.
fn read(json: &str) -> serde_json::Result<Value> {
    let value = match json {
        "null" => Some(Value::Null),
        "true" | "false" => Some(Value::Integer((json == "true").into())),
        _ if json.starts_with('"') => Some(Value::Text(serde_json::from_str(json)?)),
        _ if json.starts_with('{') => Value::from_hexadecimal(&serde_json::from_str::<Bytes>(json)?.hex),
        _ if json.starts_with('[') => None,
        _ if json.contains(['.', 'e', 'E']) => json.parse().ok().map(Value::Real),
        _ => Some(json.parse().map_or_else(|_| Value::Text(json.to_owned()), Value::Integer)),
    };
    value.ok_or_else(|| de::Error::custom("a value is null, a number, a string or {\"hex\": …}"))
}

impl Serialize for Borrowed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Real(number) if number.is_infinite() => {
                let too_large = RawValue::from_string(format!("{}e999", number.signum()));
                too_large.map_err(ser::Error::custom)?.serialize(serializer)
            }
            Value::Real(number) => serializer.serialize_f64(*number),
            Value::Blob(_) => Bytes { hex: self.0.text().into() }.serialize(serializer),
            other => other.serialize(serializer),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Borrowed(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(Box::<RawValue>::deserialize(deserializer)?.get()).map(Self).map_err(de::Error::custom)
    }
}

impl JsonSchema for Cell {
    fn schema_name() -> Cow<'static, str> {
        "Cell".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Decimals and dates are strings, which keeps them exact. Bytes are `{\"hex\": …}`.",
            "type": ["null", "number", "string", "object"],
        })
    }
}
