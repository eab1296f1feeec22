//! Prices that have moved too far since an approved run. Both sides are price files, so they are what prints.

use std::collections::HashMap;
use std::path::Path;

use galley_model::settings::Percentage;
use galley_model::{Decimal, Diagnostic, Place, Sku, Text};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// An amount for a quantity.
#[derive(Clone, PartialEq)]
pub struct Line {
    amount: Decimal,
    per: Option<Text>,
}

/// A SKU, and where its quantity break starts.
type Key = (Sku, Option<Decimal>);

pub struct Move {
    key: Key,
    old: Line,
    new: Line,
    /// In per cent of the old price. None where it cannot be said: from nothing, or for another unit.
    change: Option<Decimal>,
}

/// The largest moves come first. Each file comes with what diagnostics call it.
pub fn moves(old: (&Path, &str), new: (&Path, &str), limit: Percentage) -> Result<Vec<Move>, Diagnostic> {
    let (mut before, mut moves) = (HashMap::new(), Vec::new());
    each_line(old, |key, line| drop(before.insert(key, line)))?;
    each_line(new, |key, new| {
        let Some(old) = before.remove(&key).filter(|old| *old != new) else { return };
        let change = change(&old, &new);
        if change.is_none_or(|change| change.abs() > limit.0) {
            moves.push(Move { key, old, new, change });
        }
    })?;
    moves.sort_by_key(|it| it.change.map(|change| -change.abs()));
    Ok(moves)
}

/// `12.00` for 100 and `0.12` for one are the same price.
fn change(old: &Line, new: &Line) -> Option<Decimal> {
    let quantity = |line: &Line| line.per.as_deref().map_or(Some(Decimal::ONE), |it| it.parse().ok());
    let (old, new) = match old.per == new.per {
        true => (old.amount, new.amount),
        false => (old.amount.checked_mul(quantity(new)?)?, new.amount.checked_mul(quantity(old)?)?),
    };
    (new - old).checked_mul(Decimal::ONE_HUNDRED)?.checked_div(old)
}

fn each_line((path, shown): (&Path, &str), mut take: impl FnMut(Key, Line)) -> Result<(), Diagnostic> {
    let mut read = || -> quick_xml::Result<()> {
        let (mut reader, mut buffer, mut sku) = (Reader::from_file(path)?, Vec::new(), Sku::from(""));
        loop {
            buffer.clear();
            let element = match reader.read_event_into(&mut buffer)? {
                Event::Start(element) | Event::Empty(element) => element,
                Event::Eof => return Ok(()),
                _ => continue,
            };
            let [own, amount, per, quantity] = attributes(&element)?;
            // A Break has the SKU of the Price around it.
            sku = own.map_or(sku, Sku::new);
            if let Some(amount) = amount.and_then(|it| it.parse().ok()) {
                take((sku.clone(), quantity.and_then(|it| it.parse().ok())), Line { amount, per });
            }
        }
    };
    read()
        .map_err(|error| Diagnostic::io("read", shown, &std::io::Error::other(error)).at(Place::file(shown)))
}

fn attributes(element: &BytesStart) -> quick_xml::Result<[Option<Text>; 4]> {
    let mut values = [const { None }; 4];
    for attribute in element.attributes() {
        let attribute = attribute?;
        let names = ["sku", "amount", "per", "min_quantity"];
        if let Some(at) = names.iter().position(|name| *name == attribute.key.as_ref()) {
            values[at] = Some(attribute.normalized_value(XmlVersion::Implicit1_0)?.into());
        }
    }
    Ok(values)
}

impl std::fmt::Display for Move {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text = |line: &Line| {
            format!("{}{}", line.amount, line.per.as_ref().map(|it| format!("/{it}")).unwrap_or_default())
        };
        let (sku, quantity) = &self.key;
        let quantity = quantity.map(|it| format!(" from {it} up")).unwrap_or_default();
        write!(f, "{sku}{quantity}: {} to {}", text(&self.old), text(&self.new))?;
        self.change.map_or(Ok(()), |change| write!(f, " ({:+}%)", change.round_dp(1).normalize()))
    }
}
