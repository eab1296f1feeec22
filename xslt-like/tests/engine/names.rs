//! The comparison of names.

use galley_xslt::same;

#[test]
fn strings_differ_wherever_a_byte_or_the_length_does() {
    for length in 0..20 {
        let text = "a".repeat(length);
        assert!(same(&text, &text.clone()) && !same(&text, &format!("{text}a")));
        for at in 0..length {
            assert!(!same(&text, &format!("{}b{}", &text[..at], &text[at + 1..])), "{at} of {length}");
        }
    }
}
