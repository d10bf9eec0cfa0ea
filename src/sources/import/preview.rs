//! The tools that a resource would have, before it is saved. It is read exactly as an import would read it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Importer;
use crate::catalog::{Definition, Discovery, Gist, Notes, Resource, ResourceSpec, names, tools};
use crate::error::Result;
use crate::sources::Upload;
use crate::store::Db;
use crate::store::entries::{Author, Entry};

#[derive(Serialize, JsonSchema)]
pub struct Preview {
    tools: Vec<PreviewedTool>,
    #[serde(flatten)]
    notes: Notes,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PreviewedTool {
    name: String,
    #[serde(flatten)]
    gist: Gist,
    /// The resource's `include`, `exclude` and `readOnly` let it be a tool.
    selected: bool,
    /// It is selected only where `include` gives its exact name.
    opt_in: bool,
}

impl Importer {
    pub async fn preview(&self, mut spec: ResourceSpec, upload: Upload, author: &Author) -> Result<Preview> {
        spec.settle();
        spec.validate(author)?;
        let resource = Arc::new(Resource::unsaved(spec, author)?);
        let found = self.discover(&resource, upload, None).await;
        self.sources.mcp.release(&resource);
        let Discovery { tools: mut definitions, notes } = found?.discovery;
        // An import names them in this order.
        definitions.sort_by(|a, b| a.name.cmp(&b.name));
        let name_them = move |db: &Db<'_>| {
            let mut taken = tools::taken_names(db, &resource)?;
            let names =
                names::assign(&resource.prefix(), &definitions.iter().collect::<Vec<_>>(), &mut taken);
            let describe = |(definition, name): (&Definition, String)| PreviewedTool {
                gist: definition.gist(),
                selected: resource.selects(definition, &name, true),
                opt_in: definition.opt_in,
                name,
            };
            Ok(Preview { tools: definitions.iter().zip(names).map(describe).collect(), notes })
        };
        self.catalog.store().read(name_them).await
    }
}
