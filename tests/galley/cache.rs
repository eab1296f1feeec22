//! After any edits, a build that uses earlier results has the same bytes and diagnostics as one from nothing.

use std::fs;

use fastrand::Rng;
use serde_json::Value;

use crate::seeds::seeds;
use crate::support::{Project, repository};

const EDITIONS: [(&str, &str); 4] =
    [("usa", "america"), ("canada", "america"), ("quebec", "america"), ("uk", "europe")];

/// Each input has variants, one of which is in the project at any time. An empty one is no file.
const INPUTS: [(&str, &[&str]); 14] = [
    (
        "data/items.csv",
        &[
            "id,kind,parent,name,name@fr,hazard,synonym,image,text\ns,substance,,Salt,Sel,,Halite,salt.png,\na,product,s,,,H1,,,\nb,product,s,,,H1,,,\nc,product,,Chalk,,,,,\ncover,text,,Cover,,,,,One",
            "id,kind,parent,name,name@fr,hazard,synonym,image,text\ns,substance,,Salt,Sel,,,salt.png,\na,product,s,,,H1,,,\nb,product,s,,,H2,,,\nc,product,,Talc,,,,,\ncover,text,,Cover,,,,,One",
            "id,kind,parent,name,name@fr,hazard,synonym,image,text\ns,substance,,Salt,Sel,,Halite,salt.png,\na,product,s,,,H1,,,\nb,product,s,,,H1,,,\nc,product,,Chalk,,,,,\ncover,text,,Cover,,,,,Two",
        ],
    ),
    (
        "data/prices.usd.csv",
        &[
            "sku,currency,amount,valid_to\na,USD,1.50,\nb,USD,2,2027-01-01\nc,USD,3,",
            "sku,currency,amount,valid_to\na,USD,1.60,\nb,USD,2,2027-01-01\nc,USD,3,",
            "sku,currency,amount,valid_to\na,USD,1234567.125,\nb,USD,2,\nc,USD,3,",
        ],
    ),
    (
        "data/prices.other.csv",
        &[
            "sku,currency,amount\na,CAD,2\nb,CAD,3\nc,CAD,4\na,GBP,1",
            "sku,currency,amount\na,CAD,88888888888\nb,CAD,3\nc,CAD,4\na,GBP,1",
            "sku,currency,amount\na,CAD,2\nb,CAD,3\nc,CAD,4\na,GBP,7",
        ],
    ),
    ("data/restrictions.csv", &["", "item,country\nb,CA", "item,country\nb,GB\nc,US"]),
    (
        "data/phrases.csv",
        &["", "key,language,text\nlabel.hazard,en,Danger", "key,language,text\nlabel.hazard,fr,Péril"],
    ),
    (
        "data/outline.csv",
        &["", "publication,item,base,exclude\np,a,europe,true", "publication,item,table\np,s,t"],
    ),
    (
        "data/suppressions.csv",
        &[
            "",
            "publication,item,base,xpath\np,a,america,/listing/hazard",
            "publication,item,xpath\np,c,/listing/package\np,,/listing/name[value='Sel']",
        ],
    ),
    ("transforms.toml", &["", "hazard.text = '<b>{hazard}</b>'", "hazard.text = '<i>{hazard}</i>'"]),
    (
        "fragments/cheap.sql",
        &[
            "",
            "SELECT sku AS item, count(*) AS value FROM prices WHERE length(CAST(amount AS text)) < 6 GROUP BY sku",
        ],
    ),
    (
        "styles/publish.xsl",
        &[
            "",
            r#"<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><import href="galley:publish.xsl"/>
        <template match="print-name"><element name="Name" namespace=""><value-of select="concat(., document('mark.xml'))"/></element></template></stylesheet>"#,
        ],
    ),
    ("styles/mark.xml", &["<mark>*</mark>", "<mark>+</mark>"]),
    (
        "styles/reorder.xsl",
        &[
            "",
            r#"<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><template match="XRef"/>
        <template match="@*|node()"><copy><apply-templates select="@*|node()"/></copy></template></stylesheet>"#,
        ],
    ),
    ("images/salt.png", &["beaker.png", "benzene.png", ""]),
    ("galley.toml", &["dedupe = ['hazard']", "dedupe = []", "dedupe = ['hazard']\n[page]\ncolumns = 3"]),
];

const SETTINGS: &str = r#"
format = 1
tables.t.columns = [{ transform = "hazard" }]
[publications.p]
xrefs = ["synonym"]
indexes.names = { type = "name" }
bases = { america.countries = ["US", "CA"], europe.countries = ["GB"] }
editions.usa = { base = "america", country = "US", currency = "USD", cover = "cover" }
editions.canada = { base = "america", country = "CA", currency = "CAD" }
editions.quebec = { base = "america", country = "CA", currency = "CAD", language = "fr" }
editions.uk = { base = "europe", currency = "GBP" }
"#;

#[test]
fn a_cached_build_equals_a_forced_one() {
    let mut recalled = 0;
    for seed in seeds(0..3) {
        let (mut rng, project, mut date) = (Rng::with_seed(seed), Project::empty(), "2027-01-01");
        INPUTS.iter().for_each(|(file, variants)| put(&project, file, variants[0]));
        for step in 0..20 {
            let edit = edit(&mut rng, &project, &mut date);
            let wanted: Vec<_> = EDITIONS.iter().filter(|_| rng.bool()).collect();
            let editions: String =
                wanted.iter().map(|(edition, _)| format!(" --edition {edition}")).collect();
            let arguments = format!(
                "build --allow-shrink --date {date}{editions}{}",
                if rng.u8(..4) == 0 { " --no-pdf" } else { "" }
            );
            let context = format!("seed {seed}, step {step}: {arguments}, after {edit}");

            let (mut cached, fresh) = (project.json(&arguments), project.fresh_copy());
            // Only the files that were spoilt may be set aside.
            cached["diagnostics"].as_array_mut().unwrap().retain(|it| it["code"] != "file-set-aside");
            assert!(
                project.names("runs/replaced").iter().all(|file| project.read(file) == "spoilt"),
                "{context}"
            );
            assert_eq!(
                cached["diagnostics"],
                fresh.json(&format!("{arguments} --force"))["diagnostics"],
                "{context}"
            );
            let outputs = project.outputs();
            for (file, bytes) in fresh.outputs() {
                assert!(outputs.get(&file) == Some(&bytes), "{context}: {file}");
            }
            // Whatever else is left in the folders that it touched has to be right as well.
            fresh.run(&format!("build --allow-shrink --date {date}"));
            let is_touched =
                |file: &str| wanted.is_empty() || wanted.iter().any(|(_, base)| file.contains(base));
            let all = fresh.outputs();
            for (file, bytes) in outputs.iter().filter(|(file, _)| is_touched(file)) {
                assert!(all.get(file) == Some(bytes), "{context}: {file} is left over");
            }
            recalled += catalogs(&cached).filter(|catalog| catalog["cached"] == true).count();
        }
    }
    assert!(3 * recalled as u64 > 10 * seeds(0..3).end, "only {recalled} catalogs came from the cache");
}

#[test]
fn a_new_price_needs_no_extraction() {
    let project = Project::empty();
    INPUTS.iter().for_each(|(file, variants)| put(&project, file, variants[0]));
    // A file that is as new as the build is not trusted.
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert!(catalogs(&project.json("build")).all(|catalog| catalog["cached"] == false));
    project.replace("data/prices.usd.csv", "1.50", "1.60");
    let report = project.json("build");
    assert!(catalogs(&report).all(|catalog| catalog["cached"] == true));
    assert!(project.read("out/p/america/prices.usa.xml").contains("$1.60"));
    assert_eq!(Vec::from_iter(project.json("build")["stages"].as_object().unwrap().keys()), ["load"]);
}

fn catalogs(report: &Value) -> impl Iterator<Item = &Value> {
    report["publications"][0]["catalogs"].as_array().unwrap().iter()
}

/// Makes a random change to the project or the date, and returns a description of it.
fn edit(rng: &mut Rng, project: &Project, date: &mut &str) -> String {
    let output = rng.choice(project.names("out/p"));
    match (rng.u8(..10), output) {
        (0, _) => {
            *date = rng.choice(["2027-01-01", "2027-01-02"]).unwrap();
            "a new date".to_owned()
        }
        (1, Some(file)) => fs::remove_file(project.path(&file)).map(|()| format!("removing {file}")).unwrap(),
        (2, Some(file)) => {
            fs::write(project.path(&file), "spoilt").map(|()| format!("spoiling {file}")).unwrap()
        }
        (choice, _) => {
            let (file, variants) =
                INPUTS[if choice == 3 { rng.usize(1..3) } else { rng.usize(..INPUTS.len()) }];
            let variant = rng.usize(..variants.len());
            put(project, file, variants[variant]);
            format!("variant {variant} of {file}")
        }
    }
}

fn put(project: &Project, file: &str, variant: &str) {
    match file {
        _ if variant.is_empty() => drop(fs::remove_file(project.path(file))),
        "galley.toml" => project.write(file, format!("{SETTINGS}{variant}")),
        "images/salt.png" => project
            .write(file, fs::read(repository().join("projects/handbook/images").join(variant)).unwrap()),
        _ => project.write(file, variant),
    }
}
