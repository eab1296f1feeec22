//! The phrases as an editor sees them: each text with its loaded value and its edit.

use std::collections::{BTreeMap, BTreeSet};

use galley_load::edit::Version;
use galley_model::{Diagnostic, Language, Phrase, Settings};
use galley_store::Transaction;
use galley_store::edits::{Editable, Layer, RowId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::item::{EditDetails, RowDetails};
use super::languages::TextLanguages;
use super::search::{fold, words_of};

const DEFAULT_PHRASES: usize = 50;
const MOST_PHRASES: usize = 1000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PhraseSearch {
    /// Words that are all in the phrase's key or texts. Case and accents do not count.
    pub text: String,
    /// Lists only the phrases that have a flagged edit.
    pub flagged: bool,
    /// How many phrases to skip.
    pub offset: usize,
    /// How many phrases to return: 50 by default, and at most 1,000.
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct PhraseList {
    /// The version to give as `from` when saving.
    pub version: Version,
    /// How many keys match.
    pub total: usize,
    /// How many keys of the whole store have a flagged edit.
    pub flagged: usize,
    /// The default language, then those of the editions.
    pub languages: Vec<Language>,
    /// The texts of the keys that are listed, by key and language.
    pub rows: Vec<RowDetails>,
}

impl PhraseList {
    pub fn read(
        snapshot: &Transaction,
        settings: &Settings,
        search: &PhraseSearch,
    ) -> Result<Self, Diagnostic> {
        let (phrases, loaded, edits) =
            (snapshot.phrases()?, snapshot.phrases_in(Layer::Loaded)?, snapshot.edits()?);
        let (shown, loaded) = (by_row(&phrases), by_row(&loaded));
        let flags = BTreeMap::from_iter(snapshot.phrase_flags()?.into_iter().map(|it| (it.row.clone(), it)));
        let mut keys: BTreeMap<&str, BTreeSet<&RowId>> = BTreeMap::new();
        for row in shown.keys().chain(edits.of_no_item().map(|(row, _)| row)) {
            if let RowId::Phrase { key, .. } = row {
                keys.entry(key).or_default().insert(row);
            }
        }
        let is_flagged = |rows: &BTreeSet<&RowId>| rows.iter().any(|row| flags.contains_key(*row));
        let flagged = keys.values().filter(|rows| is_flagged(rows)).count();
        let text = fold(&search.text);
        let words = words_of(&text);
        keys.retain(|key, rows| {
            let texts = rows.iter().filter_map(|row| shown.get(*row)).flat_map(|it| ["\n", it.text.as_str()]);
            let all = fold(&String::from_iter([*key].into_iter().chain(texts)));
            words.iter().all(|word| all.contains(word)) && (!search.flagged || is_flagged(rows))
        });

        let is_stale = Phrase::stale(&phrases, &settings.languages);
        let details = |row: &&RowId| RowDetails {
            row: RowId::clone(row),
            title: row.to_string(),
            cells: shown.get(*row).map(|it| it.cells()),
            loaded: loaded.get(*row).map(|it| it.cells()),
            origins: Vec::new(),
            edit: edits.get(row).map(|entry| EditDetails::of(entry, flags.get(*row))),
            stale: shown.get(*row).filter(|it| is_stale(it)).and_then(|it| it.source.clone()),
        };
        let listed =
            keys.values().skip(search.offset).take(search.limit.unwrap_or(DEFAULT_PHRASES).min(MOST_PHRASES));
        Ok(Self {
            version: Version::of_load(snapshot)?,
            total: keys.len(),
            flagged,
            languages: TextLanguages::new(settings, snapshot)?.all,
            rows: listed.flatten().map(details).collect(),
        })
    }
}

fn by_row(phrases: &[Phrase]) -> BTreeMap<RowId, &Phrase> {
    phrases.iter().map(|phrase| (phrase.id(), phrase)).collect()
}
