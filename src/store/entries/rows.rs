//! Entries to and from their table.

use std::collections::HashSet;

use rusqlite::{Params, Row};
use serde_json::Value;

use super::{Author, Entry, Stored};
use crate::error::{Error, Result};
use crate::json::Object;
use crate::store::{Db, Json};
use crate::time::Timestamp;

/// Every tenant's entries of one kind, by name.
pub fn all<T: Entry>(db: &Db<'_>) -> Result<Vec<Stored<T>>> {
    select(db, "deleted_at IS NULL ORDER BY name, id", [T::NOUN])
}

/// Another tenant's entry is reported exactly as one that does not exist.
pub fn get<T: Entry>(db: &Db<'_>, author: &Author, id: &str) -> Result<Stored<T>> {
    let found = select(db, "id = ? AND deleted_at IS NULL", [T::NOUN, id])?.pop();
    found.filter(|entry| author.sees(&entry.tenant)).ok_or_else(|| Error::not_found(T::NOUN))
}

pub fn find<T: Entry>(db: &Db<'_>, tenant: &str, name: &str) -> Result<Option<Stored<T>>> {
    Ok(select(db, "tenant = ? AND name = ? AND deleted_at IS NULL", [T::NOUN, tenant, name])?.pop())
}

/// `names`, and every other name of the entries that have had one of them. A former name counts until another
/// entry that the tenant sees takes it.
pub fn aliases<T: Entry>(db: &Db<'_>, tenant: &str, names: &[String]) -> Result<Vec<String>> {
    let mut statement = db.prepare_cached(
        "SELECT name, former_names FROM entries WHERE kind = ? AND tenant IN (?, '*') AND deleted_at IS NULL",
    )?;
    let rows = statement.query_map([T::NOUN, tenant], |row| row.try_into())?;
    let entries = rows.collect::<rusqlite::Result<Vec<(String, Json<Vec<String>>)>>>()?;
    let taken: HashSet<&String> = entries.iter().map(|(name, _)| name).collect();
    let mut aliases = names.to_vec();
    for (name, Json(former)) in &entries {
        let own = former.iter().filter(|former| !taken.contains(former)).chain([name]);
        if own.clone().any(|own| names.contains(own)) {
            aliases.extend(own.filter(|own| !names.contains(own)).cloned());
        }
    }
    Ok(aliases)
}

/// The entry of this name that the config file last stopped declaring.
pub(super) fn find_undeclared<T: Entry>(db: &Db<'_>, tenant: &str, name: &str) -> Result<Option<Stored<T>>> {
    let condition = "tenant = ? AND name = ? AND declared AND deleted_at IS NOT NULL ORDER BY deleted_at";
    Ok(select(db, condition, [T::NOUN, tenant, name])?.pop())
}

fn select<T: Entry>(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Stored<T>>> {
    let mut statement =
        db.prepare_cached(&format!("SELECT * FROM entries WHERE kind = ? AND {condition}"))?;
    statement.query_and_then(params, |row| from_row(db, row))?.collect()
}

fn from_row<T: Entry>(db: &Db<'_>, row: &Row<'_>) -> Result<Stored<T>> {
    let id: String = row.get("id")?;
    let Json::<Object>(mut fields) = row.get("value")?;
    if let Some(sealed) = row.get::<_, Option<Vec<u8>>>("secrets")? {
        fields.extend(serde_json::from_slice::<Object>(&db.sealer.unseal(&id, &sealed)?)?);
    }
    Ok(Stored {
        id,
        tenant: row.get("tenant")?,
        value: serde_json::from_value(Value::Object(fields))?,
        declared: row.get("declared")?,
        version: row.get("version")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        former_names: row.get::<_, Json<_>>("former_names")?.0,
        trusted: row.get("trusted")?,
    })
}

pub(super) fn save<T: Entry>(db: &Db<'_>, entry: &Stored<T>) -> Result<()> {
    let secrets = entry.secrets();
    let sealed = (!secrets.is_empty())
        .then(|| db.sealer.seal(&entry.id, Value::Object(secrets).to_string().as_bytes()));
    let mut statement = db.prepare_cached(
        "INSERT INTO entries (id, kind, tenant, name, former_names, value, secrets, declared, trusted, version,
                              created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
         ON CONFLICT (id) DO UPDATE SET name = ?4, former_names = ?5, value = ?6, secrets = ?7, declared = ?8,
                                        trusted = ?9, version = ?10, updated_at = ?12, deleted_at = NULL",
    )?;
    statement.execute((
        &entry.id,
        T::NOUN,
        &entry.tenant,
        entry.name(),
        Json(&entry.former_names),
        Json(&entry.value),
        sealed.transpose()?,
        entry.declared,
        entry.trusted,
        entry.version,
        entry.created_at,
        entry.updated_at,
    ))?;
    Ok(())
}

/// The row stays, so that what refers to it stays whole. Its secrets go.
pub(super) fn mark_deleted(db: &Db<'_>, id: &str) -> Result<()> {
    let now = Timestamp::now();
    db.execute("UPDATE entries SET deleted_at = ?, secrets = NULL WHERE id = ?", (now, id))?;
    Ok(())
}
