//! BMEcat catalogs and their updates.

use galley_store::Scope;

use crate::project::{Project, assert_mentions};

fn document(transaction: &str, body: &str) -> String {
    let end = transaction.split(' ').next().unwrap();
    format!(
        "<?xml version='1.0' encoding='UTF-8'?>\n<BMECAT version='2005'><HEADER><CATALOG><LANGUAGE>eng</LANGUAGE>\
         <CATALOG_ID>C</CATALOG_ID><CATALOG_VERSION>1.0</CATALOG_VERSION><CURRENCY>EUR</CURRENCY></CATALOG></HEADER>\n\
         <{transaction}>\n{body}</{end}></BMECAT>"
    )
}

fn catalog(body: &str) -> String {
    document("T_NEW_CATALOG", body)
}

fn product(id: &str, name: &str, rest: &str) -> String {
    format!(
        "<PRODUCT><SUPPLIER_PID>{id}</SUPPLIER_PID><PRODUCT_DETAILS><DESCRIPTION_SHORT>{name}</DESCRIPTION_SHORT>\
         </PRODUCT_DETAILS>{rest}</PRODUCT>\n"
    )
}

fn price(kind: &str, amount: &str, rest: &str) -> String {
    format!(
        "<PRODUCT_PRICE_DETAILS><PRODUCT_PRICE price_type='{kind}'><PRICE_AMOUNT>{amount}</PRICE_AMOUNT>{rest}\
         </PRODUCT_PRICE></PRODUCT_PRICE_DETAILS>"
    )
}

fn net(amount: &str) -> String {
    price("net_list", amount, "")
}

fn group(id: &str, parent: &str) -> String {
    format!(
        "<CATALOG_STRUCTURE><GROUP_ID>{id}</GROUP_ID><GROUP_NAME>G</GROUP_NAME><PARENT_ID>{parent}</PARENT_ID>\
         </CATALOG_STRUCTURE>"
    )
}

fn link(mode: &str, product: &str, group: &str) -> String {
    format!(
        "<PRODUCT_TO_CATALOGGROUP_MAP mode='{mode}'><PROD_ID>{product}</PROD_ID>\
         <CATALOG_GROUP_ID>{group}</CATALOG_GROUP_ID></PRODUCT_TO_CATALOGGROUP_MAP>"
    )
}

fn parents(project: &Project) -> Vec<String> {
    project.load().unwrap();
    let items = project.read().items(Scope::All).unwrap();
    items.iter().map(|it| format!("{}<{}", it.id, it.parent.as_ref().map_or("", |it| it.as_str()))).collect()
}

#[test]
fn prices_keep_their_factor_tier_dates_quantity_and_type() {
    let dated = net("17,23").replace(
        "<PRODUCT_PRICE ",
        "<DATETIME type='valid_start_date'><DATE>2027-01-01</DATE></DATETIME>\
         <VALID_END_DATE>2027-06-30T23:59:59Z</VALID_END_DATE><PRODUCT_PRICE ",
    );
    let rest = [
        "<PRODUCT_ORDER_DETAILS><PRICE_QUANTITY>100</PRICE_QUANTITY></PRODUCT_ORDER_DETAILS>",
        &price("net_customer", "1.800", "<PRICE_FACTOR>,85</PRICE_FACTOR>"),
        &price("net_list", "9", "<LOWER_BOUND>500</LOWER_BOUND>"),
        &price("on_request", "0", ""),
        &dated,
    ];
    assert_eq!(
        Project::with("s.xml", catalog(&product("0017", "Bolt", &rest.concat()))).prices(),
        [
            "0017 EUR 17.23 per 100 from 2027-01-01 to 2027-06-30",
            "0017 EUR 9 per 100 min 500",
            "0017 EUR 1.53 in net_customer per 100"
        ]
    );
}

#[test]
fn a_year_or_a_month_is_a_period() {
    let dates =
        "<VALID_START_DATE>2027</VALID_START_DATE><VALID_END_DATE>2028-02</VALID_END_DATE><PRODUCT_PRICE ";
    let project =
        Project::with("s.xml", catalog(&product("a", "A", &net("1").replace("<PRODUCT_PRICE ", dates))));
    assert_eq!(project.prices(), ["a EUR 1 from 2027-01-01 to 2028-02-29"]);
}

#[test]
fn a_territorys_prices_are_a_list_for_the_edition_that_names_it() {
    let [de, at] = [("1", "DE"), ("2", "AT")]
        .map(|(it, area)| price("nrp", it, &format!("<TERRITORY>{area}</TERRITORY>")));
    let project = Project::with("s.xml", catalog(&product("a", "A", &(de + &at))));
    let project = project.set("publications.p.editions.e.price_lists = ['nrp-DE']");
    assert_eq!(project.prices(), ["a EUR 2", "a EUR 1", "a EUR 1 in nrp-DE"]);
}

#[test]
fn the_updates_of_two_languages_may_share_a_number() {
    let german = |text: &str| text.replace(">eng<", ">deu<").replace("Bolt", "Schraube");
    let whole = catalog(&product("a", "Bolt", &net("1")));
    let update = document("T_UPDATE_PRODUCTS prev_version='0'", &product("a", "Bolt 2", &net("2")));
    let project = Project::with("de.xml", german(&whole)).and("en.xml", whole);
    let project = project.and("de0.xml", german(&update)).and("en0.xml", update);
    assert_eq!(project.facts(), ["a name@de=Schraube 2", "a name@en=Bolt 2"]);
    assert_eq!(project.prices(), ["a EUR 2"]);
}

#[test]
fn an_image_that_can_print_is_preferred() {
    let images = "<MIME_INFO><MIME><MIME_SOURCE>a.tif</MIME_SOURCE></MIME>\
        <MIME><MIME_SOURCE>https://example.com/a%20b.jpg</MIME_SOURCE></MIME></MIME_INFO>";
    assert_eq!(
        Project::with("s.xml", catalog(&product("a", "A", images))).facts()[..2],
        ["a image.address=https://example.com/a%20b.jpg", "a image.file=a b.jpg"]
    );
}

#[test]
fn features_and_texts_keep_their_languages() {
    let rest = "<PRODUCT_FEATURES><FEATURE><FNAME lang='deu'>Farbe</FNAME><FNAME lang='eng'>Colour</FNAME>\
        <FVALUE lang='deu'>rot</FVALUE><FVALUE lang='eng'>red</FVALUE></FEATURE>\
        <FEATURE><FNAME>Name</FNAME><FVALUE>110</FVALUE><FVALUE>220</FVALUE><FUNIT>VLT</FUNIT></FEATURE>\
        </PRODUCT_FEATURES><MIME_INFO><MIME><MIME_SOURCE>t.png</MIME_SOURCE><MIME_PURPOSE>thumbnail</MIME_PURPOSE></MIME>\
        <MIME><MIME_SOURCE>a.pdf</MIME_SOURCE></MIME><MIME><MIME_SOURCE>https://example.com/i/a.jpg</MIME_SOURCE></MIME>\
        </MIME_INFO>";
    let project =
        Project::with("s.xml", catalog(&product("a", " &lt;1 &amp; <![CDATA[<b>]]> <i>2</i>&#34; ", rest)));
    assert_eq!(
        project.facts(),
        [
            "a colour@de=rot",
            "a colour@en=red",
            "a feature_name.unit=V",
            "a feature_name=110",
            "a feature_name.unit#2=V",
            "a feature_name#2=220",
            "a image.address=https://example.com/i/a.jpg",
            "a image.file=i/a.jpg",
            "a name=<1 & <b> 2\""
        ]
    );
    assert_eq!(project.read().phrases().unwrap()[0].text, "Farbe");
}

#[test]
fn a_file_for_each_language_is_one_catalog() {
    let [english, german] = ["Bolt", "Schraube"].map(|name| catalog(&product("a", name, &net("1"))));
    let project = Project::with("de.xml", german.replace(">eng<", ">DEU<"));
    assert_eq!(project.facts(), ["a name=Schraube"]);
    assert_eq!(project.and("en.xml", english).facts(), ["a name@de=Schraube", "a name@en=Bolt"]);
}

#[test]
fn each_variant_is_a_package_with_the_price() {
    let feature = |name: &str, order: u8, values: [&str; 2]| {
        let variants = values.map(|it| {
            format!("<VARIANT><FVALUE>{it}</FVALUE><SUPPLIER_AID_SUPPLEMENT>-{it}</SUPPLIER_AID_SUPPLEMENT></VARIANT>")
        });
        format!(
            "<FEATURE><FNAME>{name}</FNAME><VARIANTS>{}<VORDER>{order}</VORDER></VARIANTS></FEATURE>",
            variants.concat()
        )
    };
    let features = feature("Size", 2, ["S", "M"]) + &feature("Colour", 1, ["red", "blue"]);
    let rest = format!("<PRODUCT_FEATURES>{features}</PRODUCT_FEATURES>{}", net("5"));
    let project = Project::with("s.xml", catalog(&product("a", "Shirt", &rest)));
    assert_eq!(project.skus(), ["a a-red-S", "a a-red-M", "a a-blue-S", "a a-blue-M"]);
    assert_eq!(project.prices().len(), 4);
    assert_eq!(project.read().packages(Scope::All).unwrap()[1].size.as_deref(), Some("red, M"));
}

#[test]
fn updates_apply_by_their_number_and_go_with_their_files() {
    let per = "<PRODUCT_ORDER_DETAILS><PRICE_QUANTITY>10</PRICE_QUANTITY></PRODUCT_ORDER_DETAILS>";
    let products = ["a", "b", "c"].map(|id| product(id, "Old", &(net("1") + per)) + &link("new", id, "1"));
    let project =
        Project::with("s.xml", catalog(&[group("1", "0"), group("2", "1"), products.concat()].concat()));
    let before = (parents(&project), project.prices());
    let reprice =
        |id: &str, amount| format!("<ARTICLE><SUPPLIER_AID>{id}</SUPPLIER_AID>{}</ARTICLE>", net(amount));
    project.write(
        "z.xml",
        document("T_UPDATE_PRICES prev_version='0'", &(reprice("a", "2") + &reprice("b", "2"))),
    );
    let changes = [
        product("b", "New", &net("3")),
        "<PRODUCT mode='delete'><SUPPLIER_PID>c</SUPPLIER_PID></PRODUCT>".to_owned(),
        product("d", "Added", &net("4")),
        link("delete", "a", "1"),
        link("new", "a", "2"),
    ];
    project.write("a.xml", document("T_UPDATE_PRODUCTS prev_version='1'", &changes.concat()));
    assert_eq!(project.prices(), ["a EUR 2 per 10", "b EUR 3", "d EUR 4"]);
    assert_eq!(parents(&project), ["a<group:2", "b<group:1", "d<", "group:1<", "group:2<group:1"]);
    assert!(project.facts().contains(&"b name=New".to_owned()) && project.warnings().is_empty());

    project.remove("z.xml");
    assert_eq!(project.errors(), ["bmecat-update-missing a.xml"]);
    project.remove("a.xml");
    assert_eq!((parents(&project), project.prices()), before);
    assert!(!project.load().unwrap().changed);
}

#[test]
fn an_update_of_another_version_or_with_a_taken_number_is_refused() {
    let update = document("T_UPDATE_PRICES prev_version='0'", "");
    let project = Project::with("s.xml", catalog("")).and("u.xml", update.replace(">1.0<", ">0.9<"));
    assert_eq!(project.errors(), ["bmecat-update u.xml"]);
    assert_eq!(project.and("u.xml", &update).and("v.xml", &update).errors(), ["bmecat-update v.xml"]);
}

#[test]
fn a_second_group_is_a_second_placement() {
    let body = [
        group("1", "0"),
        group("2", "1"),
        product("1", "A", ""),
        link("new", "1", "2"),
        link("new", "1", "1"),
    ];
    let project = Project::with("s.xml", catalog(&body.concat()));
    assert_eq!(parents(&project)[0], "1<group:2");
    let rows = project.read().outline_rows(&"catalog".into()).unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.parent.as_ref().unwrap().as_str())), ["group:1"]);
}

#[test]
fn the_declared_encoding_holds() {
    let text = catalog(&product("a", "Größe", ""));
    let latin: Vec<u8> = text.replace("UTF-8", "ISO-8859-1").chars().map(|c| c as u8).collect();
    let wide = format!("\u{FEFF}{text}").replace("UTF-8", "UTF-16");
    for bytes in [latin, wide.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(Project::with("s.xml", bytes).facts(), ["a name=Größe"]);
    }
    let undeclared: Vec<u8> = text.chars().map(|c| c as u8).collect();
    assert_eq!(Project::with("s.xml", undeclared).errors(), ["wrong-encoding s.xml:4:78"]);
}

#[test]
fn entities_are_those_that_the_file_declares() {
    let text = catalog(&product("a", "&brand; bolt", ""));
    let declared = text.replace("<BMECAT", "<!DOCTYPE BMECAT [<!ENTITY brand 'Acme'>]><BMECAT");
    assert_eq!(Project::with("s.xml", declared).facts(), ["a name=Acme bolt"]);
    assert_mentions(&Project::with("s.xml", text).error(), &["invalid-bmecat", "s.xml:4", "brand"]);
}

#[test]
fn a_dtd_that_was_not_sent_and_control_characters_do_no_harm() {
    let text = catalog(&product("a", "Hex\u{1} bolt", ""))
        .replace("<BMECAT", "<!DOCTYPE BMECAT SYSTEM 'bmecat.dtd'><BMECAT");
    assert_eq!(Project::with("s.xml", text).facts(), ["a name=Hex bolt"]);
}

#[test]
fn a_file_that_is_cut_off_changes_nothing() {
    let text = catalog(&product("a", "A &amp; B", &net("1")));
    let project = Project::with("s.xml", &text);
    project.load().unwrap();
    let before = project.fingerprints();
    for length in (0..text.len()).rev().step_by(7) {
        project.write("s.xml", &text[..length]);
        assert!(project.load().is_err(), "{length}");
    }
    assert_eq!(project.fingerprints(), before);
}

#[test]
fn each_bad_value_is_named_with_its_line() {
    let body = [product("a", "A", &net("1,800")), product("b", "B", &net("-1")), product("a", "A", "")];
    let problems = Project::with("s.xml", catalog(&body.concat())).errors().join("\n");
    assert_mentions(
        &problems,
        &["ambiguous-number s.xml:4", "invalid-value s.xml:5", "duplicate-id s.xml:6"],
    );
}

#[test]
fn a_catalog_that_has_lost_most_products_stops_the_load() {
    let of =
        |count: usize| catalog(&(0..count).map(|n| product(&format!("p{n}"), "P", "")).collect::<String>());
    let project = Project::with("s.xml", of(200));
    project.load().unwrap();
    assert!(project.and("s.xml", of(50)).errors().contains(&"table-shrinks s.xml".to_owned()));
}
