//! The three HTTP methods: who may come in, and how a body becomes messages.

use std::cell::Cell;
use std::rc::Rc;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use futures_util::future::join_all;
use rmcp::model::ErrorData;
use serde_json::value::RawValue;

use super::reply::{Reply, Response};
use super::request::{self, Visit};
use super::{listen, methods};
use crate::app::App;
use crate::gateway::Shelf;
use crate::identity::{Audience, Permission};
use crate::sources::mcp::wire::{Members, Message};
use crate::web::{AppData, Place, authenticate, departure, read_counted};

const MAX_BODY_BYTES: usize = 32 * 1024 * 1024;
const MAX_BATCH: usize = 100;
const MAX_BATCH_REPLY_BYTES: usize = 64 * 1024 * 1024;
const MAX_ID_BYTES: usize = 1024;

/// Checks the token, and finds what it may use at this path.
pub(super) async fn admit(app: &App, http: &HttpRequest) -> actix_web::Result<Shelf> {
    let caller = authenticate(app, http, Audience::Mcp).await?;
    caller.principal.require(Permission::UseMcpServer)?;
    Ok(app.gateway.shelf(caller, http.match_info().get("toolset")).await?)
}

pub(super) async fn post(
    app: AppData,
    http: HttpRequest,
    mut payload: web::Payload,
) -> actix_web::Result<HttpResponse> {
    let shelf = admit(&app, &http).await?;
    let place = Rc::new(app.load.admit(&shelf.caller.principal)?);
    let body = read_counted(&http, &mut payload, MAX_BODY_BYTES, |length| place.receive(length)).await?;
    let text = match str::from_utf8(&body) {
        Ok(text) => text.trim_start_matches('\u{feff}').trim_start(),
        Err(_) => return Ok(refuse(None, ErrorData::parse_error("The body is not UTF-8.", None)).into()),
    };
    let departure = departure(http.version(), &mut payload);
    let visit =
        Visit { may_stream: request::accepts_streams(&http), place: Some(place.clone()), app, http, shelf };
    let response = tokio::select! {
        biased;
        response = async {
            match text.starts_with('[') {
                true => Box::pin(batch(visit, &place, text)).await,
                false => Ok(single(visit, text).await),
            }
        } => response?,
        gone = departure => return Err(gone.into()),
    };
    Ok(match response {
        Response::Json(reply) => reply.into_response(|body| place.reply(body))?,
        other => other.into(),
    })
}

async fn single(visit: Visit, text: &str) -> Response {
    let message = match Message::parse(text) {
        Ok(message) => message,
        Err(error) => return unreadable(text, &error),
    };
    let id = message.id.filter(|id| is_id(id));
    let problem = match message.jsonrpc {
        Some(r#""2.0""#) if message.is_response() => return methods::take_answer(&visit, &message),
        Some(r#""2.0""#) if message.method.is_empty() => {
            "A message needs a `method`, a `result` or an `error`."
        }
        Some(r#""2.0""#) => match (message.id, id) {
            (None, _) => return methods::take_notification(&visit, &message),
            (_, Some(id)) => return methods::serve(visit, id, &message).await,
            (_, None) => {
                return refuse(
                    None,
                    ErrorData::invalid_request(
                        format!("An `id` is a string or an integer of at most {MAX_ID_BYTES} bytes."),
                        None,
                    ),
                );
            }
        },
        _ => r#"A message needs `"jsonrpc": "2.0"`."#,
    };
    refuse(id, ErrorData::invalid_request(problem, None))
}

fn is_id(id: &RawValue) -> bool {
    let id = id.get();
    id.len() <= MAX_ID_BYTES
        && (id.starts_with('"') || id.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()))
}

fn id_in(message: &str) -> Option<&RawValue> {
    Members::parse(message).ok()?.raw("id").filter(|id| is_id(id))
}

fn unreadable(text: &str, error: &serde_json::Error) -> Response {
    if !error.is_data() {
        return refuse(None, ErrorData::parse_error(format!("The body is not JSON: {error}."), None));
    }
    // The cause may quote the value, however long it is.
    let problem = format!("This is not a JSON-RPC message: {:.200}.", error.to_string());
    refuse(id_in(text), ErrorData::invalid_request(problem, None))
}

fn refuse(id: Option<&RawValue>, error: ErrorData) -> Response {
    Reply::error(StatusCode::BAD_REQUEST, id.map_or("null", RawValue::get), &error).into()
}

async fn batch(visit: Visit, place: &Place, text: &str) -> actix_web::Result<Response> {
    let messages: Vec<&RawValue> = match serde_json::from_str(text) {
        Ok(messages) => messages,
        Err(error) => return Ok(unreadable(text, &error)),
    };
    let is_object = |message: &&RawValue| message.get().starts_with('{');
    if !request::allows_batches(&visit.http) {
        let problem = "Send one message in each request. Only the revision 2025-03-26 has batches.";
        return Ok(refuse(None, ErrorData::invalid_request(problem, None)));
    }
    if !(1..=MAX_BATCH).contains(&messages.len()) || !messages.iter().all(is_object) {
        let problem = format!("A batch holds 1 to {MAX_BATCH} messages, each an object.");
        return Ok(refuse(None, ErrorData::invalid_request(problem, None)));
    }
    place.divide(messages.len())?;
    let (visit, room) = (Visit { may_stream: false, ..visit }, Cell::new(MAX_BATCH_REPLY_BYTES));
    let serve = async |message: &str| fit(&room, message, single(visit.clone(), message).await);
    let mut replies = Vec::new();
    for response in join_all(messages.iter().map(|message| serve(message.get()))).await {
        match response {
            Response::Json(reply) if reply.status == StatusCode::NOT_FOUND => return Ok(reply.into()),
            Response::Json(reply) => replies.push(reply.body),
            Response::Accepted | Response::Stream(_) => {}
        }
    }
    Ok(match replies.is_empty() {
        true => Response::Accepted,
        false => Reply::ok([&b"["[..], &replies.join(&b','), b"]"].concat()).into(),
    })
}

/// A batch's replies are held until the last is there, so one that finds no room is dropped at once.
fn fit(room: &Cell<usize>, message: &str, response: Response) -> Response {
    let Response::Json(reply) = &response else { return response };
    if let Some(left) = room.get().checked_sub(reply.body.len()) {
        room.set(left);
        return response;
    }
    let problem = format!(
        "The request was carried out, but the replies of a batch hold at most {} MiB, so its reply was dropped.",
        MAX_BATCH_REPLY_BYTES >> 20
    );
    refuse(id_in(message), ErrorData::internal_error(problem, None))
}

/// A legacy client's stream of notifications.
pub(super) async fn get(app: AppData, http: HttpRequest) -> actix_web::Result<HttpResponse> {
    let visit = Visit {
        shelf: admit(&app, &http).await?,
        may_stream: request::accepts_streams(&http),
        place: None,
        app,
        http,
    };
    Ok(match visit.session() {
        Ok(Some(session)) if visit.may_stream => listen::legacy(visit, session.id).into(),
        Ok(_) => only_post(),
        Err(refusal) => Response::from(refusal.reply("null")).into(),
    })
}

pub(super) async fn delete(app: AppData, http: HttpRequest) -> actix_web::Result<HttpResponse> {
    let visit = Visit { shelf: admit(&app, &http).await?, may_stream: false, place: None, app, http };
    Ok(match visit.session() {
        Ok(Some(session)) => {
            visit.app.mcp_clients.end(session.id);
            visit.app.sources.mcp.end_session(session.id);
            HttpResponse::Ok().finish()
        }
        Ok(None) => only_post(),
        Err(refusal) => Response::from(refusal.reply("null")).into(),
    })
}

/// Without a session there is nothing to stream or to end.
fn only_post() -> HttpResponse {
    HttpResponse::MethodNotAllowed().insert_header((header::ALLOW, "POST")).finish()
}
