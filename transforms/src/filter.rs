//! The filters, such as the `upper` of `{name|upper}`, which change a placeholder's value before it prints.
//!
//! To add a filter, give it a variant of [`Filter`], a name in [`FILTERS`] and an arm in [`Filter::apply`], and say in
//! [`Filter::reads_its_value`] which kind it is. Describe it in docs/guide/transforms.md, and test it in
//! tests/language/cases/filters.txt.

use galley_locale::{Case, change_case};
use galley_model::formula::{self, Role};
use galley_model::{Barcode, BarcodeKind, Date, Diagnostic, Language, Severity, Tag, measure, quoted};

use crate::buffer::{Mark, TextBuffer};
use crate::environment::Environment;
use crate::number::read_number;
use crate::source::Report;
use crate::syntax::Reference;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    /// Writes a number as the language does, with this many decimals or else with those that it has.
    Number(Option<u32>),
    /// Replaces a key by its phrase.
    Phrase,
    /// Lowers the counts and raises the charges of a chemical formula.
    Formula,
    Upper,
    Lower,
    /// Replaces an item's id by a link to its listing.
    Link,
    /// Writes a date as the language does.
    Date,
    /// Replaces a value by a code that a scanner reads.
    Barcode(BarcodeKind),
    /// Replaces a fact's value by its pictures. The evaluator does that, since it takes the fact and not its text.
    Symbol,
}

/// Each filter by the name that templates use.
const FILTERS: [(&str, Filter); 10] = [
    ("number", Filter::Number(None)),
    ("phrase", Filter::Phrase),
    ("formula", Filter::Formula),
    ("upper", Filter::Upper),
    ("lower", Filter::Lower),
    ("link", Filter::Link),
    ("date", Filter::Date),
    ("symbol", Filter::Symbol),
    ("barcode", Filter::Barcode(BarcodeKind::Automatic)),
    ("qr", Filter::Barcode(BarcodeKind::Qr)),
];
/// The most decimals that a `Decimal` can hold.
const MAX_DECIMALS: u32 = 28;

/// What a filter knows besides its value.
pub(crate) struct Context<'a> {
    pub environment: &'a dyn Environment,
    /// Whether the value prints a required fact.
    pub is_required: bool,
    /// Whether the result will be read as a number again, and so must not be in the language's notation.
    pub is_reread: bool,
}

impl Filter {
    /// Reads one step of a placeholder, such as `number:2`. `earlier` are the filters between it and `reference`.
    pub fn parse(
        typed: &str,
        reference: &Reference,
        earlier: &[Self],
        report: &Report,
    ) -> Result<Self, Diagnostic> {
        let problem = |message: String, remedy: &str| Diagnostic::error("filter-invalid", message, remedy);
        let (name, argument) = match typed.split_once(':') {
            Some((name, argument)) => (name.trim(), Some(argument.trim())),
            None => (typed, None),
        };
        let Some(&(_, filter)) = FILTERS.iter().find(|(known, _)| *known == name) else {
            let names = FILTERS.map(|(name, _)| name);
            let remedy = report.suggest(name, names, &format!("the filters are `{}`", names.join("`, `")));
            return Err(problem(format!("there is no filter `{name}`"), &remedy));
        };
        if earlier.iter().any(|it| matches!(it, Self::Symbol | Self::Barcode(_))) {
            return Err(problem(
                format!("`{name}` cannot follow a filter that makes a picture"),
                "remove it",
            ));
        }
        let is_of_fact = matches!(reference, Reference::Fact(_) | Reference::Invalid) && earlier.is_empty();
        if filter == Self::Symbol && !is_of_fact {
            let message = "`symbol` needs the value of a fact, as it is stored".to_owned();
            return Err(problem(message, "write it directly after the fact, as in `{hazard|symbol}`"));
        }
        if earlier.contains(&Self::Link) && filter.reads_its_value() {
            return Err(problem(format!("`{name}` cannot follow `link`"), "only `upper` and `lower` can"));
        }
        match (filter, argument) {
            (_, None) => Ok(filter),
            (Self::Number(_), Some(places)) => match places.parse() {
                Ok(places @ 0..=MAX_DECIMALS) => Ok(Self::Number(Some(places))),
                _ => Err(problem(
                    format!("`{places}` is not a number of decimals from 0 to {MAX_DECIMALS}"),
                    "write it like `number:2`",
                )),
            },
            (Self::Barcode(BarcodeKind::Automatic), Some("code128")) => {
                Ok(Self::Barcode(BarcodeKind::Code128))
            }
            (Self::Barcode(BarcodeKind::Automatic), Some(other)) => Err(problem(
                format!("`barcode` has no argument `{other}`"),
                "write `barcode` alone, which chooses the code by the value, or `barcode:code128`",
            )),
            (_, Some(_)) => {
                Err(problem(format!("`{name}` takes no argument"), &format!("write `{name}` alone")))
            }
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// Whether the filter interprets its value, and so needs it as it is stored. The others only restyle text.
    pub fn reads_its_value(&self) -> bool {
        match self {
            Self::Number(_) | Self::Phrase | Self::Formula | Self::Link => true,
            Self::Date | Self::Barcode(_) | Self::Symbol => true,
            Self::Upper | Self::Lower => false,
        }
    }

    /// Appends what the filter makes of `value` to `out`, and returns any problem with the value. Text that is no
    /// number or no phrase's key prints as it is, so that nothing is lost.
    pub fn apply(self, value: &TextBuffer, context: &Context, out: &mut TextBuffer) -> Option<Diagnostic> {
        let Context { environment, is_required, is_reread } = *context;
        let text = value.text().trim();
        let unchanged = |out: &mut TextBuffer, problem| {
            out.push_mapped(value, TextBuffer::push_str);
            Some(problem)
        };
        match self {
            Self::Number(places) => match read_number(text) {
                Some(mut number) if is_reread => {
                    number.rescale(places.unwrap_or(number.scale()));
                    out.push_str(&number.to_string());
                }
                Some(number) => out.push_str(&environment.number(number, places)),
                None => return unchanged(out, not_a_number(text, "prints as it is")),
            },
            Self::Phrase => match environment.phrase(text) {
                Some(phrase) => out.push_phrase(phrase),
                None => {
                    let severity = if is_required { Severity::Error } else { Severity::Warning };
                    return unchanged(
                        out,
                        unknown_phrase(text, environment.language()).with_severity(severity),
                    );
                }
            },
            Self::Link => match environment.link(text) {
                Some((node, name)) => out.push_marked(Mark::OpenLink(node), &name),
                None => return Some(unknown_target(text)),
            },
            Self::Date => match environment.read_date(text)[..] {
                [] => return unchanged(out, not_a_date(text)),
                [date] if is_reread => out.push_str(&date.to_string()),
                [date] => {
                    let written = environment.date(date);
                    out.push_str(written.as_deref().unwrap_or(&date.to_string()));
                    return written.is_none().then(|| no_date_pattern(environment.language()));
                }
                [one, other, ..] => return unchanged(out, ambiguous_date(text, one, other)),
            },
            Self::Barcode(kind) => match Barcode::new(kind, text) {
                Ok(barcode) => out.push_marked(Mark::OpenBarcode(Box::new(barcode.clone())), barcode.value()),
                Err(problem) => return unchanged(out, problem),
            },
            Self::Symbol => out.push_mapped(value, TextBuffer::push_str),
            Self::Formula => out.push_mapped(value, write_formula),
            Self::Upper | Self::Lower => out.push_mapped(value, |out, text| {
                let case = if self == Self::Upper { Case::Upper } else { Case::Lower };
                let mut follows_number = false;
                for word in text.split_inclusive(char::is_whitespace) {
                    let changed = change_case(word, case, environment.language());
                    let is_kept = needs_its_case(word, &changed, follows_number, is_required);
                    out.push_str(if is_kept { word } else { &changed });
                    follows_number = word.trim_end().ends_with(|c: char| c.is_ascii_digit());
                }
            }),
        }
        None
    }
}

fn write_formula(buffer: &mut TextBuffer, text: &str) {
    for (role, piece) in formula::pieces(text) {
        match role {
            Role::Plain | Role::Multiplier => buffer.push_str(piece),
            Role::Count => buffer.push_marked(Mark::Open(Tag::Subscript), piece),
            Role::Mass | Role::Charge => {
                buffer.push_marked(Mark::Open(Tag::Superscript), &piece.replace('-', "−"))
            }
        }
    }
}

/// Whether a word must keep its case: `5 mW` must not become `5 MW`. A required fact keeps all its units, and codes
/// such as `H360Fd`.
fn needs_its_case(word: &str, changed: &str, follows_number: bool, is_required: bool) -> bool {
    let is_unit = |word: &str| {
        let unit = word.trim_start_matches(|c: char| !c.is_alphabetic());
        let is_after_number = follows_number || word[..word.len() - unit.len()].contains(char::is_numeric);
        is_after_number && measure::is_unit(unit.trim_end_matches(|c: char| !c.is_alphanumeric()))
    };
    let is_code =
        || [char::is_numeric, char::is_uppercase, char::is_lowercase].into_iter().all(|it| word.contains(it));
    (is_unit(word) && (is_required || is_unit(changed))) || (is_required && is_code())
}

pub(crate) fn not_a_number(text: &str, consequence: &str) -> Diagnostic {
    Diagnostic::warning(
        "transform-not-a-number",
        format!("`{}` is not a number, and {consequence}", shortened(text)),
        "type it like `1234.5`, with any unit or remark in a part of its own",
    )
}

fn not_a_date(text: &str) -> Diagnostic {
    let message = format!("{} is not a date, and prints as it is", quoted(text));
    Diagnostic::warning("transform-not-a-date", message, "type it like `2027-03-04`")
}

fn ambiguous_date(text: &str, one: Date, other: Date) -> Diagnostic {
    Diagnostic::error(
        "transform-ambiguous-date",
        format!("{} may be {one} or {other}", quoted(text)),
        "type it like that, or set `dates` to `day-first`, `month-first` or `year-first` under [data] in galley.toml",
    )
}

fn no_date_pattern(language: &Language) -> Diagnostic {
    Diagnostic::warning(
        "missing-date-pattern",
        format!("Galley does not know how `{language}` writes a date, and prints it like 2027-03-04"),
        format!(
            "add the phrase `date.pattern` in `{language}`, and `date.months` with twelve names if it has `{{month}}`"
        ),
    )
}

fn unknown_phrase(key: &str, language: &Language) -> Diagnostic {
    Diagnostic::warning(
        "transform-unknown-phrase",
        format!("there is no phrase `{}` for `{language}`", shortened(key)),
        "add it to the phrases table, or correct the key",
    )
}

fn unknown_target(item: &str) -> Diagnostic {
    Diagnostic::warning(
        "transform-unknown-link",
        format!("the item `{}` is not in this catalog, so the link to it is left out", shortened(item)),
        "correct the id, or suppress the fact in the bases that lack the item",
    )
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
