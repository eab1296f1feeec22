//! Takes a percentage off an amount, and rounds the result.

use galley_model::{Currency, Decimal, Discount, Rounding};

/// The steps from one amount to another.
#[derive(Clone, Copy, PartialEq)]
pub struct Calculation {
    /// The amount before rounding.
    pub exact: Decimal,
    pub rounding: Rounding,
    pub rounded: Decimal,
}

impl Calculation {
    /// Returns `None` if the result has more digits than an amount can have.
    pub fn of(rule: &Discount, start: Decimal, currency: &Currency) -> Option<Self> {
        let share = Decimal::ONE_HUNDRED.checked_sub(rule.percent)?.checked_mul(Decimal::new(1, 2))?;
        let exact = start.checked_mul(share)?.normalize();
        let decimals = currency.minor_units();
        // A rule serves every currency and every amount, but `.90` suits neither yen nor a washer for 3 cents.
        let suits = |rounding: &Rounding| {
            let (Rounding::Step(least) | Rounding::Ending(least)) = *rounding;
            let is_finer = least < Decimal::new(1, decimals);
            (exact >= least || is_finer) && (decimals > 0 || least.is_integer())
        };
        let rounding = rule.round.filter(suits).unwrap_or(Rounding::Step(Decimal::new(1, decimals)));
        let (below, above) = neighbors(exact, rounding)?;
        let nearest = if exact - below < above - exact { below } else { above };
        // Rounding must not turn a discount into a surcharge, nor a surcharge into a discount.
        let rounded = if rule.percent > Decimal::ZERO && nearest > start {
            below
        } else if rule.percent < Decimal::ZERO && nearest < start {
            above
        } else {
            nearest
        };
        Some(Self { exact, rounding, rounded })
    }
}

/// The greatest amount that `rounding` allows which is not above `exact`, and the next one after it.
fn neighbors(exact: Decimal, rounding: Rounding) -> Option<(Decimal, Decimal)> {
    let (first, distance) = match rounding {
        Rounding::Step(step) => (Decimal::ZERO, step),
        Rounding::Ending(ending) => {
            let mut powers = std::iter::successors(Some(Decimal::ONE), |it| it.checked_mul(Decimal::TEN));
            (ending, powers.find(|power| *power > ending)?)
        }
    };
    // An ending that is finer than the currency can be above the amount.
    if exact < first {
        return Some((Decimal::ZERO, first));
    }
    let below = exact - (exact - first).checked_rem(distance)?;
    Some((below, below.checked_add(distance)?))
}
