//! A paged shop is wrapped, feeds a catalog, is redesigned, and has its wrapper repaired.

use super::site::{Site, page};
use super::{ask, outcome};
use crate::support::Project;

const PRODUCTS: [&str; 8] = ["Beaker", "Burette", "Clamp", "Flask", "Funnel", "Pipette", "Stand", "Tongs"];
const MENU: &str =
    "<nav><a href=/>Home</a> <a href=/about>About us</a> <a href=/terms>Terms</a></nav><h1>Glassware</h1>";

struct Design {
    list: &'static str,
    record: &'static str,
    next: &'static str,
}

const FIRST: Design = Design {
    list: "<ul class=products>{}</ul>",
    record:
        "<li class=product><img src=/i/{n}.jpg><h3><a href=/p/{n}>{name}</a></h3><span class=sku>00{n}</span>
             <span class=price>{price} €</span></li>",
    next: "<div class=pager><a class=next href='{}'>Next</a></div>",
};

/// Two rows for each product, with an old price before the true one, and the number in an attribute.
const SECOND: Design = Design {
    list: "<table id=range><tr><th>Article<th>Offer{}</table>",
    record: "<tr class=top data-code=00{n}><td><a href=/article/{n}>{name}</a><td><s>9.999,00 €</s> <b>{price} €</b>
             <tr><td colspan=2>Borosilicate, size {n}",
    next: "<p><a href='{}'>Weiter</a></p>",
};

/// Three products a page. Each costs 1,000 euros and `cents` more than its number.
fn shop(design: Design, cents: usize) -> impl FnMut(&str) -> Vec<u8> + Send {
    move |path| {
        let Some(rest) = path.strip_prefix("/search?q=glass") else { return Vec::new() };
        let number = rest.strip_prefix("&page=").map_or(1, |number| number.parse().unwrap());
        let records = PRODUCTS.iter().zip(1..).skip(3 * number - 3).take(3).map(|(name, n)| {
            let record = design.record.replace("{name}", name).replace("{n}", &n.to_string());
            record.replace("{price}", &format!("1.00{n},{cents}"))
        });
        let next = design.next.replace("{}", &format!("?q=glass&amp;page={}", number + 1));
        page(
            [
                MENU,
                &design.list.replace("{}", &String::from_iter(records)),
                if number < 3 { &next } else { "" },
            ]
            .concat(),
        )
    }
}

fn wrapped_shop(site: &Site) -> Project {
    let project = Project::empty();
    project.write("galley.toml", "format = 1\n");
    let fields = "--field title=name --field sku --field price --field currency --field link";
    project.run(&format!("wrap infer {}/search?q=glass --save shop --input q=words {fields}", site.url));
    project.replace("wrappers/shop.toml", "format = 1\n", "# Our glass supplier\nformat = 1\ndelay = 0\n");
    project
}

#[test]
fn a_shop_is_wrapped_fed_redesigned_and_repaired() {
    let site = Site::new(shop(FIRST, 50));
    let project = wrapped_shop(&site);
    let items = PRODUCTS.iter().zip(1..).map(|(name, n)| format!("00{n},{name}\n"));
    project.write("data/items.csv", format!("id,name\n{}", String::from_iter(items)));
    project.write(
        "feeds/prices.sql",
        "SELECT sku, currency, price AS amount FROM shop.records WHERE words = 'glass'",
    );
    let assert_prices = |flags: &str, cents: usize| {
        project.run(&format!("build --no-pdf {flags}"));
        let prices = project.read("out/catalog/master/prices.eur.xml");
        (1..=8).for_each(|n| {
            assert!(prices.contains(&format!(r#"sku="00{n}" amount="100{n}.{cents}""#)), "{prices}")
        });
    };
    site.paths();
    assert_prices("", 50);
    assert_eq!(site.paths(), ["/search?q=glass", "/search?q=glass&page=2", "/search?q=glass&page=3"]);
    assert_eq!(project.json("wrap repair shop")["changes"], serde_json::json!([]));

    // The prices rise on the same day.
    site.change(shop(SECOND, 75));
    let problem = &outcome(&project, &["load"])["diagnostics"][0];
    assert_eq!(problem["code"], "wrapper-broken");
    assert!(problem["remedy"].as_str().unwrap().contains("galley wrap repair shop"));
    assert_prices("--offline", 50);

    let before = project.read("wrappers/shop.toml");
    let proposal = project.json("wrap repair shop");
    assert_eq!((&proposal["matched"], &proposal["rows"][0]["price"]), (&3.into(), &"1001.75".into()));
    assert_eq!(project.read("wrappers/shop.toml"), before);
    project.run("wrap repair shop --apply");
    assert!(project.read("wrappers/shop.toml").starts_with("# Our glass supplier\n"));
    assert_prices("", 75);
    let sql = "SELECT name, link FROM shop.records WHERE words = 'glass' AND sku = '008'";
    assert_eq!(ask(&project, sql), format!("Tongs|{}/article/8", site.url));
}

#[test]
fn repair_refuses_what_it_cannot_find_again() {
    let site = Site::new(shop(FIRST, 50));
    let project = wrapped_shop(&site);
    let before = project.read("wrappers/shop.toml");
    let without_numbers =
        "<li class=product><h3><a href=/p/{n}>{name}</a></h3><span class=price>{price} €</span></li>";
    let of_other_things =
        "<li class=other><h3><a href=/q/{n}>Chair {n}</a></h3><span class=price>{price} €</span></li>";
    for record in [without_numbers, of_other_things] {
        site.change(shop(Design { record, ..FIRST }, 50));
        assert_eq!(ask(&project, "SELECT name FROM shop.records WHERE words = 'glass'"), "wrapper-broken");
        assert_eq!(
            outcome(&project, &["wrap", "repair", "shop", "--apply"])["diagnostics"][0]["code"],
            "repair-failed"
        );
        assert_eq!(project.read("wrappers/shop.toml"), before);
    }
}

#[test]
fn follows_each_kind_of_pager() {
    for next in [
        "<link rel=next href='{}'>",
        "<ul><li class=next><a href='{}'><i></i></a></ul>",
        "<a href='{}' aria-label='Next page'></a>",
        "<a href='{}'><img alt=Next></a>",
        "<a href='{}'>次へ &gt;</a>",
    ] {
        let site = Site::new(shop(Design { next, ..FIRST }, 50));
        assert_eq!(
            ask(&wrapped_shop(&site), "SELECT count(*) FROM shop.records WHERE words = 'glass'"),
            "8",
            "{next}"
        );
    }
    let mut pages = shop(Design { next: "", ..FIRST }, 50);
    let site = Site::new(move |path| {
        let own = path.strip_prefix("/search?q=glass&page=").unwrap_or("1");
        let link = |n: &str| {
            if n == own { format!("<b>{n}</b>") } else { format!("<a href='?q=glass&page={n}'>{n}</a>") }
        };
        let answer = String::from_utf8(pages(path)).unwrap();
        answer.split_once("\r\n\r\n").map_or_else(Vec::new, |(_, html)| {
            page(format!("{html}<p>{}", ["1", "2", "3"].map(link).join(" ")))
        })
    });
    assert_eq!(ask(&wrapped_shop(&site), "SELECT count(*) FROM shop.records WHERE words = 'glass'"), "8");
}

#[test]
fn a_name_that_windows_reserves_is_refused() {
    let (site, project) =
        (Site::new(|_| super::site::page(super::list("Flask Beaker Funnel"))), Project::empty());
    project.write("galley.toml", "format = 1\n");
    let refusal = super::outcome(&project, &["wrap", "infer", &site.url, "--save", "Aux"]);
    assert_eq!(refusal["diagnostics"][0]["message"], "`Aux` cannot name a file on Windows");
}
