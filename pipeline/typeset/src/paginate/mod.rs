//! Step 4: fills the regions of pages with slabs, and so makes the frame of each page.
//!
//! The paginator works on a stream. Slabs wait in a queue until two pages' worth have come after them, which is
//! more than any decision looks ahead. For each page, `plan` decides which slabs go into which region, `place`
//! stacks them there, and the `registry` records where their markers fall. A column that starts within a listing or
//! a table gets a `continuation` above its first slab, which takes room from that column alone.

mod continuation;
mod place;
mod plan;
mod registry;

use crate::engine::Engine;
use crate::flow::{Flow, Keep, Slab};
use crate::frame::{Folio, Frame, Marker, Placed};
use crate::geometry::Cp;
use continuation::continuation;
use place::place_page;
use plan::{Band, plan_page};
pub use registry::{Heading, Registry, RunningHeads};

/// A page as the paginator finishes it.
#[derive(Default)]
pub struct Page {
    /// What is in the text area. The origin is the top left corner of the paper.
    pub frame: Frame,
    pub heads: RunningHeads,
}

pub struct Paginator {
    /// The number of the next page.
    pub folio: Folio,
    pub registry: Registry,
    /// The slabs that are on no page yet.
    queue: Vec<Slab>,
    /// The space, keep and markers that came after the last slab of the queue.
    pending: Slab,
}

impl Paginator {
    pub fn new(folio: Folio) -> Self {
        Self { folio, registry: Registry::default(), queue: Vec::new(), pending: Slab::default() }
    }

    /// Adds the slabs of the next chunk to the queue.
    pub fn push(&mut self, flow: Flow) {
        let Flow { mut slabs, mut pending, .. } = flow;
        slabs.first_mut().unwrap_or(&mut pending).take_pending(std::mem::take(&mut self.pending));
        self.pending = pending;
        for mut slab in slabs {
            // A new page that is asked for straight after a heading starts with that heading.
            if slab.new_page
                && slab.keep == Keep::Always
                && let Some(heading) =
                    self.queue.iter_mut().rfind(|it| it.keep != Keep::Always || it.new_page)
            {
                (heading.new_page, slab.new_page) = (true, false);
            }
            self.queue.push(slab);
        }
    }

    /// Makes the pages that no later slab could change.
    pub fn settled_pages(&mut self, engine: &mut Engine) -> Vec<Page> {
        self.make_pages(Some(2 * i64::from(engine.template.text_height())), engine)
    }

    /// Makes pages of all the slabs that are left. Any that are pushed later start a new page.
    pub fn finish(&mut self, engine: &mut Engine) -> Vec<Page> {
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

    /// Makes pages for as long as the queue would fill more than `look_ahead` of the height of pages.
    fn make_pages(&mut self, look_ahead: Option<i64>, engine: &mut Engine) -> Vec<Page> {
        let height = |slabs: &[Slab]| -> i64 {
            slabs.iter().map(|slab| i64::from(slab.height / Cp::from(slab.columns))).sum()
        };
        let mut queue = std::mem::take(&mut self.queue);
        let (mut done, mut queued, mut pages) = (0, height(&queue), Vec::new());
        while done < queue.len() && look_ahead.is_none_or(|look_ahead| queued > look_ahead) {
            let (slabs, template) = (&mut queue[done..], engine.template);
            let bands = plan_page(slabs, template, self.folio, &mut |slab| continuation(slab, engine).height);
            let count = bands.last().map_or(slabs.len(), Band::end);
            queued -= height(&slabs[..count]);
            let frame = place_page(&bands, &mut slabs[..count], self.folio, &mut self.registry, engine);
            pages.push(Page { frame, heads: self.registry.end_page() });
            self.folio = self.folio.next();
            done += count;
        }
        self.queue = queue.split_off(done);
        pages
    }
}
