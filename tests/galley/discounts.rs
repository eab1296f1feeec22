//! Derived prices agree with a plain calculation in whole cents, both in price files and in the source `galley`.

use fastrand::Rng;
use rust_xlsxwriter::{Format, Workbook};
use serde_json::Value;

use crate::seeds::seeds;
use crate::support::{Project, parse};

/// Each item with its parent. A product has the two SKUs `PRODUCT-1` and `PRODUCT-2`.
const ITEMS: [(&str, &str, &str); 7] = [
    ("top", "section", ""),
    ("inner", "section", "top"),
    ("group", "group", "inner"),
    ("p1", "product", "group"),
    ("p2", "product", "group"),
    ("p3", "product", "inner"),
    ("p4", "product", "top"),
];
/// Each list may derive from those before it. The first is that of the prices in no list.
const LISTS: [&str; 4] = ["", "a", "b", "c"];
const QUANTITIES: [i64; 4] = [1, 10, 50, 100];
/// Each `round`, with the least amount that it allows and the distance between its amounts, in cents.
const ROUNDINGS: [(&str, i64, i64); 5] =
    [("", 0, 1), ("0.05", 5, 5), ("1", 100, 100), (".90", 90, 100), ("*9", 900, 1000)];
/// The first and the last of the days of January on which something holds.
type Days = (u32, u32);
const ALWAYS: Days = (1, 31);

struct Given {
    list: &'static str,
    sku: String,
    quantity: i64,
    days: Days,
    is_austrian: bool,
    cents: i64,
}

struct Rule {
    list: &'static str,
    /// An item, a SKU, or nothing.
    subject: String,
    quantity: i64,
    days: Days,
    from: &'static str,
    tenths_of_percent: i64,
    round: (&'static str, i64, i64),
}

struct Shop {
    given: Vec<Given>,
    rules: Vec<Rule>,
}

/// One thing that a buyer may ask the price of.
#[derive(Clone, Copy, Debug)]
struct Question<'a> {
    sku: &'a str,
    quantity: i64,
    day: u32,
    is_austrian: bool,
}

fn skus() -> Vec<String> {
    let products = ITEMS.iter().filter(|(_, kind, _)| *kind == "product");
    products.flat_map(|(id, ..)| [format!("{id}-1"), format!("{id}-2")]).collect()
}

/// Periods that do not overlap.
fn periods(random: &mut Rng) -> &'static [Days] {
    let all: [&[Days]; 5] = [&[ALWAYS], &[ALWAYS], &[(1, 10), (11, 31)], &[(11, 20)], &[(1, 20), (21, 31)]];
    all[random.usize(..all.len())]
}

fn day_cells((first, last): Days) -> String {
    let cell = |day: u32, open: u32| if day == open { String::new() } else { format!("2027-01-{day:02}") };
    format!("{},{}", cell(first, 1), cell(last, 31))
}

impl Shop {
    fn random(random: &mut Rng) -> Self {
        let (mut given, mut rules) = (Vec::new(), Vec::new());
        for sku in skus() {
            let mut add = |random: &mut Rng, list, quantity, days, is_austrian| {
                let most = if random.bool() { 200 } else { 50_000 };
                given.push(Given {
                    list,
                    sku: sku.clone(),
                    quantity,
                    days,
                    is_austrian,
                    cents: random.i64(20..most),
                });
            };
            let whole_month: &[Days] = if random.bool() { &[ALWAYS] } else { &[(1, 10), (11, 31)] };
            whole_month.iter().for_each(|days| add(random, "", 1, *days, false));
            for (list, quantity, is_austrian) in
                [("", 50, false), ("", 1, true), ("a", 1, false), ("b", 10, false)]
            {
                let periods = if random.u8(..4) == 0 { periods(random) } else { &[] };
                periods.iter().for_each(|days| add(random, list, quantity, *days, is_austrian));
            }
        }
        let subjects =
            Vec::from_iter(ITEMS.iter().map(|it| it.0.to_owned()).chain(skus()).chain([String::new()]));
        for (position, list) in LISTS.into_iter().enumerate().skip(1) {
            for (subject, quantity) in
                subjects.iter().flat_map(|it| [1, 10, 100].map(|quantity| (it, quantity)))
            {
                // One standing rule gives each list some price on every day.
                let is_standing = subject == "p4-2" && quantity == 1;
                let periods = if is_standing {
                    &[ALWAYS]
                } else if random.u8(..6) == 0 {
                    periods(random)
                } else {
                    &[]
                };
                rules.extend(periods.iter().map(|days| Rule {
                    list,
                    subject: subject.clone(),
                    quantity,
                    days: *days,
                    from: if is_standing { "" } else { LISTS[random.usize(..position)] },
                    tenths_of_percent: if random.bool() {
                        50 * random.i64(-3..10)
                    } else {
                        random.i64(-30..400)
                    },
                    round: ROUNDINGS[random.usize(..ROUNDINGS.len())],
                }));
            }
        }
        random.shuffle(&mut rules);
        Self { given, rules }
    }

    fn project(&self) -> Project {
        let (project, lines) = (Project::empty(), |rows: Vec<String>| rows.join("\n"));
        let editions = LISTS[1..].iter().flat_map(|list| {
            ["DE", "AT"]
                .map(|it| format!("{list}-{it} = {{ price_lists = ['{list}'], price_country = '{it}' }}"))
        });
        project.write(
            "galley.toml",
            format!("format = 1\n[publications.p.editions]\n{}", lines(editions.collect())),
        );
        let items = ITEMS.iter().map(|(id, kind, parent)| format!("{id},{kind},{parent},{id}"));
        project.write("data/items.csv", format!("id,kind,parent,name\n{}", lines(items.collect())));
        let packages = skus().into_iter().map(|sku| format!("{sku},{}", &sku[..2]));
        project.write("data/packages.csv", format!("sku,item\n{}", lines(packages.collect())));
        let prices = self.given.iter().map(|Given { list, sku, quantity, days, is_austrian, cents }| {
            let territory = if *is_austrian { "AT" } else { "" };
            format!(
                "{sku},EUR,{}.{:02},{list},{quantity},{territory},{}",
                cents / 100,
                cents % 100,
                day_cells(*days)
            )
        });
        let header = "sku,currency,amount,list,min_quantity,territory,valid_from,valid_to";
        project.write("data/prices.csv", format!("{header}\n{}", lines(prices.collect())));
        let rules = self.rules.iter().map(
            |Rule { list, subject, quantity, days, from, tenths_of_percent, round }| {
                let subject =
                    if subject.contains('-') { format!(",{subject}") } else { format!("{subject},") };
                let percent = *tenths_of_percent as f64 / 10.0;
                format!("{list},{subject},{quantity},{from},{percent}%,{},{}", round.0, day_cells(*days))
            },
        );
        let header = "list,item,sku,min_quantity,from,percent,round,valid_from,valid_to";
        project.write("data/discounts.csv", format!("{header}\n{}", lines(rules.collect())));
        project
    }

    /// What a list asks, as docs/guide/discounts.md words it.
    fn price(&self, list: &str, question: Question) -> Option<i64> {
        let Question { sku, quantity, day, is_austrian } = question;
        let holds = |days: Days, least| (days.0..=days.1).contains(&day) && least <= quantity;
        let given = self
            .given
            .iter()
            .filter(|it| it.list == list && it.sku == sku && (is_austrian || !it.is_austrian));
        let given =
            given.filter(|it| holds(it.days, it.quantity)).max_by_key(|it| (it.is_austrian, it.quantity));
        if let Some(given) = given {
            return Some(given.cents);
        }
        self.winner(list, question).map(|(rule, start)| rule.apply(start))
    }

    /// What a rule starts from, if this list is its `from`.
    fn start(&self, list: &str, question: Question) -> Option<i64> {
        let Question { sku, quantity, day, .. } = question;
        if let Some(price) = self.price(list, question) {
            return Some(price);
        }
        // Below the first rule's quantity, and below any given price, its starting price holds.
        let mut higher = QUANTITIES.into_iter().filter(|it| *it > quantity).take_while(|least| {
            let own = self.given.iter().filter(|it| it.list == list && it.sku == sku);
            own.filter(|it| (it.days.0..=it.days.1).contains(&day)).all(|it| it.quantity > *least)
        });
        let (rule, _) = higher.find_map(|quantity| self.winner(list, Question { quantity, ..question }))?;
        self.start(rule.from, question)
    }

    fn winner(&self, list: &str, question: Question) -> Option<(&Rule, i64)> {
        let parent = |id: &&str| ITEMS.iter().find(|it| it.0 == *id).map(|it| it.2);
        let subjects =
            [question.sku].into_iter().chain(std::iter::successors(Some(&question.sku[..2]), parent));
        subjects.into_iter().find_map(|subject| {
            let own = self.rules.iter().filter(|it| it.list == list && it.subject == subject);
            let holding = own.filter(|it| {
                (it.days.0..=it.days.1).contains(&question.day) && it.quantity <= question.quantity
            });
            holding
                .filter_map(|it| Some((it, self.start(it.from, question)?)))
                .max_by_key(|(it, _)| it.quantity)
        })
    }
}

impl Rule {
    fn apply(&self, start: i64) -> i64 {
        let thousandths = start * (1000 - self.tenths_of_percent);
        let (_, least, distance) = if thousandths < self.round.1 * 1000 { ROUNDINGS[0] } else { self.round };
        let steps = (thousandths / 1000 - least) / distance;
        let allowed = (steps..steps + 2).map(|step| least + step * distance);
        let keeps_direction = |cents: &i64| (start - cents) * self.tenths_of_percent >= 0;
        allowed
            .filter(keeps_direction)
            .min_by_key(|cents| ((cents * 1000 - thousandths).abs(), -cents))
            .unwrap()
    }
}

fn cents(amount: &str) -> i64 {
    (amount.parse::<f64>().unwrap() * 100.0).round() as i64
}

/// Answers a question from the rows of `galley.prices`.
fn from_rows(
    rows: &[Vec<&str>],
    list: &str,
    Question { sku, quantity, day, is_austrian }: Question,
) -> Option<i64> {
    let day = format!("2027-01-{day:02}");
    let holding = rows.iter().filter_map(|row| {
        let [own_sku, own_list, amount, least, first, last, territory] = row[..] else { panic!("{row:?}") };
        let least = least.parse().unwrap_or(1);
        let is_valid = first <= day.as_str() && (last.is_empty() || day.as_str() <= last);
        let holds = (own_sku, own_list) == (sku, list) && is_valid && least <= quantity;
        (holds && (is_austrian || territory.is_empty())).then(|| (territory, least, cents(amount)))
    });
    holding.max().map(|(.., cents)| cents)
}

#[test]
fn derived_prices_are_those_of_a_plain_calculation() {
    let mut derived = 0;
    for seed in seeds(0..30) {
        let random = &mut Rng::with_seed(seed);
        let (shop, skus) = (Shop::random(random), skus());
        let project = shop.project();
        let questions = |day, is_austrian| {
            skus.iter()
                .flat_map(move |sku| QUANTITIES.map(|quantity| Question { sku, quantity, day, is_austrian }))
        };
        let sql =
            "SELECT sku, list, amount, min_quantity, valid_from, valid_to, territory FROM galley.prices";
        let table = project.run(&format!("query --format csv \"{sql}\""));
        let rows = Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
        let built_day = [10, 11, 20, 21][random.usize(..4)];
        project.run(&format!("build --no-pdf --date 2027-01-{built_day}"));

        for (list, country) in LISTS[1..].iter().flat_map(|list| [(*list, "DE"), (*list, "AT")]) {
            for question in [10, 11, 20, 21].into_iter().flat_map(|day| questions(day, country == "AT")) {
                let expected = shop.price(list, question);
                assert_eq!(from_rows(&rows, list, question), expected, "seed {seed}, {list}, {question:?}");
                derived += usize::from(expected.is_some() && expected != shop.price("", question));
            }
            let file = project.read(&format!("out/p/master/prices.{list}-{country}.xml"));
            let document = parse(&file);
            for question in questions(built_day, country == "AT") {
                let price =
                    document.descendants().find(|it| it.attribute("sku") == Some(question.sku)).unwrap();
                let is_reached = |line: &roxmltree::Node| {
                    line.attribute("min_quantity")
                        .is_none_or(|it| it.parse::<i64>().unwrap() <= question.quantity)
                };
                let printed = price
                    .descendants()
                    .filter(is_reached)
                    .filter_map(|it| it.attribute("amount"))
                    .next_back();
                let expected = shop.price(list, question).or(shop.price("", question));
                assert_eq!(printed.map(cents), expected, "seed {seed}, {list}, {question:?}");
            }
        }
    }
    assert!(derived > 100, "{derived}");
}

#[test]
fn a_workbook_gives_the_percentage_that_its_cell_holds() {
    let (project, mut book) = (Project::empty(), Workbook::new());
    project.write("galley.toml", "format = 1\n");
    project.write("data/items.csv", "id\na\n");
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["List", "Percent", "Round"]).unwrap();
    let cells =
        [(0.15, "0%"), (0.125, "0%"), (-0.07, "0.0%"), (15.0, "0\" %\""), (0.5, "0.0\"%\""), (2.5, "0.00")];
    for (row, (number, format)) in (1..).zip(cells) {
        sheet.write(row, 0, format!("l{row}")).unwrap();
        sheet.write_with_format(row, 1, number, &Format::new().set_num_format(format)).unwrap();
        sheet.write(row, 2, if row == 1 { 0.9 } else { 0.05 }).unwrap();
    }
    project.write("data/discounts.xlsx", book.save_to_buffer().unwrap());
    let sql =
        "SELECT group_concat(percent || ' ' || round, ', ' ORDER BY list) AS rules FROM galley.discounts";
    let rows: Value = serde_json::from_str(&project.run(&format!("query --format json \"{sql}\""))).unwrap();
    assert_eq!(rows[0]["rules"], "15 *.90, 12.5 0.05, -7 0.05, 15 0.05, 0.5 0.05, 2.5 0.05");
}
