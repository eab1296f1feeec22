//! Input past each stated limit is refused, and input at it is not.

use galley_model::{Fact, RichText};
use galley_transforms::{Transforms, from_html};

use crate::support::{FILE, run};

fn codes(source: &str) -> Vec<String> {
    let mistakes = Transforms::parse(FILE, source).err().unwrap_or_default();
    let mut codes: Vec<_> = mistakes.iter().map(|mistake| mistake.code.to_string()).collect();
    codes.dedup();
    codes
}

fn chain(length: usize, template: impl Fn(usize) -> String) -> String {
    let links: String = (0..length).map(|n| format!("t{n}.text = '{}'\n", template(n + 1))).collect();
    format!("{links}t{length}.text = 'x'")
}

#[test]
fn nesting() {
    let brackets = |depth| format!("t.text = '{}{{a}}{}'", "[".repeat(depth), "]".repeat(depth));
    let condition = |depth| format!("t.rules = [{{ when = '{}a', text = 'x' }}]", "not ".repeat(depth));
    let references = |depth| chain(depth, |next| format!("{{@t{next}}}"));
    for source in [brackets(100), condition(100), references(100)] {
        assert_eq!(codes(&source), [""; 0]);
    }
    for source in [brackets(101), brackets(100_000), condition(101), condition(100_000), references(1999)] {
        assert_eq!(codes(&source), ["transform-limit"]);
    }
}

#[test]
fn references_that_double_at_each_step() {
    assert_eq!(codes(&chain(60, |next| format!("{{@t{next}}}{{@t{next}}}"))), ["transform-limit"]);
}

#[test]
fn the_number_of_transforms() {
    assert_eq!(codes(&chain(1999, |_| "x".to_owned())), [""; 0]);
    assert_eq!(codes(&chain(2000, |_| "x".to_owned())), ["transform-limit"]);
}

#[test]
fn the_number_of_mistakes_reported() {
    let mistakes = Transforms::parse(FILE, &format!("t.text = '{}'", "}".repeat(10_000))).unwrap_err();
    assert_eq!(mistakes.len(), 500);
}

#[test]
fn work_that_the_data_multiplies() {
    let source = "a = { each = 'x', text = '.{@b}' }\nb = { each = 'x', text = '.{@c}' }\nc = { each = 'x', text = '{.}' }";
    let transforms = Transforms::parse(FILE, source).unwrap();
    for (count, value) in [(1000, "x".to_owned()), (3, "x".repeat(1 << 20))] {
        let facts: Vec<_> = (1..=count).map(|seq| Fact::new("x", seq, [("value", value.as_str())])).collect();
        let result = run(&transforms, "en", &facts, &[]);
        assert!(result.text.is_empty() && result.atoms.is_empty());
        assert_eq!(Vec::from_iter(result.problems.iter().map(|it| &*it.code)), ["transform-limit"]);
    }
}

#[test]
fn deep_html_keeps_its_text() {
    for opening in
        ["<ul><li><b>", "<table><td>a<td>", "<form><div></form>", "<sup>", "<svg><a>", "<li><section>"]
    {
        let text = from_html(&format!("{}deep", opening.repeat(1000)));
        assert!(text.plain().ends_with("deep"), "{opening}");
        assert!(depth(&text) <= 40, "{opening}");
    }
}

fn depth(text: &RichText) -> usize {
    text.elements().map(|(_, content)| 1 + depth(content)).max().unwrap_or(0)
}

#[test]
fn a_table_of_too_many_columns_becomes_lines() {
    let text = from_html(&format!("<table><tr>{}<td><td>z<tr><td>b</table>", "<td>a".repeat(100)));
    assert_eq!(depth(&text), 1);
    assert!(text.plain_lines().ends_with("a |  | z\nb"));
}
