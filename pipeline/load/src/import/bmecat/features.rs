//! Collects a product's features, however they are nested, and looks up their codes.

use galley_model::settings::BmecatSettings;
use galley_model::{Language, Text};
use rustc_hash::FxHashMap;

use super::dictionary::{Dictionary, Template};
use super::release::{FeatureUnit, Kind, Releases};
use super::stream::Element;
use super::texts::Localized;
use super::units;

/// How many of the groups around a feature its label names, counted from the innermost.
const NAMED_GROUPS: usize = 2;

/// Looks up the words for codes, in the project's settings, then in the catalog's classification, and then in the
/// releases of the standards.
#[derive(Clone, Copy)]
pub struct CodeNames<'a> {
    pub settings: &'a BmecatSettings,
    pub dictionary: &'a Dictionary,
    pub releases: &'a Releases,
    /// The languages in which the releases' names are wanted.
    pub name_languages: &'a [Language],
    /// The language whose names make the fact types.
    pub language: Option<&'a Language>,
}

pub struct Feature<'e> {
    pub element: &'e Element,
    /// The name of the feature's classification system, in lower case.
    pub system: Text,
    pub class: &'e str,
    /// The feature's `FT_IDREF`, or else its name.
    pub id: &'e str,
    /// The feature's definition, which has no names if only a code is known.
    pub template: Template,
    /// The names of each group that the feature is in, from the outermost.
    groups: Vec<Vec<Localized>>,
    /// Whether other features are inside this one.
    pub is_parent: bool,
    /// Whether a release has the feature's code.
    pub is_in_release: bool,
    /// Whether nothing but a release names the feature.
    has_only_code: bool,
}

/// A `FEATURE` or a `FEATURE_GROUP`.
struct Node<'e> {
    element: &'e Element,
    parent: Option<usize>,
}

/// How a feature's unit prints.
#[derive(Default)]
pub struct Unit {
    pub symbol: Option<Text>,
    /// The symbol in the languages that write it otherwise.
    pub translations: Vec<Localized>,
    /// The number of the ETIM release that gave the unit, if the product is classified by another.
    pub other_release: Option<u32>,
}

/// A code that has no name.
pub struct Unnamed<'e>(pub &'e str);

impl<'a> CodeNames<'a> {
    /// The product's features, in the order of `FORDER` within each system.
    pub fn features<'e>(self, product: &'e Element) -> Vec<Feature<'e>> {
        product.all("PRODUCT_FEATURES").flat_map(|block| self.block(block)).collect()
    }

    fn block<'e>(self, block: &'e Element) -> Vec<Feature<'e>> {
        let system =
            Text::from(block.value("REFERENCE_FEATURE_SYSTEM_NAME").unwrap_or_default()).to_lowercase();
        let class = block.value("REFERENCE_FEATURE_GROUP_ID").or(block.value("REFERENCE_FEATURE_GROUP_NAME"));
        let nodes = nodes(block);
        let mut features: Vec<_> =
            nodes.iter().map(|node| self.feature(node.element, &system, class.unwrap_or_default())).collect();
        if nodes.iter().any(|node| node.parent.is_some()) {
            self.add_groups(&mut features, &nodes);
        }
        features.retain(|feature| feature.element.name == "FEATURE");
        features
            .sort_by_key(|it| it.element.value("FORDER").and_then(|it| it.parse().ok()).unwrap_or(i64::MAX));
        features
    }

    fn feature<'e>(self, element: &'e Element, system: &Text, class: &'e str) -> Feature<'e> {
        let inline = element.child("FTEMPLATE");
        let reference = element.value("FT_IDREF").or_else(|| inline?.value("FT_ID"));
        let id = reference.or(element.value("FNAME")).unwrap_or_default();
        let defined =
            inline.map(|it| Template::of(it, None)).or_else(|| self.dictionary.template(system, id).cloned());
        let mut template = defined.unwrap_or_default();
        let name = if element.name == "FEATURE" { "FNAME" } else { "FEATURE_GROUP_NAME" };
        let mut own = Localized::all(element, name, None);
        let is_in_release =
            (is_code(id, system) || system.starts_with("ecl")) && self.releases.has(Kind::Feature, id);
        let is_id =
            |name: &str| (is_in_release || !template.names.is_empty()) && name == id && has_digit(name);
        own.retain(|it| !is_code(&it.text, system) && !is_id(&it.text));
        template.names.retain(|it| !is_code(&it.text, system));
        if let Some(name) = self.settings.names.get(id) {
            template.names = vec![Localized::plain(name.clone())];
        } else if !own.is_empty() {
            template.names = own;
        } else if template.names.is_empty() {
            template.names = Localized::all(element, "FDESCR", None);
            let is_word = template.names.is_empty() && !id.is_empty() && !has_digit(id);
            template.names.extend(is_word.then(|| Localized::plain(id)));
        }
        let has_only_code = template.names.is_empty();
        if is_in_release && !self.settings.names.contains_key(id) {
            self.add_release_names(&mut template.names, Kind::Feature, id);
        }
        Feature {
            element,
            system: system.clone(),
            class,
            id,
            template,
            groups: Vec::new(),
            is_parent: false,
            is_in_release,
            has_only_code,
        }
    }

    /// Adds a release's names for a code, in the languages that `names` lacks.
    fn add_release_names(self, names: &mut Vec<Localized>, kind: Kind, code: &str) {
        let mut added = self.releases.names(kind, code, self.name_languages);
        let is_given = |name: &Localized| {
            name.language.is_none()
                || names.iter().any(|it| it.language.as_ref().or(self.language) == name.language.as_ref())
        };
        added.retain(|name| names.is_empty() || !is_given(name));
        names.extend(added);
    }

    /// Gives each feature its groups. Groups of the same name are numbered, so that their values are not confused.
    fn add_groups(self, features: &mut [Feature], nodes: &[Node]) {
        nodes.iter().filter_map(|node| node.parent).for_each(|parent| features[parent].is_parent = true);
        let mut names: Vec<_> = features.iter().map(|feature| feature.template.names.clone()).collect();
        let mut namesakes = FxHashMap::<_, Vec<usize>>::default();
        for (position, node) in nodes.iter().enumerate().filter(|(at, _)| features[*at].is_parent) {
            if let Some(name) = Localized::best(&names[position], self.language) {
                namesakes.entry((node.parent, name.text.clone())).or_default().push(position);
            }
        }
        for positions in namesakes.values().filter(|positions| positions.len() > 1) {
            for (position, number) in positions.iter().zip(1..) {
                names[*position].iter_mut().for_each(|name| name.text.push_str(&format!(" {number}")));
            }
        }
        for (feature, node) in features.iter_mut().zip(nodes) {
            // The limit also ends a cycle of parents.
            let above = std::iter::successors(node.parent, |at| nodes[*at].parent).take(2 * NAMED_GROUPS);
            let named = above.map(|at| &names[at]).filter(|names| !names.is_empty());
            feature.groups = named.take(NAMED_GROUPS).cloned().collect();
            feature.groups.reverse();
        }
    }

    /// The values of a feature, or of one of its variants, in all their languages. ETIM's `-` is no value.
    pub fn values<'e>(self, owner: &'e Element, system: &str) -> Result<Vec<Localized>, Unnamed<'e>> {
        let mut values = Vec::new();
        for value in owner.all("FVALUE").chain(owner.all("VALUE_IDREF")).filter(|it| it.text != "-") {
            let is_reference = value.name == "VALUE_IDREF";
            if !is_reference && !is_code(&value.text, system) {
                values.push(Localized::of(value));
            } else if let Some(name) = self.settings.names.get(&value.text) {
                values.push(Localized::plain(name.clone()));
            } else if let Some(names) = self.dictionary.value(system, &value.text) {
                let mut names = names.to_vec();
                self.add_release_names(&mut names, Kind::Value, &value.text);
                values.extend(names);
            } else if self.releases.has(Kind::Value, &value.text) {
                values.extend(self.releases.names(Kind::Value, &value.text, self.name_languages));
            } else if has_digit(&value.text) {
                return Err(Unnamed(&value.text));
            } else {
                values.push(Localized::of(value));
            }
        }
        Ok(values)
    }

    pub fn is_named_by_release(self, feature: &Element) -> bool {
        feature
            .value("FVALUE")
            .or(feature.value("VALUE_IDREF"))
            .is_some_and(|code| self.releases.has(Kind::Value, code))
    }

    /// Returns the feature's own unit, or else that of its class, its template or a release.
    pub fn unit<'f>(self, feature: &'f Feature) -> Result<Unit, Unnamed<'f>>
    where
        'a: 'f,
    {
        let system = &feature.system;
        let inherited = || {
            self.dictionary.class_unit(system, feature.class, feature.id).or(feature.template.unit.as_ref())
        };
        let (id, other_release) =
            match feature.element.value("FUNIT").or_else(|| inherited().map(Text::as_str)) {
                Some(id) => (id, None),
                None if !feature.is_in_release => return Ok(Unit::default()),
                None => match self.releases.unit(system, feature.class, feature.id) {
                    FeatureUnit::Code(id, other_release) => (id, other_release),
                    // A measure without its unit would mislead.
                    FeatureUnit::Unknown if feature.has_only_code => return Err(Unnamed(feature.id)),
                    FeatureUnit::Unknown | FeatureUnit::None => return Ok(Unit::default()),
                },
            };
        let (symbol, translations) =
            match self.settings.names.get(id).or_else(|| self.dictionary.unit(system, id)) {
                Some(name) => (units::feature_unit(name), Vec::new()),
                None if is_code(id, system) => {
                    let mut names = self.releases.names(Kind::Unit, id, self.name_languages);
                    let symbol = names.first().ok_or(Unnamed(id))?.text.clone();
                    names.retain(|it| it.text != symbol);
                    (Some(symbol), names)
                }
                None => (units::feature_unit(id), Vec::new()),
            };
        Ok(Unit { symbol, translations, other_release })
    }
}

impl Feature<'_> {
    pub fn name(&self, language: Option<&Language>) -> Option<&Text> {
        Localized::best(&self.template.names, language).map(|name| &name.text)
    }

    /// Returns the feature's name after those of its groups, as in `Input, Voltage`.
    pub fn label(&self, language: Option<&Language>) -> Option<Text> {
        let groups = self.groups.iter().filter_map(|names| Localized::best(names, language));
        Some(
            groups
                .flat_map(|name| [name.text.as_str(), ", "])
                .chain([self.name(language)?.as_str()])
                .collect(),
        )
    }

    /// Whether two values are the ends of a range, which in ETIM two numbers always are.
    pub fn is_range(&self) -> bool {
        match self.element.value("FVALUE_TYPE") {
            Some(kind) => kind.eq_ignore_ascii_case("range"),
            None => self.template.is_range || self.system.starts_with("etim"),
        }
    }
}

/// Lists the features and groups of a block in the order of the file. Version 2005.1 nests them, or names their
/// parents.
fn nodes(block: &Element) -> Vec<Node<'_>> {
    fn collect<'e>(element: &'e Element, parent: Option<usize>, nodes: &mut Vec<Node<'e>>) {
        for child in element.children().filter(|it| matches!(it.name.as_str(), "FEATURE" | "FEATURE_GROUP")) {
            nodes.push(Node { element: child, parent });
            collect(child, Some(nodes.len() - 1), nodes);
        }
    }
    let mut nodes = Vec::new();
    collect(block, None, &mut nodes);
    let ids: FxHashMap<_, _> =
        nodes.iter().enumerate().filter_map(|(at, node)| Some((node.element.value("FID")?, at))).collect();
    for (position, node) in nodes.iter_mut().enumerate().filter(|_| !ids.is_empty()) {
        let named = node.element.value("FPARENT_ID").and_then(|id| ids.get(id).copied());
        node.parent = named.filter(|parent| *parent != position).or(node.parent);
    }
    nodes
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Whether `text` is an id of ETIM, such as `EF000007`, or of ECLASS, such as `0173-1#02-AAF040#004` or `BAA351001`.
fn is_code(text: &str, system: &str) -> bool {
    let has_shape = |shape: &str| {
        let fits = |(byte, kind): (u8, u8)| {
            if kind == b'9' { byte.is_ascii_digit() } else { byte.is_ascii_uppercase() }
        };
        text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
    };
    let is_etim = || {
        ["EF", "EV", "EU"].iter().any(|it| text.starts_with(it))
            && (has_shape("AA999999") || has_shape("AAAA9999"))
    };
    text.starts_with("0173-1")
        || ((system.is_empty() || system.contains("etim")) && is_etim())
        || (system.starts_with("ecl") && has_shape("AAA999999"))
}
