//! Standard input and output, with a bound on what a client can make the server hold.

use std::io;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout_at};

/// With this many calls at work or answers unread, the next message waits in the pipe.
const MAX_BACKLOG: usize = 256;

/// How long calls in flight may go on once the client has closed its end.
const LAST_CALLS: Duration = Duration::from_secs(5);

/// Counts the calls at work and the messages that the client has not taken.
#[derive(Default)]
pub struct Backlog(watch::Sender<usize>);

/// One of those, until it is dropped.
pub struct Held(watch::Sender<usize>);

impl Backlog {
    pub fn hold(&self) -> Held {
        self.0.send_modify(|count| *count += 1);
        Held(self.0.clone())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    backlog: Backlog,
    /// When the calls that outlast the input must end.
    deadline: Option<Instant>,
    /// Dropped then, or once they all have.
    open: Option<oneshot::Sender<()>>,
}

impl Stdio {
    /// The transport, and a future that is ready once the client has closed its end and its calls have had their time.
    pub fn new(backlog: &Backlog) -> (Self, impl Future + use<>) {
        let (open, closed) = oneshot::channel();
        let transport = Self {
            inner: AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout()),
            backlog: Backlog(backlog.0.clone()),
            deadline: None,
            open: Some(open),
        };
        (transport, closed)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (held, sent) = (self.backlog.hold(), self.inner.send(message));
        async move {
            let _held = held;
            sent.await
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        // Lets the call that came last begin, and so be counted.
        tokio::task::yield_now().await;
        let mut count = self.backlog.0.subscribe();
        drop(count.wait_for(|count| *count < MAX_BACKLOG).await);
        let message = self.inner.receive().await;
        if message.is_none() {
            let deadline = *self
                .deadline
                .get_or_insert_with(|| Instant::now() + LAST_CALLS);
            drop(timeout_at(deadline, count.wait_for(|count| *count == 0)).await);
            self.open = None;
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}
