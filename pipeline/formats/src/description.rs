//! A format as its folder in formats/ describes it, and how that is matched with a file's columns.

use std::collections::BTreeMap;

use galley_model::{Diagnostic, Place, xml};
use indexmap::IndexMap;
use regex::Regex;
use serde::Deserialize;

use crate::Result;

/// The files of formats/ and common/, each after its path in this crate.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The table that every export has.
pub const MAIN_TABLE: &str = "products";

/// A format.toml.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Format {
    #[serde(skip)]
    pub folder: &'static str,
    pub name: String,
    /// The kinds of file that an export may have. A file is of the first kind that it fits.
    #[serde(default)]
    pub tables: IndexMap<String, TableKind>,
    /// For each language, a title that the main table has only in that language.
    #[serde(default)]
    pub languages: IndexMap<String, String>,
    /// Whether the products print in the order of the file, and not in that of their names.
    #[serde(default)]
    pub keeps_order: bool,
    /// A query that gives more than zero if other things than sections have to keep their order at the top of the book.
    pub needs_root: Option<String>,
    #[serde(default)]
    pub checks: Vec<Check>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableKind {
    /// The columns that such a file always has.
    needs: Vec<String>,
    #[serde(default)]
    needs_one_of: Vec<String>,
    /// For each column, patterns for its title, with spaces between them. An earlier pattern wins. They are matched with
    /// the whole title in lower case, with `_` between its words.
    pub columns: IndexMap<String, String>,
    /// Orders in which the first columns may stand, whatever their titles are. `_` is a column that is not read, and
    /// `?` follows one that some versions lack.
    #[serde(default)]
    orders: Vec<String>,
    /// Patterns that the values of these columns have in the first row, by which an order is confirmed.
    #[serde(default)]
    values: BTreeMap<String, String>,
    /// The XPath to the records, if the file may be XML.
    pub records: Option<String>,
}

/// Something to tell the user if the query `count` gives more than zero.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub count: String,
    pub text: String,
}

/// The title of each column that a file has, by the column's name in the description.
pub type Titles = IndexMap<String, String>;

impl Format {
    pub fn all() -> Result<Vec<Self>> {
        let folders =
            FILES.iter().filter_map(|(path, text)| Some((path.strip_suffix("format.toml")?, path, text)));
        let parse = |(folder, path, text): (_, &&str, &&str)| {
            let format = toml::from_str(text).map_err(|error| faulty(&error).at(Place::file(*path)))?;
            Ok(Self { folder, ..format })
        };
        folders.map(parse).collect()
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::all()?.into_iter().find(|format| format.name == name);
        Ok(found.ok_or_else(|| faulty(&format!("there is none named {name}")))?)
    }

    /// Lists the templates of the format's views and feeds, by their paths in a project.
    pub fn templates(&self) -> BTreeMap<String, &'static str> {
        let under = |folder: &'static str| {
            let queries = FILES.iter().filter(|(path, _)| path.ends_with(".sql"));
            queries.filter_map(move |(path, text)| Some((path.strip_prefix(folder)?, *text)))
        };
        let common = under("common/").map(|(name, text)| (format!("feeds/{name}"), text));
        let own = under(self.folder).map(|(name, text)| {
            (if name.starts_with("feeds/") { name.to_owned() } else { format!("feeds/views/{name}") }, text)
        });
        common.chain(own).collect()
    }
}

impl TableKind {
    /// Finds the columns in a file. Returns None if the file is not of this kind.
    pub fn fit(&self, titles: &[String], first_row: &[String]) -> Result<Option<Titles>> {
        let words = Vec::from_iter(titles.iter().map(|title| xml::name_from(title)));
        let mut found = Titles::new();
        for (column, patterns) in &self.columns {
            for pattern in patterns.split_whitespace() {
                let pattern = whole(pattern)?;
                if let Some(at) = words.iter().position(|title| pattern.is_match(title)) {
                    found.insert(column.clone(), titles[at].clone());
                    break;
                }
            }
        }
        for order in self.orders.iter().flat_map(|order| variations(order)) {
            if order.len() <= titles.len() && self.has_values(&order, first_row)? {
                // A title that is known wins, in case someone has moved a column.
                for (column, title) in
                    order.iter().zip(titles).filter(|(it, _)| self.columns.contains_key(**it))
                {
                    if !found.values().any(|known| known == title) {
                        found.entry((*column).to_owned()).or_insert_with(|| title.clone());
                    }
                }
                break;
            }
        }
        let has = |column: &String| found.contains_key(column);
        let fits =
            self.needs.iter().all(has) && (self.needs_one_of.is_empty() || self.needs_one_of.iter().any(has));
        Ok(fits.then_some(found))
    }

    fn has_values(&self, order: &[&str], row: &[String]) -> Result<bool> {
        for (column, pattern) in &self.values {
            let value = order.iter().position(|it| it == column).and_then(|at| row.get(at));
            if !whole(pattern)?.is_match(value.map_or("", String::as_str)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Spells out an order with and without each of its optional columns.
fn variations(order: &str) -> Vec<Vec<&str>> {
    let mut all = vec![Vec::new()];
    for column in order.split_whitespace() {
        let without = if column.ends_with('?') { all.clone() } else { Vec::new() };
        all.iter_mut().for_each(|order| order.push(column.trim_end_matches('?')));
        all.extend(without);
    }
    all
}

fn whole(pattern: &str) -> Result<Regex> {
    Ok(Regex::new(&format!("^(?:{pattern})$")).map_err(|error| faulty(&error))?)
}

fn faulty(error: &dyn std::fmt::Display) -> Diagnostic {
    let message = format!("Galley's description of a format is faulty: {error}");
    Diagnostic::error("no-products", message, "report this to Galley's developers")
}
