//! Sets a few listings as in the catalog, but in one unbroken column, for a screen.
//!
//! It runs the steps up to flow, and stacks the slabs itself in place of the paginator.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use galley_catalog::{Chunks, Element, Events};
use galley_frame::font::FontLibrary;
use galley_frame::geometry::{Cp, Rect, Transform};
use galley_frame::images::ImageStore;
use galley_frame::project_files::FONT_FOLDER;
use galley_frame::{Anchors, Frame, FrameItem, Marker};
use galley_model::settings::PageSettings;
use galley_model::{Diagnostic, Diagnostics, Fingerprint, Language, lock};
use galley_resolve::engine::{EnginePool, Environment};
use galley_resolve::report::Reported;
use galley_resolve::words::Words;
use galley_style::Rules;
use galley_style::template::Templates;

use crate::edition::Stamper;
use crate::flow::Slab;
use crate::layout::{ChunkContext, PageSummary, set_chunk};
use crate::paginate::{Paginator, RunningHeads};
use crate::prices::Prices;
use crate::shape::Reservations;
use crate::sink::Resources;

/// The name that diagnostics give the XML.
const FILE: &str = "the listing";
/// The white space around the column.
const MARGIN: Cp = 600;
/// The digits that a page number has room for. What the catalog needs is not known before it is set.
const DIGITS: u32 = 3;
/// At most this many font libraries are kept open.
const MAX_OPEN_LIBRARIES: usize = 8;

/// The files of a catalog that holds only a few listings.
pub struct PreviewInput<'a> {
    pub catalog: &'a [u8],
    /// The price file of each edition that shares the pages. The first one's prices are shown.
    pub prices: &'a [Vec<u8>],
    pub tabs: &'a [u8],
    /// The `id` of the listing that has to be in the picture.
    pub focus: &'a str,
    /// The language of a catalog whose root has no `xml:lang`.
    pub language: &'a Language,
}

pub struct Preview<P> {
    pub picture: P,
    /// The part from the start of the focused listing to the start of the next, as shares of the height.
    pub focus: Option<Range<f32>>,
    /// Whether the listings are longer than a column, so that only the part around the focus is shown.
    pub is_cut: bool,
    pub problems: Diagnostics,
}

/// Sets previews, and keeps the fonts open between them.
#[derive(Default)]
pub struct PreviewSetter(Mutex<Vec<OpenFonts>>);

struct OpenFonts {
    /// A fingerprint of the project, the families and the language that the library was opened for.
    key: Fingerprint,
    /// A fingerprint of the font files as they were then.
    files: Fingerprint,
    library: FontLibrary,
    warnings: Diagnostics,
}

/// The slabs that are shown, one beneath the other.
struct Stack {
    frame: Frame,
    width: Cp,
    height: Cp,
    focus: Option<Range<Cp>>,
    is_cut: bool,
}

impl PreviewSetter {
    /// `paint` makes the picture from two frames: the listings, and the prices that go over them.
    pub fn set<P>(
        &self,
        project: &Path,
        page: &PageSettings,
        input: &PreviewInput,
        paint: fn([Frame; 2], Resources) -> Result<P, Diagnostic>,
    ) -> Result<Preview<P>, Diagnostics> {
        let mut rules = Rules::read(project, page)?;
        rules.look_for_book_section(|| Ok(Events::from_bytes(input.catalog, FILE)))?;
        let root = Chunks::new(Events::from_bytes(input.catalog, FILE), &rules.aliases).whole()?;
        let words = Words::of(&root, input.language);
        let templates = Templates::new(page, &rules, words.is_right_to_left())?;
        let OpenFonts { key, files, library, warnings } = self.take_fonts(project, &rules, &words.language);
        let env = Environment { templates, fonts: library, images: ImageStore::new(project), words, rules };
        let preview = set_frames(&root, input, &env).and_then(|(stack, stamp, mut problems)| {
            let Stack { frame, width, height, focus, is_cut } = stack;
            let share = |y: Cp| y as f32 / height as f32;
            problems.extend(warnings.iter().cloned());
            let picture = paint([frame, stamp], Resources { width, height, ..Resources::of(&env) })?;
            Ok(Preview {
                picture,
                focus: focus.map(|focus| share(focus.start)..share(focus.end)),
                is_cut,
                problems,
            })
        });
        self.keep_fonts(OpenFonts { key, files, library: env.fonts, warnings });
        Ok(preview?)
    }

    fn take_fonts(&self, project: &Path, rules: &Rules, language: &Language) -> OpenFonts {
        let key = Fingerprint::of(&(project, &rules.names.families, language));
        let kept = {
            let mut idle = lock(&self.0);
            idle.iter().position(|fonts| fonts.key == key).map(|position| idle.remove(position))
        };
        kept.filter(|fonts| fonts.files == font_files(project, &fonts.library)).unwrap_or_else(|| {
            let (library, warnings) = FontLibrary::open(project, &rules.names.families, language);
            OpenFonts { key, files: font_files(project, &library), library, warnings }
        })
    }

    fn keep_fonts(&self, fonts: OpenFonts) {
        let mut idle = lock(&self.0);
        idle.insert(0, fonts);
        idle.truncate(MAX_OPEN_LIBRARIES);
    }
}

/// A fingerprint of the sizes and times of the font files and their folders. A new font changes the time of its folder.
fn font_files(project: &Path, library: &FontLibrary) -> Fingerprint {
    let mut paths: Vec<_> = library.paths().chain([project.join(FONT_FOLDER)]).collect();
    paths.sort_unstable();
    paths.dedup();
    let versions = paths.iter().map(|path| path.metadata().ok().map(|it| (it.len(), it.modified().ok())));
    Fingerprint::of(&Vec::from_iter(versions))
}

/// Gives the listings, the frame of their prices, and the problems of both.
fn set_frames(
    root: &Element,
    input: &PreviewInput,
    env: &Environment,
) -> Result<(Stack, Frame, Diagnostics), Diagnostic> {
    let anchors = Anchors::default();
    let Reported { value, report } = EnginePool::new(env).with(|engine| {
        let prices = Prices::from_bytes(input.prices, input.tabs, engine)?;
        let context = ChunkContext {
            file: FILE,
            anchors: &anchors,
            reservations: Reservations { prices: &prices, digits: DIGITS },
        };
        let slabs = Paginator::without_pages(set_chunk(root, context, engine), engine);
        let stack = Stack::new(slabs, input.focus, env);
        let list = prices.lists.first().and_then(Option::as_ref);
        let stamper = Stamper { prices: &prices, list, anchors: [&anchors; 2] };
        let stamp = stamper.stamp(&PageSummary::new(&stack.frame, RunningHeads::default()), engine);
        Ok((stack, stamp.frame))
    });
    value.map(|(stack, stamp)| (stack, stamp, report.into_diagnostics()))
}

impl Stack {
    fn new(mut slabs: Vec<Slab>, focus: &str, env: &Environment) -> Self {
        let template = env.template();
        let focus_slab = slabs.iter().position(|slab| listing_start(slab, focus).is_some());
        let shown = window(&slabs, focus_slab.unwrap_or(0), template.text_height());
        let is_cut = shown.len() < slabs.len();
        let page = slabs.get(focus_slab.unwrap_or(0)).map(|slab| slab.page).unwrap_or_default();
        let background = env.rules.pages[page.template.position()].background;
        let (mut column, mut width, mut y) =
            (Frame::default(), template.column_width(template.columns), MARGIN);
        let (mut start, mut end) = (None, None);
        for (position, slab) in slabs.drain(shown).enumerate() {
            y += if position == 0 { 0 } else { slab.gap };
            let starts_entry =
                |(_, marker): (Cp, &Marker)| matches!(marker, Marker::Listing { .. } | Marker::Entry(_));
            if start.is_some() && slab.markers().any(starts_entry) {
                end.get_or_insert(y);
            }
            start = start.or(listing_start(&slab, focus).map(|down| y + down.max(0)));
            width = width.max(env.templates.get(slab.page.template).column_width(slab.columns.max(1)));
            column.append_at(MARGIN, y, slab.frame);
            y += slab.height;
        }
        column.put_text_on_top();
        let (width, height, mut frame) = (width + 2 * MARGIN, y + MARGIN, Frame::default());
        background.iter().for_each(|color| frame.fill(0, 0, width, height, color.with(page.accent)));
        frame.push(
            0,
            0,
            FrameItem::group(column, Transform::IDENTITY, Some(Rect { left: 0, top: 0, width, height })),
        );
        Self { frame, width, height, focus: start.map(|start| start..end.unwrap_or(y).max(start)), is_cut }
    }
}

/// How far down in `slab` the listing with this id starts, if it does.
fn listing_start(slab: &Slab, wanted: &str) -> Option<Cp> {
    slab.markers()
        .find(|(_, marker)| matches!(marker, Marker::Listing { id, .. } if id == wanted))
        .map(|(y, _)| y)
}

/// Chooses the slabs that fill `height`, with the one at `focus` no further down than two thirds of it.
fn window(slabs: &[Slab], focus: usize, height: Cp) -> Range<usize> {
    fn fitting<'a>(slabs: impl Iterator<Item = &'a Slab>, mut room: Cp) -> usize {
        let fits = |slab: &&Slab| {
            room -= slab.room();
            room >= 0
        };
        slabs.take_while(fits).count()
    }
    if fitting(slabs.iter(), height) == slabs.len() {
        return 0..slabs.len();
    }
    let start = focus - fitting(slabs[..focus].iter().rev(), height * 2 / 3);
    start..(start + fitting(slabs[start..].iter(), height)).max(focus + 1)
}
