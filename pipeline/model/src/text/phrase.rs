//! Reads a phrase, which is plain text except for its footnotes: `Organic<note>Certified by <i>EcoCert</i></note>`.

use super::{Inline, RichText, Tag};

const NOTE_START: &str = "<note>";
const NOTE_END: &str = "</note>";
/// The markup that a footnote in a phrase may hold.
const TAGS: [(Tag, &str, &str); 4] = [
    (Tag::Italic, "<i>", "</i>"),
    (Tag::Bold, "<b>", "</b>"),
    (Tag::Subscript, "<sub>", "</sub>"),
    (Tag::Superscript, "<sup>", "</sup>"),
];

impl RichText {
    /// Whether a phrase has either tag of a footnote.
    pub fn has_note_tags(phrase: &str) -> bool {
        phrase.contains('<') && (phrase.contains(NOTE_START) || phrase.contains(NOTE_END))
    }

    /// Converts a phrase with its footnotes. One whose note tags do not pair up stays as it was typed.
    pub fn from_phrase(phrase: &str) -> Self {
        Self::try_from_phrase(phrase).unwrap_or_else(|| Self::from_plain(phrase))
    }

    /// Converts a phrase with its footnotes. Returns `None` if a note is not closed, or stands in another.
    pub fn try_from_phrase(phrase: &str) -> Option<Self> {
        let mut pieces = phrase.split(NOTE_START);
        let is_plain = |text: &&str| !text.contains(NOTE_END);
        let mut text = Self::from_plain(pieces.next().filter(is_plain)?);
        for piece in pieces {
            let (note, after) = piece.split_once(NOTE_END)?;
            text.push(Inline::Tagged(Tag::Note, with_markup(note.trim(), &TAGS)));
            text.push_str(Some(after).filter(is_plain)?);
        }
        Some(text)
    }
}

/// Converts the pairs of `tags` in a note. A tag without its partner is text.
fn with_markup(typed: &str, tags: &[(Tag, &str, &str)]) -> RichText {
    let (mut text, mut rest, mut tags) = (RichText::default(), typed, tags.to_vec());
    let mut searched = 0;
    while let Some(at) = rest[searched..].find('<').map(|at| searched + at) {
        searched = at + 1;
        let Some(position) = tags.iter().position(|(_, start, _)| rest[at..].starts_with(start)) else {
            continue;
        };
        // The tag cannot occur within itself, and if it has no partner here it has none further on.
        let (tag, start, end) = tags.remove(position);
        if let Some((content, after)) = rest[at + start.len()..].split_once(end) {
            text.push_str(&rest[..at]);
            text.push(Inline::Tagged(tag, with_markup(content, &tags)));
            tags.push((tag, start, end));
            (rest, searched) = (after, 0);
        }
    }
    text.push_str(rest);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_note_and_what_it_holds_are_markup() {
        let tagged = |tag, text: RichText| Inline::Tagged(tag, text);
        let note = [
            Inline::Text("<5 % ".into()),
            tagged(
                Tag::Italic,
                [Inline::Text("H".into()), tagged(Tag::Subscript, "2".into())].into_iter().collect(),
            ),
            Inline::Text(" <b>".into()),
        ];
        let expected = [
            Inline::Text("<b>Dry</b>".into()),
            tagged(Tag::Note, note.into_iter().collect()),
            Inline::Text(".".into()),
        ];
        let text = RichText::from_phrase("<b>Dry</b><note><5 % <i>H<sub>2</sub></i> <b></note>.");
        assert_eq!(text.inlines(), expected);
        assert_eq!(
            (text.plain().as_str(), text.plain_lines().as_str()),
            ("<b>Dry</b>.", "<b>Dry</b> (<5 % H2 <b>).")
        );
    }

    #[test]
    fn note_tags_have_to_pair_up() {
        for phrase in ["a<note>b", "a</note>", "<note>a<note>b</note></note>", "<note>a</note></note>"] {
            assert_eq!(RichText::try_from_phrase(phrase), None);
            assert_eq!(RichText::from_phrase(phrase).plain(), phrase);
        }
    }
}
