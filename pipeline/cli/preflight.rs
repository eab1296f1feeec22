//! Describes the preflight of `galley check` for people to read.

use std::io::{self, Write};

use galley_review::preflight::{Check, Finding};
use galley_runs::Report;
use serde::Serialize;

use crate::describe::Describe;
use crate::print::printable;

/// How many cases of one finding are printed. The JSON has more.
const MOST_CASES: usize = 3;

#[derive(Serialize)]
pub struct Checked(pub Report);

impl Describe for Checked {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let names_publication = self.0.publications.len() > 1;
        writeln!(out, "Preflight")?;
        for (check, findings) in &self.0.preflight.0 {
            let (title, why_not) = words(*check);
            match findings.as_deref() {
                None => writeln!(out, "  {title}: not checked, {why_not}")?,
                Some([]) => writeln!(out, "  {title}: none")?,
                Some(findings) => {
                    writeln!(out, "  {title}:")?;
                    for finding in findings {
                        writeln!(
                            out,
                            "    {}",
                            printable(&line(finding, names_publication)).replace('\n', " ")
                        )?;
                    }
                }
            }
        }
        self.0.describe(out)
    }
}

fn words(check: Check) -> (&'static str, &'static str) {
    const NO_PAGES: &str = "since --no-pdf makes no pages";
    match check {
        Check::MissingPrices => ("missing prices", ""),
        Check::MissingTranslations => ("missing translations", ""),
        Check::DanglingReferences => ("dangling references", ""),
        Check::MissingImages => ("missing images", ""),
        Check::LowResolutionImages => ("low-resolution images", NO_PAGES),
        Check::MissingGlyphs => ("missing glyphs", NO_PAGES),
        Check::IdleSuppressions => ("suppressions that match nothing", ""),
        Check::MovedPrices => ("prices that moved", "since no run of these editions is approved"),
    }
}

fn line(Finding { scope, cases, .. }: &Finding, names_publication: bool) -> String {
    let parts = [
        scope.publication.as_ref().filter(|_| names_publication).map(|it| it.as_str()),
        scope.base.as_ref().map(|it| it.as_str()),
        scope.language.as_ref().map(|it| it.as_str()),
        scope.edition.as_ref().map(|it| it.as_str()),
    ];
    let scope = Vec::from_iter(parts.into_iter().flatten()).join("/");
    let first = &cases.first[..cases.first.len().min(MOST_CASES)];
    let more = if cases.count > first.len() as u64 { "; …" } else { "" };
    format!(
        "{}{}{scope}: {}{more}",
        cases.count,
        if scope.is_empty() { "" } else { " in " },
        first.join("; ")
    )
}
