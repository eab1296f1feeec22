//! The items that are made in the outline: headings, texts, images and cross references.

use galley_extract::live::{Placement, View};
use galley_model::{Diagnostic, Diagnostics, ItemId, Kind, PartName, Settings};
use schemars::JsonSchema;
use serde::Deserialize;

use super::rows::RowChanges;
use super::seq;
use crate::edits::{Operation, RowId};

/// The most characters of a name that go into an id.
const ID_LENGTH: usize = 30;

/// A new item. Its texts are in the default language.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum NewNode {
    Section {
        name: String,
    },
    Group {
        name: String,
    },
    Text {
        name: Option<String>,
        text: String,
    },
    /// `file` is a path under images/.
    Image {
        file: String,
        caption: Option<String>,
    },
    /// `file` is a PDF or a picture under images/.
    Insert {
        file: String,
    },
    Xref {
        name: String,
        target: ItemId,
    },
}

impl NewNode {
    /// Adds the item. It becomes a child of `parent` in the data, so it is excluded from the other publications, and
    /// from the other bases if need be.
    pub(super) fn create(
        &self,
        settings: &Settings,
        view: &mut View,
        rows: &mut RowChanges,
        parent: &ItemId,
        before: Option<&ItemId>,
    ) -> Result<Placement, Diagnostics> {
        let (kind, facts) = self.content();
        view.check_holds(parent, kind)?;
        if let Self::Xref { target, .. } = self {
            view.kind_of(target)?;
        }
        let Some((_, main)) = facts.first().filter(|(_, text)| !text.trim().is_empty()) else {
            let message = format!("a new {} needs its `{}`", kind.as_str(), facts[0].0);
            return Err(Diagnostic::error("invalid-value", message, "fill it in").into());
        };
        let item = unused_id(view, kind, main);
        let seq = seq::free_seq(view, rows, &item, kind, parent, before)?.map(|it| it.to_string());
        let cells =
            [("kind", kind.as_str()), ("parent", parent.as_str()), ("seq", seq.as_deref().unwrap_or(""))];
        rows.first.push(Operation::add(RowId::Item { item: item.clone() }, cells));
        for (kind, text) in facts.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            let (item, kind) = (item.clone(), kind.into());
            let row = RowId::Fact { item, kind, seq: 1, part: PartName::VALUE, language: None };
            rows.first.push(Operation::set(row, [("value", text)]));
        }

        let at = Placement { item: item.clone(), parent: Some(parent.clone()) };
        for publication in settings.publications.keys() {
            if publication != view.plan.name || rows.is_for_one_base() {
                let (publication, item) = (publication.clone(), item.clone());
                let row = RowId::Outline { publication, item, base: None, parent: at.parent.clone() };
                rows.first.push(Operation::set(row, [("exclude", "true")]));
            }
        }
        if rows.is_for_one_base() {
            rows.set(&at, "exclude", "false");
        }
        Ok(at)
    }

    /// The item's kind and facts. The first fact must not be empty.
    fn content(&self) -> (Kind, Vec<(&'static str, &str)>) {
        fn given(text: &Option<String>) -> &str {
            text.as_deref().unwrap_or_default()
        }
        match self {
            Self::Section { name } => (Kind::Section, vec![("name", name)]),
            Self::Group { name } => (Kind::Group, vec![("name", name)]),
            Self::Text { name, text } => (Kind::Text, vec![("text", text), ("name", given(name))]),
            Self::Image { file, caption } => (Kind::Image, vec![("file", file), ("caption", given(caption))]),
            Self::Insert { file } => (Kind::Insert, vec![("file", file)]),
            Self::Xref { name, target } => (Kind::Xref, vec![("name", name), ("target", target.as_str())]),
        }
    }
}

/// An id such as `section-cold-chain`. The kind in front keeps it apart from the ids that a feed may bring later.
fn unused_id(view: &View, kind: Kind, text: &str) -> ItemId {
    let start = text.chars().take(ID_LENGTH).collect::<String>().to_lowercase();
    let words = start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = [kind.as_str()].into_iter().chain(words).collect::<Vec<_>>().join("-");
    let mut ids = [stem.clone()].into_iter().chain((2_u64..).map(|number| format!("{stem}-{number}")));
    ItemId::new(ids.find(|id| !view.has_item(id)).unwrap_or_default())
}
