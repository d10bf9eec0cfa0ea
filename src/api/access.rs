//! "Who can call this?" and "What can this user call?", answered by the access stage itself.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entries::InTenant;
use super::paging::{List, Paged};
use super::route::{Context, Route};
use super::tool_search::{ToolFilter, ToolSummary};
use super::tools;
use crate::activity::{Decision, Stage, Verdict, Via};
use crate::catalog::operation::Operation;
use crate::catalog::{Resource, Status, Tool};
use crate::error::Result;
use crate::gateway::Shelf;
use crate::identity::Permission::{RunWorkflowInstance, UseChat, UseMcpServer, ViewCatalog, ViewUsers};
use crate::identity::management::visible_user;
use crate::identity::users::{self, User};
use crate::identity::{Caller, Principal};
use crate::store::tenants;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/tools/{id}/callers", "listToolCallers", ViewUsers, callers).summary(
            "Lists Toolgate's own users, each with whether they may call a tool, and why not. No hook is run.",
        ),
        Route::new("GET /api/users/{id}/tool-access", "listUserToolAccess", ViewUsers, tool_access).summary(
            "Lists tools, each with whether a user may call it, and why not. Their `list_tools` hooks are run.",
        ),
    ]
}

/// What `user` would be offered if this request were theirs. None if they are disabled.
async fn shelf_of(context: &Context, user: &User, toolset: Option<&str>) -> Result<Option<Shelf>> {
    let directory = context.app.identity.directory.current().await?;
    let Some(principal) = directory.principal_of(&user.id) else { return Ok(None) };
    let caller = Caller { principal, via: Via::Mcp, client_name: None, ..context.caller()?.clone() };
    context.app.gateway.shelf(caller, toolset).await.map(Some)
}

/// The access stage knows only what is Active, so the rest is explained here.
fn decide(shelf: Option<&Shelf>, (resource, tool): &(Arc<Resource>, Arc<Tool>)) -> Decision {
    let reason = match shelf {
        None => "The user is disabled.",
        Some(_) if resource.status != Status::Active => "Its resource is Inactive.",
        Some(_) if tool.status != Status::Active => "The tool is disabled.",
        Some(shelf) => match shelf.access_to(&tool.name) {
            Decision { verdict: Verdict::Allow, .. } if !has_a_way_to_call(&shelf.caller.principal, tool) => {
                "The user may not connect a client, chat or run workflows."
            }
            decision => return decision,
        },
    };
    Decision { reason: Some(reason.into()), ..Decision::new(Stage::Access, Verdict::Deny) }
}

/// The console can try any tool but a workflow's.
fn has_a_way_to_call(user: &Principal, tool: &Tool) -> bool {
    let can_try = user.can(ViewCatalog) && !matches!(tool.definition.operation, Operation::Workflow(_));
    can_try || [UseMcpServer, UseChat, RunWorkflowInstance].into_iter().any(|way| user.can(way))
}

#[derive(Serialize, JsonSchema)]
struct ToolCaller {
    user: User,
    decision: Decision,
}

async fn callers(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<ToolCaller>> {
    context.caller()?.principal.require(ViewCatalog)?;
    let (tool, author) = (tools::named(&context).await?, context.author()?);
    let owner = Some(tool.0.tenant.as_str()).filter(|owner| *owner != tenants::SHARED);
    let tenant = author.tenant(owner.or(filter.tenant.as_deref()))?.to_owned();
    let users = context.app.store.read(move |db| users::of_tenant(db, &tenant)).await?;
    let List { items: users, next_cursor } = page.of(users.into_iter(), |user| (&user.name, &user.id))?;
    let mut items = Vec::new();
    for user in users {
        let decision = decide(shelf_of(&context, &user, None).await?.as_ref(), &tool);
        items.push(ToolCaller { user, decision });
    }
    Ok(List { items, next_cursor })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AccessFilter {
    /// Only the tools that they may call, or only the others.
    allowed: Option<bool>,
    /// Words that must each be in the tool's name, description or path.
    q: Option<String>,
    /// As at `/mcp/<toolset>`.
    toolset: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ToolAccess {
    tool: ToolSummary,
    decision: Decision,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct UserToolAccess {
    #[serde(flatten)]
    page: List<ToolAccess>,
    /// On all pages, whatever `allowed` says.
    allowed_count: usize,
    refused_count: usize,
}

async fn tool_access(context: Context, Paged(filter, page): Paged<AccessFilter>) -> Result<UserToolAccess> {
    let (app, asker, id) = (&context.app, context.caller()?.principal.clone(), context.id.clone());
    asker.require(ViewCatalog)?;
    let user = app.store.read(move |db| visible_user(db, &asker, &id)).await?;
    let shelf = shelf_of(&context, &user, filter.toolset.as_deref()).await?;
    if let Some(shelf) = &shelf {
        app.gateway.curate(shelf).await;
    }
    let snapshot = app.catalog.current().await?;
    let view = snapshot.view(&user.tenant);
    let of_workflows = snapshot.workflow_tools.iter().filter(|(_, tool)| view.tool(&tool.name).is_some());
    let wanted = ToolFilter { tenant: Some(user.tenant), q: filter.q, ..ToolFilter::default() };
    let mut tools = wanted.apply(snapshot.tools.iter().chain(of_workflows), &context.author()?)?;
    tools.sort_by_key(|(_, tool)| (&tool.name, &tool.id));
    let mut decided: Vec<_> = tools.into_iter().map(|tool| (tool, decide(shelf.as_ref(), tool))).collect();
    let is_allowed = |decision: &Decision| decision.verdict == Verdict::Allow;
    let allowed_count = decided.iter().filter(|(_, decision)| is_allowed(decision)).count();
    let refused_count = decided.len() - allowed_count;
    decided.retain(|(_, decision)| filter.allowed.is_none_or(|allowed| allowed == is_allowed(decision)));
    let page = page
        .of(decided.into_iter(), |((_, tool), _)| (&tool.name, &tool.id))?
        .map(|(tool, decision)| ToolAccess { tool: ToolSummary::of(tool), decision });
    Ok(UserToolAccess { page, allowed_count, refused_count })
}
