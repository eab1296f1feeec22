//! Grids of tiles, and the layouts of listings.

use galley_frame::geometry::Rect;
use image::ImageFormat;

use crate::book::{Book, field, lines, listing, package, price, row, table};
use crate::images::picture;
use crate::reader::Printed;
use crate::shapes::Shapes;

/// A text area of 420 by 600 points.
const PAGE: &str = "size = '480pt x 680pt'\nmargin = { top = '40pt', bottom = '40pt', inner = '30pt', \
    outer = '30pt' }\ntitle_page = false\ncontents = false\nthumb_tabs = false\n";

fn product(name: &str, content: &str) -> String {
    listing("ProductListing", name, &format!("<Image file='p.png'/>{content}"))
}

fn book(grid: &str, style: &str, products: &str) -> Book {
    let book = Book::new(PAGE, &format!("<Section id='s' item='s'>{products}</Section>"));
    book.write("images/p.png", picture(400, 400, ImageFormat::Png));
    book.style(&format!("[element]\nSection.grid = {grid}\nProductListing.border = '1pt'\n{style}"));
    book
}

fn tiles(printed: &Printed, page: usize) -> Vec<Rect> {
    Shapes::of(&printed.pages[page].frame).borders
}

#[test]
fn names_and_prices_line_up_across_a_row() {
    let texts = [lines("a", 1), lines("b", 6), String::new()];
    let products =
        (0..3).map(|at| product(&format!("P{at}"), &(texts[at].clone() + &package(&format!("S{at}"), ""))));
    let mut book = book("{ columns = 3 }", "", &products.collect::<String>());
    book.set_prices(0, &(0..3).map(|at| price(&format!("S{at}"), &format!("${at}"))).collect::<String>());
    let printed = book.print();
    for stem in ["P", "$"] {
        let [first, second, third] = [0, 1, 2].map(|at| printed.one(&format!("{stem}{at}")));
        assert!(first.left < second.left && second.left < third.left);
        assert_eq!([first.middle, first.middle], [second.middle, third.middle]);
    }
}

#[test]
fn a_page_has_the_rows_that_are_asked_for_and_they_fill_it() {
    let products: String = (0..25).map(|at| product(&format!("P{at}"), "")).collect();
    let printed = book("{ columns = 3, rows = 4 }", "", &products).print();
    assert_eq!([0, 1, 2].map(|page| tiles(&printed, page).len()), [12, 12, 1]);
    assert!((tiles(&printed, 0)[11].bottom() - 64_000).abs() < 10);
}

#[test]
fn spans_leave_no_hole() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let products: String = (0..40).map(|at| product(&format!("P{at}"), "")).collect();
        let mut span = |at| {
            format!("'#P{at}'.span = {{ columns = {}, rows = {} }}\n", random.u8(1..=3), random.u8(1..=2))
        };
        let spans: String = (0..40).step_by(1 + seed as usize % 3).map(&mut span).collect();
        let printed = book("{ columns = 4, rows = 5, gap = 0 }", &spans, &products).print();
        for page in 0..printed.pages.len() - 1 {
            let tiles = tiles(&printed, page);
            let covered: i64 = tiles.iter().map(|tile| i64::from(tile.width) * i64::from(tile.height)).sum();
            let bottom = tiles.iter().map(|tile| tile.bottom()).max().unwrap();
            assert_eq!(covered, 42_000 * i64::from(bottom - 4000), "seed {seed}, page {page}");
        }
    }
}

#[test]
fn a_grid_goes_on_across_chunks_and_cross_references() {
    let reference = "<XRef target='P0'><Name>Other</Name><See>P0</See></XRef>";
    let products: String =
        (0..400).map(|at| product(&format!("P{at}"), "") + if at == 7 { reference } else { "" }).collect();
    let printed = book("{ columns = 7, rows = 8 }", "", &products).print();
    assert!((0..7).all(|page| tiles(&printed, page).len() == 56));
    assert_eq!(printed.one("Other").page, 8);
}

#[test]
fn text_that_does_not_fit_gets_a_wider_cell_and_then_whole_pages() {
    let words =
        |stem: &str, count| field(&Vec::from_iter((0..count).map(|at| format!("{stem}{at}"))).join(" "));
    let products =
        [product("A", &words("a", 150)), product("B", ""), product("C", &words("c", 1500)), product("D", "")];
    let printed = book("{ columns = 3, rows = 3, gap = 0 }", "", &products.concat()).print();
    assert_eq!(Vec::from_iter(tiles(&printed, 0).iter().map(|tile| tile.width)), [28_000, 14_000]);
    (0..150).for_each(|at| _ = printed.one(&format!("a{at}")));
    assert!(printed.one("c1499").page > printed.one("c0").page);
}

#[test]
fn a_right_to_left_grid_starts_at_the_right() {
    let book = book("{ columns = 2 }", "", "");
    book.catalog(
        "he",
        &format!("<Section id='s' item='s'>{}{}</Section>", product("A", ""), product("B", "")),
    );
    let printed = book.print();
    assert!(printed.one("A").left > 240.0 && printed.one("B").right < 240.0);
}

#[test]
fn a_layout_puts_each_part_in_its_area_and_loses_none() {
    let style = "ProductListing.layout = 'l'\n[layouts.l]\nareas = ['name picture', 'care picture']\n\
                 columns = ['1fr', '50pt']\nover = { badge = 'picture' }\n[field.origin]\narea = 'badge'";
    let content =
        "<Field name='other'>rest</Field><Field name='care'>wash</Field><Field name='origin'>UK</Field>";
    let printed = book("'none'", style, &product("A", content)).print();
    let picture = Shapes::of(&printed.pages[0].frame).pictures[0];
    let [name, care, badge, rest] = ["A", "wash", "UK", "rest"].map(|word| printed.one(word));
    assert_eq!(picture.width, 5000);
    assert!(name.middle < care.middle && care.right * 100.0 < picture.left.into());
    assert!(badge.left * 100.0 >= picture.left.into() && badge.middle * 100.0 < picture.bottom().into());
    assert!(rest.middle * 100.0 > picture.bottom().into());
}

#[test]
fn text_runs_around_a_picture_line_by_line() {
    let text = field(&Vec::from_iter((0..120).map(|at| format!("w{at}"))).join(" "));
    let printed = book("'none'", "Image = { width = '40%', side = 'start' }", &product("A", &text)).print();
    let picture = Shapes::of(&printed.pages[0].frame).pictures[0];
    let is_level = |middle: f64| middle * 100.0 < picture.bottom().into();
    let words = Vec::from_iter((0..120).map(|at| printed.one(&format!("w{at}"))));
    assert!(words.iter().filter(|it| is_level(it.middle)).all(|it| it.left * 100.0 > picture.right().into()));
    let first_under = words.iter().find(|it| it.left * 100.0 < picture.right().into()).unwrap();
    assert!(first_under.middle * 100.0 < f64::from(picture.bottom()) + 1800.0);
}

#[test]
fn pictures_fit_fill_or_keep_a_common_scale() {
    let sizes = |style: &str| {
        let products = product("A", "") + &listing("ProductListing", "B", "<Image file='small.png'/>");
        let book = book(
            "{ columns = 2, gap = 0 }",
            &format!("ProductListing.padding = 0\nImage = {{ ratio = '2:1', {style} }}"),
            &products,
        );
        book.write("images/small.png", picture(200, 200, ImageFormat::Png));
        Vec::from_iter(
            Shapes::of(&book.print().pages[0].frame).pictures.iter().map(|it| (it.width, it.height)),
        )
    };
    assert_eq!(sizes("fit = 'contain'"), [(10_400, 10_400); 2]);
    assert_eq!(sizes("fit = 'fill'"), [(20_800, 10_400); 2]);
    assert_eq!(sizes("fit = '20%'"), [(6000, 6000), (3000, 3000)]);
}

#[test]
fn tall_rows_shrink_so_that_two_fit_a_page() {
    // Each tile would take 66 % of the page, and can do with 47 %.
    let products: String = (0..8).map(|at| product(&format!("P{at}"), &lines("a", 13))).collect();
    let printed = book("{ columns = 2, gap = 0 }", "Image.ratio = '5:6'", &products).print();
    assert_eq!([0, 1].map(|page| tiles(&printed, page).len()), [4, 4]);
}

#[test]
fn a_row_does_not_grow_where_that_only_adds_white_to_its_pictures() {
    let products: String = (0..6).map(|at| product(&format!("P{at}"), &lines("a", 4))).collect();
    let printed = book("{ columns = 2, gap = 0 }", "'Section/ProductListing'.border = 0", &products).print();
    assert_eq!(printed.one("P4").page, 2);
    let picture = Shapes::of(&printed.pages[0].frame).pictures[0];
    assert!(picture.top < 4050, "{picture:?}");
}

#[test]
fn a_badge_stays_on_a_picture_that_is_lower_than_its_area() {
    let book = book("{ columns = 2 }", "", &product("A", "<Field name='badge'>New</Field>"));
    book.write("images/p.png", picture(400, 100, ImageFormat::Png));
    let printed = book.print();
    let (picture, badge) = (Shapes::of(&printed.pages[0].frame).pictures[0], printed.one("New"));
    assert!((picture.top..picture.bottom()).contains(&((badge.middle * 100.0) as i32)));
}

#[test]
fn a_column_may_end_within_an_area_whose_text_runs_around_a_picture() {
    let style = "ProductListing.layout = 'l'\n'l.fields/Image' = { display = 'beside', width = '30%' }\n\
                 [layouts.l]\nareas = ['name', 'fields']";
    let products = product("A", &lines("a", 32)) + &product("B", &lines("b", 32));
    let printed = book("'none'", style, &(products + &product("C", &lines("c", 32)))).print();
    let column = |word: &str| printed.column(printed.one(word));
    assert_eq!(column("b0"), column("a0"));
    assert_ne!(column("b0"), column("b30"));
}

#[test]
fn two_tiles_that_need_more_than_a_third_of_a_row_share_one() {
    let wide = table(6, &row(&["1234.5"; 6]));
    let products = [product("A", &wide), product("B", &wide), product("C", "")];
    let printed = book("{ columns = 3, gap = 0 }", "", &products.concat()).print();
    assert_eq!(Vec::from_iter(tiles(&printed, 0).iter().map(|tile| tile.width)), [21_000, 21_000, 14_000]);
}

#[test]
fn the_cross_references_after_a_grid_are_evenly_spaced() {
    let reference = |name: &str| format!("<XRef target='A'><Name>{name}</Name><See>A</See></XRef>");
    let content = [product("A", ""), reference("X"), reference("Y"), product("B", ""), reference("Z")];
    let printed = book("{ columns = 3 }", "", &content.concat()).print();
    let [x, y, z] = ["X", "Y", "Z"].map(|name| printed.one(name).middle);
    assert!(((z - y) - (y - x)).abs() < 0.1, "{x} {y} {z}");
}

#[test]
fn a_tile_that_is_too_tall_for_the_room_under_an_opener_lets_the_next_go_first() {
    let products: String = (1..=7).map(|at| product(&format!("P{at}"), "")).collect();
    let style = "Section.opener = 'o'\n'#P2'.span = { columns = 2, rows = 2 }\n\
                 [layouts.o]\nareas = ['name']\nheight = '65%'";
    let printed = book("{ columns = 3 }", style, &format!("<Name>Title</Name>{products}")).print();
    assert_eq!(Vec::from_iter((1..=7).map(|at| printed.one(&format!("P{at}")).page)), [1, 2, 1, 1, 2, 2, 2]);
}

#[test]
fn a_short_table_stands_beside_a_picture_and_a_long_one_under_it() {
    for (rows, is_under) in [(2, false), (20, true)] {
        let printed = book("'none'", "", &product("A", &table(1, &row(&["cell"]).repeat(rows)))).print();
        let picture = Shapes::of(&printed.pages[0].frame).pictures[0];
        // The head of a long table prints again in the second column.
        let head = printed.all("Head0").into_iter().min_by_key(|word| printed.column(word)).unwrap();
        assert_eq!(head.middle * 100.0 > picture.bottom().into(), is_under, "{rows} rows");
    }
}
