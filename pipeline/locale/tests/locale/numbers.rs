use galley_locale::NumberFormat;
use galley_model::Decimal;
use proptest::prelude::*;

fn format(language: &str, number: &str, places: Option<u32>) -> String {
    crate::visible(&NumberFormat::new(&language.parse().unwrap()).format(number.parse().unwrap(), places))
}

#[test]
fn separators_follow_the_language() {
    for (language, expected) in [
        ("en", "1,234 -1,234,567.80"),
        ("de", "1.234 -1.234.567,80"),
        ("fr", "1~234 -1~234~567,80"),
        ("es", "1234 -1.234.567,80"),
        ("es-MX", "1,234 -1,234,567.80"),
        ("ja", "1,234 -1,234,567.80"),
        ("en-IN", "1,234 -12,34,567.80"),
        ("sv", "1_234 −1_234_567,80"),
        ("qaa", "1,234 -1,234,567.80"),
    ] {
        assert_eq!(["1234", "-1234567.80"].map(|number| format(language, number, None)).join(" "), expected);
    }
}

#[test]
fn digits_are_always_0_to_9() {
    assert_eq!(["ar-EG", "bn", "fa"].map(|language| format(language, "120", None)), ["120"; 3]);
}

#[test]
fn rounding_is_half_away_from_zero() {
    for (number, places, expected) in [
        ("2.5", 0, "3"),
        ("-2.5", 0, "-3"),
        ("1.005", 2, "1.01"),
        ("999.95", 1, "1,000.0"),
        ("-0.004", 2, "0.00"),
        ("7", 3, "7.000"),
        ("79228162514264337593543950335", 1, "79,228,162,514,264,337,593,543,950,335.0"),
    ] {
        assert_eq!(format("en", number, Some(places)), expected);
    }
}

#[test]
fn every_digit_of_a_number_prints() {
    let german = NumberFormat::new(&"de".parse().unwrap());
    proptest!(crate::seeded(), |(digits in 1..1_i128 << 96, shift in 0..90, scale in 0..=28_u32)| {
        let number = Decimal::from_i128_with_scale(digits >> shift, scale);
        prop_assert_eq!(german.format(number, None).replace('.', "").replace(',', "."), number.to_string());
    });
}
