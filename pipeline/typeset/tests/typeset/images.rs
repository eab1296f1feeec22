//! Images alone, beside a listing and in a cell.

use std::collections::BTreeSet;
use std::io::Cursor;

use base64::Engine;
use galley_frame::FrameItem;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};

use crate::book::{Book, Typeset, WIDE, field, listing, row, substance, table};

pub fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let pixels =
        RgbImage::from_fn(
            width,
            height,
            |x, _| if x < width / 2 { Rgb([200, 30, 30]) } else { Rgb([30, 30, 200]) },
        );
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(pixels).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn an_image_is_known_by_its_bytes_and_text_runs_beside_it() {
    let png = picture(200, 200, ImageFormat::Png);
    let data = base64::engine::general_purpose::STANDARD.encode(&png);
    let words = "word ".repeat(40);
    let content =
        substance("Beside", &format!("<Image file='a.png'><Caption>Side</Caption></Image>{}", field(&words)))
            + &listing("Figure", "Alone", "<Image file='b.jpg'><Caption>Photo</Caption></Image>")
            + &table(
                3,
                &row(&[
                    "<Image file='copy.png'/>",
                    &format!("<Image data='{data}'/>"),
                    "<Image file='c.gif'/>",
                ]),
            );
    let book = Book::new(WIDE, &content);
    book.write("images/a.png", &png);
    book.write("images/copy.png", &png);
    book.write("images/b.jpg", picture(60, 40, ImageFormat::Jpeg));
    book.write("images/c.gif", picture(20, 30, ImageFormat::Gif));
    let printed = book.print();
    printed.assert_in_columns();
    let mut ids = Vec::new();
    printed.pages[0].frame.walk(&mut |_, item| {
        if let FrameItem::Image { id, .. } = item {
            ids.push(*id);
        }
    });
    assert_eq!((ids.len(), BTreeSet::from_iter(&ids).len()), (5, 3));
    let caption = printed.one("Side");
    assert!(printed.all("word").iter().all(|word| word.right < 200.0 || word.middle > caption.middle));
}

#[test]
fn an_image_that_cannot_be_had_gives_a_warning_and_a_marked_box() {
    let cases = [
        ("gone.png", "proof-image-missing"),
        ("../secret.png", "proof-image-missing"),
        ("cut.png", "proof-image-unusable"),
        ("cut.jpg", "proof-image-unusable"),
    ];
    for (file, code) in cases {
        let book = Book::new(WIDE, &listing("Figure", "F1", &format!("<Image file='{file}'/>")));
        let (png, jpeg) = (picture(90, 90, ImageFormat::Png), picture(90, 90, ImageFormat::Jpeg));
        book.write("images/cut.png", &png[..png.len() / 2]);
        book.write("images/cut.jpg", &jpeg[..jpeg.len() - 100]);
        book.write("secret.png", &png);
        let Typeset { warnings, editions, .. } = book.typeset();
        assert_eq!(
            warnings.iter().map(|it| (&*it.code, it.place.to_string())).collect::<Vec<_>>(),
            [(code, "catalog.xml:2, item F1".into())]
        );
        assert!(warnings[0].message.contains(file));
        assert_eq!(editions[0].lines(), ["F1", "Image missing", file]);
    }
}
