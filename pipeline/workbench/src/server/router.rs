//! The steps of every request: Host and Origin, who is asking, their role, the body's size, whether it is a
//! repeat, and then the handler.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::map_response;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::on;
use galley_query::Cancellation;
use url::form_urlencoded;

use super::actions::Actions;
use super::guard::{Guard, protect};
use crate::web::request::{blocking, sent, wrong_method};
use crate::web::{Answer, App, Call, Failure, Page, Role};

/// What the router has found for a request.
#[derive(Clone, Copy)]
enum Matched {
    /// The position of a route in `App::routes`.
    Route(usize),
    WrongMethod,
    Unknown,
}

struct Desk {
    app: Arc<App>,
    guard: Guard,
}

/// The server drops the future of a request whose client has gone, and this with it.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub fn router(app: &Arc<App>, guard: Guard) -> Router {
    let desk = Arc::new(Desk { app: app.clone(), guard });
    let to = |matched: Matched| {
        let desk = desk.clone();
        move |ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request| async move {
            desk.answer(matched, peer, request).await.into_response()
        }
    };
    let mut router = Router::new();
    for (position, route) in app.routes.iter().enumerate() {
        router = router.route(route.path, on(route.verb.filter(), to(Matched::Route(position))));
    }
    router
        .method_not_allowed_fallback(to(Matched::WrongMethod))
        .fallback(to(Matched::Unknown))
        .layer(map_response(protect))
}

impl Desk {
    async fn answer(
        self: Arc<Self>,
        matched: Matched,
        peer: SocketAddr,
        request: Request,
    ) -> Answer<Response> {
        let (mut head, body) = request.into_parts();
        let is_page = !head.uri.path().starts_with("/api/");
        self.guard.check(&head, is_page)?;
        let call = Arc::new(self.clone().identify(&head, peer).await?);
        let _cancel = CancelOnDrop(call.cancellation.clone());
        match run(&call, matched, &mut head, body).await {
            Err(failure) if is_page && failure.status == StatusCode::UNAUTHORIZED => Ok(to_sign_in(&head)),
            Err(failure) if is_page => blocking(move || Page::of_failure(&call, &failure)).await,
            answer => answer,
        }
    }

    async fn identify(self: Arc<Self>, head: &Parts, peer: SocketAddr) -> Answer<Call> {
        let (headers, path) = (head.headers.clone(), head.uri.path().to_owned());
        blocking(move || {
            let user = self.guard.authenticator.identify(&self.app.folder, &headers)?;
            let is_secure = self.guard.is_secure(&headers);
            let (app, cancellation) = (self.app.clone(), Cancellation::default());
            Ok(Call { user, path, headers, peer: peer.ip(), is_secure, cancellation, app })
        })
        .await
    }
}

async fn run(call: &Arc<Call>, matched: Matched, head: &mut Parts, body: Body) -> Answer<Response> {
    let Matched::Route(position) = matched else {
        call.require(Role::Viewer, "look")?;
        return Err(match matched {
            Matched::WrongMethod => wrong_method(head),
            _ => Failure::no_route(&call.path),
        });
    };
    let route = &call.routes[position];
    call.require(route.role, "do this")?;
    let sent = sent(head, body, route.body_bytes).await?;
    if let Some(redirect) = crate::data::detour(call, route) {
        return Ok(redirect);
    }
    let call = call.clone();
    blocking(move || call.state::<Actions>().run_once(&call, &call.routes[position], sent)).await
}

fn to_sign_in(head: &Parts) -> Response {
    let wanted = head.uri.path_and_query().map_or("/", |wanted| wanted.as_str());
    let query = form_urlencoded::Serializer::new(String::new()).append_pair("next", wanted).finish();
    Redirect::to(&format!("/login?{query}")).into_response()
}
