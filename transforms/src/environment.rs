//! What the caller provides to the evaluation of a transform.

use galley_model::{Date, Decimal, Fact, Language, NodeId, Text};

use crate::Symbols;

/// The language, phrases, links and fact settings of one extraction, which are the same for all its listings.
pub trait Environment {
    fn language(&self) -> &Language;

    /// The languages in which to look for a text, as `Languages::preference` lists them.
    fn preference(&self) -> &[Option<Language>];

    /// Formats `number` with `places` decimals, or else with those that it has.
    fn number(&self, number: Decimal, places: Option<u32>) -> Text;

    /// Lists the dates that a text may mean: none if it is no date, and several if it is ambiguous.
    fn read_date(&self, text: &str) -> Vec<Date>;

    /// Formats a date, if the language's way of writing one is known.
    fn date(&self, date: Date) -> Option<Text>;

    /// Returns a phrase as it was typed, with the tags of its footnotes.
    fn phrase(&self, key: &str) -> Option<&str>;

    fn symbols(&self) -> &Symbols;

    /// Returns the first placement and the name of an item, if this catalog has it.
    fn link(&self, item: &str) -> Option<(NodeId, Text)>;

    /// Whether facts of this type hold HTML.
    fn is_markup(&self, fact_type: &str) -> bool;

    /// Whether facts of this type must reach the reader.
    fn is_required(&self, _fact_type: &str) -> bool {
        false
    }

    /// Returns a part's text in this language, if that differs from the stored text, as `1,5 kg` does from `1.5 kg`.
    fn wording(&self, _fact: &Fact, _part: usize) -> Option<Text> {
        None
    }
}
