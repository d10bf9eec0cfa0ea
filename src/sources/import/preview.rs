//! The tools that a resource would have, before it is saved. It is read exactly as an import would read it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Importer;
use crate::catalog::{Candidate, Discovery, Notes, Resource, ResourceSpec, names, tools};
use crate::error::Result;
use crate::sources::Upload;
use crate::store::Db;
use crate::store::entries::{Author, Entry};

#[derive(Serialize, JsonSchema)]
pub struct Preview {
    tools: Vec<Candidate>,
    #[serde(flatten)]
    notes: Notes,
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
            let describe = |(definition, name)| Candidate::new(&resource, definition, name);
            Ok(Preview { tools: definitions.iter().zip(names).map(describe).collect(), notes })
        };
        self.catalog.store().read(name_them).await
    }
}
