//! `galley init`: a copy of an example, from inside the binary, or a project for an export of products.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use galley_init::{
    ColumnChoice, Content, Counts, ExampleFiles, Options, Proposal, Question, parse_currency, parse_decimal,
    parse_language,
};
use galley_model::settings::DecimalMark;
use galley_model::{Currency, Diagnostic, Diagnostics, Language};
use serde::Serialize;

use crate::print::printable;

pub const EXAMPLES: ExampleFiles = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

#[derive(Args)]
pub struct ExportArguments {
    /// Start from this export or price list instead: a file, or a folder of files that belong together
    #[arg(long, value_name = "PATH", conflicts_with = "example")]
    pub from: Option<PathBuf>,
    /// The currency of the prices for which the export names none, or only a sign such as $; may be repeated
    #[arg(long, value_name = "C", requires = "from", value_parser = parse_currency)]
    currency: Vec<Currency>,
    /// The language of the export's texts, such as de
    #[arg(long, value_name = "L", requires = "from", value_parser = parse_language)]
    language: Option<Language>,
    /// A folder with the pictures that the export names, which are copied into the project
    #[arg(long, value_name = "DIR", requires = "from")]
    images: Option<PathBuf>,
    /// The theme, instead of the one that suits the data
    #[arg(long, value_name = "T", requires = "from", value_parser = PossibleValuesParser::new(crate::theme::names()))]
    theme: Option<String>,
    /// The title on the cover
    #[arg(long, value_name = "TEXT", requires = "from")]
    title: Option<String>,
    /// The sheet of a workbook to read, instead of all that have products; may be repeated
    #[arg(long, value_name = "NAME", requires = "from")]
    sheet: Vec<String>,
    /// What a sheet's column is for, as in price=F or "name=Article text"; may be repeated
    #[arg(long, value_name = "USE=COLUMN", requires = "from")]
    column: Vec<ColumnChoice>,
    /// A sheet's decimal mark, where its numbers do not show it: . or ,
    #[arg(long, value_name = "MARK", requires = "from", value_parser = parse_decimal)]
    decimal: Option<DecimalMark>,
    /// The encoding of a text file that is not UTF-8, such as windows-1250
    #[arg(long, value_name = "NAME", requires = "from")]
    encoding: Option<String>,
}

#[derive(Serialize)]
pub struct Started {
    pub folder: String,
    #[serde(flatten)]
    pub origin: Origin,
    pub files: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Origin {
    Example { example: String },
    Export { from: String, assumptions: Vec<String>, counts: Counts },
}

pub fn examples() -> Vec<&'static str> {
    EXAMPLES.chunk_by(|a, b| a.0 == b.0).map(|files| files[0].0).collect()
}

pub fn init(folder: &Path, example: &str) -> Result<Started, Diagnostics> {
    start(folder, galley_init::example(EXAMPLES, example), Origin::Example { example: example.to_owned() })
}

/// Starts a project from an export. If `may_ask`, what cannot be known is asked on the terminal.
pub fn from_export(
    folder: &Path,
    path: &Path,
    arguments: ExportArguments,
    may_ask: bool,
    warnings: &mut Diagnostics,
) -> Result<Started, Diagnostics> {
    let ExportArguments {
        currency, language, images, theme, title, sheet, column, decimal, encoding, ..
    } = arguments;
    let mut options = Options {
        currencies: currency,
        language,
        images,
        theme,
        title,
        sheets: sheet,
        columns: column,
        decimal,
        encoding,
    };
    let may_ask = may_ask && io::stdin().is_terminal() && io::stderr().is_terminal();
    let Proposal { files, summary, counts } = loop {
        let mut notes = Diagnostics::default();
        match galley_init::propose(path, &options, &mut notes) {
            Err(problems) if may_ask && problems.first().is_some_and(|it| ask(it, &mut options)) => {}
            result => {
                warnings.extend(notes);
                break result?;
            }
        }
    };
    start(folder, files, Origin::Export { from: path.display().to_string(), assumptions: summary, counts })
}

/// Asks for what the problem needs until the answer is usable. Returns false if nothing can be asked, or the user
/// gives no answer.
fn ask(problem: &Diagnostic, options: &mut Options) -> bool {
    let Some(question) = Question::about(problem) else { return false };
    eprintln!("{}", printable(&format!("{}: {}.", problem.place, problem.message)));
    loop {
        eprint!("{} ", question.text());
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).is_err() || answer.trim().is_empty() {
            return false;
        }
        match question.answer(answer.trim(), options) {
            Ok(()) => return true,
            Err(expected) => eprintln!("Galley {expected}."),
        }
    }
}

fn start(folder: &Path, own: Vec<(String, Content)>, origin: Origin) -> Result<Started, Diagnostics> {
    let files = galley_init::write_project(folder, own)?;
    Ok(Started { folder: folder.display().to_string(), origin, files })
}
