//! Resolves symbols and barcodes, which stand in the line, and the key to the symbols.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::Marker;
use galley_frame::geometry::Cp;
use galley_frame::images::Image;
use galley_locale::Word;
use galley_model::{Diagnostic, Text};
use galley_style::{Display, Style};

use super::{BlockRole, Collector, Resolver, RichText, StyledNode, StyledParagraph};
use crate::barcode::Barcode;
use crate::engine::Environment;

/// A symbol that would be wider than this many times its `height` is set lower.
const MAX_PROPORTION: Cp = 12;
/// In the key, the meanings line up after the symbols that are up to this many times as wide as they are high.
const MAX_ALIGNED_PROPORTION: Cp = 2;
/// The space between a symbol and its meaning, which is half an em wide and never stretched.
const EN_SPACE: &str = "\u{2002}";

/// A picture that stands in a line as a character does.
#[derive(Debug)]
pub enum Graphic {
    Symbol(Symbol),
    Barcode(Barcode),
}

#[derive(Debug)]
pub struct Symbol {
    pub image: Arc<Image>,
    /// Its file under images/.
    pub file: Text,
    pub width: Cp,
    pub height: Cp,
    /// The width that it is centred in.
    pub room: Cp,
}

impl Symbol {
    pub(super) fn load(element: &Element, style: &Style, env: &Environment) -> Result<Self, Diagnostic> {
        let file = element.attribute("file").unwrap_or_default();
        let image = env.images.load_file(file)?;
        let (across, down) = image.proportions();
        let wanted = style.own.height.unwrap_or(style.leading).min(env.template().text_height() / 4).max(1);
        let widest = i64::from(wanted * MAX_PROPORTION);
        let width = (i64::from(wanted) * across / down).clamp(1, widest);
        let height = if width < widest { wanted } else { (width * down / across).max(1) as Cp };
        Ok(Self { image, file: file.into(), width: width as Cp, height, room: width as Cp })
    }
}

impl<'c> Resolver<'c, '_> {
    pub(super) fn symbol(&mut self, element: &'c Element, style: &Arc<Style>, into: &mut Collector) {
        self.graphics.insert(element.number, style.clone());
        match Symbol::load(element, style, self.engine.env) {
            Ok(symbol) => {
                into.text.set_source(self.source);
                into.text.push_graphic(Graphic::Symbol(symbol), style);
            }
            Err(mut problem) => {
                problem.remedy = problem.remedy.replace("a marked box", "the symbol's meaning");
                self.report(problem, element);
                self.children(element, style, into);
            }
        }
    }

    pub(super) fn barcode(&mut self, element: &Element, style: &Arc<Style>, into: &mut Collector) {
        self.graphics.insert(element.number, style.clone());
        let [kind, value] = ["type", "value"].map(|name| element.attribute(name).unwrap_or_default());
        let Some(code) = Barcode::new(kind, value) else {
            let message = format!("`{value:.60}` cannot be set as a barcode of the type `{kind:.20}`");
            let remedy =
                "give `Barcode` the `type` ean13, ean8, upca, code128 or qr, and a `value` that suits it";
            return self.report(Diagnostic::error("proof-barcode", message, remedy), element);
        };
        self.engine.report.has_barcodes = true;
        let is_block = style.own.display == Some(Display::Block) && !into.is_one_line;
        if is_block {
            into.end_paragraph();
        }
        into.text.set_source(self.source);
        into.text.push_graphic(Graphic::Barcode(code), style);
        if is_block {
            into.end_paragraph();
        }
    }

    /// Resolves the element that [`UsedSymbols::key`](crate::symbol_key::UsedSymbols::key) makes.
    pub(super) fn symbol_key(&mut self, key: &Element, outer: &Style) -> StyledNode {
        let (env, cascade) = (self.engine.env, &mut self.engine.cascade);
        let style = cascade.of(outer, key);
        let [title_style, entry_style] = ["Name", "Meaning"].map(|name| cascade.part(&style, name));
        let symbol_style = cascade.part(&entry_style, "Symbol");
        let title = env.words.get(Word::SymbolKey);
        let mut nodes = vec![
            StyledNode::Marker(Marker::Heading { level: 0, title: title.into() }),
            StyledNode::text_block(
                BlockRole::Heading,
                RichText::label(title, &title_style, cascade),
                title_style,
            ),
        ];
        let load = |element| Some((Symbol::load(element, &symbol_style, env).ok()?, element));
        let entries: Vec<_> = key.elements().filter_map(load).collect();
        let widths = entries.iter().map(|(it, _)| it.width.min(MAX_ALIGNED_PROPORTION * it.height));
        let column = widths.max().unwrap_or(0);
        let mut paragraph_style = Style::clone(&entry_style);
        paragraph_style.own.hanging = column + entry_style.ems(50);
        let paragraph_style = Arc::new(paragraph_style);
        for (symbol, element) in entries {
            let mut text = RichText::default();
            text.push_graphic(
                Graphic::Symbol(Symbol { room: column.max(symbol.width), ..symbol }),
                &symbol_style,
            );
            text.push(EN_SPACE, &entry_style);
            text.push_label(&element.plain_text(), &entry_style, cascade);
            let line = StyledNode::Paragraph(StyledParagraph::new(text, &paragraph_style));
            nodes.push(StyledNode::container(BlockRole::Division, entry_style.clone(), vec![line]));
        }
        nodes.push(StyledNode::Marker(Marker::HeadingEnd { level: 0 }));
        StyledNode::container(BlockRole::Section, style, nodes)
    }
}
