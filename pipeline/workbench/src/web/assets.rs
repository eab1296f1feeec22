//! The scripts, the stylesheet and the icon, from inside the binary.

use std::sync::LazyLock;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use galley_model::Fingerprint;
use serde::Deserialize;

use super::{Answer, Call, Failure};

const ASSETS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

static VERSION: LazyLock<String> = LazyLock::new(|| format!("\"{:x}\"", Fingerprint::of(&ASSETS).0));

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

pub fn asset(call: &Call, Named { name }: Named) -> Answer<Response> {
    let (_, bytes) =
        ASSETS.iter().find(|asset| asset.0 == name).ok_or_else(|| Failure::no_route(&call.path))?;
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    // The browser asks each time, so that it never runs an older Galley's script against this one.
    let headers =
        [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache"), (header::ETAG, &VERSION)];
    let is_known = call.headers.get(header::IF_NONE_MATCH).is_some_and(|tag| *tag == *VERSION);
    Ok(if is_known {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, *bytes).into_response()
    })
}
