//! Arranges the areas of a layout at one width.
//!
//! The columns are sized first. The content of each area is then flowed at its width, which tells how tall the rows
//! have to be. Drawing is a step of its own, because the height may not be known until the page is: the tiles of a
//! grid line their rows up with each other, and grow or shrink to fill the page. Text keeps its size, and pictures
//! take up the difference.

use std::ops::Range;
use std::sync::Arc;

use galley_frame::Frame;
use galley_frame::geometry::{Cp, Rect, scale};
use galley_resolve::BlockRole;
use galley_resolve::engine::Engine;
use galley_style::{Layout, Size, Style, Track, VerticalAlign};

use super::decoration::{Insets, draw_box, is_boxed};
use super::gallery::Gallery;
use super::narrowest::{blocks_min_width, is_too_wide};
use super::overlap::{self, Layer};
use super::rows::{Height, Rows, span};
use super::{Extent, Slab, flow_joined};
use crate::shape::{Block, Container, Narrowing};
use crate::text::Fit;

/// A column is at least this many ems wide, where the layout has room for that.
const MIN_COLUMN_EMS: Cp = 3;

pub struct Arrangement {
    pub layout: Arc<Layout>,
    pub rows: Rows,
    /// The position in the layout of an area whose content is too wide for it even at its narrowest.
    pub cramped_area: Option<usize>,
    width: Cp,
    areas: Vec<SetArea>,
}

/// An area whose content has been flowed.
struct SetArea {
    /// Its position in the layout.
    position: usize,
    style: Arc<Style>,
    /// The extent of its box.
    extent: Extent,
    content: Content,
}

enum Content {
    Empty,
    Text(Slab),
    Pictures(Box<Gallery>),
}

/// Takes the containers of a layout's areas out of `blocks`.
pub fn take_areas(blocks: &mut Vec<Block>) -> Vec<Container> {
    let areas = blocks.extract_if(.., |block| matches!(block, Block::Container(it) if it.area().is_some()));
    areas.filter_map(|block| if let Block::Container(area) = block { Some(area) } else { None }).collect()
}

impl Container {
    /// Its position among the areas of its parent's layout, if it is one.
    pub(super) fn area(&self) -> Option<usize> {
        if let BlockRole::Area(position) = self.role { Some(position.into()) } else { None }
    }
}

impl Content {
    fn height(&self) -> Height {
        match self {
            Self::Empty => Height::default(),
            Self::Text(slab) => Height::fixed(slab.height),
            Self::Pictures(gallery) => gallery.height,
        }
    }
}

impl SetArea {
    fn gallery(&self) -> Option<&Gallery> {
        if let Content::Pictures(gallery) = &self.content { Some(gallery) } else { None }
    }

    fn height(&self, layout: &Layout) -> Height {
        let own = &self.style.own;
        let spaces =
            if layout.areas[self.position].over.is_some() { own.space_before + own.space_after } else { 0 };
        match self.content {
            Content::Empty => Height::default(),
            _ => self.content.height().plus(insets(&self.style).height() + spaces),
        }
    }

    fn vertical(&self) -> VerticalAlign {
        self.style.own.vertical_align.unwrap_or(VerticalAlign::Top)
    }
}

/// Unlike another element's, the padding of an area counts even where it has no background.
fn insets(style: &Style) -> Insets {
    let (Insets { top, bottom, sides }, padding) = (Insets::of(style), style.own.padding);
    Insets { top: top.max(padding), bottom: bottom.max(padding), sides: sides.max(padding) }
}

impl Arrangement {
    /// `style` is that of the listing or section whose areas these are.
    pub fn new(
        layout: &Arc<Layout>,
        style: &Style,
        areas: Vec<Container>,
        width: Cp,
        engine: &mut Engine,
    ) -> Self {
        let length = |size: Option<Size>| size.map_or(0, |size| size.of(style.text.size, width));
        let columns = columns(layout, style, &areas, width, length(layout.column_gap), engine);
        let share = |track: &Track| if let Track::Fraction(share) = track { *share } else { 0 };
        let gap = length(layout.row_gap).min(engine.template.text_height() / 16);
        let rows = Rows::new(layout.rows.iter().map(share).collect(), gap);
        let mut arrangement =
            Self { layout: layout.clone(), rows, cramped_area: None, width, areas: Vec::new() };
        for area in areas {
            let position = area.area().unwrap_or_default();
            let edges = span(&columns, layout.areas[position].columns.clone());
            let width = edges.end - edges.start;
            let extent =
                Extent { left: engine.template.left_edge(edges.start, width, arrangement.width), width };
            arrangement.add_area(position, area, extent, engine);
        }
        arrangement.size_rows(style, engine);
        arrangement
    }

    fn add_area(&mut self, position: usize, area: Container, mut extent: Extent, engine: &mut Engine) {
        let Container { style, blocks, .. } = area;
        if self.layout.areas[position].over.is_some() {
            let indent = style.own.indent.min(extent.width / 4);
            let room = extent.width - 2 * indent;
            let width = style.own.width.map_or(room, |width| width.of(style.text.size, extent.width));
            let width = width.max(MIN_COLUMN_EMS * style.text.size).min(room);
            extent = Extent {
                left: extent.left + indent + engine.template.aligned_edge(style.align, width, room),
                width,
            };
        }
        let width = extent.width - 2 * insets(&style).sides.min(extent.width / 4);
        let content = match Gallery::new(blocks, width, engine) {
            Ok(gallery) => Content::Pictures(Box::new(gallery)),
            Err(blocks) if blocks.is_empty() => Content::Empty,
            Err(blocks) => {
                if is_too_wide(&blocks, width) {
                    self.cramped_area = Some(position);
                }
                let mut slab = flow_joined(blocks, Extent { left: 0, width }, engine);
                slab.frame.put_text_on_top();
                Content::Text(slab)
            }
        };
        self.areas.push(SetArea { position, style, extent, content });
    }

    fn size_rows(&mut self, style: &Style, engine: &Engine) {
        let Self { layout, rows, areas, .. } = self;
        let rows_of = |area: &SetArea| layout.areas[area.position].rows.clone();
        // Without a row that asks for the spare room, the pictures get it.
        if rows.shares.iter().all(|share| *share == 0) {
            let pictures = areas.iter().filter(|area| matches!(area.content, Content::Pictures(_)));
            pictures.for_each(|area| rows.shares[rows_of(area).end - 1] = 1);
        }
        let mut shortest_first: Vec<_> =
            areas.iter().filter(|area| !matches!(area.content, Content::Empty)).collect();
        shortest_first.sort_by_key(|area| rows_of(area).len());
        for area in shortest_first {
            let (mut height, mut is_sized) = (area.height(layout), true);
            for row in rows_of(area) {
                match layout.rows[row] {
                    Track::Size(size) => {
                        let page = engine.template.text_height();
                        let asked = Height::fixed(size.of(style.text.size, page).min(page));
                        rows.heights[row] = rows.heights[row].max(asked);
                    }
                    Track::Auto | Track::Fraction(_) => is_sized = false,
                }
            }
            // A picture makes do with rows that have a size. Text makes them grow.
            if let (true, Content::Pictures(gallery)) = (is_sized, &area.content) {
                height = Height::fixed(gallery.least_height(style) + insets(&area.style).height());
            }
            rows.require(rows_of(area), height);
        }
        for area in &self.areas {
            let sharing = self.sharing_cells(area);
            if sharing.len() > 1 {
                let least = |height| overlap::least_height(&self.layers(&sharing, height));
                let height = Height { min: least(|it| it.min), natural: least(|it| it.natural) };
                self.rows.require(self.layout.areas[area.position].rows.clone(), height);
            }
        }
    }

    /// The areas in the cells of `area` that must not be covered, in their order from the top.
    fn sharing_cells(&self, area: &SetArea) -> Vec<&SetArea> {
        let (of, own) = (|it: &SetArea| &self.layout.areas[it.position], &self.layout.areas[area.position]);
        let must_show = |it: &&SetArea| match it.content {
            Content::Empty => false,
            Content::Text(_) => true,
            Content::Pictures(_) => of(it).over.is_some(),
        };
        let alike = self.areas.iter().filter(|it| of(it).rows == own.rows && of(it).columns == own.columns);
        let mut sharing: Vec<_> = alike.filter(must_show).collect();
        sharing.sort_by_key(|it| match (of(it).over, it.vertical()) {
            (Some(_), VerticalAlign::Top) => 0,
            (None, _) => 1,
            (Some(_), VerticalAlign::Middle) => 2,
            (Some(_), VerticalAlign::Bottom) => 3,
        });
        sharing
    }

    fn layers(&self, areas: &[&SetArea], height: fn(Height) -> Cp) -> Vec<Layer> {
        let layer = |it: &&SetArea| Layer {
            extent: it.extent,
            height: height(it.height(&self.layout)),
            vertical: it.vertical(),
        };
        areas.iter().map(layer).collect()
    }

    /// The top and the height of the content of `area`, with its padding and spaces, in cells of this `height`.
    fn place_in_cells(&self, area: &SetArea, height: Cp) -> (Cp, Cp) {
        let sharing = self.sharing_cells(area);
        let Some(own) = sharing.iter().position(|it| it.position == area.position) else { return (0, 0) };
        let mut layers = self.layers(&sharing, |it| it.natural);
        if layers.len() > 1 && overlap::least_height(&layers) > height {
            layers = self.layers(&sharing, |it| it.min);
        }
        (overlap::tops(&layers, height)[own], layers[own].height.min(height))
    }

    /// The position in the layout of the area whose content needs the most height.
    pub fn tallest_area(&self) -> Option<usize> {
        let filled = self.areas.iter().filter(|area| !matches!(area.content, Content::Empty));
        filled.max_by_key(|area| area.content.height().min).map(|area| area.position)
    }

    /// Calls `visit` on the frame of each area's text.
    pub fn visit_text<'s>(&'s self, visit: &mut dyn FnMut(&'s Frame)) {
        for area in &self.areas {
            match &area.content {
                Content::Text(slab) => visit(&slab.frame),
                Content::Pictures(gallery) => visit(gallery.captions()),
                Content::Empty => {}
            }
        }
    }

    pub fn galleries(&self) -> impl Iterator<Item = &Gallery> {
        self.areas.iter().filter_map(SetArea::gallery)
    }

    /// The part of `cell` that is level with the picture of the area `under`, so that a badge stays on its picture.
    /// It is the whole cell if that part would be lower than `least`.
    fn level_with_picture(&self, under: usize, cell: Rect, least: Cp, engine: &Engine) -> Rect {
        let area = self.areas.iter().find(|area| area.position == under && !is_boxed(&area.style));
        let Some((area, gallery)) = area.and_then(|area| Some((area, area.gallery()?))) else { return cell };
        let (above, below) = gallery.white_space(Rect { width: area.extent.width, ..cell }, engine);
        let height = cell.height - above - below;
        if height < least { cell } else { Rect { top: cell.top + above, height, ..cell } }
    }

    /// Draws the areas in `within`, which has the arrangement's width and at least its least height.
    /// An area that bleeds reaches out to `paper` on each side where it touches the edge of `within`.
    pub fn draw(&self, within: Rect, paper: Rect, engine: &mut Engine) -> Frame {
        let (edges, mut frame) = (self.rows.edges(within.height), Frame::default());
        for set in &self.areas {
            let (area, style, insets) = (&self.layout.areas[set.position], &set.style, insets(&set.style));
            let Range { start, end } = span(&edges, area.rows.clone());
            let Extent { left, width } = set.extent;
            let mut outside =
                Rect { left: within.left + left, top: within.top + start, width, height: end - start };
            if let Some(under) = area.over {
                let needed = overlap::least_height(&self.layers(&self.sharing_cells(set), |it| it.natural));
                outside = self.level_with_picture(under, outside, needed.min(outside.height), engine);
            }
            let (down, whole) = self.place_in_cells(set, outside.height);
            if area.over.is_some() {
                outside.top += down + style.own.space_before;
                outside.height = whole - style.own.space_before - style.own.space_after;
            }
            if outside.height <= 0 && !matches!(set.content, Content::Text(_)) {
                continue;
            }
            let sides = insets.sides.min(width / 4);
            let inside = Rect {
                left: outside.left + sides,
                top: outside.top + insets.top,
                width: width - 2 * sides,
                height: outside.height - insets.height(),
            };
            let bled = if style.own.bleeds { outside.extended(within, paper) } else { outside };
            let mut content = Frame::default();
            match &set.content {
                Content::Empty => {}
                Content::Text(slab) => content.append_at(
                    inside.left,
                    inside.top + if area.over.is_some() { 0 } else { down },
                    slab.frame.clone(),
                ),
                Content::Pictures(gallery) => {
                    content = gallery.draw(inside, if inside == outside { bled } else { inside }, engine)
                }
            }
            draw_box(style, bled, content, &mut frame);
        }
        frame
    }
}

/// The start and the end of each column, in reading order. A column that only empty areas need is left out.
fn columns(
    layout: &Layout,
    style: &Style,
    areas: &[Container],
    width: Cp,
    gap: Cp,
    engine: &Engine,
) -> Vec<Range<Cp>> {
    let columns_of = |area: &Container| layout.areas[area.area().unwrap_or_default()].columns.clone();
    let filled = || areas.iter().filter(|area| !area.blocks.is_empty());
    let mut is_shown = vec![true; layout.columns.len()];
    // An opener keeps its shape, since an empty area may be a panel of color.
    if style.own.opener.is_none() {
        let empty = areas.iter().filter(|area| area.blocks.is_empty());
        empty.flat_map(columns_of).for_each(|column| is_shown[column] = false);
        let mut narrowest_first: Vec<_> = filled().map(columns_of).collect();
        narrowest_first.sort_by_key(Range::len);
        for columns in narrowest_first {
            if !is_shown[columns.clone()].contains(&true) {
                is_shown[columns].fill(true);
            }
        }
    }
    let count = is_shown.iter().filter(|shown| **shown).count().max(1) as Cp;
    let gap = gap.min(width / (4 * count));
    let room = width - gap * (count - 1);
    let least = (MIN_COLUMN_EMS * engine.template.font_size).min(room / count).max(1);
    let content_width = |column: usize| {
        let narrowing = Narrowing { fit: Fit::OneLine, stacks_packages: false };
        let own = filled().filter(|area| columns_of(area) == (column..column + 1));
        own.map(|area| blocks_min_width(&area.blocks, narrowing, 0) + 2 * insets(&area.style).sides).max()
    };
    // Each column's width beyond the least, and its share of the rest.
    let (mut extras, mut shares) = (vec![0; is_shown.len()], vec![0; is_shown.len()]);
    for column in (0..is_shown.len()).filter(|column| is_shown[*column]) {
        match layout.columns[column] {
            Track::Auto => extras[column] = content_width(column).unwrap_or(0).min(room / 2) - least,
            Track::Size(size) => extras[column] = size.of(style.text.size, room).min(room) - least,
            Track::Fraction(share) => shares[column] = share,
        }
        extras[column] = extras[column].max(0);
    }
    if let Some(last) = is_shown.iter().rposition(|shown| *shown).filter(|_| shares.iter().all(|it| *it == 0))
    {
        shares[last] = 1;
    }
    let (spare, asked, all_shares) = (room - least * count, extras.iter().sum::<Cp>(), shares.iter().sum());
    let mut x = 0;
    let (mut shares_so_far, rest) = (0, (spare - asked).max(0));
    let edges = (0..is_shown.len()).map(|column| {
        if !is_shown[column] {
            return x..x;
        }
        let shared =
            scale(rest, shares_so_far + shares[column], all_shares) - scale(rest, shares_so_far, all_shares);
        shares_so_far += shares[column];
        let start = x;
        x += least + scale(extras[column], spare.min(asked), asked) + shared + gap;
        start..x - gap
    });
    edges.collect()
}
