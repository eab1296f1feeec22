//! Checks a chunk once it is set: that what must be read has its glyphs, and that its barcodes will scan.

use galley_catalog::{Element, Node};
use galley_frame::font::require_glyphs;
use galley_frame::{Frame, FrameItem, Marker, Path, Shape, Tag};
use galley_model::{Diagnostic, ItemId, Place};
use galley_resolve::barcode::share_of_least_size;
use galley_resolve::engine::Engine;

use crate::flow::Flow;

/// Most chunks have no barcode and lack no glyph, and those are not looked at.
pub fn check(chunk: &Element, flow: &Flow, file: &str, engine: &mut Engine) {
    if !engine.report.missing.is_empty() {
        check_glyphs(chunk, None, None, file, engine);
    }
    if std::mem::take(&mut engine.report.has_barcodes) {
        check_barcodes(flow, file, engine);
    }
}

/// `item` is that of the listing around `element`, and `required` is the type of the required fact around it.
fn check_glyphs(
    element: &Element,
    item: Option<&str>,
    required: Option<&str>,
    file: &str,
    engine: &mut Engine,
) {
    let item = element.attribute("item").or(element.attribute("of")).or(item);
    let required = element.required.as_deref().or(required);
    let sku = element.attribute("sku").filter(|_| element.name == "Package");
    let texts = element.children.iter().filter_map(|child| match (child, required) {
        (Node::Text(text), Some(kind)) => Some((text.as_str(), format!("the required `{kind}`"))),
        _ => None,
    });
    for (text, what) in texts.chain(sku.map(|sku| (sku, format!("the SKU {sku}")))) {
        // A text that does not print, such as a symbol's meaning, has reported no character as missing.
        if engine.report.missing.has_any_of(text)
            && let Err(problem) = require_glyphs(text, &what, &mut engine.shaper)
        {
            let place = Place { item: item.map(ItemId::from), ..Place::row(file, element.line) };
            engine.report.problems.push(problem.at(place));
        }
    }
    element.elements().for_each(|child| check_glyphs(child, item, required, file, engine));
}

/// It goes by the frames, and so finds a code however that came to be shrunk.
fn check_barcodes(flow: &Flow, file: &str, engine: &mut Engine) {
    let mut listed = None;
    // The paginator draws the notes, which get the width of a column at the least.
    let (mut notes, width) = (Frame::default(), engine.template.column_width(engine.template.columns));
    for (_, note) in flow.notes.iter().filter(|(_, note)| note.has_barcode()) {
        note.lines(width).iter().for_each(|line| note.draw(line, 0, width, &mut engine.shaper, &mut notes));
    }
    let mut frames = vec![&notes];
    flow.slabs.iter().for_each(|slab| slab.visit_frames(&mut |frame| frames.push(frame)));
    for frame in frames {
        frame.walk(&mut |_, drawn| match drawn {
            FrameItem::Tag(Tag::Marker(Marker::Listing { item, .. })) => listed = Some(item.as_str()),
            FrameItem::Path(Path { shape: Shape::Rectangles(dark), .. }) => {
                if let share @ ..100 = share_of_least_size(dark) {
                    let place = Place { item: listed.map(ItemId::from), ..Place::file(file) };
                    engine.report.problems.push(too_small(share).at(place));
                }
            }
            _ => {}
        });
    }
}

fn too_small(share: i32) -> Diagnostic {
    let message = format!("a barcode has room for only {share} % of the least size that scans");
    let remedy =
        "give it more width, with fewer columns in its table, grid or page, or encode a shorter value";
    Diagnostic::error("proof-barcode-size", message, remedy)
}
