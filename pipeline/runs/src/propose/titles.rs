//! What the title of a column suggests that it holds.

use galley_model::{Currency, Language, xml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Id,
    Name,
    Description,
    Category,
    Price,
    Currency,
    Per,
    MinQuantity,
    ValidFrom,
    ValidTo,
    /// Ties a shop's rows together, of which only the first has the name and texts.
    Handle,
    /// Tells such rows apart.
    Option,
    /// Worth printing even from an export of a hundred columns.
    Attribute,
}

/// Titles without spaces, the likeliest first, with the language that they give away.
const TITLES: &[(Role, &str, &str)] = &[
    (Role::Id, "", "sku variantsku"),
    (
        Role::Id,
        "en",
        "itemno itemnumber itemcode articleno articlenumber artno partno partnumber productcode",
    ),
    (Role::Id, "en", "productnumber productno catalognumber catno ordercode orderno stockcode"),
    (Role::Id, "de", "artikelnummer artikelnr artnr bestellnummer bestellnr bestnr produktnummer"),
    (Role::Id, "fr", "référence réf codearticle"),
    (Role::Id, "es", "referencia código codigo"),
    (Role::Id, "", "reference ref code productid itemid id no nr number"),
    (Role::Name, "", "name"),
    (Role::Name, "en", "productname itemname title producttitle product item article"),
    (
        Role::Name,
        "de",
        "bezeichnung artikelbezeichnung produktname artikelname kurztext titel artikel produkt",
    ),
    (Role::Name, "fr", "désignation designation libellé nom produit"),
    (Role::Name, "es", "nombre producto"),
    (
        Role::Description,
        "",
        "description productdescription itemdescription longdescription bodyhtml shortdescription",
    ),
    (Role::Description, "de", "beschreibung artikelbeschreibung langtext"),
    (Role::Description, "es", "descripción descripcion"),
    (
        Role::Category,
        "",
        "categorypath categories department maincategory category productcategory productgroup",
    ),
    (Role::Category, "", "producttype section group subcategory subgroup"),
    (
        Role::Category,
        "de",
        "hauptgruppe warengruppe kategorie produktgruppe gruppe unterkategorie untergruppe",
    ),
    (Role::Category, "fr", "catégorie famille souscatégorie sousfamille"),
    (Role::Category, "es", "categoría categoria familia subcategoría"),
    (
        Role::Price,
        "en",
        "price listprice regularprice variantprice retailprice unitprice sellingprice salesprice",
    ),
    (Role::Price, "en", "netprice pricenet priceexclvat priceexvat priceinclvat grossprice rrp msrp"),
    (
        Role::Price,
        "de",
        "preis listenpreis verkaufspreis vk vkpreis vknetto einzelpreis nettopreis preisnetto",
    ),
    (Role::Price, "de", "bruttopreis preisbrutto vkbrutto uvp"),
    (Role::Price, "fr", "prix prixht prixttc prixunitaire tarif"),
    (Role::Price, "es", "precio pvp"),
    (Role::Currency, "", "currency currencycode währung waehrung devise moneda"),
    (Role::Per, "", "per priceper priceunit pricequantity preiseinheit pe"),
    (Role::MinQuantity, "", "minquantity minqty minimumquantity fromquantity abmenge staffel staffelmenge"),
    (Role::ValidFrom, "", "validfrom gültigab gültigvon"),
    (Role::ValidTo, "", "validto validuntil gültigbis"),
    (Role::Handle, "", "handle"),
    (Role::Option, "", "option1value option2value option3value"),
    (
        Role::Attribute,
        "",
        "brand manufacturer vendor color colour size material weight weightkg dimensions gtin ean",
    ),
    (
        Role::Attribute,
        "",
        "unit packsize hersteller marke farbe größe gewicht einheit marque couleur taille poids",
    ),
];

/// A title with a word that starts so is about the business, or is an amount that might pass for the price.
const PRIVATE: &str = "cost purchas margin markup profit stock inventory supplier discount intern price preis prix \
    precio einkauf bestand lager lieferant rabatt marge coût achat wholesale dealer";

/// Codes that are also common abbreviations, such as `id` and `no`, are left out.
const LANGUAGES: &str = "en english englisch eng,de german deutsch deu,fr french français französisch fra,\
    es spanish español,it italian italiano,nl dutch nederlands,pt portuguese,pl polish,cs czech,sv swedish,da danish,\
    fi finnish,hu hungarian,ro romanian,ru russian,tr turkish,el greek,ja japanese,zh chinese,ko korean,ar arabic,\
    he hebrew,th thai";

const CURRENCIES: &str =
    "USD EUR GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK PLN CZK HUF RON TRY INR BRL MXN ZAR SGD HKD KRW";
const SIGNS: [(char, &str); 5] = [('€', "EUR"), ('£', "GBP"), ('$', "USD"), ('¥', "JPY"), ('₹', "INR")];

pub struct Title {
    /// With its rank among the titles of that role.
    pub role: Option<(Role, usize)>,
    /// The language that the title itself is in.
    pub spoken: Option<Language>,
    /// The language that it says its column is in, as in `Name (DE)`.
    pub language: Option<Language>,
    pub currency: Option<Currency>,
    /// Without the language and currency.
    pub stem: String,
    pub is_private: bool,
}

impl Title {
    pub fn read(title: &str) -> Self {
        let name = xml::name_from(title);
        let mut words: Vec<_> = name.split('_').filter(|word| !word.is_empty()).collect();
        let is_private =
            words.iter().any(|word| *word == "ek" || PRIVATE.split(' ').any(|it| word.starts_with(it)));
        let currency = currency_in(title);
        words.retain(|word| currency.as_ref().is_none_or(|it| !it.as_str().eq_ignore_ascii_case(word)));
        let language = take_language(&mut words);
        let stem = words.concat();
        // `Category 2` is a category, and a title that is only `EUR` is a price.
        let level = stem.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches("level");
        let found = match stem.as_str() {
            "" if currency.is_some() => Some((Role::Price, usize::MAX, "")),
            _ => look_up(&stem).or_else(|| look_up(level).filter(|(role, ..)| *role == Role::Category)),
        };
        let (role, spoken) =
            (found.map(|(role, rank, _)| (role, rank)), found.and_then(|it| it.2.parse().ok()));
        Self { role, spoken, language, currency, stem, is_private }
    }
}

fn look_up(stem: &str) -> Option<(Role, usize, &'static str)> {
    let all = TITLES
        .iter()
        .flat_map(|(role, language, titles)| titles.split(' ').map(move |it| (*role, *language, it)));
    all.enumerate()
        .find(|(_, (.., title))| *title == stem)
        .map(|(rank, (role, language, _))| (role, rank, language))
}

/// From `name de`, `name de DE` or `German name`.
fn take_language(words: &mut Vec<&str>) -> Option<Language> {
    let code = |word: &str| {
        LANGUAGES.split(',').find(|names| names.split(' ').any(|it| it == word)).map(|it| &it[..2])
    };
    let (found, taken) = match words.as_slice() {
        [_, .., language, region] if language.len() == 2 && region.len() == 2 && code(language).is_some() => {
            (code(language), words.len() - 2..words.len())
        }
        [_, .., last] if code(last).is_some() => (code(last), words.len() - 1..words.len()),
        [first, _, ..] if code(first).is_some() => (code(first), 0..1),
        _ => return None,
    };
    words.drain(taken);
    found?.parse().ok()
}

/// The currency that a title or an amount names.
pub fn currency_in(text: &str) -> Option<Currency> {
    let mut words = text.split(|c: char| !c.is_alphabetic());
    let code = words.find_map(|word| CURRENCIES.split(' ').find(|code| code.eq_ignore_ascii_case(word)));
    code.or_else(|| Some(SIGNS.iter().find(|(sign, _)| text.contains(*sign))?.1))?.parse().ok()
}
