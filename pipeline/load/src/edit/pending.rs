//! Checks a change against a snapshot of the store, and then commits it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use galley_model::{Diagnostic, Diagnostics, limits, xml};
use galley_store::edits::{Cause, Change, Edit, Edits, JournalLock, Layer, Presence, RowId, Step, Violation};
use galley_store::{Scope, Transaction};

use super::draft::{self, EditDraft};
use super::flags::{flag_warning, violation_error};
use super::parse::{ParsedOperation, place};
use super::prices::Overlaps;
use super::{Check, Operation, Refusal, Saved, Version, conflict};
use crate::Result;

pub struct PendingChange<'a> {
    /// A snapshot that reads as if the change had been made.
    snapshot: &'a Transaction,
    draft: EditDraft,
    change: Change,
    violations_before: BTreeMap<RowId, Violation>,
    violations: BTreeMap<RowId, Violation>,
}

impl<'a> PendingChange<'a> {
    pub fn of(snapshot: &'a Transaction, draft: EditDraft, who: &str, undoes: Option<u64>) -> Result<Self> {
        let differing = draft.after.iter().filter(|(row, after)| draft.before(row) != after.as_ref());
        let rows: BTreeSet<_> = differing.map(|(row, _)| row).collect();
        let (mut old, violations_before) = (snapshot.cells(Layer::Edited, &rows)?, snapshot.violations()?);
        let step = |row: &&RowId| {
            let (before, after) = (draft.before(row).cloned(), draft.after.get(*row).cloned().flatten());
            Step { row: RowId::clone(row), old: old.remove(*row), new: None, before, after }
        };
        let mut change = Change {
            number: draft.edits.latest() + 1,
            who: xml::storable(who).into_owned(),
            when: DateTime::<Utc>::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Secs, true),
            undoes,
            steps: rows.iter().map(step).collect(),
        };
        let assume = |change: &Change| {
            let mut edits = Edits::clone(&draft.edits);
            edits.apply(change.clone());
            snapshot.assume(Arc::new(edits));
        };
        assume(&change);
        let mut new = snapshot.cells(Layer::Edited, &rows)?;
        change.steps.iter_mut().for_each(|step| step.new = new.remove(&step.row));
        // A check that reads the change from the snapshot gets it with its new rows.
        assume(&change);
        Ok(Self { snapshot, draft, change, violations_before, violations: snapshot.violations()? })
    }

    fn new_violations(&self) -> impl Iterator<Item = (&RowId, &Violation)> {
        self.violations.iter().filter(|(row, _)| !self.violations_before.contains_key(*row))
    }

    /// Refuses a save that would not have its intended effect, or would cause another edit to be set aside.
    pub fn check_outcome(&self, operations: &[ParsedOperation]) -> Result<(), Refusal> {
        // An item whose new parent is gone can still be retired.
        let has_effect = |row: &RowId| self.change.steps.iter().any(|it| it.row == *row && it.old != it.new);
        let ineffective =
            self.violations.iter().filter(|(row, _)| self.draft.after.contains_key(*row) && !has_effect(row));
        let mut problems: Diagnostics = self
            .new_violations()
            .chain(ineffective)
            .map(|(row, violation)| self.refusal(row, violation))
            .collect();
        if problems.is_empty() {
            let last: BTreeMap<_, _> =
                operations.iter().map(|it| (it.operation.row(), &it.operation)).collect();
            let shown = self.snapshot.cells(Layer::Edited, &last.keys().copied().collect())?;
            for (row, operation) in last {
                match (operation, shown.contains_key(row)) {
                    (Operation::Add { .. } | Operation::Set { .. }, false) => {
                        problems.push(draft::unknown(row))
                    }
                    (Operation::Add { .. } | Operation::Set { .. }, true) => {
                        problems.extend(self.wrong_item(row)?)
                    }
                    (Operation::Remove { row: RowId::Price(_) }, true) => problems.push(draft::unknown(row)),
                    (Operation::Remove { .. }, true) if !matches!(row, RowId::Item { .. }) => {
                        problems.push(still_in_use(row))
                    }
                    _ => {}
                }
            }
        }
        problems.sort_and_dedup();
        problems.or(()).map_err(Refusal::Invalid)
    }

    /// Explains a violation. One that comes from deleting an item is put down to that, and not to what is beneath it.
    fn refusal(&self, row: &RowId, violation: &Violation) -> Diagnostic {
        let is_deleted =
            |it: &RowId| self.draft.after.get(it) == Some(&None) && self.draft.before(it).is_some();
        // An item that a person added goes with its parent, so its own rows then have violations too.
        let mut cause = (row, violation);
        for _ in 0..=limits::OUTLINE_DEPTH {
            let (Violation::UnknownItem(item) | Violation::UnknownParent(item)) = cause.1 else { break };
            let named = RowId::Item { item: item.clone() };
            if let Some(child) = cause.0.item().filter(|it| *it != item && is_deleted(&named)) {
                let message = format!("`{item}` cannot be deleted while `{child}` is beneath it");
                let remedy = "first move or delete what is beneath it, or retire it instead";
                return Diagnostic::error("still-in-use", message, remedy).at(place(&named, None));
            }
            match self.violations.get_key_value(&named).filter(|(it, _)| *it != cause.0) {
                Some(next) => cause = next,
                None => break,
            }
        }
        violation_error(row, violation)
    }

    pub fn check_overlaps(&self, before: &Overlaps) -> Result<(), Refusal> {
        Overlaps::of(self.snapshot, &self.draft)?
            .new_since(before, &self.draft)
            .or(())
            .map_err(Refusal::Invalid)
    }

    /// Checks that a package's restriction names the package's own item, where people will look for it.
    fn wrong_item(&self, row: &RowId) -> Result<Option<Diagnostic>> {
        let RowId::Restriction { item, sku: Some(sku), .. } = row else { return Ok(None) };
        let packages = self.snapshot.packages(Scope::Items(std::slice::from_ref(item)))?;
        Ok(packages.iter().all(|package| package.sku != *sku).then(|| draft::unknown(row)))
    }

    /// Checks an undo. It may bring back an edit that was already set aside before `undone`, and then returns a
    /// warning.
    pub fn check_undo(&self, undone: &Change) -> Result<Diagnostics, Refusal> {
        let is_later = |row: &RowId| {
            !self.draft.after.contains_key(row)
                && self.draft.edits.get(row).is_some_and(|it| it.change > undone.number)
        };
        let dependents: Vec<_> =
            self.new_violations().map(|(row, _)| row).filter(|row| is_later(row)).collect();
        if !dependents.is_empty() {
            let changes =
                conflict::changes_touching(&self.draft, undone.number, |row| dependents.contains(&row));
            return Err(conflict::refusal(&self.draft, Version::after(self.draft.edits.latest()), changes));
        }
        let was_aside =
            |row: &RowId, violation: &Violation| match undone.steps.iter().find(|step| step.row == *row) {
                Some(step) => step.old.is_none() || step.old == step.new,
                None => matches!(violation, Violation::UnknownItem(_) | Violation::UnknownSku(_)),
            };
        let refused = self.new_violations().filter(|(row, violation)| !was_aside(row, violation));
        let problems: Diagnostics = refused.map(|(row, violation)| violation_error(row, violation)).collect();
        problems.or(()).map_err(Refusal::Invalid)?;
        let items: BTreeSet<_> = self.new_violations().filter_map(|(row, _)| row.item().cloned()).collect();
        let flags = self.snapshot.flags(Scope::Items(&Vec::from_iter(items)))?;
        Ok(flags.iter().filter(|flag| matches!(flag.cause, Cause::SetAside(_))).map(flag_warning).collect())
    }

    /// Reports the hand-made items and packages that the change removes although files name them. The next load would
    /// fail without them.
    fn still_named(&self) -> Result<Diagnostics> {
        let (mut problems, edits) = (Diagnostics::default(), self.snapshot.edits()?);
        for Step { row, before, after, .. } in &self.change.steps {
            let is_user_made =
                |edit: &Option<_>| matches!(edit, Some(Edit { presence: Presence::Added, .. }));
            if !is_user_made(before) || is_user_made(after) || self.draft.loaded.contains_key(row) {
                continue;
            }
            let naming = match row {
                RowId::Item { item } => {
                    let (outline, suppressions) = self.snapshot.publication_rows(Layer::Loaded)?;
                    let listed = outline.iter().map(RowId::from).chain(suppressions.iter().map(RowId::from));
                    let mut rows = self.snapshot.content_of(Layer::Loaded, item)?.into_keys().chain(listed);
                    rows.find(|row| row.items_named().any(|it| it == item)).map(|row| row.to_string())
                }
                RowId::Package { sku, .. } => {
                    let is_elsewhere =
                        matches!(self.violations_before.get(row), Some(Violation::SkuElsewhere(..)))
                            || edits.made().any(
                                |(row, _)| matches!(row, RowId::Package { sku: other, .. } if other == sku),
                            );
                    let country = self.snapshot.loaded_restriction_of(sku)?.filter(|_| !is_elsewhere);
                    country.map(|country| format!("restriction in {country}"))
                }
                _ => None,
            };
            problems.extend(naming.map(|naming| {
                let message = format!("the {row} cannot go while loaded data has its {naming}");
                let remedy = "take that out of its file or feed and load, or retire the item instead";
                Diagnostic::error("still-in-use", message, remedy).at(place(row, None))
            }));
        }
        Ok(problems)
    }

    pub fn into_change(self) -> Result<Change, Refusal> {
        self.still_named()?.or(self.change).map_err(Refusal::Invalid)
    }

    pub fn commit(self, lock: JournalLock, check: Check, warnings: Diagnostics) -> Result<Saved, Refusal> {
        if self.change.steps.is_empty() {
            return Ok(Saved { change: None, version: Version::after(self.draft.edits.latest()), warnings });
        }
        self.still_named()?.or(()).and_then(|()| check(self.snapshot)).map_err(Refusal::Invalid)?;
        lock.append(&self.change)?;
        Ok(Saved { change: Some(self.change.number), version: Version::after(self.change.number), warnings })
    }
}

fn still_in_use(row: &RowId) -> Diagnostic {
    let (message, remedy) = match row {
        RowId::Package { sku, .. } => (
            format!("a price names `{sku}`, which makes a product without packages its own SKU"),
            "retire the product, or give it another package",
        ),
        _ => (format!("the {row} was added while another item had the package"), "remove it from that item"),
    };
    Diagnostic::error("still-in-use", message, remedy).at(place(row, None))
}
