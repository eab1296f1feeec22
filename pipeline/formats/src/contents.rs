//! What a book will hold, and which rows of its export it will not.

use crate::Result;
use crate::draft::Views;

#[derive(Default)]
pub struct Contents {
    /// The families, and the products that are in none.
    pub families: u64,
    pub skus: u64,
    /// How many SKUs have a price.
    pub priced: u64,
    /// How many SKUs print without a number, since the export has none for them.
    pub unnumbered: u64,
    /// How many of the `families` have a summary or a description of more than a line.
    pub described: u64,
    /// How many attributes the `families` have in all, in the default language.
    pub attributes: u64,
    /// How many letters the texts and attributes of the `families` have in all, in one language.
    pub letters: u64,
    /// The file or address of each picture, once.
    pub pictures: Vec<String>,
}

/// The rows that do not print for one reason.
pub struct HeldBack {
    /// It continues the words "Rows that".
    pub reason: String,
    /// Each row's number among the rows of its table, and its SKU or name.
    pub rows: Vec<(String, String)>,
}

impl Contents {
    pub(crate) fn of(views: &mut Views) -> Result<Self> {
        let items =
            |condition| format!("SELECT count(*) FROM views.items WHERE left_out ISNULL AND {condition}");
        let pictures = views.rows("SELECT DISTINCT value FROM views.facts WHERE type = 'image'")?;
        let counts = views.rows(
            "SELECT count(DISTINCT id) FILTER (WHERE type IN ('summary', 'description') AND length(value) > 60),
               count(*) FILTER (WHERE role = 'fact' AND language = '')
             FROM views.facts WHERE family ISNULL",
        )?;
        let [described, attributes] =
            counts.first().map_or([0; 2], |row| row.each_ref().map(|it| it.parse().unwrap_or(0)));
        Ok(Self {
            families: views.number(&items("family ISNULL"))?,
            skus: views.number(&items("NOT is_family"))?,
            priced: views.number(&items(
                "NOT is_family AND key IN (SELECT key FROM views.prices WHERE concat(price, sale_price) REGEXP '[1-9１-９]')",
            ))?,
            unnumbered: views.number(&items("NOT is_family AND sku ISNULL"))?,
            described,
            letters: views.number(
                "SELECT sum(length(value)) FROM views.facts WHERE family ISNULL AND type <> 'image'
                 GROUP BY language ORDER BY 1 DESC LIMIT 1",
            )?,
            attributes,
            pictures: pictures.into_iter().map(|[file]| file).collect(),
        })
    }
}

impl HeldBack {
    pub(crate) fn all(views: &mut Views) -> Result<Vec<Self>> {
        let rows = views.rows(
            "SELECT i.left_out, p.row, coalesce(p.sku, p.name, p.handle) FROM views.items i
             JOIN views.products p ON p.key = i.key
             WHERE p.row NOTNULL AND i.left_out NOTNULL ORDER BY 1, i.seq",
        )?;
        let alike = |rows: &[[String; 3]]| Self {
            reason: rows[0][0].clone(),
            rows: rows.iter().map(|[_, row, label]| (row.clone(), label.clone())).collect(),
        };
        let mut all = Vec::from_iter(rows.chunk_by(|a, b| a[0] == b[0]).map(alike));
        all.sort_by_key(|it| std::cmp::Reverse(it.rows.len()));
        Ok(all)
    }
}
