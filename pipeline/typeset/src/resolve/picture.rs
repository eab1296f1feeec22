//! Resolves pictures, and the whole pages that an item of the kind `insert` brings.

use std::sync::Arc;

use galley_catalog::Element;
use galley_locale::Word;

use super::{Collector, Resolver, RichText, StyledNode, StyledParagraph, StyledPicture};
use crate::engine::Environment;
use crate::style::Style;

impl<'c> Resolver<'c, '_> {
    pub(super) fn picture(&mut self, element: &'c Element, style: Arc<Style>) -> StyledNode {
        let Environment { images, words, .. } = self.engine.env;
        let file = element.attribute("file").unwrap_or_default();
        let (image, name) = match element.attribute("data") {
            Some(data) => (
                images.load_base64(data),
                format!("the image of {}", self.scope.item.unwrap_or("the catalog")),
            ),
            None => (images.load_file(file), format!("images/{file}")),
        };
        let image = image.map_err(|problem| {
            self.report(problem, element);
            let style = self.engine.cascade.part(&style, "MissingImage");
            let mut text = RichText::new(words.get(Word::MissingImage), &style);
            text.break_line(&style);
            text.push(file, &style);
            StyledParagraph::new(text, &style)
        });
        let mut caption = Collector::new(style.clone());
        self.children(element, &style, &mut caption);
        let mut descriptions = [Some(element), self.scope.name].into_iter().flatten().map(Element::headword);
        StyledNode::Picture(Box::new(StyledPicture {
            style,
            name: name.into(),
            alternative_text: descriptions.find(|text| !text.is_empty()).unwrap_or_else(|| file.into()),
            image,
            caption: caption.finish(),
            source: element.number,
        }))
    }
}
