//! What a listing takes along when it stands away from home: under another parent, or at the top of a publication
//! whose root is further down than its own parent.
//!
//! A reader there no longer passes its substance, group and sections, so it says what they would have said. It
//! takes over the facts that may be de-duped or are required, since those can then fill a table's cells and move up
//! again. All else comes as finished fields. So do those facts, if they would read otherwise among its own.

use compact_str::format_compact;
use galley_model::{Fact, FactType, Kind, Text};
use rustc_hash::FxHashSet;

use crate::extraction::Extraction;
use crate::listing::{FactKey, Field, Inherited, Listing, adopt, take_facts, with_related};
use crate::notes::{Notes, Stage};
use crate::outline::Node;
use crate::recipe::FieldNo;
use crate::{audit, suppress, transforms};

pub fn bring(extraction: &Extraction, listing: &mut Listing, notes: &mut Notes) {
    for (distance, &above) in listing.node.left_behind.iter().enumerate() {
        let node = extraction.stand_in(above);
        let mut home = consult(extraction, &node, notes);
        let held = listing.facts.len();
        if distance == 0 {
            take_name(&mut listing.facts, &home.facts, node.kind);
        }
        if listing.kind() <= Kind::Product {
            take_facts_and_fields(extraction, listing, &mut home);
        }
        for fact in &listing.facts[held..] {
            let message = || format!("{} came along from {}", FactKey::of(fact), home.item.id);
            notes.explain(Stage::Fragments, listing, message);
        }
    }
    listing.inherited.reverse();
    for inherited in &listing.inherited {
        for field in &inherited.fields {
            let name = &extraction.plan.recipe.field(field.number).name;
            notes.explain(Stage::Fragments, listing, || {
                format!("field `{name}` came along from {}", inherited.item)
            });
        }
    }
}

/// The listing at home. It may print nowhere in this publication, so its errors are reported from here.
fn consult<'n>(extraction: &Extraction<'n>, node: &'n Node, notes: &mut Notes) -> Listing<'n> {
    let found = &mut Notes::default();
    let mut home = super::gather_alone(extraction, node, found);
    transforms::apply(extraction, &mut home);
    suppress::apply(extraction, &mut home, found);
    audit::check_facts(extraction, &home, found);
    // Of a section, only the required facts come along.
    let is_brought = |field: &str| extraction.plan.settings.fact(field).is_required();
    let errors = std::mem::take(&mut found.problems).into_iter().filter(|it| it.is_error());
    notes.problems.extend(
        errors.filter(|it| node.kind != Kind::Section || it.place.field.as_deref().is_none_or(is_brought)),
    );
    home
}

/// One without a name gets its parent's. One whose parent is a substance gets that name in front of its own, as
/// `ACS grade` says little without `Acetone`.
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

fn take_facts_and_fields(extraction: &Extraction, listing: &mut Listing, home: &mut Listing) {
    let (plan, is_section) = (extraction.plan, home.kind() == Kind::Section);
    let is_required = |kind: &FactType| plan.required(kind).is_some();
    let is_inherited = |kind: &FactType| plan.publication.inherit.as_ref().is_none_or(|it| it.contains(kind));
    let positions = |facts: &[Fact], is_wanted: &dyn Fn(&FactType) -> bool| {
        with_related(facts, (0..facts.len()).filter(|at| is_wanted(&facts[*at].kind)).collect())
    };

    let lacks_image = !is_section && listing.fact("image").is_none();
    let images = positions(&home.facts, &|kind| {
        kind == "image" && (is_required(kind) || (lacks_image && is_inherited(kind)))
    });
    adopt(&mut listing.facts, &home.facts, &images);

    let movable = positions(&home.facts, &|kind| {
        (is_required(kind) || (plan.publication.dedupe.contains(kind) && is_inherited(kind)))
            && kind != "image"
            && kind != "name"
            && !extraction.is_silenced(home, kind)
    });
    if is_section && movable.is_empty() && !home.facts.iter().any(|fact| is_required(&fact.kind)) {
        return;
    }
    let mut own_fields = listed_fields(extraction, listing, &listing.facts);
    if !movable.is_empty() {
        let (mut merged, mut rest) = (listing.facts.clone(), home.facts.clone());
        adopt(&mut merged, &home.facts, &movable);
        take_facts(&mut rest, &movable);
        let (here, there) =
            (listed_fields(extraction, listing, &merged), listed_fields(extraction, home, &rest));
        if prints([&here, &there]) == prints([&own_fields, &home.fields]) {
            (listing.facts, own_fields, home.facts, home.fields) = (merged, here, rest, there);
        }
    }

    let said = prints([&own_fields, &[]]);
    let is_brought = |field: &Field| {
        let recipe = plan.recipe.field(field.number);
        let mut kinds = home.facts.iter().map(|fact| &fact.kind).filter(|kind| recipe.depends_on(kind));
        field.atoms.iter().any(|atom| !said.contains(&(field.number, atom.print)))
            && kinds.any(|kind| is_required(kind) || (!is_section && is_inherited(kind)))
    };
    let fields = Vec::from_iter(home.fields.iter().filter(|field| is_brought(field)).cloned());
    if !fields.is_empty() {
        listing.inherited.push(Inherited {
            item: home.item.id.clone(),
            facts: std::mem::take(&mut home.facts),
            fields,
        });
    }
}

fn listed_fields(extraction: &Extraction, listing: &Listing, facts: &[Fact]) -> Vec<Field> {
    let mut fields = transforms::evaluate(extraction, listing, facts, |_| true);
    fields.retain(|field| extraction.plan.recipe.is_listed(field.number));
    fields
}

/// All that a reader gathers from two listings.
fn prints(listings: [&[Field]; 2]) -> FxHashSet<(FieldNo, u64)> {
    let fields = listings.into_iter().flatten();
    fields.flat_map(|field| field.atoms.iter().map(|atom| (field.number, atom.print))).collect()
}
