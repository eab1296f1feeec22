//! Answers about one listing or one level of an outline, quickly enough for someone who is editing.
//!
//! They come from the same stages as a build, on the whole content. What makes them quick is that [`Kept`] holds
//! that content between questions, and reads again only what has been edited.

mod board;
mod excerpt;
mod level;
mod order;
mod switches;
mod trial;
mod vet;

use galley_model::settings::{Edition, Publication};
use galley_model::{
    BaseName, Diagnostic, Diagnostics, Fingerprint, ItemId, Language, NodeId, PublicationName,
};
use galley_store::Transaction;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::content::{Content, ItemNo};
use crate::extraction::Extraction;
use crate::outline::{Node, Outline, Rows, Selections, find};
use crate::plan::{Instructions, Plan};
use crate::voice::Voice;

pub use excerpt::Excerpt;
pub use level::{Entry, Level, Origin, Window};
pub use order::Sibling;
pub use switches::{Breadth, Draft, Hiding, Switches, Target};
pub use trial::Trial;
pub use vet::vet;

/// One place of an item. Outline rows name it in the same way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    pub item: ItemId,
    /// None is the item's first placement.
    #[serde(default)]
    pub parent: Option<ItemId>,
}

/// What people have changed since the content was read.
#[derive(Default)]
pub struct Edited {
    /// The items that may have other facts.
    pub facts: Vec<ItemId>,
    /// Whether any item, package or restriction differs.
    pub shape: bool,
}

/// The content, with what has been worked out from it.
pub struct Kept {
    content: Content,
    /// Of the files that the rest was made under.
    instructions: Fingerprint,
    /// Each with the fingerprint of the rows that it was grown from.
    outlines: FxHashMap<(PublicationName, BaseName), (Fingerprint, Grown)>,
    voices: FxHashMap<(PublicationName, Language), (Fingerprint, Voice)>,
    /// What the filters of a publication find, with the fingerprint of their cells.
    selections: FxHashMap<PublicationName, (Fingerprint, Selections)>,
    ranks: FxHashMap<(PublicationName, Language), order::Ranks>,
}

/// An outline that cannot be grown is empty, so that its levels can still be shown and mended.
struct Grown {
    outline: Outline,
    problems: Diagnostics,
}

/// One edition of one snapshot.
pub struct View<'a> {
    pub edition: &'a Edition,
    pub plan: &'a Plan<'a>,
    pub store: &'a Transaction,
    grown: &'a Grown,
    rows: Rows,
    voice: &'a Voice,
    default_voice: &'a Voice,
    ranks: &'a mut order::Ranks,
}

impl Kept {
    pub fn read(store: &Transaction) -> Result<Self, Diagnostic> {
        let (instructions, outlines, voices, selections, ranks) = Default::default();
        Ok(Self { content: Content::read(store)?, instructions, outlines, voices, selections, ranks })
    }

    pub fn caught_up(mut self, store: &Transaction, edited: &Edited) -> Result<Self, Diagnostic> {
        if edited.shape {
            self.outlines.clear();
            self.content = self.content.with_fresh_shape(store)?;
        }
        if edited.shape || !edited.facts.is_empty() {
            (self.voices, self.selections) = Default::default();
            self.content.refresh_facts(store, &edited.facts)?;
            self.ranks.values_mut().for_each(|ranks| ranks.forget(&edited.facts));
        }
        Ok(self)
    }

    /// `store` must have the content that this has caught up with.
    pub fn view<T>(
        &mut self,
        (instructions, key): (&Instructions, Fingerprint),
        publication: (&PublicationName, &Publication),
        edition: &Edition,
        store: &Transaction,
        look: impl FnOnce(&mut View) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        if std::mem::replace(&mut self.instructions, key) != key {
            (self.outlines, self.voices, self.selections, self.ranks) = Default::default();
        }
        let mut unselectable = Diagnostics::default();
        let plan = Plan::selecting(instructions, publication, &self.content, store, |rows, _| {
            let cells = Fingerprint::of(&Vec::from_iter(rows.iter().filter_map(|row| row.select.as_ref())));
            let kept = self.selections.get(publication.0).filter(|(of, _)| *of == cells);
            kept.map(|(_, found)| found.clone()).unwrap_or_else(|| {
                let found = Selections::find(rows, &instructions.settings, store, &mut unselectable);
                if !unselectable.has_errors() {
                    self.selections.insert(publication.0.clone(), (cells, found.clone()));
                }
                found
            })
        })?;

        let base = (plan.name.clone(), edition.base.clone());
        let rows = Fingerprint::of(&(&plan.outline_rows, &plan.selections));
        if self.outlines.get(&base).is_none_or(|(of, _)| *of != rows) {
            self.outlines.insert(base.clone(), (rows, Grown::new(&plan, &edition.base, unselectable)));
        }
        let languages = [&edition.language, &plan.settings.languages.default];
        let (spoken, of_voice) = (languages.map(|it| (plan.name.clone(), it.clone())), voice_key(&plan));
        for language in &spoken {
            if self.voices.get(language).is_none_or(|(of, _)| *of != of_voice) {
                self.voices.insert(language.clone(), (of_voice, Voice::new(&plan, &language.1, store)?));
            }
        }
        look(&mut View {
            edition,
            plan: &plan,
            grown: &self.outlines[&base].1,
            // Growing has reported what is wrong with them.
            rows: Rows::merge(&plan, &edition.base, &mut Diagnostics::default()),
            voice: &self.voices[&spoken[0]].1,
            default_voice: &self.voices[&spoken[1]].1,
            ranks: self.ranks.entry(spoken[0].clone()).or_default(),
            store,
        })
    }
}

/// What a voice depends on besides the content. A switch must not run every fragment again.
fn voice_key(plan: &Plan) -> Fingerprint {
    let queries: String = plan.instructions.fragments.iter().map(|it| it.sql.to_lowercase()).collect();
    Fingerprint::of(&(
        plan.suppressions.rows().any(|row| row.expect.is_some()),
        queries.contains("suppressions").then(|| Vec::from_iter(plan.suppressions.rows())),
        queries.contains("outline").then_some(&plan.outline_rows),
    ))
}

impl Grown {
    fn new(plan: &Plan, base: &BaseName, of_filters: Diagnostics) -> Self {
        let mut problems: Diagnostics = of_filters.into_iter().filter(Diagnostic::is_error).collect();
        let outline = problems.keep(Outline::grow(plan, base));
        Self { outline: outline.unwrap_or_else(|| Outline::empty(base, plan.content.len())), problems }
    }
}

/// The nodes from the top down to a placement. Never empty.
struct Path<'a> {
    nodes: Vec<&'a Node>,
    own: &'a Node,
    is_front: bool,
}

impl<'a> View<'a> {
    fn extraction(&self) -> Extraction<'a> {
        Extraction::new(self.plan, &self.grown.outline, self.voice)
    }

    fn number(&self, item: &ItemId) -> Result<ItemNo, Diagnostic> {
        find(self.plan.content, item.as_str())
    }

    fn id(&self, item: ItemNo) -> &'a ItemId {
        &self.plan.content.item(item).id
    }

    /// Fails, with the reason, where the edition does not print it.
    fn path(&self, at: &Placement) -> Result<Path<'a>, Diagnostics> {
        self.grown.problems.clone().or(())?;
        let first_of = |item| {
            let found = crate::inspect::path_to(self.plan, &self.grown.outline, self.edition, item);
            found.map_err(|mut problem| {
                if problem.code == "not-listed" {
                    problem.remedy = "choose another edition, or give it a place in the outline".into();
                }
                problem
            })
        };
        let Some(parent) = &at.parent else {
            let (nodes, is_front) = first_of(&at.item)?;
            return Ok(Path { own: nodes[nodes.len() - 1], nodes, is_front });
        };
        let (item, (mut nodes, is_front)) = (self.number(&at.item)?, first_of(parent)?);
        let Some(own) = nodes.last().and_then(|above| child(above, item)) else {
            let why = self.why_left_out(item, Some(self.number(parent)?));
            let why = why.map_or("is not placed there", |why| why.reason());
            let message = format!("`{}` does not print under `{parent}`: it {why}", at.item);
            let remedy = "choose another edition, or include it in the outline";
            return Err(Diagnostic::error("not-listed", message, remedy).for_item(&at.item).into());
        };
        nodes.push(own);
        Ok(Path { nodes, own, is_front })
    }

    /// The node that holds an item's children, where it prints in full.
    fn first_node(&self, item: ItemNo) -> Option<&'a Node> {
        let outline = &self.grown.outline;
        let first: NodeId = outline.first_placement(item)?;
        Node::path_to(&outline.top, &|node| node.id == first).pop()
    }
}

fn child(parent: &Node, item: ItemNo) -> Option<&Node> {
    parent.children.binary_search_by_key(&item, |child| child.item).ok().map(|at| &parent.children[at])
}
