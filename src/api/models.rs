//! Models and skills.

use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::{self, Saved};
use super::input::{Body, New};
use super::route::{Context, Route};
use crate::error::Result;
use crate::identity::Permission::{ManageModels, ManageWorkflows, ViewCatalog};
use crate::sources::platform::Exposure;
use crate::store;
use crate::workflows::models::{Model, ModelTrial};
use crate::workflows::skills::Skill;
use crate::workflows::usage::Payer;

pub(super) fn routes() -> Vec<Route> {
    let mut routes = entries::routes::<Model>(ViewCatalog, [ManageModels; 3], Exposure::OptIn);
    routes.extend(entries::routes::<Skill>(ViewCatalog, [ManageWorkflows; 3], Exposure::OptIn));
    routes.extend([
        Route::new("POST /api/models/{id}/test", "testModel", ManageModels, test)
            .summary("Sends one real request to a model, which counts as your usage."),
        Route::new("POST /api/skills/import", "importSkill", ManageWorkflows, import)
            .summary("Creates a skill from the text of a SKILL.md.")
            .creates(),
    ]);
    routes
}

async fn test(context: Context, (): ()) -> Result<ModelTrial> {
    let (author, payer) = (context.author()?, Payer::of(&context.caller()?.principal));
    let model = context.app.store.read(move |db| store::entries::get(db, &author, &context.id)).await?;
    context.app.models.try_out(model, &payer).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SkillDocument {
    /// Front matter with a `name` and a `description`, and then the instructions.
    document: String,
    /// For an instance admin: another tenant, or * to share it with all.
    tenant: Option<String>,
}

async fn import(
    context: Context,
    Body(SkillDocument { document, tenant }): Body<SkillDocument>,
) -> Result<Saved<Skill>> {
    entries::create(context, New { tenant, value: Skill::from_document(&document) }).await
}
