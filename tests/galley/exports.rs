//! Projects that start from the exports of shops and suppliers.

use std::collections::BTreeSet;

use crate::support::{Project, parse, shared, succeed};

/// Counts a catalog's families and single products, its SKUs, and the SKUs that have a price in some edition.
fn counts(project: &Project) -> [usize; 3] {
    let read = |prefix: &str| {
        let names = project.names("out").into_iter().filter(|it| it.contains(prefix) && it.ends_with(".xml"));
        Vec::from_iter(names.map(|name| project.read(&name)))
    };
    let catalog = &read("/catalog.")[0];
    let mut priced = BTreeSet::new();
    for prices in read("/prices.") {
        let prices = parse(&prices);
        let with_amounts = prices.descendants().filter(|it| it.has_attribute("amount"));
        priced.extend(with_amounts.filter_map(|it| it.attribute("sku")).map(str::to_owned));
    }
    let families = catalog.matches("<SubstanceListing").count() + catalog.matches("<ProductListing").count();
    [families, catalog.matches("<PriceRef").count(), priced.len()]
}

#[test]
#[ignore = "needs ../shared"]
fn public_exports_give_the_counts_of_their_formats() {
    for (export, currency, expected) in [
        ("exports/shopify/gatsby.csv", "--currency USD", [99, 300, 300]),
        ("exports/woocommerce/sample.csv", "--currency USD", [14, 21, 21]),
        ("exports/woocommerce/portuguese.csv", "--currency BRL", [4, 6, 6]),
        ("exports/akeneo", "", [1052, 1239, 187]),
        ("exports/prestashop", "--currency EUR", [7, 30, 30]),
        ("exports/shopware/products.csv", "", [59, 59, 59]),
        ("exports/datanorm/halo-v5.001", "", [21, 21, 21]),
        ("exports/datanorm/halo-v4.001", "", [2, 2, 2]),
        ("exports/datanorm/fahrjo-v4.001", "", [1, 1, 1]),
        ("luma/products.csv", "--currency USD", [147, 1847, 1847]),
    ] {
        let project = Project::empty();
        succeed(
            project
                .command(format!("init . {currency}").trim())
                .arg("--from")
                .arg(shared(&format!("data/{export}"))),
        );
        project.run("build --no-pdf");
        assert_eq!(counts(&project), expected, "{export}");
    }
}

#[test]
fn a_newer_export_updates_the_book_and_an_edited_view_is_loaded() {
    let titles = "ID,Type,SKU,Name,Visibility in catalog,Regular price";
    let project = Project::empty();
    project.write("shop.csv", format!("{titles}\n1,simple,A,Axe,visible,20\n"));
    succeed(project.command("init . --currency EUR --from").arg(project.path("shop.csv")));
    project.run("build --no-pdf");
    assert_eq!(counts(&project), [1, 1, 1]);

    let rows = "1,simple,A,Axe,visible,21,Steel,C45\n2,simple,B,Bar,visible,5,,\n";
    project.write("sources/shop.csv", format!("{titles},Attribute 1 name,Attribute 1 value(s)\n{rows}"));
    project.run("build --no-pdf");
    assert_eq!(counts(&project), [2, 2, 2]);
    assert!(project.run("show A").contains("C45"));

    project.replace("feeds/views/products.sql", "html_unescape(l.name)", "upper(l.name)");
    assert!(project.run("show A").contains("AXE"));
}
