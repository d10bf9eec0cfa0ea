//! One client request at a server, from sending it to its result, with the questions in between.
//!
//! A legacy server asks while the request is open; a modern one ends the request, and expects it again with
//! the answers. Each client is asked in the way of its own era.

mod parking;
mod results;

use std::borrow::Cow;
use std::cell::Cell;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use http::HeaderName;
use serde_json::Value;
use tokio::time::Instant;

pub use self::parking::Parking;
pub use self::results::relayed_error;
use super::Round;
use super::connection::Connection;
use super::exchange::{Exchange, Request};
use super::server::{Client, Server};
use super::transport::{Fault, Line};
use super::wire::{Answer, Era, Members, Message, Writer, headers};
use crate::activity::Outcome;
use crate::catalog::Tool;
use crate::catalog::operation::Operation;
use crate::gateway::Action;
use crate::json::Object;
use crate::sources::{Failure, Link, Output, Peer};

const NAME: HeaderName = HeaderName::from_static(headers::NAME);
/// How long a person has to answer. It does not count against the resource's timeout.
const ANSWER_PATIENCE: Duration = Duration::from_secs(10 * 60);
const MAX_ROUNDS: usize = 32;
const MAX_OPEN_QUESTIONS: usize = 32;
/// Before a request is repeated for a server that asked nothing, and only wants more time.
const ROUND_PAUSE: Duration = Duration::from_millis(250);

struct Call<'a> {
    server: &'a Arc<Server>,
    link: &'a Link,
    client: &'a Client,
    peer: &'a Peer,
    tool: Option<&'a Tool>,
    request: Request,
    deadline: Cell<Instant>,
}

pub async fn forward(
    server: &Arc<Server>,
    link: &Link,
    client: &Client,
    peer: &Peer,
    action: &Action<'_>,
) -> Result<Output, Failure> {
    let (tool, request) = match action {
        Action::Call { tool, arguments } => (Some(*tool), tool_request(tool, arguments)),
        Action::Relay { method, params } => (None, relay_request(method, params)),
    };
    let deadline = Cell::new(Instant::now() + link.resource.timeout());
    let call = Call { server, link, client, peer, tool, request, deadline };
    let (mut rounds, mut alarm) = (pin!(call.rounds()), pin!(tokio::time::sleep_until(call.deadline.get())));
    std::future::poll_fn(|context| {
        if let Poll::Ready(result) = rounds.poll_unpin(context) {
            return Poll::Ready(result);
        }
        if alarm.deadline() != call.deadline.get() {
            alarm.as_mut().reset(call.deadline.get());
        }
        alarm.poll_unpin(context).map(|()| Err(link.timed_out()))
    })
    .await
}

fn tool_request(tool: &Tool, arguments: &Object) -> Request {
    let Operation::Mcp(operation) = &tool.definition.operation else {
        unreachable!("only an MCP server's tools are forwarded to one")
    };
    let own_name = |name| operation.renamed.get(name).unwrap_or(name);
    let params = Writer::object(0).text("name", &operation.name).open("arguments");
    let params = arguments.iter().fold(params, |params, (name, value)| params.value(own_name(name), value));
    let mut request = Request::new("tools/call", params.finish());
    request.repeat_in_header(NAME, &operation.name);
    // From the final arguments, so that a header cannot say what the body no longer does.
    for mirror in headers::mirrors(tool) {
        if let (Ok(header), Some(value)) = (HeaderName::try_from(&mirror.header), mirror.value(arguments)) {
            request.repeat_in_header(header, &value);
        }
    }
    request
}

fn relay_request(method: &'static str, params: &Object) -> Request {
    let mut request = Request::new(method, Value::Object(params.clone()).to_string());
    if let Some(name) = headers::named_by(method).and_then(|key| params.get(key)?.as_str()) {
        request.repeat_in_header(NAME, name);
    }
    request
}

impl Call<'_> {
    fn allow(&self, time: Duration) {
        self.deadline.set(Instant::now() + time);
    }

    async fn rounds(&self) -> Result<Output, Failure> {
        if let Some(ticket) = self.peer.round.state.as_deref().filter(|state| parking::is_ticket(state)) {
            return Box::pin(self.resume(ticket)).await;
        }
        let mut round = Cow::Borrowed(&self.peer.round);
        for number in 0..MAX_ROUNDS {
            let attempt = async |connection| self.attempt(connection, &round).await;
            let answer = self.server.using(self.link, self.client, attempt).await;
            match answer.map_err(|failure| if number == 0 { failure } else { failure.amid_the_call() })? {
                Output::Result { json, outcome: Outcome::InputRequired }
                    if self.peer.era != Some(Era::Modern) =>
                {
                    round = Cow::Owned(Box::pin(self.collect_answers(&json)).await?);
                }
                output => return Ok(output),
            }
        }
        Err(Failure::upstream(format!(
            "{} still had questions after {MAX_ROUNDS} rounds.",
            self.link.resource.name
        )))
    }

    async fn attempt(&self, connection: Arc<Connection>, round: &Round) -> Result<Output, Fault> {
        if connection.era == Era::Legacy {
            self.check_links_were_accepted(round)?;
            if let Some(level) = self.peer.log_level {
                Box::pin(connection.set_log_level(self.link, level)).await?;
            }
        }
        self.follow(Exchange::start(connection, self.link, &self.request, Some((self.peer, round))).await?)
            .await
    }

    /// A legacy server that wanted links opened gets no answers, and would only ask again.
    fn check_links_were_accepted(&self, round: &Round) -> Result<(), Failure> {
        if round.answers.iter().flat_map(Object::values).all(|answer| answer["action"] == "accept") {
            return Ok(());
        }
        let name = &self.link.resource.name;
        Err(Failure::upstream(format!("{name} cannot go on, since the user did not open its link.")))
    }

    /// Reads an exchange to its end, or to a question that the client must come back with the answer to.
    async fn follow(&self, mut exchange: Exchange) -> Result<Output, Fault> {
        let mut answers = FuturesUnordered::new();
        loop {
            let text = tokio::select! {
                biased;
                text = exchange.next(self.link) => text?,
                Some(response) = answers.next() => {
                    Box::pin(exchange.connection.line.offer(response)).await;
                    if answers.is_empty() {
                        self.allow(self.link.resource.timeout());
                    }
                    continue;
                }
            };
            let Ok(message) = Message::parse(&text) else { continue };
            if message.is_response() {
                exchange.finish();
                return Ok(self.conclude(&message)?);
            }
            let Some(id) = message.id else {
                if !self.server.herald(self.client).hear(&message) {
                    self.peer.tell(self.link, &message).await;
                }
                continue;
            };
            let offered = exchange.connection.offered(self.peer.capabilities);
            if !offered.can_answer(&message.method, &message.params) || answers.len() >= MAX_OPEN_QUESTIONS {
                Box::pin(exchange.connection.line.answer_alone(id, &message.method)).await;
            } else if self.peer.era == Some(Era::Modern) {
                return Ok(self.park(exchange, id, &message)?);
            } else {
                self.allow(ANSWER_PATIENCE);
                let (answer, id) =
                    (self.peer.ask(self.link, &message.method, &message.params).await, id.to_owned());
                answers.push(answer.map(move |answer| {
                    answer.unwrap_or_else(|_| Line::unanswerable()).to_response(id.get())
                }));
            }
        }
    }

    /// Puts a modern server's questions to a client that is not modern, one after another.
    async fn collect_answers(&self, result: &str) -> Result<Round, Failure> {
        let result = Members::parse(result).unwrap_or_default();
        let mut answers = Object::new();
        for (key, question) in result.object("inputRequests").iter() {
            let question = Members::parse(question).unwrap_or_default();
            let method = question.text("method").unwrap_or_default();
            self.allow(ANSWER_PATIENCE);
            let answer = match self.peer.ask(self.link, &method, &question.object("params")).await.await {
                Ok(Answer::Result(answer)) => serde_json::from_str(&answer).ok(),
                _ => None,
            };
            let name = &self.link.resource.name;
            let unanswered = || {
                Failure::upstream(format!(
                    "{name} needs an answer to {method:.100}, and the client gave none."
                ))
            };
            answers.insert(key.to_owned(), answer.ok_or_else(unanswered)?);
            self.allow(self.link.resource.timeout());
        }
        if answers.is_empty() {
            tokio::time::sleep(ROUND_PAUSE).await;
        }
        let answers = Some(answers).filter(|answers| !answers.is_empty());
        Ok(Round { answers, state: result.text("requestState").map(Into::into) })
    }
}
