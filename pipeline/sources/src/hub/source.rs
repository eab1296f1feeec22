//! What the hub asks of a source, whatever its kind.

use galley_model::{Diagnostic, Diagnostics};

use super::filter::{Dialect, Filter};
use super::scratch::Staged;
use super::site::{Health, Standby};
use super::table::Table;
use super::wrapped::Searches;
use super::{Step, Value};
use crate::Result;

pub type Visit<'a> = &'a mut dyn FnMut(Vec<Value>) -> Result<()>;

/// It shows one state of its data for as long as it is open.
pub trait Source: Send {
    /// Without a user, password or token.
    fn address(&self) -> String;

    fn names(&self) -> Vec<String>;

    fn table(&mut self, name: &str) -> Result<Option<Table>>;

    fn count(&mut self, table: &Table, warnings: &mut Diagnostics) -> Result<u64>;

    /// Roughly how many rows `fetch` would give.
    fn estimate(&mut self, table: &Table, filter: &Filter) -> Result<u64>;

    /// Visits at least the rows that pass `filter`, with the columns that the statement reads.
    fn fetch(
        &mut self,
        staged: &Staged,
        filter: &Filter,
        warnings: &mut Diagnostics,
        visit: Visit,
    ) -> Result<()>;

    /// None for a source that takes no conditions.
    fn dialect(&self) -> Option<Dialect> {
        None
    }

    /// The filter by which a page wrapper is asked for these searches.
    fn search(&self, staged: &Staged, searches: &Searches, compared: &[usize]) -> Result<Filter> {
        searches.filter_for(staged, compared)
    }

    /// Adds to a plan where the rows of a `fetch` came from.
    fn explain(&self, _: &Table, _: &Filter, _: &mut Step) -> Result<()> {
        Ok(())
    }

    /// Whether a table that could not be read is a sheet with nothing on it, as most workbooks have.
    fn is_blank(&self, _name: &str) -> bool {
        false
    }

    /// None unless it is a PostgreSQL standby, or a node with one behind it.
    fn standby(&self) -> Option<Standby> {
        None
    }

    /// Of each place that it can be read from.
    fn health(&mut self) -> Vec<Health> {
        Vec::new()
    }
}

/// `text` with the environment's value for each `${NAME}`. `escape` is given what stands before and after it too.
pub fn expand(text: &str, escape: impl Fn(&str, String, &str) -> String) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text.trim());
    while let Some((before, after)) = rest.split_once("${") {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (name, after) = after.split_once('}').filter(|(name, _)| is_name(name)).ok_or_else(|| {
            Diagnostic::error(
                "invalid-setting",
                "`${` is not followed by a name and `}`",
                "write it as `${NAME}`",
            )
        })?;
        let value = std::env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
            let message = format!("the environment variable {name} is not set");
            Diagnostic::error("missing-variable", message, format!("set it, as in `export {name}=…`"))
        })?;
        expanded.push_str(before);
        expanded.push_str(&escape(&expanded, value, after));
        rest = after;
    }
    Ok(expanded + rest)
}
