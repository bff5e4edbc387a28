//! Serves tool calls by asking the supervisor.

use base64::prelude::{BASE64_STANDARD, Engine};
use dashmap::DashMap;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelledNotificationParam,
    ContentBlock, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, RequestId, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::session::Session;
use super::tools::{self, Call};
use super::transport::StandardStreams;
use super::{advice, schemas};
use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::frontend::output::{self, Format, ReplyContext};
use crate::supervisor::{Body, Origin, Reply, Work};

const INSTRUCTIONS: &str = "Controls iOS Simulators and Android emulators. Every action returns the new screen, so there is no need to call screen after one; when most lines stay as they were, only those that differ are repeated. If other agents may be at work, first claim a simulator with simulators, pass the udid that it returns on every call, and release it at the end.";

struct Server {
    session: Arc<Session>,
    caller: Caller,
    format: Format,
    /// The answers that granted claims, by their calls. A cancellation can cross its answer on the way.
    claims: DashMap<RequestId, Reply>,
}

/// Needs a runtime of one thread, on which calls begin in the order in which they came.
pub async fn serve(caller: Caller, format: Format) -> Result<()> {
    let session = Arc::new(Session::default());
    let mut server =
        Server { session: session.clone(), caller: caller.clone(), format, claims: DashMap::new() };
    server.caller.sender.origin = Origin::Mcp(format!("{:x}", fastrand::u64(..)));
    // If this fails, so does the first call, and that one can say why.
    tokio::spawn(async move { caller.work(Work::Warm).await });
    let ended = match server.serve(StandardStreams::new()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        running => {
            let running = running.context(Code::Usage, "standard input is not an MCP client")?;
            running.waiting().await.map(drop).context(Code::Supervisor, "the MCP server stopped")
        }
    };
    session.cleanup.finish().await;
    ended
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("simfast", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(schemas::list()))
    }

    async fn on_cancelled(
        &self,
        call: CancelledNotificationParam,
        _: NotificationContext<RoleServer>,
    ) {
        if let Some((_, granted)) = call.request_id.and_then(|id| self.claims.remove(&id)) {
            _ = self.caller.end_claim(&granted).await;
        }
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let parsed = tools::parse(&request.name, request.arguments.unwrap_or_default());
        let inline = matches!(&parsed, Ok((_, Call::Screenshot(_, options))) if options.points);
        let (sender, notes) = watch::channel(String::new());
        let caller = self.caller.with_progress(move |note| _ = sender.send_replace(note.into()));
        let call = parsed.map(|call| self.session.clone().start(call, caller));
        let call = async {
            let (reply, shown) = catch_panic(async move { call?.await }).await?;
            if let Ok(Body::Claimed { .. }) = reply.body {
                self.claims.insert(context.id.clone(), reply.clone());
                self.caller.keep_claim(&reply).await?;
            }
            Ok((reply, shown))
        };
        let outcome = tokio::select! {
            outcome = call => outcome,
            // Dropping the call hangs up on the supervisor, which then drops the remaining steps.
            () = context.ct.cancelled() => Err(Code::Cancelled.with("the call was cancelled")),
            never = pass_on_progress(notes, &context) => never,
        };
        let (reply, context) = outcome.unwrap_or_else(|it| (it.into(), ReplyContext::Plain));
        let wording = |advice: &Advice| advice::wording(advice, &request.name);
        let answer = output::answer_in_one_text(&reply, &context, self.format, &wording);
        let mut content = vec![ContentBlock::text(answer.text)];
        if inline && let Ok(Body::Shot(shot)) = &reply.body {
            content.push(ContentBlock::image(BASE64_STANDARD.encode(&shot.png), "image/png"));
        }
        match answer.failure {
            Some(_) => Ok(CallToolResult::error(content).into()),
            None => Ok(CallToolResult::success(content).into()),
        }
    }
}

/// Progress notifications keep a client from timing out during a slow call, such as a boot.
async fn pass_on_progress<T>(
    mut notes: watch::Receiver<String>,
    context: &RequestContext<RoleServer>,
) -> T {
    let mut count = 0.0;
    while let Some(token) = context.meta.get_progress_token()
        && notes.changed().await.is_ok()
    {
        let note = notes.borrow_and_update().clone();
        if !note.is_empty() {
            count += 1.0;
            let notification = ProgressNotificationParam::new(token, count).with_message(note);
            _ = context.peer.notify_progress(notification).await;
        }
    }
    std::future::pending().await
}

/// rmcp sends no reply for a call that panics, and its client would wait for ever.
async fn catch_panic<T: Send + 'static>(
    call: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let problem = "simfast failed during the call, so its outcome is unknown";
    AbortOnDropHandle::new(tokio::spawn(call)).await.context(Code::OutcomeUnknown, problem)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_a_failure_to_reply_with() {
        let outcome: Result<()> = catch_panic(async { panic!("on purpose") }).await;
        assert_eq!(outcome.unwrap_err().code, Code::OutcomeUnknown);
    }
}
