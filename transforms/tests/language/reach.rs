//! What the stages ask of a transform besides its text.

use galley_model::FactType;
use galley_transforms::Transforms;

use crate::support::{FILE, facts, first, run, show};

fn names(types: &[FactType]) -> Vec<&str> {
    types.iter().map(FactType::as_str).collect()
}

#[test]
fn printed_and_tested_types_are_followed_through_references() {
    let source = r#"
        t.rules = [{ when = "flag and count(n) and @guard and a", text = { en = "{a}", de = "{b}[{@inner}]" } }]
        guard.text = "{hidden}"
        inner = { each = "turn", text = "{c|link}" }
    "#;
    let transforms = Transforms::parse(FILE, source).unwrap();
    let [t, guard, inner] = ["t", "guard", "inner"].map(|name| transforms.get(name).unwrap());
    assert_eq!(names(transforms.reads(t)), ["a", "b", "c"]);
    assert_eq!(names(transforms.tests(t)), ["n", "turn", "flag", "hidden"]);
    assert_eq!(transforms.uses(t), [guard, inner]);
    assert_eq!([t, guard].map(|id| transforms.has_links(id)), [true, false]);
}

#[test]
fn a_silenced_transform_yields_nothing_wherever_it_is_used() {
    let transforms = Transforms::parse(FILE, "t.list = ['{a}', '{@b}', 'x{@b}']\nb.text = '{b}'").unwrap();
    let print = |silenced| show(&run(&transforms, "en", &facts("a=1 | b=2"), &[silenced]).text);
    assert_eq!(print(transforms.get("b").unwrap()), "1");
    assert_eq!(print(first(&transforms)), "");
}

#[test]
fn atoms_are_equal_when_their_text_and_markup_are() {
    let transforms =
        Transforms::parse(FILE, "t.list = ['<i>{a}</i>', '{a}', '<i>{b}</i>', '<b>{a}</b>']").unwrap();
    let atoms = run(&transforms, "en", &facts("a=1 | b=1"), &[]).atoms;
    let equals_first: Vec<_> = atoms.iter().map(|atom| atom.print == atoms[0].print).collect();
    assert_eq!(equals_first, [true, false, true, false]);
}
