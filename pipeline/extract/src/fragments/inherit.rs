//! What a listing inherits when it prints away from its ancestors: under another parent, or at the top of a
//! publication whose root lies below its own parent.
//!
//! A reader there does not pass the listing's substance, group and sections, so the listing has to say what they
//! would have said. Facts that are required or may be de-duped are copied, since they can then fill a table's cells
//! and move up again. Everything else comes as finished fields. So do those facts, if they would read differently
//! among the listing's own.

use compact_str::format_compact;
use galley_model::{Fact, FactType, Kind, Text};
use galley_plan::field_list::FieldIndex;
use galley_plan::outline::Node;
use rustc_hash::FxHashSet;

use crate::extraction::Extraction;
use crate::listing::{FactKey, Field, Inherited, Listing, copy_facts, take_facts, with_related};
use crate::log::{Stage, StageLog};
use crate::{audit, suppress, transforms};

pub fn inherit_from_ancestors(extraction: &Extraction, listing: &mut Listing, log: &mut StageLog) {
    for (distance, &above) in listing.node.absent_ancestors.iter().enumerate() {
        let node = extraction.node_for_lookup(above);
        let mut ancestor = ancestor_listing(extraction, &node, log);
        let held = listing.facts.len();
        if distance == 0 {
            take_name(&mut listing.facts, &ancestor.facts, node.kind);
        }
        if listing.kind() <= Kind::Product {
            take_facts_and_fields(extraction, listing, &mut ancestor);
        }
        for fact in &listing.facts[held..] {
            let message = || format!("{} came along from {}", FactKey::of(fact), ancestor.item.id);
            log.explain(Stage::Fragments, listing, message);
        }
    }
    listing.inherited.reverse();
    for inherited in &listing.inherited {
        for field in &inherited.fields {
            let name = &extraction.plan.field_list.field(field.number).name;
            log.explain(Stage::Fragments, listing, || {
                format!("field `{name}` came along from {}", inherited.item)
            });
        }
    }
}

/// The listing of an ancestor. It may print nowhere in this publication, so its errors are reported from here.
fn ancestor_listing<'n>(extraction: &Extraction<'n>, node: &'n Node, log: &mut StageLog) -> Listing<'n> {
    let found = &mut StageLog::default();
    let mut ancestor = super::gather_without_children(extraction, node, found);
    transforms::apply(extraction, &mut ancestor);
    suppress::apply(extraction, &mut ancestor, found);
    audit::check_facts(extraction, &ancestor, found);
    // Of a section, only the required facts come along.
    let is_passed_on = |field: &str| extraction.plan.settings.fact(field).is_required();
    let errors = std::mem::take(&mut found.problems).into_iter().filter(|it| it.is_error());
    log.problems.extend(
        errors.filter(|it| node.kind != Kind::Section || it.place.field.as_deref().is_none_or(is_passed_on)),
    );
    ancestor
}

/// Completes a listing's name from its parent's. A listing without a name gets the parent's. If the parent is a
/// substance, its name goes in front, since `ACS grade` says little without `Acetone`.
pub fn take_name(own: &mut Vec<Fact>, of_parent: &[Fact], parent: Kind) {
    let value =
        |facts: &[Fact], kind: &str| facts.iter().find(|it| it.kind == *kind)?.value().map(Text::from);
    let Some(outer) = value(of_parent, "name") else { return };
    let [outer_key, key] = [of_parent, own].map(|facts| value(facts, "sort_key"));
    let (name, key) = match value(own, "name") {
        None => (outer, key.or(outer_key)),
        Some(name)
            if parent == Kind::Substance && !name.to_lowercase().contains(outer.to_lowercase().as_str()) =>
        {
            let has_key = key.is_some() || outer_key.is_some();
            let joined_key = format_compact!(
                "{}, {}",
                outer_key.as_ref().unwrap_or(&outer),
                key.as_ref().unwrap_or(&name)
            );
            (format_compact!("{outer}, {name}"), has_key.then_some(joined_key))
        }
        Some(_) => return,
    };
    for (kind, text) in [("name", Some(name)), ("sort_key", key)] {
        let Some(text) = text else { continue };
        match own.iter_mut().find(|fact| fact.kind == *kind) {
            Some(fact) => *fact = Fact::new(kind, fact.seq, [("value", text.as_str())]),
            None => own.push(Fact::new(kind, 1, [("value", text.as_str())])),
        }
    }
}

fn take_facts_and_fields(extraction: &Extraction, listing: &mut Listing, ancestor: &mut Listing) {
    let (plan, is_section) = (extraction.plan, ancestor.kind() == Kind::Section);
    let is_required = |kind: &FactType| plan.required(kind).is_some();
    let is_inherited = |kind: &FactType| plan.publication.inherit.as_ref().is_none_or(|it| it.contains(kind));
    let positions = |facts: &[Fact], is_wanted: &dyn Fn(&FactType) -> bool| {
        with_related(facts, (0..facts.len()).filter(|at| is_wanted(&facts[*at].kind)).collect())
    };

    let lacks_image = !is_section && listing.fact("image").is_none();
    let images = positions(&ancestor.facts, &|kind| {
        kind == "image" && (is_required(kind) || (lacks_image && is_inherited(kind)))
    });
    copy_facts(&mut listing.facts, &ancestor.facts, &images);

    let movable = positions(&ancestor.facts, &|kind| {
        (is_required(kind) || (plan.publication.dedupe.contains(kind) && is_inherited(kind)))
            && kind != "image"
            && kind != "name"
            && !extraction.has_suppressed_field_reading(ancestor, kind)
    });
    if is_section && movable.is_empty() && !ancestor.facts.iter().any(|fact| is_required(&fact.kind)) {
        return;
    }
    let mut own_fields = listed_fields(extraction, listing, &listing.facts);
    if !movable.is_empty() {
        let (mut merged, mut rest) = (listing.facts.clone(), ancestor.facts.clone());
        copy_facts(&mut merged, &ancestor.facts, &movable);
        take_facts(&mut rest, &movable);
        let (here, there) =
            (listed_fields(extraction, listing, &merged), listed_fields(extraction, ancestor, &rest));
        if printed_atoms([&here, &there]) == printed_atoms([&own_fields, &ancestor.fields]) {
            (listing.facts, own_fields, ancestor.facts, ancestor.fields) = (merged, here, rest, there);
        }
    }

    let said = printed_atoms([&own_fields, &[]]);
    let is_passed_on = |field: &Field| {
        let definition = plan.field_list.field(field.number);
        let mut kinds =
            ancestor.facts.iter().map(|fact| &fact.kind).filter(|kind| definition.depends_on(kind));
        field.atoms.iter().any(|atom| !said.contains(&(field.number, atom.print)))
            && kinds.any(|kind| is_required(kind) || (!is_section && is_inherited(kind)))
    };
    let fields = Vec::from_iter(ancestor.fields.iter().filter(|field| is_passed_on(field)).cloned());
    if !fields.is_empty() {
        listing.inherited.push(Inherited {
            item: ancestor.item.id.clone(),
            facts: std::mem::take(&mut ancestor.facts),
            fields,
        });
    }
}

fn listed_fields(extraction: &Extraction, listing: &Listing, facts: &[Fact]) -> Vec<Field> {
    let mut fields = transforms::evaluate(extraction, listing, facts, |_| true);
    fields.retain(|field| extraction.plan.field_list.is_listed(field.number));
    fields
}

/// The field and hash of every atom that two listings print between them.
fn printed_atoms(listings: [&[Field]; 2]) -> FxHashSet<(FieldIndex, u64)> {
    let fields = listings.into_iter().flatten();
    fields.flat_map(|field| field.atoms.iter().map(|atom| (field.number, atom.print))).collect()
}
