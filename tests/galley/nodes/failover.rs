//! Replicas take over, and standbys that are behind do not.

use serde_json::json;

use super::relay::{Moment, Trap};
use super::{Node, assert_says, project, refusal, source};
use crate::databases::Postgres;
use crate::services::{Running, wait_for};
use crate::wrap::{ask, outcome};

#[test]
fn a_node_that_dies_or_hangs_in_mid_answer_is_replaced_and_the_catalog_is_the_same() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut word = |length| String::from_iter((0..length).map(|_| random.alphabetic()));
    let rows =
        String::from_iter((0..6000).map(|n| format!("{n:05},{},{}.{:02}\n", word(60), n + 1, n % 100)));
    let data = [("articles.csv", &*format!("number,title,net\n{rows}"))];
    // A row that was doubled or lost would change a price.
    let feeds = [
        (
            "feeds/items.sql",
            "SELECT number AS id, max(title) || ' ' || count(*) AS name FROM erp.articles GROUP BY 1",
        ),
        ("feeds/prices.sql", "SELECT number AS sku, 'EUR' AS currency, net AS amount FROM erp.articles"),
    ];
    let (settings, build) =
        ("sources.erp.path = 'articles.csv'", "build --no-pdf --strict --date 2027-01-31");
    let local = project(settings, &[&data[..], &feeds].concat());
    local.run(build);

    for (signal, cause) in [("KILL", "the connection was cut off"), ("STOP", "no answer for 3 s")] {
        let nodes = [(); 2].map(|()| Node::new(&format!("{settings}\nnode.sources = ['erp']"), &data));
        let trap = Trap::default();
        let [first, second] =
            [0, 1].map(|at| format!("http://127.0.0.1:{}/erp", trap.before(nodes[at].port())));
        let replicas = format!("sources.erp.replicas = ['{second}']\nsources.erp.timeout = 3");
        let hub = project(&(source("erp", &first, "reader") + &replicas), &feeds);
        let sprung = trap.arm("/rows", Moment::Answered(200_000));
        let mut running = Running::start(&hub, build);
        let held = wait_for("a long answer", || sprung.try_recv().ok());
        nodes.iter().find(|node| node.port() == held.port).unwrap().process.signal(signal);
        let _held = (signal == "STOP").then_some(held);
        running.succeed();
        assert_says(&running.log(), &["warning[replica-replaced]", cause, "has taken over"]);
        hub.assert_outputs(&local.outputs());
    }
}

#[test]
fn a_site_that_is_down_is_shown_and_passed_over_until_none_is_left() {
    let mut nodes = [(); 2].map(|()| {
        Node::new("sources.erp.path = 'a.csv'\nnode.sources = ['erp']", &[("a.csv", "id,n\nx,1\n")])
    });
    let replicas = format!("sources.erp.replicas = ['{}']", nodes[1].at("erp"));
    let hub = project(&(source("erp", &nodes[0].at("erp"), "reader") + &replicas), &[]);
    nodes[0].kill();
    assert_eq!(ask(&hub, "SELECT * FROM erp.a"), "x|1");
    assert_says(
        &hub.run("sources"),
        &[
            &format!("{}: down, cannot reach", nodes[0].at("erp")),
            &format!("{}: healthy", nodes[1].at("erp")),
        ],
    );
    nodes[1].kill();
    assert_says(
        &refusal(&hub, &["query", "SELECT * FROM erp.a"]),
        &["no replica", &nodes[0].url, &nodes[1].url],
    );
}

#[test]
fn nodes_that_are_each_others_replicas_do_not_ask_without_end() {
    let [data, a, b] = [(); 3].map(|()| {
        Node::new("sources.erp.path = 'a.csv'\nnode.sources = ['erp']", &[("a.csv", "id,n\nx,1\n")])
    });
    for (node, other) in [(&a, &b), (&b, &a)] {
        let both = format!(
            "{}sources.erp.replicas = ['{}']",
            source("erp", &data.at("erp"), "reader"),
            other.at("erp")
        );
        node.project.replace("galley.toml", "sources.erp.path = 'a.csv'", &both);
    }
    assert_eq!(ask(&project(&source("erp", &a.at("erp"), "reader"), &[]), "SELECT * FROM erp.a"), "x|1");
    let openings = |node: &Node| node.process.log().matches("/snapshot").count();
    wait_for("the ring to be cut", || a.process.log().contains("leads back to itself").then_some(()));
    wait_for("the snapshots to end", || ([&a, &b, &data].map(openings) == [2, 1, 2]).then_some(()));
}

#[test]
#[ignore = "starts PostgreSQL servers"]
fn a_standby_is_not_used_while_it_is_paused_or_behind() {
    let primary = Postgres::start();
    primary.sql("CREATE TABLE prices AS SELECT 1 AS amount");
    let (standby, sql) = (primary.standby(), "SELECT amount FROM erp.prices");
    let node = Node::new(&format!("sources.erp.url = '{}'\nnode.sources = ['erp']", standby.url()), &[]);
    // The primary is made the slower one, so that the standby would be chosen if it could be.
    let trap = Trap::default();
    let replicas = format!(
        "sources.erp.replicas = ['{}']\nsources.erp.max_lag = 1",
        Postgres::url_at(trap.before(primary.port))
    );
    let hubs =
        [standby.url(), node.at("erp")].map(|url| project(&(source("erp", &url, "reader") + &replicas), &[]));
    let assert_all = |amount: &str, state: &str| {
        for hub in &hubs {
            drop(trap.arm("pg_is_in_recovery", Moment::Late));
            assert_eq!(ask(hub, sql), amount);
            assert_eq!(outcome(hub, &["sources"])["sources"][0]["sites"][0]["state"], state);
        }
    };
    let catch_up = |amount: &str| {
        let is_level = || {
            outcome(&hubs[0], &["sources"])["sources"][0]["sites"][0]["standby"]
                == json!({ "lag": 0, "paused": false })
        };
        wait_for("the standby", || (standby.sql("TABLE prices") == amount && is_level()).then_some(()));
    };
    catch_up("1");
    assert_all("1", "healthy");

    standby.sql("SELECT pg_wal_replay_pause()");
    wait_for("the pause", || {
        (standby.sql("SELECT pg_get_wal_replay_pause_state()") == "paused").then_some(())
    });
    primary.sql("UPDATE prices SET amount = 2");
    assert_eq!(standby.sql("TABLE prices"), "1");
    assert_all("2", "lagging");
    assert_says(&hubs[0].run("sources"), &["not used, ", "a standby whose replay is paused"]);

    standby.sql("SELECT pg_wal_replay_resume()");
    catch_up("2");
    assert_all("2", "healthy");

    standby.sql("ALTER SYSTEM SET recovery_min_apply_delay = '1h'");
    standby.sql("SELECT pg_reload_conf(), pg_sleep(1.2)");
    primary.sql("UPDATE prices SET amount = 3");
    wait_for("the change to be announced", || {
        (standby.sql("SELECT pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn()") == "t").then_some(())
    });
    assert_all("3", "lagging");

    // Without its primary, old data is read only as far as the settings allow, and never without a word.
    primary.halt();
    assert_says(
        &refusal(&hubs[0], &["query", sql]),
        &["no replica", "behind, and the source `erp` allows 1 s"],
    );
    hubs[1].replace("galley.toml", "max_lag = 1", "max_lag = 3600");
    let answer = outcome(&hubs[1], &["query", sql]);
    assert_eq!(
        (&answer["rows"], &answer["diagnostics"][0]["code"]),
        (&json!([[2]]), &json!("replica-behind"))
    );
}
