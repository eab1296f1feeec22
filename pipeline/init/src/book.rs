//! Chooses the book's title, theme, cover, indexes and editions, and writes them as settings.

use std::path::Path;

use galley_formats::{Export, ROOT};
use galley_model::settings::FILE_NAME;
use galley_model::title::Vocabulary;
use galley_model::{Currency, Language};
use toml::Value;

use crate::Options;
use crate::pictures::Pictures;

const COVER: &str = "book:cover";
/// A book with more listings than this is a reference work, in which pages count.
const MANY_LISTINGS: u64 = 5000;
/// A tile of the showcase has room for about this many attributes.
const ATTRIBUTES_OF_A_TILE: u64 = 8;
/// With more letters than this in each tile, only one row of three would fit a page.
const LETTERS_OF_A_TILE: u64 = 400;
const LEAST_COVER_BYTES: u64 = 30_000;
/// The words of a file's name that say nothing about its products.
const EMPTY_WORDS: Vocabulary = Vocabulary(
    "product products produkte artikel articles item items export data daten feed sheet list liste book mappe file \
     sample test final copy new neu in out input catalog datanorm wc csv",
);

pub struct Book {
    pub title: String,
    pub theme: String,
    pub editions: Vec<Edition>,
    /// The file under images/ that is on the cover.
    cover_picture: Option<String>,
}

pub struct Edition {
    pub name: String,
    language: Language,
    currency: Option<Currency>,
}

impl Book {
    pub fn design(export: &Export, pictures: &Pictures, path: &Path, options: &Options) -> Self {
        let title = options.title.clone().or(export.title.clone()).or_else(|| title_in(path));
        Self {
            title: title.unwrap_or_else(|| plain_title(export.languages.first()).to_owned()),
            theme: options.theme.clone().unwrap_or_else(|| theme(export, pictures).to_owned()),
            editions: editions(export),
            cover_picture: cover_picture(pictures),
        }
    }

    /// Returns galley.toml, the data file with the cover, and any page style and phrases, each after its path.
    pub fn files(&self, export: &Export) -> Vec<(String, String)> {
        let contents = &export.contents;
        let needs_room = self.theme == "showcase" && contents.letters > contents.families * LETTERS_OF_A_TILE;
        let style = needs_room.then(|| ("styles/page.toml", include_str!("wide-tiles.toml").to_owned()));
        let files = [(FILE_NAME, self.settings(export)), ("data/items.book.csv", self.items(export))];
        let words = own_words(&export.languages).map(|rows| ("data/phrases.galley.csv", rows));
        files.into_iter().chain(style).chain(words).map(|(name, text)| (name.to_owned(), text)).collect()
    }

    fn settings(&self, export: &Export) -> String {
        let [theme, title] = [&self.theme, &self.title].map(|it| Value::from(it.as_str()));
        let mut text = format!("format = 1\n\n[page]\ntheme = {theme}\ntitle = {title}\n\n");
        text.extend(export.languages.first().map(|it| format!("[languages]\ndefault = \"{it}\"\n\n")));
        text.push_str(&format!("{}\n[publications.catalog]\n", export.settings));
        text.extend(export.has_root.then(|| format!("root = \"{ROOT}\"\n")));
        text.push_str(&format!(
            "fields = {}\nindexes.names = {{ type = \"name\" }}\n",
            Value::from(export.fields.clone())
        ));
        for Edition { name, language, currency } in &self.editions {
            text.push_str(&format!("\n[publications.catalog.editions.{name}]\nlanguage = \"{language}\"\n"));
            text.extend(currency.as_ref().map(|currency| format!("currency = \"{currency}\"\n")));
            text.push_str(&format!("cover = \"{COVER}\"\n"));
            text.extend(
                export.has_regular_prices.then_some("compare = { list = \"regular\", as = \"was\" }\n"),
            );
            if !export.price_lists.is_empty() {
                text.push_str(&format!("price_lists = {}\n", Value::from(export.price_lists.clone())));
            }
        }
        text
    }

    /// Writes the items that are not in the export: the cover, and the top of the outline.
    fn items(&self, export: &Export) -> String {
        let cell = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        let (title, picture) =
            (cell(&self.title), self.cover_picture.as_deref().map(cell).unwrap_or_default());
        let mut rows =
            format!("id,kind,parent,seq,sort,name,image,text\n{COVER},section,,,manual,{title},{picture},\n");
        for (line, seq) in export.cover_lines.iter().zip(1..) {
            rows.push_str(&format!("{COVER}:{seq},text,{COVER},{seq},,,,{}\n", cell(line)));
        }
        rows.extend(export.has_root.then(|| format!("{ROOT},section,,,manual,{title},,\n")));
        rows
    }
}

fn theme(export: &Export, pictures: &Pictures) -> &'static str {
    let contents = &export.contents;
    let has_pictures = (pictures.copies.len() + pictures.to_fetch) as u64 * 3 >= contents.families;
    let says_much =
        contents.described * 2 >= contents.families || contents.attributes > contents.families * 4;
    match (has_pictures, says_much) {
        (false, false) => "price-list",
        _ if contents.families > MANY_LISTINGS => "handbook",
        (true, _) if contents.attributes <= contents.families * ATTRIBUTES_OF_A_TILE => "showcase",
        _ => "technical",
    }
}

/// Chooses the largest photograph, unless even that is too small for a cover.
fn cover_picture(pictures: &Pictures) -> Option<String> {
    let is_photograph =
        |name: &str| [".jpg", ".jpeg", ".webp"].iter().any(|it| name.to_lowercase().ends_with(it));
    let photographs = pictures.copies.iter().filter(|(name, _)| is_photograph(name));
    let (bytes, name) =
        photographs.filter_map(|(name, file)| Some((file.metadata().ok()?.len(), name))).max()?;
    name.strip_prefix("images/").filter(|_| bytes >= LEAST_COVER_BYTES).map(str::to_owned)
}

/// Makes a title of a file's name such as `Acme_Tools_2027.xlsx`, if a person seems to have chosen that name.
fn title_in(path: &Path) -> Option<String> {
    let name = path.file_stem()?.to_str()?;
    let words = Vec::from_iter(name.split(['_', ' ', '-']).filter(|word| !word.is_empty()));
    let is_word =
        |word: &&str| word.chars().all(char::is_alphabetic) && !EMPTY_WORDS.has(&word.to_lowercase());
    let is_year = |word: &&str| word.parse().is_ok_and(|year: u32| (2000..2100).contains(&year));
    let is_chosen = name.starts_with(char::is_uppercase) && words.iter().all(|it| is_word(it) || is_year(it));
    is_chosen.then(|| words.join(" "))
}

/// Writes phrases for Galley's own words, such as "Contents", in those of `languages` that it has not built in.
fn own_words(languages: &[Language]) -> Option<String> {
    let mut lines = include_str!("words.tsv").lines().map(|line| Vec::from_iter(line.split('\t')));
    let (keys, mut rows) = (lines.next()?, String::new());
    for words in lines {
        for language in languages.iter().filter(|it| it.primary() == words[0]) {
            let phrases = keys.iter().zip(&words).skip(1);
            rows.extend(phrases.map(|(key, text)| format!("galley.{key},{language},{text}\n")));
        }
    }
    (!rows.is_empty()).then(|| format!("key,language,text\n{rows}"))
}

fn plain_title(language: Option<&Language>) -> &'static str {
    match language.and_then(|it| it.as_str().get(..2)) {
        Some("de" | "pl" | "cs" | "sv" | "da" | "nb" | "tr") => "Katalog",
        Some("fr") => "Catalogue",
        Some("es" | "pt") => "Catálogo",
        Some("it") => "Catalogo",
        Some("nl") => "Catalogus",
        Some("fi") => "Tuoteluettelo",
        Some("hu") => "Katalógus",
        Some("ru") => "Каталог",
        Some("ja") => "カタログ",
        Some("zh") => "产品目录",
        _ => "Catalog",
    }
}

/// Makes an edition for each language and currency.
fn editions(export: &Export) -> Vec<Edition> {
    let mut editions = Vec::new();
    for currency in export.currencies.iter().map(Some).chain(export.currencies.is_empty().then_some(None)) {
        for language in &export.languages {
            let has_language = export.languages.len() > 1 || currency.is_none();
            let parts =
                has_language.then(|| language.as_str()).into_iter().chain(currency.map(|it| it.as_str()));
            let name = Vec::from_iter(parts).join("-").to_lowercase();
            editions.push(Edition { name, language: language.clone(), currency: currency.cloned() });
        }
    }
    editions
}
