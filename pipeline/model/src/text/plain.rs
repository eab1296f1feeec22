//! Rich text as characters alone, for the places that cannot hold markup. What the markup meant stays readable.

use std::borrow::Cow;

use super::{Inline, Numerals, RichText, Tag};
use crate::Text;

/// A spanning cell's text is repeated in each place that it covers, up to this many characters, so that the result
/// cannot grow as the square of the input.
const MAX_REPEATED_CHARS: usize = 80;

impl RichText {
    /// Returns the text on one line, with a space for each line break and `; ` between the rows of a table. Footnotes
    /// are left out, since the result serves to name and to file things.
    pub fn plain(&self) -> String {
        Writer::default().finish(self)
    }

    /// Returns the text with a line for each line, paragraph, list item and table row. A footnote stands in
    /// parentheses in the place of its mark.
    pub fn plain_lines(&self) -> String {
        Writer { has_lines: true, has_notes: true, ..Writer::default() }.finish(self)
    }

    /// Returns the text with its markup, and with words for the symbols and barcodes that stand directly in it.
    pub fn with_pictures_as_text(&self) -> Cow<'_, Self> {
        let is_picture = |inline: &Inline| matches!(inline, Inline::Symbol(_) | Inline::Barcode(_));
        if !self.inlines().iter().any(is_picture) {
            return Cow::Borrowed(self);
        }
        let is_plain = |inline: &Inline| is_picture(inline) || matches!(inline, Inline::Text(_));
        let runs = self.inlines().chunk_by(|a, b| is_plain(a) && is_plain(b));
        let inlines = runs.map(|run| match run {
            [marked] if !is_plain(marked) => marked.clone(),
            _ => Inline::Text(Self::from_iter(run.iter().cloned()).plain().into()),
        });
        Cow::Owned(inlines.collect())
    }
}

#[derive(Default)]
struct Writer {
    plain: String,
    has_lines: bool,
    has_notes: bool,
    /// The meaning of the last symbol, and the length of `plain` after it.
    last_symbol: Option<(Text, usize)>,
    /// How many lines have ended since the last text.
    line_ends: usize,
    /// How many lists are open.
    lists: usize,
    /// Whether the last text was an item's marker, which the item's first line follows at once.
    follows_marker: bool,
}

impl Writer {
    fn finish(mut self, text: &RichText) -> String {
        self.write(text);
        self.plain
    }

    fn write(&mut self, text: &RichText) {
        for inline in text.inlines() {
            match inline {
                Inline::Text(text) | Inline::Link(_, text) => self.text(text),
                Inline::Symbol(symbol) => self.symbol(&symbol.meaning),
                Inline::Barcode(barcode) => self.word(barcode.value()),
                Inline::Tagged(Tag::Note, content) => self.note(content),
                Inline::Tagged(Tag::LineBreak, _) => self.line_ends += 1,
                Inline::Tagged(tag @ (Tag::Superscript | Tag::Subscript), content) => {
                    self.script(*tag, content)
                }
                Inline::Tagged(tag, content) if tag.is_block() => self.block(*tag, content),
                Inline::Tagged(_, content) => self.write(content),
            }
        }
    }

    fn text(&mut self, text: &str) {
        let line_ends = std::mem::take(&mut self.line_ends);
        if !std::mem::take(&mut self.follows_marker) && line_ends > 0 && !self.plain.is_empty() {
            if self.has_lines {
                self.plain.truncate(self.plain.trim_ascii_end().len());
                self.plain.push_str(if line_ends > 1 { "\n\n" } else { "\n" });
            } else if !self.plain.ends_with(' ') {
                self.plain.push(' ');
            }
        }
        let follows_symbol = self.last_symbol.as_ref().is_some_and(|(_, end)| *end == self.plain.len());
        if follows_symbol && text.starts_with(char::is_alphanumeric) {
            self.plain.push(' ');
        }
        self.plain.push_str(text);
    }

    /// Writes text that stands for a picture, which needed no space before it.
    fn word(&mut self, text: &str) {
        if self.line_ends == 0 && self.plain.ends_with(char::is_alphanumeric) {
            self.plain.push(' ');
        }
        self.text(text);
    }

    /// Writes a symbol's meaning. The meanings of a row of symbols make a list, in which two equal ones become one.
    fn symbol(&mut self, meaning: &Text) {
        match self.last_symbol.take() {
            Some((last, end)) if self.line_ends == 0 && self.plain.trim_end().len() == end => {
                self.plain.truncate(end);
                if last != *meaning {
                    self.plain.extend([", ", meaning]);
                }
            }
            _ => self.word(meaning),
        }
        self.last_symbol = Some((meaning.clone(), self.plain.len()));
    }

    fn note(&mut self, content: &RichText) {
        if self.has_notes {
            let is_apart = self.line_ends > 0 || self.plain.is_empty() || self.plain.ends_with(' ');
            self.text(&format!("{}({})", if is_apart { "" } else { " " }, content.plain().trim()));
        }
    }

    fn end_line(&mut self) {
        self.line_ends = self.line_ends.max(1);
    }

    fn block(&mut self, tag: Tag, content: &RichText) {
        self.end_line();
        match tag {
            Tag::Bullets => self.list(content, None),
            Tag::Numbers(numerals) => self.list(content, Some(numerals)),
            Tag::Table { columns } => self.table(content, columns.into()),
            _ => self.write(content),
        }
        self.end_line();
    }

    /// Writes a superscript or subscript. Digits that would join the number or unit before them become Unicode's raised
    /// or lowered ones, so that 10³ does not read as 103. A subscript after a letter stays plain, as formulas are
    /// typed.
    fn script(&mut self, tag: Tag, content: &RichText) {
        if content.elements().any(|(tag, _)| tag == Tag::Note) {
            return self.write(content);
        }
        let (text, is_raised) = (content.plain(), tag == Tag::Superscript);
        let before = self.plain.chars().next_back().filter(|_| self.line_ends == 0);
        let would_join = match before {
            Some(before) if is_raised => {
                (before.is_alphanumeric() || matches!(before, ')' | ']'))
                    && text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '−' | '+'))
            }
            Some(before) => before.is_ascii_digit() && text.starts_with(|c: char| c.is_ascii_digit()),
            None => false,
        };
        if !would_join {
            return self.text(&text);
        }
        let (forms, sign) = if is_raised {
            ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾", '^')
        } else {
            ("₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎", '_')
        };
        let form =
            |c| "0123456789+-−()".chars().zip(forms.chars()).find(|(plain, _)| *plain == c).map(|it| it.1);
        self.text(
            &text.chars().map(form).collect::<Option<String>>().unwrap_or_else(|| format!("{sign}({text})")),
        );
    }

    fn list(&mut self, items: &RichText, numerals: Option<Numerals>) {
        let mut number = 0_i32;
        self.lists += 1;
        for (tag, content) in items.elements() {
            number = if let Tag::ListItem(Some(own)) = tag { own } else { number.saturating_add(1) };
            self.end_line();
            let marker = numerals.map(|it| it.marker(number)).or_else(|| self.has_lines.then(|| "•".into()));
            if let Some(marker) = marker {
                let indent = if self.has_lines && !self.follows_marker { 2 * (self.lists - 1) } else { 0 };
                self.text(&format!("{:indent$}{marker} ", ""));
                self.follows_marker = true;
            }
            self.write(content);
        }
        self.lists -= 1;
    }

    /// Writes a table with a place for each column in every row, so that a reader can count to the title of any value.
    fn table(&mut self, parts: &RichText, columns: usize) {
        let mut above = vec![String::new(); columns];
        let mut is_first_row = true;
        for (part, rows) in parts.elements() {
            if part == Tag::Caption {
                self.block(part, rows);
                continue;
            }
            for (_, cells) in rows.elements() {
                if !self.has_lines && !std::mem::take(&mut is_first_row) {
                    self.plain.push(';');
                }
                self.text(&row(cells, &mut above));
                self.end_line();
            }
        }
    }
}

/// Joins the cells of a row with `|`. `above` has the text of the last cell in each column, which spans this row too
/// unless a cell starts here.
fn row(cells: &RichText, above: &mut [String]) -> String {
    let mut places = above.to_vec();
    for (tag, content) in cells.elements() {
        let Tag::Cell(cell) = tag else { continue };
        let text = content.plain();
        if usize::from(cell.columns) == above.len() {
            return text;
        }
        let repeated = match text.char_indices().nth(MAX_REPEATED_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.clone(),
        };
        let mut whole = Some(text);
        for (place, cover) in
            places.iter_mut().zip(&mut *above).skip(cell.column.into()).take(cell.columns.into())
        {
            *place = whole.take().unwrap_or_else(|| repeated.clone());
            cover.clone_from(&repeated);
        }
    }
    let words: Vec<_> =
        places.iter().flat_map(|place| ["|", place]).skip(1).filter(|it| !it.is_empty()).collect();
    words.join(" ")
}
