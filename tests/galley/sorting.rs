//! The order of the values in a table.

use galley_extract::leading_number;

#[test]
fn a_value_sorts_by_the_number_that_it_starts_with() {
    let cases = [("9.5 mm", "9.5"), ("≥99%", "99"), ("−20", "-20"), ("1,250 mL", "1250"), ("2,5 L", "2.5")];
    for (value, number) in cases {
        assert_eq!(leading_number(value), number.parse().ok(), "{value}");
    }
    assert_eq!(leading_number("XL"), None);
    assert_eq!(leading_number("-"), None);
}
