//! Step 4: fills the regions of pages with slabs, and so makes the frame of each page.
//!
//! The paginator works on a stream. The tiles of a `grid` are first packed into rows. Slabs then wait in a queue until
//! four pages' worth have come after them, which is more than any decision looks ahead. For each page, `plan` decides
//! which slabs go into which region, with room left for their `notes`, and a `float` that does not fit lets other
//! slabs pass. `place` stacks them, and the `registry` records where their markers fall. A column that starts within
//! a listing or a table gets a `continuation` above its first slab, which takes room from that column alone.

mod continuation;
mod float;
mod grid;
mod notes;
mod place;
mod plan;
mod registry;

use galley_frame::geometry::Cp;
use galley_frame::{Folio, Frame, Marker, Placed};
use galley_model::Severity;
use galley_resolve::engine::Engine;
use galley_style::template::PageTemplate;
use galley_style::{NewPage, PageStyle};

use crate::flow::{Flow, Keep, Margins, Slab, Undrawn, draw_marks, whole_page};
use continuation::continuation;
use float::fill_page_before_float;
use grid::OpenGrid;
use notes::{Notes, note_number};
use place::place_page;
use plan::{Band, plan_page};
pub use registry::{CatalogPosition, Heading, Registry, RunningHeads};

/// The number of pages' worth of slabs that have to follow a page before it is made.
const LOOK_AHEAD: i64 = 4;

/// A page as the paginator finishes it.
#[derive(Default)]
pub struct Page {
    /// All but the margins. The origin is the top left corner of the paper.
    pub frame: Frame,
    pub heads: RunningHeads,
}

pub struct Paginator {
    /// The number of the next page.
    pub folio: Folio,
    pub registry: Registry,
    /// The slabs of each chunk that has been pushed, and not yet looked at.
    incoming: Vec<Vec<Slab>>,
    grid: OpenGrid,
    /// The slabs that are on no page yet.
    queue: Vec<Slab>,
    /// The space, keep and markers that came after the last slab.
    pending: Slab,
    notes: Notes,
    /// Whether the last slab was an inserted page that went before the heading at the end of the queue.
    is_after_heading: bool,
}

impl Paginator {
    pub fn new(folio: Folio) -> Self {
        let (registry, incoming, grid, queue, pending, notes) = Default::default();
        Self { folio, registry, incoming, grid, queue, pending, notes, is_after_heading: false }
    }

    /// Adds the slabs of the next chunk.
    pub fn push(&mut self, flow: Flow) {
        let Flow { mut slabs, mut pending, notes, .. } = flow;
        slabs.first_mut().unwrap_or(&mut pending).take_pending(std::mem::take(&mut self.pending));
        self.pending = pending;
        self.incoming.push(slabs);
        for (id, text) in notes {
            self.notes.0.entry(id).or_insert(text);
        }
    }

    /// Makes the pages that no later slab could change.
    pub fn settled_pages(&mut self, engine: &mut Engine) -> Vec<Page> {
        self.enqueue(false, engine);
        self.make_pages(Some(LOOK_AHEAD * i64::from(engine.template.height)), engine)
    }

    /// Makes pages of all the slabs that are left. Any that are pushed later start a new page.
    pub fn finish(&mut self, engine: &mut Engine) -> Vec<Page> {
        self.enqueue(true, engine);
        let Slab { frame, .. } = std::mem::take(&mut self.pending);
        // A listing that prints nothing still has to have a page that references can name.
        let is_anchor = |placed: &Placed| {
            matches!(placed.item.marker(), Some(Marker::Anchor(_) | Marker::Listing { .. }))
        };
        match self.queue.last_mut() {
            Some(last) => last.frame.items.extend(frame.items.into_iter().filter(is_anchor)),
            None if frame.is_empty() => {}
            None => self.queue.push(Slab { frame, columns: 1, ..Slab::default() }),
        }
        self.make_pages(None, engine)
    }

    /// Gives the slabs of `flow` with all drawn that would wait for a page, and with their notes after them.
    pub fn without_pages(flow: Flow, engine: &mut Engine) -> Vec<Slab> {
        let mut paginator = Self::new(Folio::Body(1));
        paginator.push(flow);
        paginator.enqueue(true, engine);
        let Self { queue: mut slabs, notes, .. } = paginator;
        let (called, page) =
            (notes.called_by(&slabs), slabs.last().map(|last| last.page).unwrap_or_default());
        for slab in &mut slabs {
            engine.use_template(slab.page);
            slab.height = slab.natural_height();
            slab.finish_drawing(Folio::Body(1), engine);
            draw_marks(&mut slab.frame, &called, note_number, engine);
        }
        slabs.extend((!called.is_empty()).then(|| Slab {
            columns: 1,
            page,
            ..notes.set(&called, page, engine)
        }));
        slabs
    }

    /// Moves the incoming slabs to the queue, and tiles once they are in rows.
    fn enqueue(&mut self, is_last: bool, engine: &mut Engine) {
        let mut ready = Vec::new();
        self.queue.reserve(self.incoming.iter().map(Vec::len).sum());
        for slab in std::mem::take(&mut self.incoming).into_iter().flatten() {
            engine.use_template(self.grid.page());
            self.grid.push(slab, &mut ready, &self.notes, engine);
            ready.drain(..).for_each(|slab| self.append(slab));
        }
        if is_last {
            engine.use_template(self.grid.page());
            self.grid.finish(&mut ready, &self.notes, engine);
            ready.into_iter().for_each(|slab| self.append(slab));
        }
    }

    fn append(&mut self, mut slab: Slab) {
        if std::mem::take(&mut self.is_after_heading) {
            slab.keep = Keep::Always;
        }
        let is_other_template =
            self.queue.last().is_some_and(|last| last.page.template != slab.page.template);
        if is_other_template {
            slab.new_page = slab.new_page.max(NewPage::Any);
        }
        // A new page that is asked for straight after a heading starts with that heading.
        if slab.new_page != NewPage::No
            && slab.keep == Keep::Always
            && let Some(at) =
                self.queue.iter().rposition(|it| it.keep != Keep::Always || it.new_page != NewPage::No)
        {
            let heading = &mut self.queue[at];
            match slab.undrawn.as_deref() {
                // Inserted pages go before the heading, which would otherwise have a page to itself.
                Some(Undrawn::Art(art)) if art.is_insert && heading.undrawn.is_none() => {
                    (heading.new_page, slab.keep) = (heading.new_page.max(NewPage::Any), Keep::Free);
                    slab.page = heading.page;
                    self.is_after_heading = true;
                    return self.queue.insert(at, slab);
                }
                Some(Undrawn::Art(_)) => slab.keep = Keep::Free,
                _ if is_other_template => slab.keep = Keep::Free,
                _ => heading.new_page = heading.new_page.max(std::mem::take(&mut slab.new_page)),
            }
        }
        self.queue.push(slab);
    }

    /// Makes pages for as long as the queue would fill more than `look_ahead` of the height of pages.
    fn make_pages(&mut self, look_ahead: Option<i64>, engine: &mut Engine) -> Vec<Page> {
        let height = |slabs: &[Slab]| -> i64 {
            slabs.iter().map(|slab| i64::from(slab.height / Cp::from(slab.columns))).sum()
        };
        let mut queue = std::mem::take(&mut self.queue);
        let (mut done, mut queued, mut pages) = (0, height(&queue), Vec::new());
        while done < queue.len() && look_ahead.is_none_or(|look_ahead| queued > look_ahead) {
            let slabs = &mut queue[done..];
            engine.use_template(slabs[0].page);
            if slabs[0].new_page
                == if self.folio.number().is_multiple_of(2) { NewPage::Odd } else { NewPage::Even }
            {
                pages.push(Page {
                    frame: Frame::default(),
                    heads: self.registry.end_page(slabs[0].page, Margins::None),
                });
                self.folio = self.folio.next();
            }
            let bands = self.plan(slabs, engine);
            let count = bands.last().map_or(slabs.len(), Band::end);
            queued -= height(&slabs[..count]);
            pages.push(self.page(&bands, &mut slabs[..count], engine));
            self.folio = self.folio.next();
            done += count;
        }
        queue.drain(..done);
        self.queue = queue;
        engine.use_template(PageStyle::default());
        pages
    }

    /// Plans the page that starts with the first of `slabs`, whose order it may change.
    fn plan(&self, slabs: &mut [Slab], engine: &mut Engine) -> Vec<Band> {
        let (bands, template) = (self.plan_with_notes(slabs, engine), engine.template);
        fill_page_before_float(slabs, &bands, template, &mut |slabs| self.plan_with_notes(slabs, engine))
            .unwrap_or(bands)
    }

    /// Plans a page with the least room at its foot that holds the notes of the slabs above.
    ///
    /// More room for notes leaves fewer slabs on the page, and so fewer notes. The least is found by bisection.
    fn plan_with_notes(&self, slabs: &[Slab], engine: &mut Engine) -> Vec<Band> {
        let full = *engine.template;
        let mut attempt = |room: Cp| {
            let template = PageTemplate { margin: full.margin.with_more_at_bottom(room), ..full };
            let bands =
                plan_page(slabs, &template, self.folio, &mut |slab| continuation(slab, engine).height);
            let called = self.notes.called_by(&slabs[..bands.last().map_or(0, Band::end)]);
            (bands, engine.trial(|engine| self.notes.set(&called, slabs[0].page, engine).room()).value)
        };
        let (bands, needed) = attempt(0);
        if needed == 0 {
            return bands;
        }
        let (mut too_little, mut enough) = (0, needed.min(full.text_height() - full.line_height));
        let (mut best, needed) = attempt(enough);
        if needed > enough {
            (too_little, enough) = (enough, full.text_height() - full.line_height);
            best = attempt(enough).0;
        }
        while enough - too_little > full.line_height / 2 {
            let room = (too_little + enough) / 2;
            match attempt(room) {
                (bands, needed) if needed <= room => (best, enough) = (bands, room),
                _ => too_little = room,
            }
        }
        best
    }

    fn page(&mut self, bands: &[Band], slabs: &mut [Slab], engine: &mut Engine) -> Page {
        let (style, called) = (slabs[0].page, self.notes.called_by(slabs));
        let margins = if let Some(Undrawn::Art(art)) = slabs[0].undrawn.as_deref() {
            art.margins
        } else {
            Margins::All
        };
        let (mut frame, notes) = (background(style, engine), self.notes.set(&called, style, engine));
        let area = engine.template.text_area(self.folio);
        let placed =
            place_page(bands, slabs, area.bottom() - notes.room(), self.folio, &mut self.registry, engine);
        if frame.is_empty() {
            frame = placed;
        } else {
            frame.append_at(0, 0, placed);
        }
        if !called.is_empty() {
            frame.append_at(area.left, area.bottom() - notes.height, notes.frame);
            draw_marks(&mut frame, &called, note_number, engine);
        }
        Page { frame, heads: self.registry.end_page(style, margins) }
    }
}

/// Draws the color and the picture that a page's template puts under everything.
fn background(page: PageStyle, engine: &mut Engine) -> Frame {
    let (env, mut frame) = (engine.env, Frame::default());
    let rules = &env.rules.pages[page.template.position()];
    if let Some(color) = rules.background {
        frame.fill(0, 0, engine.template.width, engine.template.height, color.with(page.accent));
    }
    let Some(file) = &rules.picture else { return frame };
    match env.images.load_pages(file) {
        Ok(pages) => pages
            .iter()
            .take(1)
            .for_each(|image| frame.append_at(0, 0, whole_page(image, &format!("images/{file}"), engine))),
        Err(problem) => engine.report.problems.push(problem.with_severity(Severity::Error)),
    }
    frame
}
