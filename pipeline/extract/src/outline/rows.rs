//! A publication's `outline` rows, merged for one base.

use galley_model::settings::Widget;
use galley_model::{BaseName, Decimal, Diagnostic, Diagnostics, OutlineRow, Place, PlaceAs, Sort, TableName};
use rustc_hash::FxHashMap;

use crate::content::{Content, ItemNo};
use crate::plan::{Plan, suggest};

/// What rows change about a placement.
#[derive(Clone, Default)]
pub struct Change {
    pub seq: Option<Decimal>,
    pub sort: Option<Sort>,
    pub table: Option<TableName>,
    pub widgets: Option<Vec<Widget>>,
    pub exclude: Option<bool>,
    pub place_as: Option<PlaceAs>,
    pub origin: Option<Place>,
}

impl Change {
    fn over(self, other: Self) -> Self {
        Self {
            seq: self.seq.or(other.seq),
            sort: self.sort.or(other.sort),
            table: self.table.or(other.table),
            widgets: self.widgets.or(other.widgets),
            exclude: self.exclude.or(other.exclude),
            place_as: self.place_as.or(other.place_as),
            origin: self.origin.or(other.origin),
        }
    }
}

#[derive(Default)]
pub struct Rows {
    /// By item and parent. A row without a parent is about every placement of its item.
    changes: FxHashMap<(ItemNo, Option<ItemNo>), Change>,
    /// By parent: the items that rows put under it, and that do not live there.
    guests: FxHashMap<ItemNo, Vec<ItemNo>>,
}

impl Rows {
    pub fn merge(plan: &Plan, base: &BaseName, problems: &mut Diagnostics) -> Self {
        let mut merged = Self::default();
        let of_all = plan.outline_rows.iter().filter(|row| row.base.is_none());
        let of_base = plan.outline_rows.iter().filter(|row| row.base.as_ref() == Some(base));
        for row in of_all.chain(of_base) {
            let result = merged.add(plan.content, row);
            problems.keep(result.map_err(|problem| problem.at(row.origin.clone()).for_item(&row.item)));
        }
        merged
    }

    fn add(&mut self, content: &Content, row: &OutlineRow) -> Result<(), Diagnostic> {
        if row.select.is_some() {
            let remedy = "leave `select` empty, and place the items with a row each";
            return Err(Diagnostic::error(
                "unsupported-select",
                "sections cannot be filled by a query",
                remedy,
            ));
        }
        let item = find(content, row.item.as_str())?;
        let parent = row.parent.as_ref().map(|parent| find(content, parent.as_str())).transpose()?;
        let widgets = row.widgets.as_deref().map(Widget::parse_list).transpose().map_err(|error| {
            Diagnostic::error("invalid-widget", error.to_string(), "docs/tables.md lists the widgets")
        })?;
        if let Some(parent) = parent.filter(|parent| content.lineage(item).nth(1) != Some(*parent)) {
            let (outer, inner) = (content.item(parent), content.item(item));
            let kind =
                if row.place_as == Some(PlaceAs::Xref) { galley_model::Kind::Xref } else { inner.kind };
            if !outer.kind.can_hold(kind) {
                let message =
                    format!("the {} `{}` cannot hold a {}", outer.kind.as_str(), outer.id, kind.as_str());
                return Err(Diagnostic::error("invalid-placement", message, "place it under a section"));
            }
            self.guests.entry(parent).or_default().push(item);
        }
        let change = Change {
            seq: row.seq,
            sort: row.sort,
            table: row.table.clone(),
            widgets,
            exclude: row.exclude,
            place_as: row.place_as,
            origin: Some(row.origin.clone()),
        };
        let earlier = self.changes.entry((item, parent)).or_default();
        *earlier = change.over(std::mem::take(earlier));
        Ok(())
    }

    pub fn change(&self, item: ItemNo, parent: Option<ItemNo>) -> Change {
        let get = |parent| self.changes.get(&(item, parent)).cloned().unwrap_or_default();
        if self.changes.is_empty() { Change::default() } else { get(parent).over(get(None)) }
    }

    pub fn guests(&self, parent: ItemNo) -> &[ItemNo] {
        self.guests.get(&parent).map_or(&[], Vec::as_slice)
    }
}

pub fn find(content: &Content, id: &str) -> Result<ItemNo, Diagnostic> {
    content.find(id).ok_or_else(|| {
        let remedy =
            suggest(id, content.all().map(|(_, item)| item.id.as_str()), "add it to the items table");
        Diagnostic::error("unknown-item", format!("there is no item `{id}`"), remedy)
    })
}
