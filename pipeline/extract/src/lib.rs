//! Turns stored content into catalog XML and price files: stages 1 to 9 of a build.
//!
//! | Stage | Module | Does |
//! |---|---|---|
//! | 1 | [`sync`] | lists the outline to store, and says how it changed |
//! | 2 | `fragments` | gives each node its facts and packages, in one language |
//! | 3 | `transforms` | makes facts into fields |
//! | 4 | `suppress` | deletes what the suppressions match |
//! | 5 | `dedupe` | moves shared facts up; `audit` then checks that what must print does |
//! | 6 | `tables` | makes products into table rows. **Table widgets are in `tables/widgets.rs`** |
//! | 7 | `retag` | runs the stylesheet on each node |
//! | 8 | `assemble` | walks the outline in parallel, and streams the nodes into one file |
//! | 9 | `prices` | writes the price files and the tab file |
//!
//! The stages start from the [`Content`], which is one snapshot of the store. A [`Plan`] checks one publication against
//! it. An [`Outline`] is the publication's tree for one base, and a [`Locale`] is one of its languages. Those three
//! make an [`Extraction`], which takes each `listing` through the stages and records what happens in a [`StageLog`].
//!
//! Two modules run the same stages for other ends: [`export`] makes plain data of an edition, and [`live`] answers
//! questions about one listing or one level of the outline.

// What the stages work on.
mod extraction;
mod listing;
mod log;

// The stages.
mod assemble;
mod audit;
mod dedupe;
mod fragments;
mod prices;
mod retag;
mod suppress;
pub mod sync;
mod tables;
mod transforms;

// Other uses of the stages.
pub mod export;
pub mod live;

pub use assemble::{AssembledFile, UnitCache};
pub use extraction::Extraction;
pub use galley_find::Selector;
pub use galley_plan::content::Content;
pub use galley_plan::locale::Locale;
pub use galley_plan::outline::{Outline, Range};
pub use galley_plan::selectors::{SelectedName, Selectors};
pub use galley_plan::stylesheets::Stylesheets;
pub use galley_plan::{Fragment, Instructions, Plan, holds_words, is_neutral, suggest};
pub use live::inspect::{Inspected, Inspection, inspect_listing};
pub use log::{Counts, Event, Stage, StageLog};
pub use prices::is_comparable;
pub use prices::{
    ExplainedPrice, PriceCounts, PriceEnd, PriceStep, Pricing, PrintedSkus, Quote, QuoteCounts, Quotes, Tabs,
};
pub use tables::{SkuPattern, Variant};
