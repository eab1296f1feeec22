//! Checks that the page style lets a reader see each text that says a required fact.

use std::sync::Arc;

use galley_catalog::Element;
use galley_model::{Diagnostic, ItemId, Place};

use super::Resolver;
use crate::geometry::Cp;
use crate::project_files::STYLE_FILE;
use crate::style::Style;

/// The smallest legible size: three points, which the subscript of any usable type still has.
const MIN_SIZE: Cp = 300;
/// Text whose red, green and blue are all this near to those of its background cannot be made out.
const MIN_CONTRAST: u8 = 40;

impl Resolver<'_, '_> {
    pub(super) fn note_required(&mut self, element: &Element, style: &Arc<Style>) {
        if element.required.is_some() {
            self.required.insert(element.number, style.clone());
        }
    }

    /// Checks `element` once it is resolved. It goes by what is in the tree, and so finds a text however that was lost.
    pub(super) fn check_required(&mut self, element: &Element, item: Option<&str>) {
        let item = element.attribute("item").or(element.attribute("of")).or(item);
        if let Some(kind) = &element.required
            && let Some((fault, remedy)) = fault(self.required.get(&element.number).map(Arc::as_ref))
        {
            let text = element.attribute("file").map_or_else(|| element.plain_text(), Into::into);
            let start: String = text.chars().take(60).collect();
            let message = format!("`{start}` says the required `{kind}`, and {fault}");
            let remedy = format!("{remedy} in {STYLE_FILE}; to leave a fact out on purpose, suppress it");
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
            self.check_required(child, item);
        }
    }
}

/// Says what is wrong with a text of this style, and gives the remedy. A text that was never reached has no style.
fn fault(style: Option<&Style>) -> Option<(&'static str, &'static str)> {
    let Some(style) = style else {
        return Some((
            "the page does not show it",
            "remove `display = \"none\"` from it, and from all around it,",
        ));
    };
    let mut channels = style.text.color.screen.into_iter().zip(style.backdrop.screen);
    if channels.all(|(text, backdrop)| text.abs_diff(backdrop) < MIN_CONTRAST) {
        return Some(("it has the color of its background", "give it another `color`"));
    }
    (style.text.size < MIN_SIZE).then_some(("it is set too small to read", "give it a larger `size`"))
}
