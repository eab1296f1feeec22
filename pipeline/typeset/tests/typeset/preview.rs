//! A few listings in one column, for a screen.

use galley_frame::FrameItem;
use galley_model::Language;
use galley_typeset::{Preview, PreviewInput, PreviewSetter};

use crate::book::{Book, SMALL, lines, package, price, substance};
use crate::reader::text_of;

/// Sets `content` with the focus on the listing `Beta`. The picture is the text of each run, prices last.
fn preview(content: &str) -> Preview<Vec<String>> {
    let book = Book::new(SMALL, content);
    let input = PreviewInput {
        catalog: &book.read("catalog.xml").into_bytes(),
        prices: &[format!("<Prices>{}</Prices>", price("B", "$7")).into_bytes()],
        tabs: b"<Tabs/>",
        focus: "Beta",
        language: &Language::ENGLISH,
    };
    let preview = PreviewSetter::default().set(book.folder(), &book.page, &input, |frames, _| {
        let mut texts = Vec::new();
        for frame in frames {
            frame.walk(&mut |_, item| {
                if let FrameItem::Text(run) = item {
                    texts.push(text_of(run));
                }
            });
        }
        Ok(texts)
    });
    preview.unwrap()
}

#[test]
fn short_listings_are_shown_whole_with_their_prices() {
    let shown = preview(&(substance("Alpha", "") + &substance("Beta", &package("B", "5g"))));
    assert_eq!((shown.picture.join(" "), shown.is_cut), ("Alpha Beta B 5g $7".into(), false));
    assert!(shown.focus.is_some_and(|focus| focus.start > 0.3 && focus.end < 1.0));
}

#[test]
fn long_listings_are_cut_to_the_part_around_the_focus() {
    let shown = preview(&(substance("Alpha", &lines("a", 50)) + &substance("Beta", &lines("b", 50))));
    let has = |text: &str| shown.picture.iter().any(|run| run == text);
    assert_eq!(["a0", "a49", "Beta", "b0", "b49"].map(has), [false, true, true, true, false]);
    assert!(shown.is_cut);
}
