//! Conversations. Someone else's is reported exactly as one that does not exist, to an admin too.

use rusqlite::Params;
use schemars::JsonSchema;
use serde::Serialize;

use super::Chats;
use crate::error::{Error, Result};
use crate::identity::Principal;
use crate::store::{Db, new_id};
use crate::time::Timestamp;
use crate::workflows::results;

const MAX_PER_USER: u32 = 10_000;
const MAX_TITLE_CHARS: usize = 200;
/// Of its first message.
const DEFAULT_TITLE_CHARS: usize = 60;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    pub id: String,
    /// Empty until its first message.
    pub title: String,
    /// The name of its assistant.
    pub assistant: String,
    pub assistant_id: String,
    pub created_at: Timestamp,
    /// When its last turn started.
    pub updated_at: Timestamp,
}

impl Chats {
    pub async fn create(&self, who: &Principal, assistant: &str) -> Result<Conversation> {
        let definitions = self.definitions().await?;
        let found = definitions.assistants(&who.tenant).find(|it| it.name == assistant || it.id == assistant);
        let unknown = || Error::field("assistant", format!("There is no assistant \"{assistant:.200}\"."));
        let row = (
            new_id(),
            who.tenant.clone(),
            who.id.clone(),
            found.ok_or_else(unknown)?.id.clone(),
            Timestamp::now(),
        );
        let id = row.0.clone();
        let insert = move |db: &Db<'_>| {
            let count = "SELECT count(*) FROM conversations WHERE tenant = ? AND user_id = ?";
            if db.query_row(count, (&row.1, &row.2), |row| row.get::<_, u32>(0))? >= MAX_PER_USER {
                return Err(Error::Conflict(format!("You have {MAX_PER_USER} conversations. Delete some.")));
            }
            Ok(db.execute("INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, NULL, ?5, ?5)", row)?)
        };
        self.store().write(insert).await?;
        self.get(who, &id).await
    }

    pub async fn get(&self, who: &Principal, id: &str) -> Result<Conversation> {
        let params = (who.tenant.clone(), who.id.clone(), id.to_owned());
        let mut found = self.store().read(move |db| select(db, "c.id = ?", params)).await?;
        found.pop().ok_or_else(|| Error::not_found("conversation"))
    }

    /// Those that were last used before `before`, the latest first.
    pub async fn list(
        &self,
        who: &Principal,
        before: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<Conversation>> {
        let params = (who.tenant.clone(), who.id.clone(), before, limit);
        let condition = "(?3 IS NULL OR c.updated_at < ?3) ORDER BY c.updated_at DESC LIMIT ?4";
        self.store().read(move |db| select(db, condition, params)).await
    }

    pub async fn rename(&self, conversation: Conversation, title: &str) -> Result<Conversation> {
        let title = on_one_line(title);
        if !(1..=MAX_TITLE_CHARS).contains(&title.chars().count()) {
            return Err(Error::field("title", format!("A title has 1 to {MAX_TITLE_CHARS} characters.")));
        }
        self.save(Conversation { title, ..conversation }).await
    }

    /// Notes a new message, the first of which gives it a title.
    pub(super) async fn touch(&self, mut conversation: Conversation, message: &str) -> Result<()> {
        if conversation.title.is_empty() {
            conversation.title = on_one_line(&format!("{message:.DEFAULT_TITLE_CHARS$}"));
        }
        self.save(Conversation { updated_at: Timestamp::now(), ..conversation }).await.map(drop)
    }

    async fn save(&self, conversation: Conversation) -> Result<Conversation> {
        let update = move |db: &Db<'_>| {
            let Conversation { id, title, updated_at, .. } = &conversation;
            let params = (db.sealer.seal(id, title.as_bytes())?, updated_at, id);
            db.execute("UPDATE conversations SET title = ?, updated_at = ? WHERE id = ?", params)?;
            Ok(conversation)
        };
        self.store().write(update).await
    }

    /// Deletes the conversations of the users who have been deleted.
    pub async fn delete_abandoned(&self) -> Result<()> {
        let abandoned = self.store().read(|db| {
            let mut select = db.prepare_cached("SELECT id FROM conversations WHERE user_id = ''")?;
            Ok(select.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?)
        });
        for id in abandoned.await? {
            self.delete(id).await?;
        }
        Ok(())
    }

    /// Its runs go first, so that a crash leaves none that nobody can delete.
    pub async fn delete(&self, id: String) -> Result<()> {
        self.runs.forget_conversation(&id).await?;
        let delete = move |db: &Db<'_>| {
            db.execute("DELETE FROM conversations WHERE id = ?", [&id])?;
            results::forget(db, &id)
        };
        self.store().write(delete).await
    }
}

/// The first two parameters are the tenant and the user.
fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Conversation>> {
    let query = format!(
        "SELECT c.id, c.title, e.name, e.id, c.created_at, c.updated_at
         FROM conversations AS c JOIN entries AS e ON e.id = c.assistant_id
         WHERE c.tenant = ? AND c.user_id = ? AND {condition}"
    );
    let read = |row: &rusqlite::Row<'_>| {
        let (id, title, assistant, assistant_id, created_at, updated_at): (
            String,
            Option<Vec<u8>>,
            _,
            _,
            _,
            _,
        ) = row.try_into()?;
        let title = title.map(|sealed| db.sealer.unseal(&id, &sealed)).transpose()?.unwrap_or_default();
        let title = String::from_utf8_lossy(&title).into_owned();
        Ok(Conversation { id, title, assistant, assistant_id, created_at, updated_at })
    };
    db.prepare_cached(&query)?.query_and_then(params, read)?.collect()
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
