//! A source that is a folder of DATANORM files, with the tables `articles`, `prices` and `groups`.

use std::path::Path;

use galley_model::limits::exceeded;
use galley_model::{Diagnostic, Place};
use galley_query::{BuiltinSource, BuiltinTable, ColumnType, Value};
use galley_tabular::datanorm::{Article, Delivery, PriceKind};
use galley_tabular::folder::entries;
use galley_tabular::limits::WORKBOOK_BYTES;

use crate::{Result, expand};

/// What the `url` of such a source starts with.
pub const SCHEME: &str = "datanorm:";

/// Reads the files of the folder in the order of their names.
pub fn open(url: &str, project: &Path) -> Result<BuiltinSource> {
    let folder = expand(url.trim_start_matches(SCHEME), |_, value, _| value)?;
    let (files, mut delivery, mut bytes) = (entries(project, &folder)?, Delivery::default(), 0);
    if files.is_empty() {
        let remedy = "name the folder that holds the DATANORM files";
        return Err(
            Diagnostic::error("invalid-datanorm", "the folder has no files", remedy).at(Place::file(folder))
        );
    }
    for (file, path) in files {
        let unreadable = |error| Diagnostic::io("read", &file, &error);
        bytes += path.metadata().map_err(unreadable)?.len();
        if bytes > WORKBOOK_BYTES as u64 {
            let message = format!("the DATANORM files have over {} GiB", WORKBOOK_BYTES >> 30);
            return Err(exceeded(message, "ask the supplier for a part of the range").at(Place::file(file)));
        }
        delivery.read(&std::fs::read(&path).map_err(unreadable)?, &file)?;
    }
    let articles = delivery.articles();
    let groups = delivery.groups.iter().map(|((main, group), name)| [text(main), text(group), text(name)]);
    let tables = vec![
        table("articles", ARTICLE_COLUMNS, articles.iter().map(article_row)),
        table("prices", PRICE_COLUMNS, articles.iter().flat_map(price_rows)),
        table("groups", ["main_group", "subgroup", "name"], groups),
    ];
    Ok(BuiltinSource { name: "DATANORM", tables })
}

const ARTICLE_COLUMNS: [&str; 12] = [
    "number",
    "name",
    "name2",
    "description",
    "unit",
    "main_group",
    "subgroup",
    "gtin",
    "manufacturer_number",
    "pack_quantity",
    "is_deleted",
    "has_surcharge",
];

fn article_row(it: &Article) -> [Value; 12] {
    [
        text(&it.number),
        text(&it.names[0]),
        text(&it.names[1]),
        text(&it.description),
        text(&it.unit),
        text(&it.main_group),
        text(&it.group),
        text(&it.gtin),
        text(&it.manufacturer_number),
        text(&it.pack_quantity),
        Value::Integer(it.is_deleted.into()),
        Value::Integer(it.has_surcharge.into()),
    ]
}

const PRICE_COLUMNS: [&str; 6] = ["number", "kind", "currency", "amount", "per", "min_quantity"];

fn price_rows(article: &Article) -> impl Iterator<Item = [Value; 6]> {
    let whole = |number: u64| Value::Integer(number.max(1).try_into().unwrap_or(i64::MAX));
    article.prices.iter().filter(|(_, price)| price.cents > 0).map(move |((kind, from), price)| {
        let kind = match kind {
            PriceKind::List => "list",
            PriceKind::Recommended => "recommended",
            PriceKind::Net => "net",
        };
        let amount = Value::Text(format!("{}.{:02}", price.cents / 100, price.cents % 100));
        let per = whole(price.per.unwrap_or(1));
        [text(&article.number), text(kind), text(price.currency.as_str()), amount, per, whole(*from)]
    })
}

fn text(text: &str) -> Value {
    if text.is_empty() { Value::Null } else { Value::Text(text.to_owned()) }
}

fn table<const N: usize>(
    name: &'static str,
    columns: [&'static str; N],
    rows: impl Iterator<Item = [Value; N]>,
) -> BuiltinTable {
    let rows = Vec::from_iter(rows);
    BuiltinTable {
        name,
        columns: columns.map(|name| (name, ColumnType::Any)).into(),
        rows: Box::new(move |_, visit| rows.iter().try_for_each(|row| visit(row.to_vec()))),
    }
}
