//! Finds items by a few letters of an id, a SKU, a name, a code, or anything else that they print.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Diagnostic, ItemId, Kind, Language, Settings};
use galley_store::Store;
use galley_store::edits::{RowId, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::index::{ContentIndex, IndexEntry, SearchIndex};
use super::printed::{Words, words_in, words_that};

const DEFAULT_HITS: usize = 50;
const MAX_HITS: usize = 500;
/// The most words of a search that count. Further words are ignored.
const MAX_WORDS: usize = 12;
/// The most characters of a printed line that a match shows.
const MATCHED_CHARACTERS: usize = 90;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Words that are all in the item's id, SKUs, names or other facts, in any language. Some may belong to the items
    /// that print above it. Case and accents do not count.
    pub text: String,
    pub only: Option<ItemFilter>,
    /// With `only=missing`, the one language to look at.
    pub language: Option<Language>,
    /// Only the items directly beneath this one.
    pub parent: Option<ItemId>,
    /// How many of the best matches to skip.
    pub offset: usize,
    /// How many matches to return: 50 by default, and at most 500.
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ItemFilter {
    /// A load has changed what is beneath an edit, or an edit is set aside.
    Flagged,
    /// A text lacks one of the editions' languages.
    Missing,
    Edited,
    Retired,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ItemHits")]
pub struct Hits {
    /// How many items match.
    pub total: usize,
    /// How many items of the whole store have a flagged edit.
    pub flagged: usize,
    /// The default language, then those of the editions.
    pub languages: Vec<Language>,
    /// The matches, best first.
    pub items: Vec<Hit>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ItemHit")]
pub struct Hit {
    pub id: ItemId,
    /// The item's kind. Null for an item that is gone, and of which only edits remain.
    pub kind: Option<&'static str>,
    /// The item's name in the default language, or else in any.
    pub name: Option<String>,
    /// For a product without a name, a few short values that tell it from its siblings, such as `Black, 250 g`.
    pub variant: Option<String>,
    /// The names, or else the ids, of the items above it, the outermost first.
    pub path: Vec<String>,
    /// The SKU, name, code or other text that matched, unless that is `id` or `name`.
    pub matched: Option<String>,
    pub is_retired: bool,
    pub is_edited: bool,
    /// How many of the item's edits are flagged.
    pub flags: usize,
    /// The languages in which the item lacks a text.
    pub missing: Vec<Language>,
}

/// How closely a term matches a search, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Whole,
    Start,
    WordStart,
    Within,
    /// The words are in several terms, or in another order.
    Scattered,
    /// Some of the words are in its terms, and the others elsewhere in its listing.
    PartlyPrinted,
    Printed,
}

impl ContentIndex {
    pub fn search(&self, store: &Store, settings: &Settings, search: &Search) -> Result<Hits, Diagnostic> {
        self.with(store, settings, |index, _| index.search(search))
    }

    /// Gives each of the items its name, or else that of the nearest item above it, with what tells a variant apart.
    pub fn names(
        &self,
        store: &Store,
        settings: &Settings,
        items: &BTreeSet<ItemId>,
    ) -> Result<BTreeMap<ItemId, String>, Diagnostic> {
        if items.is_empty() {
            return Ok(BTreeMap::new());
        }
        self.with(store, settings, |index, _| {
            let named = |id: &ItemId| {
                let entry = index.get(id)?;
                let name = [entry]
                    .into_iter()
                    .chain(index.listing_above(entry))
                    .find_map(|it| it.name.as_deref())?;
                Some((
                    id.clone(),
                    entry.variant.as_ref().map_or(name.to_owned(), |it| format!("{name}, {it}")),
                ))
            };
            items.iter().filter_map(named).collect()
        })
    }

    /// Returns the changes that concern what `text` names: by an item's id, SKUs and names or those of the items above it,
    /// or by the title or a value of one of their rows. Only the rows that `is_shown` accepts are looked at.
    pub fn changes_about(
        &self,
        store: &Store,
        settings: &Settings,
        text: &str,
        is_shown: impl Fn(&RowId) -> bool,
    ) -> Result<BTreeSet<u64>, Diagnostic> {
        let text = fold(text);
        let words = words_of(&text);
        self.with(store, settings, |index, snapshot| {
            let is_about = |step: &Step| {
                let entry = step.row.item().and_then(|id| index.get(id));
                let lineage =
                    entry.into_iter().flat_map(|entry| [entry].into_iter().chain(index.listing_above(entry)));
                let cells =
                    step.old.iter().chain(&step.new).flat_map(|cells| cells.values()).map(|it| fold(it));
                let title = format!("{} {}", step.row.item().map_or("", ItemId::as_str), step.row);
                let texts =
                    Vec::from_iter(lineage.map(|it| it.folded.clone()).chain(cells).chain([fold(&title)]));
                is_shown(&step.row) && words.iter().all(|word| texts.iter().any(|text| text.contains(word)))
            };
            let edits = snapshot.edits()?;
            Ok(edits
                .changes()
                .iter()
                .filter(|it| it.steps.iter().any(is_about))
                .map(|it| it.number)
                .collect())
        })?
    }
}

/// Splits a folded text into words, without the punctuation that follows a label or a name in print.
pub(super) fn words_of(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| word.trim_end_matches([',', ':', ';']));
    words.filter(|word| !word.is_empty()).take(MAX_WORDS).collect()
}

impl SearchIndex {
    /// Lists the items above an entry that print in one listing with it, nearest first.
    fn listing_above<'i>(&'i self, entry: &'i IndexEntry) -> impl Iterator<Item = &'i IndexEntry> {
        self.ancestors(entry).take_while(|above| above.kind != Some(Kind::Section))
    }

    /// Lists the positions of the entries that have all the words, each with whether its terms alone have them.
    ///
    /// An item has to have one of the words itself. The others may be labels of its facts, or belong to the items that
    /// print above it, as in `acetone hplc`.
    pub(super) fn matching(&self, words: &[&str]) -> impl Iterator<Item = (usize, bool)> {
        let (all, shared): (Words, _) = ((1 << words.len()) - 1, self.shared.matches(words));
        let of_entry = |entry: &IndexEntry| {
            let in_terms = words_that(words, |word| entry.folded.contains(word));
            let found = in_terms | shared.in_phrases(&entry.printed);
            (found | words_in(&entry.printed.values, words), in_terms == all)
        };
        let own: Vec<(Words, bool)> = self.entries.iter().map(of_entry).collect();
        (0..own.len()).filter_map(move |position| {
            let (mut found, is_named) = own[position];
            let mut next = Some(position).filter(|_| found != 0);
            while let Some(at) = next.filter(|_| found != all) {
                found |= own[at].0 | shared.in_labels(&self.entries[at].printed);
                next = self.entries[at]
                    .parent_position
                    .filter(|it| self.entries[*it].kind != Some(Kind::Section));
            }
            (found == all).then_some((position, is_named))
        })
    }

    pub(super) fn search(&self, search: &Search) -> Hits {
        let text = fold(&search.text);
        let words = words_of(&text);
        let phrase = Vec::from_iter(text.split_whitespace().take(MAX_WORDS)).join(" ");
        let mut ranked = Vec::new();
        for (position, is_named) in self.matching(&words) {
            let entry = &self.entries[position];
            if !self.passes_filters(search, entry) {
                continue;
            }
            let (closeness, length, term) = match is_named {
                true => best_term(&entry.folded, &phrase),
                false if words.iter().any(|word| entry.folded.contains(word)) => {
                    (Closeness::PartlyPrinted, 0, 0)
                }
                false => (Closeness::Printed, 0, 0),
            };
            // The items beneath one parent come in their own order.
            let order = search.parent.as_ref().map(|_| (entry.seq.is_none(), entry.seq));
            ranked.push((closeness, entry.is_retired, length, order, entry.kind, position, term));
        }
        let total = ranked.len();
        let end = search.offset.saturating_add(search.limit.unwrap_or(DEFAULT_HITS).min(MAX_HITS));
        if end < total {
            ranked.select_nth_unstable(end);
            ranked.truncate(end);
        }
        ranked.sort_unstable();
        let hits = ranked.into_iter().skip(search.offset).map(|(closeness, .., position, term)| {
            let entry = &self.entries[position];
            let mut hit = self.hit(entry, term);
            if closeness > Closeness::Scattered {
                hit.matched = self.shared.best_line(&entry.printed, &words).map(|line| around(&line, &words));
            }
            hit
        });
        let flagged = self.entries.iter().filter(|entry| entry.flags > 0).count();
        Hits { total, flagged, languages: self.languages.all.clone(), items: hits.collect() }
    }

    fn passes_filters(&self, search: &Search, entry: &IndexEntry) -> bool {
        let is_meant = |at: &usize| search.language.as_ref().is_none_or(|it| *it == self.languages.all[*at]);
        (search.parent.is_none() || search.parent == entry.parent)
            && search.only.is_none_or(|only| match only {
                ItemFilter::Flagged => entry.flags > 0,
                ItemFilter::Missing => !entry.is_retired && entry.missing.iter().any(is_meant),
                ItemFilter::Edited => entry.is_edited,
                ItemFilter::Retired => entry.is_retired,
            })
    }

    /// Describes a match. `term` is the line of the entry's `terms` that matched.
    pub(super) fn hit(&self, entry: &IndexEntry, term: usize) -> Hit {
        let name_or_id = |entry: &IndexEntry| entry.name.as_deref().unwrap_or(entry.id.as_str()).to_owned();
        let mut path: Vec<_> = self.ancestors(entry).map(name_or_id).collect();
        path.reverse();
        let matched =
            entry.terms.split('\n').nth(term).filter(|it| term > 0 && entry.name.as_deref() != Some(it));
        Hit {
            id: entry.id.clone(),
            kind: entry.kind.map(|kind| kind.as_str()),
            name: entry.name.as_deref().map(str::to_owned),
            variant: entry.variant.as_deref().map(str::to_owned),
            path,
            matched: matched.map(str::to_owned),
            is_retired: entry.is_retired,
            is_edited: entry.is_edited,
            flags: entry.flags,
            missing: entry.missing.iter().map(|at| self.languages.all[*at].clone()).collect(),
        }
    }
}

/// Cuts a line down to the part that has the first of the words.
fn around(line: &str, words: &[&str]) -> String {
    let folded = fold(line);
    let first = words.iter().filter_map(|word| folded.find(word)).min().unwrap_or_default();
    let skipped = folded[..first].chars().count().saturating_sub(MATCHED_CHARACTERS / 3);
    let start = if skipped > 0 { "…" } else { "" };
    start.chars().chain(line.chars().skip(skipped).take(MATCHED_CHARACTERS)).collect()
}

/// How close the best of the terms comes, its length, and its line.
fn best_term(terms: &str, phrase: &str) -> (Closeness, usize, usize) {
    let closeness = |term: &str| match term.find(phrase)? {
        0 if term.len() == phrase.len() => Some(Closeness::Whole),
        0 => Some(Closeness::Start),
        start if term[..start].ends_with(char::is_alphanumeric) => Some(Closeness::Within),
        _ => Some(Closeness::WordStart),
    };
    let lines = terms.split('\n').enumerate().take_while(|_| !phrase.is_empty());
    lines.filter_map(|(line, term)| Some((closeness(term)?, term.len(), line))).min().unwrap_or((
        Closeness::Scattered,
        0,
        0,
    ))
}

/// The text in lower case, without accents, and with plain digits and dashes.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{300}'..='\u{36F}' => {}
            '\u{2010}'..='\u{2014}' | '\u{2212}' => folded.push('-'),
            'ß' => folded.push_str("ss"),
            'œ' => folded.push_str("oe"),
            _ => folded.push(c),
        }
    }
    folded
}
