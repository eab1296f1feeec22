//! One base in one language: the context of stages 2 to 8, and the order of those that work on listings.

use std::sync::atomic::{AtomicBool, Ordering};

use galley_model::{FactType, NodeId};

use crate::content::ItemNo;
use crate::listing::Listing;
use crate::notes::{Notes, Stage};
use crate::outline::{Node, Outline};
use crate::plan::Plan;
use crate::voice::Voice;
use crate::{audit, dedupe, fragments, sort, suppress, transforms};

#[derive(Clone, Copy)]
pub struct Extraction<'a> {
    pub(crate) plan: &'a Plan<'a>,
    pub(crate) outline: &'a Outline,
    pub(crate) voice: &'a Voice,
    pub(crate) is_front: bool,
    /// These two are off while a listing is only being consulted, so that one look cannot lead to another.
    pub(crate) follows_links: bool,
    pub(crate) checks_expectations: bool,
    /// Set when a listing has looked at another part of the outline, and so holds for this base alone.
    pub(crate) outside_use: Option<&'a AtomicBool>,
}

impl<'a> Extraction<'a> {
    pub fn new(plan: &'a Plan<'a>, outline: &'a Outline, voice: &'a Voice) -> Self {
        Self {
            plan,
            outline,
            voice,
            is_front: false,
            follows_links: true,
            checks_expectations: true,
            outside_use: None,
        }
    }

    /// Takes a node, and all beneath it unless it is a section, through the stages up to `last`.
    pub(crate) fn refine(&self, node: &'a Node, last: Stage, notes: &mut Notes) -> Listing<'a> {
        let mut listing = fragments::gather(self, node, notes);
        if last >= Stage::Transforms {
            transforms::apply(self, &mut listing);
        }
        if last >= Stage::Suppress {
            suppress::apply(self, &mut listing, notes);
        }
        if last >= Stage::Dedupe {
            dedupe::apply(self, &mut listing, notes);
            audit::apply(self, &listing, notes);
        }
        if last >= Stage::Tables {
            sort::apply(self, &mut listing, notes);
        }
        listing
    }

    /// A node for consulting an item, wherever it prints.
    pub(crate) fn stand_in(&self, item: ItemNo) -> Node {
        self.note_outside_use();
        let id = self.outline.first_placement(item).unwrap_or(NodeId::TOP);
        Node::alone(id, item, self.plan.content.item(item).kind)
    }

    /// A listing's own facts after suppression. What is wrong with it is reported where it prints.
    pub(crate) fn alone<'n>(&self, node: &'n Node) -> Listing<'n>
    where
        'a: 'n,
    {
        let (quiet, notes) =
            (Self { follows_links: false, checks_expectations: false, ..*self }, &mut Notes::default());
        let mut listing = fragments::gather_alone(&quiet, node, notes);
        if suppress::rules(self, &listing.item.id).next().is_some() {
            transforms::apply(&quiet, &mut listing);
            suppress::apply(&quiet, &mut listing, notes);
        }
        listing
    }

    pub(crate) fn in_default_language(&self) -> Self {
        Self { voice: self.voice.of_expectations.as_deref().unwrap_or(self.voice), ..*self }
    }

    /// Whether a suppressed field of the listing reads facts of this type.
    pub(crate) fn is_silenced(&self, listing: &Listing, kind: &FactType) -> bool {
        listing.silenced.iter().any(|field| self.plan.recipe.field(*field).depends_on(kind))
    }

    pub(crate) fn note_outside_use(&self) {
        if let Some(flag) = self.outside_use {
            flag.store(true, Ordering::Relaxed);
        }
    }
}
