//! Writes a table's `colspec`s and its head.

use compact_str::ToCompactString;
use galley_model::RichText;
use galley_model::settings::{ColumnAlign, ColumnWidth};

use super::write::column_name;
use super::{Column, Role, Table};
use crate::extraction::Extraction;
use crate::listing::markup::{self, Markup};

pub(super) fn write(out: &mut impl Markup, extraction: &Extraction, table: &Table) {
    let columns = Vec::from_iter(table.columns.iter().cycle().take(table.columns.len() * table.copies));
    for (position, column) in columns.iter().enumerate() {
        colspec(out, extraction, table, column, position);
    }
    out.start("thead");
    out.start("row");
    if columns.iter().all(|column| column.title.group.is_empty()) {
        columns.iter().for_each(|column| entry(out, extraction, &[], &column.title.on_several_lines()));
    } else {
        group_heads(out, extraction, table);
        out.end();
        out.start("row");
        for (position, column) in columns.iter().enumerate().filter(|(_, it)| !it.title.group.is_empty()) {
            entry(out, extraction, &[("colname", &column_name(position))], &column.title.on_several_lines());
        }
    }
    (0..2).for_each(|_| out.end());
}

fn colspec(out: &mut impl Markup, extraction: &Extraction, table: &Table, column: &Column, position: usize) {
    let align = column.align.or((column.role == Role::Packages).then_some(ColumnAlign::Right));
    // Readers take a column that is aligned right for one of packages, unless its role says otherwise.
    let role = match (&column.role, align == Some(ColumnAlign::Right)) {
        (Role::Picture, _) => Some("picture"),
        (Role::Number, _) => Some("number"),
        (Role::Packages, _) if table.matrix.is_some() => Some("variants"),
        (Role::Packages, is_right) => (!is_right).then_some("packages"),
        (_, is_right) => is_right.then_some("value"),
    };
    out.open("colspec", &[("colname", &column_name(position))]);
    role.iter().for_each(|role| out.attribute("role", role));
    column.class.iter().for_each(|class| out.attribute("class", &class.0));
    if let Some(width) = column.width {
        let width = match width {
            ColumnWidth::Part(part) => ColumnWidth::Part(part / table.copies as u32),
            fixed => fixed,
        };
        out.attribute("colwidth", &width.to_compact_string());
    }
    match align {
        Some(ColumnAlign::Left) => out.attribute("align", "left"),
        Some(ColumnAlign::Center) => out.attribute("align", "center"),
        Some(ColumnAlign::Right) => out.attribute("align", "right"),
        Some(ColumnAlign::Decimal) => {
            out.attribute("align", "char");
            out.attribute("char", &extraction.locale.decimal_separator.to_compact_string());
        }
        None => {}
    }
    out.end();
}

/// Writes the upper row of a head that has groups. A column that is in no group has its title in both rows.
fn group_heads(out: &mut impl Markup, extraction: &Extraction, table: &Table) {
    let runs = table.columns.chunk_by(|a, b| !a.title.group.is_empty() && a.title.group == b.title.group);
    let mut position = 0;
    for run in (0..table.copies).flat_map(|_| runs.clone()) {
        let (title, [first, last]) = (&run[0].title, [position, position + run.len() - 1].map(column_name));
        match run.len() {
            _ if title.group.is_empty() => {
                entry(out, extraction, &[("morerows", "1")], &title.on_several_lines())
            }
            // The Exchange model has no span of one column.
            1 => entry(out, extraction, &[], &title.group),
            _ => entry(
                out,
                extraction,
                &[("namest", &first), ("nameend", &last), ("align", "center")],
                &title.group,
            ),
        }
        position += run.len();
    }
}

fn entry(out: &mut impl Markup, extraction: &Extraction, attributes: &[(&str, &str)], text: &RichText) {
    out.open("entry", attributes);
    markup::printed(out, extraction, text);
    out.end();
}
