//! Projects that start from the exports of shops and suppliers.

use std::collections::BTreeSet;

use rust_xlsxwriter::{Format, Formula, Workbook};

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

#[test]
fn each_sheet_of_a_workbook_is_a_chapter_or_adds_to_one() {
    let mut book = Workbook::new();
    let mut sheet = |name: &str, rows: &[&[&str]]| {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        for (cells, row) in rows.iter().zip(0..) {
            sheet.write_row(row, 0, cells.iter().copied()).unwrap();
        }
    };
    sheet("Terms", &[&["Payment", "30 days"], &["Carriage", "Free"]]);
    sheet("Saws", &[&["Code", "Product", "Price £"], &["S1", "Tenon saw"]]);
    sheet("Drills", &[&["Northway"], &["Code", "Product", "Price £"], &["D1", "Drill", "99.00"]]);
    sheet("Export", &[&["Code", "Price EUR"], &["S1", "14.00"], &["D1", "115.00"]]);
    sheet("Cost", &[&["Code", "Price £"], &["S1", "3.00"]]);
    let (formula, shown) =
        (Formula::new("=10.37*1.19").set_result("12.3403"), Format::new().set_num_format("0.00"));
    book.worksheet_from_name("Saws").unwrap().write_formula_with_format(1, 2, formula, &shown).unwrap();
    let project = Project::empty();
    project.write("list.xlsx", book.save_to_buffer().unwrap());
    assert!(project.run("init . --from list.xlsx").contains("not read: `Terms`, `Cost`"));
    project.run("build --no-pdf");

    let catalog = project.read("out/catalog/master/catalog.en.xml");
    assert!(catalog.contains("<Name>Saws</Name>") && catalog.contains("<Name>Drills</Name>"), "{catalog}");
    assert_eq!(counts(&project), [2, 2, 2]);
    assert!(project.read("out/catalog/master/prices.gbp.xml").contains(r#"sku="S1" amount="12.34""#));
    assert!(project.read("out/catalog/master/prices.eur.xml").contains(r#"sku="D1" amount="115.00""#));
}

#[test]
fn a_newer_price_list_is_read_by_its_titles() {
    let project = Project::empty();
    project.write("list.csv", "SKU,Name,Price EUR,Cost\nSaws,,,\nA1,Saw,20.00,8.00\n");
    project.run("init . --from list.csv");
    let mapping = project.read("MAPPING.md");
    assert!(
        mapping.contains("| D | Cost | left out") && mapping.contains("are headings\n\n- 1 Saws"),
        "{mapping}"
    );
    project.write(
        "sources/list.csv",
        "SKU,Name,Cost,Price EUR\nSaws,,,\nA1,Saw,8.00,21.00\nAxes,,,\nB1,Axe,9.00,30.00\n",
    );
    project.run("build --no-pdf");
    assert!(project.read("out/catalog/master/catalog.en.xml").contains("<Name>Axes</Name>"));
    assert!(project.read("out/catalog/master/prices.eur.xml").contains(r#"sku="A1" amount="21.00""#));
}

#[test]
fn pictures_are_found_by_path_name_and_address_unless_two_could_be_meant() {
    let project = Project::empty();
    let named =
        ["saws/a.jpg", r"C:\Photos\B.JPG", "https://example.com/x/c%201.jpg?v=2", "a.jpg", "../d.jpg"];
    let rows = named.iter().zip(1..).map(|(image, n)| format!("P{n},Tool {n},{image}\n"));
    project.write("list.csv", format!("SKU,Name,Image\n{}", String::from_iter(rows)));
    for file in ["Saws/a.jpg", "axes/a.jpg", "deep/er/b.jpg", "c 1.jpg", "d.png"] {
        project.write(&format!("photos/{file}"), file);
    }
    assert!(project.run("init . --from list.csv --images photos").contains("4 found; 1 not found"));
    let fetched = galley_model::PictureAddress::parse(named[2]).unwrap().fetched_file();
    for (copy, file) in
        [("saws/a.jpg", "Saws/a.jpg"), ("B.JPG", "deep/er/b.jpg"), (&fetched, "c 1.jpg"), ("d.jpg", "d.png")]
    {
        assert_eq!(project.read(&format!("images/{copy}")), file);
    }
}
