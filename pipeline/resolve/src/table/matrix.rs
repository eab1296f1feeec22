//! Resolves a matrix of variants, whose prices print above it where that is shorter than a price in every cell.
//!
//! The first of these ways that holds in every edition is taken:
//!
//! 1. One price for the whole matrix.
//! 2. A price for each set of columns, which is labelled with their heads.
//! 3. A price for each set of rows, likewise.
//! 4. A few prices that are labelled with letters. Each cell then shows a letter in place of its mark.
//! 5. A price in each cell.
//!
//! A shared price is that of one variant, for which [`SharedPrices::common`] vouches. Each cell's mark is deferred, so that
//! an edition can leave out the variants that it does not sell.

use std::sync::Arc;

use galley_catalog::{Element, ElementNumber, Node};
use galley_frame::Marker;
use galley_model::Text;
use galley_style::Style;
use rustc_hash::FxHashMap;

use super::OpenTable;
use super::grid::PlacedPart;
use crate::{Collector, Placeholder, Resolver, RichText, StyledNode, StyledPackage, Wrap};

/// Knows whether several SKUs can share one printed price.
pub trait SharedPrices {
    /// The first of `skus` whose price can print for all of them, in every edition.
    ///
    /// In each edition, those that are not restricted have the same lines, with the same compared prices. The answer
    /// is itself restricted only in an edition that restricts them all.
    fn common<'s>(&self, skus: &[&'s str]) -> Option<&'s str>;
}

/// The labels of the prices in the fourth way. No way prints more prices above the matrix than there are letters.
const LETTERS: [&str; 6] = ["A", "B", "C", "D", "E", "F"];
const HEAD_SEPARATOR: &str = "\u{A0}· ";

pub(super) struct Matrix<'c> {
    /// The text that all the SKUs start with.
    stem: &'c str,
    /// Whether each SKU follows from the stem and the heads. Otherwise each cell prints the rest of its SKU.
    are_skus_implied: bool,
    cells: CellContent,
}

enum CellContent {
    Marks,
    /// The letter of each package's price.
    Letters(FxHashMap<ElementNumber, &'static str>),
    Prices,
}

struct Variant<'c> {
    package: &'c Element,
    /// The SKU whose price it prints.
    sku: &'c str,
    column_head: Text,
    row_head: Text,
}

/// Variants that cost the same in every edition.
struct PriceGroup<'v, 'c> {
    /// The variant whose price prints for all of them.
    priced: &'v Variant<'c>,
    /// The positions of its sets among those that were grouped.
    sets: Vec<usize>,
}

/// A line above the matrix: a label, and the variant whose price follows it.
type PriceLine<'v, 'c> = (Text, &'v Variant<'c>);

impl<'c> Resolver<'c, '_> {
    /// Decides how the matrix prints. Gives that, and the lines of its stem and prices, which take `table_style`.
    pub(super) fn matrix(
        &mut self,
        open: &OpenTable<'c>,
        head: &[PlacedPart<'c>],
        body: &[PlacedPart<'c>],
        table_style: &Arc<Style>,
    ) -> (Matrix<'c>, Vec<StyledNode>) {
        let stem = open.table.attribute("stem").unwrap_or_default();
        let are_skus_implied = open.table.attribute("skus") == Some("implied");
        let variants = read_variants(open, head, body).unwrap_or_default();
        let shared = shared_prices(&variants, are_skus_implied, self.prices);
        let (lines, cells) = shared.unwrap_or((Vec::new(), CellContent::Prices));
        // Without a line for its stem, a matrix has to print whole SKUs.
        let stem = if variants.is_empty() { "" } else { stem };
        let matrix = Matrix { stem, are_skus_implied: are_skus_implied && !variants.is_empty(), cells };

        let pattern = open.table.attribute("pattern").filter(|_| matrix.are_skus_implied);
        let mut printed_stem = match pattern {
            Some(pattern) => format!("{stem}{pattern}"),
            None if are_skus_implied || stem.is_empty() => stem.into(),
            None => format!("{stem}…"),
        };
        let stem_alone = variants.first().filter(|_| lines.is_empty() && !printed_stem.is_empty());
        let mut above = Collector::new(table_style.clone());
        for (label, variant) in lines.into_iter().chain(stem_alone.map(|first| (Text::default(), first))) {
            let style = self.engine.cascade.of(table_style, variant.package);
            if let Some(line) = self.package_with_sku(variant.package, &printed_stem, &style, &mut above) {
                line.size.text = RichText::new(&label, &style);
                line.price = line.price.take().filter(|_| stem_alone.is_none());
            }
            // A pattern is long, and is said once.
            if pattern.is_some() {
                printed_stem = stem.into();
            }
        }
        above.nodes.retain(|node| matches!(node, StyledNode::Packages(_)));
        (matrix, above.nodes)
    }

    /// Adds a package that prints `sku` in place of its own SKU, and gives its line.
    fn package_with_sku<'i>(
        &mut self,
        package: &'c Element,
        sku: &str,
        style: &Arc<Style>,
        into: &'i mut Collector,
    ) -> Option<&'i mut StyledPackage> {
        if style.is_hidden() {
            return None;
        }
        self.note_required(package, style);
        self.package(package, style.clone(), into);
        let line = into.nodes.iter_mut().rev().find_map(|node| match node {
            StyledNode::Packages(packages) => packages.rows.last_mut(),
            _ => None,
        })?;
        line.sku.text = RichText { wrap: Some(Wrap::Never), ..RichText::default() };
        if !line.sku.style.is_hidden() {
            line.sku.text.push(sku, &line.sku.style);
        }
        Some(line)
    }

    /// Adds the content of a cell in a column of variants.
    pub(super) fn variants(
        &mut self,
        entry: &'c Element,
        matrix: &Matrix,
        style: &Arc<Style>,
        into: &mut Collector,
    ) {
        self.note_required(entry, style);
        let outer_source = std::mem::replace(&mut self.source, entry.number);
        for child in &entry.children {
            match child {
                Node::Text(text) => self.text(text, style, into),
                Node::Element(package) if package.name == "Package" => {
                    self.variant(package, matrix, style, into)
                }
                Node::Element(other) => self.element(other, entry, style, into),
            }
        }
        self.source = outer_source;
    }

    fn variant(&mut self, package: &'c Element, matrix: &Matrix, outer: &Arc<Style>, into: &mut Collector) {
        let sku = package.attribute("sku").unwrap_or_default();
        let number = galley_model::printed_number(sku);
        let end = &match number.strip_prefix(matrix.stem) {
            Some(_) if matrix.are_skus_implied => String::new(),
            Some(end) if !matrix.stem.is_empty() => format!("…{end}"),
            _ => number.to_owned(),
        };
        let (class, text) = match &matrix.cells {
            CellContent::Prices => {
                let style = self.engine.cascade.of(outer, package);
                self.package_with_sku(package, end, &style, into);
                return;
            }
            CellContent::Letters(letters) => ("letter", letters.get(&package.number).copied()),
            CellContent::Marks if end.is_empty() => ("mark", None),
            CellContent::Marks => ("sku", Some(end.as_str())),
        };
        let style = self.engine.cascade.classed(outer, "Available", class);
        let text = [&style.own.before, text.unwrap_or_default(), &style.own.after].into_iter().collect();
        into.push(StyledNode::Marker(Marker::Anchor(self.scope.listing.package(sku))));
        self.note_required(package, outer);
        let outer_source = std::mem::replace(&mut self.source, package.number);
        into.text.set_source(package.number);
        into.text.push_placeholder(Placeholder::Availability { sku: sku.into(), text }, &style);
        // The size of a pack, or its barcode, follows the mark.
        for child in &package.children {
            match child {
                Node::Text(size) => self.text(&format!(" {size}"), outer, into),
                Node::Element(price) if price.name == "PriceRef" => {}
                Node::Element(other) => self.element(other, package, outer, into),
            }
        }
        self.source = outer_source;
        into.end_paragraph();
    }
}

/// Reads the packages of the columns of variants, with their heads. It gives `None` if a stylesheet has left one
/// without a price.
fn read_variants<'c>(
    open: &OpenTable,
    head: &[PlacedPart],
    body: &[PlacedPart<'c>],
) -> Option<Vec<Variant<'c>>> {
    // Each column has the text of its lowest head. A column that heads the rows goes on to have that of its last cell.
    let mut heads = vec![Text::default(); open.columns.len()];
    for (entry, place) in head.iter().flat_map(|part| &part.rows).flat_map(|row| &row.entries) {
        heads[place.column..][..place.columns].fill(entry.plain_text());
    }
    let is_row_head =
        |column: usize| !open.columns[column].holds_variants && open.role(column) != Some("picture");
    let rows = body.iter().flat_map(|part| &part.rows);
    let mut variants = Vec::new();
    for row in rows.filter(|row| !row.element.is_subhead() && row.element.attribute("of").is_none()) {
        for (entry, place) in row.entries.iter().filter(|(_, place)| is_row_head(place.column)) {
            heads[place.column] = entry.plain_text();
        }
        let parts =
            (0..heads.len()).filter(|column| is_row_head(*column)).map(|column| heads[column].as_str());
        let row_head: Text = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(" ").into();
        for (entry, place) in row.entries.iter().filter(|(_, it)| open.columns[it.column].holds_variants) {
            for package in entry.children_named("Package") {
                let price = package.children_named("PriceRef").last()?;
                let sku = price.attribute("sku").or(package.attribute("sku"))?;
                let column_head = heads[place.column].clone();
                variants.push(Variant { package, sku, column_head, row_head: row_head.clone() });
            }
        }
    }
    Some(variants)
}

/// Finds the first way to print the prices above the matrix, if there is one.
fn shared_prices<'v, 'c>(
    variants: &'v [Variant<'c>],
    may_use_letters: bool,
    prices: &dyn SharedPrices,
) -> Option<(Vec<PriceLine<'v, 'c>>, CellContent)> {
    if let Some(priced) = common(&Vec::from_iter(variants), prices) {
        return Some((vec![(Text::default(), priced)], CellContent::Marks));
    }
    let by_heads = by_head(variants, |it| &it.column_head, prices)
        .or_else(|| by_head(variants, |it| &it.row_head, prices));
    if let Some(lines) = by_heads {
        return Some((lines, CellContent::Marks));
    }
    let alone = Vec::from_iter(variants.iter().map(|variant| vec![variant]));
    let groups =
        price_groups(&alone, prices).filter(|groups| may_use_letters && groups.len() < variants.len())?;
    let lettered = || LETTERS.into_iter().zip(&groups);
    let letters = lettered()
        .flat_map(|(letter, group)| group.sets.iter().map(move |it| (variants[*it].package.number, letter)));
    let lines = lettered().map(|(letter, group)| (letter.into(), group.priced));
    Some((lines.collect(), CellContent::Letters(letters.collect())))
}

/// Gives a line for each price, if a variant's `head` alone tells a reader what it costs.
fn by_head<'v, 'c>(
    variants: &'v [Variant<'c>],
    head: impl Fn(&'v Variant<'c>) -> &'v Text,
    prices: &dyn SharedPrices,
) -> Option<Vec<PriceLine<'v, 'c>>> {
    let (mut sets, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for variant in variants {
        let name = Some(head(variant)).filter(|name| !name.is_empty())?;
        let position = *positions.entry(name).or_insert(sets.len());
        sets.resize_with(sets.len().max(position + 1), Vec::new);
        sets[position].push(variant);
    }
    let line = |group: PriceGroup<'v, 'c>| {
        let heads = Vec::from_iter(group.sets.iter().map(|set| head(sets[*set][0]).as_str()));
        (heads.join(HEAD_SEPARATOR).into(), group.priced)
    };
    let groups = price_groups(&sets, prices).filter(|groups| !groups.is_empty())?;
    Some(groups.into_iter().map(line).collect())
}

/// Gathers the `sets` that have the same price. It gives `None` if a set has no one price, or there are too many prices.
fn price_groups<'v, 'c>(
    sets: &[Vec<&'v Variant<'c>>],
    prices: &dyn SharedPrices,
) -> Option<Vec<PriceGroup<'v, 'c>>> {
    let mut groups: Vec<PriceGroup> = Vec::new();
    for (position, set) in sets.iter().enumerate() {
        let own = common(set, prices)?;
        match groups.iter_mut().find_map(|group| Some((common(&[group.priced, own], prices)?, group))) {
            Some((priced, group)) => {
                group.priced = priced;
                group.sets.push(position);
            }
            None => groups.push(PriceGroup { priced: own, sets: vec![position] }),
        }
        if groups.len() > LETTERS.len() {
            return None;
        }
    }
    Some(groups)
}

/// One of `variants` whose price can print for all of them.
fn common<'v, 'c>(variants: &[&'v Variant<'c>], prices: &dyn SharedPrices) -> Option<&'v Variant<'c>> {
    let sku = prices.common(&Vec::from_iter(variants.iter().map(|variant| variant.sku)))?;
    variants.iter().copied().find(|variant| variant.sku == sku)
}
