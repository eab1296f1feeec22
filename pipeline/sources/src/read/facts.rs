//! `facts`: one value a row.

use galley_model::{FactValue, InvalidValue, Language, Settings, Text};
use galley_store::{BatchWriter, FactRow, FactTypeRow, Shelf};
use rustc_hash::FxHashMap;

use super::conventions::add_cell;
use super::values::Rule;
use super::{Row, TableReader};
use crate::Result;
use crate::cell::number::Evidence;
use crate::cell::{FactKey, narrowed};
use crate::header::Header;
use crate::sheet::Record;
use crate::table::Column;

pub struct Facts<'a> {
    settings: &'a Settings,
    /// What each spelling of type, part and language stands for.
    spellings: FxHashMap<[Text; 3], Meaning>,
    positions: FxHashMap<String, usize>,
    series: Vec<Series>,
    /// The highest number so far of each item in each series.
    counts: FxHashMap<(Text, usize), u32>,
    /// Where every row has its number, there is nothing to count.
    lacks_numbers: bool,
}

/// A position in `series`, and any `#seq`.
type Meaning = Result<(usize, Option<u32>), Fault>;
type Fault = (Column, InvalidValue);

/// The rows of one type, part and language: what would be one column of `items`.
struct Series {
    key: FactKey,
    rule: Rule,
    evidence: Evidence,
    is_written: bool,
}

impl<'a> Facts<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let (spellings, positions, series, counts) = Default::default();
        Self { settings, spellings, positions, series, counts, lacks_numbers: false }
    }

    fn series_of(&mut self, header: &Header, record: &Record) -> Meaning {
        let cells = [Column::Type, Column::Part, Column::Language]
            .map(|column| header.position(column).map_or("", |position| record.cell(position)).into());
        if let Some(known) = self.spellings.get(&cells) {
            return known.clone();
        }
        let found = key_of(&cells).map(|mut key| {
            let seq = key.seq.take();
            let position = *self.positions.entry(key.to_string()).or_insert_with(|| {
                let rule = Rule::of(&key, self.settings);
                self.series.push(Series { key, rule, evidence: Evidence::default(), is_written: false });
                self.series.len() - 1
            });
            (position, seq)
        });
        self.spellings.insert(cells, found.clone());
        found
    }
}

/// The type may be spelled like a fact column, as in `mp.low`.
fn key_of([kind, part, language]: &[Text; 3]) -> Result<FactKey, Fault> {
    let mut key = FactKey::parse(kind).map_err(|invalid| (Column::Type, invalid))?;
    if !part.is_empty() {
        key.part = FactKey::part(part).map_err(|invalid| (Column::Part, invalid))?;
    }
    if !language.is_empty() {
        key.language = Some(narrowed(language).parse().map_err(|invalid| (Column::Language, invalid))?);
    }
    Ok(key)
}

impl TableReader for Facts<'_> {
    fn start(&mut self, _header: &Header, _line: u32, _out: &mut BatchWriter) -> Result<()> {
        self.series.iter_mut().for_each(|series| series.evidence = Evidence::default());
        Ok(())
    }

    fn survey(&mut self, header: &Header, record: &Record) {
        let lacks = |column| header.position(column).is_none_or(|at| record.cell(at).is_empty());
        self.lacks_numbers |= lacks(Column::Seq) && !lacks(Column::Item);
        if let (Ok((series, _)), Some(value)) =
            (self.series_of(header, record), header.position(Column::Value))
        {
            add_cell(&mut self.series[series].evidence, record, value);
        }
    }

    fn read(&mut self, row: &mut Row, out: &mut BatchWriter) -> Result<()> {
        let is_declaration = row.context.sheet.is_exact() && row.filled(Column::Item).is_none();
        let item = if is_declaration { None } else { row.subject(Column::Item) };
        row.fact = row.required(Column::Type, Row::text);
        let (position, numbered) = match self.series_of(row.context.header, row.record) {
            Ok(found) => found,
            Err((column, invalid)) => {
                row.filled(column).and_then(|position| row.reject::<()>(position, &invalid.expected));
                return Ok(());
            }
        };
        let series = &mut self.series[position];
        if is_declaration {
            let label = row.text(Column::Value).unwrap_or_default().to_owned();
            series.is_written = true;
            return write_type(&FactKey { label, ..series.key.clone() }, row.line(), out);
        }
        let given = row.whole(Column::Seq).or(numbered);
        let value = row.filled(Column::Value).and_then(|at| row.value(at, series.rule, series.evidence));
        let Some(item) = item.filter(|_| !row.is_shifted) else { return Ok(()) };
        let mut seq = given.unwrap_or(1);
        // A row without a value is counted too, so that a missing translation does not move up the next one.
        if self.lacks_numbers {
            let count = self.counts.entry((item.into(), position)).or_default();
            seq = given.unwrap_or(count.saturating_add(1));
            *count = seq.max(*count);
        }
        if !std::mem::replace(&mut series.is_written, true) {
            write_type(&series.key, row.line(), out)?;
        }
        value.map_or(Ok(()), |value| write_fact(item, &series.key, seq, &value, row.line(), out))
    }
}

pub fn write_type(key: &FactKey, line: u32, out: &mut BatchWriter) -> Result<()> {
    let row = FactTypeRow { kind: key.kind.clone(), part: key.part.clone(), label: key.label.clone() };
    out.push(Shelf::FactTypes, line, &row)
}

pub fn write_fact(
    item: &str,
    key: &FactKey,
    seq: u32,
    value: &str,
    line: u32,
    out: &mut BatchWriter,
) -> Result<()> {
    let language = key.language.as_ref().map_or("", Language::as_str);
    let fact = FactValue { kind: key.kind.as_str(), seq, part: key.part.as_str(), language, value };
    out.push(Shelf::Facts, line, &FactRow { item, fact })
}
