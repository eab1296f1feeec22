//! Seeded random templates, grids, layouts, openers, notes and floats: all prints, apart, and within its area.

use std::collections::BTreeMap;

use galley_frame::geometry::Rect;
use image::ImageFormat;

use crate::book::{Book, package, price, table};
use crate::images::picture;
use crate::reader::{Printed, Word};
use crate::shapes::{Shapes, common};

const PAGE: &str = "size = '480pt x 620pt'\ntitle_page = false\ncontents = false\nthumb_tabs = false\n";
/// No template has a margin of less than this many points.
const LEAST_MARGIN: f64 = 40.0;
const AREAS: [&str; 7] = [
    "['picture', 'name', 'fields', 'variants', 'price']",
    "['picture name', 'picture fields', 'picture price', 'variants variants']",
    "['name name', 'fields picture', 'price picture']",
    "['picture picture', 'name price', 'fields fields']",
    "['name . picture', 'hazard fields picture']",
    "['picture']",
    "['fields picture', 'variants price']",
];

/// A random book, and what has to be found in it.
struct Design {
    random: fastrand::Rng,
    prices: String,
    /// Each word that must print exactly once, with the listing that it belongs to.
    words: Vec<(String, usize)>,
    /// The text of each note, after the word that calls it.
    notes: Vec<(String, String)>,
    listings: usize,
}

impl Design {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Mostly few, and now and then many.
    fn count(&mut self, usual: usize, most: usize) -> usize {
        let limit = if self.random.u8(..14) == 0 { most } else { usual };
        self.random.usize(..=limit)
    }

    fn word(&mut self, prefix: &str) -> String {
        self.words.push((format!("{prefix}{}", self.words.len()), self.listings));
        self.words[self.words.len() - 1].0.clone()
    }

    fn text(&mut self, most: usize) -> String {
        let mut text = self.word("T");
        if self.random.u8(..9) == 0 {
            let note = format!("N{}", self.random.u8(..6));
            self.notes.push((text.clone(), note.clone()));
            text += &format!(
                " here<Note>{note}{}</Note>",
                " and so on".repeat(note.as_bytes()[1] as usize % 3 * 9)
            );
        }
        (0..self.count(8, most))
            .for_each(|_| text += self.pick(&[" a", " warm", " <b>woven</b>", " of", " lasting"]));
        text
    }

    fn pictures(&mut self, usual: usize, most: usize) -> String {
        let files = ["wide.png", "tall.png", "square.png"];
        (0..self.count(usual, most)).map(|_| format!("<Image file='{}'/>", self.pick(&files))).collect()
    }

    fn package(&mut self) -> String {
        let (sku, amount) = (self.word("S"), self.word("$"));
        self.prices += &price(&sku, &amount);
        package(&sku, self.pick(&["", "1 kg"]))
    }

    fn listing(&mut self) -> String {
        self.listings += 1;
        let id = format!("L{}", self.listings);
        let mut content =
            format!("<Name>Item {}</Name>", self.pick(&["", "of a much longer name than most"]));
        content += &format!("<Fact type='kind' value='{}'/>", self.random.u8(..9));
        content += &self.pictures(1, 7);
        if self.random.u8(..4) == 0 {
            content += &format!("<Field name='badge'>{}</Field>", self.word("B"));
        }
        (0..self.count(2, 5))
            .for_each(|_| content += &format!("<Field name='text'>{}</Field>", self.text(400)));
        if self.random.bool() {
            content += &format!("<?required hazard?><Field name='hazard'>{}</Field>", self.word("H"));
        }
        (0..self.count(2, 12)).for_each(|_| content += &self.package());
        if self.random.u8(..6) == 0 {
            let columns = self.count(2, 8) + 1;
            let row = |design: &mut Self| {
                let cells: String =
                    (0..columns).map(|_| format!("<entry>{}</entry>", design.word("C"))).collect();
                format!("<row>{cells}</row>")
            };
            let rows: String = (0..=self.count(4, 70)).map(|_| row(self)).collect();
            content += &table(columns, &rows);
        }
        let name = self.pick(&["ProductListing", "ProductListing", "SubstanceListing", "Figure"]);
        format!("<{name} id='{id}' item='{id}'>{content}</{name}>\n")
    }

    fn section(&mut self, number: usize) -> String {
        self.listings += 1;
        let head = format!(
            "<Name>Chapter</Name>{}<Field name='text'>{}</Field>",
            self.pictures(1, 2),
            self.text(500)
        );
        let listings: String = (0..self.count(9, 45)).map(|_| self.listing()).collect();
        format!("<Section id='c{number}' item='c{number}'>{head}{listings}</Section>\n")
    }

    fn layout(&mut self, name: &str, is_opener: bool) -> String {
        let areas = self.pick(&AREAS);
        let (rows, columns) = (areas.split(',').count(), areas.split(',').next().unwrap().split(' ').count());
        let mut tracks =
            |count, choices: &[&str]| Vec::from_iter((0..count).map(|_| self.pick(choices))).join(" ");
        let (columns, rows) = (
            tracks(columns, &["1fr", "2fr", "auto", "30%", "70pt"]),
            tracks(rows, &["auto", "auto", "1fr", "40pt"]),
        );
        let height = if is_opener { self.pick(&["", "height = '100%'", "height = '35%'"]) } else { "" };
        let gap = self.pick(&["0", "3pt", "1em"]);
        format!(
            "[layouts.{name}]\nareas = {areas}\ncolumns = '{columns}'\nrows = '{rows}'\ngap = '{gap}'\n{height}\n\
             over = {{ badge = 'picture' }}\n"
        )
    }

    fn style(&mut self) -> String {
        let mut style = String::new();
        for name in ["default", "a", "b"] {
            let [top, bottom, inner, outer] = [(); 4].map(|()| self.random.u8(LEAST_MARGIN as u8..70));
            style += &format!(
                "[pages.{name}]\ncolumns = {}\nhead = 'none'\nfoot = 'none'\nbackground = '{}'\n\
                 margin = {{ top = '{top}pt', bottom = '{bottom}pt', inner = '{inner}pt', outer = '{outer}pt' }}\n",
                self.random.u8(1..=3),
                self.pick(&["none", "tint"])
            );
        }
        style +=
            &[self.layout("tile", false), self.layout("other", false), self.layout("opener", true)].concat();
        style += "[element]\n'opener.picture' = { bleed = true }\nContinued = { display = 'none' }\n";
        style += &format!(
            "Image = {{ fit = '{}', side = '{}' }}\n",
            self.pick(&["fill", "contain", "own"]),
            self.pick(&["start", "end"])
        );
        style += &format!(
            "'ProductListing, SubstanceListing, Figure' = {{ border = '0.5pt', padding = '{}', radius = '{}' }}\n",
            self.pick(&["2pt", "5pt"]),
            self.pick(&["0", "4pt"])
        );
        for kind in 0..4 {
            let (across, down) = (self.random.u8(1..=3), self.random.u8(1..=3));
            let span = format!("span = {{ columns = {across}, rows = {down} }}");
            style += &format!(
                "'[kind=\"{kind}\"]' = {{ {} }}\n",
                self.pick(&[&span, &span, "layout = 'other'", "columns = 1"])
            );
        }
        for section in 0..4 {
            let rows = self.pick(&["", "", ", rows = 2", ", rows = 3", ", rows = 5"]);
            let grid = format!("grid = {{ columns = {}{rows} }}", self.random.u8(1..=4));
            style += &format!(
                "'Section#c{section}' = {{ page = '{}', new_page = {}, opener = '{}', {} }}\n",
                self.pick(&["default", "a", "b"]),
                self.pick(&["false", "false", "true", "'right'"]),
                self.pick(&["none", "opener"]),
                self.pick(&[&grid, &grid, "grid = 'none'"]),
            );
        }
        style
    }
}

/// Whether two rectangles share more than rounding could account for.
fn overlap(a: Rect, b: Rect) -> bool {
    common(a, b).width > 5 && common(a, b).height > 5
}

fn is_within(inner: Rect, outer: Rect) -> bool {
    common(inner, outer).width >= inner.width - 5 && common(inner, outer).height >= inner.height - 5
}

/// The box of a word's letters, without the room that the font leaves above and below them.
fn letters(word: &Word) -> Rect {
    let [left, right, top, height] =
        [word.left, word.right, word.middle - word.height / 5.0, word.height * 0.45]
            .map(|it| (it * 100.0) as i32);
    Rect { left, top, width: right - left, height }
}

fn check_page(words: &[&Word], graphics: &Shapes, listing_of: &BTreeMap<&str, usize>) -> Result<(), String> {
    let paper = Rect { left: 0, top: 0, width: 48_000, height: 62_000 };
    let text_area = paper.inset((LEAST_MARGIN * 100.0) as i32);
    let Shapes { pictures, borders, .. } = graphics;
    let mut owners = BTreeMap::new();
    for (position, word) in words.iter().enumerate() {
        let own = letters(word);
        if !is_within(own, text_area) {
            return Err(format!("{word:?} is in the margin"));
        } else if let Some(other) = words[..position].iter().find(|other| overlap(letters(other), own)) {
            return Err(format!("{word:?} is over {other:?}"));
        } else if !word.text.starts_with('B') && pictures.iter().any(|picture| overlap(*picture, own)) {
            return Err(format!("{word:?} is over a picture"));
        } else if borders.iter().any(|border| overlap(*border, own) && !is_within(own, *border)) {
            return Err(format!("{word:?} crosses a border"));
        }
        let border = borders.iter().position(|border| is_within(own, *border));
        if let Some(listing) = listing_of.get(word.text.as_str())
            && *owners.entry(listing).or_insert(border) != border
        {
            return Err(format!("{word:?} is outside the box of its listing"));
        }
    }
    for all in [pictures, borders] {
        let is_over_another = |(at, own): (usize, &Rect)| all[..at].iter().any(|other| overlap(*own, *other));
        if all.iter().enumerate().any(is_over_another) || !all.iter().all(|own| is_within(*own, paper)) {
            return Err(format!("pictures or boxes overlap, or leave the page: {all:?}"));
        }
    }
    let crosses =
        |picture: &&Rect| borders.iter().any(|it| overlap(*it, **picture) && !is_within(**picture, *it));
    pictures.iter().find(crosses).map_or(Ok(()), |picture| Err(format!("{picture:?} crosses a border")))
}

fn check(design: &Design, printed: &Printed) -> Result<(), String> {
    let words = Vec::from_iter(printed.words.iter().chain(&printed.margins));
    let mut found = BTreeMap::<&str, Vec<&Word>>::new();
    words.iter().for_each(|word| found.entry(&word.text).or_default().push(word));
    for (word, _) in &design.words {
        let times = found.get(word.as_str()).map_or(0, Vec::len);
        if times != 1 {
            return Err(format!("{word} prints {times} times"));
        }
    }
    for (caller, note) in &design.notes {
        // The mark is a word after its caller, which may be the first of the next page.
        let page = found[caller.as_str()][0].page;
        if !found.get(note.as_str()).into_iter().flatten().any(|word| (page..=page + 1).contains(&word.page))
        {
            return Err(format!("{note} is not on the page of {caller}"));
        }
    }
    let listing_of = design.words.iter().map(|(word, listing)| (word.as_str(), *listing)).collect();
    for (number, page) in (1..).zip(&printed.pages) {
        let graphics = Shapes::of(&page.frame);
        let words = Vec::from_iter(words.iter().copied().filter(|word| word.page == number));
        check_page(&words, &graphics, &listing_of).map_err(|fault| format!("page {number}: {fault}"))?;
    }
    Ok(())
}

#[test]
fn all_prints_apart_and_within_its_area_whatever_the_design() {
    let count = match std::env::var("GALLEY_SEEDS").as_deref() {
        Ok("all") => 300,
        Ok(count) => count.parse().unwrap(),
        Err(_) => 12,
    };
    let (mut faults, mut pages) = (Vec::new(), 0);
    for seed in 0..count {
        let (prices, words, notes) = Default::default();
        let mut design = Design { random: fastrand::Rng::with_seed(seed), prices, words, notes, listings: 0 };
        let content: String = (0..4).map(|number| design.section(number)).collect();
        let mut book = Book::new(PAGE, "");
        // Right-to-left books mirror every arrangement.
        book.catalog(
            if seed % 4 == 3 { "he" } else { "en" },
            &format!("<Word key='continued' value='more'/>{content}"),
        );
        book.style(&design.style());
        book.set_prices(0, &design.prices);
        for (name, width, height) in [("wide", 300, 100), ("tall", 90, 260), ("square", 150, 150)] {
            book.write(&format!("images/{name}.png"), picture(width, height, ImageFormat::Png));
        }
        let typeset = book.try_typeset().map_err(|problems| problems.to_string());
        pages += typeset.as_ref().map_or(0, |typeset| typeset.pages);
        if let Err(fault) = typeset.and_then(|typeset| check(&design, &typeset.editions[0])) {
            faults.push(format!("seed {seed}: {fault}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(pages > 5 * count as usize, "only {pages} pages");
}
