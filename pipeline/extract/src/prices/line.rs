//! Words the lines of a price in an edition's language, and writes them as XML.

use std::fmt::Write as _;

use galley_locale::{NumberFormat, Phrases, PriceFormat, Word};
use galley_model::settings::Comparison;
use galley_model::{Decimal, Price, PriceBasis, Text};
use quick_xml::escape::escape;

use super::basis;

/// Stands for the price in a pattern, to find its place. No phrase can hold this character.
const PRICE_MARK: &str = "\0";

pub struct LineWriter<'a> {
    pub phrases: &'a Phrases,
    pub format: PriceFormat,
    pub numbers: NumberFormat,
    /// Whether prices that are not net have to say what they are, because the edition mixes bases.
    pub names_basis: bool,
}

/// What one line prints.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineText {
    /// The line without its compared price.
    pub own: Text,
    pub compared: Option<Box<ComparedText>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ComparedText {
    pub kind: Comparison,
    text: String,
    /// The byte of the line at which its own price starts.
    at: usize,
}

impl LineText {
    /// The number of characters that print.
    pub fn length(&self) -> usize {
        self.own.chars().count() + self.compared.as_ref().map_or(0, |compared| compared.text.chars().count())
    }

    /// Writes the line as the content of an element. `attributes` go on the element of the compared price.
    pub fn write(&self, attributes: &str, xml: &mut String) {
        let Some(ComparedText { kind, text, at }) = self.compared.as_deref() else {
            return xml.push_str(&escape(self.own.as_str()));
        };
        let ((before, after), name) = (self.own.split_at(*at), kind.element());
        xml.extend([
            &escape(before),
            "<",
            name,
            attributes,
            ">",
            &escape(text.as_str()),
            "</",
            name,
            ">",
            &escape(after),
        ]);
    }
}

impl LineWriter<'_> {
    /// The words that follow a price in brackets. `own` is the price of its line, which it may be compared with.
    pub fn remarks(&self, price: &Price, own: &Price) -> impl Iterator<Item = Word> + use<> {
        let names_basis = self.names_basis || basis(price) != basis(own);
        let basis = match basis(price) {
            PriceBasis::Gross if names_basis => Some(Word::GrossPrice),
            PriceBasis::Recommended if names_basis => Some(Word::RecommendedPrice),
            _ => None,
        };
        let is_daily = price.terms.as_ref().is_some_and(|terms| terms.is_daily);
        basis.into_iter().chain(is_daily.then_some(Word::DailyPrice))
    }

    /// The quantity that a price buys, with its number and its unit as the edition writes them.
    fn quantity(&self, per: &str) -> String {
        let (count, unit) = per.split_once(' ').unwrap_or((per, ""));
        match Decimal::from_str_exact(count) {
            Ok(number) if unit.is_empty() => self.numbers.format(number, None).into(),
            Ok(number) => {
                let unit = self.phrases.get(&format!("unit.{unit}")).unwrap_or(unit);
                format!("{} {unit}", self.numbers.format(number, None))
            }
            _ => per.to_owned(),
        }
    }

    /// Replaces `text` by the amount of `price`, with its `per` and its remarks.
    fn word_price(&self, price: &Price, own: &Price, text: &mut String) {
        text.clear();
        self.format.write(price.amount, text);
        if let Some(per) = price.terms.as_ref().and_then(|terms| terms.per.as_deref()) {
            *text = match self.phrases.get(&format!("unit.{per}")) {
                Some(translated) => self.phrases.per(text, translated),
                None => self.phrases.per(text, &self.quantity(per)),
            };
        }
        text.extend(self.remarks(price, own).flat_map(|word| [" (", self.phrases.word(word), ")"]));
    }

    fn write_amount(&self, price: &Price, xml: &mut String) {
        xml.push_str(" amount=\"");
        self.format.write_amount(price.amount, xml);
        xml.push('"');
    }

    /// Ends the open Price tag with the first line, or adds a Break. `buffer` saves an allocation for each line.
    pub fn write(
        &self,
        price: &Price,
        compared: Option<(Comparison, &Price)>,
        is_break: bool,
        xml: &mut String,
        buffer: &mut String,
    ) -> LineText {
        xml.push_str(if is_break { "<Break" } else { "" });
        self.write_amount(price, xml);
        if let Some(per) = price.terms.as_ref().and_then(|terms| terms.per.as_deref()) {
            xml.extend([" per=\"", &escape(per), "\""]);
        }
        self.word_price(price, price, buffer);
        let mut at = 0;
        if let Some(quantity) = price.terms.as_ref().and_then(|terms| terms.min_quantity) {
            // Writing to a string cannot fail.
            let _ = write!(xml, " min_quantity=\"{quantity}\"");
            let pattern = self.phrases.from_quantity(&self.numbers.format(quantity, None), PRICE_MARK);
            (at, *buffer) = (pattern.find(PRICE_MARK).unwrap_or(0), pattern.replace(PRICE_MARK, buffer));
        }
        let (mut line, mut attributes) =
            (LineText { own: buffer.as_str().into(), compared: None }, String::new());
        if let Some((kind, other)) = compared {
            self.word_price(other, price, buffer);
            self.write_amount(other, &mut attributes);
            line.compared = Some(Box::new(ComparedText { kind, text: buffer.clone(), at }));
        }
        xml.push('>');
        line.write(&attributes, xml);
        xml.push_str(if is_break { "</Break>" } else { "" });
        line
    }
}
