//! On which side of the amount a currency sign stands. The customs are those that Unicode CLDR records.

const BEFORE: &str = "{symbol}{amount}";
const BEFORE_SPACED: &str = "{symbol} {amount}";
const AFTER: &str = "{amount} {symbol}";

const LANGUAGES_WITH_SIGN_AFTER: &str = "ar az be bg br bs ca cs da de el eo es et eu fi fo fr gl he hr hu hy is it \
    ka kk ky lb lt lv mk nb nn no pl ro ru sk sl sq sr sv tg tk tt uk uz vi";

pub(super) fn pattern(language: &str, region: &str, decimal_point: char, symbol: &str) -> &'static str {
    let pattern = match (language, region) {
        ("de" | "en", "AT") | ("de" | "en" | "it", "CH" | "LI") | ("en", "NL") => BEFORE_SPACED,
        ("nl" | "fy", _) | ("pt", "BR") | ("es", "AR" | "CO" | "PE" | "PY" | "UY") => BEFORE_SPACED,
        ("es", "BO" | "CL" | "CR" | "EC" | "VE") | ("en", "ID" | "ZA") => BEFORE,
        ("es", _) if decimal_point == '.' => BEFORE,
        // English for a country with a decimal comma follows that country.
        ("en", _) if decimal_point == ',' => AFTER,
        ("pt", _) => AFTER,
        _ if LANGUAGES_WITH_SIGN_AFTER.split(' ').any(|listed| listed == language) => AFTER,
        _ => BEFORE,
    };
    // Letters need a space before the digits, and the point of `kr.` must not read as a decimal point.
    let is_word = symbol.ends_with(|c: char| c.is_alphanumeric() || c == '.');
    if pattern == BEFORE && is_word { BEFORE_SPACED } else { pattern }
}
