//! Servers that keep Toolgate waiting, and setups with one tool to put in front of them.

use std::io::Write;
use std::sync::{Arc, OnceLock};

use super::*;
use crate::support::RawServer;

pub const NEVER: Duration = Duration::from_secs(3600);
pub const OPEN: &str = "auth = 'none'";

/// Takes every request, and answers none.
pub fn hanging() -> Upstream {
    Upstream::answering(|_| Reply::empty(204).after(NEVER))
}

/// Takes connections, and says nothing in any protocol. Returns its port too.
pub fn mute() -> (std::net::TcpListener, u16) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// Answers nothing until it is opened.
pub fn gated() -> (RawServer, Arc<OnceLock<()>>) {
    let gate = Arc::new(OnceLock::new());
    let opened = gate.clone();
    let server = RawServer::start(move |_, mut connection| {
        opened.wait();
        RawServer::begin_reply(&mut connection, "")?;
        connection.write_all(b"{}")
    });
    (server, gate)
}

/// `api_get` takes an `id`, and its own timeout is far off. `more` starts with the resource's `auth`.
pub fn api_at(url: &str, more: &str) -> Setup {
    let description = "{ openapi: 3.1.0, paths: { '/{id}': { get: { operationId: get, parameters: [{ name: id, in: path }] } } } }";
    let keys = "name = 'api'\nkind = 'openapi'\nspec = 'api.yaml'\ntimeout_seconds = 3600";
    Setup::new(&format!("[[resources]]\n{keys}\nbase_url = '{url}'\n{more}")).file("api.yaml", description)
}

/// Every call of `api_get` needs a step-up.
pub fn stepping_up(url: &str) -> Setup {
    api_at(url, &format!("{OPEN}\n[[policies]]\nname = 'All'\ntools = ['*']\naction = 'step_up'"))
}

/// Every call of `api_get` needs an auditor's or an admin's approval. `more` starts with further keys of the flow.
pub fn holding(url: &str, more: &str) -> Setup {
    let entries = "[[policies]]\nname = 'All'\ntools = ['*']\naction = 'approval'\nflow = 'staff'
        [[approval_flows]]\nname = 'staff'\nhold_seconds = 0\nsteps = [{ roles = ['admin', 'auditor'] }]";
    api_at(url, &format!("{OPEN}\n{entries}\n{more}"))
}

/// Makes a call that must be held, and returns its request's path.
pub async fn hold(caller: &Mcp, id: usize) -> String {
    let held = caller.call("api_get", json!({ "id": id.to_string() })).await.failure("approval_pending");
    format!("/api/approvals/{}", held["approval_id"].as_str().unwrap())
}
