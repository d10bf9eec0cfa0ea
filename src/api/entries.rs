//! The five routes that every kind of entry has.

use heck::{ToKebabCase, ToUpperCamelCase};
use schemars::JsonSchema;
use serde::Deserialize;

use super::input::{New, Patch};
use super::paging::{List, Paged};
use super::route::{Context, Route};
use crate::app::App;
use crate::catalog::{AccessRule, ResourceSpec, Snapshot, Toolset};
use crate::error::Result;
use crate::identity::Permission;
use crate::sources::platform::Exposure;
use crate::store::entries::{self, Entry, Stored};
use crate::store::{Cached, Load, tenants};

/// An entry, and the snapshot that must follow its changes.
pub(super) trait Served: Entry {
    fn snapshot(app: &App) -> &Cached<impl Load>;
}

macro_rules! in_catalog {
    ($($entry:ty),*) => {$(
        impl Served for $entry {
            fn snapshot(app: &App) -> &Cached<impl Load> {
                &app.catalog as &Cached<Snapshot>
            }
        }
    )*};
}

in_catalog!(ResourceSpec, AccessRule, Toolset);

/// `changes` are the permissions to create, update and delete; `exposure` applies to those three.
pub(super) fn routes<T: Served>(
    view: Permission,
    changes: [Permission; 3],
    exposure: Exposure,
) -> Vec<Route> {
    let (noun, name, path) =
        (T::NOUN, T::NOUN.to_upper_camel_case(), format!("/api/{}s", T::NOUN.to_kebab_case()));
    let [to_create, to_update, to_delete] = changes;
    vec![
        Route::new(&format!("GET {path}"), &format!("list{name}s"), view, list::<T>)
            .summary(format!("Lists {noun}s, by name.")),
        Route::new(&format!("GET {path}/{{id}}"), &format!("get{name}"), view, get::<T>)
            .summary(format!("Shows one {noun}.")),
        Route::new(&format!("POST {path}"), &format!("create{name}"), to_create, create::<T>)
            .summary(format!("Creates one {noun}."))
            .creates()
            .exposure(exposure),
        Route::new(&format!("PUT {path}/{{id}}"), &format!("update{name}"), to_update, update::<T>)
            .summary(format!("Changes the given fields of one {noun}, and keeps the rest."))
            .exposure(exposure),
        Route::new(&format!("DELETE {path}/{{id}}"), &format!("delete{name}"), to_delete, delete::<T>)
            .summary(format!("Deletes one {noun}."))
            .exposure(exposure),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct InTenant {
    /// For an instance admin: another tenant's.
    pub tenant: Option<String>,
}

async fn list<T: Served>(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<Stored<T>>> {
    let author = context.author()?;
    let owners = [author.tenant(filter.tenant.as_deref())?, tenants::SHARED];
    let all = context.app.store.read(entries::all::<T>).await?;
    page.of(all.into_iter().filter(|entry| owners.contains(&entry.tenant.as_str())), |entry| {
        (entry.name(), &entry.id)
    })
}

async fn get<T: Served>(context: Context, (): ()) -> Result<Stored<T>> {
    let author = context.author()?;
    context.app.store.read(move |db| entries::get(db, &author, &context.id)).await
}

async fn create<T: Served>(context: Context, New { tenant, value }: New<T>) -> Result<Stored<T>> {
    let author = context.author()?;
    T::snapshot(&context.app).change(move |db| entries::create(db, &author, tenant.as_deref(), value)).await
}

pub(super) async fn update<T: Served>(context: Context, patch: Patch<T>) -> Result<Stored<T>> {
    let author = context.author()?;
    T::snapshot(&context.app).change(move |db| entries::update(db, &author, &context.id, patch.fields)).await
}

async fn delete<T: Served>(context: Context, (): ()) -> Result<()> {
    let author = context.author()?;
    T::snapshot(&context.app).change(move |db| entries::delete::<T>(db, &author, &context.id).map(drop)).await
}
