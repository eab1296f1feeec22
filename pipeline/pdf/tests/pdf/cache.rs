//! The kept layout, and the same bytes from the same input.

use image::ImageFormat;

use crate::book::{Book, SMALL, named, picture};

#[test]
fn the_layout_is_kept_until_something_that_it_depends_on_changes() {
    let content =
        "<Image file='a.png'/><Field>\u{10FFF0}</Field><Package sku='A'><PriceRef sku='A'/></Package>";
    let mut book = Book::new(SMALL, &named("SubstanceListing", "Alpha", content));
    book.job.cache = Some(book.path("cache"));
    type Change = fn(&mut Book);
    let changes: [(&str, bool, Change); 10] = [
        ("the first run", true, |book| book.set_price("$10")),
        ("nothing", false, |_| ()),
        ("a price as wide", false, |book| book.set_price("$99")),
        ("a wider price", true, |book| book.set_price("$100")),
        ("an image that appears", true, |book| {
            drop(book.write("images/a.png", picture(9, 9, ImageFormat::Png)))
        }),
        ("nothing, with an image", false, |_| ()),
        ("the style", true, |book| drop(book.write("styles/page.toml", "colors.accent = '#800'"))),
        ("the page", true, |book| book.job.page.columns = Some(1)),
        ("damage", true, |book| {
            let mut bytes = book.read("cache/layout");
            bytes[100] ^= 1;
            book.write("cache/layout", bytes);
        }),
        ("the catalog", true, |book| drop(book.write("catalog.xml", "<Catalog>Beta</Catalog>"))),
    ];
    for (what, lays_out, change) in changes {
        change(&mut book);
        let cached = book.proof();
        let files = (book.read("proof.pdf"), book.read("pages.xml"));
        assert_eq!(cached.laid_out, lays_out, "{what}");
        book.job.force = true;
        let forced = book.proof();
        book.job.force = false;
        assert!(forced.laid_out && files == (book.read("proof.pdf"), book.read("pages.xml")), "{what}");
        assert_eq!((cached.warnings, cached.inputs), (forced.warnings, forced.inputs), "{what}");
    }
}

#[test]
fn the_number_of_threads_does_not_change_a_byte() {
    // Each listing brings a glyph that the ones before did not have, in one of several faces.
    let listing = |at: u32| {
        let letter = char::from_u32(0x100 + at % 0x7F).unwrap();
        let tag = ["b", "i", "span"][at as usize % 3];
        named(
            "SubstanceListing",
            &format!("L{at}"),
            &format!("<Field><{tag}>{letter}</{tag}></Field>").repeat(20),
        )
    };
    let book = Book::new("", &named("Section", "All", &(0..150).map(listing).collect::<String>()));
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| book.proof());
        book.read("proof.pdf")
    });
    assert!(one == three);
}
