//! Finds the columns that must not print although their titles do not say so, and the warnings in columns that are
//! left out.
//!
//! A margin gives the cost away in any language. It is known by its arithmetic, or by standing among the prices.

use std::sync::LazyLock;

use galley_formats::size_order;
use galley_tabular::cell::{amount, is_digits};
use regex::Regex;

use super::column::{Column, has_cents, is_amount, named, value_of};
use super::mapping::{Columns, Ref};
use super::prices::{Prices, has_amounts};
use super::titles::{Role, Title, is_unit};
use super::{Pattern, fits};
use crate::options::Use;

/// A pattern for a warning. It has a signal word, or is a sentence with an exclamation mark and no percentage.
pub const WARNING: &str = "(?i)\\b(warning|caution|danger|hazard|achtung|vorsicht|warnung|gefahr|attention|\
    avertissement|peligro|advertencia|attenzione|pericolo|waarschuwing|perigo|uwaga|pozor|varning|advarsel|varoitus|\
    dikkat|внимание)|^([^\\s%]+ ){4,}[^\\s%]*!$";
static IS_WARNING: Pattern = LazyLock::new(|| Regex::new(WARNING).ok());
/// How many rows are enough to see how columns depend on each other.
const ROWS: usize = 200;

/// Leaves out what may be part of the calculation of the price, and tells the user all that is held back.
pub fn calculation(columns: &mut Columns, prices: &Prices) {
    let private = Vec::from_iter(
        columns
            .all
            .iter()
            .filter(|it| it.title.is_private && it.filled > 0 && columns.left_out.contains(&it.position)),
    );
    let amounts = Vec::from_iter(prices.amounts());
    let others =
        Vec::from_iter(columns.other_amounts.iter().chain(&private).copied().filter(|it| has_amounts(it)));
    let hidden = columns.all.iter().filter(|it| it.is_hidden && has_amounts(it));
    let costs = Vec::from_iter(others.iter().copied().chain(hidden));
    let sold = Vec::from_iter(amounts.iter().chain(&columns.other_amounts).copied());
    let is_money = |it: &Column| sold.iter().chain(&costs).any(|other| other.position == it.position);
    // Where the sheet has no calculation, a number with two decimals is rather a measure.
    let may_be_money = |it: &Column| !costs.is_empty() && it.mostly(has_cents) && !is_unit(&it.label);
    let is_figure = |it: &Column| is_unexplained(it) && (is_percentage(it) || may_be_money(it));
    let is_passed =
        |it: &&Column| is_figure(it) || it.filled == 0 || it.is_private() || it.is(Role::Commercial);
    let is_among_prices = |column: &Column| {
        let after = columns.all.iter().filter(|it| it.position > column.position);
        let before = columns.all.iter().rev().filter(|it| it.position < column.position);
        let ends = |it: &&Column| is_money(it) || !is_passed(it);
        after.into_iter().find(ends).into_iter().chain(before.into_iter().find(ends)).any(is_money)
    };
    let is_tied = |it: &Column| {
        it.title.role.is_none()
            && sold.iter().any(|price| costs.iter().any(|cost| follows_from(it, price, cost)))
    };
    let found = columns.all_that(|it| is_tied(it) || (is_figure(it) && is_among_prices(it)));
    columns.leave_out("it may be part of the calculation of the price", |it| {
        found.iter().any(|other| other.position == it.position)
    });

    if !private.is_empty() {
        columns.checks.push(format!("These columns look private, and do not print: {}.", named(&private)));
    }
    let unnamed = columns.other_amounts.iter().copied().filter(|it| !is_rival(it) && !it.is(Role::Amount));
    let mut doubtful = Vec::from_iter(unnamed.chain(found));
    doubtful.sort_by_key(|it| it.position);
    if !doubtful.is_empty() {
        columns.checks.push(format!(
            "These columns may be costs, margins or other prices, and do not print: {}. \
             `--column attribute=TITLE` prints one.",
            named(&doubtful)
        ));
    }
}

/// Whether the title names a price that a customer may pay.
pub fn is_rival(column: &Column) -> bool {
    column.title.is_price() && !column.is(Role::FactoryPrice) && !column.is(Role::Amount)
}

/// Whether its title says nothing that Galley knows, apart from a percent sign.
fn is_unexplained(column: &Column) -> bool {
    let is_rate = column.label.contains('%') || column.unit.as_deref() == Some("%");
    column.is_unknown()
        || (is_rate && column.title.role.is_none() && !Title::read(&column.label.replace('%', "")).is_measure)
}

fn is_percentage(column: &Column) -> bool {
    let has_sign = column.label.contains('%') || column.unit.as_deref() == Some("%");
    column.mostly(|cell| value_of(cell).is_some() && (has_sign || cell.ends_with('%')))
}

/// Whether a column is the margin, the markup or the factor between a cost and a price.
fn follows_from(column: &Column, price: &Column, cost: &Column) -> bool {
    let formulas: [fn(f64, f64) -> f64; 6] = [
        |price, cost| price / cost,
        |price, cost| price - cost,
        |price, cost| (price - cost) / price,
        |price, cost| (price - cost) / cost,
        |price, cost| (price - cost) / price * 100.0,
        |price, cost| (price - cost) / cost * 100.0,
    ];
    let rows = column.cells.iter().zip(&price.cells).zip(&cost.cells).take(ROWS);
    let rows = Vec::from_iter(rows.filter_map(|((cell, price), cost)| {
        let decimals = amount::split(cell).0.rsplit_once(['.', ',']).map_or(0, |(_, it)| it.len());
        let rounding = 0.5 / 10_f64.powi(i32::try_from(decimals).ok()?);
        Some((value_of(cell)?, rounding, value_of(price)?, value_of(cost)?))
    }));
    // A price is often rounded after it is calculated.
    let holds = |formula: &fn(f64, f64) -> f64| {
        let agreeing = rows.iter().filter(|(value, rounding, price, cost)| {
            price > cost
                && (formula(*price, *cost) - value).abs() <= rounding.min(value * 0.05) + value * 0.02
        });
        agreeing.count() * 5 >= rows.len() * 4
    };
    // A whole factor is rather the number of pieces in a case.
    rows.len() > 1 && formulas.iter().skip(usize::from(column.has_whole_numbers())).any(holds)
}

/// Leaves out the quantities that an order form has under its sizes. They add up to a total, or stand under at least
/// three sizes in their order.
pub fn ordered_sizes(columns: &mut Columns) {
    let letters = size_order(columns.all.iter().map(|it| &it.label)).unwrap_or_default();
    let is_size =
        |it: &Column| (letters.contains(&it.label) || is_amount(&it.label)) && it.values().all(is_digits);
    let all = columns.all;
    for run in all.chunk_by(|a, b| is_size(a) && is_size(b)).filter(|run| run.len() > 1) {
        let sum = |row: usize| run.iter().filter_map(|it| value_of(&it.cells[row])).sum::<f64>();
        let is_total = |total: &Column| {
            total
                .cells
                .iter()
                .enumerate()
                .take(ROWS)
                .all(|(row, cell)| value_of(cell).unwrap_or(0.0) == sum(row))
                && !run.iter().any(|it| it.position == total.position)
        };
        let are_in_order = run.len() > 2 && run.iter().map(|it| &it.label).eq(&letters);
        if are_in_order || all.iter().any(is_total) {
            columns.leave_out("it has the quantities of an order", |it| {
                run.iter().any(|size| size.position == it.position)
            });
        }
    }
}

/// Returns the columns that are left out, but whose warnings print. Those of a private column do not, and the user is
/// told so.
pub fn warnings<'b>(columns: &mut Columns<'b>) -> Vec<Ref<'b>> {
    let ignored = columns.chosen(Use::Ignore).unwrap_or_default();
    let has_warning = |it: &Ref| {
        columns.left_out.contains(&it.position)
            && !ignored.iter().any(|other| other.position == it.position)
            && it.values().any(|cell| fits(&IS_WARNING, cell))
    };
    // Links, keywords and sections may have a signal word without warning of anything.
    let is_about_trade = |it: &Ref| {
        it.is_private()
            || it.title.is_price()
            || it.is(Role::Commercial)
            || it.is(Role::Quantity)
            || has_amounts(it)
    };
    let (private, public): (Vec<_>, Vec<_>) =
        columns.all.iter().filter(has_warning).filter(is_about_trade).partition(|it| it.is_private());
    if !private.is_empty() {
        let check = format!(
            "A warning in {} does not print, since the column is hidden or private.",
            named(&private)
        );
        columns.checks.insert(0, check);
    }
    for column in &public {
        columns.take(column, "left out, but for its warnings");
    }
    public
}
