//! Checks that the page style lets a reader see each text that says a required fact.

use std::sync::Arc;

use galley_catalog::Element;
use galley_frame::geometry::Cp;
use galley_frame::project_files::STYLE_FILE;
use galley_model::{Diagnostic, ItemId, Place};
use galley_style::Style;

use super::{Resolver, Symbol};

/// The smallest legible size: three points, which the subscript of any usable type still has.
const MIN_SIZE: Cp = 300;
/// Text whose red, green and blue are all this near to those of its background cannot be made out.
const MIN_CONTRAST: u8 = 40;

/// What is wrong with a required text, and the remedy.
type Fault = (&'static str, &'static str);

impl Resolver<'_, '_> {
    pub(super) fn note_required(&mut self, element: &Element, style: &Arc<Style>) {
        if element.required.is_some() {
            self.required.insert(element.number, style.clone());
        }
    }

    /// Checks `element` once it is resolved. It goes by what is in the tree, and so finds a text however that was lost.
    /// `around` is the type of the required fact that the element is a part of. The symbols that print are noted on the way.
    pub(super) fn check_required(&mut self, element: &Element, item: Option<&str>, around: Option<&str>) {
        let is_checked = element.required.is_some() || matches!(element.name.as_str(), "Symbol" | "Barcode");
        if !is_checked && element.elements().next().is_none() {
            return;
        }
        let item = element.attribute("item").or_else(|| element.attribute("of")).or(item);
        let within = element.required.as_deref().or(around);
        let fault = match element.name.as_str() {
            "Symbol" => self.check_symbol(element, item, within),
            "Barcode" => fault(None).filter(|_| !self.graphics.contains_key(&element.number)),
            _ if element.required.is_some() => fault(self.required.get(&element.number).map(Arc::as_ref)),
            _ => None,
        };
        if let Some((kind, (fault, remedy))) = within.zip(fault) {
            let text = element
                .attribute("file")
                .or(element.attribute("value"))
                .map_or_else(|| element.plain_text(), Into::into);
            let start: String = text.chars().take(60).collect();
            let message = format!("`{start}` says the required `{kind}`, and {fault}");
            let remedy = format!(
                "{remedy} in {STYLE_FILE}, which wins over the theme; to leave a fact out on purpose, suppress it"
            );
            let place = Place { item: item.map(ItemId::from), ..Place::row(self.file, element.line) };
            self.engine
                .report
                .problems
                .push(Diagnostic::error("required-hidden", message, remedy).at(place).in_field(kind));
        }
        // A resumed element's name was set with its first part.
        for child in element
            .elements()
            .filter(|child| !(element.resumed && matches!(child.name.as_str(), "Name" | "Image")))
        {
            self.check_required(child, item, within);
        }
    }

    /// Notes a symbol for the key, or gives what keeps it from being seen. A required one must have its file.
    fn check_symbol(
        &mut self,
        symbol: &Element,
        item: Option<&str>,
        required: Option<&str>,
    ) -> Option<Fault> {
        let Some(style) = self.graphics.get(&symbol.number) else { return fault(None) };
        match (Symbol::load(symbol, style, self.engine.env), required) {
            (Ok(loaded), _) => {
                self.engine.report.symbols.note(symbol, required);
                (loaded.height < MIN_SIZE)
                    .then_some(("it is set too small to make out", "give it a larger `height`"))
            }
            (Err(problem), Some(kind)) => {
                let message = format!("a symbol of the required `{kind}` cannot print: {}", problem.message);
                let remedy = "put a usable picture there, or correct its name under the fact's `symbols` in galley.toml";
                let place = Place { item: item.map(ItemId::from), ..Place::row(self.file, symbol.line) };
                let error = Diagnostic::error("required-symbol", message, remedy).at(place).in_field(kind);
                self.engine.report.problems.push(error);
                None
            }
            (Err(_), None) => None,
        }
    }
}

/// Says what is wrong with a text of this style, and gives the remedy. A text that was never reached has no style.
fn fault(style: Option<&Style>) -> Option<Fault> {
    let Some(style) = style else {
        return Some((
            "the page does not show it",
            "undo the `display = \"none\"` of it, or of what is around it,",
        ));
    };
    if has_color_of_background(style) {
        return Some(("it has the color of its background", "give it another `color`"));
    }
    (style.text.size < MIN_SIZE).then_some(("it is set too small to read", "give it a larger `size`"))
}

pub(super) fn has_color_of_background(style: &Style) -> bool {
    let mut channels = style.text.color.screen.into_iter().zip(style.backdrop.screen);
    channels.all(|(text, backdrop)| text.abs_diff(backdrop) < MIN_CONTRAST)
}
