//! What a workbook's number formats make of a cell.

use calamine::{ExcelDateTime, Style};
use galley_model::plain_decimal;
use ssfmt::{FormatOptions, NumberFormat};

use super::record::Displayed;
use super::{Flaw, Form};

/// As long as Excel allows.
const CODE_CHARS: usize = 255;
/// The serial number of the year 10000.
const END_OF_DATES: f64 = 2_958_466.0;

pub enum CellFormat {
    General,
    Percentage,
    Other {
        format: NumberFormat,
        /// The code in lower case, without its quoted text and brackets.
        pattern: String,
    },
}

impl CellFormat {
    pub fn of(style: &Style) -> Self {
        let code = style.number_format.as_ref().map_or("", |format| format.format_code.as_str());
        let first = code.split(';').next().unwrap_or_default();
        let pattern = first.split(['"', '[', ']']).step_by(2).collect::<String>().to_lowercase();
        let is_general = matches!(pattern.as_str(), "" | "general" | "@") || pattern.contains("e+");
        match (!is_general && code.chars().count() <= CODE_CHARS).then(|| NumberFormat::parse(code)) {
            Some(Ok(format)) if format.is_percentage() => Self::Percentage,
            Some(Ok(format)) => Self::Other { format, pattern },
            _ => Self::General,
        }
    }

    pub fn form(&self, number: f64) -> Form {
        let (text, has_meaning) = match self {
            // Not as displayed, which would round a purity of 99.5% up to 100%.
            Self::Percentage => (format!("{}%", plain_decimal(number * 100.0)), true),
            Self::Other { format, pattern } if number.abs() < 1e15 => {
                let is_padded = pattern.contains("00") && !pattern.contains('.') && number.fract() == 0.0;
                let text = format.format(number, &FormatOptions::default());
                (text.split_whitespace().collect::<Vec<_>>().join(" "), is_padded || pattern.contains("?/"))
            }
            _ => return Form::Number,
        };
        Form::Formatted(Box::new(Displayed { text, has_meaning }))
    }

    /// A date in ISO form, with its time unless that is midnight. A time or duration is as displayed.
    pub fn moment(&self, moment: &ExcelDateTime) -> (String, Form, Option<Flaw>) {
        let serial = moment.as_f64();
        if !(0.0..END_OF_DATES).contains(&serial) {
            return (String::new(), Form::Text, Some(Flaw::ErrorValue("#####".to_owned())));
        }
        let mut flaw = None;
        if let Self::Other { format, pattern } = self {
            if moment.is_duration() || (pattern.contains(['h', 's']) && !pattern.contains(['d', 'y'])) {
                return (format.format(serial, &FormatOptions::default()), Form::Text, None);
            }
            flaw = (!pattern.contains(['y', 'e'])).then_some(Flaw::DateWithoutYear);
        }
        let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
        let time = format!(" {hour:02}:{minute:02}:{second:02}");
        (format!("{year:04}-{month:02}-{day:02}{}", time.trim_end_matches(" 00:00:00")), Form::Date, flaw)
    }
}
