//! Serves the page, its stream of updates, and the screens of past steps.

use std::net::Ipv4Addr;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Redirect, Response, Sse};
use axum::routing::get;
use tokio::net::TcpListener;

use super::{access, updates};
use crate::common::prelude::*;
use crate::engine::{Listing, ScreenId};
use crate::frontend::caller::{Caller, Watcher};
use crate::frontend::output::{json, plain_listing};

const ASSETS: [(&str, &str, &str); 8] = [
    ("", "text/html", include_str!("page/index.html")),
    ("style.css", "text/css", include_str!("page/style.css")),
    ("main.js", "text/javascript", include_str!("page/main.js")),
    ("fleet.js", "text/javascript", include_str!("page/fleet.js")),
    ("tiles.js", "text/javascript", include_str!("page/tiles.js")),
    ("timeline.js", "text/javascript", include_str!("page/timeline.js")),
    ("steps.js", "text/javascript", include_str!("page/steps.js")),
    ("dom.js", "text/javascript", include_str!("page/dom.js")),
];

/// A watcher for each machine. Every HTTP request works with a new copy.
type Machines = Arc<[Watcher]>;

pub struct PageServer {
    listener: TcpListener,
    port: u16,
    token: Arc<str>,
    machines: Machines,
}

impl PageServer {
    /// Port 0 is any that is free.
    pub async fn bind(port: u16, caller: &Caller) -> Result<PageServer> {
        let advice = "give --port another, or leave it out";
        let cannot_listen = format!("cannot listen on port {port}; {advice}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.context(Code::Usage, &cannot_listen)?;
        let port = listener.local_addr().context(Code::Usage, cannot_listen)?.port();
        let mut machines = caller.watchers_of_all()?;
        // With one machine, connect now, while the user can answer ssh and see a set-up error.
        if let [only] = &mut machines[..] {
            match only.updates().await {
                Err(failure) if failure.code != Code::Remote => return Err(failure),
                _ => *only = only.another(),
            }
        }
        let mut random = [0; 16];
        getrandom::fill(&mut random).context(Code::Supervisor, "cannot make a token")?;
        let token = format!("{:032x}", u128::from_ne_bytes(random)).into();
        Ok(PageServer { listener, port, token, machines: machines.into() })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    pub async fn serve(self) -> Result<()> {
        let home = format!("/{}/", self.token);
        let mut router = Router::new()
            .route(home.trim_end_matches('/'), get(Redirect::to(&home)))
            .route(&format!("{home}updates"), get(stream_updates))
            .route(&format!("{home}screen/{{machine}}/{{udid}}/{{id}}"), get(kept_screen));
        for (name, kind, text) in ASSETS {
            let kind = [(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))];
            router = router.route(&format!("{home}{name}"), get((kind, text)));
        }
        let router = router.layer(from_fn_with_state(self.token, access::check));
        let served = axum::serve(self.listener, router.with_state(self.machines)).await;
        served.context(Code::Supervisor, "the page's server stopped")
    }
}

async fn stream_updates(State(machines): State<Machines>) -> Response {
    Sse::new(updates::of(&machines)).into_response()
}

async fn kept_screen(
    State(machines): State<Machines>,
    Path((machine, udid, id)): Path<(usize, String, u64)>,
) -> Response {
    let Some(mut watcher) = machines.get(machine).map(Watcher::another) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match watcher.kept_screen(&udid, ScreenId(id), false).await {
        Ok(kept) => {
            let listing = kept.and_then(|it| it.screen).map(Listing::of);
            let mut screen = listing.as_ref().map(json::screen).unwrap_or_default();
            listing.iter().for_each(|it| screen["text"] = plain_listing(&it.screen).into());
            ([(header::CONTENT_TYPE, "application/json")], screen.to_string()).into_response()
        }
        Err(failure) => (StatusCode::BAD_GATEWAY, failure.to_string()).into_response(),
    }
}
