//! The HTML that surrounds every page: its head, the bars at the top and the banner of load errors.

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use galley_model::Diagnostics;
use schemars::JsonSchema;
use serde::Serialize;

use super::navigation::Navigation;
use super::reply::Reply;
use super::{Answer, Call, Failure, Json, Nothing, Redirect, Role, User, lock};

/// How many errors of a failed load the banner shows. One mistake can repeat in every row.
const MOST_LOAD_ERRORS: usize = 20;

pub struct Page {
    title: String,
    /// The page's content. A template made it, so users' text in it is escaped.
    main: String,
    scripts: Vec<&'static str>,
}

#[derive(Template)]
#[template(path = "shell.html")]
struct Shell<'a> {
    page: &'a Page,
    user: &'a User,
    project: String,
    navigation: Navigation,
    /// The JSON of `/api/publications`, or nothing if the project cannot be read.
    publications: String,
    load_errors: Diagnostics,
}

#[derive(Serialize, JsonSchema)]
pub struct LoadStatus {
    /// The first 20 errors of the last load. While there are any, the server shows what was loaded before.
    errors: Diagnostics,
}

#[derive(Template)]
#[template(path = "failure.html")]
struct Refused<'a> {
    title: &'a str,
    problems: &'a Diagnostics,
}

impl Page {
    pub fn new(title: impl Into<String>, main: &impl Template) -> Answer<Self> {
        Ok(Self { title: title.into(), main: main.render().map_err(Failure::fault)?, scripts: Vec::new() })
    }

    /// Adds a JavaScript module, by its path in assets/.
    #[must_use]
    pub fn script(mut self, name: &'static str) -> Self {
        self.scripts.push(name);
        self
    }

    pub fn of_failure(call: &Call, failure: &Failure) -> Answer<Response> {
        let title = match failure.status.as_u16() {
            403 => "Not allowed",
            404 => "Not found",
            _ => "This page cannot be shown",
        };
        let page = Self::new(title, &Refused { title, problems: &failure.diagnostics })?;
        Ok((failure.status, page.respond(call)?).into_response())
    }
}

impl Reply for Page {
    fn respond(self, call: &Call) -> Answer<Response> {
        let mut shell = Shell {
            page: &self,
            user: &call.user,
            project: String::new(),
            navigation: Navigation::of(call),
            publications: String::new(),
            load_errors: Diagnostics::default(),
        };
        if call.can(Role::Viewer) {
            shell.project = call.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            shell.publications = publications(call).unwrap_or_default();
            shell.load_errors = load_errors(call);
        }
        Ok(Html(shell.render().map_err(Failure::fault)?).into_response())
    }
}

fn publications(call: &Call) -> Option<String> {
    let all = crate::live::with_editor(call, None, None, |editor| Ok(editor.publications()?));
    serde_json::to_string(&all.ok()?).ok()
}

fn load_errors(call: &Call) -> Diagnostics {
    lock(&call.load_errors).iter().take(MOST_LOAD_ERRORS).cloned().collect()
}

pub fn load_status(call: &Call, _: Nothing) -> Answer<Json<LoadStatus>> {
    Ok(Json(LoadStatus { errors: load_errors(call) }))
}

pub fn home(call: &Call, _: Nothing) -> Answer<Redirect> {
    Ok(Redirect(Navigation::of(call).sections.first().map_or("/account", |link| link.path).to_owned()))
}
