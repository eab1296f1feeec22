use galley_locale::PriceFormat;
use galley_model::{Decimal, Diagnostic, Money, Settings};
use proptest::prelude::*;

/// `edition` is a language, a country and a currency; `more` is further lines of its settings.
fn format(edition: &str, more: &str) -> Result<PriceFormat, Diagnostic> {
    let keys = ["language", "country", "currency"].iter().zip(edition.split(' '));
    let keys: String = keys.map(|(key, value)| format!("{key} = '{value}'\n")).collect();
    let settings =
        Settings::parse(&format!("format = 1\n[publications.p.editions.e]\n{keys}{more}")).unwrap();
    let edition = &settings.publications["p"].editions(&settings.languages, &[])[0];
    PriceFormat::new(edition, edition.currency.as_ref().unwrap())
}

fn print(edition: &str, more: &str, amount: &str) -> String {
    let mut text = String::new();
    format(edition, more).unwrap().write(amount.parse().unwrap(), &mut text);
    crate::visible(&text)
}

const MARKETS: [(&str, &str, &str); 28] = [
    ("en US USD", "1234.5", "$1,234.50"),
    ("en CA CAD", "1234.5", "$1,234.50"),
    ("fr CA CAD", "1234.5", "1_234,50_$"),
    ("de DE EUR", "1234.5", "1.234,50_€"),
    ("de AT EUR", "1234.5", "€_1.234,50"),
    ("fr FR EUR", "1234.5", "1~234,50_€"),
    ("es ES EUR", "1234.5", "1234,50_€"),
    ("es ES EUR", "12345", "12.345,00_€"),
    ("de CH CHF", "1234.5", "CHF_1'234.50"),
    ("en GB GBP", "1234.5", "£1,234.50"),
    ("en SE SEK", "14223.4", "14_223,40_kr"),
    ("en DK DKK", "14223.4", "14.223,40_kr."),
    ("en NO NOK", "14223.4", "14_223,40_kr"),
    ("en PL PLN", "14223.4", "14.223,40_zł"),
    ("pl PL PLN", "14223.4", "14_223,40_zł"),
    ("en CZ CZK", "14223.4", "14_223,40_Kč"),
    ("ja JP JPY", "1200", "¥1,200"),
    ("en AU AUD", "1234.5", "$1,234.50"),
    ("en CN CNY", "1234.5", "CN¥1,234.50"),
    ("zh CN CNY", "1234.5", "¥1,234.50"),
    ("en IN INR", "1234567.5", "₹12,34,567.50"),
    ("en KR KRW", "1234500", "₩1,234,500"),
    ("en BR BRL", "1234.5", "R$1,234.50"),
    ("pt BR BRL", "1234.5", "R$_1.234,50"),
    ("es MX MXN", "1234.5", "$1,234.50"),
    ("en MX MXN", "1234.5", "MX$1,234.50"),
    ("en CA USD", "1234.5", "US$1,234.50"),
    ("en KW KWD", "12.5", "KWD_12.500"),
];

#[test]
fn each_market_has_its_format() {
    let printed = MARKETS.map(|(edition, amount, _)| (edition, amount, print(edition, "", amount)));
    let wrong = printed.iter().zip(MARKETS).filter(|(found, expected)| found.2 != expected.2);
    assert_eq!(Vec::from_iter(wrong), []);
}

#[test]
fn a_whole_amount_has_no_decimals_where_the_minor_unit_is_out_of_use() {
    assert_eq!(print("hu HU HUF", "", "12990"), "12_990_Ft");
    assert_eq!(print("id ID IDR", "", "150000"), "Rp_150.000");
    assert_eq!(print("es CO COP", "", "89900.00"), "$_89.900");
    assert_eq!(print("hu HU HUF", "", "12990.5"), "12_990,50_Ft");
    assert_eq!(print("hu HU HUF", "", "0.125"), "0,125_Ft");
    assert!(!format("hu HU HUF", "").unwrap().has_excess_decimals("12990.5".parse().unwrap()));
}

#[test]
fn an_amount_is_never_rounded() {
    assert_eq!(print("de DE EUR", "", "0.000075"), "0,000075_€");
    assert_eq!(print("ja JP JPY", "", "1200.5"), "¥1,200.5");
    assert_eq!(print("ja JP JPY", "", "1200.00"), "¥1,200");
    let euro = format("de DE EUR", "").unwrap();
    let is_excess = |amount: &str| euro.has_excess_decimals(amount.parse().unwrap());
    assert_eq!(["2.4", "2.4000", "2.401"].map(is_excess), [false, false, true]);
}

#[test]
fn zero_and_negative_amounts() {
    assert_eq!(print("en US USD", "", "-0.00"), "$0.00");
    assert_eq!(print("en US USD", "", "-5"), "-$5.00");
    assert_eq!(print("de CH CHF", "", "-5"), "CHF_-5.00");
}

#[test]
fn an_edition_may_name_its_symbol_and_pattern() {
    assert_eq!(print("de CH CHF", "symbol = 'Fr.'", "5"), "Fr._5.00");
    assert_eq!(print("en US USD", "symbol = 'USD'", "5"), "USD_5.00");
    assert_eq!(print("en US USD", "symbol = ''", "5"), "5.00");
    assert_eq!(print("ja JP JPY", "pattern = '{amount}円'", "1200"), "1,200円");
    assert_eq!(print("de DE EUR", "pattern = '{symbol} {amount} netto'", "5"), "€_5,00_netto");
}

#[test]
fn a_format_that_would_mislead_is_refused() {
    for (setting, code) in [
        ("pattern = '{symbol}'", "invalid-price-pattern"),
        ("pattern = '{amount} {amount}'", "invalid-price-pattern"),
        ("pattern = '{amount} {currency}'", "invalid-price-pattern"),
        ("pattern = '{amount}0'", "invalid-price-pattern"),
        ("symbol = '€'", "misleading-price-symbol"),
        ("pattern = '{amount} EUR'", "misleading-price-symbol"),
    ] {
        let problem = format("de CH CHF", setting).unwrap_err();
        assert_eq!((&*problem.code, &*problem.place.to_string()), (code, "galley.toml, `editions.e`"));
    }
}

#[test]
fn a_price_has_the_digits_of_its_amount_and_cannot_break() {
    let formats = MARKETS.map(|(edition, ..)| format(edition, "").unwrap());
    proptest!(crate::seeded(), |(digits in any::<i64>(), shift in 0..63, scale in 0..7_u32)| {
        let money = Money::new(Decimal::new(digits >> shift, scale));
        for format in &formats {
            let (mut printed, mut amount) = (String::new(), String::new());
            format.write(money, &mut printed);
            format.write_amount(money, &mut amount);
            let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
            prop_assert_eq!(amount.parse(), Ok(money));
            prop_assert_eq!(digits(&printed), digits(&amount));
            prop_assert!(!printed.contains([' ', '\u{2009}']), "{printed} can break");
        }
    });
}
