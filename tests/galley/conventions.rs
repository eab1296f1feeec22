//! One table, written in many conventions and read through every way in, gives its own values or a refusal.

use std::collections::BTreeMap;

use fastrand::Rng;
use galley_editing::edits::{self, Operation, RowId, Save, Version};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::seeds::seeds;
use crate::support::Project;

/// Weights are in thousandths and prices in hundredths, so that the truth has no notation.
struct Row {
    sku: String,
    weight: u64,
    price: u64,
    valid_to: [u16; 3],
}

#[derive(Debug)]
struct Convention {
    language: &'static str,
    mark: char,
    group: &'static str,
    delimiter: char,
    /// What stands before and after an amount.
    sign: [&'static str; 2],
    unit: &'static str,
    /// Whole amounts have no decimals.
    drops_cents: bool,
    /// `Y`, `y`, `M` and `D` stand for the year, the short year, the month and the day.
    date: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    DataFile,
    WorkbookText,
    WorkbookNumbers,
    Feed,
    Arithmetic,
    Init,
    Edit,
}

const WAYS: [Way; 7] = [
    Way::DataFile,
    Way::WorkbookText,
    Way::WorkbookNumbers,
    Way::Feed,
    Way::Arithmetic,
    Way::Init,
    Way::Edit,
];

#[test]
fn a_table_gives_its_own_values_or_a_refusal_however_it_is_written_and_read() {
    let (mut accepted, seeds) = (BTreeMap::<Way, u64>::new(), seeds(0..40));
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        let (rows, convention) = (table(random), Convention::random(random));
        for way in WAYS {
            let project = Project::empty();
            if read(&project, way, &rows, &convention) {
                compare(&project, way, &rows, &convention, &format!("seed {seed}, {way:?}, {convention:?}"));
                *accepted.entry(way).or_default() += 1;
            }
        }
    }
    // Refusing everything would pass too.
    assert!(WAYS.iter().all(|way| accepted[way] * 2 > seeds.end), "{accepted:?}");
}

/// Most numbers are near those that can be read in two ways, such as 1.250.
fn table(random: &mut Rng) -> Vec<Row> {
    let count = random.usize(1..5);
    let row = |number| Row {
        sku: format!("T{number}"),
        weight: random.u64(1..40) * random.choice([1, 125, 500, 1000, 125_000, 1_000_000]).unwrap(),
        price: random.u64(1..40) * random.choice([5, 100, 12_500, 100_000, 1_234_567]).unwrap(),
        valid_to: [random.u16(2027..2034), random.u16(1..=12), random.u16(1..=28)],
    };
    (0..count).map(row).collect()
}

impl Convention {
    fn random(random: &mut Rng) -> Self {
        let (language, mark, groups) = random
            .choice([
                ("en", '.', ["", ","]),
                ("de", ',', ["", "."]),
                ("fr", ',', [" ", "\u{202F}"]),
                ("de-CH", '.', ["'", "’"]),
            ])
            .unwrap();
        Self {
            language,
            mark,
            group: random.choice(groups).unwrap(),
            delimiter: random.choice([',', ';', '\t']).unwrap(),
            sign: random.choice([["", ""], ["€", ""], ["", " €"], ["EUR ", ""], ["", "\u{A0}€"]]).unwrap(),
            unit: random.choice(["", " kg"]).unwrap(),
            drops_cents: random.bool(),
            date: random
                .choice(["Y-M-D", "D.M.Y", "D/M/Y", "M/D/Y", "y-M-D", "D.M.y", "D/M/y", "M/D/y"])
                .unwrap(),
        }
    }

    fn number(&self, whole: u64, fraction: &str) -> String {
        let digits = whole.to_string();
        let groups = digits.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap());
        let whole = Vec::from_iter(groups).join(self.group);
        if fraction.is_empty() { whole } else { format!("{whole}{}{fraction}", self.mark) }
    }

    /// The SKU, the weight, the price and the date.
    fn cells(&self, row: &Row) -> [String; 4] {
        let (grams, cents) = (format!("{:03}", row.weight % 1000), format!("{:02}", row.price % 100));
        let price = self.number(row.price / 100, if self.drops_cents && cents == "00" { "" } else { &cents });
        let [year, month, day] = row.valid_to;
        let date = self.date.chars().map(|letter| match letter {
            'Y' => year.to_string(),
            'y' => (year % 100).to_string(),
            'M' => format!("{month:02}"),
            'D' => format!("{day:02}"),
            other => other.to_string(),
        });
        [
            row.sku.clone(),
            self.number(row.weight / 1000, grams.trim_end_matches('0')) + self.unit,
            format!("{}{price}{}", self.sign[0], self.sign[1]),
            date.collect(),
        ]
    }

    fn csv(&self, titles: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
        let quoted = |cell: String| if cell.contains(self.delimiter) { format!("\"{cell}\"") } else { cell };
        let lines = [titles.iter().map(|it| it.to_string()).collect()].into_iter().chain(rows);
        lines
            .map(|cells: Vec<_>| {
                Vec::from_iter(cells.into_iter().map(quoted)).join(&self.delimiter.to_string()) + "\n"
            })
            .collect()
    }
}

/// Gives the rows to Galley in the given way and convention. Returns false if Galley refuses them.
fn read(project: &Project, way: Way, rows: &[Row], convention: &Convention) -> bool {
    let settings = format!("format = 1\nlanguages.default = '{}'\n", convention.language);
    let cells = || rows.iter().map(|row| convention.cells(row));
    let items = || cells().map(|[sku, weight, ..]| vec![sku, weight]);
    let prices = || cells().map(|[sku, _, price, date]| vec![sku, "EUR".to_owned(), price, date]);
    let (item_titles, price_titles) = (["id", "weight"], ["sku", "currency", "amount", "valid_to"]);
    let whole = |titles: [&str; 4]| convention.csv(&titles, cells().map(Vec::from));
    match way {
        Way::DataFile => {
            project.write("data/items.csv", convention.csv(&item_titles, items()));
            project.write("data/prices.csv", convention.csv(&price_titles, prices()));
        }
        Way::WorkbookText | Way::WorkbookNumbers => {
            let numbers = (way == Way::WorkbookNumbers).then_some(rows);
            project.write("data/items.xlsx", workbook(&item_titles, items(), numbers, convention));
            project.write("data/prices.xlsx", workbook(&price_titles, prices(), numbers, convention));
        }
        Way::Feed | Way::Arithmetic => {
            let times = if way == Way::Feed { "" } else { " * 1" };
            project.write("erp/list.csv", whole(["sku", "weight", "price", "valid_to"]));
            project
                .write("feeds/items.sql", format!("SELECT sku AS id, weight{times} AS weight FROM erp.list"));
            let sql =
                format!("SELECT sku, 'EUR' AS currency, price{times} AS amount, valid_to FROM erp.list");
            project.write("feeds/prices.sql", sql);
            project.write("galley.toml", settings + "sources.erp.path = 'erp'\n");
            return succeeds(project, "load");
        }
        Way::Init => {
            let titles = match &convention.language[..2] {
                "de" => ["Artikelnummer", "Weight", "Preis", "Gültig bis"],
                "fr" => ["Référence", "Weight", "Prix", "Valid to"],
                _ => ["SKU", "Weight", "Price", "Valid to"],
            };
            project.write("list.csv", whole(titles));
            return succeeds(project, "init . --from list.csv --currency EUR") && succeeds(project, "load");
        }
        Way::Edit => {
            project.write("galley.toml", settings);
            project.write("data/items.csv", convention.csv(&["id"], cells().map(|[sku, ..]| vec![sku])));
            return succeeds(project, "load") && type_weights(project, items());
        }
    }
    project.write("galley.toml", settings);
    succeeds(project, "load")
}

/// With `numbers`, the cells hold values, and only their formats follow the convention.
fn workbook(
    titles: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    numbers: Option<&[Row]>,
    convention: &Convention,
) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, titles.iter().copied()).unwrap();
    let format = |code: String| Format::new().set_num_format(code);
    let [before, after] = convention.sign;
    for (cells, line) in rows.zip(1..) {
        sheet.write_row(line, 0, cells).unwrap();
        let Some(Row { weight, price, valid_to: [year, month, day], .. }) =
            numbers.map(|rows| &rows[line as usize - 1])
        else {
            continue;
        };
        if titles.len() == 2 {
            let code = format!("#,##0.000\"{}\"", convention.unit);
            sheet.write_number_with_format(line, 1, *weight as f64 / 1000.0, &format(code)).unwrap();
        } else {
            let code = format!("\"{before}\"#,##0.00\"{after}\"");
            sheet.write_number_with_format(line, 2, *price as f64 / 100.0, &format(code)).unwrap();
            let date = ExcelDateTime::from_ymd(*year, *month as u8, *day as u8).unwrap();
            let code =
                convention.date.replace('y', "yy").replace('Y', "yyyy").replace('M', "mm").replace('D', "dd");
            sheet.write_datetime_with_format(line, 3, date, &format(code)).unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

/// Saves the weights as edits, as the workbench does.
fn type_weights(project: &Project, items: impl Iterator<Item = Vec<String>>) -> bool {
    let opened = galley_project::Project::open(&project.path(""), None).unwrap();
    let store = opened.store().unwrap();
    let operations = items.map(|cells| {
        let row = RowId::Fact {
            item: cells[0].as_str().into(),
            kind: "weight".into(),
            seq: 1,
            part: "value".into(),
            language: None,
        };
        Operation::set(row, [("value", cells[1].as_str())])
    });
    let from = Version::of(&store.read().unwrap()).unwrap();
    let save = Save { who: "editor".to_owned(), from, operations: operations.collect() };
    edits::save(&store, &opened.settings, &save).is_ok()
}

fn succeeds(project: &Project, arguments: &str) -> bool {
    let output = project.command(arguments).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() || (output.status.code() == Some(1) && errors.contains("remedy:")),
        "{errors}"
    );
    output.status.success()
}

fn compare(project: &Project, way: Way, rows: &[Row], convention: &Convention, context: &str) {
    let snapshot =
        galley_project::Project::open(&project.path(""), None).unwrap().store().unwrap().read().unwrap();
    let facts = snapshot.facts(galley_store::Scope::All).unwrap();
    let prices = snapshot.prices(&"EUR".parse().unwrap()).unwrap();
    let kept_as_typed = snapshot.fact_types().unwrap().iter().any(|it| !it.code_parts.is_empty());
    let scaled = |text: &str, scale: f64| {
        text.trim_end_matches(" kg").parse().ok().map(|it: f64| (it * scale).round() as u64)
    };
    for row in rows {
        let weight = facts.of(&row.sku).find(|it| it.kind == "weight").unwrap().value;
        // A measure that nothing decides stays as typed, and is then never given another decimal mark.
        let is_text = weight.contains(',') || !weight.contains('.') || kept_as_typed;
        let is_as_typed = is_text && weight.ends_with(" kg") && weight == convention.cells(row)[1];
        assert!(is_as_typed || scaled(weight, 1000.0) == Some(row.weight), "{context}: {weight}");
        if way != Way::Edit {
            let price = prices.iter().find(|it| it.sku == *row.sku).unwrap();
            assert_eq!(scaled(&price.amount.to_string(), 100.0), Some(row.price), "{context}");
            let [year, month, day] = row.valid_to;
            let read = price.terms.as_ref().unwrap().valid_to.unwrap().to_string();
            assert_eq!(read, format!("{year}-{month:02}-{day:02}"), "{context}");
        }
    }
}
