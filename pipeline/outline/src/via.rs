//! The text of the column `via`: ids with `/` between them.
//!
//! A `/` at the start says that the ids reach up to the top of the outline. A backslash makes the next character part
//! of an id.

use crate::{ItemIndex, Items};

/// The last items of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathEnd {
    pub items: Vec<ItemIndex>,
    /// Whether nothing may come before them.
    pub is_whole: bool,
}

impl PathEnd {
    /// Reads a row's `parent` and `via`. The error is the first id that no item has.
    pub fn parse(items: &dyn Items, parent: Option<&str>, via: Option<&str>) -> Result<Self, String> {
        let via = via.unwrap_or_default().trim();
        let ids = split(via).into_iter().chain(parent.map(str::to_owned));
        let found = ids.map(|id| items.find(&id).ok_or(id));
        Ok(Self { items: found.collect::<Result<_, _>>()?, is_whole: via.starts_with('/') })
    }

    /// The end of `path` that has this `length`. One more than the path's own gives the whole path, from the top.
    pub fn of(path: &[ItemIndex], length: usize) -> Self {
        Self { items: path[path.len().saturating_sub(length)..].to_vec(), is_whole: length > path.len() }
    }

    pub fn length(&self) -> usize {
        self.items.len() + usize::from(self.is_whole)
    }

    pub fn matches(&self, path: &[ItemIndex]) -> bool {
        path.ends_with(&self.items) && (!self.is_whole || path.len() == self.items.len())
    }

    pub fn parent(&self) -> Option<ItemIndex> {
        self.items.last().copied()
    }

    /// The cell `via`, which has all but the parent.
    pub fn via(&self, items: &dyn Items) -> Option<String> {
        let above = self.items.split_last().map_or(&[][..], |(_, above)| above);
        let ids =
            above.iter().map(|it| items.item(*it).id.as_str().replace('\\', "\\\\").replace('/', "\\/"));
        let text = format!("{}{}", if self.is_whole { "/" } else { "" }, Vec::from_iter(ids).join("/"));
        (!text.is_empty()).then_some(text)
    }
}

fn split(via: &str) -> Vec<String> {
    let (mut ids, mut id, mut characters) = (Vec::new(), String::new(), via.chars());
    while let Some(character) = characters.next() {
        match character {
            '/' => ids.push(std::mem::take(&mut id)),
            '\\' => id.extend(characters.next()),
            other => id.push(other),
        }
    }
    ids.push(id);
    ids.iter().map(|id| id.trim().to_owned()).filter(|id| !id.is_empty()).collect()
}
