//! What surrounds the layers of a press page: its resources, the clip to the bleed, and the crop marks.

use galley_frame::zlib::deflate;
use lopdf::{Dictionary, Object, dictionary};

use super::stream::Stream;
use crate::paper::Paper;

/// The resources that the streams of a press page name, apart from fonts and images.
pub fn press_resources() -> Dictionary {
    let state = |overprints: bool| dictionary! { "Type" => "ExtGState", "OP" => overprints, "op" => overprints, "OPM" => 1 };
    let numbers = |number: i32| vec![Object::from(number); 4];
    let tint = dictionary! {
        "FunctionType" => 2, "Domain" => vec![0.into(), 1.into()], "N" => 1, "C0" => numbers(0), "C1" => numbers(1),
    };
    let registration: Vec<Object> = vec!["Separation".into(), "All".into(), "DeviceCMYK".into(), tint.into()];
    dictionary! {
        "ExtGState" => dictionary! { "Over" => state(true), "Clear" => state(false) },
        "ColorSpace" => dictionary! { "Registration" => registration },
    }
}

/// The stream that goes before the layers of a page. It moves the origin to the trim, and clips to the bleed.
pub fn opening(paper: Paper) -> Vec<u8> {
    let (Paper { width, height, bleed, .. }, mut out) = (paper, Stream::default());
    out.write("q\n");
    out.lengths(&[100, 0, 0, 100, paper.border(), paper.border()], "cm q\n");
    out.lengths(&[-bleed, -bleed, width + 2 * bleed, height + 2 * bleed], "re W n\n");
    deflate(&out.0)
}

/// The stream that goes after the layers, with the crop marks.
pub fn closing(paper: Paper, has_marks: bool) -> Vec<u8> {
    let mut out = Stream::default();
    out.write("Q\n");
    if has_marks {
        let near = paper.bleed + Paper::MARK_GAP;
        let far = near + Paper::MARK_LENGTH;
        out.write("/Registration CS 1 SCN 0.25 w\n");
        for (x, across) in [(0, -1), (paper.width, 1)] {
            for (y, up) in [(0, -1), (paper.height, 1)] {
                out.lengths(&[x + across * near, y], "m\n");
                out.lengths(&[x + across * far, y], "l\n");
                out.lengths(&[x, y + up * near], "m\n");
                out.lengths(&[x, y + up * far], "l S\n");
            }
        }
    }
    out.write("Q\n");
    deflate(&out.0)
}
