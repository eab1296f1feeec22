//! Wrappers as the sources of an entity.

use serde_json::json;

use super::site::{Site, page};
use super::wrapped;

const MODEL: &str = r#"format = 1
entities.offer.sources = [
  { table = "shop.records", id = "name", properties = { query = "q", price = "price" } },
  { table = "other.records", id = "name", properties = { query = "q", price = "price" } },
]
relationships.offered_as = { from = "product.cas", to = "offer.query" }
"#;

/// Has two offers for any search, at 5 and at 50.
fn shop(name: &'static str) -> Site {
    Site::new(move |path| {
        let Some(words) = path.strip_prefix("/?q=") else { return Vec::new() };
        let offer = |price| format!("<li><b>{name} {words} {price}</b><span class=price>${price}.00</span>");
        page(format!("<ul>{}{}</ul>", offer(5), offer(50)))
    })
}

#[test]
fn filters_relationships_and_words_become_requests() {
    let (north, south) = (shop("north"), shop("south"));
    let project = wrapped(&format!("{}/?q={{q}}", north.url), "[inputs.q]\nexample = 'x'");
    project.write("wrappers/other.toml", project.read("wrappers/shop.toml").replace(&north.url, &south.url));
    project.write("model.toml", MODEL);
    project.write("data/items.csv", "id,cas\np1,67-64-1\np2,64-17-5\np3,");
    let assert_found = |arguments: &str, rows, paths: &[&str]| {
        let found = project.json(&format!("find {arguments}"));
        assert_eq!((&found["rows"], &found["partial"]), (&rows, &json!(false)), "{found}");
        assert_eq!([north.paths(), south.paths()], [paths, paths], "{arguments}");
    };

    assert_found(
        "offer \"price < 10 and query = {'a', 'b'}\" --select id,source --limit 3",
        json!([["north a 5", "shop"], ["north b 5", "shop"], ["south a 5", "other"]]),
        &["/?q=a", "/?q=b"],
    );
    assert_found(
        "product \"offered_as.price > 10\" --select id,offered_as.price --limit 1",
        json!([["p1", "5.00; 50.00; 5.00; 50.00"]]),
        &["/?q=64-17-5", "/?q=67-64-1"],
    );
    assert_found(
        "product \"id = 'p2'\" --related offered_as --select id --limit 1",
        json!([["north 64-17-5 5"]]),
        &["/?q=64-17-5"],
    );
    assert_found(
        "--text flask --select entity,id --limit 1",
        json!([["offer", "north flask 5"]]),
        &["/?q=flask"],
    );

    let plan = project.run("find offer \"query = 'a'\" --explain");
    assert!(plan.contains(&format!("sent: {}/?q=a\n", south.url)), "{plan}");

    south.change(|_| Vec::new());
    let found = project.json("find offer \"query = 'a'\"");
    assert_eq!((&found["total"], &found["failed"]), (&json!(2), &json!(["other"])));
    let unasked = project.json("find offer \"price < 10\"");
    assert_eq!(unasked["failed"], json!(["other", "shop"]));
    assert!(unasked["diagnostics"][0]["remedy"].as_str().unwrap().contains("`query = \"…\"`"), "{unasked}");
}
