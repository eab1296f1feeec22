//! Themes, brands, and the selectors and mistakes of a page style.

use galley_frame::FrameItem;
use galley_style::{THEMES, copy_theme, selected_facts};
use galley_typeset::check;
use image::ImageFormat;

use crate::book::{Book, SMALL, field, listing, package, price, row, substance, table};
use crate::images::picture;
use crate::reader::{Printed, text_of};
use crate::shapes::Shapes;

fn sample(page: &str) -> Book {
    let product = |name: &str| {
        listing(
            "ProductListing",
            name,
            &format!("<Image file='p.png'/>{}{}", field("fine"), package(name, "1 kg")),
        )
    };
    let family = substance("Family", &(product("P2") + &table(2, &row(&["cell", &package("P3", "")]))));
    let chapters = listing("Section", "One", &format!("<Image file='p.png'/>{}", product("P1")))
        + &listing("Section", "Two", &family);
    let mut book = Book::new(page, &listing("Section", "Book", &chapters));
    book.write("images/p.png", picture(300, 200, ImageFormat::Png));
    book.write("images/logo.png", picture(200, 50, ImageFormat::Png));
    book.set_prices(0, &["P1", "P2", "P3"].map(|sku| price(sku, &format!("${}", &sku[1..]))).concat());
    book
}

/// The color of each piece of text on the pages.
fn colors(printed: &Printed) -> Vec<(String, [u8; 3])> {
    let mut all = Vec::new();
    for page in &printed.pages {
        page.frame.walk(&mut |_, item| {
            if let FrameItem::Text(run) = item {
                all.push((text_of(run), run.color.screen));
            }
        });
    }
    all
}

#[test]
fn every_theme_prints_all_and_takes_a_brands_color_and_logo() {
    for (theme, _) in THEMES {
        let book = sample(&format!("theme = '{theme}'\ncolor = '#601070'\nlogo = 'logo.png'"));
        assert_eq!(check(book.folder(), &book.page).to_string(), "");
        let printed = book.print();
        let words =
            Vec::from_iter(printed.words.iter().chain(&printed.margins).map(|word| word.text.to_lowercase()));
        for word in ["book", "one", "two", "family", "p1", "fine", "cell", "$1", "$2", "$3"] {
            assert!(words.contains(&word.into()), "{theme} lacks {word}");
        }
        let cover = Shapes::of(&printed.pages[0].frame);
        assert!(cover.fills.iter().any(|(_, color)| *color == [0x60, 0x10, 0x70]), "{theme}");
        assert_eq!(cover.pictures.len(), 1, "{theme}");
        assert_eq!(Shapes::of(&printed.pages.last().unwrap().stamp.frame).pictures.len(), 1, "{theme}");
    }
}

#[test]
fn a_copy_of_a_theme_gives_the_same_pages_until_it_is_changed() {
    for (theme, _) in THEMES {
        let book = sample(&format!("theme = '{theme}'"));
        let frames =
            || Vec::from_iter(book.print().pages.into_iter().map(|page| (page.frame, page.stamp.frame)));
        let (before, file) = (frames(), copy_theme(book.folder(), theme).unwrap());
        assert!(frames() == before, "{theme}");
        assert!(book.typeset().files_read.contains(&book.path(&file)));
        assert_eq!(copy_theme(book.folder(), theme).unwrap_err().code, "theme-exists");
        book.write(&file, book.read(&file) + "\n[field.text]\nitalic = true\n");
        assert!(frames() != before, "{theme}");
    }
}

#[test]
fn a_light_brand_color_is_darkened_for_text() {
    let printed = sample("color = '#ffe000'").print();
    assert!(colors(&printed).contains(&("Family".into(), [149, 131, 0])), "{:?}", colors(&printed));
}

#[test]
fn selectors_pick_by_item_by_fact_and_by_child_and_the_more_exact_wins() {
    let fact = |value: &str| format!("<Fact type='badge' value='{value}'/>");
    let content =
        [("a", String::new()), ("b", fact("")), ("c", fact("new")), ("d/1", fact("new")), ("e", field("x"))];
    let book =
        Book::new(SMALL, &content.map(|(name, content)| listing("ProductListing", name, &content)).concat());
    book.style(
        "[element]\n'#\"d/1\"/Name'.color = '#000004'\n'ProductListing[badge]/Name'.color = '#000002'\n\
         'ProductListing[ badge = \"new\" ]/Name'.color = '#000003'\n'ProductListing:has(Field)/Name, Text/Name'.color = '#000005'\n\
         'Catalog/ProductListing/Name'.color = '#000001'",
    );
    let names = colors(&book.print()).into_iter().filter(|(text, _)| text != "x");
    assert_eq!(Vec::from_iter(names.map(|(_, color)| color[2])), [1, 2, 3, 4, 5]);
    let facts = selected_facts(book.folder(), &book.page);
    assert_eq!(Vec::from_iter(facts.iter().map(|fact| fact.value.as_deref())), [None, Some("new")]);
}

#[test]
fn a_mistake_has_its_line_and_a_remedy() {
    let cases = [
        ("[element]\nSectoin.bold = true", "did you mean `Section`?"),
        ("[element]\n'tile.pictur'.padding = 0", "did you mean `picture`?"),
        ("[element]\nSection.layout = 'til'", "such as `tile`"),
        ("[element]\nSection.page = 'wide'", "a name from [pages.NAME]: default"),
        ("[element]\nSection.grid = { colums = 3 }", "one of the keys columns, rows"),
        ("[element]\nSection.grid = { columns = 40 }", "1 to 12"),
        ("[element]\n'Section[badge'.bold = true", "this is not a selector"),
        ("[layouts.a]\nareas = ['x y', 'y x']", "one rectangle"),
        ("[layouts.a]\nareas = ['x y', 'z']", "2 names, as in the first row"),
        ("[layouts.tile]\ncolumns = ['1fr', '1fr']", "1 sizes, to match `areas`"),
        ("[layouts.tile]\nover = { badge = 'photo' }", "one of the names in `areas`"),
        ("[pages.a]\nfoot = { outer = '{number}' }", "{folio}"),
        ("[pages.a]\ncolums = 2", "did you mean `columns`?"),
        ("[colors]\na = 'a'", "a color such as"),
    ];
    for (style, expected) in cases {
        let book = Book::new(SMALL, "");
        book.style(style);
        let problems = check(book.folder(), &book.page);
        assert!(problems.to_string().contains(expected), "{style}\n{problems}");
        assert_eq!(problems[0].place.line, Some(2), "{style}");
    }
    let book = Book::new("theme = 'showcas'", "");
    assert!(book.errors().to_string().contains("did you mean `showcase`?"));
}
