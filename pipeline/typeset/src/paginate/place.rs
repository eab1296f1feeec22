//! Stacks the slabs of a planned page in their regions, which makes the frame of the page.
//!
//! The frame has the paths of all columns at the back, then their images, and then a group for the text of each
//! column. Text is on top because a descender may reach into the background of the next line or band.

use galley_frame::geometry::{Cp, Transform, scale};
use galley_frame::{Folio, Frame, FrameItem, Location, Marker, Placed, SourceBox, Tag};
use galley_model::{Diagnostic, ItemId};
use galley_resolve::engine::Engine;
use galley_style::PageStyle;
use galley_style::template::Region;

use super::Registry;
use super::continuation::continuation;
use super::plan::{Band, PlannedColumn};
use crate::flow::{Keep, Repeat, Slab, stack_height};

/// The space between listings grows by at most this percentage, to make a full column reach its foot.
const MAX_STRETCH: i32 = 75;

struct PageBuilder<'a> {
    folio: Folio,
    /// The distance from the top of the paper at which the columns have to end.
    bottom: Cp,
    registry: &'a mut Registry,
    paths: Frame,
    images: Frame,
    columns: Frame,
}

/// The column that is being filled.
struct OpenColumn {
    region: Region,
    /// Its text, deferred values and tags, from the top left corner of the region.
    text: Frame,
    /// Where the next slab goes, from the top of the region.
    y: Cp,
}

/// Makes the frame of a page. It takes the frames out of `slabs`, and gives their markers to `registry`.
pub fn place_page(
    bands: &[Band],
    slabs: &mut [Slab],
    bottom: Cp,
    folio: Folio,
    registry: &mut Registry,
    engine: &mut Engine,
) -> Frame {
    let (paths, images, columns) = Default::default();
    let mut page = PageBuilder { folio, bottom, registry, paths, images, columns };
    for band in bands {
        for (position, column) in band.columns.iter().enumerate() {
            if position > 0 {
                page.column_rule(band, column.region, slabs[0].page, engine);
            }
            page.column(band, column, &mut slabs[column.slabs.clone()], engine);
        }
    }
    let PageBuilder { paths: mut frame, images, columns, .. } = page;
    frame.items.extend(images.items.into_iter().chain(columns.items));
    frame
}

impl PageBuilder<'_> {
    /// Draws the rule in the gap before `region`.
    fn column_rule(&mut self, band: &Band, region: Region, page: PageStyle, engine: &mut Engine) {
        let (template, style) = (engine.template, engine.cascade.on_page(page, "ColumnRule"));
        let gap = template.column_gap;
        let Some(width) = style.own.width.filter(|_| !style.is_hidden()) else { return };
        let thickness = width.of(style.text.size, gap).min(gap / 2);
        let left = region.left + template.left_edge(-((gap + thickness) / 2), thickness, region.width);
        self.paths.fill(left, band.top, thickness, band.height, style.rule_color);
    }

    fn column(&mut self, band: &Band, planned: &PlannedColumn, slabs: &mut [Slab], engine: &mut Engine) {
        let region = planned.region;
        let items = Vec::with_capacity(slabs.iter().map(|slab| slab.frame.items.len()).sum::<usize>() + 16);
        let mut column = OpenColumn { region, text: Frame { items }, y: 0 };
        if planned.is_after_break {
            let Repeat { frame, height } = continuation(&slabs[0], engine);
            self.add(frame.repeated(), &mut column);
            column.y += height;
        }
        let mut spare = region.height.min(self.bottom - region.top) - column.y - stack_height(slabs);
        if spare < 0 {
            engine.report.problems.push(too_tall(self.folio, slabs));
        }
        slabs[0].gap = 0;
        if let Some(carried) = slabs[0].carried.take() {
            self.add(carried.frame, &mut column);
        }
        let room = spare.min(band.height - column.y - stack_height(slabs));
        let mut grown = grow(slabs, room, Slab::natural_height);
        if band.is_full {
            grown += grow(slabs, room - grown, Slab::max_height);
        }
        spare -= grown;
        let stretchable = |slab: &Slab| if slab.keep <= Keep::Loose && grown == 0 { slab.gap } else { 0 };
        let gaps: Cp = slabs.iter().map(stretchable).sum();
        let stretch = if band.is_full { spare.clamp(0, scale(gaps, MAX_STRETCH, 100)) } else { 0 };
        for slab in slabs {
            column.y += slab.gap + scale(stretchable(slab), stretch, gaps);
            slab.finish_drawing(self.folio, engine);
            self.add(std::mem::take(&mut slab.frame), &mut column);
            self.registry.note_content();
            column.y += slab.height;
        }
        self.columns.push(region.left, region.top, FrameItem::group(column.text, Transform::IDENTITY, None));
    }

    /// Adds the items of a slab at the current height of `column`, each to the layer that it belongs in.
    fn add(&mut self, frame: Frame, column: &mut OpenColumn) {
        let Region { left, top, .. } = column.region;
        for Placed { x, y, item } in frame.items {
            let y = column.y + y;
            match item {
                FrameItem::Path(_) => self.paths.push(left + x, top + y, item),
                FrameItem::Image { .. } => self.images.push(left + x, top + y, item),
                FrameItem::Tag(Tag::Marker(marker)) => {
                    self.registry.record(marker, Location { folio: self.folio, y: top + y })
                }
                FrameItem::Tag(Tag::Source(source)) => {
                    column.text.push(
                        x,
                        y,
                        FrameItem::Tag(Tag::Source(SourceBox { column: Some(left), ..source })),
                    );
                }
                FrameItem::Tag(Tag::Note(_))
                | FrameItem::Group(_)
                | FrameItem::Text(_)
                | FrameItem::Deferred(_) => column.text.push(x, y, item),
            }
        }
    }
}

/// Shares `room` among the slabs that can grow, up to the height that `limit` gives each. Gives the room that they took.
fn grow(slabs: &mut [Slab], room: Cp, limit: fn(&Slab) -> Cp) -> Cp {
    let wanted: Cp = slabs.iter().map(|slab| (limit(slab) - slab.height).max(0)).sum();
    let mut taken = 0;
    for slab in slabs.iter_mut().filter(|_| wanted > 0) {
        let more = scale((limit(slab) - slab.height).max(0), room.clamp(0, wanted), wanted);
        slab.height += more;
        taken += more;
    }
    taken
}

fn too_tall(folio: Folio, column: &[Slab]) -> Diagnostic {
    let name = column.iter().find_map(|slab| slab.continues.as_ref());
    let what = name.map_or("something".into(), |name| format!("a part of `{}`", name.headword()));
    let message = format!("on page {folio}, {what} that cannot be divided is taller than the column");
    let remedy = "shorten it, or give `[page]` a larger `size` or a smaller `font_size`";
    let mut error = Diagnostic::error("proof-too-tall", message, remedy);
    let mut search = |frame: &Frame| {
        frame.walk(&mut |_, drawn| {
            if let Some(Marker::Listing { item, .. }) = drawn.marker() {
                error.place.item.get_or_insert_with(|| ItemId::from(item.as_str()));
            }
        })
    };
    column.iter().for_each(|slab| slab.visit_frames(&mut search));
    error
}
