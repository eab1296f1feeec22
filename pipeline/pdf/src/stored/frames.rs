//! Converts frames to stored items, and back.

use std::collections::BTreeMap;
use std::ops::Range;

use galley_frame::color::{Cmyk, Color};
use galley_frame::font::FaceId;
use galley_frame::geometry::{Cp, Rect, Transform};
use galley_frame::{Frame, FrameItem, Group, ImageId, Path, Placed, RunGlyph, Shape, TextRun};

use super::format::{self, Area, Item, Number, Page};
use crate::embed::Fonts;
use crate::paint::PageContent;

/// Stands for the character of a glyph that has none.
const NO_CHARACTER: char = '\0';

/// The name of a picture in the stored files.
pub fn picture_key(id: ImageId) -> String {
    format!("{:032x}", id.0)
}

/// Stores a page that shows `stamp` over `base`. `values` are the positions in `stamp` of the prices and page numbers.
pub fn store_page(base: &[Placed], stamp: &[Placed], values: Range<usize>) -> Page {
    let mut items = Vec::with_capacity(base.len() + stamp.len());
    let [_, start, end, _] = [base, &stamp[..values.start], &stamp[values.clone()], &stamp[values.end..]]
        .map(|part| {
            store_items(part, 0, 0, &mut items);
            items.len()
        });
    Page { items, values: if start < end { [start, end] } else { [0, 0] } }
}

/// Adds the items that paint something, moved by `dx` and `dy`. A group that only moves its items is replaced by them.
fn store_items(placed: &[Placed], dx: Cp, dy: Cp, items: &mut Vec<Item>) {
    for Placed { x, y, item } in placed {
        let (x, y) = (x + dx, y + dy);
        let (at, area) = ([x, y].map(Number), |width, height| [x, y, width, height].map(Number));
        let item = match item {
            FrameItem::Group(group) => {
                let Group { frame, transform, clip, clip_radius } = &**group;
                let Transform { xx, xy, yx, yy, dx, dy } = Transform::IDENTITY.at(x, y).after(*transform);
                if transform.is_translation() && clip.is_none() {
                    store_items(&frame.items, dx, dy, items);
                    continue;
                }
                let (matrix, mut inner) = ([xx, xy, yx, yy, dx, dy].map(Number), Vec::new());
                store_items(&frame.items, 0, 0, &mut inner);
                Item::Group { matrix, clip: clip.map(store_area), radius: Number(*clip_radius), items: inner }
            }
            FrameItem::Text(TextRun { face, size, color, glyphs, text }) => {
                let has_kerns = glyphs.iter().any(|glyph| glyph.kern != 0);
                Item::Text {
                    at,
                    font: face.0,
                    size: Number(*size),
                    color: store_color(*color),
                    glyphs: glyphs.iter().map(|glyph| glyph.id).collect(),
                    kerns: glyphs.iter().filter(|_| has_kerns).map(|glyph| glyph.kern).collect(),
                    characters: glyphs.iter().map(|it| it.character.unwrap_or(NO_CHARACTER)).collect(),
                    text: text.clone(),
                }
            }
            FrameItem::Path(Path { shape, color }) => match (shape, store_color(*color)) {
                (&Shape::Rectangle { width, height }, color) => {
                    Item::Box { area: area(width, height), color, radius: Number(0), border: None }
                }
                (&Shape::Rounded { width, height, radius, border }, color) => {
                    let (radius, border) = (Number(radius), border.map(Number));
                    Item::Box { area: area(width, height), color, radius, border }
                }
                (Shape::Rectangles(all), color) => {
                    Item::Bars { at, color, areas: all.iter().copied().map(store_area).collect() }
                }
                (&Shape::Leader { width, font_size }, color) => {
                    Item::Leader { at, width: Number(width), size: Number(font_size), color }
                }
            },
            &FrameItem::Image { width, height, id } => {
                Item::Picture { area: area(width, height), picture: picture_key(id) }
            }
            FrameItem::Deferred(_) | FrameItem::Tag(_) => continue,
        };
        items.push(item);
    }
}

fn store_area(Rect { left, top, width, height }: Rect) -> Area {
    [left, top, width, height].map(Number)
}

fn store_color(Color { screen, inks }: Color) -> format::Color {
    format::Color { rgb: screen, cmyk: inks.map(|inks| inks.0) }
}

/// Makes frames of stored pages. An error says what is wrong with a page.
#[derive(Clone, Copy)]
pub struct FrameMaker<'a> {
    pub fonts: &'a dyn Fonts,
    /// The picture that each key stands for.
    pub pictures: &'a BTreeMap<String, ImageId>,
}

impl FrameMaker<'_> {
    pub fn page(self, Page { items, values: [start, end] }: Page) -> Result<PageContent, String> {
        Ok(PageContent { frame: self.frame(items)?, values: start..end })
    }

    fn frame(self, items: Vec<Item>) -> Result<Frame, String> {
        Ok(Frame { items: items.into_iter().map(|item| self.item(item)).collect::<Result<_, _>>()? })
    }

    fn item(self, item: Item) -> Result<Placed, String> {
        let path = |shape, color| FrameItem::Path(Path { shape, color: read_color(color) });
        let ([Number(x), Number(y)], item) = match item {
            Item::Text { at, font, size, color, glyphs, kerns, characters, text } => {
                let face = FaceId(font);
                if self.fonts.face(face).is_none() {
                    return Err(format!("there is no font {font}"));
                }
                let glyphs = read_glyphs(glyphs, kerns, &characters)?;
                (at, FrameItem::Text(TextRun { face, size: size.0, color: read_color(color), glyphs, text }))
            }
            Item::Box { area: [x, y, Number(width), Number(height)], color, radius, border } => {
                let shape = match (radius.0, border.map(|border| border.0)) {
                    (0, None) => Shape::Rectangle { width, height },
                    (radius, border) => Shape::Rounded { width, height, radius, border },
                };
                ([x, y], path(shape, color))
            }
            Item::Bars { at, color, areas } => {
                (at, path(Shape::Rectangles(areas.into_iter().map(read_area).collect()), color))
            }
            Item::Leader { at, width, size, color } => {
                (at, path(Shape::Leader { width: width.0, font_size: size.0 }, color))
            }
            Item::Picture { area: [x, y, Number(width), Number(height)], picture } => {
                let id =
                    *self.pictures.get(&picture).ok_or_else(|| format!("there is no picture {picture}"))?;
                ([x, y], FrameItem::Image { width, height, id })
            }
            Item::Group { matrix, clip, radius, items } => {
                let [xx, xy, yx, yy, dx, dy] = matrix.map(|number| number.0);
                let (frame, transform) = (self.frame(items)?, Transform { xx, xy, yx, yy, dx, dy });
                let group = Group { frame, transform, clip: clip.map(read_area), clip_radius: radius.0 };
                ([Number(0); 2], FrameItem::Group(Box::new(group)))
            }
        };
        Ok(Placed { x, y, item })
    }
}

fn read_glyphs(ids: Vec<u16>, kerns: Vec<i16>, characters: &str) -> Result<Vec<RunGlyph>, String> {
    if characters.chars().count() != ids.len() || !(kerns.is_empty() || kerns.len() == ids.len()) {
        return Err("a text does not have a character and a kern for each glyph".into());
    }
    let kerns = kerns.into_iter().chain(std::iter::repeat(0));
    let characters = characters.chars().map(|it| Some(it).filter(|it| *it != NO_CHARACTER));
    let glyphs = ids.into_iter().zip(kerns).zip(characters);
    Ok(glyphs.map(|((id, kern), character)| RunGlyph { id, kern, character }).collect())
}

fn read_area(area: Area) -> Rect {
    let [left, top, width, height] = area.map(|number| number.0);
    Rect { left, top, width, height }
}

fn read_color(format::Color { rgb, cmyk }: format::Color) -> Color {
    Color { screen: rgb, inks: cmyk.map(|inks| Cmyk(inks.map(|ink| ink.min(100)))) }
}
