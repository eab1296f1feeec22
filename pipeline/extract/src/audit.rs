//! Checks a finished listing for facts that should print and do not, or that would print wrongly.

use galley_model::settings::FactSettings;
use galley_model::{Diagnostic, Fact, Kind, Phrase, Severity, TextKey, closest, has_words, status};
use galley_plan::field_list::{FieldSource, is_built_in};
use galley_plan::{parts, pictures};

use crate::extraction::Extraction;
use crate::listing::{FactKey, Listing, fact_text, printed, subject_of};
use crate::log::StageLog;
use crate::{fragments, transforms};

pub fn apply(extraction: &Extraction, listing: &Listing, log: &mut StageLog) {
    listing.children.iter().for_each(|child| apply(extraction, child, log));
    if listing.kind() == Kind::Xref {
        return;
    }
    log.counts.listings += 1;
    log.counts.products += u64::from(listing.kind() == Kind::Product);
    log.counts.packages += listing.packages.len() as u64;
    check_facts(extraction, listing, log);
    let barcodes = listing.packages.iter().flat_map(|package| printed::barcodes(extraction, package));
    let problems = barcodes.filter_map(Result::err).chain(missing_insert(extraction, listing));
    log.problems.extend(problems.map(|problem| problem.for_item(&listing.item.id)));
    log.problems
        .extend(printed::images(listing).filter_map(|image| missing_image(extraction, listing, &image)));
}

/// Reports a picture that cannot print. That is an error if pictures are required.
fn missing_image(extraction: &Extraction, listing: &Listing, image: &printed::Image) -> Option<Diagnostic> {
    const FETCH: &str = "run `galley images fetch`";
    let is_required = extraction.plan.settings.fact("image").is_required();
    let problem = match image.is_unfetched(extraction.plan) {
        false => image.check(extraction)?,
        true if is_required => {
            Diagnostic::error("images-not-fetched", "the picture has not been fetched", FETCH)
        }
        true => {
            let message = "the picture is named by its address, and is left out until it is fetched";
            Diagnostic::warning("images-not-fetched", message, FETCH)
        }
    };
    let severity = if is_required { Severity::Error } else { Severity::Warning };
    Some(problem.with_severity(severity).for_item(&listing.item.id))
}

/// Reports an insert without its file. That is an error, since the pages after it would get other numbers.
fn missing_insert(extraction: &Extraction, listing: &Listing) -> Option<Diagnostic> {
    let problem = match printed::insert_file(listing) {
        _ if listing.kind() != Kind::Insert => return None,
        Some(file) => pictures::check_file(extraction.plan, &file)?,
        None => pictures::missing_image("the insert has no `file`".to_owned()),
    };
    Some(problem.with_severity(Severity::Error).in_field("file"))
}

/// Reports the problems of the listing's own facts and fields.
pub fn check_facts(extraction: &Extraction, listing: &Listing, log: &mut StageLog) {
    log.problems.extend(listing.fields.iter().flat_map(|field| field.problems.iter().cloned()));
    for fact in &listing.facts {
        let required = extraction.plan.required(&fact.kind);
        let lost = match required {
            _ if is_built_in(listing.kind(), fact.kind.as_str()) => None,
            Some(settings) => unprinted_part(extraction, listing, fact, settings),
            None => unprinted(extraction, listing, fact),
        };
        let misspelt =
            required.and_then(|_| key_list(extraction, fact).or_else(|| misspelt_key(extraction, fact)));
        let problems = [
            lost,
            misspelt,
            untranslated(extraction, fact),
            ambiguous_number(extraction, listing, fact),
            stray_about(listing, fact),
        ];
        let place = |problem: Diagnostic| problem.for_item(&listing.item.id).in_field(&fact.kind);
        log.problems.extend(problems.into_iter().flatten().map(place));
    }
}

/// Reports a required part that does not print, unless a suppression has switched off a field that printed it.
fn unprinted_part(
    extraction: &Extraction,
    listing: &Listing,
    fact: &Fact,
    settings: &FactSettings,
) -> Option<Diagnostic> {
    let (kind, key) = (&fact.kind, FactKey::of(fact));
    let fields = || listing.fields.iter().chain(&listing.suppressed_fields);
    let parts = fact.parts.iter().filter(|(part, _)| settings.requires(part.as_str()));
    let (printed, lost): (Vec<_>, Vec<_>) =
        parts.partition(|(part, _)| fields().any(|it| it.prints_part(fact, part)));
    let (part, value) = lost.into_iter().find(|(_, text)| !is_unset_flag(extraction, fact, text))?;
    if settings.markup && fact_text::joined_parts(extraction, fact).is_empty() {
        let message =
            format!("the HTML of the required {key} shows nothing in `{}`", extraction.locale.language);
        return Some(Diagnostic::error("required-unprinted", message, "give it its text, or empty the cell"));
    }
    let (what, remedy) = match (field_for(extraction, listing, fact), printed.first()) {
        _ if listing.kind() == Kind::Insert => {
            (key.to_string(), "remove it from the insert, which prints nothing but its file".to_owned())
        }
        (_, None) if has_no_symbol(extraction, fact) => (
            key.to_string(),
            format!(
                "`{value}` has no symbol, so print it as text too, as `{{{kind}|symbol}} {{{kind}}}` does"
            ),
        ),
        // A part that is merely left out prints in a field of its own, so this one looks private or shows nothing.
        (_, Some((other, _))) => (
            format!("`{part}` of {key}"),
            format!("list the parts that must print under [facts.{kind}], as in `required = [\"{other}\"]`"),
        ),
        (Some(field), None) => (key.to_string(), fitting_remedy(field)),
        (None, None) if extraction.plan.field_list.all().any(|field| field.tests.contains(kind)) => (
            key.to_string(),
            format!(
                "see that a rule prints for `{value}` whatever other rule does, or add `{kind}` to the publication's `fields`"
            ),
        ),
        (None, None) => (
            key.to_string(),
            format!("add `{kind}`, or a transform that prints it, to the publication's `fields`"),
        ),
    };
    Some(Diagnostic::error("required-unprinted", format!("the required {what} does not print"), remedy))
}

/// Whether this is an unset flag, such as `flammable = no`. It is right that a rule prints nothing for it.
fn is_unset_flag(extraction: &Extraction, fact: &Fact, value: &str) -> bool {
    status::parse_flag(value) == Some(false)
        && (extraction.plan.field_list.all().any(|field| field.tests.contains(&fact.kind))
            || has_no_symbol(extraction, fact))
}

/// Whether the settings say that a value of the fact has no symbol.
fn has_no_symbol(extraction: &Extraction, fact: &Fact) -> bool {
    let mut entries = (0..fact.parts.len()).filter_map(|part| extraction.locale.symbols.find(fact, part));
    entries.any(|entry| entry.symbols.is_empty())
}

fn unprinted(extraction: &Extraction, listing: &Listing, fact: &Fact) -> Option<Diagnostic> {
    if listing.fields.iter().any(|field| field.prints(fact))
        || extraction.has_suppressed_field_reading(listing, &fact.kind)
        || listing.kind() == Kind::Insert
        || has_no_symbol(extraction, fact)
    {
        return None;
    }
    // HTML may show nothing at all, as an empty paragraph does.
    let field = field_for(extraction, listing, fact)
        .filter(|_| !fact_text::joined_parts(extraction, fact).is_empty())?;
    let message = format!("`{field}` reads {}, but does not print it", FactKey::of(fact));
    Some(Diagnostic::warning("unprinted-fact", message, fitting_remedy(field)))
}

/// The first of the listing's fields that is there to print some part of the fact.
fn field_for<'a>(extraction: &Extraction<'a>, listing: &Listing, fact: &Fact) -> Option<&'a str> {
    let mut fields =
        extraction.plan.field_list.fields(transforms::columns(extraction, listing)).map(|(_, field)| field);
    let field_for = fields.find(|it| {
        it.source != FieldSource::MissingParts
            && it.reads.contains(&fact.kind)
            && it.parts_of(fact).next().is_some()
    });
    field_for.map(|field| field.name.as_str())
}

fn fitting_remedy(field: &str) -> String {
    format!("give `{field}` a template or an `each` that fits it, correct the fact, or suppress it")
}

/// Reports several phrase keys in one cell. `hazard.flammable, hazard.toxic` would print as it is.
fn key_list(extraction: &Extraction, fact: &Fact) -> Option<Diagnostic> {
    let is_key = |word: &str| word.contains(['.', '_']) && extraction.locale.phrases.get(word).is_some();
    let has_key = |text: &&str| {
        extraction.locale.phrases.get(text).is_none()
            && text.split([',', ';', '|', '+', '/', ' ', '\n']).any(is_key)
    };
    let text = fact.content().map(|(_, text)| text.as_str()).find(has_key)?;
    let remedy = format!("give each key a cell of its own, under `{0}`, `{0}#2` and so on", fact.kind);
    Some(Diagnostic::error("unknown-phrase", format!("`{text}` is more than the key of one phrase"), remedy))
}

/// Reports a text that looks like a misspelt phrase key. `hazard.flamable` would print as it is.
fn misspelt_key(extraction: &Extraction, fact: &Fact) -> Option<Diagnostic> {
    let keys = || extraction.plan.content.phrases.iter().map(|phrase| phrase.key.as_str());
    let looks_like_key = |text: &&str| {
        let Some((family, name)) = text.rsplit_once('.') else { return false };
        !name.is_empty()
            && !text.contains(char::is_whitespace)
            && has_words(text)
            && extraction.locale.phrases.get(text).is_none()
            && keys().any(|key| key.rsplit_once('.').is_some_and(|(other, _)| other == family))
    };
    let text = fact.content().map(|(_, text)| text.as_str()).find(looks_like_key)?;
    let language = &extraction.locale.language;
    let remedy = match closest(text, keys().filter(|key| *key != text)) {
        Some(key) => format!("write `{key}`, or add the phrase"),
        None => "add it to the phrases table, or correct the key".to_owned(),
    };
    Some(Diagnostic::error("unknown-phrase", format!("there is no phrase `{text}` for `{language}`"), remedy))
}

/// Reports a fact that may not fall back, and whose phrase has no text in this language.
fn untranslated(extraction: &Extraction, fact: &Fact) -> Option<Diagnostic> {
    if extraction.plan.settings.fact(fact.kind.as_str()).may_fall_back() {
        return None;
    }
    let locale = extraction.locale;
    let is_foreign = |key: &str| {
        locale.phrases.is_fallback(key)
            || (!locale.is_default
                && locale.phrases.untagged(key).is_some_and(has_words)
                && extraction.plan.settings.fact(fact.kind.as_str()).translate != Some(false))
    };
    let (_, key) = fact.content().find(|(_, text)| is_foreign(text))?;
    let language = &locale.language;
    let is_own = |phrase: &&Phrase| {
        phrase.key == *key && phrase.language.as_ref().is_some_and(|it| it.primary() == language.primary())
    };
    if let Some(stale) = extraction.plan.content.phrases.iter().find(is_own)
        && let Some(source) = &stale.source
    {
        let key = TextKey::Phrase(key.clone());
        return Some(fragments::stale_translation(&key, &key, stale.tag(), source));
    }
    let message =
        format!("the phrase `{key}` has no text in `{language}`, and `{}` may not fall back", fact.kind);
    Some(Diagnostic::error("missing-translation", message, format!("add the phrase in `{language}`")))
}

/// Reports a measure such as `4,500 kg`, which loading keeps as typed if nothing decides its separator. Readers of
/// the default language take it as its author did, but those of a language with the other decimal mark would be out
/// by a factor of a thousand.
fn ambiguous_number(extraction: &Extraction, listing: &Listing, fact: &Fact) -> Option<Diagnostic> {
    if extraction.locale.has_default_decimal_mark || fact.is_verbatim {
        return None;
    }
    let part =
        parts::readable_parts(fact).find(|part| fact_text::is_undecided_measure(extraction, fact, *part))?;
    let (name, text) = &fact.parts[part];
    listing.fields.iter().find(|field| field.prints_part(fact, name))?;
    let message = format!(
        "`{text}` can be read in two ways, and a reader of `{}` would take the other",
        extraction.locale.language
    );
    let remedy = "type it without a thousands separator, or set `decimal = \".\"` or `decimal = \",\"` under [data] in galley.toml; if it is no number, list its type in `text` there";
    Some(Diagnostic::error("ambiguous-number", message, remedy))
}

/// Reports a fact that is `about` one that the listing does not have.
fn stray_about(listing: &Listing, fact: &Fact) -> Option<Diagnostic> {
    let about = fact.part("about").filter(|_| subject_of(fact, &listing.facts).is_none())?;
    let message = format!("{} is about `{about}`, which this listing does not have", FactKey::of(fact));
    Some(Diagnostic::warning("stray-about", message, "name one of the item's facts, as in `description#1`"))
}
