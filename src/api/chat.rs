//! `/api/conversations`: chats with assistants. None of it is a tool, and no Activity holds what was said.

use schemars::JsonSchema;
use serde::Deserialize;

use super::input::Body;
use super::paging::{List, NoFilter, Paged};
use super::reply::Events;
use super::route::{Context, Route};
use crate::error::Result;
use crate::identity::Permission::UseChat;
use crate::sources::platform::Exposure;
use crate::workflows::chat::{ChatAssistant, Conversation, Turn, TurnEvent};
use crate::workflows::runs::Resolve;

const CONVERSATIONS_PER_PAGE: usize = 100;
const MAX_TURNS_PER_PAGE: usize = 50;

pub(super) fn routes() -> Vec<Route> {
    let routes = [
        Route::new("GET /api/chat/assistants", "listChatAssistants", UseChat, assistants)
            .summary("Lists the assistants that the caller can chat with."),
        Route::new("GET /api/conversations", "listConversations", UseChat, list)
            .summary("Lists the caller's conversations, the last used first."),
        Route::new("POST /api/conversations", "createConversation", UseChat, create)
            .summary("Opens a conversation with an assistant.")
            .creates(),
        Route::new("GET /api/conversations/{id}", "getConversation", UseChat, get)
            .summary("Shows one of the caller's conversations."),
        Route::new("PUT /api/conversations/{id}", "renameConversation", UseChat, rename)
            .summary("Gives a conversation another title."),
        Route::new("DELETE /api/conversations/{id}", "deleteConversation", UseChat, delete)
            .summary("Deletes a conversation, with its turns and results."),
        Route::new("GET /api/conversations/{id}/turns", "listTurns", UseChat, turns)
            .summary("Lists a conversation's turns, newest first."),
        Route::new("POST /api/conversations/{id}/turns", "createTurn", UseChat, say)
            .summary("Sends a message. The turn goes on whether or not anyone follows it.")
            .creates(),
        Route::new("GET /api/conversations/{id}/events", "followConversation", UseChat, follow)
            .summary("Streams the newest turn, from where it stands until it ends."),
        Route::new("POST /api/conversations/{id}/cancel", "cancelTurn", UseChat, cancel)
            .summary("Stops the turn that is going."),
        Route::new("POST /api/conversations/{id}/resolve", "resolveTurn", UseChat, resolve)
            .summary("Retries, skips or fails a turn's call whose outcome is unknown."),
    ];
    routes.map(|route| route.exposure(Exposure::Never)).into()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewConversation {
    /// Its name or id.
    assistant: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewTitle {
    title: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewTurn {
    message: String,
}

async fn own(context: &Context) -> Result<Conversation> {
    context.app.chats.get(&context.caller()?.principal, &context.id).await
}

async fn assistants(context: Context, Paged(_, page): Paged<NoFilter>) -> Result<List<ChatAssistant>> {
    let all = context.app.chats.assistants(&context.caller()?.principal.tenant).await?;
    page.of(all.into_iter(), |assistant| (&assistant.name, &assistant.id))
}

async fn list(context: Context, Paged(_, page): Paged<NoFilter>) -> Result<List<Conversation>> {
    let limit = page.limit_or(CONVERSATIONS_PER_PAGE);
    let found = context.app.chats.list(&context.caller()?.principal, page.after()?, limit as u32 + 1).await?;
    List::cut(found, limit, |conversation| serde_json::to_vec(&conversation.updated_at))
}

async fn create(context: Context, Body(new): Body<NewConversation>) -> Result<Conversation> {
    context.app.chats.create(&context.caller()?.principal, &new.assistant).await
}

async fn get(context: Context, (): ()) -> Result<Conversation> {
    own(&context).await
}

async fn rename(context: Context, Body(new): Body<NewTitle>) -> Result<Conversation> {
    context.app.chats.rename(own(&context).await?, &new.title).await
}

async fn delete(context: Context, (): ()) -> Result<()> {
    context.app.chats.delete(own(&context).await?.id).await
}

async fn turns(context: Context, Paged(_, page): Paged<NoFilter>) -> Result<List<Turn>> {
    let limit = page.limit_or(MAX_TURNS_PER_PAGE).min(MAX_TURNS_PER_PAGE);
    let found = context.app.chats.turns(&own(&context).await?, page.after()?, limit + 1).await?;
    List::cut(found, limit, |turn| serde_json::to_vec(&turn.id))
}

async fn say(context: Context, Body(new): Body<NewTurn>) -> Result<Turn> {
    context.app.chats.say(context.caller()?, own(&context).await?, new.message).await
}

async fn follow(context: Context, (): ()) -> Result<Events<TurnEvent>> {
    Ok(Events::new(context.app.chats.follow(&own(&context).await?).await?))
}

async fn cancel(context: Context, (): ()) -> Result<Turn> {
    let (app, going) = (&context.app, context.app.chats.going(&own(&context).await?).await?);
    app.chats.view(&app.runs.cancel(&going.id).await?).await
}

async fn resolve(context: Context, Body(resolve): Body<Resolve>) -> Result<Turn> {
    let (app, going) = (&context.app, context.app.chats.going(&own(&context).await?).await?);
    app.chats.view(&app.runs.resolve(&going.id, &going.user, resolve).await?).await
}
