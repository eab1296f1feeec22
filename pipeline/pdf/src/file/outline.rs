//! Writes bookmarks as the tree that PDF calls the outline.

use std::io::{self, Write};

use lopdf::{Dictionary, Object, dictionary};

use super::{ObjectNumber, PdfWriter};

#[derive(Clone)]
pub struct Bookmark {
    /// The depth in the tree. The outermost bookmarks are at level 0.
    pub level: u8,
    pub title: String,
    pub destination: Object,
}

/// Writes the whole tree with all its branches closed, and returns its root.
pub fn write(bookmarks: &[Bookmark], file: &mut PdfWriter<impl Write>) -> io::Result<ObjectNumber> {
    let (root, mut head) = (file.reserve(), dictionary! { "Type" => "Outlines" });
    write_level(bookmarks, root, &mut head, file)?;
    file.put(root, &head.into()).map(|()| root)
}

/// Writes the bookmarks under `parent`, and links them from `head`, the parent's dictionary.
fn write_level(
    bookmarks: &[Bookmark],
    parent: ObjectNumber,
    head: &mut Dictionary,
    file: &mut PdfWriter<impl Write>,
) -> io::Result<()> {
    let mut siblings = Vec::new();
    let mut rest = bookmarks;
    while let Some((first, after)) = rest.split_first() {
        let (children, later) = after.split_at(after.iter().take_while(|it| it.level > first.level).count());
        siblings.push((file.reserve(), first, children));
        rest = later;
    }
    for (position, (id, bookmark, children)) in siblings.iter().enumerate() {
        let title = lopdf::text_string(&bookmark.title);
        let mut own =
            dictionary! { "Title" => title, "Parent" => parent, "Dest" => bookmark.destination.clone() };
        for (key, neighbour) in [("Prev", position.wrapping_sub(1)), ("Next", position + 1)] {
            siblings.get(neighbour).into_iter().for_each(|(id, ..)| own.set(key, *id));
        }
        write_level(children, *id, &mut own, file)?;
        file.put(*id, &own.into())?;
    }
    if let (Some(first), Some(last)) = (siblings.first(), siblings.last()) {
        let count = siblings.len() as i64;
        head.extend(&dictionary! { "First" => first.0, "Last" => last.0 });
        head.set("Count", if head.has(b"Title") { -count } else { count });
    }
    Ok(())
}
