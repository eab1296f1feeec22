//! What stays out of print unless a project asks for it: the seller's own business, the hidden columns of a
//! workbook, and whatever is not on sale.

use galley_model::settings::Choice;
use galley_model::title::Title;
use galley_model::{Diagnostic, FactInfo, FactType, Kind, PartName, Settings, status};
use rustc_hash::FxHashMap;

use crate::content::Content;
use crate::recipe::is_built_in;

/// A note names no more than these, and counts the rest.
const MOST_NAMED: usize = 8;

/// How much of a fact type or a package column is held back.
#[derive(Clone)]
pub enum Held {
    Whole,
    Parts(Vec<PartName>),
}

#[derive(Default)]
pub struct Private(FxHashMap<FactType, Held>);

impl Private {
    /// A type whose settings say whether it prints is not guessed at. One that is required prints, but for the
    /// private parts that `required` does not name.
    pub fn find(types: &[FactInfo], content: &Content, settings: &Settings) -> Self {
        let columns = content.package_columns().map(|name| FactType::from(name.as_str()));
        let columns =
            columns.filter(|name| Title::new(name.as_str()).is_private()).map(|name| (name, Held::Whole));
        let facts = types.iter().filter_map(|info| Some((info.kind.clone(), held(info)?)));
        let mut all: FxHashMap<_, _> = columns.chain(facts).collect();
        all.retain(|kind, held| {
            let fact = settings.fact(kind.as_str());
            if let (Held::Parts(parts), Choice::Only(named)) = (&mut *held, &fact.required) {
                parts.retain(|part| !named.contains(part));
            }
            let must_print = fact.is_required() && matches!(held, Held::Whole);
            fact.print.is_none() && !must_print && !is_built_in(Kind::Product, kind.as_str())
        });
        Self(all)
    }

    pub fn of(&self, kind: &str) -> Option<&Held> {
        self.0.get(kind)
    }

    pub fn holds(&self, kind: &str, part: &str) -> bool {
        self.of(kind).is_some_and(|held| match held {
            Held::Whole => true,
            Held::Parts(parts) => parts.iter().any(|it| it == part),
        })
    }

    /// Lets go of a type that a field names, or of one part of it.
    pub fn release(&mut self, kind: &FactType, part: Option<&PartName>) {
        match self.0.get_mut(kind) {
            Some(Held::Parts(parts)) => parts.retain(|it| Some(it) != part),
            _ => drop(self.0.remove(kind)),
        }
    }

    /// The note about those of `types` that are held back.
    pub fn note(&self, types: &[FactInfo]) -> Option<Diagnostic> {
        let names = types.iter().flat_map(|info| match self.of(info.kind.as_str()) {
            None => Vec::new(),
            Some(Held::Whole) => vec![(&info.kind, format!("`{}`", info.label))],
            Some(Held::Parts(parts)) => {
                parts.iter().map(|part| (&info.kind, format!("`{}.{part}`", info.label))).collect()
            }
        });
        let (kinds, names): (Vec<_>, Vec<_>) = names.unzip();
        let remedy = format!(
            "to print one, name it in the publication's `fields`, or set `print = true` under [facts.{}] in \
             galley.toml; `print = false` ends this note",
            kinds.first()?
        );
        let message =
            format!("these columns look private or are hidden, and do not print: {}", listed(&names));
        Some(Diagnostic::note("held-back", message, remedy))
    }
}

fn held(info: &FactInfo) -> Option<Held> {
    // `Internal.notes` is private as a whole title, though neither of its halves is.
    let is_private = |part: &&PartName| {
        let title = format!("{} {part}", info.label);
        info.hidden_parts.contains(part) || (**part != PartName::VALUE && Title::new(&title).is_private())
    };
    let parts = Vec::from_iter(info.parts.iter().filter(is_private).cloned());
    let is_whole =
        Title::new(&info.label).is_private() || (!parts.is_empty() && parts.len() == info.parts.len());
    if is_whole { Some(Held::Whole) } else { (!parts.is_empty()).then_some(Held::Parts(parts)) }
}

/// An error for each status that says nothing, and a note about what the others keep out of the catalog. Whoever
/// writes `discontinued`, or names a status in the settings, knows what it does.
pub fn check_statuses(content: &Content, settings: &Settings) -> Vec<Diagnostic> {
    let (mut problems, mut held, mut example) = (Vec::new(), Vec::new(), None);
    for (word, holders) in content.statuses() {
        match settings.data.is_on_sale(word) {
            None => problems.push(status::unknown(word).for_item(&holders.first)),
            Some(false) if word != status::DISCONTINUED && settings.data.own_meaning(word).is_none() => {
                let others = if holders.count > 1 {
                    format!(" and {} more", holders.count - 1)
                } else {
                    String::new()
                };
                held.push(format!("`{word}` ({}{others})", holders.first));
                example.get_or_insert(word);
            }
            Some(_) => {}
        }
    }
    problems.extend(example.map(|word| {
        let message = format!("what has one of these statuses is not on sale, and does not print: {}", listed(&held));
        let remedy = format!(
            "to print it, set `on_sale = [{word:?}]` under [data] in galley.toml; `not_on_sale` there ends this note"
        );
        Diagnostic::note("held-back", message, remedy)
    }));
    problems
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
