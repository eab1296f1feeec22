//! What is repeated at the top of a column that starts within a listing or a table.

use std::sync::Arc;

use galley_locale::Word;
use galley_resolve::engine::Engine;
use galley_resolve::{BlockRole, RichText};
use galley_style::Style;

use crate::flow::{Extent, Repeat, Slab, flow_whole};
use crate::shape::{Block, Container};
use crate::text::{Paragraph, shorten};

/// Makes what goes above `slab` if it starts a column: "NAME (continued)", and the head of its table.
/// It is empty if the two together would not fit a page.
pub fn continuation(slab: &Slab, engine: &mut Engine) -> Repeat {
    let style = engine.cascade.on_page(slab.page, "Continued");
    let mut repeat = Repeat::default();
    if (slab.continues.is_some() || slab.table.is_some()) && !style.is_hidden() {
        repeat = continued_line(slab, style, engine);
    }
    if let Some(table) = &slab.table {
        repeat.frame.append_at(0, repeat.height, table.rows.frame.clone());
        repeat.height += table.rows.height;
    }
    if repeat.height + slab.height > engine.template.text_height() { Repeat::default() } else { repeat }
}

fn continued_line(slab: &Slab, style: Arc<Style>, engine: &mut Engine) -> Repeat {
    let width = engine.template.column_width(slab.columns);
    let mut text = RichText::default();
    for name in slab.continues.iter().chain(slab.table.iter().flat_map(|table| &table.subhead)) {
        text.push(if text.is_empty() { "" } else { " · " }, &style);
        text.set_source(name.number);
        let whole = name.headword();
        let short = shorten(&whole, &style, width * 3 / 2, engine);
        if short == whole {
            text.push_name_with_symbols(name, &style, engine);
        } else {
            text.push_label(&short, &style, &mut engine.cascade);
        }
    }
    let word = format!(" ({})", engine.env.words.get(Word::Continued));
    text.push(&word, &engine.cascade.part(&style, "ContinuedWord"));
    let (blocks, space_after) =
        (vec![Block::Paragraph(Paragraph::of_text(text, &style, engine))], style.own.space_after);
    let line = Container::new(BlockRole::Heading, style, blocks);
    let line = flow_whole(Block::Container(line), Extent { left: 0, width }, engine);
    Repeat { frame: line.frame, height: line.height + space_after }
}
