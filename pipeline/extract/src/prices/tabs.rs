//! The tab file, which gives the room that each SKU's price needs in any edition of a base.

use std::collections::BTreeMap;
use std::io::{self, Write};

use galley_model::Text;
use galley_model::settings::Comparison;
use quick_xml::escape::escape;

use super::line::LineText;
use super::{PrintedSkus, prolog};

/// The longest price text and the most lines of each SKU, in the order of the `PrintedSkus`.
pub struct Tabs {
    tabs: Vec<Tab>,
    /// The longest line with each kind of compared price, by the position of its SKU.
    pairs: BTreeMap<(usize, Comparison), LineText>,
}

#[derive(Clone, Default)]
struct Tab {
    text: Text,
    length: u32,
    lines: u32,
}

impl Tabs {
    pub fn new(skus: &PrintedSkus) -> Self {
        Self { tabs: vec![Tab::default(); skus.0.len()], pairs: BTreeMap::new() }
    }

    /// Records a price text for the SKU at `position`. Between texts of equal length the greater wins, so that the
    /// order of the editions does not matter.
    pub(super) fn offer(&mut self, position: usize, text: &str, lines: usize) {
        let [length, lines] =
            [text.chars().count(), lines].map(|count| u32::try_from(count).unwrap_or(u32::MAX));
        let tab = &mut self.tabs[position];
        if (length, text) > (tab.length, &tab.text) {
            (tab.length, tab.text) = (length, text.into());
        }
        tab.lines = tab.lines.max(lines);
    }

    pub(super) fn offer_line(&mut self, position: usize, line: LineText, lines: usize) {
        self.offer(position, &line.own, lines);
        if let Some(kind) = line.compared.as_ref().map(|compared| compared.kind) {
            self.offer_pair((position, kind), line);
        }
    }

    fn offer_pair(&mut self, key: (usize, Comparison), line: LineText) {
        let longest = self.pairs.entry(key).or_default();
        if (line.length(), &line) > (longest.length(), longest) {
            *longest = line;
        }
    }

    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        for (position, tab) in other.tabs.iter().enumerate() {
            self.offer(position, &tab.text, tab.lines as usize);
        }
        other.pairs.into_iter().for_each(|(key, line)| self.offer_pair(key, line));
        self
    }

    pub fn write(&self, skus: &PrintedSkus, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}<Tabs>", prolog("Tabs", "tabs.dtd"))?;
        let mut all_pairs = self.pairs.iter().peekable();
        for (position, (printed, tab)) in skus.0.iter().zip(&self.tabs).enumerate() {
            let mut pairs = String::new();
            while let Some((_, line)) = all_pairs.next_if(|((of, _), _)| *of == position) {
                pairs.push_str("<Pair>");
                line.write("", &mut pairs);
                pairs.push_str("</Pair>");
            }
            let lines = if tab.lines > 1 { format!(" lines=\"{}\"", tab.lines) } else { String::new() };
            let (sku, text) = (escape(printed.sku.as_str()), escape(tab.text.as_str()));
            for piece in ["<Tab sku=\"", &sku, "\"", &lines, ">", &text, &pairs, "</Tab>\n"] {
                out.write_all(piece.as_bytes())?;
            }
        }
        writeln!(out, "</Tabs>")
    }
}
