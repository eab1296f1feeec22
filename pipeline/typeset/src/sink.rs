//! How finished pages leave the typesetter.

use galley_frame::Frame;
use galley_frame::font::FontLibrary;
use galley_frame::geometry::Cp;
use galley_frame::images::ImageStore;
use galley_model::Language;
use galley_resolve::engine::Environment;
use galley_style::template::PageTemplate;

/// Receives the pages of the body and the indexes as they are finished, so that no one has to hold them all.
pub trait PageSink: Send {
    /// Takes the next pages, in order.
    fn add(&mut self, pages: Vec<Frame>);

    /// Forgets all pages, because the layout starts again.
    fn clear(&mut self);
}

/// What it takes to paint pages, besides their frames.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    /// The width of every page, once trimmed.
    pub width: Cp,
    /// The height of every page, once trimmed.
    pub height: Cp,
    pub right_to_left: bool,
    pub language: &'a Language,
    pub fonts: &'a FontLibrary,
    pub images: &'a ImageStore,
}

impl<'a> Resources<'a> {
    pub(crate) fn of(env: &'a Environment) -> Self {
        let PageTemplate { width, height, right_to_left, .. } = *env.template();
        Self {
            width,
            height,
            right_to_left,
            language: &env.words.language,
            fonts: &env.fonts,
            images: &env.images,
        }
    }
}
