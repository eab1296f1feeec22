//! Why an edition does not print a placement, or prints it without prices.

use galley_model::{Country, Kind};
use galley_outline::Standing;
use galley_plan::content::ItemIndex;
use galley_plan::outline::{LeftOut, Outline};

use super::View;

/// Why a placement is left out.
pub struct Reason {
    /// A word for programs, as `OutlineNode::left_out` lists them.
    pub code: &'static str,
    /// Words that follow "it".
    pub words: String,
}

impl View<'_> {
    /// Why the edition's base does not print the last item of `path` there. It is `None` if it does print.
    pub(super) fn reason(&self, path: &[ItemIndex]) -> Option<Reason> {
        let (outline, printing) = (&self.cached.outline, self.cached.outline.nodes_on(path).len());
        if printing == path.len() {
            return None;
        }
        self.own_reason(path).or_else(|| {
            if self.cached.problems.has_errors() {
                return None;
            }
            let blocked = (printing + 1..path.len())
                .rev()
                .find_map(|end| Some((path[end - 1], self.own_reason(&path[..end])?)));
            let words = match blocked {
                Some((item, reason)) => format!("stands in `{}`, which {}", self.title(item), reason.words),
                None => {
                    outline.left_out.get(path.last()?).map_or("is left out", |why| why.reason()).to_owned()
                }
            };
            Some(Reason { code: "above", words })
        })
    }

    pub(super) fn why_not(&self, path: &[ItemIndex]) -> String {
        format!("it {}", self.reason(path).map_or_else(|| "is left out".to_owned(), |reason| reason.words))
    }

    /// The reason that would hold even if all above the placement printed.
    fn own_reason(&self, path: &[ItemIndex]) -> Option<Reason> {
        let ((&item, above), layout) = (path.split_last()?, self.layout());
        let (code, words) = match layout.state(above, item).standing {
            Standing::Absent => ("absent", "is not placed there".to_owned()),
            Standing::Excluded => ("excluded", "is excluded there".to_owned()),
            Standing::TakenOut => {
                ("taken-out", "is excluded from the publication, so no query brings it back".to_owned())
            }
            Standing::Moved => {
                let to = *layout.ways_by_rows(item).first()?.above().last()?;
                ("moved", format!("has been moved to `{}`", self.title(to)))
            }
            Standing::Here if self.cached.problems.has_errors() => return None,
            Standing::Here => {
                let tried = Outline::try_placement(self.plan, self.rows(), &self.edition.base, above, item);
                let why = tried.map_or_else(|why| why, |_| self.narrowed_away(item))?;
                let (code, source) = match why {
                    LeftOut::Discontinued => {
                        ("discontinued", self.source(item, |it| self.plan.is_off_sale(it)))
                    }
                    LeftOut::Restricted => {
                        ("restricted", self.source(item, |it| !self.restricted_in(it).is_empty()))
                    }
                    LeftOut::Excluded => ("excluded", String::new()),
                    LeftOut::OutsideRange => ("outside", String::new()),
                    LeftOut::Emptied => ("emptied", String::new()),
                };
                (code, format!("{}{source}", why.reason()))
            }
        };
        Some(Reason { code, words })
    }

    /// Why the publication's `only` has left an item out everywhere, if it has.
    pub(super) fn narrowed_away(&self, item: ItemIndex) -> Option<LeftOut> {
        let outline = &self.cached.outline;
        let is_gone = self.plan.publication.only.is_some() && outline.first_placement(item).is_none();
        outline
            .left_out
            .get(&item)
            .copied()
            .filter(|why| is_gone && matches!(why, LeftOut::OutsideRange | LeftOut::Emptied))
    }

    /// The countries of the edition's base in which the item may not be sold.
    pub(super) fn restricted_in(&self, item: ItemIndex) -> Vec<&Country> {
        let base = self.plan.publication.bases.get(&self.edition.base);
        base.iter()
            .flat_map(|base| &base.countries)
            .filter(|it| self.plan.content.is_restricted(item, it))
            .collect()
    }

    /// Says that an item which prints is restricted in some of the base's countries.
    pub(super) fn restriction_note(&self, item: ItemIndex) -> Option<String> {
        let countries =
            Vec::from_iter(self.restricted_in(item).into_iter().map(ToString::to_string)).join(", ");
        let source = self.source(item, |it| !self.restricted_in(it).is_empty());
        let prices = if self.plan.content.item(item).kind == Kind::Product {
            "its prices"
        } else {
            "the prices beneath it"
        };
        (!countries.is_empty()).then(|| {
            format!("It is restricted in {countries}{source}. A disclaimer replaces {prices} there.")
        })
    }

    /// Names the ancestor from which the item inherits a state, if it does inherit it.
    fn source(&self, item: ItemIndex, has_state: impl Fn(ItemIndex) -> bool) -> String {
        let content = self.plan.content;
        let outermost = content.self_and_ancestors(item).skip(1).take_while(|it| has_state(*it)).last();
        outermost.map_or_else(String::new, |it| {
            format!(", as it belongs to the {} `{}`", content.item(it).kind.as_str(), self.title(it))
        })
    }
}
