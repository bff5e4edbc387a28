//! Serves tool calls by asking the supervisor.

use base64::prelude::{BASE64_STANDARD, Engine};
use dashmap::DashSet;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio_util::task::AbortOnDropHandle;

use super::tools::{self, Call};
use crate::caller::Caller;
use crate::engine::ShotOptions;
use crate::failure::{Code, Context, Result};
use crate::present::{self, Format, ReplyContext};
use crate::wire::{Body, Command, Reply, Work};

const INSTRUCTIONS: &str = "Controls iOS Simulators. Every action returns the new screen, so there is no need to call screen after one; when most lines stay as they were, only those that differ are repeated. Pass udid (a UDID or a name) on each call when several simulators are booted.";

struct Server {
    caller: Caller,
    format: Format,
    /// The simulators whose screen this session has been given.
    listed: DashSet<String>,
}

pub async fn serve(caller: Caller, format: Format) -> Result<()> {
    let warmed = caller.clone();
    // If this fails, so does the first call, and that one can say why.
    tokio::spawn(async move { warmed.ask(Command::Work(Work::Warm), &|_| {}).await });
    match (Server { caller, format, listed: DashSet::new() }).serve(rmcp::transport::stdio()).await
    {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        session => {
            let session = session.context(Code::Usage, "standard input is not an MCP client")?;
            session.waiting().await.map(drop).context(Code::Supervisor, "the MCP server stopped")
        }
    }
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
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = contained(perform(self.caller.clone(), request));
        // Dropping the call hangs up on the supervisor, which then drops the remaining steps.
        let outcome = context
            .ct
            .run_until_cancelled(call)
            .await
            .unwrap_or(Err(Code::Cancelled.with("the call was cancelled")));
        let (mut reply, context, inline) =
            outcome.unwrap_or_else(|failure| (failure.into(), ReplyContext::Plain, false));
        self.list_in_full_at_first(&mut reply);
        Ok(result(&reply, &context, inline, self.format).into())
    }
}

impl Server {
    /// The lines that a brief answer leaves out may have been shown only to an earlier session.
    fn list_in_full_at_first(&self, reply: &mut Reply) {
        if let (Ok(Body::Report(report)), Some(simulator)) = (&mut reply.body, &reply.simulator)
            && let Some(listing) = &mut report.listing
            && self.listed.insert(simulator.udid.clone())
        {
            listing.previous = None;
        }
    }
}

/// rmcp sends no reply for a call that panics, and its client would wait for ever.
async fn contained<T: Send + 'static>(
    call: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let call = AbortOnDropHandle::new(tokio::spawn(call));
    call.await.context(
        Code::OutcomeUnknown,
        "simfast failed during the call, so its outcome is unknown",
    )?
}

/// Gives the reply, what it answers, and whether its image is wanted.
async fn perform(
    mut caller: Caller,
    request: CallToolRequestParams,
) -> Result<(Reply, ReplyContext, bool)> {
    let (simulator, call) = tools::parse(&request.name, request.arguments.unwrap_or_default())?;
    caller.route.simulator = simulator.or(caller.route.simulator);
    let quiet = &|_: &str| {};
    Ok(match call {
        Call::Screen => {
            (caller.ask(Command::Work(Work::See), quiet).await, ReplyContext::Plain, false)
        }
        Call::Step(step) => (caller.run(vec![step], quiet).await, ReplyContext::Plain, false),
        Call::Batch(steps) => (caller.run(steps, quiet).await, ReplyContext::Batch, false),
        Call::Screenshot { path, inline } => {
            let (reply, context) = caller
                .shot(ShotOptions { points: inline, marks: false }, path.as_deref(), quiet)
                .await?;
            (reply, context, inline)
        }
    })
}

fn result(reply: &Reply, context: &ReplyContext, inline: bool, format: Format) -> CallToolResult {
    let answer = present::answer_in_one_text(reply, context, format);
    let is_failure = answer.failure.is_some();
    let mut content = vec![ContentBlock::text(answer.text)];
    if let (Ok(Body::Shot(shot)), true) = (&reply.body, inline) {
        content.push(ContentBlock::image(BASE64_STANDARD.encode(&shot.png), "image/png"));
    }
    if is_failure { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_a_failure_to_reply_with() {
        let outcome: Result<()> = contained(async { panic!("on purpose") }).await;
        assert_eq!(outcome.unwrap_err().code, Code::OutcomeUnknown);
    }
}
