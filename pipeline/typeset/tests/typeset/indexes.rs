//! Index files, and their pages.

use crate::book::{Book, SMALL, WIDE, attribute, lines, listing, package, substance};

fn declare(name: &str, kind: &str, order: &str) -> String {
    format!("<Index name='{name}' type='{kind}' order='{order}' title='By {name}'/>")
}

fn key(kind: &str, value: &str) -> String {
    format!("<Key type='{kind}' value='{value}'/>")
}

/// Each letter, and each entry as `term: page note, page note`.
fn entries(book: &Book, name: &str) -> Vec<String> {
    let file = format!("index.{name}.en.xml");
    let problems = galley_dtd::validate_file(&book.path(&file), &file);
    assert!(problems.is_empty(), "{problems}");
    let inside = |xml: &str, end: &str| xml.split_once('>').unwrap().1.split(end).next().unwrap().to_owned();
    let entry = |line: &str| match line.split_once("<Term") {
        Some((_, rest)) => {
            let pages = rest
                .split("<Page")
                .skip(1)
                .map(|page| format!("{} {}", attribute(page, "number"), inside(page, "</Page>")));
            Some(format!(
                "{}: {}",
                inside(rest, "</Term>"),
                pages.map(|it| it.trim().to_owned()).collect::<Vec<_>>().join(", ")
            ))
        }
        None => line.starts_with("<Letter").then(|| attribute(line, "value").into()),
    };
    book.read(&file).lines().filter_map(entry).collect()
}

#[test]
fn a_term_is_listed_once_for_each_page_where_it_really_is() {
    let twin = |id: &str, more: &str| {
        format!("<SubstanceListing id='{id}' item='{id}' {more}><Name>Twin</Name></SubstanceListing>")
    };
    let references = "<XRef target='t1'><Name>Twin</Name><See>Twin</See></XRef><XRef target='t1'>\
            <Name>2-Alias</Name><See>Twin</See></XRef>";
    let pages = [
        substance("Zinc", ""),
        twin("t1", "") + &twin("t2", ""),
        twin("t3", "placement='repeat'") + references,
        twin("t4", ""),
    ];
    let sections: String =
        pages.iter().enumerate().map(|(it, page)| listing("Section", &format!("s{it}"), page)).collect();
    let book = Book::new(SMALL, &(declare("names", "name", "chemical") + &sections));
    book.style("element.Section.new_page = true");
    let typeset = book.typeset();
    assert_eq!(entries(&book, "names"), ["A", "2-Alias: 2", "T", "Twin: 2, 4", "Z", "Zinc: 1"]);
    assert_eq!(typeset.pages, 5);
}

#[test]
fn facts_file_in_their_own_orders_with_the_names_of_their_listings() {
    let facts =
        [("Decane", "124-18-5", "C10H22"), ("Ethanol", "64-17-5", "C2H6O"), ("A&amp;B", "115-10-6", "C2H6O")];
    let listings =
        facts.map(|(name, cas, formula)| substance(name, &(key("cas", cas) + &key("formula", formula))));
    let book = Book::new(
        SMALL,
        &(declare("cas", "cas", "cas") + &declare("hill", "formula", "hill") + &listings.concat()),
    );
    book.typeset();
    assert_eq!(entries(&book, "cas"), ["64-17-5: 1 Ethanol", "115-10-6: 1 A&amp;B", "124-18-5: 1 Decane"]);
    let formulas =
        ["C<sub>2</sub>H<sub>6</sub>O: 1 Ethanol; A&amp;B", "C<sub>10</sub>H<sub>22</sub>: 1 Decane"];
    assert_eq!(entries(&book, "hill"), formulas);
}

#[test]
fn products_in_tables_are_indexed_with_the_name_that_belongs_to_them() {
    let product = |id: &str| {
        format!(
            "<entry id='{id}' item='{id}'>{id}{}</entry><entry>{}</entry>",
            key("name", &format!("N{id}")),
            package(id, "")
        )
    };
    let rows = format!(
        "<row>{}{}</row><row role='subhead' id='s' item='s'><entry><Name>Sub</Name></entry></row>\
         <row id='c' item='c'><entry>{}</entry></row>",
        product("a"),
        product("b"),
        package("c", "")
    );
    let book = Book::new(
        WIDE,
        &(declare("numbers", "sku", "alphabetical") + &substance("Group", &crate::book::table(4, &rows))),
    );
    book.typeset();
    assert_eq!(entries(&book, "numbers"), ["a: 1 Na", "b: 1 Nb", "c: 1 Sub"]);
}

#[test]
fn a_package_is_indexed_on_its_own_page_and_the_entry_links_there() {
    let packages: String = (0..90).map(|it| package(&format!("K{it}"), "1 g")).collect();
    let book = Book::new(SMALL, &(declare("numbers", "sku", "alphabetical") + &substance("Kit", &packages)));
    let printed = book.print();
    let links = printed.links();
    for it in 0..90 {
        let page = printed.all(&format!("K{it}"))[0].page;
        assert!(
            links.iter().any(|link| link.1 == format!("K{it} Kit {page}") && link.2 == page),
            "K{it}: {links:?}"
        );
    }
    printed.assert_clean();
}

fn with_stylesheet(templates: &str) -> Book {
    let content =
        substance("Ethanol", &(key("cas", "64-17-5") + &listing("ProductListing", "Pure", &lines("p", 1))));
    let book = Book::new(SMALL, &(declare("own", "cas", "alphabetical") + &content));
    let namespace = "xmlns:xsl='http://www.w3.org/1999/XSL/Transform'";
    book.write(
        "styles/index.own.xsl",
        format!(
            "<xsl:stylesheet version='1.0' {namespace}><xsl:param name='name'/>{templates}</xsl:stylesheet>"
        ),
    );
    book
}

#[test]
fn a_projects_stylesheet_sees_one_listing_at_a_time() {
    let book = with_stylesheet(
        "<xsl:template match='/*'><Entry sort='x{count(*)}{name()}'><Term><i><xsl:value-of select='$name'/>\
            </i></Term>\
         <Page><xsl:value-of select='count(.//Name)'/></Page></Entry></xsl:template>",
    );
    assert!(book.typeset().files_read.contains(&book.path("styles/index.own.xsl")));
    assert_eq!(entries(&book, "own"), ["X", "<i>Pure</i>: 1 1", "<i>Ethanol</i>: 1 1"]);
}

#[test]
fn a_stylesheet_that_is_wrong_is_reported() {
    let problems = with_stylesheet("<xsl:template match='/*'><Item/></xsl:template>").errors();
    assert_eq!(
        (&*problems[0].code, problems[0].place.to_string()),
        ("proof-index", "styles/index.own.xsl, item Ethanol".into())
    );
    let problems = with_stylesheet("").errors();
    assert!(problems[0].message.contains("text"), "{problems}");
    let book = with_stylesheet("<xsl:template match='['/>");
    let problems = galley_typeset::check(book.folder(), &book.page);
    assert_eq!(problems[0].place.file.as_deref(), Some("styles/index.own.xsl"));
}

#[test]
fn short_indexes_share_a_page_if_the_style_says_so() {
    let declared = declare("names", "name", "alphabetical") + &declare("numbers", "sku", "alphabetical");
    let book = Book::new(WIDE, &(declared + &substance("Zinc", &package("Z1", ""))));
    assert_eq!(book.typeset().pages, 3);
    book.style("element.Index.new_page = false");
    assert_eq!(book.typeset().pages, 2);
}
