//! What a supplier's file says is what prints.

use crate::support::{Project, parse, text_of};

const GERMANY: &str = "[publications.catalog.editions]\neur = { country = 'DE', currency = 'EUR' }";

/// A BMEcat file of Acme's catalog, in English.
fn file(transaction: &str, body: &str) -> String {
    let end = transaction.split(' ').next().unwrap();
    format!(
        "<BMECAT version='2005'><HEADER><CATALOG><LANGUAGE>eng</LANGUAGE><CATALOG_ID>C</CATALOG_ID>\
         <CATALOG_VERSION>3.0</CATALOG_VERSION><CURRENCY>EUR</CURRENCY></CATALOG>\
         <SUPPLIER><SUPPLIER_NAME>Acme</SUPPLIER_NAME></SUPPLIER></HEADER>\n<{transaction}>\n{body}</{end}></BMECAT>"
    )
}

fn catalog(body: &str) -> String {
    file("T_NEW_CATALOG", body)
}

/// `A=1 B=2` as the elements `<A>1</A><B>2</B>`. A `~` in a value is a space.
fn leaves(pairs: &str) -> String {
    let pairs = pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, value)| format!("<{name}>{}</{name}>", value.replace('~', " "))).collect()
}

fn within(name: &str, content: &str) -> String {
    format!("<{name}>{content}</{}>", name.split(' ').next().unwrap())
}

fn named(id: &str, details: &str, rest: &str) -> String {
    within("PRODUCT", &[&within("SUPPLIER_PID", id), &within("PRODUCT_DETAILS", details), rest].concat())
        + "\n"
}

fn product(id: &str, rest: &str) -> String {
    named(id, &within("DESCRIPTION_SHORT", &format!("Name {id}")), rest)
}

fn prices(all: &[(&str, &str)]) -> String {
    let price = |(kind, content): &(&str, &str)| {
        within(&format!("PRODUCT_PRICE price_type='{kind}'"), &leaves(content))
    };
    within("PRODUCT_PRICE_DETAILS", &String::from_iter(all.iter().map(price)))
}

fn net(amount: u32) -> String {
    prices(&[("net_list", &format!("PRICE_AMOUNT={amount}"))])
}

fn features(all: &[&str]) -> String {
    all.iter().map(|feature| within("FEATURE", &leaves(feature))).collect()
}

fn with_features(id: &str, content: &str) -> String {
    product(id, &within("PRODUCT_FEATURES", content))
}

fn project(settings: &str, catalog: &str) -> Project {
    let project = Project::empty();
    project.write("data/c.xml", catalog);
    set(&project, settings);
    project
}

fn set(project: &Project, settings: &str) {
    project.write("galley.toml", format!("format = 1\n{settings}"));
}

/// Builds, and gives each element of that name as its text after the nearest `key` attribute.
fn printed(project: &Project, file: &str, (name, key): (&str, &str)) -> Vec<String> {
    project.run("build --allow-shrink --no-pdf --date 2027-01-15");
    let text = project.read(&format!("out/catalog/master/{file}.xml"));
    let document = parse(&text);
    let elements = document.descendants().filter(|node| name.split(' ').any(|name| node.has_tag_name(name)));
    let line = |node: roxmltree::Node| {
        format!("{} {}", node.ancestors().find_map(|it| it.attribute(key)).unwrap(), text_of(node))
    };
    elements.map(line).collect()
}

/// Returns the lines of the euro price file, without the currency's sign.
fn price_lines(project: &Project) -> Vec<String> {
    let lines = printed(project, "prices.eur", ("Price", "sku"));
    lines.iter().map(|line| line.replace(['€', '\u{A0}'], "")).collect()
}

fn fields(project: &Project, language: &str) -> Vec<String> {
    printed(project, &format!("catalog.{language}"), ("Field", "item"))
}

/// The codes of what a build reports.
fn problems(project: &Project) -> Vec<String> {
    let output = project.command("--json build --no-pdf --date 2027-01-15").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["code"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn bmecat_price_basis() {
    let sold = |id: &str, order: &str, base: &str| {
        let base = if base.is_empty() { String::new() } else { within("PRICE_BASE", &leaves(base)) };
        let price = net(5).replace("</PRODUCT_PRICE>", &(base + "</PRODUCT_PRICE>"));
        product(id, &(within("PRODUCT_ORDER_DETAILS", &leaves(order)) + &price))
    };
    let ring = "ORDER_UNIT=RG CONTENT_UNIT=MTR NO_CU_PER_OU=30";
    let body = [
        sold("a", "ORDER_UNIT=BX CONTENT_UNIT=C62 NO_CU_PER_OU=200 PRICE_QUANTITY=10 QUANTITY_MIN=5", ""),
        sold("b", "ORDER_UNIT=MTR PRICE_QUANTITY=1000 QUANTITY_INTERVAL=50", "")
            .replace("<PRODUCT_PRICE ", "<DAILY_PRICE>true</DAILY_PRICE><PRODUCT_PRICE "),
        sold("c", "ORDER_UNIT=C62", "PRICE_UNIT=PK PRICE_UNIT_FACTOR=100"),
        sold("d", ring, "PRICE_UNIT=HMT PRICE_UNIT_FACTOR=3.33"),
        sold("e", ring, "PRICE_UNIT=MTR PRICE_UNIT_FACTOR=30"),
        sold("f", "ORDER_UNIT=MTR CONTENT_UNIT=MTR NO_CU_PER_OU=100", ""),
        sold("g", "ORDER_UNIT=MTR CONTENT_UNIT=C62 NO_CU_PER_OU=1", ""),
        sold("h", "ORDER_UNIT=KG", ""),
        sold("i", "ORDER_UNIT=CEN", ""),
    ];
    let project = project("", &catalog(&body.concat()));
    assert_eq!(
        price_lines(&project),
        [
            "a 5.00/2,000 pcs",
            "b 5.00/1,000 m (daily price)",
            "c 5.00/100",
            "d 5.00/100 m",
            "e on request",
            "f on request",
            "g 5.00",
            "h 5.00",
            "i 5.00"
        ]
    );
    assert_eq!(printed(&project, "catalog.en", ("Package", "sku"))[6..], ["g 1 m", "h 1 keg", "i 100 pcs"]);
    assert_eq!(fields(&project, "en"), ["a Minimum order: 5 × 200 pcs", "b In multiples of: 50 m"]);
    assert_eq!(problems(&project), ["bmecat-price-unit"; 2]);
}

#[test]
fn bmecat_prices() {
    let body = product("a", &prices(&[("net_customer", "PRICE_AMOUNT=4.10")]))
        + &product("b", &prices(&[("net_customer", "PRICE_AMOUNT=7 TERRITORY=CH")]));
    let project = project(GERMANY, &catalog(&body));
    assert_eq!(problems(&project), ["no-prices", "bmecat-price-withheld"]);
    project.write("data/c.xml", catalog(&(body + &product("c", &net(9)))));
    assert_eq!(price_lines(&project), ["a on request", "b on request", "c 9,00"]);
    set(&project, &GERMANY.replace(" }", ", price_lists = ['net_customer'] }"));
    assert_eq!(price_lines(&project), ["a 4,10", "b on request", "c 9,00"]);
}

#[test]
fn an_edition_gets_the_prices_of_its_territory() {
    let body = [
        product("a", &prices(&[("net_list", "PRICE_AMOUNT=1"), ("net_list", "PRICE_AMOUNT=2 TERRITORY=AT")])),
        product("b", &prices(&[("net_list", "PRICE_AMOUNT=3 TERRITORY=EU")])),
        product(
            "c",
            &net(4).replace(
                "</PRICE_AMOUNT>",
                "</PRICE_AMOUNT><AREA_REFS><AREA_IDREF>alps</AREA_IDREF></AREA_REFS>",
            ),
        ),
        product("d", &prices(&[("net_list", "PRICE_AMOUNT=5 TERRITORY=DE-NW")])),
    ];
    let area = within(
        "AREA",
        &(leaves("AREA_ID=alps") + &within("TERRITORIES", &leaves("TERRITORY=AT TERRITORY=CH"))),
    );
    let text = catalog(&body.concat())
        .replace("<CURRENCY>", &(leaves("TERRITORY=DE TERRITORY=AT") + "<CURRENCY>"))
        .replace("</HEADER>", &(within("AREAS", &area) + "</HEADER>"));
    let project = project(GERMANY, &text);
    assert_eq!(price_lines(&project), ["a 1,00", "b 3,00", "c on request", "d on request"]);
    set(&project, &GERMANY.replace("DE", "AT"));
    assert_eq!(price_lines(&project), ["a 2,00", "b 3,00", "c 4,00", "d on request"]);
    set(&project, &GERMANY.replace(" }", ", price_lists = ['net_list-DE-NW'] }"));
    assert_eq!(price_lines(&project)[3], "d 5,00");
    set(&project, "");
    assert_eq!(problems(&project), ["price-territory"]);
}

#[test]
fn a_product_without_a_net_price_prints_its_next_public_one_as_what_it_is() {
    let gross = prices(&[
        ("nrp", "PRICE_AMOUNT=15"),
        ("gros_list", "PRICE_AMOUNT=12"),
        ("udp_own", "PRICE_AMOUNT=1"),
    ]);
    let project = project("", &catalog(&(product("a", &net(10)) + &product("b", &gross))));
    assert_eq!(price_lines(&project), ["a 10.00", "b 12.00 (incl. tax)"]);
    project.run("export bmecat -o sent.xml");
    assert!(project.read("sent.xml").contains("\"gros_list\"><PRICE_AMOUNT>12<"));
}

#[test]
fn bmecat_feature_names() {
    let body = with_features("a", &features(&["FNAME=d FVALUE=25 FUNIT=MMT", "FNAME=D FVALUE=52 FUNIT=MMT"]))
        + &with_features(
            "b",
            &features(&["FNAME=D FVALUE=40", "FNAME=Play~+ FVALUE=2", "FNAME=Play~- FVALUE=5"]),
        );
    let project = project("", &catalog(&body));
    assert_eq!(fields(&project, "en"), ["a d: 25 mm", "a D: 52 mm", "b D: 40", "b Play +: 2", "b Play -: 5"]);

    project.write("data/c.xml", catalog(&with_features("a", &features(&["FNAME=d FVALUE=25"]))));
    let other = catalog(&with_features("b", &features(&["FNAME=D FVALUE=40"])));
    project.write("data/d.xml", other.replace("Acme", "Bolts Ltd"));
    assert_eq!(fields(&project, "en"), ["a d: 25", "b D: 40"]);
}

#[test]
fn bmecat_etim() {
    let etim = leaves("REFERENCE_FEATURE_SYSTEM_NAME=ETIM-9.0")
        + &features(&[
            "FNAME=EF000007 FVALUE=EV000080 FVALUE_DETAILS=azure",
            "FNAME=EF000416 FVALUE=50 FVALUE=50",
            "FNAME=EF000417 FVALUE=-15 FVALUE=100",
            "FNAME=EF006620 FVALUE=- FVALUE_DETAILS=NA",
            "FNAME=EF000025 FVALUE=false",
        ]);
    let group = |name: &str, all: &[&str]| {
        within("FEATURE_GROUP", &(within("FEATURE_GROUP_NAME", name) + &features(all)))
    };
    let grouped = group("Input", &["FNAME=Voltage FVALUE=12 FVALUE=230 FUNIT=VLT FVALUE_TYPE=range"])
        + &group("Output", &["FNAME=Voltage FVALUE=5 FVALUE=9 FUNIT=VLT"]);
    let project = project("", &catalog(&(with_features("a", &etim) + &with_features("b", &grouped))));
    assert_eq!(fields(&project, "en"), ["b Input, Voltage: 12–230 V", "b Output, Voltage: 5 V, 9 V"]);
    assert_eq!(problems(&project), ["bmecat-unnamed-code"]);

    let template = |content: &str| within("CLASSIFICATION_SYSTEM_FEATURE_TEMPLATE", &leaves(content));
    let definitions = [
        leaves("CLASSIFICATION_SYSTEM_NAME=ETIM-9.0"),
        within("UNIT", &leaves("UNIT_ID=EU570001 UNIT_SHORTNAME=°C")),
        template("FT_ID=EF000007 FT_NAME=Colour"),
        template("FT_ID=EF000417 FT_NAME=Temperature FT_UNIT_IDREF=EU570001"),
    ];
    project.write("data/names.xml", catalog(&within("CLASSIFICATION_SYSTEM", &definitions.concat())));
    set(&project, "[data]\nbmecat.names = { EF000416 = 'Width (mm)', EF000025 = 'Lockable' }");
    let expected = ["a Colour: azure", "a Width (mm): 50", "a Temperature: −15 … 100 °C", "a Lockable: no"];
    assert_eq!(fields(&project, "en")[..4], expected);
    assert_eq!(problems(&project), [""; 0]);
}

#[test]
fn bmecat_delete_one_language() {
    let german = |text: String| text.replace(">eng<", ">deu<").replace("Name ", "Artikel ");
    let english = catalog(&(product("a", &net(10)) + &product("b", &net(20))));
    let editions = "[publications.catalog.editions]\neur = { language = 'en' }\nde = { language = 'de' }";
    let project = project(editions, &english);
    let names = |language| printed(&project, &format!("catalog.{language}"), ("Name", "item"));
    let update = |number: u32, body: &str| file(&format!("T_UPDATE_PRODUCTS prev_version='{number}'"), body);
    project.write("data/de.xml", german(english.clone()));
    project.write(
        "data/u0.xml",
        german(update(0, "<PRODUCT mode='delete'><SUPPLIER_PID>b</SUPPLIER_PID></PRODUCT>")),
    );
    assert_eq!([names("en"), names("de")], [["a Name a"], ["a Artikel a"]]);

    project.write("data/u1.xml", german(update(1, &(product("a", &net(11)) + &product("c", &net(30))))));
    assert_eq!(price_lines(&project), ["a 11.00", "c 30.00"]);
    assert_eq!(names("en"), ["c Artikel c", "a Name a"]);

    project.write("data/u2.xml", update(2, &named("a", &leaves("DESCRIPTION_SHORT=Axe"), &net(12))));
    assert_eq!(price_lines(&project)[0], "a 12.00");
    assert_eq!([&names("en")[1], &names("de")[0]], ["a Axe", "a Artikel a"]);
    assert_eq!(problems(&project), [""; 0]);
}

#[test]
fn bmecat_two_suppliers() {
    let other = |text: String| text.replace("Acme", "Bolts Ltd");
    let project = project("", &catalog(&product("1", &net(10))));
    project.write("data/u.xml", other(file("T_UPDATE_PRICES prev_version='0'", &product("1", &net(2)))));
    assert_eq!(problems(&project), ["bmecat-update"]);
    project.write("data/d.xml", other(catalog(&product("1", &net(1)))));
    assert!(problems(&project).contains(&"duplicate-sku".to_owned()));
    set(&project, "[data]\nbmecat.prefixes.'Bolts Ltd' = 'B-'");
    assert_eq!(price_lines(&project), ["1 10.00", "B-1 2.00"]);
}

#[test]
fn bmecat_101_update() {
    let old = |text: String| text.replace("'2005'", "'1.01'");
    let update = |from: &str, to: &str, amount| {
        let text = file(&format!("T_UPDATE_PRICES prev_version='{from}'"), &product("a", &net(amount)));
        old(text.replace(">3.0<", &format!(">{to}<")))
    };
    let project = project("", &old(catalog(&product("a", &net(10)))));
    project.write("data/z.xml", update("3.0", "3.0", 11));
    assert_eq!(price_lines(&project), ["a 11.00"]);
    project.write("data/z.xml", update("3.0", "3.9", 11));
    project.write("data/y.xml", update("3.9", "3.10", 12));
    assert_eq!(price_lines(&project), ["a 12.00"]);
    project.write("data/x.xml", update("3.11", "3.12", 13));
    assert_eq!(problems(&project), ["bmecat-update-missing"]);
    set(&project, "[data]\nbmecat.gap_before = ['data/x.xml']");
    assert_eq!(price_lines(&project), ["a 13.00"]);
}

#[test]
fn an_older_version_of_a_catalog_stops_the_load() {
    let project = project("", &catalog(&product("a", "")));
    project.write("data/old.xml", catalog(&product("recalled", "")).replace(">3.0<", ">2.0<"));
    assert_eq!(problems(&project), ["bmecat-replaced"]);
}

#[test]
fn hazards_and_conditions_print_in_words() {
    let details = "<SPECIAL_TREATMENT_CLASS type='NOT_RELEVANT'>NONE</SPECIAL_TREATMENT_CLASS>\
        <SPECIAL_TREATMENT_CLASS type='GGVS'>1201</SPECIAL_TREATMENT_CLASS>\
        <REMARKS lang='deu'>Giftig</REMARKS><REMARKS type='internal'>Margin 40%</REMARKS>\
        <PRODUCT_STATUS type='used'>Bargain</PRODUCT_STATUS><PRODUCT_STATUS type='old_product'/>";
    let extensions =
        within("UDX.EDXF.HAZARDS", &leaves("UDX.EDXF.GHS_SIGNAL_WORD=D UDX.EDXF.HAZARD_STATEMENT=H300"));
    let project =
        project("", &catalog(&named("a", details, &within("USER_DEFINED_EXTENSIONS", &extensions))));
    assert_eq!(
        fields(&project, "en"),
        [
            "a Special treatment: 1201, type GGVS",
            "a Giftig",
            "a Bargain, Used, Being phased out",
            "a Signal word: Danger",
            "a Hazard statements: H300"
        ]
    );
    project.run("export bmecat -o sent.xml");
    assert!(project.read("sent.xml").contains("<SPECIAL_TREATMENT_CLASS type=\"GGVS\">1201<"));
}

#[test]
fn a_long_description_is_html_only_where_it_has_some() {
    let long = |id, text| named(id, &within("DESCRIPTION_LONG", text), "");
    let body = [
        long("a", "<![CDATA[<b>2.5</b> mm&sup2;]]>"),
        long("b", "10<SUP>5</SUP> cycles"),
        long("c", "if a&lt;b and c&gt;d, R&amp;D"),
    ];
    let project = project("", &catalog(&body.concat()));
    assert_eq!(fields(&project, "en"), ["a 2.5 mm²", "b 105 cycles", "c if a<b and c>d, R&D"]);
    assert_eq!(printed(&project, "catalog.en", ("b sup", "item")), ["a 2.5", "b 5"]);
}

#[test]
fn a_point_in_a_german_feature_is_read_as_the_file_shows() {
    let german = |all: &[&str]| catalog(&with_features("a", &features(all))).replace(">eng<", ">deu<");
    let speed = "FNAME=Drehzahl FVALUE=1.500 FUNIT=RPM";
    let project = project("", &german(&[speed]));
    assert_eq!(problems(&project), ["ambiguous-number"]);
    project.write("data/c.xml", german(&[speed, "FNAME=Masse FVALUE=2,5 FUNIT=KGM"]));
    assert_eq!(fields(&project, "en"), ["a Drehzahl: 1500 rpm", "a Masse: 2.5 kg"]);
}

#[test]
fn a_german_edition_has_decimal_commas_in_numbers_and_none_in_codes() {
    let details = "<SPECIAL_TREATMENT_CLASS>6.1</SPECIAL_TREATMENT_CLASS>";
    let range = features(&["FNAME=Clamp FVALUE=0.5 FVALUE=2.5 FUNIT=MMT FVALUE_TYPE=range"]);
    let english = catalog(&named("a", details, &within("PRODUCT_FEATURES", &range)));
    let project = project("[publications.catalog.editions]\nde = { language = 'de' }", &english);
    let expected = ["a Special treatment: 6.1", "a Clamp: 0,5–2,5 mm"];
    assert_eq!(fields(&project, "de"), expected);
    project.write("data/de.xml", english.replace(">eng<", ">deu<"));
    assert_eq!(fields(&project, "de"), expected);
}

#[test]
fn each_edition_has_a_features_label_in_its_own_language() {
    let feature =
        "<FEATURE><FNAME>Farbe</FNAME><FNAME lang='eng'>Colour</FNAME><FVALUE>true</FVALUE></FEATURE>";
    let text =
        catalog(&with_features("a", feature)).replace("<LANGUAGE>", "<LANGUAGE>deu</LANGUAGE><LANGUAGE>");
    let project = project("[publications.catalog.editions]\nen = {}\nde = { language = 'de' }", &text);
    assert_eq!([fields(&project, "en"), fields(&project, "de")], [["a Colour: yes"], ["a Farbe: ja"]]);
}
