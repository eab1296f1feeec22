//! Random changes to an outline and its suppressions, for one base and for all, at first and further placements. The
//! tree, the preview and the built catalog have to agree with a plain model, and undoing all gives the first bytes.

mod compare;
mod model;
mod top;

use std::collections::BTreeSet;

use fastrand::Rng;
use galley_store::testing::TestDatabase;
use serde_json::{Value, json};

use crate::seeds::seeds;
use crate::server::Server;
use crate::support::Project;
use model::{Base, Hiding, Item, Items, Kind, Node, Path, hides, joined};

const STEPS: usize = 40;
/// After so many changes, the whole trees are compared, and the catalogs are built.
const STEPS_PER_BUILD: usize = 20;
/// Each base has one edition of the same name, and a substance that it may not sell.
const BASES: [(&str, &str); 3] = [("west", ""), ("east", "salt"), ("south", "")];
/// No change touches this product, so that no edition is ever empty.
const FIXED: &str = "zinc";
/// The id, kind, parent and grade of each item. A section is only ever put into one that comes before it.
const ITEMS: [(&str, Kind, &str, &str); 16] = [
    ("book", Kind::Section, "", ""),
    ("letters", Kind::Section, "book", ""),
    ("kits", Kind::Section, "book", ""),
    ("offers", Kind::Section, "book", ""),
    ("tools", Kind::Section, "kits", ""),
    (FIXED, Kind::Product, "book", "none"),
    ("acetone", Kind::Substance, "letters", ""),
    ("salt", Kind::Substance, "letters", ""),
    ("water", Kind::Substance, "tools", ""),
    ("p1", Kind::Product, "acetone", "pure"),
    ("p2", Kind::Product, "acetone", "raw"),
    ("p3", Kind::Product, "acetone", "pure"),
    ("p4", Kind::Product, "salt", "pure"),
    ("p5", Kind::Product, "water", "raw"),
    ("p6", Kind::Product, "kits", "pure"),
    ("p7", Kind::Product, "kits", "raw"),
];
const BY_HAND: [&str; 3] = ["book", "kits", "acetone"];

#[test]
fn random_changes_do_what_the_screens_promise() {
    seeds(0..6).for_each(|seed| Trial::start(seed, None).run());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn random_changes_do_what_the_screens_promise_on_postgresql() {
    for seed in seeds(100..103) {
        let database = TestDatabase::postgres().unwrap();
        Trial::start(seed, database.url()).run();
    }
}

struct Trial {
    server: Server,
    chance: Rng,
    items: Items,
    /// The sections, each before all that may be put into it.
    sections: Vec<String>,
    bases: Vec<Base>,
    /// The items that may have a `seq` somewhere.
    numbered: BTreeSet<String>,
    /// The base that is being looked at, and whether the next change is for it alone.
    viewed: usize,
    only_base: bool,
    changes: Vec<Value>,
}

fn project() -> Project {
    let project = Project::empty();
    let mut settings = "format = 1\ntables.plain.columns = [{ title = 'Text', transform = 'description' }]\n\
                        [publications.book]\nroot = 'book'\ndedupe = []\n"
        .to_owned();
    for ((base, _), country) in BASES.iter().zip(["US", "DE", "AU"]) {
        settings += &format!("bases.{base}.countries = ['{country}']\n");
        settings += &format!("editions.{base} = {{ base = '{base}', language = 'en' }}\n");
    }
    project.write("galley.toml", settings);
    let mut items = "id,kind,parent,seq,sort,name,grade,description,description#2\n".to_owned();
    for (seq, (id, kind, parent, grade)) in ITEMS.iter().enumerate() {
        let seq = if BY_HAND.contains(parent) { seq.to_string() } else { String::new() };
        let sort = if BY_HAND.contains(id) { "manual" } else { "" };
        let texts = if *kind == Kind::Product { format!("{id}-one,{id}-two") } else { ",".to_owned() };
        items += &format!(
            "{id},{},{parent},{seq},{sort},{id},{grade},{texts}\n",
            format!("{kind:?}").to_lowercase()
        );
    }
    project.write("data/items.csv", items);
    project.write("data/restrictions.csv", "item,country\nsalt,DE\n");
    // Changes have to override a file's rows, too.
    project.write(
        "data/outline.csv",
        "publication,item,base,parent,exclude\nbook,p2,south,acetone,yes\nbook,p5,,offers,\n",
    );
    project
        .write("data/suppressions.csv", "publication,item,xpath\nbook,p3,/listing/description[@seq='2']\n");
    project
}

fn node_at_home(id: &str) -> Node {
    let children = ITEMS.iter().filter(|it| it.2 == id).map(|it| node_at_home(it.0)).collect();
    Node { item: id.to_owned(), is_home: true, is_manual: BY_HAND.contains(&id), children, ..Node::default() }
}

/// How a request names the place under the last item of a path.
fn under(path: &[String]) -> (&str, String) {
    let (parent, above) = path.split_last().unwrap();
    (parent, format!("/{}", above.join("/")))
}

/// A change to the node at a path, with further members.
fn about(path: &[String], mut change: Value) -> Value {
    let (item, above) = path.split_last().unwrap();
    let (parent, via) = under(above);
    (change["item"], change["parent"], change["via"]) = (json!(item), json!(parent), json!(via));
    change
}

impl Trial {
    fn start(seed: u64, database: Option<&str>) -> Self {
        println!("seed {seed}");
        let mut project = project();
        project.database = database.map(str::to_owned);
        let items = Items::from_iter(
            ITEMS.map(|(id, kind, home, grade)| (id.into(), Item { kind, home: home.into(), grade })),
        );
        let path = |ids: &str| Vec::from_iter(ids.split('/').map(str::to_owned));
        let mut bases = Vec::from(BASES.map(|(_, restricted)| {
            let hidings = BTreeSet::from([(Some("p3".to_owned()), Some(2))]);
            let mut base = Base { root: node_at_home("book"), restricted, hidings };
            base.place(&path("book/offers"), "p5", false, Some(None), &items);
            base
        }));
        bases[2].at_mut(&path("book/letters/acetone/p2")).unwrap().is_excluded = true;
        let sections = ITEMS.iter().filter(|it| it.1 == Kind::Section).map(|it| it.0.to_owned()).collect();
        let (numbered, viewed, only_base, changes) = Default::default();
        let (server, chance) = (Server::start(project), Rng::with_seed(seed));
        Self { server, chance, items, sections, bases, numbered, viewed, only_base, changes }
    }

    fn run(mut self) {
        self.server.project.run("build --no-pdf");
        let first = self.server.project.outputs();
        for step in 1..=STEPS {
            self.note_numbers();
            let before = self.bases.clone();
            while self.try_change().is_none() {}
            self.compare_changed_levels(&before);
            if step % STEPS_PER_BUILD == 0 {
                let trees = self.compare_trees();
                self.compare_print(&trees);
            }
        }
        for change in self.changes.iter().rev().filter(|change| !change.is_null()) {
            self.server.post(&format!("/api/changes/{change}/undo"), json!({}));
        }
        self.server.project.run("build --no-pdf");
        self.server.project.assert_outputs(&first);
    }

    fn note_numbers(&mut self) {
        for (_, node) in self.bases.iter().flat_map(Base::nodes) {
            let children = node.children.iter().map(|child| child.item.clone());
            self.numbered.extend(children.filter(|child| node.numbers(child, &self.items)));
        }
    }

    /// Makes a random change, unless the screen does not offer the one that comes up.
    fn try_change(&mut self) -> Option<()> {
        (self.viewed, self.only_base) = (self.chance.usize(..BASES.len()), self.chance.u8(..5) < 2);
        let nodes = self.bases[self.viewed].nodes();
        let (path, node) = self
            .chance
            .choice(nodes.iter().filter(|it| it.0.len() > 1 && it.1.item != FIXED).collect::<Vec<_>>())?;
        let (path, node) = (path.clone(), Node::clone(node));
        // The changes that few nodes allow come up more often.
        match self.chance.u8(..40) {
            0..=2 => self.place(&node),
            3..=6 => self.move_away(&path, &node),
            7..=8 => self.reorder(&path, &node),
            9..=11 => self.toggle(&path, &node),
            12..=23 => node.is_placed.then(|| {
                self.arrange(about(&path, json!({"do": "remove"})), |base, _| base.take_away(&path))
            }),
            24..=26 => self.create(&path, &node),
            27..=34 => self.set(&path, &node),
            _ => self.switch(&path),
        }
    }

    fn chosen_bases(&self) -> Vec<usize> {
        (0..BASES.len()).filter(|base| !self.only_base || *base == self.viewed).collect()
    }

    fn send(&mut self, route: &str, mut request: Value) -> Value {
        (request["edition"], request["only_base"]) = (json!(BASES[self.viewed].0), json!(self.only_base));
        println!("{request}");
        let answer = self.server.post(route, request);
        self.changes.push(answer["change"].clone());
        answer
    }

    /// Makes a change through the API and in the model, and compares the bases that it says it has reached.
    fn arrange(&mut self, change: Value, apply: impl Fn(&mut Base, &Items) -> bool) {
        let answer = self.send("/api/outline/changes", json!({"change": change}));
        let mut expected = [BTreeSet::new(), BTreeSet::new()];
        for number in self.chosen_bases() {
            let (before, base) = (self.bases[number].clone(), &mut self.bases[number]);
            expected[usize::from(!apply(base, &self.items))].insert(BASES[number].0);
            base.settle(&before, &self.items);
        }
        let said = |key: &str| {
            answer["reach"][key].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
        };
        assert_eq!(["bases", "passed_over"].map::<_, BTreeSet<_>>(said), expected);
    }

    /// A parent that can take an item, and does not print it yet.
    fn parent_for(&mut self, item: &str) -> Option<Path> {
        let (base, kind) = (&self.bases[self.viewed], self.items[item].kind);
        let rank = |id: &str| self.sections.iter().position(|it| it == id);
        let fits = |(_, parent): &(Path, &Node)| {
            let can_hold = match (self.items[&parent.item].kind, kind) {
                (Kind::Section, Kind::Section) => rank(&parent.item) < rank(item),
                (outer, _) => outer < kind && outer < Kind::Product,
            };
            let prints =
                parent.child(item).is_some_and(|it| it.is_seen() && base.mark(it, &self.items).is_none());
            can_hold && parent.is_full() && !prints
        };
        self.chance.choice(Vec::from_iter(base.nodes().into_iter().filter(fits))).map(|(path, _)| path)
    }

    /// A sibling for an item to stand before, or none.
    fn sibling_for(&mut self, parent: &[String], item: &str) -> Option<String> {
        let parent = self.bases[self.viewed].at(parent)?;
        let others = parent
            .ordered(&self.items)
            .into_iter()
            .filter(|it| it.item != item)
            .map(|it| Some(it.item.clone()));
        self.chance.choice(Vec::from_iter(others.chain([None])))?
    }

    fn place(&mut self, Node { item, .. }: &Node) -> Option<()> {
        let to = self.parent_for(item)?;
        let (before, Item { kind, home, .. }) = (self.sibling_for(&to, item), &self.items[item]);
        let is_xref = matches!(kind, Kind::Substance | Kind::Product)
            && to.last() != Some(home)
            && self.chance.u8(..4) == 0;
        let change = json!({"do": "place", "as": if is_xref { "xref" } else { "full" }, "before": before});
        let apply =
            |base: &mut Base, items: &Items| base.place(&to, item, is_xref, Some(before.as_deref()), items);
        self.arrange(about(&joined(&to, item), change), apply);
        Some(())
    }

    fn move_away(&mut self, path: &[String], node: &Node) -> Option<()> {
        let to =
            self.parent_for(&node.item).filter(|to| node.exists() && to[..] != path[..path.len() - 1])?;
        // A home that is only a cross reference leaves nothing to copy a new placement from.
        let is_xref = self.bases.iter().any(|base| base.at(path).is_some_and(|it| it.is_xref));
        (!is_xref || to.last() != Some(&self.items[&node.item].home)).then_some(())?;
        let (before, (parent, via)) = (self.sibling_for(&to, &node.item), under(&to));
        let change = about(path, json!({"do": "move", "to": parent, "to_via": via, "before": before}));
        self.arrange(change, |base, items| base.move_to(path, &to, before.as_deref(), items));
        Some(())
    }

    fn reorder(&mut self, path: &[String], node: &Node) -> Option<()> {
        let above = &path[..path.len() - 1];
        (node.exists() && self.bases[self.viewed].at(above)?.numbers(&node.item, &self.items))
            .then_some(())?;
        let (before, (parent, via)) = (self.sibling_for(above, &node.item), under(above));
        let change = about(path, json!({"do": "move", "to": parent, "to_via": via, "before": before}));
        self.arrange(change, |base, items| base.reorder(path, before.as_deref(), items));
        Some(())
    }

    fn toggle(&mut self, path: &[String], node: &Node) -> Option<()> {
        let is_excluded = !node.is_excluded && !node.is_moved;
        let change = about(path, json!({"do": if is_excluded { "exclude" } else { "include" }}));
        self.arrange(change, |base, items| match node.is_moved {
            true => base.place(&path[..path.len() - 1], &node.item, false, None, items),
            false => {
                base.at_mut(path).filter(|it| it.exists()).map(|it| it.is_excluded = is_excluded).is_some()
            }
        });
        Some(())
    }

    fn create(&mut self, path: &[String], parent: &Node) -> Option<()> {
        let outer =
            Some(self.items[&parent.item].kind).filter(|kind| parent.is_full() && *kind < Kind::Product)?;
        let name = format!("n{:03}", self.items.len());
        let (kind, id, node) = match outer == Kind::Section && self.chance.bool() {
            true => (Kind::Section, format!("section-{name}"), json!({"kind": "section", "name": name})),
            false => (Kind::Text, format!("text-{name}"), json!({"kind": "text", "text": name})),
        };
        let (before, (home, via)) = (self.sibling_for(path, &id), under(path));
        self.items.insert(id.clone(), Item { kind, home: home.to_owned(), grade: "" });
        self.sections.extend((kind == Kind::Section).then(|| id.clone()));
        self.numbered.insert(id.clone());
        let change = json!({"do": "create", "parent": home, "via": via, "node": node, "before": before});
        self.arrange(change, |base, items| base.create(&id, Some(path), before.as_deref(), items));
        for number in (0..BASES.len()).filter(|base| self.only_base && *base != self.viewed) {
            self.bases[number].create(&id, None, None, &self.items);
        }
        Some(())
    }

    fn set(&mut self, path: &[String], node: &Node) -> Option<()> {
        let kind =
            Some(self.items[&node.item].kind).filter(|kind| node.is_full() && *kind < Kind::Product)?;
        let (numbered, choice) =
            (self.numbered.clone(), self.chance.u8(..if kind == Kind::Section { 4 } else { 2 }));
        let query = self.chance.choice([None, Some("pure"), Some("raw")])?;
        let change = match choice {
            0 => json!({"do": "set", "sort": if node.is_manual { "alphabetical" } else { "manual" }}),
            1 => json!({"do": "set", "table": if node.has_table { "" } else { "plain" }}),
            _ => {
                json!({"do": "set", "select": query.map(|grade| format!("grade = '{grade}'")).unwrap_or_default()})
            }
        };
        self.arrange(about(path, change), |base, items| {
            let Some(own) = base.at_mut(path).filter(|it| it.is_full()) else { return false };
            match choice {
                0 if !node.is_manual && !own.is_manual => order_by_hand(own, &numbered, items),
                0 => own.is_manual = !node.is_manual,
                1 => own.has_table = !node.has_table,
                _ => own.query = query,
            }
            true
        });
        Some(())
    }

    fn switch(&mut self, path: &[String]) -> Option<()> {
        let (base, item, seq) = (&self.bases[self.viewed], path.last()?, self.chance.u32(1..=2));
        self.prints_product(self.viewed, path).then_some(())?;
        let hidden_by = Vec::from_iter(base.hidings.iter().filter(|it| hides(it, item, seq)).cloned());
        if hidden_by.is_empty() {
            let scope = self.chance.choice(["one", "one", "here", "publication"])?;
            let target = json!({"fact": {"type": "description", "seq": seq}});
            self.send("/api/suppressions", about(path, json!({"target": target, "scope": scope})));
            let hiding: Hiding =
                ((scope != "publication").then(|| item.clone()), (scope == "one").then_some(seq));
            for base in self.chosen_bases() {
                self.bases[base].hidings.insert(hiding.clone());
            }
        } else {
            let shown = self.description_switch(path, seq);
            let key = |it: &Value| json!({"xpath": it["xpath"], "item": it["item"], "base": it["base"]});
            let keys = Vec::from_iter(shown["hidden_by"].as_array()?.iter().map(key));
            self.send("/api/suppressions/remove", json!({"suppressions": keys}));
            self.chosen_bases()
                .into_iter()
                .for_each(|base| self.bases[base].hidings.retain(|it| !hidden_by.contains(it)));
        }
        self.compare_switch(path, seq);
        Some(())
    }
}

/// The children keep their present order, unless each may have a number from an earlier order.
fn order_by_hand(node: &mut Node, numbered: &BTreeSet<String>, items: &Items) {
    let present = Vec::from_iter(node.ordered(items).into_iter().map(|it| it.item.clone()));
    let is_loose = present.iter().all(|item| numbered.contains(item));
    node.children.sort_by_key(|child| present.iter().position(|it| *it == child.item));
    node.children.iter_mut().for_each(|child| child.is_loose = is_loose);
    node.is_manual = true;
}
