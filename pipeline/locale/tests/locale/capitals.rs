use galley_locale::{Capitals, Case, change_case};

fn capitals(language: &str, text: &str) -> String {
    Capitals::new(text, &language.parse().unwrap()).of(0..text.len())
}

#[test]
fn each_language_has_its_own_capitals() {
    assert_eq!(capitals("tr", "ince ışık"), "İNCE IŞIK");
    assert_eq!(capitals("el", "Εργαλεία κήπου"), "ΕΡΓΑΛΕΙΑ ΚΗΠΟΥ");
    assert_eq!(capitals("de", "Maßband für Öl"), "MASSBAND FÜR ÖL");
    assert_eq!(change_case("IŞIK İÇİN", Case::Lower, &"tr".parse().unwrap()), "ışık için");
}

#[test]
fn units_codes_formulas_and_addresses_keep_their_case() {
    for (text, expected) in [
        ("Laser, 5 mW or 10mW, at 3 m/s", "LASER, 5 mW OR 10mW, AT 3 m/s"),
        ("Length (mm) in mg/l", "LENGTH (mm) IN mg/l"),
        ("Danger: H360Fd", "DANGER: H360Fd"),
        ("NaCl and Co2O3 at pH 7", "NaCl AND Co2O3 AT pH 7"),
        ("n-Butanol, α-Pinene, 2-Butanol", "n-BUTANOL, α-PINENE, 2-BUTANOL"),
        ("3-piece set ab-12 MH01-XS-Black", "3-PIECE SET ab-12 MH01-XS-Black"),
        ("see www.example.com/a", "SEE www.example.com/a"),
    ] {
        assert_eq!(capitals("en", text), expected);
    }
}

#[test]
fn a_part_is_judged_by_the_whole_text() {
    let language = "en".parse().unwrap();
    let capitals = Capitals::new("salt Na2Co here", &language);
    assert_eq!([0..7, 7..8, 8..15].map(|part| capitals.of(part)), ["SALT Na", "2", "Co HERE"]);
}
