//! Merges discounts, customers and assortments.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Currency, Customer, CustomerId, Diagnostic, Discount, Goods, Kind, Place, PriceList};
use galley_pricing::check;
use galley_store::StoreTable;
use galley_tabular::cell::narrowed;

use super::Merge;
use super::items::Items;
use super::packages::Skus;
use super::rows::{self, Origin, SameKeyRows, SourcedRow};
use crate::Result;
use crate::table::Table;

impl Merge<'_> {
    /// Returns the names of all price lists, whether they are given or derived.
    pub fn discounts(&mut self, items: &Items, skus: &Skus) -> Result<BTreeSet<PriceList>> {
        let batches = self.transaction.written(&StoreTable::Discounts)?;
        let mut rules = Vec::new();
        for SourcedRow { origin, row } in rows::unpack::<Discount>(&batches)? {
            row.goods.iter().for_each(|goods| self.check_goods(goods, items, skus, origin));
            rules.push(Discount { origin: origin.place(), ..row });
        }
        fn key(rule: &Discount) -> impl Ord {
            (&rule.list, &rule.goods, rule.min_quantity, rule.valid_from)
        }
        rules.sort_by(|a, b| key(a).cmp(&key(b)));
        self.problems.extend(check::ties(&rules));
        self.problems.keep(check::in_order(rules.iter()));
        self.check_covered(&rules, items)?;
        let mut lists = BTreeSet::from_iter(self.transaction.price_lists()?);
        self.problems.extend(check::spellings(&rules, &lists, |name| narrowed(name).to_string()));
        lists.extend(rules.iter().map(|rule| rule.list.clone()));
        for rule in &rules {
            rule.from.iter().for_each(|from| self.check_list(from, &lists, &rule.origin, "from"));
        }
        self.transaction.replace_table(&StoreTable::Discounts, &rules)?;
        Ok(lists)
    }

    /// Warns of a rule for an item with nothing beneath it, such as a section that only outline rows fill.
    fn check_covered(&mut self, rules: &[Discount], items: &Items) -> Result<()> {
        let of_parents = Vec::from_iter(rules.iter().filter_map(|rule| match &rule.goods {
            Some(Goods::Item(id)) if items.get(id.as_str())?.kind != Kind::Product => Some((id, rule)),
            _ => None,
        }));
        let parents = Vec::from_iter(BTreeSet::from_iter(of_parents.iter().map(|(id, _)| (*id).clone())));
        let children = self.transaction.children(&parents)?.into_iter().filter(|it| it.kind <= Kind::Product);
        let filled = BTreeSet::from_iter(children.filter_map(|child| child.parent));
        for (id, rule) in of_parents.into_iter().filter(|(id, _)| !filled.contains(*id)) {
            let message =
                format!("no product has `{id}` above it in `items`, so the discount covers nothing");
            let remedy = "name the products' own parent, since outline rows do not count; or remove the row";
            self.problems.push(Diagnostic::warning("idle-discount", message, remedy).at(rule.origin.clone()));
        }
        Ok(())
    }

    /// Returns the customers' ids.
    pub fn customers(
        &mut self,
        lists: &BTreeSet<PriceList>,
        currencies: &[Currency],
    ) -> Result<BTreeSet<CustomerId>> {
        let batches = self.transaction.written(&StoreTable::Customers)?;
        let mut rows = rows::unpack::<Customer>(&batches)?;
        rows.sort_by(|a, b| (&a.row.id, &a.row.publication).cmp(&(&b.row.id, &b.row.publication)));
        let same = rows.chunk_by(|a, b| (&a.row.id, &a.row.publication) == (&b.row.id, &b.row.publication));
        let customers = Vec::from_iter(same.map(|rows| self.customer(rows)));
        let (mut by_file_name, mut by_publication) = (BTreeMap::new(), BTreeMap::new());
        for customer in &customers {
            let Customer { id, origin, .. } = customer;
            customer.price_lists.iter().for_each(|list| self.check_list(list, lists, origin, "price_lists"));
            let first = *by_file_name.entry(id.as_str().to_uppercase().to_lowercase()).or_insert(customer);
            if first.id != *id {
                let message = format!(
                    "`{id}` differs only in case from `{}` at {}, so on Windows and macOS they would share their files",
                    first.id, first.origin
                );
                self.problems.push(duplicate(message, origin));
            }
            // Editions may be named after the currencies of the prices.
            let found = self.has_all(Table::Prices).then(|| customer.edition_in(self.settings, currencies));
            if let Some((publication, _)) = found.and_then(|found| self.problems.keep(found))
                && let Some(first) = by_publication.insert((id, publication), origin)
            {
                self.problems
                    .push(duplicate(format!("the customer `{id}` is at {first} and again here"), origin));
            }
        }
        self.transaction.replace_table(&StoreTable::Customers, &customers)?;
        Ok(customers.into_iter().map(|customer| customer.id).collect())
    }

    /// Merges the rows of one customer. Several files may each give some of the columns.
    fn customer(&mut self, rows: &[SourcedRow<Customer>]) -> Customer {
        let SourcedRow { origin, row: first } = &rows[0];
        let mut same_key = SameKeyRows { rows, item: None, problems: &mut self.problems };
        for (earlier, repeat) in same_key.repeats() {
            let message = format!("the customer `{}` is at {earlier} and again here", first.id);
            same_key.problems.push(duplicate(message, &repeat.place()));
            same_key.rows = &rows[..1];
        }
        same_key.value("edition", |row| Some(&row.edition));
        let lists =
            same_key.value("price_lists", |row| Some(row.price_lists_cell()).filter(|it| !it.is_empty()));
        let mut customer = Customer {
            name: same_key.value("name", |row| row.name.clone()),
            price_lists: Customer::price_lists_in(&lists.unwrap_or_default()),
            only: same_key.value("only", |row| row.only.clone()),
            extra: Vec::new(),
            origin: origin.place(),
            ..first.clone()
        };
        for (name, _) in same_key.rows.iter().flat_map(|written| &written.row.extra) {
            if customer.column(name.as_str()).is_none() {
                let value = same_key.value(name.as_str(), |row| row.column(name.as_str()));
                customer.extra.extend(value.map(|value| (name.clone(), value.into())));
            }
        }
        customer
    }

    pub fn assortments(
        &mut self,
        customers: &BTreeSet<CustomerId>,
        items: &Items,
        skus: &Skus,
    ) -> Result<()> {
        let batches = self.transaction.written(&StoreTable::Assortments)?;
        let (mut entries, mut unknown) = (Vec::new(), BTreeSet::new());
        for SourcedRow { origin, row: (id, goods) } in rows::unpack::<(CustomerId, Goods)>(&batches)? {
            self.check_goods(&goods, items, skus, origin);
            if !customers.contains(&id) && self.has_all(Table::Customers) && unknown.insert(id.clone()) {
                let known = customers.iter().map(CustomerId::as_str);
                let remedy =
                    self.problems.suggest(id.as_str(), known, "add it to `customers`, or remove its rows");
                let problem =
                    Diagnostic::error("unknown-customer", format!("there is no customer `{id}`"), remedy);
                self.problems.push(problem.at(origin.cell(None, "customer")));
            }
            entries.push((id, goods));
        }
        entries.sort_unstable();
        entries.dedup();
        self.transaction.replace_table(&StoreTable::Assortments, &entries)
    }

    fn check_goods(&mut self, goods: &Goods, items: &Items, skus: &Skus, origin: Origin) {
        match goods {
            Goods::Item(id) => _ = self.find(id.as_str(), items, origin, "item"),
            Goods::Sku(sku) if skus.listed.contains(sku) || skus.is_bare_product(sku.as_str(), items) => {}
            Goods::Sku(sku) if self.made.skus.contains(sku) => {}
            Goods::Sku(sku) if self.made.items.get(sku.as_str()) == Some(&Kind::Product) => {}
            Goods::Sku(sku) => {
                let problem = self.unknown_sku(sku.as_str(), items, skus, origin);
                self.problems.extend(problem);
            }
        }
    }

    /// Reports a list that has neither prices nor rules. Other prices would print in its place.
    fn check_list(&mut self, list: &PriceList, known: &BTreeSet<PriceList>, place: &Place, column: &str) {
        if !known.contains(list) && self.has_all(Table::Prices) && self.has_all(Table::Discounts) {
            let names = known.iter().map(PriceList::as_str);
            let remedy = self.problems.suggest(list.as_str(), names, "load its prices or its discounts");
            let message = format!("no price and no discount is in a list `{list}`");
            let problem = Diagnostic::error("unknown-price-list", message, remedy);
            self.problems.push(problem.at(place.clone()).in_field(column));
        }
    }
}

fn duplicate(message: String, place: &Place) -> Diagnostic {
    let remedy = "give each customer an id of its own, and one row for each publication";
    Diagnostic::error("duplicate-customer", message, remedy).at(place.clone()).in_field("customer")
}
