//! Pictures of pixels in a proof: their formats, colors and resolution, and the cache of reduced ones.

use std::io::Cursor;

use galley_picture::{ColorModel, Pixels, Raster, RasterFile, read_headers};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use jpeg_encoder::{ColorType, Encoder, PixelDensity};
use lopdf::{Document, Object, Stream};
use tiff::encoder::colortype::{self, ColorType as TiffColor};
use tiff::encoder::{Rational, TiffEncoder, TiffValue};
use tiff::tags::{ResolutionUnit, Tag};

use crate::book::{Book, named, picture};

/// A page with one column, an inch and a half wide.
pub const NARROW: &str = "size = '148pt x 400pt'\nmargin = '20pt'\ncolumns = 1\ntitle_page = false\ncontents = false\nthumb_tabs = false\n";
/// Exif data that says to turn the picture a quarter clockwise.
const QUARTER_TURN: &[u8] = b"MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";

/// A book that shows the file `images/a` at the width of the column.
pub fn showing(file: impl AsRef<[u8]>) -> Book {
    let book = Book::new(NARROW, &named("Figure", "F", "<Image file='a'/>"));
    book.write("images/a", file);
    book
}

/// The color at this share of the width and height of an image file.
pub fn color_at(file: &[u8], x: f32, y: f32) -> [u8; 3] {
    let image = image::load_from_memory(file).unwrap().into_rgb8();
    image.get_pixel((x * image.width() as f32) as u32, (y * image.height() as f32) as u32).0
}

#[track_caller]
pub fn assert_near(found: &[u8], expected: &[u8], tolerance: u8) {
    let is_near =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

fn jpeg(pixels: &RgbImage, prepare: impl FnOnce(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 95);
    prepare(&mut encoder);
    encoder.encode(pixels, pixels.width() as u16, pixels.height() as u16, ColorType::Rgb).unwrap();
    file
}

fn png(pixels: impl Into<DynamicImage>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    pixels.into().write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A file of one row, with further tags of whole numbers.
fn tiff<C: TiffColor>(width: u32, samples: &[C::Inner], tags: &[(Tag, &[u16])]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<C>(width, 1).unwrap();
    image.resolution(ResolutionUnit::Centimeter, Rational { n: 10, d: 1 });
    tags.iter().for_each(|(tag, values)| image.encoder().write_tag(*tag, *values).unwrap());
    image.write_data(samples).unwrap();
    file.into_inner()
}

fn webp(pixels: &RgbaImage) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder = image_webp::WebPEncoder::new(&mut file);
    encoder.encode(pixels, pixels.width(), pixels.height(), image_webp::ColorType::Rgba8).unwrap();
    file
}

/// Every pixel differs from the one before, as in a photograph.
fn photograph(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| Rgb([x as u8, y as u8, (x + y) as u8]))
}

fn decoded(file: &[u8], width: u32, height: u32) -> Raster {
    RasterFile::open(file).unwrap().decode(Pixels { width, height }).unwrap()
}

/// Makes the proof, and gives its only image.
fn embedded(book: &Book) -> Stream {
    let warnings = book.proof().warnings;
    assert!(warnings.is_empty(), "{warnings}");
    let objects = Document::load_mem(&book.read("proof.pdf")).unwrap().objects.into_values();
    let images = objects.filter_map(|it| it.as_stream().ok().filter(|it| it.dict.has(b"Width")).cloned());
    let [image] = Vec::from_iter(images).try_into().unwrap();
    image
}

fn form_of(image: &Stream) -> (i64, i64, &str) {
    let [width, height] =
        ["Width", "Height"].map(|key| image.dict.get(key.as_bytes()).unwrap().as_i64().unwrap());
    (width, height, str::from_utf8(image.dict.get(b"Filter").and_then(Object::as_name).unwrap()).unwrap())
}

#[test]
fn each_kind_of_tiff_and_webp_gives_its_own_samples() {
    let inks = [0, 0, 0, 255, 10, 20, 30, 40];
    let mut palette = vec![0; 3 * 256];
    [palette[1], palette[256], palette[513]] = [0xFFFF, 0x8080, 0x1010];
    let indexed: [(_, &[u16]); 2] = [(Tag::PhotometricInterpretation, &[3]), (Tag::ColorMap, &palette)];
    let clear = RgbaImage::from_fn(2, 1, |x, _| Rgba([9, 8, 7, 255 - x as u8 * 100]));
    let cases: [(_, _, &[u8], Option<&[u8]>); 5] = [
        (tiff::<colortype::CMYK8>(2, &inks, &[]), ColorModel::Cmyk, &inks, None),
        (tiff::<colortype::Gray16>(2, &[0x8080, 0xFFFF], &[]), ColorModel::Gray, &[128, 255], None),
        (tiff::<colortype::Gray8>(2, &[0, 1], &indexed), ColorModel::Rgb, &[0, 128, 0, 255, 0, 16], None),
        (
            tiff::<colortype::RGBA8>(1, &[10, 20, 51, 51], &[(Tag::ExtraSamples, &[1])]),
            ColorModel::Rgb,
            &[50, 100, 255],
            Some(&[51]),
        ),
        (webp(&clear), ColorModel::Rgb, &[9, 8, 7, 9, 8, 7], Some(&[255, 155])),
    ];
    for (file, model, colors, opacity) in cases {
        let raster = decoded(&file, 9, 9);
        assert_eq!((raster.model, &raster.colors[..], raster.opacity.as_deref()), (model, colors, opacity));
    }
}

#[test]
fn a_file_states_its_own_size() {
    let pixels = RgbImage::new(60, 30);
    let size = |file: Vec<u8>| read_headers(&file).unwrap()[0].size;
    assert_eq!(size(jpeg(&pixels, |_| ())), None);
    assert_eq!(size(jpeg(&pixels, |it| it.set_density(PixelDensity::dpi(300)))), Some((1440, 720)));
    let turned = jpeg(&pixels, |it| {
        it.set_density(PixelDensity::dpi(300));
        it.add_exif_metadata(QUARTER_TURN).unwrap();
    });
    assert_eq!(size(turned), Some((720, 1440)));
    // Both resolutions are the fraction 600/1 at the end.
    let exif = b"II\x2A\0\x08\0\0\0\x02\0\x1A\x01\x05\0\x01\0\0\0\x26\0\0\0\x1B\x01\x05\0\x01\0\0\0\x26\0\0\0\0\0\0\0\x58\x02\0\0\x01\0\0\0";
    assert_eq!(size(jpeg(&pixels, |it| it.add_exif_metadata(exif).unwrap())), Some((720, 360)));
    assert_eq!(size(tiff::<colortype::Gray8>(2, &[0, 0], &[])), Some((567, 283)));

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 300, 1);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: 11811, yppu: 11811, unit: png::Unit::Meter }));
    encoder.write_header().unwrap().write_image_data(&[0; 300]).unwrap();
    assert_eq!(size(file), Some((7200, 24)));
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='2in' height='48'><path d='M0 0h1v1z'/></svg>";
    assert_eq!(size(svg.into()), Some((14400, 3600)));
}

#[test]
fn a_photograph_is_reduced_to_its_largest_use_and_line_art_stays_lossless() {
    let mut book = showing(png(photograph(600, 200)));
    assert_eq!(form_of(&embedded(&book)), (225, 75, "DCTDecode"));
    assert_eq!(book.proof().resolutions["images/a"], 400);
    book.write("styles/page.toml", "element.'Listing/Image'.width = '20pt'");
    let small = named("Listing", "L", "<Image file='a'/>");
    book.write("catalog.xml", format!("<Catalog>{small}</Catalog>"));
    assert_eq!(form_of(&embedded(&book)).0, 200);
    book.write(
        "catalog.xml",
        format!("<Catalog>{small}{}</Catalog>", named("Figure", "F", "<Image file='a'/>")),
    );
    book.job.page = toml::from_str(&format!("{NARROW}proof_resolution = 200")).unwrap();
    assert_eq!(form_of(&embedded(&book)), (300, 100, "DCTDecode"));

    assert_eq!(form_of(&embedded(&showing(picture(600, 200, ImageFormat::Png)))), (600, 200, "FlateDecode"));
}

#[test]
fn a_photograph_is_turned_upright_and_stays_a_jpeg() {
    let halves = image::load_from_memory(&picture(480, 360, ImageFormat::Png)).unwrap().into_rgb8();
    let image = embedded(&showing(jpeg(&halves, |it| it.add_exif_metadata(QUARTER_TURN).unwrap())));
    assert_eq!(form_of(&image), (225, 300, "DCTDecode"));
    assert_near(&color_at(&image.content, 0.9, 0.1), &[200, 30, 30], 6);
    assert_near(&color_at(&image.content, 0.1, 0.9), &[30, 30, 200], 6);
}

#[test]
fn reducing_keeps_paper_bare_and_clear_pixels_tinge_nothing() {
    for (from, to) in [(97, 13), (200, 77), (301, 100)] {
        let white = jpeg(&RgbImage::from_pixel(from, from / 4, Rgb([255; 3])), |_| ());
        assert!(decoded(&white, to, to / 4).colors.iter().all(|it| *it == 255), "{from} to {to}");
    }
    let edge =
        RgbaImage::from_fn(
            100,
            20,
            |x, _| if x < 47 { Rgba([250, 0, 0, 255]) } else { Rgba([0, 255, 0, 0]) },
        );
    // As line art, it keeps 20 by 4 pixels.
    let raster = decoded(&png(edge), 5, 1);
    let seen = raster.colors.chunks(3).zip(raster.opacity.unwrap()).filter(|(_, opacity)| *opacity > 16);
    assert_eq!(seen.inspect(|(color, _)| assert_near(color, &[250, 0, 0], 8)).count(), 10 * 4);
}

#[test]
fn the_proof_honours_a_profile_and_leaves_srgb_as_it_is() {
    let tagged = |profile: moxcms::ColorProfile| {
        let pixels = RgbImage::from_pixel(16, 16, Rgb([96, 159, 78]));
        jpeg(&pixels, |it| it.add_icc_profile(&profile.encode().unwrap()).unwrap())
    };
    // This is the green that those values have in Adobe RGB.
    let image = embedded(&showing(tagged(moxcms::ColorProfile::new_adobe_rgb())));
    assert_near(&color_at(&image.content, 0.5, 0.5), &[47, 160, 71], 6);
    let srgb = tagged(moxcms::ColorProfile::new_srgb());
    assert_eq!(embedded(&showing(&srgb)).content, srgb);
}

#[test]
fn damage_that_only_decoding_finds_gives_the_box_in_every_build() {
    let pixels = photograph(90, 60);
    let whole = [
        jpeg(&pixels, |_| ()),
        png(pixels.clone()),
        webp(&DynamicImage::from(pixels.clone()).into_rgba8()),
        tiff::<colortype::RGB8>(90 * 60, &pixels, &[]),
    ];
    for file in whole {
        let mut book = showing(&file[..file.len() * 3 / 4]);
        (book.job.cache, book.job.pictures) = (Some(book.path("cache")), Some(book.path("pictures")));
        for _ in 0..2 {
            let warnings = book.proof().warnings;
            assert!(warnings.to_string().contains("cannot use images/a: it is damaged"), "{warnings}");
            let text = Document::load_mem(&book.read("proof.pdf")).unwrap().extract_text(&[1]).unwrap();
            assert!(text.contains("missing"), "{text}");
        }
        book.write("images/a", file);
        assert!(!embedded(&book).content.is_empty());
    }
}

#[test]
fn reduced_pictures_are_kept_until_no_catalog_uses_them() {
    let mut book = showing(png(photograph(400, 20)));
    (book.job.cache, book.job.pictures) = (Some(book.path("en")), Some(book.path("pictures")));
    let kept = |book: &Book| {
        let files = std::fs::read_dir(book.path("pictures")).unwrap().map(|it| it.unwrap().path());
        Vec::from_iter(files.filter(|file| !file.ends_with("index")))
    };
    let first = embedded(&book).content;
    let [file] = kept(&book).try_into().unwrap();

    // A file that is written again gets a later time.
    let long_ago = std::time::SystemTime::UNIX_EPOCH;
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(long_ago).unwrap();
    book.job.cache = Some(book.path("de"));
    assert_eq!(embedded(&book).content, first);
    assert_eq!(file.metadata().unwrap().modified().unwrap(), long_ago);

    std::fs::write(&file, "damaged").unwrap();
    assert_eq!(embedded(&book).content, first);

    book.write("images/a", png(photograph(400, 30)));
    assert_ne!(embedded(&book).content, first);
    assert_eq!(kept(&book).len(), 2);
    book.job.cache = Some(book.path("en"));
    book.proof();
    assert!(kept(&book).len() == 1 && !file.exists());
}

#[test]
fn a_file_that_appears_under_another_spelling_is_found() {
    let mut book = Book::new(NARROW, &named("Figure", "F", "<Image file='My%20T\u{FC}r.png'/>"));
    book.job.cache = Some(book.path("cache"));
    book.write("images/other.png", "");
    assert!(book.proof().warnings.to_string().contains("proof-image-missing"));
    let file = book.write("images/my Tu\u{308}r.PNG", picture(8, 8, ImageFormat::Png));
    assert_eq!(form_of(&embedded(&book)), (8, 8, "FlateDecode"));
    assert!(book.proof().inputs.contains(&file));
}
