//! The first candidate is the page's main list.

use std::fs;

use galley_scrape::{Page, infer};
use scraper::{Html, Selector};
use serde_json::json;

use super::outcome;
use super::pages::{LAYOUTS, sample};
use crate::seeds::seeds;
use crate::support::{Project, shared};

#[test]
fn finds_the_records_and_titles_of_every_layout() {
    let mut wrong = Vec::new();
    for (position, layout) in LAYOUTS.iter().enumerate() {
        for seed in (position as u64 + 1..).step_by(2).take(seeds(0..3).count()) {
            let sample = sample(layout, seed);
            let first = infer(&Page::from_bytes(sample.html.as_bytes(), "page").unwrap()).unwrap().remove(0);
            let titles = first.rows.iter().map(|row| row.get("title").cloned().flatten().unwrap_or_default());
            if !titles.eq(sample.names) {
                wrong.push(format!("{}, seed {seed}: {} {:?}", layout.name, first.selector, first.rows[0]));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn finds_exactly_the_records_of_real_pages() {
    let (folder, project, mut wrong) = (shared("data/listing-pages"), Project::empty(), Vec::new());
    let answers = fs::read_to_string(folder.join("answers.tsv")).unwrap();
    let answers = Vec::from_iter(answers.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))));
    for answer in &answers {
        let path = folder.join(answer[0]);
        let first = &outcome(&project, &["wrap", "infer", path.to_str().unwrap()])["candidates"][0];
        let html = Html::parse_document(&String::from_utf8_lossy(&fs::read(path).unwrap()));
        let select = |css: &str| Vec::from_iter(html.select(&Selector::parse(css).unwrap()));
        let (found, expected) = (select(first["selector"].as_str().unwrap()), select(answer[2]));
        assert_eq!(expected.len().to_string(), answer[1]);
        assert_eq!([&first["records"], &json!(first["rows"].as_array().unwrap().len())], [found.len(); 2]);
        if found != expected {
            wrong.push(answer[0]);
        }
    }
    assert_eq!(answers.len(), 14);
    assert!(wrong.len() <= 1, "{wrong:?}");
}

#[test]
fn prints_only_the_candidates_outside_any_project() {
    let (project, row) =
        (Project::empty(), |n| format!("<tr><td>00{n}<td><a href=/p/{n}>Flask no. {n}</a><td>1.23{n},50"));
    let rows = String::from_iter((1..=3).map(row));
    project.write(
        "page.html",
        format!("<base href='http://shop.example/'><table id=list><tr><th>Art. No.<th>Name<th>Preis{rows}"),
    );
    let printed = project.json("wrap infer page.html");
    let keys = |value: &serde_json::Value| {
        std::collections::BTreeSet::from_iter(value.as_object().unwrap().keys().cloned())
    };
    assert!(keys(&printed).iter().eq(["candidates"]));
    assert!(keys(&printed["candidates"][0]).iter().eq(["fields", "records", "rows", "selector"]));
    let expected = json!({"title": "Flask no. 2", "link": "http://shop.example/p/2", "price": "1232.50", "art_no": "002"});
    assert_eq!(printed["candidates"][0]["rows"][1], expected);
}

#[test]
fn refuses_pages_past_the_limits_and_those_without_records() {
    for (html, code) in [
        ("<div>".repeat(200_000), "input-too-large"),
        (" ".repeat(17 << 20), "input-too-large"),
        (String::new(), "no-records"),
        ("<h1>Closed</h1><p>Back in May.".to_owned(), "no-records"),
    ] {
        let problem = Page::from_bytes(html.as_bytes(), "page").and_then(|page| infer(&page)).err().unwrap();
        assert_eq!(problem.code, code);
    }
    let deep = format!("{}{}", "<div>".repeat(950), super::list("a b c"));
    assert_eq!(infer(&Page::from_bytes(deep.as_bytes(), "page").unwrap()).unwrap()[0].records, 3);
}

#[test]
fn survives_any_markup() {
    let pieces = Vec::from_iter(
        "<div>|</div>|<li class=a>|<li class='b price'>|<tr>|<td>|<table>|<a href=x>|</a>|<a href=?p=2>2</a>|<img src=é>|<o:p>|<dt>|<dd>|\
         <svg>|</svg>|<del>|<sup>|</sup>|<p id='1 2'>|<h2>|$|€|円|1|20|,|.|-|é|text | |\u{A0}|１"
            .split('|'),
    );
    let mut inferred = 0;
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let html = String::from_iter((0..120).map(|_| pieces[random.usize(..pieces.len())]));
        for candidate in infer(&Page::from_bytes(html.as_bytes(), "page").unwrap()).unwrap_or_default() {
            assert!(candidate.records > 1, "{html}\n{}", candidate.selector);
            inferred += 1;
        }
    }
    assert!(inferred > 50);
}
