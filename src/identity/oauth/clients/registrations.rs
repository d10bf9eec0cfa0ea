//! Dynamic client registration (RFC 7591), which is open to strangers.
//!
//! A registration that someone has consented to is never evicted. The others share a fixed amount of room, and
//! when it is full, the network that holds the most of it loses its oldest.

use std::net::IpAddr;
use std::time::Duration;

use heck::ToKebabCase;
use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::metadata::AuthMethod;
use super::{Client, Metadata};
use crate::activity::{Activity, Via};
use crate::error::{Error, Result};
use crate::identity::accounts::throttle::network;
use crate::identity::oauth::{AuthorizationServer, Code, Refusal};
use crate::store::{Db, Json, Secret, random_bytes, sha256, tenants};
use crate::time::Timestamp;

const MAX_STORED_BYTES: usize = 8 * 1024;
const MAX_PER_NETWORK_AND_MINUTE: i64 = 60;
const MAX_SLUG_CHARS: usize = 24;
const UNUSED: &str = "oauth_registrations WHERE id NOT IN (SELECT client_id FROM oauth_consents)";

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Registration {
    /// Its `client_id`.
    pub id: String,
    /// What it calls itself.
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub consents: i64,
    pub created_at: Timestamp,
}

enum Room {
    Free,
    Made,
    NotNow,
}

impl AuthorizationServer {
    /// Returns the registration response.
    pub async fn register(&self, mut metadata: Metadata, ip: Option<IpAddr>) -> Result<Value, Refusal> {
        metadata.token_endpoint_auth_method.get_or_insert(AuthMethod::SecretBasic);
        let mut answer = json!(metadata);
        let stored = answer.to_string();
        if stored.len() > MAX_STORED_BYTES {
            let problem = format!("A client's metadata has at most {MAX_STORED_BYTES} bytes.");
            return Err(Code::InvalidClientMetadata.because(problem));
        }
        let (id, now) = (client_id(metadata.client_name.as_deref()), Timestamp::now());
        let secret = metadata.uses_secret().then(Secret::random);
        let origin = ip.map(|ip| network(ip).to_string()).unwrap_or_default();
        let row = (id.clone(), stored, secret.as_ref().map(|it| sha256(it.expose())), origin, now);
        let capacity = self.settings.max_unused_registrations.get().into();
        let room = self.store().write(move |db| {
            let room = make_room(db, &row.3, capacity)?;
            if !matches!(room, Room::NotNow) {
                db.execute("INSERT INTO oauth_registrations VALUES (?, ?, ?, ?, ?)", row)?;
            }
            Ok(room)
        });
        match room.await? {
            Room::NotNow => {
                return Err(Code::TooManyRequests.because("Too many registrations. Wait a minute."));
            }
            // A flood must not fill the log either. A client that is real goes on record with its first consent.
            Room::Made => {}
            Room::Free => {
                let mut activity = Activity::unattended("registerClient", Via::OAuth, tenants::DEFAULT);
                (activity.client, activity.facts.ip) = (Some(id.clone()), ip);
                let details =
                    json!({ "clientName": metadata.client_name, "redirectUris": metadata.redirect_uris });
                self.record(activity, details).await?;
            }
        }
        answer["client_id"] = id.into();
        answer["client_id_issued_at"] = now.0.timestamp().into();
        answer["response_types"] = json!(["code"]);
        if let Some(secret) = secret {
            answer["client_secret"] = secret.expose().into();
            answer["client_secret_expires_at"] = 0.into();
        }
        Ok(answer)
    }
}

/// Such as `claude-code.3f9a…`, so that Activities are readable.
fn client_id(name: Option<&str>) -> String {
    let ascii: String =
        name.unwrap_or_default().chars().filter(char::is_ascii).take(MAX_SLUG_CHARS).collect();
    let slug = Some(ascii.to_kebab_case()).filter(|slug| !slug.is_empty());
    format!("{}.{}", slug.as_deref().unwrap_or("client"), hex::encode(random_bytes::<12>()))
}

fn make_room(db: &Db<'_>, network: &str, capacity: i64) -> Result<Room> {
    let a_minute_ago = Timestamp(Timestamp::now().0 - Duration::from_secs(60));
    let recent = format!("SELECT count(*) FROM {UNUSED} AND network = ? AND created_at > ?");
    if db.query_row(&recent, (network, a_minute_ago), |row| row.get::<_, i64>(0))?
        >= MAX_PER_NETWORK_AND_MINUTE
    {
        return Ok(Room::NotNow);
    }
    if db.query_row(&format!("SELECT count(*) FROM {UNUSED}"), [], |row| row.get::<_, i64>(0))? < capacity {
        return Ok(Room::Free);
    }
    // Beside min(), SQLite gives the other columns of the row that has the minimum.
    let victim = format!(
        "SELECT id, min(created_at) AS oldest FROM {UNUSED} GROUP BY network ORDER BY count(*) DESC, oldest"
    );
    db.execute(
        &format!("DELETE FROM oauth_registrations WHERE id = (SELECT id FROM ({victim} LIMIT 1))"),
        [],
    )?;
    Ok(Room::Made)
}

pub(super) fn client(db: &Db<'_>, id: &str) -> Result<Option<Client>> {
    let mut statement =
        db.prepare_cached("SELECT metadata, secret_digest FROM oauth_registrations WHERE id = ?")?;
    let row: Option<(Json<Metadata>, _)> = statement.query_row([id], |row| row.try_into()).optional()?;
    Ok(row.map(|(Json(metadata), secret_digest)| metadata.client(id, secret_digest)))
}

/// Up to `limit` after the id `after`.
pub fn page(db: &Db<'_>, after: &str, limit: usize) -> Result<Vec<Registration>> {
    let mut statement = db.prepare_cached(
        "SELECT id, metadata, (SELECT count(*) FROM oauth_consents WHERE client_id = oauth_registrations.id), created_at
         FROM oauth_registrations WHERE id > ? ORDER BY id LIMIT ?",
    )?;
    let from_row = |row: &rusqlite::Row<'_>| {
        let (id, Json::<Metadata>(metadata), consents, created_at): (String, _, _, _) = row.try_into()?;
        let Client { id, name, redirect_uris, .. } = metadata.client(&id, None);
        Ok(Registration { id, name, redirect_uris, consents, created_at })
    };
    statement.query_and_then((after, limit as i64), from_row)?.collect()
}

/// Its consents and tokens end with it, so this is a change of the directory. Returns its name.
pub fn delete(db: &Db<'_>, id: &str) -> Result<String> {
    let delete = "DELETE FROM oauth_registrations WHERE id = ? RETURNING metadata";
    let deleted = db.query_row(delete, [id], |row| row.get(0)).optional()?;
    let Json::<Metadata>(metadata) = deleted.ok_or_else(|| Error::not_found("registration"))?;
    db.execute("DELETE FROM oauth_consents WHERE client_id = ?", [id])?;
    Ok(metadata.client(id, None).name)
}

pub(in crate::identity::oauth) fn sweep(db: &Db<'_>, made_before: Timestamp) -> Result<()> {
    db.execute(&format!("DELETE FROM {UNUSED} AND created_at <= ?"), [made_before])?;
    Ok(())
}
