//! Creating, changing and deleting entries: one at a time through the API, or all at once from the config file.

use super::{Author, Entry, Stored, rows};
use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::store::{Db, new_id, tenants};
use crate::time::Timestamp;

const MAX_ENTRY_BYTES: usize = 1024 * 1024;
const MAX_FORMER_NAMES: usize = 100;
/// Fields of [`Stored`] that a client may send back with a change, to no effect.
const READ_ONLY_FIELDS: [&str; 6] = ["id", "tenant", "warnings", "declared", "createdAt", "updatedAt"];

/// An entry as the config file declares it.
#[derive(Clone, Debug)]
pub struct Declaration<T> {
    pub tenant: String,
    pub value: T,
}

pub fn create<T: Entry>(db: &Db<'_>, author: &Author, tenant: Option<&str>, value: T) -> Result<Stored<T>> {
    let tenant = author.tenant(tenant)?;
    tenants::ensure(db, tenant)?;
    let now = Timestamp::now();
    let entry = Stored {
        id: new_id(),
        tenant: tenant.to_owned(),
        former_names: Vec::new(),
        value,
        declared: *author == Author::ConfigFile,
        version: 1,
        created_at: now,
        updated_at: now,
        trusted: author.is_trusted(),
    };
    save(db, author, entry, None)
}

/// Sets the given fields and keeps the rest; a null returns a field to its default.
pub fn update<T: Entry>(db: &Db<'_>, author: &Author, id: &str, mut changes: Object) -> Result<Stored<T>> {
    let current = changeable::<T>(db, author, id)?;
    if changes.shift_remove("version").is_some_and(|version| version != current.version) {
        return Err(Error::outdated(T::NOUN));
    }
    if changes.get("tenant").is_some_and(|tenant| *tenant != *current.tenant) {
        return Err(Error::field("tenant", format!("One {} cannot move to another tenant.", T::NOUN)));
    }
    changes.retain(|field, _| !READ_ONLY_FIELDS.contains(&field.as_str()));
    let patched = |secrets: Object| -> Result<T> {
        let mut fields = json::to_object(&current.value)?;
        fields.extend(secrets);
        json::patched(fields, changes.clone())
    };
    let value = patched(current.secrets())?;
    if value.destinations() == current.destinations() {
        return replace(db, author, current, value);
    }
    // Otherwise whoever may edit a URL could have the stored credentials sent to them.
    let value = patched(Object::new())?;
    replace(db, author, Stored { trusted: author.is_trusted(), ..current }, value)
}

pub fn delete<T: Entry>(db: &Db<'_>, author: &Author, id: &str) -> Result<Stored<T>> {
    let entry = changeable::<T>(db, author, id)?;
    rows::mark_deleted(db, id)?;
    T::deleted(db, &entry)?;
    Ok(entry)
}

/// For when an entry's requests come to go to an origin that `author` chose by other means than its fields.
pub fn forget_secrets(db: &Db<'_>, author: &Author, id: &str) -> Result<()> {
    let forget = "UPDATE entries SET secrets = NULL, trusted = ?, version = version + 1 WHERE id = ?";
    db.execute(forget, (author.is_trusted(), id))?;
    Ok(())
}

/// Makes the declared entries of one kind equal to `declarations`, and returns the names of those that changed.
///
/// A declaration takes over an entry of the same name, and one that returns to the file finds its old id.
pub fn declare<T: Entry>(db: &Db<'_>, declarations: Vec<Declaration<T>>) -> Result<Vec<String>> {
    let mut dropped = rows::all::<T>(db)?;
    dropped.retain(|entry| {
        let is_it = |kept: &Declaration<T>| kept.tenant == entry.tenant && kept.value.name() == entry.name();
        entry.declared && !declarations.iter().any(is_it)
    });
    dropped.iter().try_for_each(|entry| rows::mark_deleted(db, &entry.id))?;
    let mut changed: Vec<String> = dropped.iter().map(|entry| entry.name().to_owned()).collect();
    for Declaration { tenant, mut value } in declarations {
        value.settle();
        let previous = match rows::find::<T>(db, &tenant, value.name())? {
            Some(live) if live.declared && same(&live.value, &value)? => continue,
            Some(live) => Some(live),
            None => rows::find_undeclared(db, &tenant, value.name())?,
        };
        changed.push(value.name().to_owned());
        match previous {
            Some(previous) => {
                replace(db, &Author::ConfigFile, Stored { declared: true, trusted: true, ..previous }, value)?
            }
            None => create(db, &Author::ConfigFile, Some(&tenant), value)?,
        };
    }
    // Only now, since a new entry may have taken the place of one, as when it has become shared.
    dropped.iter().try_for_each(|entry| T::deleted(db, entry))?;
    Ok(changed)
}

fn same<T: Entry>(a: &T, b: &T) -> Result<bool> {
    Ok(json::to_object(a)? == json::to_object(b)? && a.secrets() == b.secrets())
}

fn changeable<T: Entry>(db: &Db<'_>, author: &Author, id: &str) -> Result<Stored<T>> {
    let entry = rows::get::<T>(db, author, id)?;
    author.check_owns(&entry)?;
    if entry.declared {
        return Err(Error::Conflict(format!(
            "The config file declares this {}, so change it there.",
            T::NOUN
        )));
    }
    Ok(entry)
}

fn replace<T: Entry>(db: &Db<'_>, author: &Author, mut entry: Stored<T>, value: T) -> Result<Stored<T>> {
    let previous = std::mem::replace(&mut entry.value, value);
    let (former, earlier) = (previous.name().to_owned(), &mut entry.former_names);
    if former != entry.value.name() && !earlier.contains(&former) {
        // The first one always stays.
        if earlier.len() == MAX_FORMER_NAMES {
            earlier.remove(1);
        }
        earlier.push(former);
    }
    entry.version += 1;
    entry.updated_at = Timestamp::now();
    save(db, author, entry, Some(&previous))
}

fn save<T: Entry>(
    db: &Db<'_>,
    author: &Author,
    mut entry: Stored<T>,
    previous: Option<&T>,
) -> Result<Stored<T>> {
    entry.value.settle();
    entry.validate(author)?;
    if serde_json::to_vec(&(&entry.value, entry.secrets()))?.len() > MAX_ENTRY_BYTES {
        return Err(Error::TooLarge(format!("One {} has at most {} MiB.", T::NOUN, MAX_ENTRY_BYTES >> 20)));
    }
    if rows::find::<T>(db, &entry.tenant, entry.name())?.is_some_and(|other| other.id != entry.id) {
        return Err(Error::Conflict(format!("Another {} is already named \"{}\".", T::NOUN, entry.name())));
    }
    rows::save(db, &entry)?;
    T::saved(db, &entry, previous)?;
    Ok(entry)
}
