//! `[node]`: the settings of `galley node`.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::source::name_fault;
use super::{Settings, is_file_name};
use crate::closest;

/// `[node]`: what `galley node` publishes, and to whom.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeSettings {
    /// The published sources, each as `SOURCE` or `SOURCE.TABLE`.
    pub sources: Vec<String>,
    pub wrappers: Vec<String>,
    pub reports: Vec<String>,
    pub tokens: IndexMap<String, NodeToken>,
    /// Where other nodes hold the tables of a source, by the name under which hubs ask for that source.
    pub directory: IndexMap<String, Vec<Placement>>,
    /// A PEM file with the certificates that vouch for the directory's nodes.
    pub authority: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeToken {
    pub sha256: String,
    #[serde(default)]
    pub role: NodeRole,
}

/// What the holder of a token may do. Each role includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NodeRole {
    #[default]
    Reader,
    /// A writer may also write back.
    Writer,
    /// An admin may also have the node run SQL.
    Admin,
}

/// Tables, or one part of each, and the nodes that hold them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Placement {
    /// The addresses of the nodes, which are replicas of one another.
    pub nodes: Vec<String>,
    /// The tables that the nodes hold. An empty list means all that they publish.
    #[serde(default)]
    pub tables: Vec<String>,
    #[serde(rename = "where")]
    pub predicate: Option<String>,
}

/// A mistake in `[node]`.
pub(super) struct Fault {
    /// The keys that lead from `[node]` to the setting.
    pub path: Vec<String>,
    pub message: String,
    pub remedy: String,
}

impl fmt::Display for NodeRole {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Reader => "reader",
            Self::Writer => "writer",
            Self::Admin => "admin",
        })
    }
}

impl NodeSettings {
    /// Splits each entry of `sources` into the source and, if the entry names one, the table.
    fn tables(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.sources.iter().map(|name| match name.split_once('.') {
            Some((source, "*")) => (source, None),
            Some((source, table)) => (source, Some(table.trim_matches('"'))),
            None => (name.as_str(), None),
        })
    }

    /// Lists the published tables of `source`. Returns `None` unless the settings name single tables of it.
    pub fn published_tables(&self, source: &str) -> Option<Vec<&str>> {
        let own = self.tables().filter(|(name, _)| name.eq_ignore_ascii_case(source));
        own.map(|(_, table)| table).collect::<Option<Vec<_>>>().filter(|tables| !tables.is_empty())
    }

    /// Whether a table is published by its own name, and not just with all of its source.
    pub fn names_table(&self, source: &str, table: &str) -> bool {
        self.tables().any(|(name, own)| {
            name.eq_ignore_ascii_case(source) && own.is_some_and(|it| it.eq_ignore_ascii_case(table))
        })
    }

    /// Whether `name` is a published source or wrapper.
    pub fn publishes(&self, name: &str) -> bool {
        let sources = self.tables().map(|(source, _)| source);
        sources.chain(self.wrappers.iter().map(String::as_str)).any(|it| it.eq_ignore_ascii_case(name))
    }

    pub(super) fn faults(&self, settings: &Settings) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut fault = |path: &[&str], message: String, remedy: &str| {
            let path = path.iter().map(|step| step.to_string()).collect();
            faults.push(Fault { path, message, remedy: remedy.to_owned() });
        };
        let sources = || settings.source_names();
        for (typed, (source, _)) in self.sources.iter().zip(self.tables()) {
            if !sources().any(|it| it.eq_ignore_ascii_case(source)) {
                let remedy = closest(source, sources()).map(|near| format!("write `{near}`"));
                let remedy =
                    remedy.as_deref().unwrap_or("add it under `[sources]`; a wrapper goes in `wrappers`");
                fault(&["sources", typed], format!("there is no source `{source}` to publish"), remedy);
            }
        }
        for (key, names) in [("wrappers", &self.wrappers), ("reports", &self.reports)] {
            let is_source = |name: &str| {
                key == "wrappers" && settings.sources.keys().any(|it| it.eq_ignore_ascii_case(name))
            };
            for name in names.iter().filter(|name| !is_file_name(name) || is_source(name)) {
                let remedy = format!("name a file of {key}/, without its folder and ending");
                fault(&[key, name], format!("`{name}` is not one of the {key}"), &remedy);
            }
        }
        for (name, NodeToken { sha256, .. }) in &self.tokens {
            if sha256.len() != 64 || !sha256.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                let message = format!("the `sha256` of the token `{name}` is not 64 hexadecimal digits");
                fault(&["tokens", name], message, "copy the line that `galley node token` prints");
            }
        }
        for (name, placements) in &self.directory {
            let is_taken =
                self.publishes(name).then_some(("is also published by this node", "rename one of them"));
            if let Some((what, remedy)) = name_fault(name).or(is_taken).or_else(|| entry_fault(placements)) {
                fault(&["directory", name], format!("the directory entry `{name}` {what}"), remedy);
            }
        }
        faults
    }
}

impl Placement {
    pub fn holds(&self, table: &str) -> bool {
        self.tables.is_empty() || self.tables.iter().any(|it| it.eq_ignore_ascii_case(table))
    }
}

/// Says what is wrong with one entry of the directory, and gives the remedy.
fn entry_fault(placements: &[Placement]) -> Option<(&'static str, &'static str)> {
    let is_shared = |table: &String| placements.iter().filter(|it| it.holds(table)).count() > 1;
    let nodes = || placements.iter().flat_map(|it| &it.nodes);
    if placements.is_empty() || placements.iter().any(|it| it.nodes.is_empty()) {
        Some(("has no `nodes`", "list them, as in `nodes = [\"https://HOST:4748/SOURCE\"]`"))
    } else if nodes().any(|url| !url.starts_with("https://") && !url.starts_with("http://"))
        || nodes().any(|url| url.contains(['@', '$']))
    {
        Some((
            "has an address that is not a node's",
            "write it out as `https://HOST:4748/SOURCE`, with no token",
        ))
    } else if placements
        .iter()
        .any(|it| it.tables.is_empty() && (placements.len() > 1 || it.predicate.is_some()))
    {
        // A site that is down could not say what it holds, and its rows would be missed without a word.
        Some(("is split, but does not say which tables each part has", "give each part its `tables`"))
    } else if placements.iter().any(|it| it.predicate.is_none() && it.tables.iter().any(is_shared)) {
        Some(("has a table in several parts", "give each of them a `where`, or list replicas in one `nodes`"))
    } else {
        None
    }
}
