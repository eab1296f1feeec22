//! The way into the typesetter: one catalog with its style, fonts and prices.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use galley_catalog::{Chunks, Element, Events, display_path, wrong_root};
use galley_frame::font::FontLibrary;
use galley_frame::images::ImageStore;
use galley_frame::project_files::FONT_FOLDER;
use galley_frame::{Anchors, Folio};
use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Fingerprinter, Language};
use galley_resolve::engine::{EnginePool, Environment};
use galley_resolve::report::Report;
use galley_resolve::words::Words;
use galley_resolve::{StyledNode, resolve};
use galley_style::Rules;
use galley_style::template::Templates;
use rayon::prelude::*;

use crate::edition::{Stamp, Stamper, is_reference};
use crate::index::check_stylesheets;
use crate::input::{Input, Progress};
use crate::layout::{Layout, lay_out};
use crate::prices::{CustomerPrices, Prices};
use crate::sink::{PageSink, Resources};

pub struct Book<'a> {
    pub(crate) input: &'a Input<'a>,
    /// The first chunk of the catalog, which has its language, words and indexes.
    head: Element,
    pub(crate) engines: EnginePool<'a>,
    pub(crate) prices: Prices,
    /// The warnings about fonts that were not found.
    pub warnings: Diagnostics,
}

impl Book<'_> {
    /// Reads the style, fonts and prices of `input`, and lends the book to `work`.
    pub fn open<T>(
        input: &Input,
        work: impl FnOnce(&Book) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let (env, head, warnings) = open_environment(input)?;
        let engines = EnginePool::new(&env);
        let prices = Prices::read(input, &engines)?;
        work(&Book { input, head, engines, prices, warnings })
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::of(self.engines.env)
    }

    /// Sets the body and the indexes, and hands their pages to `sink`.
    pub fn lay_out(&self, sink: &mut dyn PageSink, progress: Progress) -> Result<Layout, Diagnostics> {
        lay_out(self.input, &self.head, &self.prices, &self.engines, sink, progress)
            .map_err(Diagnostics::abridged)
    }

    /// Runs the first step alone: hands the styled tree of each chunk of the body to `visit`, and gives the warnings.
    pub fn resolve(&self, visit: &mut dyn FnMut(Vec<StyledNode>)) -> Result<Diagnostics, Diagnostics> {
        let Input { catalog, project, .. } = *self.input;
        let (file, mut report) = (display_path(catalog, project), Report::default());
        let mut chunks = Chunks::new(Events::open(catalog, project)?, &self.engines.env.rules.aliases);
        while let Some(chunk) = chunks.batch(1)?.pop() {
            visit(report.absorb(
                self.engines.with(|engine| resolve(&chunk, &file, &Anchors::default(), &self.prices, engine)),
            ));
        }
        report.stop_on_error()?;
        Ok(report.into_diagnostics())
    }

    /// Reads a customer's prices, which have no part in the layout.
    pub fn read_customer_prices(&self, path: &Path) -> Result<CustomerPrices, Diagnostic> {
        let events = Events::open(path, self.input.project)?;
        self.engines.with(|engine| self.prices.read_customer(events, engine)).value
    }

    /// Whether a customer's prices can be stamped onto all that has been set.
    pub fn has_room_for(&self, prices: &CustomerPrices) -> bool {
        self.engines.with(|engine| self.prices.have_room_for(prices, engine)).value
    }

    /// Makes the page numbers and links of these shared pages, which are the same for every customer.
    pub fn references(&self, layout: &Layout, folios: &[Folio]) -> Vec<Stamp> {
        let stamper = Stamper { prices: &self.prices, list: None, anchors: [&layout.anchors; 2] };
        let stamp = |folio: &Folio| {
            let page = &layout.pages[folio.number() as usize - 1];
            self.engines.with(|engine| stamper.stamp_only(is_reference, page, engine)).value
        };
        folios.par_iter().map(stamp).collect()
    }

    /// A fingerprint of all that the layout depends on, except for the files that `restore` checks.
    ///
    /// Of the prices it covers only the size of their boxes, so a new price of the same width does not change it.
    pub fn fingerprint(&self) -> io::Result<Fingerprint> {
        let (input, env, mut key) = (self.input, self.engines.env, Fingerprinter::default());
        (input.page, input.indexes, input.language, input.project, input.catalog, &env.rules.source)
            .hash(&mut key);
        (env.fonts.fingerprint(), self.prices.fingerprint()).hash(&mut key);
        hash_file(input.catalog, &mut key)?;
        Ok(key.fingerprint())
    }

    /// Takes up a layout that was saved under the same fingerprint. Returns false if one of its images or
    /// index stylesheets has changed since, or if the prices no longer suit it.
    pub fn restore(&self, layout: &Layout) -> bool {
        let images = &self.engines.env.images;
        if !images.files.are_unchanged(&layout.files) {
            return false;
        }
        if !self.engines.with(|engine| self.prices.restore(&layout.prices, engine)).value {
            return false;
        }
        layout.images.iter().for_each(|image| drop(images.insert(image.clone())));
        layout.resolutions.iter().for_each(|(name, lowest)| images.note_resolution(name.clone(), *lowest));
        true
    }

    /// Every file that was read or looked for and that the input does not name: images, fonts and styles.
    pub fn files_read(&self, layout: &Layout) -> Vec<PathBuf> {
        let env = self.engines.env;
        let names = layout.files.keys().cloned().chain(env.images.files.versions().into_keys());
        let names = names.chain(env.rules.files.iter().cloned().chain([FONT_FOLDER.into()]));
        let mut all: Vec<_> =
            names.map(|name| self.input.project.join(name)).chain(env.fonts.paths()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// Finds every problem of the page settings, the page style, the fonts and the index stylesheets.
pub fn check(project: &Path, page: &PageSettings) -> Diagnostics {
    let mut problems = check_stylesheets(project);
    if let Some(rules) = problems.keep(Rules::read(project, page)) {
        problems.keep(Templates::new(page, &rules, false));
        // A project's own stylesheet may write elements of any name.
        if rules.aliases.is_empty() && !project.join("styles/publish.xsl").exists() {
            problems.extend(rules.unknown_names());
        }
        problems.extend(FontLibrary::open(project, &rules.names.families, &Language::ENGLISH).1);
    }
    problems.sort_and_dedup();
    problems
}

/// Gives the environment, the first chunk of the catalog, and the warnings about fonts.
fn open_environment(input: &Input) -> Result<(Environment, Element, Diagnostics), Diagnostics> {
    let mut rules = Rules::read(input.project, input.page)?;
    rules.look_for_book_section(|| Events::open(input.catalog, input.project))?;
    let head = Chunks::new(Events::open(input.catalog, input.project)?, &rules.aliases).batch(1)?.remove(0);
    if matches!(head.name.as_str(), "Prices" | "Tabs" | "Pages" | "Front") {
        return Err(wrong_root(&head, "Catalog", &display_path(input.catalog, input.project)).into());
    }
    let words = Words::of(&head, input.language);
    let templates = Templates::new(input.page, &rules, words.is_right_to_left())?;
    let (fonts, warnings) = FontLibrary::open(input.project, &rules.names.families, &words.language);
    Ok((
        Environment { templates, fonts, images: ImageStore::new(input.project), words, rules },
        head,
        warnings,
    ))
}

fn hash_file(path: &Path, into: &mut Fingerprinter) -> io::Result<()> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    while let bytes @ [_, ..] = file.fill_buf()? {
        into.write(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(())
}
