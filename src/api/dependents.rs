//! What depends on a thing, so that nobody deletes it unawares.

use std::collections::HashSet;
use std::sync::Arc;

use super::paging::List;
use super::route::{Context, Route};
use super::{resources, tools};
use crate::catalog::{ApprovalFlow, Dependent, Resource, Tool};
use crate::error::Result;
use crate::identity::Permission::{ViewCatalog, ViewUsers};
use crate::identity::federation::IdentityProvider;
use crate::identity::{Issuer, Role, users};
use crate::store::entries::{self, Entry, Stored};
use crate::store::{Db, tenants};
use crate::workflows::definition::{Assistant, Listed, Step};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/resources/{id}/dependents", "listResourceDependents", ViewCatalog, of_resource)
            .summary("Lists what selects or uses a resource's tools."),
        Route::new("GET /api/tools/{id}/dependents", "listToolDependents", ViewCatalog, of_tool)
            .summary("Lists what selects or uses a tool."),
        Route::new(
            "GET /api/approval-flows/{id}/dependents",
            "listApprovalFlowDependents",
            ViewCatalog,
            of_flow,
        )
        .summary("Lists the policies and workflows that name an approval flow."),
        Route::new("GET /api/roles/{id}/dependents", "listRoleDependents", ViewUsers, of_role)
            .summary("Lists who holds a role, and what gives it or asks for it."),
    ]
}

/// Other tenants may depend on what is shared, and only an instance admin learns of it.
fn visible(context: &Context, mut items: Vec<Dependent>) -> Result<List<Dependent>> {
    let author = context.author()?;
    items.retain(|dependent| author.sees(&dependent.tenant));
    Ok(List { items, next_cursor: None })
}

async fn entry<T: Entry>(context: &Context) -> Result<Stored<T>> {
    let (author, id) = (context.author()?, context.id.clone());
    context.app.store.read(move |db| entries::get(db, &author, &id)).await
}

async fn of_resource(context: Context, (): ()) -> Result<List<Dependent>> {
    let resource = resources::named(&context).await?;
    of_tools(&context, &resource, |_| true).await
}

async fn of_tool(context: Context, (): ()) -> Result<List<Dependent>> {
    let (resource, tool) = tools::named(&context).await?;
    of_tools(&context, &resource, |other| other.id == tool.id).await
}

/// Of those tools of `resource` that `is_meant` accepts.
async fn of_tools(
    context: &Context,
    resource: &Resource,
    is_meant: impl Fn(&Tool) -> bool,
) -> Result<List<Dependent>> {
    let snapshot = context.app.catalog.current().await?;
    let is_going = |owner: &Resource, tool: &Tool| owner.id == resource.id && is_meant(tool);
    let going = snapshot.tools.iter().filter(|(owner, tool)| is_going(owner, tool));
    let names: HashSet<&str> = going.map(|(_, tool)| tool.name.as_str()).collect();
    let calls_one = |step: &Step| step.tools.iter().any(|it| names.contains(it.tool.as_str()));
    let mut found = snapshot.selecting(is_going);
    found.extend(workflows(context, &resource.tenant, calls_one, "One of its steps calls it.").await?);
    let names = Vec::from_iter(names);
    let mut assistants = context.app.store.read(entries::all::<Assistant>).await?;
    assistants
        .retain(|it| resource.meets(&it.tenant) && it.tools.iter().any(|it| it.tool.matches_any(&names)));
    found.extend(assistants.iter().map(|assistant| Dependent::of(assistant, "It may call it in a chat.")));
    visible(context, found)
}

async fn of_flow(context: Context, (): ()) -> Result<List<Dependent>> {
    let flow = entry::<ApprovalFlow>(&context).await?;
    let notifies = |step: &Step| step.notify.as_ref() == Some(&flow.name);
    let mut found = context.app.catalog.current().await?.using_flow(&flow.id);
    found.extend(workflows(&context, &flow.tenant, notifies, "One of its steps notifies through it.").await?);
    visible(&context, found)
}

/// Those that can use what `owner` has, and whose draft or latest version has such a step.
async fn workflows(
    context: &Context,
    owner: &str,
    is_such: impl Fn(&Step) -> bool,
    reason: &'static str,
) -> Result<Vec<Dependent>> {
    let definitions = context.app.definitions.current().await?;
    let has_one = |listed: &&Arc<Listed>| {
        let published = listed.latest.iter().flat_map(|version| &version.workflow.steps);
        tenants::reaches(owner, &listed.entry.tenant)
            && listed.entry.steps.iter().chain(published).any(&is_such)
    };
    let mut found: Vec<_> =
        definitions.all_workflows().filter(has_one).map(|it| Dependent::of(&it.entry, reason)).collect();
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

async fn of_role(context: Context, (): ()) -> Result<List<Dependent>> {
    let role = entry::<Role>(&context).await?;
    let (name, shared) = (role.name.clone(), tenants::SHARED);
    let mut found = context.app.store.read(move |db| holding_or_giving(db, &name)).await?;
    if context.caller()?.principal.can(ViewCatalog) {
        found.extend(context.app.catalog.current().await?.naming_role(&role.name));
    }
    found.retain(|it| role.tenant == shared || it.tenant == shared || it.tenant == role.tenant);
    visible(&context, found)
}

/// In every tenant.
fn holding_or_giving(db: &Db<'_>, role: &String) -> Result<Vec<Dependent>> {
    const GIVES: &str = "It gives the role to people who come through it.";
    let holders = users::holding(db, role)?.into_iter().map(|user| Dependent {
        kind: "user",
        id: user.id,
        tenant: user.tenant,
        name: user.name,
        reason: "They hold the role.",
    });
    let (mut issuers, mut providers) = (entries::all::<Issuer>(db)?, entries::all::<IdentityProvider>(db)?);
    issuers.retain(|it| it.default_roles.iter().chain(it.role_map.roles()).any(|given| given == role));
    providers.retain(|it| it.default_roles.iter().chain(it.role_map.roles()).any(|given| given == role));
    Ok(holders
        .chain(issuers.iter().map(|issuer| Dependent::of(issuer, GIVES)))
        .chain(providers.iter().map(|provider| Dependent::of(provider, GIVES)))
        .collect())
}
