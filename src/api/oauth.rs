//! The authorization server's clients, consents, dynamic registrations and signing keys.

use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::{self, InTenant, Served};
use super::input::Body;
use super::paging::{List, NoFilter, Paged};
use super::route::Access::{Admin, InstanceAdmin, SignedIn};
use super::route::{Context, Deleted, Route};
use crate::app::App;
use crate::error::Result;
use crate::identity::Permission::{ManageUsers, ViewUsers};
use crate::identity::oauth::OAuthClient;
use crate::identity::oauth::consents::{self, Consent};
use crate::identity::oauth::registrations::{self, Registration};
use crate::identity::signing::SigningKey;
use crate::sources::platform::Exposure;
use crate::store::{Cached, Load};

const REGISTRATIONS_PER_PAGE: usize = 100;

pub(super) fn routes() -> Vec<Route> {
    let own = [
        Route::new("GET /api/me/consents", "listMyConsents", SignedIn, mine)
            .summary("Lists the OAuth clients that the caller has allowed."),
        Route::new("DELETE /api/me/consents/{id}", "withdrawMyConsent", SignedIn, withdraw_mine)
            .summary("Withdraws one of the caller's consents, and ends its tokens."),
        Route::new("GET /api/consents", "listConsents", ViewUsers, list)
            .summary("Lists which of a tenant's users have allowed which OAuth clients."),
        Route::new("DELETE /api/consents/{id}", "withdrawConsent", ManageUsers, withdraw)
            .summary("Withdraws a user's consent, and ends its tokens."),
        Route::new("GET /api/oauth-registrations", "listOauthRegistrations", InstanceAdmin, registered)
            .summary("Lists the OAuth clients that have registered themselves."),
        Route::new(
            "DELETE /api/oauth-registrations/{id}",
            "deleteOauthRegistration",
            InstanceAdmin,
            unregister,
        )
        .summary("Deletes a registration, with its consents and tokens."),
        Route::new("GET /api/signing-keys", "listSigningKeys", InstanceAdmin, keys)
            .summary("Lists the public keys that Toolgate's tokens are verified with, newest first."),
        Route::new("POST /api/signing-keys/rotate", "rotateSigningKey", InstanceAdmin, rotate)
            .summary("Signs tokens with a new key from now on."),
    ];
    // Whoever controls a client can be any service account. As tools, these would let a client widen itself.
    let clients = entries::routes::<OAuthClient>(ViewUsers, [Admin; 3], Exposure::Never);
    own.map(|route| route.exposure(Exposure::OptIn)).into_iter().chain(clients).collect()
}

impl Served for OAuthClient {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }
}

fn sort_key(consent: &Consent) -> (&str, &str) {
    (&consent.client_name, &consent.id)
}

async fn mine(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Consent>> {
    page.of(context.app.oauth.consents_of(&context.caller()?.principal.id).await?.into_iter(), sort_key)
}

async fn list(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<Consent>> {
    let tenant = context.author()?.tenant(filter.tenant.as_deref())?.to_owned();
    page.of(context.app.store.read(move |db| consents::of_tenant(db, &tenant)).await?.into_iter(), sort_key)
}

async fn withdraw_mine(context: Context, (): ()) -> Result<Deleted> {
    let user_id = context.caller()?.principal.id.clone();
    let is_own = move |consent: &Consent| consent.user_id == user_id;
    context
        .app
        .identity
        .directory
        .change(move |db| consents::withdraw(db, &context.id, is_own).map(withdrawn))
        .await
}

async fn withdraw(context: Context, (): ()) -> Result<Deleted> {
    let principal = context.caller()?.principal.clone();
    context
        .app
        .identity
        .manage(principal, move |manager| manager.withdraw_consent(&context.id))
        .await
        .map(withdrawn)
}

fn withdrawn(consent: Consent) -> Deleted {
    Deleted::of_tenant(consent.client_name, consent.tenant)
}

async fn registered(
    context: Context,
    Paged(NoFilter {}, page): Paged<NoFilter>,
) -> Result<List<Registration>> {
    let (after, limit) = (page.after::<String>()?.unwrap_or_default(), page.limit_or(REGISTRATIONS_PER_PAGE));
    let found = context.app.store.read(move |db| registrations::page(db, &after, limit + 1)).await?;
    List::cut(found, limit, |registration| serde_json::to_vec(&registration.id))
}

async fn unregister(context: Context, (): ()) -> Result<Deleted> {
    context
        .app
        .identity
        .directory
        .change(move |db| registrations::delete(db, &context.id).map(Deleted::named))
        .await
}

async fn keys(context: Context, (): ()) -> Result<List<SigningKey>> {
    Ok(List { items: context.app.identity.signer.keys().await?, next_cursor: None })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rotation {
    /// Also ends the access tokens that earlier keys signed, as after a leak. Clients then refresh.
    #[serde(default)]
    revoke: bool,
}

async fn rotate(context: Context, Body(rotation): Body<Rotation>) -> Result<List<SigningKey>> {
    context.app.identity.signer.rotate(rotation.revoke).await?;
    // The directory remembers which tokens have been verified.
    context.app.identity.directory.change(|_| Ok(())).await?;
    keys(context, ()).await
}
