use std::collections::BTreeSet;

use galley_model::Fact;
use galley_transforms::Transforms;

use crate::support::{FILE, run, show};

/// The values of the fact type `ghs`, with their pictures.
const VALUES: [(&str, &[&str]); 5] = [
    ("H225", &["fire.svg"]),
    ("H226", &["fire.svg"]),
    ("H241", &["bomb.svg", "fire.svg"]),
    ("H301", &["skull.svg"]),
    ("H412", &[]),
];

#[test]
fn every_picture_prints_once_and_every_value_with_one_counts_as_printed() {
    let sources = [
        "t = { each = 'ghs', text = '{.|symbol}' }",
        "t = { each = 'ghs', text = '<b>{.|symbol}</b>', join = ';', last = ';' }",
        "t = { each = 'ghs', text = '[{.|symbol} ]{.}', join = ';' }",
        "t = { list = ['{ghs|symbol}', '{@all}', '[{@all|upper}]'], join = ';' }\n\
         all = { each = 'ghs', text = '{.|symbol}', join = ';' }",
    ];
    for source in sources {
        let transforms = Transforms::parse(FILE, source).unwrap();
        for number in 0..VALUES.len().pow(3) {
            let chosen = [1, 5, 25].map(|step| VALUES[number / step % VALUES.len()]);
            let facts = Vec::from_iter(
                chosen.iter().zip(1..).map(|(it, seq)| Fact::new("ghs", seq, [("value", it.0)])),
            );
            let result = run(&transforms, "en", &facts, &[]);
            let text = show(&result.text);

            let wanted = BTreeSet::from_iter(chosen.iter().flat_map(|it| it.1));
            assert_eq!(text.matches("<Symbol").count(), wanted.len(), "{source}: {text}");
            assert!(wanted.iter().all(|file| text.contains(**file)), "{source}: {text}");
            for (position, _) in chosen.iter().enumerate().filter(|(_, it)| !it.1.is_empty()) {
                assert!(result.parts.iter().any(|it| it.fact == position), "{source}: {text}");
            }
            let is_tidy =
                text.trim_matches([';', ' ']) == text && !text.contains(";;") && !text.contains("  ");
            assert!(is_tidy, "{source}: {text}");
        }
    }
}
