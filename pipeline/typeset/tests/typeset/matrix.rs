//! A matrix of variants, and the prices that it shares.

use std::collections::HashMap;

use fastrand::Rng;

use crate::book::{Book, Frames, WIDE, package, price, substance};
use crate::reader::{Printed, Word};

const COLORS: [&str; 3] = ["Black", "Gray", "Red"];
const SIZES: [&str; 3] = ["S", "M", "XL"];

fn sku(color: &str, size: &str) -> String {
    format!("H1-{size}-{color}")
}

/// A matrix of every color and size. `prices` has a text for each edition, with a character for each cell, row by
/// row: a digit for that many dollars, or `r` for a restricted SKU.
fn matrix(attributes: &str, prices: &[&str]) -> Book {
    let row = |color| {
        let cells = SIZES.map(|size| format!("<entry>{}</entry>", package(&sku(color, size), "")));
        format!("<row><entry>{color}</entry>{}</row>", cells.concat())
    };
    let table = format!(
        "<table role='matrix' {attributes}><tgroup cols='4'><colspec/>{}<thead><row><entry/>{}</row></thead>\
         <tbody>{}</tbody></tgroup></table>",
        "<colspec role='variants' align='center'/>".repeat(3),
        SIZES.map(|size| format!("<entry>{size}</entry>")).concat(),
        COLORS.map(row).concat()
    );
    let mut book = Book::new(WIDE, &substance("Hoodie", &table));
    for (edition, cells) in prices.iter().enumerate() {
        let each = variants().zip(cells.chars()).map(|((color, size), cell)| match cell {
            'r' => format!("<Price sku='{}' status='restricted'>unsold</Price>", sku(color, size)),
            digit => price(&sku(color, size), &format!("${digit}")),
        });
        book.set_prices(edition, &each.collect::<String>());
    }
    book
}

fn variants() -> impl Iterator<Item = (&'static str, &'static str)> {
    COLORS.into_iter().flat_map(|color| SIZES.map(|size| (color, size)))
}

/// The lines of each edition after the listing's name, with `|` between them.
fn printed(attributes: &str, prices: &[&str]) -> Vec<String> {
    let editions = matrix(attributes, prices).typeset().editions;
    editions.iter().for_each(Printed::assert_in_columns);
    editions.iter().map(|edition| edition.lines()[1..].join("|")).collect()
}

const IMPLIED: &str = "stem='H1' skus='implied'";

#[test]
fn one_price_prints_once_and_a_restricted_variant_has_no_mark() {
    assert_eq!(
        printed(IMPLIED, &["555555555", "r77777rr7", "rrrrrrrrr"]),
        [
            "H1 $5|S M XL|Black • • •|Gray • • •|Red • • •",
            "H1 $7|S M XL|Black • •|Gray • • •|Red •",
            "H1 unsold|S M XL|Black|Gray|Red"
        ]
    );
}

#[test]
fn prices_that_differ_in_any_edition_print_by_column_row_letter_or_cell() {
    let marks = "S M XL|Black • • •|Gray • • •|Red • • •";
    for (other, expected) in [
        ("556556556", format!("H1 S · M $1|H1 XL $1|{marks}")),
        ("555666555", format!("H1 Black · Red $1|H1 Gray $1|{marks}")),
        ("555565555", "H1 A $1|H1 B $1|S M XL|Black A A A|Gray A B A|Red A A A".into()),
        ("123456789", "H1|S M XL|Black $1 $1 $1|Gray $1 $1 $1|Red $1 $1 $1".into()),
    ] {
        assert_eq!(printed(IMPLIED, &["111111111", other])[0], expected);
    }
}

#[test]
fn skus_that_do_not_follow_from_the_heads_print_their_ends() {
    let ends = printed("stem='H1-' skus='ends'", &["55555555r"]).remove(0);
    assert!(ends.starts_with("H1-… $5|") && ends.ends_with("|Red …S-Red …M-Red"), "{ends}");
    let priced = printed("stem='H1-' skus='ends'", &["555555556"]).remove(0);
    assert!(
        priced.starts_with("H1-…|") && priced.ends_with("|Red …S-Red $5 …M-Red $5 …XL-Red $6"),
        "{priced}"
    );
}

#[test]
fn a_saved_layout_serves_only_while_the_variants_share_their_prices_alike() {
    let book = matrix(IMPLIED, &["555555555"]);
    let layout = book.open(|book| book.lay_out(&mut Frames::default(), &|_| ())).unwrap();
    for (prices, is_kept) in
        [("777777777", true), ("7777r7777", true), ("777767777", false), ("r77777777", false)]
    {
        book.write("prices.0.xml", matrix(IMPLIED, &[prices]).read("prices.0.xml"));
        assert_eq!(book.open(|book| Ok(book.restore(&layout))).unwrap(), is_kept, "{prices}");
    }
}

/// Finds a variant's price as a buyer would, from its cell and the lines above the matrix.
fn read_price(printed: &Printed, color: &str, size: &str) -> Option<String> {
    let lowest = |text| printed.all(text).into_iter().max_by(|a, b| a.middle.total_cmp(&b.middle)).unwrap();
    let (row, column) = (lowest(color), lowest(size));
    let is_cell = |word: &&Word| {
        (word.middle - row.middle).abs() < 3.0
            && (word.left + word.right - column.left - column.right).abs() < 50.0
    };
    let cell = &printed.words.iter().find(is_cell)?.text;
    if cell.starts_with('$') || cell == "unsold" {
        return Some(cell.clone()).filter(|it| it != "unsold");
    }
    let mut by_label = HashMap::new();
    for line in printed.lines().iter().filter_map(|line| line.strip_prefix("H1")) {
        let (labels, price) = line.rsplit_once(' ').unwrap();
        by_label.extend(labels.split('·').map(|label| (label.trim().to_owned(), price.to_owned())));
    }
    Some(["", cell, size, color].iter().find_map(|label| by_label.get(*label)).unwrap().clone())
}

#[test]
fn a_buyer_reads_the_right_price_for_every_variant_in_every_edition() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let (pattern, restricted) = (rng.u8(..5), rng.u8(..3));
        let mut edition = || {
            let amounts = [(); 9].map(|()| rng.char('1'..=if pattern == 4 { '9' } else { '2' }));
            let amount = |cell: usize| amounts[[0, cell % 3, cell / 3, cell, cell][usize::from(pattern)]];
            (0..9).map(|cell| if rng.u8(..8) < restricted { 'r' } else { amount(cell) }).collect::<String>()
        };
        let prices = [edition(), edition()];
        let editions = matrix(IMPLIED, &[&prices[0], &prices[1]]).typeset().editions;
        for (printed, cells) in editions.iter().zip(&prices) {
            for ((color, size), cell) in variants().zip(cells.chars()) {
                let expected = (cell != 'r').then(|| format!("${cell}"));
                assert_eq!(read_price(printed, color, size), expected, "{color} {size} of {prices:?}");
            }
        }
    }
}

#[test]
fn the_pattern_of_the_skus_prints_once() {
    let lines = printed(&format!("{IMPLIED} pattern='-[Size]-[Color]'"), &["556556556"]).remove(0);
    assert!(lines.starts_with("H1-[Size]-[Color] S · M $5|H1 XL $6|"), "{lines}");
}
