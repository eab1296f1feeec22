//! What the Outline and Suppression screens promise, as one plain tree for each base. It knows nothing of rows.

use std::collections::{BTreeMap, BTreeSet};

pub type Path = Vec<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Section,
    Substance,
    Product,
    Text,
}

pub struct Item {
    pub kind: Kind,
    pub home: String,
    /// What a query finds a product by.
    pub grade: &'static str,
}

pub type Items = BTreeMap<String, Item>;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub item: String,
    pub is_home: bool,
    pub is_placed: bool,
    pub is_found: bool,
    pub is_moved: bool,
    pub is_excluded: bool,
    pub is_xref: bool,
    pub is_manual: bool,
    pub has_table: bool,
    /// The grade that its query finds.
    pub query: Option<&'static str>,
    /// Whether nothing was promised about its position among its siblings.
    pub is_loose: bool,
    /// In the order by hand. One that a query no longer finds stays here unseen, and remembers its exclusion.
    pub children: Vec<Node>,
}

/// A suppression of descriptions: of one item or of all, and of one number or of all.
pub type Hiding = (Option<String>, Option<u32>);

#[derive(Clone)]
pub struct Base {
    pub root: Node,
    pub restricted: &'static str,
    pub hidings: BTreeSet<Hiding>,
}

/// Where a node is to stand: before a sibling, or last.
pub type Position<'a> = Option<&'a str>;

impl Node {
    pub fn is_seen(&self) -> bool {
        self.is_home || self.is_placed || self.is_found
    }

    pub fn exists(&self) -> bool {
        self.is_seen() && !self.is_moved
    }

    pub fn is_full(&self) -> bool {
        self.exists() && !self.is_xref
    }

    pub fn child(&self, item: &str) -> Option<&Self> {
        self.children.iter().find(|it| it.item == item)
    }

    fn child_mut(&mut self, item: &str) -> Option<&mut Self> {
        self.children.iter_mut().find(|it| it.item == item)
    }

    /// The children in the order of print.
    pub fn ordered(&self, items: &Items) -> Vec<&Self> {
        let mut children = Vec::from_iter(self.children.iter().filter(|it| it.is_seen()));
        let name = |node: &&Self| {
            let Item { kind, home, .. } = &items[&node.item];
            let has_prefix = !node.is_home && items[home].kind == Kind::Substance;
            let name = node.item.trim_start_matches("section-");
            (*kind != Kind::Text).then(|| format!("{}{name}", if has_prefix { home.as_str() } else { "" }))
        };
        if !self.is_manual {
            children.sort_by_key(name);
        }
        children
    }

    /// Whether a child stands where it is put, and not by its name.
    pub fn numbers(&self, child: &str, items: &Items) -> bool {
        self.is_manual || items[child].kind == Kind::Text
    }

    /// Adds or replaces a child. Without a position, it keeps the one that it has.
    fn put(&mut self, mut node: Self, position: Option<Position>, items: &Items) {
        (node.is_home, node.is_moved, node.is_loose) = (items[&node.item].home == self.item, false, false);
        node.is_placed = !node.is_home;
        if node.is_xref {
            node.children.clear();
        }
        let old = self.children.iter().position(|it| it.item == node.item);
        self.children.retain(|it| it.item != node.item);
        let is_next = |it: &Self| {
            position == Some(Some(it.item.as_str())) && it.is_seen() && self.numbers(&it.item, items)
        };
        let at = old.filter(|_| position.is_none()).or_else(|| self.children.iter().position(is_next));
        self.children.insert(at.unwrap_or(self.children.len()), node);
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.visit_mut(visit));
    }
}

impl Base {
    pub fn at(&self, path: &[String]) -> Option<&Node> {
        path[1..].iter().try_fold(&self.root, |node, item| node.child(item).filter(|it| it.is_seen()))
    }

    pub fn at_mut(&mut self, path: &[String]) -> Option<&mut Node> {
        path[1..].iter().try_fold(&mut self.root, |node, item| node.child_mut(item).filter(|it| it.is_seen()))
    }

    pub fn is_open(&self, path: &[String]) -> bool {
        self.at(path).is_some_and(Node::is_full)
    }

    /// Every node of the tree, with its path.
    pub fn nodes(&self) -> Vec<(Path, &Node)> {
        let (mut all, mut next) = (Vec::new(), vec![(vec![self.root.item.clone()], &self.root)]);
        while let Some((path, node)) = next.pop() {
            let seen = node.children.iter().filter(|it| it.is_seen());
            next.extend(seen.map(|child| (joined(&path, &child.item), child)));
            all.push((path, node));
        }
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all
    }

    fn any_on(&self, path: &[String], holds: impl Fn(&Node) -> bool) -> bool {
        (1..=path.len()).any(|end| holds(self.at(&path[..end]).unwrap()))
    }

    /// The full placements of an item that no query gives.
    fn places(&self, item: &str) -> Vec<(Path, &Node)> {
        let mut places = self.nodes();
        places.retain(|(_, node)| node.item == item && node.is_full() && (node.is_home || node.is_placed));
        places
    }

    fn place_away(&self, item: &str) -> Option<&Node> {
        self.places(item).into_iter().map(|(_, node)| node).find(|node| node.is_placed)
    }

    /// Whether a query has to leave an item out.
    fn is_taken_out(&self, item: &str, items: &Items) -> bool {
        let places = self.places(item);
        let is_at_home = places.iter().any(|(_, node)| node.is_home);
        places.iter().all(|(path, _)| self.any_on(path, |node| node.is_excluded))
            || (is_at_home && item != self.root.item && self.is_taken_out(&items[item].home, items))
    }

    /// Why the node itself is left out, as far as people have chosen that.
    pub fn mark(&self, node: &Node, items: &Items) -> Option<&'static str> {
        match node {
            Node { is_moved: true, .. } => Some("moved"),
            Node { is_home: false, is_placed: false, .. } if self.is_taken_out(&node.item, items) => {
                Some("taken-out")
            }
            _ => node.is_excluded.then_some("excluded"),
        }
    }

    /// Why a product does not print at a place.
    pub fn left_out(&self, path: &[String], items: &Items) -> Option<&'static str> {
        let node = self.at(path).unwrap();
        let restricted = (items[&node.item].home == self.restricted).then_some("restricted");
        self.mark(node, items).or(restricted).or(self.any_on(path, |it| it.is_excluded).then_some("above"))
    }

    pub fn is_off(&self, item: &str, seq: u32) -> bool {
        self.hidings.iter().any(|hiding| hides(hiding, item, seq))
    }

    // Each change returns whether the base is now as it asked.

    pub fn place(
        &mut self,
        to: &[String],
        item: &str,
        is_xref: bool,
        position: Option<Position>,
        items: &Items,
    ) -> bool {
        let Some(parent) = self.at(to).filter(|it| it.is_full()) else { return false };
        let mut places = self.places(item);
        places.sort_by_key(|(path, _)| self.any_on(path, |it| !it.is_home));
        let source = parent.child(item).filter(|it| it.is_full()).unwrap_or(places[0].1);
        let node = Node { is_xref, is_excluded: false, ..source.clone() };
        self.at_mut(to).unwrap().put(node, position, items);
        true
    }

    pub fn reorder(&mut self, path: &[String], position: Position, items: &Items) -> bool {
        let (item, above) = path.split_last().unwrap();
        let Some(node) = self.at(path).filter(|it| it.exists()).cloned() else { return false };
        let parent = self.at_mut(above).unwrap();
        if parent.numbers(item, items) {
            parent.put(node.clone(), Some(position), items);
            *parent.child_mut(item).unwrap() = node;
        }
        parent.numbers(item, items)
    }

    pub fn move_to(&mut self, path: &[String], to: &[String], position: Position, items: &Items) -> bool {
        let item = path.last().unwrap();
        let there = self.at(&joined(to, item)).filter(|it| it.exists());
        let Some(source) = self.at(path).filter(|it| it.exists() && self.is_open(to)) else {
            return there.is_some();
        };
        let node = match there.filter(|it| self.mark(it, items).is_none() && it.is_xref == source.is_xref) {
            Some(there) => there.clone(),
            None => Node { is_excluded: self.mark(source, items).is_some(), ..source.clone() },
        };
        self.at_mut(to).unwrap().put(node, Some(position), items);
        let has_other_place = self.place_away(item).is_some();
        let source = self.at_mut(path).unwrap();
        if source.is_placed {
            *source = Node {
                item: item.clone(),
                is_found: source.is_found,
                is_excluded: source.is_found,
                is_loose: true,
                ..Node::default()
            };
        } else if source.is_home && has_other_place {
            (source.is_moved, source.children) = (true, Vec::new());
        } else {
            source.is_excluded = true;
        }
        true
    }

    pub fn take_away(&mut self, path: &[String]) -> bool {
        let Some(node) = self.at_mut(path) else { return self.is_open(&path[..path.len() - 1]) };
        if !node.is_placed {
            return false;
        }
        *node = Node { item: node.item.clone(), is_found: node.is_found, is_loose: true, ..Node::default() };
        true
    }

    /// Adds a new item under every placement of its parent. It is excluded from all but the one at `chosen`.
    pub fn create(
        &mut self,
        item: &str,
        chosen: Option<&[String]>,
        position: Position,
        items: &Items,
    ) -> bool {
        let new = Node { item: item.to_owned(), is_home: true, ..Node::default() };
        self.root.visit_mut(&mut |node| {
            if node.item == items[item].home && node.is_full() {
                node.children.push(Node { is_excluded: true, is_loose: true, ..new.clone() });
            }
        });
        let parent = chosen.and_then(|path| self.at_mut(path)).filter(|it| it.is_full());
        parent.map(|parent| parent.put(new, Some(position), items)).is_some()
    }

    /// Fills the queries, and sends home what has lost the last place that it had `before`.
    pub fn settle(&mut self, before: &Self, items: &Items) {
        let mut outermost_first = Vec::from_iter(items.keys());
        outermost_first.sort_by_key(|item| items[*item].kind);
        for item in outermost_first {
            if let Some(last) = before.place_away(item).filter(|_| self.place_away(item).is_none()) {
                self.root.visit_mut(&mut |node| {
                    if node.child(item).is_some_and(|it| it.is_moved) {
                        node.put(last.clone(), None, items);
                    }
                });
            }
        }
        self.root.visit_mut(&mut |node| {
            for (id, item) in items.iter().filter(|(_, item)| item.kind == Kind::Product) {
                let is_found = node.is_full() && node.query == Some(item.grade) && item.home != node.item;
                if is_found && node.child(id).is_none() {
                    node.children.push(Node { item: id.clone(), ..Node::default() });
                }
                if let Some(child) = node.child_mut(id) {
                    child.is_loose |= is_found && !child.is_seen();
                    child.is_found = is_found;
                }
            }
        });
    }
}

pub fn hides((of, number): &Hiding, item: &str, seq: u32) -> bool {
    of.as_ref().is_none_or(|it| it == item) && number.is_none_or(|it| it == seq)
}

pub fn joined(path: &[String], item: &str) -> Path {
    [path, &[item.to_owned()]].concat()
}
