//! The tree of groups, and the places of products in it.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Decimal, Diagnostic, ItemId, Kind, OutlineRow, Place, Sort, Text};
use galley_store::{BatchWriter, ItemRow, StoreTable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rules;
use super::document::{Document, FileLine};
use super::release::{self, Releases};
use super::stream::Element;
use super::texts::Localized;
use crate::Result;
use crate::problems::Problems;

/// A group of a classification system: the system's name, and the group's id.
pub type Class = (Text, Text);

#[derive(Default)]
pub struct Tree {
    /// Each group's link to its parent, by the group's id.
    groups: BTreeMap<Text, Link>,
    /// Each product's links to its groups. A link that an update has deleted stays, to overrule those of older files.
    links: FxHashMap<Text, Vec<Link>>,
    /// The element of each class in each file that has it, with that file's position.
    pub classes: BTreeMap<Class, Vec<(usize, Element)>>,
}

struct Link {
    to: Text,
    order: Option<Decimal>,
    is_deleted: bool,
    origin: FileLine,
}

/// A class that stands in for a group, as one file has it.
pub struct ClassGroup {
    pub id: Text,
    pub position: usize,
    pub element: Element,
}

impl Tree {
    /// Adds a group, and returns its id.
    pub fn add_group<'e>(&mut self, group: &'e Element, document: &Document) -> Result<&'e str> {
        let id = document.id(group, "GROUP_ID")?;
        let parent =
            group.value("PARENT_ID").filter(|it| *it != id && group.attribute("type") != Some("root"));
        let (to, order) = (parent.unwrap_or_default().into(), document.number(group, "GROUP_ORDER")?);
        let origin = document.line_of(group);
        match self.groups.get(id) {
            Some(first) if first.origin.file == origin.file => {
                return Err(duplicate(id, first.origin.line).at(document.place(group)));
            }
            // The file of another language has added the group already.
            Some(_) => {}
            None => self.groups.extend([(id.into(), Link { to, order, is_deleted: false, origin })]),
        }
        Ok(id)
    }

    /// Adds a product's link to a group. Files must be read newest first.
    pub fn add_link(&mut self, map: &Element, document: &Document, rules: &Rules) -> Result<()> {
        let position = document.position;
        let link = Link {
            to: document.id(map, "CATALOG_GROUP_ID")?.into(),
            order: document.number(map, "PRODUCT_TO_CATALOGGROUP_MAP_ORDER")?,
            is_deleted: map.attribute("mode").is_some_and(|mode| mode.eq_ignore_ascii_case("delete")),
            origin: document.line_of(map),
        };
        let product = rules.product_id(document.id(map, "PROD_ID")?, map.value("SUPPLIER_IDREF"));
        let links = self.links.entry(product).or_insert_with(|| Vec::with_capacity(1));
        links.retain(|other| other.to != link.to || other.origin.file != position);
        if links.iter().all(|other| other.to != link.to) {
            links.push(link);
        }
        Ok(())
    }

    /// Adds a product's class, and those above it, from the releases. It returns the class as the tree knows it, which
    /// is the same for all releases of a standard.
    pub fn add_class_of_release(
        &mut self,
        (system, id): &Class,
        releases: &Releases,
        rules: &Rules,
    ) -> Option<Class> {
        let system = system.to_lowercase();
        let standard = Text::from(["etim", "ecl"].into_iter().find(|it| system.starts_with(it))?);
        let id = release::key(release::Kind::Class, id);
        let is_known = |id: &Text| releases.has(release::Kind::Class, id);
        let mut next = Some(id.clone()).filter(is_known);
        while let Some(id) =
            next.take().filter(|id| !self.classes.contains_key(&(standard.clone(), id.clone())))
        {
            next = releases.parent(&id).filter(is_known);
            let names = releases.names(release::Kind::Class, &id, &rules.name_languages).into_iter();
            let parent = next.clone().map(|it| ("CLASSIFICATION_GROUP_PARENT_ID", Localized::plain(it)));
            let children = names.map(|name| ("CLASSIFICATION_GROUP_NAME", name)).chain(parent).collect();
            self.classes
                .insert((standard.clone(), id), vec![(0, Element::new("CLASSIFICATION_GROUP", children))]);
        }
        Some((standard, id))
    }

    /// If the catalog has no groups, makes groups of the classes that hold its products, and returns those classes.
    pub fn groups_from_classes<'p>(
        &mut self,
        products: impl Iterator<Item = (&'p Text, &'p [Class])>,
    ) -> Vec<ClassGroup> {
        let (mut classes, mut adopted) = (std::mem::take(&mut self.classes), Vec::new());
        if !self.groups.is_empty() {
            return adopted;
        }
        let system = classes.keys().next().map(|(system, _)| system.clone());
        let known: FxHashSet<_> =
            classes.keys().filter(|it| Some(&it.0) == system.as_ref()).cloned().collect();
        let link = |to: &str, line| Link {
            to: to.into(),
            order: None,
            is_deleted: false,
            origin: FileLine { file: 0, line },
        };
        for (product, named) in products {
            let Some((system, id)) = named.iter().find(|class| known.contains(class)) else { continue };
            self.links.insert(product.clone(), vec![link(id, 1)]);
            let mut next = id.clone();
            while let Some(((_, id), files)) = classes.remove_entry(&(system.clone(), next)) {
                let Some((_, class)) = files.first() else { break };
                next = class.value("CLASSIFICATION_GROUP_PARENT_ID").unwrap_or_default().into();
                self.groups.insert(id.clone(), link(&next, class.line));
                adopted.extend(files.into_iter().map(|(position, element)| ClassGroup {
                    id: id.clone(),
                    position,
                    element,
                }));
            }
        }
        adopted.sort_by_key(|class| (class.position, class.element.line));
        adopted
    }
}

/// A product that is still in the catalog after all updates.
pub struct CurrentProduct<'a> {
    pub id: &'a Text,
    pub order: Option<Decimal>,
    pub origin: FileLine,
    /// The position of the first file whose links count. Earlier links belonged to a product that was deleted.
    pub since: usize,
}

/// Writes the items of a catalog, and the further places of products that are in several groups.
pub struct TreeWriter<'a, 't> {
    pub tree: &'a Tree,
    pub rules: &'a Rules,
    pub files: &'a [&'a str],
    pub out: &'a mut BatchWriter<'t>,
    pub problems: &'a mut Problems,
}

impl TreeWriter<'_, '_> {
    /// Writes the products and then the groups. `products` must be sorted by origin.
    pub fn write(&mut self, products: &[CurrentProduct]) -> Result<()> {
        let (tree, mut numbered) = (self.tree, BTreeSet::new());
        for products in products.chunk_by(|a, b| a.origin.file == b.origin.file) {
            self.out.start_source(self.files[products[0].origin.file])?;
            products.iter().try_for_each(|product| self.product(product, &mut numbered))?;
        }
        self.out.start_source(self.files[0])?;
        numbered.extend(tree.groups.values().filter(|link| link.order.is_some()).map(|link| link.to.clone()));
        for (id, link) in &tree.groups {
            let is_top = link.to.is_empty() || (link.to == "0" && !tree.groups.contains_key("0"));
            let row = ItemRow {
                id: self.rules.group_id(id),
                kind: Some(Kind::Section),
                parent: (!is_top && self.leads_to_group(link)).then(|| self.rules.group_id(&link.to)),
                seq: link.order,
                sort: numbered.contains(id).then_some(Sort::Manual),
                table: None,
                status: None,
            };
            self.out.push(StoreTable::Items, link.origin.line, &row)?;
        }
        Ok(())
    }

    fn product(&mut self, product: &CurrentProduct, numbered: &mut BTreeSet<Text>) -> Result<()> {
        let links = self.tree.links.get(product.id).into_iter().flatten();
        let mut links: Vec<_> =
            links.filter(|it| !it.is_deleted && it.origin.file >= product.since).collect();
        links.retain(|link| self.leads_to_group(link));
        links.sort_by_key(|link| link.origin);
        numbered
            .extend(links.iter().filter(|it| it.order.or(product.order).is_some()).map(|it| it.to.clone()));
        let (id, home) = (ItemId::new(product.id.clone()), links.first());
        let row = ItemRow {
            id: id.clone(),
            kind: Some(Kind::Product),
            parent: home.map(|link| self.rules.group_id(&link.to)),
            seq: home.and_then(|link| link.order).or(product.order),
            sort: None,
            table: None,
            status: None,
        };
        self.out.push(StoreTable::Items, product.origin.line, &row)?;
        for link in links.iter().skip(1) {
            for publication in &self.rules.publications {
                let (base, sort, table, widgets, exclude, place_as, select, via, places) = Default::default();
                let (publication, item, origin) = (publication.clone(), id.clone(), self.place(link));
                let (parent, seq) = (Some(self.rules.group_id(&link.to)), link.order.or(product.order));
                let row = OutlineRow {
                    publication,
                    item,
                    base,
                    parent,
                    seq,
                    sort,
                    table,
                    widgets,
                    exclude,
                    place_as,
                    select,
                    origin,
                    via,
                    places,
                };
                self.out.push(StoreTable::Outline, product.origin.line, &row)?;
            }
        }
        Ok(())
    }

    /// Whether the link's group exists. If not, that is only a warning, since users cannot mend a supplier's file and
    /// nothing is lost.
    fn leads_to_group(&mut self, link: &Link) -> bool {
        let is_known = self.tree.groups.contains_key(&link.to);
        if !is_known {
            let message = format!("the catalog has no group `{}`, so nothing is placed in it", link.to);
            let remedy = "ask the file's supplier to add the group";
            self.problems
                .push(Diagnostic::warning("bmecat-unknown-group", message, remedy).at(self.place(link)));
        }
        is_known
    }

    fn place(&self, link: &Link) -> Place {
        Place::row(self.files[link.origin.file], link.origin.line)
    }
}

pub fn duplicate(id: &str, first_line: u32) -> Diagnostic {
    let message = format!("the id `{id}` is also at line {first_line}");
    Diagnostic::error("duplicate-id", message, "remove one of the two, or ask the file's supplier to")
}
