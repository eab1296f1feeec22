//! Fetching is polite and bounded, and a part of a table never passes for the whole.

use std::time::Duration;

use super::site::{Site, page, reply};
use super::{ask, list, names, outcome, wrapped};

const NEXT: &str = "next = 'a.more'";

/// Pages of one record, of which `second` is the second and last.
fn two_pages(second: Vec<u8>) -> impl FnMut(&str) -> Vec<u8> + Send {
    move |path| match path {
        "/" => page(list("a") + "<a class=more href='/?p=2'>Next</a>"),
        "/?p=2" => second.clone(),
        _ => Vec::new(),
    }
}

#[test]
fn a_robots_txt_on_another_site_holds_for_the_site_that_redirects_to_it() {
    let central = Site::new(|_| page("User-agent: *\nDisallow: /private"));
    let moved = reply(301, &format!("Location: {}/rules.txt\r\n", central.url), "");
    let site = Site::new(move |path| if path == "/robots.txt" { moved.clone() } else { page(list("a")) });
    assert_eq!(names(&wrapped(&site.url, "")), "a");
    assert_eq!(names(&wrapped(&format!("{}/private", site.url), "")), "robots-forbid");
    assert_eq!(site.paths(), ["/"]);
}

#[test]
fn obeys_robots_txt_on_every_page() {
    let site = Site::new(|_| Vec::new());
    let project = wrapped(&site.url, NEXT);
    for (robots, expected, asked) in [
        (page("User-agent: *\nDisallow: /private # é"), "a b", 2),
        (page("\u{FEFF}User-agent: *\nDisallow: /"), "robots-forbid", 0),
        (page("User-agent: *\nDisallow: /*?p="), "robots-forbid", 1),
        (page("User-agent: *\nDisallow: /\n\nUser-agent: galley\nAllow: /"), "a b", 2),
        (page("User-agent: *\nCrawl-delay: 9000"), "robots-forbid", 0),
        (reply(503, "", ""), "fetch-failed", 0),
    ] {
        let mut pages = two_pages(page(list("b")));
        site.change(move |path| if path == "/robots.txt" { robots.clone() } else { pages(path) });
        assert_eq!((names(&project).as_str(), site.paths().len()), (expected, asked));
    }
}

#[test]
fn waits_for_its_delay_the_crawl_delay_and_retry_after() {
    let gap = |settings: &str, robots: &'static str, mut is_busy: bool| {
        let mut pages = two_pages(page(list("b")));
        let site = Site::new(move |path| match path {
            "/robots.txt" => page(robots),
            _ if std::mem::take(&mut is_busy) => reply(429, "Retry-After: 1\r\n", ""),
            _ => pages(path),
        });
        assert_eq!(names(&wrapped(&site.url, &format!("{NEXT}\n{settings}"))), "a b");
        let visits = site.visits();
        visits[1].1 - visits[0].1
    };
    assert!(gap("delay = 0.6", "", false) >= Duration::from_millis(600));
    assert!(gap("", "User-agent: *\nCrawl-delay: 0.6", false) >= Duration::from_millis(600));
    assert!(gap("", "", true) >= Duration::from_secs(1));
}

#[test]
fn a_fault_on_a_later_page_fails_the_table() {
    let (site, other) = (Site::new(|_| Vec::new()), Site::new(|_| page(list("z"))));
    let project = wrapped(&site.url, &format!("{NEXT}\nmax_pages = 2"));
    let cut = page(list("b c d"));
    for (second, expected, asked) in [
        (page(list("b") + "<a class=more href='/?p=2'>Next</a>"), "a b", 2),
        (reply(500, "", ""), "fetch-failed", 4),
        (reply(404, "", ""), "fetch-failed", 2),
        (reply(503, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n", ""), "fetch-failed", 2),
        (cut[..cut.len() - 30].to_vec(), "fetch-failed", 4),
        (reply(200, "Content-Type: application/pdf\r\n", list("b")), "fetch-failed", 2),
        (reply(302, "Location: /?p=2\r\n", ""), "fetch-failed", 7),
        (page(" ".repeat(17 << 20)), "input-too-large", 2),
        (page("Are you a robot?"), "wrapper-broken", 2),
        (page(list("a")), "wrapper-broken", 2),
        (page(list("b c d").replace("b>", "i>")), "wrapper-broken", 2),
        (page(list("b") + "<a rel=next href='/?p=3'>On</a>"), "wrapper-broken", 2),
        (page(list("b") + "<a class=more href='/?p=3'>Next</a>"), "too-many-pages", 2),
        (reply(302, &format!("Location: {}\r\n", other.url), ""), "left-site", 2),
        (page(format!("{}<a class=more href='{}'>Next</a>", list("b"), other.url)), "left-site", 2),
    ] {
        site.change(two_pages(second));
        assert_eq!((names(&project).as_str(), site.paths().len()), (expected, asked));
    }
    assert!(other.paths().is_empty());
}

#[test]
fn gives_up_on_a_silent_site() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let project = wrapped(&format!("http://{}/", silent.local_addr().unwrap()), "timeout = 1");
    let problem = &outcome(&project, &["query", "SELECT * FROM shop.records"])["diagnostics"][0];
    assert_eq!(problem["message"], "the wrapper `shop` failed: the site did not answer in time (3 attempts)");
}

#[test]
fn reads_the_declared_encoding() {
    let record = b"<li><b>\x83\x74\x83\x89\x83\x58\x83\x52</b><p class=price>1,200\x89\x7E</li>";
    let site = Site::new(|_| Vec::new());
    let meta =
        b"<!-- <meta charset=utf-8> --><META http-equiv=Content-Type content='text/html; charset=Shift_JIS'>";
    for (answer, settings, expected) in [
        (reply(200, "Content-Type: text/html; charset=Shift_JIS\r\n", record), "", "フラスコ|1200"),
        (page([&meta[..], record].concat()), "", "フラスコ|1200"),
        (page(record), "", "wrong-encoding"),
        (reply(200, "Content-Type: text/html; charset=utf-8\r\n", record), "", "wrong-encoding"),
        (page(record), "encoding = 'shift_jis'", "フラスコ|1200"),
    ] {
        site.change(move |path| if path == "/" { answer.clone() } else { Vec::new() });
        assert_eq!(ask(&wrapped(&site.url, settings), "SELECT name, price FROM shop.records"), expected);
    }
}

fn search(path: &str) -> Vec<u8> {
    match path.split_once("q=") {
        Some((_, "none")) => page("Nothing found."),
        Some((_, words)) => page(list(words)),
        None => Vec::new(),
    }
}

#[test]
fn conditions_and_joins_on_an_input_become_requests() {
    let site = Site::new(search);
    let project =
        wrapped(&format!("{}/s?q={{q}}", site.url), "max_searches = 3\n[inputs.q]\ndefault = 'all'");
    project.write("galley.toml", "format = 1\n[sources.mine]\npath = 'wanted.csv'\n");
    project.write("wanted.csv", "code,note\n017,x\nB 2,y\n017,z\n");
    for (rest, expected, asked) in [
        ("", "all|all", "all"),
        (
            "WHERE q = 'a&b=c/#é {q}'",
            "a&b=c/#é {q}|a%26b%3Dc%2F%23%C3%A9%20%7Bq%7D",
            "a%26b%3Dc%2F%23%C3%A9%20%7Bq%7D",
        ),
        ("WHERE q IN ('b', 'a', 'b') OR q = 7", "7|7 a|a b|b", "7 a b"),
        ("WHERE q IN ('a', 'b') AND q = 'b'", "b|b", "b"),
        ("JOIN mine.wanted ON q = code ORDER BY note", "017|017 B 2|B%202 017|017", "017 B%202"),
        ("WHERE q IN (SELECT code FROM mine.wanted WHERE note = 'y')", "B 2|B%202", "B%202"),
        ("WHERE q = 'none'", "", "none all"),
        ("WHERE q LIKE 'a%'", "missing-input", ""),
        ("WHERE lower(q) = 'a'", "missing-input", ""),
        ("WHERE q = 'a' OR name = 'b'", "missing-input", ""),
        ("WHERE q IN (1, 2, 3, 4)", "input-too-large", ""),
    ] {
        assert_eq!(ask(&project, &format!("SELECT q, name FROM shop.records {rest}")), expected, "{rest}");
        assert_eq!(site.paths().join(" ").replace("/s?q=", ""), asked, "{rest}");
    }
    assert!(project.run("sources").contains("records: 1 row\n    q (text), name (text), price (decimal)"));
    site.change(|path| if path.starts_with("/s") { page("<p>A new design") } else { Vec::new() });
    assert_eq!(ask(&project, "SELECT * FROM shop.records WHERE q = 'none'"), "wrapper-broken");
}

#[test]
fn one_query_searches_several_sites() {
    let sites = [Site::new(search), Site::new(search)];
    let project = wrapped(&format!("{}/?q={{q}}", sites[0].url), "[inputs.q]");
    let other = project.read("wrappers/shop.toml").replace(&sites[0].url, &sites[1].url);
    project.write("wrappers/other.toml", other.replace("delay", "input_encoding = 'Shift_JIS'\ndelay"));
    let sql = "SELECT a.name, b.name FROM shop.records a JOIN other.records b ON a.q = b.q WHERE a.q = '円'";
    assert_eq!(ask(&project, sql), "%E5%86%86|%89~");
    assert_eq!(ask(&project, "SELECT * FROM other.records WHERE q = '한'"), "invalid-input");
    assert_eq!(names(&project), "missing-input");
}
