//! Finds a table's header among the first rows of a sheet, and reads what its titles mean.

use std::collections::BTreeMap;

use galley_model::settings::DataSettings;
use galley_model::title::Vocabulary;
use galley_model::{Diagnostic, Place, closest, quoted, xml};
use galley_tabular::limits;
use galley_tabular::sheet::Record;

use crate::fact_key::FactKey;
use crate::problems::Problems;
use crate::table::{Column, Table};

/// A row that may be the header.
pub struct Candidate {
    pub record: Record,
    /// How well the row fits: whether it has all required columns, how many of the table's columns it has, and how many
    /// cells.
    pub rank: (bool, usize, usize),
}

impl Candidate {
    pub fn is_header(&self) -> bool {
        self.rank.0
    }
}

/// Returns the row that looks most like the table's header. Of equally good ones, it is the first.
pub fn best_row(table: Table, records: impl Iterator<Item = Record>) -> Option<Candidate> {
    let candidates = records.take(limits::HEADER_ROWS).map(|record| {
        let columns = columns_in(table, &record);
        let is_complete = table.required().iter().all(|column| columns.contains(column));
        Candidate { rank: (is_complete, columns.len(), record.filled().count()), record }
    });
    candidates.reduce(|best, next| if next.rank > best.rank { next } else { best })
}

fn columns_in(table: Table, record: &Record) -> Vec<Column> {
    let mut columns: Vec<_> = record.filled().filter_map(|(_, title)| fixed_column(table, title)).collect();
    columns.sort_unstable();
    columns.dedup();
    columns
}

/// Finds the table's column that a title names. Case and spacing are ignored, but `Size #2` and `Unit %` are not `size`
/// and `unit`.
pub fn fixed_column(table: Table, title: &str) -> Option<Column> {
    if title.len() > limits::NAME_BYTES || title.contains([',', ';', '\t', '|', '%']) {
        return None;
    }
    let name = xml::name_from(title).replace('_', "");
    let term = || terms_of(table).find(|term| term.titles.has(&name));
    table.columns().find(|column| column.name().replace('_', "") == name).or_else(|| Some(term()?.column))
}

/// The error for a sheet without a header.
pub fn missing(table: Table, source: &str, nearest: Option<Candidate>) -> Diagnostic {
    let list = |columns: &[Column]| Vec::from_iter(columns.iter().map(|it| quoted(it.name()))).join(", ");
    let mut remedy = format!("start the table with a row that names its columns: {}", list(table.required()));
    let Some(Candidate { record, .. }) = nearest else {
        return Diagnostic::error("missing-column", "the file is empty", remedy).at(Place::file(source));
    };
    let found = columns_in(table, &record);
    let lacking: Vec<_> = table.required().iter().copied().filter(|it| !found.contains(it)).collect();
    let others = || record.filled().map(|(_, title)| title).filter(|it| fixed_column(table, it).is_none());
    if let Some((title, column)) = lacking.iter().find_map(|it| Some((closest(it.name(), others())?, it))) {
        remedy = format!("rename the column {} to `{}`", quoted(title), column.name());
    }
    let titles: Vec<_> = record.filled().map(|(_, title)| title).collect();
    let message = format!("the header lacks {}; it has {}", list(&lacking), quoted(titles.join(", ")));
    Diagnostic::error("missing-column", message, remedy).at(Place::row(source, record.line))
}

pub struct Header {
    /// The position of each fixed column, indexed by `Column`.
    positions: [Option<usize>; Column::ALL.len()],
    /// The fact columns of `items`, or the further columns of `packages` or `customers`.
    pub further: Vec<(usize, FactKey)>,
}

impl Header {
    pub fn new(
        table: Table,
        source: &str,
        record: &Record,
        settings: &DataSettings,
        problems: &mut Problems,
    ) -> Self {
        let mut header = Self { positions: [None; Column::ALL.len()], further: Vec::new() };
        let mut meanings = BTreeMap::new();
        // A table's own column is read even if `ignore` lists its title for the sake of another table.
        let is_own = |title: &str| table.columns().any(|column| column.name() == xml::name_from(title));
        for (position, title) in
            record.filled().filter(|(_, title)| !settings.ignores(title) || is_own(title))
        {
            let mut report = |problem: Diagnostic| problems.push(problem.at(Place::row(source, record.line)));
            let meaning = match meaning(table, title) {
                Ok(meaning) => meaning,
                Err(problem) => {
                    report(problem);
                    continue;
                }
            };
            let name = match &meaning {
                Meaning::Fixed(column) => column.name().to_owned(),
                Meaning::Further(key) => key.to_string(),
            };
            if let Some(first) = meanings.insert(name.clone(), title) {
                let message =
                    format!("the columns {} and {} both mean `{name}`", quoted(first), quoted(title));
                let remedy = match (table, meaning) {
                    (Table::Items, Meaning::Further(key)) => {
                        format!("rename one of them; for a second value, write `{}#2`", key.label)
                    }
                    _ => "rename or remove one of them".to_owned(),
                };
                report(Diagnostic::error("duplicate-column", message, remedy));
                continue;
            }
            match meaning {
                Meaning::Fixed(column) => header.positions[column as usize] = Some(position),
                Meaning::Further(key) => header.further.push((position, key)),
            }
        }
        header
    }

    pub fn position(&self, column: Column) -> Option<usize> {
        self.positions[column as usize]
    }

    pub fn is_read(&self, position: usize) -> bool {
        self.positions.contains(&Some(position)) || self.further.iter().any(|(at, _)| *at == position)
    }
}

enum Meaning {
    Fixed(Column),
    Further(FactKey),
}

fn meaning(table: Table, title: &str) -> crate::Result<Meaning> {
    if let Some(column) = fixed_column(table, title) {
        return Ok(Meaning::Fixed(column));
    }
    let key = match table {
        Table::Items => FactKey::parse(title),
        Table::Packages => FactKey::plain(title),
        Table::Customers => galley_pricing::titles::check_further(title).map(|()| FactKey::plain(title))?,
        _ => return Err(unknown_column(table, title)),
    };
    key.map(Meaning::Further).map_err(|invalid| {
        let message = format!("expected {}, found {}", invalid.expected, quoted(title));
        Diagnostic::error("invalid-column", message, "rename the column")
    })
}

fn terms_of(table: Table) -> impl Iterator<Item = &'static PriceTerm> {
    PRICE_TERMS
        .iter()
        .filter(move |term| table.has_price_terms() && table.columns().any(|it| it == term.column))
}

/// The titles that exports give to a column of `prices` without which a price would be wrong.
struct PriceTerm {
    column: Column,
    titles: Vocabulary,
    /// Titles that may also mean something else, and so are only suggested.
    likely_titles: Vocabulary,
}

const PRICE_TERMS: [PriceTerm; 5] = [
    PriceTerm {
        column: Column::List,
        titles: Vocabulary("pricelist listname preisliste listedeprix listadeprecios"),
        likely_titles: Vocabulary("tarif tarifa"),
    },
    PriceTerm {
        column: Column::Per,
        titles: Vocabulary(
            "priceunit priceper perquantity perqty pricequantity preiseinheit preismenge unitédeprix unidaddeprecio",
        ),
        likely_titles: Vocabulary("pe unit einheit unité unidad"),
    },
    PriceTerm {
        column: Column::MinQuantity,
        titles: Vocabulary(
            "minqty minimumquantity minimumqty fromquantity fromqty abmenge staffelmenge mindestmenge \
             quantitéminimale quantitéminimum cantidadmínima",
        ),
        likely_titles: Vocabulary("quantity qty break moq menge staffel quantité cantidad"),
    },
    PriceTerm {
        column: Column::ValidFrom,
        titles: Vocabulary(
            "startdate datefrom fromdate validsince effectivedate effectivefrom gültigab gültigvon gueltigab \
             gueltigvon valabledu valideàpartirdu datededébut válidodesde fechadeinicio",
        ),
        likely_titles: Vocabulary("from start effective ab von du desde"),
    },
    PriceTerm {
        column: Column::ValidTo,
        titles: Vocabulary(
            "enddate dateto todate validuntil validtill effectiveto gültigbis gueltigbis valablejusquau \
             validejusquau datedefin válidohasta fechadefin",
        ),
        likely_titles: Vocabulary("to until end expires expiry expirydate bis au hasta"),
    },
];

/// Reports an unknown column. Where it may be a term without which prices are wrong, it is an error.
fn unknown_column(table: Table, title: &str) -> Diagnostic {
    let names = || table.columns().map(Column::name);
    let message = format!("`{}` has no column {}", table.name(), quoted(title));
    let ignore = format!("if it does not matter, set `ignore = [{title:?}]` under [data] in galley.toml");
    let typed = xml::name_from(title);
    let term = terms_of(table).find(|it| it.likely_titles.has(&typed.replace('_', "")));
    match term.map(|term| term.column.name()).or_else(|| closest(&typed, names())) {
        Some(name) => Diagnostic::error("unknown-column", message, format!("write `{name}`; or, {ignore}")),
        None => {
            let remedy =
                format!("name it one of `{}`; or, {ignore}", names().collect::<Vec<_>>().join("`, `"));
            match table {
                Table::Prices | Table::Discounts => Diagnostic::error("unknown-column", message, remedy),
                _ => Diagnostic::warning("column-ignored", message + ", so it is not loaded", remedy),
            }
        }
    }
}
