//! Reviewers' comments on proofs.
//!
//! The store has a log that only grows: comments, replies, and each time that somebody resolved or reopened one. The
//! comments as they stand are made by reading that log from its start. They are numbered from 1 as they appear.

use std::collections::BTreeMap;

use chrono::{DateTime, SubsecRound, Utc};
use galley_model::{Diagnostic, EditionName, PublicationName};
use galley_store::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::{Run, RunId};
use crate::places::PrintedPlace;

/// The most characters that a comment or a reply may have.
pub const MOST_CHARACTERS: usize = 4000;

/// One entry of the log, as the store holds it.
#[derive(Serialize, Deserialize)]
struct Entry {
    by: String,
    at: DateTime<Utc>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Action {
    Comment { on: Box<Subject>, text: String },
    Reply { comment: u64, text: String },
    Resolve { comment: u64 },
    Reopen { comment: u64 },
}

/// What a reviewer was looking at.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CommentSubject")]
pub struct Subject {
    pub run: RunId,
    pub publication: PublicationName,
    pub edition: EditionName,
    /// The page's number, as it printed in that run.
    pub page: String,
    /// The line or the picture. It is null for a comment on the page as a whole.
    pub place: Option<PrintedPlace>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Comment {
    pub number: u64,
    pub by: String,
    pub at: DateTime<Utc>,
    pub text: String,
    pub on: Subject,
    pub is_open: bool,
    /// What has been said and done since, oldest first.
    pub responses: Vec<Response>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "CommentResponse")]
pub struct Response {
    pub kind: ResponseKind,
    pub by: String,
    pub at: DateTime<Utc>,
    /// The text of a reply.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "CommentResponseKind")]
pub enum ResponseKind {
    Replied,
    Resolved,
    Reopened,
}

/// All the comments of a project.
pub struct Comments {
    all: BTreeMap<u64, Comment>,
    /// The number of entries in the log, which grows whenever anybody does anything to a comment.
    pub version: u64,
}

impl Comments {
    pub fn read(store: &Store) -> Result<Self, Diagnostic> {
        Ok(Self::of(&store.comment_log()?))
    }

    fn of(log: &[Entry]) -> Self {
        let mut all = BTreeMap::new();
        for Entry { by, at, action } in log {
            let (by, at) = (by.clone(), *at);
            let (comment, kind, text) = match action {
                Action::Comment { on, text } => {
                    let (on, text, responses) = (Subject::clone(on), text.clone(), Vec::new());
                    let number = all.len() as u64 + 1;
                    all.insert(number, Comment { number, by, at, text, on, is_open: true, responses });
                    continue;
                }
                Action::Reply { comment, text } => (comment, ResponseKind::Replied, Some(text.clone())),
                Action::Resolve { comment } => (comment, ResponseKind::Resolved, None),
                Action::Reopen { comment } => (comment, ResponseKind::Reopened, None),
            };
            if let Some(comment) = all.get_mut(comment) {
                if kind != ResponseKind::Replied {
                    comment.is_open = kind == ResponseKind::Reopened;
                }
                comment.responses.push(Response { kind, by, at, text });
            }
        }
        Self { all, version: log.len() as u64 }
    }

    /// Iterates over the comments, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Comment> {
        self.all.values()
    }

    /// The open comments on the run's publications. Editions share their data, so a fault that somebody has seen in one
    /// edition or round may well be in another.
    pub fn open_on<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a Comment> {
        let is_in_run =
            |it: &Comment| run.editions.iter().any(|edition| edition.publication == it.on.publication);
        self.iter().filter(move |comment| comment.is_open && is_in_run(comment))
    }

    pub fn find(&self, number: u64) -> Result<&Comment, Diagnostic> {
        self.all.get(&number).ok_or_else(|| {
            let remedy = "read the list of comments again";
            Diagnostic::error("unknown-comment", format!("there is no comment {number}"), remedy)
        })
    }
}

/// Writes to the comments in one person's name. Each method returns the comment as it then stands.
pub struct Reviewer<'a> {
    pub store: &'a Store,
    pub name: &'a str,
}

impl Reviewer<'_> {
    pub fn comment(&self, on: Subject, text: &str) -> Result<Comment, Diagnostic> {
        let action = Action::Comment { on: Box::new(on), text: checked(text)? };
        let comments = self.add(|_| Ok(Some(action)))?;
        comments.find(comments.all.len() as u64).cloned()
    }

    pub fn reply(&self, comment: u64, text: &str) -> Result<Comment, Diagnostic> {
        let action = Action::Reply { comment, text: checked(text)? };
        self.add(|comments| comments.find(comment).map(|_| Some(action)))?.find(comment).cloned()
    }

    /// Resolves a comment, or reopens it. Nothing is recorded if it is so already.
    pub fn set_open(&self, comment: u64, is_open: bool) -> Result<Comment, Diagnostic> {
        let action = if is_open { Action::Reopen { comment } } else { Action::Resolve { comment } };
        let comments =
            self.add(|comments| Ok((comments.find(comment)?.is_open != is_open).then_some(action)))?;
        comments.find(comment).cloned()
    }

    fn add(
        &self,
        next: impl FnOnce(&Comments) -> Result<Option<Action>, Diagnostic>,
    ) -> Result<Comments, Diagnostic> {
        let entry = |action| Entry { by: self.name.to_owned(), at: Utc::now().trunc_subsecs(0), action };
        let log = self.store.add_to_comment_log(|log: &[Entry]| Ok(next(&Comments::of(log))?.map(entry)))?;
        Ok(Comments::of(&log))
    }
}

fn checked(text: &str) -> Result<String, Diagnostic> {
    let text = text.trim().replace("\r\n", "\n");
    match text.chars().count() {
        0 => Err(Diagnostic::error("invalid-comment", "the comment is empty", "say what should change")),
        1..=MOST_CHARACTERS => Ok(text),
        length => {
            let message = format!("the comment has {length} characters, and may have {MOST_CHARACTERS}");
            Err(Diagnostic::error("invalid-comment", message, "shorten it, or put the rest in a reply"))
        }
    }
}
