//! The top level of a publication without a `root`: random moves against one plain list for each base.

use fastrand::Rng;
use serde_json::json;

use crate::browser::Browser;
use crate::outline::{change, level, refusal, row};
use crate::seeds::seeds;
use crate::server::Server;
use crate::support::{Project, parse};

const BASES: [&str; 2] = ["west", "east"];
const CHAPTERS: [&str; 4] = ["coffee", "gifts", "mugs", "tea"];

/// With `is_numbered`, the data has the chapters in reverse order.
fn shop(is_numbered: bool) -> Project {
    let project = Project::empty();
    let mut settings = "format = 1\n[publications.book]\n".to_owned();
    for (base, country) in BASES.iter().zip(["US", "DE"]) {
        settings += &format!("bases.{base}.countries = ['{country}']\n");
        settings += &format!("editions.{base} = {{ base = '{base}', language = 'en' }}\n");
    }
    project.write("galley.toml", settings);
    let mut items = "id,kind,parent,seq,name\n".to_owned();
    for (position, id) in CHAPTERS.iter().enumerate() {
        let seq = if is_numbered { (900 - position).to_string() } else { String::new() };
        items += &format!("{id},section,,{seq},{id}\n{id}-1,product,{id},,One\n");
    }
    project.write("data/items.csv", items);
    project
}

fn printed_tops(server: &Server) -> [Vec<String>; 2] {
    server.project.run("build --no-pdf");
    BASES.map(|base| {
        let catalog = server.project.read(&format!("out/book/{base}/catalog.en.xml"));
        let document = parse(&catalog);
        let tops = document
            .descendants()
            .filter(|it| it.ancestors().filter(|it| it.has_attribute("item")).count() == 1);
        tops.filter_map(|it| Some(it.attribute("item")?.to_owned())).collect()
    })
}

#[test]
fn random_moves_order_the_top_level_in_one_base_or_in_all() {
    for seed in seeds(0..4) {
        println!("seed {seed}");
        let (mut chance, is_numbered) = (Rng::with_seed(seed), seed % 2 == 0);
        let server = Server::start(shop(is_numbered));
        let first = printed_tops(&server);
        let (mut orders, mut is_by_hand, mut changes) = (first.clone(), [is_numbered; 2], Vec::new());
        for _ in 0..12 {
            let (viewed, only_base, item) = (chance.usize(..2), chance.bool(), CHAPTERS[chance.usize(..4)]);
            let before = CHAPTERS.get(chance.usize(..5)).filter(|it| **it != item);
            let change = json!({"do": "move", "item": item, "before": before});
            let request = json!({"edition": BASES[viewed], "only_base": only_base, "change": change});
            let answer = server.post("/api/outline/changes", request);
            changes.push(answer["change"].clone());
            let mut reached = vec![viewed];
            reached.extend(
                (!only_base && (is_by_hand[1 - viewed] || !is_by_hand[viewed])).then_some(1 - viewed),
            );
            assert_eq!(answer["reach"]["bases"], json!(Vec::from_iter(reached.iter().map(|it| BASES[*it]))));
            for base in reached {
                let order = &mut orders[base];
                order.retain(|it| it != item);
                let position =
                    order.iter().position(|it| Some(&it.as_str()) == before).unwrap_or(order.len());
                order.insert(position, item.to_owned());
                is_by_hand[base] = true;
            }
            assert_eq!(BASES.map(|base| level(&server, &format!("edition={base}"))), orders);
        }
        assert_eq!(printed_tops(&server), orders);
        for change in changes.iter().rev().filter(|change| !change.is_null()) {
            server.post(&format!("/api/changes/{change}/undo"), json!({}));
        }
        assert_eq!(printed_tops(&server), first);
    }
}

#[test]
fn ordering_the_top_level_changes_no_other_place_and_needs_it_to_have_only_sections() {
    let project = shop(true);
    project.write("data/items.loose.csv", "id,kind,name\nspoon,product,Spoon\n");
    project.write("data/items.sorts.csv", "id,sort\ngifts,manual\n");
    project.write("data/items.more.csv", "id,kind,parent,seq,name\nbox,product,gifts,500,Box\n");
    project.write("data/outline.csv", "publication,item,parent\nbook,tea,gifts\n");
    let server = Server::start(project);
    let tea_first = json!({"do": "move", "item": "tea", "before": "coffee"});
    assert_eq!(refusal(&server, tea_first), "filed-by-name");
    change(&server, json!({"do": "exclude", "item": "spoon"}));
    change(&server, json!({"do": "move", "item": "tea", "before": "gifts"}));
    assert_eq!(printed_tops(&server), [["mugs", "tea", "gifts", "coffee"]; 2]);
    assert_eq!(level(&server, "parent=gifts"), ["box", "tea", "gifts-1"]);

    assert_eq!(refusal(&server, json!({"do": "move", "item": "tea", "before": "box"})), "not-placed");
    assert_eq!(
        refusal(&server, json!({"do": "move", "item": "box", "parent": "gifts"})),
        "invalid-placement"
    );
    assert_eq!(refusal(&server, json!({"do": "move", "item": "mugs", "to": "gifts"})), "invalid-placement");
}

#[test]
#[ignore = "needs Chromium"]
fn the_top_level_is_ordered_by_button_and_by_dragging() {
    let server = Server::start(shop(false));
    let browser = Browser::open(&server, "/outline");
    let stands_at = |item: &str, position: u32| {
        browser.wait(&format!("document.querySelector(\"{}\").ariaPosInSet === '{position}'", row("", item)));
    };
    browser.wait("document.querySelector('#up:disabled')?.title === 'It is the first.'");
    browser.click("#down");
    stands_at("coffee", 2);
    browser.drag(&row("", "tea"), &row("", "gifts"));
    browser.wait(&format!("document.querySelector(\"{}\").ariaPosInSet < 3", row("", "tea")));
    assert_eq!(printed_tops(&server)[1][2..], ["coffee", "mugs"]);
}
