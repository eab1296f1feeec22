//! Reads an SVG file as a tree of paths.
//!
//! usvg silently leaves out what it cannot draw. A pictogram without its lettering must not reach the press, so a file
//! with such parts is refused. No other file and no address is ever read.

use std::sync::{Arc, Mutex};

use galley_model::lock;
use usvg::roxmltree::{Document, Node, ParsingOptions};
use usvg::{ImageHrefResolver, ImageKind, Options, Resolvers, Tree};

use crate::{Format, RasterFile, Unusable};

const MAX_BYTES: usize = 50_000_000;
/// How deep elements may nest. Both usvg and the painter of drawings call themselves for each level.
const MAX_DEPTH: u32 = 100;
/// How deep one drawing may be embedded in others.
const MAX_EMBEDDING: u32 = 2;
/// The user units of SVG are pixels of 96 to the inch.
const POINTS_IN_UNIT: f32 = 0.75;

pub fn read_svg(bytes: &[u8]) -> Result<Tree, Unusable> {
    read(bytes, 0)
}

pub fn size_in_points(tree: &Tree) -> (f32, f32) {
    (tree.size().width() * POINTS_IN_UNIT, tree.size().height() * POINTS_IN_UNIT)
}

/// `embedding` is the number of drawings that this one is within.
fn read(bytes: &[u8], embedding: u32) -> Result<Tree, Unusable> {
    let invalid =
        |why: String| Unusable::new(format!("it is not valid SVG ({why})"), "export it again, as plain SVG");
    let too_complex = || Unusable::new("it has too many parts, or they nest too deeply", "export it as PDF");
    if bytes.len() > MAX_BYTES || embedding > MAX_EMBEDDING {
        return Err(too_complex());
    }
    let text = galley_xml::decode(bytes).map_err(|error| invalid(error.diagnostic.message.to_string()))?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options);
    let document = document.map_err(|error| invalid(error.to_string()))?;
    document.descendants().filter(Node::is_element).try_for_each(check_element)?;

    let failure = Mutex::new(None);
    let keep = |image: Result<ImageKind, Unusable>| image.map_err(|why| *lock(&failure) = Some(why)).ok();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, data, _, _| keep(embedded(data, embedding))),
        resolve_string: Box::new(|address, _, _| keep(Err(linked(address)))),
    };
    let options = Options { max_depth: MAX_DEPTH, ..Options::default() };
    let tree =
        Tree::from_xmltree(&document, &options, &Resolvers { image_href }).map_err(|error| match error {
            usvg::Error::ElementsLimitReached
            | usvg::Error::ParsingFailed(usvg::roxmltree::Error::NodesLimitReached) => too_complex(),
            error => invalid(error.to_string()),
        })?;
    if let Some(failure) = lock(&failure).take() {
        return Err(failure);
    }
    if !tree.root().has_children() {
        return Err(Unusable::new("it draws nothing", "export it again, as plain SVG"));
    }
    if !tree.filters().is_empty() {
        let remedy = "remove the effect, or export the drawing as PDF or PNG";
        return Err(Unusable::new("it has a filter effect, such as a blur or a shadow", remedy));
    }
    Ok(tree)
}

fn check_element(element: Node) -> Result<(), Unusable> {
    let first_words = || {
        element
            .descendants()
            .filter(Node::is_text)
            .find_map(|it| it.text().filter(|it| !it.trim().is_empty()))
    };
    match element.tag_name().name() {
        // Illustrator keeps its own data in a foreign object that no other program shows.
        "text" | "flowRoot" | "foreignObject" if !element.has_attribute("requiredExtensions") => {
            let Some(words) = first_words().filter(|_| !element.ancestors().any(is_hidden)) else {
                return Ok(());
            };
            let remedy = "convert the text to outlines (in Inkscape, Object to Path; in Illustrator, Create Outlines), \
                          or export the drawing as PDF";
            Err(Unusable::new(format!("it has text that needs a font (`{:.40}`)", words.trim()), remedy))
        }
        "use" => match element.attributes().find(|it| it.name() == "href").map(|it| it.value().trim()) {
            Some(address) if !address.is_empty() && !address.starts_with('#') => Err(linked(address)),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

fn is_hidden(node: Node) -> bool {
    let hides = |style: &str| style.replace(' ', "").split(';').any(|it| it == "display:none");
    node.attribute("display") == Some("none") || node.attribute("style").is_some_and(hides)
}

fn linked(address: &str) -> Unusable {
    Unusable::new(format!("it links to `{address:.80}`"), "export it with all its parts embedded, not linked")
}

/// Reads a picture that a drawing holds as data.
fn embedded(data: Arc<Vec<u8>>, embedding: u32) -> Result<ImageKind, Unusable> {
    let read = || {
        let kind = match Format::of(&data)? {
            Format::Svg => return read(&data, embedding + 1).map(ImageKind::SVG),
            Format::Jpeg => ImageKind::JPEG,
            Format::Png => ImageKind::PNG,
            Format::Gif => ImageKind::GIF,
            Format::Webp => ImageKind::WEBP,
            Format::Tiff | Format::Pdf => {
                return Err(Unusable::new("SVG does not allow its format", "embed it as PNG or JPEG"));
            }
        };
        RasterFile::open(&data)?.check().map(|()| kind(data.clone()))
    };
    read()
        .map_err(|why| Unusable { reason: format!("a picture in it cannot be used: {}", why.reason), ..why })
}
