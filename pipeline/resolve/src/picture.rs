//! Resolves pictures, and the whole pages that an item of the kind `insert` brings.

use std::sync::Arc;

use galley_catalog::Element;
use galley_locale::Word;
use galley_model::Diagnostic;
use galley_style::Style;

use super::{Collector, Resolver, RichText, StyledNode, StyledParagraph, StyledPicture};
use crate::engine::Environment;

impl<'c> Resolver<'c, '_> {
    /// Gives a picture for each page of an `Insert`. A page that is missing would change the book, so that is an error.
    pub(super) fn inserted_pages(&mut self, element: &Element, style: &Arc<Style>) -> Vec<StyledNode> {
        let file = element.attribute("file").unwrap_or_default();
        let pages = self.engine.env.images.load_pages(file).unwrap_or_else(|problem| {
            let remedy = "put the PDF or the picture in images/, or correct the item's `file`";
            self.report(Diagnostic::error("insert-unusable", problem.message.clone(), remedy), element);
            Vec::new()
        });
        let page = |image| StyledPicture {
            style: style.clone(),
            name: format!("images/{file}").into(),
            alternative_text: file.into(),
            image: Ok(image),
            caption: Vec::new(),
            source: element.number,
        };
        pages.into_iter().map(|image| StyledNode::Picture(Box::new(page(image)))).collect()
    }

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
