//! Makes attributes of the columns that have no other use, and leaves out those that are not about the product.

use std::collections::BTreeSet;

use galley_model::Language;
use galley_tabular::cell::{amount, is_digits};

use super::column::{Column, is_amount, is_link, is_picture, is_text};
use super::mapping::{Columns, Ref};
use super::titles::{Role, is_unit, spaced};
use crate::options::Use;

/// What may part the attributes in one cell. The comma is last, since it is the likeliest in a value.
const SEPARATORS: [&str; 4] = ["\n", "|", ";", ","];

pub struct Attribute<'b> {
    pub label: Label<'b>,
    pub value: Ref<'b>,
    /// The column that has each value's unit.
    pub unit: Option<Ref<'b>>,
    pub kind: Kind,
    pub language: Option<Language>,
}

pub enum Label<'b> {
    Fixed(String),
    /// Each row has the attribute's name in this column.
    Column(Ref<'b>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fact,
    /// It tells variants apart.
    Option,
    /// A name or a description in another language.
    Text,
    /// The cell has several attributes, with this between them.
    Packed(&'static str),
    /// The cell is a JSON object.
    Json,
}

impl<'b> Attribute<'b> {
    pub fn text(label: &str, value: Ref<'b>, language: Option<Language>) -> Self {
        Self { label: Label::Fixed(label.to_owned()), value, unit: None, kind: Kind::Text, language }
    }
}

/// Takes the names and descriptions in other languages than the default.
pub fn translations<'b>(
    columns: &mut Columns<'b>,
    name: Option<Ref<'b>>,
    description: Option<Ref<'b>>,
    default: Option<&Language>,
) -> Vec<Attribute<'b>> {
    let is_translation = |it: &Column| it.title.language.is_some() && it.title.language.as_ref() != default;
    let roles = [Role::Name, Role::Label, Role::Summary, Role::Description];
    let mut found: Vec<Attribute> = Vec::new();
    let mut seen = BTreeSet::new();
    for column in columns.all_that(|it| is_translation(it) && roles.iter().any(|role| it.is(*role))) {
        let is_like = |other: Option<Ref>| other.is_some_and(|it| it.title.role == column.title.role);
        let label = match column.title.role {
            _ if is_like(name) => "name",
            Some(Role::Name | Role::Label) => "name",
            // A title such as `Description EN` may translate `Bezeichnung`.
            Some(Role::Description)
                if description.is_none()
                    && !columns
                        .all
                        .iter()
                        .any(|it| it.is(Role::Name) && it.title.language == column.title.language)
                    && name.is_some_and(|it| {
                        it.title.role == Some(Role::Name) && column.position == it.position + 1
                    }) =>
            {
                "name"
            }
            Some(Role::Description) => "description",
            _ => "summary",
        };
        let label = if seen.insert((label, column.title.language.clone())) { label } else { "summary" };
        columns.take(column, format!("the {label} in another language"));
        found.push(Attribute::text(label, column, column.title.language.clone()));
    }
    found
}

/// Takes all columns that are left, except for the texts that print without a label.
pub fn find<'b>(columns: &mut Columns<'b>, default: Option<&Language>) -> Vec<Attribute<'b>> {
    let mut found = pairs(columns);
    let measured =
        Vec::from_iter(columns.free.iter().filter_map(|it| Some((*it, unit_beside(columns, it)?))));
    for (value, unit) in measured {
        columns.take(unit, format!("the unit of {}", value.shown()));
        found.push(Attribute { unit: Some(unit), ..plain(columns, value, default) });
    }
    leave_out_the_rest(columns);
    let has_sizes = |it: &Column| {
        it.label.is_empty()
            && it.mostly(|cell| amount::with_unit(cell).is_some_and(|(_, unit)| is_unit(unit.trim())))
    };
    if let [only] = columns.all_that(has_sizes)[..] {
        let (label, value) = (option_label(true, default).to_owned(), columns.take(only, "the size"));
        found.push(Attribute {
            label: Label::Fixed(label),
            value,
            unit: None,
            kind: Kind::Option,
            language: None,
        });
    }
    let is_unlabelled = |it: &Column| {
        it.label.is_empty() || [Role::Name, Role::Summary, Role::Description].iter().any(|role| it.is(*role))
    };
    let rest = columns.all_that(|it| !is_unlabelled(it) || packing(it).is_some());
    for column in rest.into_iter().chain(columns.chosen(Use::Attribute).unwrap_or_default()) {
        found.push(plain(columns, column, default));
    }
    found.sort_by_key(|it| it.value.position);
    found
}

/// The label of an option for which the sheet has no title.
pub fn option_label(is_size: bool, language: Option<&Language>) -> &'static str {
    let (size, other) = match language.and_then(|it| it.as_str().get(..2)) {
        Some("de") => ("Größe", "Ausführung"),
        Some("fr") => ("Taille", "Variante"),
        Some("es") => ("Tamaño", "Variante"),
        Some("it") => ("Misura", "Variante"),
        Some("nl") => ("Maat", "Uitvoering"),
        _ => ("Size", "Variant"),
    };
    if is_size { size } else { other }
}

fn leave_out_the_rest(columns: &mut Columns) {
    let mut leave_out =
        |why, test: &dyn Fn(&Column) -> bool| columns.leave_out(why, |it| !it.is(Role::Safety) && test(it));
    leave_out("it has links or the names of files", &|it| {
        it.is(Role::Image) || it.mostly(|cell| is_link(cell) || is_picture(cell))
    });
    leave_out("it is about stock, tax or an order", &|it| it.is(Role::Commercial) || it.is(Role::Quantity));
    leave_out("it is a shop's setting", &|it| it.is(Role::Machinery) && !it.title.is_measure);
    leave_out("it counts the rows", &|it| {
        (it.is(Role::Position) && it.mostly(is_amount))
            || ((it.is(Role::Number) || it.title.stem.is_empty() || (it.position == 0 && it.is_unknown()))
                && it.counts_rows())
    });
    leave_out("it is about prices or sections that do not print", &|it| {
        let roles = [
            Role::Currency,
            Role::Per,
            Role::MinQuantity,
            Role::Category,
            Role::Parent,
            Role::Gtin,
            Role::ValidFrom,
            Role::ValidTo,
        ];
        (it.title.is_price() && it.title.stem.len() > 5 && !it.title.is_measure)
            || roles.iter().any(|role| it.is(*role))
            || (it.is(Role::Number) && it.title.stem == "id")
            || (it.is(Role::Sku) && it.title.stem.ends_with("id") && it.mostly(is_digits))
    });
    leave_out("it has only zeros", &|it| {
        it.values().all(|cell| is_amount(cell) && !super::currency::is_price(cell))
    });
    leave_out("it has numbers, but no title that says what they are", &|it| {
        it.label.is_empty() && it.mostly(is_amount)
    });
}

fn plain<'b>(columns: &mut Columns<'b>, value: Ref<'b>, default: Option<&Language>) -> Attribute<'b> {
    let alike = Vec::from_iter(
        columns
            .all
            .iter()
            .filter(|it| it.title.stem == value.title.stem && it.title.number == value.title.number),
    );
    let is_translated = alike.iter().any(|it| it.title.language != value.title.language);
    let label = match alike.iter().find(|it| it.title.language.is_none()) {
        _ if !is_translated => label(&value.label),
        Some(untagged) => label(&untagged.label),
        None => label(alike[0].label.split(['(', '[', '_', '-', ' ']).next().unwrap_or_default()),
    };
    let label = value.unit.as_ref().map_or(label.clone(), |unit| format!("{label} ({unit})"));
    let language = value.title.language.clone().filter(|it| is_translated && Some(it) != default);
    let kind = packing(value).unwrap_or(if value.is(Role::Option) { Kind::Option } else { Kind::Fact });
    columns.take(
        value,
        if matches!(kind, Kind::Fact | Kind::Option) { "an attribute" } else { "several attributes" },
    );
    Attribute { label: Label::Fixed(label), value, unit: None, kind, language }
}

/// Makes words of a title that a program has written, such as `manufacturerName` or `pack_size`.
fn label(title: &str) -> String {
    let is_camel_case =
        title.starts_with(char::is_lowercase) && title.chars().take(3).all(char::is_lowercase);
    let is_pascal_case = title.chars().filter(|c| c.is_lowercase()).count() > 4
        && title.starts_with(char::is_uppercase)
        && title.chars().all(char::is_alphabetic);
    let words = match title.contains(' ') {
        false if is_camel_case || is_pascal_case => spaced(title).to_lowercase().replace('_', " "),
        false => title.replace('_', " "),
        true => return title.to_owned(),
    };
    let is_symbol = words.chars().count() < 3;
    if is_symbol {
        words
    } else {
        words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect()
    }
}

/// Takes each column of attribute names with the column of values after it.
fn pairs<'b>(columns: &mut Columns<'b>) -> Vec<Attribute<'b>> {
    let mut found = Vec::new();
    for name in columns.all_that(|it| it.is(Role::AttributeName) && it.mostly(|cell| !is_amount(cell))) {
        let is_value = |it: &Column| {
            it.is(Role::AttributeValue)
                && (it.position == name.position + 1
                    || (it.title.number.is_some() && it.title.number == name.title.number))
        };
        let Some(value) =
            columns.all_that(is_value).into_iter().min_by_key(|it| it.position.abs_diff(name.position))
        else {
            continue;
        };
        columns.take(name, format!("the name of the attribute in {}", value.shown()));
        columns.take(value, "the value of an attribute");
        let is_unit = |it: &Column| {
            it.position == value.position + 1 && it.is(Role::Unit) && (it.title.number == value.title.number)
        };
        let unit = columns
            .all_that(is_unit)
            .pop()
            .map(|unit| columns.take(unit, format!("the unit of {}", value.shown())));
        let kind = if name.title.stem.starts_with("option") { Kind::Option } else { Kind::Fact };
        found.push(Attribute { label: Label::Column(name), value, unit, kind, language: None });
    }
    found
}

/// Finds the column after a column of numbers that has their units.
fn unit_beside<'b>(columns: &Columns<'b>, value: &Column) -> Option<Ref<'b>> {
    let unit = columns.all_that(|it| it.position == value.position + 1 && !it.mostly(is_amount)).pop()?;
    let is_named_alike = value.title.stem.len() > 2
        && unit.title.stem.contains(value.title.stem.get(..value.title.stem.len() - 1)?)
        && unit.is(Role::Unit);
    let has_units = (unit.is(Role::Unit) || unit.is_unknown())
        && unit.mostly(is_unit)
        && !unit.mostly(|it| matches!(it, "M" | "L" | "A" | "K"));
    let has_own_unit = value.unit.is_some()
        || value.label.ends_with([')', ']'])
        || value.label.rsplit([' ', '_']).next().is_some_and(|it| it != value.label && is_unit(it));
    let is_excluded = value.label.is_empty()
        || value.is(Role::Commercial)
        || value.is(Role::Position)
        || value.is(Role::Number);
    (value.mostly(is_amount) && !is_excluded && (is_named_alike || (has_units && !has_own_unit)))
        .then_some(unit)
}

/// Tells whether the cells have several attributes each, as `Width: 20 mm; Finish: matt` has.
fn packing(column: &Column) -> Option<Kind> {
    if column.filled > 0 && column.values().all(|cell| cell.starts_with("{\"") && cell.ends_with('}')) {
        return Some(Kind::Json);
    }
    let is_pair = |piece: &str| {
        let pair = piece.trim().split_once([':', '=']);
        pair.is_some_and(|(key, value)| {
            key.len() <= 40
                && key.starts_with(char::is_alphabetic)
                && key.split(' ').count() <= 4
                && !value.is_empty()
                && !value.starts_with('/')
        })
    };
    let counts = |cell: &str, separator: &str| {
        let pieces = Vec::from_iter(cell.split(separator).filter(|it| !it.trim().is_empty()));
        (pieces.iter().filter(|it| is_pair(it)).count(), pieces.len())
    };
    let is_packed = |separator: &&str| {
        // A comma may be a decimal comma, so every piece has to be a pair.
        let least = if *separator == "," { 1.0 } else { 0.7 };
        let has_pairs = |cell: &str| {
            let (pairs, pieces) = counts(cell, separator);
            pairs as f64 >= pieces as f64 * least
        };
        column.share(has_pairs) >= least && column.share(|cell| counts(cell, separator).0 > 1) >= 0.3
    };
    // The words before the colon in a warning are part of it.
    let may_be = !column.is(Role::Safety)
        && (column.mostly(is_text) || column.mostly(|cell| cell.contains(['=', ':'])));
    SEPARATORS.into_iter().filter(|_| may_be).find(is_packed).map(Kind::Packed)
}
