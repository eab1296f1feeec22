//! SOAP, with a client from outside the project.

use std::env;
use std::process::Command;

use super::assert_says;
use super::publishing::{shop, warehouse};
use crate::support::{parse, succeed};

#[test]
#[ignore = "needs GALLEY_TEST_PYTHON, a Python that has zeep"]
fn zeep_calls_a_wrapper_and_a_report_from_their_wsdl() {
    const CALL: &str = "
import sys, requests, zeep
web = requests.Session()
web.trust_env, web.auth = False, ('erp', 'reader')
shop, stock = (zeep.Client(url + '?wsdl', transport=zeep.Transport(session=web)).service for url in sys.argv[1:])
print([(row.words, row.name, row.price) for row in shop.search_shop(words='Beaker Flask').row])
print([(row.sku._value_1, row.sku.href, row.price, row.cost.row[0].people) for row in stock.report_stock(least='3').row])
print(len(stock.report_stock().row))
try:
    stock.report_stock(least='<&>')
except zeep.exceptions.Fault as fault:
    print(fault.code, fault.message)
";
    let ((shop, _site), warehouse) = (shop(), warehouse());
    let mut python = Command::new(env::var("GALLEY_TEST_PYTHON").unwrap());
    assert_eq!(
        succeed(python.args(["-c", CALL, &shop.at("soap/search_shop"), &warehouse.at("soap/report_stock")])),
        "[('Beaker Flask', 'Beaker', Decimal('1.50')), ('Beaker Flask', 'Flask', Decimal('1.50'))]
[('0017', 'https://shop.example/0017', '12345678901234567890.10', '1')]
3
soap:Client [unknown-parameter] `least` is a number, and `<&>` is not; write it as `12` or `12.5`
"
    );
}

#[test]
fn a_wrong_envelope_gets_a_fault_that_names_the_cause() {
    let (node, _site) = shop();
    let envelope = |call: &str| {
        format!(
            "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/'><s:Body>{call}</s:Body></s:Envelope>"
        )
    };
    let search = |inputs: &str| {
        envelope(&format!("<search_shop xmlns='urn:galley:search_shop'>{inputs}</search_shop>"))
    };
    let outside =
        "<!DOCTYPE a [<!ENTITY e SYSTEM 'galley.toml'>]>".to_owned() + &search("<words>&e;</words>");
    for (request, status, words) in [
        (search("<words>Größe</words>"), 200, "<price>1.50</price>"),
        (search(""), 500, "the input `words` has no value"),
        (search("<word>a</word>"), 500, "there is no input `word`"),
        (search("<words>a</words><words>b</words>"), 500, "given twice"),
        (envelope("<other/>"), 500, "not an envelope with `search_shop`"),
        (search("<words>a"), 500, "soap:Client"),
        (outside, 500, "cannot refer to other files"),
    ] {
        let answer = node.send("soap/search_shop", &[("authorization", "Bearer reader")], Some(request));
        assert_eq!(
            (answer.0, parse(&answer.1).root_element().tag_name().name()),
            (status, "Envelope"),
            "{}",
            answer.1
        );
        assert_says(&answer.1, &[words]);
    }
    assert_eq!(node.send("soap/search_shop?wsdl", &[], None).0, 401);
    assert_eq!(node.send("soap/report_wages?wsdl", &[("authorization", "Bearer reader")], None).0, 404);
}
