//! Page templates, openers, covers, inserts, floats and footnotes.

use galley_frame::geometry::Rect;
use image::ImageFormat;

use crate::book::{Book, SMALL, WIDE, field, lines, listing, package, price, row, substance, table};
use crate::images::picture;
use crate::reader::Printed;
use crate::shapes::Shapes;

fn section(name: &str, content: &str) -> String {
    listing("Section", name, content)
}

fn styled(page: &str, content: &str, style: &str) -> Book {
    let book = Book::new(page, content);
    book.write("images/p.png", picture(900, 600, ImageFormat::Png));
    book.style(style);
    book
}

fn margin_words(printed: &Printed, page: usize) -> String {
    Vec::from_iter(printed.margins.iter().filter(|word| word.page == page).map(|word| word.text.as_str()))
        .join(" ")
}

#[test]
fn a_section_has_the_columns_margins_colors_and_slots_of_its_template() {
    let style = "[pages.own]\ncolumns = 1\nmargin.inner = '80pt'\nbackground = 'tint'\naccent = '#008000'\n\
                 head = { center = '{chapter}' }\nfoot = { outer = '{folio}', inner = 'shop.example' }\n\
                 [element.'Section#B']\npage = 'own'\nnew_page = 'right'";
    let content = ["A", "B", "C"].map(|name| section(name, &substance(&format!("{name}1"), ""))).concat();
    let printed = styled(WIDE, &content, style).print();
    assert_eq!(["A1", "B1", "C1"].map(|name| printed.one(name).page), [1, 3, 4]);
    assert_eq!(printed.one("B1").left, 80.0);
    assert_eq!([2, 3].map(|page| margin_words(&printed, page)), ["", "B 3 shop.example"]);
    let paper = Rect { left: 0, top: 0, width: 54_000, height: 38_000 };
    assert_eq!(Shapes::of(&printed.pages[2].frame).fills, [(paper, [224, 240, 224])]);
}

#[test]
fn a_heading_goes_to_the_template_of_what_it_heads() {
    let content = section("A", &substance("A1", "")) + &section("B", &section("Inner", &substance("B1", "")));
    let printed = styled(WIDE, &content, "pages.own.columns = 1\nelement.'#Inner'.page = 'own'").print();
    assert_eq!(["A1", "B", "Inner", "B1"].map(|name| printed.one(name).page), [1, 2, 2, 2]);
}

const OPENER: &str = "[layouts.o]\nareas = ['picture']\nover = { fields = 'picture' }\nheight = 'HEIGHT'\n[element]\n\
    Section.opener = 'o'\n'o.picture'.bleed = true\n'o.picture/Image'.fit = 'fill'\n'o.fields'.valign = 'bottom'";

#[test]
fn an_opener_bleeds_on_either_side_and_has_text_over_its_picture() {
    let content = ["A", "B"]
        .map(|name| section(name, &format!("<Image file='p.png'/>{}", substance(&format!("{name}1"), ""))));
    let printed = styled(WIDE, &content.concat(), &OPENER.replace("HEIGHT", "50%")).print();
    for (page, name) in ["A", "B"].into_iter().enumerate() {
        assert_eq!(
            Shapes::of(&printed.pages[page].frame).pictures,
            [Rect { left: 0, top: 0, width: 54_000, height: 19_000 }]
        );
        let (title, first) = (printed.one(name), printed.one(&format!("{name}1")));
        assert!((150.0..190.0).contains(&title.middle) && first.middle > 190.0 && first.page == page + 1);
    }
    let whole = styled(WIDE, &content.concat(), &OPENER.replace("HEIGHT", "100%")).print();
    assert_eq!(["A", "A1", "B", "B1"].map(|name| whole.one(name).page), [1, 2, 3, 4]);
    assert_eq!(
        (Shapes::of(&whole.pages[0].frame).pictures[0].height, margin_words(&whole, 1)),
        (38_000, String::new())
    );
}

#[test]
fn a_covers_picture_stays_on_the_cover() {
    let mut book =
        styled(SMALL, &substance("A", ""), "element.'Cover//Image' = { width = '100%', height = '100%' }");
    let cover = section("Title", "<Figure id='f' item='f'><Image file='p.png'/></Figure>");
    book.front = Some(book.write("front.xml", format!("<Front><Cover>{cover}</Cover></Front>")));
    let printed = book.print();
    assert_eq!([0, 1].map(|page| Shapes::of(&printed.pages[page].frame).pictures.len()), [1, 0]);
}

#[test]
fn an_insert_takes_a_whole_page_and_leaves_no_heading_alone() {
    let insert = |id: &str| format!("<Insert id='{id}' item='{id}' file='p.png'/>");
    let content = section("A", &[substance("A1", ""), insert("i"), substance("A2", "")].concat())
        + &section("B", &(insert("j") + &substance("B1", "")));
    let book = styled(WIDE, &content, "");
    let printed = book.print();
    assert_eq!(["A1", "A2", "B", "B1"].map(|name| printed.one(name).page), [1, 3, 5, 5]);
    for page in [1, 3] {
        assert_eq!(
            Shapes::of(&printed.pages[page].frame).pictures,
            [Rect { left: 0, top: 0, width: 54_000, height: 38_000 }]
        );
        assert_eq!(margin_words(&printed, page + 1), "");
    }
    assert_eq!(book.lookup()["i"], 2);
    book.catalog("en", "<Insert id='i' item='i' file='absent.pdf'/>");
    assert_eq!(book.errors()[0].code, "insert-unusable");
}

#[test]
fn a_heading_and_a_picture_span_the_page_with_what_they_head() {
    let style = "[element]\n'Section/Image' = { columns = 1, height = '100%', ratio = '4:1', fit = 'fill' }\ntable.columns = 1";
    let group = listing("GroupListing", "G", &table(2, &row(&["a", "b"])));
    let printed =
        styled(WIDE, &section("All", &section("S", &format!("<Image file='p.png'/>{group}"))), style).print();
    let shapes = Shapes::of(&printed.pages[0].frame);
    assert_eq!(shapes.pictures[0].width, 48_000);
    assert!(shapes.fills.iter().filter(|(area, _)| area.height > 300).all(|(area, _)| area.width == 48_000));
}

#[test]
fn a_wide_figure_that_does_not_fit_floats_and_leaves_no_gap() {
    let figure = "<Figure id='f' item='f'><Image file='p.png'/></Figure>";
    let content = [substance("A", &lines("a", 30)), figure.into(), substance("B", &lines("b", 40))].concat();
    let lowest = |printed: &Printed| {
        printed.words.iter().filter(|it| it.page == 1).map(|it| it.middle).fold(0.0, f64::max)
    };
    let style = "[element]\nFigure = { columns = 1 }\n'Figure/Image'.height = '60%'";
    let printed = styled(WIDE, &content, style).print();
    assert_eq!(Shapes::of(&printed.pages[1].frame).pictures[0].top, 4000);
    assert!(lowest(&printed) > 320.0 && printed.one("b0").page == 1);
    assert!(printed.all("(continued)").iter().any(|it| it.page == 2 && it.left < 270.0 && it.middle > 220.0));
    let pinned = styled(WIDE, &content, &style.replace("columns = 1", "columns = 1, float = false")).print();
    assert!(lowest(&pinned) < 220.0 && pinned.one("b0").page == 2);
}

#[test]
fn a_float_comes_between_two_listings_where_that_leaves_little_empty() {
    let figure = "<Figure id='f' item='f'><Image file='p.png'/></Figure>";
    let style = "[element]\nFigure = { columns = 1 }\n'Figure/Image'.height = '60%'";
    for before in 26..34 {
        let later = ["B", "C", "D", "E"].map(|name| substance(name, &lines(&name.to_lowercase(), 10)));
        let content = substance("A", &lines("a", before)) + figure + &later.concat();
        let printed = styled(WIDE, &content, style).print();
        assert_eq!(printed.one("b0").page, 1);
        for name in ["b", "c", "d", "e"].into_iter().filter(|it| printed.one(&format!("{it}0")).page == 1) {
            assert_eq!(printed.one(&format!("{name}9")).page, 1, "{name} after {before} lines");
        }
    }
}

#[test]
fn equal_notes_on_a_page_share_a_mark_and_each_page_counts_from_one() {
    let called = |word: &str, note: &str| field(&format!("{word}<Note>{note}</Note>"));
    let content = [
        substance("A", &(called("p", "Dry") + &called("q", "Cold") + &called("r", "Dry"))),
        substance("B", &lines("b", 40)),
        substance("C", &called("s", "Cold")),
    ];
    let printed = styled(SMALL, &content.concat(), "").print();
    let mark_by = |word: &str, page: usize| {
        let word = printed.all(word).into_iter().find(|it| it.page == page).unwrap();
        let marks = printed.words.iter().filter(|it| it.page == page && it.text.ends_with(')'));
        marks.min_by_key(|it| (it.middle - word.middle).abs() as i32).unwrap().text.as_str()
    };
    assert_eq!(["p", "q", "r", "Dry", "Cold"].map(|word| mark_by(word, 1)), ["1)", "2)", "1)", "1)", "2)"]);
    assert_eq!(["s", "Cold"].map(|word| mark_by(word, 2)), ["1)", "1)"]);
    let top = printed.one("Dry").middle;
    assert!(
        printed
            .words
            .iter()
            .filter(|it| it.page == 1 && it.text.starts_with('b'))
            .all(|it| it.middle < top - 8.0)
    );
}

#[test]
fn a_tables_notes_stand_under_it() {
    let rows = row(&["x<Note>Dry</Note>", "y<Note>Cold</Note>"]) + &row(&["z<Note>Dry</Note>", ""]);
    let printed = styled(WIDE, &(substance("A", &table(2, &rows)) + &substance("B", "")), "").print();
    assert_eq!([printed.all("a)").len(), printed.all("b)").len()], [3, 2]);
    assert!(
        printed.one("z").middle < printed.one("Dry").middle && printed.one("Cold").middle < 140.0,
        "{:?}",
        printed.lines()
    );
}

#[test]
fn a_margin_names_a_chapter_once_where_it_is_the_section_too() {
    let content = section("A", &substance("A1", "")) + &section("B", &section("Inner", &substance("B1", "")));
    let style = "[pages.default]\nhead = 'none'\nthumb_tabs = false\n\
                 foot = { inner = '{chapter}', outer = '{section}' }\n[element]\n'#B'.new_page = true";
    let printed = styled(WIDE, &content, style).print();
    assert_eq!(margin_words(&printed, 1), "A");
    assert_eq!(["B", "Inner"].map(|name| margin_words(&printed, 2).matches(name).count()), [1, 1]);
}

#[test]
fn the_space_before_the_footer_lowers_the_foot() {
    let folio = |style: &str| {
        let printed = styled(&format!("{WIDE}\nfont_size = '5pt'"), &substance("A", ""), style).print();
        printed.margins.iter().find(|word| word.text == "1").unwrap().middle
    };
    assert!((folio("element.Footer.space_before = '4pt'") - folio("") - 4.0).abs() < 0.01);
}

#[test]
fn the_band_of_a_title_page_takes_the_room_that_is_left() {
    let printed = Book::new("size = '400pt x 600pt'", &section("Book", &substance("A", ""))).print();
    assert_eq!(Shapes::of(&printed.pages[0].frame).fills[0].0.height, 40_800);
}

#[test]
fn a_heading_and_its_introduction_stay_with_the_first_listing() {
    for count in 10..28 {
        let content = section("A", &substance("A1", &lines("a", count)))
            + &section("B", &(field("introduction") + &substance("B1", &lines("b", 3))));
        let printed = styled(&format!("{WIDE}\ncolumns = 1"), &content, "").print();
        assert_eq!(printed.one("B").page, printed.one("B1").page, "after {count} lines");
    }
}

#[test]
fn a_long_table_has_its_notes_on_each_page_that_calls_them() {
    let rows: String = (0..60)
        .map(|it| row(&[&format!("r{it}"), if it == 2 { "x<Note>Dry</Note>" } else { "x" }]))
        .collect();
    let head = format!("<thead>{}</thead><tbody>", row(&["No.", "Load<Note>Breaking</Note>"]));
    let printed = styled(SMALL, &substance("A", &table(2, &rows).replace("<tbody>", &head)), "").print();
    let last = printed.one("r59").page;
    assert!(last > 1 && printed.all("a)").is_empty());
    assert_eq!(Vec::from_iter(printed.all("Breaking").iter().map(|it| it.page)), Vec::from_iter(1..=last));
    assert_eq!(printed.one("Dry").page, printed.one("r2").page);
}

#[test]
fn a_title_with_a_long_word_shrinks_within_its_opener() {
    let style =
        "[layouts.o]\nareas = ['name picture']\n[element]\nSection.opener = 'o'\n'o.name/Name'.size = '400%'";
    let content =
        section("Desinfektionsmittelspender", &("<Image file='p.png'/>".to_owned() + &substance("A", "")));
    let printed = styled(WIDE, &content, style).print();
    let (title, picture) =
        (printed.one("Desinfektionsmittelspender"), Shapes::of(&printed.pages[0].frame).pictures[0]);
    assert!(
        title.right * 100.0 <= f64::from(picture.left) + 1.0 && title.right - title.left > 200.0,
        "{title:?}"
    );
    assert!(title.middle * 100.0 < f64::from(picture.bottom()));
}

#[test]
fn an_area_that_is_laid_over_others_covers_no_text() {
    let fields = ["warning", "badge", "text"].map(|it| format!("<Field name='{it}'>{it}</Field>")).concat();
    let content = substance("A", &format!("<Image file='p.png'/>{fields}"));
    for over in ["warning = 'picture', badge = 'picture'", "warning = 'fields', badge = 'fields'"] {
        for vertical in ["top", "middle", "bottom"] {
            let style = format!(
                "[layouts.card]\nareas = ['picture name', 'picture fields']\nover = {{ {over} }}\n\
                 [element]\nSubstanceListing.layout = 'card'\n'card.badge'.valign = '{vertical}'"
            );
            let printed = styled(WIDE, &content, &style).print();
            printed.assert_clean();
            assert!((printed.one("warning").middle - printed.one("badge").middle).abs() > 8.0);
        }
    }
}

#[test]
fn a_name_that_is_too_wide_for_its_area_stands_above_the_areas() {
    let style = "[layouts.card]\nareas = ['picture name', 'picture fields']\ncolumns = ['70%', '1fr']\n\
                 [element]\nSubstanceListing.layout = 'card'";
    let content = substance("Trockenbeerenauslese", &("<Image file='p.png'/>".to_owned() + &field("dry")));
    let printed = styled(SMALL, &content, style).print();
    assert!(printed.one("Trockenbeerenauslese").middle < printed.one("dry").middle);
}

#[test]
fn own_words_in_a_margin_print_whole_or_stop_the_build() {
    let book = |words: &str| {
        styled(
            SMALL,
            &substance("A", ""),
            &format!("[pages.default]\nfoot = {{ inner = '{words}', center = '', outer = '{{folio}}' }}"),
        )
    };
    let words = "Offer ends on 31 March 2027, and the least order is 50 EUR without tax";
    assert!(margin_words(&book(words).print(), 1).contains(words));
    assert_eq!(book(&words.repeat(2)).errors()[0].code, "page-geometry");
}

#[test]
fn a_price_in_the_color_of_its_page_and_a_mistyped_theme_get_warnings() {
    let mut book =
        styled(WIDE, &substance("A", &package("A1", "")), "[pages.default]\nbackground = '#000000'");
    book.set_prices(0, &price("A1", "$1"));
    assert!(book.typeset().warnings.iter().any(|it| it.code == "proof-no-contrast"));

    let book = Book::new(&format!("theme = 'house'\n{WIDE}"), &substance("A", ""));
    book.write("styles/themes/house.toml", "[element]\nProductListng.bold = true\n'[unused]'.bold = true");
    let found = galley_typeset::check(book.folder(), &book.page);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.place.to_string())), ["styles/themes/house.toml:2"]);
}

#[test]
fn rows_that_a_tile_spans_leave_room_for_their_notes() {
    let style = "[element]\nCatalog.grid = { columns = 2, rows = 2 }\n'#A'.span = { columns = 1, rows = 2 }";
    for count in 5..12 {
        let text = |stem: &str| lines(stem, count) + &field(&format!("x<Note>{stem}</Note>"));
        let content = substance("A", "") + &substance("B", &text("b")) + &substance("C", &text("c"));
        let printed = styled(SMALL, &content, style).print();
        assert_eq!(printed.one("c").page, printed.one("c0").page);
    }
}

#[test]
fn the_title_of_the_settings_stands_in_the_foot() {
    let printed = Book::new(&format!("title = 'Nordwand'\n{WIDE}"), &substance("A", "")).print();
    assert_eq!(printed.margin(1, false), "Nordwand 1");
}
