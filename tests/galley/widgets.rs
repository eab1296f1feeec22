//! Any sequence of widgets keeps a valid grid, and loses no SKU and no value.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use roxmltree::Node;

use crate::seeds::seeds;
use crate::support::{Project, parse, text_of};

const TABLES: usize = 150;
const COLUMNS: [&str; 3] = ["a", "b", "c"];

#[test]
fn widgets_keep_the_grid_whole_and_lose_nothing() {
    for seed in seeds(0..4) {
        let (project, expected) = random_project(&mut Rng::with_seed(seed));
        project.run("build --no-pdf --strict");
        let xml = project.read("out/catalog/master/catalog.en.xml");
        let document = parse(&xml);
        assert!(xml.contains("morerows") && xml.contains("<title>") && xml.contains(" of="));
        for group in document.descendants().filter(|node| node.has_tag_name("GroupListing")) {
            let (name, text) = (group.attribute("item").unwrap(), text_of(group));
            let (skus, values) = &expected[name];
            let links = group.descendants().filter(|node| node.has_tag_name("PriceRef"));
            let mut printed: Vec<_> = links.map(|link| link.attribute("sku").unwrap()).collect();
            printed.sort_unstable();
            assert_eq!(&printed, skus, "seed {seed}, {name}");
            values.iter().for_each(|value| assert!(text.contains(value), "seed {seed}, {name} lost {value}"));
            for part in
                group.descendants().filter(|node| node.has_tag_name("thead") || node.has_tag_name("tbody"))
            {
                assert_each_slot_is_covered_once(part, &format!("seed {seed}, {name}"));
            }
        }
    }
}

/// For each table its SKUs in order, and the values of its cells and notes.
type Expected = BTreeMap<String, (Vec<String>, Vec<String>)>;

fn random_project(rng: &mut Rng) -> (Project, Expected) {
    let (mut settings, mut expected) = (String::from("format = 1\n"), Expected::new());
    let (mut items, mut packages) =
        (String::from("id,kind,parent,table,name,a,b,c,note\n"), String::from("sku,item,size\n"));
    for table in (0..TABLES).map(|number| format!("t{number}")) {
        let columns =
            COLUMNS.map(|column| format!("{{ transform = '{column}'{} }}", random_look(rng))).join(", ");
        writeln!(
            settings,
            "tables.{table} = {{ columns = [{columns}], widgets = [{}] }}",
            random_widgets(rng)
        )
        .unwrap();
        writeln!(items, "{table},group,,{table},,,,,\n{table}-s,substance,{table},,Between,,,,").unwrap();
        let ((skus, values), variety) =
            (expected.entry(table.clone()).or_default(), COLUMNS.map(|_| rng.u8(1..5)));
        for number in 0..rng.u8(1..12) {
            let (product, parent) =
                (format!("{table}-{number:02}"), if rng.u8(..3) == 0 { "-s" } else { "" });
            let cells = [0, 1, 2].map(|column| match rng.u8(..variety[column]) {
                2 => String::new(),
                value => format!("{value}.5{}", COLUMNS[column]),
            });
            let note = if rng.u8(..6) == 0 { format!("about {product}") } else { String::new() };
            let name = rng.choice(["", "", "Same", &format!("Name {number}.")]).unwrap().to_owned();
            writeln!(items, "{product},product,{table}{parent},,{name},{},{note}", cells.join(",")).unwrap();
            values.extend(cells.into_iter().chain([note, name]));
            for package in 0..rng.u8(..3) {
                writeln!(packages, "{product}-{package},{product},{}", rng.choice(["", "1", "5"]).unwrap())
                    .unwrap();
                skus.push(format!("{product}-{package}"));
            }
        }
    }
    let project = Project::empty();
    project.write("galley.toml", settings);
    project.write("data/items.csv", items);
    project.write("data/packages.csv", packages);
    (project, expected)
}

fn random_look(rng: &mut Rng) -> &'static str {
    rng.choice(["", ", group = 'G'", ", group = 'G', width = '10%'", ", group = 'H', align = 'right'"])
        .unwrap()
}

fn random_widgets(rng: &mut Rng) -> String {
    let mut widgets: Vec<_> = (0..rng.u8(..6))
        .map(|_| match (rng.u8(..8), rng.choice(COLUMNS).unwrap()) {
            (0, _) => "'drop-empty-columns'".to_owned(),
            (1, _) => "'merge-equal-cells'".to_owned(),
            (2, _) => "'lift-constant-columns'".to_owned(),
            (3, _) => "'align-decimals'".to_owned(),
            (4, column) => {
                format!("{{ widget = 'sort-rows', column = '{column}', descending = {} }}", rng.bool())
            }
            (5, column) => format!("{{ widget = 'group-rows', column = '{column}' }}"),
            (6, _) => "'transpose'".to_owned(),
            _ => format!("{{ widget = 'fold', times = {}, min_rows = 2 }}", rng.u8(2..4)),
        })
        .collect();
    if rng.bool() {
        let [widget, column] =
            [&["pivot", "matrix"][..], &["a", "b", "size"]].map(|it| rng.choice(it).unwrap());
        let pivot = format!("{{ widget = '{widget}', column = '{column}' }}");
        widgets.insert(rng.usize(..=widgets.len()), pivot);
    }
    widgets.join(", ")
}

/// Worked out here, apart from the validator that the build has run.
fn assert_each_slot_is_covered_once(part: Node, context: &str) {
    let width: usize = part.parent().unwrap().attribute("cols").unwrap().parse().unwrap();
    let rows: Vec<_> = part.children().filter(Node::is_element).collect();
    let mut covered = vec![vec![0; width]; rows.len()];
    for (number, row) in rows.iter().enumerate() {
        let mut next = 0;
        for entry in row.children().filter(Node::is_element) {
            let column = |name| entry.attribute(name).map(|it: &str| it[1..].parse::<usize>().unwrap() - 1);
            let first = column("namest").or(column("colname")).unwrap_or(next);
            next = column("nameend").unwrap_or(first) + 1;
            let more: usize = entry.attribute("morerows").map_or(0, |more| more.parse().unwrap());
            covered[number..=number + more]
                .iter_mut()
                .flat_map(|row| &mut row[first..next])
                .for_each(|slot| *slot += 1);
        }
    }
    assert!(covered.iter().flatten().all(|times| *times == 1), "{context}: {covered:?}");
}
