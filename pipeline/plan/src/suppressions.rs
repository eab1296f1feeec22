//! A publication's suppressions, with their XPaths compiled. Stage 4 applies them.

use std::collections::BTreeSet;
use std::sync::Arc;

use galley_model::{Diagnostic, Diagnostics, Excerpt, ItemId, Suppression};
use galley_xslt::{XPath, XPathError};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Suppressions {
    rules: Vec<Rule>,
    by_item: FxHashMap<ItemId, Vec<usize>>,
    for_all: Vec<usize>,
}

pub struct Rule {
    pub position: usize,
    pub xpath: Arc<XPath>,
    pub row: Suppression,
}

impl Suppressions {
    pub fn compile(rows: Vec<Suppression>, problems: &mut Diagnostics) -> Self {
        let mut compiled = Self::default();
        // Thousands of rows may have a handful of XPaths among them.
        let mut known = FxHashMap::<String, Arc<XPath>>::default();
        for row in rows {
            if !known.contains_key(&*row.xpath) {
                known.extend(problems.keep(compile(&row)).map(|it| (row.xpath.to_string(), Arc::new(it))));
            }
            let Some(xpath) = known.get(&*row.xpath).cloned() else { continue };
            let position = compiled.rules.len();
            match &row.item {
                Some(item) => compiled.by_item.entry(item.clone()).or_default().push(position),
                None => compiled.for_all.push(position),
            }
            compiled.rules.push(Rule { position, xpath, row });
        }
        compiled
    }

    /// The suppressions for every item, followed by those for this one.
    pub fn for_item<'a>(&'a self, item: &ItemId) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let positions = self.for_all.iter().chain(self.by_item.get(item).into_iter().flatten());
        positions.map(|position| &self.rules[*position])
    }

    pub fn rows(&self) -> impl Iterator<Item = &Suppression> {
        self.rules.iter().map(|rule| &rule.row)
    }

    /// Warns of each suppression that was tried on a listing and never matched anything.
    pub fn idle(&self, tried: &BTreeSet<(usize, bool)>) -> impl Iterator<Item = Diagnostic> {
        let is_idle =
            |rule: &&Rule| tried.contains(&(rule.position, false)) && !tried.contains(&(rule.position, true));
        self.rules.iter().filter(is_idle).map(|rule| {
            let message = format!("`{}` matches nothing", rule.row.xpath);
            let remedy = "compare it with `galley show ITEM --stage transforms`, or remove the row";
            rule.place(Diagnostic::warning("idle-suppression", message, remedy))
        })
    }
}

fn compile(row: &Suppression) -> Result<XPath, Diagnostic> {
    let xpath = XPath::compile(&row.xpath).map_err(|error| invalid(row, error))?;
    if !xpath.selects_nodes() {
        let message = "it gives a value, where it has to select what is to go".to_owned();
        return Err(invalid(row, XPathError { message, span: 0..row.xpath.len() }));
    }
    Ok(xpath)
}

pub fn invalid(row: &Suppression, error: XPathError) -> Diagnostic {
    let remedy = "write an XPath that selects facts, parts, packages or fields, such as `/listing/storage`";
    let mut problem = Diagnostic::error("invalid-suppression", error.message, remedy).at(row.origin.clone());
    problem.excerpt = Some(Excerpt::new(&row.xpath, error.span));
    problem
}

impl Rule {
    pub fn place(&self, problem: Diagnostic) -> Diagnostic {
        let mut problem = problem.at(self.row.origin.clone());
        problem.place.item.clone_from(&self.row.item);
        problem
    }
}
