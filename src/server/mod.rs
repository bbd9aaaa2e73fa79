//! The MCP server: the only place that knows tokio and rmcp.

mod call;
mod heap;
mod jobs;
mod paging;
mod roots;
mod tool;
mod tools;
mod transport;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

pub use roots::Roots;

use call::Call;
use jobs::Workers;
use paging::Kept;
use transport::{Backlog, Stdio};

const INSTRUCTIONS: &str = "\
phisweep keeps health and personal data (PHI, PII) out of model calls, logs, analytics and error \
reporters. Check code with scan_snippet before you write it, and with scan_code afterwards. Never \
read a confidential document or data file yourself: learn where its personal data is with \
scan_pii, develop against make_synthetic_twin, and compute on the real file with run_on_real. \
A result with `complete: false` is not a clean one.";

const SIGNAL_POLL: Duration = Duration::from_millis(200);

/// What all calls share.
struct State {
    roots: Roots,
    /// How long a scan may keep a call waiting.
    patience: Duration,
    workers: Workers,
    kept: Kept,
    backlog: Backlog,
}

/// Serves on standard input and output until the client leaves or `stop` is set.
pub fn serve(roots: Roots, patience: Duration, stop: &AtomicBool) -> Result<()> {
    heap::configure();
    let state = Arc::new(State {
        roots,
        patience,
        workers: Workers::default(),
        kept: Kept::default(),
        backlog: Backlog::default(),
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let outcome = runtime.block_on(async {
        let stopped = async {
            while !stop.load(Ordering::Relaxed) {
                tokio::time::sleep(SIGNAL_POLL).await;
            }
        };
        let (transport, closed) = Stdio::new(&state.backlog);
        // A stopped call still answers, and the conversation ends with the last answer.
        let wind_down = async {
            closed.await;
            state.workers.stop_all().await;
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = converse(Server(Arc::clone(&state)), transport) => outcome,
            () = wind_down => Ok(()),
            () = stopped => Ok(()),
        };
        state.workers.stop_all().await;
        outcome
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome
}

async fn converse(server: Server, transport: Stdio) -> Result<()> {
    match server.serve(transport).await {
        Ok(service) => drop(service.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        // The library's own message quotes what the client sent.
        Err(_) => bail!("the client did not open an MCP session"),
    }
    Ok(())
}

struct Server(Arc<State>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("phisweep", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::ALL.iter().map(|tool| (tool.describe)());
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::ALL.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params("there is no such tool", None));
        };
        let _held = self.0.backlog.hold();
        let call = Call::new(Arc::clone(&self.0), context);
        let outcome = (tool.invoke)(request.arguments.unwrap_or_default(), call).await;
        Ok(outcome.unwrap_or_else(|error| tool::failure(&error)).into())
    }
}
