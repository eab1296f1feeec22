//! Checks that the pages of a designer's PDF fit the book, and that the printer can take them.

use galley_model::Diagnostics;
use galley_picture::{PdfFile, PdfPage};

use super::inspect::{Fault, Inspector, diagnostics};
use crate::file::points;
use crate::paper::Paper;

const POINTS_IN_MM: f32 = 72.0 / 25.4;
/// How far a size may be off, in points. Programs round a size to whole points or millimetres.
const TOLERANCE: f32 = 0.5 * POINTS_IN_MM;
/// A page without a trim box that is up to this many points too large on every side is taken to include its bleed.
const MOST_UNDECLARED_BLEED: f32 = 18.0;

/// Finds the faults of a file that `[[press.pages]]` names. Each is reported once, for the first page that has it.
pub fn check_pages(bytes: &[u8], paper: Paper) -> Diagnostics {
    let file = match PdfFile::read(bytes) {
        Ok(file) => file,
        Err(error) => return Fault::from(error).diagnostic("the file").into(),
    };
    let faults = |page: &PdfPage| {
        let mut faults = Inspector::of_page(&file, page).faults;
        faults.extend(misfit(page, paper));
        faults
    };
    diagnostics(file.pages().iter().map(faults).enumerate())
}

/// What is wrong with the size or the bleed of a page that is centred on the book's.
pub(super) fn misfit(page: &PdfPage, paper: Paper) -> Option<Fault> {
    let [width, height, bleed] = [paper.width, paper.height, paper.bleed].map(points);
    // How far a page of this size reaches beyond the book's trim, at each side and at the top.
    let beyond =
        |(own_width, own_height): (f32, f32)| ((own_width - width) / 2.0, (own_height - height) / 2.0);
    let is_trimmed = |(across, up): (f32, f32)| 2.0 * across.abs().max(up.abs()) <= TOLERANCE;
    let includes_bleed = |(across, up): (f32, f32)| {
        (across - up).abs() <= TOLERANCE / 2.0
            && (0.0..=MOST_UNDECLARED_BLEED.max(bleed) + TOLERANCE).contains(&across)
    };
    let untrimmed = page.untrimmed_size().map(beyond);
    if !is_trimmed(beyond(page.size())) && !untrimmed.is_some_and(|it| is_trimmed(it) || includes_bleed(it)) {
        let size = |(width, height)| format!("{} by {} mm", millimetres(width), millimetres(height));
        return Some(Fault::Size { found: size(page.size()), wanted: size((width, height)) });
    }
    // The side at the binding needs no bleed.
    let [left, bottom, right, top] = page.reach();
    let least = (left.max(right) - width / 2.0).min(bottom.min(top) - height / 2.0).max(0.0);
    (least + TOLERANCE / 2.0 < bleed)
        .then(|| Fault::Bleed { found: millimetres(least), wanted: millimetres(bleed) })
}

fn millimetres(points: f32) -> String {
    ((points / POINTS_IN_MM * 10.0).round().abs() / 10.0).to_string()
}
