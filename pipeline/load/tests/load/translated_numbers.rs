//! The check that a translation has the numbers of its source.

use galley_load::translations::{Number, numbers_in};

fn agree(english: &str, german: &str) -> bool {
    Number::agree(&numbers_in(english, '.'), &numbers_in(german, ','))
}

#[test]
fn conventions_make_no_difference() {
    for (source, translation) in [
        ("1,250.5 kg at -20 °C", "bei −20 °C 1.250,5 kg"),
        ("2-8 °C", "2 bis 8 °C"),
        ("1000 ml", "1 000 ml"),
        ("<5 g in 1 L", "unter 5 Gramm in 1 l"),
        ("20 °C", "２０℃"),
        ("50 mm", "٥٠ مم"),
    ] {
        assert!(agree(source, translation), "{source}");
    }
}

#[test]
fn values_do() {
    for (source, translation) in [
        ("20 °C", "50 °C"),
        ("-20 °C", "20 °C"),
        ("1.5 m", "15 m"),
        ("10³", "10⁵"),
        ("5 g", "g"),
        ("1,500 mg", "1,500 mg"),
        ("5 mg", "5 g"),
        ("<5 %", ">5 %"),
    ] {
        assert!(!agree(source, translation), "{source}");
    }
}
