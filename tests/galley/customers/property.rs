//! Random discounts and ranges, against a plain calculation in whole cents.
//!
//! Nothing of one customer is in any other file if that file has the same bytes when the customer does not exist. So
//! each customer is also built in a project that knows no other, and the public files in one that knows none.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{BUILD, file_of, page_texts, workbook_rows};
use crate::seeds::seeds;
use crate::support::Project;

const QUANTITIES: [i64; 5] = [1, 9, 10, 49, 50];
/// The discount of the list `tier`, from which some customers' lists are made.
const TIER: Rule = Rule { target: String::new(), tenths: 80, least: 1, step: 1, is_valid: true };

struct Package {
    sku: String,
    /// The SKU, its product, its family if it has one, its chapter, and an empty text for the whole catalog.
    within: Vec<String>,
    cents: i64,
    is_blue: bool,
}

struct Rule {
    target: String,
    /// The discount in tenths of a percent.
    tenths: i64,
    least: i64,
    /// The cents that it rounds to.
    step: i64,
    is_valid: bool,
}

struct Customer {
    id: String,
    rules: Vec<Rule>,
    is_from_tier: bool,
    /// An agreed price, as a SKU, its cents and its least quantity.
    agreed: (String, i64, i64),
    assortment: Vec<String>,
    wants_blue: bool,
}

struct Shop {
    settings: String,
    items: String,
    packages: Vec<Package>,
    customers: Vec<Customer>,
}

impl Rule {
    fn apply(&self, cents: i64) -> i64 {
        let rounded = (cents * (1000 - self.tenths) + 500 * self.step) / (1000 * self.step) * self.step;
        if self.tenths > 0 { rounded.min(cents) } else { rounded.max(cents) }
    }
}

impl Customer {
    fn random(number: usize, packages: &[Package], rng: &mut Rng) -> Self {
        let any = |rng: &mut Rng| rng.choice(&rng.clone().choice(packages).unwrap().within).unwrap().clone();
        let mut rules = BTreeMap::new();
        for _ in 0..rng.usize(1..7) {
            let (target, least) = (any(rng), rng.choice([1, 1, 1, 10, 50]).unwrap());
            let tenths = if rng.u8(..6) == 0 { -rng.i64(100..3000) } else { rng.i64(100..600) };
            let (step, is_valid) = (rng.choice([1, 5]).unwrap(), rng.u8(..5) > 0);
            rules.insert((target.clone(), least), Rule { target, tenths, least, step, is_valid });
        }
        let mut assortment = Vec::from_iter((0..rng.choice([0, 0, 3, 5]).unwrap()).map(|_| any(rng)));
        assortment.retain(|it| !it.is_empty());
        // The first package is blue, so no range is empty.
        assortment.extend((!assortment.is_empty()).then(|| packages[0].sku.clone()));
        Self {
            id: format!("c{number}"),
            rules: rules.into_values().collect(),
            is_from_tier: rng.bool(),
            agreed: (
                rng.choice(packages).unwrap().sku.clone(),
                rng.i64(100..90_000),
                rng.choice([1, 10]).unwrap(),
            ),
            assortment,
            wants_blue: rng.u8(..4) == 0,
        }
    }

    fn name(&self) -> String {
        format!("Firm{}Ltd", self.id)
    }

    fn has(&self, package: &Package) -> bool {
        (self.assortment.is_empty() || package.within.iter().any(|it| self.assortment.contains(it)))
            && (package.is_blue || !self.wants_blue)
    }

    fn pays(&self, package: &Package, quantity: i64) -> i64 {
        if self.agreed.0 == package.sku && self.agreed.2 <= quantity {
            return self.agreed.1;
        }
        let nearness = |rule: &Rule| package.within.iter().rev().position(|it| *it == rule.target);
        let rules =
            Vec::from_iter(self.rules.iter().filter(|rule| rule.is_valid && nearness(rule).is_some()));
        let from = if self.is_from_tier { TIER.apply(package.cents) } else { package.cents };
        let best = rules
            .into_iter()
            .filter(|rule| rule.least <= quantity)
            .max_by_key(|rule| (nearness(rule), rule.least));
        best.map_or(package.cents, |rule| rule.apply(from))
    }
}

impl Shop {
    fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let theme = ["handbook", "price-list", "showcase", "technical"][seed as usize % 4];
        let compare = ["", ", compare = { as = 'column' }", ", compare = { as = 'was' }"][seed as usize % 3];
        let settings = format!(
            "format = 1\npage.theme = '{theme}'\n[publications.p]\nindexes.names.type = 'name'\n\
             editions.trade = {{ price_lists = ['sale']{compare} }}\n\
             [tables.sizes]\ncolumns = [{{ title = 'Shade', transform = 'shade' }}, {{ title = 'Fit', transform = 'fit' }}]\n\
             widgets = [{{ widget = 'matrix', column = 'fit' }}]\n"
        );
        let (mut items, mut packages) = ("id,kind,parent,table,name,shade,fit\n".to_owned(), Vec::new());
        for chapter in ["tools", "pots", "wear"] {
            items += &format!("{chapter},section,,,Chapter {chapter},,\n");
            let (family, family_cents) = (format!("{chapter}-set"), 5 * rng.i64(200..2200));
            items += &format!("{family},family,{chapter},sizes,Set of {chapter},,\n");
            for number in 0..rng.usize(6..9) {
                let (id, is_variant) = (format!("{chapter}{number}"), number < 4);
                let is_blue = if is_variant { number < 2 } else { rng.bool() };
                let (parent, shade) =
                    (if is_variant { &family } else { chapter }, if is_blue { "blue" } else { "red" });
                let name = if is_variant { String::new() } else { format!("Thing {id}") };
                items += &format!("{id},product,{parent},,{name},{shade},{}\n", ["wide", "slim"][number % 2]);
                for size in 0..if is_variant { 1 } else { rng.usize(1..4) } {
                    let sku = format!("{}-{size}X", id.to_uppercase());
                    let mut within = [&sku, &id, parent, chapter, ""].map(str::to_owned).to_vec();
                    within.dedup();
                    let cents = if is_variant { family_cents } else { 5 * rng.i64(200..30_000) };
                    packages.push(Package { sku, within, cents, is_blue });
                }
            }
        }
        let customers = (0..4).map(|number| Customer::random(number, &packages, rng)).collect();
        Self { settings, items, packages, customers }
    }

    /// The project, with the rows of these customers alone.
    fn project(&self, customers: &[Customer]) -> Project {
        let mut packages = "sku,item,size\n".to_owned();
        let mut prices =
            "sku,currency,amount,list,min_quantity\nOFFER,USD,20,,\nOFFER,USD,15,sale,\n".to_owned();
        for (size, Package { sku, within, cents, .. }) in (1..).zip(&self.packages) {
            packages += &format!("{sku},{},{size}\n", within[1]);
            prices += &format!("{sku},USD,{},,\n", amount(*cents));
        }
        let mut discounts =
            "list,percent,item,sku,from,round,min_quantity,valid_to\ntier,8%,,,,,,\n".to_owned();
        let (mut rows, mut assortments) =
            ("customer,edition,name,price_lists,only\n".to_owned(), "customer,item,sku\n".to_owned());
        let goods =
            |target: &str| if target.ends_with('X') { format!(",{target}") } else { format!("{target},") };
        for customer @ Customer { id, agreed, .. } in customers {
            let only = if customer.wants_blue { "shade = 'blue'" } else { "" };
            rows += &format!("{id},trade,{},{id},{only}\n", customer.name());
            prices += &format!("{},USD,{},{id},{}\n", agreed.0, amount(agreed.1), agreed.2);
            assortments.extend(customer.assortment.iter().map(|target| format!("{id},{}\n", goods(target))));
            for Rule { target, tenths, least, step, is_valid } in &customer.rules {
                let (from, round) =
                    (if customer.is_from_tier { "tier" } else { "" }, if *step == 5 { "0.05" } else { "" });
                let (percent, end) =
                    (*tenths as f64 / 10.0, if *is_valid { "2027-01-15" } else { "2027-01-14" });
                discounts += &format!("{id},{percent}%,{},{from},{round},{least},{end}\n", goods(target));
            }
        }
        let project = Project::empty();
        project.write("galley.toml", &self.settings);
        project.write("data/items.offer.csv", "id,parent,name\nOFFER,tools,The offer\n");
        let tables = [&self.items, &packages, &prices, &discounts, &rows, &assortments];
        for (name, table) in
            ["items", "packages", "prices", "discounts", "customers", "assortments"].iter().zip(tables)
        {
            project.write(&format!("data/{name}.csv"), table);
        }
        project
    }

    fn check(&self, customer: &Customer, project: &Project) {
        let mut lines: BTreeMap<String, BTreeMap<i64, i64>> = BTreeMap::new();
        for row in
            workbook_rows(project, &file_of(&customer.id, "xlsx")).into_iter().filter(|row| row[0] != "OFFER")
        {
            let cents = (row[6].parse::<f64>().unwrap() * 100.0).round() as i64;
            lines.entry(row[0].clone()).or_default().insert(row[8].parse().unwrap_or(1), cents);
        }
        let pages = page_texts(project, &file_of(&customer.id, "pdf"));
        let text = pages.concat().replace(',', "");
        for package in &self.packages {
            let (sku, is_in_range) = (&package.sku, customer.has(package));
            assert_eq!(lines.contains_key(sku), is_in_range, "{sku} of {}", customer.id);
            // A matrix does not print its SKUs.
            let is_variant = package.within[2].ends_with("-set");
            assert!(
                is_variant && is_in_range || text.contains(sku) == is_in_range,
                "{sku} on the pages of {}",
                customer.id
            );
            for quantity in QUANTITIES.into_iter().filter(|_| is_in_range) {
                let (listed, due) =
                    (lines[sku].range(..=quantity).last().unwrap().1, customer.pays(package, quantity));
                assert_eq!(*listed, due, "{quantity} of {sku} for {}", customer.id);
                assert!(
                    text.contains(&format!("${}", amount(due))),
                    "{due} for {sku} on the pages of {}",
                    customer.id
                );
            }
        }
        assert!(pages[0].contains(&customer.name()) && pages.last().unwrap().contains(&customer.name()));
        assert!(self.customers.iter().all(|other| other.id == customer.id || !text.contains(&other.name())));
    }
}

fn amount(cents: i64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

fn export_all(project: &Project) {
    for format in ["prices", "bmecat", "web"] {
        project.run(&format!("export {format} --date 2027-01-15"));
    }
}

#[test]
fn each_customer_gets_their_prices_and_range_and_no_other_file_knows_of_them() {
    for seed in seeds(0..9) {
        println!("seed {seed}");
        let shop = Shop::random(seed);
        let project = shop.project(&shop.customers);
        project.run(&format!("{BUILD} --customers"));
        export_all(&project);
        let mut outputs = project.outputs();
        for customer in &shop.customers {
            shop.check(customer, &project);
            let alone = shop.project(std::slice::from_ref(customer));
            alone.run(&format!("{BUILD} --customers --jobs 1"));
            for file in ["pdf", "xlsx"].map(|extension| file_of(&customer.id, extension)) {
                assert!(outputs.remove(&file).unwrap() == alone.outputs()[&file], "{file} depends on others");
            }
            assert!(!project.read("out/report.json").contains(&customer.name()));
        }
        let public = shop.project(&[]);
        public.run(BUILD);
        export_all(&public);
        public.assert_outputs(&outputs);
    }
}
