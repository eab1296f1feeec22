//! The text that a transform is writing. It is one string with a list of marks, not a tree, so that taking back an
//! optional part is only a truncation.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use galley_model::{Barcode, Inline, NodeId, RichText, Symbol, Tag, Text};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Open(Tag),
    OpenLink(NodeId),
    /// Opens a barcode, whose text is its value.
    OpenBarcode(Box<Barcode>),
    /// Opens a symbol, whose text is its meaning. A repeat counts as written, but is left out of the finished text.
    OpenSymbol {
        symbol: Arc<Symbol>,
        is_repeat: bool,
    },
    /// Stands where a value has no symbol. It is not closed.
    NoSymbol,
    Close,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Position {
    bytes: usize,
    marks: usize,
}

/// What a stretch of the buffer prints, apart from white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Printing {
    /// The stretch has only symbols that the field has printed before.
    Nothing,
    Symbols,
    Text,
}

#[derive(Debug, Default)]
pub(crate) struct TextBuffer {
    text: Text,
    /// Each mark with the byte offset that it stands before.
    marks: SmallVec<[(usize, Mark); 4]>,
}

impl TextBuffer {
    pub fn end(&self) -> Position {
        Position { bytes: self.text.len(), marks: self.marks.len() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn text_from(&self, position: Position) -> &str {
        &self.text[position.bytes..]
    }

    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn mark(&mut self, mark: Mark) {
        self.marks.push((self.text.len(), mark));
    }

    pub fn push_rich(&mut self, text: &RichText) {
        for inline in text.inlines() {
            match inline {
                Inline::Text(text) => self.push_str(text),
                Inline::Tagged(tag, content) => {
                    self.mark(Mark::Open(*tag));
                    self.push_rich(content);
                    self.mark(Mark::Close);
                }
                Inline::Link(node, name) => self.push_marked(Mark::OpenLink(*node), name),
                Inline::Symbol(symbol) => self.push_symbol(symbol, false),
                Inline::Barcode(code) => self.push_marked(Mark::OpenBarcode(code.clone()), code.value()),
            }
        }
    }

    /// Appends a phrase with its footnotes.
    pub fn push_phrase(&mut self, phrase: &str) {
        if RichText::has_note_tags(phrase) {
            self.push_rich(&RichText::from_phrase(phrase))
        } else {
            self.push_str(phrase)
        }
    }

    pub fn push_symbol(&mut self, symbol: &Arc<Symbol>, is_repeat: bool) {
        self.push_marked(Mark::OpenSymbol { symbol: symbol.clone(), is_repeat }, &symbol.meaning);
    }

    pub fn push_marked(&mut self, opening: Mark, text: &str) {
        self.mark(opening);
        self.push_str(text);
        self.mark(Mark::Close);
    }

    /// Appends the markup of `other`, and calls `write` to append each run of text between its marks. The text of a
    /// footnote stays as it is, since a filter is meant for the line.
    pub fn push_mapped(&mut self, other: &Self, mut write: impl FnMut(&mut Self, &str)) {
        let (mut done, mut depth_in_note) = (0, 0_usize);
        for (at, mark) in &other.marks {
            let run = &other.text[done..*at];
            if depth_in_note > 0 {
                self.push_str(run)
            } else {
                write(self, run)
            }
            depth_in_note = match mark {
                Mark::Close => depth_in_note.saturating_sub(1),
                Mark::NoSymbol => depth_in_note,
                _ => depth_in_note + usize::from(depth_in_note > 0 || matches!(mark, Mark::Open(Tag::Note))),
            };
            self.mark(mark.clone());
            done = *at;
        }
        write(self, &other.text[done..]);
    }

    pub fn truncate(&mut self, position: Position) {
        self.text.truncate(position.bytes);
        self.marks.truncate(position.marks);
    }

    pub fn split_off(&mut self, position: Position) -> Self {
        let marks =
            self.marks.drain(position.marks..).map(|(at, mark)| (at - position.bytes, mark)).collect();
        let text = self.text[position.bytes..].into();
        self.text.truncate(position.bytes);
        Self { text, marks }
    }

    /// Replaces what is between two positions by `text`. There must be no marks between them. Returns the position
    /// after it.
    pub fn replace(&mut self, start: Position, end: Position, text: &str) -> Position {
        self.text.replace_range(start.bytes..end.bytes, text);
        for (at, _) in &mut self.marks[end.marks..] {
            *at = *at - end.bytes + start.bytes + text.len();
        }
        Position { bytes: start.bytes + text.len(), ..end }
    }

    pub fn is_blank_from(&self, position: Position) -> bool {
        self.text[position.bytes..].chars().all(char::is_whitespace)
    }

    pub fn lacks_symbol_from(&self, position: Position) -> bool {
        self.marks[position.marks..].iter().any(|(_, mark)| matches!(mark, Mark::NoSymbol))
    }

    /// Says what the text from `position` on prints.
    pub fn printing_from(&self, position: Position) -> Printing {
        let marks = &self.marks[position.marks..];
        let (mut done, mut found) = (position.bytes, None);
        for (index, (at, mark)) in marks.iter().enumerate() {
            let Mark::OpenSymbol { is_repeat, .. } = mark else { continue };
            if !self.text[done..*at].trim().is_empty() {
                return Printing::Text;
            }
            found = found.max(Some(if *is_repeat { Printing::Nothing } else { Printing::Symbols }));
            done = marks.get(index + 1).map_or(*at, |(end, _)| *end);
        }
        found.filter(|_| self.text[done..].trim().is_empty()).unwrap_or(Printing::Text)
    }

    /// A digest of the text and markup from `position` on.
    pub fn hash_from(&self, position: Position) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let marks = self.marks[position.marks..].iter().fold(0, |hash, (at, mark)| {
            let code = match mark {
                Mark::Open(tag) => hasher.hash_one(tag),
                Mark::OpenLink(_) => 1,
                Mark::OpenBarcode(barcode) => hasher.hash_one(barcode),
                Mark::OpenSymbol { symbol, .. } => hasher.hash_one(&symbol.file),
                Mark::NoSymbol => 2,
                Mark::Close => 0,
            };
            xxh3_64_with_seed(&(((at - position.bytes) as u64) << 8 ^ code).to_le_bytes(), hash)
        });
        xxh3_64_with_seed(&self.text.as_bytes()[position.bytes..], marks)
    }

    pub fn finish(self) -> RichText {
        let mut current = RichText::default();
        if self.marks.is_empty() {
            current.push(Inline::Text(self.text));
            return current;
        }
        let (mut outer, mut done) = (SmallVec::<[_; 4]>::new(), 0);
        let mut follows_gap = false;
        for (at, mark) in self.marks {
            if done < at {
                push_run(&mut current, &self.text[done..at], std::mem::take(&mut follows_gap));
            }
            done = at;
            if matches!(mark, Mark::NoSymbol) {
                follows_gap = true;
            } else if !matches!(mark, Mark::Close) {
                follows_gap = false;
                outer.push((mark, std::mem::take(&mut current)));
            } else if let Some((opening, before)) = outer.pop() {
                let content = std::mem::replace(&mut current, before);
                let is_in_note = || outer.iter().any(|(mark, _)| matches!(mark, Mark::Open(Tag::Note)));
                follows_gap = matches!(opening, Mark::OpenSymbol { is_repeat: true, .. });
                match opening {
                    // A phrase or another transform has brought a note into a note.
                    Mark::Open(Tag::Note) if is_in_note() && !content.is_empty() => {
                        current.push_str(" (");
                        current.append(content);
                        current.push_str(")");
                    }
                    Mark::Open(tag) => current.push(Inline::Tagged(tag, content)),
                    Mark::OpenLink(node) => current.push(Inline::Link(node, content.plain().into())),
                    Mark::OpenBarcode(barcode) => current.push(Inline::Barcode(barcode)),
                    Mark::OpenSymbol { symbol, is_repeat: false } => current.push(Inline::Symbol(symbol)),
                    Mark::OpenSymbol { .. } | Mark::NoSymbol | Mark::Close => {}
                }
            }
        }
        push_run(&mut current, &self.text[done..], follows_gap);
        current
    }
}

/// Appends text. After the gap that an unprinted symbol leaves, it drops a space that would lead the text or double
/// another.
fn push_run(text: &mut RichText, run: &str, follows_gap: bool) {
    let needs_no_space = || match text.inlines().last() {
        Some(Inline::Text(last)) => last.ends_with(char::is_whitespace),
        last => matches!(last, None | Some(Inline::Tagged(Tag::LineBreak, _))),
    };
    let is_space = |c: char| matches!(c, ' ' | '\u{A0}');
    text.push_str(if follows_gap && needs_no_space() { run.trim_start_matches(is_space) } else { run });
}
