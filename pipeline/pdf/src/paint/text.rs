//! Writes the glyphs of a text run.
//!
//! printpdf's own operations for text want the whole font with each page, and allocate for each glyph. They
//! would take a quarter of the time of a proof.

use galley_frame::TextRun;

use super::glyphs::Glyphs;
use super::stream::Stream;

/// Shows the glyphs of `run` at the current position. Where they would not be copied as its text, it adds that text.
pub fn show_run(run: &TextRun, glyphs: &Glyphs, out: &mut Stream) {
    let Some(text) = glyphs.actual_text(run) else { return show_glyphs(run, glyphs, out) };
    out.write("/Span<</ActualText(");
    [0xFEFF].into_iter().chain(text.encode_utf16()).for_each(|unit| out.code(unit));
    out.write(")>>BDC");
    show_glyphs(run, glyphs, out);
    out.write("EMC ");
}

fn show_glyphs(run: &TextRun, glyphs: &Glyphs, out: &mut Stream) {
    let code_of = glyphs.codes(run.face);
    let mut kern = 0;
    out.write("[(");
    for glyph in &run.glyphs {
        if kern != 0 {
            out.write(")");
            out.integer(-kern);
            out.write("(");
        }
        out.code(code_of(glyph.id));
        kern = glyph.kern.into();
    }
    out.write(")]TJ\n");
}
