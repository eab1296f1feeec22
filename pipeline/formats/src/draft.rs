//! A project that has only its sources and views so far. Querying those gives the rest.

use std::fs;
use std::path::Path;

use galley_model::{Diagnostic, Diagnostics, Language, Place, Settings};
use galley_query::table::quote_text;
use galley_query::{Query, Session, views};

use crate::description::Format;
use crate::tables::Tables;
use crate::template::Names;
use crate::{Contents, Export, Given, HeldBack, ROOT, Result};

/// The facts that print without a label, in their order.
const TEXTS: [&str; 3] = ["badge", "summary", "description"];

pub struct Draft {
    pub format: Format,
    pub names: Names,
    /// The table `sources` of galley.toml.
    pub sources: toml::Table,
    /// What is known from the files alone.
    pub export: Export,
    /// The fact types whose numbers the source has read. It is None if the source gives every cell as it was typed.
    pub numbers: Option<Vec<String>>,
}

/// The views of a draft, ready to be queried.
pub struct Views<'a> {
    session: Session<'a>,
    warnings: &'a mut Diagnostics,
}

impl Draft {
    pub fn finish(self, path: &Path, given: &Given, warnings: &mut Diagnostics) -> Result<Export> {
        let Self { format, mut names, sources, mut export, numbers } = self;
        let place = Place::file(path.display().to_string());
        let currency = given.currencies.first().map_or("NULL".to_owned(), |it| quote_text(it.as_str()));
        names.constants.extend([("currency", currency), ("keeps_order", format.keeps_order.to_string())]);
        let (own_views, feeds): (Vec<_>, Vec<_>) =
            format.templates().into_iter().partition(|(file, _)| file.starts_with(views::FOLDER));
        export.files.extend(own_views.into_iter().map(|(file, template)| (file, names.fill(template))));

        let folder =
            write_aside(&export).map_err(|error| Diagnostic::io("write", "a temporary folder", &error))?;
        let mut settings = toml::Table::from_iter([("sources".to_owned(), sources.into())]);
        let mut parsed = Settings::parse(&format!("format = 1\n{settings}"))?;
        if let Some(language) = given.language.or(export.languages.last()) {
            parsed.languages.default = language.clone();
        }
        let mut views = Views { session: galley_federation::session(folder.path(), &parsed), warnings };
        views.account(&mut export, &place)?;
        views.prices(&mut export, &place)?;
        if numbers.is_none() {
            views.check_thousands(&place)?;
        }
        let language = views.languages(&mut export, given)?;
        views.texts(&mut export)?;
        for check in &format.checks {
            let count = views.number(&names.fill(&check.count))?;
            export.checks.extend((count > 0).then(|| check.text.replace("{count}", &count.to_string())));
        }
        let tables = Tables::of(&mut views)?;
        export.has_root = format.needs_root.as_ref().map_or(Ok(0), |sql| views.number(sql))? > 0;

        names.constants.extend([("language", quote_text(language.as_str())), ("matrices", tables.cases())]);
        names.constants.insert("root", if export.has_root { quote_text(ROOT) } else { "NULL".to_owned() });
        export.files.extend(feeds.into_iter().map(|(file, template)| (file, names.fill(template))));
        settings.extend(tables.settings(&numbers.unwrap_or_default()));
        Ok(Export { format: format.name, settings: settings.to_string(), ..export })
    }
}

/// Puts the views and the user's files into a temporary folder, as they will be in the project.
fn write_aside(export: &Export) -> std::io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for inner in [views::FOLDER, "sources"] {
        fs::create_dir_all(folder.path().join(inner))?;
    }
    for (file, sql) in &export.files {
        fs::write(folder.path().join(file), sql)?;
    }
    for (file, original) in &export.copies {
        fs::copy(original, folder.path().join(file))?;
    }
    Ok(folder)
}

impl Views<'_> {
    /// Runs a query that gives `N` columns. NULL is an empty text.
    pub fn rows<const N: usize>(&mut self, sql: &str) -> Result<Vec<[String; N]>> {
        let mut rows = Vec::new();
        self.session.ask(&Query { file: views::FOLDER, sql }, self.warnings)?.each_row(|row| {
            rows.push(std::array::from_fn(|at| {
                row.get(at).map(|it| it.text().into_owned()).unwrap_or_default()
            }));
            Ok(())
        })?;
        Ok(rows)
    }

    pub fn number(&mut self, sql: &str) -> Result<u64> {
        Ok(self.rows(sql)?.first().and_then(|[number]| number.parse().ok()).unwrap_or_default())
    }

    /// Counts the rows that print and those that do not, and fails if none prints.
    fn account(&mut self, export: &mut Export, place: &Place) -> Result<()> {
        export.rows = self.number("SELECT count(row) FROM views.products")?;
        export.held_back = HeldBack::all(self)?;
        export.contents = Contents::of(self)?;
        if export.contents.skus == 0 {
            let causes =
                export.held_back.iter().map(|it| format!("; rows that {}: {}", it.reason, it.rows.len()));
            let message = format!("the export has no product that is on sale{}", String::from_iter(causes));
            let remedy = "export the published products, with their variants";
            return Err(Diagnostic::error("no-products", message, remedy).at(place.clone()).into());
        }
        let shared = self.number(
            "SELECT count(*) FROM views.items WHERE left_out ISNULL AND NOT is_family AND id <> sku",
        )?;
        export
            .checks
            .extend((shared > 0).then(|| format!("Products that share their SKU with another: {shared}.")));
        Ok(())
    }

    fn prices(&mut self, export: &mut Export, place: &Place) -> Result<()> {
        let currencies = self.rows::<4>(
            "SELECT upper(p.currency), count(*) FILTER (WHERE p.price REGEXP '[1-9１-９]') > 0,
               count(*) FILTER (WHERE CASE WHEN p.sale_price REGEXP '[1-9１-９]' AND p.price REGEXP '[1-9１-９]' THEN p.sale_price - p.price < 0 END) > 0,
               count(DISTINCT p.key)
             FROM views.prices p JOIN views.items i ON i.key = p.key
             WHERE i.left_out ISNULL AND NOT i.is_family AND concat(p.price, p.sale_price) REGEXP '[1-9１-９]' GROUP BY 1 ORDER BY 1",
        )?;
        export.has_regular_prices = currencies.iter().all(|[_, has_regular, ..]| has_regular == "1")
            && currencies.iter().any(|[_, _, has_sale, _]| has_sale == "1");
        if currencies.iter().any(|[.., count]| *count != export.contents.priced.to_string()) {
            let counts =
                Vec::from_iter(currencies.iter().map(|[code, .., count]| format!("{count} in {code}")));
            export.checks.push(format!(
                "Not every SKU has a price in each currency: {}. An edition prints the others as on request.",
                counts.join(", ")
            ));
        }
        for [code, ..] in currencies {
            let refusal = |_| {
                let (message, remedy) = match code.as_str() {
                    "" => (
                        "the export does not say which currency its prices are in".to_owned(),
                        "name it, as in `--currency EUR`",
                    ),
                    _ => (format!("`{code}` is no currency"), "write its code in the export, such as `EUR`"),
                };
                Diagnostic::error("no-currency", message, remedy).at(place.clone())
            };
            export.currencies.push(code.parse().map_err(refusal)?);
        }
        Ok(())
    }

    /// Refuses prices such as `1.299` unless another price shows that the point is a decimal point.
    fn check_thousands(&mut self, place: &Place) -> Result<()> {
        let doubtful = self.rows(
            r"SELECT price FROM views.prices
              WHERE price REGEXP '^[1-9]\d?\d?\.\d{3}$' AND currency NOT IN ('BHD', 'IQD', 'JOD', 'KWD', 'LYD', 'OMR', 'TND')
                AND NOT EXISTS (SELECT 1 FROM views.prices WHERE price REGEXP '[.,](\d\d?|\d{4,})$')
              LIMIT 1",
        )?;
        let Some([price]) = doubtful.first() else { return Ok(()) };
        let message =
            format!("the point in the price `{price}` may be a decimal point, or may group thousands");
        let remedy = "write the prices without a thousands separator, or with four decimals";
        Err(Diagnostic::error("invalid-value", message, remedy).at(place.clone()).into())
    }

    /// Lists the languages that have texts, and returns the default one.
    fn languages(&mut self, export: &mut Export, given: &Given) -> Result<Language> {
        let tags = self.rows(
            "SELECT language FROM views.facts WHERE type IN ('name', 'summary', 'description')
             GROUP BY 1 ORDER BY language = 'en' DESC, count(*) FILTER (WHERE type <> 'name') DESC, 1",
        )?;
        // The texts without a tag are in the language of the titles, for all that is known.
        let of_titles = export.languages.pop().unwrap_or_else(|| Settings::default().languages.default);
        let commonest = tags.first().and_then(|[tag]| tag.parse().ok());
        let default = given.language.cloned().or(commonest).unwrap_or(of_titles);
        let others = tags.iter().filter_map(|[tag]| tag.parse().ok()).filter(|language| *language != default);
        export.languages = [default.clone()].into_iter().chain(others).collect();
        Ok(default)
    }

    /// Finds the book's title, and writes the transforms that print texts without a label.
    fn texts(&mut self, export: &mut Export) -> Result<()> {
        let brands =
            self.rows("SELECT DISTINCT value FROM views.facts WHERE lower(type) = 'brand' LIMIT 2")?;
        if let (None, [[only]]) = (&export.title, brands.as_slice()) {
            export.title = Some(only.clone());
        }
        let types = self.rows("SELECT DISTINCT type FROM views.facts WHERE role = 'text'")?;
        let texts = Vec::from_iter(TEXTS.into_iter().filter(|text| types.iter().any(|[it]| it == text)));
        let transforms =
            Vec::from_iter(texts.iter().map(|text| format!("[{text}]\ntext = \"{{{text}}}\"\n")));
        export
            .files
            .extend((!texts.is_empty()).then(|| ("transforms.toml".to_owned(), transforms.join("\n"))));
        export.fields = texts.into_iter().chain(["*"]).map(str::to_owned).collect();
        if types.iter().any(|[it]| it == "gtin") {
            export.mapping.push(
                "The GTINs are loaded, but do not print: see `[facts.gtin]` in galley.toml.".to_owned(),
            );
        }
        Ok(())
    }
}
