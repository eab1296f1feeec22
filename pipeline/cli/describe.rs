//! Describes each command's result for people to read.

use std::fmt::Display;
use std::io::{self, Write};

use galley_editing::Cloned;
use galley_extract::sync::OutlineChange;
use galley_model::ItemId;
use galley_project::LoadReport;
use galley_project::sync::SyncReport;
use galley_runs::{CustomerReport, ProofReport, Report, Shown};

use crate::init::{Origin, Started};
use crate::xml::{Transformed, Valid};

/// How many changes of one kind `sync` lists. The first sync of a project adds every node.
const MOST_CHANGES: usize = 50;
/// How many customers a build lists.
const MOST_CUSTOMERS: usize = 20;

pub trait Describe {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()>;
}

pub fn counted(count: impl Display, what: &str) -> String {
    let count = count.to_string();
    format!("{count} {what}{}", if count == "1" { "" } else { "s" })
}

impl Describe for Started {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let is_plain = self.folder.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let folder =
            if is_plain { self.folder.clone() } else { format!("'{}'", self.folder.replace('\'', "'\\''")) };
        match &self.origin {
            Origin::Example { example } => {
                write!(out, "Started {} from the {example} example. ", self.folder)?
            }
            Origin::Export { from, assumptions, .. } => {
                writeln!(out, "Started {} from a copy of {from}.", self.folder)?;
                for assumption in assumptions {
                    writeln!(out, "  {}", assumption.replace(char::is_control, " "))?;
                }
                write!(out, "{} says what became of each column and row. ", galley_init::MAPPING_FILE)?;
            }
        }
        writeln!(out, "Next: galley -C {folder} build")
    }
}

impl Describe for LoadReport {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        describe_feeds(self, out)?;
        let (files, feeds) = (counted(self.files, "file"), counted(self.feeds.len(), "feed"));
        let what = match (self.files, self.feeds.len()) {
            (0, 0) if !self.changed => return writeln!(out, "Nothing changed."),
            (_, 0) => files,
            (0, _) => feeds,
            _ => format!("{files} and {feeds}"),
        };
        writeln!(out, "{} {what}.", if self.changed { "Loaded" } else { "Nothing changed in" })
    }
}

fn describe_feeds(load: &LoadReport, out: &mut dyn Write) -> io::Result<()> {
    load.feeds.iter().try_for_each(|it| {
        let rows = counted(it.rows, "row");
        writeln!(
            out,
            "{}: {rows}; {} added, {} changed, {} removed",
            it.feed, it.added, it.changed, it.removed
        )
    })
}

impl Describe for SyncReport {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        for synced in &self.publications {
            let changes = &synced.changes;
            let kinds = [("added", &changes.added), ("moved", &changes.moved), ("removed", &changes.removed)];
            let counts = kinds.map(|(verb, list)| format!("{} {verb}", list.len())).join(", ");
            writeln!(out, "{}: {}; {counts}", synced.name, counted(changes.nodes, "node"))?;
            for (verb, list) in kinds {
                list.iter().take(MOST_CHANGES).try_for_each(|change| describe_change(verb, change, out))?;
                if list.len() > MOST_CHANGES {
                    writeln!(out, "  {verb:7} … and {} more", list.len() - MOST_CHANGES)?;
                }
            }
        }
        Ok(())
    }
}

fn describe_change(verb: &str, change: &OutlineChange, out: &mut dyn Write) -> io::Result<()> {
    let place =
        |word, parent: &Option<ItemId>| parent.as_ref().map(|it| format!(" {word} {it}")).unwrap_or_default();
    let xref = change.xref.as_ref().map(|fact| format!(" (cross reference for {fact})")).unwrap_or_default();
    writeln!(
        out,
        "  {verb:7} {}{xref}{}{}",
        change.item,
        place("from", &change.from),
        place("to", &change.to)
    )
}

impl Describe for Report {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        describe_feeds(&self.load, out)?;
        let editions = || self.publications.iter().flat_map(|publication| &publication.editions);
        let width = editions().map(|edition| edition.name.as_str().chars().count()).max().unwrap_or(0);
        for publication in &self.publications {
            for catalog in &publication.catalogs {
                let mut sizes = vec![
                    counted(catalog.counts.products, "product"),
                    counted(catalog.counts.tables, "table"),
                ];
                sizes.extend(catalog.pages.map(|pages| counted(pages, "page")));
                let state = if catalog.cached { " (unchanged)" } else { "" };
                writeln!(out, "{}: {}{state}", catalog.file, sizes.join(", "))?;
                let sharing = publication
                    .editions
                    .iter()
                    .filter(|it| (&it.base, &it.language) == (&catalog.base, &catalog.language));
                for edition in sharing {
                    let prices =
                        [(edition.prices.restricted, "restricted"), (edition.prices.missing, "on request")];
                    let others = prices
                        .iter()
                        .filter(|(count, _)| *count > 0)
                        .map(|(count, what)| format!(", {count} {what}"));
                    let lists = edition
                        .prices
                        .lists
                        .iter()
                        .map(|(list, count)| format!(", {count} of them from `{list}`"));
                    let others = lists.chain(others);
                    let currency =
                        edition.currency.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
                    let pdf = edition
                        .files
                        .iter()
                        .find(|file| file.ends_with(".pdf"))
                        .map(|file| format!("; {file}"));
                    let (name, priced) = (edition.name.as_str(), counted(edition.prices.priced, "price"));
                    writeln!(
                        out,
                        "  {name:width$}  {priced}{currency}{}{}",
                        String::from_iter(others),
                        pdf.unwrap_or_default()
                    )?;
                }
            }
            describe_customers(&publication.customers, out)?;
        }
        let customers =
            self.publications.iter().map(|publication| publication.customers.len()).sum::<usize>();
        let customers =
            if customers > 0 { format!(" and {}", counted(customers, "customer")) } else { String::new() };
        let verb = if editions().all(|edition| edition.files.is_empty()) { "Checked" } else { "Built" };
        let run = self.run.map(|id| format!(", as run {id}")).unwrap_or_default();
        writeln!(
            out,
            "{verb} {}{customers} for {} in {:.1} s{run}.",
            counted(editions().count(), "edition"),
            self.date,
            self.seconds
        )
    }
}

/// Lists the customers whose files were made, and counts the others.
fn describe_customers(customers: &[CustomerReport], out: &mut dyn Write) -> io::Result<()> {
    let made = Vec::from_iter(customers.iter().filter(|customer| !customer.cached));
    for CustomerReport { id, edition, pages, products, own_prices, files, .. } in
        made.iter().take(MOST_CUSTOMERS)
    {
        let pages = pages.map(|pages| format!(", {}", counted(pages, "page"))).unwrap_or_default();
        let file = files.first().map(|file| format!("; {file}")).unwrap_or_default();
        let (products, prices) = (counted(products, "product"), counted(own_prices, "own price"));
        writeln!(out, "customer {id}: edition {edition}, {products}, {prices}{pages}{file}")?;
    }
    if made.len() > MOST_CUSTOMERS {
        writeln!(out, "… and {}", counted(made.len() - MOST_CUSTOMERS, "more customer"))?;
    }
    if made.len() < customers.len() {
        writeln!(out, "{} (unchanged)", counted(customers.len() - made.len(), "customer"))?;
    }
    Ok(())
}

impl Describe for Shown {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.listing.xml.trim_end())?;
        // Explanations are written as XML comments, so that the output is still XML.
        let comment = |text: &str| format!("<!-- {} -->", text.replace("--", "- -").replace("--", "- -"));
        for event in &self.listing.events {
            let stage = format!("{:?}", event.stage).to_lowercase();
            writeln!(out, "{}", comment(&format!("{stage}: {}", event.message)))?;
        }
        for price in &self.listing.prices {
            let quantity = price.min_quantity.as_ref().map(|it| format!(" from {it}")).unwrap_or_default();
            let steps = price.steps.iter().map(|step| {
                let working = step.working.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
                let list = step.list.as_ref().map(|it| format!(" in the list {it}")).unwrap_or_default();
                format!("\n       {working}{} {}{list} ({})", step.amount, price.currency, step.place)
            });
            writeln!(out, "{}", comment(&format!("{}{quantity}:{}", price.sku, String::from_iter(steps))))?;
        }
        Ok(())
    }
}

impl Describe for Cloned {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let (rows, suppressions) =
            (counted(self.outline_rows, "outline row"), counted(self.suppressions, "suppression"));
        writeln!(out, "Cloned {} as {}, with {rows} and {suppressions}.", self.from, self.to)
    }
}

impl Describe for ProofReport {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Wrote {}. The catalog has {}.", self.file, counted(self.pages, "page"))
    }
}

impl Describe for Valid {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{} is valid.", self.file)
    }
}

impl Describe for Transformed {
    /// There is nothing to describe, because the stylesheet has already written its result.
    fn describe(&self, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}
