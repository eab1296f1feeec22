use std::num::NonZeroU16;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{Date, EditionName, PublicationName};

/// `[schedules.NAME]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScheduleSettings {
    pub cron: String,
    /// The machine's when absent.
    pub time_zone: Option<String>,
    pub publication: Option<PublicationName>,
    #[serde(default)]
    pub editions: Vec<EditionName>,
    /// The day of the prices; when absent, the day of the run in its time zone.
    #[serde(default, deserialize_with = "day")]
    pub date: Option<Date>,
    #[serde(default = "yes")]
    pub pdf: bool,
    #[serde(default)]
    pub strict: bool,
    #[serde(default)]
    pub offline: bool,
    #[serde(default)]
    pub queue: bool,
    #[serde(default)]
    pub on_success: Hook,
    #[serde(default)]
    pub on_failure: Hook,
}

/// Whom to tell of a run.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `command` or `webhook`")]
pub struct Hook {
    /// A program and its arguments. No shell reads them.
    #[serde(deserialize_with = "words")]
    pub command: Vec<String>,
    pub webhook: Option<String>,
    /// In seconds.
    pub timeout: Option<NonZeroU16>,
}

fn yes() -> bool {
    true
}

/// With quotes or, as TOML has it, without.
fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let typed = toml::Value::deserialize(deserializer)?;
    let text = typed.as_str().map_or_else(|| typed.to_string(), str::to_owned);
    // `27-01-31` would be read as the year 27.
    let day = text.parse().ok().filter(|_| text.find('-') == Some(4));
    day.map(Some).ok_or_else(|| D::Error::custom("expected a day as year-month-day, such as 2027-01-31"))
}

fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let words = Vec::<String>::deserialize(deserializer).ok();
    let words = words.filter(|words| words.first().is_some_and(|program| !program.trim().is_empty()));
    words.ok_or_else(|| D::Error::custom(r#"expected a program and its arguments, as ["./notify", "--all"]"#))
}
