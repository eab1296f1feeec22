//! A directory, and tables that are split over sites.

use serde_json::json;

use super::{Node, assert_says, project, refusal, source};
use crate::wrap::{ask, outcome};

fn site(rows: &str) -> Node {
    Node::new(
        "sources.erp.path = 'prices.csv'\nnode.sources = ['erp']",
        &[("prices.csv", &format!("sku,region,amount\n{rows}"))],
    )
}

fn part(predicate: &str, node: &Node) -> String {
    format!(
        "[[node.directory.erp]]\ntables = ['prices']\nwhere = \"{predicate}\"\nnodes = ['{}']\n",
        node.at("erp")
    )
}

#[test]
fn a_source_is_moved_by_changing_one_entry() {
    let (old, new) = (site("a,EU,1\n"), site("a,EU,1\nb,EU,2\n"));
    let directory = Node::new(&format!("[[node.directory.pricing]]\nnodes = ['{}']", old.at("erp")), &[]);
    let (hub, count) =
        (project(&source("erp", &directory.at("pricing"), "reader"), &[]), "SELECT count(*) FROM erp.prices");
    assert_eq!(ask(&hub, count), "1");
    directory.project.replace("galley.toml", &old.url, &new.url);
    drop(old);
    assert_eq!(ask(&hub, count), "2");
    let holder = crate::services::wait_for("a measurement", || {
        Some(directory.api("reader", "directory/pricing", None).1[0]["nodes"][0].take())
            .filter(|it| it["milliseconds"].is_u64())
    });
    assert_eq!((&holder["url"], &holder["rows"]), (&json!(new.at("erp")), &json!({ "prices": 2 })));

    directory.project.replace("galley.toml", &new.at("erp"), &directory.at("pricing"));
    assert_eq!(ask(&hub, count), "invalid-directory");
}

#[test]
fn only_the_parts_that_a_query_can_touch_are_asked() {
    let (europe, mut rest) = (site("a,EU,1.50\nb,EU,2\n"), site("a,US,3\nc,JP,400\n"));
    let directory = Node::new(&(part("region = 'EU'", &europe) + &part("region <> 'EU'", &rest)), &[]);
    let hub = project(&source("erp", &directory.at("erp"), "reader"), &[]);
    let (all, european) = (
        "SELECT sku, amount FROM erp.prices ORDER BY 2",
        "SELECT sku FROM erp.prices WHERE region IN ('EU')",
    );
    assert_eq!(ask(&hub, all), "a|1.50 b|2 a|3 c|400");
    let step = &outcome(&hub, &["query", "--explain", european])["plan"][0];
    assert_eq!((&step["sites"], &step["skipped"]), (&json!([europe.at("erp")]), &json!(["region <> 'EU'"])));

    // Rows that would be missed or doubled are errors.
    europe.project.replace("prices.csv", "b,EU", "b,CH");
    assert_says(&refusal(&hub, &["query", all]), &["misplaced-row", "region `CH`"]);
    europe.project.replace("prices.csv", "b,CH,2", "b,EU,2");
    for (wrong, words) in
        [("amount > 2", "one row could both meet"), ("upper(region) = 'US'", "not understood")]
    {
        directory.project.replace("galley.toml", "region <> 'EU'", wrong);
        assert_says(&refusal(&hub, &["query", all]), &["invalid-directory", words]);
        directory.project.replace("galley.toml", wrong, "region <> 'EU'");
    }
    rest.project.replace("prices.csv", "amount", "price");
    assert_eq!(ask(&hub, "SELECT * FROM erp.prices"), "sites-differ");

    rest.kill();
    assert_eq!(ask(&hub, european), "a b");
    assert_says(&refusal(&hub, &["query", all]), &["source-unreachable", &rest.url]);
}
