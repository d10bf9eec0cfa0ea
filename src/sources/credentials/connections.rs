//! People's own accounts at resources: their sealed tokens, and refreshing them.
//!
//! Whatever changes a connection holds its owner's turn, so a refresh token is never spent twice.

use std::sync::Arc;

use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::endpoint::{Grant, TokenEndpoint};
use super::request::account_holder;
use super::token::{LIFETIME, renew_at};
use super::{Credentials, Token};
use crate::catalog::Resource;
use crate::error::{Error, Result};
use crate::identity::Owner;
use crate::identity::signing::KeyPair;
use crate::sources::{Code, Failure};
use crate::store::Db;
use crate::time::Timestamp;

/// The errors that say that a refresh token will never work again. The last is GitHub's.
const ENDED: [&str; 3] = ["invalid_grant", "invalid_client", "bad_refresh_token"];

/// A resource at which each person uses their own account.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    pub resource_id: String,
    pub resource: String,
    /// Null while the caller has not connected an account.
    pub connected_at: Option<Timestamp>,
    /// Where the caller, and nobody else, can connect one.
    pub url: String,
    /// What stands for the caller in that link.
    pub pseudonym: String,
}

/// What is sealed.
#[derive(Serialize, Deserialize)]
pub(super) struct Account {
    endpoint: TokenEndpoint,
    access_token: String,
    refresh_token: Option<String>,
    /// None for a token that does not expire.
    renew_at: Option<Timestamp>,
    /// The DPoP key. It lasts as long as the connection, since a refresh token may be bound to it.
    key: Option<Vec<u8>>,
}

impl Account {
    pub fn new(endpoint: TokenEndpoint, grant: Grant, key: Option<&KeyPair>) -> Self {
        Self {
            endpoint,
            access_token: grant.access_token,
            refresh_token: grant.refresh_token,
            renew_at: grant.lifetime.map(renew_at),
            key: key.map(|key| key.pkcs8().to_vec()),
        }
    }

    fn key(&self) -> Result<Option<Arc<KeyPair>>> {
        self.key.as_deref().map(|key| KeyPair::from_pkcs8(key).map(Arc::new)).transpose()
    }

    fn token(&self) -> Result<Token> {
        Token::new(&self.access_token, self.renew_at.unwrap_or_else(|| renew_at(LIFETIME)), self.key()?)
    }
}

impl Credentials {
    pub async fn connection(&self, resource: &Resource, owner: &Owner) -> Result<Connection> {
        let row = Row::of(resource, owner);
        Ok(Connection {
            resource_id: resource.id.clone(),
            resource: resource.name.clone(),
            connected_at: self.store.read(move |db| row.select(db, "connected_at")).await?,
            url: self.connect_url(resource, owner),
            pseudonym: self.pseudonym(resource, owner),
        })
    }

    /// Of `resources`, those that are marked as of use, and those that are connected.
    pub async fn connections(
        &self,
        resources: impl Iterator<Item = (&Arc<Resource>, bool)>,
        owner: &Owner,
    ) -> Result<Vec<Connection>> {
        let mut connections = Vec::new();
        for (resource, is_of_use) in resources {
            let connection = self.connection(resource, owner).await?;
            connections.extend(Some(connection).filter(|found| is_of_use || found.connected_at.is_some()));
        }
        Ok(connections)
    }

    /// False for a user who is disabled or gone. Toolgate cannot tell that of an outside issuer's subject.
    pub(in crate::sources) async fn is_active(&self, owner: &Owner) -> Result<bool> {
        let directory = self.identity.directory.current().await?;
        Ok(owner.outside_issuer().is_some() || directory.principal_of(&owner.id).is_some())
    }

    /// The caller holds the owner's turn.
    pub(super) async fn account_token(
        &self,
        resource: &Resource,
        owner: Option<&Owner>,
        refused: Option<&Token>,
    ) -> Result<Token, Failure> {
        let name = &resource.name;
        let Some(owner) = owner else {
            let problem = format!("{name} is read through an admin's own account.");
            let advice = format!("Connect yours at {}/account, then import its tools.", self.site_url);
            return Err(Failure::new(Code::ConnectionRequired, format!("{problem} {advice}")));
        };
        let required = |problem: String| self.connection_required(resource, owner, &problem);
        let row = Row::of(resource, owner);
        let account =
            self.load(&row).await?.ok_or_else(|| required(format!("{name} uses your own account.")))?;
        let token = account.token()?;
        if token.is_fresh() && !refused.is_some_and(|refused| token.is(refused)) {
            return Ok(token);
        }
        // Without a refresh token the connection stays, as some APIs answer 401 for single operations only.
        let ended = || required(format!("{name} did not accept your connection."));
        let (refresh_token, key) = (account.refresh_token.as_deref().ok_or_else(ended)?, account.key()?);
        let grant = [("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
        match self.ask_for_token(resource, &account.endpoint, &grant, key.as_ref()).await {
            Ok(grant) => {
                let mut renewed = Account::new(account.endpoint, grant, key.as_deref());
                renewed.refresh_token = renewed.refresh_token.or(account.refresh_token);
                Ok(self.store.write(move |db| row.update(db, &renewed).map(|()| renewed)).await?.token()?)
            }
            // A configured client's secret can be put right, and its connections then work again.
            Err(refusal) if refusal.code == "invalid_client" && resource.client_id.is_some() => {
                Err(refusal.into())
            }
            Err(refusal) if ENDED.contains(&refusal.code.as_str()) => {
                if refusal.code == "invalid_client" {
                    self.forget_client(resource, &account.endpoint.client).await?;
                }
                self.store.write(move |db| row.delete(db)).await?;
                Err(ended())
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    pub(super) async fn save_account(
        &self,
        resource: &Resource,
        owner: &Owner,
        account: Account,
    ) -> Result<()> {
        let row = Row::of(resource, owner);
        self.change(resource, owner, move |db| row.insert(db, &account)).await
    }

    /// Forgets the tokens, and asks their server to revoke them if it has a way to.
    pub async fn disconnect(&self, resource: &Resource, owner: &Owner) -> Result<()> {
        let row = Row::of(resource, owner);
        let take = move |db: &Db<'_>| row.load(db).and_then(|account| row.delete(db).map(|()| account));
        let account =
            self.change(resource, owner, take).await?.ok_or_else(|| Error::not_found("connection"))?;
        if let Some(url) = &account.endpoint.revocation_url {
            let token = account.refresh_token.as_ref().unwrap_or(&account.access_token);
            if let Err(error) =
                self.ask(resource, account.endpoint.post(resource, url, &[("token", token)])).await
            {
                tracing::warn!("The tokens of a disconnected account were not revoked. {error}");
            }
        }
        Ok(())
    }

    /// For a throwaway copy of the database, where a refresh would spend the original's refresh token.
    pub async fn forget_connections(&self) -> Result<()> {
        self.store.write(|db| Ok(db.execute_batch("DELETE FROM connections")?)).await
    }

    async fn load(&self, row: &Row) -> Result<Option<Account>> {
        let row = row.clone();
        self.store.read(move |db| row.load(db)).await
    }

    /// Makes a change in the owner's turn. No token from before it is used afterwards.
    async fn change<T: Send + 'static>(
        &self,
        resource: &Resource,
        owner: &Owner,
        change: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let holder = account_holder(resource, owner);
        let turn = self.turns.wait(&holder).await;
        self.tokens.retain(|key, _| key.holder != holder);
        // The writer keeps the turn, in case the request is gone by then.
        Ok(self.store.write(move |db| Ok((change(db)?, turn))).await?.0)
    }
}

/// One person's row for one resource. Under other terms, such as a new origin, it is not found.
#[derive(Clone)]
struct Row {
    resource_id: String,
    owner: Owner,
    terms: String,
}

impl Row {
    const IS_THIS: &str = "resource_id = ?1 AND tenant = ?2 AND owner = ?3 AND terms = ?4";

    fn of(resource: &Resource, owner: &Owner) -> Self {
        Self { resource_id: resource.id.clone(), owner: owner.clone(), terms: resource.connection_terms() }
    }

    fn key(&self) -> [&String; 4] {
        [&self.resource_id, &self.owner.tenant, &self.owner.id, &self.terms]
    }

    fn select<T: rusqlite::types::FromSql>(&self, db: &Db<'_>, column: &str) -> Result<Option<T>> {
        let mut statement =
            db.prepare_cached(&format!("SELECT {column} FROM connections WHERE {}", Self::IS_THIS))?;
        Ok(statement.query_row(self.key(), |row| row.get(0)).optional()?)
    }

    fn load(&self, db: &Db<'_>) -> Result<Option<Account>> {
        let Some(sealed) = self.select::<Vec<u8>>(db, "sealed")? else { return Ok(None) };
        Ok(serde_json::from_slice(&db.sealer.unseal(&json!(self.key()).to_string(), &sealed)?)?)
    }

    fn seal(&self, db: &Db<'_>, account: &Account) -> Result<Vec<u8>> {
        Ok(db.sealer.seal(&json!(self.key()).to_string(), &serde_json::to_vec(account)?)?)
    }

    fn insert(&self, db: &Db<'_>, account: &Account) -> Result<()> {
        let [resource_id, tenant, owner, terms] = self.key();
        let values = (resource_id, tenant, owner, terms, self.seal(db, account)?, Timestamp::now());
        db.execute("INSERT OR REPLACE INTO connections VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    fn update(&self, db: &Db<'_>, account: &Account) -> Result<()> {
        let [resource_id, tenant, owner, terms] = self.key();
        let update = format!("UPDATE connections SET sealed = ?5 WHERE {}", Self::IS_THIS);
        db.execute(&update, (resource_id, tenant, owner, terms, self.seal(db, account)?))?;
        Ok(())
    }

    fn delete(&self, db: &Db<'_>) -> Result<()> {
        db.execute(&format!("DELETE FROM connections WHERE {}", Self::IS_THIS), self.key())?;
        Ok(())
    }
}
