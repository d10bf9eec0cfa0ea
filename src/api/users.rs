//! Users and service accounts, their tokens, and invitations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entries::InTenant;
use super::input::Body;
use super::paging::{List, NoFilter, Paged};
use super::route::{Context, Deleted, Route};
use crate::error::Result;
use crate::identity::Permission::{ManageUsers, ViewUsers};
use crate::identity::accounts::links::{self, Issued, Link};
use crate::identity::management::{Manager, NewAccount, UserChange, visible_user};
use crate::identity::tokens::{self, IssuedToken, NewToken, Token};
use crate::identity::users::{self, User, UserKind};
use crate::sources::platform::Exposure::{Never, OptIn};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/users", "listUsers", ViewUsers, list)
            .summary("Lists people and service accounts, by name."),
        Route::new("GET /api/users/{id}", "getUser", ViewUsers, get).summary("Shows one user."),
        Route::new("PUT /api/users/{id}", "updateUser", ManageUsers, update)
            .summary("Changes a user's roles, or disables or enables them.")
            .exposure(OptIn),
        Route::new("DELETE /api/users/{id}", "deleteUser", ManageUsers, delete)
            .summary("Deletes a user, with their tokens and sessions.")
            .exposure(OptIn),
        Route::new("POST /api/users/{id}/recovery-link", "createRecoveryLink", ManageUsers, recovery_link)
            .summary("Makes a link at which a person chooses a new password. It also turns off their TOTP.")
            .creates()
            .exposure(Never),
        Route::new("POST /api/service-accounts", "createServiceAccount", ManageUsers, create_service_account)
            .summary("Creates a user that never signs in, and has tokens only.")
            .creates()
            .exposure(OptIn),
        Route::new("GET /api/users/{id}/tokens", "listUserTokens", ViewUsers, list_tokens)
            .summary("Lists a user's tokens that have not expired."),
        Route::new("POST /api/users/{id}/tokens", "createUserToken", ManageUsers, create_token)
            .summary("Makes a token for a service account.")
            .creates()
            .exposure(Never),
        Route::new("DELETE /api/tokens/{id}", "revokeToken", ManageUsers, revoke_token)
            .summary("Revokes a user's token.")
            .exposure(OptIn),
        Route::new("GET /api/invitations", "listInvitations", ViewUsers, list_invitations)
            .summary("Lists the invitations that are still open."),
        Route::new("POST /api/invitations", "createInvitation", ManageUsers, invite)
            .summary("Makes a link at which one person creates an account with these roles.")
            .creates()
            .exposure(Never),
        Route::new("DELETE /api/invitations/{id}", "withdrawInvitation", ManageUsers, withdraw_invitation)
            .summary("Withdraws an invitation.")
            .exposure(OptIn),
    ]
}

/// Runs `change` with the path's `{id}`.
async fn manage<T: Send + 'static>(
    context: &Context,
    change: impl FnOnce(&Manager<'_>, &str) -> Result<T> + Send + 'static,
) -> Result<T> {
    let id = context.id.clone();
    context
        .app
        .identity
        .manage(context.caller()?.principal.clone(), move |manager| change(manager, &id))
        .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UserFilter {
    /// For an instance admin: another tenant's.
    tenant: Option<String>,
    kind: Option<UserKind>,
}

async fn list(context: Context, Paged(filter, page): Paged<UserFilter>) -> Result<List<User>> {
    let tenant = context.author()?.tenant(filter.tenant.as_deref())?.to_owned();
    let all = context.app.store.read(move |db| users::of_tenant(db, &tenant)).await?.into_iter();
    page.of(all.filter(|user| filter.kind.is_none_or(|kind| kind == user.kind)), |user| {
        (&user.name, &user.id)
    })
}

async fn get(context: Context, (): ()) -> Result<User> {
    let principal = context.caller()?.principal.clone();
    context.app.store.read(move |db| visible_user(db, &principal, &context.id)).await
}

async fn update(context: Context, Body(change): Body<UserChange>) -> Result<User> {
    manage(&context, |manager, id| manager.change_user(id, change)).await
}

async fn delete(context: Context, (): ()) -> Result<Deleted> {
    let user = manage(&context, |manager, id| manager.delete_user(id)).await?;
    context.app.chats.delete_abandoned().await?;
    Ok(Deleted::of_tenant(user.name, user.tenant))
}

async fn create_service_account(context: Context, Body(new): Body<NewAccount>) -> Result<User> {
    manage(&context, |manager, _| manager.create_service_account(new)).await
}

async fn list_tokens(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Token>> {
    let principal = context.caller()?.principal.clone();
    let read =
        context.app.store.read(move |db| tokens::of_user(db, &visible_user(db, &principal, &context.id)?.id));
    page.of(read.await?.into_iter(), |token| (&token.name, &token.id))
}

async fn create_token(context: Context, Body(new): Body<NewToken>) -> Result<IssuedToken> {
    manage(&context, |manager, id| manager.issue_token(id, new)).await
}

async fn revoke_token(context: Context, (): ()) -> Result<Deleted> {
    manage(&context, |manager, id| manager.revoke_token(id)).await.map(Deleted::named)
}

#[derive(Serialize, JsonSchema)]
struct IssuedLink {
    #[serde(flatten)]
    link: Link,
    /// Shown only now. Pass it on yourself: Toolgate sends no mail.
    url: String,
}

impl IssuedLink {
    fn new(context: &Context, issued: Issued) -> Self {
        Self { url: issued.url(context.app.site.url()), link: issued.link }
    }
}

async fn recovery_link(context: Context, (): ()) -> Result<IssuedLink> {
    Ok(IssuedLink::new(&context, manage(&context, |manager, id| manager.recovery_link(id)).await?))
}

async fn invite(context: Context, Body(new): Body<NewAccount>) -> Result<IssuedLink> {
    Ok(IssuedLink::new(&context, manage(&context, |manager, _| manager.invite(new)).await?))
}

async fn list_invitations(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<Link>> {
    let tenant = context.author()?.tenant(filter.tenant.as_deref())?.to_owned();
    let all = context.app.store.read(move |db| links::invitations(db, &tenant)).await?;
    page.of(all.into_iter(), |link| (&link.name, &link.id))
}

async fn withdraw_invitation(context: Context, (): ()) -> Result<Deleted> {
    let link = manage(&context, |manager, id| manager.withdraw_invitation(id)).await?;
    Ok(Deleted::of_tenant(link.name, link.tenant))
}
