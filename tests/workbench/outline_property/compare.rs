//! Compares the tree, the switches, the preview and the built catalogs with the model.

use std::collections::BTreeMap;

use galley_model::NodeId;
use serde_json::{Value, json};

use super::model::{Base, Kind, Node, Path, joined};
use super::{BASES, Trial, under};
use crate::live::strings;
use crate::support::{parse, text_of};

/// The listings of a catalog, in order.
struct Printed {
    paths: Vec<Path>,
    texts: Vec<String>,
}

impl Printed {
    /// A table's rows are not nested, so a listing's path is found by its id, which is computed from that path.
    fn of(xml: &str, base: &Base) -> Self {
        let id = |path: &Path| path.iter().fold(NodeId::TOP, |id, item| id.child(item)).to_string();
        let paths = BTreeMap::from_iter(base.nodes().into_iter().map(|(path, _)| (id(&path), path)));
        let document = parse(xml);
        let listings = Vec::from_iter(document.descendants().filter(|it| it.has_attribute("item")));
        let path = |it: &roxmltree::Node| {
            paths.get(it.attribute("id").unwrap()).cloned().unwrap_or_else(|| panic!("{it:?}"))
        };
        Self {
            paths: listings.iter().map(path).collect(),
            texts: listings.iter().map(|it| text_of(*it)).collect(),
        }
    }
}

/// A request's query for the node at a path.
fn query(base: usize, path: &[String]) -> String {
    let (parent, via) = under(&path[..path.len() - 1]);
    format!("edition={}&item={}&parent={parent}&via={via}", BASES[base].0, path[path.len() - 1])
}

impl Trial {
    pub(super) fn prints_product(&self, base: usize, path: &[String]) -> bool {
        let (base, items) = (&self.bases[base], &self.items);
        let node = base.at(path).unwrap();
        items[&node.item].kind == Kind::Product && !node.is_xref && base.left_out(path, items).is_none()
    }

    /// Compares the levels in which the model has changed since `before`.
    pub(super) fn compare_changed_levels(&mut self, before: &[Base]) {
        let shallow = |node: &Node| {
            let children = node.children.iter().map(|it| Node { children: Vec::new(), ..it.clone() });
            format!("{} {:?}", node.is_manual, Vec::from_iter(children))
        };
        for (number, old) in before.iter().enumerate() {
            let mut changed = self.bases[number].nodes();
            changed.retain(|(path, it)| {
                !it.children.is_empty() && old.at(path).map(shallow) != Some(shallow(it))
            });
            for path in Vec::from_iter(changed.into_iter().map(|(path, _)| path)) {
                self.compare_level(number, &path, None);
            }
        }
    }

    /// Compares every level of every base. Returns the listings that each tree shows as printing.
    pub(super) fn compare_trees(&mut self) -> Vec<Vec<Path>> {
        let tree = |base| {
            let mut printing = vec![vec!["book".to_owned()]];
            self.compare_level(base, &["book".to_owned()], Some(&mut printing));
            printing
        };
        (0..BASES.len()).map(tree).collect()
    }

    /// With `printing`, it goes on into the levels beneath, and collects what they show as printing.
    fn compare_level(&mut self, number: usize, path: &[String], mut printing: Option<&mut Vec<Path>>) {
        let ((parent, via), name) = (under(path), BASES[number].0);
        let level = self.server.get(&format!("/api/outline?edition={name}&parent={parent}&via={via}"));
        assert_eq!(level["problems"], json!([]));
        let shown = strings(&level["children"], "item");
        self.adopt_loose_positions(number, path, &shown);
        let (base, items) = (&self.bases[number], &self.items);
        let expected = Vec::from_iter(base.at(path).unwrap().ordered(items).into_iter().cloned());
        assert_eq!(shown, Vec::from_iter(expected.iter().map(|it| it.item.clone())), "{name} {path:?}");

        for (node, entry) in expected.iter().zip(level["children"].as_array().unwrap()) {
            let (base, items, path) = (&self.bases[number], &self.items, joined(path, &node.item));
            let (kind, left_out) = (items[&node.item].kind, entry["left_out"].as_str());
            let origin = if node.is_home {
                "home"
            } else if node.is_placed {
                "row"
            } else {
                "select"
            };
            let place = format!("{name} {path:?} {entry}");
            assert_eq!((&entry["origin"], entry["as"] == "xref"), (&json!(origin), node.is_xref), "{place}");
            if kind == Kind::Product && !node.is_xref {
                assert_eq!(left_out, base.left_out(&path, items), "{place}");
            } else {
                assert_eq!(
                    left_out.filter(|it| ["moved", "excluded"].contains(it)),
                    base.mark(node, items),
                    "{place}"
                );
            }
            if let Some(printing) = printing.as_mut().filter(|_| left_out.is_none() && !node.is_xref) {
                printing.push(path.clone());
            }
            if node.is_full() && kind < Kind::Product {
                let filter = json!(node.query.map(|grade| format!("grade = '{grade}'")));
                let setup = (entry["sort"] == "manual", entry["table"] == "plain", &entry["select"]);
                assert_eq!(setup, (node.is_manual, node.has_table, &filter), "{place}");
                assert_eq!(entry["children"], node.ordered(items).len(), "{place}");
                if printing.is_some() && entry["children"] != 0 {
                    self.compare_level(number, &path, printing.as_deref_mut());
                }
            }
        }
    }

    /// Takes the tree's word for the positions about which nothing was promised, and for no others.
    fn adopt_loose_positions(&mut self, base: usize, path: &[String], shown: &[String]) {
        let node = self.bases[base].at_mut(path).unwrap();
        let fixed = Vec::from_iter(
            node.ordered(&self.items).into_iter().filter(|it| !it.is_loose).map(|it| &it.item),
        );
        assert_eq!(
            Vec::from_iter(shown.iter().filter(|it| fixed.contains(it))),
            fixed,
            "{} {path:?}",
            BASES[base].0
        );
        node.children.sort_by_key(|child| shown.iter().position(|it| *it == child.item));
        node.children.iter_mut().for_each(|child| child.is_loose = false);
    }

    pub(super) fn description_switch(&self, path: &[String], seq: u32) -> Value {
        let listing = self.server.get(&format!("/api/listing/switches?{}", query(self.viewed, path)));
        let target = json!({"fact": {"type": "description", "seq": seq}});
        listing["switches"].as_array().unwrap().iter().find(|it| it["target"] == target).unwrap().clone()
    }

    pub(super) fn compare_switch(&self, path: &[String], seq: u32) {
        let (switch, item) = (self.description_switch(path, seq), &path[path.len() - 1]);
        assert_eq!(switch["on"], !self.bases[self.viewed].is_off(item, seq));
        for ((name, _), base) in BASES.iter().zip(&self.bases) {
            assert_eq!(
                switch["off_in"].as_array().unwrap().contains(&json!(name)),
                base.is_off(item, seq),
                "{name}"
            );
        }
    }

    /// Builds, and compares each catalog with the model and the tree, and a preview with all three.
    pub(super) fn compare_print(&mut self, trees: &[Vec<Path>]) {
        self.server.project.run("build --no-pdf");
        for (number, (name, _)) in BASES.iter().enumerate() {
            let catalog = Printed::of(
                &self.server.project.read(&format!("out/book/{name}/catalog.en.xml")),
                &self.bases[number],
            );
            assert_eq!(catalog.paths, trees[number], "{name}");
            self.compare_products(number, &catalog, &["book".to_owned()]);

            let products = self.bases[number]
                .nodes()
                .into_iter()
                .filter(|(_, it)| self.items[&it.item].kind == Kind::Product);
            let products = products.filter(|(_, node)| !node.is_xref).map(|(path, _)| path);
            let (printing, left_out): (Vec<_>, Vec<_>) =
                products.partition(|path| self.prints_product(number, path));
            if let Some(path) = self.chance.choice(left_out) {
                let refusal =
                    self.server.send("GET", &format!("/api/listing?{}", query(number, &path)), None);
                assert_eq!(refusal.code(), "not-listed", "{name} {path:?}");
            }
            let path = self.chance.choice(printing).unwrap();
            let proof = self.server.get(&format!("/api/listing?{}", query(number, &path)));
            let unit = path.iter().position(|item| self.items[item].kind != Kind::Section).unwrap();
            self.compare_products(
                number,
                &Printed::of(proof["catalog"].as_str().unwrap(), &self.bases[number]),
                &path[..=unit],
            );
        }
    }

    /// Compares the products at and beneath a path, their order and their descriptions.
    fn compare_products(&self, number: usize, printed: &Printed, top: &[String]) {
        let (base, mut expected, mut next) = (&self.bases[number], Vec::new(), vec![top.to_vec()]);
        while let Some(path) = next.pop() {
            let children = base.at(&path).unwrap().ordered(&self.items);
            next.extend(children.iter().rev().map(|child| joined(&path, &child.item)));
            if self.prints_product(number, &path) {
                let is_on = [1, 2].map(|seq| !base.is_off(&path[path.len() - 1], seq));
                expected.push((path, is_on));
            }
        }
        let is_product =
            |path: &Path| path.starts_with(top) && self.items[&path[path.len() - 1]].kind == Kind::Product;
        let found = printed.paths.iter().zip(&printed.texts).filter(|(path, _)| is_product(path));
        let says = |path: &Path, text: &str| {
            ["one", "two"].map(|word| text.contains(&format!("{}-{word}", path[path.len() - 1])))
        };
        let found = Vec::from_iter(found.map(|(path, text)| (path.clone(), says(path, text))));
        assert_eq!(found, expected, "{}", BASES[number].0);
    }
}
