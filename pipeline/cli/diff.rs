//! `galley diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use galley_review::diff::{
    Appearance, Change, ChangeKind, CustomerState, Diff, DiffOptions, EditionDiff, PageNumber,
};
use galley_review::history::RunId;

use crate::describe::{Describe, counted};
use crate::print::printable;

#[derive(Args)]
pub struct Comparison {
    /// The earlier run [default: the round before]
    #[arg(value_name = "FROM")]
    from: Option<RunId>,
    /// The later run [default: the latest]
    #[arg(value_name = "TO")]
    to: Option<RunId>,
    /// Only this publication
    #[arg(long, value_name = "P")]
    publication: Option<String>,
    /// Only this edition; may be repeated
    #[arg(long, value_name = "E")]
    edition: Vec<String>,
    /// Compare this customer's catalog, instead of the editions
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// Write the changed pages, with change bars, to this file
    #[arg(long, value_name = "FILE")]
    pdf: Option<PathBuf>,
}

impl Comparison {
    pub fn options(self) -> DiffOptions {
        let selection = crate::arguments::selection(self.publication, self.edition);
        let customer = self.customer.as_deref().map(Into::into);
        DiffOptions { from: self.from, to: self.to, selection, customer, round_of_run: false, pdf: self.pdf }
    }
}

impl Describe for Diff {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let is_one_publication =
            self.editions.iter().all(|it| it.publication == self.editions[0].publication);
        for changes in self.changes.chunk_by(|a, b| (&a.publication, &a.item) == (&b.publication, &b.item)) {
            writeln!(out, "{}", printable(&heading(&changes[0], is_one_publication)))?;
            for change in changes {
                writeln!(out, "  {}", printable(&(change.summary() + &places(change, self))))?;
            }
            writeln!(out)?;
        }
        for EditionDiff { publication, edition, from, changes, pages } in &self.editions {
            let prefix = if is_one_publication { String::new() } else { format!("{publication} ") };
            let count = if *changes == 0 { "no changes".to_owned() } else { counted(*changes, "change") };
            let pages = if pages.is_empty() {
                String::new()
            } else {
                format!(" on {}", counted(pages.len(), "page"))
            };
            let customer = self.customer.as_ref().map(|id| format!(" for {id}")).unwrap_or_default();
            writeln!(out, "{prefix}{edition}{customer}: {count}{pages} from run {from} to run {}", self.run)?;
        }
        describe_customers(self, out)?;
        self.pdf.iter().try_for_each(|pdf| writeln!(out, "Wrote {pdf}."))
    }
}

fn describe_customers(diff: &Diff, out: &mut dyn Write) -> io::Result<()> {
    let ids = |state| {
        Vec::from_iter(diff.customers.iter().filter(|it| it.state == state).map(|it| it.customer.as_str()))
    };
    let states = [
        (CustomerState::Added, "new"),
        (CustomerState::Changed, "changed"),
        (CustomerState::Removed, "removed"),
    ];
    for (ids, word) in
        states.map(|(state, word)| (ids(state), word)).iter().filter(|(ids, _)| !ids.is_empty())
    {
        writeln!(out, "{} {word}: {}", counted(ids.len(), "customer"), ids.join(", "))?;
    }
    if let count @ 1.. = ids(CustomerState::Unchanged).len() {
        writeln!(out, "{} unchanged", counted(count, "customer"))?;
    }
    ids(CustomerState::Changed)
        .first()
        .map_or(Ok(()), |id| writeln!(out, "For the changes of one: galley diff --customer {id}"))
}

fn heading(change: &Change, is_one_publication: bool) -> String {
    let item = change.item.as_ref().map_or("In general", |item| item.as_str());
    let name = change.name.as_ref().filter(|name| *name != item).map(|name| format!("  {name}"));
    let publication = (!is_one_publication).then(|| format!("  ({})", change.publication));
    [item.to_owned()].into_iter().chain(name).chain(publication).collect()
}

/// Lists the pages of a change. Editions that have it on the same pages are listed together.
fn places(change: &Change, diff: &Diff) -> String {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for appearance in &change.editions {
        let pages = pages(change.kind, appearance);
        match groups.iter_mut().find(|(known, _)| *known == pages) {
            Some((_, editions)) => editions.push(appearance.edition.as_str()),
            None => groups.push((pages, vec![appearance.edition.as_str()])),
        }
    }
    let compared = diff.editions.iter().filter(|it| it.publication == change.publication).count();
    let place = |(pages, editions): &(String, Vec<&str>)| match (editions.len() == compared, pages.is_empty())
    {
        (true, true) => String::new(),
        (true, false) => format!("  [{pages}]"),
        (false, true) => format!("  [{}]", editions.join(", ")),
        (false, false) => format!("  [{}: {pages}]", editions.join(", ")),
    };
    groups.iter().map(place).collect()
}

fn pages(kind: ChangeKind, Appearance { pages, old_pages, .. }: &Appearance) -> String {
    let listed = |pages: &[PageNumber]| {
        format!("{} {}", if pages.len() == 1 { "p." } else { "pp." }, PageNumber::ranges(pages))
    };
    let has_left = matches!(kind, ChangeKind::Removed | ChangeKind::Moved) && old_pages != pages;
    let now = (!pages.is_empty()).then(|| listed(pages));
    let before = (has_left && !old_pages.is_empty()).then(|| format!("was {}", listed(old_pages)));
    now.into_iter().chain(before).collect::<Vec<_>>().join(", ")
}
