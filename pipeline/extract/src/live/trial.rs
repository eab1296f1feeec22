//! Transforms that are not saved, run on real items.

use std::collections::BTreeMap;

use galley_model::{Diagnostics, FactType, FieldName, Inline, ItemId, Kind, Language, RichText};
use galley_transforms::{Subject, TransformId, Transforms};
use schemars::JsonSchema;
use serde::Serialize;

use super::{View, board};
use crate::content::ItemNo;
use crate::listing::FactKey;
use crate::plan::fact_types;
use crate::refer;

const MOST_ITEMS: usize = 12;

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "TransformTrial")]
pub struct Trial {
    pub items: Vec<Tried>,
    pub problems: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "TriedItem")]
pub struct Tried {
    pub item: ItemId,
    pub kind: Kind,
    pub name: Option<String>,
    /// Those that the transforms read or test.
    pub facts: Vec<Given>,
    pub results: Vec<Outcome>,
    pub problems: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "TriedFact")]
pub struct Given {
    /// As `mp#1`.
    pub fact: String,
    pub text: String,
    /// False for one that a template names, and none printed.
    pub is_used: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "TriedResult")]
pub struct Outcome {
    pub transform: FieldName,
    pub text: String,
    pub markup: Vec<Span>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "TextSpan")]
pub enum Span {
    Text(String),
    Tagged {
        tag: &'static str,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        attributes: BTreeMap<&'static str, String>,
        content: Vec<Span>,
    },
}

impl View<'_> {
    /// Runs the transforms of these `names` on `item`, on those beneath it that have a fact for them, and on
    /// other items that have.
    pub fn try_out(
        &self,
        (transforms, names): (&Transforms, &[FieldName]),
        item: Option<&ItemId>,
    ) -> Result<Trial, Diagnostics> {
        let (plan, content) = (self.plan, self.plan.content);
        let languages: Vec<Language> = plan.editions.iter().map(|it| it.language.clone()).collect();
        let types = fact_types(content, plan.instructions);
        let problems = transforms.check(&types, &plan.settings.languages, &languages);

        let ids: Vec<_> = names.iter().filter_map(|name| transforms.get(name.as_str())).collect();
        let read = ids.iter().flat_map(|id| transforms.reads(*id).iter().chain(transforms.tests(*id)));
        // Looking for a type that no item has would read every fact.
        let read: Vec<_> = read.filter(|kind| types.iter().any(|info| info.kind == **kind)).collect();
        let has_one = |item: &ItemNo| {
            let added =
                self.voice.fragment_rows.get(item).into_iter().flatten().map(|(kind, _)| kind.as_str());
            content.facts(*item).map(|it| it.kind).chain(added).any(|kind| read.iter().any(|it| *it == kind))
        };
        let chosen = item.map(|item| self.number(item)).transpose()?;
        let beneath = chosen.into_iter().flat_map(|item| content.children(item)).copied();
        let others = beneath.chain(content.all().map(|(number, _)| number)).take_while(|_| !read.is_empty());
        let mut items = indexmap::IndexSet::new();
        for item in chosen.into_iter().chain(others.filter(has_one)) {
            if items.insert(item) && items.len() == MOST_ITEMS {
                break;
            }
        }
        Ok(Trial {
            items: items.into_iter().map(|it| self.try_on(it, transforms, &ids, &read)).collect(),
            problems,
        })
    }

    fn try_on(
        &self,
        item: ItemNo,
        transforms: &Transforms,
        ids: &[TransformId],
        read: &[&FactType],
    ) -> Tried {
        let extraction = self.extraction();
        let node = extraction.stand_in(item);
        let listing = extraction.alone(&node);
        let subject =
            Subject { item: &listing.item.id, kind: node.kind, facts: &listing.facts, silenced: &[] };
        let results: Vec<_> = ids.iter().map(|id| transforms.evaluate(*id, &subject, &extraction)).collect();

        let printed: Vec<_> = results.iter().flat_map(|it| &it.atoms).flat_map(|atom| &atom.facts).collect();
        let facts = listing.facts.iter().enumerate().filter(|(_, fact)| read.contains(&&fact.kind));
        let facts = facts.map(|(position, fact)| Given {
            fact: FactKey::of(fact).to_string(),
            text: board::wording(&extraction, fact),
            is_used: printed.contains(&&position)
                || ids.iter().all(|id| !transforms.reads(*id).contains(&fact.kind)),
        });
        let outcomes = ids.iter().zip(&results).map(|(id, result)| Outcome {
            transform: transforms.name(*id).clone(),
            text: result.text.plain(),
            markup: spans(&result.text),
        });
        Tried {
            item: listing.item.id.clone(),
            kind: node.kind,
            name: refer::target(&extraction, listing.item.id.as_str()).map(|(_, name)| name.plain()),
            facts: facts.collect(),
            results: outcomes.collect(),
            problems: results.iter().flat_map(|result| result.problems.iter().cloned()).collect(),
        }
    }
}

fn spans(text: &RichText) -> Vec<Span> {
    let span = |inline: &Inline| match inline {
        Inline::Text(text) => Span::Text(text.to_string()),
        Inline::Link(_, name) => Span::Tagged {
            tag: "Link",
            attributes: BTreeMap::new(),
            content: vec![Span::Text(name.to_string())],
        },
        Inline::Tagged(tag, content) => Span::Tagged {
            tag: tag.name(),
            attributes: tag.attributes().map(|(name, value)| (name, value.into())).collect(),
            content: spans(content),
        },
    };
    text.inlines().iter().map(span).collect()
}
