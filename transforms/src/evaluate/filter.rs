//! Filters rewrite the value at the end of the draft.

use galley_model::formula::{self, Role};
use galley_model::{Diagnostic, Language, Severity, Tag, measure};

use super::draft::{Draft, Mark};
use super::{Checkpoint, Run};
use crate::read_number;
use crate::syntax::Filter;

impl Run<'_> {
    /// Whether there is still a value. Text that a filter cannot use prints as it is, so nothing is lost.
    pub(super) fn filter(&mut self, filter: Filter, checkpoint: Checkpoint) -> bool {
        let start = checkpoint.draft;
        let value = self.draft.split_off(start);
        let (text, environment) = (value.text().trim(), self.environment);
        let is_required = self.printed[checkpoint.printed..].iter().any(|it| it.wording.is_some());
        match filter {
            Filter::Number(places) => match read_number(text) {
                Some(mut number) if self.is_reread => {
                    number.rescale(places.unwrap_or(number.scale()));
                    self.draft.push_str(&number.to_string());
                }
                Some(number) => self.draft.push_str(&environment.number(number, places)),
                None => self.keep(&value, not_a_number(text, "prints as it is")),
            },
            Filter::Phrase => match environment.phrase(text) {
                Some(phrase) => self.draft.push_str(phrase),
                None => {
                    let severity = if is_required { Severity::Error } else { Severity::Warning };
                    self.keep(&value, unknown_phrase(text, environment.language()).with_severity(severity))
                }
            },
            Filter::Link => match environment.link(text) {
                Some((node, name)) => self.draft.push_marked(Mark::OpenLink(node), &name),
                None => self.problems.push(unknown_target(text)),
            },
            Filter::Formula => self.draft.push_mapped(&value, write_formula),
            Filter::Upper | Filter::Lower => self.draft.push_mapped(&value, |draft, text| {
                let mut follows_number = false;
                for word in text.split_inclusive(char::is_whitespace) {
                    let changed = change_case(word, filter == Filter::Upper, environment.language());
                    let is_kept = needs_its_case(word, &changed, follows_number, is_required);
                    draft.push_str(if is_kept { word } else { &changed });
                    follows_number = word.trim_end().ends_with(|c: char| c.is_ascii_digit());
                }
            }),
        }
        !self.draft.is_blank_from(start)
    }

    fn keep(&mut self, value: &Draft, problem: Diagnostic) {
        self.draft.push_mapped(value, Draft::push_str);
        self.problems.push(problem);
    }
}

fn write_formula(draft: &mut Draft, text: &str) {
    for (role, piece) in formula::pieces(text) {
        match role {
            Role::Plain | Role::Multiplier => draft.push_str(piece),
            Role::Count => draft.push_marked(Mark::Open(Tag::Subscript), piece),
            Role::Mass | Role::Charge => {
                draft.push_marked(Mark::Open(Tag::Superscript), &piece.replace('-', "−"))
            }
        }
    }
}

/// `5 mW` must not become `5 MW`. A required fact keeps all its units, and codes such as `H360Fd`.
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

fn change_case(text: &str, is_upper: bool, language: &Language) -> String {
    let convert = |text: &str| if is_upper { text.to_uppercase() } else { text.to_lowercase() };
    let text = match (language.primary(), is_upper) {
        ("el", _) => return convert(text),
        ("tr" | "az", true) => &text.replace('i', "İ"),
        ("tr" | "az", false) => &text.replace('I', "ı").replace('İ', "i"),
        _ => text,
    };
    // Outside Greek, a Greek letter is a symbol, and its other case is another symbol: 5 µg is not 5 ΜG.
    let is_symbol = |c: char| matches!(c, 'µ' | '\u{370}'..='\u{3FF}');
    let mut changed = String::with_capacity(text.len());
    for run in text.split_inclusive(is_symbol) {
        let letters = run.trim_end_matches(is_symbol);
        changed.extend([&convert(letters), &run[letters.len()..]]);
    }
    changed
}

pub(super) fn not_a_number(text: &str, consequence: &str) -> Diagnostic {
    Diagnostic::warning(
        "transform-not-a-number",
        format!("`{}` is not a number, and {consequence}", shortened(text)),
        "type it like `1234.5`, with any unit or remark in a part of its own",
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
