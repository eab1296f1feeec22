//! One level of an outline, a page at a time, with what is left out and why.

use galley_model::{Diagnostic, Diagnostics, ItemId, Kind, OutlineRow, PlaceAs, Sort, TableName};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Placement, View, child, order};
use crate::content::ItemIndex;
use crate::outline::{LeftOut, Node};
use crate::transforms;

/// The most characters in an item's summary.
const SUMMARY_CHARS: usize = 80;

/// Which of a level's children are wanted.
pub struct Window {
    pub offset: usize,
    pub limit: usize,
    /// A child to show. The page then starts shortly before it, whatever the offset.
    pub around: Option<ItemId>,
}

/// One page of a parent's children.
#[derive(Serialize, JsonSchema)]
pub struct OutlineChildren {
    pub sort: Sort,
    pub total: usize,
    pub offset: usize,
    pub children: Vec<OutlineNode>,
    /// The problems that stop the outline from printing.
    pub problems: Diagnostics,
}

/// One placement of an item in the outline.
#[derive(Serialize, JsonSchema)]
pub struct OutlineNode {
    pub item: ItemId,
    pub parent: Option<ItemId>,
    pub kind: Kind,
    pub name: Option<String>,
    /// The start of what the item prints, if it has no name of its own.
    pub summary: Option<String>,
    pub origin: PlacementOrigin,
    #[serde(rename = "as")]
    pub place_as: PlaceAs,
    pub children: usize,
    /// Why the edition's base does not print the item here: `excluded`, `moved`, `discontinued`, `restricted`,
    /// `outside` or `emptied`; or `above`, when its parent does not print.
    pub left_out: Option<&'static str>,
    pub sort: Sort,
    /// The item's own table type. An inherited one is not given.
    pub table: Option<TableName>,
    /// The filter that chooses the item's children.
    pub select: Option<String>,
}

/// What put an item under a parent: its own `parent` in the data (`home`), an outline row, or a row's filter.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PlacementOrigin {
    Home,
    Row,
    Select,
}

impl View<'_> {
    /// One page of the children of `parent`. `None` stands for the top of the outline.
    pub fn level(
        &mut self,
        parent: Option<&ItemId>,
        window: &Window,
    ) -> Result<OutlineChildren, Diagnostics> {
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
        Ok(OutlineChildren {
            sort: self.sort_under(parent),
            total: ordered.len(),
            offset,
            children: children.map(|item| self.describe(*item, parent, above)).collect(),
            problems: self.cached.problems.clone(),
        })
    }

    /// Describes one placement. A placement without a parent is taken to be at the top.
    pub fn entry(&self, at: &Placement) -> Result<OutlineNode, Diagnostics> {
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

    /// The items from the top down to this one: along its first placement, or else along its ancestors. The path is
    /// empty if the item is outside the publication.
    pub fn item_path(&self, item: &ItemId) -> Result<Vec<ItemId>, Diagnostics> {
        let (number, outline) = (self.number(item)?, &self.cached.outline);
        let first = outline.first_placement(number);
        let mut path: Vec<_> = Node::path_to(&outline.top, &|node| Some(node.id) == first)
            .iter()
            .map(|node| node.item)
            .collect();
        if path.is_empty() {
            let (tops, self_and_ancestors) =
                (self.members(None), Vec::from_iter(self.plan.content.self_and_ancestors(number)));
            path.extend(
                self_and_ancestors.into_iter().rev().skip_while(|it| tops.binary_search(it).is_err()),
            );
        }
        Ok(path.into_iter().map(|item| self.id(item).clone()).collect())
    }

    /// The item's own parent in the data.
    pub fn own_parent(&self, item: &ItemId) -> Option<&ItemId> {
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
                above.extend(content.self_and_ancestors(next).nth(1));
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

    /// Describes an item under `parent`. `above` is the node of `parent`, if that prints.
    pub(super) fn describe(
        &self,
        number: ItemIndex,
        parent: Option<ItemIndex>,
        above: Option<&Node>,
    ) -> OutlineNode {
        let (extraction, item) = (self.extraction(), self.plan.content.item(number));
        let (change, rank_inputs) =
            (self.rows.change(number, parent), self.rank_inputs(number, parent, Sort::Manual));
        let name = |has_other_parent| {
            let facts = order::name_facts(&extraction, number, has_other_parent);
            facts
                .iter()
                .find(|it| it.kind == *"name")
                .map(|it| crate::listing::fact_text::joined_parts(&extraction, it).plain())
        };
        let prints = match parent {
            Some(_) => above.and_then(|above| child(above, number)).is_some(),
            None => self.cached.outline.first_placement(number).is_some(),
        };
        let rows = self.plan.outline_rows.iter().filter(|row| row.item == item.id);
        let rows = rows.filter(|row| row.base.as_ref().is_none_or(|base| *base == self.edition.base));
        let is_elsewhere = |row: &OutlineRow| {
            let prints = row.exclude != Some(true) && row.place_as != Some(PlaceAs::Xref);
            prints && row.parent.is_some() && row.parent != item.parent
        };
        let left_out = match self.why_left_out(number, parent) {
            Some(LeftOut::Excluded) if !rank_inputs.has_other_parent && rows.clone().any(is_elsewhere) => {
                Some("moved")
            }
            Some(LeftOut::Excluded) => Some("excluded"),
            _ if prints || self.cached.problems.has_errors() => None,
            Some(LeftOut::Discontinued) => Some("discontinued"),
            Some(LeftOut::Restricted) => Some("restricted"),
            Some(LeftOut::Emptied) => Some("emptied"),
            Some(LeftOut::OutsideRange) => Some("outside"),
            None => Some("above"),
        };
        let parent = parent.map(|parent| self.id(parent).clone());
        let is_placing = |row: &OutlineRow| row.parent == parent && row.exclude != Some(true);
        OutlineNode {
            item: item.id.clone(),
            kind: item.kind,
            name: name(rank_inputs.has_other_parent),
            summary: name(false).is_none().then(|| self.summary(number)).flatten(),
            origin: match rank_inputs.has_other_parent {
                false => PlacementOrigin::Home,
                true if rows.clone().any(is_placing) || !self.is_selected(&item.id, parent.as_ref()) => {
                    PlacementOrigin::Row
                }
                true => PlacementOrigin::Select,
            },
            parent,
            place_as: change.place_as.unwrap_or_default(),
            children: if rank_inputs.kind.is_leaf() { 0 } else { self.members(Some(number)).len() },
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

    pub(super) fn why_left_out(&self, item: ItemIndex, parent: Option<ItemIndex>) -> Option<LeftOut> {
        if self.rows.change(item, parent).exclude == Some(true) {
            return Some(LeftOut::Excluded);
        }
        // The outline has one reason for an item, which may be that of another placement.
        let noted = self.cached.outline.left_out.get(&item).copied().filter(|why| *why != LeftOut::Excluded);
        self.plan.is_off_sale(item).then_some(LeftOut::Discontinued).or(noted)
    }

    fn summary(&self, item: ItemIndex) -> Option<String> {
        let extraction = self.extraction();
        let node = extraction.node_for_lookup(item);
        let mut listing = extraction.look_up(&node);
        transforms::apply(&extraction, &mut listing);
        let own =
            ["caption", "file", "target"].iter().find_map(|kind| listing.value(kind)).map(str::to_owned);
        let text =
            own.or_else(|| listing.fields.iter().map(|it| it.text.plain()).find(|it| !it.is_empty()))?;
        Some(text.chars().take(SUMMARY_CHARS).collect())
    }
}
