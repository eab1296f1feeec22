//! Gives a publication's `outline` rows to `galley_outline`, which says what they mean, and checks them.

use galley_model::settings::Widget;
use galley_model::{BaseName, Diagnostic, Diagnostics, Item, ItemId, Kind, OutlineRow, PlaceAs};
use galley_outline::via::PathEnd;
use galley_outline::{Items, Rows};

use crate::content::{Content, ItemIndex};
use crate::{Plan, suggest};

impl Items for Plan<'_> {
    fn find(&self, id: &str) -> Option<ItemIndex> {
        self.content.find(id)
    }

    fn item(&self, item: ItemIndex) -> &Item {
        self.content.item(item)
    }

    fn parent(&self, item: ItemIndex) -> Option<ItemIndex> {
        self.content.self_and_ancestors(item).nth(1)
    }

    fn children(&self, item: ItemIndex) -> &[ItemIndex] {
        self.content.children(item)
    }

    fn is_top(&self, item: ItemIndex) -> bool {
        let item = self.content.item(item);
        let mut front = self.editions.iter().flat_map(|it| [&it.cover, &it.intro, &it.back]).flatten();
        match &self.publication.root {
            Some(root) => *root == item.id,
            None => item.parent.is_none() && front.all(|id| *id != item.id),
        }
    }

    fn is_off_sale(&self, item: ItemIndex) -> bool {
        Plan::is_off_sale(self, item)
    }
}

impl Plan<'_> {
    pub fn rows(&self) -> Rows {
        Rows::new(self, &self.outline_rows, |filter| self.selections.of(filter))
    }

    /// The items with which the outline starts.
    pub fn tops(&self) -> Vec<ItemIndex> {
        match &self.publication.root {
            Some(root) => Vec::from_iter(self.content.find(root.as_str())),
            None => self.content.all().map(|(item, _)| item).filter(|item| self.is_top(*item)).collect(),
        }
    }

    /// The mistakes in the rows that hold in a base.
    pub(super) fn check_rows(&self, base: &BaseName) -> Diagnostics {
        let rows = self.outline_rows.iter().filter(|row| row.base.as_ref().is_none_or(|own| own == base));
        let problem =
            |row: &OutlineRow| Some(check(self, row).err()?.at(row.origin.clone()).for_item(&row.item));
        rows.filter_map(problem).collect()
    }

    /// Warns of the rows that apply nowhere because of their `via`.
    pub fn check_vias(&self) -> Diagnostics {
        if self.outline_rows.iter().all(|row| row.via.is_none()) {
            return Diagnostics::default();
        }
        let is_unknown = |row: &&OutlineRow| PathEnd::parse(self, None, row.via.as_deref()).is_err();
        let rows = self.rows();
        let warning = |row: &OutlineRow| {
            let (via, parent) =
                (row.via.as_deref().unwrap_or_default(), row.parent.as_ref().map_or("", ItemId::as_str));
            let message = format!("`{via}` does not lead to `{parent}`, so the outline row applies nowhere");
            let remedy =
                "check that the item prints as it should, and then correct, remove or revert the row";
            Diagnostic::warning("idle-outline-row", message, remedy)
                .at(row.origin.clone())
                .for_item(&row.item)
        };
        self.outline_rows.iter().filter(is_unknown).chain(rows.astray(self)).map(warning).collect()
    }
}

fn check(plan: &Plan, row: &OutlineRow) -> Result<(), Diagnostic> {
    let content = plan.content;
    let item = find(content, row.item.as_str())?;
    let parent = row.parent.as_ref().map(|parent| find(content, parent.as_str())).transpose()?;
    widgets(row.widgets.as_deref().filter(|it| *it != OutlineRow::NONE))?;
    let is_placing = |parent: &ItemIndex| {
        content.self_and_ancestors(item).nth(1) != Some(*parent) && row.places != Some(false)
    };
    if let Some(parent) = parent.filter(is_placing) {
        let is_xref = row.place_as == Some(PlaceAs::Xref) && row.select.is_none();
        check_holds(content, parent, if is_xref { Kind::Xref } else { content.item(item).kind })?;
    }
    match row.select.as_deref() {
        None | Some(OutlineRow::NONE) => Ok(()),
        Some(filter) => {
            // A filter finds either products or substances.
            let first = plan.selections.of(filter).first().and_then(|id| content.find(id.as_str()));
            check_holds(content, item, first.map_or(Kind::Product, |it| content.item(it).kind))
        }
    }
}

pub fn widgets(cell: Option<&str>) -> Result<Option<Vec<Widget>>, Diagnostic> {
    cell.map(Widget::parse_list).transpose().map_err(|error| {
        Diagnostic::error("invalid-widget", error.to_string(), "docs/guide/tables.md lists the widgets")
    })
}

pub fn check_holds(content: &Content, parent: ItemIndex, kind: Kind) -> Result<(), Diagnostic> {
    let outer = content.item(parent);
    if outer.kind.can_hold(kind) {
        return Ok(());
    }
    let message = format!("the {} `{}` cannot hold a {}", outer.kind.as_str(), outer.id, kind.as_str());
    Err(Diagnostic::error("invalid-placement", message, "place it under a section"))
}

pub fn find(content: &Content, id: &str) -> Result<ItemIndex, Diagnostic> {
    content.find(id).ok_or_else(|| {
        let remedy =
            suggest(id, content.all().map(|(_, item)| item.id.as_str()), "add it to the items table");
        Diagnostic::error("unknown-item", format!("there is no item `{id}`"), remedy)
    })
}
