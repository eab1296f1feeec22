//! What customers' pages say of them, and when they are made again.

use std::fs;

use super::{BUILD, file_of, page_texts, workbook_rows};
use crate::support::Project;

fn logo(color: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 2'><rect width='4' height='2' fill='{color}'/></svg>"
    )
}

fn shop(page: &str) -> Project {
    let project = Project::empty();
    project.write(
        "galley.toml",
        format!("format = 1\n{page}\n[publications.p.editions.eur]\nprice_note = 'Net of tax.'\n"),
    );
    project.write("data/items.csv", "id,name,description\nA,Anvil,Heavy\nB,=SUM(A1:A9),Light\n");
    project.write("data/prices.csv", "sku,currency,amount\nA,EUR,90\nB,EUR,20\n");
    project.write("data/discounts.csv", "list,percent\none,10\ntwo,20\n");
    let customers = "one,eur,First & Co,one,one.svg,K-17,30%\ntwo,eur,Second,two,two.svg,,\n";
    project.write(
        "data/customers.csv",
        format!("customer,edition,name,price_lists,logo,account_no,margin\n{customers}"),
    );
    project.write("data/assortments.csv", "customer,item\ntwo,B\n");
    ["one", "two"].iter().for_each(|name| project.write(&format!("images/{name}.svg"), logo("red")));
    project
}

/// Builds, and gives the customers whose files were written.
fn made(project: &Project, arguments: &str) -> Vec<String> {
    let report = project.json(arguments);
    let customers = report["publications"][0]["customers"].as_array().unwrap().iter();
    customers.filter(|it| it["cached"] == false).map(|it| it["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_theme_has_the_customer_on_the_cover_and_in_the_foot() {
    let themes = ["handbook", "showcase", "technical", "price-list"].map(|it| format!("page.theme = '{it}'"));
    let designed = "[[press.pages]]\npart = 'cover'\nfile = 'images/one.svg'";
    for page in themes.iter().map(String::as_str).chain(["page.title_page = false", designed]) {
        let project = shop(page);
        project.run(&format!("{BUILD} --customer one"));
        let pages = page_texts(&project, &file_of("one", "pdf"));
        let (cover, body) = (&pages[if page == designed { 2 } else { 0 }], pages.last().unwrap());
        assert!(cover.contains("First&Co") && cover.contains("Accountno:K-17"), "{page}: {cover}");
        assert!(
            body.contains("First&Co") && body.contains("Netoftax.") && body.contains("€81.00"),
            "{page}: {body}"
        );
        assert!(!pages.concat().contains("30%"));
    }
}

#[test]
fn an_edition_without_lists_of_its_own_sets_list_beside_net_for_its_customers_alone() {
    let project = shop("");
    project.replace("galley.toml", "price_note", "compare = { as = 'column' }\nprice_note");
    project.run(&format!("{BUILD} --customers --strict"));
    assert!(page_texts(&project, &file_of("one", "pdf")).concat().contains("€90.00€81.00"));
    assert_eq!(workbook_rows(&project, &file_of("two", "xlsx"))[0][12], "20");
    assert_eq!(page_texts(&project, "out/p/master/proof.eur.pdf").concat().matches("€90.00").count(), 1);
}

#[test]
fn a_long_name_and_a_long_price_print_whole_or_stop_the_build() {
    let (project, name) = (shop(""), "The Worshipful Company of Very Long Names ".repeat(3));
    project.replace("data/customers.csv", "First & Co", &name);
    project.replace("data/discounts.csv", "one,10", "one,-99900");
    project.run(&format!("{BUILD} --customers"));
    let pages = page_texts(&project, &file_of("one", "pdf"));
    assert!([&pages[0], pages.last().unwrap()].iter().all(|page| page.contains(&name.replace(' ', ""))));
    assert!(pages.last().unwrap().contains("€90,000.00"));
    assert!(workbook_rows(&project, &file_of("two", "xlsx")).iter().any(|row| row[3] == "=SUM(A1:A9)"));

    project.replace("data/customers.csv", &name, &name.repeat(20));
    let output = project.command(&format!("{BUILD} --customers")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && said.contains("for the customer `one`: the foot of the page has no room"),
        "{said}"
    );
}

#[test]
fn only_the_customers_whose_inputs_have_changed_are_made_again() {
    let (project, all) = (shop(""), format!("{BUILD} --customers"));
    project.run("load");
    assert_eq!(made(&project, &all), ["one", "two"]);
    let changes: [(&str, &str, &str, &[&str]); 7] = [
        ("data/discounts.csv", "two,20", "two,25", &["two"]),
        ("data/prices.csv", "A,EUR,90", "A,EUR,95", &["one"]),
        ("data/items.csv", "Heavy", "Weighty", &["one"]),
        ("data/customers.csv", "Second", "2nd", &["two"]),
        ("images/one.svg", "red", "blue", &["one"]),
        ("data/assortments.csv", "two,B", "two,A", &["two"]),
        ("data/customers.csv", "one,eur", "new,eur,,,,,\none,eur", &["new"]),
    ];
    for (file, old, new, expected) in changes {
        project.replace(file, old, new);
        assert_eq!(made(&project, &all), expected, "{file}");
    }
    assert!(made(&project, "build --customers --date 2027-02-01").is_empty());

    // A plain build sets aside what it cannot vouch for, and only what has really changed is then made again.
    project.replace("data/items.csv", "Light", "Slight");
    project.run(BUILD);
    assert_eq!(project.names("out/p/master/customers/outdated").len(), 6);
    assert_eq!(made(&project, &all), ["new", "one"]);
    fs::remove_file(project.path(&file_of("two", "pdf"))).unwrap();
    assert_eq!(made(&project, &all), ["two"]);

    let fresh = project.fresh_copy();
    fresh.run(&all);
    project.assert_outputs(&fresh.outputs());
}
