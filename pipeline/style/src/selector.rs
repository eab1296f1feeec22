//! Selectors, which say what elements a rule is for: `Section/Name`, `Cover//Field.text`, `Section#bags`,
//! `ProductListing[badge="new"]`, `Section:has(Image)`.

use std::fmt;

use galley_catalog::Element;
use galley_model::{Text, xml};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The name of the step for an area of a layout. Its written name is the layout's, and its class the area's.
pub const AREA: &str = "area";

/// An element as selectors see it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    /// The name that it is set as. It is empty for an element that no built-in rule applies to.
    pub name: Text,
    /// The name that it has in the file.
    pub written: Text,
    /// A field's or an index's name, or a row's role. Several classes have spaces between them.
    pub class: Text,
    /// The conditions that it meets, in ascending order.
    pub met: SmallVec<[ConditionId; 4]>,
}

/// What a selector may ask of an element besides its name and class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// It lists the item with this id.
    Item(Text),
    /// It has a fact of this type, with this value if one is given.
    Fact(Text, Option<Text>),
    /// It has a child of this name.
    Child(Text),
}

pub type ConditionId = u32;

/// The conditions of all selectors, each with a number.
#[derive(Default)]
pub struct Conditions(pub FxHashMap<Condition, ConditionId>);

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// The element's name. It is empty if any element will do.
    pub name: Text,
    pub class: Option<Text>,
    pub conditions: Vec<(Condition, ConditionId)>,
    /// Whether other elements may stand between the one before and this one, as after `//`.
    is_distant: bool,
}

#[derive(Clone, Debug)]
pub struct Selector {
    pub tests: Vec<Test>,
    /// Whether it is from the built-in style, which matches only the names that elements are set as.
    pub is_built_in: bool,
}

impl Conditions {
    fn number(&mut self, condition: Condition) -> (Condition, ConditionId) {
        let next = self.0.len() as ConditionId;
        (condition.clone(), *self.0.entry(condition).or_insert(next))
    }

    pub fn met_by(&self, element: &Element) -> SmallVec<[ConditionId; 4]> {
        let mut met = SmallVec::new();
        if self.0.is_empty() || element.has_text {
            return met;
        }
        let mut note = |condition| met.extend(self.0.get(&condition).copied());
        element.attribute("item").into_iter().for_each(|item| note(Condition::Item(item.into())));
        // The facts of a table row stand in its first cell.
        let first_cell = element.child("entry").filter(|_| element.name == "row");
        for child in element.elements().chain(first_cell.into_iter().flat_map(Element::elements)) {
            if let Some(kind) = child.attribute("type").filter(|_| child.name == "Fact") {
                note(Condition::Fact(kind.into(), None));
                note(Condition::Fact(kind.into(), child.attribute("value").map(Text::from)));
            } else {
                note(Condition::Child(child.name.clone()));
            }
        }
        met.sort_unstable();
        met.dedup();
        met
    }
}

impl Selector {
    const MAX_STEPS: usize = 8;

    pub fn field(name: &str) -> Self {
        let test = Test { name: "Field".into(), class: Some(name.into()), ..Test::default() };
        Self { tests: vec![test], is_built_in: false }
    }

    /// Reads one selector, or several with commas between them.
    pub fn parse_list(text: &str, conditions: &mut Conditions) -> Option<Vec<Self>> {
        let mut rest = Scanner(text);
        let (mut all, mut tests, mut is_distant) = (Vec::new(), Vec::new(), true);
        loop {
            tests.push(Test { is_distant, ..rest.test(conditions)? });
            is_distant = rest.eat("//");
            if tests.len() > Self::MAX_STEPS {
                return None;
            } else if is_distant || rest.eat("/") {
                continue;
            }
            all.push(Self { tests: std::mem::take(&mut tests), is_built_in: false });
            is_distant = true;
            if !rest.eat(",") {
                return rest.0.is_empty().then_some(all);
            }
        }
    }

    /// The element name, if the selector is nothing but that.
    pub fn bare_name(&self) -> Option<&Text> {
        match &self.tests[..] {
            [Test { name, class: None, conditions, .. }] if conditions.is_empty() => Some(name),
            _ => None,
        }
    }

    /// Of two rules that match, the one with the higher specificity wins. It counts the ids, then the other
    /// conditions, and then the names.
    pub fn specificity(&self) -> [usize; 3] {
        let conditions = || self.tests.iter().flat_map(|test| &test.conditions);
        [
            conditions().filter(|(condition, _)| matches!(condition, Condition::Item(_))).count(),
            conditions().count(),
            self.tests.iter().map(|test| 2 + usize::from(test.class.is_some())).sum(),
        ]
    }

    /// Whether it matches the last element of `path`, which starts at the root.
    pub fn matches(&self, path: &[Step]) -> bool {
        if !self
            .tests
            .last()
            .zip(path.last())
            .is_some_and(|(test, step)| test.accepts(step, self.is_built_in))
        {
            return false;
        }
        // For each length of the path: whether the tests so far can end there.
        let mut ends = vec![true; path.len() + 1];
        for test in &self.tests {
            let mut next = vec![false];
            let (mut any_earlier, mut before_area) = (false, false);
            for (step, ended) in path.iter().zip(&ends) {
                any_earlier |= ended;
                // An area of a layout does not come between a listing and its children.
                let is_adjacent = *ended || before_area;
                before_area = is_adjacent && step.name == AREA;
                let follows = if test.is_distant { any_earlier } else { is_adjacent };
                next.push(follows && test.accepts(step, self.is_built_in));
            }
            ends = next;
        }
        ends[path.len()]
    }
}

/// The part of a selector that has not been read yet.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    /// Passes over `text` and the spaces around it, if it comes next.
    fn eat(&mut self, text: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(text).map(|rest| self.0 = rest.trim_start()).is_some()
    }

    fn until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let length = [self.0.find(is_end), self.0.find(":has(")].into_iter().flatten().min();
        let (taken, rest) = self.0.split_at(length.unwrap_or(self.0.len()));
        self.0 = rest;
        taken.trim()
    }

    /// Reads text in quotes, or else up to one of `ends`.
    fn value(&mut self, ends: &str) -> Option<Text> {
        let Some(quote) = self.0.chars().next().filter(|first| "\"'".contains(*first)) else {
            return Some(self.until(|c| ends.contains(c))).filter(|text| !text.is_empty()).map(Text::from);
        };
        let (value, rest) = self.0[1..].split_once(quote)?;
        self.0 = rest;
        Some(value.into())
    }

    fn test(&mut self, conditions: &mut Conditions) -> Option<Test> {
        let is_in_name = |c: char| c == ':' || xml::is_name_char(c);
        let is_any = self.eat("*");
        let mut test = Test { name: self.until(|c| c == '.' || !is_in_name(c)).into(), ..Test::default() };
        if self.eat(".") {
            test.class = Some(self.until(|c| !is_in_name(c))).filter(|it| !it.is_empty()).map(Text::from);
            test.class.as_ref()?;
        }
        loop {
            let condition = if self.eat("#") {
                Condition::Item(self.value("/[,")?)
            } else if self.eat("[") {
                let kind = self.value("=]")?;
                let value = if self.eat("=") { Some(self.value("]")?) } else { None };
                self.eat("]").then(|| Condition::Fact(kind, value))?
            } else if self.eat(":has(") {
                // A long section is read in parts, and only its pictures are known in each of them.
                let child =
                    self.value(")").filter(|child| child == "Image" || test.name.ends_with("Listing"))?;
                self.eat(")").then(|| Condition::Child(child))?
            } else {
                break;
            };
            test.conditions.push(conditions.number(condition));
        }
        (is_any || !test.name.is_empty() || !test.conditions.is_empty()).then_some(test)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.name.as_str(), self.class.as_str()) {
            ("", _) => f.write_str(&self.written),
            (name, "") => f.write_str(name),
            (name, class) => write!(f, "{name}.{}", class.replace(' ', ".")),
        }
    }
}

impl Test {
    fn accepts(&self, step: &Step, is_built_in: bool) -> bool {
        (self.name.is_empty()
            || self.name == step.name
            || (self.name == step.written && (!is_built_in || step.name == AREA)))
            && self.class.as_ref().is_none_or(|class| step.class.split(' ').any(|own| own == *class))
            && self.conditions.iter().all(|(_, id)| step.met.contains(id))
    }
}
