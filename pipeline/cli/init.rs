//! `galley init`: a copy of an example, from inside the binary, or a project for an export of products.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use galley_init::{
    ColumnChoice, Content, Counts, Options, Proposal, Question, parse_currency, parse_decimal,
};
use galley_model::settings::DecimalMark;
use galley_model::{Currency, Diagnostic, Diagnostics, Language, Place};
use serde::Serialize;

use crate::print::printable;

/// The files of the examples: for each, the example's name, the file's path and its bytes.
const FILES: &[(&str, &str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
const IGNORE: (&str, &[u8]) =
    (".gitignore", b"/out/\n/runs/\n/.galley/\n/galley.db*\n/galley.accounts.json\n");

#[derive(Args)]
pub struct ExportArguments {
    /// Start from this export or price list instead: a file, or a folder of files that belong together
    #[arg(long, value_name = "PATH", conflicts_with = "example")]
    pub from: Option<PathBuf>,
    /// The currency of the prices for which the export names none, or only a sign such as $; may be repeated
    #[arg(long, value_name = "C", requires = "from", value_parser = parse_currency)]
    currency: Vec<Currency>,
    /// The language of the export's texts, such as de
    #[arg(long, value_name = "L", requires = "from", value_parser = language)]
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

fn language(text: &str) -> Result<Language, &'static str> {
    text.parse().map_err(|_| "expected a language's code, such as de or pt-BR")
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
    FILES.chunk_by(|a, b| a.0 == b.0).map(|files| files[0].0).collect()
}

pub fn init(folder: &Path, example: &str) -> Result<Started, Diagnostics> {
    let own = FILES.iter().filter(|file| file.0 == example);
    let own = own.map(|(_, name, bytes)| ((*name).to_owned(), Content::Bytes(bytes.to_vec())));
    start(folder, own.collect(), Origin::Example { example: example.to_owned() })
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
    let is_there = |name: &str| folder.join(name).symlink_metadata().is_ok();
    // A repository's own README and ignore list are no reason to refuse.
    let files = own
        .into_iter()
        .chain([(IGNORE.0.to_owned(), Content::Bytes(IGNORE.1.to_vec()))])
        .filter(|(name, _)| !(matches!(name.as_str(), "README.md" | ".gitignore") && is_there(name)));
    let files: Vec<_> = files.collect();
    if let Some((name, _)) = files.iter().find(|(name, _)| is_there(name)) {
        let problem = Diagnostic::error(
            "file-exists",
            "the new project would overwrite it",
            "name a new or empty folder",
        );
        return Err(problem.at(Place::file(folder.join(name).display().to_string())).into());
    }
    for (name, content) in &files {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| content.write(&path));
        written.map_err(|error| Diagnostic::io("write", path.display(), &error))?;
    }
    let files = files.into_iter().map(|(name, _)| name).collect();
    Ok(Started { folder: folder.display().to_string(), origin, files })
}
