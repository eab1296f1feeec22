//! Reviewers' comments on proofs.

use galley_model::{Diagnostic, EditionName, PublicationName};
use galley_review::comments::{Comment, Comments, Reviewer, Subject};
use galley_review::places::Sighting;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Which;
use super::proof::{WhichProof, find_page, read_places};
use crate::web::{Answer, Call, Failure, Json, Nothing, Role};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    publication: PublicationName,
    edition: EditionName,
    /// The page's number, as it prints.
    page: String,
    /// The `id` of one of the page's places. Without it, the comment is on the page as a whole.
    place: Option<usize>,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReply {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichComment {
    number: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct CommentList {
    comments: Vec<Comment>,
}

#[derive(Serialize, JsonSchema)]
pub struct CommentsInProof {
    /// The comments on the proof's publication, from every round and edition, oldest first.
    comments: Vec<CommentInProof>,
}

#[derive(Serialize, JsonSchema)]
pub struct CommentInProof {
    #[serde(flatten)]
    comment: Comment,
    /// What this proof has of the comment's place. It is null for a comment on a page as a whole.
    here: Option<Sighting>,
    /// Whether the user may resolve and reopen it.
    can_resolve: bool,
}

pub fn list(call: &Call, _: Nothing) -> Answer<Json<CommentList>> {
    Ok(Json(CommentList { comments: Comments::read(&call.store()?)?.iter().cloned().collect() }))
}

pub fn in_proof(call: &Call, which: WhichProof) -> Answer<Json<CommentsInProof>> {
    let (places, all) = (read_places(call, &which)?, Comments::read(&call.store()?)?);
    let locate = |comment: &Comment| CommentInProof {
        here: comment.on.place.as_ref().map(|place| places.follow(place)),
        can_resolve: can_resolve(call, comment),
        comment: comment.clone(),
    };
    let comments = all.iter().filter(|comment| comment.on.publication == which.publication);
    Ok(Json(CommentsInProof { comments: comments.map(locate).collect() }))
}

pub fn add(call: &Call, Which { run }: Which, new: NewComment) -> Answer<Json<Comment>> {
    let NewComment { publication, edition, page, place, text } = new;
    let which = WhichProof { run, publication, edition };
    let places = read_places(call, &which)?;
    let folio = find_page(&places, &page)?;
    let absent = || {
        let message = format!("page {page} of that proof has no such place");
        Failure::not_found(Diagnostic::error("not-in-run", message, "name one of the page's places"))
    };
    let place = place.map(|id| places.place_on(folio, id).ok_or_else(absent)).transpose()?;
    let on = Subject { run, publication: which.publication, edition: which.edition, page, place };
    Ok(Json(Reviewer { store: &call.store()?, name: &call.user.name }.comment(on, &text)?))
}

pub fn reply(call: &Call, which: WhichComment, new: NewReply) -> Answer<Json<Comment>> {
    let store = call.store()?;
    Comments::read(&store)?.find(which.number).map_err(Failure::not_found)?;
    Ok(Json(Reviewer { store: &store, name: &call.user.name }.reply(which.number, &new.text)?))
}

pub fn resolve(call: &Call, which: WhichComment, _: Nothing) -> Answer<Json<Comment>> {
    set_open(call, which.number, false)
}

pub fn reopen(call: &Call, which: WhichComment, _: Nothing) -> Answer<Json<Comment>> {
    set_open(call, which.number, true)
}

fn set_open(call: &Call, number: u64, is_open: bool) -> Answer<Json<Comment>> {
    let store = call.store()?;
    if !can_resolve(call, Comments::read(&store)?.find(number).map_err(Failure::not_found)?) {
        call.require(Role::Editor, "resolve or reopen somebody else's comment")?;
    }
    Ok(Json(Reviewer { store: &store, name: &call.user.name }.set_open(number, is_open)?))
}

fn can_resolve(call: &Call, comment: &Comment) -> bool {
    call.can(Role::Editor) || comment.by == call.user.name
}
