//! Who may see the page: whoever has its address, on this machine, and no other site.

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::common::prelude::*;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The token is in the address.
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The token is the first part of every path.
pub async fn check(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    let refusal = match given.as_bytes().ct_eq(token.as_bytes()).into() {
        _ if !is_from_this_page(request.headers()) => {
            "This page answers only on 127.0.0.1, and only to itself.\n"
        }
        false => "Open the whole address that `simfast watch` printed. It changes at each start.\n",
        true => return (HEADERS, next.run(request).await).into_response(),
    };
    (StatusCode::FORBIDDEN, HEADERS, refusal).into_response()
}

/// Another site can point a name of its own at 127.0.0.1. The port may differ, through `ssh -L`.
fn is_from_this_page(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    host.is_some_and(|host| {
        ["127.0.0.1", "localhost", "[::1]"].contains(&host.host())
            && !host.as_str().contains('@')
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    })
}
