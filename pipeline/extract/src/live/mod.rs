//! Answers about one listing or one level of an outline, quickly enough for someone who is editing.
//!
//! They come from the same stages as a build, on the whole content. They are quick because [`LiveContent`] holds that
//! content between questions, and reads again only what has been edited.

mod check_edit;
mod customer;
mod excerpt;
pub(crate) mod inspect;
mod level;
mod order;
mod reason;
mod sample;
mod switch_states;
mod switches;
mod trial;
mod vocabulary;

use galley_model::settings::{Edition, Publication};
use galley_model::{
    BaseName, Diagnostic, Diagnostics, Fingerprint, ItemId, Language, NodeId, PublicationName,
};
use galley_outline::via::PathEnd;
use galley_outline::{Items, Layout, Rows};
use galley_plan::content::{Content, ItemIndex};
use galley_plan::locale::Locale;
use galley_plan::outline::{Node, Outline, Selections, find};
use galley_plan::{Instructions, Plan};
use galley_store::Transaction;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extraction::Extraction;

pub use check_edit::check_edit;
pub use excerpt::Excerpt;
pub use level::{OutlineChildren, OutlineNode, Window};
pub use order::Sibling;
pub use sample::{Sample, SampleRequest};
pub use switches::{NewSuppression, StoredSuppression, SwitchScope, SwitchTarget, Switches};
pub use trial::TransformTrial;
pub use vocabulary::DataNames;

/// One place of an item in the outline. Outline rows name it in the same way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    pub item: ItemId,
    /// The parent at this place. Without one, the item's first placement is meant.
    #[serde(default)]
    pub parent: Option<ItemId>,
    /// The items above the parent, as in `/book/kits`. Without them, the parent's first placement is meant.
    #[serde(default)]
    pub via: Option<String>,
}

/// What people have changed since the content was read.
#[derive(Default)]
pub struct ContentChanges {
    /// The items that may have other facts.
    pub facts: Vec<ItemId>,
    /// Whether any item, package or restriction differs.
    pub shape: bool,
}

/// The content, with a cache of the outlines, locales, selections and sort keys that are derived from it.
pub struct LiveContent {
    content: Content,
    /// The fingerprint of the project files from which the cached values were derived.
    instructions: Fingerprint,
    /// The outline of each base, with the fingerprint of the outline rows that it was built from.
    outlines: FxHashMap<(PublicationName, BaseName), (Fingerprint, CachedOutline)>,
    locales: FxHashMap<(PublicationName, Language), (Fingerprint, Locale)>,
    /// What the filters of a publication find, with the fingerprint of their cells.
    selections: FxHashMap<PublicationName, (Fingerprint, Selections)>,
    ranks: FxHashMap<(PublicationName, Language), order::Ranks>,
}

/// An outline and its problems. One that cannot be built is empty, so that its levels can still be shown and
/// corrected.
struct CachedOutline {
    outline: Outline,
    rows: Rows,
    problems: Diagnostics,
}

/// The edition to view, and the project files under which to view it.
pub struct ViewRequest<'a> {
    pub instructions: &'a Instructions,
    /// A fingerprint that changes whenever `instructions` do.
    pub instructions_fingerprint: Fingerprint,
    pub name: &'a PublicationName,
    pub publication: &'a Publication,
    pub edition: &'a Edition,
}

/// One edition of one snapshot.
pub struct View<'a> {
    pub edition: &'a Edition,
    pub plan: &'a Plan<'a>,
    pub store: &'a Transaction,
    cached: &'a CachedOutline,
    locale: &'a Locale,
    default_locale: &'a Locale,
    ranks: &'a mut order::Ranks,
}

impl LiveContent {
    pub fn read(store: &Transaction) -> Result<Self, Diagnostic> {
        let (instructions, outlines, locales, selections, ranks) = Default::default();
        Ok(Self { content: Content::read(store)?, instructions, outlines, locales, selections, ranks })
    }

    /// Reads again what has been edited, and drops what was derived from it.
    pub fn updated(mut self, store: &Transaction, edited: &ContentChanges) -> Result<Self, Diagnostic> {
        if edited.shape {
            self.outlines.clear();
            self.content = self.content.with_fresh_items(store)?;
        }
        if edited.shape || !edited.facts.is_empty() {
            (self.locales, self.selections) = Default::default();
            self.content.refresh_facts(store, &edited.facts)?;
            self.ranks.values_mut().for_each(|ranks| ranks.forget(&edited.facts));
        }
        Ok(self)
    }

    /// Calls `look` with a view of one edition. `store` must have the content that this was last updated with.
    pub fn view<T>(
        &mut self,
        request: ViewRequest,
        store: &Transaction,
        look: impl FnOnce(&mut View) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let ViewRequest { instructions, instructions_fingerprint, name, publication, edition } = request;
        if std::mem::replace(&mut self.instructions, instructions_fingerprint) != instructions_fingerprint {
            (self.outlines, self.locales, self.selections, self.ranks) = Default::default();
        }
        let mut unselectable = Diagnostics::default();
        let plan =
            Plan::with_selections(instructions, name, publication, &self.content, store, |rows, _| {
                let cells =
                    Fingerprint::of(&Vec::from_iter(rows.iter().filter_map(|row| row.select.as_ref())));
                let cached = self.selections.get(name).filter(|(of, _)| *of == cells);
                cached.map(|(_, found)| found.clone()).unwrap_or_else(|| {
                    let found =
                        Selections::find(name, rows, &instructions.settings, store, &mut unselectable);
                    if !unselectable.has_errors() {
                        self.selections.insert(name.clone(), (cells, found.clone()));
                    }
                    found
                })
            })?;

        let base = (plan.name.clone(), edition.base.clone());
        let rows = Fingerprint::of(&(&plan.outline_rows, &plan.selections));
        if self.outlines.get(&base).is_none_or(|(of, _)| *of != rows) {
            let earlier = self.outlines.remove(&base).map(|(_, cached)| cached);
            self.outlines.insert(
                base.clone(),
                (rows, CachedOutline::new(&plan, &edition.base, unselectable, earlier)),
            );
        }
        let languages = [&edition.language, &plan.settings.languages.default];
        let (locale_keys, fingerprint) =
            (languages.map(|it| (plan.name.clone(), it.clone())), locale_fingerprint(&plan));
        for language in &locale_keys {
            if self.locales.get(language).is_none_or(|(of, _)| *of != fingerprint) {
                self.locales.insert(language.clone(), (fingerprint, Locale::new(&plan, &language.1, store)?));
            }
        }
        look(&mut View {
            edition,
            plan: &plan,
            cached: &self.outlines[&base].1,
            locale: &self.locales[&locale_keys[0]].1,
            default_locale: &self.locales[&locale_keys[1]].1,
            ranks: self.ranks.entry(locale_keys[0].clone()).or_default(),
            store,
        })
    }
}

/// A fingerprint of what a locale depends on besides the content. Without it, every switch would run all fragments
/// again.
fn locale_fingerprint(plan: &Plan) -> Fingerprint {
    let queries: String = plan.instructions.fragments.iter().map(|it| it.sql.to_lowercase()).collect();
    Fingerprint::of(&(
        plan.suppressions.rows().any(|row| row.expect.is_some()),
        queries.contains("suppressions").then(|| Vec::from_iter(plan.suppressions.rows())),
        queries.contains("outline").then_some(&plan.outline_rows),
    ))
}

impl CachedOutline {
    fn new(plan: &Plan, base: &BaseName, of_filters: Diagnostics, earlier: Option<Self>) -> Self {
        let mut problems: Diagnostics = of_filters.into_iter().filter(Diagnostic::is_error).collect();
        let (rows, (old, old_rows)) = (plan.rows(), earlier.map(|it| (it.outline, it.rows)).unzip());
        let outline = problems.keep(Outline::build_for(plan, &rows, base, old.zip(old_rows.as_ref())));
        Self { outline: outline.unwrap_or_else(|| Outline::empty(base)), rows, problems }
    }
}

/// The nodes from the top down to a placement. There is at least one.
struct NodePath<'a> {
    nodes: Vec<&'a Node>,
    own: &'a Node,
    is_front: bool,
}

impl NodePath<'_> {
    fn items(&self) -> Vec<ItemIndex> {
        self.nodes.iter().map(|node| node.item).collect()
    }
}

impl<'a> View<'a> {
    fn extraction(&self) -> Extraction<'a> {
        Extraction::new(self.plan, &self.cached.outline, self.locale)
    }

    pub fn number(&self, item: &ItemId) -> Result<ItemIndex, Diagnostic> {
        find(self.plan.content, item.as_str())
    }

    pub fn id(&self, item: ItemIndex) -> &'a ItemId {
        &self.plan.content.item(item).id
    }

    /// The publication's outline rows.
    pub fn rows(&self) -> &'a Rows {
        &self.cached.rows
    }

    /// The outline rows, read for the edition's base.
    pub fn layout(&self) -> Layout<'a> {
        Layout::new(self.rows(), self.plan, &self.edition.base)
    }

    /// The publication's bases, with the edition's first.
    pub fn bases(&self) -> Vec<BaseName> {
        let of_editions = [self.edition].into_iter().chain(&self.plan.editions).map(|edition| &edition.base);
        let bases = indexmap::IndexSet::<_>::from_iter(of_editions.chain(self.plan.publication.bases.keys()));
        bases.into_iter().cloned().collect()
    }

    /// The items from the top down to a placement of `parent`. `None` stands for the top of the outline.
    pub fn locate(&self, parent: Option<&ItemId>, via: Option<&str>) -> Result<Vec<ItemIndex>, Diagnostic> {
        let Some(parent) = parent else { return Ok(Vec::new()) };
        let (number, end) =
            (self.number(parent)?, PathEnd::parse(self.plan, Some(parent.as_str()), via).ok());
        let path =
            end.and_then(|end| if end.is_whole { Some(end.items) } else { self.first_way(number, &end) });
        path.ok_or_else(|| {
            let message = format!("`{parent}` has no such place in the outline");
            Diagnostic::error("not-placed", message, "open the level again; it may have moved")
        })
    }

    /// Of the item's placements that have this end, the one to which references lead, or else the first that exists.
    fn first_way(&self, item: ItemIndex, end: &PathEnd) -> Option<Vec<ItemIndex>> {
        let first = self.cached.outline.first_placement(item);
        let node_id =
            |path: &[ItemIndex]| path.iter().fold(NodeId::TOP, |id, it| id.child(self.id(*it).as_str()));
        let ways = self.layout().ways(item).into_iter().filter(|way| end.matches(&way.path));
        let way = ways.min_by_key(|way| (Some(node_id(&way.path)) != first, !self.plan.is_top(way.path[0])));
        way.map(|way| way.path)
    }

    /// How requests name the placement of an item under `above`.
    pub fn placement(&self, above: &[ItemIndex], item: ItemId) -> Placement {
        let via = above.last().and_then(|_| PathEnd::of(above, above.len() + 1).via(self.plan));
        Placement { item, parent: above.last().map(|parent| self.id(*parent).clone()), via }
    }

    /// The path to a placement. It fails, with the reason, if the edition does not print the placement.
    fn path(&self, at: &Placement) -> Result<NodePath<'a>, Diagnostics> {
        self.cached.problems.clone().or(())?;
        let (item, outline) = (self.number(&at.item)?, &self.cached.outline);
        let path = match &at.parent {
            Some(parent) => [self.locate(Some(parent), at.via.as_deref())?, vec![item]].concat(),
            None => self.first_way(item, &PathEnd::of(&[], 0)).unwrap_or_default(),
        };
        if let Some(own) = outline.node_at(&path) {
            return Ok(NodePath { nodes: outline.nodes_on(&path), own, is_front: false });
        }
        // The front matter is outside the tree.
        let elsewhere = inspect::path_to(self.plan, outline, self.edition, &at.item);
        let is_in_tree = path.first().is_some_and(|top| self.plan.is_top(*top));
        let message = match (elsewhere, &at.parent) {
            (Ok((nodes, is_front)), _) if at.parent.is_none() || !is_in_tree => {
                return Ok(NodePath { own: nodes[nodes.len() - 1], nodes, is_front });
            }
            (Err(problem), _) if !is_in_tree => problem.message.clone(),
            (_, Some(parent)) => {
                format!("`{}` does not print under `{parent}`: {}", at.item, self.why_not(&path))
            }
            (_, None) => format!(
                "`{}` has no listing in edition `{}`: {}",
                at.item,
                self.edition.name,
                self.why_not(&path)
            ),
        };
        let remedy = "choose another edition, or give it a place in the outline";
        Err(Diagnostic::error("not-listed", message, remedy).for_item(&at.item).into())
    }
}

fn child(parent: &Node, item: ItemIndex) -> Option<&Node> {
    parent.children.binary_search_by_key(&item, |child| child.item).ok().map(|at| &parent.children[at])
}
