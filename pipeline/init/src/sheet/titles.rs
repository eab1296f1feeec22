//! Guesses from the title of a column what it holds. The known titles are in titles.toml.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use galley_model::title::{self, Subject};
use galley_model::{Language, currency, measure};
use indexmap::IndexMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

/// What a title says of its column. Of several that fit through a `*`, the first here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A cost, margin, markup, commission or supplier that `galley_model::title` does not know.
    Purchase,
    /// A warning, which prints whatever else its title says.
    Safety,
    Image,
    /// Totals, discounts, tax, stock and the blanks of an order form.
    Commercial,
    /// Links, and the settings of a web shop.
    Machinery,
    /// The key that ties the rows of a product's variants together.
    Parent,
    Gtin,
    Sku,
    /// A number that may be the SKU, such as `Code`.
    Number,
    /// A title such as `Item`, which may be over numbers or over names.
    Label,
    /// The number of the row.
    Position,
    Name,
    Summary,
    Description,
    Category,
    SalePrice,
    FormerPrice,
    RecommendedPrice,
    CustomerPrice,
    /// A price such as `FOB`, which is the seller's cost if the sheet has another price.
    FactoryPrice,
    SellingPrice,
    ListPrice,
    Price,
    /// A price in some sheets, and a line's total in others.
    Amount,
    /// What the customer pays on top of the price, such as a deposit.
    Surcharge,
    Currency,
    Per,
    MinQuantity,
    ValidFrom,
    ValidTo,
    Unit,
    /// A value that tells variants apart.
    Option,
    AttributeName,
    AttributeValue,
    /// A bare `Quantity`, which may be stock, an order or the content of a pack.
    Quantity,
    Attribute,
    /// The rest only qualify: a price with tax, a word for a price that may also mean a weight or a rate, a price in
    /// cents, a line above the titles that suits a cover, and a price or a list that is for dealers.
    Gross,
    Vague,
    Cents,
    Cover,
    Trade,
}

impl Role {
    /// The roles of a price that may print, the likeliest first.
    pub const PRICES: [Self; 9] = [
        Self::SellingPrice,
        Self::ListPrice,
        Self::Price,
        Self::RecommendedPrice,
        Self::CustomerPrice,
        Self::FactoryPrice,
        Self::SalePrice,
        Self::FormerPrice,
        Self::Amount,
    ];
}

/// What is added to the rank of a title that fits through a `*`.
const PARTIAL_RANK: usize = 100;

struct KnownTitle {
    pattern: String,
    role: Role,
    /// Its place among the titles of its role and language.
    rank: usize,
    language: String,
}

static KNOWN: LazyLock<Vec<KnownTitle>> = LazyLock::new(|| {
    let languages: IndexMap<String, IndexMap<Role, String>> =
        toml::from_str(include_str!("titles.toml")).unwrap_or_default();
    let mut all = Vec::new();
    for (language, roles) in languages {
        for (role, patterns) in roles {
            let known = |(rank, pattern)| KnownTitle {
                pattern: folded(pattern),
                role,
                rank,
                language: language.clone(),
            };
            all.extend(patterns.split_whitespace().enumerate().map(known));
        }
    }
    all
});

/// The code and the names of each language. Codes that are also common abbreviations, such as `id` and `no`, are left
/// out.
const LANGUAGES: &str = "en english englisch eng anglais,de german deutsch deu ger allemand,\
    fr french francais franzosisch fra,es spanish espanol,it italian italiano italienisch,nl dutch nederlands,\
    pt portuguese,pl polish,cs czech,sv swedish,da danish,fi finnish,hu hungarian,ro romanian,ru russian,tr turkish,\
    el greek,ja japanese,zh chinese,ko korean,ar arabic,he hebrew,th thai";
/// The currency codes that are recognised in lower case too, as in `price_eur`.
const USUAL_CODES: &str =
    "usd eur gbp chf jpy cny cad aud nzd sek nok dkk pln czk huf ron inr brl mxn zar sgd hkd krw";

#[derive(Clone, Default)]
pub struct Title {
    pub role: Option<Role>,
    /// Lower for a likelier title of its role.
    pub rank: usize,
    /// Every role whose titles it fits.
    pub fitting: BTreeSet<Role>,
    /// The languages that have this title.
    pub written_in: Vec<&'static str>,
    /// The language that it says its column is in, as in `Name (DE)`.
    pub language: Option<Language>,
    /// The sign or code of a currency.
    pub sign: Option<String>,
    /// The first number in it, as in `Price 2`.
    pub number: Option<u64>,
    /// Its words without the number, unit, language and currency, joined.
    pub stem: String,
    pub is_private: bool,
    /// Whether it names a measure, or has a unit.
    pub is_measure: bool,
}

impl Title {
    pub fn read(text: &str) -> Self {
        let mut words = Vec::from_iter(spaced(text).split(|c: char| !c.is_alphanumeric()).map(folded));
        words.retain(|word| !word.is_empty());
        let number = words.iter().find_map(|word| word.parse().ok());
        words.retain(|word| word.parse::<u64>().is_err());
        let sign = sign_in(text);
        if let Some(sign) = sign.as_deref().map(|sign| folded(sign.trim_end_matches('.'))) {
            words.retain(|word| *word != sign);
        }
        let whole = words.concat();
        let language =
            if matches(&whole).any(|it| it.pattern == whole) { None } else { take_language(&mut words) };
        let stem = words.concat();
        // What stands in brackets may be a mere remark, as in `Item no. (new)`.
        let unbracketed =
            text.split_once(['(', '[']).map(|(before, _)| Self::read(before).stem).unwrap_or_default();
        let found =
            Vec::from_iter(matches(&stem).chain(matches(&unbracketed)).filter(|it| it.role < Role::Gross));
        let order = |it: &&&KnownTitle| {
            let is_wild = it.pattern.contains('*');
            (it.role != Role::Purchase, it.pattern != stem, is_wild, it.role, it.rank)
        };
        let best = found.iter().min_by_key(order);
        let alike = found.iter().filter(|it| best.is_some_and(|best| best.pattern == it.pattern));
        let meaning = title::Title::new(text);
        // A total length is no total of an order.
        let is_of_product = meaning.subject() == Subject::Quantity
            && sign.is_none()
            && ["total", "extended"].iter().any(|it| stem.contains(it))
            && !["qty", "quantity"].iter().any(|it| stem.contains(it));
        let best = best.filter(|it| !(is_of_product && it.role == Role::Commercial));
        Self {
            role: best.map(|it| it.role),
            rank: best.map_or(0, |it| it.rank + if it.pattern.contains('*') { PARTIAL_RANK } else { 0 }),
            fitting: matches(&stem).map(|it| it.role).collect(),
            written_in: alike.map(|it| it.language.as_str()).collect(),
            language,
            sign,
            number,
            stem,
            is_private: meaning.is_private() || best.is_some_and(|it| it.role == Role::Purchase),
            is_measure: meaning.subject() == Subject::Quantity,
        }
    }

    pub fn fits(&self, role: Role) -> bool {
        self.fitting.contains(&role)
    }

    /// Whether it has its role by a part of its words only.
    pub fn is_partial(&self) -> bool {
        self.rank >= PARTIAL_RANK
    }

    pub fn is_price(&self) -> bool {
        self.role.is_some_and(|role| Role::PRICES.contains(&role))
    }
}

/// Returns the language that most of the titles are in. Of equals, the first of titles.toml wins.
pub fn language_of<'a>(titles: impl Iterator<Item = &'a Title>) -> Option<Language> {
    let mut votes = BTreeMap::<_, usize>::new();
    for language in titles.flat_map(|title| BTreeSet::from_iter(&title.written_in)).filter(|it| **it != "any")
    {
        *votes.entry(*language).or_default() += 1;
    }
    let most = votes.values().max()?;
    KNOWN.iter().find(|it| votes.get(it.language.as_str()) == Some(most))?.language.parse().ok()
}

fn matches(stem: &str) -> impl Iterator<Item = &'static KnownTitle> {
    KNOWN.iter().filter(move |known| !stem.is_empty() && fits(&known.pattern, stem))
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |text, piece| Some(text.split_once(piece)?.1)))
        .is_some()
}

/// Puts a text into lower case, and drops the accents of Latin letters.
fn folded(text: &str) -> String {
    let plain =
        text.to_lowercase().nfkd().filter(|c| !matches!(c, '\u{300}'..='\u{36F}')).nfc().collect::<String>();
    plain.replace('ß', "ss").replace('ı', "i")
}

/// Parts the words of a title such as `priceAmount1`.
pub fn spaced(title: &str) -> String {
    let mut spaced = String::new();
    for (previous, c) in std::iter::once(' ').chain(title.chars()).zip(title.chars()) {
        let starts_word = (previous.is_lowercase() && c.is_uppercase())
            || (previous.is_alphanumeric()
                && c.is_alphanumeric()
                && previous.is_ascii_digit() != c.is_ascii_digit());
        spaced.extend(starts_word.then_some(' ').into_iter().chain([c]));
    }
    spaced
}

/// Removes the language from a title such as `name de`, `description en US print` or `German name`, and returns it.
fn take_language(words: &mut Vec<String>) -> Option<Language> {
    let code = |word: &str| {
        LANGUAGES.split(',').find(|names| names.split(' ').any(|it| it == word)).map(|it| &it[..2])
    };
    let has_region = |at: usize| words[at].len() == 2 && words.get(at + 1).is_some_and(|it| it.len() == 2);
    let at_end =
        (1..words.len()).find(|at| code(&words[*at]).is_some() && (has_region(*at) || at + 1 == words.len()));
    let taken = at_end.map(|at| at..words.len()).or((words.len() > 1).then_some(0..1))?;
    let found = code(&words[taken.start])?;
    words.drain(taken);
    found.parse().ok()
}

/// Finds a currency's sign or code in a text. Many codes are also words or abbreviations, such as `TOP` and `CAD`, so a
/// rare code counts only beside a word for a price.
pub fn sign_in(text: &str) -> Option<String> {
    let parted = spaced(text);
    let words = parted.split([' ', '\n', '(', ')', '[', ']', '_', '/', ',', '-', ':']);
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let is_about_price =
        || words.iter().any(|word| matches(&folded(word)).any(|it| Role::PRICES.contains(&it.role)));
    let is_sign = |word: &&str| match word.to_lowercase().as_str() {
        "euro" | "euros" => true,
        "cad" | "ron" => words.len() == 1 || is_about_price(),
        lower if USUAL_CODES.split(' ').any(|code| code == lower) => true,
        _ if !currency::is_sign(word) => false,
        _ => !word.is_ascii() || !word.starts_with(char::is_alphabetic) || is_about_price(),
    };
    let attached = || ["€", "£", "$", "¥", "円"].into_iter().find(|sign| text.contains(sign));
    let sign = words.iter().map(|word| word.trim_end_matches('.')).find(is_sign).or_else(attached)?;
    Some(if sign.to_lowercase().starts_with("euro") { "Euro" } else { sign }.to_owned())
}

/// Whether a text is a unit of measure, such as `kg`.
pub fn is_unit(text: &str) -> bool {
    measure::is_unit(text) || measure::numbers(&format!("1 {text}")).is_some_and(|numbers| numbers.len() == 1)
}
