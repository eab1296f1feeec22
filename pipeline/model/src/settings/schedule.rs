//! `[schedules.NAME]`: builds that run at set times.

use std::num::NonZeroU16;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{Date, EditionName, PublicationName};

/// One schedule: when it builds, what it builds, and whom it tells.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScheduleSettings {
    pub cron: String,
    /// The time zone of `cron`. The default is the machine's.
    pub time_zone: Option<String>,
    pub publication: Option<PublicationName>,
    #[serde(default)]
    pub editions: Vec<EditionName>,
    /// The day whose prices print. The default is the day of the run, in the schedule's time zone.
    #[serde(default, deserialize_with = "deserialize_date")]
    pub date: Option<Date>,
    #[serde(default = "default_true")]
    pub pdf: bool,
    #[serde(default)]
    pub strict: bool,
    #[serde(default)]
    pub offline: bool,
    #[serde(default)]
    pub queue: bool,
    /// Whether the customers' catalogs are made too.
    #[serde(default)]
    pub customers: bool,
    #[serde(default)]
    pub on_success: Hook,
    #[serde(default)]
    pub on_failure: Hook,
}

/// A command to run or a webhook to call when a run ends.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `command` or `webhook`")]
pub struct Hook {
    /// A program and its arguments. No shell reads them.
    #[serde(deserialize_with = "deserialize_command")]
    pub command: Vec<String>,
    pub webhook: Option<String>,
    /// How long the hook may take, in seconds.
    pub timeout: Option<NonZeroU16>,
}

fn default_true() -> bool {
    true
}

/// Reads a date that is written as a string or as a TOML date.
fn deserialize_date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let typed = toml::Value::deserialize(deserializer)?;
    let text = typed.as_str().map_or_else(|| typed.to_string(), str::to_owned);
    // `27-01-31` would be read as the year 27.
    let day = text.parse().ok().filter(|_| text.find('-') == Some(4));
    day.map(Some).ok_or_else(|| D::Error::custom("expected a day as year-month-day, such as 2027-01-31"))
}

fn deserialize_command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let words = Vec::<String>::deserialize(deserializer).ok();
    let words = words.filter(|words| words.first().is_some_and(|program| !program.trim().is_empty()));
    words.ok_or_else(|| D::Error::custom(r#"expected a program and its arguments, as ["./notify", "--all"]"#))
}
