//! Price files and tab files.
//!
//! A price file has one `Price` for each SKU of an edition, in the order of the SKUs. A tab file has one `Tab` for
//! each, which holds the longest line that the SKU has in any edition. A tab reads as a price without amounts,
//! whose further lines are the SKU's longest lines with two prices.

use galley_model::settings::Comparison;
use galley_model::{Diagnostic, Sku, Text};

use crate::{Element, Event, Events, wrong_root};

/// A file that is being read. It yields its prices one at a time, and ends after an error.
pub struct PriceFile<'a> {
    pub header: PriceHeader,
    /// This is `None` once the file has ended.
    events: Option<Events<'a>>,
}

/// The attributes of the file's root.
#[derive(Clone, Debug, Default)]
pub struct PriceHeader {
    pub edition: Option<Text>,
    pub currency: Option<Text>,
    /// The edition's price note, which prints at the foot of its pages.
    pub note: Option<Text>,
    /// The heads of the list prices and of the net prices, if the edition sets those in columns.
    pub column_heads: Option<[Text; 2]>,
    /// Whether the file only asks for room, so that each of its digits stands for any digit.
    pub is_room: bool,
}

/// What an edition prints for one SKU.
#[derive(Debug)]
pub struct Price {
    pub sku: Sku,
    /// The reason why `first` has no amount, if the file gives one.
    pub status: Option<PriceStatus>,
    /// The price itself, or the words that print in its place.
    pub first: PriceLine,
    /// The quantity breaks, which print beneath `first`.
    pub breaks: Vec<PriceLine>,
    /// The number of lines that a tab asks room for. It is 1 in a price file.
    pub reserved_lines: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriceStatus {
    /// The product is not sold in this edition.
    Restricted,
    Missing,
}

/// One printed line of a price. Its numbers are as the file writes them, trailing zeros included.
#[derive(Debug)]
pub struct PriceLine {
    /// The text as the file has it, without the compared price. [`Price::printed_lines`] tidies its white space.
    pub text: Text,
    pub amount: Option<Text>,
    /// The quantity that the amount buys, such as `100` or `1 kg`.
    pub per: Option<Text>,
    pub min_quantity: Option<Text>,
    pub compared: Option<Box<ComparedPrice>>,
}

/// The former price or the list price that a line's own is compared with.
#[derive(Debug)]
pub struct ComparedPrice {
    pub kind: Comparison,
    pub text: Text,
    pub amount: Option<Text>,
    /// The byte of the line's text before which it stands.
    at: usize,
}

/// A line as it prints, with no control character in its texts and no space around them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PrintedLine {
    /// The whole line, or else what follows the compared price.
    pub text: Text,
    pub compared: Option<Box<PrintedComparison>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PrintedComparison {
    pub kind: Comparison,
    /// What stands before both prices, such as the quantity of a break.
    pub lead_in: Text,
    pub text: Text,
}

impl<'a> PriceFile<'a> {
    /// Starts to read a price file.
    pub fn prices(events: Events<'a>) -> Result<Self, Diagnostic> {
        Self::with_root("Prices", events)
    }

    /// Starts to read a tab file.
    pub fn tabs(events: Events<'a>) -> Result<Self, Diagnostic> {
        Self::with_root("Tabs", events)
    }

    fn with_root(name: &str, mut events: Events<'a>) -> Result<Self, Diagnostic> {
        // A file without a root is an error, so the loop ends.
        let root = loop {
            if let Event::Start(root) = events.next()? {
                break root;
            }
        };
        if root.name != name {
            return Err(wrong_root(&root, name, &events.shown_as));
        }
        let [edition, currency, note, list_head, net_head] =
            ["edition", "currency", "note", "list_head", "net_head"]
                .map(|name| root.attribute(name).map(Text::from));
        let column_heads = list_head.zip(net_head).map(Into::into);
        let is_room = root.attribute("room").is_some();
        Ok(Self {
            header: PriceHeader { edition, currency, note, column_heads, is_room },
            events: Some(events),
        })
    }
}

impl Iterator for PriceFile<'_> {
    type Item = Result<Price, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let price = read_price(self.events.as_mut()?).transpose();
        if !matches!(price, Some(Ok(_))) {
            self.events = None;
        }
        price
    }
}

/// Reads the next child of the root. Each element inside it starts a line, unless it is a compared price.
fn read_price(events: &mut Events) -> Result<Option<Price>, Diagnostic> {
    let mut price = loop {
        match events.next()? {
            Event::Start(element) => break Price::new(&element),
            Event::Text(_) | Event::End => {}
            Event::Done => return Ok(None),
        }
    };
    let (mut depth, mut is_in_compared) = (0, false);
    loop {
        let line = price.breaks.last_mut().unwrap_or(&mut price.first);
        match events.next()? {
            Event::Start(element) => {
                let kind = Comparison::ALL.into_iter().find(|kind| element.name == kind.element());
                (depth, is_in_compared) = (depth + 1, kind.is_some());
                match kind {
                    Some(kind) => {
                        let (amount, at) = (element.attribute("amount").map(Text::from), line.text.len());
                        line.compared =
                            Some(Box::new(ComparedPrice { kind, text: Text::default(), amount, at }));
                    }
                    None => price.breaks.push(PriceLine::new(&element)),
                }
            }
            Event::Text(text) => match line.compared.as_mut().filter(|_| is_in_compared) {
                Some(compared) => compared.text.push_str(text),
                None => line.text.push_str(text),
            },
            Event::End if depth > 0 => (depth, is_in_compared) = (depth - 1, false),
            Event::End | Event::Done => return Ok(Some(price)),
        }
    }
}

impl Price {
    fn new(element: &Element) -> Self {
        let status =
            |status| if status == "missing" { PriceStatus::Missing } else { PriceStatus::Restricted };
        Self {
            sku: element.attribute("sku").unwrap_or_default().into(),
            status: element.attribute("status").map(status),
            first: PriceLine::new(element),
            breaks: Vec::new(),
            reserved_lines: element
                .attribute("lines")
                .and_then(|lines| lines.trim().parse().ok())
                .unwrap_or(1),
        }
    }

    /// The first line, and then the quantity breaks.
    pub fn lines(&self) -> impl Iterator<Item = &PriceLine> {
        std::iter::once(&self.first).chain(&self.breaks)
    }

    /// All that prints, for a report. It has a line feed between the lines and none within them, and a compared
    /// price follows its line in brackets.
    pub fn text(&self) -> Text {
        let mut text = Text::default();
        for line in self.lines_with_text() {
            if !text.is_empty() {
                text.push('\n');
            }
            text.push_str(&tidy(&line.text));
            if let Some(compared) = &line.compared {
                text.extend([" (", compared.kind.word(), " ", &tidy(&compared.text), ")"]);
            }
        }
        text
    }

    /// Whether words print in place of an amount. A tab has no status, but an amount always has a digit.
    /// "On request" above quantity breaks is not a disclaimer: it is set as the first line of the price.
    pub fn is_disclaimer(&self) -> bool {
        (self.status.is_some() && self.lines_with_text().count() <= 1)
            || !self.lines().any(|line| line.text.contains(char::is_numeric))
    }

    pub fn printed_lines(&self) -> impl Iterator<Item = PrintedLine> {
        self.lines_with_text().map(PriceLine::printed)
    }

    fn lines_with_text(&self) -> impl Iterator<Item = &PriceLine> {
        self.lines().filter(|line| !line.text.chars().all(is_space))
    }
}

impl PriceStatus {
    /// The value of the `status` attribute.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Restricted => "restricted",
            Self::Missing => "missing",
        }
    }
}

impl PriceLine {
    fn new(element: &Element) -> Self {
        let [amount, per, min_quantity] =
            ["amount", "per", "min_quantity"].map(|name| element.attribute(name).map(Text::from));
        Self { text: Text::default(), amount, per, min_quantity, compared: None }
    }

    pub fn printed(&self) -> PrintedLine {
        let Some(compared) = &self.compared else {
            return PrintedLine { text: tidy(&self.text), compared: None };
        };
        let (lead_in, rest) = self.text.split_at(compared.at);
        let compared =
            PrintedComparison { kind: compared.kind, lead_in: tidy(lead_in), text: tidy(&compared.text) };
        PrintedLine { text: tidy(rest), compared: Some(Box::new(compared)) }
    }
}

fn is_space(c: char) -> bool {
    c == ' ' || c.is_control()
}

fn tidy(text: &str) -> Text {
    let text = text.trim_matches(is_space);
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}
