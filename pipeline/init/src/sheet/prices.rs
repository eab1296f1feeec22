//! Decides which columns have the prices that print, and what each is for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use galley_connectors::files::column_letter;
use galley_formats::{OwnSheet, size_order};
use galley_model::settings::DecimalMark;
use galley_model::{Currency, Diagnostic, Place, measure, quoted};
use galley_tabular::cell::amount;
use galley_tabular::cell::number::{self, Reading};
use regex::Regex;

use super::column::{Column, has_cents, is_amount};
use super::currency::{CurrencySource, is_price};
use super::mapping::{Columns, Ref};
use super::table::Block;
use super::titles::{Role, is_unit};
use super::{Pattern, fits};
use crate::Options;
use crate::options::{UNCLEAR_PRICE, Use};

/// The least quantity in a title such as `10+`, `ab 10`, `10-49` or `10 pcs`, in one of its groups.
static BREAK: Pattern = LazyLock::new(|| {
    let (number, from) =
        (r"(\d{1,3}(?:[.,' ]\d{3})+|\d+)", r"\b(?:ab|from|de|dès|desde|da|vanaf|od|от|qty|min)\b\.?|>=|≥");
    let pieces = r"(?:pcs|pieces|units|stk|st|stück|pz|uds|szt|off)\b";
    Regex::new(&format!(
        r"(?i){number} ?(?:[-–] ?\d|to \d|bis \d|à \d)|{number} ?\+|(?:{from}) ?{number}|{number} ?{pieces}"
    ))
    .ok()
});
/// What a price is for, in a title such as `Price per 100 m` or `€/kg`.
static PER: Pattern = LazyLock::new(|| {
    Regex::new(r"(?i)(/|\b(?:per|je|pro|par|por|za|pour|le) )\s*(\d[\d.,]*)? ?([\pL²³]+\d?\.?)?").ok()
});
static AFTER_AMOUNT: Pattern = LazyLock::new(|| Regex::new(OwnSheet::AFTER_AMOUNT).ok());
/// The words that say that a price is for one piece.
const PIECES: &str = "each ea unit item piece pc pce stück stk st stck einheit unité pièce unidad ud pezzo pz stuk szt ks me ve vpe pe";

/// What is known beyond a block's own cells.
pub struct Context<'a> {
    pub options: &'a Options,
    /// The currency's sign in a line such as "All prices in EUR".
    pub sign: Option<String>,
    /// The sheet, as diagnostics name it.
    pub source: String,
}

#[derive(Default)]
pub struct Prices<'b> {
    pub entries: Vec<Price<'b>>,
    /// The columns that each have the price of one size. The only entry then reads them all.
    pub sizes: Vec<Ref<'b>>,
    pub valid_from: Option<Ref<'b>>,
    pub valid_to: Option<Ref<'b>>,
}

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

impl<'b> Prices<'b> {
    /// The columns that hold amounts.
    pub fn amounts(&self) -> impl Iterator<Item = Ref<'b>> {
        self.entries
            .iter()
            .flat_map(|it| [it.amount].into_iter().chain(it.sale))
            .chain(self.sizes.iter().copied())
    }
}

pub fn find<'b>(
    columns: &mut Columns<'b>,
    block: &Block,
    keys: [Option<Ref<'b>>; 2],
    context: &Context,
) -> Result<Prices<'b>, Diagnostic> {
    let candidates = columns.all_that(is_titled_price);
    let mut prices = Prices::default();
    let mains = match columns.chosen(Use::Price) {
        Some(chosen) => chosen,
        None if !candidates.is_empty() => one_for_each_currency(&candidates),
        None => {
            // A column of prices that cannot be read must not leave the book without any.
            let unread = columns
                .all_that(|it| it.title.is_price() && !it.title.fits(Role::Vague) && it.mostly(is_price));
            unread.iter().try_for_each(|column| check_amounts(column, block, context))?;
            prices.sizes = sizes(columns);
            prices
                .sizes
                .first()
                .copied()
                .map_or_else(|| by_values(columns, context), |first| Ok(Some(first)))?
                .into_iter()
                .collect()
        }
    };
    for column in mains.iter().chain(&prices.sizes) {
        columns.take(column, if prices.sizes.is_empty() { "the price" } else { "the price of a size" });
    }
    let has_repeats = keys.into_iter().flatten().next().is_some_and(|key| key.distinct < key.cells.len());
    for main in &mains {
        let breaks = breaks(columns, main);
        let is_one_of_several = breaks.len() > 1;
        for (amount, quantity) in breaks {
            let (amount, sale) = with_sale(columns, amount, is_one_of_several);
            let codes = companion(columns, amount, Role::Currency)
                .filter(|_| mains.len() == 1 || amount.title.sign.is_none());
            let codes = codes.or_else(|| {
                beside(columns, amount, |it| it.mostly(galley_model::currency::is_sign))
                    .filter(|it| it.title.role.is_none())
            });
            let sign = amount
                .title
                .sign
                .as_ref()
                .or(main.title.sign.as_ref())
                .or(sale.and_then(|it| it.title.sign.as_ref()));
            let currency = CurrencySource::of(
                amount,
                sign.or(context.sign.as_ref()),
                codes,
                &context.options.currencies,
            )?;
            let per = per(columns, amount, quantity.is_some())
                .or_else(|| per_in_title(main, true).map(Term::Fixed));
            let min_quantity = quantity.map(|it| Term::Fixed(it.to_string())).or_else(|| {
                let bare = || {
                    columns.best(Role::Quantity, |it| {
                        has_repeats
                            && it.values().any(|cell| cell == "1")
                            && it.distinct > 1
                            && it.is_full()
                            && falls_with(it, amount)
                    })
                };
                companion(columns, amount, Role::MinQuantity).or_else(bare).map(Term::Column)
            });
            codes.map(|it| columns.take(it, "the price's currency"));
            for (term, usage) in [
                (&per, "the quantity that the price is for"),
                (&min_quantity, "the quantity from which the price applies"),
            ] {
                if let Some(Term::Column(column) | Term::WithUnit(column, _)) = term {
                    columns.take(column, usage);
                }
            }
            prices.entries.push(Price { amount, sale, currency, per, min_quantity });
        }
    }
    let has_prices = !prices.entries.is_empty();
    if !has_prices && columns.chosen(Use::Price).is_none() {
        columns.checks.push("No column is taken for the price. `--column price=TITLE` names one.".to_owned());
    }
    prices.valid_from =
        columns.best(Role::ValidFrom, |_| has_prices).map(|it| columns.take(it, "the price's first day"));
    prices.valid_to =
        columns.best(Role::ValidTo, |_| has_prices).map(|it| columns.take(it, "the price's last day"));
    prices.amounts().try_for_each(|column| check_amounts(column, block, context))?;
    leave_out_others(columns, mains.first().copied());
    Ok(prices)
}

fn without_unit(cell: &str) -> std::borrow::Cow<'_, str> {
    AFTER_AMOUNT.as_ref().map_or(cell.into(), |pattern| pattern.replace(cell, ""))
}

/// Whether the cells with digits are mostly amounts. The others say "on request" in some way.
fn has_amounts(column: &Column) -> bool {
    let with_digits = column.share(is_price);
    with_digits > 0.0
        && column.share(|cell| is_price(cell) && is_amount(&without_unit(cell))) * 2.0 >= with_digits
}

fn has_signs(column: &Column) -> bool {
    column.title.sign.is_some() || column.share(|cell| amount::has_sign(&without_unit(cell))) >= 0.5
}

pub fn is_titled_price(column: &Column) -> bool {
    let is_rate = column.share(|cell| cell.ends_with('%')) > 0.0
        || column.label.ends_with('%') && !column.label.contains(char::is_numeric);
    // `Net` and `Gross` may be weights.
    let has_unit = column
        .unit
        .as_deref()
        .or(column.label.rsplit(['(', '[', ' ']).next().map(|it| it.trim_end_matches([')', ']'])))
        .is_some_and(|it| {
            it.len() > 1
                && measure::is_unit(it)
                && !has_signs(column)
                && per_in_title(column, false).is_none()
        });
    let is_break = quantity_in(column).is_some()
        && column.title.role.is_none_or(|it| it == Role::Quantity || it == Role::MinQuantity)
        && column.mostly(has_cents);
    let is_flag = column.values().all(|cell| matches!(cell, "0" | "1"));
    let is_named = column.title.is_price()
        || is_break
        || (column.title.role.is_none() && column.title.sign.is_some() && column.title.stem.len() <= 3);
    is_named && has_amounts(column) && !is_rate && !has_unit && !(is_flag && !column.is(Role::Price))
}

/// Orders the price columns, the likeliest first. One that is mostly empty, or that has whole numbers under
/// an unusual title, comes last.
fn likelihood(column: &Column) -> impl Ord + use<> {
    let role = Role::PRICES.iter().position(|role| column.is(*role)).unwrap_or(2);
    // Of `Price 2026` and `Price 2027`, the later one holds.
    let year = column.title.number.filter(|it| (2000..2100).contains(it));
    let is_per_measure = per_in_title(column, false).is_some() || column.title.stem.contains("grundpreis");
    let is_doubtful = column.title.fits(Role::Vague) && !has_signs(column);
    let is_unlike_money =
        column.title.is_partial() && !has_signs(column) && !column.values().any(|it| it.contains(['.', ',']));
    let has_tax = column.title.fits(Role::Gross);
    (
        !column.is_full() || is_unlike_money,
        role,
        std::cmp::Reverse(year),
        is_doubtful,
        has_tax,
        is_per_measure,
        column.position,
    )
}

fn one_for_each_currency<'b>(candidates: &[Ref<'b>]) -> Vec<Ref<'b>> {
    let mut sorted = candidates.to_vec();
    sorted.sort_by_key(|it| likelihood(it));
    let codes = |column: &Column| {
        let sign =
            column.title.sign.as_deref().or_else(|| column.values().find_map(super::currency::sign_in));
        sign.map(|sign| BTreeSet::from_iter(galley_model::currency::codes_of(sign)))
    };
    let mut mains: Vec<Ref> = Vec::new();
    for column in sorted {
        let is_other = |main: &Ref| {
            codes(main)
                .zip(codes(column))
                .is_some_and(|(a, b)| a != b && (a.is_disjoint(&b) || a.len() == b.len()))
        };
        let is_alike = mains
            .first()
            .is_none_or(|first| first.title.role == column.title.role || column.title.role.is_none());
        if is_alike && mains.iter().all(is_other) {
            mains.push(column);
        }
    }
    mains
}

/// Finds columns of amounts whose titles are sizes, as `S`, `M` and `L` or `250 ml` and `500 ml` are.
fn sizes<'b>(columns: &Columns<'b>) -> Vec<Ref<'b>> {
    let amounts = columns
        .all_that(|it| has_amounts(it) && (has_signs(it) || it.share(has_cents) * 2.0 > it.share(is_price)));
    let letters = size_order(amounts.iter().map(|it| &it.label)).unwrap_or_default();
    let is_size = |it: &&Column| {
        letters.contains(&it.label) || is_amount(&it.label) || measure::numbers(&it.label).is_some()
    };
    let sizes = Vec::from_iter(amounts.into_iter().filter(is_size));
    if sizes.len() > 1 { sizes } else { Vec::new() }
}

/// Finds the price where no title names one. Fails if that would be a guess between several columns.
fn by_values<'b>(columns: &mut Columns<'b>, context: &Context) -> Result<Option<Ref<'b>>, Diagnostic> {
    let numbers = columns.all_that(|it| {
        (it.is_unknown() || (it.title.role.is_none() && has_signs(it)))
            && has_amounts(it)
            && !it.counts_rows()
            && it.share(is_price) >= 0.5
    });
    let signed = Vec::from_iter(numbers.iter().copied().filter(|it| has_signs(it)));
    let with_cents =
        Vec::from_iter(numbers.iter().copied().filter(|it| it.share(has_cents) >= it.share(is_price) * 0.9));
    let is_held = |it: &&Column| {
        let is_cost = it.title.is_private && (it.title.is_price() || it.mostly(has_cents));
        (is_cost || it.title.fits(Role::Price) || has_signs(it)) && !it.is_hidden && has_amounts(it)
    };
    let private = Vec::from_iter(columns.all.iter().filter(is_held));
    let is_understood =
        columns.all.iter().filter(|it| it.title.role.is_some()).count() * 2 > columns.all.len();
    let expects_prices = !context.options.currencies.is_empty() || context.sign.is_some();
    let likely = match [signed, with_cents].into_iter().find(|it| !it.is_empty()) {
        Some(likely) => likely,
        None if private.is_empty() && (expects_prices || !is_understood) => numbers,
        None => Vec::new(),
    };
    let message = match likely[..] {
        [only] if expects_prices || has_signs(only) || only.mostly(has_cents) => {
            columns.checks.push(format!("{} is taken for the price by its values.", only.shown()));
            return Ok(Some(only));
        }
        [] if private.is_empty() => return Ok(None),
        [] => format!("the only amounts may be totals, or what the seller pays: {}", listed(&private)),
        _ => format!("no title says which column has the price, which may be {}", listed(&likely)),
    };
    let example = likely.first().or(private.first()).map(|it| column_letter(it.position)).unwrap_or_default();
    let remedy = format!(
        "name the column that is to print, as in `--column price={example}`, or add `--column price=none`"
    );
    Err(Diagnostic::error(UNCLEAR_PRICE, message, remedy).at(Place::file(&context.source)))
}

fn listed(columns: &[Ref]) -> String {
    let each = columns.iter().map(|it| format!("{} in column {}", it.shown(), column_letter(it.position)));
    Vec::from_iter(each).join(" or ")
}

/// The least quantity that a column's title names.
fn quantity_in(column: &Column) -> Option<u64> {
    let groups = BREAK.as_ref()?.captures(&column.label)?;
    let number = groups.iter().skip(1).flatten().next()?;
    let is_per = PER
        .as_ref()?
        .captures(&column.label)
        .and_then(|it| it.get(2))
        .is_some_and(|it| it.start() == number.start());
    let quantity = number.as_str().replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    quantity.filter(|it| !is_per && !(2001..2100).contains(it))
}

/// Takes the columns that have the price of `main` for other quantities. Returns them and `main`, each with the least
/// quantity that its title names.
fn breaks<'b>(columns: &mut Columns<'b>, main: Ref<'b>) -> Vec<(Ref<'b>, Option<u64>)> {
    let is_alike = |it: &Column| {
        (it.title.role == main.title.role || !it.title.is_price() || it.is(Role::Price))
            && (it.title.sign.is_none() || main.title.sign.is_none() || it.title.sign == main.title.sign)
            && it.title.fits(Role::Gross) == main.title.fits(Role::Gross)
    };
    let others = columns.all_that(|it| {
        is_alike(it)
            && (is_titled_price(it)
                || (it.title.role.is_none()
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
                && per_in_title(it, false).is_none()
        })
    };
    let mut found = vec![(main, quantity_in(main))];
    for other in others {
        let quantity = quantity_in(other).or_else(|| by_number(other));
        let has_own_column = columns.free.iter().any(|it| {
            (it.is(Role::MinQuantity) || it.is(Role::Quantity))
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
    let is_usable = |it: &&Column| has_role(it) && it.filled > 0 && !columns.left_out.contains(&it.position);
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

fn per<'b>(columns: &Columns<'b>, price: &Column, is_break: bool) -> Option<Term<'b>> {
    let Some(column) = companion(columns, price, Role::Per) else {
        return per_in_title(price, is_break).map(Term::Fixed);
    };
    let unit = columns
        .best(Role::Unit, |it| !it.title.is_partial() && !it.mostly(is_amount))
        .filter(|_| column.mostly(is_amount));
    Some(unit.map_or(Term::Column(column), |unit| Term::WithUnit(column, unit)))
}

/// What a price is for, according to its title or the unit under it, unless that is one piece.
fn per_in_title(column: &Column, is_break: bool) -> Option<String> {
    let groups = [column.unit.as_deref(), Some(&column.label)]
        .into_iter()
        .flatten()
        .find_map(|it| PER.as_ref()?.captures(it))?;
    let [word, number, unit] = [1, 2, 3].map(|at| groups.get(at).map_or("", |it| it.as_str()));
    let is_piece = PIECES.split(' ').any(|piece| unit.trim_end_matches('.').to_lowercase() == piece);
    let is_range = is_break && column.label.contains(&format!("{number}+"));
    let number = number.replace(['.', ','], "");
    let is_count = !number.is_empty()
        && number != "1"
        && !is_range
        && number.parse().is_ok_and(|it: u64| it.is_multiple_of(5) || it == 12 || is_unit(unit))
        && !number.starts_with("20") | (number.len() != 4);
    let is_word = !unit.is_empty()
        && !galley_model::currency::is_sign(unit)
        && super::titles::Title::read(unit).role.is_none();
    match (is_count, is_word) {
        (true, true) => Some(format!(
            "{} {unit}",
            groups.get(2).map_or("", |it| it.as_str()).replace(".000", "000").replace(",000", "000")
        )),
        (true, false) if is_piece => Some(format!("{number} {unit}")),
        (true, false) => Some(number),
        (false, true) if !is_piece && (word != "/" || is_unit(unit)) => Some(unit.to_owned()),
        _ => None,
    }
}

/// Divides each amount of a column by that of another in the same row.
fn ratios<'c>(column: &'c Column, base: &'c Column) -> impl Iterator<Item = f64> + 'c {
    let value = |cell: &str| amount::unambiguous_value(cell)?.parse::<f64>().ok().filter(|it| *it > 0.0);
    column.cells.iter().zip(&base.cells).take(2000).filter_map(move |(a, b)| Some(value(a)? / value(b)?))
}

/// Whether a column's numbers rise and fall with the price, as those of another price list do.
fn is_near(column: &Column, price: &Column) -> bool {
    let ratios = Vec::from_iter(ratios(column, price));
    let (least, most) =
        ratios.iter().fold((f64::MAX, 0.0), |(least, most): (f64, f64), it| (least.min(*it), most.max(*it)));
    !ratios.is_empty() && least > 0.2 && most < 4.0 && most < least * 1.7
}

/// Whether the price falls wherever the quantity rises from 1 in the next row.
fn falls_with(quantity: &Column, price: &Column) -> bool {
    let value = |cell: &str| amount::unambiguous_value(cell).and_then(|it| it.parse::<f64>().ok());
    let rows = Vec::from_iter(quantity.cells.iter().zip(&price.cells).map(|(a, b)| value(a).zip(value(b))));
    let steps = rows.windows(2).filter_map(|pair| pair[0].zip(pair[1]));
    steps.filter(|(first, next)| first.0 == 1.0 && next.0 > 1.0).all(|(first, next)| next.1 <= first.1)
}

/// Refuses a cell that has digits but is no amount, since any reading of it may be wrong.
fn check_amounts(column: &Column, block: &Block, context: &Context) -> Result<(), Diagnostic> {
    static NEGATIVE: Pattern = LazyLock::new(|| Regex::new(r"^[^\d]*[-−] ?\d").ok());
    let is_faulty = |cell: &str| is_price(cell) && (!is_amount(&without_unit(cell)) || fits(&NEGATIVE, cell));
    let Some((cell, row)) = column.cells.iter().zip(&block.rows).find(|(cell, _)| is_faulty(cell)) else {
        return Ok(());
    };
    let remedy = "write one amount, or words without digits for a price on request";
    let problem = Diagnostic::error("invalid-value", format!("{} is not a price", quoted(cell)), remedy);
    Err(problem.at(Place::row(&context.source, row.line)).in_field(&column.name))
}

/// Leaves out all other amounts of money, since as facts they would print in every edition, and may be private.
fn leave_out_others(columns: &mut Columns, main: Option<Ref>) {
    let is_money = |it: &Column| {
        let looks_so = main.is_some_and(|main| {
            it.is_unknown()
                && it.share(has_cents) >= 0.5
                && (main.title.role.is_none() || (it.filled > 2 && is_near(it, main)))
        });
        !it.is(Role::Safety) && (is_titled_price(it) || (has_amounts(it) && (has_signs(it) || looks_so)))
    };
    let others = columns.all_that(|it| is_money(it) && !it.is(Role::Commercial));
    if let (Some(main), [other, ..], None) = (main, &others[..], columns.chosen(Use::Price)) {
        let (main, letter) = (listed(&[main]), column_letter(other.position));
        let others = listed(&others[..others.len().min(3)]);
        columns
            .checks
            .push(format!("The price is {main}, and not {others}. `--column price={letter}` changes that."));
    }
    columns.leave_out("it has other amounts than the price", is_money);
}

/// The currencies that a block's prices are in.
pub fn currencies(prices: &Prices) -> BTreeSet<Currency> {
    prices.entries.iter().flat_map(|it| it.currency.currencies()).cloned().collect()
}

/// The decimal mark that the currency tells, where amounts such as `1,200` do not: yen have no decimals, and whoever
/// writes `$1,200` means thousands.
pub fn customary_mark(prices: &Prices) -> Option<DecimalMark> {
    let are_whole = currencies(prices).iter().all(|it| it.usual_decimals() == 0);
    let is_doubtful = |cell: &&str| matches!(number::read(amount::split(cell).0), Reading::Ambiguous { .. });
    let doubtful = prices.amounts().flat_map(Column::values).find(is_doubtful)?;
    match amount::split(doubtful).0.contains(',') {
        true => (are_whole || doubtful.starts_with(['$', '£'])).then_some(DecimalMark::Point),
        false => are_whole.then_some(DecimalMark::Comma),
    }
}
