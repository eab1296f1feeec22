//! Prices and phrases in the item editor, the grid and the Phrases screen.

use serde_json::{Value, json};

use crate::browser::{Browser, key};
use crate::content::{button, field, handbook, load, row, save};
use crate::server::Server;
use crate::support::Project;

fn amount(sku: &str) -> String {
    field(&format!("price of {sku}: amount"))
}

fn cell(label: &str) -> String {
    format!("#sheet [aria-label={}]", json!(label))
}

fn euros(server: &Server, item: &str, sku: &str) -> Value {
    row(server, item, &format!("price of {sku} in EUR"))["cells"]["amount"].clone()
}

fn pricing(sku: &str, amount: &str) -> Value {
    json!({ "do": "set", "row": { "table": "prices", "sku": sku, "currency": "EUR" }, "cells": { "amount": amount } })
}

fn paste(browser: &Browser, text: &str) {
    browser.run(&format!(
        "const clipboardData = new DataTransfer();
         clipboardData.setData('text/plain', {});
         document.activeElement.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData, bubbles: true, cancelable: true }}))",
        json!(text)
    ));
}

#[test]
fn a_saved_price_or_phrase_is_in_the_preview_and_a_tried_one_is_not() {
    let server = handbook();
    let picture = || server.get("/api/listing?item=C1021&edition=germany")["png"].clone();
    let (first, from) = (picture(), server.get("/api/changes?limit=0")["version"].clone());
    let tried =
        server.post("/api/changes/try", json!({ "from": from, "operations": [pricing("C1021-1L", "4000")] }));
    assert_eq!(
        [&tried["steps"][0]["new"]["amount"], &tried["warnings"][0]["code"]],
        ["4000", "doubtful-edit"]
    );
    assert_eq!(picture(), first);

    save(&server, json!([pricing("C1021-1L", "44,40")]));
    let second = picture();
    let phrase = json!({ "table": "phrases", "key": "grade.hplc", "language": "de" });
    save(&server, json!([{ "do": "set", "row": phrase, "cells": { "text": "Spitzenklasse" } }]));
    assert!(second != first && picture() != second);
    assert_eq!(server.get("/api/items?text=aceton+spitzenklasse")["items"][0]["id"], "C1021");
    (1..=2).for_each(|number| drop(server.post(&format!("/api/changes/{number}/undo"), json!({}))));
    assert_eq!(picture(), first);
}

#[test]
fn a_load_of_prices_alone_flags_the_item_of_an_edited_price() {
    let server = handbook();
    save(&server, json!([pricing("C1011-1L", "32.50")]));
    assert_eq!(server.get("/api/items?only=flagged")["total"], 0);
    load(&server, "prices.csv", "C1011-1L,EUR,31.20", "C1011-1L,EUR,33.00");
    assert_eq!(server.get("/api/items?only=flagged")["items"][0]["id"], "C1011");
}

#[test]
fn a_viewer_sees_no_price_of_a_customers_list() {
    let project = Project::empty();
    project.write("galley.toml", "format = 1");
    project.write("data/items.csv", "id,name\na,Bolt\n");
    project.write("data/prices.csv", "sku,currency,amount,list\na,EUR,9,\na,EUR,7.77,acme\n");
    project.write("data/customers.csv", "customer,edition,price_lists\nacme,eur,acme\n");
    let [viewer, editor] = ["viewer", "editor"].map(|role| project.add_user(role));
    let server = Server::start(project);
    let send = |user: &str, method, path, body| {
        server.send_with(&[("authorization", user)], method, path, body).done().to_string()
    };
    let mut operation = pricing("a", "6.66");
    operation["row"]["list"] = "acme".into();
    send(&editor, "POST", "/api/changes", Some(json!({ "from": "0", "operations": [operation] })));
    for (method, path) in [("GET", "/api/item?id=a"), ("POST", "/api/grid"), ("GET", "/api/changes")] {
        let seen = |user| send(user, method, path, (method == "POST").then(|| json!({})));
        assert!(seen(&editor).contains("6.66"), "{path}");
        assert!(["6.66", "7.77", "acme"].iter().all(|it| !seen(&viewer).contains(it)), "{path}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_price_is_typed_dated_flagged_and_reverted_and_a_phrase_is_edited() {
    let server = handbook();
    let browser = Browser::open(&server, "/content/item?id=C1011");
    browser.expect_refusal(422);
    browser.fill(&amount("C1011-1L in EUR"), &format!("1.200{}", key::ENTER));
    browser.see("#failure", "may be 1.200 or 1200");
    browser.fill(&amount("C1011-1L in EUR"), &format!("3250{}", key::ENTER));
    browser.see("dialog", "from 31.2 to 3250");
    browser.click_text("dialog button", "Cancel");
    browser.gone("dialog");
    browser.fill(&amount("C1011-1L in EUR"), &format!("32,5{}", key::ENTER));
    browser.see(&amount("C1011-1L in EUR"), "32.50");

    browser.click(&button("Add a price"));
    browser.fill("dialog [name='amount USD']", "37");
    browser.run("document.querySelector('dialog [name=valid_from]').value = '2027-07-01'");
    browser.screenshot("prices-dialog");
    browser.check_phone("prices-dialog");
    browser.click_text("dialog button", "Add");
    browser.see(&amount("C1011-1L in USD until 2027-06-30"), "35.60");
    browser.see(&amount("C1011-1L in USD from 2027-07-01"), "37.00");

    load(&server, "prices.csv", "C1011-1L,EUR,31.20", "C1011-1L,EUR,33.00");
    browser.reload();
    browser.see(".prices .remark.flag", "33.00");
    browser.screenshot("prices");
    browser.check_phone("prices");
    browser.click(&button("Revert price of C1011-1L in EUR"));
    browser.see(&amount("C1011-1L in EUR"), "33.00");

    browser.go("/content/phrases?text=grade");
    browser.fill(&field("phrase grade.hplc@en"), "for gradient HPLC");
    browser.fill("#search", "signal");
    browser.see(&field("phrase signal.danger@de"), "Gefahr");
    browser.click("#save");
    browser.see(".toast", "Saved");
    browser.fill("#search", "grade");
    browser.click(&button("Confirm phrase grade.hplc@de"));
    browser.gone(&button("Confirm phrase grade.hplc@de"));
    assert_eq!(browser.count(".remark.flag"), 3);
    browser.screenshot("phrases");
    browser.check_phone("phrases");
}

#[test]
#[ignore = "needs Chromium"]
fn the_grid_takes_a_paste_shows_what_will_change_and_is_one_change() {
    let server = handbook();
    let browser = Browser::open(&server, "/content/grid?under=acetic-acid&columns=EUR|USD|note");
    browser.click(&cell("EUR of C1011-1L"));
    paste(&browser, "32,50\t36\r\n\"1.070,00\"\t80\r\n");
    browser.see(&cell("USD of C1011-2.5L"), "80");
    paste(&browser, "C1012-1L\t1\nC1012-1L\t2\n");
    browser.see("#failure", "both 1 and 2");
    paste(
        &browser,
        "sku\tEUR\tNote\r\nC1021-1L\t41,5\t\"Two\r\n\"\"lines\"\"\"\r\nX-1\t9\t\r\nC1012-1L\t1.200\t\r\n",
    );
    browser.see("#pasted", "no item has the SKU or id: X-1");
    browser.expect_refusal(422);
    browser.click("#save");
    browser.see("[aria-invalid=true]", "1.200");
    browser.fill(&cell("EUR of C1012-1L"), "21");
    browser.screenshot("grid");
    browser.check_phone("grid");

    save(&server, json!([pricing("C1012-1L", "22.22")]));
    browser.expect_refusal(409);
    browser.click("#save");
    browser.see("dialog h2", "7 values will change");
    browser.see("dialog .conflict", "22.22");
    browser.see("dialog .problems", "to 1070 EUR");
    assert_eq!(browser.count("dialog .primary:disabled"), 1);
    browser.screenshot("grid-review");
    browser.check_phone("grid-review");
    browser.click("dialog .conflict input");
    browser.double_click("dialog .primary");
    browser.see(".toast", "Saved 7 values");
    assert_eq!(
        [euros(&server, "C1011", "C1011-2.5L"), euros(&server, "C1021", "C1021-1L")],
        ["1070", "41.5"]
    );
    assert_eq!(row(&server, "C1021", "note")["cells"]["value"], "Two\n\"lines\"");

    browser.click_text(".toast button", "Undo");
    browser.see(&cell("EUR of C1012-1L"), "22.22");
    assert_eq!(euros(&server, "C1011", "C1011-1L"), "31.2");
    assert_eq!(server.get("/api/changes")["changes"][0]["number"], 3);
}
