//! `galley export web`, against the print of the same edition, and in a browser.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, parse, succeed, text_of};

const HOSTILE: &str = "</script><img src=x onerror=document.title=1>{{title}}";

fn lines(project: &Project) -> Vec<Value> {
    project.read("site/listings.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn each<'a>(line: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    line[key].as_array().unwrap().iter()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn each_product_says_what_a_reader_of_the_print_gathers() {
    let project = Project::example("handbook");
    project.run("build --no-pdf --edition germany --date 2027-01-01");
    project.run("export web --edition germany --date 2027-01-01 -o site");
    let [catalog, prices] =
        ["catalog.de", "prices.germany"].map(|it| project.read(&format!("out/handbook/europe/{it}.xml")));
    let (catalog, prices, lines) = (parse(&catalog), parse(&prices), lines(&project));

    let exported: BTreeMap<_, _> =
        lines.iter().filter(|it| it["kind"] != "xref").map(|it| (it["id"].as_str().unwrap(), it)).collect();
    let printed: Vec<_> = catalog.descendants().filter(|it| it.has_attribute("id")).collect();
    assert_eq!(
        BTreeSet::from_iter(printed.iter().map(|it| it.attribute("id").unwrap())),
        exported.keys().copied().collect()
    );
    let mut inherited = 0;
    for listing in printed.iter().filter(|it| it.has_tag_name("ProductListing")) {
        let line = exported[listing.attribute("id").unwrap()];
        let sources = listing.ancestors().take_while(|it| !it.has_tag_name("Section"));
        let fields = sources.flat_map(|it| it.children()).filter(|it| it.has_tag_name("Field"));
        let texts = each(line, "fields").map(|field| squeezed(field["text"].as_str().unwrap()));
        assert_eq!(BTreeSet::from_iter(texts), fields.map(|field| squeezed(&text_of(field))).collect());
        inherited += each(line, "fields").filter(|field| field["from"] != line["item"]).count();
    }
    assert!(inherited > 50);

    let wording = |package: &Value| {
        let texts = each(package, "prices").map(|price| &price["text"]).chain([&package["notice"]]);
        let amounts = each(package, "prices").map(|price| price["amount"].as_str().unwrap().to_owned());
        (texts.filter_map(Value::as_str).collect::<String>(), Vec::from_iter(amounts))
    };
    let offered = lines
        .iter()
        .flat_map(|line| each(line, "packages"))
        .map(|it| (it["sku"].as_str().unwrap(), wording(it)));
    let printed = prices.descendants().filter(|it| it.has_tag_name("Price")).map(|price| {
        let amounts = price.descendants().filter_map(|it| it.attribute("amount")).map(String::from);
        (price.attribute("sku").unwrap(), (text_of(price), Vec::from_iter(amounts)))
    });
    assert_eq!(BTreeMap::from_iter(offered), printed.collect());
}

#[test]
fn a_new_export_leaves_nothing_of_what_is_withdrawn_and_keeps_other_files() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n[facts.cost]\nprint = true\n");
    project.write("data/items.csv", "id,name,remark,cost,image\nA,Anvil,Embargoed,Margin,Preview.png\n");
    project.write("images/Preview.png", "Preview");
    project.write("site/robots.txt", "Mine");
    let export = || {
        project.run("export web --date 2027-01-01 -o site");
        project.names("site").iter().flat_map(|name| [name.clone(), project.read(name)]).collect::<String>()
    };
    let secrets = ["Embargoed", "Margin", "Preview"];
    let first = export();
    assert!(secrets.iter().all(|secret| first.contains(secret)));
    assert!(first == export());
    project.write("galley.toml", "format = 1\n[facts.cost]\nprint = false\n");
    project.write("data/suppressions.csv", "publication,xpath\ncatalog,remark|image\n");
    let second = export();
    assert!(second.contains("Anvil") && second.contains("Mine"));
    assert!(secrets.iter().all(|secret| !second.contains(secret)));
}

/// What the page's `main` holds once Chromium has run its script.
fn shown(project: &Project, url: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--dump-dom",
    ]);
    chromium
        .arg("--virtual-time-budget=60000")
        .arg(format!("--user-data-dir={}", project.path("profile").display()));
    let page = succeed(chromium.arg(url));
    page[page.find("<main").unwrap()..page.find("</main>").unwrap()].to_owned()
}

/// The first item of each card.
fn cards(main: &str) -> Vec<&str> {
    main.split("<article>")
        .skip(1)
        .filter_map(|card| card.split("#item=").nth(1)?.split('"').next())
        .collect()
}

/// Serves `folder` under /shop/, as carelessly as a server can: all as one type, in the wrong encoding.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/shop/", listener.local_addr().unwrap());
    let answer = move |mut stream: std::net::TcpStream| {
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let name = head.first()?.split(' ').nth(1)?.strip_prefix("/shop/")?;
        let body = fs::read(folder.join(name)).ok()?;
        stream.write_all(b"HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=iso-8859-1\r\n\r\n").ok()?;
        stream.write_all(&body).ok()
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = answer.clone();
            std::thread::spawn(move || answer(stream));
        }
    });
    url
}

#[test]
#[ignore = "needs Chromium"]
fn the_site_is_searched_from_a_disk_and_from_a_server() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n[languages]\ndefault = 'de'\n");
    // More than one file of keys holds.
    let others: String = (0..2100).map(|number| format!("N{number},Niete {number},\n")).collect();
    let items = format!(
        "A,Zitronensäure,\nB,Ölsäure,für Seifen\nC,Ölsäureester,{HOSTILE}\nD,Methyl-Ölsäure,\n{others}"
    );
    project.write("data/items.csv", format!("id,name,remark\n{items}"));
    project.write("data/packages.csv", "sku,item,size,unit\nZS-500,A,500,g\n");
    project.write("data/prices.csv", "sku,currency,amount\nZS-500,EUR,12.50\n");
    project.run("export web -o site");
    let on_disk = |rest: &str| shown(&project, &format!("file://{}{rest}", project.path("site/").display()));

    let by_name = on_disk("index.html#q=OLSAURE");
    assert_eq!(cards(&by_name), ["B", "C", "D"], "the name itself, then its start, then its middle");
    assert!(by_name.contains("Treffer") && by_name.contains("&lt;img src=x") && !by_name.contains("<img"));
    assert_eq!(cards(&on_disk("index.html#q=seifen+%C3%B6l")), ["B"]);
    assert_eq!(cards(&on_disk("index.html#item=N999")), ["N999"]);

    let typing = "const box = document.querySelector('input'); box.value = 'zs-5'; box.dispatchEvent(new Event('input'));";
    project.write("site/typing.js", typing);
    project
        .write("site/typing.html", project.read("site/index.html") + "<script defer src=typing.js></script>");
    let typed = shown(&project, &(serve(project.path("site")) + "typing.html"));
    assert_eq!(cards(&typed), ["A"]);
    assert!(typed.contains("Zitronensäure") && typed.contains("12,50&nbsp;€"), "{typed}");
}
