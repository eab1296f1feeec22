//! Entity queries: one filter language over the store and differently shaped sources.
//!
//! `filter` parses what was typed, and `bind` looks its names up in the `model`. The `engine` asks each `connector` for
//! the tests that concern it and finishes what they leave, and `present` makes rows of the matches. `selection` does
//! the same for an outline's `select` cells, on the store alone.

mod bind;
mod connector;
mod describe;
mod engine;
mod filter;
mod found;
mod model;
mod names;
mod present;
mod selection;
mod set;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use galley_model::limits::exceeded;
use galley_model::{Diagnostic, Diagnostics, PriceList, Settings};
use galley_query::{Cancellation, Session, SourceProvider};
use galley_store::Transaction;
use unicode_normalization::UnicodeNormalization;

use bind::{Binder, Condition, Traversal, end};
pub use connector::Handling;
use connector::StoreConnector;
pub use describe::{CommonValue, EntityInfo, ModelInfo, PropertyInfo, RelationshipInfo};
use engine::Engine;
pub use engine::PlanStep;
pub use filter::quote;
use filter::{Filter, Input, Parser, Predicate};
pub use found::Found;
use model::{Domain, EntityType, Field, Model};
use present::Column;
pub use selection::{Selector, reads_prices};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// The most words in a search. Each costs a pass over the data.
const MAX_WORDS: usize = 32;
const MAX_SEARCH_BYTES: usize = 500;
const MAX_COLUMNS: usize = 200;

/// Which sources a query may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only the store. A query that needs another source is refused, and a search for words skips them.
    Store,
    Everywhere,
}

/// A query as the user typed it.
#[derive(Clone, Debug, Default)]
pub struct EntityQuery {
    /// The type of entity to find. None stands for all but prices, which have no words of their own.
    pub entity: Option<String>,
    /// The filter. An empty one matches everything.
    pub filter: String,
    /// Words that must each be in some value.
    pub text: Option<String>,
    /// A path of relationships to follow from the matches. The result is the entities at its end.
    pub related: Option<String>,
    /// The columns of the result. Without any, it has a summary of each entity.
    pub select: Vec<String>,
    pub limit: Option<usize>,
}

/// Runs entity queries on one snapshot of the store.
pub struct Finder<'a> {
    model: Model,
    stored: StoreConnector<'a>,
    /// The other sources. It is None if only the store may be read.
    sources: Option<Arc<dyn SourceProvider + 'a>>,
    cancellation: Cancellation,
}

/// A query whose names have all been looked up.
struct BoundQuery {
    domain: Domain,
    condition: Condition,
    words: Option<String>,
    traversals: Vec<Traversal>,
    columns: Vec<Column>,
    /// The lists whose prices it may see even if they are a customer's.
    lists: BTreeSet<PriceList>,
}

impl<'a> Finder<'a> {
    /// Reads the project's model. Without `sources`, a query that needs one is refused, and a search for words reads
    /// only the store.
    pub fn new(
        project: &Path,
        settings: &'a Settings,
        store: &'a Transaction,
        sources: Option<Arc<dyn SourceProvider + 'a>>,
    ) -> Result<Self, Diagnostics> {
        let stored = StoreConnector::new(store, settings)?;

        Ok(Self {
            model: Model::read(project, &stored)?,
            stored,
            sources,
            cancellation: Cancellation::default(),
        })
    }

    /// Makes queries stop asking other sources once they are cancelled.
    #[must_use]
    pub fn until(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    pub fn find(&self, query: &EntityQuery, warnings: &mut Diagnostics) -> Result<Found, Diagnostics> {
        let bound = self.bind(query, warnings)?;
        Ok(self.answer(&bound, query.limit, warnings)?)
    }

    /// Reports the mistakes in a query, without opening any source.
    pub fn check(&self, query: &EntityQuery, warnings: &mut Diagnostics) -> Result<(), Diagnostics> {
        self.bind(query, warnings).map(drop)
    }

    fn answer(&self, bound: &BoundQuery, limit: Option<usize>, warnings: &mut Diagnostics) -> Result<Found> {
        let BoundQuery { domain, condition, words, traversals, columns, lists } = bound;
        let with_lists = self.stored.with_lists(lists)?;
        let mut engine = self.engine_on(with_lists.as_ref());
        engine.request_inputs(domain, condition)?;
        if let Some(words) = words {
            engine.external.search(domain, words)?;
        }
        let mut nodes = engine.matches(domain, condition, None)?;
        for traversal in traversals {
            nodes = engine.follow(&nodes, traversal)?;
        }
        let mut ordered = engine.in_order(&nodes)?;
        ordered.truncate(limit.unwrap_or(usize::MAX));
        let rows = engine.rows(&ordered, columns)?;
        let (plan, failed) = engine.finish(warnings);
        let columns = columns.iter().map(|column| column.name.clone()).collect();
        Ok(Found { columns, rows, total: nodes.len(), partial: !failed.is_empty(), failed, plan })
    }

    fn engine(&self) -> Engine<'_> {
        self.engine_on(None)
    }

    /// Makes an engine that reads the store through `stored`, if that is given.
    fn engine_on<'e>(&'e self, stored: Option<&'e StoreConnector<'a>>) -> Engine<'e> {
        let session = self.sources.clone().map(|sources| Session::new(sources).until(&self.cancellation));
        Engine::new(&self.model, stored.unwrap_or(&self.stored), session)
    }

    fn reach(&self) -> Reach {
        if self.sources.is_some() { Reach::Everywhere } else { Reach::Store }
    }

    fn binder<'b>(&'b self, input: Input<'b>, reach: Reach, warnings: &'b mut Diagnostics) -> Binder<'b> {
        Binder { model: &self.model, stored: &self.stored, reach, input, warnings }
    }

    fn bind(&self, query: &EntityQuery, warnings: &mut Diagnostics) -> Result<BoundQuery, Diagnostics> {
        let domain = match query.entity.as_deref() {
            Some(text) => {
                let binder = self.binder(Input { name: "entity", text }, self.reach(), warnings);
                vec![binder.entity(text, 0..text.len())?]
            }
            None => self.model.entities().map(|(it, _)| it).filter(|it| *it != EntityType::PRICE).collect(),
        };
        let input = Input { name: "filter", text: &query.filter };
        let filter: Filter = Parser::new(input)?.whole_filter()?;
        // Those who may read every source may also read a customer's prices.
        let lists = if self.reach() == Reach::Everywhere { filter.named_lists() } else { BTreeSet::new() };
        let mut conditions = vec![self.binder(input, self.reach(), warnings).condition(&domain, filter)?];
        let words = query.text.as_deref().map(words).transpose()?;
        let tests =
            words.iter().flatten().map(|word| Condition::Test(Field::Words, Predicate::containing(word)));
        conditions.extend(tests);

        let traversals = match query.related.as_deref() {
            Some(text) => {
                let input = Input { name: "--related", text };
                self.binder(input, self.reach(), warnings)
                    .traversals(&domain, &Parser::new(input)?.whole_path()?)?
            }
            None => Vec::new(),
        };
        let columns = self.columns(end(&traversals, &domain), &query.select, warnings)?;
        let words = words.map(|words| words.join(" "));
        Ok(BoundQuery { domain, condition: Condition::All(conditions), words, traversals, columns, lists })
    }

    fn columns(
        &self,
        domain: &[EntityType],
        selected: &[String],
        warnings: &mut Diagnostics,
    ) -> Result<Vec<Column>, Diagnostics> {
        if selected.is_empty() {
            return Ok(Column::defaults(domain));
        } else if selected.len() > MAX_COLUMNS {
            return Err(exceeded(format!("over {MAX_COLUMNS} columns are selected"), "select fewer").into());
        }
        let (mut columns, mut problems) = (Vec::<Column>::new(), Diagnostics::default());
        for text in selected {
            let input = Input { name: "--select", text };
            let column = Parser::new(input).and_then(Parser::whole_path).and_then(|path| {
                Column::bind(&mut self.binder(input, self.reach(), warnings), domain, &path)
            });
            let is_new = |new: &Column| columns.iter().all(|it| !it.name.eq_ignore_ascii_case(&new.name));
            columns.extend(problems.keep(column).filter(is_new));
        }
        problems.or(columns)
    }
}

fn words(text: &str) -> Result<Vec<String>> {
    let words = Vec::from_iter(text.split_whitespace().map(|word| word.nfc().collect::<String>()));
    if words.is_empty() {
        Err(Diagnostic::error("invalid-filter", "there are no words to search for", "give at least one"))
    } else if words.len() > MAX_WORDS || text.len() > MAX_SEARCH_BYTES {
        let message = format!("the search has over {MAX_WORDS} words or {} bytes", MAX_SEARCH_BYTES);
        Err(exceeded(message, "search for fewer words"))
    } else {
        Ok(words)
    }
}
