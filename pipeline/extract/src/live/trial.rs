//! Runs transforms that are not yet saved on real items.

use std::collections::BTreeMap;

use galley_model::{Diagnostics, FactType, FieldName, Inline, ItemId, Kind, Language, RichText};
use galley_plan::content::ItemIndex;
use galley_plan::fact_types;
use galley_transforms::{Subject, TransformId, Transforms};
use schemars::JsonSchema;
use serde::Serialize;

use super::{View, switch_states};
use crate::listing::{FactKey, xref};

const MAX_ITEMS: usize = 12;

#[derive(Default, Serialize, JsonSchema)]
pub struct TransformTrial {
    pub items: Vec<TriedItem>,
    pub problems: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct TriedItem {
    pub item: ItemId,
    pub kind: Kind,
    pub name: Option<String>,
    /// The facts that the transforms read or test.
    pub facts: Vec<TriedFact>,
    pub results: Vec<TriedResult>,
    pub problems: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct TriedFact {
    /// The fact's type and number, as in `mp#1`.
    pub fact: String,
    pub text: String,
    /// Whether the fact was used. It is false for one that a template names but that no template printed.
    pub is_used: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct TriedResult {
    pub transform: FieldName,
    pub text: String,
    pub markup: Vec<TextSpan>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum TextSpan {
    Text(String),
    Tagged {
        tag: &'static str,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        attributes: BTreeMap<&'static str, String>,
        content: Vec<TextSpan>,
    },
}

impl View<'_> {
    /// Runs the transforms of these `names` on `item`, then on its children and on other items that have a fact for
    /// them.
    pub fn try_transforms(
        &self,
        transforms: &Transforms,
        names: &[FieldName],
        item: Option<&ItemId>,
    ) -> Result<TransformTrial, Diagnostics> {
        let (plan, content) = (self.plan, self.plan.content);
        let languages: Vec<Language> = plan.editions.iter().map(|it| it.language.clone()).collect();
        let types = fact_types(content, plan.instructions);
        let problems = transforms.check(&types, &plan.settings.languages, &languages);

        let ids: Vec<_> = names.iter().filter_map(|name| transforms.get(name.as_str())).collect();
        let read = ids.iter().flat_map(|id| transforms.reads(*id).iter().chain(transforms.tests(*id)));
        // Looking for a type that no item has would read every fact.
        let read: Vec<_> = read.filter(|kind| types.iter().any(|info| info.kind == **kind)).collect();
        let has_one = |item: &ItemIndex| {
            let added =
                self.locale.fragment_rows.get(item).into_iter().flatten().map(|(kind, _)| kind.as_str());
            content.facts(*item).map(|it| it.kind).chain(added).any(|kind| read.iter().any(|it| *it == kind))
        };
        let chosen = item.map(|item| self.number(item)).transpose()?;
        let beneath = chosen.into_iter().flat_map(|item| content.children(item)).copied();
        let others = beneath.chain(content.all().map(|(number, _)| number)).take_while(|_| !read.is_empty());
        let mut items = indexmap::IndexSet::new();
        for item in chosen.into_iter().chain(others.filter(has_one)) {
            if items.insert(item) && items.len() == MAX_ITEMS {
                break;
            }
        }
        Ok(TransformTrial {
            items: items.into_iter().map(|it| self.try_on(it, transforms, &ids, &read)).collect(),
            problems,
        })
    }

    fn try_on(
        &self,
        item: ItemIndex,
        transforms: &Transforms,
        ids: &[TransformId],
        read: &[&FactType],
    ) -> TriedItem {
        let extraction = self.extraction();
        let node = extraction.node_for_lookup(item);
        let listing = extraction.look_up(&node);
        let subject =
            Subject { item: &listing.item.id, kind: node.kind, facts: &listing.facts, silenced: &[] };
        let results: Vec<_> = ids.iter().map(|id| transforms.evaluate(*id, &subject, &extraction)).collect();

        let printed: Vec<_> = results.iter().flat_map(|it| &it.atoms).flat_map(|atom| &atom.facts).collect();
        let facts = listing.facts.iter().enumerate().filter(|(_, fact)| read.contains(&&fact.kind));
        let facts = facts.map(|(position, fact)| TriedFact {
            fact: FactKey::of(fact).to_string(),
            text: switch_states::short_text(&extraction, fact),
            is_used: printed.contains(&&position)
                || ids.iter().all(|id| !transforms.reads(*id).contains(&fact.kind)),
        });
        let outcomes = ids.iter().zip(&results).map(|(id, result)| TriedResult {
            transform: transforms.name(*id).clone(),
            text: result.text.plain_lines().replace('\n', " "),
            markup: spans(&result.text),
        });
        TriedItem {
            item: listing.item.id.clone(),
            kind: node.kind,
            name: xref::target(&extraction, listing.item.id.as_str()).map(|(_, name)| name.plain()),
            facts: facts.collect(),
            results: outcomes.collect(),
            problems: results.iter().flat_map(|result| result.problems.iter().cloned()).collect(),
        }
    }
}

fn spans(text: &RichText) -> Vec<TextSpan> {
    let span = |inline: &Inline| match inline {
        Inline::Text(text) => TextSpan::Text(text.to_string()),
        Inline::Link(_, name) => TextSpan::Tagged {
            tag: "Link",
            attributes: BTreeMap::new(),
            content: vec![TextSpan::Text(name.to_string())],
        },
        Inline::Symbol(symbol) => TextSpan::Tagged {
            tag: "Symbol",
            attributes: BTreeMap::from([("file", symbol.file.to_string())]),
            content: vec![TextSpan::Text(symbol.meaning.to_string())],
        },
        Inline::Barcode(barcode) => TextSpan::Tagged {
            tag: "Barcode",
            attributes: BTreeMap::from([("type", barcode.symbology().as_str().to_owned())]),
            content: vec![TextSpan::Text(barcode.value().to_owned())],
        },
        Inline::Tagged(tag, content) => TextSpan::Tagged {
            tag: tag.name(),
            attributes: tag.attributes().map(|(name, value)| (name, value.into())).collect(),
            content: spans(content),
        },
    };
    text.inlines().iter().map(span).collect()
}
