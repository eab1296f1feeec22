//! What an extraction needs to know about its language. Bases in the same language share it.

use galley_locale::{DateFormat, Filing, NumberFormat, Phrases, Word};
use galley_model::{
    Diagnostic, Diagnostics, FactType, FilingOrder, Inline, Language, Phrase, RichText, Text, measure,
};
use galley_query::fragment::FragmentRow;
use galley_store::Transaction;
use galley_transforms::Symbols;
use rustc_hash::FxHashMap;

use crate::Plan;
use crate::content::ItemIndex;

pub struct Locale {
    pub language: Language,
    /// The languages in which to look for a text, best first. `None` stands for the untagged value.
    pub preference: Vec<Option<Language>>,
    /// Whether this is the project's default language, or a regional variant of it.
    pub is_default: bool,
    pub numbers: NumberFormat,
    /// The format of dates, if that of the language is known.
    pub dates: Option<DateFormat>,
    /// The phrases as plain text, in which a footnote stands in parentheses.
    pub phrases: Phrases,
    /// The phrases as they were typed, if any of them has a footnote.
    typed_phrases: Option<Phrases>,
    pub symbols: Symbols,
    /// The problems of the phrases' footnotes and of the symbols' meanings.
    problems: Diagnostics,
    pub decimal_separator: char,
    pub has_default_decimal_mark: bool,
    /// The order in which names are filed, as the publication sets it.
    pub filing: Filing,
    /// The alphabetical order, for all other text.
    pub collation: Filing,
    /// The facts that the project's fragments add to each item in this language.
    pub fragment_rows: FxHashMap<ItemIndex, Vec<(FactType, FragmentRow)>>,
    /// The default language's locale, in which the `expect` of a suppression is checked. It is `None` if that is this
    /// locale, or if no suppression has an `expect`.
    pub for_expectations: Option<Box<Locale>>,
}

impl Locale {
    pub fn new(plan: &Plan, language: &Language, store: &Transaction) -> Result<Self, Diagnostics> {
        let languages = &plan.settings.languages;
        let (mut fragment_rows, mut problems) = (FxHashMap::<_, Vec<_>>::default(), Diagnostics::default());
        for fragment in &plan.instructions.fragments {
            let rows = problems.keep(galley_query::fragment::run(
                store,
                plan.settings,
                &fragment.file,
                &fragment.sql,
                language,
            ));
            for row in rows.into_iter().flatten().filter(|row| !row.parts.is_empty()) {
                if let Some(item) = plan.content.find(row.item.as_str()) {
                    fragment_rows.entry(item).or_default().push((fragment.kind.clone(), row));
                }
            }
        }
        problems.or(())?;
        let (typed, mut problems) = (&plan.content.phrases, Diagnostics::default());
        let plain = without_note_tags(typed, &mut problems);
        let phrases = Phrases::new(plain.as_ref().unwrap_or(typed), languages, language);
        let expects =
            *language != languages.default && plan.suppressions.rows().any(|row| row.expect.is_some());
        let for_expectations = expects.then(|| Self::new(plan, &languages.default, store)).transpose()?;
        let numbers = NumberFormat::new(language);
        Ok(Self {
            language: language.clone(),
            preference: languages.preference(language),
            is_default: language.primary() == languages.default.primary(),
            decimal_separator: numbers.decimal_mark(),
            has_default_decimal_mark: numbers.decimal_mark()
                == NumberFormat::new(&languages.default).decimal_mark(),
            numbers,
            collation: Filing::new(language, FilingOrder::Alphabetical),
            dates: DateFormat::new(language, &phrases),
            symbols: plan.symbols(language, &phrases, &mut problems),
            problems,
            phrases,
            typed_phrases: plain.map(|_| Phrases::new(typed, languages, language)),
            filing: Filing::new(language, plan.publication.order),
            fragment_rows,
            for_expectations: for_expectations.map(Box::new),
        })
    }

    /// Joins a label and a text as `label: text`, with the punctuation of the language.
    pub fn labelled(&self, mut label: RichText, text: RichText) -> RichText {
        if !label.is_empty() {
            label.push(Inline::Text(Text::const_new(self.colon())));
        }
        label.append(text);
        label
    }

    fn colon(&self) -> &'static str {
        match self.language.primary() {
            "fr" => "\u{A0}: ",
            "ja" | "zh" => "：",
            _ => ": ",
        }
    }

    /// What prints before the value of a customer's further column: its phrase or else its title, and a colon.
    pub fn column_label(&self, column: &str) -> String {
        let mut letters = column.chars().map(|c| if c == '_' { ' ' } else { c });
        let typed = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
        [self.label(column, &typed), self.colon()].concat()
    }

    /// The phrase `label.NAME`, or else the label as it was `typed`.
    pub fn label<'a>(&'a self, name: &str, typed: &'a str) -> &'a str {
        self.phrases.get(&compact_str::format_compact!("label.{name}")).unwrap_or(typed)
    }

    /// A phrase with the tags of its footnotes.
    pub fn typed_phrase(&self, key: &str) -> Option<&str> {
        self.typed_phrases.as_ref().unwrap_or(&self.phrases).get(key)
    }

    /// Like `label`, with the phrase's footnotes.
    pub fn rich_label(&self, name: &str, typed: &str) -> RichText {
        let phrase = self.typed_phrase(&compact_str::format_compact!("label.{name}"));
        phrase.map_or_else(|| typed.into(), RichText::from_phrase)
    }

    /// Rewrites a number or a measure with the language's decimal mark, if that changes it. Digits are not grouped:
    /// `1000 g` must not become `1.000 g`.
    pub fn with_decimal_mark(&self, text: &str) -> Option<Text> {
        if self.decimal_separator == '.' {
            None
        } else {
            measure::with_decimal_mark(text, self.decimal_separator)
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = Diagnostic> {
        let foreign: Vec<_> = self.phrases.foreign_words().map(Word::key).collect();
        let missing = (!foreign.is_empty()).then(|| {
            let message =
                format!("Galley's own words would print in another language than `{}`", self.language);
            Diagnostic::warning("missing-words", message, format!("add the phrases {}", foreign.join(", ")))
        });
        self.phrases.problems().iter().chain(self.problems.iter()).cloned().chain(missing)
    }
}

/// The phrases with each footnote in parentheses, for the places that cannot hold one. Returns `None` if no phrase has
/// a footnote.
fn without_note_tags(phrases: &[Phrase], problems: &mut Diagnostics) -> Option<Vec<Phrase>> {
    let has_note = |phrase: &&Phrase| RichText::has_note_tags(&phrase.text);
    phrases.iter().find(has_note)?;
    for phrase in phrases.iter().filter(has_note).filter(|it| RichText::try_from_phrase(&it.text).is_none()) {
        let message = format!(
            "the tags `<note>` and `</note>` do not pair up in {}",
            galley_model::quoted(&phrase.text)
        );
        let remedy = "close each note before the next begins";
        problems.push(Diagnostic::error("invalid-note", message, remedy).in_field(&phrase.key));
    }
    let plain = |text: &str| match RichText::has_note_tags(text) {
        true => RichText::from_phrase(text).plain_lines(),
        false => text.to_owned(),
    };
    let convert =
        |it: &Phrase| Phrase { text: plain(&it.text), source: it.source.as_deref().map(plain), ..it.clone() };
    Some(phrases.iter().map(convert).collect())
}
