//! One level of an outline, a page at a time, with what is left out and why.

use galley_model::{Diagnostic, Diagnostics, ItemId, Kind, OutlineRow, PlaceAs, Sort, TableName};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Placement, View, child, order};
use crate::content::ItemNo;
use crate::outline::{LeftOut, Node};
use crate::transforms;

/// Characters of what an item says.
const SUMMARY: usize = 80;

/// Which of a level's children are wanted.
pub struct Window {
    pub offset: usize,
    pub limit: usize,
    /// Starts shortly before this child, whatever the offset.
    pub around: Option<ItemId>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "OutlineChildren")]
pub struct Level {
    pub sort: Sort,
    pub total: usize,
    pub offset: usize,
    pub children: Vec<Entry>,
    /// What stops the outline from printing.
    pub problems: Diagnostics,
}

/// One placement.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "OutlineNode")]
pub struct Entry {
    pub item: ItemId,
    pub parent: Option<ItemId>,
    pub kind: Kind,
    pub name: Option<String>,
    /// The start of what it prints, for one that has no name of its own.
    pub summary: Option<String>,
    pub origin: Origin,
    #[serde(rename = "as")]
    pub place_as: PlaceAs,
    pub children: usize,
    /// Why the edition's base does not print it here: `excluded`, `moved`, `discontinued`, `restricted` or `emptied`; or
    /// `above`, when its parent does not print.
    pub left_out: Option<&'static str>,
    pub sort: Sort,
    /// Its own, not one that it inherits.
    pub table: Option<TableName>,
    /// The filter that fills it.
    pub select: Option<String>,
}

/// What put an item under a parent.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PlacementOrigin")]
pub enum Origin {
    Home,
    Row,
    Select,
}

impl View<'_> {
    /// No parent stands for the top.
    pub fn level(&mut self, parent: Option<&ItemId>, window: &Window) -> Result<Level, Diagnostics> {
        let parent = parent.map(|parent| self.number(parent)).transpose()?;
        let ordered = self.ordered(parent);
        let around = window.around.as_ref().and_then(|id| ordered.iter().position(|it| self.id(*it) == id));
        let offset = match around {
            Some(position) if position < window.limit => 0,
            Some(position) => position - window.limit / 2,
            None => window.offset.min(ordered.len()),
        };
        let above = parent.and_then(|parent| self.first_node(parent));
        let children = ordered[offset..].iter().take(window.limit);
        Ok(Level {
            sort: self.sort_under(parent),
            total: ordered.len(),
            offset,
            children: children.map(|item| self.describe(*item, parent, above)).collect(),
            problems: self.grown.problems.clone(),
        })
    }

    /// Here no parent stands for the top.
    pub fn entry(&self, at: &Placement) -> Result<Entry, Diagnostics> {
        let (item, parent) =
            (self.number(&at.item)?, at.parent.as_ref().map(|it| self.number(it)).transpose()?);
        if self.members(parent).binary_search(&item).is_err() {
            let place =
                at.parent.as_ref().map_or("at the top".to_owned(), |parent| format!("under `{parent}`"));
            let message = format!("`{}` is not {place}", at.item);
            return Err(
                Diagnostic::error("not-placed", message, "open the level again; it may have moved").into()
            );
        }
        Ok(self.describe(item, parent, parent.and_then(|parent| self.first_node(parent))))
    }

    /// The items from the top down to this one: where it prints first, or else at home. None where it is
    /// outside the publication.
    pub fn way_to(&self, item: &ItemId) -> Result<Vec<ItemId>, Diagnostics> {
        let (number, outline) = (self.number(item)?, &self.grown.outline);
        let first = outline.first_placement(number);
        let mut way: Vec<_> = Node::path_to(&outline.top, &|node| Some(node.id) == first)
            .iter()
            .map(|node| node.item)
            .collect();
        if way.is_empty() {
            let (tops, lineage) = (self.members(None), Vec::from_iter(self.plan.content.lineage(number)));
            way.extend(lineage.into_iter().rev().skip_while(|it| tops.binary_search(it).is_err()));
        }
        Ok(way.into_iter().map(|item| self.id(item).clone()).collect())
    }

    pub fn home_of(&self, item: &ItemId) -> Option<&ItemId> {
        self.plan.content.item(self.plan.content.find(item.as_str())?).parent.as_ref()
    }

    pub fn kind_of(&self, item: &ItemId) -> Result<Kind, Diagnostic> {
        Ok(self.plan.content.item(self.number(item)?).kind)
    }

    pub fn has_item(&self, item: &str) -> bool {
        self.plan.content.find(item).is_some()
    }

    /// Whether an outline row may put `item` under `parent`, in every base.
    pub fn check_place(&self, item: &ItemId, parent: &ItemId, place_as: PlaceAs) -> Result<(), Diagnostics> {
        let (content, inner, outer) = (self.plan.content, self.number(item)?, self.number(parent)?);
        let kind = if place_as == PlaceAs::Xref { Kind::Xref } else { content.item(inner).kind };
        self.check_holds(parent, kind)?;
        let (mut above, mut seen) = (vec![outer], FxHashSet::default());
        while let Some(next) = above.pop().filter(|_| !kind.is_leaf()) {
            if next == inner {
                let message = format!("`{item}` would be placed beneath itself");
                let remedy = "choose another parent, or place it as a cross reference";
                return Err(Diagnostic::error("invalid-placement", message, remedy).into());
            }
            if seen.insert(next) {
                let rows = self.plan.outline_rows.iter().filter(|row| row.item == *self.id(next));
                let rows = rows.filter(|row| row.place_as != Some(PlaceAs::Xref));
                above.extend(rows.filter_map(|row| content.find(row.parent.as_ref()?.as_str())));
                above.extend(content.lineage(next).nth(1));
            }
        }
        Ok(())
    }

    pub fn check_holds(&self, parent: &ItemId, kind: Kind) -> Result<(), Diagnostics> {
        let outer = self.kind_of(parent)?;
        if outer.can_hold(kind) {
            return Ok(());
        }
        let message = format!("the {} `{parent}` cannot hold a {}", outer.as_str(), kind.as_str());
        Err(Diagnostic::error("invalid-placement", message, "place it under a section").into())
    }

    /// `above` is the node of `parent`, where that prints.
    pub(super) fn describe(&self, number: ItemNo, parent: Option<ItemNo>, above: Option<&Node>) -> Entry {
        let (extraction, item) = (self.extraction(), self.plan.content.item(number));
        let (change, standing) =
            (self.rows.change(number, parent), self.standing(number, parent, Sort::Manual));
        let name = |is_guest| {
            let facts = order::naming(&extraction, number, is_guest);
            facts
                .iter()
                .find(|it| it.kind == *"name")
                .map(|it| crate::wording::as_it_is(&extraction, it).plain())
        };
        let prints = match parent {
            Some(_) => above.and_then(|above| child(above, number)).is_some(),
            None => self.grown.outline.first_placement(number).is_some(),
        };
        let rows = self.plan.outline_rows.iter().filter(|row| row.item == item.id);
        let rows = rows.filter(|row| row.base.as_ref().is_none_or(|base| *base == self.edition.base));
        let is_elsewhere = |row: &OutlineRow| {
            let prints = row.exclude != Some(true) && row.place_as != Some(PlaceAs::Xref);
            prints && row.parent.is_some() && row.parent != item.parent
        };
        let left_out = match self.why_left_out(number, parent) {
            Some(LeftOut::Excluded) if !standing.is_guest && rows.clone().any(is_elsewhere) => Some("moved"),
            Some(LeftOut::Excluded) => Some("excluded"),
            _ if prints || self.grown.problems.has_errors() => None,
            Some(LeftOut::Discontinued) => Some("discontinued"),
            Some(LeftOut::Restricted) => Some("restricted"),
            Some(LeftOut::Emptied) => Some("emptied"),
            None => Some("above"),
        };
        let parent = parent.map(|parent| self.id(parent).clone());
        let is_placing = |row: &OutlineRow| row.parent == parent && row.exclude != Some(true);
        Entry {
            item: item.id.clone(),
            kind: item.kind,
            name: name(standing.is_guest),
            summary: name(false).is_none().then(|| self.summary(number)).flatten(),
            origin: match standing.is_guest {
                false => Origin::Home,
                true if rows.clone().any(is_placing) || !self.is_selected(&item.id, parent.as_ref()) => {
                    Origin::Row
                }
                true => Origin::Select,
            },
            parent,
            place_as: change.place_as.unwrap_or_default(),
            children: if standing.kind.is_leaf() { 0 } else { self.members(Some(number)).len() },
            left_out,
            sort: change.sort.or(item.sort).unwrap_or_default(),
            table: change.table.or_else(|| item.table.clone()),
            select: rows.rev().find_map(|row| row.select.clone()),
        }
    }

    fn is_selected(&self, item: &ItemId, parent: Option<&ItemId>) -> bool {
        let rows = self.plan.outline_rows.iter().filter(|row| Some(&row.item) == parent);
        rows.filter_map(|row| row.select.as_ref())
            .any(|cell| self.plan.selections.of(cell).binary_search(item).is_ok())
    }

    pub(super) fn why_left_out(&self, item: ItemNo, parent: Option<ItemNo>) -> Option<LeftOut> {
        if self.rows.change(item, parent).exclude == Some(true) {
            return Some(LeftOut::Excluded);
        }
        // The outline has one reason for an item, which may be that of another placement.
        let noted = self.grown.outline.left_out.get(&item).copied().filter(|why| *why != LeftOut::Excluded);
        self.plan.is_off_sale(item).then_some(LeftOut::Discontinued).or(noted)
    }

    fn summary(&self, item: ItemNo) -> Option<String> {
        let extraction = self.extraction();
        let node = extraction.stand_in(item);
        let mut listing = extraction.alone(&node);
        transforms::apply(&extraction, &mut listing);
        let own =
            ["caption", "file", "target"].iter().find_map(|kind| listing.value(kind)).map(str::to_owned);
        let text =
            own.or_else(|| listing.fields.iter().map(|it| it.text.plain()).find(|it| !it.is_empty()))?;
        Some(text.chars().take(SUMMARY).collect())
    }
}
