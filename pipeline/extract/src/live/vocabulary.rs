//! The names in a project's data that its wording and design can refer to.

use galley_model::{Diagnostic, FactType, ItemId, Kind, PartName};
use galley_plan::content::ItemIndex;
use galley_plan::fact_types;
use galley_plan::field_list::is_built_in;
use galley_plan::outline::Node;
use schemars::JsonSchema;
use serde::Serialize;

use super::View;
use crate::listing::xref;

/// At most this many sections are listed, and as many items without a parent.
const MAX_LISTED: usize = 1000;

#[derive(Default, Serialize, JsonSchema)]
pub struct DataNames {
    /// The fact types that may print.
    pub facts: Vec<NamedFactType>,
    pub package_columns: Vec<String>,
    pub price_lists: Vec<String>,
    /// The sections of the edition, in the order of print.
    pub sections: Vec<NamedSection>,
    /// The items without a parent, which may be an edition's cover, introduction or back pages.
    pub top_items: Vec<ItemId>,
}

#[derive(Serialize, JsonSchema)]
pub struct NamedFactType {
    pub name: FactType,
    pub label: String,
    pub parts: Vec<String>,
    /// Whether it looks like the seller's own business, so that it prints only where it is named.
    pub is_private: bool,
    /// Whether it prints without being a field, as a name or a picture does.
    pub is_built_in: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct NamedSection {
    pub item: ItemId,
    pub name: Option<String>,
    /// The number of sections around it.
    pub depth: usize,
    /// Whether anything but sections stands directly in it.
    pub has_listings: bool,
}

impl<'a> View<'a> {
    pub fn data_names(&mut self) -> Result<DataNames, Diagnostic> {
        let (plan, mut sections) = (self.plan, Vec::new());
        self.add_sections(&[], &self.cached.outline.top, &mut sections);
        let types = fact_types(plan.content, plan.instructions).into_iter();
        let facts = types.filter(|info| plan.settings.fact(info.kind.as_str()).may_print()).map(|info| {
            let parts = info.parts.iter().map(PartName::as_str).filter(|it| !PartName::is_internal(it));
            NamedFactType {
                parts: parts.map(str::to_owned).collect(),
                is_private: !plan.may_show(info.kind.as_str(), PartName::VALUE.as_str()),
                is_built_in: is_built_in(Kind::Product, info.kind.as_str()),
                name: info.kind,
                label: info.label,
            }
        });
        let tops = plan.content.all().filter(|(_, item)| item.parent.is_none()).take(MAX_LISTED);
        Ok(DataNames {
            facts: facts.collect(),
            package_columns: plan.content.package_columns().map(|name| name.to_string()).collect(),
            price_lists: self.store.price_lists()?.iter().map(|name| name.to_string()).collect(),
            sections,
            top_items: tops.map(|(_, item)| item.id.clone()).collect(),
        })
    }

    fn add_sections(&mut self, above: &[ItemIndex], nodes: &'a [Node], all: &mut Vec<NamedSection>) {
        let is_section = |node: &Node| node.kind == Kind::Section;
        if !nodes.iter().any(is_section) {
            return;
        }
        for node in self.in_print_order(above, nodes).into_iter().filter(|it| is_section(it) && !it.is_repeat)
        {
            if all.len() == MAX_LISTED {
                return;
            }
            let id = self.id(node.item);
            all.push(NamedSection {
                item: id.clone(),
                name: xref::target(&self.extraction(), id.as_str()).map(|(_, name)| name.plain()),
                depth: above.len(),
                has_listings: !node.children.iter().all(is_section),
            });
            self.add_sections(&[above, &[node.item]].concat(), &node.children, all);
        }
    }
}
