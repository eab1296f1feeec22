//! Turns a listing's switches on and off. Each switch stores or removes one suppression.

use galley_extract::live::{
    NewSuppression, Placement, StoredSuppression, SwitchScope, SwitchTarget, Switches, View,
};
use galley_model::{BaseName, Diagnostic, Diagnostics, ItemId, PublicationName};
use galley_project::select;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Author, EditionEditor};
use crate::edits::{self, Operation, Refusal, RowId, Save, Saved, Version};

pub struct SwitchOff {
    pub at: Placement,
    pub target: SwitchTarget,
    pub scope: SwitchScope,
    /// Whether the suppression holds in the edition's base alone.
    pub only_base: bool,
    /// The text that the switch showed. The request is refused if the text has changed since.
    pub text: Option<String>,
    /// Whether the user has confirmed that a `required` fact is to go.
    pub is_confirmed: bool,
}

/// The bases in which suppressions are removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bases {
    /// Those that their keys name.
    AsStored,
    /// The edition's. One for all bases stays in the others.
    Own,
    /// All, so the same suppression of another base goes too.
    All,
}

/// Names a suppression of a publication.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SuppressionKey {
    pub xpath: String,
    /// The item that the suppression is for. There is none if it applies to every listing.
    #[serde(default)]
    pub item: Option<ItemId>,
    #[serde(default)]
    pub base: Option<BaseName>,
}

impl EditionEditor<'_> {
    pub fn switches(&self, at: &Placement) -> Result<(Switches, Version), Diagnostics> {
        self.with_view(|view| Ok((view.switches(at)?, Version::of(view.store)?)))
    }

    /// The publication's suppressions: those for every listing first, then the others by item.
    pub fn suppressions(&self) -> Result<(Vec<StoredSuppression>, Version), Diagnostics> {
        let snapshot = self.store.read()?;
        let mut rows = snapshot.suppressions(&self.publication()?)?;
        rows.sort_by(|a, b| a.item.cmp(&b.item));
        Ok((rows.into_iter().map(StoredSuppression::from).collect(), Version::of(&snapshot)?))
    }

    /// How many of the edition's listings have something of the target's type, and how many it has in all.
    pub fn count_listings(&self, target: &SwitchTarget) -> Result<(usize, usize), Diagnostics> {
        self.with_view(|view| Ok(view.count_listings(target)))
    }

    pub fn switch_off(&self, author: Author, switch: &SwitchOff) -> Result<(SuppressionKey, Saved), Refusal> {
        self.save(author, |view| {
            let draft = view.draft(&switch.at, &switch.target, switch.scope)?;
            switch.check(&draft).map_err(|problem| problem.for_item(&switch.at.item))?;
            let base = switch.only_base.then(|| view.edition.base.clone());
            let stored = SuppressionKey { xpath: draft.xpath, item: draft.item, base };
            let cells = [("expect", draft.expect.as_deref().unwrap_or_default())];
            Ok((vec![Operation::set(stored.row(view.plan.name), cells)], stored))
        })
    }

    /// Removes these suppressions as one change, whether they come from an edit or from a file. With `AsStored` it
    /// needs no listing, so it can remove one that stops every listing from being made.
    pub fn switch_on(&self, author: Author, keys: &[SuppressionKey], bases: Bases) -> Result<Saved, Refusal> {
        if bases != Bases::AsStored {
            return Ok(self.save(author, |view| Ok((removals(view, keys, bases)?, ())))?.1);
        }
        let publication = self.publication().map_err(|problem| Refusal::Invalid(problem.into()))?;
        let operations = keys.iter().map(|it| Operation::Remove { row: it.row(&publication) }).collect();
        let now = || self.store.read().and_then(|snapshot| Version::of(&snapshot));
        let from = author.from.map_or_else(now, Ok).map_err(Refusal::Failed)?;
        edits::save(self.store, &self.project.settings, &Save { who: author.name, from, operations })
    }

    fn publication(&self) -> Result<PublicationName, Diagnostic> {
        let (settings, named) = (&self.project.settings, self.choice.publication.as_ref());
        let name = named.or(settings.publications.keys().next()).cloned().unwrap_or_else(|| "".into());
        select::publication(settings, &name).map(|_| name.clone())
    }

    pub(super) fn save<T: Send>(
        &self,
        author: Author,
        plan: impl FnOnce(&mut View) -> Result<(Vec<Operation>, T), Diagnostics> + Send,
    ) -> Result<(T, Saved), Refusal> {
        let planned = self.with_view(|view| Ok((plan(view)?, Version::of(view.store)?)));
        let ((operations, outcome), seen) = planned.map_err(Refusal::Invalid)?;
        let save = Save { who: author.name, from: author.from.unwrap_or(seen), operations };
        Ok((outcome, edits::save(self.store, &self.project.settings, &save)?))
    }
}

/// The operations that remove suppressions from the edition's base, or from all.
fn removals(view: &View, keys: &[SuppressionKey], bases: Bases) -> Result<Vec<Operation>, Diagnostic> {
    let (publication, own) = (view.plan.name, &view.edition.base);
    let (stored, mut operations) = (view.store.suppressions(publication)?, Vec::new());
    let is_stored = |row: &RowId| stored.iter().any(|it| RowId::from(it) == *row);
    for row in
        stored.iter().filter(|row| keys.iter().any(|key| (&key.item, &key.xpath) == (&row.item, &row.xpath)))
    {
        if bases == Bases::All || row.base.as_ref().is_none_or(|base| base == own) {
            operations.push(Operation::Remove { row: row.into() });
        }
        if bases == Bases::Own && row.base.is_none() {
            let key =
                |base| SuppressionKey { xpath: row.xpath.clone(), item: row.item.clone(), base: Some(base) };
            let others =
                view.bases().into_iter().filter(|base| base != own).map(|base| key(base).row(publication));
            let cells = [("expect", row.expect.as_deref().unwrap_or_default())];
            operations.extend(others.filter(|it| !is_stored(it)).map(|it| Operation::set(it, cells)));
        }
    }
    Ok(operations)
}

impl SwitchOff {
    fn check(&self, draft: &NewSuppression) -> Result<(), Diagnostic> {
        if self.text.as_ref().is_some_and(|seen| *seen != draft.text) {
            let message = format!("the text has changed meanwhile, to `{}`", draft.text);
            return Err(Diagnostic::error("switch-outdated", message, "look at the listing again"));
        }
        if draft.required.is_empty() || self.is_confirmed {
            return Ok(());
        }
        let kinds: Vec<_> = draft.required.iter().map(|kind| kind.as_str()).collect();
        let fate = match self.scope {
            SwitchScope::Publication => "may vanish from every listing of the publication",
            _ => "would no longer print in this listing",
        };
        let message = format!("the required `{}` {fate}", kinds.join("` and `"));
        Err(Diagnostic::error("required-unconfirmed", message, "confirm that this is meant"))
    }
}

impl SuppressionKey {
    fn row(&self, publication: &PublicationName) -> RowId {
        let Self { xpath, item, base } = self.clone();
        RowId::Suppression { publication: publication.clone(), item, base, xpath }
    }
}
