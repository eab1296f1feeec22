//! Writes the mappings as the view `rows`, for people to read and edit.

use std::collections::BTreeSet;

use galley_formats::OwnSheet;
use galley_model::settings::DecimalMark;
use galley_model::status::{SaleColumn, is_on_sale};
use galley_query::table::{quote_name, quote_text};
use galley_tabular::sheet::Record;

use super::attributes::{Attribute, Kind, Label, option_label};
use super::column::Column;
use super::currency::CurrencySource;
use super::held_back::WARNING;
use super::mapping::Ref;
use super::terms::{Price, Term};
use super::titles::Role;
use super::{Part, SOURCE};

const INTRODUCTION: &str = "\
-- Says what each column of the sheet is for. The other views in this folder make a catalog of it.
-- Each attribute is a label and a value. To print a column that is left out, remove the two dashes before it.
";
/// The units that programs write out, each with its symbol.
const UNIT_NAMES: [(&str, &str); 12] = [
    ("GRAM", "g"),
    ("KILOGRAM", "kg"),
    ("MILLIMETER", "mm"),
    ("CENTIMETER", "cm"),
    ("METER", "m"),
    ("INCH", "in"),
    ("LITER", "l"),
    ("MILLILITER", "ml"),
    ("POUND", "lb"),
    ("OUNCE", "oz"),
    ("WATT", "W"),
    ("VOLT", "V"),
];

pub fn rows(parts: &[Part]) -> String {
    let selects = Vec::from_iter(parts.iter().map(|part| Select::new(part, parts).sql()));
    format!("{INTRODUCTION}{}ORDER BY 1, 2\n", selects.join("UNION ALL\n"))
}

/// Writes the SELECT of one block.
struct Select<'p> {
    part: &'p Part<'p>,
    /// The parts of the same list, this one among them.
    siblings: Vec<&'p Part<'p>>,
}

impl<'p> Select<'p> {
    fn new(part: &'p Part<'p>, all: &'p [Part<'p>]) -> Self {
        Self { part, siblings: all.iter().filter(|it| it.sheet == part.sheet).collect() }
    }

    fn sql(&self) -> String {
        let Part { mapping, sheet, chapter, .. } = self.part;
        let or_null = |column: Option<Ref>| column.map_or("NULL".to_owned(), |it| self.cell(it.position));
        let warnings = Vec::from_iter(
            mapping
                .warnings
                .iter()
                .map(|it| format!("CASE WHEN {0} REGEXP {1} THEN {0} END", it.sql, quote_text(WARNING))),
        );
        let summaries =
            Vec::from_iter(mapping.summaries.iter().map(|it| it.sql.clone()).chain(warnings.clone()));
        let image =
            mapping.image.map(|it| match it.values().any(|cell| cell.contains([',', ';', '|', '\n'])) {
                true => format!(
                    r"regexp_replace({}, '(?is)(\.[a-z]{{3,4}})\s*[,;|\n].*|\s*[,;|\n]\s*http.*', '${{1}}')",
                    it.sql
                ),
                false => it.sql.clone(),
            });
        let status = mapping
            .statuses
            .iter()
            .find(|it| SaleColumn::of_title(&it.label) == Some(SaleColumn::Status) && !it.is_switch());
        let cells = Vec::from_iter(self.read().into_iter().map(|at| self.cell(at)));
        let columns = [
            (sheet.to_string(), "sheet"),
            ("+t.rowid".to_owned(), "row"),
            (or_null(mapping.sku), "sku"),
            (or_null(mapping.name), "name"),
            (mapping.shares_names().to_string(), "shares_name"),
            (joined(", ", &summaries), "summary"),
            (or_null(mapping.description), "description"),
            (image.unwrap_or("NULL".to_owned()), "image"),
            (or_null(mapping.gtin), "gtin"),
            (or_null(mapping.parent), "parent"),
            (chapter.as_deref().map_or("NULL".to_owned(), quote_text), "chapter"),
            (self.category(), "category"),
            (list(mapping.prices.entries.iter().map(|it| self.price(it)), []), "prices"),
            (self.terms(), "terms"),
            (self.attributes(), "attributes"),
            (or_null(status.copied()), "status"),
            (self.left_out(), "left_out"),
            (self.level(), "level"),
            (format!("concat_ws(char(9), {})", cells.join(", ")), "cells"),
        ];
        let columns = Vec::from_iter(columns.iter().map(|(sql, name)| format!("  {sql} AS {name}")));
        let own = format!(
            "SELECT\n{}\nFROM {} t{}\n",
            columns.join(",\n"),
            self.table(),
            self.sizes_and_conditions()
        );
        if warnings.is_empty() {
            return own;
        }
        // Between `row` and `level`, a note has no values.
        let nothing = vec!["NULL"; columns.len() - 4].join(", ");
        format!(
            "{own}UNION ALL\n-- A warning beside a heading is a note in its section.\n\
             SELECT sheet, row, {nothing}, 0, summary FROM (\n{own})\n\
             WHERE summary NOTNULL AND cells <> '' AND NOT instr(cells, char(9)) AND NOT instr(summary, cells)\n"
        )
    }

    fn table(&self) -> String {
        format!("{SOURCE}.{}", quote_name(&self.part.table.raw.name))
    }

    fn name(&self, position: usize) -> String {
        self.part.table.names[position].as_deref().map_or("NULL".to_owned(), quote_name)
    }

    /// Reads a cell. The number of a heading counts as nothing, so that the heading stands alone.
    fn cell(&self, position: usize) -> String {
        let (name, headings) = (self.name(position), &self.part.list.headings);
        let prices = Vec::from_iter(self.part.mapping.prices.amounts().map(|it| it.sql.clone()));
        if headings.number != Some(position) {
            return name;
        }
        let pattern = quote_text(&format!("{}$", OwnSheet::OUTLINE_NUMBER));
        format!("CASE WHEN NOT {name} REGEXP {pattern} OR {} NOTNULL THEN {name} END", joined(" ", &prices))
    }

    /// The positions of the columns that are read. No other is, so that a fault in one stops nothing.
    fn read(&self) -> BTreeSet<usize> {
        let used = self.part.mapping.columns.read().map(|it| it.position);
        used.chain(self.part.list.headings.columns.iter().copied()).collect()
    }

    /// The SQL for all that a row says, and the same for a known row. Equal texts show that a row has titles.
    fn signature(&self) -> (String, impl Fn(&Record) -> String) {
        let read = self.siblings.iter().flat_map(|it| it.mapping.columns.read()).map(|it| it.position);
        let read = BTreeSet::from_iter(read);
        let names = Vec::from_iter(read.iter().map(|at| self.name(*at)));
        let of_row = move |row: &Record| {
            let cells = read.iter().map(|at| row.shown(*at, DecimalMark::Point)).filter(|it| !it.is_empty());
            // A source may write the numbers in a title differently.
            quote_text(&Vec::from_iter(cells).join("|").replace(['.', ',', ' ', '\n'], ""))
        };
        (format!(r"regexp_replace(concat_ws('|', {}), '[., \n]', '')", names.join(", ")), of_row)
    }

    fn left_out(&self) -> String {
        let (signature, of_row) = self.signature();
        let titles =
            Vec::from_iter(BTreeSet::from_iter(self.part.list.title_rows.iter().map(|row| of_row(row))));
        let titles = (!titles.is_empty())
            .then(|| format!("WHEN {signature} IN ({}) THEN 'have titles or units'", titles.join(", ")));
        let statuses = self.part.mapping.statuses.iter().map(|it| {
            let is_state =
                matches!(SaleColumn::of_title(&it.label), Some(SaleColumn::State | SaleColumn::Status));
            let title = if is_state && it.is_switch() { "Active" } else { &it.label };
            format!("WHEN NOT is_on_sale({}, {}) THEN 'are not on sale'", quote_text(title), it.sql)
        });
        // A price list may say `discontinued` in the place of a price.
        let amounts = self.part.mapping.prices.entries.iter().map(|it| it.amount);
        let withdrawn = amounts.filter(|it| it.values().any(|cell| is_on_sale(cell) == Some(false)));
        let withdrawn =
            withdrawn.map(|it| format!("WHEN NOT is_on_sale('Status', {}) THEN 'are not on sale'", it.sql));
        let cases = String::from_iter(
            titles.into_iter().chain(statuses).chain(withdrawn).map(|case| format!("\n    {case}")),
        );
        if cases.is_empty() { "NULL".to_owned() } else { format!("CASE{cases}\n  END") }
    }

    fn level(&self) -> String {
        let (mapping, headings) = (&self.part.mapping, &self.part.list.headings);
        let texts =
            mapping.name.iter().chain(&mapping.description).chain(&mapping.summaries).map(|it| it.position);
        let texts = texts.chain(mapping.attributes.iter().map(|it| it.value.position));
        let continued = Vec::from_iter(
            texts.filter(|at| headings.columns.contains(at) && !headings.with_headings.contains(at)),
        );
        headings.level_sql(|at| self.name(at), &continued)
    }

    /// The SQL for a row's categories, as in `Tools > Saws`.
    fn category(&self) -> String {
        let mapping = &self.part.mapping;
        let step = |(at, column): (usize, &Ref)| {
            // A list of all the product's categories starts with its home.
            let is_list = matches!(column.title.stem.as_str(), "categories" | "kategorien");
            let own = if is_list {
                format!("regexp_replace({}, ',.*', '')", column.sql)
            } else {
                column.sql.clone()
            };
            if !column.is_given_once() || column.distinct != column.filled && at == 0 {
                return own;
            }
            let outer =
                mapping.categories[..=at].iter().filter(|it| it.is_given_once()).map(|it| it.sql.clone());
            let starts = joined(" ", &Vec::from_iter(outer));
            format!(
                "nullif({}, '')",
                carried(&format!("{starts} NOTNULL"), &format!("coalesce({own}, '')"), "t.rowid")
            )
        };
        let steps = Vec::from_iter(mapping.categories.iter().enumerate().map(step));
        let path = joined(" > ", &steps);
        mapping
            .separator
            .filter(|it| *it != ">")
            .map_or(path.clone(), |it| format!("replace({path}, {}, ' > ')", quote_text(it)))
    }

    fn price(&self, price: &Price) -> String {
        let prices = &self.part.mapping.prices;
        let amount = |column: &Column| match column.title.fits(Role::Cents) {
            true => format!("decimal_mul({}, '0.01')", column.sql),
            false => column.sql.clone(),
        };
        let of_sizes =
            prices.sizes.iter().zip(1..).map(|(it, number)| format!(" WHEN {number} THEN {}", it.sql));
        let own = if prices.sizes.is_empty() {
            amount(price.amount)
        } else {
            format!("CASE s.\"size no.\"{} END", String::from_iter(of_sizes))
        };
        let currency =
            price.currency.sql(&price.sale.map_or(own.clone(), |it| format!("concat({own}, {})", it.sql)));
        // Only a sale has dates in the view `prices`. One without a regular price is an ordinary price with dates.
        let has_dates = prices.valid_from.or(prices.valid_to).is_some();
        let own = (if has_dates && price.sale.is_none() { "sale_price" } else { "price" }, Some(own));
        let entries = [
            ("currency", Some(currency)),
            own,
            ("sale_price", price.sale.map(amount)),
            ("per", price.per.as_ref().map(term)),
            ("min_quantity", price.min_quantity.as_ref().map(term)),
            ("valid_from", prices.valid_from.map(|it| it.sql.clone())),
            ("valid_to", prices.valid_to.map(|it| it.sql.clone())),
        ];
        let entries = entries.into_iter().filter_map(|(key, sql)| Some(format!("'{key}', {}", sql?)));
        format!("json_object({})", Vec::from_iter(entries).join(", "))
    }

    /// The SQL for what may differ between the rows of one product.
    fn terms(&self) -> String {
        let (mapping, mut columns) = (&self.part.mapping, Vec::new());
        if self.part.is_supplement {
            return format!("'sheet {}'", self.part.sheet);
        }
        if let [price] = &mapping.prices.entries[..] {
            columns.extend(if let Some(Term::Column(it)) = price.min_quantity { Some(it) } else { None });
            columns.extend(if let CurrencySource::Column { column, .. } = price.currency {
                Some(column)
            } else {
                None
            });
        }
        columns.extend(mapping.prices.valid_from.into_iter().chain(mapping.prices.valid_to));
        let names =
            Vec::from_iter(mapping.attributes.iter().filter_map(|it| {
                if let Label::Column(name) = it.label { Some((name, it.kind)) } else { None }
            }));
        columns.extend(if let [(only, Kind::Fact)] = names[..] { Some(only) } else { None });
        joined("|", &Vec::from_iter(columns.iter().map(|it| it.sql.clone())))
    }

    fn attributes(&self) -> String {
        let mapping = &self.part.mapping;
        let size = (!mapping.prices.sizes.is_empty()).then(|| {
            format!(
                "json_array({}, s.\"size title\", 'option')",
                quote_text(option_label(mapping.prices.are_sizes, mapping.language.as_ref()))
            )
        });
        let unused = mapping.columns.all.iter().filter(|it| mapping.columns.left_out.contains(&it.position));
        let unused = unused.map(|it| format!("json_array({}, {})", quote_text(&it.label), it.sql));
        list(size.into_iter().chain(mapping.attributes.iter().map(attribute)), unused)
    }

    /// What follows the table: a row for each size that has a price, and only the rows under this block's titles.
    fn sizes_and_conditions(&self) -> String {
        let (sizes, mut sql, mut conditions) = (&self.part.mapping.prices.sizes, String::new(), Vec::new());
        if !sizes.is_empty() {
            let each = sizes.iter().zip(1..).map(|(it, number)| {
                format!("SELECT {number} AS \"size no.\", {} AS \"size title\"", quote_text(&it.label))
            });
            sql = format!("\nCROSS JOIN ({}) s", Vec::from_iter(each).join(" UNION ALL "));
            let cases = String::from_iter(
                sizes.iter().zip(1..).map(|(it, number)| format!(" WHEN {number} THEN {}", it.sql)),
            );
            let any = joined(" ", &Vec::from_iter(sizes.iter().map(|it| it.sql.clone())));
            let (own, is_first) = (format!("CASE s.\"size no.\"{cases} END"), "s.\"size no.\" = 1");
            let has_none = format!("NOT coalesce({any} REGEXP '[1-9]', false)");
            conditions.push(format!("({own} REGEXP '[1-9]' OR ({is_first} AND {has_none}))"));
        }
        if self.siblings.len() > 1 {
            let (signature, of_row) = self.signature();
            let titles = Vec::from_iter(self.siblings.iter().filter_map(|it| it.block.titles).map(&of_row));
            let latest = carried(&format!("{signature} IN ({})", titles.join(", ")), &signature, "rowid");
            let own = self.part.block.titles.map(&of_row).unwrap_or_default();
            conditions.push(format!(
                "t.rowid IN (\n  SELECT \"row no.\" FROM (SELECT rowid AS \"row no.\", {latest} AS \"latest titles\" \
                 FROM {})\n  \
                 WHERE coalesce(\"latest titles\", {}) = {own}\n)",
                self.table(),
                titles[0]
            ));
        }
        if self.part.table.lists.len() > 1 {
            let cells = Vec::from_iter(self.read().into_iter().map(|at| self.name(at)));
            conditions.push(format!("{} NOTNULL", joined(" ", &cells)));
        }
        if conditions.is_empty() { sql } else { format!("{sql}\nWHERE {}", conditions.join(" AND ")) }
    }
}

/// The SQL for the value in the latest row that meets a condition.
fn carried(condition: &str, value: &str, row: &str) -> String {
    format!(
        "substr(max(CASE WHEN {condition} THEN printf('%09d', {row}) || {value} END) OVER (ORDER BY {row}), 10)"
    )
}

/// The SQL that joins some values, and is NULL if all are.
fn joined(separator: &str, values: &[String]) -> String {
    match values {
        [] => "NULL".to_owned(),
        [only] => only.clone(),
        _ => format!("nullif(concat_ws('{separator}', {}), '')", values.join(", ")),
    }
}

/// Writes a JSON list with an entry on each line. It ends with NULL, so that every line can end with a comma.
fn list(entries: impl Iterator<Item = String>, unused: impl IntoIterator<Item = String>) -> String {
    let unused = unused.into_iter().map(|it| format!("-- {it}"));
    let lines = String::from_iter(entries.chain(unused).map(|entry| format!("    {entry},\n")));
    if lines.is_empty() { "json_array()".to_owned() } else { format!("json_array(\n{lines}  NULL)") }
}

fn term(term: &Term) -> String {
    match term {
        Term::Fixed(text) => quote_text(text),
        Term::Column(column) => column.sql.clone(),
        Term::WithUnit(number, unit) => {
            format!(
                "CASE WHEN {0} NOT IN ('0', '1') THEN concat_ws(' ', {0}, {1}) END",
                number.sql,
                symbols(unit)
            )
        }
    }
}

fn attribute(Attribute { label, value, unit, kind, language }: &Attribute) -> String {
    let label = match label {
        Label::Fixed(text) => quote_text(text),
        Label::Column(column) => column.sql.clone(),
    };
    let value = unit.map_or(if value.is(Role::Unit) { symbols(value) } else { value.sql.clone() }, |unit| {
        format!("{} || coalesce(' ' || {}, '')", value.sql, symbols(unit))
    });
    let language = language.as_ref().map(|it| format!(", '{it}'")).unwrap_or_default();
    let rest = match kind {
        Kind::Fact if language.is_empty() => String::new(),
        Kind::Fact => format!(", 'fact'{language}"),
        Kind::Option => format!(", 'option'{language}"),
        Kind::Text => format!(", 'text'{language}"),
        Kind::Packed("\n") => ", 'packed', char(10)".to_owned(),
        Kind::Packed(separator) => format!(", 'packed', '{separator}'"),
        Kind::Json => ", 'json'".to_owned(),
    };
    format!("json_array({label}, {value}{rest})")
}

/// The SQL for a column of units, with symbols for the codes and names that programs write. Pieces need no unit.
fn symbols(units: &Column) -> String {
    // `PAL` is a pascal in the standard, but a pallet in a price list.
    let codes = BTreeSet::from_iter(units.values().filter(|it| it.len() > 2 && *it != "PAL"));
    let cases = String::from_iter(codes.into_iter().filter_map(|code| {
        let named = UNIT_NAMES.iter().find(|(name, _)| *name == code).map(|(_, symbol)| (*symbol).into());
        let symbol = named.or_else(|| galley_load::feature_unit(code));
        let sql = symbol.as_deref().map_or("NULL".to_owned(), quote_text);
        (symbol.as_deref() != Some(code)).then(|| format!(" WHEN {} THEN {sql}", quote_text(code)))
    }));
    if cases.is_empty() { units.sql.clone() } else { format!("CASE {0}{cases} ELSE {0} END", units.sql) }
}
