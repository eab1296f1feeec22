//! Finds what belongs to a column of prices: its quantity breaks, its reduced price, its currency, and what it is for.

use std::sync::LazyLock;

use galley_connectors::files::column_letter;
use galley_model::{Diagnostic, currency};
use regex::Regex;

use super::Pattern;
use super::column::{Column, is_amount, value_of};
use super::currency::CurrencySource;
use super::mapping::{Columns, Ref};
use super::prices::{Context, has_amounts, is_near, is_titled_price, listed, ratios, sign_of};
use super::titles::{Role, Title, is_unit, spaced};
use crate::options::{UNCLEAR_PRICE, Use};

const QUANTITY: &str = r"(\d{1,3}(?:[.,' ]\d{3})+|\d+)";
/// The words that say that a price is for pieces.
const PIECES: &str = "each ea unit units item piece pieces pc pcs pce stück stk st stck einheit unité pièce unidad ud uds \
    pezzo pz stuk szt ks me ve vpe pe";

/// The least quantity in a title such as `10+`, `ab 10`, `10-49` or `10 pcs`, in one of its groups. The last group is
/// that of `10 pcs`.
static BREAK: Pattern = LazyLock::new(|| {
    let from = r"\b(?:ab|from|de|dès|desde|da|vanaf|od|от|qty|min)\b\.?|>=|≥";
    let (up_to, pieces) = (r"(?:[-–] ?|to |bis |à )\d", PIECES.replace(' ', "|"));
    let forms = [
        format!("{QUANTITY} ?{up_to}"),
        format!(r"{QUANTITY} ?\+"),
        format!("(?:{from}) ?{QUANTITY}"),
        format!(r"{QUANTITY} ?(?:{pieces}|off)\b"),
    ];
    Regex::new(&format!("(?i){}", forms.join("|"))).ok()
});
/// What a price is for, in a title such as `Price per 100 m` or `€/kg`: the word before it, a number and a unit.
static PER: Pattern = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?i)(/|\b(?:per|for|für|je|pro|par|pour|por|za|le) )\s*{QUANTITY}? ?([\pL²³]+\d?\.?)?"
    ))
    .ok()
});

pub struct Price<'b> {
    pub amount: Ref<'b>,
    /// The column of reduced prices.
    pub sale: Option<Ref<'b>>,
    pub currency: CurrencySource<'b>,
    pub per: Option<Term<'b>>,
    pub min_quantity: Option<Term<'b>>,
}

/// A term of a price, which the title gives for all rows or a column for each.
pub enum Term<'b> {
    Fixed(String),
    Column(Ref<'b>),
    /// A quantity, and the column of its unit.
    WithUnit(Ref<'b>, Ref<'b>),
}

/// The main column of prices in one currency, and what is known around it.
pub struct Terms<'b, 'c> {
    pub main: Ref<'b>,
    /// Whether no other column has the prices in another currency.
    pub is_only_currency: bool,
    /// The column that tells which rows are those of one product.
    pub key: Option<Ref<'b>>,
    pub context: &'c Context<'c>,
}

impl<'b> Terms<'b, '_> {
    /// Takes the columns that belong to the main one, and returns a price for each quantity.
    pub fn prices(&self, columns: &mut Columns<'b>) -> Result<Vec<Price<'b>>, Diagnostic> {
        let (breaks, mut prices) = (breaks(columns, self.main), Vec::new());
        let has_breaks = breaks.len() > 1;
        // A lone `Price 100 pcs` is the price of a hundred, and no quantity break.
        let of_pack =
            BREAK.as_ref().and_then(|it| it.captures(&self.main.label)?.get(4)).filter(|_| !has_breaks);
        let of_title = per_in_title(self.main).or(of_pack.map(|it| digits(it.as_str())));
        for (amount, quantity) in breaks {
            let (amount, sale) = with_sale(columns, amount, has_breaks);
            sale.iter().try_for_each(|sale| self.check_reduction(columns, sale))?;
            let currency = self.currency(columns, amount, sale)?;
            let per = per(columns, amount).or(of_title.clone().map(Term::Fixed));
            let min_quantity = match quantity.filter(|_| of_pack.is_none()) {
                Some(quantity) => Some(Term::Fixed(quantity.to_string())),
                None => self.quantities(columns, amount).map(Term::Column),
            };
            if let Some(Term::Column(column) | Term::WithUnit(column, _)) = per {
                columns.take(column, "the quantity that the price is for");
            }
            if let Some(Term::Column(column)) = min_quantity {
                columns.take(column, "the quantity from which the price applies");
            }
            prices.push(Price { amount, sale, currency, per, min_quantity });
        }
        Ok(prices)
    }

    /// Refuses a reduced price whose title does not say whether it belongs to the price with tax or to that without.
    fn check_reduction(&self, columns: &Columns<'b>, sale: &Column) -> Result<(), Diagnostic> {
        let is_settled = columns.chosen(Use::Price).is_some() || sale.position == self.main.position;
        let Some(twin) = columns.all_that(|it| is_twin(it, self.main)).pop().filter(|_| !is_settled) else {
            return Ok(());
        };
        let words = |it: &Column| {
            Vec::from_iter(
                spaced(&it.label).to_lowercase().split([' ', '_', '(', ')', '.']).map(str::to_owned),
            )
        };
        if sale.title.fits(Role::Gross)
            || words(self.main).iter().any(|it| words(sale).contains(it) && !words(twin).contains(it))
        {
            return Ok(());
        }
        let message = format!("{} may reduce {}", sale.shown(), listed(&[self.main, twin]));
        let remedy = format!(
            "name the price that it reduces, as in `--column price={}`, or add `--column sale-price=none`",
            column_letter(twin.position)
        );
        Err(Diagnostic::error(UNCLEAR_PRICE, message, remedy))
    }

    fn currency(
        &self,
        columns: &mut Columns<'b>,
        amount: Ref<'b>,
        sale: Option<Ref<'b>>,
    ) -> Result<CurrencySource<'b>, Diagnostic> {
        // Beside `Price EUR` and `Price USD`, a column of currencies is about something else.
        let titled = companion(columns, amount, Role::Currency)
            .filter(|_| self.is_only_currency || amount.title.sign.is_none());
        let untitled =
            || beside(columns, amount, |it| it.title.role.is_none() && it.mostly(currency::is_sign));
        let codes = titled.or_else(untitled).map(|it| columns.take(it, "the price's currency"));
        let sign = [amount, self.main].into_iter().chain(sale).find_map(|it| it.title.sign.as_ref());
        let is_unnamed = self.context.options.currencies.is_empty() && sign_of(amount).is_none();
        let of_twin = columns
            .all
            .iter()
            .filter(|it| is_unnamed && is_twin(it, amount))
            .find_map(sign_of)
            .map(str::to_owned);
        CurrencySource::of(
            amount,
            sign.or(self.context.sign.as_ref()).or(of_twin.as_ref()),
            codes,
            &self.context.options.currencies,
        )
    }

    /// Finds the column of the quantities from which the prices apply. A bare `Quantity` or an unknown
    /// title has to look like one.
    fn quantities(&self, columns: &Columns<'b>, amount: &Column) -> Option<Ref<'b>> {
        let has_steps = |it: &Column| {
            self.key.is_some_and(|key| key.distinct < key.cells.len())
                && has_quantities(it)
                && it.is_full()
                && it.distinct > 1
                && it.values().any(|cell| cell == "1")
                && falls_with(it, amount)
        };
        let by_values = |it: &Column| {
            it.title.role.is_none()
                && has_steps(it)
                && self.key.is_some_and(|key| rises_within(key, it, amount))
        };
        companion(columns, amount, Role::MinQuantity)
            .or_else(|| columns.best(Role::Quantity, has_steps))
            .or_else(|| columns.all_that(by_values).pop())
    }
}

/// Whether two columns have the same price, one with tax and one without.
fn is_twin(column: &Column, price: &Column) -> bool {
    let has_other_rate = column.title.stem == price.title.stem && column.label.contains('%');
    column.title.is_price()
        && !column.is(Role::SalePrice)
        && (has_other_rate || column.title.fits(Role::Gross) != price.title.fits(Role::Gross))
        && is_near(column, price)
        && ratios(column, price).all(|ratio| (0.78..1.28).contains(&ratio))
        && column.position != price.position
}

/// Takes the columns that have the price of `main` for other quantities. Returns them and `main`, each with the least
/// quantity that its title names.
fn breaks<'b>(columns: &mut Columns<'b>, main: Ref<'b>) -> Vec<(Ref<'b>, Option<u64>)> {
    let steps = numbered_steps(columns, main);
    if !steps.is_empty() {
        let usage = |it: Ref| format!("the price from a quantity of {} on", it.title.number.unwrap_or(1));
        return steps.into_iter().map(|it| (columns.take(it, usage(it)), it.title.number)).collect();
    }
    let is_alike = |it: &Column| {
        (it.title.role == main.title.role || !it.title.is_price() || it.is(Role::Price))
            && (it.title.sign.is_none() || main.title.sign.is_none() || it.title.sign == main.title.sign)
            && it.title.fits(Role::Gross) == main.title.fits(Role::Gross)
    };
    let others = columns.all_that(|it| {
        is_alike(it)
            && (is_titled_price(it)
                || ((it.title.role.is_none() || (it.is(Role::Quantity) && !has_quantities(it)))
                    && has_amounts(it)
                    && is_near(it, main)
                    && quantity_in(it).is_some()))
    });
    // `Price 1, Price 10, Price 100` are quantities, while `Price 1, Price 2, Price 3` are not.
    let has_steps = main.title.number.is_none_or(|it| it == 1)
        && others.iter().all(|it| it.title.number.is_none_or(|it| it >= 5 && !(2001..2100).contains(&it)));
    let by_number = |it: &Column| {
        it.title.number.filter(|_| {
            has_steps
                && it.title.stem == main.title.stem
                && it.label.ends_with(char::is_numeric)
                && per_in_title(it).is_none()
        })
    };
    let mut found = vec![(main, quantity_in(main))];
    for other in others {
        let quantity = quantity_in(other).or_else(|| by_number(other));
        let has_own_column = columns.free.iter().any(|it| {
            (it.is(Role::MinQuantity) || it.is(Role::Quantity))
                && has_quantities(it)
                && it.title.number.is_some()
                && it.title.number == other.title.number
        });
        if has_own_column && other.title.number != main.title.number {
            found.push((columns.take(other, "a price from a certain quantity on"), None));
        } else if quantity.is_some() && found.iter().all(|it| it.1.unwrap_or(1) != quantity.unwrap_or(1)) {
            found.push((
                columns.take(other, format!("the price from a quantity of {} on", quantity.unwrap_or(1))),
                quantity,
            ));
        }
    }
    found
}

/// Finds the columns from `first` on whose titles end in rising numbers, such as 100, 250 and 500, over falling prices.
pub fn numbered_steps<'b>(columns: &Columns<'b>, first: Ref<'b>) -> Vec<Ref<'b>> {
    let quantity = |it: &Column| {
        let number = it.title.number.filter(|it| *it >= 5 && !(2001..2100).contains(it))?;
        let is_alike = it.title.stem == first.title.stem && it.title.sign == first.title.sign;
        (is_alike && it.label.ends_with(&number.to_string()) && per_in_title(it).is_none()).then_some(number)
    };
    let mut steps = vec![first];
    for next in columns.all_that(|it| it.position > first.position && has_amounts(it)) {
        let last = steps[steps.len() - 1];
        let rises = quantity(last).zip(quantity(next)).is_some_and(|(a, b)| a < b);
        if rises && ratios(next, last).all(|it| it <= 1.0) && ratios(next, last).any(|it| it < 1.0) {
            steps.push(next);
        }
    }
    if steps.len() > 1 { steps } else { Vec::new() }
}

/// Whether a column may have least quantities. One with a title such as `Qty 50+` has prices.
fn has_quantities(column: &Column) -> bool {
    column.has_whole_numbers() && !(column.label.contains(['+', '-', '–']) && quantity_in(column).is_some())
}

/// Whether each further row of a product has a greater quantity and a lower price.
fn rises_within(key: &Column, quantity: &Column, price: &Column) -> bool {
    let further = (1..key.cells.len())
        .filter(|row| key.cells[*row].is_empty() || key.cells[*row] == key.cells[row - 1]);
    let change = |it: &Column, row: usize| Some(value_of(&it.cells[row])? - value_of(&it.cells[row - 1])?);
    let is_step = |row| {
        change(quantity, row).zip(change(price, row)).is_some_and(|(more, dearer)| more > 1.0 && dearer < 0.0)
    };
    further.clone().count() > 1 && further.into_iter().all(is_step)
}

/// The least quantity that a column's title names.
pub fn quantity_in(column: &Column) -> Option<u64> {
    let groups = BREAK.as_ref()?.captures(&column.label)?;
    let number = groups.iter().skip(1).flatten().next()?;
    let is_of_pack = groups.get(4).is_some();
    let is_per = is_of_pack
        && PER
            .as_ref()?
            .captures(&column.label)
            .and_then(|it| it.get(2))
            .is_some_and(|it| it.start() == number.start());
    let quantity = digits(number.as_str()).parse().ok();
    quantity.filter(|it| !is_per && !(2001..2100).contains(it))
}

/// Pairs a price with the reduced or the former one. Returns the regular price, and the reduced one if there is any.
fn with_sale<'b>(columns: &mut Columns<'b>, price: Ref<'b>, has_breaks: bool) -> (Ref<'b>, Option<Ref<'b>>) {
    let is_alike = |it: &Column| {
        is_titled_price(it)
            && !has_breaks
            && (it.title.sign.is_none() || price.title.sign.is_none() || it.title.sign == price.title.sign)
            && it.title.fits(Role::Gross) == price.title.fits(Role::Gross)
    };
    if let Some(sale) = columns.choose(Use::SalePrice, |it| it.best(Role::SalePrice, is_alike)) {
        return (price, Some(sale));
    }
    // Where the current price is ever higher, the other column is last year's list and no reduction.
    let is_former = |it: &Column| is_alike(it) && ratios(it, price).all(|ratio| ratio >= 1.0);
    match columns.best(Role::FormerPrice, is_former) {
        Some(former) => (columns.take(former, "the former price"), Some(price)),
        None => (price, None),
    }
}

/// Finds the column of a role that belongs to a price: the one with the same number, or else one without a number.
fn companion<'b>(columns: &Columns<'b>, price: &Column, role: Role) -> Option<Ref<'b>> {
    let has_role = |it: &Column| {
        it.is(role) || (role == Role::MinQuantity && it.is(Role::Quantity) && it.title.number.is_some())
    };
    let is_usable = |it: &&Column| {
        has_role(it)
            && (role != Role::MinQuantity || has_quantities(it))
            && it.filled > 0
            && !columns.left_out.contains(&it.position)
    };
    let with = |number| {
        columns
            .all
            .iter()
            .filter(is_usable)
            .filter(|it| it.title.number == number)
            .min_by_key(|it| it.position.abs_diff(price.position))
    };
    with(price.title.number).or_else(|| with(None))
}

fn beside<'b>(columns: &Columns<'b>, price: &Column, test: impl Fn(&Column) -> bool) -> Option<Ref<'b>> {
    columns.all_that(|it| it.position.abs_diff(price.position) == 1 && test(it)).pop()
}

fn per<'b>(columns: &Columns<'b>, price: &Column) -> Option<Term<'b>> {
    let Some(column) = companion(columns, price, Role::Per) else {
        return per_in_title(price).map(Term::Fixed);
    };
    let unit = columns
        .best(Role::Unit, |it| !it.title.is_partial() && !it.mostly(is_amount))
        .filter(|_| column.mostly(is_amount));
    Some(unit.map_or(Term::Column(column), |unit| Term::WithUnit(column, unit)))
}

/// Whether the price falls wherever the quantity rises from 1 in the next row.
fn falls_with(quantity: &Column, price: &Column) -> bool {
    let rows =
        Vec::from_iter(quantity.cells.iter().zip(&price.cells).map(|(a, b)| value_of(a).zip(value_of(b))));
    let steps = rows.windows(2).filter_map(|pair| pair[0].zip(pair[1]));
    steps.filter(|(first, next)| first.0 == 1.0 && next.0 > 1.0).all(|(first, next)| next.1 <= first.1)
}

/// What a price is for, according to its title or the unit under it, unless that is one piece.
pub fn per_in_title(column: &Column) -> Option<String> {
    let mut texts = column.unit.iter().chain([&column.label]);
    let groups = texts.find_map(|it| PER.as_ref()?.captures(it))?;
    let [word, number, unit] = [1, 2, 3].map(|at| groups.get(at).map_or("", |it| it.as_str()));
    let is_piece = PIECES.split(' ').any(|piece| unit.trim_end_matches('.').to_lowercase() == piece);
    let is_unit_word = !unit.is_empty() && !currency::is_sign(unit) && Title::read(unit).role.is_none();
    // The number may instead start a quantity break, or be a year or a month.
    let starts_break = ["+", "-", "–"].iter().any(|sign| column.label.contains(&format!("{number}{sign}")));
    let is_usual = |count: &u64| {
        (count.is_multiple_of(5) || *count == 12 || (*count > 1 && is_unit(unit)))
            && !(2001..2100).contains(count)
    };
    match digits(number).parse().ok().filter(|count| is_usual(count) && !starts_break) {
        Some(count) if is_unit_word || is_piece => Some(format!("{count} {unit}")),
        Some(count) => Some(count.to_string()),
        None if is_piece || !is_unit_word => None,
        // In `Price / Canada` and `Price for dealers`, the last word is no unit.
        None => (is_unit(unit) || !["/", "for ", "für ", "pour "].contains(&word)).then(|| unit.to_owned()),
    }
}

fn digits(number: &str) -> String {
    number.replace(|c: char| !c.is_ascii_digit(), "")
}
