//! Finds a section for the cross references of a listing that has been moved out from under every alphabetical one.
//!
//! A reader looks a synonym up where the listing used to be, so its references stay in the nearest alphabetical section
//! above its home.

use galley_model::{Kind, NodeId, Sort};
use rustc_hash::FxHashMap;

use super::{Node, Outline};
use crate::Plan;
use crate::content::{Content, ItemIndex};

struct Filing<'a> {
    content: &'a Content,
    /// The first placement of each section that is alphabetical there.
    sections: FxHashMap<ItemIndex, NodeId>,
    /// The items down to the child of a section that is being looked at.
    path: Vec<ItemIndex>,
    referring: FxHashMap<NodeId, Vec<Vec<ItemIndex>>>,
}

impl Outline {
    pub(super) fn file_references(&mut self, plan: &Plan) {
        let (sections, path, referring) = Default::default();
        let mut filing = Filing { content: plan.content, sections, path, referring };
        if self.top_sort == Sort::Manual && !plan.publication.xrefs.is_empty() {
            filing.find_sections(&self.top);
            filing.file_all(&mut self.top);
        }
        self.referring = filing.referring;
    }

    /// The listings elsewhere of which some cross references go to a section.
    pub fn referring_to(&self, section: NodeId) -> impl Iterator<Item = &Node> {
        self.referring.get(&section).into_iter().flatten().filter_map(|path| self.node_at(path))
    }
}

impl Node {
    /// Whether the node takes the cross references from beneath it.
    pub fn files_references(&self) -> bool {
        self.kind == Kind::Section && self.sort == Sort::Alphabetical
    }
}

impl Filing<'_> {
    fn find_sections(&mut self, nodes: &[Node]) {
        for node in nodes.iter().filter(|node| node.kind == Kind::Section) {
            if node.files_references() && !node.is_repeat {
                self.sections.insert(node.item, node.id);
            }
            self.find_sections(&node.children);
        }
    }

    /// Goes through some siblings that have no alphabetical section above them.
    fn file_all(&mut self, nodes: &mut [Node]) {
        for node in nodes {
            self.path.push(node.item);
            self.file(node);
            if node.kind == Kind::Section && !node.files_references() {
                self.file_all(&mut node.children);
            }
            self.path.pop();
        }
    }

    fn file(&mut self, node: &mut Node) {
        if node.is_placed && !node.is_repeat && node.kind != Kind::Xref {
            let mut above_home = self.content.self_and_ancestors(node.item).skip(1);
            node.references_go_to = above_home.find_map(|item| self.sections.get(&item)).copied();
        }
        if let Some(section) = node.references_go_to {
            let paths = self.referring.entry(section).or_default();
            if paths.last() != Some(&self.path) {
                paths.push(self.path.clone());
            }
        }
        if node.kind != Kind::Section {
            node.children.iter_mut().for_each(|child| self.file(child));
        }
    }
}
