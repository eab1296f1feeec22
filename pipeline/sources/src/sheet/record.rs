//! One row of cells, cleaned of what no one meant to type.

use galley_model::xml;

/// What spreadsheets show when a formula fails, in English, German, French and Spanish.
const ERROR_VALUES: &[&str] = &[
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#DIV/0!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#ERROR!",
    "#NV",
    "#BEZUG!",
    "#WERT!",
    "#ZAHL!",
    "#VALEUR!",
    "#NOM?",
    "#NOMBRE!",
    "#N/D",
    "#¡REF!",
    "#¡VALOR!",
    "#¡DIV/0!",
    "#¿NOMBRE?",
];

#[derive(Clone, Default)]
pub struct Record {
    /// Where it starts, from 1.
    pub line: u32,
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<usize>,
    /// By position; those beyond its end are text.
    forms: Vec<Form>,
    pub flaws: Vec<(usize, Flaw)>,
}

/// What a workbook knows about a cell.
#[derive(Clone, Default, PartialEq)]
pub enum Form {
    #[default]
    Text,
    /// Its text is a plain decimal.
    Number,
    /// A number that is displayed in another way.
    Formatted(Box<Displayed>),
    /// Its text is an ISO date.
    Date,
}

#[derive(Clone, PartialEq)]
pub struct Displayed {
    pub text: String,
    /// The format is part of what the cell says, as in `0017`, `3/4` or `99.5%`.
    pub has_meaning: bool,
}

#[derive(Clone)]
pub enum Flaw {
    /// It was removed.
    ControlCharacter(char),
    /// It shows the marks of having been saved in one encoding and opened in another.
    Garbled,
    /// The cell is left empty.
    ErrorValue(String),
    UncalculatedFormula,
    /// What a spreadsheet makes of `1/2` or `3-4`.
    DateWithoutYear,
}

impl Record {
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.forms.clear();
        self.flaws.clear();
    }

    pub fn push(&mut self, cell: &str) {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~');
        if cell.bytes().all(is_plain) {
            self.push_clean(cell.trim_ascii());
        } else {
            let position = self.width();
            let is_lost = |c: &char| !xml::is_char(*c) && !matches!(c, '\u{B}' | '\u{C}');
            self.flaws.extend(cell.chars().find(is_lost).map(|c| (position, Flaw::ControlCharacter(c))));
            self.flaws.extend(is_garbled(cell).then_some((position, Flaw::Garbled)));
            let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200B}' | '\u{2060}' | '\u{FEFF}');
            self.push_clean(xml::storable(cell).trim_matches(is_blank));
        }
    }

    fn push_clean(&mut self, cell: &str) {
        match cell.as_bytes() {
            // A row of `#` stands for a number too wide for its column.
            [b'#', rest @ ..]
                if ERROR_VALUES.contains(&cell) || (rest.len() > 3 && cell.bytes().all(|b| b == b'#')) =>
            {
                self.flaws.push((self.width(), Flaw::ErrorValue(cell.to_owned())));
            }
            // Exports write `="0017"` to keep a spreadsheet from dropping the zeros.
            [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => {
                self.text.push_str(cell[2..cell.len() - 1].trim());
            }
            _ => self.text.push_str(cell),
        }
        self.ends.push(self.text.len());
    }

    pub fn push_as(&mut self, cell: &str, form: Form) {
        if form != Form::Text {
            self.forms.resize(self.width(), Form::Text);
            self.forms.push(form);
        }
        self.push(cell);
    }

    /// The number of cells, empty ones included.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.ends.as_slice()) + size_of_val(self.forms.as_slice())
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.flaws.iter().all(|(_, flaw)| matches!(flaw, Flaw::ControlCharacter(_)))
    }

    pub fn cell(&self, position: usize) -> &str {
        let Some(&end) = self.ends.get(position) else { return "" };
        &self.text[position.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn form(&self, position: usize) -> &Form {
        self.forms.get(position).unwrap_or(&Form::Text)
    }

    /// The cells that are not empty, with their positions.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.width()).map(|position| (position, self.cell(position))).filter(|(_, cell)| !cell.is_empty())
    }

    pub fn reads_as(&self, other: &Self) -> bool {
        self.text == other.text && self.filled().eq(other.filled())
    }
}

/// UTF-8 read as Windows-1252 turns `ä` into `Ã¤`, `°` into `Â°` and `–` into `â€“`.
fn is_garbled(text: &str) -> bool {
    let mut pairs = text.chars().zip(text.chars().skip(1));
    text.contains(char::REPLACEMENT_CHARACTER)
        || pairs.any(|pair| matches!(pair, ('Ã' | 'Â', '\u{80}'..='\u{BF}' | 'Ÿ' | 'œ') | ('â', '€')))
}
