//! A price is read exactly, or refused.

use std::sync::{Arc, Mutex};

use super::site::{Site, page};
use super::{ask, wrapped};

const REFUSED: &str = "unclear-price";

/// Each case is what a record holds after its name, and the price.
fn check(settings: &str, field: &str, cases: &[(&str, &str)]) {
    let record = Arc::new(Mutex::new(String::new()));
    let served = record.clone();
    let site = Site::new(move |path| if path == "/" { page(&*served.lock().unwrap()) } else { Vec::new() });
    let project = wrapped(&site.url, settings);
    project.write("wrappers/shop.toml", project.read("wrappers/shop.toml") + field);
    let wrong = cases.iter().filter_map(|(html, expected)| {
        let html = if html.contains("class=price") {
            html.to_string()
        } else {
            format!("<p class=price>{html}</p>")
        };
        *record.lock().unwrap() = format!("<li><b>Flask</b>{html}</li>");
        let found = ask(&project, "SELECT price FROM shop.records");
        (found != *expected).then(|| format!("{html}: {found}, not {expected}"))
    });
    assert_eq!(Vec::from_iter(wrong), Vec::<String>::new());
}

#[test]
fn reads_the_ways_in_which_shops_print_prices() {
    check(
        "",
        "",
        &[
            ("1.234,50 €", "1234.50"),
            ("$1,234.50", "1234.50"),
            ("¥1,200", "1200"),
            ("￥１，２００(税込)", "1200"),
            ("12,800円", "12800"),
            ("1&nbsp;234,50&nbsp;zł", "1234.50"),
            ("CHF 1'234.–", "1234"),
            ("12,- €", "12"),
            ("₹1,23,456", "123456"),
            ("$.50", "0.50"),
            ("0.0125 EUR", "0.0125"),
            ("Price: $18.95 + VAT", "18.95"),
            ("829,99 EUR inkl. 19% MwSt.", "829.99"),
            ("$10.00 <span>-20%</span>", "10.00"),
            ("12.50", "12.50"),
            ("$12<sup>99</sup>", "12.99"),
            ("1.299<sup>00</sup> €", "1299.00"),
            ("<span>$</span><span>12<span>.</span></span><span>99</span>", "12.99"),
            ("<div><span class=price>$12</span><sup>99</sup></div>", "12.99"),
            ("$12.50<sup>1</sup>", "12.50"),
            ("on request", "null"),
        ],
    );
}

#[test]
fn takes_the_new_price_beside_an_old_one() {
    check(
        "",
        "",
        &[
            ("<del>$20.00</del> <ins>$15.00</ins>", "15.00"),
            ("$15.00 <span style='text-decoration: line-through'>$20.00</span>", "15.00"),
            ("<p class=old-price><i class=price>$20.00</i></p><p><i class=price>$15.00</i></p>", "15.00"),
            ("<span class=regular>$20.00</span> <span>$15.00</span>", "15.00"),
            ("<span hidden>$20.00</span>$15.00", "15.00"),
            ("<i class=price>$20.00</i> <i class=sale>$15.00</i>", REFUSED),
            ("<s class=price>$20.00</s> <i class=deal>$15.00</i>", REFUSED),
        ],
    );
}

#[test]
fn refuses_what_could_be_two_amounts() {
    let cases = [
        "$1,200",
        "1.200 €",
        "$20.00 $15.00",
        "$10.00 – $20.00",
        "10–20 €",
        "$10-20",
        "from $10.00",
        "ab 9,90 €",
        "1,200円～",
        "up to $5.00",
        "<span>$12</span><span>99</span>",
        "12€99",
        "<i>1</i> <i>200,00 €</i>",
        "1万2000円",
        "$5k",
        "-5,00 €",
        "1,2,3 €",
        "call 555 0100",
        "<div>From <span class=price>$10.00</span></div>",
    ];
    check("", "", &cases.map(|html| (html, REFUSED)));
}

#[test]
fn the_wrapper_settles_marks_and_ranges() {
    let range = "<div><span class=price>$10.00</span> – <span class=price>$20.00</span></div>";
    check(
        "decimal = '.'",
        "ranges = 'low'",
        &[("$1,200", "1200"), ("12,50 €", REFUSED), (range, "10.00"), ("from $3.00", "3.00")],
    );
    check("decimal = ','", "ranges = 'high'", &[("1.200 €", "1200"), ("10–20 €", "20"), ("ab 3 €", "null")]);
    check("", "ranges = 'skip'", &[(range, "null"), ("$1.00", "1.00")]);
}

#[test]
fn an_undeclared_encoding_is_an_error_wherever_it_could_change_the_table() {
    let price = |settings: &str, html: &'static [u8]| {
        let site = Site::new(move |path| if path == "/" { page(html) } else { Vec::new() });
        ask(&wrapped(&site.url, settings), "SELECT price FROM shop.records")
    };
    let pounds = b"<li><b>Flask</b><p class=price>\xA312</p></li>";
    let dollars = b"<li><b>Flask</b><p class=price>$12</p></li><a href=2>N\xE4chste</a>";
    assert_eq!(price("", pounds), "wrong-encoding");
    assert_eq!(price("encoding = 'windows-1252'", pounds), "12");
    assert_eq!(price("next = 'a'\nnext_text = 'Nächste'", dollars), "wrong-encoding");
    assert_eq!(price("", dollars), "12");
}
