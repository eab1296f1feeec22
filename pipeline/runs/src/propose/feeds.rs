//! A mapping written down as feeds, for people to read and edit.

use super::mapping::{Column, Denomination, Fact, Mapping, label};

pub struct Feeds<'a> {
    pub mapping: &'a Mapping<'a>,
    /// With its source, as SQL names it.
    pub table: String,
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Feeds<'_> {
    pub fn items(&self) -> String {
        let (mapping, table) = (self.mapping, &self.table);
        let mut columns = Vec::from_iter(self.path().map(|path| format!("'category:' || {path} AS parent")));
        columns.extend(mapping.facts.iter().map(|fact| self.fact(fact)));
        let unused = mapping.left_out.iter().filter(|column| !column.name.contains('\n'));
        let unused = unused
            .map(|column| format!("  -- {} AS {},\n", quoted(&column.name), quoted(&label(&column.name))));
        let used = columns.iter().map(|column| format!("  {column},\n"));
        let (columns, id) = (String::from_iter(used.chain(unused)), quoted(&mapping.id.name));
        let distinct = if mapping.id.repeats() > 0 { " DISTINCT" } else { "" };
        format!(
            "-- The products. Each column but id and parent is a fact, and prints after the name that follows AS.\n\
             -- To print a column that is left out, remove the two dashes before it.\n\
             SELECT{distinct}\n{columns}  {id} AS id\nFROM {table}\nWHERE {id} IS NOT NULL\n"
        )
    }

    pub fn sections(&self) -> Option<String> {
        let (path, table, id) = (self.path()?, &self.table, quoted(&self.mapping.id.name));
        Some(format!(
            "-- A section for each step of each category path. The path has to be the same as in items.sql.
WITH RECURSIVE steps (id, parent, name, rest) AS (
  SELECT NULL, NULL, NULL, {path} || ' > '
  FROM {table}
  WHERE {id} IS NOT NULL
  UNION
  SELECT coalesce(id || ' > ', 'category:') || substr(rest, 1, instr(rest, ' > ') - 1), id,
    substr(rest, 1, instr(rest, ' > ') - 1), substr(rest, instr(rest, ' > ') + 3)
  FROM steps
  WHERE rest <> ''
)
SELECT DISTINCT id, 'section' AS kind, parent, name FROM steps WHERE id IS NOT NULL
"
        ))
    }

    pub fn prices(&self) -> Option<String> {
        let (mapping, table, id) = (self.mapping, &self.table, quoted(&self.mapping.id.name));
        let terms: String =
            mapping.terms.iter().map(|(it, name)| format!(", {} AS {name}", quoted(&it.name))).collect();
        let selects = mapping.prices.iter().map(|(column, denomination)| {
            let currency = match denomination {
                Denomination::Column(column) => quoted(&column.name),
                Denomination::Named(currency) => format!("'{currency}'"),
                Denomination::Guessed(code) => format!("'{code}'"),
            };
            let amount = quoted(&column.name);
            format!(
                "SELECT {id} AS sku, {currency} AS currency, {amount} AS amount{terms}\nFROM {table}\n\
                 WHERE {id} IS NOT NULL AND {amount} REGEXP '[1-9]'\n"
            )
        });
        let selects = Vec::from_iter(selects).join("UNION ALL\n");
        (!selects.is_empty())
            .then(|| format!("-- A price that is empty, zero or a word prints as on request.\n{selects}"))
    }

    fn fact(&self, Fact { column, label, language }: &Fact) -> String {
        // A variant without a colour or a GTIN must not get another's.
        let is_shared = matches!(label.to_lowercase().as_str(), "name" | "description" | "vendor" | "brand");
        let mut value = if is_shared { self.shared(column) } else { quoted(&column.name) };
        if label == "name" && !self.mapping.options.is_empty() {
            let options = self
                .mapping
                .options
                .iter()
                .map(|it| format!("nullif({}, 'Default Title')", quoted(&it.name)));
            value = format!("concat_ws(', ', {value}, {})", Vec::from_iter(options).join(", "));
        }
        let tag = language.as_ref().map(|language| format!("@{language}")).unwrap_or_default();
        format!("{value} AS {}", quoted(&format!("{label}{tag}")))
    }

    /// The column's value, which a shop gives only in the first row of a product's variants.
    fn shared(&self, column: &Column) -> String {
        let name = quoted(&column.name);
        match self.mapping.handle {
            Some(handle) => {
                format!("coalesce({name}, max({name}) OVER (PARTITION BY {}))", quoted(&handle.name))
            }
            None => name,
        }
    }

    /// The categories of a row, as `Tools > Saws`, or NULL.
    fn path(&self) -> Option<String> {
        let first = self.mapping.categories.first()?;
        let steps: Vec<_> = self.mapping.categories.iter().map(|column| self.shared(column)).collect();
        let mut path = match steps.as_slice() {
            [only] => only.clone(),
            _ => format!("nullif(concat_ws(' > ', {}), '')", steps.join(", ")),
        };
        // A shop lists all of a product's categories, and the first is its home.
        if first.title.stem == "categories" {
            path = format!("regexp_replace({path}, ',.*', '')");
        }
        if let Some(separator) = self.mapping.separator {
            let pattern = if separator == " / " {
                " / ".to_owned()
            } else {
                format!("[{}]", separator.replace('\\', "\\\\"))
            };
            path = format!("nullif(trim(regexp_replace({path}, '(\\s*{pattern}\\s*)+', ' > '), ' >'), '')");
        }
        Some(path)
    }
}
