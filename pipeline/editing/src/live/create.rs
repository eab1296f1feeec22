//! The items that are made in the outline: headings, texts, images and cross references.

use galley_extract::live::View;
use galley_model::{BaseName, Decimal, Diagnostic, Diagnostics, Fact, ItemId, Kind, PartName, Settings};
use galley_outline::{ItemIndex, Items, RowKey};
use quick_xml::escape::partial_escape;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arrange::Arranger;
use super::seq::Position;
use crate::edits::{Operation, RowId, has_html};

/// The most characters of a name that go into an id.
const ID_LENGTH: usize = 30;

/// A new item. Its texts are in the default language, and print as they are typed.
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

impl Arranger<'_, '_, '_> {
    /// Adds an item. It becomes a child of its parent in the data, so it has to be excluded wherever else that stands.
    pub fn create(
        &mut self,
        settings: &Settings,
        node: &NewNode,
        above: &[ItemIndex],
        position: Position,
    ) -> Result<ItemId, Diagnostics> {
        let ((kind, facts), parent) = (node.content(), above[above.len() - 1]);
        self.view.check_holds(parent, kind)?;
        if let NewNode::Xref { target, .. } = node {
            self.view.number(target)?;
        }
        let Some((_, main)) = facts.first().filter(|(_, text)| !text.trim().is_empty()) else {
            let message = format!("a new {} needs its `{}`", kind.as_str(), facts[0].0);
            return Err(Diagnostic::error("invalid-value", message, "fill it in").into());
        };
        let item = unused_id(self.view, kind, main);
        let bases = self.bases_with(above, parent, |_| true)?;
        let seqs = self.free_seqs(&bases, above, None, |_| kind, position)?;
        let seq = bases.iter().find_map(|base| seqs.get(base));

        let own_seq = seq.map(Decimal::to_string).unwrap_or_default();
        let cells = [("kind", kind.as_str()), ("parent", self.view.id(parent).as_str()), ("seq", &own_seq)];
        self.new_rows.push(Operation::add(RowId::Item { item: item.clone() }, cells));
        for (kind, text) in facts.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            let row = RowId::Fact {
                item: item.clone(),
                kind: kind.into(),
                seq: 1,
                part: PartName::VALUE,
                language: None,
            };
            self.new_rows.push(Operation::set(row, [("value", as_typed(settings, kind, text).as_str())]));
        }
        let scope = (!self.is_for_all).then(|| &self.bases[0]);
        self.confine(settings, &item, above, scope);
        for (base, other) in seqs.iter().filter(|(_, other)| Some(*other) != seq) {
            let row = self.row(&item, self.draft.own_key(above, Some(base)));
            self.new_rows.push(Operation::set(row, [("seq", other.to_string().as_str())]));
        }
        self.reached = bases;
        Ok(item)
    }

    /// Excludes a new item from other publications, from other bases than `scope`, and from its parent's other places.
    fn confine(&mut self, settings: &Settings, item: &ItemId, above: &[ItemIndex], scope: Option<&BaseName>) {
        let own = self.draft.own_key(above, scope);
        let is_shared = own.base.is_some() || own.via.is_some();
        for publication in settings.publications.keys().filter(|it| is_shared || *it != self.view.plan.name) {
            let (publication, item) = (publication.clone(), item.clone());
            let row = RowId::Outline { publication, item, base: None, parent: own.parent.clone(), via: None };
            self.new_rows.push(Operation::set(row, [("exclude", "true")]));
        }
        if is_shared {
            self.new_rows.push(Operation::set(self.row(item, own), [("exclude", "false")]));
        }
    }

    fn row(&self, item: &ItemId, RowKey { base, parent, via }: RowKey) -> RowId {
        RowId::Outline { publication: self.view.plan.name.clone(), item: item.clone(), base, parent, via }
    }
}

/// The value that prints as the text was typed. Where values are read as HTML, an empty line starts a paragraph.
fn as_typed(settings: &Settings, kind: &str, text: &str) -> String {
    let has_markup = settings.fact(kind).markup;
    if !has_markup && !Fact::is_html(text.trim_start()) && (kind == "name" || !has_html(text)) {
        return text.to_owned();
    }
    let lines = Vec::from_iter(text.lines().map(|line| partial_escape(line.trim())));
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let html = match &Vec::from_iter(paragraphs.map(|lines| lines.join("<br>")))[..] {
        [only] => only.clone(),
        several => several.iter().map(|paragraph| format!("<p>{paragraph}</p>")).collect(),
    };
    if has_markup { html } else { format!("{}{html}", Fact::HTML_START) }
}

impl NewNode {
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
    ItemId::new(ids.find(|id| view.plan.find(id).is_none()).unwrap_or_default())
}
