//! Resolves packages, and prices in running text.

use std::sync::Arc;

use galley_catalog::{Element, ElementNumber, Node};
use galley_frame::Destination;
use galley_frame::color::Color;
use galley_frame::project_files::STYLE_FILE;
use galley_model::{Diagnostic, Place, Text};
use galley_style::{Display, Style};

use super::required::has_color_of_background;
use super::{Collector, Placeholder, Resolver, RichText, StyledNode, StyledParagraph, Wrap};

/// Packages that follow one another, and whose parts line up.
pub struct StyledPackages {
    pub style: Arc<Style>,
    pub price_style: Arc<Style>,
    pub disclaimer_style: Arc<Style>,
    /// Whether the style puts each SKU on a line of its own.
    pub sku_is_above: bool,
    /// The color of the dots between a SKU and its size or price, unless there are none.
    pub leader: Option<Color>,
    pub in_table: bool,
    pub rows: Vec<StyledPackage>,
}

pub struct StyledPackage {
    pub anchor: Destination,
    pub source: ElementNumber,
    pub sku: StyledParagraph,
    pub size: StyledParagraph,
    /// The SKU whose price prints here, unless none does.
    pub price: Option<Text>,
}

impl<'c> Resolver<'c, '_> {
    /// Adds a package to the packages just before it if they have its style, so that they line up.
    pub(super) fn package(&mut self, element: &'c Element, style: Arc<Style>, into: &mut Collector) {
        let sku = element.attribute("sku").unwrap_or_default();
        let price = element.children_named("PriceRef").last();
        let mut size = Collector::one_line(style.clone());
        for child in &element.children {
            match child {
                Node::Text(text) => size.text.push(text, &style),
                Node::Element(inner) if price.is_some_and(|price| std::ptr::eq(price, inner)) => {}
                Node::Element(inner) => self.element(inner, element, &style, &mut size),
            }
        }
        let sku_style = self.engine.cascade.part(&style, "Sku");
        let price_style = self.engine.cascade.part(&style, "Price");
        let mut sku_text = RichText { wrap: Some(Wrap::Never), ..RichText::default() };
        if !sku_style.is_hidden() && !self.row_shows(sku) {
            sku_text.push(galley_model::printed_number(sku), &sku_style);
        }
        let package = StyledPackage {
            anchor: self.scope.listing.package(sku),
            source: element.number,
            sku: StyledParagraph::new(sku_text, &sku_style),
            size: StyledParagraph::new(size.text, &style),
            price: price
                .filter(|_| !price_style.is_hidden())
                .map(|price| price.attribute("sku").unwrap_or(sku).into()),
        };
        into.end_paragraph();
        match into.nodes.last_mut() {
            Some(StyledNode::Packages(packages)) if Arc::ptr_eq(&packages.style, &style) => {
                packages.rows.push(package)
            }
            _ => {
                self.check_contrast(element, [("Sku", &sku_style), ("Price", &price_style)]);
                let in_table = self.row.is_some();
                let leader = (!in_table).then(|| self.engine.cascade.part(&style, "Leader"));
                let packages = StyledPackages {
                    price_style,
                    disclaimer_style: self.engine.cascade.part(&style, "Disclaimer"),
                    sku_is_above: sku_style.own.display == Some(Display::Block),
                    leader: leader.filter(|it| !it.is_hidden()).map(|it| it.rule_color),
                    in_table,
                    style,
                    rows: vec![package],
                };
                into.nodes.push(StyledNode::Packages(packages));
            }
        }
        into.nodes.append(&mut size.nodes);
    }

    /// Only warns, because a picture may lie between the text and the background that its style knows of.
    fn check_contrast(&mut self, package: &Element, parts: [(&str, &Style); 2]) {
        for (name, _) in parts.iter().filter(|(_, it)| !it.is_hidden() && has_color_of_background(it)) {
            let sku = package.attribute("sku").unwrap_or_default();
            let message = format!("the `{name}` of {sku} has the color of its background");
            let remedy = format!("give `{name}` another `color` in {STYLE_FILE}");
            let warning = Diagnostic::warning("proof-no-contrast", message, remedy);
            self.engine.report.problems.push(warning.at(Place::row(self.file, package.line)));
        }
    }

    /// Whether the current table row has a cell that says `sku`, as it has when a product is its own SKU.
    fn row_shows(&self, sku: &str) -> bool {
        let is_sku = |node: &Node| matches!(node, Node::Text(text) if text.trim_ascii() == sku);
        self.row.is_some_and(|row| row.elements().any(|entry| entry.children.iter().any(is_sku)))
    }

    pub(super) fn inline_price(&mut self, element: &Element, style: &Style, into: &mut Collector) {
        let price_style = self.engine.cascade.part(style, "Price");
        if !price_style.is_hidden() {
            let sku = element.attribute("sku").unwrap_or_default().into();
            let disclaimer = self.engine.cascade.part(style, "Disclaimer");
            into.text.set_source(element.number);
            into.text.push_placeholder(Placeholder::Price { sku, disclaimer }, &price_style);
        }
    }
}
