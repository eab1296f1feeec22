//! Tells the user what became of an export: in a few lines, and in full in a file.

use galley_formats::Export;
use serde::Serialize;

use crate::book::Book;
use crate::pictures::Pictures;

pub const MAPPING_FILE: &str = "MAPPING.md";
/// How many things to check the summary lists. The file has them all.
const MOST_CHECKS: usize = 4;

#[derive(Serialize)]
pub struct Counts {
    format: String,
    rows: u64,
    held_back: usize,
    families: u64,
    skus: u64,
    prices: u64,
    pictures: usize,
}

impl Counts {
    pub(crate) fn of(export: &Export, pictures: &Pictures) -> Self {
        Self {
            format: export.format.clone(),
            rows: export.rows,
            held_back: export.held_back.iter().map(|it| it.rows.len()).sum(),
            families: export.contents.families,
            skus: export.contents.skus,
            prices: export.contents.priced,
            pictures: pictures.copies.len(),
        }
    }
}

pub fn summary(export: &Export, pictures: &Pictures, book: &Book) -> Vec<String> {
    let contents = &export.contents;
    let unnumbered =
        (contents.unnumbered > 0).then(|| format!(", {} of them without a number", contents.unnumbered));
    let editions = Vec::from_iter(book.editions.iter().map(|it| it.name.as_str())).join(", ");
    let language = export.languages.first().map_or("", |it| it.as_str());
    let mut lines = vec![
        format!("Format:    {}, {}", export.format, counted(export.rows, "row", "rows")),
        format!(
            "Products:  {} with {}{}",
            counted(contents.families, "family", "families"),
            counted(contents.skus, "SKU", "SKUs"),
            unnumbered.unwrap_or_default()
        ),
        format!("Prices:    {}", prices(export)),
        format!("Pictures:  {}", described(pictures)),
        format!(
            "Book:      \"{}\"; language: {language}; theme: {}; editions: {editions}",
            book.title, book.theme
        ),
    ];
    if !export.held_back.is_empty() {
        let reasons = export.held_back.iter().map(|it| format!("{} ({})", it.reason, it.rows.len()));
        lines.push(format!("Set aside: rows that {}", Vec::from_iter(reasons).join(", ")));
    }
    let shown = if export.checks.len() > MOST_CHECKS { MOST_CHECKS - 1 } else { MOST_CHECKS };
    lines.extend(export.checks.iter().take(shown).map(|check| format!("Check:     {check}")));
    lines.extend(
        export
            .checks
            .get(shown..)
            .filter(|rest| !rest.is_empty())
            .map(|rest| format!("Check:     {} more things, in {MAPPING_FILE}.", rest.len())),
    );
    lines
}

fn prices(export: &Export) -> String {
    let (priced, lacking) = (export.contents.priced, export.contents.skus - export.contents.priced);
    if export.currencies.is_empty() {
        return "none".to_owned();
    }
    let mut text =
        format!("{priced} in {}", Vec::from_iter(export.currencies.iter().map(|it| it.as_str())).join(", "));
    text.extend(export.has_regular_prices.then_some(", with former prices"));
    text.extend((lacking > 0).then(|| format!("; {lacking} on request")));
    text
}

fn described(pictures: &Pictures) -> String {
    let (found, missing) = (pictures.copies.len(), pictures.missing.len());
    let parts = [
        (found > 0).then(|| format!("{found} found")),
        (pictures.to_fetch > 0)
            .then(|| format!("{} by address, which `galley images fetch` downloads", pictures.to_fetch)),
        (missing > 0).then(|| format!("{missing} not found; add --images DIR, or put them into images/")),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "none".to_owned() } else { parts.join("; ") }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Writes the file that accounts for every column, row and picture.
pub fn mapping(export: &Export, pictures: &Pictures, summary: &[String]) -> String {
    let mut text =
        "# What became of the export\n\n`galley init` wrote this once. Galley does not read it.\n\n"
            .to_owned();
    text.extend(summary.iter().filter(|line| !line.starts_with("Check")).map(|line| format!("    {line}\n")));
    text.extend((!export.checks.is_empty()).then_some("\n## What to check\n\n"));
    text.extend(export.checks.iter().map(|check| format!("- {check}\n")));
    text.push_str("\n## Columns\n");
    text.extend(export.mapping.iter().map(|paragraph| format!("\n{paragraph}\n")));
    let views = ["feeds/views/rows.sql", "feeds/views/products.sql"];
    let first = views.iter().find(|view| export.files.iter().any(|(name, _)| name == *view));
    text.extend(first.map(|view| format!("\nTo change any of this, start with {view}.\n")));
    let set_aside = export.held_back.iter().map(|it| it.rows.len() as u64).sum::<u64>();
    text.push_str(&format!(
        "\n## Rows\n\nOf {} rows, {} are products, variants or families.",
        export.rows,
        export.rows - set_aside
    ));
    text.push_str(if set_aside > 0 {
        " The others follow. They are numbered from the first row that is read, without empty rows.\n"
    } else {
        "\n"
    });
    for held in &export.held_back {
        text.push_str(&format!("\n### Rows that {}\n\n", held.reason));
        text.extend(
            held.rows.iter().map(|(row, label)| {
                format!("- {}\n", format!("{row} {}", label.replace('\n', " ")).trim_end())
            }),
        );
    }
    text.extend((!pictures.missing.is_empty()).then_some("\n## Pictures that were not found\n\n"));
    text.extend(pictures.missing.iter().map(|name| format!("- {name}\n")));
    text
}
