//! The caller's own password, TOTP and tokens. None of this is ever offered as a tool.

use super::input::Body;
use super::paging::{List, NoFilter, Paged};
use super::route::Access::SignedIn;
use super::route::{Context, Deleted, Route};
use crate::error::Result;
use crate::identity::accounts::{
    Enrolment, PasswordChange, RecoveryCodes, TotpConfirmation, TotpRemoval, TotpStart,
};
use crate::identity::tokens::{self, IssuedToken, NewToken, Token};
use crate::identity::users::User;
use crate::sources::platform::Exposure;

pub(super) fn routes() -> Vec<Route> {
    let routes = [
        Route::new("GET /api/me/account", "getMyAccount", SignedIn, account)
            .summary("Shows the caller's account, and how they sign in."),
        Route::new("PUT /api/me/password", "changeMyPassword", SignedIn, change_password)
            .summary("Changes the caller's password, and ends their browser sessions."),
        Route::new("POST /api/me/totp", "startMyTotp", SignedIn, start_totp)
            .summary("Makes a key for an authenticator app. It counts once a code has confirmed it."),
        Route::new("POST /api/me/totp/confirm", "confirmMyTotp", SignedIn, confirm_totp)
            .summary("Turns on two-step sign-in, and gives the recovery codes."),
        Route::new("POST /api/me/totp/remove", "removeMyTotp", SignedIn, remove_totp)
            .summary("Turns off two-step sign-in."),
        Route::new("GET /api/me/tokens", "listMyTokens", SignedIn, list_tokens)
            .summary("Lists the caller's personal tokens that have not expired."),
        Route::new("POST /api/me/tokens", "createMyToken", SignedIn, create_token)
            .summary("Makes a personal token, which holds whatever the caller holds.")
            .creates(),
        Route::new("DELETE /api/me/tokens/{id}", "revokeMyToken", SignedIn, revoke_token)
            .summary("Revokes one of the caller's personal tokens."),
    ];
    routes.map(|route| route.exposure(Exposure::Never)).into()
}

async fn account(context: Context, (): ()) -> Result<User> {
    context.app.accounts.user(context.caller()?).await
}

async fn change_password(context: Context, Body(change): Body<PasswordChange>) -> Result<()> {
    context.app.accounts.change_password(context.caller()?, change, None).await
}

async fn start_totp(context: Context, Body(start): Body<TotpStart>) -> Result<Enrolment> {
    context.app.accounts.start_totp(context.caller()?, start).await
}

async fn confirm_totp(context: Context, Body(confirmation): Body<TotpConfirmation>) -> Result<RecoveryCodes> {
    context.app.accounts.confirm_totp(context.caller()?, confirmation).await
}

async fn remove_totp(context: Context, Body(removal): Body<TotpRemoval>) -> Result<()> {
    context.app.accounts.remove_totp(context.caller()?, removal).await
}

async fn list_tokens(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Token>> {
    let id = context.caller()?.principal.id.clone();
    let all = context.app.store.read(move |db| tokens::of_user(db, &id)).await?;
    page.of(all.into_iter(), |token| (&token.name, &token.id))
}

async fn create_token(context: Context, Body(new): Body<NewToken>) -> Result<IssuedToken> {
    let principal = context.caller()?.principal.clone();
    let id = principal.id.clone();
    context.app.identity.manage(principal, move |manager| manager.issue_token(&id, new)).await
}

async fn revoke_token(context: Context, (): ()) -> Result<Deleted> {
    let user_id = context.caller()?.principal.id.clone();
    context
        .app
        .identity
        .directory
        .change(move |db| tokens::revoke(db, &user_id, &context.id).map(Deleted::named))
        .await
}
