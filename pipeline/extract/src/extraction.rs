//! The context in which stages 2 to 8 run, and the order of the stages that work on one listing.

use std::sync::atomic::{AtomicBool, Ordering};

use galley_model::{FactType, NodeId};
use galley_plan::Plan;
use galley_plan::content::ItemIndex;
use galley_plan::locale::Locale;
use galley_plan::outline::{Node, Outline};

use crate::listing::{Listing, order};
use crate::log::{Stage, StageLog};
use crate::{audit, dedupe, fragments, suppress, transforms};

/// One base of a publication in one language.
#[derive(Clone, Copy)]
pub struct Extraction<'a> {
    pub(crate) plan: &'a Plan<'a>,
    pub(crate) outline: &'a Outline,
    pub(crate) locale: &'a Locale,
    /// Whether this makes an edition's cover, introduction and back pages, and not the catalog.
    pub(crate) is_front: bool,
    /// Whether negative numbers get a minus sign. Files that other programs read keep the hyphen.
    pub(crate) has_minus_signs: bool,
    /// Whether links are resolved. It is off while a listing is only looked up, so that one lookup cannot cause
    /// another.
    pub(crate) follows_links: bool,
    /// Whether the `expect` of suppressions is checked. It is off during a lookup too.
    pub(crate) checks_expectations: bool,
    /// A flag that is set when a listing looks at another part of the outline. Its result then holds for this base
    /// only.
    pub(crate) depends_on_base: Option<&'a AtomicBool>,
}

impl<'a> Extraction<'a> {
    pub fn new(plan: &'a Plan<'a>, outline: &'a Outline, locale: &'a Locale) -> Self {
        Self {
            plan,
            outline,
            locale,
            is_front: false,
            has_minus_signs: true,
            follows_links: true,
            checks_expectations: true,
            depends_on_base: None,
        }
    }

    /// Takes a node, and all beneath it unless it is a section, through the stages up to `last`.
    pub(crate) fn run_stages(&self, node: &'a Node, last: Stage, log: &mut StageLog) -> Listing<'a> {
        let mut listing = fragments::gather(self, node, log);
        if last >= Stage::Transforms {
            transforms::apply(self, &mut listing);
        }
        if last >= Stage::Suppress {
            suppress::apply(self, &mut listing, log);
        }
        if last >= Stage::Dedupe {
            dedupe::apply(self, &mut listing, log);
            audit::apply(self, &listing, log);
        }
        if last >= Stage::Tables {
            order::apply(self, &mut listing, log);
        }
        listing
    }

    /// A node through which to look up an item's facts, wherever the item prints.
    pub(crate) fn node_for_lookup(&self, item: ItemIndex) -> Node {
        self.note_dependence_on_base();
        let id = self.outline.first_placement(item).unwrap_or(NodeId::TOP);
        Node::detached(id, item, self.plan.content.item(item).kind)
    }

    /// A listing's own facts after suppression. Its problems are dropped here, and reported where it prints.
    pub(crate) fn look_up<'n>(&self, node: &'n Node) -> Listing<'n>
    where
        'a: 'n,
    {
        let (quiet, log) =
            (Self { follows_links: false, checks_expectations: false, ..*self }, &mut StageLog::default());
        let mut listing = fragments::gather_without_children(&quiet, node, log);
        if suppress::rules(self, &listing.item.id).next().is_some() {
            transforms::apply(&quiet, &mut listing);
            suppress::apply(&quiet, &mut listing, log);
        }
        listing
    }

    pub(crate) fn in_default_language(&self) -> Self {
        Self { locale: self.locale.for_expectations.as_deref().unwrap_or(self.locale), ..*self }
    }

    /// Whether a suppressed field of the listing reads facts of this type.
    pub(crate) fn has_suppressed_field_reading(&self, listing: &Listing, kind: &FactType) -> bool {
        listing.silenced.iter().any(|field| self.plan.field_list.field(*field).depends_on(kind))
    }

    pub(crate) fn note_dependence_on_base(&self) {
        if let Some(flag) = self.depends_on_base {
            flag.store(true, Ordering::Relaxed);
        }
    }
}
