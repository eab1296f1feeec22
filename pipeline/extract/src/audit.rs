//! Looks over a finished listing for facts that should print and do not.

use galley_model::{Diagnostic, Fact, Kind};

use crate::extraction::Extraction;
use crate::listing::{FactKey, Listing, subject_of};
use crate::notes::Notes;
use crate::recipe::is_built_in;
use crate::{present, transforms};

pub fn apply(extraction: &Extraction, listing: &Listing, notes: &mut Notes) {
    listing.children.iter().for_each(|child| apply(extraction, child, notes));
    if listing.kind() == Kind::Xref {
        return;
    }
    notes.counts.listings += 1;
    notes.counts.products += u64::from(listing.kind() == Kind::Product);
    notes.counts.packages += listing.packages.len() as u64;
    notes.problems.extend(listing.fields.iter().flat_map(|field| field.problems.iter().cloned()));
    for fact in &listing.facts {
        let problems =
            [unprinted(extraction, listing, fact), untranslated(extraction, fact), stray(listing, fact)];
        let place = |problem: Diagnostic| problem.for_item(&listing.item.id).in_field(&fact.kind);
        notes.problems.extend(problems.into_iter().flatten().map(place));
    }
    for image in present::images(listing) {
        notes.problems.extend(image.check(extraction).map(|problem| problem.for_item(&listing.item.id)));
    }
}

fn unprinted(extraction: &Extraction, listing: &Listing, fact: &Fact) -> Option<Diagnostic> {
    let kind = &fact.kind;
    if listing.fields.iter().any(|field| field.prints(fact))
        || is_built_in(listing.kind(), kind.as_str())
        || extraction.is_silenced(listing, kind)
    {
        return None;
    }
    let (recipe, key) = (&extraction.plan.recipe, FactKey::of(fact));
    let mut fields = recipe.fields(transforms::columns(extraction, listing));
    let reader = fields.find(|(_, field)| field.reads.contains(kind)).map(|(_, field)| &field.name);
    let remedy = || match reader {
        Some(field) => {
            format!("give `{field}` a template or an `each` that fits it, correct the fact, or suppress it")
        }
        None => format!("add `{kind}`, or a transform that prints it, to the publication's `fields`"),
    };
    // A flag such as `flammable` says its piece by making a field print.
    let decides = || {
        listing.fields.iter().any(|it| recipe.field(it.number).tests.contains(kind) && !it.text.is_empty())
    };
    if extraction.plan.settings.fact(kind.as_str()).required && (reader.is_some() || !decides()) {
        return Some(Diagnostic::error(
            "required-unprinted",
            format!("the required {key} does not print"),
            remedy(),
        ));
    }
    reader.map(|field| {
        Diagnostic::warning(
            "unprinted-fact",
            format!("`{field}` reads {key}, but does not print it"),
            remedy(),
        )
    })
}

/// A hazard that is stored as a phrase key must not slip into another language by way of its phrase.
fn untranslated(extraction: &Extraction, fact: &Fact) -> Option<Diagnostic> {
    if extraction.plan.settings.fact(fact.kind.as_str()).fallback {
        return None;
    }
    let (_, key) = fact.content().find(|(_, text)| extraction.voice.phrases.is_fallback(text))?;
    let language = &extraction.voice.language;
    let message =
        format!("the phrase `{key}` has no text in `{language}`, and `{}` may not fall back", fact.kind);
    Some(Diagnostic::error("missing-translation", message, format!("add the phrase in `{language}`")))
}

fn stray(listing: &Listing, fact: &Fact) -> Option<Diagnostic> {
    let about = fact.part("about").filter(|_| subject_of(fact, &listing.facts).is_none())?;
    let message = format!("{} is about `{about}`, which this listing does not have", FactKey::of(fact));
    Some(Diagnostic::warning("stray-about", message, "name one of the item's facts, as in `description#1`"))
}
