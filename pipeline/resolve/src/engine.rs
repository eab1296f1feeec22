//! What the steps work with: the environment that all threads share, and an engine for each thread.

use std::sync::Mutex;

use galley_frame::font::{FontLibrary, Shaper};
use galley_frame::images::ImageStore;
use galley_model::lock;
use galley_style::template::{PageTemplate, TemplateId, Templates};
use galley_style::{Cascade, PageStyle, Rules};

use crate::report::{Report, Reported};
use crate::words::Words;

/// The page templates, style, fonts, words and images of one catalog.
pub struct Environment {
    pub templates: Templates,
    pub fonts: FontLibrary,
    pub images: ImageStore,
    pub words: Words,
    pub rules: Rules,
}

/// One thread's means of setting type. It gets faster with use, because it remembers glyphs and styles.
pub struct Engine<'a> {
    pub env: &'a Environment,
    /// The template of the page that is being filled.
    pub template: &'a PageTemplate,
    pub shaper: Shaper<'a>,
    pub cascade: Cascade<'a>,
    /// The problems of the current piece of work.
    pub report: Report,
}

/// Lends out engines, and keeps them between pieces of work.
pub struct EnginePool<'a> {
    pub env: &'a Environment,
    idle: Mutex<Vec<Engine<'a>>>,
}

impl Environment {
    /// The default page template.
    pub fn template(&self) -> &PageTemplate {
        self.templates.get(TemplateId::default())
    }
}

impl Engine<'_> {
    /// Makes the template of `page` the current one.
    pub fn use_template(&mut self, page: PageStyle) {
        self.template = self.env.templates.get(page.template);
    }

    /// Does `work` whose result may be thrown away. Its problems count only if the caller absorbs them.
    pub fn trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Reported<T> {
        let outer = std::mem::take(&mut self.report);
        let value = work(self);
        Reported { value, report: std::mem::replace(&mut self.report, outer) }
    }
}

impl<'a> EnginePool<'a> {
    pub fn new(env: &'a Environment) -> Self {
        Self { env, idle: Mutex::default() }
    }

    /// Does `work` with an engine. Gives its result, and the problems that it reported.
    pub fn with<T>(&self, work: impl FnOnce(&mut Engine<'a>) -> T) -> Reported<T> {
        let mut engine = self.take();
        engine.template = self.env.template();
        let value = work(&mut engine);
        let report = std::mem::take(&mut engine.report);
        lock(&self.idle).push(engine);
        Reported { value, report }
    }

    fn take(&self) -> Engine<'a> {
        let (idle, env) = (lock(&self.idle).pop(), self.env);
        idle.unwrap_or_else(|| Engine {
            env,
            template: env.template(),
            shaper: Shaper::new(&env.fonts, &env.words.language),
            cascade: Cascade::new(&env.rules, &env.templates),
            report: Report::default(),
        })
    }
}
