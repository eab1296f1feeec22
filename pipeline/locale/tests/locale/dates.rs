use galley_locale::{DateFormat, Phrases};
use galley_model::settings::Languages;
use galley_model::{Date, Phrase};

/// Writes 4 January 2027. Each phrase is a key, a language and a text.
fn written(language: &str, phrases: &[[&str; 3]]) -> Option<String> {
    let phrase = |&[key, tag, text]: &[&str; 3]| Phrase {
        key: key.into(),
        language: tag.parse().ok(),
        text: text.into(),
        source: None,
    };
    let language = language.parse().unwrap();
    let phrases = Phrases::new(&Vec::from_iter(phrases.iter().map(phrase)), &Languages::default(), &language);
    let date = Date::from_ymd_opt(2027, 1, 4).unwrap();
    Some(crate::visible(&DateFormat::new(&language, &phrases)?.format(date)))
}

#[test]
fn each_language_and_region_has_its_own_pattern() {
    for (language, expected) in [
        ("en", "January_4, 2027"),
        ("en-US", "January_4, 2027"),
        ("en-GB", "4_January 2027"),
        ("de-CH", "4._Januar 2027"),
        ("de-AT", "4._Jänner 2027"),
        ("fr", "4_janvier 2027"),
        ("es-419", "4_de enero de 2027"),
        ("pl", "4_stycznia 2027"),
        ("hu", "2027. január_4."),
        ("ja", "2027年1月4日"),
        ("zh-Hant-TW", "2027年1月4日"),
    ] {
        assert_eq!(written(language, &[]).unwrap(), expected);
    }
}

#[test]
fn phrases_give_a_pattern_to_their_own_language_alone() {
    let english = ["date.pattern", "en", "{dd}/{mm}/{year}"];
    assert_eq!(written("en", &[english]).unwrap(), "04/01/2027");
    assert_eq!(written("de", &[english]).unwrap(), "4._Januar 2027");
    assert_eq!(written("id", &[english]), None);

    let pattern = ["date.pattern", "id", "{day} {month} {year}"];
    assert_eq!(written("id", &[pattern]), None);
    assert_eq!(
        written("id", &[pattern, ["date.months", "id", "Januari,b,c,d,e,f,g,h,i,j,k,l"]]).unwrap(),
        "4 Januari 2027"
    );
}
