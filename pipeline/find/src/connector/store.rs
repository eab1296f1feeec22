//! The connector for the store. Each table is read when it is first needed, and every test is applied here in full.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use galley_model::{
    Currency, FactInfo, FactValue, Kind, Package, PartName, Price, PriceBasis, PriceList, Settings, Text,
};
use galley_pricing::PriceTable;
use galley_store::{FactTable, ItemRow, Scope, Transaction};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::filter::{Languages, Predicate};
use crate::model::{EntityType, Field, Property, Storage};
use crate::set::EntityRef;

pub(super) const ITEM_COLUMNS: [&str; 4] = ["kind", "parent", "seq", "status"];
pub(super) const PACKAGE_COLUMNS: [&str; 5] = ["sku", "item", "seq", "size", "unit"];

/// Receives one value after another, until it returns true.
type ValueVisitor<'a> = &'a mut dyn FnMut(&str) -> bool;

pub struct StoreConnector<'a> {
    store: &'a Transaction,
    pub settings: &'a Settings,
    pub(super) fact_types: Vec<FactInfo>,
    /// The default language and each broader one.
    default_languages: Vec<Text>,
    items: OnceLock<Result<Vec<ItemRow>>>,
    facts: OnceLock<Result<FactTable>>,
    packages: OnceLock<Result<Vec<Package>>>,
    /// The texts of each phrase, in all languages.
    phrases: OnceLock<Result<FxHashMap<Text, Vec<String>>>>,
    prices: Vec<(Currency, OnceLock<Result<Vec<Price>>>)>,
    /// The lists whose prices are wanted even if no edition prints them.
    named_lists: BTreeSet<PriceList>,
    price_table: OnceLock<Result<PriceTable>>,
}

fn once<T>(cell: &OnceLock<Result<T>>, read: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(read).as_ref().map_err(Clone::clone)
}

impl<'a> StoreConnector<'a> {
    pub fn new(store: &'a Transaction, settings: &'a Settings) -> Result<Self> {
        Ok(Self {
            store,
            settings,
            fact_types: store.fact_types()?,
            default_languages: settings
                .languages
                .default
                .and_broader()
                .map(|it| it.as_str().into())
                .collect(),
            items: OnceLock::new(),
            facts: OnceLock::new(),
            packages: OnceLock::new(),
            phrases: OnceLock::new(),
            prices: store.currencies()?.into_iter().map(|currency| (currency, OnceLock::new())).collect(),
            named_lists: BTreeSet::new(),
            price_table: OnceLock::new(),
        })
    }

    /// Returns a connector that also has the derived and the private prices of these lists, if there are any lists.
    pub fn with_lists(&self, lists: &BTreeSet<PriceList>) -> Result<Option<Self>> {
        let new = || Ok(Self { named_lists: lists.clone(), ..Self::new(self.store, self.settings)? });
        (!lists.is_empty()).then(new).transpose()
    }

    pub(super) fn items(&self) -> Result<&Vec<ItemRow>> {
        once(&self.items, || self.store.item_rows())
    }

    pub(super) fn facts(&self) -> Result<&FactTable> {
        once(&self.facts, || self.store.facts(Scope::All))
    }

    pub(super) fn packages(&self) -> Result<&Vec<Package>> {
        once(&self.packages, || self.store.packages(Scope::All))
    }

    fn phrases(&self) -> Result<&FxHashMap<Text, Vec<String>>> {
        once(&self.phrases, || {
            let mut texts = FxHashMap::<Text, Vec<String>>::default();
            self.store.phrases()?.into_iter().for_each(|it| texts.entry(it.key).or_default().push(it.text));
            Ok(texts)
        })
    }

    fn prices(&self, position: u16) -> Result<(&Currency, &Vec<Price>)> {
        let (currency, prices) = &self.prices[usize::from(position)];
        let table =
            || once(&self.price_table, || PriceTable::new(self.store, self.settings, &self.named_lists));
        Ok((currency, once(prices, || table()?.all(self.store, currency))?))
    }

    pub fn all(&self, entity: EntityType, storage: Storage) -> Result<Vec<EntityRef>> {
        let node = |row| EntityRef { entity, currency: 0, row };
        Ok(match storage {
            Storage::Items(kind) => {
                let items =
                    (0..).zip(self.items()?).filter(|(_, item)| item.kind.unwrap_or_default() == kind);
                items.map(|(row, _)| node(row)).collect()
            }
            Storage::Packages => (0..).zip(self.packages()?).map(|(row, _)| node(row)).collect(),
            Storage::Prices => self.prices_in(&Predicate::Present)?,
            Storage::Sources | Storage::Links => Vec::new(),
        })
    }

    /// Lists the prices whose currency meets the predicate, without reading any others.
    fn prices_in(&self, currencies: &Predicate) -> Result<Vec<EntityRef>> {
        let wanted = (0..).zip(&self.prices).filter(|(_, (currency, _))| currencies.holds(currency.as_str()));
        let nodes = Vec::from_iter(wanted.map(|(position, _)| position)).into_par_iter().map(|currency| {
            let rows = (0..).zip(self.prices(currency)?.1);
            Ok(rows.map(|(row, _)| EntityRef { entity: EntityType::PRICE, currency, row }).collect())
        });
        Ok(nodes.collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    /// Returns the entities that have a value which meets the predicate. `within` limits the candidates.
    pub fn test(
        &self,
        entity: EntityType,
        storage: Storage,
        field: &Field,
        predicate: &Predicate,
        within: Option<&[EntityRef]>,
    ) -> Result<Vec<EntityRef>> {
        let nodes = match within {
            Some(nodes) => nodes,
            None if storage == Storage::Prices && *field == Field::named("currency") => {
                return self.prices_in(predicate);
            }
            None => &self.all(entity, storage)?,
        };
        let matching = nodes.par_iter().filter_map(|node| {
            let holds = self.any(*node, field, &mut |value| predicate.holds(value));
            holds.map(|holds| holds.then_some(*node)).transpose()
        });
        matching.collect()
    }

    /// Whether `visit` returns true for one of the entity's values.
    pub fn any(&self, node: EntityRef, field: &Field, visit: ValueVisitor) -> Result<bool> {
        let row = node.row as usize;
        match node.entity {
            EntityType::PACKAGE => Ok(self.of_package(&self.packages()?[row], field, visit)),
            EntityType::PRICE => {
                let (currency, prices) = self.prices(node.currency)?;
                Ok(of_price(&prices[row], currency, field, visit))
            }
            _ => self.of_item(&self.items()?[row], field, visit),
        }
    }

    pub fn first(&self, node: EntityRef, field: &Field) -> Result<Option<Text>> {
        let mut first = None;
        self.any(node, field, &mut |value| first.replace(Text::from(value)).is_none())?;
        Ok(first)
    }

    /// Returns what a person would call the entity, if that is more than its id.
    pub fn label(&self, node: EntityRef) -> Result<Option<Text>> {
        let names = match node.entity {
            EntityType::PACKAGE => ["size", "unit"],
            EntityType::PRICE => ["amount", "currency"],
            _ => return self.name(node),
        };
        let [first, second] = names.map(|name| self.first(node, &Field::named(name)));
        Ok(first?.into_iter().chain(second?).reduce(|first, second| first + " " + &second))
    }

    /// Returns an item's name. A product without one takes that of its substance or group.
    fn name(&self, node: EntityRef) -> Result<Option<Text>> {
        let (items, name) = (self.items()?, Field::named("name"));
        let own = self.first(node, &name)?;
        let parent = items[node.row as usize].parent.as_ref().filter(|_| own.is_none());
        match parent.and_then(|parent| items.binary_search_by(|item| item.id.cmp(parent)).ok()) {
            Some(row) if node.entity == EntityType::PRODUCT && items[row].kind != Some(Kind::Section) => {
                self.first(EntityRef { row: row as u32, ..node }, &name)
            }
            _ => Ok(own),
        }
    }

    fn of_item(&self, item: &ItemRow, field: &Field, visit: ValueVisitor) -> Result<bool> {
        let id = item.id.as_str();
        let property = match field {
            Field::Id => return Ok(visit(id)),
            Field::Words => return self.words_of_item(item, visit),
            Field::Property(property) => property,
        };
        Ok(match (property.name.as_str(), &property.part) {
            ("kind", None) => visit(item.kind.unwrap_or_default().as_str()),
            ("parent", None) => item.parent.as_ref().is_some_and(|parent| visit(parent.as_str())),
            ("seq", None) => item.seq.is_some_and(|seq| visit(&seq.to_string())),
            ("status", None) => item.status.as_deref().is_some_and(visit),
            _ => self.of_facts(self.facts()?.of(id), property, visit),
        })
    }

    /// Visits what an item prints with. For a product, that includes its SKUs, and its substance and group.
    fn words_of_item(&self, item: &ItemRow, visit: ValueVisitor) -> Result<bool> {
        let (items, facts, phrases) = (self.items()?, self.facts()?, self.phrases()?);
        let is_product = item.kind.unwrap_or_default() == Kind::Product;
        let above = |item: &&ItemRow| {
            let parent = item.parent.as_ref().filter(|_| is_product)?;
            let parent = &items[items.binary_search_by(|item| item.id.cmp(parent)).ok()?];
            (parent.kind != Some(Kind::Section)).then_some(parent)
        };
        let is_text = |it: &FactValue| self.prints(it.kind) && !matches!(it.part, "about" | "data");
        let mut values =
            std::iter::successors(Some(item), above).flat_map(|it| facts.of(it.id.as_str())).filter(is_text);
        let in_fact = |fact: FactValue| {
            visit(fact.value) || phrases.get(fact.value).into_iter().flatten().any(|text| visit(text))
        };
        if values.any(in_fact) || visit(item.id.as_str()) {
            return Ok(true);
        }
        let packages = if is_product { self.packages()?.as_slice() } else { &[] };
        let from_own = &packages[packages.partition_point(|package| package.item < item.id)..];
        Ok(from_own.iter().take_while(|it| it.item == item.id).any(|it| visit(it.sku.as_str())))
    }

    fn of_facts<'f>(
        &self,
        facts: impl Iterator<Item = FactValue<'f>>,
        property: &Property,
        visit: ValueVisitor,
    ) -> bool {
        let value = PartName::VALUE;
        let part = property.part.as_deref().unwrap_or(value.as_str());
        let values = Vec::from_iter(facts.filter(|it| it.kind == property.name && it.part == part));
        values.chunk_by(|a, b| a.seq == b.seq).any(|translations| {
            let get = |language: &str| translations.iter().find(|it| it.language == language);
            let default = || self.default_languages.iter().find_map(|it| get(it)).or_else(|| get(""));
            let chosen = match &property.language {
                Languages::Default => default().or(translations.first()),
                Languages::One(language) if *language == self.settings.languages.default => default(),
                Languages::One(language) => get(language.as_str()),
                Languages::All => return translations.iter().any(|it| visit(it.value)),
            };
            chosen.is_some_and(|it| visit(it.value))
        })
    }

    fn of_package(&self, package: &Package, field: &Field, visit: ValueVisitor) -> bool {
        let name = match field {
            Field::Id => "sku",
            Field::Property(property) => property.name.as_str(),
            Field::Words => {
                let extra =
                    package.extra.iter().filter(|(name, _)| self.prints(name.as_str())).map(|(_, it)| it);
                let mut texts = package.size.iter().chain(&package.unit).chain(extra);
                return visit(package.sku.as_str()) || texts.any(|text| visit(text));
            }
        };
        match name {
            "sku" => visit(package.sku.as_str()),
            "item" => visit(package.item.as_str()),
            "seq" => package.seq.is_some_and(|seq| visit(&seq.to_string())),
            "size" => package.size.as_deref().is_some_and(visit),
            "unit" => package.unit.as_deref().is_some_and(visit),
            _ => package.extra.iter().any(|(column, value)| column == name && visit(value)),
        }
    }

    pub fn prints(&self, kind: &str) -> bool {
        self.settings.fact(kind).may_print()
    }
}

fn of_price(price: &Price, currency: &Currency, field: &Field, visit: ValueVisitor) -> bool {
    let Field::Property(property) = field else { return visit(&price_id(price, currency)) };
    match (property.name.as_str(), &price.terms) {
        ("sku", _) => visit(price.sku.as_str()),
        ("currency", _) => visit(currency.as_str()),
        ("amount", _) => visit(&price.amount.to_string()),
        ("list", Some(terms)) => terms.list.as_ref().is_some_and(|list| visit(list.as_str())),
        ("per", Some(terms)) => terms.per.as_deref().is_some_and(visit),
        ("min_quantity", Some(terms)) => terms.min_quantity.is_some_and(|it| visit(&it.to_string())),
        ("valid_from", Some(terms)) => terms.valid_from.is_some_and(|day| visit(&day.to_string())),
        ("valid_to", Some(terms)) => terms.valid_to.is_some_and(|day| visit(&day.to_string())),
        ("territory", Some(terms)) => terms.territory.iter().flat_map(|it| it.countries()).any(visit),
        ("basis", Some(terms)) => terms.basis != PriceBasis::Net && visit(terms.basis.as_str()),
        ("daily", Some(terms)) => terms.is_daily && visit("true"),
        _ => false,
    }
}

/// Makes a price's id: `SKU/EUR`, followed by whatever tells it from the SKU's other prices, as
/// `/LIST/QUANTITY/FROM/TO/TERRITORY`.
fn price_id(price: &Price, currency: &Currency) -> String {
    let mut id = format!("{}/{currency}", price.sku);
    if let Some(terms) = &price.terms {
        let [from, to] = [terms.valid_from, terms.valid_to].map(|day| day.map(|it| it.to_string()));
        let list = terms.list.as_ref().map(ToString::to_string);
        let territory = terms.territory.as_ref().map(ToString::to_string);
        for term in [list, terms.min_quantity.map(|it| it.to_string()), from, to, territory] {
            id = format!("{id}/{}", term.unwrap_or_default());
        }
        id.truncate(id.trim_end_matches('/').len());
    }
    id
}
