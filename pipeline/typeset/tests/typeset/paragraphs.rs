//! Justified text, each language's breaks, capitals, letter spacing and badges.

use galley_frame::geometry::Rect;
use galley_frame::{FrameItem, Path, Shape};

use crate::book::{Book, SMALL, field, package, substance};
use crate::reader::Printed;

const PROSE: &str = "Our laboratory glassware withstands considerable temperature differences, and every individual \
    measuring cylinder is calibrated at the factory before it is packed. Interchangeable components simplify \
    maintenance, so a broken stopper or a worn seal need not put an entire apparatus out of use for long.";

/// A book of one column that is `width` points wide, and starts 30 points from the left.
fn column(language: &str, width: usize, content: &str, style: &str) -> Book {
    let size = format!("columns = 1\nsize = '{}pt x 900pt'", width + 60);
    let book = Book::new(&SMALL.replace("size = '300pt x 280pt'", &size), "");
    book.catalog(language, content);
    book.style(style);
    book
}

/// The lines of `text` after leads of many lengths, so that a line ends near each of its words.
fn at_every_offset(language: &str, text: &str, align: &str) -> Vec<String> {
    let fields: String = (1..24).map(|count| field(&format!("{} {text}", "1".repeat(count)))).collect();
    column(language, 110, &fields, &format!("field.text.align = '{align}'")).typeset().editions[0].lines()
}

fn boxes(printed: &Printed) -> Vec<Rect> {
    let mut found = Vec::new();
    printed.pages[0].frame.walk(&mut |at, item| {
        if let FrameItem::Path(Path { shape: Shape::Rounded { width, height, .. }, .. }) = *item {
            found.push(Rect { left: at.dx, top: at.dy, width, height });
        }
    });
    found
}

#[test]
fn justified_text_has_even_spaces_and_no_ladders_at_any_width() {
    for width in (130..260).step_by(9) {
        let printed = column("en", width, &field(PROSE), "field.text.align = 'justify'").print();
        let lines = printed.lines();
        assert_eq!(lines.join("\n").replace("-\n", "").replace('\n', " "), PROSE);
        assert!(!lines.windows(3).any(|run| run.iter().all(|line| line.ends_with('-'))), "{lines:#?}");
        let rows: Vec<_> = printed.words.chunk_by(|a, b| a.middle == b.middle).collect();
        for row in &rows[..rows.len() - 1] {
            assert!((row[row.len() - 1].right - (30 + width) as f64).abs() < 0.4, "{width}: {lines:#?}");
            assert!(
                row.windows(2).all(|pair| (1.4..8.0).contains(&(pair[1].left - pair[0].right))),
                "{row:?}"
            );
        }
    }
}

#[test]
fn a_justified_line_gives_up_a_word_to_spare_the_next_line() {
    let text = "We do it in a day or so if it is an M8 DIN1234567890123 DIN12345678901234567 and more";
    let lines =
        |align| column("en", 134, &field(text), &format!("field.text.align = '{align}'")).print().lines();
    assert_eq!(lines("start")[..2], ["We do it in a day or so if it is an M8", "DIN1234567890123"]);
    assert!(lines("justify")[1].ends_with("M8 DIN1234567890123"), "{:?}", lines("justify"));
}

#[test]
fn justified_text_keeps_its_line_breaks_and_cuts_what_is_wider_than_a_line() {
    let long = "0123456789".repeat(8);
    let printed =
        column("en", 110, &field(&format!("one<br/>two {long} three")), "field.text.align = 'justify'")
            .print();
    assert_eq!(printed.lines()[0], "one");
    assert_eq!(printed.lines()[1..].concat().replace(' ', ""), format!("two{long}three"));
    printed.assert_in_columns();
}

#[test]
fn quantities_stay_whole() {
    for align in ["start", "justify"] {
        let lines =
            at_every_offset("en", "Hose of 1 1/2\" for 250 ml, at 10 m/s and ≥ 99 % or 5 mg/mL", align);
        for whole in ["1 1/2\"", "250 ml", "10 m/s", "≥ 99 %", "5 mg/mL"] {
            assert_eq!(lines.iter().filter(|line| line.contains(whole)).count(), 23, "{whole}: {lines:#?}");
        }
    }
}

#[test]
fn polish_keeps_a_lone_letter_with_its_word_and_repeats_a_hyphen() {
    for align in ["start", "justify"] {
        let text = at_every_offset("pl", "Taśma biało-czerwona w rolce z klejem i folią o długości", align)
            .join("\n");
        assert!(["w", "z", "i", "o"].iter().all(|letter| !text.contains(&format!(" {letter}\n"))), "{text}");
        assert!(text.contains("biało-\n-czer") && !text.contains("biało-\nczer"), "{text}");
    }
    assert!(
        at_every_offset("de", "Band rot-weiß w Rolle", "start").iter().all(|line| !line.starts_with('-'))
    );
}

#[test]
fn korean_breaks_between_words() {
    let text = "스테인리스강으로 만들어진 육각볼트는 실외에서도";
    // Without a Korean font, each syllable prints as a box.
    let lengths = |lines: Vec<String>| {
        let words = lines.iter().flat_map(|line| line.split(' ')).filter(|word| !word.starts_with('1'));
        Vec::from_iter(words.map(|word| word.chars().count()))
    };
    assert_eq!(lengths(at_every_offset("ko", text, "start")), [8, 4, 5, 5].repeat(23));
}

#[test]
fn capitals_leave_units_formulas_and_skus_alone() {
    let content = field("ışık için 5 mW, <i>maße</i> Na<sub>2</sub>Co") + &package("abcdef", "büyük");
    let printed = column("tr", 300, &content, "element.Catalog.capitals = true").print();
    for word in ["IŞIK", "İÇİN", "mW,", "MASSE", "Na", "Co", "abcdef", "BÜYÜK"] {
        printed.one(word);
    }
}

#[test]
fn letter_spacing_goes_between_letters() {
    let width = |style| {
        let word = column("en", 300, &field("HHHHH"), style).print().one("HHHHH").clone();
        (word.right - word.left, word.right)
    };
    let (plain, spaced) = (width(""), width("field.text = { letter_spacing = '0.8pt', align = 'end' }"));
    assert!(
        (spaced.0 - plain.0 - 3.2).abs() < 0.05 && (spaced.1 - 330.0).abs() < 0.05,
        "{plain:?} {spaced:?}"
    );
}

#[test]
#[ignore = "needs Noto's core fonts"]
fn joined_letters_are_not_spaced() {
    let words = |style| column("ar", 300, &field("كتب"), style).with_system_fonts().print().words;
    assert_eq!(words(""), words("field.text.letter_spacing = '0.2em'"));
}

#[test]
fn an_element_that_runs_in_with_a_background_is_a_badge() {
    let style = "[field.badge]\ndisplay = 'run-in'\ncolor = 'white'\nbackground = 'accent'\npadding = '4pt'\n\
        radius = '2pt'\n[field.text]\ndisplay = 'run-in'";
    for lead in 1..20 {
        let content =
            field(&"1".repeat(lead)) + "<Field name='badge'>NEW <b>IN</b></Field>" + &field("after");
        let printed = column("en", 110, &substance("Tote", &content), style).print();
        let [area] = boxes(&printed)[..] else { panic!("{:?}", printed.lines()) };
        let [left, right, top, bottom] =
            [area.left, area.right(), area.top, area.bottom()].map(|length| f64::from(length) / 100.0);
        let (first, last) = (printed.one("NEW"), printed.one("IN"));
        assert!((first.left - left - 4.0).abs() < 0.1 && (right - last.right - 4.0).abs() < 0.1);
        assert!((top..bottom).contains(&first.middle) && right <= 140.0);
        let after = printed.one("after");
        assert!(after.left > right || after.middle > bottom);
    }
}

#[test]
#[ignore = "needs Noto's core fonts"]
fn badges_follow_one_another_from_the_right_in_one_piece() {
    let style = "field.badge = { display = 'run-in', background = 'tint', radius = '2pt' }";
    let content = substance("a", "<Field name='badge'>חדש 24</Field><Field name='badge'>Sale</Field>");
    let printed = column("he", 200, &content, style).with_system_fonts().print();
    assert_eq!(printed.lines()[1], "Sale 24 שדח");
    assert_eq!(boxes(&printed).len(), 2);
}

#[test]
fn a_reference_with_the_name_of_its_target_has_only_the_page() {
    let content =
        substance("Alanine", "") + "<XRef target='Alanine'><Name>Alanine</Name><See>Alanine</See></XRef>";
    assert_eq!(column("en", 200, &content, "").print().lines(), ["Alanine", "Alanine 1"]);
}

#[test]
fn an_index_joins_pages_in_a_row() {
    let names = ["Clamp", "Clamp", "Clamp", "Saw", "Saw", "Clamp", "Saw"];
    let listing = |(at, name)| {
        format!("<SubstanceListing id='p{at}' item='p{at}'><Name>{name}</Name></SubstanceListing>")
    };
    let content = "<Index name='n' type='name'/>".to_owned()
        + &names.iter().enumerate().map(listing).collect::<String>();
    let style = "[element]\nSubstanceListing.new_page = true\nIndex.columns = 1";
    let printed = column("en", 200, &content, style).print();
    let lines = printed.lines();
    assert!(lines.contains(&"Clamp 1–3, 6".into()) && lines.contains(&"Saw 4, 5, 7".into()), "{lines:?}");
}
