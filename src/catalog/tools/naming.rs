//! Keeps each name unique among the tools that one caller can meet.

use std::collections::HashSet;

use super::Row;
use crate::catalog::{ResourceSpec, Status, names, workflow_tools};
use crate::error::Result;
use crate::store::Db;
use crate::store::entries::Stored;

/// The names that a tool of `resource` cannot have, other than those of its own tools.
pub fn taken_names(db: &Db<'_>, resource: &Stored<ResourceSpec>) -> Result<HashSet<String>> {
    let mut taken = names_of_resources(db, &resource.tenant, &resource.id)?;
    taken.extend(workflow_tools::reserved_names(db, &resource.tenant)?);
    Ok(taken)
}

/// The names of the resources' tools that something of `tenant` can meet, but for the resource `except_id`.
pub fn names_of_resources(db: &Db<'_>, tenant: &str, except_id: &str) -> Result<HashSet<String>> {
    let mut statement = db.prepare_cached(
        "SELECT tools.name FROM entries JOIN tools ON tools.resource_id = entries.id
         WHERE entries.id != ?1 AND deleted_at IS NULL AND (tenant IN (?2, '*') OR ?2 = '*') AND status != 'Deleted'",
    )?;
    Ok(statement.query_map([except_id, tenant], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}

/// After a change to a resource, renames the tools whose prefix is new, or whose name another has taken
/// while the resource was out of the config file.
pub fn rename_all(db: &Db<'_>, resource: &Stored<ResourceSpec>, previous: &ResourceSpec) -> Result<()> {
    let prefix = resource.prefix();
    let new_prefix = prefix != previous.prefix();
    if new_prefix {
        db.execute(
            "INSERT OR IGNORE INTO former_prefixes VALUES (?, ?)",
            [&resource.id, &previous.prefix()],
        )?;
    }
    let mut taken = taken_names(db, resource)?;
    let mut rows = Row::of_resource(db, &resource.id)?;
    rows.retain(|row| {
        let keeps_its_name = (!new_prefix || row.edits.name.is_some()) && taken.insert(row.name.clone());
        row.status != Status::Deleted && !keeps_its_name
    });
    let definitions: Vec<_> = rows.iter().map(|row| &row.definition).collect();
    let names = names::assign(&prefix, &definitions, &mut taken);
    for (row, name) in rows.iter_mut().zip(names) {
        row.name = name;
        row.save(db)?;
    }
    Ok(())
}

pub fn former_prefixes(db: &Db<'_>, resource_id: &str) -> Result<Vec<String>> {
    let mut statement = db.prepare_cached("SELECT prefix FROM former_prefixes WHERE resource_id = ?")?;
    Ok(statement.query_map([resource_id], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}
