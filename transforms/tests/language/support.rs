//! A small world for transforms to run in.

use std::sync::LazyLock;

use galley_model::settings::Languages;
use galley_model::{Date, Decimal, Fact, Inline, Kind, Language, NodeId, RichText, Settings, Tag, Text};
use galley_transforms::{Environment, Evaluation, Subject, Symbols, TransformId, Transforms};

pub const FILE: &str = "transforms.toml";

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let symbols = "H225 = 'fire.svg', H226 = 'fire.svg', H241 = ['bomb.svg', 'fire.svg'], H301 = 'skull.svg', H412 = []";
    Settings::parse(&format!("format = 1\nfacts.ghs.symbols = {{ {symbols} }}")).unwrap()
});

/// English is the default language, and Catalan falls back on Spanish.
pub fn languages() -> Languages {
    let fallback = [("ca".parse().unwrap(), vec!["es".parse().unwrap()])].into();
    Languages { default: Language::ENGLISH, fallback }
}

/// Reads `mp.low=1 | mp.high=2 | synonym#2=DMSO`.
pub fn facts(text: &str) -> Vec<Fact> {
    let mut facts: Vec<Fact> = Vec::new();
    for cell in text.split(" | ").filter(|cell| !cell.trim().is_empty()) {
        let (column, value) = cell.trim_start().split_once('=').unwrap();
        let (column, seq) =
            column.split_once('#').map_or((column, 1), |(it, seq)| (it, seq.parse().unwrap()));
        let (kind, part) = column.split_once('.').unwrap_or((column, "value"));
        match facts.iter_mut().find(|fact| fact.kind == *kind && fact.seq == seq) {
            Some(fact) => fact.parts.push((part.into(), value.into())),
            None => facts.push(Fact::new(kind, seq, [(part, value)])),
        }
    }
    facts
}

pub fn first(transforms: &Transforms) -> TransformId {
    transforms.get(transforms.names().next().unwrap().as_str()).unwrap()
}

/// Runs the file's first transform on the product `P1`.
pub fn run(transforms: &Transforms, language: &str, facts: &[Fact], silenced: &[TransformId]) -> Evaluation {
    let language: Language = language.parse().unwrap();
    let symbols = Symbols::new(&SETTINGS, |key| (key == "symbol.fire.svg").then_some("Fire"), |_, _| {});
    let world = World { preference: languages().preference(&language), language, symbols };
    let subject = Subject { item: &"P1".into(), kind: Kind::Product, facts, silenced };
    transforms.evaluate(first(transforms), &subject, &world)
}

/// Writes the text as XML, so that data and markup cannot be mistaken for each other.
pub fn show(text: &RichText) -> String {
    let show_inline = |inline: &Inline| match inline {
        Inline::Text(text) => text.replace('&', "&amp;").replace('<', "&lt;"),
        Inline::Tagged(Tag::LineBreak, _) => "<br/>".to_owned(),
        Inline::Tagged(tag, content) => {
            let attributes: String =
                tag.attributes().map(|(name, value)| format!(" {name}={value}")).collect();
            format!("<{0}{attributes}>{1}</{0}>", tag.name(), show(content))
        }
        Inline::Link(_, name) => format!("<Link>{name}</Link>"),
        Inline::Symbol(symbol) => format!("<Symbol {}>{}</Symbol>", symbol.file, symbol.meaning),
        Inline::Barcode(code) => format!("<Barcode {} {}/>", code.symbology().as_str(), code.value()),
    };
    text.inlines().iter().map(show_inline).collect()
}

struct World {
    language: Language,
    preference: Vec<Option<Language>>,
    symbols: Symbols,
}

impl Environment for World {
    fn language(&self) -> &Language {
        &self.language
    }

    fn preference(&self) -> &[Option<Language>] {
        &self.preference
    }

    fn number(&self, number: Decimal, places: Option<u32>) -> Text {
        galley_locale::NumberFormat::new(&self.language).format(number, places)
    }

    fn read_date(&self, text: &str) -> Vec<Date> {
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"].iter().flat_map(|it| Date::parse_from_str(text, it)).collect()
    }

    fn date(&self, date: Date) -> Option<Text> {
        let phrases = galley_locale::Phrases::new(&[], &languages(), &self.language);
        Some(galley_locale::DateFormat::new(&self.language, &phrases)?.format(date))
    }

    fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    fn phrase(&self, key: &str) -> Option<&str> {
        match (key, self.language.primary()) {
            ("grade.dry", "de") => Some("wasserfrei"),
            ("grade.dry", _) => Some("anhydrous"),
            ("organic", _) => Some("organic<note>Certified by <i>Eco</i></note>"),
            ("tricky", _) => Some("<b>{x}</b>"),
            _ => None,
        }
    }

    fn link(&self, item: &str) -> Option<(NodeId, Text)> {
        (item == "S1").then(|| (NodeId::TOP.child(item), "Acetone".into()))
    }

    fn is_markup(&self, fact_type: &str) -> bool {
        fact_type == "html"
    }
}
