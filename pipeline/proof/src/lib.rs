//! Galley's typesetter: catalog XML to pages to PDF.
//!
//! `read` cuts the catalog into chunks. For each, `compose` makes styled and shaped `block`s, and `flow` gives
//! them a width, which makes slabs. `paginate` fills pages with the slabs, and `pdf` compresses each page at
//! once, leaving blanks for prices and page numbers. That and the `index`es are a `layout`. Each `edition`
//! then fills in the blanks, and adds its front matter and what stands in the margins. `press` makes the
//! printer's files of the same pages.

mod block;
mod cache;
mod color;
mod compose;
mod edition;
mod flow;
mod font;
mod images;
mod index;
mod ink;
mod inputs;
mod job;
mod jpeg;
mod layout;
mod leaf_through;
mod paginate;
mod pdf;
pub mod press;
mod prices;
mod raster;
mod read;
mod sheet;
mod shop;
mod strip;
mod style;
mod text;
mod trace;
mod words;

use std::io::Write;
use std::path::{Path, PathBuf};

use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Diagnostics, Language, Severity, file};

use cache::Cache;
use font::Library;
pub use font::SYSTEM_FONTS;
use images::Images;
pub use images::{check_image, image_type};
pub use job::{EditionFiles, IndexRequest, Job, Progress, Proofed};
use layout::Layout;
pub use leaf_through::{page_numbers, pages_of};
use prices::Prices;
pub use raster::{Picture, page_image};
use read::{Chunks, Element, Events};
use sheet::Sheet;
use shop::{Bench, Shop};
pub use strip::{Manuscript, Strip, Typesetter};
use style::Rules;
use words::Words;

/// What a comparison of two proofs needs: a catalog's elements as they are numbered, where each one prints,
/// and a file of the pages that changed.
pub mod changes {
    pub use crate::paginate::Folio;
    pub use crate::pdf::changes::{Excerpt, Marking, read_page_map, write_excerpts};
    pub use crate::read::{Element, Events, Node, Step};
    pub use crate::trace::{Area, ElementNo, Locus, PageMap};
}

/// The share of the time of a job that its layout takes.
const LAYOUT_SHARE: f32 = 0.8;
/// Diagnostics of one code that are reported. One fault in a stylesheet can repeat in every listing.
const MOST_OF_A_KIND: usize = 50;

/// Lays the catalog out, unless the kept layout will do, and writes every file that the job names.
pub fn typeset(job: &Job, progress: Progress) -> Result<Proofed, Diagnostics> {
    let rules = Rules::read(&job.project, &job.page)?;
    let root = Chunks::new(Events::open(&job.catalog, &job.project)?, &rules.aliases).batch(1)?.remove(0);
    let (shop, mut warnings) = open_shop(job, &rules, &root)?;
    let bench = Bench::new(&shop);
    let prices = Prices::read(job, &bench)?;

    let cache = Cache::of(job, &prices, &shop);
    let kept = cache.as_ref().filter(|_| !job.force).and_then(|cache| cache.load(&job.project));
    let laid_out = kept.is_none();
    job.cache
        .iter()
        .filter(|_| laid_out && !job.force)
        .for_each(|cache| shop.images.whole_jpegs.recall(cache));
    let make = || Layout::make(job, &root, &prices, &bench, &|share| progress(share * LAYOUT_SHARE));
    let layout = kept.map_or_else(make, Ok).map_err(abridged)?;
    layout.images.iter().for_each(|image| drop(shop.images.adopt(image.clone())));
    layout.resolutions.iter().for_each(|(name, least)| shop.images.note_resolution(name.clone(), *least));
    warnings.extend(layout.warnings.clone());

    let print = || {
        edition::print_all(job, &layout, &prices, &bench, &|share| {
            progress(LAYOUT_SHARE + share * (1.0 - LAYOUT_SHARE))
        })
    };
    let (printed, unsaved) = rayon::join(print, || save(cache.filter(|_| laid_out), &layout, job));
    warnings.extend(printed.map_err(abridged)?.into_iter().chain(unsaved));
    // A failure here only makes the next build check the pictures again.
    job.cache.iter().for_each(|cache| drop(shop.images.whole_jpegs.save(cache)));
    let side_files = write_side_files(job, &layout)?;
    warnings.settle();
    progress(1.0);
    Ok(Proofed {
        pages: layout.pages.len() as u32,
        side_files,
        inputs: inputs(job, &layout, &shop),
        fonts: shop.library.used().collect(),
        resolutions: shop.images.resolutions(),
        laid_out,
        warnings,
    })
}

/// Every problem of the page settings, the page style, the fonts and the index stylesheets.
pub fn check(project: &Path, page: &PageSettings) -> Diagnostics {
    let mut problems = index::check_stylesheets(project);
    problems.keep(Sheet::new(page));
    if let Some(rules) = problems.keep(Rules::read(project, page)) {
        problems.extend(Library::open(project, &rules.names.families, &Language::ENGLISH).1);
    }
    problems.settle();
    problems
}

fn open_shop<'a>(job: &Job, rules: &'a Rules, root: &Element) -> Result<(Shop<'a>, Diagnostics), Diagnostic> {
    if matches!(root.name.as_str(), "Prices" | "Tabs" | "Pages" | "Front") {
        return Err(read::wrong_root(root, "Catalog", &read::shown(&job.catalog, &job.project)));
    }
    let words = Words::of(root, &job.language);
    let sheet = Sheet { right_to_left: words.is_right_to_left(), ..Sheet::new(&job.page)? };
    let (library, warnings) = Library::open(&job.project, &rules.names.families, &words.language);
    Ok((Shop { sheet, rules, library, words, images: Images::new(&job.project), stock: None }, warnings))
}

/// A layout that cannot be kept costs only time, so that is a warning.
fn save(cache: Option<Cache>, layout: &Layout, job: &Job) -> Option<Diagnostic> {
    let cache = cache?;
    let error = cache.save(layout).err()?;
    Some(
        Diagnostic::io("write", read::shown(cache.path(), &job.project), &error)
            .with_severity(Severity::Warning),
    )
}

/// Writes the page lookup and the indexes, and gives the paths of the latter.
fn write_side_files(job: &Job, layout: &Layout) -> Result<Vec<PathBuf>, Diagnostic> {
    let write = |path: PathBuf, text: &str| match file::write(&path, |out| out.write_all(text.as_bytes())) {
        Ok(()) => Ok(path),
        Err(error) => Err(Diagnostic::io("write", read::shown(&path, &job.project), &error)),
    };
    job.pages.clone().map(|path| write(path, &layout.lookup)).transpose()?;
    let Some(folder) = &job.side_files else { return Ok(Vec::new()) };
    layout.indexes.iter().map(|(name, text)| write(folder.join(name), text)).collect()
}

fn inputs(job: &Job, layout: &Layout, shop: &Shop) -> Vec<PathBuf> {
    let names = layout.seen.keys().cloned().chain(shop.images.inputs.seen().into_keys());
    let own = names.chain([style::FILE, font::FOLDER].map(String::from)).map(|name| job.project.join(name));
    let mut all: Vec<_> = own.chain(shop.library.paths()).collect();
    all.sort_unstable();
    all.dedup();
    all
}

fn abridged(mut all: Diagnostics) -> Diagnostics {
    all.settle();
    let kinds = all.chunk_by(|a, b| a.code == b.code).flat_map(|kind| {
        let mut shown: Vec<_> = kind.iter().take(MOST_OF_A_KIND).cloned().collect();
        if let Some(last) = shown.last_mut().filter(|_| kind.len() > MOST_OF_A_KIND) {
            last.message += &format!(" (and {} more like this)", kind.len() - MOST_OF_A_KIND);
        }
        shown
    });
    kinds.collect()
}
