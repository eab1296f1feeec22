//! What stays out of print unless a project asks for it: the seller's own business, the hidden columns of a
//! workbook, and whatever is not on sale.

use galley_model::settings::Choice;
use galley_model::title::Title;
use galley_model::{Diagnostic, FactInfo, FactType, Kind, PartName, Settings, status};
use rustc_hash::FxHashMap;

use crate::content::Content;
use crate::field_list::is_built_in;

/// The most names that a note lists. It counts the rest.
const MAX_NAMED: usize = 8;

/// How much of a fact type or a package column is held back.
#[derive(Clone)]
pub enum PrivateParts {
    All,
    Only(Vec<PartName>),
}

/// The fact types and package columns that are held back, with the parts of each.
#[derive(Default)]
pub struct PrivateFacts(FxHashMap<FactType, PrivateParts>);

impl PrivateFacts {
    /// Finds the fact types and package columns that look private. A type whose settings say whether it prints is not
    /// guessed at. A required type prints, except for the private parts that `required` does not name.
    pub fn find(types: &[FactInfo], content: &Content, settings: &Settings) -> Self {
        let columns = content.package_columns().map(|name| FactType::from(name.as_str()));
        let columns = columns
            .filter(|name| Title::new(name.as_str()).is_private())
            .map(|name| (name, PrivateParts::All));
        let facts = types.iter().filter_map(|info| Some((info.kind.clone(), hidden(info)?)));
        let mut all: FxHashMap<_, _> = columns.chain(facts).collect();
        all.retain(|kind, hidden| {
            let fact = settings.fact(kind.as_str());
            if let (PrivateParts::Only(parts), Choice::Only(named)) = (&mut *hidden, &fact.required) {
                parts.retain(|part| !named.contains(part));
            }
            let must_print = fact.is_required() && matches!(hidden, PrivateParts::All);
            fact.print.is_none() && !must_print && !is_built_in(Kind::Product, kind.as_str())
        });
        Self(all)
    }

    pub fn of(&self, kind: &str) -> Option<&PrivateParts> {
        self.0.get(kind)
    }

    pub fn is_private(&self, kind: &str, part: &str) -> bool {
        self.of(kind).is_some_and(|hidden| match hidden {
            PrivateParts::All => true,
            PrivateParts::Only(parts) => parts.iter().any(|it| it == part),
        })
    }

    /// Lets a fact type print, or one part of it.
    pub fn release(&mut self, kind: &FactType, part: Option<&PartName>) {
        match self.0.get_mut(kind) {
            Some(PrivateParts::Only(parts)) => parts.retain(|it| Some(it) != part),
            _ => drop(self.0.remove(kind)),
        }
    }

    /// The note about those of `types` that are held back.
    pub fn note(&self, types: &[FactInfo]) -> Option<Diagnostic> {
        let names = types.iter().flat_map(|info| match self.of(info.kind.as_str()) {
            None => Vec::new(),
            Some(PrivateParts::All) => vec![(&info.kind, format!("`{}`", info.label))],
            Some(PrivateParts::Only(parts)) => {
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

fn hidden(info: &FactInfo) -> Option<PrivateParts> {
    // `Internal.notes` is private as a whole title, though neither of its halves is.
    let is_private = |part: &&PartName| {
        let title = format!("{} {part}", info.label);
        info.hidden_parts.contains(part) || (**part != PartName::VALUE && Title::new(&title).is_private())
    };
    let parts = Vec::from_iter(info.parts.iter().filter(is_private).cloned());
    let is_whole =
        Title::new(&info.label).is_private() || (!parts.is_empty() && parts.len() == info.parts.len());
    if is_whole { Some(PrivateParts::All) } else { (!parts.is_empty()).then_some(PrivateParts::Only(parts)) }
}

/// An error for each unknown status, and a note about what the other statuses keep out of the catalog. The note
/// leaves out `discontinued` and the statuses that the settings name, whose effect is no surprise.
pub fn check_statuses(content: &Content, settings: &Settings) -> Vec<Diagnostic> {
    let (mut problems, mut hidden, mut example) = (Vec::new(), Vec::new(), None);
    for (word, usage) in content.statuses() {
        match settings.data.is_on_sale(word) {
            None => problems.push(status::unknown(word).for_item(&usage.first)),
            Some(false)
                if word != status::DISCONTINUED && settings.data.configured_on_sale(word).is_none() =>
            {
                let others =
                    if usage.count > 1 { format!(" and {} more", usage.count - 1) } else { String::new() };
                hidden.push(format!("`{word}` ({}{others})", usage.first));
                example.get_or_insert(word);
            }
            Some(_) => {}
        }
    }
    problems.extend(example.map(|word| {
        let message = format!("what has one of these statuses is not on sale, and does not print: {}", listed(&hidden));
        let remedy = format!(
            "to print it, set `on_sale = [{word:?}]` under [data] in galley.toml; `not_on_sale` there ends this note"
        );
        Diagnostic::note("held-back", message, remedy)
    }));
    problems
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(MAX_NAMED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
