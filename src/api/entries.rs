//! The five routes that every kind of entry has.

use heck::{ToKebabCase, ToUpperCamelCase};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::{New, Patch};
use super::paging::{List, Paged};
use super::route::{Access, Context, Deleted, Route};
use crate::app::App;
use crate::catalog::{AccessRule, ApprovalFlow, MaskingRule, Policy, ResourceSpec, Snapshot, Toolset};
use crate::error::{Error, Result};
use crate::identity::{Caller, Permission};
use crate::json::{self, Object};
use crate::sources::platform::Exposure;
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Cached, Db, Load, tenants};
use crate::workflows::models::Model;
use crate::workflows::usage::UsageLimit;

/// An entry, and the snapshot that must follow its changes.
pub(super) trait Served: Entry {
    fn snapshot(app: &App) -> &Cached<impl Load>;

    /// Checks the fields that are about to be saved, for what cannot be checked in a transaction.
    async fn examine(_context: &Context, _fields: &Object) -> Result<()> {
        Ok(())
    }

    /// Wraps each change, in its transaction, for rules that depend on who makes it.
    fn guard(
        _db: &Db<'_>,
        _by: &Caller,
        _before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        change()
    }
}

/// An entry after a change, or None after its deletion.
pub(super) type Changed<T> = Result<Option<Stored<T>>>;

macro_rules! in_catalog {
    ($($entry:ty),*) => {$(
        impl Served for $entry {
            fn snapshot(app: &App) -> &Cached<impl Load> {
                &app.catalog as &Cached<Snapshot>
            }
        }
    )*};
}

in_catalog!(ResourceSpec, ApprovalFlow, AccessRule, Toolset, Policy, MaskingRule, Model, UsageLimit);

/// `changes` are the permissions to create, update and delete; `exposure` applies to those three.
pub(super) fn routes<T: Served>(
    view: Permission,
    changes: [impl Into<Access>; 3],
    exposure: Exposure,
) -> Vec<Route> {
    let plural =
        T::NOUN.strip_suffix('y').map_or_else(|| format!("{}s", T::NOUN), |stem| format!("{stem}ies"));
    let (noun, name, path) =
        (T::NOUN, T::NOUN.to_upper_camel_case(), format!("/api/{}", plural.to_kebab_case()));
    let [to_create, to_update, to_delete] = changes;
    vec![
        Route::new(&format!("GET {path}"), &format!("list{}", plural.to_upper_camel_case()), view, list::<T>)
            .summary(format!("Lists {plural}, by name.")),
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
    let tenant = author.tenant(filter.tenant.as_deref())?;
    let all = context.app.store.read(entries::all::<T>).await?;
    page.of(all.into_iter().filter(|entry| tenants::reaches(&entry.tenant, tenant)), |entry| {
        (entry.name(), &entry.id)
    })
}

async fn get<T: Served>(context: Context, (): ()) -> Result<Stored<T>> {
    let author = context.author()?;
    context.app.store.read(move |db| entries::get(db, &author, &context.id)).await
}

pub(super) async fn create<T: Served>(context: Context, New { tenant, value }: New<T>) -> Result<Saved<T>> {
    T::examine(&context, &json::to_object(&value)?).await?;
    let create = move |db: &Db<'_>, author: &Author, _: &str| {
        entries::create(db, author, tenant.as_deref(), value).map(Some)
    };
    save(context, create).await
}

pub(super) async fn update<T: Served>(context: Context, patch: Patch<T>) -> Result<Saved<T>> {
    T::examine(&context, &patch.fields).await?;
    let update =
        |db: &Db<'_>, author: &Author, id: &str| entries::update(db, author, id, patch.fields).map(Some);
    save(context, update).await
}

async fn delete<T: Served>(context: Context, (): ()) -> Result<Deleted> {
    let (author, id) = (context.author()?, context.id.clone());
    let entry = context.app.store.read(move |db| entries::get::<T>(db, &author, &id)).await?;
    change::<T>(context, |db, author, id| entries::delete::<T>(db, author, id).map(|_| None)).await?;
    Ok(Deleted::of_tenant(entry.name().to_owned(), entry.tenant))
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Saved{T}")]
pub(super) struct Saved<T> {
    #[serde(flatten)]
    entry: Stored<T>,
    /// What may not work as it was meant, such as a pattern that matches nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

async fn save<T: Served>(
    context: Context,
    apply: impl FnOnce(&Db<'_>, &Author, &str) -> Changed<T> + Send + 'static,
) -> Result<Saved<T>> {
    let app = context.app.clone();
    let entry = change(context, apply).await?.ok_or_else(|| Error::not_found(T::NOUN))?;
    let snapshot = app.catalog.current().await?;
    let mut warnings = snapshot.policy_warnings(Some(&entry.id), app.site.knows_countries());
    warnings.extend(snapshot.unmatched_patterns(Some(&entry.id)).iter().map(ToString::to_string));
    Ok(Saved { entry, warnings })
}

/// `apply` is given the path's `{id}`.
async fn change<T: Served>(
    context: Context,
    apply: impl FnOnce(&Db<'_>, &Author, &str) -> Changed<T> + Send + 'static,
) -> Changed<T> {
    let (caller, id) = (context.caller()?.clone(), context.id);
    let guarded = move |db: &Db<'_>| {
        let author = caller.principal.author();
        let before = (!id.is_empty()).then(|| entries::get(db, &author, &id)).transpose()?;
        T::guard(db, &caller, before.as_ref(), || apply(db, &author, &id))
    };
    T::snapshot(&context.app).change(guarded).await
}
