//! Dates as people and programs spell them.

use galley_model::Date;
use galley_model::settings::DateOrder;

use super::{is_digits, narrowed};

/// In English, German, French and Spanish. Any start of three letters or more that fits one month will do.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    NoDate,
    Certain(Date),
    /// It is a date in this order only.
    Only(DateOrder, Date),
    Ambiguous {
        day_first: Date,
        month_first: Date,
    },
}

pub fn read(text: &str) -> Reading {
    let text = narrowed(text).to_lowercase();
    let text = without_time(&text);
    let mut words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() || "年月日".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    words.retain(|word| *word != "de");
    let certain = |date: Option<Date>| date.map_or(Reading::NoDate, Reading::Certain);
    match words[..] {
        [all] if all.len() == 8 && is_digits(all) => certain(date(&all[..4], &all[4..6], &all[6..])),
        [year, month, day] if year.len() == 4 && is_digits(year) => certain(date(year, month, day)),
        [month, day, year] if month.starts_with(char::is_alphabetic) => certain(date(year, month, day)),
        // No country puts the month first with points.
        [day, month, year] if !is_digits(month) || text.contains('.') => certain(date(year, month, day)),
        [first, second, year] => match (date(year, second, first), date(year, first, second)) {
            (Some(day_first), Some(month_first)) if day_first != month_first => {
                Reading::Ambiguous { day_first, month_first }
            }
            (Some(date), None) => Reading::Only(DateOrder::DayFirst, date),
            (None, Some(date)) => Reading::Only(DateOrder::MonthFirst, date),
            (same, _) => certain(same),
        },
        _ => Reading::NoDate,
    }
}

/// Validity is by the day, and the day is the one that is written, whatever the time zone.
fn without_time(text: &str) -> &str {
    let Some((before, _)) = text.split_once(':') else { return text };
    before.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix([' ', 't']).unwrap_or(text)
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse().ok()?) {
        (4, year @ 1000..) => year,
        // `99` could be long past or mean "for ever".
        (2, year @ ..70) => 2000 + year,
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th", "er"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    Date::from_ymd_opt(year, month.parse().ok().or_else(|| named_month(month))?, day.parse().ok()?)
}

fn named_month(word: &str) -> Option<u32> {
    let mut fitting =
        (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(word)));
    let (month, _) = fitting.next()?;
    (word.chars().count() >= 3 && fitting.next().is_none()).then_some(month)
}

/// What the dates of one sheet say about their order.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    day_first: bool,
    month_first: bool,
}

impl Evidence {
    pub fn add(&mut self, cell: &str) {
        match read(cell) {
            Reading::Only(DateOrder::DayFirst, _) => self.day_first = true,
            Reading::Only(DateOrder::MonthFirst, _) => self.month_first = true,
            _ => {}
        }
    }

    pub fn order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}
