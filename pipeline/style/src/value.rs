//! The kinds of value in a page style, and how each is written.

use std::sync::Arc;

use galley_frame::geometry::{Cp, cp, scale};
use galley_model::settings::Length;
use galley_model::{InvalidValue, Text, closest};
use toml::de::DeValue;

use super::colors::{ColorValue, Palette};
use super::layouts::Layout;
use crate::template::TemplateId;

/// A grid has at most this many columns, and this many rows on a page.
pub const MAX_CELLS: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(Cp),
    /// A length in thousandths of the font size.
    Ems(i32),
    /// A length in thousandths of the available width. For a property that has none, it is of the font size.
    Share(i32),
}

impl Size {
    /// The length, where the font size is `em` and the available width is `whole`.
    pub fn of(self, em: Cp, whole: Cp) -> Cp {
        match self {
            Self::Fixed(length) => length,
            Self::Ems(thousandths) => scale(em, thousandths, 1000),
            Self::Share(thousandths) => scale(whole, thousandths, 1000),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Display {
    Block,
    RunIn,
    /// An image stands at the side of its listing's text.
    Beside,
    Hidden,
}

/// `Start` is the side on which the paragraph's script starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Start,
    End,
    Left,
    Right,
    Center,
    Justify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    Count(u8),
    /// One column more than the page has.
    More,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerticalAlign {
    Top,
    Middle,
    Bottom,
}

impl VerticalAlign {
    /// The distance from the top, where there is `spare` room in all.
    pub fn offset(self, spare: Cp) -> Cp {
        match self {
            Self::Top => 0,
            Self::Middle => spare / 2,
            Self::Bottom => spare,
        }
    }
}

/// A side of the text, in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    Start,
    #[default]
    End,
}

/// Whether something starts a page, from the weakest wish to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum NewPage {
    #[default]
    No,
    Any,
    /// It starts the back of a leaf, which has an even number.
    Even,
    /// It starts the front of a leaf.
    Odd,
}

/// How a picture is sized for its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PictureFit {
    /// It is as large as shows all of it.
    #[default]
    Contain,
    /// It covers the box, and what is left over is cropped.
    Fill,
    /// It has this many thousandths of its own size, unless that is too large for the box.
    Scale(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub columns: u8,
    /// The number of rows on a page. Without it, a row is as tall as its tallest tile.
    pub rows: Option<u8>,
    pub column_gap: Option<Size>,
    pub row_gap: Option<Size>,
}

/// A number of cells of a grid, across and down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells {
    pub columns: u8,
    pub rows: u8,
}

/// The things that values refer to by name.
#[derive(Default)]
pub struct Names {
    pub colors: Palette,
    /// Each family that a rule asks for. The first is the page's.
    pub families: Vec<Option<String>>,
    /// The names of the page templates, in the order of their ids.
    pub templates: Vec<Text>,
    pub layouts: Vec<Arc<Layout>>,
}

pub type Read<T> = Result<T, InvalidValue>;

pub fn expected(value: &DeValue, what: &str) -> InvalidValue {
    let found = match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        other => other.type_str().to_owned(),
    };
    InvalidValue::new(&found, what)
}

pub fn word(value: &DeValue) -> String {
    value.as_str().unwrap_or_default().trim().to_lowercase()
}

pub fn text(value: &DeValue, _: &mut Names) -> Read<Text> {
    value.as_str().map(Text::from).ok_or_else(|| expected(value, "text in quotes"))
}

pub fn flag(value: &DeValue, _: &mut Names) -> Read<bool> {
    value.as_bool().ok_or_else(|| expected(value, "true or false, without quotes"))
}

pub fn family(value: &DeValue, names: &mut Names) -> Read<u16> {
    let name = Some(text(value, names)?.trim().to_owned());
    let index = names.families.iter().position(|known| *known == name).unwrap_or_else(|| {
        names.families.push(name);
        names.families.len() - 1
    });
    u16::try_from(index).map_err(|_| expected(value, "fewer font families"))
}

pub fn size(value: &DeValue, _: &mut Names) -> Read<Size> {
    if value.as_integer().is_some_and(|number| number.as_str() == "0") {
        return Ok(Size::Fixed(0));
    }
    let text = word(value);
    let relative = |unit: &str, factor: f64| {
        let thousandths = text.strip_suffix(unit)?.trim_end().parse::<f64>().ok()? * factor;
        (0.0..=100_000.0).contains(&thousandths).then_some(thousandths.round() as i32)
    };
    (relative("em", 1000.0).map(Size::Ems))
        .or_else(|| relative("%", 10.0).map(Size::Share))
        .or_else(|| text.parse::<Length>().ok().map(|length| Size::Fixed(cp(length))))
        .ok_or_else(|| {
            expected(value, "a length in quotes, such as \"2mm\", \"7.5pt\", \"0.5em\" or \"120%\"")
        })
}

pub fn color(value: &DeValue, names: &mut Names) -> Read<ColorValue> {
    names.colors.read(&word(value)).ok_or_else(|| {
        let what = "a color such as \"#1f4e79\" or \"cmyk(100 60 0 20)\", or a name from [colors]";
        expected(value, what)
    })
}

pub fn color_or_none(value: &DeValue, names: &mut Names) -> Read<Option<ColorValue>> {
    if word(value) == "none" { Ok(None) } else { color(value, names).map(Some) }
}

pub fn align(value: &DeValue, _: &mut Names) -> Read<Align> {
    Ok(match word(value).as_str() {
        "start" => Align::Start,
        "end" => Align::End,
        "left" => Align::Left,
        "right" => Align::Right,
        "center" | "centre" => Align::Center,
        "justify" => Align::Justify,
        _ => return Err(expected(value, "start, end, left, right, center or justify")),
    })
}

pub fn display(value: &DeValue, _: &mut Names) -> Read<Display> {
    Ok(match word(value).as_str() {
        "block" => Display::Block,
        "run-in" => Display::RunIn,
        "beside" => Display::Beside,
        "none" => Display::Hidden,
        _ => return Err(expected(value, "block, run-in, beside or none")),
    })
}

pub fn columns(value: &DeValue, _: &mut Names) -> Read<Columns> {
    match value.as_integer().and_then(|number| number.as_str().parse().ok()) {
        Some(count @ 1..=6) => Ok(Columns::Count(count)),
        _ if word(value) == "more" => Ok(Columns::More),
        _ => Err(expected(value, "1 to 6, or \"more\"")),
    }
}

pub fn vertical_align(value: &DeValue, _: &mut Names) -> Read<VerticalAlign> {
    Ok(match word(value).as_str() {
        "top" => VerticalAlign::Top,
        "middle" | "center" | "centre" => VerticalAlign::Middle,
        "bottom" => VerticalAlign::Bottom,
        _ => return Err(expected(value, "top, middle or bottom")),
    })
}

pub fn side(value: &DeValue, _: &mut Names) -> Read<Side> {
    Ok(match word(value).as_str() {
        "start" => Side::Start,
        "end" => Side::End,
        _ => return Err(expected(value, "start or end")),
    })
}

pub fn new_page(value: &DeValue, _: &mut Names) -> Read<NewPage> {
    Ok(match (value.as_bool(), word(value).as_str()) {
        (Some(false), _) => NewPage::No,
        (Some(true), _) => NewPage::Any,
        (_, "right" | "odd") => NewPage::Odd,
        (_, "left" | "even") => NewPage::Even,
        _ => return Err(expected(value, "true, false, \"right\" or \"left\"")),
    })
}

pub fn fit(value: &DeValue, names: &mut Names) -> Read<PictureFit> {
    Ok(match (word(value).as_str(), size(value, names)) {
        ("fit" | "contain", _) => PictureFit::Contain,
        ("fill" | "cover", _) => PictureFit::Fill,
        ("own", _) => PictureFit::Scale(1000),
        (_, Ok(Size::Share(thousandths @ 1..))) => PictureFit::Scale(thousandths),
        _ => return Err(expected(value, "contain, fill, own, or a scale such as \"50%\"")),
    })
}

pub fn ratio(value: &DeValue, _: &mut Names) -> Read<Option<i32>> {
    let text = word(value);
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let sides = text.split_once([':', '/']).and_then(|(across, down)| number(across).zip(number(down)));
    match sides.map(|(across, down)| 1000.0 * down / across) {
        _ if text == "none" => Ok(None),
        Some(thousandths @ 100.0..=10_000.0) => Ok(Some(thousandths.round() as i32)),
        _ => Err(expected(value, "a width and a height such as \"4:5\", or \"none\"")),
    }
}

pub fn count(value: &DeValue, most: u8) -> Read<u8> {
    let number = value.as_integer().and_then(|number| number.as_str().parse().ok());
    number.filter(|count| (1..=most).contains(count)).ok_or_else(|| expected(value, &format!("1 to {most}")))
}

/// The entries of a table that may have only the keys `known`, in the order of those.
pub fn entries<'v, 'i, const N: usize>(
    value: &'v DeValue<'i>,
    known: [&str; N],
) -> Read<[Option<&'v DeValue<'i>>; N]> {
    let what = format!("a table with the keys {}", known.join(", "));
    let table = value.as_table().ok_or_else(|| expected(value, &what))?;
    match table.keys().find(|key| !known.contains(&key.get_ref().as_ref())) {
        Some(key) => Err(InvalidValue::new(key.get_ref(), format!("one of the keys {}", known.join(", ")))),
        None => Ok(known.map(|key| table.get(key).map(|value| value.get_ref()))),
    }
}

pub fn grid(value: &DeValue, names: &mut Names) -> Read<Option<Grid>> {
    if word(value) == "none" || value.as_bool() == Some(false) {
        return Ok(None);
    }
    let [columns, rows, gap, column_gap, row_gap] =
        entries(value, ["columns", "rows", "gap", "column_gap", "row_gap"])?;
    let mut gap = |own: Option<&DeValue>| own.or(gap).map(|gap| size(gap, names)).transpose();
    Ok(Some(Grid {
        columns: count(columns.ok_or_else(|| expected(value, "a table that has `columns`"))?, MAX_CELLS)?,
        rows: rows.map(|rows| count(rows, MAX_CELLS)).transpose()?,
        column_gap: gap(column_gap)?,
        row_gap: gap(row_gap)?,
    }))
}

pub fn span(value: &DeValue, _: &mut Names) -> Read<Cells> {
    let [columns, rows] =
        entries(value, ["columns", "rows"])?.map(|it| it.map_or(Ok(1), |it| count(it, MAX_CELLS)));
    Ok(Cells { columns: columns?, rows: rows? })
}

pub fn template(value: &DeValue, names: &mut Names) -> Read<TemplateId> {
    let known = names.templates.iter().map(Text::as_str);
    position_of(value, known.collect(), "pages").map(TemplateId::at)
}

pub fn layout(value: &DeValue, names: &mut Names) -> Read<Option<Arc<Layout>>> {
    if word(value) == "none" {
        return Ok(None);
    }
    let known = names.layouts.iter().map(|layout| layout.name.as_str());
    position_of(value, known.collect(), "layouts").map(|at| Some(names.layouts[at].clone()))
}

/// Finds a name among those that the tables `[TABLE.NAME]` define.
fn position_of(value: &DeValue, known: Vec<&str>, table: &str) -> Read<usize> {
    let name = value.as_str().unwrap_or_default().trim();
    known.iter().position(|it| *it == name).ok_or_else(|| {
        let what = format!("a name from [{table}.NAME]");
        match closest(name, known.iter().copied()) {
            Some(near) => expected(value, &format!("{what}, such as `{near}`")),
            None if known.is_empty() => expected(value, &what),
            None => expected(value, &format!("{what}: {}", known.join(", "))),
        }
    })
}
