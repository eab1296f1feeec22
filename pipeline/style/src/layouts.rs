//! Reads `[layouts.NAME]`: the named areas in which the parts of a listing or an opener are arranged.
//!
//! The words are those of a CSS grid. `areas` draws the arrangement as rows of names, `columns` and `rows` size its
//! tracks, and `over` lays further areas on top of those.

use std::ops::Range;

use galley_model::{InvalidValue, Text};
use toml::de::DeValue;

use super::value::{self, MAX_CELLS, Names, Read, Size, expected};

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub name: Text,
    /// The areas of the grid in reading order, and then those that are laid over them.
    pub areas: Vec<Area>,
    pub columns: Vec<Track>,
    pub rows: Vec<Track>,
    pub column_gap: Option<Size>,
    pub row_gap: Option<Size>,
    /// The height of an opener, from the top of the paper. A percentage is of the paper's height.
    pub height: Option<Size>,
}

#[derive(Clone, Debug)]
pub struct Area {
    pub name: Text,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// The position of the area that it is laid over, if any.
    pub over: Option<usize>,
}

/// The size of a column or a row of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// It is as large as its content.
    Auto,
    Size(Size),
    /// It has this many thousandths of a share of the room that the other tracks leave.
    Fraction(i32),
}

impl Layout {
    pub const KEYS: &[&str] = &["areas", "over", "columns", "rows", "gap", "column_gap", "row_gap", "height"];

    /// Reads one of `KEYS`. `areas` has to come first.
    pub fn set(&mut self, key: &str, value: &DeValue, names: &mut Names) -> Read<()> {
        match key {
            "areas" => self.set_areas(value)?,
            "over" => self.set_overlays(value)?,
            "columns" => self.columns = tracks(value, self.columns.len(), names)?,
            "rows" => self.rows = tracks(value, self.rows.len(), names)?,
            "gap" => [self.column_gap, self.row_gap] = [Some(value::size(value, names)?); 2],
            "column_gap" => self.column_gap = Some(value::size(value, names)?),
            "row_gap" => self.row_gap = Some(value::size(value, names)?),
            _ => self.height = Some(value::size(value, names)?),
        }
        Ok(())
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.areas.iter().position(|area| area.name == name)
    }

    fn set_areas(&mut self, value: &DeValue) -> Read<()> {
        let what = format!(
            "up to {MAX_CELLS} rows of up to {MAX_CELLS} names, such as [\"picture name\", \"picture fields\"]"
        );
        let lines = strings(value).ok_or_else(|| expected(value, &what))?;
        let cells: Vec<Vec<_>> = lines.iter().map(|line| line.split_whitespace().collect()).collect();
        let width = cells.first().map_or(0, Vec::len);
        if !(1..=MAX_CELLS.into()).contains(&width) || cells.len() > MAX_CELLS.into() {
            return Err(expected(value, &what));
        }
        self.areas.clear();
        for (row, names) in cells.iter().enumerate() {
            if names.len() != width {
                return Err(InvalidValue::new(lines[row], format!("{width} names, as in the first row")));
            }
            for (column, name) in names.iter().enumerate().filter(|(_, name)| **name != ".") {
                let at = self.position_of(name).unwrap_or_else(|| {
                    let (columns, rows) = (column..column, row..row);
                    self.areas.push(Area { name: (*name).into(), columns, rows, over: None });
                    self.areas.len() - 1
                });
                let Area { columns, rows, .. } = &mut self.areas[at];
                (*columns, rows.end) = (columns.start.min(column)..columns.end.max(column + 1), row + 1);
            }
        }
        let is_rectangle = |area: &&Area| {
            cells[area.rows.clone()]
                .iter()
                .flat_map(|row| &row[area.columns.clone()])
                .all(|name| area.name == *name)
        };
        if let Some(area) = self.areas.iter().find(|area| !is_rectangle(area)) {
            return Err(InvalidValue::new(&area.name, "an area whose cells make one rectangle"));
        }
        (self.columns, self.rows) = (vec![Track::Fraction(1000); width], vec![Track::Auto; cells.len()]);
        Ok(())
    }

    fn set_overlays(&mut self, value: &DeValue) -> Read<()> {
        let table = value.as_table().filter(|table| table.len() <= MAX_CELLS.into());
        self.areas.retain(|area| area.over.is_none());
        for (name, under) in
            table.ok_or_else(|| expected(value, "a table such as { badge = \"picture\" }"))?
        {
            let (name, under) = (name.get_ref(), under.get_ref());
            if self.position_of(name).is_some() {
                return Err(InvalidValue::new(name, "a name that is not in `areas`"));
            }
            let at = under.as_str().and_then(|under| self.position_of(under.trim()));
            let at = at.ok_or_else(|| expected(under, "one of the names in `areas`"))?;
            self.areas.push(Area { name: name.as_ref().into(), over: Some(at), ..self.areas[at].clone() });
        }
        Ok(())
    }
}

/// The strings of an array, or the lines of a single string.
fn strings<'v>(value: &'v DeValue) -> Option<Vec<&'v str>> {
    match value.as_array() {
        Some(array) => array.iter().map(|it| it.get_ref().as_str()).collect(),
        None => Some(value.as_str()?.lines().filter(|line| !line.trim().is_empty()).collect()),
    }
}

fn tracks(value: &DeValue, count: usize, names: &mut Names) -> Read<Vec<Track>> {
    let what = format!("{count} sizes, to match `areas`, such as \"auto\", \"1fr\", \"30%\" or \"25mm\"");
    let words = strings(value).unwrap_or_default().join(" ").to_lowercase();
    let mut track = |word: &str| match word.strip_suffix("fr").and_then(|shares| shares.parse::<f64>().ok()) {
        _ if word == "auto" => Ok(Track::Auto),
        Some(shares @ 0.01..=100.0) => Ok(Track::Fraction((shares * 1000.0).round() as i32)),
        _ => (value::size(&DeValue::String(word.into()), names).map(Track::Size))
            .map_err(|_| InvalidValue::new(word, &what)),
    };
    let tracks = words.split_whitespace().map(&mut track).collect::<Read<Vec<_>>>()?;
    if tracks.len() == count { Ok(tracks) } else { Err(InvalidValue::new(&words, &what)) }
}
