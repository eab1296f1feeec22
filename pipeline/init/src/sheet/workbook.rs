//! Chooses the sheets that have products, and decides whether each is a chapter or says more about an earlier one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use galley_connectors::files::column_letter;
use galley_model::title::Vocabulary;
use galley_model::{Diagnostic, Place, quoted};
use galley_tabular::cell::amount::unambiguous_value;

use super::Part;
use super::attributes::{Attribute, Kind};
use super::column::{Column, has_cents, is_text};
use super::mapping::{Mapping, is_called};
use super::prices::{self, Context, is_titled_price};
use super::table::Table;
use super::titles::{Role, Title, sign_in};
use crate::Options;
use crate::options::UNCLEAR_SHEET;

/// The names that spreadsheets give to new sheets, without their numbers.
const DEFAULT_NAMES: Vocabulary =
    Vocabulary("sheet tabelle feuil feuille hoja foglio blad arkusz list planilha page seite table лист");

pub fn product_tables<'a>(
    tables: &'a [Table<'a>],
    options: &Options,
    path: &Path,
) -> Result<Vec<&'a Table<'a>>, Diagnostic> {
    let place = Place::file(path.display().to_string());
    let is_named = |table: &Table, name: &String| {
        [Some(&table.raw.name), table.raw.sheet.as_ref()]
            .into_iter()
            .flatten()
            .any(|it| it.trim().eq_ignore_ascii_case(name))
    };
    if let Some(name) = options.sheets.iter().find(|name| !tables.iter().any(|table| is_named(table, name))) {
        let names = Vec::from_iter(tables.iter().map(|it| format!("`{}`", it.raw.name))).join(", ");
        return Err(Diagnostic::error(
            "unknown-table",
            format!("there is no sheet {}", quoted(name)),
            format!("name one of {names}"),
        )
        .at(place));
    }
    let filled = Vec::from_iter(tables.iter().filter(|table| table.blocks().next().is_some()));
    let has = |table: &Table, test: &dyn Fn(&Column) -> bool| {
        table.blocks().any(|block| block.columns.iter().any(test))
    };
    let has_products = |table: &&Table| {
        let has_prices = has(table, &|it| {
            is_titled_price(it) || (it.filled > 2 && it.is_unknown() && it.mostly(has_cents))
        });
        let has_names = has(table, &|it| {
            [Role::Number, Role::Label, Role::Name, Role::Description].iter().any(|role| it.is(*role))
                || (it.is_unknown() && it.filled > 2 && it.mostly(is_text))
        });
        let is_private = table.raw.sheet.as_ref().is_some_and(|name| Title::read(name).is_private);
        !is_private && (has(table, &|it| it.is(Role::Sku)) || (has_prices && has_names))
    };
    let mut chosen = match options.sheets[..] {
        [] => Vec::from_iter(filled.iter().copied().filter(has_products)),
        _ => filled
            .iter()
            .copied()
            .filter(|table| options.sheets.iter().any(|name| is_named(table, name)))
            .collect(),
    };
    if chosen.is_empty() && options.sheets.is_empty() {
        chosen.extend(filled.iter().max_by_key(|table| table.raw.records.len()));
    }
    if chosen.is_empty() {
        return Err(
            unusable("it has no rows below a header", "name a sheet with a row for each product").at(place)
        );
    }
    for name in options.columns.iter().filter_map(|choice| choice.column.as_ref()) {
        if !chosen
            .iter()
            .any(|table| has(table, &|it| is_called(it, name) || column_letter(it.position) == *name))
        {
            let remedy = "give --column the column's title, or its letter in capitals";
            return Err(Diagnostic::error(
                "unknown-column",
                format!("there is no column {}", quoted(name)),
                remedy,
            )
            .at(place));
        }
    }
    // A sheet with names comes before one that has only numbers and prices.
    chosen.sort_by_key(|table| !has(table, &|it| it.mostly(is_text) && it.distinct * 4 > it.filled));
    Ok(chosen)
}

pub fn parts<'a>(tables: &[&'a Table<'a>], options: &Options) -> Result<Vec<Part<'a>>, Diagnostic> {
    let (mut parts, mut sheet) = (Vec::<Part>::new(), 0);
    let general_sign =
        tables.iter().find_map(|table| sign_of(table)).filter(|_| options.currencies.is_empty());
    for table in tables {
        let sign = sign_of(table).or(general_sign.clone());
        let (context, earlier) = (
            Context { options, sign, source: table.shown(), is_for_trade: is_for_trade(table) },
            parts.len(),
        );
        for list in table.lists.iter().filter(|list| !list.blocks.is_empty()) {
            sheet += 1;
            for block in &list.blocks {
                let mapping = Mapping::of(block, &context).map_err(|mut problem| {
                    problem.place.file.get_or_insert(table.shown());
                    problem
                })?;
                if mapping.sku.or(mapping.name).is_none() {
                    let remedy = "name them, as in `--column sku=A --column name=B`";
                    return Err(unusable("no column has the products' numbers or names", remedy)
                        .at(Place::file(table.shown())));
                }
                let mut part =
                    Part { table, list, block, mapping, sheet, chapter: None, is_supplement: false };
                if let Some(main) = supplemented(&part, &parts[..earlier])? {
                    make_supplement(&mut part, main);
                }
                parts.push(part);
            }
        }
    }
    let own = Vec::from_iter(parts.iter().filter(|it| !it.is_supplement).map(|it| &it.table.raw.name));
    if own.iter().any(|name| *name != own[0]) {
        parts.iter_mut().filter(|it| !it.is_supplement).for_each(|part| part.chapter = chapter(part));
    }
    parts.iter_mut().for_each(add_section_in_titles);
    Ok(parts)
}

/// The currency that a sheet names in its own name, or in a line about its prices.
fn sign_of(table: &Table) -> Option<String> {
    let texts = table.lists.iter().flat_map(|list| list.texts.iter().copied());
    let texts = texts.filter(|text| sign_in(text).is_some() && Title::read(text).fits(Role::Cover));
    let texts = texts.flat_map(sentences).filter(|text| !text.contains(char::is_numeric));
    // A sentence with an amount, such as "Free delivery from €50", says nothing of the prices' currency.
    let has_amount = |line: &&str| line.split(' ').any(galley_tabular::cell::amount::has_sign);
    let lines = table
        .preamble
        .iter()
        .map(String::as_str)
        .chain(table.raw.sheet.as_deref())
        .flat_map(sentences)
        .filter(|it| !has_amount(it));
    let mut signs = Vec::from_iter(lines.chain(texts).filter_map(sign_in));
    signs.dedup_by_key(|sign| Vec::from_iter(galley_model::currency::codes_of(sign)));
    signs.pop().filter(|_| signs.is_empty())
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.split([';', '|', '·', '\n']).flat_map(|it| it.split(". ")).flat_map(|it| it.split(", "))
}

/// Whether the sheet calls itself a price list for dealers.
fn is_for_trade(table: &Table) -> bool {
    let lines = table.preamble.iter().filter(|line| !line.contains('%')).map(|line| Title::read(line));
    lines.into_iter().any(|line| line.fits(Role::Cover) && line.fits(Role::Trade))
}

/// Finds the earlier part that has most of this part's SKUs. Fails if the two give a SKU different prices.
fn supplemented<'p, 'a>(part: &Part, earlier: &'p [Part<'a>]) -> Result<Option<&'p Part<'a>>, Diagnostic> {
    let Some(sku) = part.mapping.sku else { return Ok(None) };
    let own = HashMap::<&str, usize>::from_iter(
        sku.cells.iter().map(AsRef::as_ref).zip(0..).filter(|it: &(&str, _)| !it.0.is_empty()),
    );
    let price = |part: &Part, row: usize| {
        let cell = &part.mapping.prices.entries.first()?.amount.cells[row];
        unambiguous_value(cell)?.parse::<f64>().ok()
    };
    let (mut shared, mut conflict, mut main) = (0, None, None);
    for other in earlier {
        let is_comparable =
            !prices::currencies(&other.mapping.prices).is_disjoint(&prices::currencies(&part.mapping.prices));
        let skus = other.mapping.sku.into_iter().flat_map(|it| it.cells.iter().enumerate());
        for (row, sku, own_row) in skus.filter_map(|(row, sku)| Some((row, sku, *own.get(sku.as_ref())?))) {
            (shared, main) = (shared + 1, main.or(Some(other)));
            let differs =
                is_comparable && price(part, own_row).zip(price(other, row)).is_some_and(|(a, b)| a != b);
            conflict = conflict.or(differs.then_some((other, sku)));
        }
    }
    let Some((other, sku)) = conflict.filter(|_| shared * 2 > own.len()) else {
        return Ok(main.filter(|_| shared * 2 > own.len()));
    };
    let (first, second) = (&other.table.raw.name, &part.table.raw.name);
    let message = format!("the sheets `{first}` and `{second}` give {} different prices", quoted(sku));
    let remedy = format!("name each sheet that is to print, as in `--sheet \"{first}\"`");
    Err(Diagnostic::error(UNCLEAR_SHEET, message, remedy).at(Place::file(&part.table.raw.file)))
}

/// Keeps of a part's texts those that the main part lacks, or that are in another language.
fn make_supplement<'a>(part: &mut Part<'a>, main: &Part<'a>) {
    let (own, main) = (&mut part.mapping, &main.mapping);
    let language = own
        .language
        .clone()
        .filter(|it| own.name.is_some() && main.language.as_ref().is_some_and(|main| main != it));
    if language.is_some() {
        own.attributes.retain(|it| it.kind == Kind::Text || it.value.is(Role::Safety));
    }
    let texts = [("name", own.name, main.name), ("description", own.description, main.description)];
    for (label, column, of_main) in texts {
        let column = column.filter(|_| of_main.is_none() || language.is_some());
        own.attributes.extend(column.map(|it| Attribute::text(label, it, language.clone())));
    }
    own.attributes
        .extend(own.image.filter(|_| main.image.is_none()).map(|it| Attribute::text("image", it, None)));
    part.is_supplement = true;
}

fn chapter(part: &Part) -> Option<String> {
    let name = part.table.raw.sheet.as_deref().unwrap_or(&part.table.raw.name).trim();
    let first_section = part.mapping.categories.first().and_then(|it| it.values().next()).or(part
        .list
        .texts
        .first()
        .copied());
    let is_repeated = first_section.is_some_and(|it| it.to_lowercase() == name.to_lowercase());
    (!DEFAULT_NAMES.has(&Title::read(name).stem) && !is_repeated).then(|| name.to_owned())
}

/// Where each block has its own word over the names, as in `Code | Saws | Price`, makes that its section.
fn add_section_in_titles(part: &mut Part) {
    let Some(name) = part.mapping.name.filter(|it| it.title.role.is_none() && is_text(&it.label)) else {
        return;
    };
    let titles = part.list.blocks.iter().filter_map(|block| block.titles);
    if titles.map(|row| row.cell(name.position)).collect::<HashSet<_>>().len() > 1 {
        part.chapter =
            Some(part.chapter.take().map_or(name.label.clone(), |it| format!("{it} > {}", name.label)));
    }
}

fn unusable(why: &str, remedy: &str) -> Diagnostic {
    Diagnostic::error("no-products", format!("no project can be made of it: {why}"), remedy)
}
