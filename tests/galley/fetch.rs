//! `galley images fetch`, against sites on loopback.

use std::fs;
use std::io::Cursor;
use std::time::Duration;

use galley_model::PictureAddress;
use serde_json::Value;

use crate::company::isolated;
use crate::support::Project;
use crate::wrap::site::{Site, page, reply};

const FETCH: &str = "images fetch --allow-private --delay 0";
const CATALOG: &str = "out/catalog/master/catalog.en.xml";

fn png(shade: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::from_pixel(8, 8, [shade].into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A project with a product for each of the site's `paths`.
fn shop(site: &Site, paths: &str) -> Project {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n");
    let rows = paths.split(' ').enumerate().map(|(at, path)| format!("p{at},Product,{}{path}\n", site.url));
    project.write("data/items.csv", format!("id,name,image\n{}", String::from_iter(rows)));
    project
}

fn file(site: &Site, path: &str) -> String {
    format!("images/{}", PictureAddress::parse(&format!("{}{path}", site.url)).unwrap().fetched_file())
}

/// Runs a command, and gives the counts of pictures that are not zero, and then the codes of its diagnostics.
fn run(project: &Project, arguments: &str) -> String {
    let output = isolated(project, &format!("--json {arguments}")).output().unwrap();
    let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
    let counts = ["new", "changed", "unchanged", "own", "failed", "not_checked", "left"].into_iter();
    let counts = counts
        .filter(|name| outcome[name].as_u64() > Some(0))
        .map(|name| format!("{name}={}", outcome[name]));
    let problems = outcome["diagnostics"].as_array().unwrap().iter();
    let problems = problems.map(|it| format!("{}:{}", it["severity"], it["code"]).replace('"', ""));
    Vec::from_iter(counts.chain(problems)).join(" ")
}

#[test]
fn a_build_asks_for_nothing_and_prints_what_has_been_fetched() {
    let other = Site::new(|path| if path == "/b" { page(png(2)) } else { Vec::new() });
    let moved = reply(302, &format!("Location: {}/b\r\n", other.url), "");
    let site = Site::new(move |path| match path {
        "/a%20a.png?v=1" => page(png(1)),
        "/b.png" => moved.clone(),
        _ => Vec::new(),
    });
    let project = shop(&site, "/a%20a.png?v=1 /b.png /b.png");
    assert_eq!(run(&project, "build"), ["warning:images-not-fetched"; 3].join(" "));
    assert!(!project.read(CATALOG).contains("<Image") && site.heads().is_empty());

    assert_eq!(run(&project, FETCH), "new=2");
    assert_eq!(site.paths(), ["/a%20a.png?v=1", "/b.png"]);
    assert_eq!(fs::read(project.path(&file(&site, "/b.png"))).unwrap(), png(2));
    assert_eq!(run(&project, "build --strict"), "");
    assert_eq!(project.read(CATALOG).matches("<Image file=\"fetched/").count(), 3);
}

#[test]
fn a_required_picture_that_is_not_fetched_stops_the_build() {
    let project = shop(&Site::new(|_| Vec::new()), "/a.png");
    project.write("galley.toml", "format = 1\nfacts.image.required = true");
    assert_eq!(run(&project, "build --no-pdf"), "error:images-not-fetched");
}

#[test]
fn only_what_has_changed_is_fetched_again_and_a_retouched_file_stays() {
    const DATE: &str = "Tue, 01 Dec 2026 10:00:00 GMT";
    let site = Site::new(|path| match path {
        "/robots.txt" => Vec::new(),
        "/a" => reply(200, &format!("ETag: \"one\"\r\nLast-Modified: {DATE}\r\n"), png(1)),
        _ => page(png(1)),
    });
    let project = shop(&site, "/a /b /c /d /e");
    assert_eq!(run(&project, &format!("{FETCH} --limit 3")), "new=3 left=2");
    assert_eq!(run(&project, &format!("{FETCH} --new")), "new=2 not_checked=3");

    project.write(&file(&site, "/d"), png(9));
    site.heads();
    site.change(|path| match path {
        "/a" => reply(304, "", ""),
        "/b" => page(png(1)),
        "/c" | "/d" => page(png(2)),
        _ => Vec::new(),
    });
    assert_eq!(run(&project, FETCH), "changed=1 unchanged=2 own=1 failed=1 warning:fetch-failed");
    let head = site.heads().into_iter().find(|head| head.starts_with("GET /a ")).unwrap();
    assert!(head.contains("if-none-match: \"one\"") && head.contains(&format!("if-modified-since: {DATE}")));
    let stored =
        ["/a", "/b", "/c", "/d", "/e"].map(|path| fs::read(project.path(&file(&site, path))).unwrap());
    assert_eq!(stored, [1, 1, 2, 9, 1].map(png));
}

#[test]
fn this_machine_is_not_asked_unless_the_user_allows_it() {
    let (site, proxy) = (Site::new(|_| page(png(1))), Site::new(|_| page(png(1))));
    let project = shop(&site, "/a /b");
    assert_eq!(run(&project, "images fetch"), "error:private-address");
    project.write("data/items.csv", project.read("data/items.csv").replace("127.0.0.1", "localhost"));
    assert_eq!(run(&project, "images fetch"), "error:private-address");
    let output = isolated(&project, "images fetch").env("http_proxy", &proxy.url).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("--allow-private"));
    assert!(site.heads().is_empty() && proxy.heads().is_empty());
}

#[test]
fn what_is_forbidden_too_large_or_no_picture_is_not_stored() {
    let site = Site::new(|path| match path {
        "/robots.txt" => page("User-agent: *\nDisallow: /5"),
        "/1" => page(png(1)),
        "/2" => reply(200, "Content-Type: image/png\r\n", "<html>Please log in</html>"),
        "/3" => page(&png(1)[..50]),
        "/4" => page([png(1), vec![0; 50 << 20]].concat()),
        _ => reply(302, "Location: file:///a.png\r\n", ""),
    });
    let project = shop(&site, "/1 /2 /3 /4 /5 /6");
    let codes = ["fetch-failed", "fetch-failed", "invalid-image", "invalid-image", "robots-forbid"];
    assert_eq!(run(&project, FETCH), format!("new=1 failed=5 warning:{}", codes.join(" warning:")));
    assert_eq!(site.paths(), ["/1", "/2", "/3", "/4", "/6"]);
    assert_eq!(project.names("images"), [file(&site, "/1").as_str(), "images/fetched/record.jsonl"]);
}

#[test]
fn a_site_gets_its_pauses_and_is_left_alone_when_it_asks_or_is_down() {
    let site = Site::new(|path| match path {
        "/robots.txt" => Vec::new(),
        "/1" => page(png(1)),
        _ => reply(429, "Retry-After: 3600\r\n", ""),
    });
    let project = shop(&site, "/1 /2 /3 /4 /5");
    assert_eq!(run(&project, "images fetch --allow-private"), "new=1 failed=4 warning:fetch-failed");
    let [(_, first), (_, second)] = site.visits()[..] else { panic!("the site was asked again") };
    assert!(second - first >= Duration::from_millis(250));

    site.change(|path| if path == "/robots.txt" { Vec::new() } else { reply(503, "", "") });
    run(&project, FETCH);
    assert_eq!(site.visits().len(), 3 * 3);
}

#[test]
fn a_bmecat_picture_is_fetched_unless_the_supplier_sent_its_file() {
    let site = Site::new(|path| if path == "/robots.txt" { Vec::new() } else { page(png(1)) });
    let project = Project::empty();
    let product = |id, source: &str| {
        format!(
            "<PRODUCT><SUPPLIER_PID>{id}</SUPPLIER_PID><PRODUCT_DETAILS><DESCRIPTION_SHORT>Pen</DESCRIPTION_SHORT>
             </PRODUCT_DETAILS><MIME_INFO><MIME><MIME_SOURCE>{source}</MIME_SOURCE></MIME></MIME_INFO></PRODUCT>"
        )
    };
    let products =
        [product(1, "a.png"), product(2, &format!("{}/b.png", site.url)), product(3, "sent.png")].concat();
    let header = format!("<HEADER><CATALOG><MIME_ROOT>{}/media/</MIME_ROOT></CATALOG></HEADER>", site.url);
    project.write("galley.toml", "format = 1\n");
    project
        .write("data/c.xml", format!("<BMECAT>{header}<T_NEW_CATALOG>{products}</T_NEW_CATALOG></BMECAT>"));
    project.write("images/sent.png", png(2));
    assert_eq!(run(&project, FETCH), "new=2");
    assert_eq!(site.paths(), ["/b.png", "/media/a.png"]);
    assert_eq!(run(&project, "build --no-pdf"), "");
    let catalog = project.read(CATALOG);
    assert!(catalog.matches("\"fetched/").count() == 2 && catalog.contains("\"sent.png\""), "{catalog}");
}
