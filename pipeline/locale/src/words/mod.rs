//! The words that Galley prints itself, and a project's phrases.

mod countries;
mod phrases;
mod web;

use galley_model::Language;

pub use phrases::Phrases;
pub use web::WebWord;

/// A language that Galley has its own words in. Tables of texts have a column for each, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BuiltIn {
    English,
    German,
    French,
    Spanish,
    Japanese,
}

impl BuiltIn {
    fn of(tag: &str) -> Option<Self> {
        Some(match tag {
            "en" => Self::English,
            "de" => Self::German,
            "fr" => Self::French,
            "es" => Self::Spanish,
            "ja" => Self::Japanese,
            _ => return None,
        })
    }
}

macro_rules! words {
    ($($(#[$doc:meta])* $word:ident = $key:literal $texts:expr;)*) => {
        /// One of Galley's own words. A phrase with its key overrides it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Word {
            $($(#[$doc])* $word,)*
        }

        impl Word {
            pub const ALL: &[Self] = &[$(Self::$word),*];

            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$word => concat!("galley.", $key),)*
                }
            }

            fn built_in(self, language: BuiltIn) -> &'static str {
                match self {
                    $(Self::$word => $texts[language as usize],)*
                }
            }
        }
    };
}

words! {
    See = "see" ["see", "siehe", "voir", "véase", "→"];
    Continued = "continued" ["continued", "Fortsetzung", "suite", "continuación", "続き"];
    Contents = "contents" ["Contents", "Inhalt", "Sommaire", "Contenido", "目次"];
    Index = "index" ["Index", "Register", "Index", "Índice", "索引"];
    /// The abbreviation that stands before a page number.
    Page = "page" ["p.", "S.", "p.", "pág.", "p."];
    PriceOnRequest = "price_on_request" ["on request", "auf Anfrage", "sur demande", "a consultar", "お問い合わせ"];
    /// The disclaimer for a country that Galley has no name for.
    Restricted = "restricted" [
        "Not available in this country", "In diesem Land nicht erhältlich", "Non disponible dans ce pays",
        "No disponible en este país", "この国では販売していません",
    ];
    ProductNumber = "product_number" ["Product no.", "Art.-Nr.", "Réf.", "Ref.", "製品番号"];
    Name = "name" ["Name", "Bezeichnung", "Désignation", "Nombre", "品名"];
    /// The title of the package column.
    Size = "size" ["Size", "Packung", "Conditionnement", "Envase", "容量"];
    Price = "price" ["Price", "Preis", "Prix", "Precio", "価格"];
    NameIndex = "name_index" ["Name Index", "Namensregister", "Index des noms", "Índice de nombres", "品名索引"];
    NumberIndex = "number_index" [
        "Product Number Index", "Artikelnummernregister", "Index des références", "Índice de referencias",
        "製品番号索引",
    ];
    CasIndex = "cas_index" [
        "CAS Number Index", "CAS-Nummern-Register", "Index des numéros CAS", "Índice de números CAS", "CAS番号索引",
    ];
    FormulaIndex = "formula_index" [
        "Formula Index", "Summenformelregister", "Index des formules", "Índice de fórmulas", "分子式索引",
    ];
    SymbolKey = "symbol_key" [
        "Key to Symbols", "Zeichenerklärung", "Légende des symboles", "Leyenda de símbolos", "記号の説明",
    ];
    MissingImage = "missing_image" ["Image missing", "Bild fehlt", "Image manquante", "Falta la imagen", "画像なし"];
    DailyPrice = "daily_price" ["daily price", "Tagespreis", "prix du jour", "precio del día", "時価"];
    GrossPrice = "gross_price" ["incl. tax", "inkl. MwSt.", "TTC", "IVA incl.", "税込"];
    RecommendedPrice = "recommended_price" ["RRP", "UVP", "prix conseillé", "PVP recomendado", "希望小売価格"];
    /// The head of the column of list prices.
    ListPrice = "list_price" ["List", "Liste", "Tarif", "Tarifa", "定価"];
    /// The head of the column of net prices.
    NetPrice = "net_price" ["Net", "Netto", "Net", "Neto", "販売価格"];
    /// The sentence at the foot of the page that says which of two prices is which.
    TwoPrices = "two_prices" [
        "Of two prices, the first is the list price and the second is your net price.",
        "Von zwei Preisen ist der erste der Listenpreis und der zweite Ihr Nettopreis.",
        "De deux prix, le premier est le prix tarif et le second votre prix net.",
        "De dos precios, el primero es el de tarifa y el segundo es su precio neto.",
        "価格が2つある場合、1つ目は定価、2つ目は販売価格です。",
    ];
    /// A pattern, which `Phrases::per` fills in.
    Per = "per" ["{price}/{per}"; 5];
    /// A pattern, which `Phrases::from_quantity` fills in.
    FromQuantity = "from_quantity" [
        "{quantity}+: {price}", "ab\u{a0}{quantity}: {price}", "dès\u{a0}{quantity}\u{a0}: {price}",
        "desde\u{a0}{quantity}: {price}", "{quantity}以上：{price}",
    ];
}

impl Word {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|word| word.key() == key)
    }

    /// Galley's own text in `language`, or else in English.
    pub fn text(self, language: &Language) -> &'static str {
        self.built_in(BuiltIn::of(language.primary()).unwrap_or(BuiltIn::English))
    }

    /// Whether Galley has its own words in `language`.
    pub fn is_built_in(language: &Language) -> bool {
        BuiltIn::of(language.primary()).is_some()
    }

    /// Whether the word is a remark on a price. Few catalogs print these, so a missing translation is reported only
    /// where one prints.
    pub fn is_price_remark(self) -> bool {
        matches!(self, Self::DailyPrice | Self::GrossPrice | Self::RecommendedPrice)
            || matches!(self, Self::ListPrice | Self::NetPrice | Self::TwoPrices)
    }

    /// The placeholders that a text for this word must have, or a price would print without its amount or its terms.
    fn placeholders(self) -> &'static [&'static str] {
        match self {
            Self::Per => &["{price}", "{per}"],
            Self::FromQuantity => &["{quantity}", "{price}"],
            _ => &[],
        }
    }
}
