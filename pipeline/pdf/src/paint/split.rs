//! Sorts the items of one page into those that all editions share, and those that a black plate can add.
//!
//! An item is common if every edition has it at the same point, within the same clips, and in the same order among
//! the common ones. An edition's other items go on its black plate, in gray if they had a color. But a black plate only
//! adds ink over all the rest: it cannot bring a color, knock one out, or slip beneath what is common. If one item needs
//! any of that, the edition gets four plates of its own for the page.

use std::cell::OnceCell;
use std::ops::Range;

use galley_frame::color::{Cmyk, Color};
use galley_frame::{Frame, FrameItem, Group, ImageId, Placed};
use rustc_hash::FxHashMap;

use super::marks::{Mark, Paint};
use crate::embed::Fonts;
use crate::profile::OutputProfile;

/// Gray type can still be read on a background of up to this darkness, which it does not knock out.
const DARKEST_TINT: u8 = 25;
/// Type of at least this darkness becomes solid black, which is sharper than a screen.
const LIGHTEST_SOLID: u8 = 60;

/// The items that one edition has on a page, over those of the shared page.
#[derive(Default)]
pub struct PageContent {
    pub frame: Frame,
    /// The positions in `frame` of the prices and page numbers.
    pub values: Range<usize>,
}

/// The content that one edition has on a page, besides the content that all editions share.
pub enum Change {
    /// Items for the black plate.
    Black {
        frame: Frame,
        /// Whether one of them has lost its color.
        had_color: bool,
    },
    /// All the edition's items, common or not, because the page needs plates of its own.
    Color(Frame),
}

#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    pub profile: &'a OutputProfile,
    /// Whether text and rules keep their color even though that takes four plates.
    pub keep_colors: bool,
    pub fonts: &'a dyn Fonts,
    /// Whether a picture is certain to use no ink but black.
    pub is_black: &'a (dyn Fn(ImageId) -> bool + Sync),
}

/// One text run, path or picture of an edition, within its groups.
struct Piece {
    placed: Placed,
    /// Whether it is a part of a price or a page number.
    is_value: bool,
    is_common: bool,
}

/// The page that the editions' items go over. Its marks are seldom needed, since solid black can go over anything.
struct SharedPage<'a> {
    frame: &'a Frame,
    marks: OnceCell<Vec<Mark>>,
}

impl Splitter<'_> {
    /// Gives the common items, and each edition's change. `shared` is the frame that they all go over.
    pub fn split(self, shared: &Frame, editions: Vec<PageContent>) -> (Frame, Vec<Change>) {
        let mut pieces: Vec<_> = editions.iter().map(pieces_of).collect();
        let common = mark_common(&mut pieces);
        let shared = SharedPage { frame: shared, marks: OnceCell::new() };
        let change = |(pieces, page): (_, PageContent)| {
            self.in_black(pieces, &shared).unwrap_or(Change::Color(page.frame))
        };
        (common, pieces.into_iter().zip(editions).map(change).collect())
    }

    /// Puts the pieces that are not common on a black plate, unless one of them cannot go there.
    fn in_black(self, mut pieces: Vec<Piece>, shared: &SharedPage) -> Option<Change> {
        let mut had_color = false;
        if pieces.iter().all(|piece| piece.is_common) {
            return Some(Change::Black { frame: Frame::default(), had_color });
        }
        // A piece that its clips hide has no mark, and is left out.
        let mut marks = Vec::with_capacity(pieces.len());
        pieces.retain(|piece| {
            let mark = Mark::all_in(std::slice::from_ref(&piece.placed), self.fonts).pop();
            mark.map(|mark| marks.push((mark, piece.is_common))).is_some()
        });
        for (at, piece) in pieces.iter_mut().enumerate().filter(|(_, piece)| !piece.is_common) {
            let loses_color = self.make_gray(piece, &mut marks[at].0)?;
            let (own, mut later) = (&marks[at].0, marks[at + 1..].iter());
            let needs_ground = loses_color || !self.overprints(own);
            if later.any(|(other, is_common)| *is_common && own.overlaps(other) && !self.commute(own, other))
            {
                return None;
            }
            if needs_ground {
                let shared = shared.marks.get_or_init(|| Mark::all_in(&shared.frame.items, self.fonts));
                let earlier = marks[..at].iter().map(|(mark, is_common)| (mark, *is_common));
                self.suits_ground(own, shared.iter().map(|mark| (mark, true)).chain(earlier).rev())
                    .then_some(())?;
            }
            had_color |= loses_color;
        }
        let items = pieces.into_iter().filter(|piece| !piece.is_common).map(|piece| piece.placed).collect();
        Some(Change::Black { frame: Frame { items }, had_color })
    }

    /// Gives a piece black ink alone. Returns whether it had a color, or `None` if it has to keep its color.
    fn make_gray(self, piece: &mut Piece, mark: &mut Mark) -> Option<bool> {
        let color = match mark.paint {
            Paint::Picture(id) => return (self.is_black)(id).then_some(false),
            Paint::Color(color) if self.profile.cmyk(color).is_gray() => return Some(false),
            Paint::Color(color) => color,
        };
        // A colored price is not made black, since the prices that happen to be common would keep their color.
        if !mark.is_fine || piece.is_value || self.keep_colors {
            return None;
        }
        let darkness = color.darkness();
        let gray = Cmyk::gray(if darkness >= LIGHTEST_SOLID { 100 } else { darkness }).into();
        (*color_of(&mut piece.placed.item)?, mark.paint) = (gray, Paint::Color(gray));
        Some(true)
    }

    /// Whether a mark of the black plate looks as it should over those `beneath` it, which come topmost first. Each
    /// comes with whether it is on the common plates, where the black plate cannot take its ink away.
    fn suits_ground<'m>(self, own: &Mark, beneath: impl Iterator<Item = (&'m Mark, bool)>) -> bool {
        let black = self.inks(own).map_or(0, |inks| inks.0[3]);
        for (other, is_common) in beneath.filter(|(other, _)| other.overlaps(own)) {
            let is_harmless = match other.paint {
                // On the black plate itself, any ink replaces the ink beneath it.
                _ if !is_common && black > 0 => true,
                Paint::Picture(_) => false,
                Paint::Color(_) if self.inks(other) == Some(Cmyk::gray(0)) => true,
                Paint::Color(_) if !own.is_fine => false,
                Paint::Color(_) if other.is_fine => black > 0,
                Paint::Color(color) => black > 0 && color.darkness() <= DARKEST_TINT.min(black),
            };
            if !is_harmless || other.lies_wholly_under(own) {
                return is_harmless;
            }
        }
        true
    }

    /// Whether two marks that overlap look the same whichever is painted first.
    fn commute(self, a: &Mark, b: &Mark) -> bool {
        (self.overprints(a) && self.overprints(b)) || (self.inks(a).is_some() && self.inks(a) == self.inks(b))
    }

    /// Whether a mark prints over the other inks on any plate.
    fn overprints(self, mark: &Mark) -> bool {
        mark.is_fine && self.inks(mark) == Some(Cmyk::BLACK)
    }

    fn inks(self, mark: &Mark) -> Option<Cmyk> {
        match mark.paint {
            Paint::Color(color) => Some(self.profile.cmyk(color)),
            Paint::Picture(_) => None,
        }
    }
}

fn pieces_of(page: &PageContent) -> Vec<Piece> {
    let pieces = page.frame.items.iter().enumerate().flat_map(|(at, placed)| {
        let is_value = page.values.contains(&at);
        separate(placed).into_iter().map(move |placed| Piece { placed, is_value, is_common: false })
    });
    pieces.collect()
}

/// Takes a group apart, and gives each of its items a copy of the group.
fn separate(placed: &Placed) -> Vec<Placed> {
    let FrameItem::Group(group) = &placed.item else { return vec![placed.clone()] };
    let enclose = |inner| {
        let group = Group { frame: Frame { items: vec![inner] }, ..**group };
        Placed { item: FrameItem::Group(Box::new(group)), ..*placed }
    };
    group.frame.items.iter().flat_map(separate).map(enclose).collect()
}

/// Finds the pieces that every edition has in the same order, marks them in each edition, and returns them.
fn mark_common(editions: &mut [Vec<Piece>]) -> Frame {
    let Some((first, others)) = editions.split_first() else { return Frame::default() };
    let mut common: Vec<_> = first.iter().map(|piece| &piece.placed).collect();
    for other in others {
        let mut positions = positions_in(other, &common).into_iter();
        common.retain(|_| positions.next().flatten().is_some());
    }
    let positions: Vec<_> = editions.iter().map(|pieces| positions_in(pieces, &common)).collect();
    let items = common.into_iter().cloned().collect();
    for (pieces, positions) in editions.iter_mut().zip(positions) {
        positions.into_iter().flatten().for_each(|at| pieces[at].is_common = true);
    }
    Frame { items }
}

/// For each of the `sought` items in turn, its first position in `pieces` after that of the last one found.
fn positions_in(pieces: &[Piece], sought: &[&Placed]) -> Vec<Option<usize>> {
    let mut places: FxHashMap<&Placed, Vec<usize>> = sought.iter().map(|it| (*it, Vec::new())).collect();
    for (at, piece) in pieces.iter().enumerate() {
        places.get_mut(&piece.placed).into_iter().for_each(|places| places.push(at));
    }
    let mut next = 0;
    let find = |placed: &&Placed| {
        let places = places.get(placed)?;
        places.get(places.partition_point(|at| *at < next)).copied().inspect(|at| next = at + 1)
    };
    sought.iter().map(find).collect()
}

/// The color of the one item of a piece.
fn color_of(item: &mut FrameItem) -> Option<&mut Color> {
    match item {
        FrameItem::Group(group) => color_of(&mut group.frame.items.first_mut()?.item),
        FrameItem::Text(run) => Some(&mut run.color),
        FrameItem::Path(path) => Some(&mut path.color),
        FrameItem::Image { .. } | FrameItem::Deferred(_) | FrameItem::Tag(_) => None,
    }
}
