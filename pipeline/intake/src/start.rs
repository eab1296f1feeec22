//! Starts a project in a folder that has none, as `galley init` does, from an upload or from files in the folder.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use galley_init::{ExampleFiles, Options, Proposal, Question};
use galley_model::settings::FILE_NAME;
use galley_model::{Diagnostic, Diagnostics};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::names::{self, FileKind};
use crate::upload::Upload;

/// A folder with any of these has a project, or has lost the galley.toml of one.
const SIGNS_OF_A_PROJECT: [&str; 5] = [FILE_NAME, "galley.db", "data", "feeds", "runs"];
/// The name by which the folder itself is chosen.
const WHOLE_FOLDER: &str = ".";
const MOST_OFFERED: usize = 200;
/// What `galley init` says of flags and commands, and what the screen has in their place.
const REWORDINGS: [(&str, &str); 6] = [
    ("`galley images fetch` downloads", "an admin can fetch on the Data screen"),
    ("add --images DIR, or put them into images/", "add them now, or later on the Data screen"),
    ("--encoding names another", "You can name another encoding"),
    ("--language names another", "You can name another language"),
    ("--sheet chooses the sheets", "You can choose the sheets"),
    ("name a new or empty folder", "move that file away, or run `galley serve` in an empty folder"),
];

/// What a catalog can be started from, besides an upload.
#[derive(Serialize, JsonSchema)]
pub struct StartOffers {
    examples: Vec<ExampleOffer>,
    themes: Vec<&'static str>,
    /// The files in the project's folder that may be exports.
    files: Vec<String>,
    /// The folders in it, which may have exports or pictures.
    folders: Vec<String>,
    /// Whether it has pictures of its own.
    has_pictures: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ExampleOffer {
    name: &'static str,
    title: String,
    description: String,
}

/// What to start from, and what `galley init --from` takes as flags. An empty text leaves the choice to Galley.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StartChoices {
    /// The name of an example, in place of all the rest.
    example: String,
    /// The id of an upload that has the export, the pictures or both.
    pub upload: String,
    /// A file or folder in the project's folder that is the export. `.` is all the files there.
    export: String,
    /// A folder in the project's folder that has the pictures. `.` is that folder itself.
    pictures: String,
    /// One currency, or several with commas between them.
    currency: String,
    language: String,
    title: String,
    theme: String,
    sheets: Vec<String>,
    /// The title or the letter of the column to print as the price, or `none`.
    price: String,
    /// What a sheet's columns are for, each as in `name=B`.
    columns: Vec<String>,
    decimal: String,
    encoding: String,
}

/// What Galley makes of an export.
#[derive(Default, Serialize, JsonSchema)]
pub struct StartProposal {
    /// The lines that `galley init --from` prints. There are none if it has to ask, or cannot read the export.
    summary: Vec<String>,
    /// The member of the request that has to be filled in first.
    asks_for: Option<&'static str>,
    errors: Diagnostics,
    warnings: Diagnostics,
}

/// Whether the folder is one in which a project can be started.
pub fn is_unstarted(folder: &Path) -> bool {
    SIGNS_OF_A_PROJECT.iter().all(|name| folder.join(name).symlink_metadata().is_err())
}

pub fn offers(folder: &Path, examples: ExampleFiles) -> Result<StartOffers> {
    let entries = fs::read_dir(folder).map_err(|error| Diagnostic::io("read", WHOLE_FOLDER, &error))?;
    let (mut files, mut folders, mut has_pictures) = (Vec::new(), Vec::new(), false);
    for entry in entries.flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
        match FileKind::of(&name) {
            _ if names::is_hidden(&name) || name.starts_with("galley.") || kind.is_symlink() => {}
            _ if kind.is_dir() => folders.push(name),
            Some(FileKind::Data) => files.push(name),
            Some(FileKind::Picture) => has_pictures = true,
            None => {}
        }
    }
    for names in [&mut files, &mut folders] {
        names.sort();
        names.truncate(MOST_OFFERED);
    }
    let themes = galley_style::THEMES.map(|(name, _)| name).to_vec();
    Ok(StartOffers { examples: example_offers(examples), themes, files, folders, has_pictures })
}

/// Describes each example by the start of its README. One whose data comes from elsewhere is not offered.
fn example_offers(examples: ExampleFiles) -> Vec<ExampleOffer> {
    let offer = |files: &[(&'static str, &'static str, &'static [u8])]| {
        files.iter().find(|file| file.1.starts_with("data/"))?;
        let (name, _, readme) = files.iter().find(|file| file.1 == "README.md")?;
        let (title, rest) = str::from_utf8(readme).ok()?.split_once('\n')?;
        let sentence = Vec::from_iter(rest.split('.').next()?.split_whitespace()).join(" ");
        let title = title.trim_start_matches('#').trim().to_owned();
        Some(ExampleOffer { name, title, description: format!("{sentence}.") })
    };
    examples.chunk_by(|a, b| a.0 == b.0).filter_map(offer).collect()
}

/// Reads the export, and says what the catalog would be. It writes nothing.
pub fn propose(folder: &Path, choices: &StartChoices, upload: Option<&Upload>) -> Result<StartProposal> {
    require_unstarted(folder)?;
    let mut warnings = upload.map(|it| it.left_out.clone()).unwrap_or_default();
    let proposal = read(folder, choices, upload, &mut warnings);
    let mut answer =
        StartProposal { warnings: reworded(warnings, folder, upload), ..StartProposal::default() };
    match proposal {
        Ok(proposal) => answer.summary = proposal.summary.iter().map(|line| without_flags(line)).collect(),
        Err(problems) => {
            answer.asks_for = problems.first().and_then(Question::about).map(|question| match question {
                Question::Currency => "currency",
                Question::Decimal => "decimal",
                Question::Encoding => "encoding",
                Question::Price => "price",
                Question::Sheet => "sheets",
            });
            answer.errors = reworded(problems, folder, upload);
        }
    }
    Ok(answer)
}

/// Writes the project. It replaces no file, and writes nothing if one is in the way.
pub fn start(
    folder: &Path,
    choices: &StartChoices,
    upload: Option<&Upload>,
    examples: ExampleFiles,
) -> Result<(), Diagnostics> {
    require_unstarted(folder)?;
    let files = if choices.example.is_empty() {
        read(folder, choices, upload, &mut Diagnostics::default()).map(|proposal| proposal.files)
    } else if example_offers(examples).iter().any(|offer| offer.name == choices.example) {
        Ok(galley_init::example(examples, &choices.example))
    } else {
        Err(invalid("example", "expected one of those that are offered").into())
    };
    let written = files.and_then(|files| Ok(galley_init::write_project(folder, files)?));
    written.map(drop).map_err(|problems| reworded(problems, folder, upload))
}

fn require_unstarted(folder: &Path) -> Result<()> {
    let problem = || Diagnostic::error("already-started", "this folder has a project already", "go on to it");
    if is_unstarted(folder) { Ok(()) } else { Err(problem()) }
}

fn read(
    folder: &Path,
    choices: &StartChoices,
    upload: Option<&Upload>,
    warnings: &mut Diagnostics,
) -> Result<Proposal, Diagnostics> {
    upload.map_or(Ok(()), Upload::check_whole)?;
    let uploaded = upload.and_then(|upload| match &upload.files_of(FileKind::Data)[..] {
        [(_, only)] => Some(only.clone()),
        _ => upload.folder_of(FileKind::Data),
    });
    let export = in_folder(folder, "export", &choices.export)?.or(uploaded).ok_or_else(|| {
        Diagnostic::error(
            "no-products",
            "none of the files is an export",
            "add your shop's export or price list",
        )
    })?;
    let uploaded = upload.and_then(|upload| upload.folder_of(FileKind::Picture));
    let images = uploaded.or(in_folder(folder, "pictures", &choices.pictures)?);
    galley_init::propose(&export, &Options { images, ..choices.options()? }, warnings)
}

/// Finds one of the files or folders that `offers` lists. An empty name gives None.
fn in_folder(folder: &Path, member: &str, name: &str) -> Result<Option<PathBuf>> {
    if name.is_empty() || name == WHOLE_FOLDER {
        return Ok((name == WHOLE_FOLDER).then(|| folder.to_owned()));
    }
    let offers = offers(folder, &[])?;
    let found = offers.files.iter().chain(&offers.folders).find(|offered| *offered == name);
    found.map(|name| Some(folder.join(name))).ok_or_else(|| invalid(member, "expected a name in this folder"))
}

impl StartChoices {
    fn options(&self) -> Result<Options> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let mut options =
            Options { title: given(&self.title), theme: given(&self.theme), ..Options::default() };
        if options.theme.as_ref().is_some_and(|theme| galley_style::THEMES.iter().all(|it| it.0 != theme)) {
            return Err(invalid("theme", "expected one of the themes that are offered"));
        }
        let language = given(&self.language).map(|code| galley_init::parse_language(&code)).transpose();
        options.language = language.map_err(|expected| invalid("language", expected))?;
        options.sheets = self.sheets.iter().filter_map(|name| given(name)).collect();
        for column in self.columns.iter().filter_map(|column| given(column)) {
            options.columns.push(column.parse().map_err(|expected: String| invalid("columns", &expected))?);
        }
        let currencies = self.currency.split([',', ' ']).map(|code| ("currency", Question::Currency, code));
        let others = [
            ("decimal", Question::Decimal, self.decimal.as_str()),
            ("encoding", Question::Encoding, self.encoding.as_str()),
            ("price", Question::Price, self.price.trim().trim_start_matches("price=")),
        ];
        for (member, question, text) in currencies.chain(others) {
            let answered = given(text).map_or(Ok(()), |text| question.answer(&text, &mut options));
            answered.map_err(|expected| invalid(member, &expected))?;
        }
        Ok(options)
    }
}

fn invalid(member: &str, expected: &str) -> Diagnostic {
    Diagnostic::error("invalid-value", format!("Galley {expected}"), "correct it, and try again")
        .in_field(member)
}

/// Words problems for somebody who knows the files by their own names, and has no command line.
fn reworded(problems: Diagnostics, folder: &Path, upload: Option<&Upload>) -> Diagnostics {
    let staged = upload.and_then(|upload| upload.folder_of(FileKind::Data));
    let folders = Vec::from_iter(staged.iter().map(PathBuf::as_path).chain([folder]).map(|folder| {
        format!("{}{MAIN_SEPARATOR}", folder.to_string_lossy().trim_end_matches(['/', MAIN_SEPARATOR]))
    }));
    let reword = |problem: Diagnostic| {
        let mut problem = folders.iter().fold(problem, |problem, folder| {
            let mut problem = names::without_folder(problem, folder);
            // A problem of the whole export has its folder as its place.
            problem
                .place
                .file
                .take_if(|file| file.is_empty() || format!("{file}{MAIN_SEPARATOR}") == *folder);
            problem
        });
        problem.remedy = without_flags(&problem.remedy);
        problem
    };
    problems.abridged().into_iter().map(reword).collect()
}

/// Rewords what names a flag. In an example such as `--currency EUR`, only the value stays.
fn without_flags(text: &str) -> String {
    let text = REWORDINGS.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    let flags = ["currency ", "decimal ", "encoding ", "language ", "sheet ", "column "];
    flags.iter().fold(text, |text, flag| text.replace(&format!("--{flag}"), ""))
}
