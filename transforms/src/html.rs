//! The HTML of `markup = true` facts: inline tags, paragraphs and lists are kept, and of the rest only its text.

use std::borrow::Cow;

use galley_model::limits::EXPRESSION_DEPTH;
use galley_model::{Inline, RichText, Tag, xml};
use html5gum::{DefaultEmitter, Token, Tokenizer};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy)]
enum Role {
    Kept(Tag),
    /// Stands on lines of its own, as a paragraph does.
    Division,
    Heading,
    /// Must not run into its neighbour.
    Cell,
    /// Holds nothing for a reader.
    Hidden,
    Dropped,
}

fn role(name: &[u8]) -> Role {
    match name {
        b"i" | b"em" | b"cite" | b"var" | b"dfn" => Role::Kept(Tag::Italic),
        b"b" | b"strong" => Role::Kept(Tag::Bold),
        b"sub" => Role::Kept(Tag::Subscript),
        b"sup" => Role::Kept(Tag::Superscript),
        b"ul" => Role::Kept(Tag::Bullets),
        b"ol" => Role::Kept(Tag::Numbers(Default::default())),
        b"li" => Role::Kept(Tag::ListItem(None)),
        b"br" => Role::Kept(Tag::LineBreak),
        b"p" | b"div" | b"blockquote" | b"pre" | b"hr" | b"table" | b"caption" | b"tr" | b"dl" | b"dt"
        | b"dd" | b"section" | b"article" | b"aside" | b"header" | b"footer" | b"address" | b"center"
        | b"figure" | b"figcaption" | b"details" | b"summary" => Role::Division,
        [b'h', b'1'..=b'6'] => Role::Heading,
        b"td" | b"th" => Role::Cell,
        b"script" | b"style" | b"title" | b"iframe" | b"noscript" | b"noembed" => Role::Hidden,
        _ => Role::Dropped,
    }
}

/// Never fails: like a browser, it closes what was left open, and passes over what closes nothing.
pub fn from_html(html: &str) -> RichText {
    let mut emitter = DefaultEmitter::<()>::new_with_span();
    emitter.naively_switch_states(true);
    let (mut builder, mut is_hidden) = (Builder::default(), false);
    for token in Tokenizer::new_with_emitter(&*escape_comparisons(html), emitter).flatten() {
        match token {
            Token::StartTag(tag) => {
                is_hidden = matches!(role(&tag.name), Role::Hidden);
                builder.start(role(&tag.name));
                if tag.self_closing && *tag.name != b"br" {
                    builder.end(role(&tag.name));
                }
            }
            Token::EndTag(tag) => {
                is_hidden = false;
                builder.end(role(&tag.name));
            }
            Token::String(text) if !is_hidden => builder.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    builder.finish()
}

/// A browser takes the `<` of `T<Tg. Keep dry.` for a tag, and the rest of the sentence for its attributes.
fn escape_comparisons(html: &str) -> Cow<'_, str> {
    let (mut escaped, mut done) = (String::new(), 0);
    for (at, _) in html.match_indices('<') {
        let rest = &html[at + 1..];
        if rest.starts_with(|c: char| c.is_ascii_alphabetic()) && after_start_tag(rest).is_none() {
            escaped.extend([&html[done..at], "&lt;"]);
            done = at + 1;
        }
    }
    if done == 0 { html.into() } else { (escaped + &html[done..]).into() }
}

/// What follows the tag that `text` is the inside of, unless it reads more like prose.
fn after_start_tag(text: &str) -> Option<&str> {
    const WITHOUT_VALUE: &str = "allowfullscreen async autoplay border checked compact controls defer disabled \
        download hidden itemscope loop muted noshade nowrap open reversed selected";
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | ':' | '_');
    let mut rest = text.trim_start_matches(is_name);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '/');
        if let Some(after) = rest.strip_prefix('>') {
            return Some(after);
        }
        let (name, after) = rest.split_at(rest.find(|c| !is_name(c)).filter(|length| *length > 0)?);
        rest = match after.trim_start().strip_prefix('=').map(str::trim_start) {
            Some(value) if value.starts_with(['"', '\'']) => value[1..].split_once(&value[..1])?.1,
            Some(value) => value.trim_start_matches(|c: char| !c.is_whitespace() && !matches!(c, '<' | '>')),
            None if name.starts_with("data-") => after,
            None => {
                WITHOUT_VALUE.split(' ').any(|known| known.eq_ignore_ascii_case(name)).then_some(after)?
            }
        };
    }
}

/// What separates the next text from the last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
}

/// Paragraphs and inline tags are opened only when text arrives, so they nest properly whatever the input does.
#[derive(Default)]
struct Builder {
    content: RichText,
    /// The elements that are open, each with the content before it.
    open: Vec<(Tag, RichText)>,
    /// The inline tags in force.
    styles: Vec<Tag>,
    gap: Gap,
    /// Whether the open paragraph or list item has text yet.
    has_text: bool,
}

impl Builder {
    fn start(&mut self, role: Role) {
        match role {
            Role::Kept(list @ (Tag::Bullets | Tag::Numbers(_))) => {
                self.end_paragraph();
                if self.open.len() < EXPRESSION_DEPTH {
                    self.enter_list_item();
                    self.open(list);
                }
            }
            Role::Kept(Tag::ListItem(None)) => {
                self.end_list_item();
                if self.open.is_empty() {
                    self.open(Tag::Bullets);
                }
            }
            Role::Kept(Tag::LineBreak) => self.gap = Gap::Line,
            Role::Kept(style) if self.styles.len() < EXPRESSION_DEPTH => self.styles.push(style),
            Role::Division => self.end_paragraph(),
            Role::Heading => {
                self.end_paragraph();
                self.start(Role::Kept(Tag::Bold));
            }
            Role::Cell => self.gap = self.gap.max(Gap::Space),
            Role::Kept(_) | Role::Hidden | Role::Dropped => {}
        }
    }

    fn end(&mut self, role: Role) {
        match role {
            Role::Kept(Tag::Bullets | Tag::Numbers(_)) => {
                self.end_list_item();
                self.close();
            }
            Role::Kept(Tag::ListItem(None)) => self.end_list_item(),
            Role::Kept(Tag::LineBreak) | Role::Division | Role::Cell => self.start(role),
            Role::Kept(style) => {
                if let Some(level) = self.styles.iter().rposition(|open| *open == style) {
                    self.styles.remove(level);
                }
            }
            Role::Heading => {
                self.end(Role::Kept(Tag::Bold));
                self.end_paragraph();
            }
            Role::Hidden | Role::Dropped => {}
        }
    }

    fn text(&mut self, text: &str) {
        // A character reference can bring in what loading has taken out of the stored text.
        let text: String = text.nfc().filter(|c| xml::is_char(*c)).collect();
        for (position, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if position > 0 {
                self.gap = self.gap.max(Gap::Space);
            }
            // Editors fill an empty paragraph with a no-break space.
            if !word.is_empty() && (self.has_text || !word.trim().is_empty()) {
                self.word(word);
            }
        }
    }

    fn word(&mut self, word: &str) {
        if self.open.is_empty() {
            self.open(Tag::Paragraph);
        }
        self.enter_list_item();
        let blocks = self.open.iter().take_while(|(tag, _)| tag.is_block()).count();
        let kept = self.open[blocks..]
            .iter()
            .zip(&self.styles)
            .take_while(|(open, style)| open.0 == **style)
            .count();
        while self.open.len() > blocks + kept {
            self.close();
        }
        match std::mem::take(&mut self.gap) {
            Gap::Space if self.has_text => self.content.push_str(" "),
            Gap::Line if self.has_text => {
                self.content.push(Inline::Tagged(Tag::LineBreak, RichText::default()))
            }
            _ => {}
        }
        for level in kept..self.styles.len() {
            self.open(self.styles[level]);
        }
        self.content.push_str(word);
        self.has_text = true;
    }

    /// A list can hold nothing but items.
    fn enter_list_item(&mut self) {
        if matches!(self.open.last(), Some((Tag::Bullets | Tag::Numbers(_), _))) {
            self.open(Tag::ListItem(None));
        }
    }

    /// Within a list item, a paragraph is a new line.
    fn end_paragraph(&mut self) {
        while self.open.last().is_some_and(|(tag, _)| *tag == Tag::Paragraph || !tag.is_block()) {
            self.close();
        }
        self.gap = Gap::Line;
    }

    fn end_list_item(&mut self) {
        self.end_paragraph();
        if matches!(self.open.last(), Some((Tag::ListItem(_), _))) {
            self.close();
        }
    }

    fn open(&mut self, tag: Tag) {
        self.has_text &= !tag.is_block();
        self.open.push((tag, std::mem::take(&mut self.content)));
    }

    fn close(&mut self) {
        let Some((tag, before)) = self.open.pop() else { return };
        self.has_text &= !tag.is_block();
        let inner = std::mem::replace(&mut self.content, before);
        self.content.push(Inline::Tagged(tag, inner));
    }

    /// A lone paragraph is plain text, so that it can stand inside a sentence.
    fn finish(mut self) -> RichText {
        while !self.open.is_empty() {
            self.close();
        }
        match self.content.inlines() {
            [Inline::Tagged(Tag::Paragraph, inner)] => inner.clone(),
            _ => self.content,
        }
    }
}
