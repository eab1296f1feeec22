//! Exact decimals in SQL.

use galley_query::decimal::{ExactDecimal, collate};

use galley_model::Decimal;

#[test]
fn numbers_sort_by_value_before_all_other_text() {
    let sorted = ["-10", "-9.5", "-.5", "0", "1.0e-05", ".25", "9", "10", "", "+1", "0017", "1.", "n/a"];
    for (i, a) in sorted.iter().enumerate() {
        for (j, b) in sorted.iter().enumerate() {
            assert_eq!(collate(a, b), i.cmp(&j), "{a} {b}");
        }
    }
    assert!(collate("-0.00", ".0").is_eq() && collate("2.50", "2.5").is_eq());
}

#[test]
fn arithmetic_agrees_with_another_library() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| Decimal::new(random.i64(-9999..9999), random.u32(0..4)));
        let [x, y] = [a, b].map(|number| ExactDecimal::parse(&number.to_string()).unwrap());
        let value = |exact: Option<ExactDecimal>| exact.map(|it| it.to_string().parse::<Decimal>().unwrap());
        assert_eq!([x.plus(y), x.minus(y), x.times(y)].map(value), [a + b, a - b, a * b].map(Some));
        let half_up = |it: Decimal| {
            ((it.abs() * Decimal::ONE_HUNDRED + Decimal::new(5, 1)).floor(), it.is_sign_negative())
        };
        let quotient = a
            .checked_div(b)
            .map(half_up)
            .map(|(cents, is_negative)| if is_negative { -cents } else { cents });
        assert_eq!(value(x.divided(y, 2)), quotient.map(|cents| cents / Decimal::ONE_HUNDRED), "{a} / {b}");
        assert_eq!(collate(&a.to_string(), &b.to_string()), a.cmp(&b));
    }
}
