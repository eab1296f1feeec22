//! Says which two prices may stand together in an edition with `compare`.

use galley_model::settings::Comparison;
use galley_model::{Price, PriceBasis};

use super::basis;

/// Whether `other` may print beside `own`. Both hold for the least quantity of `own`.
pub fn is_comparable(kind: Comparison, own: &Price, other: &Price) -> bool {
    let [own_per, other_per] =
        [own, other].map(|price| price.terms.as_ref().and_then(|terms| terms.per.as_ref()));
    let has_like_basis = match (basis(own), basis(other)) {
        // These print with a remark that says what they are.
        (_, PriceBasis::Recommended) => true,
        // Tax alone must not look like a reduction.
        (PriceBasis::Net, PriceBasis::Gross) => kind == Comparison::Column,
        (own, other) => own == other,
    };
    own_per == other_per && has_like_basis && (kind == Comparison::Column || other.amount > own.amount)
}
