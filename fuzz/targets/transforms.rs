//! Any transforms.toml is refused with a place, or can be checked and run. Any text can be read as HTML.
#![no_main]

use galley_model::settings::Languages;
use galley_model::{Date, Decimal, Fact, Kind, Language, NodeId, Text};
use galley_transforms::{Environment, Subject, Symbols, Transforms, from_html};

struct English(Language, Vec<Option<Language>>, Symbols);

impl Environment for English {
    fn language(&self) -> &Language {
        &self.0
    }

    fn preference(&self) -> &[Option<Language>] {
        &self.1
    }

    fn number(&self, number: Decimal, _: Option<u32>) -> Text {
        number.to_string().into()
    }

    fn read_date(&self, text: &str) -> Vec<Date> {
        Vec::from_iter(text.parse())
    }

    fn date(&self, _: Date) -> Option<Text> {
        None
    }

    fn symbols(&self) -> &Symbols {
        &self.2
    }

    fn phrase(&self, key: &str) -> Option<&str> {
        (key == "pure").then_some("rein")
    }

    fn link(&self, _: &str) -> Option<(NodeId, Text)> {
        None
    }

    fn is_markup(&self, fact_type: &str) -> bool {
        fact_type == "description"
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    from_html(text).plain_lines();
    let transforms = match Transforms::parse("transforms.toml", text) {
        Ok(transforms) => transforms,
        Err(problems) => return assert!(problems.iter().all(|problem| problem.place.file.is_some())),
    };
    let languages = Languages::default();
    transforms.check(&[], &languages, &[Language::ENGLISH]);
    let facts = [
        Fact::new("mp", 1, [("low", "-2.5"), ("high", "79228162514264337593543950335")]),
        Fact::new("mp", 2, [("low", "pure")]),
        Fact::new("formula", 1, [("value", "CuSO4·5H2O")]),
        Fact::new("description", 1, [("value", "<p>ß <b>x</b></p>")]),
    ];
    let subject = Subject { item: &"P1".into(), kind: Kind::Product, facts: &facts, silenced: &[] };
    let environment = English(Language::ENGLISH, languages.preference(&Language::ENGLISH), Symbols::default());
    for id in transforms.names().filter_map(|name| transforms.get(name.as_str())) {
        transforms.evaluate(id, &subject, &environment);
    }
});
