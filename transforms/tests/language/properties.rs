//! Invariants over generated templates, listings and files.

use galley_model::{Decimal, Fact, Tag};
use galley_transforms::{Transforms, from_html, read_number};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{FILE, languages, run, show};

const TYPES: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Clone, Debug)]
enum Piece {
    Text(char),
    Fact(usize),
    Optional(Vec<Piece>),
    Italic(Vec<Piece>),
}

fn template() -> impl Strategy<Value = Vec<Piece>> {
    let text =
        prop::sample::select(vec!['x', 'é', '融', '[', ']', '{', '}', '<', '\\']).prop_map(Piece::Text);
    let leaf = prop_oneof![text, (0..TYPES.len()).prop_map(Piece::Fact)];
    let piece = leaf.prop_recursive(4, 24, 4, |inner| {
        let pieces = prop::collection::vec(inner, 0..4);
        prop_oneof![pieces.clone().prop_map(Piece::Optional), pieces.prop_map(Piece::Italic)]
    });
    prop::collection::vec(piece, 0..4)
}

fn typed(template: &[Piece]) -> String {
    let pieces = template.iter().map(|piece| match piece {
        Piece::Text(c) if c.is_ascii_punctuation() => format!("\\{c}"),
        Piece::Text(c) => c.to_string(),
        Piece::Fact(kind) => format!("{{{}}}", TYPES[*kind]),
        Piece::Optional(inner) => format!("[{}]", typed(inner)),
        Piece::Italic(inner) => format!("<i>{}</i>", typed(inner)),
    });
    pieces.collect()
}

/// The manual's rules, followed in the plainest way. A fact's value is its type in capitals.
fn by_the_book(template: &[Piece], present: [bool; 4]) -> Option<String> {
    let pieces = template.iter().map(|piece| match piece {
        Piece::Text(c) => Some(c.to_string().replace('<', "&lt;")),
        Piece::Fact(kind) => present[*kind].then(|| TYPES[*kind].to_uppercase()),
        Piece::Optional(inner) => Some(by_the_book(inner, present).unwrap_or_default()),
        Piece::Italic(inner) => by_the_book(inner, present)
            .map(|text| if text.is_empty() { text } else { format!("<i>{text}</i>") }),
    });
    pieces.collect()
}

fn soup(tokens: &'static str, most: usize) -> impl Strategy<Value = String> {
    let token = prop::sample::select(Vec::from_iter(tokens.split('~')));
    prop::collection::vec(token, 0..most).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(600) })]

    #[test]
    fn a_list_prints_what_the_rules_say_and_credits_just_those_facts(
        templates in prop::collection::vec(template(), 1..5),
        present in any::<[bool; 4]>(),
    ) {
        let entries: String = templates.iter().map(|template| format!("'{}', ", typed(template))).collect();
        let source = format!("t = {{ list = [{entries}], join = ';', last = ' + ' }}");
        let kinds = TYPES.iter().zip(present).filter(|(_, is_present)| *is_present);
        let facts: Vec<_> = kinds.map(|(kind, _)| Fact::new(kind, 1, [("value", &*kind.to_uppercase())])).collect();
        let result = run(&Transforms::parse(FILE, &source).unwrap(), "en", &facts, &[]);

        let texts = templates.iter().filter_map(|template| by_the_book(template, present));
        let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
        let expected = match &texts[..] {
            [before @ .., last] if !before.is_empty() => format!("{} + {last}", before.join(";")),
            _ => texts.concat(),
        };
        prop_assert_eq!(show(&result.text), expected);
        prop_assert_eq!(result.atoms.len(), texts.len());
        for (atom, text) in result.atoms.iter().zip(&texts) {
            let printed = (0..facts.len()).filter(|index| text.contains(facts[*index].value().unwrap()));
            prop_assert_eq!(atom.facts.to_vec(), Vec::from_iter(printed));
        }
    }

    #[test]
    fn any_file_runs_or_has_placed_mistakes(
        text in soup("{~}~[~]~<i>~</i>~<~>~\\\\~|~:~.~@~$~a~é~ ~{a}~{.}~{@t}~number~formula~link~\\u0301", 8),
        when in soup("a~.~ and ~ or ~not ~(~)~=~<~!~'~1~-~count~@u~|~upper~é~ ", 6),
        value in any::<String>(),
    ) {
        let source = format!("t = {{ each = 'a', rules = [{{ when = \"{when}\", text = 'x' }}] }}\nu.text = 'x'");
        for source in [source, format!("t = {{ each = 'a', text = \"{text}\" }}")] {
            let problems = Transforms::parse(FILE, &source).map_or_else(|mistakes| mistakes, |transforms| {
                run(&transforms, "de", &[Fact::new("a", 1, [("value", &*value)])], &[]);
                transforms.check(&[], &languages(), &[])
            });
            let width = source.lines().next().unwrap().chars().count() as u32;
            for problem in problems {
                prop_assert_eq!(problem.place.line, Some(1));
                prop_assert!((1..=width).contains(&problem.place.column.unwrap()));
            }
        }
    }

    #[test]
    fn html_loses_no_word_and_reads_back_as_itself(
        html in soup("w~w~ ~&amp;~<p>~</p>~<b>~</b>~<i>~</i>~<ul>~</ul>~<li>~</li>~<br>~<td>~<span>~<h1>~</h1>", 16),
    ) {
        let text = from_html(&html);
        prop_assert_eq!(text.plain().matches('w').count(), html.matches('w').count());
        prop_assert_eq!(from_html(&show(&text)).plain(), text.plain());
    }

    #[test]
    fn the_cells_of_any_table_fill_its_grid_exactly(
        rows in soup("<tr>~<tr>~<td>w~<td>~<th>w~<td colspan=2>w~<td rowspan=2>w~<th rowspan=0 colspan=3>w~<thead>~<tbody>~<tfoot>", 24),
    ) {
        let text = from_html(&format!("<table>{rows}</table>"));
        prop_assert_eq!(show(&text).replace("rowspan", "").matches('w').count(), rows.replace("rowspan", "").matches('w').count());
        for (table, parts) in text.elements() {
            let Tag::Table { columns } = table else { continue };
            for (_, part) in parts.elements() {
                let mut covers = vec![vec![0; columns.into()]; part.inlines().len()];
                for (row, (_, cells)) in part.elements().enumerate() {
                    for (tag, _) in cells.elements() {
                        let Tag::Cell(cell) = tag else { panic!("{tag:?} is in a row") };
                        for line in &mut covers[row..][..cell.rows.into()] {
                            line[cell.column.into()..][..cell.columns.into()].iter_mut().for_each(|count| *count += 1);
                        }
                    }
                }
                prop_assert!(covers.iter().flatten().all(|count| *count == 1), "{}", show(&text));
            }
        }
    }

    #[test]
    fn broken_tags_do_not_swallow_what_follows(
        html in soup("z~z~ ~<~>~</~<!--~<S>~<b z~<iframe/>~<title>~<video id=1>~<![CDATA[~<?~<tr>~</td>~é~&", 12),
    ) {
        let shown = from_html(&format!("{html} end")).plain();
        prop_assert!(shown.contains("end"), "{shown}");
    }

    #[test]
    fn a_number_reads_back_with_its_decimals(digits in any::<i64>(), scale in 0..20_u32) {
        let text = Decimal::new(digits, scale).to_string();
        prop_assert_eq!(read_number(&text).map(|number| number.to_string()), Some(text));
    }
}
