//! Lets a wide table or figure that does not fit its page float to the top of the next.
//!
//! The slabs after it come forward and fill the page. A float never passes a heading, the start of a page or another
//! float, so it stays within its section and floats keep their order. It comes between two listings, unless that would
//! leave much of the page empty.

use galley_frame::Marker;
use galley_frame::geometry::Cp;
use galley_style::NewPage;
use galley_style::template::PageTemplate;

use super::plan::Band;
use crate::flow::{Float, Keep, Slab, Undrawn};

/// If the page of `bands` ends before a float, it moves the float and gives the page's new plan.
///
/// `plan` plans a page from the start of the slabs that it is given.
pub fn fill_page_before_float(
    slabs: &mut [Slab],
    bands: &[Band],
    template: &PageTemplate,
    plan: &mut dyn FnMut(&[Slab]) -> Vec<Band>,
) -> Option<Vec<Band>> {
    let start = bands.last()?.end();
    let first = slabs.get(start).filter(|first| first.float == Float::Start && is_free(first, &slabs[0]))?;
    let length = 1 + slabs[start + 1..].iter().take_while(|slab| slab.float == Float::Rest).count();
    let height: i64 = slabs[start..start + length].iter().map(|slab| i64::from(slab.room())).sum();
    let mut room = template.text_height() * Cp::from(template.columns);
    let followers = slabs[start + length..].iter().take_while(|slab| {
        room -= slab.height;
        room > 0 && slab.float == Float::No && slab.page == first.page && !starts_something(slab)
    });
    let count = followers.count();
    if count == 0 || height > template.height.into() {
        return None;
    }
    let (original_gap, moved) = (slabs[start + length].gap, start..start + length + count);
    slabs[moved.clone()].rotate_left(length);
    // A float's own space stands between the two texts that it has left.
    slabs[start].gap = original_gap.max(slabs[start + count].gap);
    let mut filled = plan(&slabs[..start + count]);
    let mut end = filled.last().map_or(0, Band::end);
    if end < start + count
        && let Some(listing) = start_of_divided_listing(&slabs[..=end], start, template)
    {
        filled = plan(&slabs[..listing]);
        end = filled.last().map_or(0, Band::end);
    }
    if end <= start {
        slabs[start].gap = original_gap;
        slabs[moved].rotate_right(length);
        return None;
    }
    slabs[end..moved.end].rotate_right(length);
    if let Some(resumed) = slabs[..moved.end].get_mut(end + length) {
        (resumed.keep, resumed.is_after_float) = (Keep::Free, true);
        resumed.gap = resumed.gap.max(2 * template.line_height * Cp::from(resumed.undrawn.is_none()));
    }
    Some(filled)
}

/// Where the listing starts that the last of `slabs` continues, if it starts from `first` on and has little before that slab.
fn start_of_divided_listing(slabs: &[Slab], first: usize, template: &PageTemplate) -> Option<usize> {
    let (last, start) = (slabs.len() - 1, slabs.iter().rposition(|slab| slab.keep == Keep::Free)?);
    let height: Cp = slabs[start..last].iter().map(|slab| slab.room() / Cp::from(slab.columns)).sum();
    ((first..last).contains(&start) && height <= template.text_height() / 4).then_some(start)
}

/// Whether nothing ties a float to its place, on a page that starts with `top`.
fn is_free(slab: &Slab, top: &Slab) -> bool {
    slab.keep != Keep::Always && slab.page.template == top.page.template && !starts_something(slab)
}

fn starts_something(slab: &Slab) -> bool {
    let is_heading = |marker: &Marker| {
        matches!(marker, Marker::Heading { .. } | Marker::HeadingEnd { .. } | Marker::Letter(_))
    };
    slab.new_page != NewPage::No
        || matches!(slab.undrawn.as_deref(), Some(Undrawn::Art(_)))
        || slab.markers().any(|(_, marker)| is_heading(marker))
}
