//! Evaluates the `select` cell of an outline row, and the `only` of a publication or a customer.
//!
//! It reads only the store, and ignores model.toml. A build is then a function of its snapshot, and no source that is
//! down can leave a section half filled.

use galley_model::{Diagnostic, Diagnostics, Goods, ItemId, Settings, Sku, Text};
use galley_store::Transaction;

use crate::connector::StoreConnector;
use crate::filter::{Input, Parser};
use crate::model::{EntityType, HAS_PRICE, Model};
use crate::present::Column;
use crate::{BoundQuery, Finder, Found, Reach, Result};

/// A place in a project that holds a filter.
#[derive(Clone, Copy)]
struct Purpose {
    name: &'static str,
    /// The types of entity that the filter may find, besides products.
    entities: &'static [EntityType],
    /// The message and the remedy for any other type.
    refusal: [&'static str; 2],
}

const SELECT: Purpose = Purpose {
    name: "select",
    entities: &[EntityType::SUBSTANCE],
    refusal: [
        "only products and substances can be selected",
        "write `product:` or `substance:` before the filter",
    ],
};
const ONLY: Purpose = Purpose {
    name: "only",
    entities: &[EntityType::SECTION, EntityType::GROUP, EntityType::SUBSTANCE, EntityType::PACKAGE],
    refusal: [
        "a range is made of items or packages",
        "write `section:`, `group:`, `substance:`, `product:` or `package:` before the filter",
    ],
};

/// Evaluates any number of `select` cells on one snapshot.
pub struct Selector<'a>(Finder<'a>);

/// Whether what the cell selects can change with the prices.
pub fn reads_prices(cell: &str) -> bool {
    let filter = Parser::new(Input { name: SELECT.name, text: cell }).and_then(|mut parser| {
        parser.heading();
        parser.whole_filter()
    });
    filter.is_ok_and(|filter| filter.mentions(HAS_PRICE))
}

impl<'a> Selector<'a> {
    pub fn new(settings: &'a Settings, store: &'a Transaction) -> Result<Self> {
        Ok(Self(Finder {
            model: Model::of_store(),
            stored: StoreConnector::new(store, settings)?,
            sources: None,
            cancellation: galley_query::Cancellation::default(),
        }))
    }

    /// Returns the items that the cell selects, sorted by id.
    pub fn items(&self, cell: &str, warnings: &mut Diagnostics) -> Result<Vec<ItemId>, Diagnostics> {
        Ok(self.ids(&self.bind(SELECT, cell, warnings)?)?.into_iter().map(ItemId::new).collect())
    }

    /// Returns the items or the packages that an `only` finds.
    pub fn goods(&self, only: &str, warnings: &mut Diagnostics) -> Result<Vec<Goods>, Diagnostics> {
        let bound = self.bind(ONLY, only, warnings)?;
        let are_packages = bound.domain == [EntityType::PACKAGE];
        let goods = |id| if are_packages { Goods::Sku(Sku::new(id)) } else { Goods::Item(ItemId::new(id)) };
        Ok(self.ids(&bound)?.into_iter().map(goods).collect())
    }

    fn ids(&self, bound: &BoundQuery) -> Result<Vec<Text>> {
        let with_lists = self.0.stored.with_lists(&bound.lists)?;
        let mut engine = self.0.engine_on(with_lists.as_ref());
        let nodes = engine.matches(&bound.domain, &bound.condition, None)?;
        nodes.iter().map(|node| engine.external.id(*node)).collect()
    }

    /// Returns the selected items as `find` would show them.
    pub fn found(
        &self,
        cell: &str,
        limit: Option<usize>,
        warnings: &mut Diagnostics,
    ) -> Result<Found, Diagnostics> {
        let bound = self.bind(SELECT, cell, warnings)?;
        Ok(self.0.answer(&bound, limit, warnings)?)
    }

    fn bind(
        &self,
        purpose: Purpose,
        cell: &str,
        warnings: &mut Diagnostics,
    ) -> Result<BoundQuery, Diagnostics> {
        let input = Input { name: purpose.name, text: cell };
        let (mut parser, mut binder) = (Parser::new(input)?, self.0.binder(input, Reach::Store, warnings));
        let entity = match parser.heading() {
            None => EntityType::PRODUCT,
            Some((name, span)) => {
                let entity = self.0.model.entity_named(&name);
                entity.filter(|it| *it == EntityType::PRODUCT || purpose.entities.contains(it)).ok_or_else(
                    || {
                        let [message, remedy] = purpose.refusal;
                        input.locate(Diagnostic::error("unknown-entity", message, remedy), span)
                    },
                )?
            }
        };
        let filter = parser.whole_filter()?;
        let lists = filter.named_lists();
        let condition = binder.condition(&[entity], filter).map_err(|it| with_reach(it, purpose))?;
        let columns = Column::defaults(&[entity]);
        Ok(BoundQuery {
            domain: vec![entity],
            condition,
            words: None,
            traversals: Vec::new(),
            columns,
            lists,
        })
    }
}

/// A name from model.toml works in `find`, so its refusal here needs a reason.
fn with_reach(problems: Diagnostics, purpose: Purpose) -> Diagnostics {
    let explained = problems.into_iter().map(|mut problem| {
        if problem.remedy.starts_with("write one of") {
            let article = if purpose.name == ONLY.name { "An" } else { "A" };
            problem.remedy += &format!(
                ". {article} `{}` knows only the store; a feed can bring in what a source has",
                purpose.name
            );
        }
        problem
    });
    explained.collect()
}
