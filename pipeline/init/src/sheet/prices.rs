//! Decides which columns have the prices that print.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use galley_connectors::files::column_letter;
use galley_formats::{OwnSheet, size_order};
use galley_model::settings::DecimalMark;
use galley_model::{Currency, Diagnostic, Place, measure, quoted};
use galley_tabular::cell::amount;
use galley_tabular::cell::number::{self, Reading};
use regex::Regex;

use super::column::{Column, has_cents, is_amount, value_of};
use super::currency::is_price;
use super::held_back::is_rival;
use super::mapping::{Columns, Ref};
use super::table::Block;
use super::terms::{Price, Terms, numbered_steps, per_in_title, quantity_in};
use super::titles::Role;
use super::{Pattern, fits};
use crate::Options;
use crate::options::{UNCLEAR_PRICE, Use};

static AFTER_AMOUNT: Pattern = LazyLock::new(|| Regex::new(OwnSheet::AFTER_AMOUNT).ok());

/// What is known beyond a block's own cells.
pub struct Context<'a> {
    pub options: &'a Options,
    /// The currency's sign in a line such as "All prices in EUR".
    pub sign: Option<String>,
    /// The sheet, as diagnostics name it.
    pub source: String,
    /// Whether the sheet calls itself a price list for dealers.
    pub is_for_trade: bool,
}

#[derive(Default)]
pub struct Prices<'b> {
    pub entries: Vec<Price<'b>>,
    /// The columns that each have the price of one size or other variant. The only entry then reads them all.
    pub sizes: Vec<Ref<'b>>,
    pub are_sizes: bool,
    pub valid_from: Option<Ref<'b>>,
    pub valid_to: Option<Ref<'b>>,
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
    key: Option<Ref<'b>>,
    context: &Context,
) -> Result<Prices<'b>, Diagnostic> {
    let mut prices = Prices::default();
    let candidates = columns.all_that(is_titled_price);
    let mains = match columns.chosen(Use::Price) {
        Some(chosen) if are_variants(&chosen) => {
            prices.are_sizes = size_order(chosen.iter().map(|it| &it.label)).is_some();
            prices.sizes.clone_from(&chosen);
            vec![chosen[0]]
        }
        Some(chosen) => chosen,
        None if !candidates.is_empty() => {
            for_its_readers(one_for_each_currency(&candidates), columns, context)?
        }
        None => {
            // A column of prices that cannot be read must not leave the book without any.
            let is_unread =
                |it: &Column| it.title.is_price() && !it.title.fits(Role::Vague) && it.mostly(is_price);
            columns
                .all_that(is_unread)
                .iter()
                .try_for_each(|column| check_amounts(column, block, context))?;
            (prices.sizes, prices.are_sizes) = (sizes(columns), true);
            match prices.sizes.first().copied() {
                Some(first) if !numbered_steps(columns, first).is_empty() => {
                    prices.sizes.clear();
                    vec![first]
                }
                Some(first) => vec![first],
                None => Vec::from_iter(by_values(columns, context)?),
            }
        }
    };
    for column in mains.iter().chain(&prices.sizes) {
        columns.take(column, if prices.sizes.is_empty() { "the price" } else { "the price of a variant" });
    }
    for main in &mains {
        let terms = Terms { main, is_only_currency: mains.len() == 1, key, context };
        prices.entries.extend(terms.prices(columns)?);
    }
    if !mains.is_empty() {
        let mut take = |role, usage| columns.best(role, |_| true).map(|it| columns.take(it, usage));
        prices.valid_from = take(Role::ValidFrom, "the price's first day");
        prices.valid_to = take(Role::ValidTo, "the price's last day");
    } else if columns.chosen(Use::Price).is_none() {
        columns.checks.push("No column is taken for the price. `--column price=TITLE` names one.".to_owned());
    }
    prices.amounts().try_for_each(|column| check_amounts(column, block, context))?;
    leave_out_others(columns, mains.first().copied());
    Ok(prices)
}

/// Whether the user has named several prices, and nothing shows them to be in different currencies.
fn are_variants(chosen: &[Ref]) -> bool {
    chosen.len() > 1
        && chosen.iter().all(|it| {
            codes(it) == codes(chosen[0])
                && it.title.role == chosen[0].title.role
                && quantity_in(it).is_none()
        })
}

/// A list for dealers prints their price, and not the recommended one. Fails if their price looks private.
fn for_its_readers<'b>(
    mains: Vec<Ref<'b>>,
    columns: &Columns<'b>,
    context: &Context,
) -> Result<Vec<Ref<'b>>, Diagnostic> {
    let is_for_dealers = |it: &&Column| {
        (it.title.fits(Role::Trade) || it.is(Role::CustomerPrice))
            && (is_titled_price(it)
                || (it.title.is_private && has_amounts(it) && columns.left_out.contains(&it.position)))
            && !it.is_hidden
    };
    let dealers = Vec::from_iter(columns.all.iter().filter(is_for_dealers));
    if !context.is_for_trade || dealers.is_empty() || !mains.iter().all(|it| it.is(Role::RecommendedPrice)) {
        return Ok(mains);
    }
    let free = columns.all_that(|it| is_for_dealers(&it));
    if !free.is_empty() {
        return Ok(one_for_each_currency(&free));
    }
    let message =
        format!("the list is for dealers, so its price may be {} or {}", listed(&dealers), listed(&mains));
    Err(unclear(message, &dealers[..1], context))
}

fn without_unit(cell: &str) -> std::borrow::Cow<'_, str> {
    AFTER_AMOUNT.as_ref().map_or(cell.into(), |pattern| pattern.replace(cell, ""))
}

/// Whether the cells with digits are mostly amounts. The others say "on request" in some way.
pub fn has_amounts(column: &Column) -> bool {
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
            it.len() > 1 && measure::is_unit(it) && !has_signs(column) && per_in_title(column).is_none()
        });
    let is_break = quantity_in(column).is_some()
        && column.title.role.is_none_or(|it| it == Role::Quantity || it == Role::MinQuantity)
        && column.mostly(has_cents);
    let is_flag = column.values().all(|cell| matches!(cell, "0" | "1"));
    let is_named = column.title.is_price()
        || is_break
        || (column.title.role.is_none() && column.title.sign.is_some() && column.title.stem.len() <= 3);
    is_named && has_amounts(column) && !is_rate && !has_unit && (!is_flag || column.is(Role::Price))
}

/// Orders the price columns, the likeliest first. One that is mostly empty, or that has whole numbers under
/// an unusual title, comes last.
fn likelihood(column: &Column, candidates: &[Ref]) -> impl Ord + use<> {
    let is_break = |it: &Column| !it.title.is_price() && quantity_in(it).is_some_and(|it| it > 1);
    let role = match column.title.role {
        // Titles such as `10+` continue the price before them.
        _ if !is_break(column)
            && candidates.iter().any(|it| it.position == column.position + 1 && is_break(it)) =>
        {
            None
        }
        Some(role) if column.title.is_price() => Some(role),
        // An abbreviation that Galley does not know may stand for a cost.
        None if !column.title.stem.is_empty() && quantity_in(column).is_none() => Some(Role::CustomerPrice),
        _ => Some(Role::Price),
    };
    let role = Role::PRICES.iter().position(|it| Some(*it) == role);
    // A shop stores `23.900000`, and shows its customers the price beside it.
    let is_stored =
        column.mostly(|cell| cell.split_once('.').is_some_and(|(_, it)| it.len() == 6 && it.ends_with("00")));
    // Of `Price 2026` and `Price 2027`, the later one holds.
    let year = column.title.number.filter(|it| (2000..2100).contains(it));
    let is_per_measure = per_in_title(column).is_some() || column.title.stem.contains("grundpreis");
    let is_doubtful = column.title.fits(Role::Vague) && !has_signs(column);
    let is_unlike_money =
        column.title.is_partial() && !has_signs(column) && !column.values().any(|it| it.contains(['.', ',']));
    let has_tax = column.title.fits(Role::Gross);
    (
        !column.is_full() || is_unlike_money,
        role,
        std::cmp::Reverse(year),
        is_doubtful || is_stored,
        has_tax,
        is_per_measure,
        column.position,
    )
}

/// The currency's sign in a column's title or amounts.
pub fn sign_of<'c>(column: &'c Column) -> Option<&'c str> {
    column.title.sign.as_deref().or_else(|| column.values().find_map(super::currency::sign_in))
}

fn codes(column: &Column) -> Option<BTreeSet<&'static str>> {
    sign_of(column).map(|sign| galley_model::currency::codes_of(sign).collect())
}

/// Chooses the likeliest price, and those that have a title of the same kind in other currencies.
fn one_for_each_currency<'b>(candidates: &[Ref<'b>]) -> Vec<Ref<'b>> {
    let mut sorted = candidates.to_vec();
    sorted.sort_by_cached_key(|it| likelihood(it, candidates));
    let mut mains: Vec<Ref> = Vec::new();
    for column in sorted {
        let is_other = |main: &Ref| {
            codes(main)
                .zip(codes(column))
                .is_some_and(|(a, b)| a != b && (a.is_disjoint(&b) || a.len() == b.len()))
        };
        let is_alike = mains.first().is_none_or(|first| match column.title.role {
            None => column.title.stem.is_empty() || column.title.stem == first.title.stem,
            role => role == first.title.role,
        });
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
    Err(unclear(message, if likely.is_empty() { &private[..1] } else { &likely }, context))
}

fn unclear(message: String, likely: &[Ref], context: &Context) -> Diagnostic {
    let flags =
        Vec::from_iter(likely.iter().map(|it| format!("--column price={}", column_letter(it.position))));
    let mut remedy =
        format!("name the column that is to print, as in `{}`, or add `--column price=none`", flags[0]);
    if are_variants(likely) {
        remedy
            .push_str(&format!("; if each has the price of a variant, name them all: `{}`", flags.join(" ")));
    }
    Diagnostic::error(UNCLEAR_PRICE, message, remedy).at(Place::file(&context.source))
}

pub fn listed(columns: &[Ref]) -> String {
    let each = columns.iter().map(|it| format!("{} in column {}", it.shown(), column_letter(it.position)));
    Vec::from_iter(each).join(" or ")
}

/// Divides each amount of a column by that of another in the same row.
pub fn ratios<'c>(column: &'c Column, base: &'c Column) -> impl Iterator<Item = f64> + 'c {
    let value = |cell: &str| value_of(cell).filter(|it| *it > 0.0);
    column.cells.iter().zip(&base.cells).take(2000).filter_map(move |(a, b)| Some(value(a)? / value(b)?))
}

/// Whether a column's numbers rise and fall with the price, as those of another price list do.
pub fn is_near(column: &Column, price: &Column) -> bool {
    let ratios = Vec::from_iter(ratios(column, price));
    let (least, most) =
        ratios.iter().fold((f64::MAX, 0.0), |(least, most): (f64, f64), it| (least.min(*it), most.max(*it)));
    !ratios.is_empty() && least > 0.2 && most < 4.0 && most < least * 1.7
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
fn leave_out_others<'b>(columns: &mut Columns<'b>, main: Option<Ref<'b>>) {
    // Numbers without cents are money if they follow prices that differ widely.
    let varies = main.is_some_and(|main| {
        let values = || main.values().filter_map(value_of).filter(|it| *it > 0.0);
        values().fold(0.0, f64::max) > 3.0 * values().fold(f64::MAX, f64::min)
    });
    let is_money = |it: &Column| {
        let looks_so = main.is_some_and(|main| {
            let follows = it.filled > 2 && is_near(it, main);
            let has_cents = it.share(has_cents) >= 0.5;
            it.is_unknown()
                && ((has_cents && (main.title.role.is_none() || follows))
                    || (follows && varies && (main.title.role.is_none() || it.filled > 4)))
        });
        !it.is(Role::Safety)
            && !it.is(Role::Surcharge)
            && (is_titled_price(it) || (has_amounts(it) && (has_signs(it) || looks_so)))
    };
    columns.other_amounts = columns.all_that(|it| is_money(it) && !it.is(Role::Commercial));
    let is_of_same_kind =
        |it: &Column| main.is_some_and(|main| main.title.role == it.title.role && it.title.is_price());
    let others = Vec::from_iter(
        columns.other_amounts.iter().copied().filter(|it| is_rival(it) || is_of_same_kind(it)),
    );
    if let (Some(main), [other, ..], None) = (main, &others[..], columns.chosen(Use::Price)) {
        let letter = column_letter(other.position);
        let is_reduction =
            other.filled < main.filled && ratios(other, main).all(|it| (0.3..1.0).contains(&it));
        let remedy = match is_reduction {
            true => format!("If {} has reduced prices, add `--column sale-price={letter}`.", other.shown()),
            false => format!("`--column price={letter}` changes that."),
        };
        let (main, others) = (listed(&[main]), listed(&others[..others.len().min(3)]));
        columns.checks.push(format!("The price is {main}, and not {others}. {remedy}"));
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
