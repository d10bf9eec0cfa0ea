//! What each JSON-RPC method does.

use std::rc::Rc;

use actix_web::http::StatusCode;
use rmcp::model::{ErrorCode, ErrorData, TASKS_EXTENSION_ID};
use serde_json::json;
use serde_json::value::RawValue;

use super::reply::{Refusal, Reply, Responder, Response};
use super::request::{self, Visit};
use super::request_state::Binding;
use super::running::Running;
use super::session::Session;
use super::{listen, subscriptions, tasks};
use crate::gateway::ToolCall;
use crate::json::Object;
use crate::sources::Peer;
use crate::sources::mcp::wire::{
    Capabilities, IMPLEMENTATION, LEGACY_VERSIONS, Members, Message, Writer, headers,
};
use crate::sources::mcp::{Listing, Round};

/// The same for everyone, since an MCP server with prompts may be added while a client is connected.
const CAPABILITIES: &str = r#"{"tools":{"listChanged":true},"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}"#;

/// A request that has passed its revision's checks.
pub struct Request {
    pub visit: Visit,
    pub responder: Responder,
    pub peer: Peer,
}

pub async fn serve(mut visit: Visit, id: &RawValue, message: &Message<'_>) -> Response {
    let served = match visit.examine(message) {
        Ok((version, peer)) => {
            let responder = Responder { id: id.get().into(), version };
            Request { visit, responder, peer }.dispatch(&message.method, &message.params).await
        }
        Err(refusal) => Err(refusal),
    };
    served.unwrap_or_else(|refusal| refusal.reply(id.get()).into())
}

pub fn take_notification(visit: &Visit, message: &Message<'_>) -> Response {
    let Ok(Some(session)) = visit.session() else { return Response::Accepted };
    match (&*message.method, message.params.raw("requestId")) {
        ("notifications/cancelled", Some(id)) => {
            if let Some(call) = visit.app.mcp_clients.calls.lock().get(&(session.id, id.get().into())) {
                call.abort();
            }
        }
        ("notifications/roots/list_changed", _) => visit.app.sources.mcp.roots_changed(session.id),
        _ => {}
    }
    Response::Accepted
}

/// An answer that nothing waits for any more is accepted all the same.
pub fn take_answer(visit: &Visit, message: &Message<'_>) -> Response {
    if let (Ok(Some(session)), Some(id)) = (visit.session(), message.id)
        && let Some(asker) = visit.app.mcp_clients.questions.lock().remove(&(session.id, id.get().into()))
    {
        asker.send(message.answer()).ok();
    }
    Response::Accepted
}

pub fn required_text(params: &Members<'_>, key: &str) -> Result<String, Refusal> {
    let text = params
        .text(key)
        .ok_or_else(|| Refusal::invalid_params(format!("`params` needs the string `{key}`.")));
    text.map(Into::into)
}

/// The tool, prompt or resource that a request names, if it names one at its top level.
fn subject(method: &str, params: &Members<'_>) -> Result<String, Refusal> {
    headers::named_by(method).map_or_else(|| Ok(String::new()), |key| required_text(params, key))
}

impl Visit {
    pub fn binding<'a>(&'a self, method: &'a str, name: &'a str) -> Binding<'a> {
        Binding { sealer: self.app.store.sealer(), user: &self.shelf.caller.principal, method, name }
    }
}

impl Request {
    async fn dispatch(self, method: &str, params: &Members<'_>) -> Result<Response, Refusal> {
        let is_modern = self.responder.is_modern();
        let reply = match (method, is_modern) {
            ("tools/call", _) => return self.call_tool(params).await,
            ("tools/list", _) => self.list_tools().await,
            ("prompts/get", _) => return Box::pin(self.relay("prompts/get", params)).await,
            ("resources/read", _) => return Box::pin(self.relay("resources/read", params)).await,
            ("completion/complete", _) => return Box::pin(self.relay("completion/complete", params)).await,
            ("server/discover", true) => self.discover(),
            ("subscriptions/listen", true) => return Box::pin(listen::modern(self, params)).await,
            ("tasks/get" | "tasks/update" | "tasks/cancel", true) => {
                Box::pin(tasks::serve(&self, method, params)).await?
            }
            ("initialize", false) => self.initialize(params)?,
            ("ping", false) => self.empty(),
            ("logging/setLevel", false) => self.set_log_level(params)?,
            ("resources/subscribe", false) => Box::pin(subscriptions::add_to_session(&self, params)).await?,
            ("resources/unsubscribe", false) => subscriptions::remove_from_session(&self, params)?,
            _ => match Listing::of(method) {
                Some(listing) => Box::pin(self.list(listing)).await,
                None => {
                    let problem =
                        format!("The revision {} has no method {method:.100}.", self.responder.version);
                    let status = if is_modern { StatusCode::NOT_FOUND } else { StatusCode::OK };
                    return Err(Refusal::new(
                        status,
                        ErrorData::new(ErrorCode::METHOD_NOT_FOUND, problem, None),
                    ));
                }
            },
        };
        Ok(reply.into())
    }

    pub fn empty(&self) -> Reply {
        self.responder.finish(self.responder.start(0))
    }

    fn introduction(&self) -> Writer {
        let instructions = self.visit.shelf.toolset().map(|toolset| &toolset.description);
        let extensions = self.responder.is_modern().then(|| json!({ TASKS_EXTENSION_ID: {} }));
        let result = self
            .responder
            .start(0)
            .open("capabilities")
            .splice(CAPABILITIES)
            .optional("extensions", extensions)
            .close();
        result.optional("instructions", instructions.filter(|text| !text.is_empty()))
    }

    fn discover(&self) -> Reply {
        self.responder
            .finish_private(self.introduction().value("supportedVersions", &request::supported_versions()))
    }

    fn initialize(&self, params: &Members<'_>) -> Result<Reply, Refusal> {
        let version = request::legacy_version(&required_text(params, "protocolVersion")?);
        let result = self.introduction().value("protocolVersion", version.unwrap_or(LEGACY_VERSIONS[0]));
        let capabilities = Capabilities::read(&params.object("capabilities"));
        let session = Session::new(capabilities, request::client_name(&params.object("clientInfo")));
        let token = self.visit.app.mcp_clients.token(&session, &self.visit.shelf.caller.principal);
        Ok(Reply { session: Some(token), ..self.responder.finish(result.raw("serverInfo", IMPLEMENTATION)) })
    }

    fn set_log_level(&self, params: &Members<'_>) -> Result<Reply, Refusal> {
        let level = request::parse("level", params.json("level").unwrap_or("null"))?;
        if let Some(session) = self.peer.session {
            self.visit.app.mcp_clients.make_room_for_wishes(session, &self.visit.shelf.caller.principal)?;
            self.visit.app.mcp_clients.wishes(session, |wishes| wishes.log_level = level);
        }
        Ok(self.empty())
    }

    /// Always one page: several clients never ask for a second.
    async fn list_tools(&self) -> Reply {
        let tools = self.visit.app.gateway.list_tools(&self.visit.shelf).await;
        let size = tools.iter().map(|tool| tool.len() + 1).sum();
        self.responder.finish_private(self.responder.start(size).array("tools", tools))
    }

    async fn list(&self, listing: Listing) -> Reply {
        let items = self.visit.app.gateway.list(&self.visit.shelf, listing, &self.peer).await;
        self.responder.finish_private(self.responder.start(0).value(listing.field(), &items))
    }

    async fn call_tool(mut self, params: &Members<'_>) -> Result<Response, Refusal> {
        const METHOD: &str = "tools/call";
        let (name, arguments) = (subject(METHOD, params)?, params.raw("arguments"));
        if self.responder.is_modern() {
            if self.visit.check_mirrored_arguments(&name, arguments).is_err() {
                // The refusal would give away a tool that a hook drops.
                self.visit.app.gateway.curate(&self.visit.shelf).await;
                self.visit.check_mirrored_arguments(&name, arguments)?;
            }
            self.peer.round = self.round(METHOD, &name, params)?;
        }
        let arguments = arguments.map(ToOwned::to_owned);
        let work = move |visit: Visit, responder: Responder, peer: Rc<Peer>| async move {
            let call = ToolCall { name: &name, arguments: arguments.as_deref(), peer: &peer };
            let result = visit.app.gateway.call(&visit.shelf, call).await;
            if peer.takes_tasks
                && let Some(task) = Box::pin(tasks::offer(&visit, &responder, &peer, &result)).await
            {
                return task;
            }
            responder.forwarded(&visit.binding(METHOD, &name), result)
        };
        Ok(self.run(work).respond().await)
    }

    async fn relay(mut self, method: &'static str, params: &Members<'_>) -> Result<Response, Refusal> {
        let name = subject(method, params)?;
        if self.responder.is_modern() {
            self.peer.round = self.round(method, &name, params)?;
        }
        let own = params.except(&["_meta", "inputResponses", "requestState", "task"]);
        let params: Object = own
            .map(|(key, value)| Ok((key.into(), request::parse(key, value)?)))
            .collect::<Result<_, Refusal>>()?;
        let work = move |visit: Visit, responder: Responder, peer: Rc<Peer>| async move {
            let result = visit.app.gateway.relay(&visit.shelf, method, params, &peer).await;
            responder.forwarded(&visit.binding(method, &name), result)
        };
        Ok(self.run(work).respond().await)
    }

    fn round(&self, method: &str, name: &str, params: &Members<'_>) -> Result<Round, Refusal> {
        let unseal = |sealed: &str| {
            let state =
                self.visit.binding(method, name).unseal(&request::parse::<String>("requestState", sealed)?);
            state.ok_or_else(|| {
                Refusal::invalid_params("`requestState` has expired, or is not from this request.")
            })
        };
        let answers = params.json("inputResponses").map(|answers| request::parse("inputResponses", answers));
        Ok(Round {
            answers: answers.transpose()?,
            state: params.json("requestState").map(unseal).transpose()?,
        })
    }

    fn run<F>(self, work: impl FnOnce(Visit, Responder, Rc<Peer>) -> F) -> Running
    where
        F: Future<Output = Reply> + 'static,
    {
        let (app, id, peer) = (self.visit.app.clone(), self.responder.id.clone(), Rc::new(self.peer));
        Running::new(app, self.visit.place.clone(), peer.clone(), id, work(self.visit, self.responder, peer))
    }
}
