//! One level of an outline, a page at a time, with what is left out and why.

use galley_model::{Diagnostics, ItemId, Kind, PlaceAs, Sort, TableName};
use galley_outline::via::PathEnd;
use galley_outline::{Items, Origin, Rows, Standing, State};
use galley_plan::content::ItemIndex;
use galley_plan::outline::{Outline, check_holds};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Placement, View, order};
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
    #[serde(flatten)]
    pub at: Placement,
    pub kind: Kind,
    pub name: Option<String>,
    /// The start of what the item prints, if it has no name of its own.
    pub summary: Option<String>,
    /// What puts the item here: its own `parent` in the data (`home`), an outline `row`, or a row's `select`.
    pub origin: &'static str,
    #[serde(rename = "as")]
    pub place_as: PlaceAs,
    pub children: usize,
    /// Why the edition's base does not print the item here: `excluded`, `moved`, `discontinued`, `restricted`,
    /// `outside` or `emptied`; `taken-out`, when a filter finds what is excluded elsewhere; or `above`, when its parent
    /// does not print.
    pub left_out: Option<&'static str>,
    /// The countries of the base in which the item is restricted, by itself or through an ancestor.
    pub restricted_in: Vec<String>,
    /// A sentence on why the item is left out or restricted.
    pub note: Option<String>,
    pub sort: Sort,
    /// The item's own table type. An inherited one is not given.
    pub table: Option<TableName>,
    /// The filter that chooses the item's children.
    pub select: Option<String>,
}

impl View<'_> {
    /// One page of the children of the last item of `path`. An empty path stands for the top of the outline.
    pub fn level(&mut self, path: &[ItemIndex], window: &Window) -> OutlineChildren {
        let layout = self.layout();
        let ordered = if layout.is_open(path) { self.ordered(path) } else { Vec::new() };
        let around = window.around.as_ref().and_then(|id| self.plan.content.find(id.as_str()));
        let offset = match around.and_then(|item| ordered.iter().position(|it| *it == item)) {
            Some(position) if position < window.limit => 0,
            Some(position) => position - window.limit / 2,
            None => window.offset.min(ordered.len()),
        };
        OutlineChildren {
            sort: self.sort_under(&layout, path),
            total: ordered.len(),
            offset,
            children: ordered[offset..]
                .iter()
                .take(window.limit)
                .map(|item| self.describe(path, *item))
                .collect(),
            problems: self.cached.problems.clone(),
        }
    }

    /// The items from the top down to this one: along its first placement, or else along one that does not print. The
    /// path is empty if the item is outside the publication.
    pub fn item_path(&self, item: &ItemId) -> Result<Vec<ItemId>, Diagnostics> {
        let path =
            self.first_way(self.number(item)?, &PathEnd::of(&[], 0)).filter(|path| self.plan.is_top(path[0]));
        Ok(path.into_iter().flatten().map(|item| self.id(item).clone()).collect())
    }

    pub fn check_holds(&self, parent: ItemIndex, kind: Kind) -> Result<(), Diagnostics> {
        Ok(check_holds(self.plan.content, parent, kind)?)
    }

    /// The children that a placement would print with other outline rows, sorted by id.
    pub fn children_with(&self, rows: &Rows, above: &[ItemIndex], item: ItemIndex) -> Vec<ItemIndex> {
        let node = Outline::try_placement(self.plan, rows, &self.edition.base, above, item);
        let is_in_range = |item: &ItemIndex| self.narrowed_away(*item).is_none();
        node.iter().flat_map(|node| &node.children).map(|child| child.item).filter(is_in_range).collect()
    }

    /// The item's name, or else its id.
    pub fn title(&self, item: ItemIndex) -> String {
        self.name(item, false).unwrap_or_else(|| self.id(item).to_string())
    }

    pub fn name(&self, item: ItemIndex, has_other_parent: bool) -> Option<String> {
        let extraction = self.extraction();
        let facts = order::name_facts(&extraction, item, has_other_parent);
        let name = facts.iter().find(|it| it.kind == *"name")?;
        Some(crate::listing::fact_text::joined_parts(&extraction, name).plain())
    }

    pub(super) fn describe(&self, above: &[ItemIndex], item: ItemIndex) -> OutlineNode {
        let (layout, path) = (self.layout(), [above, &[item]].concat());
        let (State { setup, standing, origin, kind, .. }, reason) =
            (layout.state(above, item), self.reason(&path));
        OutlineNode {
            at: self.placement(above, self.id(item).clone()),
            kind: self.plan.content.item(item).kind,
            name: self.name(item, origin != Origin::Home),
            summary: self.name(item, false).is_none().then(|| self.summary(item)).flatten(),
            origin: match origin {
                Origin::Home => "home",
                Origin::Row => "row",
                Origin::Select => "select",
            },
            place_as: setup.place_as,
            children: if kind.is_leaf() || standing == Standing::Moved {
                0
            } else {
                layout.count_children(&path)
            },
            left_out: reason.as_ref().map(|reason| reason.code),
            restricted_in: self.restricted_in(item).into_iter().map(ToString::to_string).collect(),
            note: reason
                .map(|reason| format!("It {}.", reason.words))
                .or_else(|| self.restriction_note(item)),
            sort: setup.sort,
            table: setup.table,
            select: setup.filter.map(|filter| filter.text),
        }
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
